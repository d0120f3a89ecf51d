/* Reading an HFile from end to end, which checks what no single block can show. */
#include <inttypes.h>

#include "store/hfile/hfile.h"
#include "store/hfile/wire.h"

/* The data blocks so far. */
typedef struct tally {
    int64_t last_offset, cell_count;
} tally;

static sl_status count_data_block(const sl_hfile *hfile, const sl_block *block, tally *seen, sl_error *err)
{
    int64_t offset = block->cached.key.offset;
    if (block->previous_offset != seen->last_offset)
        return sl_damaged(err, "the data block does not link to the one before");
    if (offset < hfile->first_data_offset || offset > hfile->last_data_offset)
        return sl_damaged(err, "the data block is not in the index");
    seen->last_offset = offset;
    seen->cell_count += block->cell_count;
    return SL_OK;
}

static sl_status check_tally(const sl_hfile *hfile, const tally *seen, sl_error *err)
{
    if (seen->cell_count == hfile->cell_count && seen->last_offset == hfile->last_data_offset)
        return SL_OK;
    return sl_damaged(err,
                      "the blocks hold %" PRId64 " cells up to offset %" PRId64
                      ", but the trailer claims %" PRId64 " up to %" PRId64,
                      seen->cell_count, seen->last_offset, hfile->cell_count, hfile->last_data_offset);
}

sl_status sl_hfile_each_block(const sl_hfile *hfile, sl_block_visitor visit, void *context, sl_error *err)
{
    tally seen = {.last_offset = -1};
    int64_t offset = 0;
    for (uint32_t size = 0; offset < hfile->load_on_open_offset;) {
        sl_block *block;
        sl_status status = sl_hfile_read_block(hfile, offset, size, &block, err);
        if (status != SL_OK)
            return status;
        if (block->type == SL_BLOCK_DATA)
            status = sl_locate(count_data_block(hfile, block, &seen, err), hfile->file.path, offset, err);
        if (status == SL_OK)
            status = visit(context, block, err);
        offset += block->disk_size;
        size = block->next_disk_size;
        sl_block_release(block);
        if (status != SL_OK)
            return status;
    }
    return sl_locate(check_tally(hfile, &seen, err), hfile->file.path, offset, err);
}

typedef struct cell_walk {
    const sl_hfile *hfile;
    sl_cell_visitor visit;
    void *context;
    sl_cell last; /* of the blocks so far, in `last_storage` */
    sl_buffer last_storage;
} cell_walk;

static sl_status check_order(cell_walk *walk, const sl_block *block, sl_error *err)
{
    const sl_hfile *hfile = walk->hfile;
    const sl_cell *before = block->previous_offset >= 0 ? &walk->last : NULL;
    sl_status status = hfile->format.meta_order ? SL_OK : sl_block_check_order(block, before, err);
    if (status != SL_OK)
        return status;
    sl_cell cell = {0};
    sl_block_cell(block, &hfile->format, block->cell_count - 1, &cell);
    if (block->cached.key.offset == hfile->last_data_offset && sl_compare_keys(&cell, &hfile->last_key) != 0)
        return sl_damaged(err, "the last cell does not have the key that the file info gives");
    return sl_cell_copy_key(&cell, &walk->last_storage, &walk->last, err);
}

/* A visitor sees no cell of a block that is out of order. */
static sl_status visit_cells(void *context, const sl_block *block, sl_error *err)
{
    cell_walk *walk = context;
    if (block->type != SL_BLOCK_DATA)
        return SL_OK;
    sl_status status =
        sl_locate(check_order(walk, block, err), walk->hfile->file.path, block->cached.key.offset, err);
    sl_cell cell = {0};
    for (uint32_t i = 0; i < block->cell_count && status == SL_OK; i++) {
        sl_block_cell(block, &walk->hfile->format, i, &cell);
        status = walk->visit(walk->context, &cell, err);
    }
    return status;
}

sl_status sl_hfile_each_cell(const sl_hfile *hfile, sl_cell_visitor visit, void *context, sl_error *err)
{
    cell_walk walk = {
        .hfile = hfile, .visit = visit, .context = context, .last_storage.memory = &hfile->file.env->memory};
    sl_status status = sl_hfile_each_block(hfile, visit_cells, &walk, err);
    sl_buffer_free(&walk.last_storage);
    return status;
}
