/* The one way into the engine. */
#include <inttypes.h>

#include "src/engine/cluster/state.h"
#include "src/engine/server/faults.h"

static sl_status serve_cells(sl_server *server, sl_call *call, sl_request *request, sl_error *err)
{
    (void)server;
    switch (request->kind) {
    case SL_GET:
        return sl_call_get(call, &request->get, err);
    case SL_MUTATE_ROW:
        return sl_call_mutate_row(call, &request->write, err);
    case SL_BATCH:
        return sl_call_batch(call, &request->write, err);
    default:
        return sl_call_scan(call, request->scan.request, request->scan.reply, err);
    }
}

static sl_status reset_counters(sl_server *server, const sl_call *call, sl_error *err)
{
    if (call->table_name && !call->table)
        return sl_call_check_table(call, SL_ANY_STATE, err);
    sl_ledger_reset(call->table ? &call->table->ledger : sl_region_server_ledger(call->server));
    for (size_t i = 0; !call->table && i < server->catalog.tables.count; i++)
        sl_ledger_reset(&server->catalog.tables.items[i]->ledger);
    return SL_OK;
}

static sl_status control(sl_server *server, sl_call *call, sl_request *request, sl_error *err)
{
    int64_t time = request->time;
    switch (request->kind) {
    case SL_SET_SWITCH:
        request->master_switch.was_on = server->switches[request->master_switch.which];
        server->switches[request->master_switch.which] = request->master_switch.on;
        return SL_OK;
    case SL_FREEZE_CLOCK:
        if (time < 0 || time > SL_END_OF_TIME)
            return sl_fail(err, SL_ILLEGAL_ARGUMENT, "the clock cannot stand at %" PRId64, time);
        sl_clock_stop_at(&server->clock, time);
        return SL_OK;
    case SL_ADVANCE_CLOCK:
        if (time < -call->now || time > SL_END_OF_TIME - call->now)
            return sl_fail(err, SL_ILLEGAL_ARGUMENT, "the clock cannot move by %" PRId64 " ms", time);
        server->clock.now += time;
        sl_age_orphaned_scanners(call, time);
        return SL_OK;
    case SL_RUN_CLOCK:
        sl_clock_resume(&server->clock);
        return SL_OK;
    case SL_ARM_FAULT:
        return sl_faults_arm(call, request->fault, err);
    case SL_CLEAR_FAULTS:
        call->table->faults.count = 0;
        return SL_OK;
    case SL_EXPIRE_SCANNERS:
        sl_drop_scanners(call->server);
        return SL_OK;
    default:
        return reset_counters(server, call, err);
    }
}

static const struct {
    sl_handler *handle;
    bool needs_table; /* in `state`. The requests for cells check later, after the client's own checks. */
    sl_table_state state;
} kinds[] = {
    [SL_GET] = {.handle = serve_cells},
    [SL_MUTATE_ROW] = {.handle = serve_cells},
    [SL_BATCH] = {.handle = serve_cells},
    [SL_SCAN_CALL] = {.handle = serve_cells},
    [SL_LOCATE] = {sl_handle_locate, true, SL_ENABLED},
    [SL_CREATE_TABLE] = {.handle = sl_handle_create},
    [SL_ALTER_TABLE] = {.handle = sl_handle_alter},
    [SL_DISABLE_TABLE] = {sl_handle_disable, true, SL_ENABLED},
    [SL_ENABLE_TABLE] = {sl_handle_enable, true, SL_DISABLED},
    [SL_TRUNCATE_TABLE] = {sl_handle_truncate, true, SL_DISABLED},
    [SL_DROP_TABLE] = {sl_handle_drop, true, SL_DISABLED},
    [SL_FLUSH] = {sl_handle_flush_or_compact, true, SL_ENABLED},
    [SL_COMPACT] = {sl_handle_flush_or_compact, true, SL_ANY_STATE},
    [SL_MAJOR_COMPACT] = {sl_handle_flush_or_compact, true, SL_ANY_STATE},
    [SL_SPLIT] = {sl_handle_split, true, SL_ENABLED},
    [SL_CLEAR_BLOCK_CACHE] = {sl_handle_clear_block_cache, true, SL_ANY_STATE},
    [SL_SPLIT_AT] = {sl_handle_split_at, true, SL_ENABLED},
    [SL_BULK_LOAD] = {sl_handle_bulk_load, true, SL_ANY_STATE},
    [SL_CREATE_NAMESPACE] = {.handle = sl_handle_create_namespace},
    [SL_ALTER_NAMESPACE] = {.handle = sl_handle_alter_namespace},
    [SL_DROP_NAMESPACE] = {.handle = sl_handle_drop_namespace},
    [SL_SET_SWITCH] = {.handle = control},
    [SL_FREEZE_CLOCK] = {.handle = control},
    [SL_ADVANCE_CLOCK] = {.handle = control},
    [SL_RUN_CLOCK] = {.handle = control},
    [SL_ARM_FAULT] = {control, true, SL_ANY_STATE},
    [SL_CLEAR_FAULTS] = {control, true, SL_ANY_STATE},
    [SL_EXPIRE_SCANNERS] = {.handle = control},
    [SL_RESET_COUNTERS] = {.handle = control},
};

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
        return SL_END;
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
    default:
        return sl_fail(err, SL_UNSUPPORTED,
                       "scanlab does not support altering " SL_META_TABLE ", or writing to it");
    }
}

static sl_status run(sl_server *server, sl_call *call, sl_request *request, sl_error *err)
{
    sl_status status = SL_OK;
    if (kinds[request->kind].needs_table)
        status = sl_call_check_table(call, kinds[request->kind].state, err);
    if (status == SL_OK)
        status = kinds[request->kind].handle(server, call, request, err);
    sl_clock_spend(&server->clock, call->spent_ms);
    sl_call_end(call);
    return status;
}

static sl_status run_on_meta(sl_server *server, sl_request *request, sl_error *err)
{
    sl_call call;
    sl_status status = check_meta_request(request->kind, err);
    if (status == SL_OK)
        status = sl_begin_call(server, &call, SL_META_TABLE, err);
    return status == SL_OK ? run(server, &call, request, err) : status == SL_END ? SL_OK : status;
}

static sl_status run_and_announce(sl_server *server, sl_request *request, sl_error *err)
{
    sl_announce(&server->listeners, SL_REQUEST_BEGAN, .request = request, .config = &server->config,
                .table = request->table ? sl_catalog_table(&server->catalog, request->table) : NULL,
                .wall_time = &server->clock.held_wall_time);
    sl_call call;
    sl_begin_call(server, &call, request->table, err);
    sl_status status = run(server, &call, request, err);
    sl_announce(&server->listeners, SL_REQUEST_ENDED, .request = request, .call = &call, .status = status,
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
        status = (on_meta ? run_on_meta : run_and_announce)(server, request, &failure);
        sl_leave(server);
    }
    if (status != SL_OK && err)
        *err = failure;
    return status;
}
