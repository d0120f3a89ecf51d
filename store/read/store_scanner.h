/* Reads one family a row at a time: merges its sources, and takes the cells that the matcher wants. */
#ifndef STORE_READ_STORE_SCANNER_H
#define STORE_READ_STORE_SCANNER_H

#include "store/read/cursor.h"
#include "store/read/matcher.h"
#include "store/read/row_run.h"
#include "store/read/scanner_context.h"
#include "store/read/store_state.h"

/* It begins with a cursor, through which a region merges its families. Of the cursor's moves it has `reseek`
 * and `previous_row`; close it through the cursor too. */
typedef struct sl_store_scanner sl_store_scanner;

static inline sl_cursor *sl_store_scanner_cursor(sl_store_scanner *scanner)
{
    return (sl_cursor *)scanner;
}

/* `read` is copied. */
sl_status sl_store_scanner_open(sl_store *store, const sl_family_read *read, sl_store_scanner **out,
                                sl_error *err);

/* Reads these files, or with NULL the memstore, for a flush or a compaction. */
sl_status sl_store_scanner_open_rewrite(sl_store *store, const sl_store_files *files, sl_rewrite_rules rules,
                                        int64_t now, sl_store_scanner **out, sl_error *err);

/* Appends cells of the current row, as far as the context allows; there may be none. SL_END says that no more
 * will follow these. Their bytes stay valid until the scanner is lightened or shipped. */
sl_status sl_store_scanner_next(sl_store_scanner *scanner, sl_cells *out, sl_scanner_context *context,
                                sl_error *err);

/* Between two rows: passes a run of whole rows, which may be empty, and after which another row follows. */
sl_status sl_store_scanner_next_rows(sl_store_scanner *scanner, sl_row_run *run, sl_scanner_context *context,
                                     sl_error *err);

/* The cells so far are no longer needed. Frees what memory it can without changing any counter. */
sl_status sl_store_scanner_lighten(sl_store_scanner *scanner, sl_error *err);

/* The cells so far have left. This is when a long scan switches to streaming. */
sl_status sl_store_scanner_shipped(sl_store_scanner *scanner, sl_error *err);

/* For a scanner that HBase forgets to close: a compaction will leave its files' blocks in the cache. */
void sl_store_scanner_mark_leaked(const sl_store_scanner *scanner);

void sl_store_scanner_note_flush(sl_store_scanner *scanner, sl_store_file *file);

#endif
