/* Everything that the engine takes from outside: memory, file operations and the wall clock. A test swaps in
 * its own to fail each call in turn. */
#ifndef STORE_BASE_ENV_H
#define STORE_BASE_ENV_H

#include <sys/stat.h>
#include <sys/types.h>

#include "blockcache/allocator.h"
#include "store/base/error.h"

typedef struct sl_env {
    sl_allocator memory;
    void *context;
    /* As the POSIX calls: -1 and errno on failure. */
    int (*open)(void *context, const char *path, int flags);
    ssize_t (*pread)(void *context, int fd, void *into, size_t size, int64_t offset);
    ssize_t (*pwrite)(void *context, int fd, const void *from, size_t size, int64_t offset);
    int (*fsync)(void *context, int fd);
    int (*stat)(void *context, const char *path, struct stat *about, bool follow_link);
    int (*mkdir)(void *context, const char *path);
    int (*rename)(void *context, const char *from, const char *to);
    int (*symlink)(void *context, const char *target, const char *path);
    int (*remove)(void *context, const char *path); /* a file or an empty directory */
    int64_t (*wall_clock_ms)(void *context);

    struct sl_descriptor_cache *descriptors; /* see file.h; with NULL each file keeps its own */
} sl_env;

sl_env sl_system_env(void);

#endif
