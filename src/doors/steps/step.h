/* Scenario steps: the control language that every door shares. A step is a JSON object, and so is its answer.
 */
#ifndef SRC_DOORS_STEPS_STEP_H
#define SRC_DOORS_STEPS_STEP_H

#include <jansson.h>

#include "src/scanlab.h"

enum {
    SL_MAX_STEP_SIZE = 128 * 1024 * 1024,
};

/* A line without the byte-order mark that Windows puts first. Empty if it is blank. */
sl_bytes sl_step_line(sl_bytes line);

/* Anything but one JSON object is SL_BAD_STEP. */
sl_status sl_parse_step(sl_bytes text, json_t **out, sl_error *err);

/* Whether its op is among these, in either case. They have spaces between. */
bool sl_is_op(const json_t *step, const char *ops);

/* Gives each number, flag and text of a step its own type in JSON. The step means what it did. */
sl_status sl_spell_plainly(json_t *step, sl_error *err);

/* *answer is the caller's. It is NULL only with SL_BAD_STEP or SL_NO_MEMORY; any other failure is in it too.
 */
sl_status sl_run_step(sl_server *server, const json_t *step, json_t **answer, sl_error *err);

/* {"error", "message"}; NULL when memory has run out. */
json_t *sl_failure_answer(const sl_error *failure);

/* Like json_equal(), but a whole number may be expected as a step may give it: as 5, 5.0 or "5". */
bool sl_says_the_same(const json_t *expected, const json_t *got);

/* What in the answer differs from what was expected, as [[key, expected, got]...]; NULL when memory has run
 * out. A counter that is left out is zero, and null matches anything. */
json_t *sl_answer_differences(const json_t *expected, const json_t *answer);

#endif
