/* The text that HBase's string comparators see in a cell's bytes. Binary keys are mostly not UTF-8, and how
 * many characters Java makes of them decides what a pattern such as ^.{4} matches. */
#ifndef SRC_FILTER_JAVA_TEXT_H
#define SRC_FILTER_JAVA_TEXT_H

#include "store/bytes.h"

bool sl_is_ascii(sl_bytes bytes);

/* Decodes the character at *at and moves past it. What is not UTF-8 gives U+FFFD. */
uint32_t sl_java_character(sl_bytes bytes, size_t *at);

/* Appends those characters as valid UTF-8. */
void sl_java_text(sl_buffer *out, sl_bytes bytes);

#endif
