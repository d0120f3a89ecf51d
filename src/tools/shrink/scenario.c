#include "src/tools/shrink/scenario.h"

#include <stdlib.h>
#include <unistd.h>

#include "src/engine/filter/java_text.h"
#include "src/observe/history.h"
#include "src/tools/cli/interruption.h"
#include "src/tools/cli/scenario_file.h"

enum {
    WORK_OF_A_START = 100,
    BYTES_OF_A_PUT = 500,
};

void *sl_allocate_or_end(size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        _exit(sl_cli_fail("out of memory"));
    return memory;
}

bool sl_is_among(const char *word, const char *words)
{
    return sl_name_is_listed(word, words, true);
}

const char *sl_string_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

void sl_remove_fields(json_t *object, const char *keys)
{
    for (; *keys; keys = strchr(keys, ' ') + 1)
        json_object_deln(object, keys, strcspn(keys, " "));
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

sl_line *sl_opener_of(const sl_scenario *scenario, sl_line *line)
{
    long id = line->opener ? line->opener : line->id;
    while (line->id != id && line > scenario->lines.items)
        line--;
    return line->id == id ? line : NULL;
}

static sl_line *add_line(sl_lines *lines, size_t at, sl_line line)
{
    if (!sl_vector_reserve(&sl_system_allocator, lines, 1))
        _exit(sl_cli_fail("out of memory"));
    sl_vector_insert(lines, at, line);
    return &lines->items[at];
}

sl_line *sl_insert_line(sl_scenario *self, size_t at, json_t *step, long number)
{
    return add_line(&self->lines, at, (sl_line){step, number, .id = ++self->last_id});
}

sl_lines sl_copy_lines(const sl_lines *lines)
{
    sl_lines copy = {0};
    for (size_t i = 0; i < lines->count; i++) {
        sl_line *line = add_line(&copy, i, lines->items[i]);
        line->step = json_deep_copy(line->step);
        line->answer = NULL;
        json_incref(line->facts);
    }
    return copy;
}

void sl_free_lines(sl_lines *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        lines->items[i].removed = true;
    sl_drop_removed(lines);
    sl_vector_free(&sl_system_allocator, lines);
}

/* False if its scanner was never opened. `opener` is the latest that was looked for. */
static bool follow_scanner(const sl_scenario *scenario, sl_line *line, const sl_line **opener)
{
    if (!*opener || (*opener)->id != line->opener)
        *opener = sl_opener_of(scenario, line);
    return *opener && (*opener)->answer &&
           (!sl_is_op(line->step, "scan_call ") ||
            json_object_set(line->step, "scanner_id", sl_field((*opener)->answer, "scanner_id")) == 0);
}

/* Tells the line under way which scan it belongs to. */
typedef struct onlooker {
    sl_listener listener;
    const sl_history *history;
    const sl_shake *shake;
    sl_line *line;
} onlooker;

static sl_status hear(sl_listener *listener, const sl_event *opening)
{
    (void)opening;
    onlooker *self = (onlooker *)listener;
    self->line->scan = self->history->current ? self->history->current->number : 0;
    return SL_OK;
}

/* NULL on failure. */
static onlooker *open_server(sl_scenario *self, sl_server **server)
{
    sl_env env = sl_system_env();
    if (sl_server_open_with(&env, NULL, &self->arguments->settings, server, &self->error) != SL_OK ||
        sl_server_restart(*server, NULL, &self->error) != SL_OK)
        return NULL;
    sl_view view;
    onlooker *watching = NULL;
    if (sl_view_begin(&view, *server, NULL, &self->error) == SL_OK)
        watching = (onlooker *)sl_add_listener(&view, sizeof *watching, hear, SL_WANTS(SL_SCANNER_OPENING));
    if (watching)
        *watching = (onlooker){watching->listener, sl_history_of(&view), .shake = sl_shake_of(&view)};
    sl_view_end(&view, SL_OK);
    return watching;
}

/* In about the time of a small put. */
static int64_t work_of(const sl_line *line)
{
    const json_t *step = line->step, *cache = sl_field(line->answer, "cache");
    int64_t rows = line->answer && !sl_field(line->answer, "error") ? sl_number_of(step, "rows") : 0;
    return 1 + rows * (1 + sl_number_of(step, "value_bytes") / BYTES_OF_A_PUT) +
           sl_number_of(line->answer, "count") + sl_number_of(cache, "misses") +
           (int64_t)json_array_size(sl_field(step, "mutations"));
}

bool sl_run_scenario(sl_scenario *self, const char *without)
{
    if (self->broken)
        return false;
    sl_server *server = NULL;
    onlooker *watching = open_server(self, &server);
    const sl_line *opener = NULL;
    bool going = watching;
    self->broken = !going;
    self->work += WORK_OF_A_START;
    self->bad_line = 0;
    for (size_t i = 0; i < self->lines.count; i++) {
        sl_line *line = &self->lines.items[i];
        json_decref(line->answer);
        line->answer = NULL;
        going &= !sl_cli_is_interrupted();
        if (!going || line->removed || sl_is_op(line->step, without) ||
            (line->opener && !follow_scanner(self, line, &opener)))
            continue;
        json_t *step = line->reads ? json_copy(line->step) : json_incref(line->step);
        sl_remove_fields(step, line->reads ? without : "");
        watching->line = line;
        sl_status status = sl_run_step(server, step, &line->answer, &self->error);
        json_decref(step);
        self->broken = status == SL_NO_MEMORY || status == SL_DISK_FULL;
        going = line->answer && !self->broken;
        self->bad_line = going ? 0 : line->number;
        line->now = sl_clock_now(server);
        line->disturbed = watching->shake->made.count;
        self->work += work_of(line);
    }
    json_t *question = json_pack("{sssb}", "op", "shake", "list", true);
    json_decref(self->shaking);
    self->shaking = NULL;
    if (going)
        sl_run_step(server, question, &self->shaking, NULL);
    json_decref(question);
    sl_server_close(server);
    return going;
}

static sl_words scanner_name(const json_t *holder)
{
    return sl_field(holder, "scanner_id")
               ? sl_say("#%" JSON_INTEGER_FORMAT, sl_number_of(holder, "scanner_id"))
               : sl_say("'%s", sl_string_of(sl_field(holder, "scanner")));
}

void sl_link_lines(sl_scenario *self)
{
    json_t *openers = json_object();
    for (size_t i = 0; i < self->lines.count; i++) {
        sl_line *line = &self->lines.items[i];
        line->failed = sl_field(line->answer, "error");
        if (sl_is_op(line->step, "open ") || sl_field(line->answer, "scanner_id"))
            json_object_set_new_nocheck(
                openers, scanner_name(sl_is_op(line->step, "open ") ? line->step : line->answer).text,
                json_integer(line->id));
        else if (sl_is_op(line->step, "next close scan_call "))
            line->opener = (long)sl_number_of(openers, scanner_name(line->step).text);
    }
    json_decref(openers);
}

void sl_end_with(sl_scenario *self, size_t last)
{
    const sl_line *failing = &self->lines.items[last];
    for (size_t i = 0; i < self->lines.count; i++) {
        sl_line *line = &self->lines.items[i];
        line->removed = i > last;
        line->reads = i == last ||
                      (failing->opener && (line->id == failing->opener || line->opener == failing->opener));
    }
    sl_drop_removed(&self->lines);
}

bool sl_follows_wall_clock(const sl_scenario *self)
{
    for (size_t i = 0; i < self->lines.count; i++) {
        const sl_line *line = &self->lines.items[i];
        if (!line->removed && sl_field(line->step, "at"))
            return false;
        if (!line->removed && sl_flag_of(line->step, "running", false))
            return true;
    }
    return false;
}

void sl_drop_removed(sl_lines *lines)
{
    size_t kept = 0;
    for (size_t i = 0; i < lines->count; i++) {
        sl_line *line = &lines->items[i];
        if (line->removed) {
            json_decref(line->step);
            json_decref(line->facts);
            json_decref(line->answer);
        } else {
            lines->items[kept++] = *line;
        }
    }
    lines->count = kept;
}

bool sl_print_scenario(const sl_scenario *self, FILE *file)
{
    for (size_t i = 0; i < self->lines.count; i++)
        if (self->lines.items[i].answer &&
            (json_dumpf(self->lines.items[i].step, file, 0) != 0 || putc('\n', file) == EOF))
            return false;
    return fflush(file) == 0;
}
