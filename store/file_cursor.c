#include "store/file_cursor.h"

#include "store/block_cursor.h"
#include "store/file_choice.h"

enum {
    PREFETCH_BYTES = 1024
};

typedef struct file_cursor {
    sl_block_cursor blocks;
    int64_t read_point;
    bool skips_empty_qualifier;

    /* A lazy seek: where to, and the key that the cursor stands on meanwhile. */
    sl_cell target, stand_in;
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
        if (blocks->file->bulk_loaded)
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
    /* On a stand-in key before any real seek. HBase fails here. */
    if (!self->blocks.block)
        return seek(cursor, &self->stand_in, err);
    return settle(self, sl_block_cursor_next(&self->blocks, err), NULL, err);
}

void sl_file_cursor_read_run(sl_cursor *cursor, sl_run *run, sl_cell *out)
{
    file_cursor *self = (file_cursor *)cursor;
    sl_block_cursor *blocks = &self->blocks;
    if (cursor->cell != &blocks->cell || blocks->file->bulk_loaded || blocks->format.has_tags)
        return;
    /* Copies, because the compiler must assume that writing a cell changes whatever a pointer leads to. */
    const sl_cell first = blocks->cell;
    const sl_block_format format = blocks->format;
    const sl_run limits = *run;
    const int64_t read_point = self->read_point;
    const uint8_t *data = blocks->block->data.data;
    const uint32_t *offsets = blocks->block->cell_offsets + blocks->index + 1;
    size_t in_block = blocks->block->cell_count - blocks->index - 1, count = 0;
    size_t most = in_block < limits.most_cells ? in_block : limits.most_cells;
    /* The keys of a row start alike: the row and the family, each after its size. */
    size_t shared = (size_t)(first.qualifier - first.row) + 2;
    sl_bytes column = sl_cell_qualifier(&first);
    int64_t bytes = 0, heap_bytes = 0;
    for (; count < most; count++) {
        const uint8_t *at = data + offsets[count], *key = at + SL_KEY_VALUE_HEADER;
        __builtin_prefetch(at + PREFETCH_BYTES);
        size_t key_size = sl_load_u32(at), value_size = sl_load_u32(at + 4);
        if (key_size < shared || !sl_equal(key, shared, first.row - 2, shared) || key[key_size - 1] != SL_PUT)
            break;
        sl_cell *cell = &out[count];
        cell->row = key + 2;
        cell->family = key + shared - first.family_size;
        cell->qualifier = key + shared;
        cell->value = key + key_size;
        cell->timestamp = (int64_t)sl_load_u64(key + key_size - 9);
        cell->sequence_id = format.has_sequence_ids ? sl_load_vlong(key + key_size + value_size) : 0;
        cell->qualifier_size = (uint32_t)(key_size - shared - 9);
        cell->value_size = (uint32_t)value_size;
        cell->row_size = first.row_size;
        cell->tags_size = 0;
        cell->family_size = first.family_size;
        cell->type = SL_PUT;
        cell->in_byte_buffer = first.in_byte_buffer;
        cell->heap_size = sl_block_cell_weight(&format, cell);
        int64_t size = (int64_t)sl_cell_reply_size(cell);
        if (cell->sequence_id > read_point || cell->timestamp < limits.oldest_timestamp ||
            bytes + heap_bytes + size + cell->heap_size >= limits.most_bytes ||
            sl_equal(cell->qualifier, cell->qualifier_size, column.data, column.size))
            break;
        column = sl_cell_qualifier(cell);
        bytes += size;
        heap_bytes += cell->heap_size;
    }
    blocks->index += (uint32_t)count;
    run->count = count;
    run->bytes = bytes;
    run->heap_bytes = heap_bytes;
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
    self->stand_in = sl_last_on_column(&self->target);
    if (wanted) {
        self->stand_in.timestamp = newest;
        self->stand_in.type = SL_TYPE_MAXIMUM;
    }
    cursor->cell = &self->stand_in;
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
    *self = (file_cursor){.read_point = options.read_point,
                          .skips_empty_qualifier = options.skips_empty_qualifier,
                          .target_storage = {.memory = memory},
                          .row = {.memory = memory},
                          .row_before = {.memory = memory}};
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
