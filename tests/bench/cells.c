/* scanlab against RocksDB, on the same cells in the same run. */
#include "tests/bench/cells.h"

#include <math.h>
#include <stdio.h>

enum {
    SIDES = 2,
    LOAD_GOAL = 5,
};

static const int reading_goals[READING_COUNT] = {
    [FULL_SCAN] = 15, [REVERSED_SCAN] = 15, [RANDOM_GETS] = 3, [NEWEST_VERSIONS] = 8, [ALL_VERSIONS] = 8};

typedef struct side {
    const contender *is;
    void *store;
    double best;
} side;

static void print_heading(const char *table, long rows, const side *sides)
{
    printf("C API, %ld rows %s, warm cache (processor ns a row, best of several)\n", rows, table);
    printf("  %-28s %9s %9s %10s\n", "", sides[0].is->name, sides[1].is->name, "speed-up");
}

/* `goal` is 0 for none. */
static void report(const char *what, const side *sides, long rows, int goal)
{
    double ratio = sides[1].best / sides[0].best;
    printf("  %-28s %9.1f %9.1f %9.2fx", what, sides[0].best * 1e9 / (double)rows,
           sides[1].best * 1e9 / (double)rows, ratio);
    if (goal > 0)
        printf("   goal at least %dx: %s", goal, bench_verdict(ratio >= goal));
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
        double seconds = time_load(one->is, one->store, rows);
        one->best = seconds < one->best ? seconds : one->best;
    }
    report("load and flush", sides, rows, LOAD_GOAL);
}

/* An untimed run checks every byte and warms the cache. The timed runs take turns. */
static void time_readings(side *sides, reading kind, long rows)
{
    digest whole = expected_of(kind, rows, true), ends = expected_of(kind, rows, false);
    for (int i = 0; i < SIDES; i++) {
        time_reading(sides[i].is, sides[i].store, kind, rows, whole);
        sides[i].best = INFINITY;
    }
    for (int run = 0; run < BENCH_REPEATS * SIDES; run++) {
        side *one = &sides[run % SIDES];
        double seconds = time_warm_reading(one->is, one->store, kind, rows, ends);
        one->best = seconds < one->best ? seconds : one->best;
    }
}

static void compare_readings(side *sides, reading kind, long rows)
{
    time_readings(sides, kind, rows);
    report(reading_names[kind], sides, rows_read(kind, rows), reading_goals[kind]);
}

void bench_cells(long rows)
{
    side sides[SIDES] = {{.is = &scanlab_contender}, {.is = &rocksdb_contender}};
    print_heading("of 5 columns of 20 bytes", rows, sides);
    compare_loads(sides, rows);
    for (reading kind = FULL_SCAN; kind <= RANDOM_GETS; kind++)
        compare_readings(sides, kind, rows);
    sides[1].is->close(sides[1].store);

    sides[1] = (side){.is = &bare_contender, .store = bare_contender.open(rows)};
    time_readings(sides, FULL_SCAN, rows);
    report("full scan, against a bare walk", sides, rows, 0);
    for (int i = 0; i < SIDES; i++)
        sides[i].is->close(sides[i].store);
}

void bench_history(long rows)
{
    side sides[SIDES] = {{.is = &scanlab_contender}, {.is = &rocksdb_contender}};
    rows /= HISTORY_SHARE;
    print_heading("with three versions and deletes", rows, sides);
    for (reading kind = NEWEST_VERSIONS; kind <= ALL_VERSIONS; kind++) {
        for (int i = 0; i < SIDES; i++)
            sides[i].store = sides[i].is->open_history(rows, kind);
        compare_readings(sides, kind, rows);
        for (int i = 0; i < SIDES; i++)
            sides[i].is->close(sides[i].store);
    }
}
