/* Who is scanning, and who has been. HBase knows only scanners on regions; a record follows a user's scan
 * from one of them to the next. All of it is guarded by the server's lock. */
#ifndef SRC_OBSERVE_HISTORY_H
#define SRC_OBSERVE_HISTORY_H

#include "src/engine/server/catalog.h"
#include "src/observe/shake.h"

typedef struct sl_scan_record {
    sl_arena arena;
    size_t leases;
    bool held;   /* by a scanner of the built-in client */
    bool listed; /* it is freed when none of these three is left */

    /* As its first call asked. `number` is 0 until then. */
    uint64_t number;
    int64_t started;
    sl_bytes client, table, id;
    sl_read read;
    json_t *warnings; /* NULL for none */

    sl_counts counts;
    sl_status status;                   /* of its last call */
    struct sl_explanation *explanation; /* NULL unless it is explained */
    sl_shaken_scan shaken;

    /* What a remote client's next opening is recognised by. */
    bool over, awaits_start, lost_scanner;
    sl_buffer awaited_start;
    int64_t read_point;
    uint64_t scanner_id;
} sl_scan_record;

/* It starts as zeros. */
typedef struct sl_history {
    SL_VECTOR(sl_scan_record *) scans; /* oldest first */
    uint64_t last_number, forgotten;
    json_t *warnings; /* the distinct ones, also of forgotten scans; NULL for none */
    bool explains_all;
    bool has_threshold;
    int64_t threshold;
} sl_history;

/* For the built-in client, which needs no recognising. NULL when memory has run out. */
sl_scan_record *sl_scan_record_hold(const sl_allocator *memory);

/* Both accept NULL. */
void sl_scan_record_let_go(sl_scan_record *record);
void sl_scan_record_end_lease(sl_scan_record *record);

static inline bool sl_scan_record_is_open(const sl_scan_record *record)
{
    return record->leases > 0 || (record->held && !record->over);
}

/* For a call that opens a scanner on the call's table: the scan that it goes on with, or a new one. */
sl_status sl_history_enter(const struct sl_call *call, const struct sl_scan_request *request,
                           sl_scan_record **out, sl_error *err);

/* The scan whose latest scanner this was, or NULL. */
sl_scan_record *sl_history_find(const sl_history *history, uint64_t scanner_id);

/* The scan's scanner has sent its last reply, and the scan may go on in the next region. */
sl_status sl_scan_record_leave_region(sl_scan_record *record, const sl_region *region, bool more_results,
                                      sl_error *err);

/* Whether the scan's range ends in this region, or at its edge. */
bool sl_scan_record_ends_in(const sl_scan_record *record, const sl_region *region);

/* Books a call that has ended so. */
void sl_scan_record_add_call(sl_scan_record *record, const struct sl_scan_request *request,
                             const sl_counts *counts, sl_status status);

void sl_history_forget_finished(sl_history *history);

/* Makes it zeros again. No lease may be left. */
void sl_history_clear(sl_history *history, const sl_allocator *memory);

#endif
