/* Filters as steps write them: a JSON tree, [name, arguments...], or a string in the filter language. */
#ifndef SRC_DOORS_STEPS_FILTER_TREE_H
#define SRC_DOORS_STEPS_FILTER_TREE_H

#include <jansson.h>

#include "src/engine/region/scan.h"

/* Its description lies in `arena`. What is no tree at all is SL_BAD_STEP. */
sl_status sl_filter_from_tree(sl_arena *arena, const json_t *tree, sl_filter_description *out, sl_error *err);

/* NULL when memory has run out. */
json_t *sl_filter_to_tree(const sl_allocator *memory, const sl_filter_description *filter);

/* Does nothing if `tree` is NULL. A failure is recorded in the scan. */
void sl_scan_set_filter_json(sl_scan *scan, const json_t *tree);

#endif
