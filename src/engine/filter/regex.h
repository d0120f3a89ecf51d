/* Java's regular expressions, run by PCRE2. */
#ifndef SRC_ENGINE_FILTER_REGEX_H
#define SRC_ENGINE_FILTER_REGEX_H

#include "src/engine/filter/builder.h"
#include "src/engine/filter/java_pattern.h"
#include "src/engine/filter/java_text.h"

typedef struct sl_regex sl_regex;

typedef enum sl_regex_syntax {
    SL_REGEX_JAVA,         /* with DOTALL, as HBase compiles it */
    SL_REGEX_JAVA_NO_CASE, /* and CASE_INSENSITIVE */
    SL_REGEX_SUBSTRING,    /* literal text, in either case */
} sl_regex_syntax;

/* The builder owns the result, and `pattern` lasts as long. Fails with SL_PATTERN_SYNTAX where Java would,
 * and with SL_UNSUPPORTED for what PCRE2 cannot do as Java does. */
sl_status sl_regex_compile(sl_filter_builder *builder, sl_bytes pattern, sl_regex_syntax syntax,
                           const sl_regex **out, sl_error *err);

/* The same for a pattern with Java's flags, and the charset of the subjects. */
sl_status sl_regex_compile_with_flags(sl_filter_builder *builder, sl_bytes pattern, int32_t flags,
                                      sl_java_dialect dialect, sl_charset charset, const sl_regex **out,
                                      sl_error *err);

/* SL_DO_NOT_RETRY when the match takes too long. The expressions of one builder share their working memory.
 */
sl_status sl_regex_find(const sl_regex *regex, sl_bytes subject, bool *found, sl_error *err);

#endif
