/* The filters that compare a part of each cell, and the one that hides values. */
#include "src/engine/filter/comparator.h"
#include "store/base/jvm_sizes.h"

typedef struct compare_filter {
    sl_filter_node node;
    const sl_comparison *comparison;
} compare_filter;

static bool holds(sl_filter *filter, const sl_cell *cell)
{
    return sl_comparison_holds(((compare_filter *)filter)->comparison, cell, filter);
}

static sl_filter_code compare_judge(sl_filter *filter, const sl_cell *cell)
{
    return holds(filter, cell) ? SL_FILTER_INCLUDE : SL_FILTER_SKIP;
}

static sl_filter_code family_judge(sl_filter *filter, const sl_cell *cell)
{
    return cell->family_size == 0 || holds(filter, cell) ? SL_FILTER_INCLUDE : SL_FILTER_NEXT_ROW;
}

static sl_status compare_build(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    sl_cell_part part = SL_PART_VALUE;
    if (node->kind != &sl_value_filter)
        part = node->kind == &sl_family_filter ? SL_PART_FAMILY : SL_PART_QUALIFIER;
    return sl_comparison_build(node->description->at, part, builder, &((compare_filter *)node)->comparison,
                               err);
}

const sl_filter_kind sl_family_filter = {
    .name = "FamilyFilter",
    .signature = "sc",
    .size = sizeof(compare_filter),
    .ops = {.judge = family_judge},
    .build = compare_build,
};

const sl_filter_kind sl_qualifier_filter = {
    .name = "QualifierFilter",
    .signature = "sc",
    .size = sizeof(compare_filter),
    .ops = {.judge = compare_judge},
    .build = compare_build,
};

const sl_filter_kind sl_value_filter = {
    .name = "ValueFilter",
    .signature = "sc",
    .size = sizeof(compare_filter),
    .ops = {.judge = compare_judge},
    .build = compare_build,
};

/* A filter that tests the value of one column. */
typedef struct column_filter {
    compare_filter compare;
    sl_bytes family, qualifier;
    bool drops_if_missing, latest_only;
    bool found, matched; /* in this row */
} column_filter;

static bool is_tested(const column_filter *self, const sl_cell *cell)
{
    return sl_cell_is_in_column(cell, self->family, self->qualifier);
}

static void column_reset(sl_filter *filter)
{
    column_filter *self = (column_filter *)filter;
    self->found = self->matched = false;
}

static sl_status column_build(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    const sl_filter_description *arguments = node->description;
    column_filter *self = (column_filter *)node;
    self->family = arguments->at[0].bytes;
    self->qualifier = arguments->at[1].bytes;
    self->drops_if_missing = sl_filter_flag(arguments, 4, false);
    self->latest_only = sl_filter_flag(arguments, 5, true);
    return sl_comparison_build(arguments->at + 2, SL_PART_VALUE, builder, &self->compare.comparison, err);
}

static sl_filter_code column_value_judge(sl_filter *filter, const sl_cell *cell)
{
    column_filter *self = (column_filter *)filter;
    if (!is_tested(self, cell))
        return self->found ? SL_FILTER_NEXT_ROW : SL_FILTER_NEXT_COL;
    self->found = true;
    return compare_judge(filter, cell);
}

static bool is_tested_family(sl_filter *filter, sl_bytes family)
{
    return sl_bytes_equal(family, ((column_filter *)filter)->family);
}

const sl_filter_kind sl_column_value_filter = {
    .name = "ColumnValueFilter",
    .signature = "snsc",
    .size = sizeof(column_filter),
    .ops = {.reset = column_reset, .judge = column_value_judge, .needs_family = is_tested_family},
    .build = column_build,
};

static sl_filter_code single_judge(sl_filter *filter, const sl_cell *cell)
{
    column_filter *self = (column_filter *)filter;
    bool is_settled = self->matched || (self->found && self->latest_only);
    if (!is_settled && is_tested(self, cell)) {
        self->found = true;
        self->matched = holds(filter, cell);
        if (sl_comparison_is_no_op(self->compare.comparison)) /* which HBase throws on only here */
            sl_error_set(sl_filter_failure(filter), SL_ILLEGAL_STATE, "%s cannot compare with NO_OP",
                         self->compare.node.kind->name);
    }
    return self->found && !self->matched && self->latest_only ? SL_FILTER_NEXT_ROW : SL_FILTER_INCLUDE;
}

static bool single_drops_row(sl_filter *filter)
{
    column_filter *self = (column_filter *)filter;
    return self->found ? !self->matched : self->drops_if_missing;
}

static bool single_needs_family(sl_filter *filter, sl_bytes family)
{
    return !((column_filter *)filter)->drops_if_missing || is_tested_family(filter, family);
}

const sl_filter_kind sl_single_column_value_filter = {
    .name = "SingleColumnValueFilter",
    .signature = "nnsc|b|b",
    .size = sizeof(column_filter),
    .needs_whole_rows = true,
    .ops = {.reset = column_reset,
            .judge = single_judge,
            .drops_row = single_drops_row,
            .needs_family = single_needs_family},
    .build = column_build,
};

static void exclude_edit_row(sl_filter *filter, sl_cell **row, size_t *count)
{
    sl_cell *cells = *row;
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (!is_tested((column_filter *)filter, &cells[i]))
            cells[kept++] = cells[i];
    *count = kept;
}

const sl_filter_kind sl_single_column_value_exclude_filter = {
    .name = "SingleColumnValueExcludeFilter",
    .signature = "nnsc|b|b",
    .size = sizeof(column_filter),
    .needs_whole_rows = true,
    .ops = {.reset = column_reset,
            .judge = single_judge,
            .edit_row = exclude_edit_row,
            .drops_row = single_drops_row,
            .needs_family = single_needs_family},
    .build = column_build,
};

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

const sl_filter_kind sl_key_only_filter = {
    .name = "KeyOnlyFilter",
    .signature = "|b",
    .size = sizeof(sl_filter_node),
    .ops = {.transform = key_only_transform},
};
