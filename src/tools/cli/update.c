#include "src/tools/cli/update.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/tools/cli/expect_text.h"
#include "src/tools/cli/interruption.h"
#include "src/tools/cli/scenario_file.h"

typedef struct update {
    sl_server *server;
    sl_scenario_file file;
    sl_buffer before, after;
    size_t copied; /* of `before` */
    long steps, changed;
} update;

static sl_status read_whole(const char *path, sl_buffer *out, sl_error *err)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return sl_fail_system(err, errno, "cannot open", path);
    sl_status status = sl_cli_read_rest(file, path, SIZE_MAX, out, err);
    fclose(file);
    return status;
}

static void copy_up_to(update *self, size_t offset)
{
    sl_buffer_add(&self->after, (sl_bytes){self->before.data + self->copied, offset - self->copied});
    self->copied = offset;
}

static sl_status update_step(void *context, json_t *step, sl_error *err)
{
    update *self = context;
    const json_t *expected = json_object_get(step, "expect");
    if (sl_cli_is_interrupted())
        return sl_fail(err, SL_INTERRUPTED, "interrupted");
    if (expected && !json_is_null(expected) && !json_is_object(expected))
        return sl_fail(err, SL_BAD_STEP, "expect must be an object");
    long offset = ftell(self->file.input);
    if (offset <= 0)
        return sl_fail_system(err, errno, "cannot read", self->file.name);
    json_t *answer;
    sl_status status = sl_run_step(self->server, step, &answer, err);
    if (!answer || status == SL_DISK_FULL) { /* which is no answer of the scenario's */
        json_decref(answer);
        return status;
    }
    if (json_object_get(answer, "root")) /* a temporary directory, which the next run will not have */
        json_object_set_new(answer, "root", json_null());

    size_t end = (size_t)offset, start = end - 1;
    while (start > 0 && self->before.data[start - 1] != '\n')
        start--;
    copy_up_to(self, start);
    sl_bytes line = {self->before.data + start, end - start};
    size_t at = self->after.size;
    sl_write_expecting(&self->after, line, answer);
    self->copied = end;
    bool changed = !sl_bytes_equal(line, (sl_bytes){self->after.data + at, self->after.size - at});
    self->steps++;
    self->changed += changed;
    if (changed && json_object_get(answer, "error"))
        printf("%s: line %ld: the answer is %s: %s\n", self->file.name, self->file.line_number,
               json_string_value(json_object_get(answer, "error")),
               json_string_value(json_object_get(answer, "message")));
    json_decref(answer);
    return sl_buffer_status(&self->after, err);
}

/* Closes the descriptor. */
static bool fill(int fd, sl_bytes contents, const struct stat *like)
{
    ssize_t count = 1;
    for (size_t done = 0; count > 0 && done < contents.size; done += (size_t)count)
        count = write(fd, contents.data + done, contents.size - done);
    /* Only root may give a file away, but anyone in its group may keep that. */
    bool owned = count > 0 && (fchown(fd, like->st_uid, like->st_gid) == 0 ||
                               fchown(fd, (uid_t)-1, like->st_gid) == 0 || errno == EPERM);
    bool filled = owned && fchmod(fd, like->st_mode & 07777) == 0 && fsync(fd) == 0;
    return close(fd) == 0 && filled;
}

/* The new text is complete on disk, beside the file that any link leads to, before it takes that name. */
static sl_status replace(const update *self, const char *path, const struct stat *like, sl_error *err)
{
    char *real = realpath(path, NULL);
    if (!real)
        return sl_fail_system(err, errno, "cannot find", path);
    sl_buffer name = {.memory = &sl_system_allocator}, now = name;
    sl_buffer_printf(&name, "%.*s/.scanlab-XXXXXX", (int)(strrchr(real, '/') - real), real);
    bool writable = !name.failed && access(real, W_OK) == 0;
    int fd = writable ? mkstemp((char *)name.data) : -1;
    const char *trouble = writable && fd < 0 ? "cannot make a new file in the folder of" : "cannot write";
    sl_status status = fd >= 0 && fill(fd, sl_buffer_bytes(&self->after), like)
                           ? read_whole(real, &now, err)
                           : sl_fail_system(err, errno, trouble, path);
    if (status == SL_OK && !sl_bytes_equal(sl_buffer_bytes(&now), sl_buffer_bytes(&self->before)))
        status = sl_fail(err, SL_IO, "something else has written to %s meanwhile", path);
    if (sl_cli_is_interrupted())
        status = sl_fail(err, SL_INTERRUPTED, "interrupted");
    if (status == SL_OK && rename((char *)name.data, real) != 0)
        status = sl_fail_system(err, errno, "cannot replace", path);
    if (status != SL_OK && fd >= 0)
        unlink((char *)name.data);
    sl_buffer_free(&name);
    sl_buffer_free(&now);
    free(real);
    return status;
}

static int run(update *self, const char *path, const struct stat *like)
{
    sl_error err;
    if (read_whole(path, &self->before, &err) != SL_OK ||
        sl_server_restart(self->server, NULL, &err) != SL_OK)
        return sl_cli_fail("%s", err.message);
    if (self->before.size == 0)
        return sl_cli_fail("%s is empty", path);
    self->file =
        (sl_scenario_file){.input = fmemopen(self->before.data, self->before.size, "r"), .name = path};
    if (!self->file.input)
        return sl_cli_fail("out of memory");
    int exit_status = sl_scenario_file_read(&self->file, update_step, self);
    sl_scenario_file_close(&self->file);
    if (exit_status != SL_EXIT_OK)
        return exit_status;
    copy_up_to(self, self->before.size);
    if (sl_buffer_status(&self->after, &err) != SL_OK ||
        (self->changed > 0 && replace(self, path, like, &err) != SL_OK))
        return sl_cli_fail("%s", err.message);
    printf("%ld of %ld expectations were updated\n", self->changed, self->steps);
    return SL_EXIT_OK;
}

int sl_update_scenario(const sl_arguments *arguments, const char *path)
{
    struct stat like;
    if (stat(path, &like) != 0)
        return sl_cli_fail("cannot open %s: %s", path, strerror(errno));
    if (!S_ISREG(like.st_mode))
        return sl_cli_fail("cannot update %s: it is not a regular file", path);
    if (sl_check_output_is_not(path) != SL_EXIT_OK)
        return SL_EXIT_FAILURE;
    sl_cli_note_interruptions();
    update self = {.before.memory = &sl_system_allocator, .after.memory = &sl_system_allocator};
    int exit_status = sl_cli_open_server(arguments, &self.server);
    if (exit_status == SL_EXIT_OK)
        exit_status = run(&self, path, &like);
    sl_server_close(self.server);
    sl_buffer_free(&self.before);
    sl_buffer_free(&self.after);
    return exit_status == SL_EXIT_OK ? SL_EXIT_OK : sl_cli_fail("%s was not updated", path);
}
