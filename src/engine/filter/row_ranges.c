/* MultiRowRangeFilter. */
#include <stdlib.h>

#include "src/engine/filter/builder.h"
#include "src/engine/filter/keys.h"

typedef struct bound {
    sl_bytes row; /* empty for none */
    bool inclusive;
} bound;

typedef struct range {
    bound start, stop;
    size_t position; /* as given, to keep the sort stable */
} range;

typedef struct ranges_filter {
    sl_filter_node node;
    range *ranges; /* ascending and apart */
    size_t count;
    const range *current;
    sl_filter_code code; /* for the cells of this row */
    sl_cell hint;
    bool has_begun;
} ranges_filter;

static bool contains(const range *span, const sl_cell *cell)
{
    int from_start = sl_compare_row_to(cell, span->start.row);
    if (from_start < 0 || (from_start == 0 && !span->start.inclusive))
        return false;
    int from_stop = span->stop.row.size == 0 ? -1 : sl_compare_row_to(cell, span->stop.row);
    return from_stop < 0 || (from_stop == 0 && span->stop.inclusive);
}

/* Ranges are numbered, and entered, in the scan's direction. */
static const range *range_at(const ranges_filter *self, size_t index)
{
    return &self->ranges[self->node.reversed ? self->count - 1 - index : index];
}

static const bound *entrance(const ranges_filter *self, const range *span)
{
    return self->node.reversed ? &span->stop : &span->start;
}

/* Whether a range is entered at this very row; otherwise *index is the first that is entered after it.
 * Reversed, HBase sorts an unbounded stop as the least row, so the outcome depends on probing as Java's
 * search does. */
static bool search(const ranges_filter *self, const sl_cell *cell, size_t *index)
{
    size_t low = 0, end = self->count;
    while (low < end) {
        *index = (low + end - 1) / 2;
        int order = sl_compare_row_to(cell, entrance(self, range_at(self, *index))->row);
        if (order == 0)
            return true;
        if (self->node.reversed ? order < 0 : order > 0)
            low = *index + 1;
        else
            end = *index;
    }
    *index = low;
    return false;
}

static sl_filter_code enter_row(ranges_filter *self, const sl_cell *first)
{
    if (self->has_begun && contains(self->current, first))
        return SL_FILTER_INCLUDE;
    size_t index = 0;
    bool at_entrance = search(self, first, &index);
    if (!at_entrance && index > 0 && contains(range_at(self, index - 1), first))
        index--;
    if (index == self->count) {
        self->node.done = true;
        return SL_FILTER_NEXT_ROW;
    }
    self->current = range_at(self, index);
    if (at_entrance && !entrance(self, self->current)->inclusive)
        return SL_FILTER_NEXT_ROW;
    /* HBase trusts the first row that it meets at an entrance, even that of a range such as (a, a]. */
    bool is_trusted = at_entrance && !self->has_begun;
    self->has_begun = true;
    return is_trusted || contains(self->current, first) ? SL_FILTER_INCLUDE : SL_FILTER_SEEK_NEXT_USING_HINT;
}

static bool ranges_skips_row(sl_filter *filter, const sl_cell *first)
{
    ranges_filter *self = (ranges_filter *)filter;
    if (self->node.done)
        return true;
    self->code = enter_row(self, first);
    return false;
}

static sl_filter_code ranges_judge(sl_filter *filter, const sl_cell *cell)
{
    (void)cell;
    ranges_filter *self = (ranges_filter *)filter;
    return self->code != SL_FILTER_NO_CODE || self->node.in_list ? self->code
                                                                 : sl_filter_fail_without_code(filter);
}

static const sl_cell *ranges_hint(sl_filter *filter, const sl_cell *cell)
{
    (void)cell;
    ranges_filter *self = (ranges_filter *)filter;
    if (!self->current)
        return NULL;
    self->hint = sl_row_hint(entrance(self, self->current)->row);
    return &self->hint;
}

static int by_start(const void *a, const void *b)
{
    const range *left = a, *right = b;
    int order = sl_bytes_compare(left->start.row, right->start.row);
    return order != 0 ? order : SL_ORDER(left->position, right->position);
}

static bool reaches(const bound *stop, const bound *start)
{
    int order = sl_bytes_compare(stop->row, start->row);
    return order > 0 || (order == 0 && (stop->inclusive || start->inclusive));
}

/* Two of HBase's quirks: of equal starts the first given says whether the row is included; and once a range
 * has grown, any range within it that includes its own stop makes it include its stop too. */
static void merge_ranges(ranges_filter *self)
{
    qsort(self->ranges, self->count, sizeof *self->ranges, by_start);
    range *last = self->ranges;
    bool has_grown = false;
    for (size_t i = 1; i < self->count && last->stop.row.size > 0; i++) {
        const range *next = &self->ranges[i];
        int order = next->stop.row.size == 0 ? 1 : sl_bytes_compare(next->stop.row, last->stop.row);
        if (!reaches(&last->stop, &next->start)) {
            *++last = *next;
            has_grown = false;
        } else if (order > 0) {
            last->stop = next->stop;
            has_grown = true;
        } else if (order == 0 || has_grown) {
            last->stop.inclusive |= next->stop.inclusive;
        }
    }
    self->count = (size_t)(last - self->ranges) + 1;
}

static sl_status ranges_build(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    const sl_filter_description *arguments = node->description;
    ranges_filter *self = (ranges_filter *)node;
    if (arguments->count == 0)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "it needs at least one range");
    self->code = SL_FILTER_NO_CODE;
    self->count = arguments->count;
    self->ranges = sl_filter_builder_alloc(builder, self->count, sizeof *self->ranges);
    if (!self->ranges)
        return sl_out_of_memory(err);
    for (size_t i = 0; i < self->count; i++) {
        const sl_filter_description *given = arguments->at[i].inner;
        bound start = {given->at[0].bytes, given->at[1].flag};
        bound stop = {given->at[2].bytes, sl_filter_flag(given, 3, false)};
        if (stop.row.size > 0 && !reaches(&stop, &(bound){start.row, false}))
            return sl_fail(err, SL_ILLEGAL_ARGUMENT, "the range from '%s' to '%s' ends before it starts",
                           sl_show(start.row).text, sl_show(stop.row).text);
        self->ranges[i] = (range){start, stop, i};
    }
    merge_ranges(self);
    return SL_OK;
}

const sl_filter_kind sl_row_range_filters[] = {
    {"MultiRowRangeFilter", "a*", NULL, sizeof(ranges_filter), .inner_signature = "nbn|b",
     .gives_hints = true, .build = ranges_build,
     .ops = {.skips_row = ranges_skips_row,
             .is_done = sl_node_is_done,
             .judge = ranges_judge,
             .hint = ranges_hint}},
    {0},
};
