/* A file's lines as Hadoop reads them: gzip is undone, a byte-order mark dropped, and LF, CRLF or CR ends a
 * line. */
#ifndef SRC_TOOLS_IMPORT_LINES_H
#define SRC_TOOLS_IMPORT_LINES_H

#include <zlib.h>

#include "store/base/buffer.h"

typedef struct sl_lines {
    gzFile file;
    sl_buffer held;
    size_t next; /* in `held` */
    bool drained;

    /* The current line, valid until the next. Its line end, of `end_size` bytes, follows `text`. */
    sl_bytes text;
    size_t end_size;
    int64_t number, offset;
} sl_lines;

/* "-" is standard input. Refuses what is plainly not text. Close it also after a failure. */
sl_status sl_lines_open(sl_lines *lines, const char *path, sl_error *err);
void sl_lines_close(sl_lines *lines);

/* SL_OK, SL_END or a failure. */
sl_status sl_lines_next(sl_lines *lines, sl_error *err);

#endif
