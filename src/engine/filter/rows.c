/* The filters that pick whole rows by their keys, by count or by chance. */
#include "src/engine/filter/comparator.h"
#include "src/engine/filter/keys.h"

static sl_filter_code judge_by_row(sl_filter *filter, const sl_cell *cell)
{
    (void)cell;
    return sl_node_is_unwanted(filter) ? SL_FILTER_NEXT_ROW : SL_FILTER_INCLUDE;
}

static bool compare_skips_row(sl_filter *filter, const sl_cell *first)
{
    sl_filter_node *self = (sl_filter_node *)filter;
    self->unwanted |= !sl_comparison_holds(filter, first);
    return self->unwanted;
}

static bool stop_skips_row(sl_filter *filter, const sl_cell *first)
{
    sl_filter_node *self = (sl_filter_node *)filter;
    int order = sl_compare_row_to(first, self->description->at[0].bytes);
    self->unwanted |= self->reversed ? order < 0 : order > 0;
    return self->unwanted;
}

static bool random_skips_row(sl_filter *filter, const sl_cell *first)
{
    (void)first;
    sl_filter_node *self = (sl_filter_node *)filter;
    float chance = (float)self->description->at[0].real;
    self->unwanted = chance < 0 || (chance <= 1 && sl_filter_registry_draw(self->registry) >= chance);
    return self->unwanted;
}

typedef struct prefix_filter {
    sl_filter_node node;
    sl_bytes prefix;
    sl_cell forward_hint, reversed_hint;
    bool is_null, is_ahead;
} prefix_filter;

static void prefix_reset(sl_filter *filter)
{
    ((sl_filter_node *)filter)->unwanted = true;
}

/* HBase compares as many bytes as the prefix has, also with a shorter row. */
static int compare_with_prefix(const sl_cell *cell, sl_bytes prefix)
{
    size_t at = cell->row_size < prefix.size ? cell->row_size : prefix.size;
    int order = sl_compare(cell->row, at, prefix.data, at);
    for (; order == 0 && at < prefix.size; at++)
        order = sl_unchecked_row_byte(cell, at) - prefix.data[at];
    return order;
}

/* A row before the prefix is let in, so that its first cell can be answered with a hint. */
static bool prefix_skips_row(sl_filter *filter, const sl_cell *first)
{
    prefix_filter *self = (prefix_filter *)filter;
    if (self->is_null || self->node.done)
        return true;
    int order = compare_with_prefix(first, self->prefix);
    if (self->node.reversed)
        order = -order;
    self->node.unwanted = order != 0;
    self->is_ahead = order < 0;
    self->node.done = order > 0;
    return self->node.done;
}

static sl_filter_code prefix_judge(sl_filter *filter, const sl_cell *cell)
{
    return ((prefix_filter *)filter)->is_ahead ? SL_FILTER_SEEK_NEXT_USING_HINT : judge_by_row(filter, cell);
}

static const sl_cell *prefix_hint(sl_filter *filter, const sl_cell *cell)
{
    (void)cell;
    prefix_filter *self = (prefix_filter *)filter;
    return self->node.reversed ? &self->reversed_hint : &self->forward_hint;
}

static sl_status prefix_build(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    prefix_filter *self = (prefix_filter *)node;
    self->node.unwanted = true;
    self->is_null = node->description->at[0].type == SL_ARGUMENT_NULL;
    self->prefix = node->description->at[0].bytes;
    uint8_t *after = sl_filter_builder_alloc(builder, self->prefix.size, 1);
    if (!after)
        return sl_out_of_memory(err);
    sl_copy(after, self->prefix.data, self->prefix.size);
    sl_raise_last_byte(after, self->prefix.size);
    self->forward_hint = sl_row_hint(self->prefix);
    self->reversed_hint = sl_row_hint((sl_bytes){after, self->prefix.size});
    return SL_OK;
}

typedef struct page_filter {
    sl_filter_node node;
    int64_t rows_left;
} page_filter;

static bool page_is_done(sl_filter *filter)
{
    return ((page_filter *)filter)->rows_left <= 0;
}

/* It counts the rows that it is asked about, which in a list may be more or fewer than those returned. */
static bool page_drops_row(sl_filter *filter)
{
    return --((page_filter *)filter)->rows_left < 0;
}

static sl_status page_build(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    (void)builder;
    ((page_filter *)node)->rows_left = node->description->at[0].integer;
    return sl_filter_check_not_negative(node->description->at[0].integer, "the page size", err);
}

const sl_filter_kind sl_row_filters[] = {
    {"RowFilter", "sc", "oe", sizeof(sl_filter_node), .part = SL_PART_ROW,
     .ops = {.reset = sl_node_forget_row,
             .skips_row = compare_skips_row,
             .judge = judge_by_row,
             .drops_row = sl_node_is_unwanted}},
    {"InclusiveStopFilter", "s", "s", sizeof(sl_filter_node),
     .ops = {.skips_row = stop_skips_row, .is_done = sl_node_is_unwanted, .judge = judge_by_row}},
    {"RandomRowFilter", "r", NULL, sizeof(sl_filter_node), .needs_whole_rows = true,
     .ops = {.reset = sl_node_forget_row,
             .skips_row = random_skips_row,
             .judge = judge_by_row,
             .drops_row = sl_node_is_unwanted}},
    {"PrefixFilter", "n", "s", sizeof(prefix_filter), .gives_hints = true, .build = prefix_build,
     .ops = {.reset = prefix_reset,
             .skips_row = prefix_skips_row,
             .is_done = sl_node_is_done,
             .judge = prefix_judge,
             .hint = prefix_hint,
             .drops_row = sl_node_is_unwanted}},
    {"PageFilter", "l", "l", sizeof(page_filter), .needs_whole_rows = true, .build = page_build,
     .ops = {.is_done = page_is_done, .drops_row = page_drops_row}},
    {0},
};
