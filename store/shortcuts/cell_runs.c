/* The rest of a row, where it lies in one block of one file, needs neither the merge nor the matcher. */
#include "store/shortcuts/runs.h"

bool sl_allows_runs(const sl_family *family, const sl_family_read *read)
{
    return !family->new_versions && !family->mob && read->qualifier_count == 0 &&
           sl_is_all_time(read->time_range) && read->read->max_versions > 0 && read->read->family_limit < 0 &&
           read->read->family_offset == 0;
}

static inline sl_file_cursor *only_cursor_in_row(const sl_store_scanner *scanner)
{
    const sl_merge *merge = &scanner->sources.merge;
    return sl_is_alone_in_row(merge) ? sl_cursor_for_run(merge->front) : NULL;
}

void sl_include_cells(sl_store_scanner *scanner, sl_cells *out, sl_scanner_context *context)
{
    sl_file_cursor *cursor = only_cursor_in_row(scanner);
    if (!cursor || scanner->matcher.deletes.any || !sl_limits_allow_run(context))
        return;
    /* Copies, because the compiler must assume that writing a cell changes whatever a pointer leads to. */
    sl_block_cursor *blocks = &cursor->blocks;
    const uint8_t *data = blocks->block->data.data + SL_KEY_VALUE_HEADER;
    const uint32_t *offset = blocks->block->cell_offsets + blocks->index;
    const sl_block_format format = blocks->format;
    const bool off_heap = blocks->fetched.off_heap;
    const int64_t read_point = cursor->read_point, oldest = scanner->matcher.columns.oldest_unexpired;
    const int64_t most_bytes = sl_bytes_to_spare(scanner, scanner->result_bytes, context);
    int64_t most_cells =
        sl_least((int64_t)(out->capacity - out->count), blocks->block->cell_count - blocks->index - 1);
    if (context->batch_limit > 0)
        most_cells = sl_least(most_cells, context->batch_limit - context->taken.batch);

    /* The keys of a row start alike: the row and the family, each after its size. */
    const uint8_t *first_key = data + *offset;
    size_t row_size = blocks->cell.row_size, family_size = blocks->cell.family_size;
    size_t shared = 2 + row_size + 1 + family_size;
    sl_bytes column = sl_cell_qualifier(&blocks->cell);
    int64_t count = 0, bytes = 0, heap_bytes = 0;
    sl_cell *cell = out->items + out->count;
    for (; count < most_cells; count++, cell++) {
        const uint8_t *key = data + *++offset;
        size_t key_size = sl_load_u32(key - 8);
        if (key_size < shared || !sl_equal(key, shared, first_key, shared) || key[key_size - 1] != SL_PUT)
            break;
        sl_point_at_key(cell, key, row_size, family_size);
        cell->type = SL_PUT;
        cell->tags_size = 0;
        size_t size = SL_KEY_VALUE_HEADER + key_size + cell->value_size;
        cell->sequence_id = format.has_sequence_ids ? sl_load_sequence_id(cell->value + cell->value_size) : 0;
        cell->heap_size = (uint32_t)sl_block_untagged_weight(&format, 1, size, off_heap);
        cell->in_byte_buffer = off_heap;
        if (cell->sequence_id > read_point || cell->timestamp < oldest ||
            sl_equal(cell->qualifier, cell->qualifier_size, column.data, column.size) ||
            bytes + heap_bytes + (int64_t)(4 + size + cell->heap_size) >= most_bytes)
            break;
        column = sl_cell_qualifier(cell);
        bytes += (int64_t)(4 + size);
        heap_bytes += cell->heap_size;
    }
    if (count == 0)
        return;
    blocks->index += (uint32_t)count;
    out->count += (size_t)count;
    sl_count_run(scanner, count, bytes, heap_bytes, context);
    sl_columns_count_any(&scanner->matcher.columns, cell - 1, true);
    scanner->cells_in_row += count;
    scanner->result_bytes += bytes;
    context->taken.batch += count;
    blocks->file->context->shortcuts_taken[SL_CELL_RUN]++;
}

void sl_pass_cells(sl_store_scanner *scanner)
{
    sl_file_cursor *cursor = only_cursor_in_row(scanner);
    if (!cursor || cursor->blocks.file->hfile->max_cell_sequence_id > cursor->read_point)
        return;
    sl_block_cursor *blocks = &cursor->blocks;
    uint32_t last = blocks->index;
    while (last + 1 < blocks->block->cell_count &&
           sl_cell_is_in_row(&blocks->cell, sl_key_row(sl_block_key_at(blocks->block, last + 1).data)))
        last++;
    blocks->file->context->shortcuts_taken[SL_PASSED_CELLS] += last > blocks->index;
    scanner->cells_seen += last - blocks->index;
    blocks->index = last;
}
