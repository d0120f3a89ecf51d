/* The text that HBase's string comparators see in a cell's bytes. Binary keys are mostly not UTF-8, and how
 * many characters Java makes of them decides what a pattern such as ^.{4} matches. */
#ifndef SRC_ENGINE_FILTER_JAVA_TEXT_H
#define SRC_ENGINE_FILTER_JAVA_TEXT_H

#include "store/base/bytes.h"

bool sl_is_ascii(sl_bytes bytes);

/* Decodes the character at *at and moves past it. What is not UTF-8 gives U+FFFD. */
uint32_t sl_java_character(sl_bytes bytes, size_t *at);

/* Appends those characters as valid UTF-8. */
void sl_java_text(sl_buffer *out, sl_bytes bytes);

/* The charsets that a regular expression can read cells in. */
typedef enum sl_charset {
    SL_UTF_8,
    SL_ISO_8859_1,
    SL_US_ASCII,
} sl_charset;

/* By Java's name or a usual alias, in either case. Any other is SL_UNSUPPORTED. */
sl_status sl_charset_named(sl_bytes name, sl_charset *out, sl_error *err);

/* sl_java_text() for bytes in any of them. */
void sl_java_text_from(sl_buffer *out, sl_charset charset, sl_bytes bytes);

#endif
