/* The process's peak resident memory in each workload, on tables that are far larger than it may be. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/bench/cells.h"

/* The limits are below the defaults, under which a memstore is flushed long before it reaches its limit and
 * would leave room for anything else to hide in. */
enum {
    MIB = 1024 * 1024,
    MEMSTORE_MIB = 32,
    CACHE_MIB = 32,
    ALLOWANCE_MIB = 64,
    BOUND_MIB = MEMSTORE_MIB + CACHE_MIB + ALLOWANCE_MIB,
    GETS = 20000, /* most read a block from its file, so these replace the cache's contents many times */
};

typedef struct peaks {
    double load, reading[READING_COUNT], compaction;
} peaks;

/* Since the last call. */
static double take_peak_mib(void)
{
    static const char label[] = "VmHWM:";
    double kib = 0;
    FILE *status = fopen("/proc/self/status", "r"), *reset = fopen("/proc/self/clear_refs", "w");
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (strncmp(line, label, strlen(label)) == 0)
            kib = strtod(line + strlen(label), NULL);
    if (!status || fclose(status) != 0 || kib == 0 || !reset || fputs("5", reset) < 0 || fclose(reset) != 0)
        bench_fail("/proc/self", "gives no peak memory");
    return kib / 1024;
}

static peaks measure(long rows)
{
    const contender *is = &scanlab_contender;
    peaks found;
    sl_error err;
    take_peak_mib();
    sl_server *server = open_scanlab((size_t)CACHE_MIB * MIB, (size_t)MEMSTORE_MIB * MIB);
    is->load_and_flush(server, rows);
    found.load = take_peak_mib();
    for (reading kind = FULL_SCAN; kind <= ROW_SET_SCAN; kind++) {
        if (kind == RANDOM_GETS)
            get_from_scanlab(server, GETS, rows, &(digest){0});
        else
            time_reading(is, server, kind, rows, expected_of(kind, rows, false));
        found.reading[kind] = take_peak_mib();
    }
    BENCH_OK(sl_major_compact(server, BENCH_TABLE, &err));
    found.compaction = take_peak_mib();
    is->close(server);
    return found;
}

static void report(const char *what, double small, double large)
{
    double share = (small > large ? small : large) / BOUND_MIB;
    printf("  %-24s %9.0f %9.0f %9.2fx   goal at most 1x: %s\n", what, small, large, share,
           bench_verdict(share <= 1));
}

void bench_memory(long rows)
{
    printf("Peak resident MiB, against a bound of %d: memstore limit %d, cache %d, and %d\n", BOUND_MIB,
           MEMSTORE_MIB, CACHE_MIB, ALLOWANCE_MIB);
    printf("  %-24s %9ld %9ld %10s\n", "rows", rows, BENCH_SCALE * rows, "of bound");
    peaks small = measure(rows), large = measure(BENCH_SCALE * rows);
    report("load and flush", small.load, large.load);
    for (reading kind = FULL_SCAN; kind <= ROW_SET_SCAN; kind++)
        report(reading_names[kind], small.reading[kind], large.reading[kind]);
    report("major compaction", small.compaction, large.compaction);
}
