/* One Scan call as a `scan_call` step. */
#include "src/doors/steps/filter_tree.h"
#include "src/doors/steps/ops.h"
#include "src/doors/steps/request_steps.h"
#include "src/doors/steps/scan_fields.h"
#include "src/observe/describe.h"

enum {
    USUAL_TIMEOUT_MS = 60000,
};

/* A step names a region by its first row, which needs no knowledge of how ids are given out. */
static void scan_call(sl_step_run *run)
{
    sl_scan *scan = sl_read_scan_fields(run);
    sl_scan_request request = {.scanner_id = (uint64_t)sl_long_field(run, "scanner_id", 0),
                               .region_start = sl_binary_field(run, "region"),
                               .region_id = sl_bool_field(run, "stale_region", false) ? UINT64_MAX : 0,
                               .scan = scan,
                               .addressed = sl_field(run->fields, "server"),
                               .server = sl_server_field(run),
                               .read_point = sl_long_field(run, "read_point", 0),
                               .client = sl_text_field(run, "client"),
                               .call_number = sl_long_field(run, "call", -1),
                               .results = sl_int_field(run, "max_results", INT32_MAX),
                               .rows = sl_int_field(run, "max_rows", 0),
                               .timeout_ms = sl_long_field(run, "timeout", USUAL_TIMEOUT_MS),
                               .handles_partials = sl_bool_field(run, "takes_partials", true),
                               .handles_heartbeats = sl_bool_field(run, "takes_heartbeats", true),
                               .waits = sl_bool_field(run, "waits", false),
                               .renew = sl_bool_field(run, "renew", false),
                               .close = sl_bool_field(run, "close", false)};
    if (request.timeout_ms < 0 || request.timeout_ms > INT32_MAX)
        sl_step_refuse(run, "timeout is from 0 to %d ms", INT32_MAX);
    if (request.scanner_id == 0)
        sl_required_field(run, run->fields, "table");
    sl_scan_reply reply;
    sl_scan_reply_init(&reply, run->memory);
    sl_step_execute(run, &(sl_request){SL_SCAN_CALL, run->table, .scan = {&request, &reply}});
    sl_scan_reply_destroy(&reply);
    sl_scan_free(scan);
}

static void write_opening(sl_step_run *run, json_t *step, const sl_scan_request *request)
{
    sl_answer_set(run, step, "region", sl_bytes_json(run, request->region_start));
    if (request->client)
        sl_answer_set(run, step, "client", sl_text_json(run, request->client));
    sl_write_scan_fields(run, step, request->scan);
    if (request->filter) /* the built-in client keeps only the plan */
        sl_answer_set(run, step, "filter",
                      sl_filter_to_tree(run->memory, sl_filter_plan_description(request->filter)));
    sl_set_long(run, step, "read_point", request->read_point, 0);
}

void sl_write_scan_call(sl_step_run *run, json_t *step, const sl_scan_request *request)
{
    if (request->scanner_id == 0)
        write_opening(run, step, request);
    sl_set_long(run, step, "scanner_id", (int64_t)request->scanner_id, 0);
    const sl_region_servers *servers = sl_servers_of(run->server);
    if (request->addressed && (sl_server_count(servers) > 1 || sl_member_of(servers, 0)->state != SL_RUNNING))
        sl_set_long(run, step, "server", request->server, SL_ANY_SERVER);
    sl_set_long(run, step, "call", request->call_number, -1);
    sl_set_long(run, step, "max_results", request->results, INT32_MAX);
    sl_set_long(run, step, "max_rows", request->rows > 0 ? request->rows : 0, 0);
    sl_set_long(run, step, "timeout", request->timeout_ms, USUAL_TIMEOUT_MS);
    sl_set_bool(run, step, "takes_partials", request->handles_partials, true);
    sl_set_bool(run, step, "takes_heartbeats", request->handles_heartbeats, true);
    sl_set_bool(run, step, "waits", request->waits, false);
    sl_set_bool(run, step, "renew", request->renew, false);
    sl_set_bool(run, step, "close", request->close, false);
}

void sl_answer_scan_call(sl_step_run *run, const sl_scan_request *request, const sl_scan_reply *reply)
{
    json_t *answer = run->answer;
    if (request->scanner_id == 0) {
        sl_set_long(run, answer, "scanner_id", (int64_t)reply->scanner_id, 0);
        sl_set_long(run, answer, "read_point", reply->read_point, 0);
    }
    if (!reply->answered)
        return;
    sl_answer_add_result(run, NULL);
    for (size_t i = 0; i < reply->results.count; i++)
        sl_answer_add_result(run, &reply->results.items[i]);
    sl_set_bool(run, answer, "heartbeat", reply->heartbeat, false);
    if (reply->cursor_row.size > 0)
        sl_answer_set(run, answer, "cursor", sl_bytes_json(run, sl_buffer_bytes(&reply->cursor_row)));
    sl_set_bool(run, answer, "region_ended", !reply->more_in_region, false);
    sl_set_bool(run, answer, "scan_ended", !reply->more_results, false);
    sl_answer_set(run, answer, "metrics",
                  sl_counts_json(&reply->counts, SL_RPC_CALLS, SL_BYTES_READ_FROM_MEMSTORE));
}

const sl_op sl_call_ops[] = {
    {"scan_call",
     "server region stale_region read_point client scanner_id call max_results max_rows timeout waits "
     "takes_partials takes_heartbeats renew close " SL_SCAN_FIELDS,
     .run = scan_call},
    {0},
};
