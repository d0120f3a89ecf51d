/* Turns the engine's events into a trace's steps. The page puts them into words. */
#include "src/engine/server/leases.h"
#include "src/observe/explanation.h"
#include "src/observe/trace.h"
#include "src/observe/trace_text.h"

enum {
    MOST_RESULT_BYTES = 1500 * 1000,
    PIECES_LISTED = 12, /* of a reply */
    MOVE_COUNT = 8,
};

static const char *const move_names[] = {
    [SL_MOVE_NEXT_CELL] = "cell", [SL_MOVE_NEXT_COLUMN] = "column", [SL_MOVE_NEXT_ROW] = "row",
    [SL_MOVE_TO_HINT] = "hint",   [SL_MOVE_SCAN_ENDED] = "end",     [SL_MOVE_OUT_OF_MEMORY] = NULL};

/* A kept step ends with where everything stands. */
static void finish(sl_trace *self, sl_buffer *step)
{
    if (step)
        sl_scenery_write_state(&self->body->scenery, step);
}

static void add_source(sl_trace *self, sl_buffer *step, const sl_read_event *event, const sl_cursor *cursor)
{
    sl_scenery *scenery = &self->body->scenery;
    sl_trace_number_field(step, "source",
                          event->file ? sl_scenery_source(scenery, event->file->family, event->file)
                                      : sl_scenery_source_of(scenery, event->sources, cursor));
}

static sl_buffer *step_for_block(sl_trace *self, const sl_read_event *event)
{
    sl_trace_body *body = self->body;
    int64_t reads = sl_call_counts_so_far(body->call, &body->progress).of[SL_BLOCK_READ_OPS_COUNT];
    bool from_disk = reads > body->of_call.of[SL_BLOCK_READ_OPS_COUNT], bloom = event->kind == SL_BLOOM_ASKED;
    int variant =
        from_disk + 2 * (bloom ? event->may : event->follows_last) + 4 * (int)event->block->cached.kind;
    sl_buffer *step = sl_trace_step(self, bloom ? SL_STEP_BLOOM : SL_STEP_BLOCK, variant);
    if (step) {
        add_source(self, step, event, NULL);
        sl_trace_number_field(step, "block", sl_scenery_block(&body->scenery, event->file, event->block));
        sl_trace_flag_field(step, "disk", from_disk);
        sl_trace_flag_field(step, "next", event->follows_last);
        sl_trace_flag_field(step, "may", event->may);
        sl_trace_flag_field(step, "of_markers", event->bloom == &event->file->hfile->delete_bloom);
    }
    sl_scenery_touch(&body->scenery, event->file, event->block, body->step_count - 1, from_disk);
    return step;
}

static sl_buffer *step_for_cell(sl_trace *self, const sl_read_event *event)
{
    sl_match match = event->match;
    bool discarded = self->body->progress.discarding, fake = sl_is_fake_key(event->cell);
    int variant =
        discarded || fake ? SL_STEP_VARIANTS - 1 - fake : (int)(match.skipped * MOVE_COUNT + match.move);
    sl_buffer *step = sl_trace_step(self, SL_STEP_CELL, variant);
    sl_buffer_set(&self->body->row, sl_cell_row(event->cell), NULL);
    self->body->judged += !discarded;
    self->body->included += !match.skipped && !discarded;
    if (!step)
        return NULL;
    add_source(self, step, event, event->sources->merge.front);
    if (match.skipped)
        sl_trace_text_field(step, "skipped", sl_skip_reason_name(match.skipped));
    if (move_names[match.move])
        sl_trace_text_field(step, "then", move_names[match.move]);
    sl_trace_flag_field(step, "discarded", discarded);
    sl_trace_flag_field(step, "placeholder", fake);
    sl_trace_flag_field(step, "of_markers", fake && event->cell->qualifier_size == 0);
    return step;
}

static sl_buffer *step_for_seek(sl_trace *self, const sl_read_event *event)
{
    static const char *const targets[] = {"row", "column", "after_row", "after_column", "before_row"};
    const sl_cell *key = event->cell;
    int target = key ? (key->family_size > 0) + 2 * sl_is_fake_key(key) : 4;
    sl_buffer *step = sl_trace_step(self, SL_STEP_SEEK, target);
    if (step) {
        sl_trace_text_field(step, "to", targets[target]);
        sl_trace_bytes_field(step, "row", event->row);
    }
    if (step && key && key->family_size > 0) {
        sl_trace_bytes_field(step, "family", sl_cell_family(key));
        sl_trace_bytes_field(step, "qualifier", sl_cell_qualifier(key));
    }
    return step;
}

static sl_buffer *step_for_row(sl_trace *self, const sl_read_event *event)
{
    sl_trace_body *body = self->body;
    bool made = event->kind == SL_RESULT_MADE, partial = body->progress.mid_row && made;
    int variant =
        made ? partial + 2 * (event->count != body->included) : (body->judged > 0) + (body->included > 0);
    sl_buffer *step = sl_trace_step(self, made ? SL_STEP_RESULT : SL_STEP_DROPPED, variant);
    sl_buffer_set(&body->row, event->row, NULL);
    body->results_in_reply += made;
    if (step) {
        sl_trace_bytes_field(step, "row", event->row);
        sl_trace_number_field(step, "judged", body->judged);
        sl_trace_number_field(step, "included", body->included);
    }
    if (step && made) {
        sl_trace_number_field(step, "cells", event->count);
        sl_trace_number_field(step, "nth", body->results_in_reply);
        if (partial)
            sl_trace_text_field(step, "cut_by",
                                sl_batch_limit_reached(&body->progress)                    ? "batch"
                                : sl_size_limit_reached(&body->progress, SL_BETWEEN_CELLS) ? "size"
                                                                                           : "time");
    }
    body->judged = body->included = 0;
    return step;
}

/* NULL if the event makes no step, or a folded one. */
static sl_buffer *step_for(sl_trace *self, const sl_read_event *event)
{
    sl_scenery *scenery = &self->body->scenery;
    sl_buffer *step = NULL;
    switch (event->kind) {
    case SL_REGION_ENTERED:
    case SL_STORE_ENTERED:
        step = sl_trace_step(self, event->kind == SL_REGION_ENTERED ? SL_STEP_REGION : SL_STEP_STORE, 0);
        sl_scenery_follow(scenery, event);
        if (step && event->sources) {
            add_source(self, step, event, NULL);
            sl_trace_number_field(step, "files", (int64_t)event->sources->store->files.count);
        }
        return step;
    case SL_STORE_LEFT:
        sl_scenery_follow(scenery, event);
        return NULL;
    case SL_FILE_JUDGED:
    case SL_MEMSTORE_RULED_OUT:
        if ((step = sl_trace_step(self, SL_STEP_CHOICE, (int)event->use))) {
            add_source(self, step, event, NULL);
            if (event->use != SL_FILE_USED)
                sl_trace_text_field(step, "skipped", sl_file_use_name(event->use));
        }
        return step;
    case SL_BLOOM_ASKED:
    case SL_BLOCK_FETCHED:
        return step_for_block(self, event);
    case SL_CURSOR_PLACED:
        sl_scenery_follow(scenery, event);
        if ((step = sl_trace_step(self, SL_STEP_CURSOR, 0)))
            add_source(self, step, event, event->cursor);
        return step;
    case SL_CELL_JUDGED:
        return step_for_cell(self, event);
    case SL_CELLS_DROPPED: /* those that a filter takes back show in their row's step */
        self->body->included -= event->match.skipped == SL_SKIP_OFFSET;
        if ((event->sources || event->match.skipped == SL_SKIP_OFFSET) &&
            (step = sl_trace_step(self, SL_STEP_PASSED, (int)event->match.skipped))) {
            sl_trace_text_field(step, "skipped", sl_skip_reason_name(event->match.skipped));
            sl_trace_number_field(step, "cells", event->count);
        }
        return step;
    case SL_SEEK_MADE:
        return step_for_seek(self, event);
    case SL_FLUSH_FOLLOWED:
    case SL_STREAMING_BEGAN:
        if ((step =
                 sl_trace_step(self, event->kind == SL_FLUSH_FOLLOWED ? SL_STEP_FLUSH : SL_STEP_STREAM, 0)))
            add_source(self, step, event, NULL);
        return step;
    case SL_ROW_DROPPED:
    case SL_RESULT_MADE:
        return step_for_row(self, event);
    }
    return NULL;
}

void sl_trace_hear_read(sl_read_listener *listener, const sl_read_event *event)
{
    sl_trace *self = (sl_trace *)listener;
    if (self->also)
        self->also->hear(self->also, event);
    if (!self->body)
        return;
    if (event->context)
        self->body->progress = *event->context;
    if (self->body->call || event->kind == SL_STORE_LEFT)
        finish(self, step_for(self, event));
}

/* The built-in client's own counts of calls and regions, or else what the server can tell of them. */
static void book_client(sl_trace *self, const sl_scan_request *request, sl_counter seen_by_server)
{
    sl_trace_counts moved = {0};
    for (sl_counter i = 0; i <= SL_REGIONS_SCANNED; i++)
        moved.reported.of[i] = request && request->client_counts
                                   ? request->client_counts->of[i] - self->total.reported.of[i]
                                   : i == seen_by_server;
    sl_trace_book(self, &moved);
}

static void keep_result(sl_trace_body *body, const sl_result *result)
{
    sl_buffer *out = &body->results;
    sl_trace_comma(out);
    sl_buffer_printf(out, "{\"count\":%zu", result->count);
    sl_trace_bytes_field(out, "row", sl_result_row(result));
    sl_trace_flag_field(out, "more", result->partial);
    sl_buffer_printf(out, ",\"cells\":[");
    for (size_t i = 0; i < result->count && out->size < MOST_RESULT_BYTES; i++) {
        sl_buffer_printf(out, "%s[", i > 0 ? "," : "");
        sl_trace_cell(out, &result->cells[i]);
        sl_buffer_add_u8(out, ']');
    }
    sl_buffer_printf(out, "]}");
}

/* Results that follow each other are one step. */
static void deliver(sl_trace *self, const sl_result *result)
{
    sl_trace_body *body = self->body;
    if (body->open_kind != SL_STEP_DELIVERY && (body->open_kind != SL_STEP_FOLD || body->why_reply_ends))
        finish(self, sl_trace_step(self, SL_STEP_DELIVERY, 0));
    body->why_reply_ends = NULL;
    self->status = SL_OK;
    sl_trace_book(self, &(sl_trace_counts){.results = 1, .cells = (int64_t)result->count});
    sl_buffer_set(&body->last_result_row, sl_result_row(result), NULL);
    if (body->results.size < MOST_RESULT_BYTES)
        keep_result(body, result);
}

static void describe_scan(sl_buffer *out, const sl_scan_request *request)
{
    const sl_scan *scan = request->scan;
    sl_trace_bytes_field(out, "id", scan->id);
    sl_trace_bytes_field(out, "start", scan->read.start);
    sl_trace_bytes_field(out, "stop", scan->read.stop);
    sl_trace_flag_field(out, "after_start", !scan->read.include_start);
    sl_trace_flag_field(out, "with_stop", scan->read.include_stop);
    sl_trace_flag_field(out, "reversed", scan->read.reversed);
    sl_trace_flag_field(out, "raw", scan->read.raw);
    sl_trace_flag_field(out, "allow_partial", scan->allow_partial);
    sl_trace_number_field(out, "batch", scan->batch);
    sl_trace_number_field(out, "max_result_size", scan->max_result_size);
    sl_trace_number_field(out, "limit", request->rows);
    sl_trace_text_field(out, "client", request->client ? request->client : "");
    sl_trace_options(out, scan, request->filter);
}

static void begin_call(sl_trace *self, const sl_event *event)
{
    sl_trace_body *body = self->body;
    const sl_scan_request *request = event->scan;
    if (body->step_count == 0) {
        sl_trace_text_field(&body->asked, "table", event->call->table->config.schema->table);
        if (request) {
            describe_scan(&body->asked, request);
        } else {
            sl_trace_bytes_field(&body->asked, "row", event->get->row);
            sl_trace_flag_field(&body->asked, "exists", event->get->existence_only);
            sl_trace_options(&body->asked, event->get->scan, event->filter);
        }
    }
    body->call = event->call;
    body->of_call = body->reported = (sl_counts){0};
    body->progress = (sl_scanner_context){0};
    body->replied = false;
    body->results_in_reply = 0;
    bool opens = request && request->scanner_id == 0, closes = request && request->close && !opens;
    sl_buffer *step = sl_trace_step(self, SL_STEP_CALL, opens + 2 * closes);
    book_client(self, request, SL_RPC_CALLS);
    if (step && request) {
        sl_trace_number_field(step, "most", request->results);
        sl_trace_flag_field(step, "closes", closes);
        sl_trace_flag_field(step, "past", opens && !request->scan->read.include_start);
        if (opens)
            sl_trace_bytes_field(step, "from", request->scan->read.start);
    }
    finish(self, step);
}

static void send_reply(sl_trace *self, const sl_result *results, size_t count, bool heartbeat)
{
    sl_trace_body *body = self->body;
    bool partial = count > 0 && results[count - 1].partial;
    static const char *const endings[] = {"caching", "batch",      "size",     "time",  "streaming",
                                          "shaken",  "region_end", "stop_row", "limit", "filter"};
    int reason = 1 + sl_names_find(&(sl_names){endings, SL_COUNT_OF(endings)}, sl_text(body->why_reply_ends));
    int variant = partial + 2 * (count == 0) + 4 * reason;
    sl_buffer *step = sl_trace_step(self, SL_STEP_REPLY, variant);
    if (!step)
        return;
    sl_trace_text_field(step, "ended", body->why_reply_ends);
    sl_trace_number_field(step, "results", (int64_t)count);
    sl_trace_flag_field(step, "partial", partial);
    sl_trace_flag_field(step, "heartbeat", heartbeat);
    sl_buffer_printf(step, ",\"pieces\":[");
    for (size_t i = 0; i < count && i < PIECES_LISTED; i++) {
        sl_buffer_printf(step, "%s[", i > 0 ? "," : "");
        sl_trace_bytes(step, sl_result_row(&results[i]));
        sl_buffer_printf(step, ",%zu,%d]", results[i].count, results[i].partial);
    }
    sl_buffer_add_u8(step, ']');
    finish(self, step);
}

static void fail(sl_trace *self, sl_step_kind kind, sl_status status)
{
    sl_buffer *step = sl_trace_step(self, kind, (int)status);
    if (step)
        sl_trace_text_field(step, "error", sl_status_name(status));
    finish(self, step);
}

static void end_scan_call(sl_trace *self, const sl_event *event)
{
    sl_trace_body *body = self->body;
    if (sl_failed(event->status)) {
        fail(self, SL_STEP_FAILURE, event->status);
        sl_trace_counts lost = {0};
        for (int i = 0; i < SL_SCAN_METRIC_COUNT; i++)
            lost.reported.of[i] = -(lost.unreported.of[i] = body->reported.of[i]);
        sl_trace_book(self, &lost);
    }
    if (self->is_remote)
        self->status = sl_failed(event->status) ? event->status : SL_OK;
    if (self->is_remote && event->status == SL_NOT_SERVING_REGION)
        book_client(self, NULL, SL_NOT_SERVING_REGION_EXCEPTION);
}

static void end_get(sl_trace *self, const sl_event *event)
{
    const sl_result *result = event->get->exists ? event->get->result : NULL;
    self->status = event->status;
    self->body->why_reply_ends = event->get->exists ? "found" : "not_found";
    if (event->status != SL_OK)
        fail(self, SL_STEP_THROWN, event->status);
    else
        send_reply(self, result, result != NULL, false);
    if (result)
        deliver(self, result);
}

void sl_trace_hear(sl_trace *self, const sl_event *event)
{
    sl_trace_body *body = self->body;
    const sl_scan_reply *reply = event->reply;
    body->progress = (sl_scanner_context){0}; /* by now the call has counted it */
    switch (event->kind) {
    case SL_GET_BEGAN:
    case SL_SCAN_CALL_BEGAN:
    case SL_SCANNER_OPENING:
        begin_call(self, event);
        break;
    case SL_SCANNER_OPENED:
        book_client(self, event->scan, SL_REGIONS_SCANNED);
        break;
    case SL_REPLY_READ:
        body->why_reply_ends = sl_why_reply_ended(self->record, event);
        break;
    case SL_REPLY_SENT:
        if (body->why_reply_ends)
            send_reply(self, reply->results.items, reply->results.count, reply->heartbeat);
        for (size_t i = 0; self->is_remote && event->status == SL_OK && i < reply->results.count; i++)
            deliver(self, &reply->results.items[i]);
        sl_trace_book(self, NULL);
        body->replied = true;
        break;
    case SL_CLIENT_ANSWERED:
        self->drained |= event->status == SL_END;
        if (event->result)
            deliver(self, event->result);
        else if (event->status != SL_END)
            fail(self, SL_STEP_THROWN, self->status = event->status);
        book_client(self, event->scan, SL_RPC_CALLS);
        break;
    default:
        (self->is_get ? end_get : end_scan_call)(self, event);
        sl_trace_book(self, NULL);
        body->call = NULL;
    }
}
