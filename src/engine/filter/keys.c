#include "src/engine/filter/keys.h"

int sl_byte_from_row_start(const sl_cell *cell, size_t offset)
{
    uint8_t timestamp[8];
    sl_store_u64(timestamp, (uint64_t)cell->timestamp);
    const sl_bytes parts[] = {sl_cell_row(cell),       {&cell->family_size, 1},       sl_cell_family(cell),
                              sl_cell_qualifier(cell), {timestamp, sizeof timestamp}, {&cell->type, 1},
                              sl_cell_value(cell)};
    for (size_t i = 0; i < SL_COUNT_OF(parts); i++) {
        if (offset < parts[i].size)
            return parts[i].data[offset];
        offset -= parts[i].size;
    }
    return -1;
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
