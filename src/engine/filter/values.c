/* The filters that compare a part of each cell, and the one that hides values. */
#include "src/engine/filter/comparator.h"
#include "store/base/jvm_sizes.h"

static sl_filter_code compare_judge(sl_filter *filter, const sl_cell *cell)
{
    return sl_comparison_holds(filter, cell) ? SL_FILTER_INCLUDE : SL_FILTER_SKIP;
}

static sl_filter_code family_judge(sl_filter *filter, const sl_cell *cell)
{
    return cell->family_size == 0 || sl_comparison_holds(filter, cell) ? SL_FILTER_INCLUDE
                                                                       : SL_FILTER_NEXT_ROW;
}

/* A filter that tests the value of one column. */
typedef struct column_filter {
    sl_filter_node node;
    bool found, matched; /* in this row */
} column_filter;

static void column_reset(sl_filter *filter)
{
    column_filter *self = (column_filter *)filter;
    self->found = self->matched = false;
}

static sl_filter_code column_value_judge(sl_filter *filter, const sl_cell *cell)
{
    column_filter *self = (column_filter *)filter;
    if (!sl_node_names_column(filter, cell))
        return self->found ? SL_FILTER_NEXT_ROW : SL_FILTER_NEXT_COL;
    self->found = true;
    return compare_judge(filter, cell);
}

static bool is_tested_family(sl_filter *filter, sl_bytes family)
{
    return sl_bytes_equal(family, ((sl_filter_node *)filter)->description->at[0].bytes);
}

static sl_filter_code single_judge(sl_filter *filter, const sl_cell *cell)
{
    column_filter *self = (column_filter *)filter;
    bool latest_only = sl_filter_flag(self->node.description, 5, true);
    bool is_settled = self->matched || (self->found && latest_only);
    if (!is_settled && sl_node_names_column(filter, cell)) {
        self->found = true;
        self->matched = sl_comparison_holds(filter, cell);
        if (sl_comparison_is_no_op(self->node.comparison)) /* which HBase throws on only here */
            sl_error_set(sl_filter_failure(filter), SL_ILLEGAL_STATE, "%s cannot compare with NO_OP",
                         self->node.kind->name);
    }
    return self->found && !self->matched && latest_only ? SL_FILTER_NEXT_ROW : SL_FILTER_INCLUDE;
}

static bool drops_if_missing(const sl_filter *filter)
{
    return sl_filter_flag(((const sl_filter_node *)filter)->description, 4, false);
}

static bool single_drops_row(sl_filter *filter)
{
    column_filter *self = (column_filter *)filter;
    return self->found ? !self->matched : drops_if_missing(filter);
}

static bool single_needs_family(sl_filter *filter, sl_bytes family)
{
    return !drops_if_missing(filter) || is_tested_family(filter, family);
}

/* Shortcut. The row that ends a run is judged twice, which a comparator of the user's own could notice. */
static const sl_bytes *single_deciding_qualifier(sl_filter *filter)
{
    const sl_filter_argument *at = ((sl_filter_node *)filter)->description->at;
    return at[3].comparator->type == SL_CLASS_COMPARATOR ? NULL : &at[1].bytes;
}

static void exclude_edit_row(sl_filter *filter, sl_cell **row, size_t *count)
{
    sl_cell *cells = *row;
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (!sl_node_names_column(filter, &cells[i]))
            cells[kept++] = cells[i];
    *count = kept;
}

static void key_only_transform(sl_filter *filter, sl_cell *cell)
{
    uint32_t hidden_size = cell->value_size;
    cell->heap_size = (uint32_t)sl_jvm_key_only_cell(cell->heap_size, cell->in_byte_buffer);
    cell->value_size = 0;
    cell->tags_size = 0;
    if (!sl_filter_flag(((sl_filter_node *)filter)->description, 0, false))
        return;
    uint8_t *length = sl_arena_alloc(&filter->context->scratch, sizeof hidden_size);
    if (!length) {
        (void)sl_out_of_memory(sl_filter_failure(filter));
        return;
    }
    sl_store_u32(length, hidden_size);
    cell->value = length;
    cell->value_size = sizeof hidden_size;
}

const sl_filter_kind sl_value_filters[] = {
    {"FamilyFilter", "sc", "oe", sizeof(sl_filter_node), .part = SL_PART_FAMILY,
     .ops = {.judge = family_judge}},
    {"QualifierFilter", "sc", "oe", sizeof(sl_filter_node), .part = SL_PART_QUALIFIER,
     .ops = {.judge = compare_judge}},
    {"ValueFilter", "sc", "oe", sizeof(sl_filter_node), .part = SL_PART_VALUE,
     .ops = {.judge = compare_judge}},
    {"ColumnValueFilter", "snsc", "ssoe", sizeof(column_filter), .part = SL_PART_VALUE,
     .ops = {.reset = column_reset, .judge = column_value_judge, .needs_family = is_tested_family}},
    {"SingleColumnValueFilter", "nnsc|b|b", "ssoe|bb", sizeof(column_filter), .needs_whole_rows = true,
     .part = SL_PART_VALUE,
     .ops = {.reset = column_reset,
             .judge = single_judge,
             .drops_row = single_drops_row,
             .needs_family = single_needs_family,
             .deciding_qualifier = single_deciding_qualifier}},
    {"SingleColumnValueExcludeFilter", "nnsc|b|b", "ssoe|bb", sizeof(column_filter), .needs_whole_rows = true,
     .part = SL_PART_VALUE,
     .ops = {.reset = column_reset,
             .judge = single_judge,
             .edit_row = exclude_edit_row,
             .drops_row = single_drops_row,
             .needs_family = single_needs_family,
             .deciding_qualifier = single_deciding_qualifier}},
    {"KeyOnlyFilter", "|b", "|b", sizeof(sl_filter_node), .ops = {.transform = key_only_transform}},
    {0},
};
