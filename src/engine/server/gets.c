/* The calls that read one row. */
#include "src/engine/region/result.h"
#include "src/engine/server/call.h"

/* `out` is NULL if the caller only asks whether there is anything. */
static sl_status get_row(sl_call *call, sl_bytes key, const sl_scan *scan, const sl_filter_plan *filter,
                         sl_result **out, bool *exists, sl_error *err)
{
    sl_region *region = call->table->regions.items[sl_table_locate(call->table, key)];
    sl_row row;
    sl_status status =
        sl_as_read_failure(sl_region_get(region, key, scan, filter, call->now, &row, err), err);
    if (status == SL_OK && out &&
        !(*out = sl_result_copy_of(call->server->memory, row.cells.items, row.cells.count)))
        status = sl_out_of_memory(err);
    *exists = status == SL_OK && row.cells.count > 0;

    int64_t *counts = call->counts.of;
    counts[SL_RPC_CALLS]++;
    counts[SL_READ_REQUESTS] += status == SL_OK;
    region->read_requests += status == SL_OK;
    counts[SL_RESULTS] += *exists;
    if (*exists && out)
        counts[SL_BYTES_IN_RESULTS] += (int64_t)sl_packed_size(row.cells.items, row.cells.count);
    sl_call_count_budget(call, &row.spent);
    sl_row_release(region, &row);
    return status;
}

static sl_status get(sl_server *server, const char *table, sl_bytes row, const sl_scan *scan, sl_result **out,
                     bool *exists, sl_error *err)
{
    sl_call call;
    sl_filter_plan *filter = NULL;
    sl_status status = sl_call_begin(&call, server, err);
    if (status == SL_OK)
        status = sl_check_row(row, err);
    if (status == SL_OK)
        status = sl_scan_plan_filter(scan, server->filters, &filter, err);
    if (status == SL_OK && scan->read.max_versions <= 0)
        status = sl_fail(err, SL_IO, "versions must be positive");
    if (status == SL_OK)
        status = sl_call_find_table(&call, table, SL_ENABLED, err);
    if (status == SL_OK) {
        server->traffic = SL_GETS;
        status = get_row(&call, row, scan, filter, out, exists, err);
    }
    sl_filter_plan_release(filter);
    return sl_call_end(&call, status);
}

sl_status sl_get(sl_server *server, const char *table, sl_bytes row, const sl_scan *scan, sl_result **out,
                 sl_error *err)
{
    bool exists;
    *out = NULL;
    return get(server, table, row, scan, out, &exists, err);
}

sl_status sl_exists(sl_server *server, const char *table, sl_bytes row, const sl_scan *scan, bool *exists,
                    sl_error *err)
{
    *exists = false;
    return get(server, table, row, scan, NULL, exists, err);
}
