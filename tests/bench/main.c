#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/bench/bench.h"

enum {
    DEFAULT_ROWS = 1000000,
    FEWEST_ROWS = 1000,
    MOST_ROWS = 10000000, /* ten times as many still have keys of their own */
};

/* Startup comes first, while the process has no freed memory to reuse. The two that measure peak memory
 * come while it is small; a child's peak starts at its parent's. */
static const struct section {
    const char *name;
    void (*run)(long rows);
} sections[] = {
    {"startup", bench_startup}, {"shell", bench_shell},
    {"import", bench_import},   {"memory", bench_memory},
    {"cells", bench_cells},     {"history", bench_history},
    {"scale", bench_scale},     {0},
};

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double bench_wall_seconds(void)
{
    return seconds(CLOCK_MONOTONIC);
}

double bench_cpu_seconds(void)
{
    return seconds(CLOCK_PROCESS_CPUTIME_ID);
}

void bench_fail(const char *what, const char *why)
{
    fprintf(stderr, "bench: %s: %s\n", what, why);
    exit(1);
}

static int misuse(void)
{
    fprintf(stderr, "Usage: bench [ROWS] [SECTION]...\nROWS is from %d to %d. The sections:", FEWEST_ROWS,
            MOST_ROWS);
    for (const struct section *section = sections; section->name; section++)
        fprintf(stderr, " %s", section->name);
    fputc('\n', stderr);
    return 2;
}

int main(int argc, char **argv)
{
    long rows = DEFAULT_ROWS;
    unsigned chosen = 0;
    for (int i = 1; i < argc; i++) {
        char *end;
        long number = strtol(argv[i], &end, 10);
        unsigned at = 0;
        while (sections[at].name && strcmp(argv[i], sections[at].name) != 0)
            at++;
        if (sections[at].name)
            chosen |= 1U << at;
        else if (*end == '\0' && number >= FEWEST_ROWS && number <= MOST_ROWS)
            rows = number;
        else
            return misuse();
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (unsigned at = 0; sections[at].name; at++) {
        if (chosen == 0 || chosen >> at & 1) {
            sections[at].run(rows);
            putchar('\n');
        }
    }
    return 0;
}
