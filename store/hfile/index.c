#include "store/hfile/index.h"

int sl_compare_stored_keys(sl_bytes a, sl_bytes b)
{
    sl_cell left, right;
    sl_cell_read_key(&left, a.data, a.size);
    sl_cell_read_key(&right, b.data, b.size);
    return sl_compare_keys(&left, &right);
}

/* `previous` is NULL for the first entry. */
static bool is_sound(const sl_index_entry *entry, const sl_index_entry *previous, sl_index_keys keys,
                     int64_t end)
{
    int64_t start = previous ? previous->offset + previous->disk_size : 0;
    if (entry->offset < start || entry->disk_size < SL_BLOCK_HEADER_SIZE ||
        entry->offset > end - entry->disk_size)
        return false;
    if (keys == SL_KEYS_OF_BYTES)
        return !previous || sl_bytes_compare(previous->key, entry->key) <= 0;
    return sl_key_is_valid(entry->key) && (!previous || keys == SL_KEYS_OF_META_CELLS ||
                                           sl_compare_stored_keys(previous->key, entry->key) <= 0);
}

sl_status sl_index_take_root(sl_input *in, size_t count, sl_index_keys keys, int64_t end, sl_arena *arena,
                             const sl_index_entry **entries, sl_error *err)
{
    if (count > in->left / SL_INDEX_ENTRY_HEADER)
        return sl_damaged(err, "the index is too short for its %zu entries", count);
    sl_index_entry *taken = sl_arena_alloc(arena, count * sizeof *taken);
    if (!taken)
        return sl_out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        taken[i].offset = (int64_t)sl_take_u64(in);
        taken[i].disk_size = sl_take_u32(in);
        taken[i].key = sl_take_array(in);
        if (in->failed || !is_sound(&taken[i], i > 0 ? &taken[i - 1] : NULL, keys, end))
            return sl_damaged(err, "entry %zu of the index is malformed", i + 1);
    }
    *entries = taken;
    return SL_OK;
}

size_t sl_block_entry_count(const sl_block *block)
{
    return sl_load_u32(block->data.data);
}

static size_t entry_start(const sl_block *block, size_t index)
{
    return sl_load_u32(block->data.data + 4 * (1 + index));
}

sl_index_entry sl_block_entry(const sl_block *block, size_t index)
{
    size_t start = entry_start(block, index), size = entry_start(block, index + 1) - start;
    const uint8_t *at = block->data.data + 4 * (2 + sl_block_entry_count(block)) + start;
    sl_bytes key = {at + SL_INDEX_ENTRY_HEADER, size - SL_INDEX_ENTRY_HEADER};
    return (sl_index_entry){key, (int64_t)sl_load_u64(at), sl_load_u32(at + 8)};
}

sl_status sl_index_check_block(const sl_block *block, sl_index_keys keys, sl_error *err)
{
    sl_input in = sl_input_of(block->data);
    size_t count = sl_take_u32(&in);
    sl_take(&in, (uint64_t)4 * count);
    size_t entries_size = sl_take(&in, sl_take_u32(&in)).size;
    if (!sl_input_done(&in) || count == 0 || entry_start(block, 0) != 0)
        return sl_damaged(err, "the sizes in the index block do not add up");
    sl_index_entry previous;
    for (size_t i = 0; i < count; i++) {
        size_t end = entry_start(block, i + 1);
        if (end > entries_size || end < entry_start(block, i) + SL_INDEX_ENTRY_HEADER)
            return sl_damaged(err, "entry %zu of the index is out of place", i + 1);
        sl_index_entry entry = sl_block_entry(block, i);
        if (!is_sound(&entry, i > 0 ? &previous : NULL, keys, block->cached.key.offset))
            return sl_damaged(err, "entry %zu of the index is malformed", i + 1);
        previous = entry;
    }
    return SL_OK;
}
