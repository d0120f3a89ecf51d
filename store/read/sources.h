/* The cursors behind one store scanner, merged: which are opened, how they follow a flush, and when the files
 * are opened again for streaming. */
#ifndef STORE_READ_SOURCES_H
#define STORE_READ_SOURCES_H

#include "store/read/merge.h"
#include "store/read/read.h"
#include "store/read/store_state.h"

typedef struct sl_sources {
    sl_store *store;
    const sl_family_read *read;
    bool streaming;
    sl_merge merge;
    sl_cursors cursors; /* owned: the files from old to new, then the memstore */
    sl_cursors flushed; /* owned: files that a flush has made since the last move */
    bool flush_pending, lost_flush;
} sl_sources;

/* `read` outlives the sources. */
void sl_sources_init(sl_sources *sources, sl_store *store, const sl_family_read *read, bool streaming);
void sl_sources_destroy(sl_sources *sources);

/* Opens those of the files, and the memstore if asked, that can matter, and brings them to the read's start.
 */
sl_status sl_sources_open(sl_sources *sources, const sl_store_files *files, bool with_memstore,
                          int64_t max_row_size, sl_error *err);

/* The memstore has become this file. If that cannot be noted, following the flush fails. */
void sl_sources_note_flush(sl_sources *sources, sl_store_file *file);

/* With a flush pending, and only on a cell: swaps the memstore for its files, at the same place. */
sl_status sl_sources_follow_flush(sl_sources *sources, sl_error *err);

/* Only on a cell. SL_END if no file has anything left, so that nothing changed. */
sl_status sl_sources_start_streaming(sl_sources *sources, sl_error *err);

/* Releases the passed blocks that no cache counts as held. */
void sl_sources_lighten(sl_sources *sources);

/* Closes the cursors that are spent, and lets the others release the blocks that they have passed. */
void sl_sources_shipped(sl_sources *sources);

#endif
