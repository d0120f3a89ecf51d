/* Turns payloads into blocks at the end of a file, and gathers small ones into larger writes. */
#ifndef STORE_HFILE_BLOCK_WRITER_H
#define STORE_HFILE_BLOCK_WRITER_H

#include "store/hfile/codec.h"
#include "store/hfile/writer.h"

typedef struct sl_block_writer {
    sl_file *file;
    const sl_hfile_options *options;
    sl_compressor compressor;
    sl_buffer unwritten;
    sl_buffer payload; /* for sl_block_writer_start() */
    int64_t offset;    /* of the next block */
    size_t last_size;  /* of the last block as stored, without its checksums */
    int64_t last_offset[SL_BLOCK_DELETE_BLOOM_META + 1];
    uint64_t uncompressed_bytes; /* as the trailer counts them */
} sl_block_writer;

/* `file` and `options` outlive the writer. */
void sl_block_writer_init(sl_block_writer *writer, const sl_allocator *memory, sl_file *file,
                          const sl_hfile_options *options);

/* Says in `place`, unless that is NULL, where the block went and how large it is there. */
sl_status sl_block_writer_add(sl_block_writer *writer, sl_block_type type, sl_bytes payload,
                              sl_index_entry *place, sl_error *err);

/* The same in two steps, for a payload that is put together in the buffer that the first lends. */
sl_buffer *sl_block_writer_start(sl_block_writer *writer);
sl_status sl_block_writer_end(sl_block_writer *writer, sl_block_type type, sl_index_entry *place,
                              sl_error *err);

sl_status sl_block_writer_flush(sl_block_writer *writer, sl_error *err);
void sl_block_writer_free(sl_block_writer *writer);

sl_status sl_block_too_large(size_t size, sl_error *err);

#endif
