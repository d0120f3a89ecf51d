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

static sl_status pass_block(void *context, sl_index_entry entry, const sl_block *block, sl_error *err)
{
    index_walk *walk = context;
    sl_status status = pass_key(walk, entry.key, entry.offset, err);
    if (status != SL_OK || block->type != SL_BLOCK_DATA)
        return status;
    if (block->previous_offset != walk->last_offset)
        return sl_damaged_at(err, walk->hfile->file.path, entry.offset, "the index skips or repeats a block");
    walk->last_offset = entry.offset;
    status = pass_key(walk, sl_block_key_at(block, 0), entry.offset, err);
    return status == SL_OK ? pass_key(walk, sl_block_key_at(block, block->cell_count - 1), entry.offset, err)
                           : status;
}

sl_status sl_hfile_check_index(const sl_hfile *hfile, sl_error *err)
{
    index_walk walk = {.hfile = hfile, .last_offset = -1, .last_key.memory = hfile->arena.memory};
    sl_status status = sl_hfile_walk_index(hfile, (sl_bytes){0}, pass_block, &walk, err);
    sl_buffer_free(&walk.last_key);
    return status;
}
