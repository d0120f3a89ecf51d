#include "store/files/store_file.h"

#include "store/base/jvm_sizes.h"
#include "store/files/read_watcher.h"
#include "store/hfile/wire.h"

/* Takes over `hfile`, even if it fails. */
static sl_status wrap(sl_store_context *context, const sl_family *family, sl_hfile *hfile,
                      const sl_store_file_info *info, uint64_t id, sl_store_file **out, sl_error *err)
{
    sl_bytes row = info->split_row;
    sl_store_file *file = *out = sl_alloc(context->memory, sizeof *file + row.size);
    if (!file) {
        sl_hfile_close(hfile);
        return sl_out_of_memory(err);
    }
    bool bulk_loaded = info->bulk_sequence_id >= 0;
    int64_t sequence_id = bulk_loaded ? info->bulk_sequence_id : hfile->max_sequence_id;
    *file = (sl_store_file){.context = context,
                            .family = family,
                            .hfile = hfile,
                            .info = *info,
                            .id = id,
                            /* HBase counts a top half as newer than its bottom half. */
                            .sequence_id = sequence_id + (info->part == SL_TOP_HALF && sequence_id >= 0),
                            .bulk_loaded = bulk_loaded,
                            .shared_handle = SL_NEW_FILE_HANDLE,
                            .first_row.memory = context->memory};
    file->info.split_row.data = (const uint8_t *)(file + 1);
    sl_copy((uint8_t *)(file + 1), row.data, row.size);
    return SL_OK;
}

static sl_status open_at(sl_store_context *context, const sl_family *family, const char *path,
                         const sl_store_file_info *info, uint64_t id, sl_store_file **out, sl_error *err)
{
    sl_hfile *hfile;
    *out = NULL;
    sl_status status = sl_hfile_open(context->env, path, &hfile, err);
    return status == SL_OK ? wrap(context, family, hfile, info, id, out, err) : status;
}

sl_status sl_store_file_adopt(sl_store_context *context, const sl_family *family, sl_hfile *hfile,
                              uint64_t id, sl_store_file **out, sl_error *err)
{
    return wrap(context, family, hfile, &(sl_store_file_info){.cache_id = id, .bulk_sequence_id = -1}, id,
                out, err);
}

sl_status sl_store_file_open(sl_store_context *context, const sl_family *family, const char *path,
                             uint64_t id, int64_t bulk_sequence_id, sl_store_file **out, sl_error *err)
{
    sl_store_file_info info = {.cache_id = id, .bulk_sequence_id = bulk_sequence_id};
    sl_status status = open_at(context, family, path, &info, id, out, err);
    if (*out)
        (*out)->info.keeps_sequence_ids = (*out)->hfile->keeps_sequence_ids;
    return status;
}

sl_status sl_store_file_open_shared(sl_store_context *context, const sl_family *family,
                                    const sl_store_file_info *info, uint64_t id, sl_store_file **out,
                                    sl_error *err)
{
    sl_status status = open_at(context, family, info->shared->path, info, id, out, err);
    if (*out) {
        (*out)->hfile->keeps_sequence_ids = info->keeps_sequence_ids;
        sl_shared_file_hold(info->shared);
    }
    return status;
}

static void free_file(sl_store_file *file)
{
    sl_hfile_close(file->hfile);
    sl_buffer_free(&file->first_row);
    sl_free(file->context->memory, file->root_samples);
    sl_free(file->context->memory, file);
}

void sl_store_file_close(sl_store_file *file)
{
    if (!file)
        return;
    sl_shared_file_close(file->info.shared);
    free_file(file);
}

void sl_store_file_delete(sl_store_file *file)
{
    if (!file)
        return;
    if (file->info.shared) {
        file->info.shared->all->halves_dropped += sl_store_file_is_half(file);
        sl_shared_file_drop(file->info.shared);
    } else {
        file->context->env->remove(file->context->env->context, file->hfile->file.path);
    }
    free_file(file);
}

size_t sl_store_file_evict(const sl_store_file *file)
{
    return sl_cache_remove_file(file->context->cache, file->info.cache_id);
}

int64_t sl_store_file_newest(const sl_store_file *file)
{
    const sl_hfile *hfile = file->hfile;
    return hfile->has_time_span && hfile->cell_count > 0 ? hfile->time_span.newest : SL_LATEST;
}

static bool is_packed(const sl_cache_policy *policy, const sl_block *block)
{
    return policy->packed && block->type == SL_BLOCK_DATA;
}

void sl_label_block(sl_block *block, const sl_family *family, uint64_t file)
{
    block->cached.key.file = file;
    block->cached.owner = family->cache.owner;
    block->cached.disk_size = block->disk_size;
    if (is_packed(&family->cache, block))
        block->cached.serialized_size = block->packed_size;
    block->cached.knows_next_size = block->next_disk_size > 0;
}

/* Index and bloom blocks are cached whatever the family says, if there is a cache. A block of unknown kind
 * might be one of them. */
static bool is_cached_on_read(const sl_cache_policy *policy, sl_block_kind kind)
{
    return policy->data_on_read || (kind != SL_KIND_DATA && kind != SL_KIND_OTHER && !policy->absent) ||
           (policy->prefetch && kind == SL_KIND_DATA);
}

static bool means_to_cache(const sl_store_file *file, sl_block_request request)
{
    return request.cache && is_cached_on_read(&file->family->cache, request.kind);
}

/* HBase's bucket cache also serves a half from the blocks of the whole file. */
static sl_block_key key_to_ask_for(const sl_store_file *file, int64_t offset)
{
    sl_block_key own = {file->info.cache_id, offset};
    if (!sl_store_file_is_half(file) || file->info.linked)
        return own;
    const sl_cache *cache = file->context->cache;
    sl_block_key whole = {file->info.shared->id, offset};
    return sl_cache_is_in_buckets(cache, whole) && !sl_cache_is_in_buckets(cache, own) ? whole : own;
}

/* HBase looks a second time, under a lock, before it reads a block that it means to cache. */
static sl_block_hold look_up(const sl_store_file *file, sl_block_request request)
{
    const sl_cache_policy *policy = &file->family->cache;
    if (!is_cached_on_read(policy, request.kind) && !policy->data_on_write)
        return (sl_block_hold){0};
    sl_block_key key = key_to_ask_for(file, request.offset);
    sl_block_hold hold = sl_cache_get(file->context->cache, key, request.kind, false);
    if (!hold.block && means_to_cache(file, request))
        hold = sl_cache_get(file->context->cache, key, request.kind, true);
    return hold;
}

static void count_file_read(sl_io_counters *io, sl_file_handle *handle, sl_block_request request,
                            const sl_block *block)
{
    io->block_reads++;
    io->file_bytes += block->disk_size + (handle->known_header == request.offset ? 0 : SL_BLOCK_HEADER_SIZE);
    if (block->next_disk_size > 0)
        handle->known_header = request.offset + block->disk_size;
}

/* Sets what the block weighs in the LRU cache, and returns whether HBase would have read it off the heap. */
static bool weigh(const sl_store_file *file, sl_block_request request, sl_block *block)
{
    size_t unpacked = SL_BLOCK_HEADER_SIZE + (size_t)block->payload_size;
    /* An uncompressed block stays in the buffer that it was read into, with its checksums and the next
     * header. */
    size_t as_read = (size_t)block->disk_size + SL_BLOCK_HEADER_SIZE;
    size_t buffer = file->hfile->format.compression == SL_COMPRESSION_NONE ? as_read : unpacked;
    bool bound_for_lru =
        means_to_cache(file, request) && (!sl_cache_has_buckets(file->context->cache) ||
                                          (request.kind != SL_KIND_UNKNOWN && request.kind != SL_KIND_DATA));
    bool off_heap = !bound_for_lru && (int64_t)buffer >= file->family->cache.least_pooled_size;
    if (is_packed(&file->family->cache, block)) /* so does a block that is cached compressed */
        buffer = as_read;
    block->cached.heap_size = sl_jvm_block(off_heap ? unpacked : buffer);
    if (sl_store_file_is_half(file))
        block->cached.heap_size +=
            sl_jvm_name_of_half(file->info.linked, file->family->cache.table_name_size);
    return off_heap;
}

/* HBase unpacks a block that is cached compressed into a buffer from its pool, and lets the cache's go. */
static sl_fetched_block take_hit(const sl_store_file *file, sl_block_hold hold)
{
    const sl_cache_policy *policy = &file->family->cache;
    sl_block *block = (sl_block *)hold.block;
    if (!is_packed(policy, block) || file->hfile->format.compression == SL_COMPRESSION_NONE)
        return (sl_fetched_block){.hold = hold, .off_heap = hold.pinned};
    sl_block_retain(block);
    sl_cache_release(file->context->cache, hold);
    int64_t unpacked = SL_BLOCK_HEADER_SIZE + (int64_t)block->payload_size;
    return (sl_fetched_block){.hold = {.block = hold.block},
                              .off_heap = unpacked >= policy->least_pooled_size};
}

static sl_status read_from_file(sl_store_file *file, sl_file_handle *handle, sl_block_request request,
                                sl_fetched_block *out, sl_error *err)
{
    sl_block *block;
    sl_status status = sl_hfile_read_block(file->hfile, request.offset, request.disk_size, &block, err);
    if (status != SL_OK)
        return status;
    count_file_read(&file->context->io, handle, request, block);
    const sl_cache_policy *policy = &file->family->cache;
    sl_label_block(block, file->family, file->info.cache_id);
    bool off_heap = weigh(file, request, block);
    if (request.cache && is_cached_on_read(policy, block->cached.kind) &&
        !sl_cache_insert(file->context->cache, &block->cached, policy->in_memory)) {
        sl_block_release(block);
        return sl_out_of_memory(err);
    }
    *out = (sl_fetched_block){.hold = {.block = &block->cached}, .off_heap = off_heap};
    return SL_OK;
}

/* Reads again a block whose contents the cache has freed. HBase would still have them, so nothing is counted.
 */
static sl_status refill(const sl_store_file *file, sl_block *block, sl_error *err)
{
    sl_block *same;
    int64_t offset = block->cached.key.offset;
    sl_status status = sl_hfile_read_block(file->hfile, offset, block->disk_size, &same, err);
    if (status != SL_OK)
        return status;
    if (same->type == block->type) {
        sl_block_refill(block, same);
        sl_cache_note_refill(file->context->cache, &block->cached);
    } else {
        status =
            sl_damaged_at(err, file->hfile->file.path, offset, "the block has changed since it was read");
    }
    sl_block_release(same);
    return status;
}

sl_status sl_store_file_fetch(sl_store_file *file, sl_file_handle *handle, sl_block_request request,
                              sl_fetched_block *out, sl_error *err)
{
    if (request.offset < 0 || request.offset >= file->hfile->load_on_open_offset)
        return sl_damaged_at(err, file->hfile->file.path, request.offset, "no block can lie here");
    if (file->context->interrupted)
        return sl_interrupted(err);
    sl_block_hold hold = look_up(file, request);
    if (hold.block) {
        sl_block *block = (sl_block *)hold.block;
        sl_status status = block->data.data || file->hfile->make_block ? SL_OK : refill(file, block, err);
        if (status != SL_OK) {
            sl_cache_release(file->context->cache, hold);
            return status;
        }
        file->context->io.cache_bytes += sl_bytes_of_hit(block);
        *out = take_hit(file, hold);
    } else {
        sl_status status = read_from_file(file, handle, request, out, err);
        if (status != SL_OK)
            return status;
    }
    sl_read_watcher *watcher = file->context->watcher;
    sl_status status = SL_OK;
    if (request.kind != SL_KIND_UNKNOWN && request.kind != out->hold.block->kind)
        status = sl_damaged_at(err, file->hfile->file.path, request.offset,
                               "the block is not of the kind that the index promises");
    else if (watcher)
        status = watcher->fetched(watcher,
                                  &(sl_watched_fetch){file, (sl_block *)out->hold.block, request.kind,
                                                      .from_disk = !hold.block,
                                                      .streaming = handle != &file->shared_handle},
                                  err);
    if (status != SL_OK)
        sl_cache_release(file->context->cache, out->hold);
    return status;
}

void sl_store_file_prefetch(sl_store_file *file)
{
    const sl_cache_policy *policy = &file->family->cache;
    sl_cache *cache = file->context->cache;
    sl_file_handle handle = SL_NEW_FILE_HANDLE;
    sl_block_request request = {.kind = SL_KIND_UNKNOWN};
    bool fits = policy->prefetch && policy->data_on_read;
    size_t data_blocks = 0;
    while (fits && request.offset < file->hfile->load_on_open_offset) {
        request.cache = !sl_cache_is_in_buckets(cache, key_to_ask_for(file, request.offset));
        sl_fetched_block fetched;
        if (read_from_file(file, &handle, request, &fetched, NULL) != SL_OK)
            return;
        const sl_block *block = (const sl_block *)fetched.hold.block;
        fits = !request.cache || policy->in_memory || sl_cache_prefetch_fits(cache, &block->cached);
        data_blocks += block->type == SL_BLOCK_DATA;
        request.offset += block->disk_size;
        request.disk_size = block->next_disk_size;
        sl_cache_release(cache, fetched.hold);
    }
    if (fits)
        sl_cache_prefetch_finished(cache, file->info.cache_id, data_blocks);
}
