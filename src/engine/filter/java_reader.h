/* What the two halves of the translation of a Java pattern share: java_pattern.c has its structure, and
 * java_class.c all that matches a single character. */
#ifndef SRC_ENGINE_FILTER_JAVA_READER_H
#define SRC_ENGINE_FILTER_JAVA_READER_H

#include "store/base/bytes.h"

enum {
    SL_JAVA_END = -1,
    SL_JAVA_QUOTED = 1 << 24, /* added to a character between \Q and \E */
    SL_JAVA_MAX_NESTING = 100,
};

typedef struct sl_java_flags {
    bool ignore_case, unicode_case, dot_all, multiline, unix_lines, comments;
    bool looks_behind; /* no flag of Java's, but it too ends with its group */
} sl_java_flags;

/* After a failure it reads as if at the end, so that callers need not check each step. */
typedef struct sl_java_reader {
    const int32_t *characters;
    size_t count, at;
    sl_java_flags flags;
    bool is_joni;
    int nesting, group_count;
    sl_buffer *out;
    sl_status status;
    sl_error *err;
} sl_java_reader;

static inline void sl_java_fail(sl_java_reader *reader, sl_status status, const char *reason)
{
    if (reader->status == SL_OK)
        reader->status = sl_fail(reader->err, status, "%s near character %zu", reason, reader->at);
}

static inline int32_t sl_java_ahead(const sl_java_reader *reader, size_t distance)
{
    size_t at = reader->at + distance;
    return reader->status == SL_OK && at < reader->count ? reader->characters[at] : SL_JAVA_END;
}

static inline bool sl_java_is_one_of(int32_t character, const char *set)
{
    return character > 0 && character < 0x80 && strchr(set, character);
}

static inline bool sl_java_is_digit(int32_t character)
{
    return character >= '0' && character <= '9';
}

static inline bool sl_java_is_letter(int32_t character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

/* Under (?x) this and the next two first pass over white space and comments. */
static inline int32_t sl_java_peek(sl_java_reader *reader)
{
    for (bool in_comment = false;; reader->at++) {
        int32_t next = sl_java_ahead(reader, 0);
        in_comment = next == '#' || (in_comment && next != '\n' && next != '\r' && next != SL_JAVA_END);
        if (!reader->flags.comments || !(in_comment || sl_java_is_one_of(next, " \t\n\v\f\r")))
            return next;
    }
}

static inline int32_t sl_java_next(sl_java_reader *reader)
{
    int32_t next = sl_java_peek(reader);
    reader->at += next != SL_JAVA_END;
    return next;
}

static inline bool sl_java_take(sl_java_reader *reader, int32_t wanted)
{
    bool is_there = sl_java_peek(reader) == wanted;
    reader->at += is_there;
    return is_there;
}

static inline void sl_java_emit(sl_java_reader *reader, const char *text)
{
    sl_buffer_add(reader->out, sl_text(text));
}

/* Translates a literal, an escape that stands for one character, or a bracketed class. */
void sl_java_translate_character(sl_java_reader *reader);

#endif
