/* Rewrites a Java regular expression for PCRE2. The two read much of the same text differently, so nothing is
 * passed on unread, and flags are applied here rather than left to PCRE2. */
#ifndef SRC_ENGINE_FILTER_JAVA_PATTERN_H
#define SRC_ENGINE_FILTER_JAVA_PATTERN_H

#include "store/base/buffer.h"

/* The flags of java.util.regex.Pattern. */
enum {
    SL_JAVA_UNIX_LINES = 1,
    SL_JAVA_CASE_INSENSITIVE = 2,
    SL_JAVA_COMMENTS = 4,
    SL_JAVA_MULTILINE = 8,
    SL_JAVA_LITERAL = 16,
    SL_JAVA_DOTALL = 32,
    SL_JAVA_UNICODE_CASE = 64,
    SL_JAVA_CANON_EQ = 128,
    SL_JAVA_UNICODE_CHARACTER_CLASS = 256,
};

typedef enum sl_java_dialect {
    SL_JAVA_ON_SERVER,  /* the flags are those that reach HBase's server */
    SL_JAVA_VIA_CLIENT, /* they are those that its client is given */
    SL_JAVA_BY_JONI,    /* on the server, with the other engine; exact only for ASCII subjects */
} sl_java_dialect;

/* Fills `out` with a pattern for PCRE2_UTF | PCRE2_DOTALL that matches what `pattern` does under these flags.
 * The caller checks `out` for lack of memory. */
sl_status sl_java_pattern_translate(sl_bytes pattern, int32_t flags, sl_java_dialect dialect, sl_buffer *out,
                                    sl_error *err);

#endif
