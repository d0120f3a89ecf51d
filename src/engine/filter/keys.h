/* How HBase's filters read and make row keys. */
#ifndef SRC_ENGINE_FILTER_KEYS_H
#define SRC_ENGINE_FILTER_KEYS_H

#include "store/base/cell.h"

/* Some of HBase's filters and comparators index a part of a cell without minding its length, and so read on
 * through the KeyValue: row, family length, family, qualifier, timestamp, type, value. This is the byte that
 * they find `offset` bytes after the row's start. Past the value HBase finds the next cell in memory, for
 * which scanlab supposes one of the same sizes, filled with zeros. */
uint8_t sl_unchecked_byte(const sl_cell *cell, int64_t offset);

static inline uint8_t sl_unchecked_row_byte(const sl_cell *cell, size_t offset)
{
    return offset < cell->row_size ? cell->row[offset] : sl_unchecked_byte(cell, (int64_t)offset);
}

/* HBase's row after a prefix, for reversed hints. It compares signed bytes, so it passes over 0x7F, and turns
 * 0xFF into 0x00 with no carry. */
void sl_raise_last_byte(uint8_t *row, size_t size);

/* The first key of a row, or of as much of it as a row can hold. */
sl_cell sl_row_hint(sl_bytes row);

#endif
