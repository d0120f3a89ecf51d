/* What the runs of cells and of rows share. A plain cell is a put that is
 * visible, has not expired and is the first version of its column, so the matcher would include it. A run
 * stops well short of every limit, and then leaves each count as reading its cells one by one would. */
#ifndef STORE_SHORTCUTS_RUNS_H
#define STORE_SHORTCUTS_RUNS_H

#include "store/read/file_cursor.h"
#include "store/read/half_file.h"
#include "store/read/store_scanner.h"
#include "store/shortcuts/block_rows.h"
#include "store/shortcuts/shortcuts.h"

/* The cursor, if it stands on a real cell of a file whose cells can be read as they lie; or NULL. */
static inline sl_file_cursor *sl_cursor_for_run(sl_cursor *cursor)
{
    const sl_block_cursor *blocks = (const sl_block_cursor *)cursor;
    bool plain = cursor->is_file && cursor->cell == &blocks->cell && !blocks->file->bulk_loaded &&
                 !blocks->format.has_tags && (!blocks->is_half || sl_half_holds_block(blocks));
    return plain ? (sl_file_cursor *)cursor : NULL;
}

static inline bool sl_limits_allow_run(const sl_scanner_context *context)
{
    return context->ms_per_cell <= 0 && !context->out_of_time && !context->discarding &&
           !sl_size_limit_reached(context, SL_BETWEEN_CELLS);
}

/* The front cursor as above, if a run of whole rows may begin. The front cell must have been looked at in
 * this call, as the end of the row before. */
static inline sl_file_cursor *sl_cursor_between_rows(const sl_store_scanner *scanner,
                                                     const sl_scanner_context *context)
{
    if (!scanner->takes_runs || !scanner->base.cell || scanner->matcher.in_row || !scanner->front_counted ||
        scanner->sources.flush_pending || context->batch_limit > 0 || !sl_limits_allow_run(context))
        return NULL;
    sl_file_cursor *cursor = sl_cursor_for_run(scanner->sources.merge.front);
    return cursor && cursor->blocks.base.uncharged_block_bytes == 0 ? cursor : NULL;
}

/* The same going forwards, once no switch to streaming lies ahead, so that `bytes_seen` no longer matters. */
static inline sl_file_cursor *sl_cursor_for_long_run(const sl_store_scanner *scanner,
                                                     const sl_scanner_context *context)
{
    bool is_long = scanner->stream_after == SL_LATEST && !scanner->read.read->reversed;
    return is_long ? sl_cursor_between_rows(scanner, context) : NULL;
}

/* Counts a run's rows, once the cursors have been moved past it. */
static inline void sl_end_row_run(sl_store_scanner *scanner, uint64_t rows, sl_shortcut kind,
                                  sl_scanner_context *context)
{
    scanner->base.cell = sl_merge_cell(&scanner->sources.merge);
    if (context->last_row)
        sl_buffer_set(context->last_row, sl_cell_row(scanner->base.cell), NULL);
    context->rows_scanned += rows;
    scanner->sources.store->context->shortcuts_taken[kind]++;
}

/* Whether no other cursor waits in the front cell's row. */
static inline bool sl_is_alone_in_row(const sl_merge *merge)
{
    return merge->waiting.count == 0 || !sl_same_row(merge->waiting.items[0]->cell, merge->front->cell);
}

static inline int64_t sl_least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* No limit on size is reached while a run's bytes and heap bytes together stay below this. */
static inline int64_t sl_bytes_to_spare(const sl_store_scanner *scanner, int64_t bytes_in_row,
                                        const sl_scanner_context *context)
{
    int64_t bytes =
        sl_least(scanner->stream_after - scanner->bytes_seen, scanner->max_row_size - bytes_in_row);
    if (context->size_limit <= 0)
        return bytes;
    return sl_least(bytes, sl_least(context->size_limit - context->taken.bytes,
                                    context->size_limit - context->taken.heap_bytes));
}

static inline void sl_count_run(sl_store_scanner *scanner, int64_t cells, int64_t bytes, int64_t heap_bytes,
                                sl_scanner_context *context)
{
    scanner->bytes_seen += bytes;
    scanner->cells_seen += cells;
    context->taken.bytes += bytes;
    context->taken.heap_bytes += heap_bytes;
}

/* The rows of the cursor's block; or NULL if a cell in it is too new or has expired. */
static inline const sl_block_rows *sl_rows_for_run(const sl_store_scanner *scanner,
                                                   const sl_file_cursor *cursor)
{
    const sl_block_rows *rows =
        sl_rows_of_block(cursor->blocks.block, cursor->blocks.format.has_sequence_ids);
    bool fit = rows && rows->has_one_family && rows->newest_sequence_id <= cursor->read_point &&
               rows->oldest_timestamp >= scanner->matcher.columns.oldest_unexpired;
    return fit ? rows : NULL;
}

#endif
