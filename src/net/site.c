#include "src/net/site.h"

#include "src/scenario/step.h"

static sl_status read_limits(sl_site *site, sl_error *err)
{
    static const char size_key[] = "hbase.ipc.max.request.size";
    sl_call call;
    sl_status status = sl_call_begin(&call, site->server, err);
    if (status != SL_OK)
        return status;
    sl_lookup lookup = {.layers = {&site->server->config.settings}, .err = err};
    int32_t size = sl_lookup_int(&lookup, size_key, 256 * 1024 * 1024);
    if (size <= 0)
        sl_lookup_refuse(&lookup, SL_ILLEGAL_ARGUMENT, size_key, "but must be positive");
    if (lookup.status == SL_OK)
        site->max_request_size = (size_t)size;
    int64_t timeout_ms = site->server->config.client.rpc_timeout_ms;
    site->stall_ms = timeout_ms > 0 ? timeout_ms : INT32_MAX;
    return sl_call_end(&call, lookup.status);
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
    sl_status status = step ? sl_run_step(site->server, step, &answered, err) : sl_out_of_memory(err);
    if (status == SL_OK && json_object_get(step, "config"))
        read_limits(site, NULL);
    json_decref(step);
    if (answer)
        *answer = answered;
    else
        json_decref(answered);
    return status;
}

sl_status sl_site_get(sl_site *site, const char *table, sl_bytes row, const sl_scan *scan, sl_result **out,
                      sl_error *err)
{
    return sl_get(site->server, table, row, scan, out, err);
}

sl_status sl_site_exists(sl_site *site, const char *table, sl_bytes row, const sl_scan *scan, bool *exists,
                         sl_error *err)
{
    return sl_exists(site->server, table, row, scan, exists, err);
}

sl_status sl_site_mutate_row(sl_site *site, const char *table, const sl_condition *condition,
                             sl_mutation *const *mutations, size_t count, bool *applied, sl_result **result,
                             sl_error *err)
{
    if (condition)
        return sl_check_and_mutate(site->server, table, condition, mutations, count, applied, result, err);
    sl_status status = sl_mutate_row(site->server, table, mutations, count, result, err);
    if (applied)
        *applied = status == SL_OK;
    return status;
}

sl_status sl_site_mutate_batch(sl_site *site, const char *table, sl_mutation *const *mutations, size_t count,
                               sl_status *statuses, sl_error *err)
{
    return sl_mutate_batch(site->server, table, mutations, count, statuses, err);
}

sl_status sl_site_scan(sl_site *site, const sl_scan_request *request, sl_scan_reply *reply, sl_error *err)
{
    return sl_server_scan(site->server, request, reply, err);
}

sl_status sl_site_scanner_open(sl_site *site, const char *table, const sl_scan *scan, sl_scanner **out,
                               sl_error *err)
{
    return sl_scanner_open(site->server, table, scan, out, err);
}

sl_status sl_site_scanner_next(sl_site *site, sl_scanner *scanner, const sl_result **out, sl_error *err)
{
    (void)site;
    return sl_scanner_next(scanner, out, err);
}

void sl_site_scanner_close(sl_site *site, sl_scanner *scanner)
{
    (void)site;
    sl_scanner_close(scanner);
}
