#include "store/hfile/bloom_writer.h"

#include <math.h>

#include "store/hfile/bloom.h"
#include "store/hfile/wire.h"

/* Each rounding, and each choice of float or double, is HBase's. */
static bool size_chunks(sl_bloom_writer *writer, const sl_hfile_options *options)
{
    float rate = options->bloom_error_rate;
    if (writer->type == SL_BLOOM_ROWCOL)
        rate = (float)(1 - sqrt((double)(1 - rate))); /* a read probes such a filter twice */
    size_t unit = (size_t)1 << options->bloom_max_fold;
    writer->chunk_size = ((size_t)options->bloom_block_size + unit - 1) / unit * unit;
    uint64_t bit_count = 8 * (uint64_t)writer->chunk_size;
    double bits = (double)bit_count, log_rate = log((double)rate);
    double ideal_keys = floor(bits * (M_LN2 * M_LN2 / -log_rate));
    if (!(ideal_keys >= 1 && ideal_keys <= bits))
        return false;
    uint64_t bits_per_key = bit_count / (uint64_t)ideal_keys;
    double hashes = ceil(M_LN2 * (double)bits_per_key);
    writer->hash_count = (uint32_t)hashes;
    writer->keys_per_chunk = (uint32_t)(-bits / hashes * log(1 - exp(log_rate / hashes)));
    return true;
}

sl_status sl_bloom_writer_init(sl_bloom_writer *writer, const sl_allocator *memory, sl_block_writer *blocks,
                               sl_bloom_type type, sl_error *err)
{
    *writer = (sl_bloom_writer){.blocks = blocks,
                                .type = type,
                                .bits.memory = memory,
                                .waiting = sl_entry_list_make(memory),
                                .first_key.memory = memory,
                                .written = sl_entry_list_make(memory),
                                .last_key.memory = memory};
    if (type != SL_BLOOM_NONE && !size_chunks(writer, blocks->options))
        return sl_fail(err, SL_ILLEGAL_ARGUMENT,
                       "no bloom filter has an error rate of %g in chunks of %zu bytes",
                       (double)blocks->options->bloom_error_rate, writer->chunk_size);
    return SL_OK;
}

void sl_bloom_writer_free(sl_bloom_writer *writer)
{
    sl_buffer_free(&writer->bits);
    sl_entry_list_free(&writer->waiting);
    sl_buffer_free(&writer->first_key);
    sl_entry_list_free(&writer->written);
    sl_buffer_free(&writer->last_key);
}

static sl_status open_chunk(sl_bloom_writer *writer, sl_bytes first_key, sl_error *err)
{
    uint8_t *bits = sl_buffer_extend(&writer->bits, writer->chunk_size);
    if (!bits)
        return sl_out_of_memory(err);
    memset(bits, 0, writer->chunk_size);
    return sl_buffer_set(&writer->first_key, first_key, err);
}

/* Eight bytes at a time: every flush folds a chunk, however few its cells. */
static void fold_in_half(uint8_t *bits, size_t half)
{
    size_t at = 0;
    for (uint64_t low, high; at + sizeof low <= half; at += sizeof low) {
        memcpy(&low, bits + at, sizeof low);
        memcpy(&high, bits + half + at, sizeof high);
        low |= high;
        memcpy(bits + at, &low, sizeof low);
    }
    for (; at < half; at++)
        bits[at] |= bits[half + at];
}

/* HBase folds a chunk for as long as its size is even and it is under half full, whatever the most folds that
 * the settings allow. */
static sl_status close_chunk(sl_bloom_writer *writer, sl_error *err)
{
    size_t size = writer->chunk_size, start = writer->bits.size - size;
    uint32_t room = writer->keys_per_chunk;
    for (; size % 2 == 0 && room > 2 * writer->open_keys; room /= 2) {
        size /= 2;
        fold_in_half(writer->bits.data + start, size);
    }
    writer->bits.size = start + size;
    writer->open_keys = 0;
    writer->key_room += room;
    writer->byte_count += size;
    sl_index_entry chunk = {sl_buffer_bytes(&writer->first_key), (int64_t)start, (uint32_t)size};
    return sl_entry_list_add(&writer->waiting, chunk, err);
}

sl_status sl_bloom_writer_add(sl_bloom_writer *writer, sl_bytes key, sl_error *err)
{
    if (writer->key_count > 0 && sl_bytes_equal(key, sl_buffer_bytes(&writer->last_key)))
        return SL_OK;
    sl_status status = sl_buffer_set(&writer->last_key, key, err);
    if (status == SL_OK && writer->open_keys == 0)
        status = open_chunk(writer, key, err);
    if (status != SL_OK)
        return status;
    sl_bloom_set_bits(writer->bits.data + writer->bits.size - writer->chunk_size, writer->chunk_size,
                      writer->hash_count, key);
    writer->key_count++;
    return ++writer->open_keys >= writer->keys_per_chunk ? close_chunk(writer, err) : SL_OK;
}

sl_status sl_bloom_writer_write_chunks(sl_bloom_writer *writer, bool last, sl_error *err)
{
    sl_status status = last && writer->open_keys > 0 ? close_chunk(writer, err) : SL_OK;
    if (writer->waiting.count == 0)
        return status;
    for (size_t i = 0; i < writer->waiting.count && status == SL_OK; i++) {
        sl_index_entry chunk = sl_entry_list_get(&writer->waiting, i);
        sl_bytes bits = {writer->bits.data + chunk.offset, chunk.disk_size};
        status = sl_block_writer_add(writer->blocks, SL_BLOCK_BLOOM_CHUNK, bits, &chunk, err);
        if (status == SL_OK)
            status = sl_entry_list_add(&writer->written, chunk, err);
    }
    sl_entry_list_clear(&writer->waiting);
    size_t open_size = writer->open_keys > 0 ? writer->chunk_size : 0;
    memmove(writer->bits.data, writer->bits.data + writer->bits.size - open_size, open_size);
    writer->bits.size = open_size;
    return status;
}

sl_status sl_bloom_writer_write_meta(sl_bloom_writer *writer, sl_block_type type, sl_error *err)
{
    if (writer->key_count == 0)
        return SL_OK;
    const char *comparator =
        writer->type == SL_BLOOM_ROWCOL ? "org.apache.hadoop.hbase.CellComparatorImpl" : NULL;
    sl_buffer *payload = sl_block_writer_start(writer->blocks);
    sl_buffer_add_u32(payload, SL_BLOOM_VERSION);
    sl_buffer_add_u64(payload, writer->byte_count);
    sl_buffer_add_u32(payload, writer->hash_count);
    sl_buffer_add_u32(payload, SL_BLOOM_MURMUR_HASH);
    sl_buffer_add_u64(payload, writer->key_count);
    sl_buffer_add_u64(payload, writer->key_room);
    sl_buffer_add_u32(payload, (uint32_t)writer->written.count);
    sl_buffer_add_array(payload, sl_text(comparator));
    sl_entry_list_append_root(&writer->written, payload);
    return sl_block_writer_end(writer->blocks, type, NULL, err);
}
