/* What a test pays to have a server of its own. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/bench/bench.h"

enum {
    OPENINGS = 101,
    GOAL_MS = 5,
    GOAL_MB = 10,
};

static double resident_mb(void)
{
    static const char path[] = "/proc/self/statm";
    char line[128];
    FILE *file = fopen(path, "r");
    if (!file || !fgets(line, sizeof line, file))
        bench_fail(path, "cannot be read");
    fclose(file);
    double pages = strtod(line + strcspn(line, " "), NULL);
    return pages * (double)sysconf(_SC_PAGESIZE) / 1e6;
}

/* The first server also pages in the library's code, and is charged for that. */
static double first_server_mb(void)
{
    sl_error err;
    sl_server *server;
    double before = resident_mb();
    BENCH_OK(sl_server_open(NULL, &server, &err));
    double added = resident_mb() - before;
    sl_server_close(server);
    return added;
}

static int by_value(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double median_ms(void)
{
    double times[OPENINGS];
    for (int i = 0; i < OPENINGS; i++) {
        sl_error err;
        sl_server *server;
        double start = bench_wall_seconds();
        BENCH_OK(sl_server_open(NULL, &server, &err));
        sl_server_close(server);
        times[i] = (bench_wall_seconds() - start) * 1e3;
    }
    qsort(times, OPENINGS, sizeof *times, by_value);
    return times[OPENINGS / 2];
}

static void report(const char *what, double value, const char *unit, int goal)
{
    printf("  %-22s %8.2f %s   goal under %d: %s\n", what, value, unit, goal, bench_verdict(value < goal));
}

void bench_startup(long rows)
{
    (void)rows;
    double mb = first_server_mb();
    printf("An empty server (wall time, median of %d)\n", OPENINGS);
    report("open and close", median_ms(), "ms", GOAL_MS);
    report("resident memory added", mb, "MB", GOAL_MB);
}
