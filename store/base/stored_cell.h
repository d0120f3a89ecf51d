/* Copies in one piece a cell that is a view of a KeyValue, as those of blocks, memstores and requests are.
 */
#ifndef STORE_BASE_STORED_CELL_H
#define STORE_BASE_STORED_CELL_H

#include "store/base/cell.h"

static inline bool sl_cell_is_in_one_piece(const sl_cell *cell)
{
    uintptr_t family = (uintptr_t)cell->row + cell->row_size + 1, qualifier = family + cell->family_size;
    return (uintptr_t)cell->family == family && (uintptr_t)cell->qualifier == qualifier &&
           (uintptr_t)cell->value == qualifier + cell->qualifier_size + 8 + 1;
}

/* As sl_cell_write_key_value(). The numbers come from the view, because a write may have stamped it since. */
static inline uint8_t *sl_cell_copy_key_value(const sl_cell *cell, uint8_t *out)
{
    if (!sl_cell_is_in_one_piece(cell))
        return sl_cell_write_key_value(cell, out);
    size_t key_size = sl_cell_key_size(cell);
    uint8_t *key = out + SL_KEY_VALUE_HEADER, *value = key + key_size;
    memcpy(key + 2, cell->row, key_size - 2 + cell->value_size);
    sl_store_u32(out, (uint32_t)key_size);
    sl_store_u32(out + 4, cell->value_size);
    sl_store_u16(key, cell->row_size);
    key[2 + cell->row_size] = cell->family_size;
    sl_store_u64(value - 9, (uint64_t)cell->timestamp);
    value[-1] = cell->type;
    return value + cell->value_size;
}

#endif
