/* A shortcut through the rows that need no decision. Each layer from the Scan call down narrows the run so
 * that none of its own rules can apply within it, and afterwards leaves every count as reading those rows one
 * by one would. */
#ifndef STORE_READ_ROW_RUN_H
#define STORE_READ_ROW_RUN_H

#include "store/hfile/block.h"

enum {
    SL_LONGEST_ROW_RUN = 64, /* its cells are packed while they are still in the processor's cache */
};

/* Cells of a block that have not been read yet. They have no tags, and share their row and family. */
typedef struct sl_block_row {
    uint32_t first, count;
    int64_t weight_in_client;
} sl_block_row;

typedef struct sl_row_run {
    size_t most_rows; /* up to SL_LONGEST_ROW_RUN */

    size_t rows;
    sl_block *block; /* that holds them, if there are any */
    sl_block_row row[SL_LONGEST_ROW_RUN];
} sl_row_run;

/* Reads such a row for a client, which gets no sequence ids. It needs no lock while the block is retained. */
void sl_read_block_row(const sl_block *block, size_t first, size_t count, bool reversed, sl_cell *out);

#endif
