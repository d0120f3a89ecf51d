#include "store/shortcuts/block_rows.h"

/* `block` is a copy, because the compiler must assume that writing a byte changes whatever a pointer leads
 * to. */
static void flag_cells(sl_block block, bool has_sequence_ids, sl_block_rows *rows)
{
    const sl_block_format untagged = {.has_sequence_ids = has_sequence_ids};
    int64_t oldest = SL_LATEST, newest = 0;
    bool one_family = true;
    sl_cell before = {0}, cell = {0};
    for (uint32_t i = 0; i < block.cell_count; i++, before = cell) {
        sl_block_cell(&block, &untagged, i, &cell);
        bool begins = i == 0 || !sl_same_row(&before, &cell);
        bool plain = cell.type == SL_PUT &&
                     (begins || !sl_bytes_equal(sl_cell_qualifier(&before), sl_cell_qualifier(&cell)));
        const uint8_t *end = block.data.data + block.cell_offsets[i + 1];
        rows->flags[i] = (uint8_t)((begins ? SL_BEGINS_ROW : 0) | (plain ? 0 : SL_NOT_PLAIN) |
                                   (unsigned)(end - cell.value - cell.value_size));
        one_family &= i == 0 || sl_bytes_equal(sl_cell_family(&before), sl_cell_family(&cell));
        oldest = cell.timestamp < oldest ? cell.timestamp : oldest;
        newest = cell.sequence_id > newest ? cell.sequence_id : newest;
    }
    rows->flags[block.cell_count] = SL_BEGINS_ROW;
    rows->oldest_timestamp = oldest;
    rows->newest_sequence_id = newest;
    rows->has_one_family = one_family;
}

static void sum_rows(const sl_block *block, sl_block_rows *rows)
{
    rows->last = sl_start_of_row_before(rows, block->cell_count);
    rows->last_but_one = sl_start_of_row_before(rows, rows->last);
    rows->second = sl_start_of_row_after(rows, 0);
    rows->third = rows->second < rows->last ? sl_start_of_row_after(rows, rows->second) : rows->last;
    sl_row_sums inner = {0};
    bool plain = true;
    for (uint32_t first = 0, end; first < rows->last; first = end) {
        end = sl_start_of_row_after(rows, first);
        rows->widest = end - first > rows->widest ? end - first : rows->widest;
        plain = plain && (first < rows->third || sl_add_row(block, first, &inner));
    }
    if (plain)
        rows->inner = inner;
}

const sl_block_rows *sl_rows_of_block(sl_block *block, bool has_sequence_ids)
{
    if (block->rows ||
        !(block->rows = sl_alloc_zeroed(block->memory, 1, sizeof *block->rows + block->cell_count + 1)))
        return block->rows;
    flag_cells(*block, has_sequence_ids, block->rows);
    sum_rows(block, block->rows);
    return block->rows;
}
