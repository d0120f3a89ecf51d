/* Compressing a block's payload, in the framings of Hadoop's codecs. */
#ifndef STORE_HFILE_CODEC_H
#define STORE_HFILE_CODEC_H

#include "store/base/buffer.h"
#include "store/hfile/format.h"

/* Keeps a codec's state from block to block. Start one with `memory` and `compression` set. */
typedef struct sl_compressor {
    const sl_allocator *memory;
    sl_compression compression;
    struct z_stream_s *gzip;
    struct ZSTD_CCtx_s *zstd;
} sl_compressor;

/* Appends the packed payload; false when memory has run out. */
bool sl_compress(sl_compressor *compressor, sl_bytes payload, sl_buffer *out);

void sl_compressor_free(sl_compressor *compressor);

/* Unpacks exactly `size` bytes into a new allocation. Not for SL_COMPRESSION_NONE. */
sl_status sl_decompress(const sl_allocator *memory, sl_compression compression, sl_bytes packed, size_t size,
                        uint8_t **out, sl_error *err);

#endif
