/* Several cursors read as one: HBase's KeyValueHeap. The cursor with the lowest cell is in front, and the
 * others wait in a heap. A store scanner merges its memstore and files, and a region scanner its store
 * scanners. Reversed, rows descend while the cells of a row still ascend.
 *
 * Which cursor moves, and when, decides which blocks are read, so it follows HBase: a cursor is moved only
 * while it is in front, and a lazy seek is finished only if its fake key comes to the front. A merge does not
 * own its cursors; it marks one `spent` when it drops it. Moves return SL_OK, also at the end, or a failure.
 */
#ifndef STORE_READ_MERGE_H
#define STORE_READ_MERGE_H

#include "store/base/vector.h"
#include "store/read/cursor.h"

typedef struct sl_merge {
    sl_cursor *front;   /* NULL at the end */
    sl_cursors waiting; /* a binary heap */
    sl_cursor *few[4];  /* room for a small heap */
    sl_row_order order;
    bool reversed;
} sl_merge;

/* Begins again with these cursors, where they stand. The merge starts out zeroed but for `order` and
 * `reversed`, and must not move in memory afterwards. */
sl_status sl_merge_start(sl_merge *merge, const sl_allocator *memory, const sl_cursors *cursors,
                         sl_error *err);
void sl_merge_free(sl_merge *merge, const sl_allocator *memory);

static inline const sl_cell *sl_merge_cell(const sl_merge *merge)
{
    return merge->front ? merge->front->cell : NULL;
}

/* The front cursor has been moved from outside: lets it wait its turn, or drops it. */
sl_status sl_merge_requeue(sl_merge *merge, bool keep, sl_error *err);

/* Shortcut, where no seek is pending: takes the first waiting cursor out, to be moved from outside. All that
 * were taken, and the front one, are then given back together. */
sl_cursor *sl_merge_take_next(sl_merge *merge);
void sl_merge_give_back(sl_merge *merge, sl_cursor *const *cursors, size_t count);

sl_status sl_merge_next_in_general(sl_merge *merge, sl_error *err);

/* Only on a cell. A cursor that is alone, going forwards, needs no comparison. */
static inline sl_status sl_merge_next(sl_merge *merge, sl_error *err)
{
    if (merge->waiting.count > 0 || merge->reversed)
        return sl_merge_next_in_general(merge, err);
    sl_status status = merge->front->ops->next(merge->front, err);
    return status == SL_END ? sl_merge_requeue(merge, false, err) : status;
}

typedef enum sl_seek_mode {
    SL_SEEK_NOW,
    SL_SEEK_LAZILY,
    SL_SEEK_LAZILY_WITH_BLOOM,
} sl_seek_mode;

/* Onwards to the key, in the merge's direction. A reversed merge never seeks lazily. */
sl_status sl_merge_seek(sl_merge *merge, const sl_cell *key, sl_seek_mode mode, sl_error *err);

/* Reversed only: to the nearest row before this one. */
sl_status sl_merge_previous_row(sl_merge *merge, sl_bytes row, sl_error *err);

#endif
