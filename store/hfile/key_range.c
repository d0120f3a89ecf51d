/* Where an HFile's rows begin, end and have their middle. */
#include "store/hfile/wire.h"

#include "store/hfile/hfile.h"

static sl_bytes row_of(sl_index_entry entry)
{
    return sl_key_row(entry.key.data);
}

sl_bytes sl_hfile_first_row(const sl_hfile *hfile)
{
    return row_of(hfile->root[0]);
}

bool sl_hfile_overlaps(const sl_hfile *hfile, sl_bytes start, sl_bytes end)
{
    if (hfile->root_count == 0)
        return false;
    return (end.size == 0 || sl_bytes_compare(sl_hfile_first_row(hfile), end) < 0) &&
           sl_compare_row_to(&hfile->last_key, start) >= 0;
}

sl_status sl_hfile_middle_row(const sl_hfile *hfile, sl_buffer *row, sl_error *err)
{
    if (hfile->index_levels == 1)
        return sl_buffer_set(row, row_of(hfile->root[hfile->root_count / 2]), err);
    int64_t offset = (int64_t)sl_load_u64(hfile->middle);
    uint32_t entry = sl_load_u32(hfile->middle + 12);
    sl_block *leaf;
    sl_status status = sl_hfile_read_block(hfile, offset, sl_load_u32(hfile->middle + 8), &leaf, err);
    if (status != SL_OK)
        return status;
    if (leaf->type == SL_BLOCK_LEAF_INDEX && entry < sl_block_entry_count(leaf))
        status = sl_buffer_set(row, row_of(sl_block_entry(leaf, entry)), err);
    else
        status = sl_damaged_at(err, hfile->file.path, offset, "the middle key is not where the index says");
    sl_block_release(leaf);
    return status;
}
