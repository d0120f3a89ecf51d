/* The text that HBase's string comparators see in a cell's bytes. Binary keys are mostly not UTF-8, and how
 * many characters Java makes of them decides what a pattern such as ^.{4} matches. */
#ifndef SRC_ENGINE_FILTER_JAVA_TEXT_H
#define SRC_ENGINE_FILTER_JAVA_TEXT_H

#include "store/base/arena.h"
#include "store/base/bytes.h"

bool sl_is_ascii(sl_bytes bytes);

/* Decodes the character at *at and moves past it. What is not UTF-8 gives U+FFFD. */
int32_t sl_java_character(sl_bytes bytes, size_t *at);

/* Appends those characters as valid UTF-8. */
void sl_java_text(sl_buffer *out, sl_bytes bytes);

/* The same, after String.toLowerCase(Locale.ROOT). */
void sl_java_lower_case(sl_buffer *out, sl_bytes bytes);

/* `ranges` is NULL, or pairs of first and last, of which only the very first can be 0. */
bool sl_ranges_hold(const uint_least16_t *ranges, int32_t character);

/* The names in `list` have spaces between them. */
bool sl_name_is_listed(const char *name, const char *list, bool in_any_case);

typedef struct sl_charset sl_charset;

/* By Java's name, in either case. *out lies in `arena`, and needs closing; it is NULL for UTF-8. A charset
 * that cannot be read as Java reads it is SL_UNSUPPORTED. */
sl_status sl_charset_open(sl_arena *arena, sl_bytes name, sl_charset **out, sl_error *err);
void sl_charset_close(void *charset);

/* Replaces `out` with the UTF-16 of new String(bytes, charset). */
sl_status sl_java_decode(const sl_charset *charset, sl_bytes bytes, sl_buffer *out, sl_error *err);

static inline bool sl_is_high_surrogate(int32_t unit)
{
    return unit >> 10 == 0xD800 >> 10;
}

static inline bool sl_is_low_surrogate(int32_t unit)
{
    return unit >> 10 == 0xDC00 >> 10;
}

static inline int32_t sl_join_surrogates(int32_t high, int32_t low)
{
    return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
}

#endif
