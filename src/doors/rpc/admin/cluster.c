/* The cluster as clients find it: one server, which is master, region server and registry. */
#include "src/doors/rpc/admin/service.h"

#define IMITATED_VERSION "2.6.4"

sl_status sl_serve_cluster_id(sl_rpc_call *call)
{
    SlAdmin__Text id = SL_ADMIN__TEXT__INIT;
    id.value = call->endpoint->cluster_id;
    return sl_admin_reply(call, &id);
}

sl_status sl_serve_server_name(sl_rpc_call *call)
{
    SlPb__ServerName name = sl_rpc_server_name(call->connection);
    SlAdmin__Server server = SL_ADMIN__SERVER__INIT;
    server.name = &name;
    return sl_admin_reply(call, &server);
}

sl_status sl_serve_server_info(sl_rpc_call *call)
{
    SlPb__ServerName name = sl_rpc_server_name(call->connection);
    SlAdmin__Server server = SL_ADMIN__SERVER__INIT;
    SlAdmin__ServerInfo reply = SL_ADMIN__SERVER_INFO__INIT;
    server.name = &name;
    reply.server = &server;
    return sl_admin_reply(call, &reply);
}

sl_status sl_serve_masters(sl_rpc_call *call)
{
    SlPb__ServerName name = sl_rpc_server_name(call->connection);
    SlAdmin__Master master = SL_ADMIN__MASTER__INIT;
    SlAdmin__Masters reply = SL_ADMIN__MASTERS__INIT;
    master.name = &name;
    master.active = true;
    reply.master = &master;
    return sl_admin_reply(call, &reply);
}

sl_status sl_serve_meta_location(sl_rpc_call *call)
{
    SlPb__ServerName name = sl_rpc_server_name(call->connection);
    SlAdmin__Location location = SL_ADMIN__LOCATION__INIT;
    SlAdmin__MetaLocation reply = SL_ADMIN__META_LOCATION__INIT;
    location.region = sl_rpc_region_info(call, &sl_meta_region);
    location.server = &name;
    location.sequence = -1;
    reply.location = &location;
    return location.region ? sl_admin_reply(call, &reply) : SL_NO_MEMORY;
}

/* Into room that the status has. HBase counts none of a disabled table's regions, not even as closed. */
static sl_status count_regions(sl_rpc_call *call, SlAdmin__Status *status, const char *table, size_t open)
{
    SlAdmin__TableRegionCounts *entry = sl_rpc_alloc(call, 1, sizeof *entry);
    SlAdmin__RegionCounts *counts = sl_rpc_alloc(call, 1, sizeof *counts);
    if (!entry || !counts)
        return SL_NO_MEMORY;
    sl_admin__table_region_counts__init(entry);
    sl_admin__region_counts__init(counts);
    counts->total = counts->open = (uint32_t)open;
    entry->counts = counts;
    entry->table = sl_rpc_table_name(call, table);
    status->tables[status->n_tables++] = entry;
    return entry->table ? SL_OK : SL_NO_MEMORY;
}

static sl_status count_regions_by_table(sl_rpc_call *call, SlAdmin__Status *out)
{
    sl_rpc_region *regions;
    size_t count;
    sl_status status = sl_rpc_list_regions(call, NULL, &regions, &count);
    if (status != SL_OK)
        return status;
    if (!(out->tables = sl_rpc_alloc(call, count + 1, sizeof(SlAdmin__TableRegionCounts *))))
        return SL_NO_MEMORY;
    status = count_regions(call, out, SL_META_TABLE, 1);
    for (size_t first = 0, i = 0; i < count && status == SL_OK; i++) {
        if (regions[i].end.size > 0)
            continue;
        status = count_regions(call, out, regions[i].table, regions[i].online ? i + 1 - first : 0);
        first = i + 1;
    }
    return status;
}

/* The other options ask for lists that are empty here. */
enum option {
    HBASE_VERSION = 0,
    CLUSTER_ID = 1,
    LIVE_SERVERS = 2,
    MASTER = 4,
    BALANCER_ON = 8,
    SERVER_NAMES = 10,
    REGION_COUNTS = 11,
    TASKS = 12,
};

static bool asks_for(const sl_rpc_call *call, enum option option)
{
    const SlAdmin__FindStatus *request = call->request;
    for (size_t i = 0; i < request->n_options; i++)
        if (request->options[i] == option)
            return true;
    return request->n_options == 0;
}

sl_status sl_serve_cluster_status(sl_rpc_call *call)
{
    SlPb__ServerName name = sl_rpc_server_name(call->connection);
    SlAdmin__Text version = SL_ADMIN__TEXT__INIT, id = SL_ADMIN__TEXT__INIT;
    version.value = IMITATED_VERSION;
    id.value = call->endpoint->cluster_id;
    SlAdmin__ServerLoad load = SL_ADMIN__SERVER_LOAD__INIT;
    SlAdmin__LiveServer live = SL_ADMIN__LIVE_SERVER__INIT;
    live.name = &name;
    live.load = &load;

    SlAdmin__Status cluster = SL_ADMIN__STATUS__INIT;
    cluster.version = asks_for(call, HBASE_VERSION) ? &version : NULL;
    cluster.cluster_id = asks_for(call, CLUSTER_ID) ? &id : NULL;
    cluster.live_server = asks_for(call, LIVE_SERVERS) || asks_for(call, TASKS) ? &live : NULL;
    cluster.master = asks_for(call, MASTER) ? &name : NULL;
    cluster.server = asks_for(call, SERVER_NAMES) ? &name : NULL;
    cluster.has_balancer_on = asks_for(call, BALANCER_ON);
    sl_view view;
    sl_status status = sl_view_begin(&view, call->endpoint->server, NULL, &call->error);
    cluster.balancer_on = status == SL_OK && view.switches[SL_SWITCH_BALANCER];
    if (sl_view_end(&view, status) == SL_OK && cluster.live_server)
        status = sl_read_region_loads(call, NULL, &load.loads, &load.n_loads);
    if (status == SL_OK && asks_for(call, REGION_COUNTS))
        status = count_regions_by_table(call, &cluster);
    SlAdmin__StatusReply reply = SL_ADMIN__STATUS_REPLY__INIT;
    reply.status = &cluster;
    return status == SL_OK ? sl_admin_reply(call, &reply) : status;
}
