/* Faster ways to do what the plain read path does. None changes a result or a counter; HBase has none of
 * them. The plain path calls them through a table (store/read/shortcuts.h), and works as well without it.
 *
 *   file_bounds.c   finds the files that can hold a read's rows by a binary search
 *   key_samples.c   narrows a search among the keys of a block
 *   cell_runs.c     includes or skips the rest of a row without asking the matcher
 *   row_runs.c      passes whole rows to the Scan call undecoded, or drops them for a filter
 *   merged_runs.c   puts whole rows together from several files or versions
 *   block_rows.c    tells those two where a block's rows begin
 *   plain_get.c     answers a get from one cached block, without opening a scanner
 *
 * The Scan call's own are in src/engine/server/reply_shortcuts.c. */
#ifndef STORE_SHORTCUTS_SHORTCUTS_H
#define STORE_SHORTCUTS_SHORTCUTS_H

#include "store/read/shortcuts.h"

extern const sl_shortcuts sl_all_shortcuts;

/* After the store's files have changed, from index `from` on. */
void sl_update_file_bounds(const sl_store_files *files, size_t from);

/* Has the processor fetch what a seek to this row will need of the file, while the bloom filter is asked. */
void sl_expect_row(const sl_store_file *file, sl_bytes row);

/* The members of the table. */
sl_range sl_narrow_files(sl_store_context *context, const sl_store_files *files, const sl_read *read);
sl_range sl_narrow_keys(sl_store_file *file, sl_block *block, size_t count, sl_bytes row);
bool sl_allows_runs(const sl_family *family, const sl_family_read *read);
void sl_include_cells(sl_store_scanner *scanner, sl_cells *out, sl_scanner_context *context);
void sl_pass_cells(sl_store_scanner *scanner);

#endif
