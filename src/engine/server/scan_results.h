/* Fills one reply with results from a region scanner: the loop of HBase's RSRpcServices.scan(). The reply
 * ends at its number of results, its size limit or its time limit. Each result is copied into the reply's
 * cell block. */
#ifndef SRC_ENGINE_SERVER_SCAN_RESULTS_H
#define SRC_ENGINE_SERVER_SCAN_RESULTS_H

#include "src/engine/server/faults.h"
#include "src/engine/server/scan_cuts.h"

/* A Scan call under way, and the reply that it fills. */
typedef struct sl_reading {
    sl_call *call;
    const sl_scan_request *request;
    sl_scan_reply *reply;
    sl_lease *lease; /* it may end on the way */
    sl_due_faults due;
    sl_cut cut;       /* a listener's */
    bool cut_is_due;  /* the reply ends after this result */
    sl_result *spent; /* what a cut kept out of the previous reply */
    sl_scanner_context context;
    int64_t complete_rows;                             /* towards the scan's limit */
    int64_t borrowed_cell_bytes, borrowed_block_bytes; /* Shortcut */
} sl_reading;

/* Copies the reply's cells from `first` on into its cell block, where they take `size` bytes. Returns what
 * they weigh in a client, or -1 when memory has run out. */
int64_t sl_pack_reply(sl_scan_reply *reply, size_t first, size_t size);

/* Fills an empty reply, whose cells then lie in its own cell block or in blocks that it has borrowed. */
sl_status sl_read_reply(sl_reading *self, sl_error *err);

/* As sl_region_scanner_next() into the reply's cells, but it heeds the cut. In scan_cuts.c. */
sl_status sl_next_with_cut(sl_reading *self, sl_error *err);

#define SL_ANNOUNCE_SCAN(self, kind, ...)                                                            \
    sl_announce((self)->call->setup->listeners, kind, .call = (self)->call, .scan = (self)->request, \
                __VA_ARGS__)

#endif
