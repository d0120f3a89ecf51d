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

void sl_bloom_writer_init(sl_bloom_writer *writer, sl_block_writer *blocks, sl_bloom_type type)
{
    *writer = (sl_bloom_writer){.blocks = blocks, .type = type};
    writer->chunks.keys.memory = writer->bits.memory = writer->last_key.memory = &blocks->pool.memory;
    if (type != SL_BLOOM_NONE && blocks->status == SL_OK && !size_chunks(writer, blocks->options))
        blocks->status = sl_fail(blocks->err, SL_ILLEGAL_ARGUMENT,
                                 "no bloom filter has an error rate of %g in chunks of %zu bytes",
                                 (double)blocks->options->bloom_error_rate, writer->chunk_size);
}

/* False when memory has run out. */
static bool open_chunk(sl_bloom_writer *writer, sl_bytes first_key)
{
    uint8_t *bits = sl_buffer_extend(&writer->bits, writer->chunk_size);
    if (bits)
        memset(bits, 0, writer->chunk_size);
    return bits && sl_entry_list_add(&writer->chunks, (sl_index_entry){.key = first_key});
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
static void close_chunk(sl_bloom_writer *writer)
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
    sl_index_entry *chunk = &writer->chunks.entries.items[writer->chunks.entries.count - 1];
    *chunk = (sl_index_entry){chunk->key, (int64_t)start, (uint32_t)size};
}

void sl_bloom_writer_add(sl_bloom_writer *writer, sl_bytes key)
{
    if (writer->key_count > 0 && sl_bytes_equal(key, sl_buffer_bytes(&writer->last_key)))
        return;
    sl_buffer_set(&writer->last_key, key, NULL);
    if (writer->open_keys == 0 && !open_chunk(writer, key))
        return;
    sl_bloom_set_bits(writer->bits.data + writer->bits.size - writer->chunk_size, writer->chunk_size,
                      writer->hash_count, key);
    writer->key_count++;
    if (++writer->open_keys >= writer->keys_per_chunk)
        close_chunk(writer);
}

void sl_bloom_writer_write_chunks(sl_bloom_writer *writer, bool last)
{
    if (last && writer->open_keys > 0)
        close_chunk(writer);
    size_t closed = writer->chunks.entries.count - (writer->open_keys > 0);
    if (writer->written == closed)
        return;
    for (; writer->written < closed; writer->written++) {
        sl_index_entry *chunk = &writer->chunks.entries.items[writer->written];
        sl_bytes bits = {writer->bits.data + chunk->offset, chunk->disk_size};
        sl_index_entry place = sl_block_writer_add(writer->blocks, SL_BLOCK_BLOOM_CHUNK, bits);
        *chunk = (sl_index_entry){chunk->key, place.offset, place.disk_size};
    }
    size_t open_size = writer->open_keys > 0 ? writer->chunk_size : 0;
    memmove(writer->bits.data, writer->bits.data + writer->bits.size - open_size, open_size);
    writer->bits.size = open_size;
}

void sl_bloom_writer_write_meta(sl_bloom_writer *writer, sl_block_type type)
{
    if (writer->key_count == 0)
        return;
    const char *comparator =
        writer->type == SL_BLOOM_ROWCOL ? "org.apache.hadoop.hbase.CellComparatorImpl" : NULL;
    sl_buffer *payload = sl_block_writer_start(writer->blocks);
    sl_buffer_add_u32(payload, SL_BLOOM_VERSION);
    sl_buffer_add_u64(payload, writer->byte_count);
    sl_buffer_add_u32(payload, writer->hash_count);
    sl_buffer_add_u32(payload, SL_BLOOM_MURMUR_HASH);
    sl_buffer_add_u64(payload, writer->key_count);
    sl_buffer_add_u64(payload, writer->key_room);
    sl_buffer_add_u32(payload, (uint32_t)writer->written);
    sl_buffer_add_array(payload, sl_text(comparator));
    sl_entry_list_append_root(&writer->chunks, payload);
    sl_block_writer_add(writer->blocks, type, sl_buffer_bytes(payload));
}
