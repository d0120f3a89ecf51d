/* scanlab against RocksDB, on the same cells in the same run. */
#include "tests/bench/cells.h"

#include <math.h>
#include <stdio.h>

enum {
    SIDES = 2,
    ROWS_PER_GET = 10,
    READING_REPEATS = 7, /* they are short, so a busy moment can spoil several */
    SCAN_GOAL = 3,
};

typedef enum reading {
    FULL_SCAN,
    REVERSED_SCAN,
    RANDOM_GETS,
} reading;

typedef struct side {
    const contender *is;
    void *store;
    double best;
} side;

static uint64_t mix(uint64_t x)
{
    x = (x ^ x >> 32) * 0x9E3779B97F4A7C15;
    x = (x ^ x >> 29) * 0x9E3779B97F4A7C15;
    return x ^ x >> 32;
}

row_data make_row(long number)
{
    row_data row = {.key = "row"};
    for (long at = ROW_SIZE, rest = number; at-- > (long)strlen("row"); rest /= 10)
        row.key[at] = (uint8_t)('0' + rest % 10);
    for (int column = 0; column < COLUMNS; column++) {
        uint64_t bits = mix((uint64_t)number * COLUMNS + (uint64_t)column);
        const uint64_t words[] = {bits, ~bits, bits >> 7};
        row.qualifiers[column][0] = 'c';
        row.qualifiers[column][1] = (uint8_t)('0' + column);
        memcpy(row.values[column], words, VALUE_SIZE);
    }
    return row;
}

long random_row(long nth, long rows)
{
    return (long)(mix((uint64_t)nth + 1) % (uint64_t)rows);
}

static uint64_t hash_bytes(uint64_t hash, sl_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        hash = hash * 257 + bytes.data[i];
    return mix(hash + bytes.size);
}

uint64_t hash_cell(sl_bytes row, sl_bytes qualifier, sl_bytes value)
{
    return hash_bytes(hash_bytes(hash_bytes(0, row), qualifier), value);
}

static long get_count(long rows)
{
    return (rows + ROWS_PER_GET - 1) / ROWS_PER_GET;
}

/* What was written, worked out without either store. */
static digest expected_of(reading kind, long rows, bool every_byte)
{
    digest expected = {.every_byte = every_byte};
    for (long i = 0; i < (kind == RANDOM_GETS ? get_count(rows) : rows); i++) {
        row_data row = make_row(kind == RANDOM_GETS ? random_row(i, rows) : i);
        for (int column = 0; column < COLUMNS; column++)
            touch(&expected, (sl_bytes){row.key, ROW_SIZE},
                  (sl_bytes){row.qualifiers[column], QUALIFIER_SIZE},
                  (sl_bytes){row.values[column], VALUE_SIZE});
    }
    return expected;
}

static double time_reading(const side *one, reading kind, long rows, digest expected)
{
    digest seen = {.every_byte = expected.every_byte};
    double start = bench_cpu_seconds();
    if (kind == RANDOM_GETS)
        one->is->get(one->store, get_count(rows), rows, &seen);
    else
        one->is->scan(one->store, kind == REVERSED_SCAN, &seen);
    double seconds = bench_cpu_seconds() - start;
    if (seen.cells != expected.cells || seen.sum != expected.sum)
        bench_fail(one->is->name, "the cells read are not the cells written");
    return seconds;
}

static void report(const char *what, const side *sides, long count, const char *unit, int goal)
{
    double ratio = sides[1].best / sides[0].best;
    printf("  %-15s %-8s %9.1f %9.1f %9.2fx", what, unit, sides[0].best * 1e9 / (double)count,
           sides[1].best * 1e9 / (double)count, ratio);
    if (goal)
        printf("   goal at least %dx: %s", goal, ratio >= goal ? "met" : "MISSED");
    putchar('\n');
}

/* Leaves the last load in each store. */
static void compare_loads(side *sides, long rows)
{
    sides[0].best = sides[1].best = INFINITY;
    for (int run = 0; run < BENCH_REPEATS * SIDES; run++) {
        side *one = &sides[run % SIDES];
        if (one->store)
            one->is->close(one->store);
        one->store = one->is->open(rows);
        double start = bench_cpu_seconds();
        one->is->load_and_flush(one->store, rows);
        double seconds = bench_cpu_seconds() - start;
        one->best = seconds < one->best ? seconds : one->best;
    }
}

/* An untimed run checks every byte and warms the cache. The timed runs take turns. */
static void compare_readings(side *sides, reading kind, long rows)
{
    digest whole = expected_of(kind, rows, true), ends = expected_of(kind, rows, false);
    for (int i = 0; i < SIDES; i++) {
        time_reading(&sides[i], kind, rows, whole);
        sides[i].best = INFINITY;
    }
    for (int run = 0; run < READING_REPEATS * SIDES; run++) {
        side *one = &sides[run % SIDES];
        int64_t misses = one->is->cache_misses(one->store);
        double seconds = time_reading(one, kind, rows, ends);
        one->best = seconds < one->best ? seconds : one->best;
        if (one->is->cache_misses(one->store) != misses)
            bench_fail(one->is->name, "a timed run missed the cache");
    }
}

void bench_cells(long rows)
{
    side sides[SIDES] = {{.is = &scanlab_contender}, {.is = &rocksdb_contender}};
    printf(
        "%ld rows of %d columns of %d bytes, flushed, with a warm cache (processor time, best of several)\n",
        rows, COLUMNS, VALUE_SIZE);
    printf("  %-24s %9s %9s %10s\n", "", sides[0].is->name, sides[1].is->name, "speed-up");
    compare_loads(sides, rows);
    report("load and flush", sides, rows * COLUMNS, "ns/cell", 0);
    compare_readings(sides, FULL_SCAN, rows);
    report("full scan", sides, rows * COLUMNS, "ns/cell", SCAN_GOAL);
    compare_readings(sides, REVERSED_SCAN, rows);
    report("reversed scan", sides, rows * COLUMNS, "ns/cell", 0);
    compare_readings(sides, RANDOM_GETS, rows);
    report("random gets", sides, get_count(rows), "ns/row", 0);
    puts("  Both returned exactly the cells that were written.");
    for (int i = 0; i < SIDES; i++)
        sides[i].is->close(sides[i].store);
}
