/* Finds and weighs whole rows of plain cells (see plain_cells.h) by their block's survey. */
#ifndef STORE_READ_PLAIN_ROWS_H
#define STORE_READ_PLAIN_ROWS_H

#include "store/read/block_cursor.h"
#include "store/read/row_run.h"

typedef struct sl_plain_rows {
    sl_row_run *run;
    int64_t most_bytes; /* the sum of `bytes`, `heap_bytes` and `first_cell_bytes` stays below it */
    int64_t oldest_timestamp, read_point;
    bool reversed;
    const sl_bytes *bound; /* if set, neither these rows nor the one after them reach it */

    int64_t cells, bytes, heap_bytes;
    int64_t first_cell_bytes; /* of each row's successor, which a scanner sees twice */
    /* The row after the last begins with a visible cell at this index. Reversed, the index is above 0. */
    uint32_t next;
} sl_plain_rows;

/* From the cursor's cell on, which begins a row. Finds none if any cell of the block is too new or has
 * expired. */
void sl_find_plain_rows(const sl_block_cursor *cursor, sl_plain_rows *rows);

#endif
