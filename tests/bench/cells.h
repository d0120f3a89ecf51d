/* The cells that scanlab and RocksDB both store, and what each is asked to do with them. */
#ifndef TESTS_BENCH_CELLS_H
#define TESTS_BENCH_CELLS_H

#include <string.h>

#include "tests/bench/bench.h"

#define FAMILY "f"

enum {
    COLUMNS = 5,
    ROW_SIZE = 11,
    QUALIFIER_SIZE = 2,
    VALUE_SIZE = 20,
    TIMESTAMP = 1,
    ROWS_PER_BATCH = 100,
    BLOCK_SIZE = 64 * 1024,
};

typedef struct row_data {
    uint8_t key[ROW_SIZE], qualifiers[COLUMNS][QUALIFIER_SIZE], values[COLUMNS][VALUE_SIZE];
} row_data;

row_data make_row(long number);

/* The row that the nth get asks for. */
long random_row(long nth, long rows);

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
    void (*scan)(void *store, bool reversed, digest *seen);
    void (*get)(void *store, long gets, long rows, digest *seen);
    int64_t (*cache_misses)(void *store); /* any figure that grows with each miss */
    void (*close)(void *store);
} contender;

extern const contender scanlab_contender, rocksdb_contender;

#endif
