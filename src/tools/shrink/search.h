/* The search for a smaller scenario: it tries one removal after another, and keeps those that leave the
 * failure. */
#ifndef SRC_TOOLS_SHRINK_SEARCH_H
#define SRC_TOOLS_SHRINK_SEARCH_H

#include "src/tools/shrink/failure.h"

typedef struct sl_search {
    sl_scenario scenario;
    sl_failure failure; /* unless there is a judge */

    /* Says whether the scenario, which has just run, is still of interest. NULL for `--check`'s failure. */
    bool (*judge)(void *context, const sl_scenario *scenario);
    void *context;

    bool stopped;  /* by the judge, the user, or the limit on work */
    bool timeless; /* it did not follow the wall clock, and must not come to */
    bool recorded; /* its steps came with times */
    long gains;
    int64_t patience; /* the work after which a large scenario's grounds are loosened */
    json_t *events;   /* those of shaking that the failure needs, or NULL */
} sl_search;

/* Runs the scenario as it stands, and says whether it is still of interest. */
bool sl_still_fails(sl_search *search);

/* After sl_still_fails(). It ends when no single change is left that keeps the failure. */
void sl_shrink(sl_search *search);

#endif
