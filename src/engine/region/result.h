/* Cells on their way out of the server. */
#ifndef SRC_ENGINE_REGION_RESULT_H
#define SRC_ENGINE_REGION_RESULT_H

#include "src/scanlab.h"
#include "store/base/jvm_sizes.h"
#include "store/read/scanner_context.h"
#include "store/shortcuts/block_rows.h"

/* The first two fields are part of the binary interface: see sl_result_cell(). */
struct sl_result {
    const sl_cell *cells; /* a cursor has one that is not counted, for its row */
    size_t count;
    int64_t heap_bytes; /* of its cells in a client; 0 if they are yet to be summed, from `cells` */
    bool partial, cursor;
    /* Shortcut, only in a reply that borrows blocks. The cells' bytes lie in those; and if the `run` has a
     * block, this stands for all its rows, which have `count` cells and no `cells` yet. */
    bool is_borrowed;
    sl_row_run run;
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

/* What packing leaves out, for those who may see it. For each cell from `first` on that has tags, it adds
 * u32 index | u16 size | tags. */
void sl_list_tags(const sl_cells *cells, size_t first, sl_buffer *out);

/* For packed cells whose bytes have moved. Returns their end. */
const uint8_t *sl_point_at_packed(sl_cell *cells, size_t count, const uint8_t *packed);

/* A result that owns copies of stored cells, for sl_result_free(). NULL when memory has run out. */
sl_result *sl_result_copy_of(const sl_allocator *memory, const sl_cell *cells, size_t count);

#endif
