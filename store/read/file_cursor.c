#include "store/read/file_cursor.h"

#include "store/read/block_cursor.h"
#include "store/read/file_choice.h"

typedef struct file_cursor {
    sl_block_cursor blocks;
    int64_t read_point;
    bool skips_empty_qualifier;

    /* A lazy seek: where to, and the key that the cursor stands on meanwhile. */
    sl_cell target, fake_key;
    sl_buffer target_storage;
    bool target_is_forward;

    /* Walking backwards, the cursor looks one row further than it needs, and so saves a search the next time.
     */
    bool knows_row_before;
    sl_buffer row, row_before;
} file_cursor;

/* After a move of the lower half: passes over cells that are too new. With a row, gives up beyond it. */
static SL_ALWAYS_INLINE sl_status settle(file_cursor *self, sl_status moved, const sl_bytes *within_row,
                                         sl_error *err)
{
    sl_block_cursor *blocks = &self->blocks;
    for (bool stepped = false; moved == SL_OK; stepped = true) {
        blocks->base.cell = &blocks->cell;
        if (blocks->file->bulk_loaded && !blocks->file->hfile->keeps_sequence_ids)
            blocks->cell.sequence_id = blocks->file->sequence_id;
        if (within_row && stepped && sl_compare_row_to(&blocks->cell, *within_row) > 0)
            return SL_END;
        if (blocks->cell.sequence_id <= self->read_point)
            return SL_OK;
        moved = sl_block_cursor_next(blocks, err);
    }
    blocks->base.cell = NULL;
    return moved;
}

static sl_status arrive(file_cursor *self, sl_status moved, sl_error *err)
{
    self->blocks.base.seek_pending = false;
    self->knows_row_before = false;
    return settle(self, moved, NULL, err);
}

static sl_status seek(sl_cursor *cursor, const sl_cell *key, sl_error *err)
{
    file_cursor *self = (file_cursor *)cursor;
    return arrive(self, sl_block_cursor_seek(&self->blocks, key, err), err);
}

static sl_status reseek(sl_cursor *cursor, const sl_cell *key, sl_error *err)
{
    file_cursor *self = (file_cursor *)cursor;
    return arrive(self, sl_block_cursor_reseek(&self->blocks, key, err), err);
}

static sl_status next(sl_cursor *cursor, sl_error *err)
{
    file_cursor *self = (file_cursor *)cursor;
    /* On a fake key before any real seek. HBase fails here. */
    if (!self->blocks.block)
        return seek(cursor, &self->fake_key, err);
    return settle(self, sl_block_cursor_next(&self->blocks, err), NULL, err);
}

static bool may_have_plain_cells(const sl_block_cursor *blocks)
{
    return blocks->base.cell == &blocks->cell && !blocks->file->bulk_loaded && !blocks->format.has_tags;
}

void sl_file_cursor_read_cells(sl_cursor *cursor, sl_plain_cells *cells)
{
    file_cursor *self = (file_cursor *)cursor;
    if (!may_have_plain_cells(&self->blocks))
        return;
    cells->read_point = self->read_point;
    sl_read_plain_cells(&self->blocks, cells);
    self->blocks.index += (uint32_t)cells->count;
}

size_t sl_file_cursor_pass_cells(sl_cursor *cursor)
{
    file_cursor *self = (file_cursor *)cursor;
    sl_block_cursor *blocks = &self->blocks;
    if (!may_have_plain_cells(blocks) || blocks->file->hfile->max_cell_sequence_id > self->read_point)
        return 0;
    const sl_block *block = blocks->block;
    uint32_t first = blocks->index + 1, end = first;
    while (end < block->cell_count &&
           sl_cell_is_in_row(&blocks->cell, sl_key_row(sl_block_key_at(block, end).data)))
        end++;
    blocks->index = end - 1;
    return end - first;
}

sl_status sl_file_cursor_read_rows(sl_cursor *cursor, sl_plain_rows *rows, sl_error *err)
{
    file_cursor *self = (file_cursor *)cursor;
    sl_block_cursor *blocks = &self->blocks;
    if (!may_have_plain_cells(blocks) ||
        (rows->reversed && !(self->knows_row_before && sl_block_cursor_path_is_cached(blocks))))
        return SL_OK;
    rows->read_point = self->read_point;
    sl_find_plain_rows(blocks, rows);
    if (rows->run->rows == 0)
        return SL_OK;
    sl_status status = SL_OK;
    if (rows->reversed) {
        /* What enter_row() would have left behind. It walks down the index twice. */
        sl_block_cursor_count_walks(blocks, 2 * rows->run->rows);
        sl_block_cursor_stand_on(blocks, rows->next - 1);
        status = sl_buffer_set(&self->row_before, sl_cell_row(&blocks->cell), err);
    }
    sl_block_cursor_stand_on(blocks, rows->next);
    return status;
}

static sl_status finish_seek(sl_cursor *cursor, sl_error *err)
{
    file_cursor *self = (file_cursor *)cursor;
    return self->target_is_forward ? reseek(cursor, &self->target, err) : seek(cursor, &self->target, err);
}

static sl_status may_hold(file_cursor *self, const sl_cell *key, bool *may, sl_error *err)
{
    sl_store_file *file = self->blocks.file;
    if (file->hfile->general_bloom.type == SL_BLOOM_ROWCOL)
        return sl_store_file_may_hold_column(file, sl_cell_row(key), sl_cell_qualifier(key), may, err);
    if (self->skips_empty_qualifier && sl_cell_is_family_delete(key))
        return sl_store_file_may_delete_family(file, self->blocks.handle != &file->shared_handle,
                                               sl_cell_row(key), may, err);
    return SL_OK;
}

static sl_status seek_lazily(sl_cursor *cursor, const sl_cell *key, bool forward, bool use_bloom,
                             sl_error *err)
{
    file_cursor *self = (file_cursor *)cursor;
    bool wanted = true;
    sl_status status = use_bloom && key->family_size > 0 ? may_hold(self, key, &wanted, err) : SL_OK;
    if (status != SL_OK)
        return status;
    int64_t newest = sl_store_file_newest(self->blocks.file);
    if (wanted && key->timestamp <= newest)
        return forward ? reseek(cursor, key, err) : seek(cursor, key, err);

    status = sl_cell_copy_key(key, &self->target_storage, &self->target, err);
    if (status != SL_OK)
        return status;
    self->target_is_forward = forward;
    /* The file has nothing in this column, or nothing as new as the key. */
    self->fake_key = sl_last_on_column(&self->target);
    if (wanted) {
        self->fake_key.timestamp = newest;
        self->fake_key.type = SL_TYPE_MAXIMUM;
    }
    cursor->cell = &self->fake_key;
    cursor->seek_pending = wanted;
    return SL_OK;
}

static sl_status find_row_before(file_cursor *self, sl_bytes row, sl_buffer *found, sl_error *err)
{
    sl_cell first = sl_first_on_row(row);
    sl_status status = sl_block_cursor_seek_before(&self->blocks, &first, err);
    return status == SL_OK ? sl_buffer_set(found, sl_cell_row(&self->blocks.cell), err) : status;
}

/* To the first cell of `self->row`, by way of the row before it unless the file can seek within a block at
 * once. */
static sl_status enter_row(file_cursor *self, sl_error *err)
{
    sl_cell first = sl_first_on_row(sl_buffer_bytes(&self->row));
    if (self->blocks.format.encoding == SL_ENCODING_ROW_INDEX_V1)
        return sl_block_cursor_seek(&self->blocks, &first, err);
    sl_status status = find_row_before(self, sl_cell_row(&first), &self->row_before, err);
    self->knows_row_before = status == SL_OK;
    if (status == SL_END)
        status = sl_block_cursor_first(&self->blocks, err);
    return status == SL_OK ? sl_block_cursor_reseek(&self->blocks, &first, err) : status;
}

static sl_status previous_row(sl_cursor *cursor, sl_bytes row, sl_error *err)
{
    file_cursor *self = (file_cursor *)cursor;
    bool looks_ahead = self->blocks.format.encoding != SL_ENCODING_ROW_INDEX_V1;
    bool known = self->knows_row_before && sl_bytes_compare(sl_buffer_bytes(&self->row_before), row) <= 0;
    cursor->seek_pending = false;
    for (;; known = self->knows_row_before) {
        sl_status status = known ? SL_OK : find_row_before(self, row, &self->row_before, err);
        if (status == SL_OK) {
            sl_buffer_swap(&self->row, &self->row_before);
            status = enter_row(self, err);
        }
        if (status != SL_OK) {
            cursor->cell = NULL;
            return status;
        }
        row = sl_buffer_bytes(&self->row);
        status = settle(self, SL_OK, &row, err);
        if (status != SL_END)
            return status;
        /* The whole row is too new. If it was the file's first, HBase gives up but leaves the cursor on the
         * next row's cell, where a scanner that is just starting on this file will find it. */
        if (looks_ahead && !known && !self->knows_row_before)
            return SL_END;
    }
}

static sl_bytes last_row(const sl_cursor *cursor)
{
    return sl_cell_row(&sl_file_cursor_file(cursor)->hfile->last_key);
}

static void shipped(sl_cursor *cursor)
{
    sl_block_cursor_shipped(&((file_cursor *)cursor)->blocks);
}

void sl_file_cursor_lighten(sl_cursor *cursor)
{
    sl_block_cursor_lighten(&((file_cursor *)cursor)->blocks);
}

static void close_cursor(sl_cursor *cursor)
{
    file_cursor *self = (file_cursor *)cursor;
    sl_block_cursor_destroy(&self->blocks);
    sl_buffer_free(&self->target_storage);
    sl_buffer_free(&self->row);
    sl_buffer_free(&self->row_before);
    sl_free(self->row.memory, self);
}

static const sl_cursor_ops ops = {
    .next = next,
    .seek = seek,
    .reseek = reseek,
    .seek_lazily = seek_lazily,
    .finish_seek = finish_seek,
    .previous_row = previous_row,
    .last_row = last_row,
    .shipped = shipped,
    .close = close_cursor,
};

sl_status sl_file_cursor_open(sl_store_file *file, sl_file_cursor_options options, sl_cursor **out,
                              sl_error *err)
{
    const sl_allocator *memory = file->context->memory;
    file_cursor *self = sl_alloc(memory, sizeof *self);
    if (!self)
        return sl_out_of_memory(err);
    /* Field by field: zeroing it all, only to fill most of it again, is a cost that a get feels. */
    self->read_point = options.read_point;
    self->skips_empty_qualifier = options.skips_empty_qualifier;
    self->knows_row_before = false;
    self->target_storage = self->row = self->row_before = (sl_buffer){.memory = memory};
    sl_block_cursor_init(&self->blocks, file, options.cache_blocks, options.streaming);
    *out = &self->blocks.base;
    (*out)->ops = &ops;
    (*out)->rank = options.rank;
    return SL_OK;
}

sl_store_file *sl_file_cursor_file(const sl_cursor *cursor)
{
    return ((const file_cursor *)cursor)->blocks.file;
}
