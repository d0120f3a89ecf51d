/* Cells on their way out of the server. */
#ifndef SRC_REGION_RESULT_H
#define SRC_REGION_RESULT_H

#include "blockcache/jvm_sizes.h"
#include "src/scanlab.h"
#include "store/cell.h"

struct sl_result {
    const sl_cell *cells; /* a cursor has one that is not counted, for its row */
    size_t count;
    int64_t heap_bytes; /* of packed cells, if already summed; else 0 */
    bool partial, cursor;
    bool borrowed; /* its cells are still in their block */
};

/* The room that sl_pack_cells() needs. */
static inline size_t sl_packed_size(const sl_cell *cells, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += 4 + SL_KEY_VALUE_HEADER + sl_cell_key_size(&cells[i]) + cells[i].value_size;
    return size;
}

/* Copies stored cells into `out` as an RPC's cell block holds them, without tags, and points them at the
 * copies. Returns what they then weigh in a client. */
int64_t sl_pack_cells(sl_cell *cells, size_t count, uint8_t *out);

/* Only the weighing, for stored or packed cells that have no tags. */
static inline int64_t sl_weigh_for_client(sl_cell *cells, size_t count)
{
    int64_t heap_bytes = 0;
    for (sl_cell *cell = cells; cell < cells + count; cell++) {
        size_t size = SL_KEY_VALUE_HEADER + 2 + (size_t)(cell->value - cell->row) + cell->value_size;
        heap_bytes += cell->heap_size = (uint32_t)sl_jvm_cell_with_own_array(size);
    }
    return heap_bytes;
}

/* For packed cells whose bytes have moved. Returns their end. */
const uint8_t *sl_point_at_packed(sl_cell *cells, size_t count, const uint8_t *packed);

/* A result that owns copies of stored cells, for sl_result_free(). NULL when memory has run out. */
sl_result *sl_result_copy_of(const sl_allocator *memory, const sl_cell *cells, size_t count);

#endif
