/* The one way into the engine. */
#include <inttypes.h>

#include "src/engine/cluster/quota_table.h"
#include "src/engine/cluster/state.h"
#include "src/engine/schema/names.h"
#include "src/engine/server/faults.h"

/* The state that a request's table must be in. Those for cells check it after the client's own checks. */
static const struct {
    bool table;
    sl_table_state state;
} needs[SL_RESET_COUNTERS + 1] = {
    [SL_MERGE] = {true, SL_ENABLED},
    [SL_LOCATE] = {true, SL_ENABLED},
    [SL_ADMIT] = {true, SL_ENABLED},
    [SL_DISABLE_TABLE] = {true, SL_ENABLED},
    [SL_ENABLE_TABLE] = {true, SL_DISABLED},
    [SL_TRUNCATE_TABLE] = {true, SL_DISABLED},
    [SL_DROP_TABLE] = {true, SL_DISABLED},
    [SL_FLUSH] = {true, SL_ENABLED},
    [SL_COMPACT] = {true, SL_ANY_STATE},
    [SL_MAJOR_COMPACT] = {true, SL_ANY_STATE},
    [SL_SPLIT] = {true, SL_ENABLED},
    [SL_SPLIT_AT] = {true, SL_ENABLED},
    [SL_TRUNCATE_REGION] = {true, SL_ENABLED},
    [SL_BULK_LOAD] = {true, SL_ANY_STATE},
    [SL_CLEAR_BLOCK_CACHE] = {true, SL_ANY_STATE},
    [SL_MOVE_REGION] = {true, SL_ANY_STATE},
    [SL_ASSIGN_REGION] = {true, SL_ANY_STATE},
    [SL_UNASSIGN_REGION] = {true, SL_ANY_STATE},
    [SL_ARM_FAULT] = {true, SL_ANY_STATE},
    [SL_CLEAR_FAULTS] = {true, SL_ANY_STATE},
};

static sl_status reset_counters(sl_server *server, const sl_call *call, sl_error *err)
{
    if (call->table_name && !call->table)
        return sl_call_check_table(call, SL_ANY_STATE, err);
    if (call->table)
        sl_ledger_reset(&call->table->ledger);
    else
        sl_reset_server_counters(call->servers, SL_ANY_SERVER);
    for (size_t i = 0; !call->table && i < server->catalog.tables.count; i++)
        sl_ledger_reset(&server->catalog.tables.items[i]->ledger);
    return SL_OK;
}

static sl_status admit(sl_call *call, const sl_request *request, sl_error *err)
{
    if (!call->quotas || !call->table)
        return SL_OK;
    const sl_region *region = sl_table_region(call->table, request->admission.row);
    sl_status status = sl_admit(call, region, request->admission.demand, err);
    if (status == SL_OK)
        sl_pay_for_read(call, 0, 0, 0);
    return status;
}

static sl_status drop_table(sl_server *server, sl_call *call, sl_error *err)
{
    sl_quota_owner owner = {.table = sl_text(sl_table_short_name(call->table_name))};
    sl_status status = sl_handle_drop(server, call, err);
    return status == SL_OK ? sl_drop_quota(server, owner, err) : status;
}

static sl_status change_namespace(sl_server *server, const sl_request *request, sl_error *err)
{
    sl_status status = sl_handle_namespace(&server->catalog, request, err);
    return status == SL_OK && request->kind == SL_DROP_NAMESPACE
               ? sl_drop_quota(server, (sl_quota_owner){.space = sl_text(request->space.name)}, err)
               : status;
}

static sl_status set_switch(sl_server *server, const sl_call *call, sl_request *request)
{
    sl_switch which = request->master_switch.which;
    request->master_switch.was_on = server->switches[which];
    server->switches[which] = request->master_switch.on;
    server->switches[SL_SWITCH_THROTTLE] &= server->config.quotas.enabled;
    if (which == SL_SWITCH_SNAPSHOT_CLEANER)
        sl_clean_snapshots(server, call->now); /* turning it on starts a run */
    return SL_OK;
}

static sl_status freeze_clock(sl_server *server, int64_t time, sl_error *err)
{
    if (time < 0 || time > SL_END_OF_TIME)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "the clock cannot stand at %" PRId64, time);
    sl_clock_stop_at(&server->clock, time);
    return SL_OK;
}

static sl_status advance_clock(sl_server *server, sl_call *call, int64_t by, sl_error *err)
{
    if (by < -call->now || by > SL_END_OF_TIME - call->now)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "the clock cannot move by %" PRId64 " ms", by);
    server->clock.now += by;
    sl_age_orphaned_scanners(call, by);
    return SL_OK;
}

static sl_status dispatch(sl_server *server, sl_call *call, sl_request *request, sl_error *err)
{
    switch (request->kind) {
    case SL_GET:
        return sl_call_get(call, &request->get, err);
    case SL_MUTATE_ROW:
        return sl_call_mutate_row(call, &request->write, err);
    case SL_BATCH:
        return sl_call_batch(call, &request->write, err);
    case SL_SCAN_CALL:
        return sl_call_scan(call, request->scan.request, request->scan.reply, err);
    case SL_LOCATE:
        return sl_handle_locate(call->table, request, err);
    case SL_ADMIT:
        return admit(call, request, err);
    case SL_SET_QUOTA:
        return sl_handle_set_quota(server, request->quota, err);
    case SL_CREATE_TABLE:
        return sl_handle_create(server, request->schema, err);
    case SL_ALTER_TABLE:
        return sl_handle_alter(server, call, request->schema, err);
    case SL_DISABLE_TABLE:
    case SL_ENABLE_TABLE:
        return sl_handle_enable(server, call, request->kind == SL_ENABLE_TABLE, err);
    case SL_TRUNCATE_TABLE:
        return sl_handle_truncate(server, call->table, request->keep_splits, err);
    case SL_TRUNCATE_REGION:
        return sl_handle_truncate_region(server, call, request->regions.row, err);
    case SL_DROP_TABLE:
        return drop_table(server, call, err);
    case SL_FLUSH:
    case SL_COMPACT:
    case SL_MAJOR_COMPACT:
    case SL_CLEAR_BLOCK_CACHE:
        return sl_handle_upkeep(server, call, request, err);
    case SL_SPLIT:
    case SL_SPLIT_AT:
        return sl_handle_split(server, call, request, err);
    case SL_MERGE:
        return sl_handle_merge(server, call, request, err);
    case SL_RUN_JANITOR:
        return sl_run_janitor(server, &request->cleaned, err);
    case SL_BULK_LOAD:
        return sl_handle_bulk_load(call, request, err);
    case SL_MOVE_REGION:
    case SL_ASSIGN_REGION:
    case SL_UNASSIGN_REGION:
        return sl_handle_placement(server, call, request, err);
    case SL_BALANCE:
        return sl_handle_balance(server, call, request, err);
    case SL_START_SERVER:
    case SL_STOP_SERVER:
    case SL_DECOMMISSION_SERVER:
    case SL_RECOMMISSION_SERVER:
    case SL_CLEAR_DEAD_SERVER:
    case SL_RESET_SERVER_COUNTERS:
        return sl_handle_membership(server, call, request, err);
    case SL_TAKE_SNAPSHOT:
        return sl_handle_take_snapshot(server, call, &request->snapshot, err);
    case SL_CLONE_SNAPSHOT:
        return sl_handle_clone_snapshot(server, call, request->snapshot.name, request->table, err);
    case SL_RESTORE_SNAPSHOT:
        return sl_handle_restore_snapshot(server, call, request->snapshot.name, err);
    case SL_DELETE_SNAPSHOT:
        return sl_handle_delete_snapshot(server, request->snapshot.name, err);
    case SL_OPEN_SNAPSHOT:
        return sl_handle_open_snapshot(server, &request->snapshot, err);
    case SL_CREATE_NAMESPACE:
    case SL_ALTER_NAMESPACE:
    case SL_DROP_NAMESPACE:
        return change_namespace(server, request, err);
    case SL_SET_SWITCH:
        return set_switch(server, call, request);
    case SL_FREEZE_CLOCK:
        return freeze_clock(server, request->time, err);
    case SL_ADVANCE_CLOCK:
        return advance_clock(server, call, request->time, err);
    case SL_RUN_CLOCK:
        sl_clock_resume(&server->clock);
        return SL_OK;
    case SL_ARM_FAULT:
        return sl_faults_arm(call, request->fault, err);
    case SL_CLEAR_FAULTS:
        if (call->table)
            call->table->faults.count = 0;
        return SL_OK;
    case SL_EXPIRE_SCANNERS:
        sl_drop_scanners(call->servers, SL_ANY_SERVER);
        return SL_OK;
    default:
        return reset_counters(server, call, err);
    }
}

/* Nobody but the cluster changes hbase:meta. SL_END for what HBase takes, and has nothing to do here. */
static sl_status check_meta_request(sl_request_kind kind, sl_error *err)
{
    switch (kind) {
    case SL_GET:
    case SL_SCAN_CALL:
    case SL_LOCATE:
    case SL_RESET_COUNTERS:
        return SL_OK;
    case SL_FLUSH:
    case SL_COMPACT:
    case SL_MAJOR_COMPACT:
    case SL_CLEAR_BLOCK_CACHE:
    case SL_ADMIT:
        return SL_END;
    case SL_TAKE_SNAPSHOT:
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "System table snapshots are not allowed");
    case SL_CLONE_SNAPSHOT:
    case SL_CREATE_TABLE:
        return sl_fail(err, SL_TABLE_EXISTS, "table " SL_META_TABLE " already exists");
    case SL_DISABLE_TABLE:
        return sl_fail(err, SL_CONSTRAINT, SL_META_TABLE " cannot be disabled");
    case SL_ENABLE_TABLE:
    case SL_TRUNCATE_TABLE:
    case SL_DROP_TABLE:
        return sl_fail(err, SL_TABLE_NOT_DISABLED, SL_META_TABLE " is enabled, and cannot be disabled");
    case SL_SPLIT:
    case SL_SPLIT_AT:
        return sl_fail(err, SL_DO_NOT_RETRY, SL_META_TABLE " cannot be split");
    case SL_MERGE:
        return sl_fail(err, SL_MERGE_REGION, SL_META_TABLE " has only one region");
    default:
        return sl_fail(err, SL_UNSUPPORTED,
                       "scanlab does not support altering " SL_META_TABLE ", or writing to it");
    }
}

/* For the requests that change which regions or files there are. */
static sl_status check_regions_are_open(const sl_table *table, const sl_request *request, sl_error *err)
{
    sl_request_kind kind = request->kind;
    if (kind != SL_SPLIT && kind != SL_SPLIT_AT && kind != SL_BULK_LOAD)
        return SL_OK;
    bool only_one = kind == SL_SPLIT_AT || (kind == SL_SPLIT && request->regions.only_one);
    size_t first = only_one ? sl_table_locate(table, request->regions.row) : 0;
    for (size_t i = first; table->enabled && i < (only_one ? first + 1 : table->regions.count); i++)
        if (table->regions.items[i]->assignment != SL_ASSIGNED)
            return sl_fail(err, kind == SL_BULK_LOAD ? SL_NOT_SERVING_REGION : SL_DO_NOT_RETRY_REGION,
                           "%s is not OPEN", sl_show(table->regions.items[i]->name).text);
    return SL_OK;
}

static void name_client(sl_server *server, sl_call *call, const sl_request *request)
{
    const char *own = request->kind == SL_SCAN_CALL ? request->scan.request->client : request->client;
    call->client = own && *own ? own : server->acts_for;
    call->admitted = request->admitted;
    if (server->switches[SL_SWITCH_THROTTLE] && !request->within_call)
        call->quotas = &server->quotas;
}

static sl_status run(sl_server *server, sl_request *request, bool on_meta, sl_error *err)
{
    if (on_meta && request->kind >= SL_MOVE_REGION && request->kind <= SL_UNASSIGN_REGION)
        return sl_handle_meta_placement(server, request, err);
    if (!on_meta)
        sl_announce(&server->listeners, SL_REQUEST_BEGAN, .request = request, .config = &server->config,
                    .table = request->table ? sl_catalog_table(&server->catalog, request->table) : NULL,
                    .replayable = server->clock.replayable);
    sl_call call;
    sl_status status = on_meta ? check_meta_request(request->kind, err) : SL_OK;
    if (status == SL_OK)
        status = sl_begin_call(server, &call, on_meta ? SL_META_TABLE : request->table, err);
    if (status != SL_OK)
        return status == SL_END ? SL_OK : status;
    if (!on_meta)
        name_client(server, &call, request);
    sl_run_janitor_if_due(server, call.now);
    sl_clean_snapshots_if_due(server, call.now);
    if (needs[request->kind].table)
        status = sl_call_check_table(&call, needs[request->kind].state, err);
    if (status == SL_OK && call.table)
        status = check_regions_are_open(call.table, request, err);
    if (status == SL_OK && call.table && call.table->lost_file && request->kind != SL_DISABLE_TABLE &&
        request->kind != SL_DROP_TABLE)
        status =
            sl_fail(err, SL_CORRUPT_SNAPSHOT,
                    "table %s was cloned from a snapshot whose folder has gone or changed. Put it back and "
                    "start again, or drop the table. It needs %s",
                    call.table->config.schema->table, call.table->lost_file->path);
    if (status == SL_OK)
        status = dispatch(server, &call, request, err);
    if (call.spent_ms > 0)
        sl_clock_spend(&server->clock, call.spent_ms);
    if (request->within_call)
        call.counts.of[SL_RPC_CALLS] = 0;
    sl_call_end(&call);
    if (server->config.automatic_maintenance && !on_meta)
        sl_run_due_maintenance(server, &call);
    sl_announce(call.setup->listeners, SL_REQUEST_ENDED, .request = request, .call = &call, .status = status,
                .err = err);
    return status;
}

sl_status sl_execute(sl_server *server, sl_request *request, sl_error *err)
{
    sl_error failure; /* the listeners get the message even if the caller does not want it */
    bool on_meta =
        sl_is_meta_table(request->table) ||
        (request->kind == SL_SCAN_CALL && request->scan.request->scanner_id >= SL_FIRST_META_SCANNER);
    sl_status status = sl_enter(server, &failure);
    if (status == SL_OK) {
        status = run(server, request, on_meta, &failure);
        sl_leave(server);
    }
    if (status != SL_OK && err)
        *err = failure;
    return status;
}
