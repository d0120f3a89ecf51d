/* Builds a bloom filter chunk by chunk, with HBase's sizes and therefore HBase's false positives. */
#ifndef STORE_HFILE_BLOOM_WRITER_H
#define STORE_HFILE_BLOOM_WRITER_H

#include "store/hfile/index_writer.h"

typedef struct sl_bloom_writer {
    sl_block_writer *blocks;
    sl_bloom_type type;
    size_t chunk_size;
    uint32_t hash_count, keys_per_chunk;

    sl_buffer bits;        /* of the chunks that are not written yet; the last may still be open */
    sl_entry_list waiting; /* those that are closed: each one's first key, and its place in `bits` */
    sl_buffer first_key;   /* of the open chunk */
    uint32_t open_keys;    /* in the open chunk; 0 if there is none */

    sl_entry_list written;
    sl_buffer last_key;
    uint64_t key_count, key_room, byte_count;
} sl_bloom_writer;

/* Fails for options that leave a chunk no room for a key. Free the writer even then. */
sl_status sl_bloom_writer_init(sl_bloom_writer *writer, const sl_allocator *memory, sl_block_writer *blocks,
                               sl_bloom_type type, sl_error *err);
void sl_bloom_writer_free(sl_bloom_writer *writer);

/* Keys come in order. One that repeats the last is ignored. */
sl_status sl_bloom_writer_add(sl_bloom_writer *writer, sl_bytes key, sl_error *err);

/* Writes the chunks that are full and, after the file's last data block, the rest. */
sl_status sl_bloom_writer_write_chunks(sl_bloom_writer *writer, bool last, sl_error *err);

/* Writes nothing for a filter without keys. */
sl_status sl_bloom_writer_write_meta(sl_bloom_writer *writer, sl_block_type type, sl_error *err);

#endif
