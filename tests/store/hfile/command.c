#include "tests/store/hfile/command.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "src/tools/cli/commands.h"
#include "src/tools/cli/options.h"

typedef struct capture {
    FILE *stream;
    char path[300];
    int original;
} capture;

static capture capture_start(const workspace *work, FILE *stream, int access)
{
    capture held = {.stream = stream, .original = dup(fileno(stream))};
    snprintf(held.path, sizeof held.path, "%s/stream-%d", work->dir.path, fileno(stream));
    save_file(held.path, (sl_bytes){0});
    int fd = open(held.path, access);
    assert_true(fd >= 0 && held.original >= 0);
    fflush(stream);
    dup2(fd, fileno(stream));
    close(fd);
    return held;
}

static sl_buffer capture_end(const capture *held)
{
    fflush(held->stream);
    clearerr(held->stream);
    dup2(held->original, fileno(held->stream));
    close(held->original);
    return load_file(held->path);
}

static outcome run(const workspace *work, const char *const *arguments, int output_access)
{
    char *argv[8] = {"hfile"};
    int argc = 1;
    for (; arguments[argc - 1]; argc++)
        argv[argc] = (char *)arguments[argc - 1];
    capture out = capture_start(work, stdout, output_access), err = capture_start(work, stderr, O_WRONLY);
    optind = 0; /* getopt starts afresh, as in a new process */
    outcome result = {.status = sl_cli_finish(sl_cli_hfile(argc, argv))};
    result.err = capture_end(&err);
    result.out = capture_end(&out);
    return result;
}

outcome run_hfile_command(const workspace *work, const char *const *arguments)
{
    return run(work, arguments, O_WRONLY);
}

outcome run_hfile_command_unheard(const workspace *work, const char *const *arguments)
{
    return run(work, arguments, O_RDONLY);
}

void outcome_free(outcome *result)
{
    sl_buffer_free(&result->out);
    sl_buffer_free(&result->err);
}
