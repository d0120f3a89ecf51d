#include "src/doors/steps/step.h"

#include <stdio.h>
#include <strings.h>

#include "src/doors/steps/ops.h"
#include "src/doors/steps/recorder.h"
#include "src/doors/steps/request_steps.h"
#include "src/engine/filter/java_text.h"
#include "src/observe/describe.h"
#include "src/observe/json_text.h"

sl_bytes sl_step_line(sl_bytes line)
{
    sl_bytes mark = sl_text("\xEF\xBB\xBF");
    if (sl_bytes_start_with(line, mark))
        line = (sl_bytes){line.data + mark.size, line.size - mark.size};
    return sl_bytes_trim(line).size > 0 ? line : (sl_bytes){0};
}

sl_status sl_parse_step(sl_bytes text, json_t **out, sl_error *err)
{
    *out = NULL;
    if (text.size > SL_MAX_STEP_SIZE)
        return sl_fail(err, SL_BAD_STEP, "a step is at most 128 MiB long");
    json_t *step;
    sl_status status = sl_parse_json(text, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, SL_BAD_STEP, &step, err);
    if (status == SL_BAD_STEP)
        sl_error_prefix(err, "not one JSON object");
    if (status != SL_OK)
        return status;
    if (!json_is_object(step)) {
        json_decref(step);
        return sl_fail(err, SL_BAD_STEP, "a step is a JSON object, not a list");
    }
    *out = step;
    return SL_OK;
}

bool sl_is_op(const json_t *step, const char *ops)
{
    const char *op = sl_text_of(step, "op");
    return op && sl_name_is_listed(op, ops, true);
}

static sl_status end_session(sl_listener *listener, const sl_event *closed)
{
    (void)closed;
    sl_session_close_scanners((sl_session *)listener);
    return SL_OK;
}

sl_status sl_session_of(sl_server *server, sl_session **out, sl_error *err)
{
    sl_view view;
    sl_status status = sl_view_begin_even_if_closed(&view, server, err);
    if (status == SL_OK && !(*out = (sl_session *)sl_find_listener(&view, end_session))) {
        *out = (sl_session *)sl_add_listener(&view, sizeof **out, end_session, SL_WANTS(SL_SERVER_CLOSED));
        if (*out)
            (*out)->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        else
            status = sl_out_of_memory(err);
    }
    sl_view_end(&view, status);
    return status;
}

static const sl_op *find_op(sl_step_run *run)
{
    static const sl_op *const lists[] = {sl_table_ops,   sl_catalog_ops, sl_write_ops,    sl_read_ops,
                                         sl_control_ops, sl_call_ops,    sl_explain_ops,  sl_cache_ops,
                                         sl_server_ops,  sl_inspect_ops, sl_snapshot_ops, sl_operator_ops,
                                         sl_shake_ops,   sl_record_ops};
    const char *name = sl_required_text(run, "op");
    for (size_t i = 0; i < SL_COUNT_OF(lists); i++)
        for (const sl_op *op = lists[i]; op->name; op++)
            if (strcasecmp(op->name, name) == 0)
                return op;
    sl_step_refuse(run, "unknown op \"%s\"", sl_show(sl_text(name)).text);
    return NULL;
}

/* HBase's own figures, which resetting the counters does not touch. */
static sl_counts read_cache(sl_server *server)
{
    sl_view view;
    sl_counts counts = {0};
    if (sl_view_begin(&view, server, NULL, NULL) == SL_OK)
        counts = sl_read_cache_counters(view.servers);
    sl_view_end(&view, SL_OK);
    return counts;
}

json_t *sl_failure_answer(const sl_error *failure)
{
    json_t *message = json_string(failure->message);
    if (!message) /* it is not UTF-8 */
        message = sl_escaped_json(&sl_system_allocator, sl_text(failure->message));
    return json_pack("{ssso}", "error", sl_status_name(failure->status), "message", message);
}

void sl_step_execute(sl_step_run *run, sl_request *request)
{
    request->admitted = sl_bool_field(run, "admitted", false);
    if (sl_step_ok(run) && sl_execute(run->server, request, &run->error) == SL_OK)
        sl_request_to_answer(run, request);
    if (request->kind == SL_GET || request->kind == SL_MUTATE_ROW)
        sl_result_free(request->kind == SL_GET ? request->get.result : request->write.result);
}

void sl_answer_finish(sl_step_run *run, const sl_counts *change)
{
    sl_error outcome = run->error;
    if (outcome.status == SL_BAD_STEP || outcome.status == SL_NO_MEMORY)
        return;
    run->error.status = SL_OK;
    if (outcome.status != SL_OK) {
        json_object_clear(run->answer);
        if (json_object_update_new(run->answer, sl_failure_answer(&outcome)) != 0)
            sl_step_out_of_memory(run);
    }
    bool changed = false;
    for (int i = SL_HITS; i <= SL_BLOCKS; i++)
        changed |= change->of[i] != 0;
    if (changed)
        sl_answer_set(run, run->answer, "cache", sl_counts_json(change, SL_HITS, SL_BLOCKS));
    if (sl_step_ok(run))
        run->error = outcome;
}

/* The step's `as`, which is a user or "user@address", as the engine names a client. NULL without one. */
static const char *client_of(sl_step_run *run)
{
    const char *given = sl_text_field(run, "as");
    if (!*given || strchr(given, '@'))
        return *given ? given : NULL;
    size_t size = strlen(given) + sizeof "@local";
    char *client = sl_step_alloc(run, size);
    if (client)
        snprintf(client, size, "%s@local", given);
    return client;
}

static void run_op(sl_step_run *run, const sl_op *op)
{
    sl_step_allow_fields(run, run->fields, op->fields, "op table name about expect at as admitted");
    const json_t *table = strncmp(op->fields, "table", strlen("table")) == 0
                              ? sl_required_field(run, run->fields, "table")
                              : sl_field(run->fields, "table");
    run->table = table ? sl_as_text(run, table, "table") : NULL;
    int64_t wall_time = sl_long_field(run, "at", 0);
    if (wall_time < 0 || wall_time > SL_END_OF_TIME)
        sl_step_refuse(run, "at is a time in milliseconds since 1970");
    const char *client = client_of(run);
    if (!sl_step_ok(run) ||
        (sl_field(run->fields, "at") && sl_hold_wall_clock(run->server, wall_time, &run->error) != SL_OK))
        return;
    if (client)
        sl_act_for(run->server, client);
    sl_counts before = read_cache(run->server);
    const char *own_table = strstr(op->fields, "table") ? run->table : NULL;
    if (op->run) {
        op->run(run);
    } else if (op->view) {
        sl_view view;
        if (sl_view_begin(&view, run->server, own_table, &run->error) == SL_OK)
            op->view(run, &view);
        sl_view_end(&view, SL_OK);
    } else {
        sl_request request = {op->kind, own_table, .regions = {0}};
        if (op->read)
            op->read(run, &request);
        sl_step_execute(run, &request);
    }
    if (client)
        sl_act_for(run->server, NULL);
    sl_counts change = strcmp(op->name, "start") == 0 ? before : read_cache(run->server);
    for (int i = 0; i < SL_COUNTER_COUNT; i++)
        change.of[i] -= before.of[i];
    sl_answer_finish(run, &change);
}

sl_status sl_run_step(sl_server *server, const json_t *step, json_t **answer, sl_error *err)
{
    *answer = NULL;
    sl_session *session;
    sl_status status = sl_session_of(server, &session, err);
    if (status != SL_OK)
        return status;
    const sl_allocator *memory = sl_server_memory(server);
    sl_step_run run = {.server = server,
                       .memory = memory,
                       .session = session,
                       .fields = step,
                       .answer = json_object(),
                       .arena = {.memory = memory},
                       .scratch = {.memory = memory}};
    if (!run.answer)
        return sl_out_of_memory(err);
    pthread_mutex_lock(&session->lock);
    const sl_op *op = find_op(&run);
    sl_recorder *recorder = op && op != sl_record_ops ? session->recorder : NULL;
    if (recorder)
        sl_recorder_begin_step(recorder, step);
    if (op)
        run_op(&run, op);
    bool answered = run.error.status != SL_BAD_STEP && run.error.status != SL_NO_MEMORY;
    if (recorder)
        sl_recorder_end_step(recorder, step, answered ? run.answer : NULL);
    pthread_mutex_unlock(&session->lock);
    sl_arena_free(&run.arena);
    sl_buffer_free(&run.scratch);

    status = run.error.status;
    if (status == SL_BAD_STEP && op)
        sl_error_prefix(&run.error, "%s", op->name);
    if (status != SL_OK && err)
        *err = run.error;
    if (answered)
        *answer = run.answer;
    else
        json_decref(run.answer);
    return status;
}

sl_status sl_step(sl_server *server, const char *step, char **answer, sl_error *err)
{
    json_t *parsed, *answered = NULL;
    sl_status status = sl_parse_step(sl_text(step), &parsed, err);
    if (status == SL_OK)
        status = sl_run_step(server, parsed, &answered, err);
    if (answer)
        *answer = answered ? json_dumps(answered, JSON_COMPACT) : NULL;
    if (answer && answered && !*answer)
        status = sl_out_of_memory(err);
    json_decref(parsed);
    json_decref(answered);
    return status;
}
