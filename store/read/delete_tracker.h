/* The delete markers seen so far in one row of one family: HBase's ScanDeleteTracker. A delete removes
 * nothing. It writes a marker, which sorts before the cells that it hides, so a scanner always meets it
 * first. */
#ifndef STORE_READ_DELETE_TRACKER_H
#define STORE_READ_DELETE_TRACKER_H

#include "store/base/cell.h"
#include "store/base/kept_bytes.h"
#include "store/base/vector.h"

/* Starts out zeroed but for `qualifier.storage.memory`. */
typedef struct sl_delete_tracker {
    bool any;
    bool has_family_marker; /* a DeleteFamily, which hides all up to `family_timestamp` */
    int64_t family_timestamp;
    SL_VECTOR(int64_t) family_versions; /* of DeleteFamilyVersion markers, descending */
    uint8_t column_marker;              /* the type of the last Delete or DeleteColumn, or 0 */
    int64_t column_timestamp;
    sl_kept_bytes qualifier;
} sl_delete_tracker;

typedef enum sl_hidden {
    SL_VISIBLE,
    SL_VERSION_HIDDEN,
    SL_COLUMN_HIDDEN, /* this version and all older ones */
    SL_BEFORE_MARKER, /* the cell has come out of order */
} sl_hidden;

static inline void sl_deletes_reset(sl_delete_tracker *deletes)
{
    deletes->any = deletes->has_family_marker = false;
    deletes->family_versions.count = 0;
    deletes->column_marker = 0;
    deletes->qualifier.bytes.size = 0;
}

/* False when memory has run out. */
bool sl_deletes_add(sl_delete_tracker *deletes, const sl_cell *marker);

sl_hidden sl_deletes_check(sl_delete_tracker *deletes, const sl_cell *cell);

#endif
