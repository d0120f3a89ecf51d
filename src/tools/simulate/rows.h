/* The rows of a simulated table, which are those that a `load` step would write: row00000000, row00000001...
 * Each has one cell, in the column q. A table of over 100 million rows has longer keys. */
#ifndef SRC_TOOLS_SIMULATE_ROWS_H
#define SRC_TOOLS_SIMULATE_ROWS_H

#include "src/engine/cluster/clock.h"
#include "store/base/cell.h"

#define SL_ROW_PREFIX "row"
#define SL_ROW_QUALIFIER "q"
#define SL_LOAD_TIME (SL_START_OF_TIME - 1)

typedef struct sl_rows {
    int64_t count;
    size_t key_size;
    sl_bytes family;
    size_t value_size;
    size_t cell_size; /* as a KeyValue */
} sl_rows;

typedef struct sl_row_key {
    char text[24];
} sl_row_key;

sl_rows sl_rows_of(int64_t count, sl_bytes family, int64_t value_size);

sl_row_key sl_key_of_row(const sl_rows *rows, int64_t row);
int64_t sl_row_of_key(sl_bytes key);

/* It points at `key`, and has no value. */
static inline sl_cell sl_cell_of_row(const sl_rows *rows, const sl_row_key *key)
{
    return (sl_cell){.row = (const uint8_t *)key->text,
                     .row_size = (uint16_t)rows->key_size,
                     .family = rows->family.data,
                     .family_size = (uint8_t)rows->family.size,
                     .qualifier = (const uint8_t *)SL_ROW_QUALIFIER,
                     .qualifier_size = sizeof SL_ROW_QUALIFIER - 1,
                     .timestamp = SL_LOAD_TIME,
                     .type = SL_PUT};
}

/* How many rows sort before any bytes at all. */
int64_t sl_rows_before(const sl_rows *rows, sl_bytes bound);

#endif
