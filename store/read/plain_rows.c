#include "store/read/plain_rows.h"

#include "store/hfile/survey.h"
#include "store/read/plain_cells.h"

/* The first cell of the row before the one that begins at `index`, or 0. */
static uint32_t start_of_row_before(const uint8_t *notes, uint32_t index)
{
    while (index > 0 && !(notes[--index] & SL_NOTE_BEGINS_ROW))
        continue;
    return index;
}

static bool reaches_bound(const sl_plain_rows *rows, const sl_block *block, uint32_t index)
{
    int order = sl_bytes_compare(sl_key_row(sl_block_key_at(block, index).data), *rows->bound);
    return rows->reversed ? order <= 0 : order >= 0;
}

void sl_find_plain_rows(const sl_block_cursor *cursor, sl_plain_rows *rows)
{
    sl_row_run *run = rows->run;
    sl_block *block = run->block = (sl_block *)cursor->fetched.hold.block;
    const sl_survey *survey = sl_block_survey(block, &cursor->format);
    if (survey->newest_sequence_id > rows->read_point || survey->oldest_timestamp < rows->oldest_timestamp)
        return;
    const uint32_t *offsets = block->cell_offsets;
    const uint8_t *notes = survey->notes;
    bool bounded = rows->bound && reaches_bound(rows, block, rows->reversed ? 0 : block->cell_count - 1);
    for (uint32_t first = cursor->index; run->rows < run->most_rows; first = rows->next) {
        /* A row that reaches the block's end may go on in the next, so the note there is not plain. */
        uint32_t end = first, size = 0;
        int64_t weight_in_client = 0;
        do {
            if (notes[end] & SL_NOTE_NOT_PLAIN)
                return;
            uint32_t cell_size = sl_surveyed_size(offsets, notes, end);
            size += cell_size;
            weight_in_client += (int64_t)sl_jvm_cell_with_own_array(cell_size);
        } while (!(notes[++end] & SL_NOTE_BEGINS_ROW));
        uint32_t count = end - first, next = rows->reversed ? start_of_row_before(notes, first) : end;
        if (next == 0 || (bounded && reaches_bound(rows, block, next)))
            return;
        int64_t bytes = rows->bytes + size + 4 * (int64_t)count;
        int64_t heap_bytes = rows->heap_bytes + (int64_t)sl_block_untagged_weight(
                                                    &cursor->format, count, size, cursor->fetched.off_heap);
        int64_t first_cell_bytes = rows->first_cell_bytes + 4 + sl_surveyed_size(offsets, notes, next);
        if (bytes + heap_bytes + first_cell_bytes >= rows->most_bytes)
            return;
        run->row[run->rows++] = (sl_block_row){first, count, weight_in_client};
        rows->cells += count;
        rows->bytes = bytes;
        rows->heap_bytes = heap_bytes;
        rows->first_cell_bytes = first_cell_bytes;
        rows->next = next;
    }
}

void sl_read_block_row(const sl_block *block, size_t first, size_t count, bool reversed, sl_cell *out)
{
    const uint8_t *data = block->data.data + SL_KEY_VALUE_HEADER;
    const uint32_t *offset = block->cell_offsets + first;
    size_t row_size = sl_load_u16(data + *offset), family_size = data[*offset + 2 + row_size];
    ptrdiff_t look_ahead = reversed ? -SL_SCAN_LOOK_AHEAD : SL_SCAN_LOOK_AHEAD;
    for (const sl_cell *end = out + count; out < end; out++) {
        const uint8_t *key = data + *offset++;
        __builtin_prefetch(key + look_ahead);
        sl_read_plain_cell(key, row_size, family_size, out);
    }
}
