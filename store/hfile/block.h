/* One block of an HFile in memory: verified, uncompressed and, if it holds cells, decoded and checked, so
 * that nothing that reads it needs to check bounds again. */
#ifndef STORE_HFILE_BLOCK_H
#define STORE_HFILE_BLOCK_H

#include "blockcache/cache.h"
#include "store/base/cell.h"
#include "store/hfile/format.h"

typedef enum sl_block_type {
    SL_BLOCK_DATA, /* plain or encoded */
    SL_BLOCK_LEAF_INDEX,
    SL_BLOCK_INTERMEDIATE_INDEX,
    SL_BLOCK_ROOT_INDEX,
    SL_BLOCK_BLOOM_CHUNK,
    SL_BLOCK_META,
    SL_BLOCK_FILE_INFO,
    SL_BLOCK_GENERAL_BLOOM_META,
    SL_BLOCK_DELETE_BLOOM_META,
} sl_block_type;

/* Made with `kind`, `serialized_size`, `real_size`, `empty`, `references`, `destroy` and the key's offset set
 * in `cached`. */
typedef struct sl_block {
    sl_cached_block cached;
    const sl_allocator *memory;
    sl_block_type type;
    int64_t previous_offset; /* of the block of this type before it, or -1 */
    uint32_t disk_size;      /* header, stored payload and checksums */
    uint32_t next_disk_size; /* of the block that follows it; 0 if unknown */
    uint32_t packed_size;    /* header and stored payload */
    uint32_t payload_size;   /* uncompressed but still encoded, as the header states it */
    /* The payload. For cells, whatever the encoding: KeyValues, each followed by its tags and sequence id if
     * the file has those. There is at least one, and `cell_offsets` says where each starts and the last ends.
     */
    sl_bytes data;
    const uint32_t *cell_offsets;
    uint32_t cell_count;
    /* Shortcut: each is NULL until store/shortcuts has allocated it, and is freed with the contents. */
    struct sl_key_samples *key_samples;
    struct sl_block_rows *rows;
    const void *storage; /* the allocation that `data` lies in */
} sl_block;

/* The two steps to a block without contents. NULL when memory has run out. */
sl_block *sl_block_new(const sl_allocator *memory, int64_t offset, uint32_t disk_size);
void sl_block_describe(sl_block *block, sl_block_type type, uint32_t payload_size, uint32_t packed_size,
                       int64_t previous_offset);

/* From a block's bytes as they lie on disk, at `offset` of the file that `path` names in messages. */
sl_status sl_block_parse(const sl_allocator *memory, const sl_block_format *format, sl_bytes stored,
                         const char *path, int64_t offset, sl_block **out, sl_error *err);

/* The same, but takes over `stored`, an allocation from `memory`, even if it fails. That saves a copy. */
sl_status sl_block_adopt(const sl_allocator *memory, const sl_block_format *format, sl_bytes stored,
                         const char *path, int64_t offset, sl_block **out, sl_error *err);

/* Fails unless its cells, if it has any, are in order and follow `before`, which may be NULL. */
sl_status sl_block_check_order(const sl_block *block, const sl_cell *before, sl_error *err);

/* Gives a block that the cache has emptied the contents of `same`, which is the same block read again. */
void sl_block_refill(sl_block *block, sl_block *same);

/* Keeps the bytes of a block that is held, without the cache's noticing. */
static inline void sl_block_retain(sl_block *block)
{
    block->cached.references++;
}

/* Undoes that, or drops the maker's reference to a block that no cache has seen. Accepts NULL. */
void sl_block_release(sl_block *block);

/* A Hadoop vlong whose bytes are known to be there. */
static inline int64_t sl_load_vlong(const uint8_t *at)
{
    int first = at[0] < 128 ? at[0] : at[0] - 256;
    if (first >= -112)
        return first;
    bool negative = first < -120;
    uint64_t value = 0;
    for (int i = 1; i <= (negative ? -120 : -112) - first; i++)
        value = value << 8 | at[i];
    return (int64_t)(negative ? ~value : value);
}

/* The vlong that ends a cell. The usual ones are read as the tail of a word that begins within the cell. */
static SL_ALWAYS_INLINE int64_t sl_load_sequence_id(const uint8_t *at)
{
    unsigned size = 0x90U - at[0]; /* of a positive number beyond 127 */
    if (size - 1 >= 8)
        return sl_load_vlong(at);
    return (int64_t)(sl_load_u64(at + size - 7) & UINT64_MAX >> (64 - 8 * size));
}

static inline sl_bytes sl_block_key_at(const sl_block *block, size_t index)
{
    const uint8_t *at = block->data.data + block->cell_offsets[index];
    return (sl_bytes){at + SL_KEY_VALUE_HEADER, sl_load_u32(at)};
}

/* Sets all but `heap_size` and `in_byte_buffer`. */
static SL_ALWAYS_INLINE void sl_block_cell(const sl_block *block, const sl_block_format *format,
                                           uint32_t index, sl_cell *cell)
{
    const uint8_t *tail = sl_cell_read_key_value(cell, block->data.data + block->cell_offsets[index]);
    cell->tags_size = 0;
    if (format->has_tags) {
        cell->tags_size = sl_load_u16(tail);
        tail += SL_TAGS_HEADER + cell->tags_size;
    }
    cell->sequence_id = format->has_sequence_ids ? sl_load_sequence_id(tail) : 0;
}

/* Where an index points. `key` is the block's first key, or one that sorts between it and the block before.
 */
typedef struct sl_index_entry {
    sl_bytes key;
    int64_t offset;
    uint32_t disk_size;
} sl_index_entry;

/* For a leaf or intermediate index block, which has at least one entry, each with a valid key and pointing
 * at a block that lies before this one. */
size_t sl_block_entry_count(const sl_block *block);
sl_index_entry sl_block_entry(const sl_block *block, size_t index);

#endif
