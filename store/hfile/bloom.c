#include "store/hfile/bloom.h"

#include "store/hfile/index.h"

enum {
    MOST_HASHES = 256, /* the smallest error rate that a float can hold needs 150 */
};

/* MurmurHash2, except that HBase sign-extends the last one to three bytes. */
static uint32_t murmur(sl_bytes key, uint32_t seed)
{
    const uint32_t multiplier = 0x5BD1E995;
    uint32_t hash = seed ^ (uint32_t)key.size;
    size_t at = 0;
    for (; at + 4 <= key.size; at += 4) {
        uint32_t word = __builtin_bswap32(sl_load_u32(key.data + at)) * multiplier;
        hash = hash * multiplier ^ (word ^ word >> 24) * multiplier;
    }
    for (size_t i = 0; at + i < key.size; i++)
        hash ^= (uint32_t)(int8_t)key.data[at + i] << 8 * i;
    if (at < key.size)
        hash *= multiplier;
    hash = (hash ^ hash >> 13) * multiplier;
    return hash ^ hash >> 15;
}

typedef struct probes {
    uint32_t hash, step, bit_count;
} probes;

static probes probes_for(sl_bytes key, size_t chunk_size)
{
    uint32_t hash = murmur(key, 0);
    return (probes){.hash = hash, .step = murmur(key, hash), .bit_count = (uint32_t)(8 * chunk_size)};
}

/* HBase takes the absolute value of a signed remainder. */
static uint32_t next_bit(probes *probe)
{
    uint32_t magnitude = (int32_t)probe->hash < 0 ? -probe->hash : probe->hash;
    probe->hash += probe->step;
    uint32_t count = probe->bit_count; /* mostly a power of two, which needs no division */
    return count & (count - 1) ? magnitude % count : magnitude & (count - 1);
}

void sl_bloom_set_bits(uint8_t *bits, size_t size, uint32_t hash_count, sl_bytes key)
{
    probes probe = probes_for(key, size);
    for (uint32_t i = 0; i < hash_count; i++) {
        uint32_t bit = next_bit(&probe);
        bits[bit / 8] |= 1U << bit % 8;
    }
}

bool sl_bloom_chunk_contains(const sl_bloom *bloom, const sl_block *chunk, sl_bytes key)
{
    probes probe = probes_for(key, chunk->data.size);
    for (uint32_t i = 0; i < bloom->hash_count; i++) {
        uint32_t bit = next_bit(&probe);
        if (!(chunk->data.data[bit / 8] >> bit % 8 & 1))
            return false;
    }
    return true;
}

int sl_bloom_compare(const sl_bloom *bloom, sl_bytes a, sl_bytes b)
{
    return bloom->type == SL_BLOOM_ROWCOL ? sl_compare_stored_keys(a, b) : sl_bytes_compare(a, b);
}

const sl_index_entry *sl_bloom_find_chunk(const sl_bloom *bloom, sl_bytes key)
{
    size_t after;
    SL_SEARCH(after, bloom->chunk_count, sl_bloom_compare(bloom, bloom->chunks[after].key, key) <= 0);
    return after > 0 ? &bloom->chunks[after - 1] : NULL;
}

/* u32 version | u64 bytes | u32 hash count | u32 hash type | u64 keys | u64 room for keys | u32 chunk count |
 * comparator's name | chunks */
sl_status sl_bloom_read_meta(sl_bloom *bloom, sl_arena *arena, sl_bytes payload, int64_t end, sl_error *err)
{
    if (!sl_arena_keep(arena, &payload))
        return sl_out_of_memory(err);
    sl_input in = sl_input_of(payload);
    uint32_t version = sl_take_u32(&in);
    sl_take_u64(&in);
    bloom->hash_count = sl_take_u32(&in);
    uint32_t hash_type = sl_take_u32(&in);
    sl_take(&in, 8 + 8);
    bloom->chunk_count = sl_take_u32(&in);
    sl_take_array(&in); /* the filter's type already says how its keys compare */
    if (in.failed || version != SL_BLOOM_VERSION || bloom->hash_count > MOST_HASHES ||
        bloom->chunk_count == 0)
        return sl_damaged(err, "the bloom filter's description is malformed");
    if (hash_type != SL_BLOOM_MURMUR_HASH) {
        *bloom = (sl_bloom){0};
        return SL_OK;
    }
    sl_index_keys keys = bloom->type == SL_BLOOM_ROWCOL ? SL_KEYS_OF_CELLS : SL_KEYS_OF_BYTES;
    sl_status status = sl_index_take_root(&in, bloom->chunk_count, keys, end, arena, &bloom->chunks, err);
    if (status == SL_OK && !sl_input_done(&in))
        return sl_damaged(err, "the bloom filter has more chunks than it says");
    return status;
}
