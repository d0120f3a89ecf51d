/* The cursor over one store file. */
#ifndef STORE_FILE_CURSOR_H
#define STORE_FILE_CURSOR_H

#include "store/cursor.h"
#include "store/store_file.h"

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

/* The cells after the cursor's, in its row and block, that need no decision: each is a visible put in a
 * file without tags, and the newest version of its column. */
typedef struct sl_run {
    int64_t oldest_timestamp;
    size_t most_cells;
    int64_t most_bytes; /* bounds `bytes` and `heap_bytes` alike */

    size_t count;
    int64_t bytes, heap_bytes;
} sl_run;

/* Writes them to `out`, and counts them in `run`. If there are any, the cursor's next move must be `next`,
 * which goes past them. */
void sl_file_cursor_read_run(sl_cursor *cursor, sl_run *run, sl_cell *out);

#endif
