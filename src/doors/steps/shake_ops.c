/* The `shake` step, and its lists of disturbances. */
#include <inttypes.h>

#include "src/doors/steps/ops.h"
#include "src/observe/json_text.h"
#include "src/observe/shake.h"

static const char *const kinds[] = {"cut",          "heartbeat",        "empty_heartbeat", "lease_lapsed",
                                    "region_moved", "server_restarted", "region_split",    "regions_merged"};

static sl_disturbance read_disturbance(sl_step_run *run, const json_t *written)
{
    const json_t *fields = sl_as_object(run, written, "a disturbance"), *column = sl_field(fields, "column");
    sl_step_allow_fields(run, fields, "kind scan row column split_row", "");
    sl_disturbance one = {(sl_disturbance_kind)sl_as_name(run, sl_required_field(run, fields, "kind"), "kind",
                                                          &(sl_names){kinds, SL_COUNT_OF(kinds)}, 0),
                          .scan = (uint64_t)sl_as_long(run, sl_field(fields, "scan"), "scan", 0)};
    if (one.kind <= SL_HEARTBEAT || column || sl_field(fields, "row"))
        one.place.row = sl_as_bytes(run, sl_required_field(run, fields, "row"), "row");
    if (column)
        sl_as_column(run, column, "column", &one.place.family, &one.place.qualifier);
    if (one.kind == SL_SPLIT_UNDER_SCAN)
        one.split_row = sl_as_bytes(run, sl_required_field(run, fields, "split_row"), "split_row");
    return one;
}

static json_t *disturbance_json(sl_step_run *run, const sl_disturbance *one)
{
    json_t *fields = json_pack("{sssI}", "kind", kinds[one->kind], "scan", (json_int_t)one->scan);
    if (one->place.row.size > 0)
        sl_answer_set(run, fields, "row", sl_bytes_json(run, one->place.row));
    if (one->place.family.size > 0)
        sl_answer_set(run, fields, "column", sl_column_json(run, one->place.family, &one->place.qualifier));
    if (one->split_row.size > 0)
        sl_answer_set(run, fields, "split_row", sl_bytes_json(run, one->split_row));
    return fields;
}

static void start(sl_step_run *run, sl_shake *state)
{
    const json_t *only = sl_list_field(run, "only");
    sl_shake_plan plan = {sl_long_field(run, "seed", 0), sl_bool_field(run, "keep_regions", false),
                          .listed = only};
    if (json_array_size(only) > SL_MOST_DISTURBANCES)
        sl_step_refuse(run, "there can be at most %d disturbances", SL_MOST_DISTURBANCES);
    for (size_t i = 0; i < json_array_size(only) && sl_step_ok(run); i++)
        if (!sl_vector_push(run->memory, &plan.only, read_disturbance(run, json_array_get(only, i))))
            sl_step_out_of_memory(run);
    if (sl_step_ok(run))
        sl_shake_start(state, &plan, &run->error);
    sl_vector_free(run->memory, &plan.only);
}

static void shake(sl_step_run *run, const sl_view *view)
{
    bool seeded = sl_field(run->fields, "seed"), listed = sl_field(run->fields, "only");
    bool stops = sl_bool_field(run, "stop", false), lists = sl_bool_field(run, "list", false);
    if (seeded + listed + stops > 1)
        sl_step_refuse(run, "give either seed, only or stop");
    sl_shake *state = sl_shake_of(view);
    if (seeded || listed)
        start(run, state);
    if (seeded || listed || !sl_step_ok(run))
        return;
    state->on &= !stops;
    if (state->events && !state->plan.listed)
        sl_answer_set(run, run->answer, "seed", json_integer(state->plan.seed));
    sl_answer_set(run, run->answer, "events", sl_copy_of_list(state->events));
    sl_set_long(run, run->answer, "omitted", state->omitted_events, 0);
    json_t *list = lists ? sl_set_list(run, run->answer, "disturbances") : NULL;
    for (size_t i = 0; list && i < state->made.count; i++)
        sl_answer_append(run, list, disturbance_json(run, &state->made.items[i]));
}

const sl_op sl_shake_ops[] = {
    {"shake", "seed keep_regions only stop list", .view = shake},
    {0},
};

/* As steps, so that a recording has them. */
sl_status sl_start_shaking(sl_server *server, int64_t seed, sl_error *err)
{
    return sl_step(server, sl_say("{\"op\":\"shake\",\"seed\":%" PRId64 "}", seed).text, NULL, err);
}

sl_status sl_stop_shaking(sl_server *server, sl_error *err)
{
    return sl_step(server, "{\"op\":\"shake\",\"stop\":true}", NULL, err);
}
