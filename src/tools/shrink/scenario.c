#include "src/tools/shrink/scenario.h"

#include <strings.h>

#include "src/tools/cli/interruption.h"
#include "src/tools/cli/scenario_file.h"

enum {
    WORK_OF_A_START = 100,
};

bool sl_is_among(const char *word, const char *words)
{
    size_t size = strlen(word);
    for (; *words; words = strchr(words, ' ') + 1)
        if (strncasecmp(words, word, size) == 0 && words[size] == ' ')
            return true;
    return false;
}

bool sl_is_op(const json_t *step, const char *ops)
{
    return sl_is_among(sl_string_of(sl_given(step, "op")), ops);
}

json_t *sl_given(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

const char *sl_string_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

int sl_compare_escaped(const char *a, const char *b)
{
    sl_buffer left = {.memory = &sl_system_allocator}, right = left;
    sl_unescape(&left, sl_text(a));
    sl_unescape(&right, sl_text(b));
    int order = sl_bytes_compare(sl_buffer_bytes(&left), sl_buffer_bytes(&right));
    sl_buffer_free(&left);
    sl_buffer_free(&right);
    return order;
}

sl_line *sl_find_line(const sl_scenario *scenario, long number)
{
    sl_line *lines = scenario->lines.items;
    size_t at;
    SL_SEARCH(at, scenario->lines.count, lines[at].number < number);
    return at < scenario->lines.count && lines[at].number == number ? &lines[at] : NULL;
}

/* False if its scanner was never opened. */
static bool follow_scanner(const sl_scenario *scenario, const sl_line *line)
{
    const sl_line *opener = sl_find_line(scenario, line->opener);
    if (!opener || !opener->answer)
        return false;
    return !sl_is_op(line->step, "scan_call ") ||
           json_object_set(line->step, "scanner_id", sl_given(opener->answer, "scanner_id")) == 0;
}

static int64_t count_disturbances(sl_server *server)
{
    json_t *step = json_pack("{ss}", "op", "shake"), *answer;
    sl_run_step(server, step, &answer, NULL);
    int64_t count = (int64_t)json_array_size(sl_given(answer, "events")) +
                    json_integer_value(sl_given(answer, "omitted"));
    json_decref(step);
    json_decref(answer);
    return count;
}

bool sl_run_scenario(sl_scenario *self, const char *without)
{
    if (self->broken)
        return false;
    sl_env env = sl_system_env();
    sl_server *server = NULL;
    bool going =
        sl_server_open_with(&env, NULL, &self->arguments->settings, &server, &self->error) == SL_OK &&
        sl_server_restart(server, NULL, &self->error) == SL_OK;
    self->broken = !going;
    self->work += WORK_OF_A_START;
    self->bad_line = 0;
    for (size_t i = 0; i < self->lines.count; i++) {
        sl_line *line = &self->lines.items[i];
        json_decref(line->answer);
        line->answer = NULL;
        going &= !sl_cli_is_interrupted();
        if (!going || line->removed || sl_is_op(line->step, without) ||
            (line->opener && !follow_scanner(self, line)))
            continue;
        sl_status status = sl_run_step(server, line->step, &line->answer, &self->error);
        self->broken = status == SL_NO_MEMORY || status == SL_DISK_FULL;
        going = line->answer && !self->broken;
        self->bad_line = going ? 0 : line->number;
        line->now = sl_clock_now(server);
        self->work += 1 + json_integer_value(sl_given(line->step, "rows")) +
                      json_integer_value(sl_given(line->answer, "count")) +
                      (int64_t)json_array_size(sl_given(line->step, "mutations"));
    }
    if (going)
        self->disturbances = count_disturbances(server);
    sl_server_close(server);
    return going;
}

static sl_words scanner_name(const json_t *holder)
{
    const json_t *id = sl_given(holder, "scanner_id");
    return id ? sl_say("#%" JSON_INTEGER_FORMAT, json_integer_value(id))
              : sl_say("'%s", sl_string_of(sl_given(holder, "scanner")));
}

void sl_link_lines(sl_scenario *self)
{
    json_t *openers = json_object();
    for (size_t i = 0; i < self->lines.count; i++) {
        sl_line *line = &self->lines.items[i];
        line->failed = sl_given(line->answer, "error");
        if (sl_is_op(line->step, "open ") || sl_given(line->answer, "scanner_id"))
            json_object_set_new_nocheck(
                openers, scanner_name(sl_is_op(line->step, "open ") ? line->step : line->answer).text,
                json_integer(line->number));
        else if (sl_is_op(line->step, "next close scan_call "))
            line->opener = (long)json_integer_value(sl_given(openers, scanner_name(line->step).text));
    }
    json_decref(openers);
}

bool sl_follows_wall_clock(const sl_scenario *self)
{
    for (size_t i = 0; i < self->lines.count; i++) {
        const sl_line *line = &self->lines.items[i];
        if (!line->removed && sl_given(line->step, "at"))
            return false;
        if (!line->removed && json_is_true(sl_given(line->step, "running")))
            return true;
    }
    return false;
}

void sl_drop_removed(sl_scenario *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->lines.count; i++) {
        sl_line *line = &self->lines.items[i];
        if (line->removed) {
            json_decref(line->step);
            json_decref(line->facts);
            json_decref(line->answer);
        } else {
            self->lines.items[kept++] = *line;
        }
    }
    self->lines.count = kept;
}

bool sl_print_scenario(const sl_scenario *self, FILE *file)
{
    for (size_t i = 0; i < self->lines.count; i++)
        if (self->lines.items[i].answer &&
            (json_dumpf(self->lines.items[i].step, file, 0) != 0 || putc('\n', file) == EOF))
            return false;
    return fflush(file) == 0;
}
