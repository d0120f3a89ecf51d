/* Steps that show what scans did, and why; and shaking. */
#include "src/doors/steps/ops.h"
#include "src/engine/server/call.h"
#include "src/observe/describe.h"

enum {
    DEFAULT_THRESHOLD = 1000,
};

/* Does nothing if the step's fields were wrong. End the call in any case. */
static bool begin(sl_step_run *run, sl_call *call)
{
    *call = (sl_call){0};
    return sl_step_ok(run) && sl_call_begin(call, run->server, &run->error) == SL_OK;
}

/* Copies, because answers are read without the lock. */
static json_t *copy_of_list(const json_t *list)
{
    return list ? json_deep_copy(list) : json_array();
}

static void shake(sl_step_run *run)
{
    bool starts = sl_field(run->fields, "seed"), stops = sl_bool_field(run, "stop", false);
    int64_t seed = sl_long_field(run, "seed", 0);
    if (starts && stops)
        sl_step_refuse(run, "give either seed or stop");
    sl_shake *state = &run->server->shake;
    sl_call call;
    if (begin(run, &call) && starts) {
        sl_shake_start(state, seed, &run->error);
    } else if (call.server) {
        state->on &= !stops;
        if (state->events)
            sl_answer_set(run, run->answer, "seed", json_integer(state->seed));
        sl_answer_set(run, run->answer, "events", copy_of_list(state->events));
        if (state->omitted_events > 0)
            sl_answer_set(run, run->answer, "omitted", json_integer(state->omitted_events));
    }
    sl_call_end(&call, SL_OK);
}

static void explain(sl_step_run *run)
{
    bool on = sl_as_bool(run, sl_required_field(run, run->fields, "on"), "on", false);
    sl_call call;
    if (begin(run, &call))
        run->server->history.explains_all = on;
    sl_call_end(&call, SL_OK);
}

static void list_scans(sl_step_run *run, const sl_history *history)
{
    int64_t threshold = history->has_threshold ? history->threshold : DEFAULT_THRESHOLD;
    json_t *list = json_array();
    for (size_t i = 0; i < history->scans.count && sl_step_ok(run); i++) {
        const sl_scan_record *record = history->scans.items[i];
        if (!run->table || sl_bytes_equal(record->table, sl_text(run->table)))
            sl_answer_append(run, list, sl_describe_scan(record, threshold));
    }
    sl_answer_set(run, run->answer, "scans", list);
    sl_answer_set(run, run->answer, "threshold", json_integer(threshold));
    sl_answer_set(run, run->answer, "forgotten", json_integer((json_int_t)history->forgotten));
}

static void scans(sl_step_run *run)
{
    int64_t threshold = sl_long_field(run, "threshold", 0);
    bool reset = sl_bool_field(run, "reset", false);
    if (threshold < 0)
        sl_step_refuse(run, "threshold cannot be negative");
    if (reset && run->table)
        sl_step_refuse(run, "reset forgets every table's scans, so it takes no table");
    sl_history *history = &run->server->history;
    sl_call call;
    if (begin(run, &call) &&
        (!run->table || sl_call_find_table(&call, run->table, SL_ANY_STATE, &run->error) == SL_OK)) {
        if (sl_field(run->fields, "threshold")) {
            history->has_threshold = true;
            history->threshold = threshold;
        }
        if (call.table)
            run->table = call.table->config.schema->table;
        list_scans(run, history);
        if (reset && sl_step_ok(run))
            sl_history_forget_finished(history);
    }
    sl_call_end(&call, SL_OK);
}

static void warnings(sl_step_run *run)
{
    bool reset = sl_bool_field(run, "reset", false);
    sl_call call;
    if (begin(run, &call)) {
        sl_answer_set(run, run->answer, "warnings", copy_of_list(run->server->history.warnings));
        if (reset && sl_step_ok(run))
            json_array_clear(run->server->history.warnings);
    }
    sl_call_end(&call, SL_OK);
}

const sl_op sl_explain_ops[] = {
    {"shake", "seed stop", .run = shake},
    {"explain", "on", .run = explain},
    {"scans", "threshold reset table", .run = scans},
    {"warnings", "reset", .run = warnings},
    {0},
};
