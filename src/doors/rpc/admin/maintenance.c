/* The methods that flush, compact, split and move regions, and clear their blocks from the cache. hbase:meta
 * is made up on demand, so it has nothing to flush, compact or clear. */
#include "src/doors/rpc/admin/descriptors.h"

#define UNKNOWN_REGION "org.apache.hadoop.hbase.UnknownRegionException"

/* A region's step is named by `start`, and its table's by NULL. */
static json_t *maintenance_step(sl_rpc_call *call, const char *action, const char *table,
                                const sl_bytes *start, const ProtobufCBinaryData *families, size_t count)
{
    json_t *step = start ? json_pack("{ss ss ss so}", "op", "on_region", "table", table, "action", action,
                                     "row", sl_admin_row_json(call, *start))
                         : json_pack("{ss ss}", "op", action, "table", table);
    if (count == 0 || json_object_set_new(step, "families", sl_admin_rows_json(call, families, count)) == 0)
        return step;
    json_decref(step);
    return NULL;
}

sl_status sl_flush_families(sl_rpc_call *call, const char *table, const sl_bytes *start,
                            const ProtobufCBinaryData *families, size_t count)
{
    if (sl_is_meta_table(table))
        return SL_OK;
    return sl_admin_step(call, maintenance_step(call, "flush", table, start, families, count));
}

sl_status sl_serve_flush_table(sl_rpc_call *call)
{
    const SlAdmin__OnFamilyNames *request = call->request;
    const char *table = sl_rpc_table_text(call, request->table);
    if (!table)
        return call->error.status;
    return sl_start_procedure(call,
                              sl_flush_families(call, table, NULL, request->families, request->n_families));
}

sl_status sl_serve_flush_region(sl_rpc_call *call)
{
    const SlAdmin__FlushRegion *request = call->request;
    sl_rpc_region region;
    sl_status status = sl_rpc_find_region(call, request->region, &region);
    if (status == SL_OK)
        status = sl_flush_families(call, region.table, &region.start, &request->family, request->has_family);
    if (status != SL_OK)
        return status;
    sl_call locked;
    status = sl_call_end(&locked, sl_call_begin(&locked, call->site->server, &call->error));
    return status == SL_OK ? sl_reply_number(call, (uint64_t)locked.now) : status;
}

sl_status sl_serve_compact_region(sl_rpc_call *call)
{
    const SlAdmin__CompactRegion *request = call->request;
    const sl_master_service *master = sl_master_of(call);
    sl_rpc_region region;
    sl_status status = master ? sl_rpc_find_region(call, request->region, &region) : SL_NO_MEMORY;
    if (status == SL_OK && !region.is_meta && master->on[SL_SWITCH_COMPACTIONS])
        status = sl_admin_step(call, maintenance_step(call, request->major ? "major_compact" : "compact",
                                                      region.table, &region.start, &request->family,
                                                      request->has_family));
    return status == SL_OK ? sl_admin_reply(call, NULL) : status;
}

/* The client may still hold a region that has since been split. */
static sl_status find_parent(sl_rpc_call *call, const char *table, const SlPb__RegionInfo *parent)
{
    sl_call locked;
    sl_status status = sl_call_begin_on(&locked, call->site->server, table, SL_ENABLED, &call->error);
    size_t index = status == SL_OK ? sl_table_locate(locked.table, sl_field_bytes(parent->start_key)) : 0;
    if (status == SL_OK && locked.table->regions.items[index]->id != parent->region_id)
        status =
            sl_fail(&call->error, SL_DO_NOT_RETRY_REGION, "this region of table %s is no longer open", table);
    return sl_call_end(&locked, status);
}

static bool lies_within(const SlPb__RegionInfo *region, sl_bytes row)
{
    return sl_bytes_compare(row, sl_field_bytes(region->start_key)) > 0 &&
           (region->end_key.len == 0 || sl_bytes_compare(row, sl_field_bytes(region->end_key)) < 0);
}

sl_status sl_serve_split_region(sl_rpc_call *call)
{
    const SlAdmin__SplitRegion *request = call->request;
    const sl_master_service *master = sl_master_of(call);
    const char *table = sl_rpc_table_text(call, request->region->table_name);
    if (!master || !table)
        return call->error.status;
    if (!master->on[SL_SWITCH_SPLITS])
        return sl_fail(&call->error, SL_DO_NOT_RETRY, "the split switch is off");
    if (sl_is_meta_table(table))
        return sl_fail(&call->error, SL_DO_NOT_RETRY, SL_META_TABLE " cannot be split");
    sl_status status = find_parent(call, table, request->region);
    if (status != SL_OK)
        return status;
    sl_bytes row = sl_field_bytes(request->row), start = sl_field_bytes(request->region->start_key);
    if (row.size > 0 && !lies_within(request->region, row))
        return sl_fail(&call->error, SL_DO_NOT_RETRY,
                       "the region cannot be split at %s, which is not inside it", sl_show(row).text);
    json_t *step = row.size > 0 ? json_pack("{ss ss so}", "op", "split", "table", table, "row",
                                            sl_admin_row_json(call, row))
                                : maintenance_step(call, "split", table, &start, NULL, 0);
    return sl_start_or_refuse_procedure(call, sl_admin_step(call, step));
}

/* By its full name, or by the hash before that name's last period. */
static bool is_called(const sl_rpc_region *region, sl_bytes name)
{
    size_t hash_size = sizeof(((sl_region *)NULL)->encoded_name) - 1;
    return sl_bytes_equal(region->name, name) ||
           sl_bytes_equal((sl_bytes){region->name.data + region->name.size - 1 - hash_size, hash_size}, name);
}

/* The master also knows the regions of disabled tables. */
static sl_status find_at_master(sl_rpc_call *call, sl_rpc_region *out)
{
    const SlPb__RegionSpecifier *specifier = ((const SlAdmin__OnRegion *)call->request)->region;
    sl_status status = sl_rpc_find_region(call, specifier, out);
    if (status != SL_NOT_SERVING_REGION)
        return status;
    sl_rpc_region *regions;
    size_t count;
    if ((status = sl_rpc_list_regions(call, NULL, &regions, &count)) != SL_OK)
        return status;
    sl_bytes name = sl_field_bytes(specifier->value);
    for (size_t i = 0; i < count; i++) {
        *out = regions[i];
        if (is_called(out, name))
            return SL_OK;
    }
    call->exception_class = UNKNOWN_REGION;
    return sl_fail(&call->error, SL_DO_NOT_RETRY_REGION, "there is no region %s", sl_show(name).text);
}

/* With one server to choose from, HBase too leaves the region as it is. */
sl_status sl_serve_move_region(sl_rpc_call *call)
{
    sl_rpc_region region;
    sl_status status = find_at_master(call, &region);
    if (status == SL_OK && !region.online)
        return sl_fail(&call->error, SL_DO_NOT_RETRY_REGION, "the region is closed: table %s is disabled",
                       region.table);
    return status == SL_OK ? sl_admin_reply(call, NULL) : status;
}

/* Every region that may be open is. */
sl_status sl_serve_assign_region(sl_rpc_call *call)
{
    sl_rpc_region region;
    sl_status status = find_at_master(call, &region);
    if (status != SL_OK)
        return status;
    return region.online ? sl_fail(&call->error, SL_DO_NOT_RETRY_REGION, "the region is already open")
                         : sl_fail(&call->error, SL_DO_NOT_RETRY, "table %s is disabled", region.table);
}

static sl_status note_failure(sl_rpc_call *call, SlAdmin__Evictions *evictions, SlPb__RegionSpecifier *region)
{
    SlAdmin__RegionFailure *failure = sl_rpc_alloc(call, 1, sizeof *failure);
    SlPb__NameBytesPair *exception = sl_rpc_alloc(call, 1, sizeof *exception);
    if (!failure || !exception)
        return SL_NO_MEMORY;
    sl_admin__region_failure__init(failure);
    sl_pb__name_bytes_pair__init(exception);
    exception->name = (char *)sl_rpc_exception_class(SL_NOT_SERVING_REGION);
    exception->has_value = true;
    exception->value = sl_bytes_field(sl_text("the region is not online"));
    failure->region = region;
    failure->exception = exception;
    evictions->failures[evictions->n_failures++] = failure;
    return SL_OK;
}

static sl_status clear_region(sl_rpc_call *call, SlAdmin__Evictions *evictions,
                              SlPb__RegionSpecifier *specifier)
{
    sl_rpc_region region;
    sl_status status = sl_rpc_find_region(call, specifier, &region);
    if (status == SL_NOT_SERVING_REGION)
        return note_failure(call, evictions, specifier);
    if (status != SL_OK || region.is_meta)
        return status;
    json_t *answer = NULL;
    status = sl_site_step(call->site,
                          maintenance_step(call, "clear_block_cache", region.table, &region.start, NULL, 0),
                          &answer, &call->error);
    evictions->blocks += json_integer_value(json_object_get(answer, "count"));
    json_decref(answer);
    return status;
}

sl_status sl_serve_clear_block_cache(sl_rpc_call *call)
{
    const SlAdmin__OnRegions *request = call->request;
    SlAdmin__Evictions evictions = SL_ADMIN__EVICTIONS__INIT;
    if (!(evictions.failures = sl_rpc_alloc(call, request->n_regions, sizeof(SlAdmin__RegionFailure *))))
        return SL_NO_MEMORY;
    sl_call locked;
    sl_status status = sl_call_begin(&locked, call->site->server, &call->error);
    if (status == SL_OK)
        evictions.cache_size =
            locked.server->config.cache.lru.capacity + locked.server->config.cache.bucket.capacity;
    sl_call_end(&locked, status);
    for (size_t i = 0; i < request->n_regions && status == SL_OK; i++)
        status = clear_region(call, &evictions, request->regions[i]);
    SlAdmin__EvictionsReply reply = SL_ADMIN__EVICTIONS_REPLY__INIT;
    reply.evictions = &evictions;
    return status == SL_OK ? sl_admin_reply(call, &reply) : status;
}
