/* Fills one reply with results from a region scanner: the loop of HBase's RSRpcServices.scan(). The reply
 * ends at its number of results, its size limit or its time limit. Each result is copied into the reply's
 * cell block. */
#ifndef SRC_ENGINE_SERVER_SCAN_RESULTS_H
#define SRC_ENGINE_SERVER_SCAN_RESULTS_H

#include "src/engine/server/scan_cuts.h"

/* A reply that is being filled. */
typedef struct sl_reading {
    const sl_scan_request *request;
    sl_lease *lease;
    sl_cut *cut;
    sl_scan_reply *reply;
    sl_scanner_context context;
    int64_t complete_rows;                             /* towards the scan's limit */
    int64_t borrowed_cell_bytes, borrowed_block_bytes; /* Shortcut */
} sl_reading;

/* Copies the reply's cells from `first` on into its cell block, where they take `size` bytes. Returns what
 * they weigh in a client, or -1 when memory has run out. */
int64_t sl_pack_reply(sl_scan_reply *reply, size_t first, size_t size);

/* Fills an empty reply, whose cells then lie in its own cell block or in blocks that it has borrowed.
 * `ms_per_cell` is a slow scan's, and `cut` a listener's. */
sl_status sl_read_reply(sl_call *call, const sl_scan_request *request, sl_lease *lease, int64_t ms_per_cell,
                        sl_cut *cut, sl_scan_reply *reply, sl_error *err);

#endif
