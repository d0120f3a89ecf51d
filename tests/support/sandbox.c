#include "tests/support/sandbox.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SECONDS_BEFORE_GIVING_UP = 60,
};

int sandbox_make(void **state)
{
    sandbox *box = malloc(sizeof *box);
    assert_non_null(box);
    const sl_buffer empty = {.memory = &sl_system_allocator};
    *box = (sandbox){scratch_dir_make(), empty, empty, empty, 0};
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

const char *read_text(sl_buffer *into, const char *directory, const char *name)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = fopen(path, "rb");
    sl_buffer_clear(into);
    uint8_t chunk[4096];
    for (size_t size; file && (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        sl_buffer_add(into, (sl_bytes){chunk, size});
    if (file)
        fclose(file);
    sl_buffer_printf(into, "%s", "");
    return text_of(*into);
}

void sandbox_read(const sandbox *box, const char *name, sl_buffer *into)
{
    assert_int_equal(access(sandbox_path(box, name).text, R_OK), 0);
    read_text(into, box->dir.path, name);
}

/* For a command that writes to the files .out and .err. */
static void sandbox_wait(sandbox *box, pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    sandbox_read(box, ".out", &box->out);
    sandbox_read(box, ".err", &box->err);
    const char *errors = text_of(box->err);
    if (!WIFEXITED(status) || strstr(errors, "Sanitizer") || strstr(errors, "runtime error"))
        fail_msg("the program crashed: %s", errors);
    box->status = WEXITSTATUS(status);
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
    sandbox_wait(box, child);
    return box->status;
}

void program_exec(const sandbox *self, const char *const *arguments)
{
    const char *argv[12] = {"scanlab"};
    for (size_t i = 0; arguments[i]; i++)
        argv[i + 1] = arguments[i];
    setenv("HOME", self->dir.path, 1);
    setenv("TZ", "UTC", 1);
    setenv("TERM", "xterm", 1);
    alarm(SECONDS_BEFORE_GIVING_UP);
    if (chdir(self->dir.path) == 0)
        execv(PROGRAM_DIRECTORY "/scanlab", (char *const *)argv);
    _exit(127);
}

static void hide_times(char *text)
{
    for (char *took = text; (took = strstr(took, "Took "));) {
        took += strlen("Took ");
        size_t whole = strspn(took, "0123456789");
        assert_true(whole > 0 && took[whole] == '.' && strspn(took + whole + 1, "0123456789") == 4);
        if (whole > 1)
            memmove(took, took + whole - 1, strlen(took + whole - 1) + 1);
        sl_copy((uint8_t *)took, "0.0000", strlen("0.0000"));
    }
}

const char *program_run_with(sandbox *self, sl_bytes input, const char *const *arguments)
{
    sandbox_write(self, "stdin", input);
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        if (chdir(self->dir.path) == 0 && freopen("stdin", "r", stdin) && freopen(".out", "w", stdout) &&
            freopen(".err", "w", stderr))
            program_exec(self, arguments);
        _exit(127);
    }
    sandbox_wait(self, child);
    hide_times((char *)self->out.data);
    return text_of(self->out);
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
