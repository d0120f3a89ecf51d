#include "tests/engine/engine.h"

#include <inttypes.h>
#include <stdio.h>

#include "tests/support/inside.h"

int open_server(void **state)
{
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open((const char *[]){"hbase.table.sanity.checks=false", NULL}, &server, &err));
    assert_ok(sl_clock_freeze(server, 1000, &err));
    *state = server;
    return 0;
}

int close_server(void **state)
{
    sl_server_close(*state);
    return 0;
}

sl_buffer new_text(void)
{
    return (sl_buffer){.memory = &sl_system_allocator};
}

const char *text_of(sl_buffer *text)
{
    assert_true(sl_buffer_reserve(text, 1));
    text->data[text->size] = 0;
    return (const char *)text->data;
}

json_t *parse_json(const char *text)
{
    sl_buffer quoted = new_text();
    for (const char *at = text; *at; at++)
        sl_buffer_add_u8(&quoted, *at == '\'' ? '"' : *at == '`' ? '\'' : (uint8_t)*at);
    json_error_t problem;
    json_t *value = json_loads(text_of(&quoted), JSON_ALLOW_NUL, &problem);
    sl_buffer_free(&quoted);
    if (!value)
        fail_msg("%s: %s", text, problem.text);
    return value;
}

sl_status try_step(sl_server *server, const char *step, json_t **answer, sl_error *err)
{
    json_t *parsed = parse_json(step), *answered;
    sl_status status = sl_run_step(server, parsed, &answered, err);
    json_decref(parsed);
    if (answer)
        *answer = answered;
    else
        json_decref(answered);
    return status;
}

void run_step(sl_server *server, const char *format, ...)
{
    char step[2000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(step, sizeof step, format, arguments);
    va_end(arguments);
    sl_error err;
    if (try_step(server, step, NULL, &err) != SL_OK)
        fail_msg("%s: %s", step, err.message);
}

void assert_answer(sl_server *server, const char *step, const char *expected)
{
    sl_error err;
    json_t *wanted = parse_json(expected), *answer, *value;
    sl_status status = try_step(server, step, &answer, &err);
    if (!answer || (status != SL_OK && !json_object_get(wanted, "error")))
        fail_msg("%s: %s", step, err.message);
    const char *key;
    json_object_foreach (wanted, key, value) {
        if (!json_equal(value, json_object_get(answer, key)))
            fail_msg("%s: expected %s, got %s", step, expected, json_dumps(answer, JSON_COMPACT));
    }
    json_decref(wanted);
    json_decref(answer);
}

void describe_result(sl_buffer *text, const sl_result *result)
{
    for (size_t i = 0; i < sl_result_count(result); i++) {
        const sl_cell *cell = sl_result_cell(result, i);
        sl_escape(text, sl_cell_row(cell));
        sl_buffer_add_u8(text, '/');
        sl_escape(text, sl_cell_family(cell));
        sl_buffer_add_u8(text, ':');
        sl_escape(text, sl_cell_qualifier(cell));
        sl_buffer_printf(text, "/%" PRId64 "=", sl_cell_timestamp(cell));
        sl_escape(text, sl_cell_value(cell));
        sl_buffer_add_u8(text, ' ');
    }
}

sl_status describe_scan(sl_server *server, const char *table, const sl_scan *scan, sl_buffer *text,
                        sl_error *err)
{
    sl_scanner *scanner;
    const sl_result *result;
    sl_status status = sl_scanner_open(server, table, scan, &scanner, err);
    while (status == SL_OK && (status = sl_scanner_next(scanner, &result, err)) == SL_OK)
        describe_result(text, result);
    sl_scanner_close(scanner);
    return status == SL_END ? SL_OK : status;
}

sl_status describe_cells(sl_server *server, const char *table, sl_buffer *text, sl_error *err)
{
    sl_scan *scan = sl_scan_new();
    sl_scan_set_versions(scan, INT32_MAX);
    sl_status status = describe_scan(server, table, scan, text, err);
    sl_scan_free(scan);
    return status;
}

void assert_cells(sl_server *server, const char *table, const char *expected)
{
    sl_error err;
    sl_buffer text = new_text();
    assert_ok(describe_cells(server, table, &text, &err));
    assert_string_equal(text_of(&text), expected);
    sl_buffer_free(&text);
}

file_path path_in(const scratch_dir *dir, const char *name)
{
    file_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", dir->path, name);
    return path;
}

file_path write_text(const scratch_dir *dir, const char *name, const char *text)
{
    file_path path = path_in(dir, name);
    FILE *file = fopen(path.text, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

static int64_t read_set_time(void *context)
{
    return ((const timed_env *)context)->now;
}

sl_server *open_timed_server(timed_env *env, int64_t now)
{
    faulty_env_init(&env->faulty);
    env->faulty.env.wall_clock_ms = read_set_time;
    env->now = now;
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open_with(&env->faulty.env, NULL, NULL, &server, &err));
    return server;
}
