#include "store/files/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

#include "store/base/crc.h"
#include "store/base/vector.h"
#include "store/files/manifest_v1.h"

#define MAGIC "scanlab\n"

enum {
    FORMAT_VERSION = 2,
    HEADER_SIZE = 4 * 8,
    KEY_SIZE = 1 + 8 + 8,
    CHANGE_HEADER_SIZE = 1 + KEY_SIZE + 8,
    CHUNK = 1024 * 1024, /* what is kept in memory between commits, and written at a time by a rewrite */
};

typedef enum action {
    PUT,
    DELETE,
    DELETE_GROUP,
} action;

/* A change as it lies in the file. */
typedef struct entry {
    sl_record_key key;
    action action;
    int64_t offset; /* of the value */
    size_t size;
} entry;

/* A file of changes, and what its header says. */
typedef struct change_log {
    sl_file file;
    int64_t size;
    uint64_t checksum;
} change_log;

struct sl_manifest {
    const sl_directory *directory;
    const sl_allocator *memory;
    sl_path path;
    change_log log;
    int64_t size_to_rewrite;
    bool name_is_synced;
    sl_buffer changes;
    bool replaces_records; /* the gathered changes do more than add to the write-ahead log */
    uint64_t next_id, committed_next_id;
    SL_VECTOR(entry) live; /* by key; read from the file when it is first needed after a commit */
};

static uint8_t *add_change(sl_buffer *changes, action what, sl_record_key key, size_t size)
{
    uint8_t *change = sl_buffer_extend(changes, CHANGE_HEADER_SIZE + size);
    if (!change)
        return NULL;
    change[0] = (uint8_t)what;
    change[1] = (uint8_t)key.kind;
    sl_store_u64(change + 2, key.group);
    sl_store_u64(change + 10, key.item);
    sl_store_u64(change + 18, size);
    return change + CHANGE_HEADER_SIZE;
}

static uint8_t *gather(sl_manifest *manifest, action what, sl_record_key key, size_t size)
{
    manifest->replaces_records |= what != PUT || key.kind != SL_RECORD_LOG;
    return add_change(&manifest->changes, what, key, size);
}

uint8_t *sl_manifest_put_in_place(sl_manifest *manifest, sl_record_key key, size_t size)
{
    return gather(manifest, PUT, key, size);
}

void sl_manifest_put(sl_manifest *manifest, sl_record_key key, sl_bytes value)
{
    uint8_t *room = gather(manifest, PUT, key, value.size);
    if (room)
        sl_copy(room, value.data, value.size);
}

void sl_manifest_delete(sl_manifest *manifest, sl_record_key key)
{
    gather(manifest, DELETE, key, 0);
}

void sl_manifest_delete_group(sl_manifest *manifest, sl_record_kind kind, uint64_t group)
{
    gather(manifest, DELETE_GROUP, (sl_record_key){kind, group, 0}, 0);
}

uint64_t sl_manifest_new_id(sl_manifest *manifest)
{
    return manifest->next_id++;
}

/* ---- Reading ---- */

static sl_status read_value(const sl_manifest *manifest, const entry *change, sl_buffer *value, sl_error *err)
{
    sl_buffer_clear(value);
    return sl_buffer_extend(value, change->size)
               ? sl_file_read(&manifest->log.file, change->offset, value->data, change->size, err)
               : sl_out_of_memory(err);
}

static sl_status read_changes(sl_manifest *manifest, sl_error *err)
{
    const change_log *log = &manifest->log;
    sl_buffer value = {.memory = manifest->memory};
    uint64_t checksum = 0;
    sl_status status = SL_OK;
    for (int64_t at = HEADER_SIZE; status == SL_OK && at < log->size;) {
        uint8_t header[CHANGE_HEADER_SIZE];
        if ((status = sl_file_read(&log->file, at, header, sizeof header, err)) != SL_OK)
            break;
        sl_record_key key = {header[1], sl_load_u64(header + 2), sl_load_u64(header + 10)};
        entry change = {key, header[0], at + CHANGE_HEADER_SIZE, sl_load_u64(header + 18)};
        if (change.size > (uint64_t)(log->size - at))
            status = SL_CORRUPT_HFILE;
        else if (!sl_vector_push(manifest->memory, &manifest->live, change))
            status = sl_out_of_memory(err);
        else if ((status = read_value(manifest, &change, &value, err)) == SL_OK)
            at = change.offset + (int64_t)change.size;
        checksum = sl_crc64(sl_crc64(checksum, (sl_bytes){header, sizeof header}), sl_buffer_bytes(&value));
    }
    sl_buffer_free(&value);
    return status == SL_OK && checksum != log->checksum ? SL_CORRUPT_HFILE : status;
}

static int compare_groups(sl_record_key a, sl_record_key b)
{
    return a.kind != b.kind ? SL_ORDER(a.kind, b.kind) : SL_ORDER(a.group, b.group);
}

/* Within a group its deletions come first, and then each item's changes from the oldest. */
static int entry_order(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    int order = compare_groups(a->key, b->key);
    order = order != 0 ? order : SL_ORDER(b->action == DELETE_GROUP, a->action == DELETE_GROUP);
    order = order != 0 ? order : SL_ORDER(a->key.item, b->key.item);
    return order != 0 ? order : SL_ORDER(a->offset, b->offset);
}

static sl_status find_live_records(sl_manifest *manifest, sl_error *err)
{
    if (manifest->live.items)
        return SL_OK;
    sl_status status = read_changes(manifest, err);
    if (status != SL_OK || !manifest->live.items) {
        sl_vector_free(manifest->memory, &manifest->live);
        return status;
    }
    entry *all = manifest->live.items, *end = all + manifest->live.count, group_deleted = {0};
    qsort(all, manifest->live.count, sizeof *all, entry_order);
    manifest->live.count = 0;
    for (const entry *each = all; each < end; each++) {
        if (each->action == DELETE_GROUP)
            group_deleted = *each;
        bool deleted =
            compare_groups(each->key, group_deleted.key) == 0 && each->offset < group_deleted.offset;
        bool replaced = each + 1 < end && compare_groups(each->key, each[1].key) == 0 &&
                        each->key.item == each[1].key.item;
        if (each->action == PUT && !deleted && !replaced)
            all[manifest->live.count++] = *each;
    }
    return SL_OK;
}

static sl_status visit_from(sl_manifest *manifest, sl_record_key first, sl_record_key last,
                            sl_record_visitor visit, void *context, sl_error *err)
{
    sl_status status = find_live_records(manifest, err);
    sl_buffer value = {.memory = manifest->memory};
    size_t at;
    SL_SEARCH(at, manifest->live.count, compare_groups(manifest->live.items[at].key, first) < 0);
    for (; status == SL_OK && at < manifest->live.count; at++) {
        const entry *record = &manifest->live.items[at];
        if (compare_groups(record->key, last) > 0)
            break;
        if ((status = read_value(manifest, record, &value, err)) == SL_OK)
            status = visit(context, record->key, sl_buffer_bytes(&value), err);
    }
    sl_buffer_free(&value);
    return status;
}

sl_status sl_manifest_each(sl_manifest *manifest, sl_record_kind kind, uint64_t group,
                           sl_record_visitor visit, void *context, sl_error *err)
{
    sl_record_key first = {kind, group == SL_ANY_GROUP ? 0 : group, 0};
    return visit_from(manifest, first, (sl_record_key){kind, group, 0}, visit, context, err);
}

/* ---- Writing ---- */

static sl_status append(change_log *log, sl_buffer *changes, sl_error *err)
{
    sl_status status = sl_buffer_status(changes, err);
    if (status == SL_OK)
        status = sl_file_write(&log->file, log->size, sl_buffer_bytes(changes), err);
    log->size += (int64_t)changes->size;
    log->checksum = sl_crc64(log->checksum, sl_buffer_bytes(changes));
    sl_buffer_clear(changes);
    return status;
}

static sl_status sync_log(const sl_manifest *manifest, const change_log *log, sl_error *err)
{
    return manifest->directory->temporary ? SL_OK : sl_file_sync(&log->file, err);
}

static sl_status write_header(const sl_manifest *manifest, const change_log *log, sl_error *err)
{
    uint8_t header[HEADER_SIZE] = MAGIC;
    sl_store_u64(header + 8, FORMAT_VERSION);
    sl_store_u64(header + 16, (uint64_t)log->size);
    sl_store_u64(header + 24, log->checksum);
    sl_status status = sl_file_write(&log->file, 0, (sl_bytes){header, sizeof header}, err);
    return status == SL_OK ? sync_log(manifest, log, err) : status;
}

typedef struct draft {
    change_log log;
    sl_buffer changes;
} draft;

static sl_status copy_record(void *context, sl_record_key key, sl_bytes value, sl_error *err)
{
    draft *self = context;
    uint8_t *room = add_change(&self->changes, PUT, key, value.size);
    if (room)
        sl_copy(room, value.data, value.size);
    return room && self->changes.size < CHUNK ? SL_OK : append(&self->log, &self->changes, err);
}

/* Copies the live records into a new file, which gets the manifest's name only when it is whole. */
static sl_status rewrite(sl_manifest *manifest, bool from_v1, sl_error *err)
{
    const sl_env *env = manifest->directory->env;
    draft new = {.log.size = HEADER_SIZE, .changes.memory = manifest->memory};
    sl_path path;
    sl_status status = sl_directory_path(manifest->directory, &path, err, SL_DRAFT_MANIFEST_NAME);
    if (status != SL_OK)
        return status;
    status = sl_file_open_as(&new.log.file, env, path.text, O_RDWR | O_CREAT | O_TRUNC, err);
    if (status == SL_OK)
        status = from_v1 ? sl_manifest_v1_each(&manifest->log.file, copy_record, &new, err)
                         : visit_from(manifest, (sl_record_key){0}, (sl_record_key){UINT8_MAX, 0, 0},
                                      copy_record, &new, err);
    if (status == SL_OK)
        status = append(&new.log, &new.changes, err);
    if (status == SL_OK)
        status = write_header(manifest, &new.log, err);
    if (status == SL_OK && env->rename(env->context, path.text, manifest->path.text) != 0)
        status = sl_fail_system(err, errno, "cannot create", manifest->path.text);
    sl_buffer_free(&new.changes);
    sl_vector_free(manifest->memory, &manifest->live);
    sl_file_close(status == SL_OK ? &manifest->log.file : &new.log.file);
    if (status == SL_OK) {
        manifest->log = new.log;
        manifest->log.file.path = manifest->path.text;
        manifest->name_is_synced = false;
    } else {
        env->remove(env->context, path.text);
    }
    manifest->size_to_rewrite = 2 * manifest->log.size + CHUNK;
    return status;
}

sl_status sl_manifest_check(const sl_manifest *manifest, sl_error *err)
{
    const sl_directory *directory = manifest->directory;
    const change_log *log = &manifest->log;
    struct stat named, open;
    sl_status status = sl_path_stat(directory->env, manifest->path.text, true, &named, err);
    if (sl_failed(status))
        return status;
    bool intact = status == SL_OK && named.st_size >= log->size;
    if (intact && !directory->temporary) {
        uint8_t header[HEADER_SIZE]; /* it changes if another manifest is copied over this one */
        if ((status = sl_file_read(&log->file, 0, header, sizeof header, err)) != SL_OK)
            return status;
        intact = sl_load_u64(header + 24) == log->checksum && fstat(log->file.fd, &open) == 0 &&
                 named.st_ino == open.st_ino && fstatat(directory->lock, SL_DATA_NAME, &named, 0) == 0;
    }
    return intact ? SL_OK
                  : sl_fail(err, SL_IO, "%s has been removed or changed while its server was running",
                            directory->path);
}

static sl_status commit_changes(sl_manifest *manifest, sl_error *err)
{
    change_log longer = manifest->log;
    sl_status status = sl_manifest_check(manifest, err);
    if (status == SL_OK && !manifest->name_is_synced)
        status = sl_directory_sync_name(manifest->directory, &manifest->path, err);
    manifest->name_is_synced |= status == SL_OK;
    if (status == SL_OK)
        status = append(&longer, &manifest->changes, err);
    if (status == SL_OK)
        status = sync_log(manifest, &longer, err);
    if (status != SL_OK)
        return status;
    status = write_header(manifest, &longer, err);
    if (status == SL_OK)
        manifest->log = longer;
    else /* the new header may be in the file all the same */
        write_header(manifest, &manifest->log, NULL);
    return status;
}

sl_status sl_manifest_commit(sl_manifest *manifest, sl_status status, sl_error *err)
{
    uint8_t *id = manifest->next_id != manifest->committed_next_id
                      ? gather(manifest, PUT, (sl_record_key){.kind = SL_RECORD_NEXT_ID}, 8)
                      : NULL;
    if (id)
        sl_store_u64(id, manifest->next_id);
    sl_vector_free(manifest->memory, &manifest->live);
    if (status == SL_OK)
        status = commit_changes(manifest, err);
    if (status == SL_OK)
        manifest->committed_next_id = manifest->next_id;
    if (status == SL_OK && manifest->replaces_records && manifest->log.size > manifest->size_to_rewrite)
        rewrite(manifest, false, NULL); /* a failure only leaves the file long */
    manifest->replaces_records = false;
    if (manifest->changes.capacity > CHUNK)
        sl_buffer_free(&manifest->changes);
    sl_buffer_clear(&manifest->changes);
    return status;
}

/* ---- Opening ---- */

static sl_status read_next_id(void *context, sl_record_key key, sl_bytes value, sl_error *err)
{
    (void)key;
    (void)err;
    sl_manifest *manifest = context;
    if (value.size != 8)
        return SL_CORRUPT_HFILE;
    manifest->next_id = manifest->committed_next_id = sl_load_u64(value.data);
    return SL_OK;
}

static sl_status open_existing(sl_manifest *manifest, sl_error *err)
{
    change_log *log = &manifest->log;
    uint8_t header[HEADER_SIZE];
    sl_status status =
        sl_file_open_as(&log->file, manifest->directory->env, manifest->path.text, O_RDWR, err);
    if (status == SL_OK)
        status = sl_file_read(&log->file, 0, header, sizeof header, err);
    if (status != SL_OK)
        return status;
    if (memcmp(header, MAGIC, 8) != 0)
        return rewrite(manifest, true, err);
    uint64_t version = sl_load_u64(header + 8), size = sl_load_u64(header + 16);
    if (version > FORMAT_VERSION)
        return sl_fail(err, SL_UNSUPPORTED,
                       "%s has format version %" PRIu64
                       ", and this scanlab reads up to version %d: use a newer one",
                       manifest->path.text, version, FORMAT_VERSION);
    if (version < FORMAT_VERSION || size > (uint64_t)log->file.size)
        return SL_CORRUPT_HFILE;
    log->size = (int64_t)size;
    log->checksum = sl_load_u64(header + 24);
    return SL_OK;
}

static sl_status open_or_create(sl_manifest *manifest, sl_error *err)
{
    const sl_env *env = manifest->directory->env;
    sl_path path;
    sl_status status = sl_directory_path(manifest->directory, &path, err, SL_MANIFEST_NAME);
    if (status == SL_OK)
        status = sl_directory_path(manifest->directory, &manifest->path, err, SL_V1_MANIFEST_NAME);
    if (status != SL_OK)
        return status;
    /* A manifest of format 1 is replaced under its old name, and then renamed: each step is atomic. */
    bool has_old_name = false;
    if ((status = sl_path_stat(env, path.text, false, NULL, err)) == SL_END)
        has_old_name = (status = sl_path_stat(env, manifest->path.text, false, NULL, err)) == SL_OK;
    if (!has_old_name)
        manifest->path = path;
    if (!sl_failed(status))
        status = status == SL_OK ? open_existing(manifest, err) : rewrite(manifest, false, err);
    if (status == SL_OK)
        status = sl_manifest_each(manifest, SL_RECORD_NEXT_ID, 0, read_next_id, manifest, err);
    if (status == SL_CORRUPT_HFILE)
        return sl_fail(err, SL_IO, "%s is damaged, cut short or not a scanlab manifest", manifest->path.text);
    if (status == SL_OK && has_old_name && env->rename(env->context, manifest->path.text, path.text) != 0)
        return sl_fail_system(err, errno, "cannot rename", manifest->path.text);
    manifest->path = path;
    return status;
}

sl_status sl_manifest_open(const sl_directory *directory, sl_manifest **out, sl_error *err)
{
    const sl_allocator *memory = &directory->env->memory;
    sl_manifest *manifest = *out = sl_alloc(memory, sizeof *manifest);
    if (!manifest)
        return sl_out_of_memory(err);
    *manifest = (sl_manifest){.directory = directory,
                              .memory = memory,
                              .size_to_rewrite = CHUNK,
                              .changes.memory = memory,
                              .next_id = 1,
                              .committed_next_id = 1};
    sl_status status = open_or_create(manifest, err);
    if (status != SL_OK) {
        sl_manifest_close(manifest);
        *out = NULL;
    }
    return status;
}

void sl_manifest_close(sl_manifest *manifest)
{
    if (!manifest)
        return;
    sl_file_close(&manifest->log.file);
    sl_buffer_free(&manifest->changes);
    sl_vector_free(manifest->memory, &manifest->live);
    sl_free(manifest->memory, manifest);
}
