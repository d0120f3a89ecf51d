/* The ops that a step can name. Each reads its fields, does nothing if they are wrong, and fills in the
 * answer. */
#ifndef SRC_DOORS_STEPS_OPS_H
#define SRC_DOORS_STEPS_OPS_H

#include "src/doors/steps/fields.h"

typedef struct sl_op {
    const char *name;
    const char *fields; /* those that it may have, with spaces between; "table" among them is required */
    void (*run)(sl_step_run *run);
    /* Instead of `run`, for an op that only calls this. */
    sl_status (*on_table)(sl_server *server, const char *table, sl_error *err);
} sl_op;

/* Each list ends with a nameless op. */
extern const sl_op sl_table_ops[], sl_catalog_ops[], sl_write_ops[], sl_read_ops[], sl_control_ops[],
    sl_call_ops[], sl_explain_ops[], sl_cache_ops[];

typedef struct sl_named_scanner {
    char *name;
    sl_scanner *scanner;
} sl_named_scanner;

/* What lasts from step to step. One step runs at a time, under `lock`. */
typedef struct sl_session {
    pthread_mutex_t lock;
    const sl_allocator *memory;
    SL_VECTOR(sl_named_scanner) scanners;
} sl_session;

void sl_session_close_scanners(sl_session *session);

/* What comes before and after each op: the step's `at`, and its answer's `error` and `cache`. */
void sl_answer_begin(sl_step_run *run);
void sl_answer_finish(sl_step_run *run, bool cache_survived);

/* Sets `count` and, unless the step is quiet, `results` in the answer. A NULL or empty result adds none. */
void sl_answer_add_result(sl_step_run *run, const sl_result *result);

/* Any text but a fraction's, which is written as short as it can be. For settings and attributes. */
const char *sl_as_setting(sl_step_run *run, const json_t *value, const char *what);

#endif
