/* The memstore and the files that one store scanner reads, and their merge. This is the part of HBase's
 * StoreScanner that opens cursors: at the start, after a flush, and on switching to streaming. */
#ifndef STORE_READ_SOURCES_H
#define STORE_READ_SOURCES_H

#include "store/read/merge.h"
#include "store/read/shortcuts.h"

typedef struct sl_sources {
    sl_store *store;
    const sl_family_read *read;
    const sl_shortcuts *shortcuts; /* NULL if they are off, or the read has a listener */
    bool streaming;
    sl_merge merge;
    sl_cursors cursors; /* owned: the files from old to new, then the memstore */
    sl_cursors flushed; /* owned: files that a flush has made since the last move */
    bool flush_pending;
    bool lost_flush; /* there was no memory to note one */
    /* Shortcut: two cursors of one rank may have equal cells. The first is then whichever the merge's heap
     * happens to hold higher, as in HBase, so no shortcut may rearrange that heap. */
    bool ranks_may_tie;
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

/* Only on a cell: opens each file again, with a handle of its own, and seeks back to that cell. SL_END if no
 * file has anything left, so that nothing changed. */
sl_status sl_sources_start_streaming(sl_sources *sources, sl_error *err);

/* As a cursor's `release_blocks`. Once the reply is shipped, it also closes the cursors that are spent. */
void sl_sources_release_blocks(sl_sources *sources, bool shipped);

#endif
