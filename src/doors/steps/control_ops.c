/* The ops that only a test has: starting afresh, the clock, faults and counters. */
#include "src/doors/steps/ops.h"
#include "src/engine/server/faults.h"
#include "src/observe/describe.h"

static void start(sl_step_run *run)
{
    sl_settings settings = {0};
    const char *key;
    const json_t *value;
    json_t *config = sl_object_field(run, "config");
    if (json_object_size(config) > SL_MAX_SETTINGS)
        sl_step_refuse(run, "there can be at most %d settings", SL_MAX_SETTINGS);
    json_object_foreach (config, key, value) {
        if (sl_step_ok(run) && !json_is_null(value) &&
            !sl_settings_set(&settings, &run->arena, sl_text(key), sl_text(sl_as_setting(run, value, key))))
            sl_step_out_of_memory(run);
    }
    if (sl_step_ok(run)) {
        sl_session_close_scanners(run->session);
        sl_server_restart(run->server, &settings, &run->error);
    }
    sl_vector_free(run->arena.memory, &settings);
    /* What follows would run on the wrong server, so a replay must not go on. */
    if (run->error.status == SL_ILLEGAL_ARGUMENT || run->error.status == SL_UNSUPPORTED)
        run->error.status = SL_BAD_STEP;
}

static void move_clock(sl_step_run *run)
{
    bool sets = sl_field(run->fields, "set"), switches = sl_field(run->fields, "running");
    int64_t time = sl_long_field(run, "set", 0), advance = sl_long_field(run, "advance", 0);
    bool running = sl_bool_field(run, "running", false);
    if (sets && __builtin_add_overflow(time, advance, &time))
        sl_step_refuse(run, "set and advance together do not fit 64 bits");
    if (sl_step_ok(run) && !sets)
        sl_clock_advance(run->server, advance, &run->error);
    if (sl_step_ok(run) && (sets || (switches && !running)))
        sl_clock_freeze(run->server, sets ? time : sl_clock_now(run->server), &run->error);
    if (sl_step_ok(run) && running)
        sl_clock_run(run->server, &run->error);
    if (!sets && !switches && !sl_field(run->fields, "advance"))
        sl_answer_set(run, run->answer, "now", json_integer(sl_clock_now(run->server)));
}

static void fault(sl_step_run *run)
{
    int kind = sl_as_name(run, sl_required_field(run, run->fields, "kind"), "kind", &sl_fault_names, 0);
    int64_t nth = sl_long_field(run, "call", 1), ms_per_cell = sl_long_field(run, "ms_per_cell", 0);
    bool always = sl_bool_field(run, "always", false);
    if (sl_step_ok(run))
        sl_arm_fault(run->server, run->table, (sl_fault)kind, nth, always, ms_per_cell, &run->error);
    /* What follows would pass without the fault that it is meant to test. */
    if (run->error.status == SL_ILLEGAL_ARGUMENT)
        run->error.status = SL_BAD_STEP;
}

static void counters(sl_step_run *run)
{
    bool reset = sl_bool_field(run, "reset", false);
    if (!sl_step_ok(run))
        return;
    sl_view view;
    sl_view_begin(&view, run->server, run->table, &run->error);
    int number = sl_existing_server_field(run, &view);
    if (run->table && number != SL_ANY_SERVER)
        sl_step_refuse(run, "counters are those of a table or of a server, not of both");
    json_t *all = json_object();
    for (int traffic = 0; traffic < SL_TRAFFIC_COUNT && sl_step_ok(run); traffic++) {
        sl_counts counts = view.table ? sl_ledger_read(&view.table->ledger, (sl_traffic)traffic)
                                      : sl_read_counters(view.servers, number, (sl_traffic)traffic);
        sl_answer_set(run, all, sl_traffic_name((sl_traffic)traffic),
                      sl_counts_json(&counts, 0, SL_COUNTER_COUNT - 1));
    }
    sl_view_end(&view, SL_OK);
    sl_answer_set(run, run->answer, "counters", all);
    if (reset)
        sl_step_execute(run,
                        &(sl_request){number == SL_ANY_SERVER ? SL_RESET_COUNTERS : SL_RESET_SERVER_COUNTERS,
                                      run->table, .member.server = number});
}

const sl_op sl_control_ops[] = {
    {"start", "config", .run = start},
    {"clock", "advance set running", .run = move_clock},
    {"expire_scanners", "", .kind = SL_EXPIRE_SCANNERS},
    {"fault", "table kind call always ms_per_cell", .run = fault},
    {"clear_faults", "table", .kind = SL_CLEAR_FAULTS},
    {"counters", "reset table server", .run = counters},
    {0},
};
