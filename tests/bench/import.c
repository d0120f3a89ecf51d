/* What `scanlab import-tsv` takes, as a process of its own. */
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/cells.h"

enum {
    GOAL_SECONDS = 10,
    GOAL_MB = 400,
    SCATTER = 1000000007, /* a prime above any number of rows */
};

typedef struct cost {
    double seconds, cpu_seconds, mb;
} cost;

typedef struct path {
    char text[512];
} path;

static path within(const path *directory, const char *name)
{
    path joined;
    snprintf(joined.text, sizeof joined.text, "%.400s/%s", directory->text, name);
    return joined;
}

static void remove_tree(path *root)
{
    FTS *walk = fts_open((char *[]){root->text, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));)
        if (entry->fts_info != FTS_D && remove(entry->fts_path) != 0)
            bench_fail(entry->fts_path, "cannot be removed");
    if (walk)
        fts_close(walk);
}

static void write_rows(const path *file, long rows, bool scattered)
{
    FILE *out = fopen(file->text, "w");
    for (long i = 0; out && i < rows; i++) {
        fprintf(out, "row%010lld", scattered ? (long long)i * SCATTER % rows : i);
        for (long column = 0; column < COLUMNS; column++)
            fprintf(out, "\t%0*ld", VALUE_SIZE, i * COLUMNS + column);
        fputc('\n', out);
    }
    if (!out || ferror(out) || fclose(out) != 0)
        bench_fail(file->text, "cannot be written");
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static cost run_import(const path *server, const path *file)
{
    double start = bench_wall_seconds();
    pid_t child = fork();
    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execl(PROGRAM_DIRECTORY "/scanlab", "scanlab", "import-tsv", "--dir", server->text, "--create",
              "-Dimporttsv.skip.bad.lines=false",
              "-Dimporttsv.columns=HBASE_ROW_KEY,f:q0,f:q1,f:q2,f:q3,f:q4", "t", file->text, (char *)NULL);
        _exit(127);
    }
    int status;
    struct rusage used;
    if (child < 0 || wait4(child, &status, 0, &used) != child || status != 0)
        bench_fail("import-tsv", "failed");
    return (cost){bench_wall_seconds() - start, seconds_of(used.ru_utime) + seconds_of(used.ru_stime),
                  (double)used.ru_maxrss * 1024 / 1e6};
}

static cost measure_import(long rows, bool scattered)
{
    const char *parent = getenv("TMPDIR");
    path scratch;
    snprintf(scratch.text, sizeof scratch.text, "%s/bench-scanlab-XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(scratch.text))
        bench_fail(scratch.text, "cannot be created");
    path file = within(&scratch, "rows.tsv"), server = within(&scratch, "server");
    write_rows(&file, rows, scattered);
    cost taken = run_import(&server, &file);
    remove_tree(&scratch);
    printf("  %9ld rows, %-9s %7.2f s (%6.2f s of CPU) %5.0f MB", rows, scattered ? "scattered" : "in order",
           taken.seconds, taken.cpu_seconds, taken.mb);
    return taken;
}

static cost measure_against_goal(long rows, bool scattered)
{
    cost taken = measure_import(rows, scattered);
    printf("   goal for 1M under %d s and %d MB: %s\n", GOAL_SECONDS, GOAL_MB,
           bench_verdict(taken.seconds < GOAL_SECONDS && taken.mb < GOAL_MB));
    return taken;
}

void bench_import(long rows)
{
    printf("import-tsv, %d columns of %d bytes (wall time and peak resident memory)\n", COLUMNS, VALUE_SIZE);
    measure_against_goal(rows, true);
    /* A long run averages out the machine's busy moments, so it is compared with a mean of short ones. */
    cost small = {0};
    double small_seconds = 0;
    for (int run = 0; run < BENCH_REPEATS; run++) {
        small = measure_against_goal(rows, false);
        small_seconds += small.seconds / BENCH_REPEATS;
    }
    cost large = measure_import(BENCH_SCALE * rows, false);
    double ratio = large.seconds / small_seconds;
    printf("   %.1f times the time, %.2f times the memory; goal at most %d, and under %d MB: %s\n", ratio,
           large.mb / small.mb, BENCH_SCALE_GOAL, GOAL_MB,
           bench_verdict(ratio <= BENCH_SCALE_GOAL && large.mb < GOAL_MB));
}
