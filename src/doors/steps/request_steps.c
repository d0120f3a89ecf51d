#include "src/doors/steps/request_steps.h"

#include "src/doors/steps/mutation_fields.h"
#include "src/doors/steps/ops.h"
#include "src/doors/steps/scan_fields.h"
#include "src/engine/server/faults.h"

static const char *const ops[SL_RESET_COUNTERS + 1] = {
    [SL_GET] = "get",
    [SL_MUTATE_ROW] = "mutate_row",
    [SL_BATCH] = "batch",
    [SL_SCAN_CALL] = "scan_call",
    [SL_CREATE_TABLE] = "create",
    [SL_ALTER_TABLE] = "alter",
    [SL_DISABLE_TABLE] = "disable",
    [SL_ENABLE_TABLE] = "enable",
    [SL_TRUNCATE_TABLE] = "truncate",
    [SL_TRUNCATE_REGION] = "truncate_region",
    [SL_DROP_TABLE] = "drop",
    [SL_FLUSH] = "flush",
    [SL_COMPACT] = "compact",
    [SL_MAJOR_COMPACT] = "major_compact",
    [SL_SPLIT] = "split",
    [SL_CLEAR_BLOCK_CACHE] = "clear_block_cache",
    [SL_SPLIT_AT] = "split",
    [SL_MERGE] = "merge",
    [SL_RUN_JANITOR] = "run_janitor",
    [SL_BULK_LOAD] = "bulk_load",
    [SL_MOVE_REGION] = "move",
    [SL_ASSIGN_REGION] = "assign",
    [SL_UNASSIGN_REGION] = "unassign",
    [SL_BALANCE] = "balance",
    [SL_START_SERVER] = "start_server",
    [SL_STOP_SERVER] = "stop_server",
    [SL_DECOMMISSION_SERVER] = "decommission",
    [SL_RECOMMISSION_SERVER] = "recommission",
    [SL_CLEAR_DEAD_SERVER] = "clear_dead_server",
    [SL_TAKE_SNAPSHOT] = "snapshot",
    [SL_CLONE_SNAPSHOT] = "clone_snapshot",
    [SL_RESTORE_SNAPSHOT] = "restore_snapshot",
    [SL_DELETE_SNAPSHOT] = "delete_snapshot",
    [SL_OPEN_SNAPSHOT] = "open_snapshot",
    [SL_CREATE_NAMESPACE] = "create_namespace",
    [SL_ALTER_NAMESPACE] = "alter_namespace",
    [SL_DROP_NAMESPACE] = "drop_namespace",
    [SL_SET_SWITCH] = "switch",
    [SL_SET_QUOTA] = "set_quota",
    [SL_ADMIT] = "admit",
    [SL_FREEZE_CLOCK] = "clock",
    [SL_ADVANCE_CLOCK] = "clock",
    [SL_RUN_CLOCK] = "clock",
    [SL_ARM_FAULT] = "fault",
    [SL_CLEAR_FAULTS] = "clear_faults",
    [SL_EXPIRE_SCANNERS] = "expire_scanners",
    [SL_RESET_SERVER_COUNTERS] = "counters",
    [SL_RESET_COUNTERS] = "counters",
};

static void set_text(sl_step_run *run, json_t *step, const char *key, const char *text)
{
    sl_answer_set(run, step, key, sl_text_json(run, text));
}

static void set_rows(sl_step_run *run, json_t *step, const char *key, const sl_bytes *rows, size_t count)
{
    json_t *list = sl_set_list(run, step, key);
    for (size_t i = 0; i < count; i++)
        sl_answer_append(run, list, sl_bytes_json(run, rows[i]));
}

static bool write_mutations(sl_step_run *run, json_t *step, const sl_request *request, int64_t max_cell_size)
{
    const sl_write_request *write = &request->write;
    bool sound = !write->condition || sl_builder_is_sound(write->condition->probe);
    for (size_t i = 0; i < write->count; i++)
        sound &= sl_builder_is_sound(write->mutations[i]);
    if (!sound)
        return false;
    if (request->kind == SL_MUTATE_ROW && write->count == 1 && !write->condition) {
        sl_write_mutation(run, step, write->mutations[0], max_cell_size);
        return true;
    }
    if (write->condition) {
        set_text(run, step, "op", "check_and_mutate");
        sl_answer_set(run, step, "if", sl_condition_json(run, write->condition));
    }
    json_t *list = sl_set_list(run, step, "mutations");
    for (size_t i = 0; i < write->count; i++) {
        json_t *fields = json_object();
        sl_write_mutation(run, fields, write->mutations[i], max_cell_size);
        sl_answer_append(run, list, fields);
    }
    return true;
}

/* `old` is the table's schema, for an alteration. */
static void write_schema(sl_step_run *run, json_t *step, const sl_schema *schema, const sl_schema *old)
{
    sl_set_schema(run, step, schema);
    if (schema->splits.count > 0)
        set_rows(run, step, "splits", schema->splits.items, schema->splits.count);
    if (!old)
        return;
    json_t *dropped = sl_set_list(run, step, "delete_families");
    for (size_t i = 0; i < old->families.count; i++)
        if (!sl_schema_find_family(schema, sl_text(old->families.items[i].name)))
            sl_answer_append(run, dropped, sl_bytes_json(run, sl_text(old->families.items[i].name)));
    sl_set_bool(run, step, "replace", true, false);
}

static void write_regions(sl_step_run *run, json_t *step, const sl_request *request)
{
    if (request->regions.only_one) {
        set_text(run, step, "op", "on_region");
        set_text(run, step, "action", ops[request->kind]);
        sl_set_bool(run, step, "later", request->regions.later, false);
        sl_set_bool(run, step, "direct", request->regions.direct, false);
    }
    if (request->regions.only_one || request->kind == SL_SPLIT_AT)
        sl_answer_set(run, step, "row", sl_bytes_json(run, request->regions.row));
    if (request->regions.families.count > 0)
        set_rows(run, step, "families", request->regions.families.items, request->regions.families.count);
}

static void write_files(sl_step_run *run, json_t *step, const sl_request *request)
{
    json_t *list = sl_set_list(run, step, "files");
    for (size_t i = 0; i < request->files.count; i++)
        sl_answer_append(run, list, sl_text_json(run, request->files.paths[i]));
}

/* The client may remember a region that has since been replaced by another with the same first row. */
static bool names_stale_region(const sl_table *table, const sl_scan_request *call)
{
    return table && call->scanner_id == 0 && call->region_id != 0 &&
           sl_table_region(table, call->region_start)->id != call->region_id;
}

/* The next four write the fields of one group of kinds. They return false if no step would make the request.
 */

static bool write_data_fields(sl_step_run *run, json_t *step, const sl_event *began)
{
    const sl_request *request = began->request;
    switch (request->kind) {
    case SL_GET:
        if (!sl_builder_is_sound(request->get.scan))
            return false;
        set_rows(run, step, "rows", &request->get.row, 1);
        sl_write_get_fields(run, step, request->get.scan);
        break;
    case SL_MUTATE_ROW:
    case SL_BATCH:
        return write_mutations(run, step, request, began->config->client.max_cell_size);
    case SL_SCAN_CALL:
        sl_write_scan_call(run, step, request->scan.request);
        sl_set_bool(run, step, "stale_region", names_stale_region(began->table, request->scan.request),
                    false);
        break;
    case SL_ADMIT:
        sl_answer_set(run, step, "row", sl_bytes_json(run, request->admission.row));
        sl_set_long(run, step, "reads", request->admission.demand.reads, 0);
        sl_set_long(run, step, "writes", request->admission.demand.writes, 0);
        sl_set_bool(run, step, "atomic", request->admission.demand.atomic, false);
        break;
    default:
        break;
    }
    return true;
}

static bool write_table_fields(sl_step_run *run, json_t *step, const sl_event *began)
{
    const sl_request *request = began->request;
    switch (request->kind) {
    case SL_CREATE_TABLE:
    case SL_ALTER_TABLE:
        if (!sl_builder_is_sound(request->schema))
            return false;
        write_schema(run, step, request->schema,
                     request->kind == SL_ALTER_TABLE && began->table ? began->table->config.schema : NULL);
        break;
    case SL_TRUNCATE_TABLE:
        sl_set_bool(run, step, "keep_splits", request->keep_splits, false);
        break;
    case SL_FLUSH:
    case SL_COMPACT:
    case SL_MAJOR_COMPACT:
    case SL_SPLIT:
    case SL_CLEAR_BLOCK_CACHE:
    case SL_SPLIT_AT:
        write_regions(run, step, request);
        sl_set_bool(run, step, "then_compact",
                    request->regions.then_compact && began->config->automatic_maintenance, false);
        break;
    case SL_TRUNCATE_REGION:
        sl_answer_set(run, step, "row", sl_bytes_json(run, request->regions.row));
        break;
    case SL_MERGE:
        sl_answer_set(run, step, "row", sl_bytes_json(run, request->merge.row));
        if (request->merge.count != 2)
            sl_answer_set(run, step, "count", json_integer(request->merge.count));
        sl_set_bool(run, step, "run_janitor", request->merge.run_janitor, true);
        break;
    case SL_BULK_LOAD:
        write_files(run, step, request);
        break;
    default:
        break;
    }
    return true;
}

static bool write_cluster_fields(sl_step_run *run, json_t *step, const sl_request *request)
{
    switch (request->kind) {
    case SL_MOVE_REGION:
    case SL_ASSIGN_REGION:
    case SL_UNASSIGN_REGION:
        sl_answer_set(run, step, "row", sl_bytes_json(run, request->placement.row));
        sl_set_long(run, step, "server", request->placement.server, SL_ANY_SERVER);
        break;
    case SL_BALANCE:
        sl_set_bool(run, step, "dry_run", request->balance.dry_run, false);
        break;
    case SL_START_SERVER:
    case SL_STOP_SERVER:
    case SL_DECOMMISSION_SERVER:
    case SL_RECOMMISSION_SERVER:
    case SL_CLEAR_DEAD_SERVER:
        sl_set_long(run, step, "server", request->member.server, SL_ANY_SERVER);
        sl_set_bool(run, step, "crash", request->member.crash, false);
        sl_set_bool(run, step, "offload", request->member.offload, false);
        break;
    case SL_TAKE_SNAPSHOT:
    case SL_CLONE_SNAPSHOT:
    case SL_RESTORE_SNAPSHOT:
    case SL_DELETE_SNAPSHOT:
    case SL_OPEN_SNAPSHOT:
        sl_write_snapshot_fields(run, step, &request->snapshot);
        break;
    case SL_CREATE_NAMESPACE:
    case SL_ALTER_NAMESPACE:
    case SL_DROP_NAMESPACE:
        set_text(run, step, "namespace", request->space.name);
        sl_set_bool(run, step, "replace", request->kind == SL_ALTER_NAMESPACE, false);
        if (request->kind != SL_DROP_NAMESPACE)
            sl_answer_set(run, step, "properties", sl_settings_json(run, &request->space.properties));
        break;
    case SL_SET_QUOTA:
        sl_write_quota_change(run, step, &request->quota);
        break;
    case SL_SET_SWITCH:
        set_text(run, step, "of", sl_switch_names.names[request->master_switch.which]);
        sl_answer_set(run, step, "on", json_boolean(request->master_switch.on));
        break;
    default:
        break;
    }
    return true;
}

static bool write_test_fields(sl_step_run *run, json_t *step, const sl_request *request)
{
    switch (request->kind) {
    case SL_FREEZE_CLOCK:
    case SL_ADVANCE_CLOCK:
        sl_answer_set(run, step, request->kind == SL_FREEZE_CLOCK ? "set" : "advance",
                      json_integer(request->time));
        return request->kind == SL_FREEZE_CLOCK || request->time != 0;
    case SL_RUN_CLOCK:
        sl_set_bool(run, step, "running", true, false);
        break;
    case SL_ARM_FAULT:
        if ((unsigned)request->fault.kind >= SL_FAULT_COUNT)
            return false;
        set_text(run, step, "kind", sl_fault_names.names[request->fault.kind]);
        sl_set_long(run, step, "call", request->fault.calls_to_go, 1);
        sl_set_bool(run, step, "always", request->fault.always, false);
        sl_set_long(run, step, "ms_per_cell", request->fault.ms_per_cell, 0);
        break;
    case SL_RESET_SERVER_COUNTERS:
    case SL_RESET_COUNTERS:
        sl_set_long(run, step, "server",
                    request->kind == SL_RESET_COUNTERS ? SL_ANY_SERVER : request->member.server,
                    SL_ANY_SERVER);
        sl_set_bool(run, step, "reset", true, false);
        break;
    default:
        break;
    }
    return true;
}

bool sl_request_to_step(sl_step_run *run, json_t *step, const sl_event *began)
{
    const sl_request *request = began->request;
    sl_request_kind kind = request->kind;
    if (!ops[kind])
        return false;
    set_text(run, step, "op", kind == SL_GET && request->get.existence_only ? "exists" : ops[kind]);
    if (request->table && !(kind == SL_SCAN_CALL && request->scan.request->scanner_id != 0))
        set_text(run, step, "table", request->table);
    const char *client = kind == SL_SCAN_CALL ? request->scan.request->client : request->client;
    if (client && strchr(client, '@') && (began->config->quotas.enabled || began->config->slow_log.enabled))
        set_text(run, step, "as", client);
    sl_set_bool(run, step, "admitted",
                (request->admitted || request->within_call) && began->config->quotas.enabled, false);
    if (kind < SL_CREATE_TABLE)
        return write_data_fields(run, step, began);
    if (kind < SL_MOVE_REGION)
        return write_table_fields(run, step, began);
    return kind < SL_FREEZE_CLOCK ? write_cluster_fields(run, step, request)
                                  : write_test_fields(run, step, request);
}

void sl_request_to_answer(sl_step_run *run, const sl_request *request)
{
    json_t *found = json_object_get(run->answer, "exists"); /* a step may ask for several rows */
    if (request->kind == SL_GET && request->get.existence_only)
        sl_answer_append(run, found ? found : sl_set_list(run, run->answer, "exists"),
                         json_boolean(request->get.exists));
    else if (request->kind == SL_GET)
        sl_answer_add_result(run, request->get.result);
    else if (request->kind == SL_SCAN_CALL)
        sl_answer_scan_call(run, request->scan.request, request->scan.reply);
    else if (request->kind == SL_CLEAR_BLOCK_CACHE)
        sl_answer_set(run, run->answer, "count", json_integer(request->regions.evicted));
    else if (request->kind == SL_RUN_JANITOR)
        sl_answer_set(run, run->answer, "count", json_integer(request->cleaned));
    else if (request->kind == SL_SET_SWITCH)
        sl_answer_set(run, run->answer, "was_on", json_boolean(request->master_switch.was_on));
    else if (request->kind == SL_MOVE_REGION || request->kind == SL_ASSIGN_REGION)
        sl_set_long(run, run->answer, "server", request->placement.server, SL_ANY_SERVER);
    else if (request->kind == SL_START_SERVER)
        sl_set_long(run, run->answer, "server", request->member.server, SL_ANY_SERVER);
    if (request->kind == SL_BALANCE) {
        sl_answer_set(run, run->answer, "ran", json_boolean(request->balance.ran));
        sl_answer_set(run, run->answer, "moves", json_integer((json_int_t)request->balance.moves));
    }
    if (request->kind != SL_MUTATE_ROW)
        return;
    if (request->write.condition)
        sl_answer_set(run, run->answer, "applied", json_boolean(request->write.applied));
    if (sl_result_count(request->write.result) > 0)
        sl_answer_add_result(run, request->write.result);
}
