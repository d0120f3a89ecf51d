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

static sl_status visit_if_within(const range_walk *walk, const sl_cell *cell, sl_error *err)
{
    if (walk->end.size > 0 && sl_compare_row_to(cell, walk->end) >= 0)
        return SL_END;
    return sl_compare_row_to(cell, walk->start) >= 0 ? walk->visit(walk->context, cell, err) : SL_OK;
}

/* `level` is 0 for a data block. SL_END once the range has ended. */
static sl_status visit_below(const range_walk *walk, sl_index_entry entry, uint32_t level, sl_error *err);

/* `index` is NULL for the root. All that lies below an entry comes before the next entry's key. */
static sl_status visit_entries(const range_walk *walk, const sl_block *index, uint32_t level, sl_error *err)
{
    const sl_index_entry *root = walk->hfile->root;
    uint32_t count = index ? sl_block_entry_count(index) : (uint32_t)walk->hfile->root_count;
    sl_status status = SL_OK;
    for (uint32_t i = 1; i <= count && status == SL_OK; i++)
        if (i == count ||
            sl_bytes_compare(row_of(index ? sl_block_entry(index, i) : root[i]), walk->start) >= 0)
            status = visit_below(walk, index ? sl_block_entry(index, i - 1) : root[i - 1], level - 1, err);
    return status;
}

static sl_status visit_below(const range_walk *walk, sl_index_entry entry, uint32_t level, sl_error *err)
{
    sl_block *block;
    sl_status status = sl_hfile_read_level(walk->hfile, entry, level, &block, err);
    if (status != SL_OK)
        return status;
    if (level > 0)
        status = visit_entries(walk, block, level, err);
    sl_cell cell = {0};
    for (uint32_t i = 0; level == 0 && i < block->cell_count && status == SL_OK; i++) {
        sl_block_cell(block, &walk->hfile->format, i, &cell);
        status = visit_if_within(walk, &cell, err);
    }
    sl_block_release(block);
    return status;
}

sl_status sl_hfile_each_cell_in(const sl_hfile *hfile, sl_bytes start, sl_bytes end, sl_cell_visitor visit,
                                void *context, sl_error *err)
{
    range_walk walk = {hfile, start, end, visit, context};
    sl_status status = visit_entries(&walk, NULL, hfile->index_levels, err);
    return status == SL_END ? SL_OK : status;
}
