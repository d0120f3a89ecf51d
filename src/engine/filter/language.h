/* HBase's filter language. A string is turned into a tree, and built as any other tree is. */
#ifndef SRC_ENGINE_FILTER_LANGUAGE_H
#define SRC_ENGINE_FILTER_LANGUAGE_H

#include "src/engine/filter/builder.h"

/* `nesting` counts the filters around this one. */
sl_status sl_filter_build_text(sl_filter_builder *builder, sl_bytes text, int nesting, sl_filter_node **out,
                               sl_error *err);

/* The size of the `Name(arguments)` that `text` starts with; 0 if it never ends. */
size_t sl_filter_term_size(sl_bytes text);

/* Gives a term's tree, which the caller owns. On failure *fault is the offset in `term` of what is wrong. */
sl_status sl_filter_term_read(const sl_filter_registry *registry, sl_bytes term, json_t **out, size_t *fault,
                              sl_error *err);

#endif
