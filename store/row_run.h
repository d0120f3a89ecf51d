/* A shortcut through the rows that need no decision. Each layer from the Scan call down narrows the run so
 * that none of its own rules can apply within it, and afterwards leaves every count as reading those rows one
 * by one would. */
#ifndef STORE_ROW_RUN_H
#define STORE_ROW_RUN_H

#include "store/hfile/block.h"

enum {
    SL_LONGEST_ROW_RUN = 64, /* its cells are packed while they are still in the processor's cache */
};

typedef struct sl_row_run {
    size_t most_rows; /* up to SL_LONGEST_ROW_RUN */

    size_t rows;
    sl_block *block; /* that holds them, if there are any */
    uint32_t cells_in_row[SL_LONGEST_ROW_RUN];
} sl_row_run;

#endif
