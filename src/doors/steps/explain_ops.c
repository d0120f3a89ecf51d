/* Steps that show what scans did, and why. */
#include "src/doors/steps/ops.h"
#include "src/observe/describe.h"
#include "src/observe/json_text.h"
#include "src/observe/watch.h"

enum {
    DEFAULT_THRESHOLD = 1000,
};

static void explain(sl_step_run *run, const sl_view *view)
{
    bool on = sl_as_bool(run, sl_required_field(run, run->fields, "on"), "on", false);
    if (sl_step_ok(run))
        sl_history_of(view)->explains_all = on;
}

static void answer_reads(sl_step_run *run, const sl_watch *watch, bool as_traces, bool only_finished)
{
    sl_trace *reads[SL_WATCHED_READS];
    size_t count = 0;
    for (size_t i = sl_watch_first_new(watch); i < watch->count; i++)
        if (!only_finished || !sl_trace_is_open(watch->reads[i]))
            reads[count++] = watch->reads[i];
    sl_buffer text = {.memory = run->memory};
    sl_write_reads(&text, reads, count, as_traces);
    sl_answer_set(run, run->answer, "reads",
                  text.failed ? NULL : json_loads((const char *)text.data, 0, NULL));
    if (!as_traces) {
        sl_buffer_clear(&text);
        sl_write_reads_page(&text, reads, count);
        sl_answer_set(run, run->answer, "page", text.failed ? NULL : json_string((const char *)text.data));
    }
    sl_buffer_free(&text);
}

static void watch(sl_step_run *run, const sl_view *view)
{
    bool switches = sl_field(run->fields, "on"), on = sl_bool_field(run, "on", false);
    bool as_traces = sl_bool_field(run, "traces", false), take = sl_bool_field(run, "take", false);
    sl_watch *state = sl_watch_of(view);
    if (!state)
        sl_step_out_of_memory(run);
    else if (!on && sl_step_ok(run))
        answer_reads(run, state, as_traces, take);
    if (!state || !sl_step_ok(run))
        return;
    if (switches)
        sl_watch_switch(state, on);
    if (take)
        sl_watch_forget_finished(state);
}

static void list_scans(sl_step_run *run, const sl_history *history)
{
    int64_t threshold = history->has_threshold ? history->threshold : DEFAULT_THRESHOLD;
    json_t *list = sl_set_list(run, run->answer, "scans");
    for (size_t i = 0; i < history->scans.count && sl_step_ok(run); i++) {
        const sl_scan_record *record = history->scans.items[i];
        if (!run->table || sl_bytes_equal(record->table, sl_text(run->table)))
            sl_answer_append(run, list, sl_describe_scan(record, threshold));
    }
    sl_answer_set(run, run->answer, "threshold", json_integer(threshold));
    sl_answer_set(run, run->answer, "forgotten", json_integer((json_int_t)history->forgotten));
}

static void scans(sl_step_run *run, const sl_view *view)
{
    int64_t threshold = sl_long_field(run, "threshold", 0);
    bool reset = sl_bool_field(run, "reset", false);
    if (threshold < 0)
        sl_step_refuse(run, "threshold cannot be negative");
    if (reset && run->table)
        sl_step_refuse(run, "reset forgets every table's scans, so it takes no table");
    sl_history *history = sl_history_of(view);
    if (!sl_step_ok(run))
        return;
    if (sl_field(run->fields, "threshold")) {
        history->has_threshold = true;
        history->threshold = threshold;
    }
    if (view->table)
        run->table = view->table->config.schema->table;
    list_scans(run, history);
    if (reset && sl_step_ok(run))
        sl_history_forget_finished(history);
}

static void warnings(sl_step_run *run, const sl_view *view)
{
    bool reset = sl_bool_field(run, "reset", false);
    sl_answer_set(run, run->answer, "warnings", sl_copy_of_list(sl_history_of(view)->warnings));
    if (reset && sl_step_ok(run))
        json_array_clear(sl_history_of(view)->warnings);
}

const sl_op sl_explain_ops[] = {
    {"explain", "on", .view = explain},
    {"watch", "on traces take", .view = watch},
    {"scans", "threshold reset table", .view = scans},
    {"warnings", "reset", .view = warnings},
    {0},
};
