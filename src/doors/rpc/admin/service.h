/* What the methods of the registry, the master and the region server's administration share. */
#ifndef SRC_DOORS_RPC_ADMIN_SERVICE_H
#define SRC_DOORS_RPC_ADMIN_SERVICE_H

#include "src/doors/rpc/admin/cluster.pb-c.h"
#include "src/doors/rpc/regions.h"

enum {
    SL_KEPT_FAILURES = 16,
};

typedef struct sl_master_service {
    uint64_t procedures, failures; /* so far */
    struct sl_failed_procedure {
        uint64_t id;
        sl_error error;
    } recent[SL_KEPT_FAILURES];
} sl_master_service;

/* NULL means that memory has run out, which the call's `error` then says. */
sl_master_service *sl_master_of(sl_rpc_call *call);

sl_status sl_admin_execute(sl_rpc_call *call, sl_request *request);

static inline sl_status sl_admin_reply(sl_rpc_call *call, const void *response)
{
    return sl_rpc_reply(call, response, (sl_bytes){0});
}

sl_status sl_reply_flag(sl_rpc_call *call, bool value);
sl_status sl_reply_number(sl_rpc_call *call, uint64_t value);

/* A procedure has ended by the time that its id is handed out. Like HBase's, some refuse the call itself, and
 * others start and then fail. `outcome`'s message is in the call's `error`. */
sl_status sl_start_or_refuse_procedure(sl_rpc_call *call, sl_status outcome);
sl_status sl_start_procedure(sl_rpc_call *call, sl_status outcome);

/* Flushes or compacts these families, or with none all, of a table or of its one region that starts at
 * `*start`. */
sl_status sl_maintain(sl_rpc_call *call, sl_request_kind kind, const char *table, const sl_bytes *start,
                      const ProtobufCBinaryData *families, size_t count);

/* Of one table or with NULL of all, hbase:meta among them. */
sl_status sl_list_online_regions(sl_rpc_call *call, const char *table, sl_rpc_region **out, size_t *count);
sl_status sl_read_region_loads(sl_rpc_call *call, const char *table, SlAdmin__RegionLoad ***out,
                               size_t *count);

typedef sl_status sl_serve(sl_rpc_call *call);

/* cluster.c */
sl_serve sl_serve_cluster_id, sl_serve_server_name, sl_serve_server_info, sl_serve_masters,
    sl_serve_meta_location, sl_serve_cluster_status;

/* listings.c */
sl_serve sl_serve_tables, sl_serve_table_names, sl_serve_tables_of_namespace,
    sl_serve_table_names_of_namespace, sl_serve_tables_by_state, sl_serve_table_names_by_state,
    sl_serve_table_state, sl_serve_alter_status;

/* loads.c */
sl_serve sl_serve_region_loads, sl_serve_table_compaction_time, sl_serve_region_compaction_time,
    sl_serve_online_regions, sl_serve_region_info;

/* maintenance.c */
sl_serve sl_serve_flush_table, sl_serve_flush_region, sl_serve_compact_region, sl_serve_split_region,
    sl_serve_move_region, sl_serve_assign_region, sl_serve_clear_block_cache;

/* namespaces.c */
sl_serve sl_serve_create_namespace, sl_serve_modify_namespace, sl_serve_delete_namespace, sl_serve_namespace,
    sl_serve_namespaces, sl_serve_namespace_names;

/* procedures.c */
sl_serve sl_serve_procedure_result, sl_serve_named_procedure, sl_serve_named_procedure_done;

/* switches.c */
sl_serve sl_serve_balance, sl_serve_balancer, sl_serve_set_balancer, sl_serve_normalizer,
    sl_serve_set_normalizer, sl_serve_janitor, sl_serve_set_janitor, sl_serve_cleaner, sl_serve_set_cleaner,
    sl_serve_split_or_merge, sl_serve_set_split_or_merge, sl_serve_set_compactions;

/* tables.c */
sl_serve sl_serve_create_table, sl_serve_modify_table, sl_serve_add_family, sl_serve_modify_family,
    sl_serve_delete_family, sl_serve_disable_table, sl_serve_enable_table, sl_serve_truncate_table,
    sl_serve_delete_table;

#endif
