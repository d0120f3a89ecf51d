/* Runs of whole rows, each within the blocks that the cursors are in. Call these between two rows of a
 * scanner whose family is the only one left. They move it past a run, which stops short of the scan's last
 * row and of every limit: those are left to the plain path. */
#ifndef STORE_SHORTCUTS_ROW_RUNS_H
#define STORE_SHORTCUTS_ROW_RUNS_H

#include "store/read/shortcuts.h"
#include "store/shortcuts/block_rows.h"

enum {
    SL_MOST_MERGED = 16, /* cursors */
    SL_LONGEST_MERGED_RUN = 256,
};

/* Most rows of a file consist of plain cells (see runs.h). A run of those, in either direction, is found and
 * weighed without decoding a cell. SL_END if there is none. */
sl_status sl_take_row_run(sl_store_scanner *scanner, int64_t most_rows, sl_scanner_context *context,
                          sl_row_run *run, sl_row_sums *sums, sl_error *err);

/* Passes the plain rows that the scanner's filter drops because of one column. */
void sl_drop_row_run(sl_store_scanner *scanner, sl_scanner_context *context);

typedef struct sl_merged_run {
    size_t rows, block_count;
    sl_block *blocks[SL_MOST_MERGED]; /* in which the cells lie */
    struct {
        size_t cells;
        int64_t weight_in_client;
    } row[SL_LONGEST_MERGED_RUN];
} sl_merged_run;

/* Going forwards, rows may also lie in several files, or have versions and markers. This appends their cells
 * to `out`. The run may be empty. */
void sl_take_merged_run(sl_store_scanner *scanner, int64_t most_rows, sl_scanner_context *context,
                        sl_merged_run *run, sl_cells *out);

#endif
