/* Rewrites a Java regular expression for PCRE2. The two read much of the same text differently, so nothing is
 * passed on unread, and flags are applied here rather than left to PCRE2. */
#ifndef SRC_FILTER_JAVA_PATTERN_H
#define SRC_FILTER_JAVA_PATTERN_H

#include "store/buffer.h"

/* Fills `out` with a pattern for PCRE2_UTF | PCRE2_DOTALL that matches what `pattern` does under Java's
 * DOTALL. The caller checks `out` for lack of memory. */
sl_status sl_java_pattern_translate(sl_bytes pattern, bool ignore_case, sl_buffer *out, sl_error *err);

#endif
