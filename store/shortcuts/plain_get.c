/* It looks for the row without the cache's noticing. Only when it has the cells does it count the hits that
 * the scanners would have had: one on the bloom filter, and one on the block. */
#include "store/shortcuts/plain_get.h"

#include "store/shortcuts/runs.h"

/* The only file that can hold the row, if its cells can be read as they lie; or NULL. */
static sl_store_file *only_file(const sl_store *store, const sl_family_read *read)
{
    sl_range range = sl_narrow_files(store->context, &store->files, read->read);
    if (range.end - range.first != 1)
        return NULL;
    sl_store_file *file = store->files.items[range.first];
    const sl_hfile *hfile = file->hfile;
    bool plain = !file->bulk_loaded && !sl_store_file_is_half(file) && !hfile->format.has_tags &&
                 hfile->index_levels == 1 && hfile->max_cell_sequence_id <= read->read_point &&
                 hfile->general_bloom.type == SL_BLOOM_ROW;
    return plain ? file : NULL;
}

/* NULL unless the cache has it, with its contents. */
static sl_block *cached(const sl_store_file *file, const sl_index_entry *entry, sl_block_type type)
{
    sl_block_key key = {file->info.cache_id, entry->offset};
    sl_block *block = (sl_block *)sl_cache_peek(file->context->cache, key);
    return block && block->type == type && block->data.data ? block : NULL;
}

/* NULL unless it says that the row may be there. */
static sl_block *bloom_chunk_for(const sl_store_file *file, sl_bytes row)
{
    const sl_bloom *bloom = &file->hfile->general_bloom;
    const sl_index_entry *entry = sl_bloom_find_chunk(bloom, row);
    sl_block *chunk = entry ? cached(file, entry, SL_BLOCK_BLOOM_CHUNK) : NULL;
    return chunk && sl_bloom_chunk_contains(bloom, chunk, row) ? chunk : NULL;
}

/* The last block that begins before the row. */
static sl_block *block_for(sl_store_file *file, sl_bytes row)
{
    const sl_index_entry *root = file->hfile->root;
    sl_range range = sl_narrow_keys(file, NULL, file->hfile->root_count, row);
    size_t after;
    SL_SEARCH(after, range.end - range.first,
              sl_bytes_compare(sl_key_row(root[range.first + after].key.data), row) < 0);
    after += range.first;
    return after > 0 ? cached(file, &root[after - 1], SL_BLOCK_DATA) : NULL;
}

/* False unless the row is there, is plain, and ends before the block does. */
static bool find_cells(sl_store_file *file, sl_block *block, const sl_family_read *read, sl_cells *out)
{
    sl_bytes row = read->read->start;
    sl_range range = sl_narrow_keys(file, block, block->cell_count, row);
    size_t before;
    SL_SEARCH(before, range.end - range.first,
              sl_bytes_compare(sl_row_in_block(block, (uint32_t)(range.first + before)), row) < 0);
    for (uint32_t at = (uint32_t)(range.first + before); at < block->cell_count; at++) {
        if (!sl_bytes_equal(sl_row_in_block(block, at), row))
            return out->count > 0;
        if (!sl_vector_reserve(file->context->memory, out, 1))
            return false;
        sl_cell *cell = &out->items[out->count++];
        sl_make_plain(cell);
        sl_block_cell(block, &file->hfile->format, at, cell);
        if (cell->type != SL_PUT || cell->timestamp < read->now - file->family->ttl_ms ||
            (out->count > 1 && sl_compare_qualifiers(cell - 1, cell) == 0))
            return false;
    }
    return false;
}

static void count_hit(sl_store_context *context, const sl_block *block)
{
    sl_cache_hit(context->cache, &block->cached, 1);
    context->io.cache_bytes += sl_bytes_of_hit(block);
}

static bool allows_plain_get(const sl_store *store, const sl_family_read *read)
{
    const sl_store_context *shared = store->context;
    const sl_family *family = &store->family;
    return shared->shortcuts && !shared->watcher && !shared->interrupted && !read->listener &&
           !sl_store_has_unflushed(store) && sl_allows_runs(family, read) && family->cache.data_on_read &&
           family->file.bloom != SL_BLOOM_NONE;
}

sl_block *sl_take_plain_get(sl_store *store, const sl_family_read *read, sl_cells *out,
                            sl_scanner_context *context)
{
    sl_store_file *file = allows_plain_get(store, read) ? only_file(store, read) : NULL;
    sl_block *chunk = file ? bloom_chunk_for(file, read->read->start) : NULL;
    sl_block *block = chunk ? block_for(file, read->read->start) : NULL;
    /* A cell is longer in a reply than in its block, but not twice as long. */
    if (!block || 2 * (int64_t)block->data.size > store->family.max_row_size ||
        !find_cells(file, block, read, out)) {
        out->count = 0;
        return NULL;
    }
    count_hit(store->context, chunk);
    count_hit(store->context, block);
    context->block_bytes += block->payload_size;
    context->rows_scanned++;
    store->context->shortcuts_taken[SL_PLAIN_GET]++;
    sl_block_retain(block);
    return block;
}
