/* An operator and one of HBase's comparators, such as `>=` and "binary:abc". */
#ifndef SRC_ENGINE_FILTER_COMPARATOR_H
#define SRC_ENGINE_FILTER_COMPARATOR_H

#include "src/engine/filter/builder.h"

/* From two arguments: the operator, then the comparator. The builder owns the result. */
sl_status sl_comparison_build(const sl_filter_argument arguments[2], sl_cell_part part,
                              sl_filter_builder *builder, const sl_filter_comparison **out, sl_error *err);

/* NO_OP holds for no cell. */
bool sl_comparison_is_no_op(const sl_filter_comparison *comparison);

/* Whether the filter's comparison holds for the cell. A failure is recorded for the filter. */
bool sl_comparison_holds(sl_filter *filter, const sl_cell *cell);

#endif
