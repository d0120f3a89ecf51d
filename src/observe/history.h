/* Who is scanning, and who has been. HBase knows only scanners on regions; a record follows a user's scan
 * from one of them to the next. Read it under a view. */
#ifndef SRC_OBSERVE_HISTORY_H
#define SRC_OBSERVE_HISTORY_H

#include "src/observe/shake.h"
#include "src/observe/warnings.h"

typedef struct sl_scan_record {
    sl_arena arena;
    size_t leases;
    uint64_t client_scan; /* while a scanner of the built-in client holds it, or else 0 */
    bool listed;          /* it is freed when none of these three is left */

    /* As its first call asked. `number` is 0 until then. */
    uint64_t number;
    int64_t started;
    sl_bytes client, table, id;
    sl_read read;
    sl_cache_load load;
    json_t *warnings; /* NULL for none. Those on the cache may come later. */

    sl_counts counts;
    sl_status status;                   /* of its last call */
    struct sl_explanation *explanation; /* NULL unless it is explained */
    struct sl_trace *trace;             /* NULL unless it is watched */
    sl_shaken_scan shaken;
    sl_shaken_lease shaken_lease; /* of its latest scanner */
    sl_buffer shaken_key;         /* holds the place in `shaken` */

    /* What a remote client's next opening is recognised by. */
    bool over, awaits_start, lost_scanner;
    sl_buffer awaited_start;
    int64_t read_point;
    uint64_t scanner_id;
    uint64_t options; /* a hash of its columns, its filter and the like */
} sl_scan_record;

typedef struct sl_history {
    sl_listener listener;
    sl_map by_scanner, by_client_scan;
    sl_scan_record *current;           /* of the Scan call under way, or NULL */
    SL_VECTOR(sl_scan_record *) scans; /* oldest first */
    size_t open_when_pruned;
    uint64_t last_number, forgotten;
    json_t *warnings; /* the distinct ones, also of forgotten scans; NULL for none */
    uint64_t warnings_given;
    bool explains_all;
    bool has_threshold;
    int64_t threshold;
} sl_history;

/* False when memory has run out. */
bool sl_history_add(const sl_view *view);
sl_history *sl_history_of(const sl_view *view);

static inline bool sl_scan_record_is_open(const sl_scan_record *record)
{
    return record->leases > 0 || (record->client_scan != 0 && !record->over);
}

/* The scan that has this scanner, or whose latest it was; or NULL. */
sl_scan_record *sl_history_find(const sl_history *history, uint64_t scanner_id);

/* Whether the scan's range ends in this region, or at its edge. */
bool sl_scan_record_ends_in(const sl_scan_record *record, const sl_region *region);

/* Adds a warning to a scan, unless it has one of that name. False when memory has run out. */
bool sl_history_warn(sl_history *history, sl_scan_record *record, const char *name, const char *format, ...)
    SL_PRINTF(4, 5);

void sl_history_forget_finished(sl_history *history);

#endif
