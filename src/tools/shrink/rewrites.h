/* Changes to many lines at once, which say the same in steps that shrink better or that real HBase can take.
 * Each needs the answers of a run. None is known to keep the failure, so the caller runs the result. */
#ifndef SRC_TOOLS_SHRINK_REWRITES_H
#define SRC_TOOLS_SHRINK_REWRITES_H

#include "src/tools/shrink/scenario.h"

typedef enum sl_shaken_reads {
    SL_THE_FAILING_READ,
    SL_EACH_READ,
    SL_EACH_AS_THE_CLIENTS, /* and each scan's calls become the steps of the client that made them */
} sl_shaken_reads;

/* Replaces the last seed by a `shake` before those scans that it disturbed, with that scan's list. False if
 * nothing was disturbed. */
bool sl_shake_each_read(sl_scenario *scenario, sl_shaken_reads which);

/* After that: the last disturbed scan takes only what its first reply brings, as an asynchronous client does.
 */
bool sl_read_one_reply(sl_scenario *scenario);

/* Replaces the `shake` at this line by plain steps, which come after so many of its scan's results; and with
 * `cuts`, by a limit that ends a reply after every cell. Adds their names to `calm`. False if it cannot. */
bool sl_use_plain_steps(sl_scenario *scenario, size_t at, json_int_t results, bool cuts, sl_words *calm);

/* The failing step takes all of its scanner's results at once. False if it does already. */
bool sl_read_at_once(sl_scenario *scenario);

/* Makes one step of the advances that follow each other. False if there are none. */
bool sl_join_clock_steps(sl_scenario *scenario);

/* Writes each put's and delete's time into it, so that the clock can go. False if none lacked one. */
bool sl_pin_timestamps(sl_scenario *scenario);

#endif
