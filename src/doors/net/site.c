#include "src/doors/net/site.h"

#include "src/doors/net/recorder.h"
#include "src/doors/steps/call_ops.h"
#include "src/doors/steps/mutation_fields.h"
#include "src/doors/steps/scan_fields.h"
#include "src/doors/steps/step.h"

static sl_status read_limits(sl_site *site, sl_error *err)
{
    sl_call call;
    sl_status status = sl_call_begin(&call, site->server, err);
    if (status != SL_OK)
        return status;
    site->max_request_size = (size_t)site->server->config.max_request_size;
    int64_t timeout_ms = site->server->config.client.rpc_timeout_ms;
    site->stall_ms = timeout_ms > 0 ? timeout_ms : INT32_MAX;
    return sl_call_end(&call, SL_OK);
}

sl_status sl_site_init(sl_site *site, sl_server *server, sl_error *err)
{
    *site = (sl_site){.server = server,
                      .start_code = SL_START_OF_TIME,
                      .cluster_id = "5ca91ab0-0000-4000-8000-000000000000"};
    return read_limits(site, err);
}

sl_status sl_site_step(sl_site *site, json_t *step, json_t **answer, sl_error *err)
{
    json_t *answered = NULL;
    sl_record_before_step(site, step);
    sl_status status = step ? sl_run_step(site->server, step, &answered, err) : sl_out_of_memory(err);
    sl_record_step(site, step, answered);
    if (status == SL_OK && json_object_get(step, "config"))
        read_limits(site, NULL);
    json_decref(step);
    if (answer)
        *answer = answered;
    else
        json_decref(answered);
    return status;
}

/* A request with a mistake in it never reaches the engine, and is not recorded. */
static sl_entry *begin_get(sl_site *site, const char *op, const char *table, sl_bytes row,
                           const sl_scan *scan)
{
    sl_entry *entry = sl_request_is_sound(scan) ? sl_entry_begin(site, op, table) : NULL;
    if (entry) {
        sl_answer_set(&entry->run, entry->step, "rows", json_pack("[o]", sl_bytes_json(&entry->run, row)));
        sl_write_get_fields(&entry->run, entry->step, scan);
    }
    return entry;
}

sl_status sl_site_get(sl_site *site, const char *table, sl_bytes row, const sl_scan *scan, sl_result **out,
                      sl_error *err)
{
    sl_error failure;
    sl_entry *entry = begin_get(site, "get", table, row, scan);
    sl_status status = sl_get(site->server, table, row, scan, out, &failure);
    if (entry)
        sl_answer_add_result(&entry->run, *out);
    return sl_entry_end(site, status, &failure, err);
}

sl_status sl_site_exists(sl_site *site, const char *table, sl_bytes row, const sl_scan *scan, bool *exists,
                         sl_error *err)
{
    sl_error failure;
    sl_entry *entry = begin_get(site, "exists", table, row, scan);
    sl_status status = sl_exists(site->server, table, row, scan, exists, &failure);
    if (entry)
        sl_answer_set(&entry->run, entry->run.answer, "exists", json_pack("[b]", *exists));
    return sl_entry_end(site, status, &failure, err);
}

/* With no op, the one mutation is the step. */
static sl_entry *begin_write(sl_site *site, const char *op, const char *table, const sl_condition *condition,
                             sl_mutation *const *mutations, size_t count)
{
    bool sound = site->recorder && (!condition || sl_request_is_sound(condition->probe));
    for (size_t i = 0; sound && i < count; i++)
        sound = sl_request_is_sound(mutations[i]);
    sl_entry *entry = sound ? sl_entry_begin(site, op ? op : "", table) : NULL;
    if (!entry)
        return NULL;
    sl_step_run *run = &entry->run;
    if (!op) {
        sl_write_mutation(run, entry->step, mutations[0]);
        return entry;
    }
    if (condition)
        sl_answer_set(run, entry->step, "if", sl_condition_json(run, condition));
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *fields = json_object();
        sl_write_mutation(run, fields, mutations[i]);
        sl_answer_append(run, list, fields);
    }
    sl_answer_set(run, entry->step, "mutations", list);
    return entry;
}

sl_status sl_site_mutate_row(sl_site *site, const char *table, const sl_condition *condition,
                             sl_mutation *const *mutations, size_t count, bool *applied, sl_result **result,
                             sl_error *err)
{
    sl_error failure;
    const char *op = condition ? "check_and_mutate" : count == 1 ? NULL : "mutate_row";
    sl_entry *entry = begin_write(site, op, table, condition, mutations, count);
    sl_result *unwanted = NULL;
    result = result || !entry ? result : &unwanted;
    bool held = true;
    sl_status status = condition ? sl_check_and_mutate(site->server, table, condition, mutations, count,
                                                       &held, result, &failure)
                                 : sl_mutate_row(site->server, table, mutations, count, result, &failure);
    if (applied)
        *applied = held && status == SL_OK;
    if (entry && condition)
        sl_answer_set(&entry->run, entry->run.answer, "applied", json_boolean(held));
    if (entry && sl_result_count(*result) > 0)
        sl_answer_add_result(&entry->run, *result);
    sl_result_free(unwanted);
    return sl_entry_end(site, status, &failure, err);
}

sl_status sl_site_mutate_batch(sl_site *site, const char *table, sl_mutation *const *mutations, size_t count,
                               sl_status *statuses, sl_error *err)
{
    sl_error failure;
    begin_write(site, "batch", table, NULL, mutations, count);
    return sl_entry_end(site, sl_mutate_batch(site->server, table, mutations, count, statuses, &failure),
                        &failure, err);
}

sl_status sl_site_scan(sl_site *site, const sl_scan_request *request, sl_scan_reply *reply, sl_error *err)
{
    sl_error failure;
    sl_entry *entry = sl_entry_begin(site, "scan_call", request->scanner_id == 0 ? request->table : NULL);
    if (entry)
        sl_write_scan_call(&entry->run, entry->step, request);
    sl_status status = sl_server_scan(site->server, request, reply, &failure);
    if (entry && status == SL_OK)
        sl_answer_scan_call(&entry->run, request, reply);
    return sl_entry_end(site, status, &failure, err);
}

static sl_entry *begin_on_scanner(sl_site *site, const char *op, const sl_scanner *scanner)
{
    sl_entry *entry = scanner ? sl_entry_begin(site, op, NULL) : NULL;
    if (entry)
        sl_entry_name_scanner(site, scanner, strcmp(op, "close") == 0);
    return entry;
}

sl_status sl_site_scanner_open(sl_site *site, const char *table, const sl_scan *scan, sl_scanner **out,
                               sl_error *err)
{
    sl_error failure;
    sl_entry *entry = sl_request_is_sound(scan) ? sl_entry_begin(site, "open", table) : NULL;
    sl_status status = sl_scanner_open(site->server, table, scan, out, &failure);
    if (entry) {
        sl_entry_name_scanner(site, *out, status != SL_OK);
        sl_write_scan_fields(&entry->run, entry->step, scan);
    }
    return sl_entry_end(site, status, &failure, err);
}

sl_status sl_site_scanner_next(sl_site *site, sl_scanner *scanner, const sl_result **out, sl_error *err)
{
    sl_error failure;
    sl_entry *entry = begin_on_scanner(site, "next", scanner);
    sl_status status = sl_scanner_next(scanner, out, &failure);
    if (entry) {
        sl_answer_set(&entry->run, entry->step, "n", json_integer(1));
        sl_answer_add_result(&entry->run, *out);
    }
    return sl_entry_end(site, status, &failure, err);
}

void sl_site_scanner_close(sl_site *site, sl_scanner *scanner)
{
    sl_entry *entry = begin_on_scanner(site, "close", scanner);
    if (entry) /* the counters that end the recording hold its work */
        sl_answer_set(&entry->run, entry->run.answer, "metrics", json_null());
    sl_scanner_close(scanner);
    sl_entry_end(site, SL_OK, NULL, NULL);
}
