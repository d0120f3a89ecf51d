/* Reading and writing whole ranges of a file, through the environment. */
#ifndef STORE_BASE_FILE_H
#define STORE_BASE_FILE_H

#include "store/base/env.h"

enum {
    SL_CACHED_DESCRIPTORS = 64,
};

/* A server may have any number of store files, but its host has few descriptors to spare. So files that are
 * only read share these, and one that has lost its descriptor is opened again. A zeroed cache is empty. */
typedef struct sl_descriptor_cache {
    uint64_t ticks;
    struct sl_cached_descriptor {
        uint64_t ticket, last_used; /* both 0 in a free slot */
        int fd;
    } slots[SL_CACHED_DESCRIPTORS];
} sl_descriptor_cache;

typedef struct sl_file {
    const sl_env *env;
    const char *path; /* borrowed */
    int fd;           /* -1 when closed, or when it has a ticket */
    uint64_t ticket;  /* to the environment's descriptor cache, or 0 */
    int64_t size;     /* when it was opened, and what has been appended since */
} sl_file;

/* SL_END if nothing has that path. `about` may be NULL. */
sl_status sl_path_stat(const sl_env *env, const char *path, bool follow_link, struct stat *about,
                       sl_error *err);

/* Opens it for reading. On failure the file is closed. */
sl_status sl_file_open(sl_file *file, const sl_env *env, const char *path, int64_t *size, sl_error *err);

/* Opens it with these flags of open(), and a descriptor of its own. */
sl_status sl_file_open_as(sl_file *file, const sl_env *env, const char *path, int flags, sl_error *err);

/* Refuses a path that exists. */
sl_status sl_file_create(sl_file *file, const sl_env *env, const char *path, sl_error *err);

/* Exactly `size` bytes; a file that ends sooner is SL_CORRUPT_HFILE. */
sl_status sl_file_read(const sl_file *file, int64_t offset, void *into, size_t size, sl_error *err);

sl_status sl_file_write(const sl_file *file, int64_t offset, sl_bytes bytes, sl_error *err);
sl_status sl_file_append(sl_file *file, sl_bytes bytes, sl_error *err);
sl_status sl_file_sync(const sl_file *file, sl_error *err);

/* Copies the first `size` bytes into a new file, which a failure may leave behind. */
sl_status sl_file_copy(const sl_file *from, int64_t size, const char *path, bool sync, sl_error *err);

/* Accepts a closed or a zeroed file. */
void sl_file_close(sl_file *file);

#endif
