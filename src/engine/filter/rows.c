/* The filters that pick whole rows by their keys, by count or by chance. */
#include "src/engine/filter/comparator.h"
#include "src/engine/filter/keys.h"

/* A filter that decides when it sees the row's key. */
typedef struct row_filter {
    sl_filter_node node;
    bool unwanted;
    const sl_comparison *comparison; /* of a RowFilter */
    sl_filter_registry *registry;    /* of a RandomRowFilter */
} row_filter;

static void forget_row(sl_filter *filter)
{
    ((row_filter *)filter)->unwanted = false;
}

static bool is_unwanted(sl_filter *filter)
{
    return ((row_filter *)filter)->unwanted;
}

static sl_filter_code judge_by_row(sl_filter *filter, const sl_cell *cell)
{
    (void)cell;
    return is_unwanted(filter) ? SL_FILTER_NEXT_ROW : SL_FILTER_INCLUDE;
}

static bool compare_skips_row(sl_filter *filter, const sl_cell *first)
{
    row_filter *self = (row_filter *)filter;
    self->unwanted |= !sl_comparison_holds(self->comparison, first, filter);
    return self->unwanted;
}

static sl_status compare_build(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    return sl_comparison_build(node->description->at, SL_PART_ROW, builder, &((row_filter *)node)->comparison,
                               err);
}

const sl_filter_kind sl_row_filter = {
    .name = "RowFilter",
    .signature = "sc",
    .size = sizeof(row_filter),
    .ops = {.reset = forget_row,
            .skips_row = compare_skips_row,
            .judge = judge_by_row,
            .drops_row = is_unwanted},
    .build = compare_build,
};

static bool stop_skips_row(sl_filter *filter, const sl_cell *first)
{
    row_filter *self = (row_filter *)filter;
    int order = sl_compare_row_to(first, self->node.description->at[0].bytes);
    self->unwanted |= self->node.reversed ? order < 0 : order > 0;
    return self->unwanted;
}

const sl_filter_kind sl_inclusive_stop_filter = {
    .name = "InclusiveStopFilter",
    .signature = "s",
    .size = sizeof(row_filter),
    .ops = {.skips_row = stop_skips_row, .is_done = is_unwanted, .judge = judge_by_row},
};

static bool random_skips_row(sl_filter *filter, const sl_cell *first)
{
    (void)first;
    row_filter *self = (row_filter *)filter;
    float chance = (float)self->node.description->at[0].real;
    self->unwanted = chance < 0 || (chance <= 1 && sl_filter_registry_draw(self->registry) >= chance);
    return self->unwanted;
}

static sl_status random_build(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    (void)err;
    ((row_filter *)node)->registry = builder->registry;
    return SL_OK;
}

const sl_filter_kind sl_random_row_filter = {
    .name = "RandomRowFilter",
    .signature = "r",
    .size = sizeof(row_filter),
    .needs_whole_rows = true,
    .ops = {.reset = forget_row,
            .skips_row = random_skips_row,
            .judge = judge_by_row,
            .drops_row = is_unwanted},
    .build = random_build,
};

typedef struct prefix_filter {
    row_filter row;
    sl_bytes prefix;
    sl_cell forward_hint, reversed_hint;
    bool is_null, is_ahead, is_passed;
} prefix_filter;

static void prefix_reset(sl_filter *filter)
{
    ((row_filter *)filter)->unwanted = true;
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
    if (self->is_null || self->is_passed)
        return true;
    int order = compare_with_prefix(first, self->prefix);
    if (self->row.node.reversed)
        order = -order;
    self->row.unwanted = order != 0;
    self->is_ahead = order < 0;
    self->is_passed = order > 0;
    return self->is_passed;
}

static bool prefix_is_done(sl_filter *filter)
{
    return ((prefix_filter *)filter)->is_passed;
}

static sl_filter_code prefix_judge(sl_filter *filter, const sl_cell *cell)
{
    return ((prefix_filter *)filter)->is_ahead ? SL_FILTER_SEEK_NEXT_USING_HINT : judge_by_row(filter, cell);
}

static const sl_cell *prefix_hint(sl_filter *filter, const sl_cell *cell)
{
    (void)cell;
    prefix_filter *self = (prefix_filter *)filter;
    return self->row.node.reversed ? &self->reversed_hint : &self->forward_hint;
}

static sl_status prefix_build(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    prefix_filter *self = (prefix_filter *)node;
    self->row.unwanted = true;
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

const sl_filter_kind sl_prefix_filter = {
    .name = "PrefixFilter",
    .signature = "n",
    .size = sizeof(prefix_filter),
    .gives_hints = true,
    .ops = {.reset = prefix_reset,
            .skips_row = prefix_skips_row,
            .is_done = prefix_is_done,
            .judge = prefix_judge,
            .hint = prefix_hint,
            .drops_row = is_unwanted},
    .build = prefix_build,
};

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

const sl_filter_kind sl_page_filter = {
    .name = "PageFilter",
    .signature = "l",
    .size = sizeof(page_filter),
    .needs_whole_rows = true,
    .ops = {.is_done = page_is_done, .drops_row = page_drops_row},
    .build = page_build,
};
