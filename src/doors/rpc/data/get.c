#include "src/doors/rpc/data/get.h"

#include "src/doors/rpc/data/reads.h"
#include "src/doors/rpc/data/service.h"

static sl_status get_from_table(sl_rpc_call *call, const char *table, const SlPb__Get *get,
                                const sl_scan *scan, sl_got *out)
{
    sl_request request = {SL_GET, table,
                          .get = {sl_field_bytes(get->row), scan, .existence_only = get->existence_only}};
    sl_status status = sl_execute(call->endpoint->server, &request, &call->error);
    out->block_bytes = request.get.block_bytes;
    out->cells = sl_packed_cells_of(request.get.result);
    if (status == SL_OK)
        status = sl_rpc_keep_cells(call, &out->cells);
    sl_result_free(request.get.result);
    out->cells.count += get->existence_only && request.get.exists;
    return status;
}

static sl_status describe(sl_rpc_call *call, const SlPb__Get *get, bool in_block, sl_got *got)
{
    bool exists = got->cells.count > 0;
    if (get->existence_only)
        got->cells = (sl_packed_cells){0};
    got->result = sl_rpc_result(call, got->cells, in_block);
    if (!got->result)
        return SL_NO_MEMORY;
    got->result->has_exists = get->existence_only;
    got->result->exists = exists;
    /* As in HBase, a result without cells has no metrics. */
    return get->query_metrics && got->cells.count > 0
               ? sl_rpc_query_metrics(call, got->block_bytes, &got->result->metrics)
               : SL_OK;
}

sl_status sl_rpc_get(sl_rpc_call *call, const sl_rpc_region *region, const SlPb__Get *get, bool in_block,
                     sl_got *out)
{
    *out = (sl_got){0};
    sl_bytes row = sl_field_bytes(get->row);
    sl_scan *scan = sl_scan_new_in(call->endpoint->memory);
    sl_status status = sl_check_row(row, &call->error);
    if (status == SL_OK)
        status = sl_rpc_read_get(call, get, scan);
    if (status == SL_OK)
        status = sl_rpc_check_row(call, region, row);
    if (status == SL_OK)
        status = get_from_table(call, region->table, get, scan, out);
    sl_scan_free(scan);
    return status == SL_OK ? describe(call, get, in_block, out) : status;
}

sl_status sl_serve_get(sl_rpc_call *call)
{
    const SlPb__GetRequest *request = call->request;
    sl_rpc_region region;
    sl_got got;
    sl_status status = sl_rpc_find_region(call, request->region, &region);
    if (status == SL_OK)
        status = sl_rpc_get(call, &region, request->get, call->gets_use_cell_block, &got);
    if (status != SL_OK)
        return status;
    SlPb__GetResponse response = SL_PB__GET_RESPONSE__INIT;
    response.result = got.result;
    return sl_rpc_reply(call, &response, call->gets_use_cell_block ? got.cells.bytes : (sl_bytes){0});
}
