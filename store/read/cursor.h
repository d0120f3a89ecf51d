/* A position among sorted cells: HBase's KeyValueScanner. There are cursors over a memstore, over a store
 * file and, as a store scanner, over a whole family.
 *
 * A move returns SL_OK on a cell, SL_END when it found none, or a failure, after which the cursor can only be
 * closed. Each move rewrites `cell`, but the bytes that it points to stay valid until `release_blocks`. Those
 * of a fake key last only until the next move. A key passed to a move does not point into the cursor itself.
 */
#ifndef STORE_READ_CURSOR_H
#define STORE_READ_CURSOR_H

#include "store/base/row_order.h"
#include "store/base/vector.h"

typedef struct sl_cursor sl_cursor; /* first member of each kind */

typedef struct sl_cursor_ops {
    sl_status (*next)(sl_cursor *cursor, sl_error *err);
    /* To the first cell at or after the key: from anywhere, or forwards from here. */
    sl_status (*seek)(sl_cursor *cursor, const sl_cell *key, sl_error *err);
    sl_status (*reseek)(sl_cursor *cursor, const sl_cell *key, sl_error *err);
    /* Optional: HBase's requestSeek(). A file that can tell that it has nothing at the key reads no block,
     * and stands on a fake key that is no later than its next cell. If it sets `seek_pending`, `finish_seek`
     * (enforceSeek) makes the real seek; a read that is satisfied by newer files never gets that far. */
    sl_status (*seek_lazily)(sl_cursor *cursor, const sl_cell *key, bool forward, bool use_bloom,
                             sl_error *err);
    sl_status (*finish_seek)(sl_cursor *cursor, sl_error *err);
    /* To the first cell of the nearest row before this one. */
    sl_status (*previous_row)(sl_cursor *cursor, sl_bytes row, sl_error *err);
    sl_bytes (*last_row)(const sl_cursor *cursor);
    /* Optional. Lets go of the blocks that the cursor has passed. Until the reply is `shipped`, it keeps
     * those that are pinned in the bucket cache, because HBase does and the cache could tell. */
    void (*release_blocks)(sl_cursor *cursor, bool shipped);
    void (*close)(sl_cursor *cursor);
} sl_cursor_ops;

struct sl_cursor {
    const sl_cursor_ops *ops;
    const sl_cell *cell;            /* NULL at the end */
    const sl_cell *next_block_key;  /* where the next block begins, if the cursor happens to know */
    uint32_t uncharged_block_bytes; /* the size of its block, until a scanner has counted that */
    uint32_t rank;                  /* of equal cells, the higher rank's comes first */
    bool is_file;
    bool seek_pending;
    bool spent; /* a merge has dropped it, and its owner may close it */
};

/* To the first cell at or after the key within its row, or else to the row before. */
sl_status sl_cursor_seek_back(sl_cursor *cursor, sl_row_order order, const sl_cell *key, sl_error *err);

typedef SL_VECTOR(sl_cursor *) sl_cursors;

/* Closes and removes the cursors that are spent. */
void sl_cursors_close_spent(sl_cursors *cursors);

/* Closes them all, and frees the vector. */
void sl_cursors_close(sl_cursors *cursors, const sl_allocator *memory);

#endif
