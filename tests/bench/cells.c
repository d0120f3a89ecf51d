/* scanlab against RocksDB, on the same cells in the same run. */
#include "tests/bench/cells.h"

#include <math.h>
#include <stdio.h>

enum {
    SIDES = 2,
    READING_REPEATS = 5, /* they are short, so a busy moment can spoil several */
    LOAD_GOAL = 2,
};

static const int reading_goals[] = {[FULL_SCAN] = 8, [REVERSED_SCAN] = 3, [RANDOM_GETS] = 2};

typedef struct side {
    const contender *is;
    void *store;
    double best;
} side;

static void report(const char *what, const side *sides, long count, const char *unit, int goal)
{
    double ratio = sides[1].best / sides[0].best;
    printf("  %-15s %-8s %9.1f %9.1f %9.2fx   goal at least %dx: %s\n", what, unit,
           sides[0].best * 1e9 / (double)count, sides[1].best * 1e9 / (double)count, ratio, goal,
           bench_verdict(ratio >= goal));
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
        double seconds = time_load(one->is, one->store, rows);
        one->best = seconds < one->best ? seconds : one->best;
    }
    report("load and flush", sides, rows * COLUMNS, "ns/cell", LOAD_GOAL);
}

/* An untimed run checks every byte and warms the cache. The timed runs take turns. */
static void compare_readings(side *sides, reading kind, long rows)
{
    digest whole = expected_of(kind, rows, true), ends = expected_of(kind, rows, false);
    for (int i = 0; i < SIDES; i++) {
        time_reading(sides[i].is, sides[i].store, kind, rows, whole);
        sides[i].best = INFINITY;
    }
    for (int run = 0; run < READING_REPEATS * SIDES; run++) {
        side *one = &sides[run % SIDES];
        double seconds = time_warm_reading(one->is, one->store, kind, rows, ends);
        one->best = seconds < one->best ? seconds : one->best;
    }
    bool by_row = kind == RANDOM_GETS;
    report(reading_names[kind], sides, rows_read(kind, rows) * (by_row ? 1 : COLUMNS),
           by_row ? "ns/row" : "ns/cell", reading_goals[kind]);
}

void bench_cells(long rows)
{
    side sides[SIDES] = {{.is = &scanlab_contender}, {.is = &rocksdb_contender}};
    printf("C API, %ld rows of %d columns of %d bytes, warm cache (processor time, best of several)\n", rows,
           COLUMNS, VALUE_SIZE);
    printf("  %-24s %9s %9s %10s\n", "", sides[0].is->name, sides[1].is->name, "speed-up");
    compare_loads(sides, rows);
    for (reading kind = FULL_SCAN; kind <= RANDOM_GETS; kind++)
        compare_readings(sides, kind, rows);
    puts("  Both returned exactly the cells that were written.");
    for (int i = 0; i < SIDES; i++)
        sides[i].is->close(sides[i].store);
}
