/* The Java client's scan loop: it fills a cache of results, call by call and region by region, and resumes
 * after the last result when it loses its scanner. */
#include "src/engine/client/scanner.h"

#include "src/engine/client/assembler.h"
#include "src/engine/client/region_calls.h"
#include "src/engine/schema/names.h"

enum {
    ROWS_AHEAD = 4, /* at which the processor is asked to fetch borrowed cells */
};

struct sl_scanner {
    const sl_allocator *memory;
    sl_region_calls calls;
    sl_assembler assembler;
    size_t handed_out; /* of the assembler's ready results */
    /* Shortcut: a row of a run is read from its block only as it is handed out, so its cells never leave the
     * processor's cache. `in_hand` is the last such row, with the rest of its run. */
    sl_result in_hand;
    sl_cells cells_in_hand;
    size_t rows_in_runs; /* of the ready results that are still to come, beyond the first of each */
    bool reversed;

    /* The first `in_use` replies hold the bytes of ready or pending cells; the others are spare. */
    SL_VECTOR(sl_scan_reply) replies;
    size_t in_use, first_pending;

    bool in_region; /* the next call goes to the region that the scan's start row is in */
    bool region_answered;
    bool finished;
    int32_t reopenings; /* since cells or an exception were last handed out */
    bool has_resume_row, resume_inclusive;
    sl_buffer resume_row;
    sl_cell cursor;
    sl_error failure; /* after running out of memory, nobody knows which cells have been lost */
};

static bool is_last_region(const sl_scanner *self)
{
    const sl_read *read = &self->calls.scan->read;
    const sl_location *location = &self->calls.location;
    return sl_read_ends_by(read, sl_buffer_bytes(read->reversed ? &location->start : &location->end));
}

/* Going forwards, the client never sends an exclusive start: it asks for the next possible row. */
static void make_start_inclusive(sl_scan *scan)
{
    if (scan->read.reversed || scan->read.include_start || scan->start.size == 0)
        return;
    sl_buffer next = {.memory = scan->start.memory};
    sl_buffer_add(&next, scan->read.start);
    sl_buffer_add_u8(&next, 0);
    if (sl_buffer_status(&next, &scan->request.failure) == SL_OK)
        sl_scan_set_start(scan, sl_buffer_bytes(&next), true);
    sl_buffer_free(&next);
}

/* Moves on from the region that has answered, or else stays at the scan's start row. SL_END after the last.
 */
static sl_status enter_region(sl_scanner *self, sl_error *err)
{
    sl_region_calls *calls = &self->calls;
    sl_region_calls_close(calls);
    if (self->region_answered) {
        if (is_last_region(self))
            return SL_END;
        bool reversed = calls->scan->read.reversed;
        sl_scan_set_start(calls->scan,
                          sl_buffer_bytes(reversed ? &calls->location.start : &calls->location.end),
                          !reversed);
        calls->read_point = 0;
    }
    make_start_inclusive(calls->scan);
    self->region_answered = false;
    self->in_region = true;
    calls->counts.of[SL_REGIONS_SCANNED]++;
    return sl_builder_status(calls->scan, err);
}

/* What one filling of the cache may still do. */
typedef struct allowance {
    int64_t results, bytes;
    bool forgives_disorder;
} allowance;

static sl_status prepare_to_reopen(sl_scanner *self, allowance *left, sl_status cause, sl_error *err)
{
    self->assembler.pending.count = 0;
    self->calls.scanner_id = 0;
    self->in_region = self->region_answered = false;
    /* As in HBase, the read point is kept, with two ways to lose rows. Nothing holds it on the server
     * meanwhile, so a flush may drop the versions that it sees. And a reversed scan that resumes below its
     * region's first key takes it to the previous region, whose sequence ids are unrelated. */
    if (self->has_resume_row)
        sl_scan_set_start(self->calls.scan, sl_buffer_bytes(&self->resume_row), self->resume_inclusive);
    bool disorder = cause == SL_OUT_OF_ORDER_SCANNER_NEXT;
    if (self->reopenings >= self->calls.config.retries)
        return cause;
    if (disorder && !left->forgives_disorder)
        return sl_fail(err, SL_DO_NOT_RETRY, "Failed after retry of OutOfOrderScannerNextException");
    left->forgives_disorder &= !disorder;
    self->reopenings++;
    return SL_OK;
}

static void release_replies(sl_scanner *self)
{
    size_t first = self->assembler.pending.count > 0 ? self->first_pending : self->in_use;
    self->in_use -= first;
    self->first_pending = 0;
    for (size_t i = 0; i < self->in_use; i++) {
        sl_scan_reply spare = self->replies.items[i];
        self->replies.items[i] = self->replies.items[first + i];
        self->replies.items[first + i] = spare;
    }
}

static sl_scan_reply *spare_reply(sl_scanner *self)
{
    if (self->in_use == self->replies.count) {
        if (!sl_vector_reserve(self->memory, &self->replies, 1))
            return NULL;
        sl_scan_reply_init(&self->replies.items[self->replies.count++], self->memory);
    }
    return &self->replies.items[self->in_use];
}

static sl_status take_reply(sl_scanner *self, const sl_scan_reply *reply, allowance *left, sl_error *err)
{
    sl_assembler *assembler = &self->assembler;
    size_t first = assembler->ready.count;
    int64_t rows_before = assembler->complete_rows;
    sl_status status = sl_assembler_add(assembler, reply, err);
    if (assembler->pending.count <= reply->cells.count)
        self->first_pending = self->in_use;
    self->in_use += reply->cells.count > 0;

    sl_scan *scan = self->calls.scan;
    if (scan->limit > 0)
        scan->limit -= (int32_t)(assembler->complete_rows - rows_before + reply->passed_rows);
    left->results -= reply->passed_rows; /* Shortcut */
    left->bytes -= reply->passed_weight;
    for (size_t i = first; i < assembler->ready.count; i++) {
        const sl_result *result = &assembler->ready.items[i];
        left->results--;
        left->bytes -= result->heap_bytes;
        self->rows_in_runs += result->run.block ? result->run.rows - 1 : 0;
        for (size_t c = 0; result->heap_bytes == 0 && c < result->count; c++)
            left->bytes -= result->cells[c].heap_size;
    }
    if (status != SL_OK || assembler->ready.count == first)
        return status;
    const sl_result *last = &assembler->ready.items[assembler->ready.count - 1];
    sl_bytes row = last->run.block ? sl_row_in_block(last->run.block, last->run.last) : sl_result_row(last);
    self->has_resume_row = true;
    self->resume_inclusive = last->partial;
    return sl_buffer_set(&self->resume_row, row, err);
}

/* With nothing to hand out, a scan that wants cursors is told how far the server has got. */
static sl_status offer_cursor(sl_scanner *self, const sl_scan_reply *reply, sl_error *err)
{
    if (reply->heartbeat && reply->cursor_row.size > 0)
        self->cursor = sl_first_on_row(sl_buffer_bytes(&reply->cursor_row));
    else if (reply->cells.count > 0)
        self->cursor = reply->cells.items[reply->cells.count - 1];
    else
        return SL_OK;
    sl_result cursor = {.cells = &self->cursor, .cursor = true};
    return sl_vector_push(self->memory, &self->assembler.ready, cursor) ? SL_OK : sl_out_of_memory(err);
}

/* Sets `enough` when the cache is to be handed out as it is. SL_END when the scan is over. */
static sl_status after_reply(sl_scanner *self, const sl_scan_reply *reply, allowance *left, bool *enough,
                             sl_error *err)
{
    const sl_scan *scan = self->calls.scan;
    if (scan->limit == 0 || !reply->more_results)
        return SL_END;
    const size_t *ready = &self->assembler.ready.count;
    *enough = reply->heartbeat && *ready > 0;
    if (*ready == 0 && scan->need_cursor) {
        sl_status status = offer_cursor(self, reply, err);
        if (status != SL_OK)
            return status;
        *enough = *ready > 0;
    }
    *enough |= left->results <= 0 || left->bytes <= 0;
    self->in_region = reply->more_in_region && (reply->results.count > 0 || reply->heartbeat);
    if (!self->in_region)
        sl_region_calls_close(&self->calls);
    return SL_OK;
}

static sl_status fill_cache(sl_scanner *self, sl_error *err)
{
    sl_assembler_clear_ready(&self->assembler);
    self->handed_out = self->rows_in_runs = 0;
    release_replies(self);
    const sl_scan *scan = self->calls.scan;
    allowance left = {scan->caching, scan->max_result_size, true};
    sl_status status = SL_OK;
    for (bool enough = false; status == SL_OK && !enough;) {
        if (!self->in_region && (status = enter_region(self, err)) != SL_OK)
            break;
        sl_scan_reply *reply = spare_reply(self);
        bool may_reopen = false;
        status = reply ? sl_region_calls_fetch(&self->calls, reply, &may_reopen, err) : sl_out_of_memory(err);
        if (status != SL_OK) {
            status = may_reopen ? prepare_to_reopen(self, &left, status, err) : status;
            continue;
        }
        self->region_answered = left.forgives_disorder = true;
        status = take_reply(self, reply, &left, err);
        if (status == SL_OK)
            status = after_reply(self, reply, &left, &enough, err);
    }
    /* A cursor is no progress, for a new scanner starts at the last result again. HBase's client forgets its
     * reopenings after a cursor too, and so can go round for ever. */
    if (status != SL_OK || self->assembler.ready.count == 0 || !self->assembler.ready.items[0].cursor)
        self->reopenings = 0;
    return status;
}

static void finish(sl_scanner *self)
{
    sl_region_calls_close(&self->calls);
    self->finished = true;
}

static void announce(const sl_scanner *self, const sl_result *result, sl_status status)
{
    sl_view view;
    if (sl_view_begin_even_if_closed(&view, self->calls.server, NULL) == SL_OK)
        sl_client_scan_answered(
            &view,
            &(sl_scan_request){.client_scan = self->calls.number, .client_counts = &self->calls.counts},
            result, status);
    sl_view_end(&view, SL_OK);
}

/* Shortcut. False when memory has run out. */
static bool begin_run(sl_scanner *self, sl_row_run run)
{
    sl_cells *cells = &self->cells_in_hand;
    while (cells->count < run.block->rows->widest)
        if (!sl_vector_push(self->memory, cells, (sl_cell){.type = SL_PUT}))
            return false;
    self->in_hand = (sl_result){.cells = cells->items, .run = run};
    self->rows_in_runs -= run.rows - 1;
    return true;
}

static SL_ALWAYS_INLINE sl_status next_in_run(sl_scanner *self, const sl_result **out)
{
    sl_result *row = &self->in_hand;
    *out = row;
    row->count = self->reversed ? sl_take_row(&row->run, true, self->cells_in_hand.items)
                                : sl_take_row(&row->run, false, self->cells_in_hand.items);
    return SL_OK;
}

static sl_status next_result(sl_scanner *self, const sl_result **out, sl_error *err)
{
    if (self->in_hand.run.rows > 0)
        return next_in_run(self, out);
    if (self->handed_out == self->assembler.ready.count && !self->finished && self->failure.status == SL_OK) {
        sl_error why;
        sl_status status = fill_cache(self, &why);
        if (status == SL_END)
            finish(self);
        if (status == SL_NO_MEMORY)
            self->failure = why;
        if (sl_failed(status))
            return sl_fail(err, status, "%s", why.message);
    }
    if (self->failure.status != SL_OK)
        return sl_fail(err, self->failure.status, "%s", self->failure.message);
    if (self->handed_out == self->assembler.ready.count)
        return SL_END;
    const sl_result *result = &self->assembler.ready.items[self->handed_out];
    if (result->run.block && !begin_run(self, result->run))
        return sl_out_of_memory(err);
    if (result->is_borrowed && self->handed_out + ROWS_AHEAD < self->assembler.ready.count)
        for (size_t i = 0; result[ROWS_AHEAD].cells && i < result[ROWS_AHEAD].count; i++)
            __builtin_prefetch(result[ROWS_AHEAD].cells[i].value);
    self->handed_out++;
    *out = result;
    return result->run.block ? next_in_run(self, out) : SL_OK;
}

/* Not inlined, so that a row of a run pays for none of this. */
__attribute__((noinline)) static sl_status next_in_general(sl_scanner *self, const sl_result **out,
                                                           sl_error *err)
{
    *out = NULL;
    if (!self)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "the scanner is NULL");
    sl_status status = next_result(self, out, err);
    if (self->calls.announces)
        announce(self, *out, status);
    return status;
}

sl_status sl_scanner_next(sl_scanner *self, const sl_result **out, sl_error *err)
{
    bool in_run = self && self->in_hand.run.rows > 0 && !self->calls.announces; /* Shortcut */
    return in_run ? next_in_run(self, out) : next_in_general(self, out, err);
}

void sl_scanner_finish(sl_scanner *self)
{
    if (!self)
        return;
    finish(self);
    if (self->calls.announces)
        announce(self, NULL, SL_END);
}

int64_t sl_scanner_counter(const sl_scanner *self, sl_counter counter)
{
    return self && (unsigned)counter < SL_COUNTER_COUNT ? self->calls.counts.of[counter] : -1;
}

sl_status sl_scanner_set_client(sl_scanner *self, const char *client, sl_error *err)
{
    sl_free(self->memory, self->calls.client);
    self->calls.client = sl_duplicate_text(self->memory, client);
    return self->calls.client ? SL_OK : sl_out_of_memory(err);
}

size_t sl_scanner_ready(const sl_scanner *self)
{
    return self->assembler.ready.count - self->handed_out + self->rows_in_runs + self->in_hand.run.rows;
}

bool sl_scanner_wants_explaining(const sl_scanner *self)
{
    return self->calls.scan->explain;
}

sl_server *sl_scanner_server(const sl_scanner *self, uint64_t *client_scan)
{
    *client_scan = self->calls.number;
    return self->calls.server;
}

/* With the server's lock held, because plans are shared with its leases, and blocks with its cache. */
static void free_scanner(sl_scanner *self)
{
    for (size_t i = 0; i < self->replies.count; i++)
        sl_scan_reply_destroy(&self->replies.items[i]);
    sl_vector_free(self->memory, &self->replies);
    sl_assembler_destroy(&self->assembler);
    sl_vector_free(self->memory, &self->cells_in_hand);
    sl_buffer_free(&self->resume_row);
    sl_buffer_free(&self->calls.location.start);
    sl_buffer_free(&self->calls.location.end);
    sl_filter_plan_release(self->calls.filter);
    sl_scan_free(self->calls.scan);
    sl_free(self->memory, self->calls.client);
    sl_free(self->memory, self);
}

void sl_scanner_close(sl_scanner *self)
{
    sl_scanner_finish(self);
    sl_view view;
    if (!self || sl_view_begin_even_if_closed(&view, self->calls.server, NULL) != SL_OK)
        return;
    uint64_t number = self->calls.number;
    free_scanner(self);
    sl_client_scan_closed(&view, number);
}

static sl_status set_up(sl_scanner *self, const sl_view *view, const sl_scan *scan, sl_error *err)
{
    sl_region_calls *calls = &self->calls;
    if (sl_builder_is_sound(scan) && scan->explain && sl_is_meta_table(calls->table))
        return sl_fail(err, SL_UNSUPPORTED, "scanlab does not explain a scan of " SL_META_TABLE);
    sl_status status = sl_scan_plan_filter(scan, view->filters, &calls->filter, err);
    if (status != SL_OK)
        return status;
    if (scan->has_batch && calls->filter && sl_filter_plan_needs_whole_rows(calls->filter))
        return sl_fail(err, SL_INCOMPATIBLE_FILTER,
                       "Cannot set batch on a scan using a filter that returns true for filter.hasFilterRow");
    calls->scan = sl_scan_copy(self->memory, scan);
    if (!sl_builder_is_sound(calls->scan))
        return sl_out_of_memory(err);
    if (scan->caching <= 0)
        calls->scan->caching = calls->config.caching;
    if (scan->max_result_size <= 0)
        calls->scan->max_result_size = calls->config.max_result_size;
    self->reversed = scan->read.reversed;
    sl_assembler_init(&self->assembler, self->memory, scan);
    return SL_OK;
}

static sl_status open_scanner(sl_view *view, const char *table, const sl_scan *scan, sl_scanner **out,
                              sl_error *err)
{
    const sl_allocator *memory = sl_server_memory(view->server);
    sl_scanner *self = sl_alloc(memory, sizeof *self + strlen(table) + 1);
    if (!self)
        return sl_out_of_memory(err);
    *self = (sl_scanner){.memory = memory,
                         .calls = {.server = view->server,
                                   .lease_ms = view->config->lease_ms,
                                   .config = view->config->client,
                                   .has_quotas = view->config->quotas.enabled,
                                   .table = memcpy(self + 1, table, strlen(table) + 1),
                                   .location = {.start = {.memory = memory}, .end = {.memory = memory}}},
                         .resume_row = {.memory = memory}};
    sl_status status = set_up(self, view, scan, err);
    if (status != SL_OK) {
        free_scanner(self);
        return status;
    }
    self->calls.number = sl_client_scan_opened(view);
    *out = self;
    return SL_OK;
}

sl_status sl_scanner_open(sl_server *server, const char *table, const sl_scan *scan, sl_scanner **out,
                          sl_error *err)
{
    *out = NULL;
    sl_view view;
    sl_status status = sl_view_begin(&view, server, NULL, err);
    if (status == SL_OK)
        status = sl_check_table_name(table, err);
    return sl_view_end(&view, status == SL_OK ? open_scanner(&view, table, scan, out, err) : status);
}
