/* The cursor over one store file. */
#ifndef STORE_READ_FILE_CURSOR_H
#define STORE_READ_FILE_CURSOR_H

#include "store/read/cursor.h"
#include "store/read/plain_cells.h"
#include "store/read/plain_rows.h"

typedef struct sl_file_cursor_options {
    int64_t read_point;
    uint32_t rank;
    bool cache_blocks, streaming;
    /* The read does not want the empty qualifier, so it needs the start of a row only for its family markers.
     */
    bool skips_empty_qualifier;
} sl_file_cursor_options;

/* Reads nothing yet, and stands on no cell. */
sl_status sl_file_cursor_open(sl_store_file *file, sl_file_cursor_options options, sl_cursor **out,
                              sl_error *err);

sl_store_file *sl_file_cursor_file(const sl_cursor *cursor);

/* See sl_block_cursor_lighten(). */
void sl_file_cursor_lighten(sl_cursor *cursor);

/* Reads the plain cells that follow the cursor's in its row and block. If there are any, the cursor's next
 * move must be `next`, which goes past them. */
void sl_file_cursor_read_cells(sl_cursor *cursor, sl_plain_cells *cells);

/* Passes over the cells that follow the cursor's in its row and block, if they are known to be visible, and
 * says how many. If there are any, the cursor's next move must be `next`. */
size_t sl_file_cursor_pass_cells(sl_cursor *cursor);

/* On the first cell of a row: finds plain rows within its block, and moves to the row after them. */
sl_status sl_file_cursor_read_rows(sl_cursor *cursor, sl_plain_rows *rows, sl_error *err);

#endif
