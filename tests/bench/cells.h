/* The cells that scanlab and RocksDB both store, and what each is asked to do with them. */
#ifndef TESTS_BENCH_CELLS_H
#define TESTS_BENCH_CELLS_H

#include <string.h>

#include "tests/bench/bench.h"

#define BENCH_TABLE "bench"
#define FAMILY "f"

enum {
    COLUMNS = 5,
    ROW_SIZE = 11,
    QUALIFIER_SIZE = 2,
    VALUE_SIZE = 20,
    TIMESTAMP = 1,
    ROWS_PER_BATCH = 100,
    BLOCK_SIZE = 64 * 1024,
    SET_SIZE = 300,
    HISTORY_FILES = 8,
    HISTORY_VERSIONS = 3,
    HISTORY_SHARE = 10, /* a table with a history has so many times fewer rows than the plain one */
    DELETED_COLUMN = 2,
};

typedef enum reading {
    FULL_SCAN,
    REVERSED_SCAN,
    RANDOM_GETS,
    DROPPING_SCAN, /* the filters are for scanlab alone */
    ROW_SET_SCAN,
    NEWEST_VERSIONS, /* these two scan a table with a history */
    ALL_VERSIONS,
    READING_COUNT,
} reading;

extern const char *const reading_names[READING_COUNT];

/* How many rows it returns from a table of `rows`. */
long rows_read(reading kind, long rows);

typedef struct row_data {
    uint8_t key[ROW_SIZE], qualifiers[COLUMNS][QUALIFIER_SIZE], values[COLUMNS][VALUE_SIZE];
} row_data;

row_data make_row(long number);

/* A history is written in rounds, each of which becomes a file and has a timestamp of its own. A row is put
 * in three of them. In another, one row in ten is deleted, and one in ten loses a column. */
typedef enum change {
    NO_CHANGE,
    PUT_ROW,
    DELETE_ROW,
    DELETE_COLUMN,
} change;

change change_in(int round, long number);
row_data make_version(int round, long number);

static inline bool deletes(change made, int column)
{
    return made == DELETE_ROW || (made == DELETE_COLUMN && column == DELETED_COLUMN);
}

/* The row that the nth get asks for. */
long random_row(long nth, long rows);

/* The set's rows are spread over the whole table. */
long row_in_set(long nth, long rows);

/* Room for every block, several times over. */
static inline size_t cache_size(long rows)
{
    return (size_t)rows * 1024 + (size_t)64 * 1024 * 1024;
}

/* What a reader saw. A sum, because the two stores order a row's cells differently when going backwards. */
typedef struct digest {
    uint64_t cells, sum;
    bool every_byte; /* too slow for a timed run, which reads only the end of each part */
} digest;

uint64_t hash_cell(sl_bytes row, sl_bytes qualifier, sl_bytes value);

static inline void touch(digest *seen, sl_bytes row, sl_bytes qualifier, sl_bytes value)
{
    uint64_t tail;
    memcpy(&tail, value.data + value.size - sizeof tail, sizeof tail);
    seen->cells++;
    seen->sum += seen->every_byte ? hash_cell(row, qualifier, value)
                                  : tail + row.data[row.size - 1] + qualifier.data[qualifier.size - 1];
}

typedef struct contender {
    const char *name;
    void *(*open)(long rows);
    void (*load_and_flush)(void *store, long rows);
    void *(*open_history)(long rows, reading kind); /* written and flushed */
    void (*read)(void *store, reading kind, long rows, digest *seen);
    int64_t (*cache_misses)(void *store); /* any figure that grows with each miss */
    void (*close)(void *store);
} contender;

extern const contender scanlab_contender, rocksdb_contender;

/* The limit for a full scan: the same KeyValues in one array, and a loop that only steps over them. */
extern const contender bare_contender;

/* For scanlab_contender: a server with an empty BENCH_TABLE. */
sl_server *open_scanlab(size_t cache, size_t memstore_limit);

void get_from_scanlab(sl_server *server, long gets, long rows, digest *seen);

/* What was written, worked out without a store. */
digest expected_of(reading kind, long rows, bool every_byte);

/* These give processor seconds. A reading ends the benchmark if its cells are wrong, and a warm one also if
 * it misses the cache. */
double time_load(const contender *is, void *store, long rows);
double time_reading(const contender *is, void *store, reading kind, long rows, digest expected);
double time_warm_reading(const contender *is, void *store, reading kind, long rows, digest expected);

#endif
