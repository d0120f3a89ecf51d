/* Which regions the server has open, and what they hold. */
#include "src/doors/rpc/admin/service.h"

enum {
    MIB = 1024 * 1024,
    BY_FULL_NAME = 1,
};

sl_status sl_list_online_regions(sl_rpc_call *call, const char *table, sl_rpc_region **out, size_t *count)
{
    sl_rpc_region *all;
    size_t total;
    sl_status status = sl_rpc_list_regions(call, table, &all, &total);
    if (status != SL_OK)
        return status;
    if (!(*out = sl_rpc_alloc(call, total + 1, sizeof **out)))
        return SL_NO_MEMORY;
    *count = 0;
    if (!table || sl_is_meta_table(table))
        (*out)[(*count)++] = sl_meta_region;
    for (size_t i = 0; i < total; i++)
        if (all[i].online)
            (*out)[(*count)++] = all[i];
    return SL_OK;
}

/* As in HBase, anything at all is at least one. */
static uint32_t megabytes(int64_t bytes)
{
    return bytes > 0 && bytes < MIB ? 1 : (uint32_t)(bytes / MIB);
}

static void measure(const sl_region *region, SlAdmin__RegionLoad *load)
{
    int64_t file_bytes = 0;
    for (size_t s = 0; s < region->stores.count; s++) {
        const sl_store_files *files = &region->stores.items[s]->files;
        load->files += (uint32_t)files->count;
        for (size_t f = 0; f < files->count; f++) {
            const sl_hfile *file = files->items[f]->hfile;
            file_bytes += file->size;
            /* HBase gives the time of the oldest file that a major compaction wrote. */
            if (file->major_compaction &&
                (!load->has_compacted_at || file->create_time < load->compacted_at)) {
                load->has_compacted_at = true;
                load->compacted_at = file->create_time;
            }
        }
    }
    load->stores = (uint32_t)region->stores.count;
    load->files_mb = megabytes(file_bytes);
    load->memstore_mb = megabytes(region->memstore_size);
    load->reads = (uint64_t)region->read_requests;
    load->writes = (uint64_t)region->write_requests;
}

static SlAdmin__RegionLoad *load_of(sl_rpc_call *call, const sl_catalog *catalog, const sl_rpc_region *region)
{
    SlAdmin__RegionLoad *load = sl_rpc_alloc(call, 1, sizeof *load);
    SlPb__RegionSpecifier *name = sl_rpc_alloc(call, 1, sizeof *name);
    if (!load || !name)
        return NULL;
    sl_admin__region_load__init(load);
    sl_pb__region_specifier__init(name);
    name->type = BY_FULL_NAME;
    name->value = sl_bytes_field(region->name);
    load->region = name;
    const sl_table *table = sl_catalog_table(catalog, region->table);
    if (table)
        measure(table->regions.items[sl_table_locate(table, region->start)], load);
    return load;
}

sl_status sl_read_region_loads(sl_rpc_call *call, const char *table, SlAdmin__RegionLoad ***out,
                               size_t *count)
{
    sl_rpc_region *regions;
    sl_status status = sl_list_online_regions(call, table, &regions, count);
    if (status != SL_OK)
        return status;
    if (!(*out = sl_rpc_alloc(call, *count, sizeof(SlAdmin__RegionLoad *))))
        return SL_NO_MEMORY;
    sl_view view;
    status = sl_view_begin(&view, call->endpoint->server, NULL, &call->error);
    for (size_t i = 0; i < *count && status == SL_OK; i++)
        if (!((*out)[i] = load_of(call, view.catalog, &regions[i])))
            status = SL_NO_MEMORY;
    return sl_view_end(&view, status);
}

sl_status sl_serve_region_loads(sl_rpc_call *call)
{
    const SlAdmin__FindLoads *request = call->request;
    const char *table = request->table ? sl_rpc_table_text(call, request->table) : NULL;
    if (request->table && !table)
        return call->error.status;
    SlAdmin__RegionLoads reply = SL_ADMIN__REGION_LOADS__INIT;
    sl_status status = sl_read_region_loads(call, table, &reply.loads, &reply.n_loads);
    return status == SL_OK ? sl_admin_reply(call, &reply) : status;
}

/* The earliest among a table's regions, or that of the one with this name; 0 if one has had none. */
static sl_status reply_with_compaction_time(sl_rpc_call *call, const char *table, const sl_bytes *name)
{
    SlAdmin__RegionLoad **loads;
    size_t count;
    sl_status status = sl_read_region_loads(call, table, &loads, &count);
    if (status != SL_OK)
        return status;
    int64_t earliest = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        if ((!name || sl_bytes_equal(*name, sl_field_bytes(loads[i]->region->value))) &&
            loads[i]->compacted_at < earliest)
            earliest = loads[i]->compacted_at;
    return sl_reply_number(call, earliest == INT64_MAX ? 0 : (uint64_t)earliest);
}

sl_status sl_serve_table_compaction_time(sl_rpc_call *call)
{
    const char *table = sl_rpc_table_text(call, ((const SlAdmin__OnTable *)call->request)->table);
    return table ? reply_with_compaction_time(call, table, NULL) : call->error.status;
}

sl_status sl_serve_region_compaction_time(sl_rpc_call *call)
{
    sl_bytes name = sl_field_bytes(((const SlAdmin__OnRegion *)call->request)->region->value);
    return reply_with_compaction_time(call, NULL, &name);
}

sl_status sl_serve_online_regions(sl_rpc_call *call)
{
    SlAdmin__Regions reply = SL_ADMIN__REGIONS__INIT;
    sl_rpc_region *regions;
    sl_status status = sl_list_online_regions(call, NULL, &regions, &reply.n_regions);
    if (status != SL_OK)
        return status;
    if (!(reply.regions = sl_rpc_alloc(call, reply.n_regions, sizeof(SlPb__RegionInfo *))))
        return SL_NO_MEMORY;
    for (size_t i = 0; i < reply.n_regions; i++)
        if (!(reply.regions[i] = sl_rpc_region_info(call, &regions[i])))
            return SL_NO_MEMORY;
    return sl_admin_reply(call, &reply);
}

/* No compaction is ever under way, because each ends within the call that asks for it. */
sl_status sl_serve_region_info(sl_rpc_call *call)
{
    sl_rpc_region region;
    sl_status status = sl_rpc_find_region(call, ((const SlAdmin__OnRegion *)call->request)->region, &region);
    if (status != SL_OK)
        return status;
    SlAdmin__RegionState reply = SL_ADMIN__REGION_STATE__INIT;
    reply.region = sl_rpc_region_info(call, &region);
    return reply.region ? sl_admin_reply(call, &reply) : SL_NO_MEMORY;
}
