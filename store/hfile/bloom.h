/* A bloom filter in an HFile: an index, held in memory, over chunks that are blocks of their own. */
#ifndef STORE_HFILE_BLOOM_H
#define STORE_HFILE_BLOOM_H

#include "store/base/arena.h"
#include "store/hfile/block.h"

enum {
    SL_BLOOM_VERSION = 3,
    SL_BLOOM_MURMUR_HASH = 1,
};

/* A key is a row, a row prefix or, for ROWCOL, the valid stored key of sl_first_on_column() with no family.
 */
typedef struct sl_bloom {
    sl_bloom_type type; /* SL_BLOOM_NONE if the file has none */
    uint32_t prefix_size;
    uint32_t hash_count;
    const sl_index_entry *chunks;
    size_t chunk_count;
    bool has_last_key; /* only a general bloom has one */
    sl_bytes last_key;
} sl_bloom;

/* The order of the filter's keys. */
int sl_bloom_compare(const sl_bloom *bloom, sl_bytes a, sl_bytes b);

/* The chunk that would hold the key; NULL if the key is before the first. */
const sl_index_entry *sl_bloom_find_chunk(const sl_bloom *bloom, sl_bytes key);

bool sl_bloom_chunk_contains(const sl_bloom *bloom, const sl_block *chunk, sl_bytes key);

/* Sets the key's bits in a chunk of `size` bytes. */
void sl_bloom_set_bits(uint8_t *bits, size_t size, uint32_t hash_count, sl_bytes key);

/* Fills in the hash count and the chunks of a filter whose `type` is set, from the payload of its meta block.
 * The chunks must lie before `end`. A filter whose hash is not murmur is left unused, as of type NONE. */
sl_status sl_bloom_read_meta(sl_bloom *bloom, sl_arena *arena, sl_bytes payload, int64_t end, sl_error *err);

#endif
