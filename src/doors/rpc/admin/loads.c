/* Which regions a server has open, and what they hold. */
#include "src/doors/rpc/admin/service.h"

enum {
    MIB = 1024 * 1024,
    BY_FULL_NAME = 1,
};

/* As in HBase, a size below one megabyte counts as one. */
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

/* `region` is NULL for that of hbase:meta. */
static SlAdmin__RegionLoad *load_of(sl_rpc_call *call, const sl_region *region, int replica)
{
    SlPb__RegionSpecifier *name = sl_rpc_new(call, &sl_pb__region_specifier__descriptor);
    name->type = BY_FULL_NAME;
    name->value = sl_bytes_field(region ? sl_rpc_replica_name(call, region, replica) : sl_meta_region.name);
    SlAdmin__RegionLoad *load = sl_rpc_new(call, &sl_admin__region_load__descriptor);
    load->region = name;
    if (region && !call->out_of_memory)
        measure(region, load);
    if (replica > 0) /* or a sum over the table would count its requests again */
        load->reads = load->writes = 0;
    return load;
}

void sl_list_region_loads(sl_rpc_call *call, int server, SlAdmin__RegionLoad ***loads, size_t *count)
{
    if ((!call->table || sl_is_meta_table(call->table)) &&
        (server == SL_ANY_SERVER || server == call->view.meta_server))
        sl_rpc_append(call, loads, count, load_of(call, NULL, 0));
    const sl_table *table;
    const sl_region *region;
    SL_FOR_EACH_REGION (table, region, call->view.catalog) {
        bool wanted = !call->table || strcmp(call->table, table->config.schema->table) == 0;
        for (int i = 0; wanted && i < table->config.replicas && sl_region_is_on(table, region, server); i++)
            sl_rpc_append(call, loads, count, load_of(call, region, i));
    }
}

sl_status sl_serve_region_loads(sl_rpc_call *call)
{
    SlAdmin__RegionLoads reply = SL_ADMIN__REGION_LOADS__INIT;
    sl_list_region_loads(call, call->connection->server, &reply.loads, &reply.n_loads);
    return sl_rpc_reply(call, &reply);
}

/* The earliest among a table's regions, or that of the region which is named; 0 if one has had none. */
sl_status sl_serve_compaction_time(sl_rpc_call *call)
{
    const SlPb__RegionSpecifier *named =
        call->table ? NULL : ((const SlAdmin__OnRegion *)call->request)->region;
    SlAdmin__RegionLoad **loads = NULL;
    size_t count = 0;
    sl_list_region_loads(call, SL_ANY_SERVER, &loads, &count);
    int64_t earliest = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        if ((!named ||
             sl_bytes_equal(sl_field_bytes(named->value), sl_field_bytes(loads[i]->region->value))) &&
            loads[i]->compacted_at < earliest)
            earliest = loads[i]->compacted_at;
    return sl_reply_number(call, earliest == INT64_MAX ? 0 : (uint64_t)earliest);
}

sl_status sl_serve_online_regions(sl_rpc_call *call)
{
    SlAdmin__Regions reply = SL_ADMIN__REGIONS__INIT;
    int server = call->connection->server;
    if (server == call->view.meta_server)
        sl_rpc_append(call, &reply.regions, &reply.n_regions, sl_rpc_region_info(call, &sl_meta_region));
    const sl_table *table;
    const sl_region *region;
    SL_FOR_EACH_REGION (table, region, call->view.catalog) {
        sl_rpc_region found = {table->config.schema->table, region->id, region->start, .end = region->end};
        for (; found.replica < table->config.replicas && sl_region_is_on(table, region, server);
             found.replica++)
            sl_rpc_append(call, &reply.regions, &reply.n_regions, sl_rpc_region_info(call, &found));
    }
    return sl_rpc_reply(call, &reply);
}

/* No compaction is ever under way, because each ends within the call that asks for it. */
sl_status sl_serve_region_info(sl_rpc_call *call)
{
    SlAdmin__RegionState reply = SL_ADMIN__REGION_STATE__INIT;
    reply.region = sl_rpc_region_info(call, &call->region);
    return sl_rpc_reply(call, &reply);
}
