#include "tests/tools/import/program.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int sandbox_make(void **state)
{
    sandbox *box = malloc(sizeof *box);
    assert_non_null(box);
    const sl_buffer empty = {.memory = &sl_system_allocator};
    *box = (sandbox){scratch_dir_make(), empty, empty, empty};
    *state = box;
    return 0;
}

int sandbox_remove(void **state)
{
    sandbox *box = *state;
    scratch_dir_remove(&box->dir);
    sl_buffer_free(&box->out);
    sl_buffer_free(&box->err);
    sl_buffer_free(&box->cells);
    free(box);
    return 0;
}

sl_path sandbox_path(const sandbox *box, const char *name)
{
    sl_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", box->dir.path, name);
    return path;
}

void sandbox_write(const sandbox *box, const char *name, sl_bytes contents)
{
    FILE *file = fopen(sandbox_path(box, name).text, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(contents.data, 1, contents.size, file), contents.size);
    assert_int_equal(fclose(file), 0);
}

void sandbox_read(const sandbox *box, const char *name, sl_buffer *into)
{
    FILE *file = fopen(sandbox_path(box, name).text, "rb");
    assert_non_null(file);
    sl_buffer_clear(into);
    uint8_t chunk[4096];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        sl_buffer_add(into, (sl_bytes){chunk, size});
    sl_buffer_printf(into, "%s", "");
    fclose(file);
}

int sandbox_run(sandbox *box, const char *format, ...)
{
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    assert_in_range(vsnprintf(line, sizeof line, format, arguments), 0, sizeof line - 1);
    va_end(arguments);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        execl("/bin/sh", "sh", "-c", "cd \"$1\" && PATH=$2:$PATH && eval \"$3\" >.out 2>.err </dev/null",
              "sh", box->dir.path, PROGRAM_DIRECTORY, line, (char *)NULL);
        _exit(127);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    sandbox_read(box, ".out", &box->out);
    sandbox_read(box, ".err", &box->err);
    if (strstr(text_of(box->err), "Sanitizer") || strstr(text_of(box->err), "runtime error"))
        fail_msg("%s: %s", line, text_of(box->err));
    return WEXITSTATUS(status);
}

const char *cells_of(sandbox *box, sl_server *server, const char *table)
{
    sl_error err;
    sl_scan *scan = sl_scan_new();
    sl_scan_set_versions(scan, INT32_MAX);
    sl_scanner *scanner;
    assert_ok(sl_scanner_open(server, table, scan, &scanner, &err));
    sl_buffer *out = &box->cells;
    sl_buffer_clear(out);
    sl_status status;
    for (const sl_result *row; (status = sl_scanner_next(scanner, &row, &err)) == SL_OK;) {
        for (size_t i = 0; i < sl_result_count(row); i++) {
            const sl_cell *cell = sl_result_cell(row, i);
            sl_buffer_printf(out, "%s %s:%s@%" PRId64 "=", sl_show(sl_cell_row(cell)).text,
                             sl_show(sl_cell_family(cell)).text, sl_show(sl_cell_qualifier(cell)).text,
                             sl_cell_timestamp(cell));
            sl_escape(out, sl_cell_value(cell));
            sl_buffer_add_u8(out, '\n');
        }
    }
    if (status != SL_END)
        fail_msg("scanning %s: %s", table, err.message);
    sl_scanner_close(scanner);
    sl_scan_free(scan);
    sl_buffer_printf(out, "%s", "");
    return text_of(*out);
}

const char *stored_cells(sandbox *box, const char *table)
{
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open_directory(sandbox_path(box, "d").text, NULL, &server, &err));
    assert_ok(sl_clock_freeze(server, 1000, &err));
    const char *cells = cells_of(box, server, table);
    sl_server_close(server);
    return cells;
}
