#include "store/hfile/block.h"

#include <inttypes.h>

#include "store/hfile/codec.h"
#include "store/hfile/delta.h"
#include "store/hfile/frame.h"
#include "store/hfile/index.h"
#include "store/hfile/wire.h"

static void forget_contents(sl_block *block)
{
    block->storage = block->cell_offsets = NULL;
    block->data = (sl_bytes){0};
    block->key_samples = NULL;
    block->rows = NULL;
}

static void empty(sl_cached_block *cached)
{
    sl_block *block = (sl_block *)cached;
    sl_free(block->memory, block->cell_offsets);
    sl_free(block->memory, block->key_samples);
    sl_free(block->memory, block->rows);
    sl_free(block->memory, block->storage);
    forget_contents(block);
}

static void destroy(sl_cached_block *cached)
{
    empty(cached);
    sl_free(((sl_block *)cached)->memory, cached);
}

void sl_block_refill(sl_block *block, sl_block *same)
{
    block->storage = same->storage;
    block->data = same->data;
    block->cell_offsets = same->cell_offsets;
    block->cell_count = same->cell_count;
    block->cached.real_size = same->cached.real_size;
    forget_contents(same);
}

void sl_block_release(sl_block *block)
{
    if (block && --block->cached.references == 0)
        destroy(&block->cached);
}

static void replace_data(sl_block *block, sl_bytes allocation)
{
    sl_free(block->memory, block->storage);
    block->storage = allocation.data;
    block->data = allocation;
}

static sl_block_kind kind_of(sl_block_type type)
{
    switch (type) {
    case SL_BLOCK_DATA:
        return SL_KIND_DATA;
    case SL_BLOCK_LEAF_INDEX:
    case SL_BLOCK_INTERMEDIATE_INDEX:
    case SL_BLOCK_ROOT_INDEX:
        return SL_KIND_INDEX;
    case SL_BLOCK_BLOOM_CHUNK:
    case SL_BLOCK_GENERAL_BLOOM_META:
    case SL_BLOCK_DELETE_BLOOM_META:
        return SL_KIND_BLOOM;
    default:
        return SL_KIND_OTHER;
    }
}

sl_block *sl_block_new(const sl_allocator *memory, int64_t offset, uint32_t disk_size)
{
    sl_block *block = sl_alloc(memory, sizeof *block);
    if (block)
        *block =
            (sl_block){.cached = {.key.offset = offset, .empty = empty, .references = 1, .destroy = destroy},
                       .memory = memory,
                       .disk_size = disk_size};
    return block;
}

void sl_block_describe(sl_block *block, sl_block_type type, uint32_t payload_size, uint32_t packed_size,
                       int64_t previous_offset)
{
    block->type = type;
    block->previous_offset = previous_offset;
    block->payload_size = payload_size;
    block->packed_size = SL_BLOCK_HEADER_SIZE + packed_size;
    block->cached.kind = kind_of(type);
    block->cached.serialized_size = SL_BLOCK_HEADER_SIZE + (size_t)payload_size;
}

static sl_status decompress(sl_block *block, sl_compression compression, sl_error *err)
{
    if (block->payload_size > SL_MAX_BLOCK_SIZE)
        return sl_damaged(err, "the block claims %" PRIu32 " bytes; the limit is %d", block->payload_size,
                          SL_MAX_BLOCK_SIZE);
    if (compression == SL_COMPRESSION_NONE)
        return block->data.size == block->payload_size
                   ? SL_OK
                   : sl_damaged(err, "the block's two sizes differ, though the file is not compressed");
    uint8_t *payload;
    sl_status status =
        sl_decompress(block->memory, compression, block->data, block->payload_size, &payload, err);
    if (status == SL_OK)
        replace_data(block, (sl_bytes){payload, block->payload_size});
    return status;
}

/* ROW_INDEX_V1 is  plain cells | u32 row count | u32 offset of each row | u32 size of the cells. */
static sl_status strip_row_index(sl_bytes *data, sl_error *err)
{
    sl_input in = sl_input_of(*data);
    *data = sl_take(&in, data->size >= 4 ? sl_load_u32(data->data + data->size - 4) : 0);
    sl_take(&in, (uint64_t)4 * sl_take_u32(&in) + 4);
    return sl_input_done(&in) ? SL_OK : sl_damaged(err, "the block does not decode as ROW_INDEX_V1");
}

static sl_status decode(sl_block *block, const sl_block_format *format, bool encoded, sl_error *err)
{
    sl_input in = sl_input_of(block->data);
    if (encoded != (format->encoding != SL_ENCODING_NONE) ||
        (encoded && sl_take_u16(&in) != format->encoding))
        return sl_damaged(err, "the block's encoding is not the file's");
    block->data = sl_take(&in, in.left);
    if (format->encoding == SL_ENCODING_ROW_INDEX_V1)
        return strip_row_index(&block->data, err);
    if (!encoded)
        return SL_OK;
    sl_bytes plain;
    sl_status status = sl_delta_decode(block->memory, format, block->data, &plain, err);
    if (status == SL_OK)
        replace_data(block, plain);
    return status;
}

static bool skip_cell(sl_input *in, bool has_tags, bool has_sequence_id)
{
    uint64_t sizes = sl_take_u64(in);
    sl_bytes key = sl_take(in, sizes >> 32);
    sl_take(in, sizes & UINT32_MAX);
    if (has_tags)
        sl_take(in, sl_take_u16(in));
    if (has_sequence_id)
        sl_take_vlong(in);
    return !in->failed && sl_is_cell_key(key);
}

/* Makes room for as many cells as could fit and gives back the rest, which is faster than counting first. */
static sl_status find_cells(sl_block *block, const sl_block_format *format, sl_error *err)
{
    size_t most = block->data.size / (SL_KEY_VALUE_HEADER + SL_KEY_OVERHEAD);
    uint32_t *offsets = sl_alloc(block->memory, (most + 1) * sizeof *offsets), count = 0;
    if (!offsets)
        return sl_out_of_memory(err);
    block->cell_offsets = offsets;
    sl_input in = sl_input_of(block->data);
    do {
        uint32_t offset = (uint32_t)(block->data.size - in.left);
        if (!skip_cell(&in, format->has_tags, format->has_sequence_ids))
            return sl_damaged(err, "cell %" PRIu32 " of the block is malformed", count + 1);
        offsets[count++] = offset;
    } while (in.left > 0);
    offsets = sl_resize(block->memory, offsets, (count + 1) * sizeof *offsets);
    if (!offsets)
        return sl_out_of_memory(err);
    offsets[count] = (uint32_t)block->data.size;
    block->cell_offsets = offsets;
    block->cell_count = count;
    return SL_OK;
}

sl_status sl_block_check_order(const sl_block *block, const sl_cell *before, sl_error *err)
{
    sl_cell previous = before ? *before : (sl_cell){0}, cell = {0};
    for (uint32_t i = 0; i < block->cell_count; i++, previous = cell) {
        sl_bytes key = sl_block_key_at(block, i);
        sl_cell_read_key(&cell, key.data, key.size);
        if ((i > 0 || before) && sl_compare_keys(&previous, &cell) > 0)
            return sl_damaged(err, "cell %" PRIu32 " of the block is out of order", i + 1);
    }
    return SL_OK;
}

static sl_status check_payload(sl_block *block, const sl_block_format *format, sl_error *err)
{
    switch (block->type) {
    case SL_BLOCK_DATA:
        return find_cells(block, format, err);
    case SL_BLOCK_LEAF_INDEX:
    case SL_BLOCK_INTERMEDIATE_INDEX:
        return sl_index_check_block(block, sl_data_index_keys(format), err);
    case SL_BLOCK_BLOOM_CHUNK:
        return block->data.size > 0 ? SL_OK : sl_damaged(err, "the bloom chunk is empty");
    default:
        return SL_OK;
    }
}

static sl_status fill(sl_block *block, const sl_block_format *format, sl_bytes stored, sl_error *err)
{
    sl_frame frame;
    sl_status status = sl_frame_open(stored, &frame, &block->data, err);
    if (status != SL_OK)
        return status;
    if (frame.previous_offset < -1 || frame.previous_offset >= block->cached.key.offset)
        return sl_damaged(err, "the block's link to the one before does not point backwards");
    sl_block_describe(block, frame.type, frame.payload_size, (uint32_t)block->data.size,
                      frame.previous_offset);

    status = decompress(block, format->compression, err);
    if (status == SL_OK && block->type == SL_BLOCK_DATA)
        status = decode(block, format, frame.encoded, err);
    if (status == SL_OK)
        status = check_payload(block, format, err);
    /* Scans rely on the order. A writer or a bulk load has checked it, and a checksum has kept it since. */
    if (status == SL_OK && frame.checksum == SL_CHECKSUM_NULL && !format->meta_order)
        status = sl_block_check_order(block, NULL, err);
    block->cached.real_size = block->data.size + block->cell_count * sizeof *block->cell_offsets;
    return status;
}

sl_status sl_block_adopt(const sl_allocator *memory, const sl_block_format *format, sl_bytes stored,
                         const char *path, int64_t offset, sl_block **out, sl_error *err)
{
    *out = NULL;
    sl_block *block = stored.data ? sl_block_new(memory, offset, (uint32_t)stored.size) : NULL;
    if (!block) {
        sl_free(memory, stored.data);
        return sl_out_of_memory(err);
    }
    block->storage = stored.data;
    sl_status status = fill(block, format, stored, err);
    if (status == SL_OK)
        *out = block;
    else
        destroy(&block->cached);
    return sl_locate(status, path, offset, err);
}

sl_status sl_block_parse(const sl_allocator *memory, const sl_block_format *format, sl_bytes stored,
                         const char *path, int64_t offset, sl_block **out, sl_error *err)
{
    stored.data = sl_duplicate(memory, stored.data, stored.size);
    return sl_block_adopt(memory, format, stored, path, offset, out, err);
}
