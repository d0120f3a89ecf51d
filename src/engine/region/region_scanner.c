#include "src/engine/region/region_scanner.h"

#include <stdlib.h>

#include "store/read/merge.h"
#include "store/read/store_scanner.h"
#include "store/read/trace.h"

enum {
    LIGHTEN_EVERY_BYTES = 1024 * 1024,
    USUAL_ROW_CELLS = 12,
};

/* Some of the region's families, read as one. */
typedef struct families {
    sl_cursors scanners; /* owned */
    sl_merge merge;
} families;

struct sl_region_scanner {
    sl_region *region;
    const sl_read *read;
    int64_t read_point;
    sl_filter_context filter_context;
    sl_filter *filter;
    /* The filter decides on a row by the essential families. The others are read only for the rows that pass.
     */
    families essential, on_demand;
    bool in_on_demand; /* a limit stopped the last result in those others */
    sl_kept_bytes row;
    sl_trace *trace;
};

static const sl_allocator *memory_of(const sl_region_scanner *self)
{
    return self->filter_context.memory;
}

static bool is_in_row(const sl_region_scanner *self, const sl_cell *cell)
{
    return cell && sl_cell_is_in_row(cell, self->row.bytes);
}

static bool is_past_the_end(const sl_region_scanner *self, const sl_cell *cell)
{
    int order = cell ? sl_read_compare_to_stop(self->read, self->essential.merge.order, cell) : 1;
    return order > 0 || (order == 0 && !self->read->include_stop);
}

static sl_status read_front_family(sl_merge *merge, sl_cells *out, sl_scanner_context *context, sl_error *err)
{
    sl_status status = sl_store_scanner_next((sl_store_scanner *)merge->front, out, context, err);
    return sl_failed(status) ? status : sl_merge_requeue(merge, status == SL_OK, err);
}

/* Reads on in the current row until it or the context ends. */
static sl_status collect(sl_region_scanner *self, sl_merge *merge, sl_cells *out, sl_scanner_context *context,
                         sl_error *err)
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

static sl_status drop_rest_of_row(sl_region_scanner *self, sl_cells *out, sl_scanner_context *context,
                                  sl_error *err)
{
    sl_merge *merge = &self->essential.merge;
    sl_status status = SL_OK;
    context->rows_filtered++;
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

static int cell_order(const void *a, const void *b)
{
    return sl_compare_cells(a, b);
}

/* One result in the making: the cells of `out` from `first` on. */
typedef struct draft {
    sl_cells *out;
    size_t first;
    sl_scanner_context *context;
    sl_progress before;
    sl_limit_scope limits_apply; /* after a dropped row */
    bool last_row;
} draft;

/* How an attempt at a result ends, unless it fails. */
typedef enum outcome {
    ROW_READY,
    CUT_SHORT,
    ROW_DROPPED,
    SCAN_OVER,
} outcome;

static sl_status collect_on_demand(sl_region_scanner *self, draft *result, outcome *end, sl_error *err)
{
    sl_cells *out = result->out;
    sl_status status = collect(self, &self->on_demand.merge, out, result->context, err);
    self->in_on_demand = sl_any_limit_reached(result->context, SL_BETWEEN_CELLS);
    if (out->count > result->first)
        qsort(out->items + result->first, out->count - result->first, sizeof *out->items, cell_order);
    *end = self->in_on_demand ? CUT_SHORT : ROW_READY;
    return status;
}

static sl_status join_on_demand(sl_region_scanner *self, draft *result, outcome *end, sl_error *err)
{
    sl_merge *merge = &self->on_demand.merge;
    sl_cell first = sl_first_on_row(self->row.bytes);
    sl_status status =
        is_in_row(self, sl_merge_cell(merge)) ? SL_OK : sl_merge_seek(merge, &first, SL_SEEK_NOW, err);
    return status == SL_OK && is_in_row(self, sl_merge_cell(merge))
               ? collect_on_demand(self, result, end, err)
               : status;
}

/* HBase's fault: if the rest of the row yields nothing, it drops "the current row" of the essential families,
 * which by now is the next one. That row is lost. */
static sl_status resume_on_demand(sl_region_scanner *self, draft *result, const sl_cell *next_row,
                                  outcome *end, sl_error *err)
{
    sl_status status = collect_on_demand(self, result, end, err);
    bool loses_next_row =
        status == SL_OK && *end == ROW_READY && result->out->count == result->first && next_row;
    return loses_next_row ? sl_kept_bytes_set_row(&self->row, next_row, err) : status;
}

/* Takes back the cells that the filter has thrown out after they were read. */
static void keep_only(const sl_region_scanner *self, draft *result, size_t count)
{
    if (self->trace)
        self->trace->skipped[SL_SKIP_FILTER] += (int64_t)(result->out->count - result->first - count);
    result->out->count = result->first + count;
}

/* Lets the filter rewrite the result, and returns whether it then drops it. */
static bool filter_edits_row(const sl_region_scanner *self, draft *result)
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
    if (!sl_vector_reserve(memory_of(self), out, count)) {
        (void)sl_out_of_memory(&filter->context->failure);
        return true;
    }
    memcpy(out->items + result->first, cells, count * sizeof *cells);
    out->count += count;
    return false;
}

static void take_edited_row(draft *result)
{
    const sl_cells *out = result->out;
    result->context->taken = result->before;
    for (size_t i = result->first; i < out->count; i++)
        sl_add_progress(result->context, sl_cell_reply_size(&out->items[i]), out->items[i].heap_size);
}

/* Shows the filter the whole row, and returns whether the row is dropped. */
static bool filter_drops_row(const sl_region_scanner *self, draft *result)
{
    sl_filter *filter = self->filter;
    bool was_empty = result->out->count == result->first;
    if (!filter || !filter->needs_whole_rows)
        return was_empty || (filter && sl_filter_drops_row(filter));
    bool dropped = filter_edits_row(self, result);
    take_edited_row(result);
    return was_empty || dropped;
}

static sl_status attempt_row(sl_region_scanner *self, draft *result, outcome *end, sl_error *err)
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
    status = collect(self, &self->essential.merge, result->out, result->context, err);
    *end = CUT_SHORT;
    if (status != SL_OK || sl_any_limit_reached(result->context, SL_BETWEEN_CELLS))
        return status;
    result->last_row = is_past_the_end(self, sl_merge_cell(&self->essential.merge));
    *end = filter_drops_row(self, result) ? ROW_DROPPED : ROW_READY;
    return *end == ROW_READY && self->on_demand.merge.front ? join_on_demand(self, result, end, err) : SL_OK;
}

static sl_status lighten_families(const families *group, sl_error *err)
{
    sl_status status = SL_OK;
    for (size_t i = 0; i < group->scanners.count && status == SL_OK; i++)
        status = sl_store_scanner_lighten((sl_store_scanner *)group->scanners.items[i], err);
    return status;
}

/* HBase holds every block until the reply is shipped: 100 MB of them, under a filter that drops most rows. */
static sl_status lighten(sl_region_scanner *self, sl_scanner_context *context, sl_error *err)
{
    context->release_at = context->block_bytes + LIGHTEN_EVERY_BYTES;
    if (!sl_kept_bytes_detach(&self->row))
        return sl_out_of_memory(err);
    sl_status status = lighten_families(&self->essential, err);
    if (status == SL_OK)
        status = lighten_families(&self->on_demand, err);
    sl_arena_clear(&self->filter_context.scratch);
    return status;
}

static sl_status next_result(sl_region_scanner *self, draft *result, sl_error *err)
{
    sl_scanner_context *context = result->context;
    for (;;) {
        context->taken = result->before;
        if (sl_time_limit_reached(context, SL_BETWEEN_CELLS))
            return SL_OK;
        outcome end = SCAN_OVER;
        bool is_heavy = context->block_bytes >= context->release_at && context->release_at > 0;
        sl_status status = is_heavy ? lighten(self, context, err) : SL_OK;
        if (status == SL_OK)
            status = attempt_row(self, result, &end, err);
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
        if (emptied ? sl_size_limit_reached(context, result->limits_apply)
                    : sl_any_limit_reached(context, result->limits_apply))
            return SL_OK;
    }
}

sl_status sl_region_scanner_next(sl_region_scanner *self, sl_cells *out, sl_scanner_context *context,
                                 sl_error *err)
{
    sl_filter *filter = self->filter;
    draft result = {.out = out,
                    .first = out->count,
                    .context = context,
                    .before = context->taken,
                    .limits_apply = SL_BETWEEN_CELLS};
    if (filter && filter->needs_whole_rows)
        result.limits_apply = context->size_scope = context->time_scope = SL_BETWEEN_ROWS;
    sl_status status = next_result(self, &result, err);
    if (!filter || sl_failed(status))
        return status;
    if (!context->mid_row)
        sl_filter_reset(filter);
    bool done = sl_filter_is_done(filter);
    sl_status failure = sl_filter_status(filter, err);
    return failure != SL_OK ? failure : done ? SL_END : status;
}

sl_status sl_region_scanner_next_rows(sl_region_scanner *self, sl_row_run *run, sl_scanner_context *context,
                                      sl_error *err)
{
    const sl_merge *merge = &self->essential.merge;
    run->rows = 0;
    if (self->filter || !merge->front || merge->waiting.count > 0)
        return SL_OK;
    sl_status status = sl_store_scanner_next_rows((sl_store_scanner *)merge->front, run, context, err);
    context->rows_scanned += run->rows;
    return status;
}

static sl_status ship(sl_region_scanner *self, families *group, sl_error *err)
{
    sl_cursors_close_spent(&group->scanners);
    sl_merge *merge = &group->merge;
    bool lost_one = false;
    for (size_t i = 0; merge->front && i <= merge->waiting.count; i++) {
        sl_cursor *cursor = i == 0 ? merge->front : merge->waiting.items[i - 1];
        sl_status status = sl_store_scanner_shipped((sl_store_scanner *)cursor, err);
        if (status != SL_OK)
            return status;
        lost_one |= !cursor->cell;
    }
    return lost_one ? sl_merge_start(merge, memory_of(self), &group->scanners, err) : SL_OK;
}

sl_status sl_region_scanner_shipped(sl_region_scanner *self, sl_error *err)
{
    if (!sl_kept_bytes_detach(&self->row))
        return sl_out_of_memory(err);
    sl_arena_clear(&self->filter_context.scratch);
    sl_status status = ship(self, &self->essential, err);
    return status == SL_OK ? ship(self, &self->on_demand, err) : status;
}

bool sl_region_scanner_filter_is_done(const sl_region_scanner *self)
{
    return self->filter && sl_filter_is_done(self->filter);
}

bool sl_region_scanner_loads_on_demand(const sl_region_scanner *self)
{
    return self->on_demand.scanners.count > 0;
}

sl_bytes sl_region_scanner_row_ahead(const sl_region_scanner *self)
{
    if (self->in_on_demand)
        return self->row.bytes;
    const sl_cell *next = sl_merge_cell(&self->essential.merge);
    return is_past_the_end(self, next) ? (sl_bytes){0} : sl_cell_row(next);
}

int64_t sl_region_scanner_read_point(const sl_region_scanner *self)
{
    return self->read_point;
}

static sl_status open_family(sl_region_scanner *self, const sl_region_read *wanted, sl_store *store,
                             sl_error *err)
{
    const sl_scan *scan = wanted->scan;
    sl_bytes name = sl_family_name(&store->family);
    const sl_scan_family *family = sl_scan_find_family(scan, name);
    if (!sl_scan_reads_family(scan, family))
        return SL_OK;
    sl_family_read read = {.read = wanted->read,
                           .qualifiers = family ? family->qualifiers.items : NULL,
                           .qualifier_count = family ? family->qualifiers.count : 0,
                           .time_range =
                               family && family->has_time_range ? family->time_range : scan->time_range,
                           .filter = self->filter,
                           .read_point = self->read_point,
                           .now = wanted->now,
                           .trace = wanted->trace};
    bool on_demand = scan->sets_load_on_demand ? scan->load_on_demand : self->region->table->load_on_demand;
    on_demand = on_demand && self->filter && !sl_filter_needs_family(self->filter, name);
    sl_cursors *group = on_demand ? &self->on_demand.scanners : &self->essential.scanners;
    if (!sl_vector_reserve(memory_of(self), group, 1))
        return sl_out_of_memory(err);
    sl_store_scanner *scanner;
    sl_status status = sl_store_scanner_open(store, &read, &scanner, err);
    if (status == SL_OK)
        group->items[group->count++] = sl_store_scanner_cursor(scanner);
    return status;
}

static sl_status open_families(sl_region_scanner *self, const sl_region_read *wanted, sl_error *err)
{
    const sl_region *region = self->region;
    for (size_t i = 0; i < wanted->scan->families.count; i++) {
        const sl_scan_family *family = &wanted->scan->families.items[i];
        if (family->selected && !sl_region_store(region, family->name))
            return sl_region_no_such_family(region, family->name, err);
    }
    sl_status status =
        wanted->filter ? sl_filter_start(wanted->filter, &self->filter_context, &self->filter, err) : SL_OK;
    for (size_t i = 0; i < region->stores.count && status == SL_OK; i++)
        status = open_family(self, wanted, region->stores.items[i], err);
    if (status == SL_OK && self->read->reversed && self->on_demand.scanners.count > 0) {
        for (size_t i = 0; i < self->on_demand.scanners.count; i++)
            sl_store_scanner_mark_leaked((sl_store_scanner *)self->on_demand.scanners.items[i]);
        return sl_fail(err, SL_DO_NOT_RETRY, "Reverse scan with loading CFs on demand is not supported");
    }
    if (status == SL_OK)
        status = sl_merge_start(&self->essential.merge, memory_of(self), &self->essential.scanners, err);
    if (status == SL_OK)
        status = sl_merge_start(&self->on_demand.merge, memory_of(self), &self->on_demand.scanners, err);
    return status;
}

sl_status sl_region_scanner_open(sl_region *region, sl_region_read read, sl_region_scanner **out,
                                 sl_error *err)
{
    *out = NULL;
    const sl_allocator *memory = region->host->stores.memory;
    int64_t read_point = read.read_point > 0 ? read.read_point : region->sequence;
    sl_region_scanner *self =
        sl_vector_reserve(memory, &region->read_points, 1) ? sl_alloc(memory, sizeof *self) : NULL;
    if (!self)
        return sl_out_of_memory(err);
    region->read_points.items[region->read_points.count++] = read_point;
    bool reversed = read.read->reversed;
    sl_row_order order = region->stores.items[0]->family.row_order;
    *self = (sl_region_scanner){
        .region = region,
        .read = read.read,
        .read_point = read_point,
        .filter_context = {.memory = memory, .reversed = reversed, .scratch = {.memory = memory}},
        .essential = {.merge = {.order = order, .reversed = reversed}},
        .on_demand = {.merge = {.order = order}},
        .row = {.storage = {.memory = memory}},
        .trace = read.trace};
    if (read.trace)
        sl_trace_enter_region(read.trace, region->start);
    sl_status status = open_families(self, &read, err);
    if (status == SL_OK)
        *out = self;
    else
        sl_region_scanner_close(self);
    return status;
}

void sl_region_scanner_close(sl_region_scanner *self)
{
    if (!self)
        return;
    const sl_allocator *memory = memory_of(self);
    sl_cursors_close(&self->essential.scanners, memory);
    sl_cursors_close(&self->on_demand.scanners, memory);
    sl_merge_free(&self->essential.merge, memory);
    sl_merge_free(&self->on_demand.merge, memory);
    sl_filter_free(self->filter);
    sl_arena_free(&self->filter_context.scratch);
    sl_buffer_free(&self->row.storage);
    size_t at = 0;
    while (self->region->read_points.items[at] != self->read_point)
        at++;
    sl_vector_remove(&self->region->read_points, at);
    sl_free(memory, self);
}

sl_status sl_region_get(sl_region *region, sl_bytes key, const sl_scan *scan, const sl_filter_plan *filter,
                        int64_t now, sl_row *row, sl_error *err)
{
    *row = (sl_row){.read = sl_scan_row_read(scan, key)};
    sl_region_read read = {.scan = scan, .read = &row->read, .filter = filter, .now = now};
    sl_status status = sl_region_scanner_open(region, read, &row->scanner, err);
    if (status == SL_OK && !sl_vector_reserve(memory_of(row->scanner), &row->cells, USUAL_ROW_CELLS))
        status = sl_out_of_memory(err);
    if (status == SL_OK)
        status = sl_region_scanner_next(row->scanner, &row->cells, &row->spent, err);
    return status == SL_END ? SL_OK : status;
}

void sl_row_release(const sl_region *region, sl_row *row)
{
    sl_region_scanner_close(row->scanner);
    sl_vector_free(region->host->stores.memory, &row->cells);
}
