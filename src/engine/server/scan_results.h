/* Reading one reply's worth of results from a scanner. */
#ifndef SRC_ENGINE_SERVER_SCAN_RESULTS_H
#define SRC_ENGINE_SERVER_SCAN_RESULTS_H

#include "src/engine/server/scan_cuts.h"

/* Fills an empty reply, whose cells then lie in its own cell block or in blocks that it has borrowed.
 * `ms_per_cell` is a slow scan's, and `cut` a listener's. */
sl_status sl_read_reply(sl_call *call, const sl_scan_request *request, sl_lease *lease, int64_t ms_per_cell,
                        sl_cut *cut, sl_scan_reply *reply, sl_error *err);

#endif
