#include "src/engine/filter/keys.h"

uint8_t sl_unchecked_byte(const sl_cell *cell, int64_t offset)
{
    uint8_t timestamp[8], sizes[10], sequence_id = (uint8_t)cell->sequence_id;
    sl_store_u64(timestamp, (uint64_t)cell->timestamp);
    sl_store_u32(sizes, (uint32_t)sl_cell_key_size(cell));
    sl_store_u32(sizes + 4, cell->value_size);
    sl_store_u16(sizes + 8, cell->row_size);
    const sl_bytes parts[] = {
        {sizes, sizeof sizes}, sl_cell_row(cell),       {&cell->family_size, 1},
        sl_cell_family(cell),  sl_cell_qualifier(cell), {timestamp, sizeof timestamp},
        {&cell->type, 1},      sl_cell_value(cell),     {&sequence_id, !cell->in_byte_buffer},
        {sizes, sizeof sizes}};
    offset += (int64_t)sizeof sizes;
    for (size_t i = 0; i < SL_COUNT_OF(parts) && offset >= 0; offset -= (int64_t)parts[i++].size)
        if (offset < (int64_t)parts[i].size)
            return parts[i].data[offset];
    return 0;
}

void sl_raise_last_byte(uint8_t *row, size_t size)
{
    while (size > 0 && row[size - 1] == INT8_MAX)
        size--;
    if (size > 0)
        row[size - 1]++;
}

sl_cell sl_row_hint(sl_bytes row)
{
    return sl_first_on_row((sl_bytes){row.data, row.size < SL_MAX_ROW_SIZE ? row.size : SL_MAX_ROW_SIZE});
}
