/* The ops that a step can name. Each reads its fields, does nothing if they are wrong, and fills in the
 * answer. */
#ifndef SRC_DOORS_STEPS_OPS_H
#define SRC_DOORS_STEPS_OPS_H

#include <pthread.h>

#include "src/doors/steps/fields.h"

typedef struct sl_op {
    const char *name;
    const char *fields; /* those that it may have, with spaces between; "table" among them is required */
    /* An op has `run`, or `view`, or else is one request of this `kind`. */
    void (*run)(sl_step_run *run);
    void (*view)(sl_step_run *run, const sl_view *view); /* of its table, if it names one */
    sl_request_kind kind;
    void (*read)(sl_step_run *run, sl_request *request); /* NULL if the request needs only the table */
} sl_op;

/* Each list ends with a nameless op. */
extern const sl_op sl_table_ops[], sl_catalog_ops[], sl_write_ops[], sl_read_ops[], sl_control_ops[],
    sl_call_ops[], sl_explain_ops[], sl_cache_ops[], sl_server_ops[], sl_inspect_ops[], sl_snapshot_ops[],
    sl_operator_ops[], sl_shake_ops[], sl_record_ops[];

/* What lasts from step to step. One step runs at a time, under `lock`. */
typedef struct sl_session {
    sl_listener listener;
    pthread_mutex_t lock;
    sl_map scanners;              /* by name */
    struct sl_recorder *recorder; /* NULL unless it is recording */
} sl_session;

/* The server's, made on first need. */
sl_status sl_session_of(sl_server *server, sl_session **out, sl_error *err);

void sl_session_close_scanners(sl_session *session);

/* Unless the step has failed, runs the request, puts its outcome in the answer, and frees its result. */
void sl_step_execute(sl_step_run *run, sl_request *request);

/* Sets the answer's `error`, and its `cache` from what has changed. */
void sl_answer_finish(sl_step_run *run, const sl_counts *change);

/* The step's `server`, or SL_ANY_SERVER without one. The second fails the step if there is no such server. */
int sl_server_field(sl_step_run *run);
int sl_existing_server_field(sl_step_run *run, const sl_view *view);

/* What the ops on snapshots read, for a recording. */
void sl_write_snapshot_fields(sl_step_run *run, json_t *step, const sl_snapshot_request *request);

/* As in a `switch` step. */
extern const sl_names sl_switch_names;

/* Sets `count` and, unless the step is quiet, `results` in the answer. A NULL or empty result adds none. */
void sl_answer_add_result(sl_step_run *run, const sl_result *result);

/* As sl_as_text(), but it also takes a fraction such as 0.25. For settings and attributes. */
const char *sl_as_setting(sl_step_run *run, const json_t *value, const char *what);

#endif
