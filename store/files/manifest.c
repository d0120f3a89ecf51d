#include "store/files/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <isa-l/crc64.h>
#include <lmdb.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/base/bytes.h"
#include "store/files/directory.h"
#include "store/files/lmdb_check.h"

enum {
    FORMAT_VERSION = 1,
    FIRST_MAP_SIZE = 1024 * 1024,
    GROUP_PREFIX_SIZE = 1 + 8,
    KEY_SIZE = GROUP_PREFIX_SIZE + 8,
    /* A gathered change is  u8 action | key | u64 value size | value. */
    CHANGE_HEADER_SIZE = 1 + KEY_SIZE + 8,
    MOST_RESIDENT = 4 * 1024 * 1024, /* of the map, and of the buffer of changes between commits */
};

typedef enum action {
    PUT,
    DELETE,
    DELETE_GROUP,
} action;

struct sl_manifest {
    const sl_env *env;
    char *path;
    MDB_env *database; /* NULL once its map is lost */
    MDB_dbi records;
    sl_buffer changes;
    uint64_t next_id, committed_next_id;
    uint64_t checksum; /* of what is committed */

    /* The log is as large as the memstores, and each page of it that is touched would stay resident. LMDB
     * does not say where its map lies, but all that a reader is shown lies within it. */
    const uint8_t *lowest_shown, *highest_shown;
    size_t bytes_read, bytes_written; /* since pages were last let go, and since the map was made */
};

static sl_status check(const sl_manifest *manifest, int code, sl_error *err)
{
    if (code == MDB_SUCCESS)
        return SL_OK;
    if (code == ENOMEM)
        return sl_out_of_memory(err);
    return sl_fail(err, SL_IO, "%s: %s", manifest->path, mdb_strerror(code));
}

static void write_key(uint8_t *out, sl_record_key key)
{
    out[0] = (uint8_t)key.kind;
    sl_store_u64(out + 1, key.group);
    sl_store_u64(out + GROUP_PREFIX_SIZE, key.item);
}

static uint8_t *gather(sl_manifest *manifest, action what, sl_record_key key, size_t size)
{
    uint8_t *change = sl_buffer_extend(&manifest->changes, CHANGE_HEADER_SIZE + size);
    if (!change)
        return NULL;
    change[0] = (uint8_t)what;
    write_key(change + 1, key);
    sl_store_u64(change + 1 + KEY_SIZE, size);
    return change + CHANGE_HEADER_SIZE;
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

static void put_number(sl_manifest *manifest, sl_record_kind kind, uint64_t number)
{
    uint8_t *room = gather(manifest, PUT, (sl_record_key){.kind = kind}, sizeof number);
    if (room)
        sl_store_u64(room, number);
}

uint64_t sl_manifest_new_id(sl_manifest *manifest)
{
    return manifest->next_id++;
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* Only for a read-only transaction: a writer may be shown copies of pages, which lie outside the map. */
static void note_shown(sl_manifest *manifest, const MDB_val *part)
{
    const uint8_t *start = part->mv_data, *end = start + part->mv_size;
    if (!manifest->lowest_shown || start < manifest->lowest_shown)
        manifest->lowest_shown = start - (uintptr_t)start % page_size();
    if (!manifest->highest_shown || end > manifest->highest_shown)
        manifest->highest_shown = end;
}

/* The map is of a file and is never written, so a page that is let go comes back as it was. */
static void note_read(sl_manifest *manifest, const MDB_val *value)
{
    manifest->bytes_read += KEY_SIZE + value->mv_size;
    if (manifest->bytes_read < MOST_RESIDENT || !manifest->lowest_shown)
        return;
    madvise((void *)manifest->lowest_shown, (size_t)(manifest->highest_shown - manifest->lowest_shown),
            MADV_DONTNEED);
    manifest->bytes_read = 0;
}

static void note_record(sl_manifest *manifest, const MDB_val *key, const MDB_val *value)
{
    note_shown(manifest, key);
    note_shown(manifest, value);
    note_read(manifest, value);
}

/* Moves to the first or the next record whose key starts as `wanted` does. */
static int find(MDB_cursor *cursor, const uint8_t *wanted, size_t prefix_size, bool first, MDB_val *key,
                MDB_val *value)
{
    *key = (MDB_val){prefix_size, (void *)wanted};
    int code = mdb_cursor_get(cursor, key, value, first ? MDB_SET_RANGE : MDB_NEXT);
    bool matches =
        code == MDB_SUCCESS && key->mv_size == KEY_SIZE && memcmp(key->mv_data, wanted, prefix_size) == 0;
    return code == MDB_SUCCESS && !matches ? MDB_NOTFOUND : code;
}

static uint64_t checksum_of(const MDB_val *key, const MDB_val *value)
{
    return crc64_ecma_refl(crc64_ecma_refl(0, key->mv_data, key->mv_size), value->mv_data, value->mv_size);
}

static size_t value_size_of(const uint8_t *change)
{
    return sl_load_u64(change + 1 + KEY_SIZE);
}

/* A put first deletes the record that it replaces. */
static int apply_change(sl_manifest *manifest, MDB_cursor *cursor, const uint8_t *change, uint64_t *checksum)
{
    MDB_val key, value;
    size_t prefix_size = change[0] == DELETE_GROUP ? GROUP_PREFIX_SIZE : KEY_SIZE;
    int code;
    while ((code = find(cursor, change + 1, prefix_size, true, &key, &value)) == MDB_SUCCESS) {
        *checksum -= checksum_of(&key, &value);
        note_read(manifest, &value);
        if ((code = mdb_cursor_del(cursor, 0)) != MDB_SUCCESS)
            return code;
    }
    if (code != MDB_NOTFOUND)
        return code;
    if (change[0] != PUT)
        return MDB_SUCCESS;
    key = (MDB_val){KEY_SIZE, (void *)(change + 1)};
    value = (MDB_val){value_size_of(change), (void *)(change + CHANGE_HEADER_SIZE)};
    *checksum += checksum_of(&key, &value);
    return mdb_cursor_put(cursor, &key, &value, 0);
}

static int put_checksum(MDB_cursor *cursor, uint64_t checksum)
{
    uint8_t key[KEY_SIZE], value[sizeof checksum];
    write_key(key, (sl_record_key){.kind = SL_RECORD_CHECKSUM});
    sl_store_u64(value, checksum);
    return mdb_cursor_put(cursor, &(MDB_val){sizeof key, key}, &(MDB_val){sizeof value, value}, 0);
}

static int apply_changes(sl_manifest *manifest)
{
    MDB_txn *transaction;
    int code = mdb_txn_begin(manifest->database, NULL, 0, &transaction);
    if (code != MDB_SUCCESS)
        return code;
    uint64_t checksum = manifest->checksum;
    MDB_cursor *cursor; /* ends with the transaction */
    code = mdb_cursor_open(transaction, manifest->records, &cursor);
    for (size_t at = 0; code == MDB_SUCCESS && at < manifest->changes.size;) {
        const uint8_t *change = manifest->changes.data + at;
        code = apply_change(manifest, cursor, change, &checksum);
        at += CHANGE_HEADER_SIZE + value_size_of(change);
    }
    if (code == MDB_SUCCESS)
        code = put_checksum(cursor, checksum);
    if (code != MDB_SUCCESS)
        mdb_txn_abort(transaction);
    else if ((code = mdb_txn_commit(transaction)) == MDB_SUCCESS)
        manifest->checksum = checksum;
    return code;
}

/* A new map has no resident pages. */
static int map_anew(sl_manifest *manifest, size_t times_as_large)
{
    MDB_envinfo about;
    mdb_env_info(manifest->database, &about);
    manifest->lowest_shown = manifest->highest_shown = NULL;
    manifest->bytes_written = 0;
    int code = mdb_env_set_mapsize(manifest->database, times_as_large * about.me_mapsize);
    /* LMDB gives up the old map first, so a failure leaves it with none. */
    if (code != MDB_SUCCESS) {
        mdb_env_close(manifest->database);
        manifest->database = NULL;
    }
    return code;
}

/* Finds where the groups to be deleted lie, so that their pages can be let go along the way. */
static void look_over_groups(sl_manifest *manifest)
{
    for (size_t at = 0; at < manifest->changes.size;) {
        const uint8_t *change = manifest->changes.data + at;
        if (change[0] == DELETE_GROUP)
            sl_manifest_each(manifest, change[1], sl_load_u64(change + 2), NULL, NULL, NULL);
        at += CHANGE_HEADER_SIZE + value_size_of(change);
    }
}

static int apply_growing(sl_manifest *manifest)
{
    if (!manifest->database)
        return MDB_PANIC;
    int code = manifest->bytes_written >= MOST_RESIDENT ? map_anew(manifest, 1) : MDB_SUCCESS;
    while (code == MDB_SUCCESS) {
        look_over_groups(manifest);
        if ((code = apply_changes(manifest)) != MDB_MAP_FULL)
            break;
        code = map_anew(manifest, 2);
    }
    manifest->bytes_written += manifest->changes.size;
    return code;
}

sl_status sl_manifest_commit(sl_manifest *manifest, sl_status status, sl_error *err)
{
    if (manifest->next_id != manifest->committed_next_id)
        put_number(manifest, SL_RECORD_NEXT_ID, manifest->next_id);
    if (status == SL_OK)
        status = sl_buffer_status(&manifest->changes, err);
    if (status == SL_OK && manifest->env->before_commit(manifest->env->context) != 0)
        status = sl_fail_system(err, errno, "cannot write", manifest->path);
    if (status == SL_OK)
        status = check(manifest, apply_growing(manifest), err);
    if (status == SL_OK)
        manifest->committed_next_id = manifest->next_id;
    if (manifest->changes.capacity > MOST_RESIDENT)
        sl_buffer_free(&manifest->changes);
    sl_buffer_clear(&manifest->changes);
    return status;
}

sl_status sl_manifest_each(sl_manifest *manifest, sl_record_kind kind, uint64_t group,
                           sl_record_visitor visit, void *context, sl_error *err)
{
    uint8_t wanted[KEY_SIZE];
    write_key(wanted, (sl_record_key){kind, group, 0});
    size_t prefix_size = group == SL_ANY_GROUP ? 1 : GROUP_PREFIX_SIZE;
    MDB_txn *transaction;
    MDB_cursor *cursor = NULL;
    sl_status status =
        check(manifest, mdb_txn_begin(manifest->database, NULL, MDB_RDONLY, &transaction), err);
    if (status != SL_OK)
        return status;
    status = check(manifest, mdb_cursor_open(transaction, manifest->records, &cursor), err);
    for (bool first = true; status == SL_OK; first = false) {
        MDB_val key, value;
        int code = find(cursor, wanted, prefix_size, first, &key, &value);
        if (code == MDB_NOTFOUND)
            break;
        status = check(manifest, code, err);
        const uint8_t *found = key.mv_data;
        if (status == SL_OK)
            note_record(manifest, &key, &value);
        if (status == SL_OK && visit)
            status =
                visit(context,
                      (sl_record_key){kind, sl_load_u64(found + 1), sl_load_u64(found + GROUP_PREFIX_SIZE)},
                      (sl_bytes){value.mv_data, value.mv_size}, err);
    }
    mdb_cursor_close(cursor);
    mdb_txn_abort(transaction);
    return status;
}

/* What a pass over all the records finds. */
typedef struct survey {
    uint64_t version, next_id, stated_checksum, checksum;
} survey;

static void survey_record(survey *found, const MDB_val *key, const MDB_val *value)
{
    static const uint8_t no_ids[KEY_SIZE - 1];
    const uint8_t *name = key->mv_data;
    bool is_number = key->mv_size == KEY_SIZE && memcmp(name + 1, no_ids, sizeof no_ids) == 0 &&
                     value->mv_size == sizeof(uint64_t);
    int kind = is_number ? name[0] : 0;
    if (kind == SL_RECORD_FORMAT)
        found->version = sl_load_u64(value->mv_data);
    if (kind == SL_RECORD_NEXT_ID)
        found->next_id = sl_load_u64(value->mv_data);
    if (kind == SL_RECORD_CHECKSUM)
        found->stated_checksum = sl_load_u64(value->mv_data);
    else
        found->checksum += checksum_of(key, value);
}

static int survey_records(sl_manifest *manifest, survey *found)
{
    MDB_txn *transaction;
    int code = mdb_txn_begin(manifest->database, NULL, MDB_RDONLY, &transaction);
    if (code != MDB_SUCCESS)
        return code;
    MDB_cursor *cursor = NULL;
    MDB_val key, value;
    code = mdb_cursor_open(transaction, manifest->records, &cursor);
    while (code == MDB_SUCCESS && (code = mdb_cursor_get(cursor, &key, &value, MDB_NEXT)) == MDB_SUCCESS) {
        note_record(manifest, &key, &value);
        survey_record(found, &key, &value);
    }
    mdb_cursor_close(cursor);
    mdb_txn_abort(transaction);
    return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}

static int open_database(sl_manifest *manifest, const char *path, bool sync)
{
    unsigned flags = MDB_NOSUBDIR | MDB_NOLOCK | (sync ? 0 : MDB_NOSYNC);
    MDB_txn *transaction;
    int fd, code = mdb_env_create(&manifest->database);
    if (code == MDB_SUCCESS)
        code = mdb_env_set_mapsize(manifest->database, FIRST_MAP_SIZE);
    if (code == MDB_SUCCESS)
        code = mdb_env_open(manifest->database, path, flags, 0666);
    if (code == MDB_SUCCESS && (code = mdb_env_get_fd(manifest->database, &fd)) == MDB_SUCCESS)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    if (code == MDB_SUCCESS)
        code = mdb_txn_begin(manifest->database, NULL, MDB_RDONLY, &transaction);
    if (code != MDB_SUCCESS)
        return code;
    code = mdb_dbi_open(transaction, NULL, 0, &manifest->records);
    mdb_txn_abort(transaction);
    return code;
}

static sl_status open_existing(sl_manifest *manifest, bool sync, sl_error *err)
{
    survey found = {.next_id = manifest->next_id};
    sl_status status = sl_lmdb_check(manifest->env, manifest->path, err);
    if (status == SL_OK)
        status = check(manifest, open_database(manifest, manifest->path, sync), err);
    if (status == SL_OK)
        status = check(manifest, survey_records(manifest, &found), err);
    if (status != SL_OK)
        return status;
    if (found.version == 0)
        return sl_fail(err, SL_IO, "%s is damaged or not a scanlab manifest: it has no format version",
                       manifest->path);
    if (found.version > FORMAT_VERSION)
        return sl_fail(err, SL_UNSUPPORTED,
                       "%s has format version %" PRIu64
                       ", and this scanlab reads up to version %d: use a newer one",
                       manifest->path, found.version, FORMAT_VERSION);
    if (found.checksum != found.stated_checksum)
        return sl_fail(err, SL_IO, "%s is damaged: its records do not match their checksum", manifest->path);
    manifest->next_id = manifest->committed_next_id = found.next_id;
    manifest->checksum = found.checksum;
    return SL_OK;
}

/* It gets its name only when it is whole, so an empty manifest is never mistaken for a new one. */
static sl_status create(sl_manifest *manifest, bool sync, sl_error *err)
{
    char draft[sizeof(sl_path) + sizeof SL_DRAFT_SUFFIX];
    snprintf(draft, sizeof draft, "%s" SL_DRAFT_SUFFIX, manifest->path);
    unlink(draft);
    put_number(manifest, SL_RECORD_FORMAT, FORMAT_VERSION);
    sl_status status = check(manifest, open_database(manifest, draft, sync), err);
    status = sl_manifest_commit(manifest, status, err);
    if (status == SL_OK && rename(draft, manifest->path) != 0)
        return sl_fail_system(err, errno, "cannot create", manifest->path);
    return status;
}

sl_status sl_manifest_open(const sl_env *env, const char *path, bool sync, sl_manifest **out, sl_error *err)
{
    *out = NULL;
    sl_manifest *manifest = sl_alloc(&env->memory, sizeof *manifest);
    if (!manifest)
        return sl_out_of_memory(err);
    *manifest = (sl_manifest){.env = env,
                              .path = sl_duplicate_text(&env->memory, path),
                              .changes = {.memory = &env->memory},
                              .next_id = 1};
    struct stat about;
    bool is_new = lstat(path, &about) != 0 && errno == ENOENT;
    sl_status status = manifest->path ? SL_OK : sl_out_of_memory(err);
    if (status == SL_OK)
        status = is_new ? create(manifest, sync, err) : open_existing(manifest, sync, err);
    if (status != SL_OK)
        sl_manifest_close(manifest);
    else
        *out = manifest;
    return status;
}

void sl_manifest_close(sl_manifest *manifest)
{
    if (!manifest)
        return;
    if (manifest->database)
        mdb_env_close(manifest->database);
    sl_buffer_free(&manifest->changes);
    sl_free(&manifest->env->memory, manifest->path);
    sl_free(&manifest->env->memory, manifest);
}
