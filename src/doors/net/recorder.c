#include "src/doors/net/recorder.h"

#include <errno.h>
#include <stdio.h>
#include <strings.h>

#include "src/doors/steps/step.h"

typedef struct sl_recorder {
    FILE *file;
    const char *path;
    sl_error failure; /* after one, nothing more is written, since the rest would not replay */
    sl_entry entry;
    SL_VECTOR(const sl_scanner *) scanners; /* named by their index; NULL is a free name */
} sl_recorder;

static void check_memory(sl_recorder *recorder, bool ran_out)
{
    if (ran_out && recorder->failure.status == SL_OK)
        (void)sl_out_of_memory(&recorder->failure);
}

/* A replay has none of the settings that this server was opened with, and turns the sanity checks off. */
static void add_own_settings(sl_site *site, json_t *step)
{
    json_t *config = json_object(), *given = json_object_get(step, "config");
    const sl_settings *own = &site->server->opened_with.settings;
    for (size_t i = 0; i < own->count; i++)
        json_object_set_new(config, own->items[i].key, json_string(own->items[i].value));
    const char *key;
    json_t *value;
    json_object_foreach (given, key, value) {
        if (!json_is_null(value))
            check_memory(site->recorder, json_object_set(config, key, value) != 0);
    }
    if (!given || json_is_null(given) || json_is_object(given))
        check_memory(site->recorder, json_object_set(step, "config", config) != 0);
    json_decref(config);
}

void sl_record_before_step(sl_site *site, json_t *step)
{
    if (!site->recorder)
        return;
    const char *op = json_string_value(json_object_get(step, "op"));
    if (op && strcasecmp(op, "start") == 0)
        add_own_settings(site, step);
    const sl_env *env = &site->server->env;
    check_memory(site->recorder,
                 json_object_set_new(step, "at", json_integer(env->wall_clock_ms(env->context))) != 0);
}

void sl_record_step(sl_site *site, json_t *step, json_t *answer)
{
    sl_recorder *recorder = site->recorder;
    if (!recorder || !answer)
        return;
    const char *error = json_string_value(json_object_get(answer, "error"));
    if (error && strcmp(error, sl_status_name(SL_INTERRUPTED)) == 0 && recorder->failure.status == SL_OK)
        sl_error_set(&recorder->failure, SL_INTERRUPTED, "its last step was interrupted, and is left out");
    check_memory(recorder, json_object_set(step, "expect", answer) != 0);
    if (recorder->failure.status != SL_OK)
        return;
    if (json_dumpf(step, recorder->file, JSON_COMPACT) != 0 || putc('\n', recorder->file) == EOF ||
        fflush(recorder->file) != 0)
        sl_error_set_system(&recorder->failure, errno, "cannot write", recorder->path);
}

sl_entry *sl_entry_begin(sl_site *site, const char *op, const char *table)
{
    if (!site->recorder)
        return NULL;
    sl_entry *entry = &site->recorder->entry;
    const sl_allocator *memory = site->server->memory;
    entry->step = json_pack("{ssss*}", "op", op, "table", table);
    entry->run = (sl_step_run){.server = site->server,
                               .fields = entry->step,
                               .answer = json_object(),
                               .arena = {.memory = memory},
                               .scratch = {.memory = memory}};
    if (!entry->step) { /* a name that is not UTF-8 names no table, so the call does nothing */
        json_decref(entry->run.answer);
        return NULL;
    }
    sl_record_before_step(site, entry->step);
    sl_answer_begin(&entry->run);
    return entry;
}

static size_t find_scanner(const sl_recorder *recorder, const sl_scanner *scanner)
{
    size_t at = 0;
    while (at < recorder->scanners.count && recorder->scanners.items[at] != scanner)
        at++;
    return at;
}

void sl_entry_name_scanner(sl_site *site, const sl_scanner *scanner, bool last)
{
    sl_recorder *recorder = site->recorder;
    sl_entry *entry = &recorder->entry;
    size_t at = find_scanner(recorder, scanner);
    if (at == recorder->scanners.count)
        at = find_scanner(recorder, NULL);
    if (at < recorder->scanners.count || sl_vector_push(site->server->memory, &recorder->scanners, NULL))
        recorder->scanners.items[at] = last ? NULL : scanner;
    else
        sl_step_out_of_memory(&entry->run);
    sl_answer_set(&entry->run, entry->step, "scanner", json_sprintf("thrift-%zu", at));
}

sl_status sl_entry_end(sl_site *site, sl_status status, const sl_error *failure, sl_error *err)
{
    if (sl_failed(status) && err)
        *err = *failure;
    sl_entry *entry = site->recorder ? &site->recorder->entry : NULL;
    if (!entry || !entry->step)
        return status;
    sl_step_run *run = &entry->run;
    if (sl_failed(status) && sl_step_ok(run))
        run->error = *failure;
    sl_answer_finish(run, true);
    check_memory(site->recorder, !run->answer || run->error.status == SL_NO_MEMORY);
    if (run->error.status != SL_BAD_STEP)
        sl_record_step(site, entry->step, run->answer);
    json_decref(entry->step);
    json_decref(run->answer);
    sl_arena_free(&run->arena);
    sl_buffer_free(&run->scratch);
    entry->step = NULL;
    return status;
}

static sl_status record_beginning(sl_site *site, sl_error *err)
{
    static const char checks_key[] = "hbase.table.sanity.checks";
    sl_server *server = site->server;
    const char *checks = sl_settings_get(&server->opened_with.settings, checks_key);
    json_int_t now = sl_clock_now(server);
    sl_status status = sl_server_restart(server, NULL, err);
    if (status == SL_OK)
        status = sl_site_step(
            site, json_pack("{sss{ss}}", "op", "start", "config", checks_key, checks ? checks : "true"), NULL,
            err);
    if (status == SL_OK)
        status =
            sl_site_step(site, json_pack("{sssIsb}", "op", "clock", "set", now, "running", true), NULL, err);
    return status;
}

static sl_status close_recorder(sl_site *site, sl_error *err)
{
    sl_recorder *recorder = site->recorder;
    if (fclose(recorder->file) != 0 && recorder->failure.status == SL_OK)
        sl_error_set_system(&recorder->failure, errno, "cannot write", recorder->path);
    sl_status status = recorder->failure.status;
    if (status != SL_OK)
        sl_error_set(err, status, "the recording is cut short: %s", recorder->failure.message);
    sl_vector_free(site->server->memory, &recorder->scanners);
    sl_free(site->server->memory, recorder);
    site->recorder = NULL;
    return status;
}

sl_status sl_recording_start(sl_site *site, const char *path, sl_error *err)
{
    sl_recorder *recorder = sl_alloc_zeroed(site->server->memory, 1, sizeof *recorder);
    if (!recorder)
        return sl_out_of_memory(err);
    recorder->path = path;
    if (!(recorder->file = fopen(path, "we"))) {
        sl_error_set_system(err, errno, "cannot create", path);
        sl_free(site->server->memory, recorder);
        return SL_IO;
    }
    site->recorder = recorder;
    sl_error problem;
    if (record_beginning(site, &problem) != SL_OK)
        recorder->failure = problem;
    return recorder->failure.status == SL_OK ? SL_OK : close_recorder(site, err);
}

sl_status sl_recording_end(sl_site *site, sl_error *err)
{
    sl_site_step(site, json_pack("{ss}", "op", "counters"), NULL, NULL);
    return close_recorder(site, err);
}
