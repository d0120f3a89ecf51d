/* Writes what is done to a server as a scenario with its answers: to a file as it happens, or into memory for
 * a test that may fail. A step is written as it came. Any other request arrives as an event, and is written
 * as the step that would make it.
 *
 * A replay is exact because the server is told the time in the same way on both runs: each step has the wall
 * clock's time under `at`, and while it runs the wall clock stands there. */
#ifndef SRC_DOORS_STEPS_RECORDER_H
#define SRC_DOORS_STEPS_RECORDER_H

#include <stdio.h>

#include "src/doors/steps/fields.h"

/* Restarts the server, as the replay will. `file` stays the caller's, and `name` is for messages. */
sl_status sl_recording_start(sl_server *server, FILE *file, const char *name, sl_error *err);

/* Adds the server's counters, and reports the first step that was lost. */
sl_status sl_recording_end(sl_server *server, sl_error *err);

/* Around each step. One without an answer was malformed, and is left out. */
typedef struct sl_recorder sl_recorder;
void sl_recorder_begin_step(sl_recorder *recorder, const json_t *step);
void sl_recorder_end_step(sl_recorder *recorder, const json_t *step, json_t *answer);

#endif
