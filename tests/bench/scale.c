/* What ten times the rows costs in each workload, and what the set filter takes on the larger table. */
#include <stdio.h>

#include "tests/bench/cells.h"

enum {
    READING_TURNS = 2,
    SET_GOAL_SECONDS = 2,
};

static const contender *const is = &scanlab_contender;

typedef struct table {
    long rows;
    void *server;
} table;

static void report(const char *what, double small, double large)
{
    printf("  %-28s %9.4f %9.4f %9.2fx   goal at most %dx: %s\n", what, small, large, large / small,
           BENCH_SCALE_GOAL, bench_verdict(large / small <= BENCH_SCALE_GOAL));
}

static double load(table *one)
{
    one->server = is->open(one->rows);
    return time_load(is, one->server, one->rows);
}

/* A virtual machine pays dearly for each page that it touches first. A small table that took over the last
 * one's pages would be spared that, so ten are loaded around the large one, and all are kept until the last.
 */
static void compare_loads(table *small, table *large)
{
    void *kept[BENCH_SCALE];
    double small_seconds = 0, large_seconds = 0;
    for (int i = 0; i < BENCH_SCALE; i++) {
        if (i == BENCH_SCALE / 2)
            large_seconds = load(large);
        small_seconds += load(small) / BENCH_SCALE;
        kept[i] = small->server;
    }
    for (int i = 0; kept[i] != small->server; i++)
        is->close(kept[i]);
    report("load and flush", small_seconds, large_seconds);
}

static void warm(const table *one)
{
    static const reading kinds[] = {FULL_SCAN, RANDOM_GETS};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        is->read(one->server, kinds[i], one->rows, &(digest){0});
}

/* A long run averages out the machine's busy moments, so means are compared, and the sizes take turns. */
static void compare_readings(const table *small, const table *large, reading kind)
{
    digest of_small = expected_of(kind, small->rows, false), of_large = expected_of(kind, large->rows, false);
    double small_seconds = time_warm_reading(is, small->server, kind, small->rows, of_small);
    double large_seconds = 0;
    for (int turn = 0; turn < READING_TURNS; turn++) {
        large_seconds += time_warm_reading(is, large->server, kind, large->rows, of_large);
        small_seconds += time_warm_reading(is, small->server, kind, small->rows, of_small);
    }
    report(reading_names[kind], small_seconds / (READING_TURNS + 1), large_seconds / READING_TURNS);
}

/* While nothing has been read, so that every block comes from its file. */
static double cold_set_seconds(const table *one)
{
    digest expected = expected_of(ROW_SET_SCAN, one->rows, true);
    double start = bench_wall_seconds();
    time_reading(is, one->server, ROW_SET_SCAN, one->rows, expected);
    return bench_wall_seconds() - start;
}

static table warm_history(long rows)
{
    table one = {rows, is->open_history(rows, ALL_VERSIONS)};
    for (reading kind = NEWEST_VERSIONS; kind <= ALL_VERSIONS; kind++)
        is->read(one.server, kind, rows, &(digest){0});
    return one;
}

static void compare_histories(long rows)
{
    table small = warm_history(rows / HISTORY_SHARE), large = warm_history(BENCH_SCALE * small.rows);
    for (reading kind = NEWEST_VERSIONS; kind <= ALL_VERSIONS; kind++)
        compare_readings(&small, &large, kind);
    is->close(small.server);
    is->close(large.server);
}

void bench_scale(long rows)
{
    table small = {.rows = rows}, large = {.rows = BENCH_SCALE * rows};
    printf("C API, %d times the rows, warm cache (processor seconds, mean of several)\n", BENCH_SCALE);
    printf("  %-28s %9ld %9ld %10s\n", "rows", small.rows, large.rows, "ratio");
    compare_loads(&small, &large);
    double set_seconds = cold_set_seconds(&large);
    warm(&small);
    warm(&large);
    for (reading kind = FULL_SCAN; kind <= ROW_SET_SCAN; kind++)
        compare_readings(&small, &large, kind);
    is->close(small.server);
    is->close(large.server);
    compare_histories(rows);
    printf("  %ld keys of %ld rows through RowSetFilter, cold: %.3f s, %.3f of the limit   goal under %d s: "
           "%s\n",
           rows_read(ROW_SET_SCAN, large.rows), large.rows, set_seconds, set_seconds / SET_GOAL_SECONDS,
           SET_GOAL_SECONDS, bench_verdict(set_seconds < SET_GOAL_SECONDS));
}
