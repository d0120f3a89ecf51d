#include "tests/durability/workload.h"
#include "tests/support/inside.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ROWS = 26,
    LONG_VALUE = 5000, /* more than a page of the log */
};

void prefer_memory_to_disk(void)
{
    if (access("/dev/shm", W_OK) == 0)
        setenv("TMPDIR", "/dev/shm", true);
}

step step_number(uint64_t seed, int number)
{
    static const step_kind mix[] = {PUT,   PUT,   PUT,     PUT,           PUT,   PUT,   PUT,  DELETE_ROW,
                                    FLUSH, FLUSH, COMPACT, MAJOR_COMPACT, SPLIT, SPLIT, MERGE};
    uint64_t state = seed << 32 | (uint64_t)number;
    step_kind kind = mix[random_below(&state, SL_COUNT_OF(mix))];
    return (step){kind, (int)random_below(&state, ROWS), 100000 + number};
}

sl_status open_with_table(const sandbox *box, const sl_env *env, sl_server **out, sl_error *err)
{
    sl_status status = sl_server_open_with(env, sandbox_path(box, "d").text, NULL, out, err);
    if (status == SL_OK)
        status = sl_step(*out,
                         "{\"op\":\"create\",\"table\":\"t\",\"families\":[{\"NAME\":\"a\",\"BLOCKSIZE\":"
                         "1024},{\"NAME\":\"b\"}]}",
                         NULL, err);
    return status == SL_TABLE_EXISTS ? SL_OK : status;
}

typedef struct cell_text {
    char qualifier[24], value[LONG_VALUE + 1];
} cell_text;

static cell_text text_for(step put)
{
    cell_text text;
    snprintf(text.qualifier, sizeof text.qualifier, "%" PRId64, put.time);
    snprintf(text.value, sizeof text.value, "%0*" PRId64, put.time % 7 == 0 ? LONG_VALUE : 10, put.time);
    return text;
}

static sl_status write_row(sl_server *server, step what, sl_bytes row, sl_error *err)
{
    sl_mutation *mutation = sl_mutation_new(row);
    cell_text text = text_for(what);
    if (what.kind == PUT) {
        sl_mutation_put(mutation, "a", sl_text(text.qualifier), what.time, sl_text(text.value));
        sl_mutation_put(mutation, "b", sl_text(text.qualifier), what.time, sl_text(text.value));
    } else {
        sl_mutation_delete_row(mutation, what.time);
    }
    sl_status status = sl_mutate(server, "t", mutation, NULL, err);
    sl_mutation_free(mutation);
    return status;
}

static sl_status shed_references(sl_server *server, const sl_region *region, sl_error *err)
{
    sl_request compact = {SL_MAJOR_COMPACT, "t", .regions = {true, .row = region->start}};
    return sl_region_has_references(region) ? sl_execute(server, &compact, err) : SL_OK;
}

static sl_status split(sl_server *server, sl_bytes row, sl_error *err)
{
    const sl_region *region = sl_table_region(sl_catalog_table(&server->catalog, "t"), row);
    if (sl_bytes_equal(region->start, row))
        return SL_OK;
    sl_status status = shed_references(server, region, err);
    return status == SL_OK ? sl_split(server, "t", row, err) : status;
}

static sl_status merge(sl_server *server, sl_bytes row, sl_error *err)
{
    const sl_table *table = sl_catalog_table(&server->catalog, "t");
    const sl_region *region = sl_table_region(table, row);
    if (region->end.size == 0)
        return SL_OK;
    sl_status status = shed_references(server, region, err);
    if (status == SL_OK)
        status = shed_references(server, sl_table_region(table, region->end), err);
    return status == SL_OK ? sl_merge_regions(server, "t", row, err) : status;
}

sl_status take_step(sl_server *server, step what, sl_error *err)
{
    sl_bytes row = {&(uint8_t){(uint8_t)('a' + what.row)}, 1};
    switch (what.kind) {
    case FLUSH:
        return sl_flush(server, "t", err);
    case COMPACT:
        return sl_compact(server, "t", err);
    case MAJOR_COMPACT:
        return sl_major_compact(server, "t", err);
    case SPLIT:
        return split(server, row, err);
    case MERGE:
        return merge(server, row, err);
    default:
        return write_row(server, what, row, err);
    }
}

static void add_expected(sl_buffer *out, uint64_t seed, int count, int row, char family)
{
    size_t start = out->size;
    for (int number = 0; number < count; number++) {
        step past = step_number(seed, number);
        if (past.row == row && past.kind == DELETE_ROW)
            out->size = start;
        if (past.row != row || past.kind != PUT)
            continue;
        cell_text text = text_for(past);
        sl_buffer_printf(out, "%c %c:%s@%" PRId64 "=%s\n", 'a' + row, family, text.qualifier, past.time,
                         text.value);
    }
}

bool is_state_after(const char *cells, uint64_t seed, int count)
{
    sl_buffer expected = {.memory = &sl_system_allocator};
    for (int row = 0; row < ROWS; row++) {
        add_expected(&expected, seed, count, row, 'a');
        add_expected(&expected, seed, count, row, 'b');
    }
    bool same = sl_bytes_equal(sl_text(cells), sl_buffer_bytes(&expected));
    sl_buffer_free(&expected);
    return same;
}

typedef SL_VECTOR(const char *) paths;

static void note_file(paths *listed, const sl_shared_file *file)
{
    const char *path = file->path;
    assert_int_equal(access(path, R_OK), 0);
    if (file->outside)
        return;
    for (size_t i = 0; i < listed->count; i++)
        if (strcmp(listed->items[i], path) == 0)
            return;
    assert_true(sl_vector_push(&sl_system_allocator, listed, path));
}

/* It walks whatever lists files, and does not trust their counts of holders. */
static void list_files(const sl_server *server, paths *listed)
{
    for (size_t t = 0; t < server->catalog.tables.count; t++) {
        const sl_regions *regions = &server->catalog.tables.items[t]->regions;
        for (size_t r = 0; r < regions->count; r++) {
            const sl_stores *stores = &regions->items[r]->stores;
            for (size_t s = 0; s < stores->count; s++)
                for (size_t f = 0; f < stores->items[s]->files.count; f++)
                    note_file(listed, stores->items[s]->files.items[f]->info.shared);
        }
    }
    for (size_t s = 0; s < server->catalog.snapshots.list.count; s++) {
        const sl_snapshot *snapshot = server->catalog.snapshots.list.items[s];
        for (size_t f = 0; f < snapshot->files.count; f++)
            note_file(listed, snapshot->files.items[f].shared);
    }
}

/* It follows symbolic links, so S_IFLNK counts those that lead nowhere. */
static size_t count_at(const char *path, mode_t kind)
{
    struct stat about;
    if (stat(path, &about) != 0 && lstat(path, &about) != 0)
        return 0;
    size_t count = (about.st_mode & S_IFMT) == kind;
    DIR *listing = opendir(path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        sl_path below;
        assert_in_range(snprintf(below.text, sizeof below.text, "%s/%s", path, entry->d_name), 0,
                        sizeof below.text - 1);
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            count += count_at(below.text, kind);
    }
    if (listing)
        closedir(listing);
    return count;
}

static size_t count_below(const sandbox *box, const char *folder, mode_t kind)
{
    return count_at(sandbox_path(box, folder).text, kind);
}

void assert_no_stray_files(const sandbox *box, const sl_server *server)
{
    paths listed = {0};
    list_files(server, &listed);
    size_t snapshots = 0;
    for (size_t s = 0; s < server->catalog.snapshots.list.count; s++)
        snapshots += !server->catalog.snapshots.list.items[s]->record->folder;
    assert_int_equal(count_below(box, "d/data", S_IFREG), listed.count);
    assert_int_equal(count_below(box, "d/.hbase-snapshot", S_IFREG), 2 * snapshots);
    assert_int_equal(count_below(box, "d/archive", S_IFLNK), 0);
    assert_true(snapshots > 0 || count_below(box, "d/archive", S_IFDIR) == 0);
    sl_vector_free(&sl_system_allocator, &listed);
}
