/* HBase's filter language. A string is turned into a description, and built as any other is. */
#ifndef SRC_ENGINE_FILTER_LANGUAGE_H
#define SRC_ENGINE_FILTER_LANGUAGE_H

#include "src/engine/filter/builder.h"

/* sl_filter_build() for SL_FILTER_LANGUAGE. */
sl_status sl_filter_build_language(sl_filter_builder *builder, sl_filter_description *filter, int nesting,
                                   sl_filter_node **out, sl_error *err);

/* The size of the `Name(arguments)` that `text` starts with; 0 if it never ends. */
size_t sl_filter_term_size(sl_bytes text);

/* The description lies in the builder's arena. On failure *fault is the offset in `term` of what is wrong. */
sl_status sl_filter_term_read(sl_filter_builder *builder, sl_bytes term, sl_filter_description *out,
                              size_t *fault, sl_error *err);

#endif
