#include "src/doors/steps/recorder.h"

#include <errno.h>
#include <strings.h>

#include "src/doors/steps/ops.h"
#include "src/doors/steps/request_steps.h"
#include "src/doors/steps/step.h"
#include "src/engine/cluster/catalog.h"
#include "src/engine/schema/known_keys.h"
#include "src/observe/json_text.h"
#include "src/observe/shake.h"

/* Most tests pass, so what they pay for a recording in memory is bounded. A replay can give the rest of the
 * results again. */
enum {
    MOST_KEPT_MIB = 16,
    MOST_KEPT_RESULTS = 256 * 1024, /* bytes */
};

static const char checks_key[] = "hbase.table.sanity.checks";

/* It is used under the server's lock. */
struct sl_recorder {
    sl_listener listener;
    sl_server *server;
    FILE *file; /* NULL if the text is kept */
    const char *name;
    sl_buffer text;
    size_t bytes_of_results;
    sl_error failure;   /* after one, nothing more is written, since the rest would not replay */
    int64_t given_time; /* by the latest step that came with an `at`, or -1 */
    int64_t *held_time; /* the clock's */

    /* The requests that a step makes are not written again. */
    bool in_step;
    pthread_t step_thread;
    int64_t step_time;

    json_t *step; /* for the request under way, or NULL */
    sl_step_run run;
    json_t *meta_scanners; /* the names of those that read hbase:meta */
};

static void check_memory(sl_recorder *self, bool ran_out)
{
    if (ran_out && self->failure.status == SL_OK)
        (void)sl_out_of_memory(&self->failure);
}

static int64_t wall_time(const sl_recorder *self)
{
    const sl_env *env = sl_server_env(self->server);
    return self->given_time >= 0 ? self->given_time : env->wall_clock_ms(env->context);
}

static bool keeps_results(const sl_recorder *self)
{
    return self->file || self->bytes_of_results < MOST_KEPT_RESULTS;
}

/* hbase:meta gives the servers' ports, as their list does. A replay does not have those. */
static bool reads_meta(sl_recorder *self, const json_t *step)
{
    const char *table = sl_text_of(step, "table"), *scanner = sl_text_of(step, "scanner");
    if (table && scanner && sl_is_meta_table(table))
        json_object_set_new(self->meta_scanners, scanner, json_true());
    else if (table && scanner)
        json_object_del(self->meta_scanners, scanner);
    return table ? sl_is_meta_table(table) : json_object_get(self->meta_scanners, scanner) != NULL;
}

/* `answer` may be NULL. */
static void write_step(sl_recorder *self, json_t *step, int64_t time, json_t *answer)
{
    const char *error = sl_text_of(answer, "error");
    if (error && strcmp(error, sl_status_name(SL_INTERRUPTED)) == 0 && self->failure.status == SL_OK)
        sl_error_set(&self->failure, SL_INTERRUPTED, "it ends before a step that was interrupted");
    bool names_places = /* ports or a directory, which a replay does not have either */
        json_object_get(answer, "servers") || json_object_get(answer, "reads") ||
        json_object_get(answer, "root");
    bool has_results = json_object_get(answer, "results");
    check_memory(self, json_object_set_new(step, "at", json_integer(time)) != 0);
    if ((!reads_meta(self, step) && answer && !names_places && (!has_results || keeps_results(self))) ||
        error)
        check_memory(self, json_object_set(step, "expect", answer) != 0);
    size_t before = self->text.size;
    sl_write_json(&self->text, step, JSON_COMPACT);
    sl_buffer_add_u8(&self->text, '\n');
    check_memory(self, self->text.failed);
    self->bytes_of_results += has_results ? self->text.size - before : 0;
    if (self->failure.status == SL_OK && self->file &&
        (fwrite(self->text.data, 1, self->text.size, self->file) != self->text.size ||
         fflush(self->file) != 0))
        sl_error_set_system(&self->failure, errno, "cannot write", self->name);
    if (self->failure.status == SL_OK && !self->file && self->text.size > (size_t)MOST_KEPT_MIB << 20)
        sl_error_set(&self->failure, SL_UNSUPPORTED, "it came to more than %d MiB", MOST_KEPT_MIB);
    if (self->failure.status != SL_OK)
        sl_buffer_free(&self->text);
    else if (self->file)
        sl_buffer_clear(&self->text);
}

/* A configuration may hold passwords and keys, so only what can change an answer is written. */
static json_t *config_of(sl_recorder *self, const sl_settings *settings)
{
    json_t *config = json_object();
    for (size_t i = 0; i < settings->count; i++) {
        const sl_setting *setting = &settings->items[i];
        for (int scope = SL_OF_SERVER; scope <= SL_OF_FAMILY; scope++) {
            const sl_known_key *known = sl_find_known_key((sl_key_scope)scope, setting->key);
            if (known && known->type != SL_KEY_HARMLESS && strcmp(setting->key, "hbase.rootdir") != 0)
                json_object_set_new(config, setting->key, json_string(setting->value));
        }
    }
    const char *checks = sl_settings_get(settings, checks_key); /* which a `start` turns off by default */
    if (checks && strcmp(checks, "false") == 0)
        json_object_del(config, checks_key);
    else if (!checks)
        check_memory(self, json_object_set_new(config, checks_key, json_string("true")) != 0);
    return config;
}

/* A file's recording also holds the clock between steps, so that nothing it leaves out sees another time. */
static int64_t time_between_steps(const sl_recorder *self, int64_t last)
{
    return self->file && self->failure.status == SL_OK ? last : self->given_time;
}

void sl_recorder_begin_step(sl_recorder *self, const json_t *step)
{
    sl_view view;
    if (sl_view_begin_even_if_closed(&view, self->server, NULL) != SL_OK)
        return;
    int64_t at;
    if (sl_is_whole(sl_field(step, "at"), &at) && at >= 0 && at <= SL_END_OF_TIME)
        self->given_time = at;
    self->in_step = true;
    self->step_thread = pthread_self();
    *self->held_time = self->step_time = wall_time(self);
    sl_view_end(&view, SL_OK);
}

void sl_recorder_end_step(sl_recorder *self, const json_t *given, json_t *answer)
{
    sl_view view;
    bool is_open = sl_view_begin(&view, self->server, NULL, NULL) == SL_OK;
    if (is_open && answer && self->failure.status == SL_OK) {
        json_t *step = json_copy((json_t *)given);
        /* A replay has none of the settings that this server was opened with. */
        if (strcasecmp(sl_text_of(given, "op"), "start") == 0)
            step = sl_with_field(step, "config", config_of(self, &view.config->settings));
        write_step(self, step, self->step_time, answer);
        json_decref(step);
    }
    if (is_open) {
        self->in_step = false;
        *self->held_time = time_between_steps(self, *self->held_time);
    }
    sl_view_end(&view, SL_OK);
}

static void forget_request(sl_recorder *self)
{
    json_decref(self->step);
    json_decref(self->run.answer);
    sl_arena_free(&self->run.arena);
    sl_buffer_free(&self->run.scratch);
    self->step = NULL;
}

static void begin_request(sl_recorder *self, const sl_event *event)
{
    const sl_allocator *memory = self->listener.memory;
    self->step = json_object();
    self->run = (sl_step_run){.server = self->server,
                              .memory = memory,
                              .fields = self->step,
                              .answer = json_object(),
                              .arena.memory = memory,
                              .scratch.memory = memory};
    if (sl_request_to_step(&self->run, self->step, event))
        *self->held_time = wall_time(self);
    else
        forget_request(self);
}

static void end_request(sl_recorder *self, const sl_event *event)
{
    sl_step_run *run = &self->run;
    sl_request_kind kind = event->request->kind;
    bool of_a_test = kind >= SL_FREEZE_CLOCK, failed = event->status != SL_OK;
    bool answered =
        failed || (!of_a_test && (keeps_results(self) || (kind != SL_GET && kind != SL_SCAN_CALL)));
    if (answered && !failed)
        sl_request_to_answer(run, event->request);
    else if (failed && sl_step_ok(run))
        run->error = *event->err;
    /* If the client tries again, that is a step of its own. */
    if (kind == SL_GET && event->status == SL_IO)
        check_memory(self, json_object_set_new(self->step, "retries", json_integer(0)) != 0);
    sl_answer_finish(run, &event->call->counts);
    check_memory(self, run->error.status == SL_NO_MEMORY);
    if (run->error.status != SL_BAD_STEP && !(of_a_test && failed))
        write_step(self, self->step, *self->held_time, answered ? run->answer : NULL);
    if (!self->in_step)
        *self->held_time = time_between_steps(self, *self->held_time);
    forget_request(self);
}

static sl_status hear(sl_listener *listener, const sl_event *event)
{
    sl_recorder *self = (sl_recorder *)listener;
    if (event->kind == SL_SERVER_CLOSED) {
        sl_buffer_free(&self->text);
        json_decref(self->meta_scanners);
    } else if (event->kind == SL_REQUEST_ENDED) {
        if (self->step)
            end_request(self, event);
    } else if (self->failure.status == SL_OK &&
               !(self->in_step && pthread_equal(self->step_thread, pthread_self()))) {
        if (event->kind == SL_REQUEST_BEGAN)
            begin_request(self, event);
        else
            event->lease->cells_are_read |= keeps_results(self);
    }
    return SL_OK;
}

static sl_status report(const sl_recorder *self, sl_error *err)
{
    sl_status status = self->failure.status;
    return status == SL_OK ? SL_OK
                           : sl_fail(err, status, "the recording is cut short: %s", self->failure.message);
}

/* Writes the steps that bring a replay to where the server stands. */
static sl_status begin(const sl_view *view, sl_session *session, FILE *file, const char *name, sl_error *err)
{
    if (session->recorder)
        return sl_fail(err, SL_ILLEGAL_STATE, "the server is being recorded already");
    for (size_t i = 0; !file && i < view->catalog->tables.count; i++)
        if (strncmp(view->catalog->tables.items[i]->config.schema->table, "hbase:", strlen("hbase:")) != 0)
            return sl_fail(err, SL_ILLEGAL_STATE, "the server has tables already, which a replay would lack");
    unsigned wants = SL_WANTS(SL_REQUEST_BEGAN) | SL_WANTS(SL_REQUEST_ENDED) | SL_WANTS(SL_SCANNER_OPENED) |
                     SL_WANTS(SL_SERVER_CLOSED);
    sl_recorder *self = session->recorder = (sl_recorder *)sl_add_listener(view, sizeof *self, hear, wants);
    if (!self)
        return sl_out_of_memory(err);
    sl_clock *clock = sl_clock_of(view);
    clock->replayable |= file != NULL;
    *self = (sl_recorder){self->listener,
                          view->server,
                          file,
                          name,
                          .text.memory = self->listener.memory,
                          .given_time = clock->held_wall_time,
                          .held_time = &clock->held_wall_time,
                          .meta_scanners = json_object()};
    json_t *steps[] = {json_pack("{ssso}", "op", "start", "config", config_of(self, &view->config->settings)),
                       json_pack("{sssIsb}", "op", "clock", "set", (json_int_t)view->now, "running",
                                 clock->running)},
           *answer = json_object();
    for (size_t i = 0; i < SL_COUNT_OF(steps); i++) {
        write_step(self, steps[i], clock->wall_time, answer);
        json_decref(steps[i]);
    }
    json_decref(answer);
    *self->held_time = time_between_steps(self, clock->wall_time);
    return report(self, err);
}

sl_status sl_recording_start(sl_server *server, FILE *file, const char *name, sl_error *err)
{
    const char *checks = sl_settings_get(sl_server_own_settings(server), checks_key);
    sl_setting setting = {checks_key, checks ? checks : "true"};
    int64_t now = sl_clock_now(server);
    sl_session *session;
    sl_view view;
    sl_status status = sl_session_of(server, &session, err);
    if (status != SL_OK ||
        (status = sl_server_restart(server, &(sl_settings){&setting, 1, 1}, err)) != SL_OK ||
        (status = sl_clock_freeze(server, now, err)) != SL_OK ||
        (status = sl_clock_run(server, err)) != SL_OK)
        return status;
    status = sl_view_begin(&view, server, NULL, err);
    return sl_view_end(&view, status == SL_OK ? begin(&view, session, file, name, err) : status);
}

sl_status sl_recording_end(sl_server *server, sl_error *err)
{
    sl_session *session;
    sl_status status = sl_session_of(server, &session, err);
    if (status != SL_OK || !session->recorder)
        return status;
    sl_recorder *self = session->recorder;
    status = sl_step(server, "{\"op\":\"counters\"}", NULL, err);
    session->recorder = NULL;
    self->listener.wants = SL_WANTS(SL_SERVER_CLOSED);
    return status == SL_OK ? report(self, err) : status;
}

/* A test that fails when it is shaken has assumed that nothing would disturb it, so the last step says that.
 */
static void record(sl_step_run *run, const sl_view *view)
{
    static const char blame[] =
        "{\"op\":\"shake\",\"stop\":true,\"about\":\"The test failed under these events.\","
        "\"expect\":{\"seed\":null,\"events\":[],\"omitted\":null}}\n";
    bool starts = sl_bool_field(run, "start", false), failed = sl_bool_field(run, "test_failed", false);
    const sl_recorder *self = run->session->recorder;
    if (sl_step_ok(run) && starts)
        begin(view, run->session, NULL, NULL, &run->error);
    else if (sl_step_ok(run) && (!self || self->file))
        sl_error_set(&run->error, SL_ILLEGAL_STATE, "no recording is being kept");
    else if (sl_step_ok(run) && report(self, &run->error) == SL_OK) {
        sl_buffer_set(&run->scratch, sl_buffer_bytes(&self->text), &run->error);
        bool blames_shaking = failed && sl_shake_of(view)->made.count > 0;
        sl_buffer_add(&run->scratch, sl_text(blames_shaking ? blame : ""));
        sl_answer_set(run, run->answer, "scenario",
                      run->scratch.failed
                          ? NULL
                          : json_stringn_nocheck((const char *)run->scratch.data, run->scratch.size));
        sl_set_bool(run, run->answer, "blames_shaking", blames_shaking, false);
    }
}

const sl_op sl_record_ops[] = {
    {"record", "start test_failed", .view = record},
    {0},
};

sl_status sl_start_recording(sl_server *server, sl_error *err)
{
    return sl_step(server, "{\"op\":\"record\",\"start\":true}", NULL, err);
}

sl_status sl_save_recording(sl_server *server, const char *path, bool test_failed, sl_error *err)
{
    if (!path)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "the path is NULL");
    json_t *step = json_pack("{sssb}", "op", "record", "test_failed", test_failed), *answer = NULL;
    sl_status status = step ? sl_run_step(server, step, &answer, err) : sl_out_of_memory(err);
    FILE *file = status == SL_OK ? fopen(path, "we") : NULL;
    bool written = file && fputs(sl_text_of(answer, "scenario"), file) != EOF;
    if (status == SL_OK && (!file || fclose(file) != 0 || !written))
        status = sl_fail_system(err, errno, "cannot write", path);
    json_decref(step);
    json_decref(answer);
    return status;
}
