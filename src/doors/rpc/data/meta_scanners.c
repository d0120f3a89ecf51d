#include "src/doors/rpc/data/meta_scanners.h"

#include <inttypes.h>

#include "src/doors/rpc/data/results.h"

typedef struct sl_meta_scanner {
    uint64_t id;
    int64_t next_call;
    sl_meta_rows rows;
    size_t sent;     /* of the results */
    sl_bytes unsent; /* of the cell block */
} scanner;

static void close_scanner(sl_meta_scanners *scanners, scanner *self)
{
    sl_meta_rows_free(&self->rows);
    size_t at = (size_t)(self - scanners->open.items);
    sl_vector_remove(&scanners->open, at);
}

static sl_status open_scanner(sl_rpc_call *call, sl_meta_scanners *scanners, const sl_scan_request *request,
                              scanner **out)
{
    if (scanners->open.count == SL_MOST_META_SCANNERS)
        close_scanner(scanners, scanners->open.items);
    if (!sl_vector_reserve(scanners->memory, &scanners->open, 1))
        return sl_out_of_memory(&call->error);
    scanner *self = *out = &scanners->open.items[scanners->open.count++];
    *self = (scanner){.id = SL_FIRST_META_SCANNER + scanners->opened++};
    sl_status status = sl_meta_read(call, request->scan, request->rows, &self->rows);
    self->unsent = sl_buffer_bytes(&self->rows.cell_block);
    if (status != SL_OK)
        close_scanner(scanners, self);
    return status;
}

/* SL_END if the call has nothing more to do. */
static sl_status resume_scanner(sl_meta_scanners *scanners, const sl_scan_request *request, scanner **out,
                                sl_error *err)
{
    size_t at = 0;
    while (at < scanners->open.count && scanners->open.items[at].id != request->scanner_id)
        at++;
    if (at == scanners->open.count)
        return request->close
                   ? SL_END
                   : sl_fail(err, SL_UNKNOWN_SCANNER, "Unknown scanner '%" PRIu64 "'", request->scanner_id);
    scanner *self = *out = &scanners->open.items[at];
    if (request->call_number >= 0 && request->call_number != self->next_call)
        return sl_fail(err, SL_OUT_OF_ORDER_SCANNER_NEXT, "call %" PRId64 " came in place of call %" PRId64,
                       request->call_number, self->next_call);
    self->next_call += request->call_number >= 0;
    return request->renew ? SL_END : SL_OK;
}

static sl_status fill_reply(scanner *self, int32_t results, sl_scan_reply *reply, sl_error *err)
{
    size_t cells = 0;
    for (; results > 0 && self->sent < self->rows.results.count; results--) {
        sl_result result = self->rows.results.items[self->sent++];
        cells += result.count;
        if (!sl_vector_push(reply->cell_block.memory, &reply->results, result))
            return sl_out_of_memory(err);
    }
    reply->more_in_region = self->sent < self->rows.results.count;
    reply->more_results = reply->more_in_region || !self->rows.scan_is_over;
    return sl_buffer_set(&reply->cell_block, sl_take_packed_cells(&self->unsent, cells).bytes, err);
}

sl_status sl_meta_scan(sl_rpc_call *call, sl_meta_scanners *scanners, const sl_scan_request *request,
                       sl_scan_reply *reply)
{
    scanner *self = NULL;
    sl_status status = request->scanner_id == 0 ? open_scanner(call, scanners, request, &self)
                                                : resume_scanner(scanners, request, &self, &call->error);
    reply->scanner_id = status == SL_OK ? self->id : request->scanner_id;
    reply->answered = status == SL_OK;
    if (status != SL_OK)
        return status == SL_END ? SL_OK : status;
    reply->read_point = 0;
    reply->heartbeat = false;
    reply->results.count = 0;
    reply->counts = (sl_counts){0};
    status = fill_reply(self, request->results, reply, &call->error);
    if (status != SL_OK || !reply->more_in_region || request->close)
        close_scanner(scanners, self);
    return status;
}

void sl_meta_scanners_clear(sl_meta_scanners *scanners)
{
    for (size_t i = 0; i < scanners->open.count; i++)
        sl_meta_rows_free(&scanners->open.items[i].rows);
    sl_vector_free(scanners->memory, &scanners->open);
}
