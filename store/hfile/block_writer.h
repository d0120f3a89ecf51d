/* Turns payloads into blocks at the end of a file, and gathers small ones into larger writes.
 *
 * All the parts of an HFile's writer share one of these. They take their memory from its pool, and free none
 * of it. After a failure it writes nothing more, so that they need to check only once. */
#ifndef STORE_HFILE_BLOCK_WRITER_H
#define STORE_HFILE_BLOCK_WRITER_H

#include "blockcache/pool.h"
#include "store/hfile/codec.h"
#include "store/hfile/writer.h"

typedef struct sl_block_writer {
    sl_pool pool;
    sl_status status;
    sl_error *err; /* of the call in progress */
    sl_file file;
    const sl_hfile_options *options;
    sl_compressor compressor;
    sl_buffer unwritten;
    sl_buffer payload; /* for sl_block_writer_start() */
    int64_t offset;    /* of the next block */
    size_t last_size;  /* of the last block as stored, without its checksums */
    int64_t last_offset[SL_BLOCK_DELETE_BLOOM_META + 1];
    uint64_t uncompressed_bytes; /* as the trailer counts them */
} sl_block_writer;

/* `options` outlive the writer. The caller opens its file. */
void sl_block_writer_init(sl_block_writer *writer, const sl_allocator *memory,
                          const sl_hfile_options *options);
void sl_block_writer_free(sl_block_writer *writer);

/* SL_OK, or the first failure. */
static inline sl_status sl_block_writer_status(sl_block_writer *writer)
{
    if (writer->status == SL_OK && writer->pool.failed)
        writer->status = sl_out_of_memory(writer->err);
    return writer->status;
}

/* Lends an empty buffer in which to put a payload together. */
sl_buffer *sl_block_writer_start(sl_block_writer *writer);

/* Returns where the block went and how large it is there, with no key. */
sl_index_entry sl_block_writer_add(sl_block_writer *writer, sl_block_type type, sl_bytes payload);

void sl_block_writer_flush(sl_block_writer *writer);

sl_status sl_block_too_large(size_t size, sl_error *err);

#endif
