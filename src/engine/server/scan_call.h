/* HBase's Scan call, which opens, continues, renews or closes a scanner on one region. Every door scans with
 * it. */
#ifndef SRC_ENGINE_SERVER_SCAN_CALL_H
#define SRC_ENGINE_SERVER_SCAN_CALL_H

#include "src/engine/region/result.h"
#include "src/engine/server/region_server.h"
#include "store/hfile/block.h"

typedef struct sl_scan_request {
    uint64_t scanner_id; /* 0 to open one on the call's table, with the next five */
    sl_bytes region_start;
    uint64_t region_id; /* 0 for whichever region starts there */
    const sl_scan *scan;
    sl_filter_plan *filter; /* NULL to have the scan's filter planned */
    int64_t read_point;     /* from the first reply, when a scan is resumed; otherwise 0 */

    bool addressed; /* to this `server`, and not to whichever has the region or the scanner */
    int server;

    uint64_t client_scan;           /* the built-in client numbers its scans; 0 from any other */
    const sl_counts *client_counts; /* these two are the built-in client's too, for listeners; or NULL */
    bool *client_announces;
    const char *client;  /* who asks, for the list of scanners; NULL for this process */
    int64_t call_number; /* counted from 0 after opening; negative not to have it checked */
    int32_t results;     /* at most */
    int32_t rows;        /* the scan ends after so many complete rows; 0 or less for no limit */
    int64_t timeout_ms;  /* 0 for none */
    bool handles_partials, handles_heartbeats;
    bool renew, close;
    bool waits;      /* if a quota refuses it, the clock moves on by the wait, unless the lease would lapse */
    sl_buffer *tags; /* if not NULL, for sl_list_tags() of the reply's cells */
    /* Shortcut: the caller can read a whole row from its block, so any result that follows another whole row
     * may stay there. It then destroys the reply with the server's lock held. */
    bool borrows_blocks;
} sl_scan_request;

/* It can be used for one call after another, and keeps its memory. */
typedef struct sl_scan_reply {
    uint64_t scanner_id;
    int64_t read_point;
    int server;
    bool answered; /* not for a renewal, or a scanner that was closed already: then only the id is set */
    bool more_results, more_in_region, heartbeat;
    bool full; /* it has reached its limit on size */
    SL_VECTOR(sl_result) results;
    sl_cells cells;                 /* of all the results but runs */
    sl_buffer cell_block;           /* their bytes, unless they are borrowed */
    SL_VECTOR(sl_block *) borrowed; /* the blocks that the others lie in */
    sl_buffer cursor_row;           /* with a heartbeat, if the scan asked for it */
    /* Shortcut: results that only count (store/files/read_watcher.h), and the rows of runs after their first.
     */
    int64_t passed_rows, passed_weight;
    sl_counts counts; /* the server's part of the ScanMetrics, and what the call did to the cache */
} sl_scan_reply;

static inline int64_t sl_results_in(const sl_scan_reply *reply)
{
    return (int64_t)reply->results.count + reply->passed_rows;
}

/* `memory` must be the server's, which grows the reply. */
void sl_scan_reply_init(sl_scan_reply *reply, const sl_allocator *memory);
void sl_scan_reply_destroy(sl_scan_reply *reply);

/* Only the cache's counters in the reply mean anything after a failure. */
sl_status sl_call_scan(sl_call *call, const sl_scan_request *request, sl_scan_reply *reply, sl_error *err);

#endif
