/* What the benchmark's sections share. To add one, write its function in a file of its own, declare it here,
 * and list it in main.c and local.mk. A section uses scanlab through the public API or the program alone. */
#ifndef TESTS_BENCH_BENCH_H
#define TESTS_BENCH_BENCH_H

#include "src/scanlab.h"

enum {
    BENCH_REPEATS = 3,     /* a figure is the best of so many runs */
    BENCH_SCALE = 10,      /* so many times the rows */
    BENCH_SCALE_GOAL = 12, /* may take so many times as long */
};

void bench_startup(long rows);
void bench_shell(long rows);
void bench_import(long rows);
void bench_memory(long rows);
void bench_scale(long rows);
void bench_cells(long rows);
void bench_history(long rows);

double bench_wall_seconds(void);

/* Of all the process's threads. Other work on the machine disturbs it less than it does the wall clock. */
double bench_cpu_seconds(void);

static inline const char *bench_verdict(bool met)
{
    return met ? "met" : "MISSED";
}

_Noreturn void bench_fail(const char *what, const char *why);

/* Ends the benchmark unless the call succeeds. Expects a variable `sl_error err`. */
#define BENCH_OK(call) ((call) == SL_OK ? (void)0 : bench_fail(#call, err.message))

#endif
