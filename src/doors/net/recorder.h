/* Writing what comes through the doors as a scenario with its answers.
 *
 * A replay is exact because the server is told the time in the same way on both runs: each step has the wall
 * clock's time under `at`, and between steps the wall clock stands still. */
#ifndef SRC_DOORS_NET_RECORDER_H
#define SRC_DOORS_NET_RECORDER_H

#include "src/doors/net/site.h"
#include "src/doors/steps/ops.h"

/* While the doors are held. It restarts the server, as the replay will. */
sl_status sl_recording_start(sl_site *site, const char *path, sl_error *err);

/* After the doors are shut. It adds the server's counters, and reports the first step that was lost. */
sl_status sl_recording_end(sl_site *site, sl_error *err);

/* A call is written up as a step by filling in `step` before it is made, and `run.answer` after. */
typedef struct sl_entry {
    json_t *step;
    sl_step_run run;
} sl_entry;

/* NULL if nothing is being recorded. `table` may be NULL. */
sl_entry *sl_entry_begin(sl_site *site, const char *op, const char *table);

/* Sets the entry's `scanner` to this one's name, which after its `last` step is free for another. */
void sl_entry_name_scanner(sl_site *site, const sl_scanner *scanner, bool last);

/* Returns `status`, and hands on its message, which is `failure`'s. */
sl_status sl_entry_end(sl_site *site, sl_status status, const sl_error *failure, sl_error *err);

/* For a step that is run as such: before and after. A step without an answer was malformed, and is left out.
 */
void sl_record_before_step(sl_site *site, json_t *step);
void sl_record_step(sl_site *site, json_t *step, json_t *answer);

#endif
