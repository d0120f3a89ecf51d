/* How HBase's filters read and make row keys. */
#ifndef SRC_ENGINE_FILTER_KEYS_H
#define SRC_ENGINE_FILTER_KEYS_H

#include "store/base/cell.h"

/* Some of HBase's filters index a row without minding its length, and so read on through the KeyValue: family
 * length, family, qualifier, timestamp, type, value. This is the byte that they find `offset` bytes after the
 * row's start, or -1 past the value. */
int sl_byte_from_row_start(const sl_cell *cell, size_t offset);

/* The same with 0 past the value, where HBase finds whatever the next cell left. */
static inline uint8_t sl_unchecked_row_byte(const sl_cell *cell, size_t offset)
{
    int byte = offset < cell->row_size ? cell->row[offset] : sl_byte_from_row_start(cell, offset);
    return byte < 0 ? 0 : (uint8_t)byte;
}

/* HBase's row after a prefix, for reversed hints. It compares signed bytes, so it passes over 0x7F, and turns
 * 0xFF into 0x00 with no carry. */
void sl_raise_last_byte(uint8_t *row, size_t size);

/* The first key of a row, or of as much of it as a row can hold. */
sl_cell sl_row_hint(sl_bytes row);

#endif
