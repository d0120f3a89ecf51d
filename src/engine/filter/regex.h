/* Java 17's regular expressions. Other engines read much of the same text differently, and take exponential
 * time on patterns that Java answers at once, so scanlab matches them itself: regex_parser.c and
 * regex_class.c turn a pattern into nodes, and regex.c runs them. */
#ifndef SRC_ENGINE_FILTER_REGEX_H
#define SRC_ENGINE_FILTER_REGEX_H

#include "src/engine/filter/builder.h"
#include "src/engine/filter/java_text.h"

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

typedef enum sl_regex_dialect {
    SL_REGEX_JAVA,       /* Pattern.compile(), with these flags */
    SL_REGEX_VIA_CLIENT, /* the flags are those that HBase's client is given, not those that it sends */
    SL_REGEX_JONI,       /* HBase's other engine, as far as it agrees with Java's */
} sl_regex_dialect;

typedef struct sl_regex sl_regex;

/* The builder owns the result, and `pattern` lasts as long. Fails with SL_PATTERN_SYNTAX where Java would,
 * and with SL_UNSUPPORTED for what cannot be matched as Java does. */
sl_status sl_regex_compile(sl_filter_builder *builder, sl_bytes pattern, int32_t flags,
                           sl_regex_dialect dialect, const sl_regex **out, sl_error *err);

/* Matcher.find(). A NULL charset is UTF-8. Fails with SL_DO_NOT_RETRY when the match takes too long. The
 * expressions of one builder share their working memory. */
sl_status sl_regex_find(const sl_regex *regex, const sl_charset *charset, sl_bytes subject, bool *found,
                        sl_error *err);

#endif
