#include "store/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

typedef struct sl_cached_descriptor slot;

static void vacate(slot *self)
{
    if (self->ticket != 0)
        close(self->fd);
    *self = (slot){0};
}

/* The ticket's slot, or else the one that has been unused for longest. */
static slot *slot_for(sl_descriptor_cache *cache, uint64_t ticket)
{
    slot *found = cache->slots;
    for (slot *each = found; each < cache->slots + SL_CACHED_DESCRIPTORS && found->ticket != ticket; each++)
        if (each->ticket == ticket || each->last_used < found->last_used)
            found = each;
    return found;
}

sl_status sl_path_stat(const sl_env *env, const char *path, bool follow_link, struct stat *about,
                       sl_error *err)
{
    if (env->stat(env->context, path, about ? about : &(struct stat){0}, follow_link) == 0)
        return SL_OK;
    return errno == ENOENT || errno == ENOTDIR ? SL_END : sl_fail_system(err, errno, "cannot open", path);
}

sl_status sl_file_open_as(sl_file *file, const sl_env *env, const char *path, int flags, sl_error *err)
{
    *file = (sl_file){.env = env, .path = path, .fd = env->open(env->context, path, flags)};
    if (file->fd < 0 && errno == EMFILE && env->descriptors) {
        for (size_t i = 0; i < SL_CACHED_DESCRIPTORS; i++)
            vacate(&env->descriptors->slots[i]);
        file->fd = env->open(env->context, path, flags);
    }
    if (file->fd < 0)
        return sl_fail_system(err, errno, flags & O_CREAT ? "cannot create" : "cannot open", path);
    struct stat about;
    if (fstat(file->fd, &about) != 0 || !(S_ISREG(about.st_mode) || flags & O_DIRECTORY)) {
        sl_file_close(file);
        return sl_fail(err, SL_IO, "cannot open %s: not a regular file", path);
    }
    file->size = about.st_size;
    return SL_OK;
}

/* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
static sl_status open_to_read(sl_file *file, const sl_env *env, const char *path, sl_error *err)
{
    return sl_file_open_as(file, env, path, O_RDONLY | O_NONBLOCK, err);
}

static void cache_descriptor(sl_descriptor_cache *cache, uint64_t ticket, int fd)
{
    slot *room = slot_for(cache, ticket);
    vacate(room);
    *room = (slot){.ticket = ticket, .last_used = ++cache->ticks, .fd = fd};
}

sl_status sl_file_open(sl_file *file, const sl_env *env, const char *path, int64_t *size, sl_error *err)
{
    sl_status status = open_to_read(file, env, path, err);
    *size = file->size;
    if (status == SL_OK && env->descriptors) {
        file->ticket = ++env->descriptors->ticks;
        cache_descriptor(env->descriptors, file->ticket, file->fd);
        file->fd = -1;
    }
    return status;
}

sl_status sl_file_create(sl_file *file, const sl_env *env, const char *path, sl_error *err)
{
    return sl_file_open_as(file, env, path, O_RDWR | O_CREAT | O_EXCL, err);
}

static sl_status find_descriptor(const sl_file *file, int *fd, sl_error *err)
{
    sl_descriptor_cache *cache = file->env->descriptors;
    slot *found = slot_for(cache, file->ticket);
    if (found->ticket == file->ticket) {
        found->last_used = ++cache->ticks;
        *fd = found->fd;
        return SL_OK;
    }
    sl_file again;
    sl_status status = open_to_read(&again, file->env, file->path, err);
    if (status == SL_OK)
        cache_descriptor(cache, file->ticket, *fd = again.fd);
    return status;
}

sl_status sl_file_read(const sl_file *file, int64_t offset, void *into, size_t size, sl_error *err)
{
    int fd = file->fd;
    sl_status status = file->ticket != 0 ? find_descriptor(file, &fd, err) : SL_OK;
    for (size_t done = 0; status == SL_OK && done < size;) {
        int64_t at = offset + (int64_t)done;
        ssize_t got = file->env->pread(file->env->context, fd, (uint8_t *)into + done, size - done, at);
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            status = sl_fail(err, SL_CORRUPT_HFILE, "%s: offset %" PRId64 ": the file ends too soon",
                             file->path, at);
        else if (errno != EINTR)
            status = sl_fail_system(err, errno, "cannot read", file->path);
    }
    return status;
}

sl_status sl_file_write(const sl_file *file, int64_t offset, sl_bytes bytes, sl_error *err)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t put = file->env->pwrite(file->env->context, file->fd, bytes.data + done, bytes.size - done,
                                        offset + (int64_t)done);
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EINTR)
            return sl_fail_system(err, errno, "cannot write", file->path);
    }
    return SL_OK;
}

sl_status sl_file_append(sl_file *file, sl_bytes bytes, sl_error *err)
{
    file->size += (int64_t)bytes.size;
    return sl_file_write(file, file->size - (int64_t)bytes.size, bytes, err);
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
    slot *cached = file->ticket != 0 ? slot_for(file->env->descriptors, file->ticket) : NULL;
    if (cached && cached->ticket == file->ticket)
        vacate(cached);
    if (file->env && file->fd >= 0)
        close(file->fd);
    file->fd = -1;
    file->ticket = 0;
}
