/* Holding the index against the data blocks. Checksums do not show that a writer got it wrong, and a seek
 * that trusts a wrong index skips cells or goes round in circles. */
#include "store/hfile/hfile.h"
#include "store/hfile/index.h"

typedef struct index_walk {
    const sl_hfile *hfile;
    int64_t last_offset; /* of a data block */
    sl_buffer last_key;  /* of an entry or a cell: together they are in order */
} index_walk;

static sl_status pass_key(index_walk *walk, sl_bytes key, int64_t offset, sl_error *err)
{
    if (walk->last_key.size > 0 && sl_compare_stored_keys(sl_buffer_bytes(&walk->last_key), key) > 0)
        return sl_damaged_at(err, walk->hfile->file.path, offset, "the index has a wrong key for the block");
    return sl_buffer_set(&walk->last_key, key, err);
}

static sl_status pass_data_block(index_walk *walk, const sl_block *block, sl_error *err)
{
    int64_t offset = block->cached.key.offset;
    if (block->previous_offset != walk->last_offset)
        return sl_damaged_at(err, walk->hfile->file.path, offset, "the index skips or repeats a block");
    walk->last_offset = offset;
    sl_status status = pass_key(walk, sl_block_key_at(block, 0), offset, err);
    return status == SL_OK ? pass_key(walk, sl_block_key_at(block, block->cell_count - 1), offset, err)
                           : status;
}

/* An entry of level 1 names a data block. */
static sl_status follow(index_walk *walk, sl_index_entry entry, uint32_t level, sl_error *err)
{
    sl_block *block = NULL;
    sl_status status = pass_key(walk, entry.key, entry.offset, err);
    if (status == SL_OK)
        status = sl_hfile_read_level(walk->hfile, entry, level - 1, &block, err);
    if (status == SL_OK && level == 1)
        status = pass_data_block(walk, block, err);
    for (size_t i = 0; status == SL_OK && level > 1 && i < sl_block_entry_count(block); i++)
        status = follow(walk, sl_block_entry(block, i), level - 1, err);
    sl_block_release(block);
    return status;
}

sl_status sl_hfile_check_index(const sl_hfile *hfile, sl_error *err)
{
    index_walk walk = {.hfile = hfile, .last_offset = -1, .last_key.memory = &hfile->file.env->memory};
    sl_status status = SL_OK;
    for (size_t i = 0; i < hfile->root_count && status == SL_OK; i++)
        status = follow(&walk, hfile->root[i], hfile->index_levels, err);
    sl_buffer_free(&walk.last_key);
    return status;
}
