#include "src/engine/filter/java_pattern.h"

#include "src/engine/filter/java_reader.h"
#include "src/engine/filter/java_text.h"

#define LINE_ENDS "\\n\\r\\x{85}\\x{2028}\\x{2029}"
#define OUTSIDE_CRLF "(?!(?<=\\r)\\n)"
#define WORD "[\\p{L}\\p{Nd}_]" /* for \b, though Java 17's \w is ASCII */

enum {
    LONGEST_PATTERN = 1 << 20, /* PCRE2 compiles no more than 64 KB */
};

static void translate_alternatives(sl_java_reader *reader);

static const char *line_start(sl_java_flags flags, bool is_joni)
{
    if (!flags.multiline)
        return "(?:\\A)";
    if (is_joni) /* for which even an empty text has a line */
        return "(?:\\A|(?!\\z)(?<=\\n))";
    return flags.unix_lines ? "(?:(?!\\z)(?<![^\\n]))" : "(?:(?!\\z)(?<![^" LINE_ENDS "])" OUTSIDE_CRLF ")";
}

static const char *line_end(sl_java_flags flags, bool of_any_line)
{
    if (flags.unix_lines)
        return of_any_line ? "(?![^\\n])" : "(?=\\n?\\z)";
    return of_any_line ? "(?:(?![^" LINE_ENDS "])" OUTSIDE_CRLF ")"
                       : "(?:(?=(?:\\r\\n|[" LINE_ENDS "])?\\z)" OUTSIDE_CRLF ")";
}

static const char *dot(sl_java_flags flags)
{
    if (flags.dot_all)
        return ".";
    return flags.unix_lines ? "[^\\n]" : "[^" LINE_ENDS "]";
}

/* Copies a group's name and the > after it. */
static void translate_name(sl_java_reader *reader)
{
    bool starts_well = sl_java_is_letter(sl_java_peek(reader));
    while (sl_java_is_letter(sl_java_peek(reader)) || sl_java_is_digit(sl_java_peek(reader)))
        sl_buffer_add_u8(reader->out, (uint8_t)sl_java_next(reader));
    if (!starts_well || !sl_java_take(reader, '>'))
        sl_java_fail(reader, SL_PATTERN_SYNTAX, "bad group name");
    sl_java_emit(reader, ">");
}

/* Further digits belong to the number only while there have been that many groups. */
static void translate_back_reference(sl_java_reader *reader, int32_t first)
{
    if (reader->flags.looks_behind)
        sl_java_fail(reader, SL_PATTERN_SYNTAX, "back reference in a look-behind");
    sl_java_emit(reader, reader->flags.ignore_case ? "(?i:" : "(?:");
    if (first == 'k') {
        if (!sl_java_take(reader, '<'))
            sl_java_fail(reader, SL_PATTERN_SYNTAX, "\\k without <name>");
        sl_java_emit(reader, "\\k<");
        translate_name(reader);
    } else {
        int number = first - '0';
        while (sl_java_is_digit(sl_java_peek(reader)) &&
               number * 10 + sl_java_peek(reader) - '0' <= reader->group_count)
            number = number * 10 + sl_java_next(reader) - '0';
        sl_buffer_printf(reader->out, "\\g{%d}", number);
    }
    sl_java_emit(reader, ")");
}

/* NULL for an escape that matches one character. */
static const char *wider_escape(int32_t letter, bool is_repeated, sl_java_flags flags)
{
    switch (letter) {
    case 'A':
    case 'G':
        return "(?:\\A)";
    case 'z':
        return "(?:\\z)";
    case 'Z':
        return line_end(flags, false);
    case 'b':
        return "(?(?<=" WORD ")(?!" WORD ")|(?=" WORD "))";
    case 'B':
        return "(?(?<=" WORD ")(?=" WORD ")|(?!" WORD "))";
    case 'R':
        return is_repeated ? "(?>\\r\\n|\\v)" : "(?:\\r\\n|\\v)";
    case 'X':
        return "\\X";
    default:
        return NULL;
    }
}

static void translate_escape(sl_java_reader *reader)
{
    int32_t letter = sl_java_ahead(reader, 1);
    const char *wider =
        wider_escape(letter, sl_java_is_one_of(sl_java_ahead(reader, 2), "*+?{"), reader->flags);
    if (letter == 'b' && sl_java_ahead(reader, 2) == '{' && sl_java_ahead(reader, 3) == 'g')
        sl_java_fail(reader, SL_UNSUPPORTED, "\\b{g} is not supported");
    if (!wider && !sl_java_is_one_of(letter, "k123456789")) {
        sl_java_translate_character(reader);
        return;
    }
    reader->at += 2;
    if (wider)
        sl_java_emit(reader, wider);
    else
        translate_back_reference(reader, letter);
}

static bool *flag_named(sl_java_flags *flags, int32_t letter)
{
    static const char letters[] = "iusmdx";
    bool *const all[] = {&flags->ignore_case, &flags->unicode_case, &flags->dot_all,
                         &flags->multiline,   &flags->unix_lines,   &flags->comments};
    return sl_java_is_one_of(letter, letters) ? all[strchr(letters, letter) - letters] : NULL;
}

static void read_flags(sl_java_reader *reader, bool value)
{
    for (bool *flag; (flag = flag_named(&reader->flags, sl_java_peek(reader))); reader->at++)
        *flag = value;
    if (sl_java_is_one_of(sl_java_peek(reader), "Uc"))
        sl_java_fail(reader, SL_UNSUPPORTED, "the flags U and c are not supported");
}

/* What follows "(?". False if it only set flags, which then last to the end of the enclosing group. */
static bool open_special_group(sl_java_reader *reader)
{
    bool is_angled = sl_java_take(reader, '<');
    if (sl_java_is_one_of(sl_java_peek(reader), is_angled ? "=!" : "=!>")) {
        if (sl_java_peek(reader) != '>')
            reader->flags.looks_behind = is_angled;
        sl_buffer_printf(reader->out, "(?%s%c", is_angled ? "<" : "", sl_java_next(reader));
        return true;
    }
    if (is_angled) {
        reader->group_count++;
        sl_java_emit(reader, "(?<");
        translate_name(reader);
        return true;
    }
    read_flags(reader, true);
    if (sl_java_take(reader, '-'))
        read_flags(reader, false);
    if (sl_java_take(reader, ')'))
        return false;
    if (!sl_java_take(reader, ':'))
        sl_java_fail(reader, SL_PATTERN_SYNTAX, "unknown kind of group");
    sl_java_emit(reader, "(?:");
    return true;
}

static bool translate_group(sl_java_reader *reader)
{
    sl_java_flags outside = reader->flags;
    if (!sl_java_take(reader, '?')) {
        reader->group_count++;
        sl_java_emit(reader, "(");
    } else if (!open_special_group(reader)) {
        return false;
    }
    if (++reader->nesting > SL_JAVA_MAX_NESTING)
        sl_java_fail(reader, SL_UNSUPPORTED, "groups nested more than 100 deep");
    translate_alternatives(reader);
    if (!sl_java_take(reader, ')'))
        sl_java_fail(reader, SL_PATTERN_SYNTAX, "unclosed group");
    sl_java_emit(reader, ")");
    reader->nesting--;
    reader->flags = outside;
    return true;
}

/* Emits one item that a quantifier can follow; false if there was none. */
static bool translate_atom(sl_java_reader *reader)
{
    int32_t next = sl_java_peek(reader);
    if (sl_java_take(reader, '('))
        return translate_group(reader);
    if (sl_java_take(reader, '^'))
        sl_java_emit(reader, line_start(reader->flags, reader->is_joni));
    else if (sl_java_take(reader, '$'))
        sl_java_emit(reader, line_end(reader->flags, reader->flags.multiline));
    else if (sl_java_take(reader, '.'))
        sl_java_emit(reader, dot(reader->flags));
    else if (next == '\\')
        translate_escape(reader);
    else if (next == '{') /* Java lets a count repeat nothing */
        sl_java_emit(reader, "(?:)");
    else if (sl_java_is_one_of(next, "*+?"))
        sl_java_fail(reader, SL_PATTERN_SYNTAX, "nothing to repeat");
    else
        sl_java_translate_character(reader);
    return true;
}

/* -1 if there is no number, or it is more than Java counts to. */
static int64_t translate_count(sl_java_reader *reader)
{
    int64_t count = sl_java_is_digit(sl_java_peek(reader)) ? 0 : -1;
    while (count <= INT32_MAX && sl_java_is_digit(sl_java_peek(reader))) {
        sl_buffer_add_u8(reader->out, (uint8_t)sl_java_peek(reader));
        count = count * 10 + sl_java_next(reader) - '0';
    }
    return count <= INT32_MAX ? count : -1;
}

static void translate_counts(sl_java_reader *reader)
{
    int64_t least = translate_count(reader), most = least;
    if (sl_java_take(reader, ',')) {
        sl_java_emit(reader, ",");
        if (sl_java_peek(reader) != '}')
            most = translate_count(reader);
    }
    if (least < 0 || most < least || !sl_java_take(reader, '}'))
        sl_java_fail(reader, SL_PATTERN_SYNTAX, "bad repetition");
    sl_java_emit(reader, "}");
}

static void translate_quantifier(sl_java_reader *reader)
{
    int32_t sign = sl_java_peek(reader);
    if (!sl_java_is_one_of(sign, "*+?{"))
        return;
    sl_buffer_add_u8(reader->out, (uint8_t)sl_java_next(reader));
    if (sign == '{')
        translate_counts(reader);
    if (sl_java_is_one_of(sl_java_peek(reader), "?+"))
        sl_buffer_add_u8(reader->out, (uint8_t)sl_java_next(reader));
}

static void translate_alternatives(sl_java_reader *reader)
{
    while (sl_java_peek(reader) != SL_JAVA_END && sl_java_peek(reader) != ')') {
        if (sl_java_take(reader, '|'))
            sl_java_emit(reader, "|");
        else if (translate_atom(reader))
            translate_quantifier(reader);
    }
}

static void translate_whole(sl_java_reader *reader)
{
    reader->at = reader->out->size = 0;
    reader->group_count = 0;
    translate_alternatives(reader);
    if (sl_java_peek(reader) == ')')
        sl_java_fail(reader, SL_PATTERN_SYNTAX, "unmatched )");
}

/* Decodes the pattern, and replaces \Q and \E with marks on what they enclose. Returns the count. */
static size_t read_characters(sl_bytes pattern, bool is_literal, int32_t *out)
{
    size_t count = 0;
    bool is_quoted = is_literal, is_escaped = false;
    for (size_t at = 0; at < pattern.size;) {
        int32_t character = (int32_t)sl_java_character(pattern, &at);
        bool escapes = character == '\\' && !is_escaped && !is_literal;
        if (escapes && at < pattern.size && pattern.data[at] == (is_quoted ? 'E' : 'Q')) {
            is_quoted = !is_quoted;
            at++;
        } else {
            out[count++] = character + (is_quoted ? SL_JAVA_QUOTED : 0);
            is_escaped = escapes && !is_quoted;
        }
    }
    return count;
}

sl_status sl_java_pattern_translate(sl_bytes pattern, int32_t flags, sl_java_dialect dialect, sl_buffer *out,
                                    sl_error *err)
{
    if (dialect == SL_JAVA_BY_JONI) /* HBase passes on three flags, and Joni ends lines only at \n */
        flags =
            (flags & (SL_JAVA_CASE_INSENSITIVE | SL_JAVA_DOTALL | SL_JAVA_MULTILINE)) | SL_JAVA_UNIX_LINES;
    if ((uint32_t)flags >= 2 * SL_JAVA_UNICODE_CHARACTER_CLASS)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "unknown flags 0x%x", (unsigned)flags);
    if (flags & (SL_JAVA_CANON_EQ | SL_JAVA_UNICODE_CHARACTER_CLASS))
        return sl_fail(err, SL_UNSUPPORTED, "CANON_EQ and UNICODE_CHARACTER_CLASS are not supported");
    if (pattern.size > LONGEST_PATTERN)
        return sl_fail(err, SL_UNSUPPORTED, "regular expression is too large");
    int32_t *characters = sl_alloc(out->memory, pattern.size * sizeof *characters);
    if (!characters)
        return sl_out_of_memory(err);
    sl_java_reader reader = {.characters = characters,
                             .count = read_characters(pattern, flags & SL_JAVA_LITERAL, characters),
                             .flags = {.ignore_case = flags & SL_JAVA_CASE_INSENSITIVE,
                                       .unicode_case = flags & SL_JAVA_UNICODE_CASE,
                                       .dot_all = flags & SL_JAVA_DOTALL,
                                       .multiline = flags & SL_JAVA_MULTILINE,
                                       .unix_lines = flags & SL_JAVA_UNIX_LINES,
                                       .comments = flags & SL_JAVA_COMMENTS},
                             .is_joni = dialect == SL_JAVA_BY_JONI,
                             .out = out,
                             .err = err};
    translate_whole(&reader);
    /* HBase's client sends the flags that hold at the pattern's end, and its server compiles the pattern
     * again starting from those. So "a(?i)b" matches "AB". */
    if (reader.status == SL_OK && dialect == SL_JAVA_VIA_CLIENT) {
        translate_whole(&reader);
        if (reader.status != SL_OK)
            reader.status = sl_fail(err, SL_DO_NOT_RETRY, "not valid under the flags that it ends with");
    }
    sl_free(out->memory, characters);
    return reader.status;
}
