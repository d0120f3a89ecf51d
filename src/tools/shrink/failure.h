/* What it means for a smaller scenario to fail `--check` in the same way. An expectation describes data that
 * shrinking removes, so it has to shrink too, and should not be left describing what nothing wrote. */
#ifndef SRC_TOOLS_SHRINK_FAILURE_H
#define SRC_TOOLS_SHRINK_FAILURE_H

#include "src/tools/shrink/scenario.h"

typedef enum sl_failure_kind {
    /* The expectation is met without some ops or options, such as shaking. So a run without them says what to
     * expect of any candidate, and everything may change. */
    SL_DISTURBED,
    /* The step should not have got an error. The error and its message stay. */
    SL_REFUSED,
    /* What one of the last two becomes if it stays large: the expectation moves with the answer. */
    SL_OFF_BY_AS_MUCH,

    /* The others have grounds, which stay. */

    /* Some cells are missing or surplus. Those stay so, with the steps that wrote them. */
    SL_WRONG_CELLS,
    /* A read's counter is too high. Its results stay, and less data must still cost more than was expected.
     */
    SL_TOO_COSTLY,
    /* Nothing says which rows are to blame. The answer stays, and all that was written in the read's range.
     */
    SL_WRONG_ANSWER,
} sl_failure_kind;

/* How much of the grounds a search has had to give up. */
typedef enum sl_looseness {
    SL_STRICT,
    SL_LOOSER,  /* only the first disputed row counts, wherever it stands among the results */
    SL_LOOSEST, /* the read may change too, and only a write of a missing value stays */
} sl_looseness;

/* The failing step is the scenario's last. */
typedef struct sl_failure {
    sl_failure_kind kind;
    json_t *expected, *got; /* of the smallest scenario so far; the first may be NULL */
    int64_t results;        /* that its read has given in all */
    sl_looseness looseness;
    sl_words calm;         /* for SL_DISTURBED, those ops and options */
    bool of_a_client;      /* it is a shaken test's, whose own code went wrong */
    bool by_reply;         /* and all that this code can have noticed is where a reply ended */
    long suspects;         /* how many of its scans shaking has changed */
    bool surplus, missing; /* whether there are such cells */
    bool swapped;          /* both, and in one row */
    bool came_earlier;     /* a missing one is in an earlier answer of the scanner */
    json_t *disputed;      /* for SL_WRONG_CELLS, {row: {column: true}} */
    bool whole_rows;       /* a disputed row's other columns could matter too */
    bool by_position;      /* which cells are due depends on those before them, so all are disputed */
    bool any_table;        /* a snapshot may have brought its cells from another table */
    bool expires;          /* the time of the read matters */
} sl_failure;

static inline bool sl_has_grounds(const sl_failure *failure)
{
    return failure->kind >= SL_WRONG_CELLS;
}

/* After the first run: finds the first step that fails, drops those after it, and takes every `expect` out.
 * Of a shaken test it is the read that shaking changed. Returns why there is none, or else NULL. */
const char *sl_find_failure(sl_failure *failure, sl_scenario *scenario);

/* Runs the scenario. If it fails in the same way, `expected` and `got` become its own. */
bool sl_fails_alike(sl_failure *failure, sl_scenario *scenario);

/* For a scenario that stays large: gives up some of the grounds. False if none are left. */
bool sl_loosen(sl_failure *failure);

/* After such a run: gives an `expect` to the failing step, and to the others that get an error. */
void sl_restore_expectations(const sl_failure *failure, const sl_scenario *scenario);

/* The step that says what the failing one reads: itself, or its scanner's opening. */
const json_t *sl_failing_read(const sl_scenario *scenario);

#endif
