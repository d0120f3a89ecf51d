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

#endif
