#include "store/base/env.h"

#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* A host that has closed its standard streams still prints to them, so none of our files may take their
 * place. */
static int system_open(void *context, const char *path, int flags)
{
    (void)context;
    int fd = open(path, flags | O_CLOEXEC, 0666);
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return moved;
}

static ssize_t system_pread(void *context, int fd, void *into, size_t size, int64_t offset)
{
    (void)context;
    return pread(fd, into, size, offset);
}

static ssize_t system_pwrite(void *context, int fd, const void *from, size_t size, int64_t offset)
{
    (void)context;
    return pwrite(fd, from, size, offset);
}

static int system_fsync(void *context, int fd)
{
    (void)context;
    return fsync(fd);
}

static int system_stat(void *context, const char *path, struct stat *about, bool follow_link)
{
    (void)context;
    return follow_link ? stat(path, about) : lstat(path, about);
}

static int system_mkdir(void *context, const char *path)
{
    (void)context;
    return mkdir(path, 0777);
}

static int system_rename(void *context, const char *from, const char *to)
{
    (void)context;
    return rename(from, to);
}

static int system_symlink(void *context, const char *target, const char *path)
{
    (void)context;
    return symlink(target, path);
}

static int system_remove(void *context, const char *path)
{
    (void)context;
    return remove(path);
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
                    .pwrite = system_pwrite,
                    .fsync = system_fsync,
                    .stat = system_stat,
                    .mkdir = system_mkdir,
                    .rename = system_rename,
                    .symlink = system_symlink,
                    .remove = system_remove,
                    .wall_clock_ms = system_wall_clock_ms};
}
