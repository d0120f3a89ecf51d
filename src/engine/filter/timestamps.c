/* The filters that pick cells by their timestamps: from a list, or from another column of the row. */
#include <stdlib.h>

#include "src/engine/filter/comparator.h"
#include "store/base/vector.h"

/* Newest first, the order in which a column's versions arrive. */
typedef SL_VECTOR(int64_t) timestamp_set;

static size_t first_not_newer(const timestamp_set *set, int64_t timestamp)
{
    size_t at;
    SL_SEARCH(at, set->count, set->items[at] > timestamp);
    return at;
}

static bool contains(const timestamp_set *set, int64_t timestamp)
{
    size_t at = first_not_newer(set, timestamp);
    return at < set->count && set->items[at] == timestamp;
}

typedef struct timestamps_filter {
    sl_filter_node node;
    timestamp_set wanted; /* in the plan */
    bool can_hint;
    sl_cell hint;
} timestamps_filter;

static sl_filter_code timestamps_judge(sl_filter *filter, const sl_cell *cell)
{
    timestamps_filter *self = (timestamps_filter *)filter;
    size_t at = first_not_newer(&self->wanted, cell->timestamp);
    if (at == self->wanted.count)
        return SL_FILTER_NEXT_COL;
    if (self->wanted.items[at] == cell->timestamp)
        return SL_FILTER_INCLUDE;
    return self->can_hint ? SL_FILTER_SEEK_NEXT_USING_HINT : SL_FILTER_SKIP;
}

static const sl_cell *timestamps_hint(sl_filter *filter, const sl_cell *cell)
{
    timestamps_filter *self = (timestamps_filter *)filter;
    if (!self->can_hint)
        return NULL;
    size_t older =
        cell->timestamp > 0 ? first_not_newer(&self->wanted, cell->timestamp - 1) : self->wanted.count;
    self->hint = sl_last_on_column(cell);
    if (older < self->wanted.count) {
        self->hint.timestamp = self->wanted.items[older];
        self->hint.type = SL_TYPE_MAXIMUM;
    }
    return &self->hint;
}

static sl_status timestamps_build(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    timestamps_filter *self = (timestamps_filter *)node;
    const sl_filter_description *given = node->description->at[0].inner;
    int64_t *wanted = sl_filter_builder_alloc(builder, given->count, sizeof *wanted);
    if (!wanted)
        return sl_out_of_memory(err);
    for (size_t i = 0; i < given->count; i++)
        wanted[i] = given->at[i].integer;
    qsort(wanted, given->count, sizeof *wanted, sl_newest_first);
    self->wanted = (timestamp_set){.items = wanted, .count = given->count};
    self->can_hint = sl_filter_flag(node->description, 1, false);
    return given->count > 0 ? sl_filter_check_not_negative(wanted[given->count - 1], "a timestamp", err)
                            : SL_OK;
}

typedef struct dependent_filter {
    sl_filter_node node;
    timestamp_set seen; /* in this row */
} dependent_filter;

static void dependent_reset(sl_filter *filter)
{
    ((dependent_filter *)filter)->seen.count = 0;
}

static sl_filter_code dependent_judge(sl_filter *filter, const sl_cell *cell)
{
    dependent_filter *self = (dependent_filter *)filter;
    if (!sl_node_names_column(filter, cell))
        return SL_FILTER_INCLUDE;
    if (self->node.comparison && !sl_comparison_holds(filter, cell))
        return SL_FILTER_SKIP;
    size_t at = first_not_newer(&self->seen, cell->timestamp);
    if (sl_vector_reserve(&self->node.pool->memory, &self->seen, 1))
        sl_vector_insert(&self->seen, at, cell->timestamp);
    else
        (void)sl_out_of_memory(sl_filter_failure(filter));
    bool hides_column = sl_filter_flag(self->node.description, 2, false);
    return hides_column ? SL_FILTER_SKIP : SL_FILTER_INCLUDE;
}

static void dependent_edit_row(sl_filter *filter, sl_cell **row, size_t *count)
{
    sl_cell *cells = *row;
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (contains(&((dependent_filter *)filter)->seen, cells[i].timestamp))
            cells[kept++] = cells[i];
    *count = kept;
}

const sl_filter_kind sl_timestamp_filters[] = {
    {"TimestampsFilter", "a|b", "l*", sizeof(timestamps_filter), .inner_signature = "l*", .gives_hints = true,
     .build = timestamps_build, .ops = {.judge = timestamps_judge, .hint = timestamps_hint}},
    {"DependentColumnFilter", "nn|b|sc", "ss|b|oc", sizeof(dependent_filter), .needs_whole_rows = true,
     .part = SL_PART_VALUE,
     .ops = {.reset = dependent_reset, .judge = dependent_judge, .edit_row = dependent_edit_row}},
    {0},
};
