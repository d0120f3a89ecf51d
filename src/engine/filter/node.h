/* What the kinds of filter have in common. A plan is a tree of nodes in their first state; starting a filter
 * copies that tree into one allocation. A node's settings point into the plan, and its state starts at zero.
 */
#ifndef SRC_ENGINE_FILTER_NODE_H
#define SRC_ENGINE_FILTER_NODE_H

#include "src/engine/filter/plan.h"

/* Java's null in place of a return code. Only a list ever sees it. */
#define SL_FILTER_NO_CODE ((sl_filter_code)(SL_FILTER_SEEK_NEXT_USING_HINT + 1))

typedef struct sl_filter_kind sl_filter_kind;
typedef struct sl_filter_builder sl_filter_builder;

typedef struct sl_filter_node { /* first member of each kind */
    sl_filter filter;
    const sl_filter_kind *kind;
    const sl_filter_description *description; /* in the plan; its arguments fit the signature */
    struct sl_filter_node **members;
    size_t member_count;
    sl_filter_code last_code; /* kept by the list that holds this node */
    bool gives_hints;         /* HBase's HintingFilter, which an AND list always asks */
    bool reversed;            /* as in HBase, SKIP and WHILE do not pass the scan's direction on */
    bool in_list;
} sl_filter_node;

struct sl_filter_kind {
    const char *name;
    /* A letter for each argument: s string, n string or null, b boolean, i 32-bit and l 64-bit integer, x
     * either i or s, r number, c comparator, f filter, a list as `inner_signature` describes. The arguments
     * may end at a
     * `|`, and a letter before `*` stands for any number of them. */
    const char *signature, *inner_signature;
    size_t size;
    bool needs_whole_rows, gives_hints, hides_direction;
    sl_filter_ops ops;
    /* These three are optional. `stop` follows only a `start` that succeeded. */
    sl_status (*build)(sl_filter_node *node, sl_filter_builder *builder, sl_error *err);
    sl_status (*start)(sl_filter_node *node, sl_error *err);
    void (*stop)(sl_filter_node *node);
};

extern const sl_filter_kind sl_and_list, sl_or_list, sl_skip_filter, sl_while_filter, sl_row_filter,
    sl_prefix_filter, sl_inclusive_stop_filter, sl_page_filter, sl_random_row_filter, sl_fuzzy_row_filter,
    sl_multi_row_range_filter, sl_family_filter, sl_qualifier_filter, sl_value_filter, sl_key_only_filter,
    sl_first_key_only_filter, sl_column_prefix_filter, sl_multiple_column_prefix_filter,
    sl_column_range_filter, sl_column_count_filter, sl_column_pagination_filter, sl_timestamps_filter,
    sl_dependent_column_filter, sl_column_value_filter, sl_single_column_value_filter,
    sl_single_column_value_exclude_filter, sl_first_key_matching_filter, sl_filter_wrapper;

/* Where a step records its failure: NULL if there has been one, so that the first is kept. */
static inline sl_error *sl_filter_failure(sl_filter *filter)
{
    return filter->context->failure.status == SL_OK ? &filter->context->failure : NULL;
}

/* Fails as HBase does when SL_FILTER_NO_CODE is used, and returns a code that the scanner knows. */
static inline sl_filter_code sl_filter_fail_without_code(sl_filter *filter)
{
    sl_error_set(sl_filter_failure(filter), SL_DO_NOT_RETRY,
                 "MultiRowRangeFilter does not work inside SKIP, which never shows it a row key");
    return SL_FILTER_NEXT_ROW;
}

static inline bool sl_cell_is_in_column(const sl_cell *cell, sl_bytes family, sl_bytes qualifier)
{
    return sl_equal(cell->qualifier, cell->qualifier_size, qualifier.data, qualifier.size) &&
           sl_equal(cell->family, cell->family_size, family.data, family.size);
}

#endif
