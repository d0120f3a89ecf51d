/* Where an HFile's cells belong: their family, and where their rows begin, end and have their middle. */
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

bool sl_hfile_lies_within(const sl_hfile *hfile, sl_bytes start, sl_bytes end)
{
    return sl_bytes_compare(sl_hfile_first_row(hfile), start) >= 0 &&
           (end.size == 0 || sl_compare_row_to(&hfile->last_key, end) < 0);
}

sl_status sl_hfile_check_family(const sl_hfile *hfile, sl_bytes family, sl_error *err)
{
    if (hfile->cell_count == 0 || sl_bytes_equal(sl_cell_family(&hfile->last_key), family))
        return SL_OK;
    return sl_fail(err, SL_DO_NOT_RETRY, "%s is to go into the family \"%s\", but its cells name \"%s\"",
                   hfile->file.path, sl_show(family).text, sl_show(sl_cell_family(&hfile->last_key)).text);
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

typedef struct range_walk {
    const sl_hfile *hfile;
    sl_bytes start, end;
    sl_cell_visitor visit;
    void *context;
} range_walk;

/* SL_END once the range has ended. */
static sl_status visit_within(void *context, sl_index_entry entry, const sl_block *block, sl_error *err)
{
    (void)entry;
    const range_walk *walk = context;
    sl_status status = SL_OK;
    sl_cell cell = {0};
    for (uint32_t i = 0; i < block->cell_count && status == SL_OK; i++) {
        sl_block_cell(block, &walk->hfile->format, i, &cell);
        if (walk->end.size > 0 && sl_compare_row_to(&cell, walk->end) >= 0)
            return SL_END;
        if (sl_compare_row_to(&cell, walk->start) >= 0)
            status = walk->visit(walk->context, &cell, err);
    }
    return status;
}

sl_status sl_hfile_each_cell_in(const sl_hfile *hfile, sl_bytes start, sl_bytes end, sl_cell_visitor visit,
                                void *context, sl_error *err)
{
    range_walk walk = {hfile, start, end, visit, context};
    sl_status status = sl_hfile_walk_index(hfile, start, visit_within, &walk, err);
    return status == SL_END ? SL_OK : status;
}
