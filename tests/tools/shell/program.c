#include "tests/tools/shell/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SECONDS_BEFORE_GIVING_UP = 60,
};

int program_setup(void **state)
{
    program *self = *state = malloc(sizeof *self);
    if (!self)
        return -1;
    *self =
        (program){scratch_dir_make(), 0, {.memory = &sl_system_allocator}, {.memory = &sl_system_allocator}};
    return 0;
}

int program_teardown(void **state)
{
    program *self = *state;
    scratch_dir_remove(&self->dir);
    sl_buffer_free(&self->out);
    sl_buffer_free(&self->errors);
    free(self);
    return 0;
}

static FILE *open_in(const char *directory, const char *name, const char *mode)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    return fopen(path, mode);
}

void program_write_file(const program *self, const char *name, sl_bytes contents)
{
    FILE *file = open_in(self->dir.path, name, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(contents.data, 1, contents.size, file), contents.size);
    assert_int_equal(fclose(file), 0);
}

const char *read_text(sl_buffer *text, const char *directory, const char *name)
{
    sl_buffer_clear(text);
    FILE *file = open_in(directory, name, "r");
    for (int byte; file && (byte = getc(file)) != EOF;)
        sl_buffer_add_u8(text, (uint8_t)byte);
    if (file)
        fclose(file);
    sl_buffer_printf(text, "%s", "");
    return text_of(text);
}

void program_exec(const program *self, const char *const *arguments)
{
    const char *argv[12] = {"scanlab"};
    for (size_t i = 0; arguments[i]; i++)
        argv[i + 1] = arguments[i];
    setenv("HOME", self->dir.path, 1);
    setenv("TZ", "UTC", 1);
    setenv("TERM", "xterm", 1);
    alarm(SECONDS_BEFORE_GIVING_UP);
    if (chdir(self->dir.path) == 0)
        execv(SHELL_PROGRAM, (char *const *)argv);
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

const char *program_run_with(program *self, sl_bytes input, const char *const *arguments)
{
    program_write_file(self, "stdin", input);
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        if (chdir(self->dir.path) == 0 && freopen("stdin", "r", stdin) && freopen("stdout", "w", stdout) &&
            freopen("stderr", "w", stderr))
            program_exec(self, arguments);
        _exit(127);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    read_text(&self->out, self->dir.path, "stdout");
    read_text(&self->errors, self->dir.path, "stderr");
    if (!WIFEXITED(status) || strstr(text_of(&self->errors), "Sanitizer"))
        fail_msg("the program crashed: %s", text_of(&self->errors));
    self->status = WEXITSTATUS(status);
    hide_times((char *)self->out.data);
    return text_of(&self->out);
}
