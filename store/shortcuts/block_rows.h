/* Where the rows of a data block begin, and which of its cells are plain (see runs.h). This is worked out
 * when a scan first asks, so a get never spends the time. The block's first and last row may go on in its
 * neighbours. */
#ifndef STORE_SHORTCUTS_BLOCK_ROWS_H
#define STORE_SHORTCUTS_BLOCK_ROWS_H

#include "store/base/jvm_sizes.h"
#include "store/hfile/block.h"

/* The bits of a cell's flags. */
enum {
    SL_SEQUENCE_ID_SIZE = 0x0F,
    SL_BEGINS_ROW = 0x10,
    SL_NOT_PLAIN = 0x20, /* a marker, or a further version of its column */
};

enum {
    SL_LOOK_AHEAD = 2048, /* bytes that the processor is asked to fetch before a scan gets there */
};

/* What some rows amount to. The sizes are those of KeyValues. */
typedef struct sl_row_sums {
    int64_t rows, cells, size, size_of_first_cells, weight_in_client;
} sl_row_sums;

typedef struct sl_block_rows {
    int64_t oldest_timestamp, newest_sequence_id;
    bool has_one_family;
    uint32_t widest; /* the most cells in a row before the last */
    /* The cells at which these rows begin. */
    uint32_t second, third, last_but_one, last;
    sl_row_sums inner; /* from the third row to the last but one, if they are all plain; otherwise 0 */
    uint8_t flags[];   /* for each cell, and SL_BEGINS_ROW after the last */
} sl_block_rows;

/* For a block without tags. NULL when memory has run out, and then no run is taken. */
const sl_block_rows *sl_rows_of_block(sl_block *block, bool has_sequence_ids);

/* As a KeyValue. */
static inline uint32_t sl_size_in_block(const sl_block *block, uint32_t index)
{
    return block->cell_offsets[index + 1] - block->cell_offsets[index] -
           (block->rows->flags[index] & SL_SEQUENCE_ID_SIZE);
}

static inline sl_bytes sl_row_in_block(const sl_block *block, uint32_t index)
{
    return sl_key_row(sl_block_key_at(block, index).data);
}

static inline uint32_t sl_start_of_row_after(const sl_block_rows *rows, uint32_t index)
{
    while (!(rows->flags[++index] & SL_BEGINS_ROW))
        continue;
    return index;
}

/* The first cell of the row before the one that begins at `index`, or 0. */
static inline uint32_t sl_start_of_row_before(const sl_block_rows *rows, uint32_t index)
{
    while (index > 0 && !(rows->flags[--index] & SL_BEGINS_ROW))
        continue;
    return index;
}

/* Adds the row that begins at `first`, and returns whether it is plain. */
static inline bool sl_add_row(const sl_block *block, uint32_t first, sl_row_sums *sums)
{
    unsigned flags = 0;
    sums->rows++;
    sums->size_of_first_cells += sl_size_in_block(block, first);
    do {
        flags |= block->rows->flags[first];
        sums->cells++;
        sums->size += sl_size_in_block(block, first);
        sums->weight_in_client += (int64_t)sl_jvm_cell_with_own_array(sl_size_in_block(block, first));
    } while (!(block->rows->flags[++first] & SL_BEGINS_ROW));
    return !(flags & SL_NOT_PLAIN);
}

/* Points the cell at the stored key, and at the value after it. */
static SL_ALWAYS_INLINE void sl_point_at_key(sl_cell *cell, const uint8_t *key, size_t row_size,
                                             size_t family_size)
{
    size_t key_size = sl_load_u32(key - 8), value_size = sl_load_u32(key - 4);
    cell->timestamp = (int64_t)sl_load_u64(key + key_size - 9);
    cell->row = key + 2;
    cell->family = key + (3 + row_size);
    cell->qualifier = key + (3 + row_size + family_size);
    cell->value = key + key_size;
    cell->qualifier_size = (uint32_t)(key_size - (SL_KEY_OVERHEAD + row_size + family_size));
    cell->value_size = (uint32_t)value_size;
    cell->row_size = (uint16_t)row_size;
    cell->family_size = (uint8_t)family_size;
}

/* Sets the fields that sl_point_at_key() leaves, as a client sees them in a put. */
static inline void sl_make_plain(sl_cell *cell)
{
    cell->sequence_id = 0;
    cell->heap_size = 0;
    cell->tags_size = 0;
    cell->type = SL_PUT;
    cell->in_byte_buffer = false;
}

/* Plain rows of one block that have not been decoded yet. */
typedef struct sl_row_run {
    sl_block *block;
    uint32_t rows;
    uint32_t first, last; /* the cells at which its first and its last row begin, in the scan's direction */
} sl_row_run;

/* Points cells at the run's first row, moves on from that, and returns their number. It needs no lock while
 * the block is retained. */
static SL_ALWAYS_INLINE size_t sl_take_row(sl_row_run *run, bool reversed, sl_cell *cells)
{
    const sl_block *block = run->block;
    const uint8_t *data = block->data.data + SL_KEY_VALUE_HEADER, *flags = block->rows->flags;
    const uint32_t *offsets = block->cell_offsets;
    size_t first = run->first, at = first;
    size_t row_size = sl_load_u16(data + offsets[at]), family_size = data[offsets[at] + 2 + row_size];
    do {
        const uint8_t *key = data + offsets[at];
        __builtin_prefetch(key + (reversed ? -SL_LOOK_AHEAD : SL_LOOK_AHEAD));
        sl_point_at_key(cells++, key, row_size, family_size);
    } while (!(flags[++at] & SL_BEGINS_ROW));
    run->rows--;
    run->first = reversed ? sl_start_of_row_before(block->rows, (uint32_t)first) : (uint32_t)at;
    return at - first;
}

#endif
