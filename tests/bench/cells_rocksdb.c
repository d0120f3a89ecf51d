/* RocksDB's side: one key a cell, and a get is a seek to the row. Like a temporary scanlab server, it
 * keeps no log. */
#include <errno.h>
#include <rocksdb/c.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/bench/cells.h"

typedef struct cell_key {
    uint8_t row[ROW_SIZE], family[sizeof FAMILY - 1], qualifier[QUALIFIER_SIZE], timestamp[8];
} cell_key;

typedef struct store {
    char path[512];
    rocksdb_options_t *options;
    rocksdb_readoptions_t *reading;
    rocksdb_cache_t *cache;
    rocksdb_t *db;
} store;

static void check(const char *problem)
{
    if (problem)
        bench_fail("RocksDB", problem);
}

static store *open_database(size_t cache, bool for_history)
{
    store *self = calloc(1, sizeof *self);
    if (!self)
        bench_fail("RocksDB", "out of memory");
    const char *temporary = getenv("TMPDIR");
    snprintf(self->path, sizeof self->path, "%s/rocksdb-bench-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(self->path))
        bench_fail(self->path, strerror(errno));

    self->cache = rocksdb_cache_create_lru(cache);
    rocksdb_block_based_table_options_t *table = rocksdb_block_based_options_create();
    rocksdb_block_based_options_set_block_size(table, BLOCK_SIZE);
    rocksdb_block_based_options_set_block_cache(table, self->cache);
    self->options = rocksdb_options_create();
    rocksdb_options_set_block_based_table_factory(self->options, table);
    rocksdb_block_based_options_destroy(table);
    rocksdb_options_set_compression(self->options, rocksdb_no_compression);
    rocksdb_options_set_create_if_missing(self->options, true);
    if (for_history) { /* each round stays one file, as in scanlab */
        rocksdb_options_set_disable_auto_compactions(self->options, true);
        rocksdb_options_set_write_buffer_size(self->options, cache);
    }
    self->reading = rocksdb_readoptions_create();

    char *problem = NULL;
    self->db = rocksdb_open(self->options, self->path, &problem);
    check(problem);
    return self;
}

static void *open_empty(long rows)
{
    return open_database(cache_size(rows), false);
}

static void flush(const store *self)
{
    char *problem = NULL;
    rocksdb_flushoptions_t *flushing = rocksdb_flushoptions_create();
    rocksdb_flush(self->db, flushing, &problem);
    check(problem);
    rocksdb_flushoptions_destroy(flushing);
}

static void add_row(rocksdb_writebatch_t *batch, long number)
{
    row_data row = make_row(number);
    cell_key key = {.family = FAMILY, .timestamp = {[7] = TIMESTAMP}};
    memcpy(key.row, row.key, ROW_SIZE);
    for (int column = 0; column < COLUMNS; column++) {
        memcpy(key.qualifier, row.qualifiers[column], QUALIFIER_SIZE);
        rocksdb_writebatch_put(batch, (const char *)&key, sizeof key, (const char *)row.values[column],
                               VALUE_SIZE);
    }
}

static void write_and_flush(void *opened, long rows)
{
    const store *self = opened;
    char *problem = NULL;
    rocksdb_writeoptions_t *writing = rocksdb_writeoptions_create();
    rocksdb_writeoptions_disable_WAL(writing, true);
    rocksdb_writebatch_t *batch = rocksdb_writebatch_create();
    for (long next = 0; next < rows && !problem; rocksdb_writebatch_clear(batch)) {
        for (int count = 0; count < ROWS_PER_BATCH && next < rows; count++)
            add_row(batch, next++);
        rocksdb_write(self->db, writing, batch, &problem);
    }
    check(problem);
    rocksdb_writebatch_destroy(batch);
    rocksdb_writeoptions_destroy(writing);
    flush(self);
}

/* For a scan of the newest version, a key has no timestamp: a put overwrites, and RocksDB itself passes over
 * the older versions. For a scan of all three, each has a key of its own, which a delete must name. */
static void add_change(rocksdb_writebatch_t *batch, int round, long number, bool keeps_versions)
{
    change made = change_in(round, number);
    row_data row = make_version(round, number);
    size_t size = keeps_versions ? sizeof(cell_key) : offsetof(cell_key, timestamp);
    cell_key key = {.family = FAMILY};
    memcpy(key.row, row.key, ROW_SIZE);
    for (int column = 0; column < COLUMNS; column++) {
        memcpy(key.qualifier, row.qualifiers[column], QUALIFIER_SIZE);
        key.timestamp[7] = (uint8_t)~round;
        if (made == PUT_ROW)
            rocksdb_writebatch_put(batch, (const char *)&key, size, (const char *)row.values[column],
                                   VALUE_SIZE);
        if (deletes(made, column) && !keeps_versions)
            rocksdb_writebatch_delete(batch, (const char *)&key, size);
        for (int earlier = 0; deletes(made, column) && keeps_versions && earlier < round; earlier++) {
            key.timestamp[7] = (uint8_t)~earlier;
            if (change_in(earlier, number) == PUT_ROW)
                rocksdb_writebatch_delete(batch, (const char *)&key, size);
        }
    }
}

static void *open_history(long rows, reading kind)
{
    store *self = open_database(cache_size(HISTORY_VERSIONS * rows), true);
    char *problem = NULL;
    rocksdb_writeoptions_t *writing = rocksdb_writeoptions_create();
    rocksdb_writeoptions_disable_WAL(writing, true);
    rocksdb_writebatch_t *batch = rocksdb_writebatch_create();
    for (int round = 0; round < HISTORY_FILES; round++, rocksdb_writebatch_clear(batch)) {
        for (long number = 0; number < rows; number++)
            add_change(batch, round, number, kind == ALL_VERSIONS);
        rocksdb_write(self->db, writing, batch, &problem);
        check(problem);
        flush(self);
    }
    rocksdb_writebatch_destroy(batch);
    rocksdb_writeoptions_destroy(writing);
    return self;
}

static inline void touch_current(digest *seen, const rocksdb_iterator_t *at)
{
    size_t key_size, value_size;
    const cell_key *key = (const cell_key *)rocksdb_iter_key(at, &key_size);
    const uint8_t *value = (const uint8_t *)rocksdb_iter_value(at, &value_size);
    touch(seen, (sl_bytes){key->row, ROW_SIZE}, (sl_bytes){key->qualifier, QUALIFIER_SIZE},
          (sl_bytes){value, value_size});
}

static void finish(rocksdb_iterator_t *at)
{
    char *problem = NULL;
    rocksdb_iter_get_error(at, &problem);
    check(problem);
    rocksdb_iter_destroy(at);
}

static void scan(void *opened, bool reversed, digest *seen)
{
    const store *self = opened;
    rocksdb_iterator_t *at = rocksdb_create_iterator(self->db, self->reading);
    if (reversed)
        for (rocksdb_iter_seek_to_last(at); rocksdb_iter_valid(at); rocksdb_iter_prev(at))
            touch_current(seen, at);
    else
        for (rocksdb_iter_seek_to_first(at); rocksdb_iter_valid(at); rocksdb_iter_next(at))
            touch_current(seen, at);
    finish(at);
}

/* One iterator serves every get, which is RocksDB's quickest way. */
static void get(void *opened, long gets, long rows, digest *seen)
{
    const store *self = opened;
    rocksdb_iterator_t *at = rocksdb_create_iterator(self->db, self->reading);
    for (long i = 0; i < gets; i++) {
        row_data row = make_row(random_row(i, rows));
        size_t size;
        rocksdb_iter_seek(at, (const char *)row.key, ROW_SIZE);
        for (; rocksdb_iter_valid(at) && memcmp(rocksdb_iter_key(at, &size), row.key, ROW_SIZE) == 0;
             rocksdb_iter_next(at))
            touch_current(seen, at);
    }
    finish(at);
}

static void iterate(void *opened, reading kind, long rows, digest *seen)
{
    if (kind == RANDOM_GETS)
        get(opened, rows_read(kind, rows), rows, seen);
    else
        scan(opened, kind == REVERSED_SCAN, seen);
}

/* Statistics would slow RocksDB down. Nothing is evicted, so every miss makes the cache grow. */
static int64_t cache_usage(void *opened)
{
    const store *self = opened;
    return (int64_t)rocksdb_cache_get_usage(self->cache);
}

static void destroy_database(void *opened)
{
    store *self = opened;
    char *problem = NULL;
    rocksdb_close(self->db);
    rocksdb_destroy_db(self->options, self->path, &problem);
    check(problem);
    rocksdb_readoptions_destroy(self->reading);
    rocksdb_options_destroy(self->options);
    rocksdb_cache_destroy(self->cache);
    free(self);
}

const contender rocksdb_contender = {
    .name = "RocksDB",
    .open = open_empty,
    .load_and_flush = write_and_flush,
    .open_history = open_history,
    .read = iterate,
    .cache_misses = cache_usage,
    .close = destroy_database,
};
