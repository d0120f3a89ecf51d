#include "store/base/env.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int system_open(void *context, const char *path, int flags)
{
    (void)context;
    return open(path, flags | O_CLOEXEC, 0666);
}

static ssize_t system_pread(void *context, int fd, void *into, size_t size, int64_t offset)
{
    (void)context;
    return pread(fd, into, size, offset);
}

static ssize_t system_write(void *context, int fd, const void *from, size_t size)
{
    (void)context;
    return write(fd, from, size);
}

static int system_fsync(void *context, int fd)
{
    (void)context;
    return fsync(fd);
}

static int system_mkdir(void *context, const char *path)
{
    (void)context;
    return mkdir(path, 0777);
}

static int system_before_commit(void *context)
{
    (void)context;
    return 0;
}

static int64_t system_wall_clock_ms(void *context)
{
    (void)context;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

sl_env sl_system_env(void)
{
    return (sl_env){.memory = sl_system_allocator,
                    .open = system_open,
                    .pread = system_pread,
                    .write = system_write,
                    .fsync = system_fsync,
                    .mkdir = system_mkdir,
                    .before_commit = system_before_commit,
                    .wall_clock_ms = system_wall_clock_ms};
}

sl_status sl_file_open(sl_file *file, const sl_env *env, const char *path, int64_t *size, sl_error *err)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    *file = (sl_file){.env = env, .path = path, .fd = env->open(env->context, path, O_RDONLY | O_NONBLOCK)};
    if (file->fd < 0)
        return sl_fail_system(err, errno, "cannot open", path);
    struct stat about;
    if (fstat(file->fd, &about) != 0 || !S_ISREG(about.st_mode)) {
        sl_file_close(file);
        return sl_fail(err, SL_IO, "cannot open %s: not a regular file", path);
    }
    *size = about.st_size;
    return SL_OK;
}

sl_status sl_file_create(sl_file *file, const sl_env *env, const char *path, sl_error *err)
{
    *file =
        (sl_file){.env = env, .path = path, .fd = env->open(env->context, path, O_WRONLY | O_CREAT | O_EXCL)};
    return file->fd < 0 ? sl_fail_system(err, errno, "cannot create", path) : SL_OK;
}

sl_status sl_file_read(const sl_file *file, int64_t offset, void *into, size_t size, sl_error *err)
{
    for (size_t done = 0; done < size;) {
        int64_t at = offset + (int64_t)done;
        ssize_t got = file->env->pread(file->env->context, file->fd, (uint8_t *)into + done, size - done, at);
        if (got == 0)
            return sl_fail(err, SL_CORRUPT_HFILE, "%s: offset %" PRId64 ": the file ends too soon",
                           file->path, at);
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return sl_fail_system(err, errno, "cannot read", file->path);
    }
    return SL_OK;
}

sl_status sl_file_append(const sl_file *file, sl_bytes bytes, sl_error *err)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t put = file->env->write(file->env->context, file->fd, bytes.data + done, bytes.size - done);
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EINTR)
            return sl_fail_system(err, errno, "cannot write", file->path);
    }
    return SL_OK;
}

sl_status sl_file_sync(const sl_file *file, sl_error *err)
{
    if (file->env->fsync(file->env->context, file->fd) != 0)
        return sl_fail_system(err, errno, "cannot sync", file->path);
    return SL_OK;
}

sl_status sl_file_copy(const sl_file *from, int64_t size, const char *path, bool sync, sl_error *err)
{
    enum {
        COPY_CHUNK = 256 * 1024,
    };
    const sl_env *env = from->env;
    uint8_t *chunk = sl_alloc(&env->memory, COPY_CHUNK);
    sl_file copy = {0};
    sl_status status = chunk ? sl_file_create(&copy, env, path, err) : sl_out_of_memory(err);
    for (int64_t at = 0; status == SL_OK && at < size; at += COPY_CHUNK) {
        size_t part = size - at < COPY_CHUNK ? (size_t)(size - at) : COPY_CHUNK;
        status = sl_file_read(from, at, chunk, part, err);
        if (status == SL_OK)
            status = sl_file_append(&copy, (sl_bytes){chunk, part}, err);
    }
    if (status == SL_OK && sync)
        status = sl_file_sync(&copy, err);
    sl_file_close(&copy);
    sl_free(&env->memory, chunk);
    return status;
}

void sl_file_close(sl_file *file)
{
    if (file->env && file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}
