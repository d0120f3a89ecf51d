#include "src/engine/server/scan_call.h"

#include <inttypes.h>

#include "src/engine/server/faults.h"
#include "src/engine/server/scan_results.h"

void sl_scan_reply_init(sl_scan_reply *reply, const sl_allocator *memory)
{
    *reply = (sl_scan_reply){.cell_block = {.memory = memory}, .cursor_row = {.memory = memory}};
}

static void return_blocks(sl_scan_reply *reply)
{
    while (reply->borrowed.count > 0)
        sl_block_release(reply->borrowed.items[--reply->borrowed.count]);
}

void sl_scan_reply_destroy(sl_scan_reply *reply)
{
    return_blocks(reply);
    sl_vector_free(reply->cell_block.memory, &reply->borrowed);
    sl_vector_free(reply->cell_block.memory, &reply->results);
    sl_vector_free(reply->cell_block.memory, &reply->cells);
    sl_buffer_free(&reply->cell_block);
    sl_buffer_free(&reply->cursor_row);
}

static void clear_reply(sl_scan_reply *reply, uint64_t scanner_id)
{
    reply->scanner_id = scanner_id;
    reply->answered = reply->heartbeat = false;
    reply->more_results = reply->more_in_region = true;
    reply->results.count = reply->cells.count = 0;
    sl_buffer_clear(&reply->cell_block);
    sl_buffer_clear(&reply->cursor_row);
    reply->counts = (sl_counts){0};
}

static sl_status out_of_order(int64_t expected, int64_t got, sl_error *err)
{
    return sl_fail(err, SL_OUT_OF_ORDER_SCANNER_NEXT,
                   "Expected nextCallSeq: %" PRId64 " But the nextCallSeq got from client: %" PRId64,
                   expected, got);
}

static sl_status unknown_scanner(uint64_t id, sl_error *err)
{
    return sl_fail(err, SL_UNKNOWN_SCANNER,
                   "Unknown scanner '%" PRIu64 "': its lease has lapsed, or it never existed", id);
}

/* One Scan call. Its lease may end on the way, but its record lasts. */
typedef struct scan_call {
    sl_call call;
    const sl_scan_request *request;
    sl_lease *lease;
    sl_scan_record *record;
    sl_strike strike;
    bool has_faults; /* the table's own schedule comes before shaking's */
} scan_call;

static void meet_faults(scan_call *self)
{
    self->has_faults = self->call.table->faults.count > 0;
    if (self->has_faults)
        self->strike = sl_faults_strike(self->call.table, self->request->scanner_id == 0);
}

static sl_status open_scanner(scan_call *self, sl_error *err)
{
    sl_call *call = &self->call;
    const sl_scan_request *request = self->request;
    sl_table *table = call->table = sl_catalog_table(&call->server->catalog, request->table);
    sl_status status = table ? sl_history_enter(call, request, &self->record, err) : SL_OK;
    if (status != SL_OK)
        return status;
    sl_region *region = NULL;
    for (size_t i = 0; table && table->enabled && i < table->regions.count && !region; i++)
        if (table->regions.items[i]->id == request->region_id)
            region = table->regions.items[i];
    if (!region)
        return sl_fail(err, SL_NOT_SERVING_REGION, "region %" PRIu64 " of %s is not online",
                       request->region_id, request->table);
    meet_faults(self);
    status = sl_faults_disturb(call, &self->strike, region, err);
    if (status == SL_OK)
        status = sl_faults_check_read(&self->strike, region, err);
    call->server->scanner_id = call->server->leases.last_id + 1;
    if (status == SL_OK)
        status = sl_leases_grant(&call->server->leases, region, request, self->record, call->now,
                                 &self->lease, err);
    call->counts.of[SL_REGIONS_SCANNED] += status == SL_OK;
    return sl_as_read_failure(status, err);
}

static sl_status disturb_scanner(scan_call *self, sl_error *err)
{
    meet_faults(self);
    if (!self->has_faults)
        return SL_OK;
    const sl_call *call = &self->call;
    const sl_strike *strike = &self->strike;
    sl_lease *lease = self->lease;
    uint64_t id = lease->id;
    sl_status status = sl_faults_disturb(call, strike, lease->region, err);
    if (!lease->region || strike->by[SL_FAULT_LEASE_LAPSED])
        sl_leases_drop(&call->server->leases, lease);
    return status == SL_OK && strike->by[SL_FAULT_LEASE_LAPSED] ? unknown_scanner(id, err) : status;
}

/* SL_END if the call has nothing more to do. */
static sl_status resume_scanner(scan_call *self, sl_error *err)
{
    sl_call *call = &self->call;
    const sl_scan_request *request = self->request;
    sl_leases *leases = &call->server->leases;
    sl_lease *lease = self->lease = sl_leases_find(leases, request->scanner_id);
    self->record = lease ? lease->record : sl_history_find(&call->server->history, request->scanner_id);
    if (!lease) {
        const sl_closed_lease *closed = sl_leases_find_closed(leases, request->scanner_id);
        if (!closed)
            return unknown_scanner(request->scanner_id, err);
        /* HBase expects one more than it would have on the open scanner. */
        bool in_order = request->call_number < 0 || request->call_number == closed->next_call + 1;
        return in_order ? SL_END : out_of_order(closed->next_call + 1, request->call_number, err);
    }
    call->table = sl_catalog_table_by_id(&call->server->catalog, lease->table_id);
    if (!lease->region) {
        sl_leases_drop(leases, lease);
        return sl_fail(err, SL_NOT_SERVING_REGION, "Region has changed on the scanner %" PRIu64,
                       request->scanner_id);
    }
    sl_status status = request->results > 0 && !request->renew ? disturb_scanner(self, err) : SL_OK;
    if (status != SL_OK)
        return status;
    lease->renewed_at = call->server->clock.passed;
    lease->orphaned = request->call_number >= 0 && request->call_number != lease->next_call;
    if (lease->orphaned)
        return out_of_order(lease->next_call, request->call_number, err);
    lease->next_call += request->call_number >= 0;
    return request->renew ? SL_END : SL_OK;
}

/* A scanner that has failed cannot go on, so the client is told to open another. */
static sl_status reset_scanner(sl_leases *leases, sl_lease *lease, sl_status status, sl_error *err)
{
    sl_leases_drop(leases, lease);
    if (sl_as_read_failure(status, err) != SL_IO)
        return status;
    sl_error_prefix(err, "Scanner is closed on the server-side");
    if (err)
        err->status = SL_SCANNER_RESET;
    return SL_SCANNER_RESET;
}

/* HBase resets no scanner for a runtime exception. The client repeats its call, and is told that it is out of
 * order. */
static sl_status abandon_scanner(sl_leases *leases, sl_lease *lease, sl_error *err)
{
    sl_leases_close(leases, lease);
    if (err)
        err->status = SL_IO;
    return SL_IO;
}

static sl_status read_reply(scan_call *self, sl_cut *cut, sl_scan_reply *reply, sl_error *err)
{
    sl_lease *lease = self->lease;
    reply->scanner_id = lease->id;
    reply->read_point = sl_region_scanner_read_point(lease->scanner);
    reply->answered = true;
    sl_status status = self->has_faults ? sl_faults_check_read(&self->strike, lease->region, err) : SL_OK;
    if (status == SL_OK)
        status = sl_read_reply(&self->call, self->request, lease, self->strike.ms_per_cell, cut, reply, err);
    if (status == SL_OK && cut->kind != SL_NO_CUT)
        status = sl_shake_note_reply(&self->call.server->shake, lease, cut, reply, err);
    return status;
}

static sl_status answer(scan_call *self, sl_scan_reply *reply, sl_error *err)
{
    sl_call *call = &self->call;
    const sl_scan_request *request = self->request;
    sl_leases *leases = &call->server->leases;
    sl_lease *lease = self->lease;
    sl_cut cut = {0};
    sl_status status =
        call->server->shake.on && !self->has_faults ? sl_shake_call(call, request, lease, &cut, err) : SL_OK;
    if (status != SL_OK)
        return status;
    status = read_reply(self, &cut, reply, err);
    if (status == SL_ILLEGAL_STATE)
        return abandon_scanner(leases, lease, err);
    if (status != SL_OK)
        return reset_scanner(leases, lease, status, err);
    /* HBase fills in the metrics before it lets the blocks go, so they miss the seek of a switch to
     * streaming. */
    sl_call_count_io(call);
    reply->counts = call->counts;
    lease->renewed_at = call->server->clock.passed;
    bool lost = self->strike.by[SL_FAULT_REPLY_LOST];
    lease->orphaned = request->scanner_id == 0 && lost;
    self->record->awaits_start &= lease->orphaned;
    if (!reply->more_results || !reply->more_in_region || request->close) {
        /* After a lost reply the scan goes on from further back, and a client may first close the old
         * scanner. */
        if (!lost && !(request->close && self->record->lost_scanner))
            status = sl_scan_record_leave_region(self->record, lease->region,
                                                 reply->more_results && !request->close, err);
        sl_leases_close(leases, lease);
        return status;
    }
    status = sl_region_scanner_shipped(lease->scanner, err);
    return status == SL_OK ? SL_OK : reset_scanner(leases, lease, status, err);
}

sl_status sl_server_scan(sl_server *server, const sl_scan_request *request, sl_scan_reply *reply,
                         sl_error *err)
{
    clear_reply(reply, request->scanner_id);
    scan_call self;
    sl_status status = sl_call_begin(&self.call, server, err);
    if (status != SL_OK)
        return status;
    return_blocks(reply);
    server->traffic = SL_SCANS;
    server->scanner_id = request->scanner_id;
    self.request = request;
    self.lease = NULL;
    self.record = NULL;
    self.strike = (sl_strike){0};
    self.has_faults = false;
    status = request->scanner_id == 0 ? open_scanner(&self, err) : resume_scanner(&self, err);
    if (status == SL_OK)
        status = answer(&self, reply, err);
    if (self.strike.by[SL_FAULT_REPLY_LOST])
        status = sl_fail(err, SL_CONNECTION_CLOSED, "Connection closed (fault reply_lost)");
    sl_counts *counts = &self.call.counts;
    counts->of[SL_RPC_CALLS]++;
    counts->of[SL_NOT_SERVING_REGION_EXCEPTION] += status == SL_NOT_SERVING_REGION;
    sl_call_count_io(&self.call);
    if (self.record)
        sl_scan_record_add_call(self.record, request, counts, status);
    sl_call_end_counted(&self.call);
    if (sl_failed(status))
        reply->counts = (sl_counts){0};
    for (int counter = SL_HITS; counter <= SL_EVICTED; counter++)
        reply->counts.of[counter] = counts->of[counter];
    reply->counts.of[SL_REGIONS_SCANNED] = 0; /* the client counts these */
    return status == SL_END ? SL_OK : status;
}

sl_status sl_server_locate(sl_server *server, const char *table, sl_bytes row, bool before,
                           sl_location *location, sl_error *err)
{
    sl_call call;
    sl_status status = sl_call_begin_on(&call, server, table, SL_ENABLED, err);
    if (status != SL_OK)
        return sl_call_end(&call, status);
    const sl_regions *regions = &call.table->regions;
    size_t index = before && row.size == 0 ? regions->count - 1 : sl_table_locate(call.table, row);
    if (before && row.size > 0 && sl_bytes_equal(regions->items[index]->start, row))
        index--;
    const sl_region *region = regions->items[index];
    status = sl_buffer_set(&location->start, region->start, err);
    if (status == SL_OK)
        status = sl_buffer_set(&location->end, region->end, err);
    location->region_id = status == SL_OK ? region->id : 0;
    return sl_call_end(&call, status);
}
