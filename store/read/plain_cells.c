#include "store/read/plain_cells.h"

void sl_read_plain_cells(const sl_block_cursor *cursor, sl_plain_cells *cells)
{
    /* Copies, because the compiler must assume that writing a cell changes whatever a pointer leads to. */
    const uint8_t *data = cursor->block->data.data + SL_KEY_VALUE_HEADER;
    const uint32_t *offset = cursor->block->cell_offsets + cursor->index;
    const sl_block_format format = cursor->format;
    const bool off_heap = cursor->fetched.off_heap;
    sl_plain_cells taken = *cells;

    /* The keys of a row start alike: the row and the family, each after its size. */
    const uint8_t *model = data + *offset;
    size_t row_size = cursor->cell.row_size, family_size = cursor->cell.family_size;
    size_t shared = 2 + row_size + 1 + family_size, left = cursor->block->cell_count - cursor->index - 1;
    sl_bytes column = sl_cell_qualifier(&cursor->cell);
    sl_cell *cell = taken.out;
    for (const sl_cell *end = cell + (left < taken.most_cells ? left : taken.most_cells); cell < end;
         cell++) {
        const uint8_t *key = data + *++offset;
        size_t key_size = sl_load_u32(key - 8);
        if (key_size < shared || !sl_equal(key, shared, model, shared) || key[key_size - 1] != SL_PUT)
            break;
        sl_read_plain_cell(key, row_size, family_size, cell);
        size_t size = SL_KEY_VALUE_HEADER + key_size + cell->value_size;
        cell->sequence_id = format.has_sequence_ids ? sl_load_sequence_id(cell->value + cell->value_size) : 0;
        cell->heap_size = (uint32_t)sl_block_untagged_weight(&format, 1, size, off_heap);
        cell->in_byte_buffer = off_heap;
        if (cell->sequence_id > taken.read_point || cell->timestamp < taken.oldest_timestamp ||
            sl_equal(cell->qualifier, cell->qualifier_size, column.data, column.size) ||
            taken.bytes + taken.heap_bytes + (int64_t)(4 + size + cell->heap_size) >= taken.most_bytes)
            break;
        column = sl_cell_qualifier(cell);
        taken.bytes += (int64_t)(4 + size);
        taken.heap_bytes += cell->heap_size;
    }
    taken.count = (size_t)(cell - taken.out);
    *cells = taken;
}
