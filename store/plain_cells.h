/* Reads, straight from a data block, the cells that need no decision: each is a visible put that has not
 * expired, and the first version of its column. The block has no tags, and its file is not bulk-loaded. */
#ifndef STORE_PLAIN_CELLS_H
#define STORE_PLAIN_CELLS_H

#include "store/block_cursor.h"
#include "store/row_run.h"

typedef struct sl_plain_cells {
    sl_cell *out;
    size_t most_cells;
    int64_t most_bytes; /* the sum of `bytes` and `heap_bytes` stays below it */
    int64_t oldest_timestamp, read_point;

    size_t count;
    int64_t bytes, heap_bytes;
} sl_plain_cells;

/* Those that follow the cursor's cell in its row. */
void sl_read_plain_cells(const sl_block_cursor *cursor, sl_plain_cells *cells);

/* Whole rows of them, from the cursor's cell on, which begins a row. */
typedef struct sl_plain_rows {
    sl_plain_cells cells;
    sl_row_run *run;
    bool reversed;
    const sl_bytes *bound; /* if set, neither these rows nor the one after them reach it */

    /* The row after the last begins with a visible cell at this index. Reversed, the index is above 0. */
    uint32_t next;
    int64_t first_cell_bytes; /* of each row's successor */
} sl_plain_rows;

void sl_read_plain_rows(const sl_block_cursor *cursor, sl_plain_rows *rows);

#endif
