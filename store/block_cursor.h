/* A position among all the cells of one store file, moved with exactly the block reads that HBase makes. It
 * is the lower half of a file cursor, which adds read points, lazy seeks and walking backwards. */
#ifndef STORE_BLOCK_CURSOR_H
#define STORE_BLOCK_CURSOR_H

#include "blockcache/jvm_sizes.h"
#include "store/cursor.h"
#include "store/store_file.h"
#include "store/vector.h"

typedef struct sl_block_cursor {
    sl_cursor base; /* this half keeps `next_block_key` and `uncharged_block_bytes` */
    sl_store_file *file;
    sl_block_format format;
    sl_file_handle *handle;
    sl_file_handle own_handle;
    bool cache_blocks;

    const sl_block *block; /* NULL before the first move and after the last cell */
    sl_fetched_block fetched;
    uint32_t index;
    sl_cell cell;
    SL_VECTOR(sl_block_hold) passed; /* a reply may still point into these */

    bool in_last_block; /* the index said so */
    sl_cell bound;      /* behind `next_block_key` */
    sl_buffer bound_storage;
    sl_buffer next_bound; /* where a search keeps its bound until it has succeeded */
} sl_block_cursor;

/* The cursor must not move in memory afterwards. */
void sl_block_cursor_init(sl_block_cursor *cursor, sl_store_file *file, bool cache_blocks, bool streaming);
void sl_block_cursor_destroy(sl_block_cursor *cursor);
void sl_block_cursor_shipped(sl_block_cursor *cursor);

/* The moves return SL_OK on `cell`, SL_END or a failure. */
sl_status sl_block_cursor_first(sl_block_cursor *cursor, sl_error *err);
sl_status sl_block_cursor_seek(sl_block_cursor *cursor, const sl_cell *key, sl_error *err);
sl_status sl_block_cursor_reseek(sl_block_cursor *cursor, const sl_cell *key, sl_error *err);

/* To the last cell before the key. With SL_END the cursor stays where it was. */
sl_status sl_block_cursor_seek_before(sl_block_cursor *cursor, const sl_cell *key, sl_error *err);

sl_status sl_block_cursor_next_block(sl_block_cursor *cursor, sl_error *err);

/* What HBase's object for a cell of such a block weighs. */
static SL_ALWAYS_INLINE uint32_t sl_block_cell_weight(const sl_block_format *format, const sl_cell *cell)
{
    if (format->encoding == SL_ENCODING_NONE || format->encoding == SL_ENCODING_ROW_INDEX_V1)
        return (uint32_t)sl_jvm_block_cell(sl_cell_size(cell));
    size_t parts = sl_cell_key_size(cell) - SL_KEY_OVERHEAD + cell->value_size + cell->tags_size;
    return (uint32_t)sl_jvm_decoded_cell(parts, cell->in_byte_buffer);
}

static SL_ALWAYS_INLINE void sl_block_cursor_stand_on(sl_block_cursor *cursor, uint32_t index)
{
    sl_cell *cell = &cursor->cell;
    cursor->index = index;
    sl_block_cell(cursor->block, &cursor->format, index, cell);
    cell->in_byte_buffer = cursor->fetched.off_heap;
    cell->heap_size = sl_block_cell_weight(&cursor->format, cell);
}

/* Only on a cell. */
static SL_ALWAYS_INLINE sl_status sl_block_cursor_next(sl_block_cursor *cursor, sl_error *err)
{
    if (cursor->index + 1 == cursor->block->cell_count)
        return sl_block_cursor_next_block(cursor, err);
    sl_block_cursor_stand_on(cursor, cursor->index + 1);
    return SL_OK;
}

#endif
