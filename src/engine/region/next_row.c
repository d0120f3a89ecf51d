/* How a region scanner puts a row together from its families, and shows it to the filter: HBase's
 * RegionScannerImpl.nextInternal(). The filter sees a row three times: its key before any cell is read, each
 * cell in the store scanner's matcher, and all the cells together at the end. */
#include <stdlib.h>

#include "src/engine/region/region_scanner.h"
#include "store/shortcuts/row_runs.h"

enum {
    RELEASE_EVERY_BYTES = 1024 * 1024,
};

static bool is_in_row(const sl_region_scanner *self, const sl_cell *cell)
{
    return cell && sl_cell_is_in_row(cell, self->row.bytes);
}

static inline bool is_past_the_end(const sl_region_scanner *self, const sl_cell *cell)
{
    int order = cell ? sl_read_compare_to_stop(self->read, self->essential.merge.order, cell) : 1;
    return order > 0 || (order == 0 && !self->read->include_stop);
}

/* The family in front is not always the one with the next cell, because its store scanner may stand on a fake
 * key: quirks "rowcol-bloom-misorders-rows" and "named-columns-misorder-families". */
static sl_status read_front_family(sl_merge *merge, sl_cells *out, sl_scanner_context *context, sl_error *err)
{
    sl_status status = sl_store_scanner_next((sl_store_scanner *)merge->front, out, context, err);
    return sl_failed(status) ? status : sl_merge_requeue(merge, status == SL_OK, err);
}

/* Reads on in the current row, family by family, until it ends or a limit is reached: HBase's
 * populateResult(). */
static sl_status read_families(sl_region_scanner *self, sl_merge *merge, sl_cells *out,
                               sl_scanner_context *context, sl_error *err)
{
    bool more_in_row;
    do {
        sl_status status = merge->front ? read_front_family(merge, out, context, err) : SL_OK;
        if (status != SL_OK)
            return status;
        more_in_row = is_in_row(self, sl_merge_cell(merge));
        context->rows_scanned += !more_in_row;
        context->mid_row = more_in_row && sl_any_limit_reached(context, SL_BETWEEN_CELLS);
    } while (more_in_row && !context->mid_row);
    return SL_OK;
}

/* HBase's nextRow(). */
static sl_status drop_rest_of_row(sl_region_scanner *self, sl_cells *out, sl_scanner_context *context,
                                  sl_error *err)
{
    sl_merge *merge = &self->essential.merge;
    sl_status status = SL_OK;
    context->rows_filtered++;
    SL_TELL(self->listener, SL_ROW_DROPPED, .row = self->row.bytes, .context = context);
    if (self->read->reversed) {
        status = sl_merge_previous_row(merge, self->row.bytes, err);
    } else {
        /* Forwards HBase reads the cells, filter and all, and throws them away. */
        context->discarding = true;
        while (status == SL_OK && is_in_row(self, sl_merge_cell(merge)))
            status = read_front_family(merge, out, context, err);
        context->discarding = false;
    }
    if (self->filter)
        sl_filter_reset(self->filter);
    return status == SL_OK ? sl_filter_status(self->filter, err) : status;
}

/* Within one row. */
static int cell_order(const void *a, const void *b)
{
    return sl_compare_cells(a, b);
}

/* One result in the making: the cells of `out` from `first` on. */
typedef struct row_in_hand {
    sl_cells *out;
    size_t first;
    sl_scanner_context *context;
    sl_progress before;   /* the call's progress without this result */
    sl_limit_scope scope; /* of the limits that may end the call after a dropped row */
    bool last_row;        /* no row of the scan follows it */
} row_in_hand;

/* How a try at a row ends, unless it fails. */
typedef enum outcome {
    ROW_READY,
    CUT_SHORT,   /* by a limit */
    ROW_DROPPED, /* by the filter, or because it has no cell to return */
    SCAN_OVER,
} outcome;

static sl_status read_on_demand(sl_region_scanner *self, row_in_hand *result, outcome *end, sl_error *err)
{
    sl_cells *out = result->out;
    sl_status status = read_families(self, &self->on_demand.merge, out, result->context, err);
    self->in_on_demand = sl_any_limit_reached(result->context, SL_BETWEEN_CELLS);
    if (status == SL_OK && out->count > result->first &&
        !sl_sort_stably(self->filter_context.memory, out->items + result->first, out->count - result->first,
                        sizeof *out->items, cell_order))
        status = sl_out_of_memory(err);
    *end = self->in_on_demand ? CUT_SHORT : ROW_READY;
    return status;
}

/* The row has passed the filter, so the other families seek to it. */
static sl_status join_on_demand(sl_region_scanner *self, row_in_hand *result, outcome *end, sl_error *err)
{
    sl_merge *merge = &self->on_demand.merge;
    sl_cell first = sl_first_on_row(self->row.bytes);
    sl_status status =
        is_in_row(self, sl_merge_cell(merge)) ? SL_OK : sl_merge_seek(merge, &first, SL_SEEK_NOW, err);
    return status == SL_OK && is_in_row(self, sl_merge_cell(merge)) ? read_on_demand(self, result, end, err)
                                                                    : status;
}

/* Goes on where a limit stopped. Quirk "on-demand-loses-next-row": if the rest of the row yields nothing,
 * HBase drops "the current row" of the essential families, which by now is the next one. That row is lost. */
static sl_status resume_on_demand(sl_region_scanner *self, row_in_hand *result, const sl_cell *next_row,
                                  outcome *end, sl_error *err)
{
    sl_status status = read_on_demand(self, result, end, err);
    bool loses_next_row =
        status == SL_OK && *end == ROW_READY && result->out->count == result->first && next_row;
    return loses_next_row ? sl_kept_bytes_set_row(&self->row, next_row, err) : status;
}

/* Takes back the cells that the filter has thrown out after they were read. */
static inline void keep_only(const sl_region_scanner *self, row_in_hand *result, size_t count)
{
    SL_TELL(self->listener, SL_CELLS_DROPPED, .match.skipped = SL_SKIP_FILTER,
            .count = (int64_t)(result->out->count - result->first - count));
    result->out->count = result->first + count;
}

/* Lets the filter rewrite the result, and returns whether it then drops it. */
static bool filter_edits_row(const sl_region_scanner *self, row_in_hand *result)
{
    sl_filter *filter = self->filter;
    sl_cells *out = result->out;
    size_t read = out->count - result->first, count = read;
    sl_cell *own = read > 0 ? out->items + result->first : NULL, *cells = own;
    sl_filter_rewrite_row(filter, &cells, &count);
    bool dropped = count > 0 && sl_filter_drops_row(filter);
    if (dropped)
        count = 0;
    keep_only(self, result, count < read ? count : read);
    if (cells == own || count == 0)
        return dropped;
    out->count = result->first;
    if (!sl_vector_reserve(self->filter_context.memory, out, count)) {
        (void)sl_out_of_memory(&filter->context->failure);
        return true;
    }
    memcpy(out->items + result->first, cells, count * sizeof *cells);
    out->count += count;
    return false;
}

/* The limits count the row as the filter has left it. */
static void count_edited_row(row_in_hand *result)
{
    const sl_cells *out = result->out;
    result->context->taken = result->before;
    for (size_t i = result->first; i < out->count; i++)
        sl_add_progress(result->context, sl_cell_reply_size(&out->items[i]), out->items[i].heap_size);
}

/* Shows the filter the whole row, and returns whether the row is dropped. */
static bool filter_drops_row(const sl_region_scanner *self, row_in_hand *result)
{
    sl_filter *filter = self->filter;
    bool was_empty = result->out->count == result->first;
    if (!filter || !filter->needs_whole_rows)
        return was_empty || (filter && sl_filter_drops_row(filter));
    bool dropped = filter_edits_row(self, result);
    count_edited_row(result);
    return was_empty || dropped;
}

static sl_status try_row(sl_region_scanner *self, row_in_hand *result, outcome *end, sl_error *err)
{
    sl_filter *filter = self->filter;
    const sl_cell *first = sl_merge_cell(&self->essential.merge);
    result->last_row = is_past_the_end(self, first);
    if (self->in_on_demand)
        return resume_on_demand(self, result, first, end, err);
    if (result->last_row) {
        /* HBase shows the filter an empty row at the end, and returns what it adds. */
        if (filter && filter->needs_whole_rows)
            filter_edits_row(self, result);
        *end = SCAN_OVER;
        return SL_OK;
    }
    sl_status status = sl_kept_bytes_set_row(&self->row, first, err);
    if (status != SL_OK)
        return status;
    if (filter && (sl_filter_is_done(filter) || sl_filter_skips_row(filter, first))) {
        *end = sl_filter_is_done(filter) ? SCAN_OVER : ROW_DROPPED;
        result->context->rows_filtered += *end == SCAN_OVER;
        result->context->rows_scanned += *end == ROW_DROPPED;
        if (*end == ROW_DROPPED && self->read->reversed)
            sl_spend_cell_time(result->context); /* no cell is read, but the row takes time */
        return SL_OK;
    }
    status = read_families(self, &self->essential.merge, result->out, result->context, err);
    *end = CUT_SHORT;
    if (status != SL_OK || sl_any_limit_reached(result->context, SL_BETWEEN_CELLS))
        return status;
    result->last_row = is_past_the_end(self, sl_merge_cell(&self->essential.merge));
    *end = filter_drops_row(self, result) ? ROW_DROPPED : ROW_READY;
    return *end == ROW_READY && self->on_demand.merge.front ? join_on_demand(self, result, end, err) : SL_OK;
}

/* Shortcut. HBase holds every block until the reply is shipped: 100 MB of them, under a filter that drops
 * most rows. The results so far have been copied, so most can go now. */
static sl_status release_early(sl_region_scanner *self, sl_scanner_context *context, sl_error *err)
{
    context->release_at = context->block_bytes + RELEASE_EVERY_BYTES;
    self->region->context->shortcuts_taken[SL_EARLY_RELEASE]++;
    sl_status status = sl_kept_bytes_detach(&self->row) ? SL_OK : sl_out_of_memory(err);
    const sl_cursors *groups[] = {&self->essential.scanners, &self->on_demand.scanners};
    for (size_t g = 0; g < SL_COUNT_OF(groups); g++)
        for (size_t i = 0; i < groups[g]->count && status == SL_OK; i++)
            status = sl_store_scanner_release_blocks((sl_store_scanner *)groups[g]->items[i], false, err);
    sl_arena_clear(&self->filter_context.scratch);
    return status;
}

/* Tries row after row, until one passes the filter, a limit is reached or the scan ends. */
static sl_status next_result(sl_region_scanner *self, row_in_hand *result, sl_error *err)
{
    sl_scanner_context *context = result->context;
    for (;;) {
        context->taken = result->before;
        if (sl_time_limit_reached(context, SL_BETWEEN_CELLS))
            return SL_OK;
        outcome end = SCAN_OVER;
        bool holds_many_blocks = context->block_bytes >= context->release_at && context->release_at > 0;
        sl_status status = holds_many_blocks ? release_early(self, context, err) : SL_OK;
        if (status == SL_OK)
            status = try_row(self, result, &end, err);
        if (status != SL_OK || end == CUT_SHORT)
            return status;
        /* The filter may have taken every cell out of the row without dropping it. */
        bool emptied = end == ROW_READY && result->out->count == result->first;
        if (end == ROW_DROPPED || emptied) {
            keep_only(self, result, 0);
            status = drop_rest_of_row(self, result->out, context, err);
            if (status != SL_OK)
                return status;
        }
        if (end == SCAN_OVER || result->last_row || (end == ROW_READY && !emptied)) {
            context->mid_row = false;
            return end == SCAN_OVER || result->last_row ? SL_END : SL_OK;
        }
        if (emptied ? sl_size_limit_reached(context, result->scope)
                    : sl_any_limit_reached(context, result->scope))
            return SL_OK;
        const sl_merge *families = &self->essential.merge;
        if (self->filter && families->front && families->waiting.count == 0) /* Shortcut */
            sl_drop_row_run((sl_store_scanner *)families->front, context);
    }
}

sl_status sl_region_scanner_next(sl_region_scanner *self, sl_cells *out, sl_scanner_context *context,
                                 sl_error *err)
{
    sl_filter *filter = self->filter;
    row_in_hand result = {.out = out,
                          .first = out->count,
                          .context = context,
                          .before = context->taken,
                          .scope = SL_BETWEEN_CELLS};
    /* A filter that judges whole rows must never be shown part of one. */
    if (filter && filter->needs_whole_rows)
        result.scope = context->size_scope = context->time_scope = SL_BETWEEN_ROWS;
    sl_status status = next_result(self, &result, err);
    if (self->listener && !sl_failed(status) && out->count > result.first)
        SL_TELL(self->listener, SL_RESULT_MADE, .row = sl_cell_row(&out->items[result.first]),
                .count = (int64_t)(out->count - result.first), .context = context);
    if (!filter || sl_failed(status))
        return status;
    if (!context->mid_row)
        sl_filter_reset(filter);
    bool done = sl_filter_is_done(filter);
    sl_status failure = sl_filter_status(filter, err);
    return failure != SL_OK ? failure : done ? SL_END : status;
}

sl_bytes sl_region_scanner_row_ahead(const sl_region_scanner *self)
{
    if (self->in_on_demand)
        return self->row.bytes;
    const sl_cell *next = sl_merge_cell(&self->essential.merge);
    return is_past_the_end(self, next) ? (sl_bytes){0} : sl_cell_row(next);
}
