/* What the host of coprocessors needs beyond a client's calls: see src/doors/rpc/host.h. */
#include "src/doors/rpc/data/service.h"

static sl_status refuse_client(sl_rpc_call *call)
{
    return sl_fail(&call->error, SL_UNSUPPORTED, "that method of ClientService is not for clients");
}

/* Hooks see a write's timestamps before the engine sees the write. */
sl_status sl_serve_stamp(sl_rpc_call *call)
{
    if (!sl_rpc_is_from_region(call))
        return refuse_client(call);
    const SlPb__StampRequest *request = call->request;
    const sl_region *region = sl_catalog_region(call->view.catalog, call->region.name);
    if (!region)
        return sl_fail(&call->error, SL_NOT_SERVING_REGION, "%s is closed", sl_show(call->region.name).text);
    SlPb__StampResponse response = SL_PB__STAMP_RESPONSE__INIT;
    size_t count = response.n_timestamps = request->n_rows;
    sl_bytes *rows = sl_rpc_alloc(call, count, sizeof *rows);
    if (!rows || !(response.timestamps = sl_rpc_alloc(call, count, sizeof *response.timestamps)))
        return SL_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        rows[i] = sl_field_bytes(request->rows[i]);
    sl_status status =
        sl_call_stamp(&call->view.call, region, rows, count, response.timestamps, &call->error);
    return status == SL_OK ? sl_rpc_reply(call, &response) : status;
}

static void add_region(sl_rpc_call *call, SlPb__OpenRegions *list, const sl_rpc_region *region,
                       uint64_t opening)
{
    SlPb__OpenRegion *item = sl_rpc_new(call, &sl_pb__open_region__descriptor);
    item->region = sl_rpc_region_info(call, region);
    item->server = region->server;
    item->opening = opening;
    item->needs_host = region->coprocessors.need_host;
    sl_rpc_append(call, &list->regions, &list->n_regions, item);
}

/* Of every region server. */
sl_status sl_serve_open_regions(sl_rpc_call *call)
{
    if (!sl_rpc_is_from_region(call))
        return refuse_client(call);
    SlPb__OpenRegions list = SL_PB__OPEN_REGIONS__INIT;
    sl_rpc_region meta = sl_meta_region;
    meta.server = call->view.meta_server;
    add_region(call, &list, &meta, 0);
    const sl_table *table;
    const sl_region *region;
    SL_FOR_EACH_REGION (table, region, call->view.catalog)
        for (int i = 0; i < table->config.replicas && sl_region_is_open(table, region); i++)
            add_region(call, &list,
                       &(sl_rpc_region){table->config.schema->table, region->id, region->start, region->end,
                                        .server = region->server, .coprocessors = table->config.coprocessors,
                                        .replica = i},
                       region->opening);
    return sl_rpc_reply(call, &list);
}
