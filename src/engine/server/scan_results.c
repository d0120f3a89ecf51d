#include "src/engine/server/scan_results.h"

#include <inttypes.h>

#include "src/engine/server/reply_shortcuts.h"
#include "src/engine/server/state.h"

/* Half of the shorter time-out, so that a heartbeat arrives before either. */
static int64_t time_limit_ms(const sl_server_config *config, int64_t timeout_ms)
{
    int64_t shorter = config->lease_ms > 0 && (timeout_ms <= 0 || config->lease_ms < timeout_ms)
                          ? config->lease_ms
                          : timeout_ms;
    if (shorter <= 0)
        return 0;
    return shorter / 2 > config->min_time_limit_ms ? shorter / 2 : config->min_time_limit_ms;
}

/* A row may be cut in pieces only for a client that can put them together again. */
static sl_scanner_context limits_for(const sl_call *call, const sl_scan_request *request, const sl_scan *scan)
{
    const sl_server_config *config = call->setup->config;
    int64_t most = call->quotas && call->quotas->bill.most_bytes < config->max_result_size
                       ? call->quotas->bill.most_bytes
                       : config->max_result_size;
    bool own_size = scan->max_result_size > 0 && scan->max_result_size < most;
    bool heartbeats = request->handles_partials && request->handles_heartbeats;
    return (sl_scanner_context){.batch_limit = scan->batch > 0 ? scan->batch : 0,
                                .size_limit = own_size ? scan->max_result_size : most,
                                .block_limit = most,
                                .time_limit_ms = heartbeats ? time_limit_ms(config, request->timeout_ms) : 0,
                                .size_scope = request->handles_partials ? SL_BETWEEN_CELLS : SL_BETWEEN_ROWS,
                                .time_scope = heartbeats ? SL_BETWEEN_CELLS : SL_BETWEEN_ROWS};
}

/* Counts a row towards the limit, and returns whether the scan goes on. */
static bool count_row(sl_reading *self)
{
    if (self->request->rows > 0 && ++self->complete_rows >= self->request->rows)
        self->reply->more_results = false;
    return self->reply->more_results;
}

static sl_result *last_result(const sl_scan_reply *reply)
{
    return reply->results.count > 0 ? &reply->results.items[reply->results.count - 1] : NULL;
}

/* A row that was cut short turns out complete only when the next row's first cell shows up. */
static SL_ALWAYS_INLINE bool ends_a_partial_row(const sl_reading *self, const sl_cell *first)
{
    const sl_result *last = last_result(self->reply);
    if (last)
        return last->partial && !sl_same_row(first - 1, first);
    return self->lease->partial_row.size > 0 &&
           !sl_cell_is_in_row(first, sl_buffer_bytes(&self->lease->partial_row));
}

/* The cell block has moved, so the cells that were packed into it before must follow. */
static void follow_cell_block(sl_scan_reply *reply, size_t cell_count)
{
    const uint8_t *packed = reply->cell_block.data;
    const sl_result *result = reply->results.items;
    for (size_t at = 0; at < cell_count; result++) {
        if (!result->is_borrowed) /* Shortcut */
            packed = sl_point_at_packed(reply->cells.items + at, result->count, packed);
        at += result->run.block ? 0 : result->count;
    }
}

inline int64_t sl_pack_reply(sl_scan_reply *reply, size_t first, size_t size)
{
    size_t capacity = reply->cell_block.capacity;
    uint8_t *room = sl_buffer_extend(&reply->cell_block, size);
    if (!room)
        return -1;
    if (reply->cell_block.capacity != capacity)
        follow_cell_block(reply, first);
    return sl_pack_cells(reply->cells.items + first, reply->cells.count - first, room);
}

/* Makes a result of the cells from `first` on. There is room for it. SL_END if the scan has reached its
 * limit. */
static SL_ALWAYS_INLINE sl_status add_result(sl_reading *self, size_t first, sl_error *err)
{
    sl_scan_reply *reply = self->reply;
    if (ends_a_partial_row(self, &reply->cells.items[first]) && !count_row(self)) {
        reply->cells.count = first;
        return SL_END;
    }
    size_t count = reply->cells.count - first;
    if (self->request->tags)
        sl_list_tags(&reply->cells, first, self->request->tags);
    int64_t heap_bytes = sl_pack_reply(reply, first, sl_packed_size(reply->cells.items + first, count));
    if (heap_bytes < 0)
        return sl_out_of_memory(err);
    reply->results.items[reply->results.count++] =
        (sl_result){.count = count, .heap_bytes = heap_bytes, .partial = self->context.mid_row};
    return self->context.mid_row || count_row(self) ? SL_OK : SL_END;
}

/* Asks the region scanner for result after result, until the reply is full or the region has no more.
 * Inlined, so that a call that is not cut pays nothing for cutting. */
static SL_ALWAYS_INLINE sl_status read_results(sl_reading *self, bool cutting, sl_error *err)
{
    sl_scan_reply *reply = self->reply;
    sl_scanner_context *context = &self->context;
    for (;;) {
        if (!sl_vector_reserve(self->call->memory, &reply->results, 1))
            return sl_out_of_memory(err);
        size_t first = reply->cells.count;
        context->taken.batch = 0;
        sl_status status = cutting
                               ? sl_next_with_cut(self, err)
                               : sl_region_scanner_next(self->lease->scanner, &reply->cells, context, err);
        if (sl_failed(status))
            return status;
        self->call->counts.of[SL_READ_REQUESTS]++;
        self->lease->region->read_requests++;
        reply->more_in_region = status == SL_OK;
        sl_status added = reply->cells.count > first ? add_result(self, first, err) : SL_OK;
        if (added != SL_OK)
            return added == SL_END ? SL_OK : added;
        if (reply->cells.count == first && status == SL_END && last_result(reply))
            last_result(reply)->partial = false;

        bool full = sl_size_limit_reached(context, SL_BETWEEN_ROWS),
             late = sl_time_limit_reached(context, SL_BETWEEN_ROWS);
        if (full || late || status == SL_END || sl_results_in(reply) >= self->request->results ||
            (cutting && self->cut_is_due)) {
            /* Without the flag, a client would take an empty reply for the region's end. */
            reply->full = full;
            reply->heartbeat = status == SL_OK && (late || (full && reply->results.count == 0));
            return SL_OK;
        }
        if (!cutting && reply->cells.count > first && sl_row_runs_may_follow(self) && /* Shortcut */
            (status = sl_add_row_runs(self, err)) != SL_OK)
            return status;
    }
}

/* For a call that a listener wants ended early, as shaking does: see scan_cuts.h. */
static sl_status read_with_cut(sl_reading *self, sl_error *err)
{
    sl_cut *cut = &self->cut;
    sl_scan_reply *reply = self->reply;
    sl_lease *lease = self->lease;
    if (cut->kind == SL_CUT_AT_ONCE) {
        /* Under a filter that needs whole rows, HBase reads one before it looks at the time. */
        if (!lease->filter || !sl_filter_plan_needs_whole_rows(lease->filter)) {
            reply->heartbeat = cut->made = true;
            return lease->scan->need_cursor
                       ? sl_buffer_set(&reply->cursor_row, sl_lease_row_ahead(lease), err)
                       : SL_OK;
        }
        self->context.out_of_time = true;
    }
    if (cut->only_cut)
        self->context.size_scope = self->context.time_scope = SL_BETWEEN_ROWS;
    sl_status status = read_results(self, true, err);
    sl_result_free(self->spent);
    cut->made |= cut->kind == SL_CUT_AT_ONCE && reply->heartbeat;
    if (status != SL_OK || !cut->made || !cut->heartbeat || !reply->more_results || reply->heartbeat)
        return status;
    reply->heartbeat = true;
    const sl_cell *last = &reply->cells.items[reply->cells.count - 1];
    return lease->scan->need_cursor ? sl_buffer_set(&reply->cursor_row, sl_cell_row(last), err) : SL_OK;
}

static void point_results_at_cells(sl_scan_reply *reply)
{
    const sl_cell *next = reply->cells.items;
    for (size_t i = 0; i < reply->results.count; i++) {
        sl_result *result = &reply->results.items[i];
        if (result->run.block) /* Shortcut */
            continue;
        result->cells = next;
        next += result->count;
    }
}

sl_status sl_read_reply(sl_reading *self, sl_error *err)
{
    sl_call *call = self->call;
    const sl_scan_request *request = self->request;
    sl_scan_reply *reply = self->reply;
    sl_lease *lease = self->lease;
    self->context = limits_for(call, request, lease->scan);
    self->context.ms_per_cell = self->due.ms_per_cell;
    if (!call->clock_is_frozen && sl_filter_plan_runs_java(lease->filter)) {
        const sl_env *env = self->context.stopwatch = call->setup->env;
        self->context.began_at = env->wall_clock_ms(env->context);
    }
    self->context.release_at = sl_first_early_release(lease); /* Shortcut */
    self->context.last_row = lease->scan->need_cursor ? &reply->cursor_row : NULL;
    sl_status status = SL_OK;
    if (request->results > 0)
        status = self->cut.kind != SL_NO_CUT || lease->rest.cells ? read_with_cut(self, err)
                                                                  : read_results(self, false, err);
    sl_call_count_progress(call, &self->context);
    call->spent_ms = self->context.elapsed_ms;
    if (status == SL_OK && request->timeout_ms > 0 && self->context.elapsed_ms > request->timeout_ms)
        return sl_fail(err, SL_CALL_TIMEOUT,
                       "the call took %" PRId64 " ms, and its time-out is %" PRId64 " ms",
                       self->context.elapsed_ms, request->timeout_ms);
    if (status == SL_OK)
        status = sl_buffer_status(&reply->cursor_row, err);
    if (status != SL_OK)
        return status;
    point_results_at_cells(reply);

    const sl_result *last = last_result(reply);
    bool at_limit = !reply->more_results;
    if (sl_region_scanner_filter_is_done(lease->scanner) && !last && !lease->rest.cells)
        reply->more_results = false;
    status = SL_ANNOUNCE_SCAN(self, SL_REPLY_READ, .lease = lease, .reply = reply, .cut = &self->cut,
                              .context = &self->context, .at_limit = at_limit, .err = err);
    if (status != SL_OK)
        return status;
    call->counts.of[SL_RESULTS] += sl_results_in(reply);
    call->counts.of[SL_BYTES_IN_RESULTS] += (int64_t)reply->cell_block.size + self->borrowed_cell_bytes;
    call->counts.of[SL_HEARTBEATS] += reply->heartbeat;
    return last ? sl_buffer_set(&lease->partial_row, last->partial ? sl_result_row(last) : (sl_bytes){0}, err)
                : SL_OK;
}
