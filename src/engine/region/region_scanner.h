/* Reads a region's rows across its families, as they stood when it was opened: HBase's RegionScannerImpl. It
 * merges a store scanner for each family. This file opens and closes them, and next_row.c reads a row. */
#ifndef SRC_ENGINE_REGION_REGION_SCANNER_H
#define SRC_ENGINE_REGION_REGION_SCANNER_H

#include "src/engine/region/region.h"
#include "src/engine/region/scan.h"
#include "store/read/store_scanner.h"

/* Some of the region's families, read as one. */
typedef struct sl_families {
    sl_cursors scanners; /* store scanners, owned */
    sl_merge merge;
} sl_families;

typedef struct sl_region_scanner {
    sl_region *region;
    const sl_read *read;
    sl_scan *sorted_scan; /* a copy, if the scan's own columns are not in order */
    int64_t read_point;
    sl_filter_context filter_context;
    sl_filter *filter;
    /* HBase's storeHeap and joinedHeap. The filter decides on a row by the essential families. If the scan
     * loads families on demand, the others are read only for the rows that pass. */
    sl_families essential, on_demand;
    bool in_on_demand; /* a limit stopped the last result inside those others */
    sl_kept_bytes row;
    sl_read_listener *listener;
} sl_region_scanner;

/* All that it points to outlives the scanner. */
typedef struct sl_region_read {
    const sl_scan *scan; /* for its columns and time ranges */
    const sl_read *read;
    const sl_filter_plan *filter; /* may be NULL */
    /* 0 for the region's own. A resumed scan brings its old one, even if that is of another region: quirks
     * "resume-carries-read-point-to-next-region" and "merge-in-mid-scan-loses-rows". */
    int64_t read_point;
    int64_t now;
    sl_read_listener *listener; /* may be NULL */
} sl_region_read;

sl_status sl_region_scanner_open(sl_region *region, sl_region_read read, sl_region_scanner **out,
                                 sl_error *err);

/* Accepts NULL. */
void sl_region_scanner_close(sl_region_scanner *scanner);

/* Appends one result's cells: a row, as much of one as the limits allow, or none. SL_END says that no more
 * will follow these. Their bytes stay valid until the scanner is shipped, or with the context's `release_at`
 * until its next move. After a failure it can only be closed. */
sl_status sl_region_scanner_next(sl_region_scanner *scanner, sl_cells *out, sl_scanner_context *context,
                                 sl_error *err);

/* HBase's shipped(): the reply has left, and nothing points into its blocks any more. */
sl_status sl_region_scanner_shipped(sl_region_scanner *scanner, sl_error *err);

/* Whether the filter has ended the whole scan, and not just this region's part. */
bool sl_region_scanner_filter_is_done(const sl_region_scanner *scanner);

/* The row that it would read from next, until it moves; empty if none is left in its range. */
sl_bytes sl_region_scanner_row_ahead(const sl_region_scanner *scanner);

/* One row, read whole. The cells last until it is released, which is due also after a failure. */
typedef struct sl_row {
    sl_read read;
    sl_region_scanner *scanner;
    sl_block *block; /* Shortcut: in place of the scanner, where the cells lie */
    sl_cells cells;
    sl_scanner_context spent;
} sl_row;

/* `read.read` is not used. */
sl_status sl_region_read_row(sl_region *region, sl_bytes key, sl_region_read read, sl_row *row,
                             sl_error *err);

static inline sl_status sl_region_get(sl_region *region, sl_bytes key, const sl_scan *scan,
                                      const sl_filter_plan *filter, int64_t now, sl_row *row, sl_error *err)
{
    return sl_region_read_row(region, key, (sl_region_read){.scan = scan, .filter = filter, .now = now}, row,
                              err);
}

void sl_row_release(const sl_region *region, sl_row *row);

#endif
