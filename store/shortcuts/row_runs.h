/* Most rows of a file consist of plain cells (see runs.h). A run of such rows, in either direction within one
 * block, is found and weighed without decoding a cell, and handed to the Scan call as places in that block.
 */
#ifndef STORE_SHORTCUTS_ROW_RUNS_H
#define STORE_SHORTCUTS_ROW_RUNS_H

#include "store/read/shortcuts.h"

enum {
    SL_LONGEST_ROW_RUN = 64, /* its cells are packed while they are still in the processor's cache */
};

/* Cells of a block that have not been decoded yet. They have no tags, and share their row and family. */
typedef struct sl_block_row {
    uint32_t first, count;
    int64_t weight_in_client;
} sl_block_row;

typedef struct sl_row_run {
    size_t most_rows; /* set by the caller, up to SL_LONGEST_ROW_RUN */

    size_t rows;
    sl_block *block; /* that holds them, if there are any */
    sl_block_row row[SL_LONGEST_ROW_RUN];
} sl_row_run;

/* Call it between two rows. It moves the scanner past a run, which may be empty. The run stops short of the
 * scan's last row and of every limit, which are left to the plain path. */
sl_status sl_take_row_run(sl_store_scanner *scanner, sl_row_run *run, sl_scanner_context *context,
                          sl_error *err);

/* Decodes such a row for a client, which gets no sequence ids. It needs no lock while the block is retained.
 */
void sl_read_block_row(const sl_block *block, size_t first, size_t count, bool reversed, sl_cell *out);

#endif
