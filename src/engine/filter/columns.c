/* The filters that pick columns by their names or their places in the row. */
#include <stdlib.h>

#include "src/engine/filter/builder.h"

/* A filter that seeks to a column of the cell's row and family. */
typedef struct seeker {
    sl_filter_node node;
    sl_bytes target;
    sl_cell hint;
} seeker;

static const sl_cell *hint_at_target(sl_filter *filter, const sl_cell *cell)
{
    seeker *self = (seeker *)filter;
    self->hint = sl_first_on_column(sl_cell_row(cell), sl_cell_family(cell), self->target);
    return &self->hint;
}

static int compare_qualifier_to(const sl_cell *cell, sl_bytes qualifier)
{
    return sl_compare(cell->qualifier, cell->qualifier_size, qualifier.data, qualifier.size);
}

typedef struct prefixes_filter {
    seeker seeker;
    sl_bytes *prefixes; /* ascending */
    size_t count;
} prefixes_filter;

/* HBase tries only the greatest prefix not above the qualifier, so "a" and "ab" miss the column "ac". */
static sl_filter_code prefixes_judge(sl_filter *filter, const sl_cell *cell)
{
    prefixes_filter *self = (prefixes_filter *)filter;
    size_t above;
    SL_SEARCH(above, self->count, compare_qualifier_to(cell, self->prefixes[above]) >= 0);
    if (self->count == 0 ||
        (above > 0 && sl_bytes_start_with(sl_cell_qualifier(cell), self->prefixes[above - 1])))
        return SL_FILTER_INCLUDE;
    if (above == self->count)
        return SL_FILTER_NEXT_ROW;
    self->seeker.target = self->prefixes[above];
    return SL_FILTER_SEEK_NEXT_USING_HINT;
}

/* NULL when memory has run out. */
static sl_bytes *sorted_bytes(const sl_filter_description *arguments, sl_filter_builder *builder)
{
    sl_bytes *sorted = sl_filter_builder_alloc(builder, arguments->count, sizeof *sorted);
    if (!sorted)
        return NULL;
    for (size_t i = 0; i < arguments->count; i++)
        sorted[i] = arguments->at[i].bytes;
    qsort(sorted, arguments->count, sizeof *sorted, sl_bytes_order);
    return sorted;
}

static sl_status prefixes_build(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    prefixes_filter *self = (prefixes_filter *)node;
    self->count = node->description->count;
    self->prefixes = sorted_bytes(node->description, builder);
    if (!self->prefixes)
        return sl_out_of_memory(err);
    for (size_t i = 1; i < self->count; i++)
        if (sl_bytes_equal(self->prefixes[i - 1], self->prefixes[i]))
            return sl_fail(err, SL_ILLEGAL_ARGUMENT, "the prefix '%s' is given twice",
                           sl_show(self->prefixes[i]).text);
    return SL_OK;
}

static sl_filter_code range_judge(sl_filter *filter, const sl_cell *cell)
{
    const sl_filter_description *range = ((sl_filter_node *)filter)->description;
    const sl_filter_argument *min = &range->at[0], *max = &range->at[2];
    int from_min = compare_qualifier_to(cell, min->bytes);
    if (from_min < 0)
        return SL_FILTER_SEEK_NEXT_USING_HINT;
    if (from_min == 0 && min->type != SL_ARGUMENT_NULL && !range->at[1].flag)
        return SL_FILTER_NEXT_COL;
    int from_max = max->type == SL_ARGUMENT_NULL ? -1 : compare_qualifier_to(cell, max->bytes);
    return from_max < 0 || (from_max == 0 && sl_filter_flag(range, 3, false)) ? SL_FILTER_INCLUDE
                                                                              : SL_FILTER_NEXT_ROW;
}

/* A list may ask for a hint without having shown it a cell. */
static const sl_cell *range_hint(sl_filter *filter, const sl_cell *cell)
{
    ((seeker *)filter)->target = ((sl_filter_node *)filter)->description->at[0].bytes;
    return hint_at_target(filter, cell);
}

/* A filter that counts the cells that it is shown in a row. */
typedef struct counter {
    seeker seeker;
    int64_t seen, offset, limit;
} counter;

static void counter_reset(sl_filter *filter)
{
    ((counter *)filter)->seen = 0;
}

static sl_filter_code first_key_judge(sl_filter *filter, const sl_cell *cell)
{
    (void)cell;
    return ((counter *)filter)->seen++ == 0 ? SL_FILTER_INCLUDE : SL_FILTER_NEXT_ROW;
}

typedef struct first_match_filter {
    counter matches;
    const sl_bytes *qualifiers; /* ascending */
    size_t count;
} first_match_filter;

static sl_filter_code first_match_judge(sl_filter *filter, const sl_cell *cell)
{
    first_match_filter *self = (first_match_filter *)filter;
    if (self->matches.seen > 0)
        return SL_FILTER_NEXT_ROW;
    sl_bytes qualifier = sl_cell_qualifier(cell);
    self->matches.seen +=
        bsearch(&qualifier, self->qualifiers, self->count, sizeof qualifier, sl_bytes_order) != NULL;
    return SL_FILTER_INCLUDE;
}

static sl_status first_match_build(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    first_match_filter *self = (first_match_filter *)node;
    self->count = node->description->count;
    self->qualifiers = sorted_bytes(node->description, builder);
    return self->qualifiers ? SL_OK : sl_out_of_memory(err);
}

static bool count_is_done(sl_filter *filter)
{
    return ((counter *)filter)->seen > ((counter *)filter)->limit;
}

static sl_filter_code count_judge(sl_filter *filter, const sl_cell *cell)
{
    (void)cell;
    ((counter *)filter)->seen++;
    return count_is_done(filter) ? SL_FILTER_NEXT_COL : SL_FILTER_INCLUDE_AND_NEXT_COL;
}

static sl_status count_build(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    (void)builder;
    ((counter *)node)->limit = node->description->at[0].integer;
    return sl_filter_check_not_negative(node->description->at[0].integer, "the limit", err);
}

/* A seek to the next column stops at the empty qualifier's next version, which is then counted too: quirk
 * "pagination-counts-empty-qualifier-twice". */
static sl_filter_code pagination_judge(sl_filter *filter, const sl_cell *cell)
{
    counter *self = (counter *)filter;
    int64_t end = self->offset + self->limit;
    if (self->seen >= end || end > INT32_MAX) /* HBase's sum overflows, and then it returns nothing */
        return SL_FILTER_NEXT_ROW;
    if (self->seen == 0 && compare_qualifier_to(cell, self->seeker.target) < 0)
        return SL_FILTER_SEEK_NEXT_USING_HINT;
    return self->seen++ < self->offset ? SL_FILTER_NEXT_COL : SL_FILTER_INCLUDE_AND_NEXT_COL;
}

static sl_status pagination_build(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    const sl_filter_description *arguments = node->description;
    counter *self = (counter *)node;
    if (arguments->at[1].type == SL_ARGUMENT_BYTES)
        self->seeker.target = arguments->at[1].bytes;
    else
        self->offset = arguments->at[1].integer;
    sl_status status = count_build(node, builder, err);
    return status == SL_OK ? sl_filter_check_not_negative(self->offset, "the offset", err) : status;
}

const sl_filter_kind sl_column_filters[] = {
    {"ColumnPrefixFilter", "s", "s", sizeof(prefixes_filter), .gives_hints = true, .build = prefixes_build,
     .ops = {.judge = prefixes_judge, .hint = hint_at_target}},
    {"MultipleColumnPrefixFilter", "s*", "s*", sizeof(prefixes_filter), .gives_hints = true,
     .build = prefixes_build, .ops = {.judge = prefixes_judge, .hint = hint_at_target}},
    {"ColumnRangeFilter", "nbn|b", "nbnb", sizeof(seeker), .gives_hints = true,
     .ops = {.judge = range_judge, .hint = range_hint}},
    {"FirstKeyOnlyFilter", "", "", sizeof(counter),
     .ops = {.reset = counter_reset, .judge = first_key_judge}},
    {"FirstKeyValueMatchingQualifiersFilter", "s*", NULL, sizeof(first_match_filter),
     .build = first_match_build, .ops = {.reset = counter_reset, .judge = first_match_judge}},
    {"ColumnCountGetFilter", "i", "i", sizeof(counter), .build = count_build,
     .ops = {.reset = counter_reset, .is_done = count_is_done, .judge = count_judge}},
    /* It gives hints, but HBase does not say so: in an AND list it would count cells that are rejected. */
    {"ColumnPaginationFilter", "ix", "ii", sizeof(counter), .build = pagination_build,
     .ops = {.reset = counter_reset, .judge = pagination_judge, .hint = hint_at_target}},
    {0},
};
