#include "tests/store/hfile/lookup.h"

#include "tests/support/support.h"

static sl_block *read_entry(const sl_hfile *hfile, sl_index_entry entry, sl_block_type type)
{
    sl_error err;
    sl_block *block;
    assert_ok(sl_hfile_read_block(hfile, entry.offset, entry.disk_size, &block, &err));
    assert_int_equal(block->type, type);
    return block;
}

bool bloom_admits(const sl_hfile *hfile, const sl_bloom *bloom, sl_bytes key)
{
    const sl_index_entry *entry = sl_bloom_find_chunk(bloom, key);
    if (!entry || (bloom->has_last_key && sl_bloom_compare(bloom, key, bloom->last_key) > 0))
        return false;
    sl_block *chunk = read_entry(hfile, *entry, SL_BLOCK_BLOOM_CHUNK);
    bool admitted = sl_bloom_chunk_contains(bloom, chunk, key);
    sl_block_release(chunk);
    return admitted;
}

static bool starts_after(sl_index_entry entry, const sl_cell *cell)
{
    sl_cell key;
    sl_cell_read_key(&key, entry.key.data, entry.key.size);
    return sl_compare_keys(&key, cell) > 0;
}

static int64_t find_block(const sl_hfile *hfile, const sl_cell *cell)
{
    size_t at = 0;
    while (at + 1 < hfile->root_count && !starts_after(hfile->root[at + 1], cell))
        at++;
    sl_index_entry entry = hfile->root[at];
    for (uint32_t level = hfile->index_levels; level > 1; level--) {
        sl_block *block =
            read_entry(hfile, entry, level > 2 ? SL_BLOCK_INTERMEDIATE_INDEX : SL_BLOCK_LEAF_INDEX);
        at = 0;
        while (at + 1 < sl_block_entry_count(block) && !starts_after(sl_block_entry(block, at + 1), cell))
            at++;
        entry = sl_block_entry(block, at);
        sl_block_release(block);
    }
    return entry.offset;
}

static void assert_blooms_admit(const sl_hfile *hfile, const sl_cell *cell)
{
    const sl_bloom *bloom = &hfile->general_bloom;
    sl_bytes key = sl_cell_row(cell);
    if (sl_cell_is_family_delete(cell) && bloom->type != SL_BLOOM_ROWCOL)
        assert_true(bloom_admits(hfile, &hfile->delete_bloom, key));
    sl_buffer storage = {.memory = &sl_system_allocator};
    if (bloom->type == SL_BLOOM_ROWCOL) {
        sl_error err;
        sl_cell column = sl_first_on_column(key, (sl_bytes){0}, sl_cell_qualifier(cell)), copy;
        assert_ok(sl_cell_copy_key(&column, &storage, &copy, &err));
        key = sl_buffer_bytes(&storage);
    } else if (bloom->type == SL_BLOOM_ROW_PREFIX && key.size > bloom->prefix_size) {
        key.size = bloom->prefix_size;
    }
    assert_true(bloom->type == SL_BLOOM_NONE || bloom_admits(hfile, bloom, key));
    sl_buffer_free(&storage);
}

static sl_status check_block(void *context, const sl_block *block, sl_error *err)
{
    (void)err;
    const sl_hfile *hfile = context;
    for (uint32_t i = 0; i < block->cell_count; i++) {
        sl_cell cell;
        sl_block_cell(block, &hfile->format, i, &cell);
        assert_int_equal(find_block(hfile, &cell), block->cached.key.offset);
        assert_blooms_admit(hfile, &cell);
        assert_true(!hfile->has_time_span ||
                    (hfile->time_span.oldest <= cell.timestamp && cell.timestamp <= hfile->time_span.newest));
        assert_true(cell.type != SL_PUT || hfile->earliest_put <= cell.timestamp);
        assert_true(cell.sequence_id <= hfile->max_cell_sequence_id &&
                    cell.tags_size <= hfile->max_tags_size);
    }
    return SL_OK;
}

void assert_every_cell_is_found(const sl_env *env, const char *path)
{
    sl_error err;
    sl_hfile *hfile;
    assert_ok(sl_hfile_open(env, path, &hfile, &err));
    assert_ok(sl_hfile_each_block(hfile, check_block, hfile, &err));
    sl_hfile_close(hfile);
}
