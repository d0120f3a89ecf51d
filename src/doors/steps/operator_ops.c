/* The ops on quotas, and on the log of slow and large calls. */
#include "src/doors/steps/ops.h"
#include "src/doors/steps/request_steps.h"
#include "src/engine/schema/names.h"
#include "src/observe/slow_log.h"

enum {
    DEFAULT_LOG_LIMIT = 10,
};

static const sl_names types = {
    (const char *const[]){"REQUEST_NUMBER", "REQUEST_SIZE", "WRITE_NUMBER", "WRITE_SIZE", "READ_NUMBER",
                          "READ_SIZE", "REQUEST_CAPACITY_UNIT", "WRITE_CAPACITY_UNIT", "READ_CAPACITY_UNIT",
                          "ATOMIC_READ_SIZE", "ATOMIC_REQUEST_NUMBER", "ATOMIC_WRITE_SIZE"},
    SL_THROTTLE_TYPE_COUNT};
static const sl_names periods = {(const char *const[]){"msec", "sec", "min", "hour", "day"}, 5};
static const sl_names scopes = {(const char *const[]){"MACHINE", "CLUSTER"}, 2};

static void read_quota(sl_step_run *run, sl_request *request)
{
    sl_quota_change *change = &request->quota;
    *change = (sl_quota_change){
        .owner = {sl_binary_field(run, "user"), sl_text(run->table ? sl_table_short_name(run->table) : NULL),
                  sl_binary_field(run, "namespace"), sl_binary_field(run, "region_server")},
        .sets_bypass = sl_field(run->fields, "bypass"),
        .bypass = sl_bool_field(run, "bypass", false),
        .type = sl_name_field(run, "type", &types, SL_EVERY_THROTTLE)};
    if (sl_field(run->fields, "limit")) {
        sl_required_field(run, run->fields, "type");
        change->throttle =
            (sl_throttle){sl_long_field(run, "limit", 0),
                          (sl_time_unit)(SL_MILLISECONDS + sl_name_field(run, "per", &periods, 1)),
                          sl_name_field(run, "scope", &scopes, 0)};
    } else if (sl_field(run->fields, "per") || sl_field(run->fields, "scope")) {
        sl_required_field(run, run->fields, "limit");
    }
    if (change->sets_bypass && change->type != SL_EVERY_THROTTLE)
        sl_step_refuse(run, "give either bypass or type");
    if (run->table && sl_step_ok(run))
        sl_check_table_name(run->table, &run->error);
    request->table = NULL; /* it need not exist */
}

void sl_write_quota_change(sl_step_run *run, json_t *step, const sl_quota_change *change)
{
    const char *keys[] = {"user", "table", "namespace", "region_server"};
    sl_bytes names[] = {change->owner.user, change->owner.table, change->owner.space, change->owner.server};
    for (size_t i = 0; i < SL_COUNT_OF(keys); i++)
        if (names[i].size > 0)
            sl_answer_set(run, step, keys[i], sl_bytes_json(run, names[i]));
    if (change->sets_bypass)
        sl_answer_set(run, step, "bypass", json_boolean(change->bypass));
    else if (change->type != SL_EVERY_THROTTLE)
        sl_answer_set(run, step, "type", json_string(types.names[change->type]));
    sl_throttle throttle = change->throttle;
    if (change->sets_bypass || !throttle.per)
        return;
    bool is_known = throttle.per >= SL_MILLISECONDS && throttle.per <= SL_DAYS;
    sl_answer_set(run, step, "limit", json_integer(is_known ? throttle.limit : 0));
    sl_answer_set(run, step, "per",
                  json_string(periods.names[is_known ? throttle.per - SL_MILLISECONDS : 0]));
    sl_answer_set(run, step, "scope", json_string(scopes.names[throttle.of_cluster]));
}

static void list_term(sl_step_run *run, json_t *list, sl_quota_change term)
{
    json_t *item = json_object();
    sl_write_quota_change(run, item, &term);
    sl_answer_append(run, list, item);
}

/* Each as the fields of the step that would set it. */
static void list_quotas(sl_step_run *run, const sl_view *view)
{
    sl_answer_set(run, run->answer, "enabled", json_boolean(view->config->quotas.enabled));
    json_t *list = sl_set_list(run, run->answer, "quotas");
    for (size_t i = 0; i < view->quotas->all.count; i++) {
        const sl_quota *quota = view->quotas->all.items[i];
        for (int type = 0; type < SL_THROTTLE_TYPE_COUNT; type++)
            if (quota->terms.throttles[type].per)
                list_term(run, list,
                          (sl_quota_change){quota->owner, .type = type, quota->terms.throttles[type]});
        if (quota->terms.bypass)
            list_term(run, list, (sl_quota_change){quota->owner, .sets_bypass = true, .bypass = true});
    }
}

static void read_admission(sl_step_run *run, sl_request *request)
{
    request->admission.row = sl_binary_field(run, "row");
    request->admission.demand = (sl_demand){sl_int_field(run, "reads", 0), sl_int_field(run, "writes", 0),
                                            .atomic = sl_bool_field(run, "atomic", false)};
    if (request->admission.demand.reads < 0 || request->admission.demand.writes < 0)
        sl_step_refuse(run, "reads and writes cannot be negative");
}

/* Under the names that HBase's shell prints. */
static json_t *logged_call_json(sl_step_run *run, int server, const sl_logged_call *call)
{
    json_t *object =
        json_pack("{si sI sI sI sI ss ss ss ss ss ss}", "server", server, "startTime",
                  (json_int_t)call->started, "processingTime", (json_int_t)call->milliseconds, "responseSize",
                  (json_int_t)call->sent, "blockBytesScanned", (json_int_t)call->scanned, "clientAddress",
                  call->address, "methodName", call->method, "callDetails", sl_say_call_details(call).text,
                  "param", call->request, "regionName", call->region, "userName", call->user);
    sl_set_long(run, object, "multiMutationsCount", (int64_t)call->mutations, 0);
    return object;
}

static void list_calls(sl_step_run *run, const sl_view *view)
{
    sl_log_filter filter = {sl_bool_field(run, "large", false),
                            sl_text(sl_text_field(run, "region")),
                            sl_text(run->table),
                            sl_text(sl_text_field(run, "client")),
                            sl_text(sl_text_field(run, "user")),
                            sl_bool_field(run, "match_all", false)};
    int32_t limit = sl_int_field(run, "limit", DEFAULT_LOG_LIMIT);
    int wanted = sl_existing_server_field(run, view);
    sl_answer_set(run, run->answer, "enabled", json_boolean(view->config->slow_log.enabled));
    json_t *list = sl_set_list(run, run->answer, "calls");
    for (int server = 0; server < sl_server_count(view->servers); server++) {
        const sl_logged_calls *all = &sl_slow_log_of(view)->of_server[server];
        int32_t left = wanted == SL_ANY_SERVER || wanted == server ? limit : 0;
        for (size_t i = all->count; i-- > 0 && left > 0;) {
            if (!sl_log_filter_passes(&filter, &all->items[i]))
                continue;
            sl_answer_append(run, list, logged_call_json(run, server, &all->items[i]));
            left--;
        }
    }
}

static void clear_calls(sl_step_run *run, const sl_view *view)
{
    int wanted = sl_existing_server_field(run, view);
    for (int server = 0; sl_step_ok(run) && server < sl_server_count(view->servers); server++)
        if (wanted == SL_ANY_SERVER || wanted == server)
            sl_slow_log_clear(sl_slow_log_of(view), server);
    sl_answer_set(run, run->answer, "enabled", json_boolean(view->config->slow_log.enabled));
}

const sl_op sl_operator_ops[] = {
    {"set_quota", "user namespace region_server type limit per scope bypass", .kind = SL_SET_QUOTA,
     read_quota},
    {"quotas", "", .view = list_quotas},
    {"admit", "table row reads writes atomic", .kind = SL_ADMIT, read_admission},
    {"slow_log", "server large limit region client user match_all", .view = list_calls},
    {"clear_slow_log", "server", .view = clear_calls},
    {0},
};
