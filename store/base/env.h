/* Everything that the engine takes from outside: memory, file I/O and the wall clock. A test swaps in its own
 * to fail each call in turn. */
#ifndef STORE_BASE_ENV_H
#define STORE_BASE_ENV_H

#include <sys/types.h>

#include "blockcache/allocator.h"
#include "store/base/error.h"

typedef struct sl_env {
    sl_allocator memory;
    void *context;
    /* As the POSIX calls: -1 and errno on failure. */
    int (*open)(void *context, const char *path, int flags);
    ssize_t (*pread)(void *context, int fd, void *into, size_t size, int64_t offset);
    ssize_t (*write)(void *context, int fd, const void *from, size_t size);
    int (*fsync)(void *context, int fd);
    int (*mkdir)(void *context, const char *path);
    /* Asked before each commit to the manifest, whose own I/O is LMDB's; a failure here abandons the commit.
     */
    int (*before_commit)(void *context);
    int64_t (*wall_clock_ms)(void *context);
} sl_env;

sl_env sl_system_env(void);

/* An open file. `path` is borrowed, for messages. */
typedef struct sl_file {
    const sl_env *env;
    const char *path;
    int fd; /* -1 when closed */
} sl_file;

/* On failure the file is closed. Creating refuses a path that exists. */
sl_status sl_file_open(sl_file *file, const sl_env *env, const char *path, int64_t *size, sl_error *err);
sl_status sl_file_create(sl_file *file, const sl_env *env, const char *path, sl_error *err);

/* Exactly `size` bytes; a file that ends sooner is SL_CORRUPT_HFILE. */
sl_status sl_file_read(const sl_file *file, int64_t offset, void *into, size_t size, sl_error *err);

sl_status sl_file_append(const sl_file *file, sl_bytes bytes, sl_error *err);
sl_status sl_file_sync(const sl_file *file, sl_error *err);

/* Copies the first `size` bytes into a new file, which a failure may leave behind. */
sl_status sl_file_copy(const sl_file *from, int64_t size, const char *path, bool sync, sl_error *err);

/* Accepts a closed or a zeroed file. */
void sl_file_close(sl_file *file);

#endif
