#include "src/tools/simulate/rows.h"

enum {
    PREFIX_SIZE = sizeof SL_ROW_PREFIX - 1,
    LEAST_DIGITS = 8,
};

sl_rows sl_rows_of(int64_t count, sl_bytes family, int64_t value_size)
{
    sl_rows rows = {count, PREFIX_SIZE + LEAST_DIGITS, family, (size_t)value_size, 0};
    for (int64_t most = 100000000; count > most; most *= 10)
        rows.key_size++;
    rows.cell_size = SL_KEY_VALUE_HEADER + SL_KEY_OVERHEAD + rows.key_size + family.size +
                     strlen(SL_ROW_QUALIFIER) + rows.value_size;
    return rows;
}

sl_row_key sl_key_of_row(const sl_rows *rows, int64_t row)
{
    sl_row_key key = {SL_ROW_PREFIX};
    uint64_t rest = (uint64_t)row;
    for (size_t at = rows->key_size; at > PREFIX_SIZE; rest /= 10)
        key.text[--at] = (char)('0' + rest % 10);
    return key;
}

int64_t sl_row_of_key(sl_bytes key)
{
    int64_t row = 0;
    for (size_t at = PREFIX_SIZE; at < key.size; at++)
        row = 10 * row + key.data[at] - '0';
    return row;
}

int64_t sl_rows_before(const sl_rows *rows, sl_bytes bound)
{
    size_t row;
    SL_SEARCH(row, (size_t)rows->count,
              sl_bytes_compare(sl_text(sl_key_of_row(rows, (int64_t)row).text), bound) < 0);
    return (int64_t)row;
}
