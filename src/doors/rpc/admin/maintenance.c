/* The methods that flush, compact and split regions, and clear their blocks from the cache. */
#include "src/doors/rpc/admin/descriptors.h"

sl_status sl_maintain(sl_rpc_call *call, sl_request_kind kind, const char *table, const sl_bytes *start,
                      const ProtobufCBinaryData *families, size_t count)
{
    sl_bytes *names = sl_rpc_alloc(call, count, sizeof *names);
    if (!names)
        return SL_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        names[i] = sl_field_bytes(families[i]);
    return sl_rpc_execute(call, &(sl_request){kind, table,
                                              .regions = {start != NULL, start ? *start : (sl_bytes){0},
                                                          .families = {names, count},
                                                          .then_compact = kind == SL_FLUSH && start}});
}

sl_status sl_serve_flush_table(sl_rpc_call *call)
{
    const SlAdmin__OnFamilyNames *request = call->request;
    return sl_start_procedure(
        call, sl_maintain(call, SL_FLUSH, call->table, NULL, request->families, request->n_families));
}

sl_status sl_serve_flush_region(sl_rpc_call *call)
{
    const SlAdmin__FlushRegion *request = call->request;
    sl_status status = sl_maintain(call, SL_FLUSH, call->region.table, &call->region.start, &request->family,
                                   request->has_family);
    return status == SL_OK ? sl_reply_number(call, (uint64_t)sl_clock_now(call->endpoint->server)) : status;
}

sl_status sl_serve_compact_region(sl_rpc_call *call)
{
    const SlAdmin__CompactRegion *request = call->request;
    if (call->region.replica > 0) /* Admin asks each, and only the primary has files of its own */
        return sl_rpc_reply(call, NULL);
    sl_status status = sl_maintain(call, request->major ? SL_MAJOR_COMPACT : SL_COMPACT, call->region.table,
                                   &call->region.start, &request->family, request->has_family);
    return status == SL_OK ? sl_rpc_reply(call, NULL) : status;
}

/* The client may still hold a region that has since been split. */
static sl_status find_parent(sl_rpc_call *call, const char *table, const SlPb__RegionInfo *parent)
{
    sl_view view;
    sl_status status = sl_view_begin(&view, call->endpoint->server, table, &call->error);
    if (status == SL_OK)
        status = sl_call_check_table(&view.call, SL_ENABLED, &call->error);
    size_t index = status == SL_OK ? sl_table_locate(view.table, sl_field_bytes(parent->start_key)) : 0;
    if (status == SL_OK && parent->replica_id != 0)
        status =
            sl_fail(&call->error, SL_DO_NOT_RETRY_REGION, "a replica follows its primary: name that instead");
    if (status == SL_OK && view.table->regions.items[index]->id != parent->region_id)
        status =
            sl_fail(&call->error, SL_DO_NOT_RETRY_REGION, "this region of table %s is no longer open", table);
    return sl_view_end(&view, status);
}

static bool lies_within(const SlPb__RegionInfo *region, sl_bytes row)
{
    return sl_bytes_compare(row, sl_field_bytes(region->start_key)) > 0 &&
           (region->end_key.len == 0 || sl_bytes_compare(row, sl_field_bytes(region->end_key)) < 0);
}

sl_status sl_serve_split_region(sl_rpc_call *call)
{
    const SlAdmin__SplitRegion *request = call->request;
    const char *table = sl_rpc_table_text(call, request->region->table_name);
    if (!table)
        return call->error.status;
    sl_status status = find_parent(call, table, request->region);
    if (status != SL_OK)
        return status;
    sl_bytes row = sl_field_bytes(request->row), start = sl_field_bytes(request->region->start_key);
    if (row.size > 0 && !lies_within(request->region, row))
        return sl_fail(&call->error, SL_DO_NOT_RETRY,
                       "the region cannot be split at %s, which is not inside it", sl_show(row).text);
    sl_request split = row.size > 0 ? (sl_request){SL_SPLIT_AT, table, .regions.row = row}
                                    : (sl_request){SL_SPLIT, table, .regions = {true, .row = start}};
    return sl_start_or_refuse_procedure(call, sl_rpc_execute(call, &split));
}

sl_status sl_serve_truncate_region(sl_rpc_call *call)
{
    const SlPb__RegionInfo *region = ((const SlAdmin__OnRegionInfo *)call->request)->region;
    const char *table = sl_rpc_table_text(call, region->table_name);
    sl_status status = table ? find_parent(call, table, region) : call->error.status;
    if (status == SL_OK)
        status = sl_rpc_execute(
            call, &(sl_request){SL_TRUNCATE_REGION, table, .regions.row = sl_field_bytes(region->start_key)});
    return sl_start_or_refuse_procedure(call, status);
}

static sl_status clear_region(sl_rpc_call *call, SlAdmin__Evictions *evictions,
                              SlPb__RegionSpecifier *specifier)
{
    sl_rpc_region region;
    sl_status status = sl_rpc_find_region(call, specifier, &region);
    if (status == SL_NOT_SERVING_REGION) {
        call->exception_class = NULL;
        SlAdmin__RegionFailure *failure = sl_rpc_new(call, &sl_admin__region_failure__descriptor);
        failure->region = specifier;
        failure->exception =
            sl_rpc_exception(call, sl_status_class(status), sl_text("the region is not online"));
        sl_rpc_append(call, &evictions->failures, &evictions->n_failures, failure);
        return SL_OK;
    }
    if (status != SL_OK)
        return status;
    sl_request request = {SL_CLEAR_BLOCK_CACHE, region.table, .regions = {true, .row = region.start}};
    status = sl_rpc_execute(call, &request);
    evictions->blocks += request.regions.evicted;
    return status;
}

sl_status sl_serve_clear_block_cache(sl_rpc_call *call)
{
    const SlAdmin__OnRegions *request = call->request;
    SlAdmin__Evictions evictions = SL_ADMIN__EVICTIONS__INIT;
    sl_view view;
    sl_status status = sl_view_begin(&view, call->endpoint->server, NULL, &call->error);
    if (status == SL_OK)
        evictions.cache_size = sl_total_capacity(&view.config->cache);
    sl_view_end(&view, status);
    for (size_t i = 0; i < request->n_regions && status == SL_OK; i++)
        status = clear_region(call, &evictions, request->regions[i]);
    SlAdmin__EvictionsReply reply = SL_ADMIN__EVICTIONS_REPLY__INIT;
    reply.evictions = &evictions;
    return status == SL_OK ? sl_rpc_reply(call, &reply) : status;
}
