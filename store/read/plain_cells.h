/* Reads, straight from a data block, the cells that need no decision: each is a visible put that has not
 * expired, and the first version of its column. The block has no tags, and its file is not bulk-loaded. */
#ifndef STORE_READ_PLAIN_CELLS_H
#define STORE_READ_PLAIN_CELLS_H

#include "store/read/block_cursor.h"

typedef struct sl_plain_cells {
    sl_cell *out;
    size_t most_cells;
    int64_t most_bytes; /* the sum of `bytes` and `heap_bytes` stays below it */
    int64_t oldest_timestamp, read_point;

    size_t count;
    int64_t bytes, heap_bytes;
} sl_plain_cells;

/* Those that follow the cursor's cell in its row. */
void sl_read_plain_cells(const sl_block_cursor *cursor, sl_plain_cells *cells);

/* The put whose stored key is at `key`, without what only a scanner needs. */
static SL_ALWAYS_INLINE void sl_read_plain_cell(const uint8_t *key, size_t row_size, size_t family_size,
                                                sl_cell *cell)
{
    uint32_t key_size = sl_load_u32(key - 8), value_size = sl_load_u32(key - 4);
    int64_t timestamp = (int64_t)sl_load_u64(key + key_size - 9);
    cell->row = key + 2;
    cell->family = key + 3 + row_size;
    cell->qualifier = key + 3 + row_size + family_size;
    cell->value = key + key_size;
    cell->timestamp = timestamp;
    cell->sequence_id = 0;
    cell->qualifier_size = (uint32_t)(key_size - SL_KEY_OVERHEAD - row_size - family_size);
    cell->value_size = value_size;
    cell->heap_size = 0;
    cell->row_size = (uint16_t)row_size;
    cell->tags_size = 0;
    cell->family_size = (uint8_t)family_size;
    cell->type = SL_PUT;
    cell->in_byte_buffer = false;
}

#endif
