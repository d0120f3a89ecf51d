/* Builds a bloom filter chunk by chunk, with HBase's sizes and therefore HBase's false positives. */
#ifndef STORE_HFILE_BLOOM_WRITER_H
#define STORE_HFILE_BLOOM_WRITER_H

#include "store/hfile/index_writer.h"

typedef struct sl_bloom_writer {
    sl_block_writer *blocks;
    sl_bloom_type type;
    size_t chunk_size;
    uint32_t hash_count, keys_per_chunk;

    sl_entry_list chunks; /* under their first keys; until one is written, its entry points into `bits` */
    size_t written;
    sl_buffer bits;     /* of the chunks that are not written yet; the last may still be open */
    uint32_t open_keys; /* in the open chunk; 0 if there is none */

    sl_buffer last_key;
    uint64_t key_count, key_room, byte_count;
} sl_bloom_writer;

/* Fails the block writer for options that leave a chunk no room for a key. */
void sl_bloom_writer_init(sl_bloom_writer *writer, sl_block_writer *blocks, sl_bloom_type type);

/* Keys come in order. One that repeats the last is ignored. */
void sl_bloom_writer_add(sl_bloom_writer *writer, sl_bytes key);

/* Writes the chunks that are full and, after the file's last data block, the rest. */
void sl_bloom_writer_write_chunks(sl_bloom_writer *writer, bool last);

/* Writes nothing for a filter without keys. */
void sl_bloom_writer_write_meta(sl_bloom_writer *writer, sl_block_type type);

#endif
