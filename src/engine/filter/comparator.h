/* An operator and one of HBase's comparators, such as `>=` and "binary:abc". */
#ifndef SRC_ENGINE_FILTER_COMPARATOR_H
#define SRC_ENGINE_FILTER_COMPARATOR_H

#include "src/engine/filter/builder.h"

typedef struct sl_comparison sl_comparison;

typedef enum sl_cell_part {
    SL_PART_ROW,
    SL_PART_FAMILY,
    SL_PART_QUALIFIER,
    SL_PART_VALUE
} sl_cell_part;

/* From two arguments: the operator, then the comparator. The builder owns the result. */
sl_status sl_comparison_build(const sl_filter_argument arguments[2], sl_cell_part part,
                              sl_filter_builder *builder, const sl_comparison **out, sl_error *err);

/* NO_OP holds for no cell. */
bool sl_comparison_is_no_op(const sl_comparison *comparison);

/* A failure is recorded for `filter`. */
bool sl_comparison_holds(const sl_comparison *comparison, const sl_cell *cell, sl_filter *filter);

#endif
