/* Faster ways to fill a reply. Like the store's (store/shortcuts/shortcuts.h), and under the same switch,
 * they change no result and no counter.
 *
 * - Runs of rows become results without passing through the region scanner.
 * - For the built-in client their cells are not even copied: the reply borrows their blocks.
 * - Blocks whose cells have been copied are released before the reply is shipped. */
#ifndef SRC_ENGINE_SERVER_REPLY_SHORTCUTS_H
#define SRC_ENGINE_SERVER_REPLY_SHORTCUTS_H

#include "src/engine/server/scan_results.h"

/* A first value for the scanner context's `release_at`. */
static inline int64_t sl_first_early_release(const sl_lease *lease)
{
    return lease->region->host->stores.shortcuts ? 256 * 1024 : 0;
}

/* Whether the last result ended its row, and only one family is left, which is reading a file. */
static inline bool sl_row_runs_may_follow(const sl_reading *self)
{
    const sl_merge *families = &self->lease->scanner->essential.merge;
    const sl_store_scanner *store = (const sl_store_scanner *)families->front;
    return store && store->takes_runs && !store->read.filter && families->waiting.count == 0 &&
           !self->context.mid_row && store->sources.merge.front->is_file;
}

/* Adds the rows that need no decision, but never the one that would fill the reply or end the scan. */
sl_status sl_add_row_runs(sl_reading *self, sl_error *err);

#endif
