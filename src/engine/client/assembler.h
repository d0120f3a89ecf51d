/* Turns the pieces of rows that replies bring into the results that the scan asked for: whole rows, batches,
 * or the pieces as they come. These are the Java client's three kinds of ScanResultCache. It also counts
 * complete rows for the limit, exactly as they do. */
#ifndef SRC_ENGINE_CLIENT_ASSEMBLER_H
#define SRC_ENGINE_CLIENT_ASSEMBLER_H

#include "src/engine/server/scan_call.h"

typedef struct sl_assembler {
    bool allow_partial;
    size_t batch; /* 0 for none */

    SL_VECTOR(sl_result) ready;
    int64_t complete_rows;
    sl_cells pending; /* of one row; they point into replies, which must stay */
    sl_arena joined;  /* the cells of ready results that came in pieces */

    /* The last cell handed out, so that a scan that resumes in its row repeats nothing. */
    bool has_last, last_was_partial;
    sl_cell last;
    sl_buffer last_storage, spare_storage;
} sl_assembler;

void sl_assembler_init(sl_assembler *assembler, const sl_allocator *memory, const sl_scan *scan);
void sl_assembler_destroy(sl_assembler *assembler);

/* Appends to `ready`. Those results may point into the reply. */
sl_status sl_assembler_add(sl_assembler *assembler, const sl_scan_reply *reply, sl_error *err);

void sl_assembler_clear_ready(sl_assembler *assembler);

#endif
