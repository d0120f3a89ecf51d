#include "src/doors/rpc/admin/service.h"

sl_master_service *sl_master_of(sl_rpc_call *call)
{
    if (call->door->master)
        return call->door->master;
    sl_master_service *master = sl_alloc_zeroed(call->endpoint->memory, 1, sizeof *master);
    if (!master)
        (void)sl_out_of_memory(&call->error);
    return call->door->master = master;
}

void sl_master_service_free(sl_endpoint *endpoint, sl_master_service *service)
{
    sl_free(endpoint->memory, service);
}

/* The service is made first, so that no change is made and then reported as a failure. */
sl_status sl_admin_execute(sl_rpc_call *call, sl_request *request)
{
    return sl_master_of(call) ? sl_execute(call->endpoint->server, request, &call->error) : SL_NO_MEMORY;
}

sl_status sl_reply_flag(sl_rpc_call *call, bool value)
{
    SlAdmin__Flag flag = SL_ADMIN__FLAG__INIT;
    flag.value = value;
    return sl_admin_reply(call, &flag);
}

sl_status sl_reply_number(sl_rpc_call *call, uint64_t value)
{
    SlAdmin__Number number = SL_ADMIN__NUMBER__INIT;
    number.value = value;
    return sl_admin_reply(call, &number);
}

static sl_status say_yes(sl_rpc_call *call)
{
    return sl_reply_flag(call, true);
}

static sl_status say_no(sl_rpc_call *call)
{
    return sl_reply_flag(call, false);
}

/* For a list of what scanlab never has, and for work of which it never has any. */
static sl_status say_nothing(sl_rpc_call *call)
{
    return sl_admin_reply(call, NULL);
}

static sl_status say_simple_authentication(sl_rpc_call *call)
{
    return sl_reply_number(call, 0);
}

#define TAKES(message) &sl_admin__##message##__descriptor
#define TAKES_NOTHING &sl_pb__empty__descriptor

const sl_rpc_method sl_registry_methods[] = {
    {"GetClusterId", TAKES_NOTHING, sl_serve_cluster_id},
    {"GetActiveMaster", TAKES_NOTHING, sl_serve_server_name},
    {"GetBootstrapNodes", TAKES_NOTHING, sl_serve_server_name},
    {"GetMasters", TAKES_NOTHING, sl_serve_masters},
    {"GetMetaRegionLocations", TAKES_NOTHING, sl_serve_meta_location},
    {0},
};

const sl_rpc_method sl_master_methods[] = {
    {"IsMasterRunning", TAKES_NOTHING, say_yes},
    {"getProcedureResult", TAKES(number), sl_serve_procedure_result},
    {"ExecProcedure", TAKES(on_named_procedure), sl_serve_named_procedure},
    {"IsProcedureDone", TAKES(on_named_procedure), sl_serve_named_procedure_done},
    {"AbortProcedure", TAKES_NOTHING, say_no},

    {"CreateTable", TAKES(create_table), sl_serve_create_table},
    {"ModifyTable", TAKES(modify_table), sl_serve_modify_table},
    {"AddColumn", TAKES(on_family), sl_serve_add_family},
    {"ModifyColumn", TAKES(on_family), sl_serve_modify_family},
    {"DeleteColumn", TAKES(on_family_names), sl_serve_delete_family},
    {"DisableTable", TAKES(on_table), sl_serve_disable_table},
    {"EnableTable", TAKES(on_table), sl_serve_enable_table},
    {"truncateTable", TAKES(truncate_table), sl_serve_truncate_table},
    {"DeleteTable", TAKES(on_table), sl_serve_delete_table},

    {"GetTableDescriptors", TAKES(find_tables), sl_serve_tables},
    {"GetTableNames", TAKES(find_table_names), sl_serve_table_names},
    {"ListTableDescriptorsByNamespace", TAKES(on_space_name), sl_serve_tables_of_namespace},
    {"ListTableNamesByNamespace", TAKES(on_space_name), sl_serve_table_names_of_namespace},
    {"ListTableDescriptorsByState", TAKES(flag), sl_serve_tables_by_state},
    {"ListTableNamesByState", TAKES(flag), sl_serve_table_names_by_state},
    {"GetTableState", TAKES(on_table), sl_serve_table_state},
    {"GetSchemaAlterStatus", TAKES(on_table), sl_serve_alter_status},

    {"CreateNamespace", TAKES(on_space), sl_serve_create_namespace},
    {"ModifyNamespace", TAKES(on_space), sl_serve_modify_namespace},
    {"DeleteNamespace", TAKES(on_space_name), sl_serve_delete_namespace},
    {"GetNamespaceDescriptor", TAKES(on_space_name), sl_serve_namespace},
    {"ListNamespaceDescriptors", TAKES_NOTHING, sl_serve_namespaces},
    {"ListNamespaces", TAKES_NOTHING, sl_serve_namespace_names},

    {"FlushTable", TAKES(on_family_names), sl_serve_flush_table},
    {"SplitRegion", TAKES(split_region), sl_serve_split_region},
    {"MoveRegion", TAKES(on_region), sl_serve_move_region},
    {"AssignRegion", TAKES(on_region), sl_serve_assign_region},
    {"getLastMajorCompactionTimestamp", TAKES(on_table), sl_serve_table_compaction_time},
    {"getLastMajorCompactionTimestampForRegion", TAKES(on_region), sl_serve_region_compaction_time},

    {"Balance", TAKES(balance), sl_serve_balance},
    {"IsBalancerEnabled", TAKES_NOTHING, sl_serve_balancer},
    {"SetBalancerRunning", TAKES(flag), sl_serve_set_balancer},
    {"IsNormalizerEnabled", TAKES_NOTHING, sl_serve_normalizer},
    {"SetNormalizerRunning", TAKES(flag), sl_serve_set_normalizer},
    {"IsCatalogJanitorEnabled", TAKES_NOTHING, sl_serve_janitor},
    {"EnableCatalogJanitor", TAKES(flag), sl_serve_set_janitor},
    {"RunCatalogScan", TAKES_NOTHING, say_nothing},
    {"IsCleanerChoreEnabled", TAKES_NOTHING, sl_serve_cleaner},
    {"SetCleanerChoreRunning", TAKES(flag), sl_serve_set_cleaner},
    {"IsSplitOrMergeEnabled", TAKES(number), sl_serve_split_or_merge},
    {"SetSplitOrMergeEnabled", TAKES(set_split_or_merge), sl_serve_set_split_or_merge},

    {"GetClusterStatus", TAKES(find_status), sl_serve_cluster_status},
    {"getSecurityCapabilities", TAKES_NOTHING, say_simple_authentication},
    {"IsMasterInMaintenanceMode", TAKES_NOTHING, say_no},
    {"GetCompletedSnapshots", TAKES_NOTHING, say_nothing},
    {"GetLocks", TAKES_NOTHING, say_nothing},
    {"ListDecommissionedRegionServers", TAKES_NOTHING, say_nothing},
    {"ListReplicationPeers", TAKES_NOTHING, say_nothing},
    {0},
};

const sl_rpc_method sl_admin_methods[] = {
    {"GetServerInfo", TAKES_NOTHING, sl_serve_server_info},
    {"GetOnlineRegion", TAKES_NOTHING, sl_serve_online_regions},
    {"GetRegionInfo", TAKES(on_region), sl_serve_region_info},
    {"GetRegionLoad", TAKES(find_loads), sl_serve_region_loads},
    {"FlushRegion", TAKES(flush_region), sl_serve_flush_region},
    {"CompactRegion", TAKES(compact_region), sl_serve_compact_region},
    {"CompactionSwitch", TAKES(flag), sl_serve_set_compactions},
    {"ClearCompactionQueues", TAKES_NOTHING, say_nothing},
    {"ClearRegionBlockCache", TAKES(on_regions), sl_serve_clear_block_cache},
    {"RollWALWriter", TAKES_NOTHING, say_nothing},
    {0},
};
