/* A seeded series of steps on the table "t", and a model of what the table holds after each. */
#ifndef TESTS_DURABILITY_WORKLOAD_H
#define TESTS_DURABILITY_WORKLOAD_H

#include "tests/support/inside.h"
#include "tests/support/sandbox.h"

typedef enum step_kind {
    PUT, /* two new cells of one row, in different families */
    DELETE_ROW,
    FLUSH,
    COMPACT,
    MAJOR_COMPACT,
    SPLIT, /* both compact the regions first, if those have references */
    MERGE,
    STEP_KINDS,
} step_kind;

typedef struct step {
    step_kind kind;
    int row;
    int64_t time;
} step;

/* Puts scratch directories in memory where the system can. Waiting for the disk is slow, and only a power cut
 * would show the difference. */
void prefer_memory_to_disk(void);

step step_number(uint64_t seed, int number);

/* These two assert nothing, so that a child process can call them. Both may be repeated. */
sl_status open_with_table(const sandbox *box, const sl_env *env, sl_server **out, sl_error *err);
sl_status take_step(sl_server *server, step what, sl_error *err);

/* Whether `cells`, from cells_of(), is what the first `count` steps leave. */
bool is_state_after(const char *cells, uint64_t seed, int count);

/* Fails unless the files under "d/data" are just those that the server's stores and snapshots list, and
 * HBase's layout has just those snapshots. */
void assert_no_stray_files(const sandbox *box, const sl_server *server);

#endif
