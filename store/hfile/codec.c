#include "store/hfile/codec.h"

#define ZLIB_CONST
#include <lz4.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "store/hfile/wire.h"

enum {
    GZIP_WINDOW = 16 + MAX_WBITS, /* the 16 asks zlib for a gzip member */
    GZIP_MEMORY_LEVEL = 8,
    GZIP_SYSTEM_AT = 9,
    /* Hadoop's codecs have a buffer of 256 KiB, which must hold a chunk even if it grows. */
    SNAPPY_CHUNK = 218422,
    LZ4_CHUNK = 261100,
};

static void *zlib_alloc(void *memory, unsigned count, unsigned size)
{
    return sl_alloc(memory, (size_t)count * size);
}

static void zlib_free(void *memory, void *allocation)
{
    sl_free(memory, allocation);
}

static z_stream zlib_stream(const sl_allocator *memory)
{
    return (z_stream){.zalloc = zlib_alloc, .zfree = zlib_free, .opaque = (void *)memory};
}

/* With the settings of Java's Deflater, so that the bytes are HBase's. */
static bool start_gzip(sl_compressor *compressor)
{
    if (compressor->gzip)
        return deflateReset(compressor->gzip) == Z_OK;
    compressor->gzip = sl_alloc(compressor->memory, sizeof *compressor->gzip);
    if (!compressor->gzip)
        return false;
    *compressor->gzip = zlib_stream(compressor->memory);
    return deflateInit2(compressor->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL,
                        Z_DEFAULT_STRATEGY) == Z_OK;
}

static bool pack_gzip(sl_compressor *compressor, sl_bytes payload, sl_buffer *out)
{
    if (!start_gzip(compressor))
        return false;
    z_stream *stream = compressor->gzip;
    size_t room = deflateBound(stream, payload.size);
    if (!sl_buffer_reserve(out, room))
        return false;
    stream->next_in = payload.data;
    stream->avail_in = (uInt)payload.size;
    stream->next_out = out->data + out->size;
    stream->avail_out = (uInt)room;
    if (deflate(stream, Z_FINISH) != Z_STREAM_END)
        return false;
    out->data[out->size + GZIP_SYSTEM_AT] = 0; /* as Hadoop writes it everywhere */
    out->size += stream->total_out;
    return true;
}

static bool pack_zstd(sl_compressor *compressor, sl_bytes payload, sl_buffer *out)
{
    if (!compressor->zstd)
        compressor->zstd = ZSTD_createCCtx();
    size_t room = ZSTD_compressBound(payload.size);
    if (!compressor->zstd || !sl_buffer_reserve(out, room))
        return false;
    size_t size = ZSTD_compressCCtx(compressor->zstd, out->data + out->size, room, payload.data, payload.size,
                                    ZSTD_CLEVEL_DEFAULT);
    if (ZSTD_isError(size))
        return false;
    out->size += size;
    return true;
}

static bool pack_chunk(sl_compression compression, sl_bytes chunk, sl_buffer *out)
{
    size_t size = compression == SL_COMPRESSION_SNAPPY ? snappy_max_compressed_length(chunk.size)
                                                       : LZ4_COMPRESSBOUND(chunk.size);
    if (!sl_buffer_reserve(out, 4 + size))
        return false;
    const char *from = (const char *)chunk.data;
    char *to = (char *)out->data + out->size + 4;
    if (compression == SL_COMPRESSION_SNAPPY)
        snappy_compress(from, chunk.size, to, &size);
    else
        size = (size_t)LZ4_compress_default(from, to, (int)chunk.size, (int)size);
    sl_store_u32(out->data + out->size, (uint32_t)size);
    out->size += 4 + size;
    return true;
}

/* Hadoop's block framing: u32 unpacked size, then `u32 size | chunk` until it is reached. */
static bool pack_chunks(sl_compression compression, sl_bytes payload, sl_buffer *out)
{
    size_t most = compression == SL_COMPRESSION_SNAPPY ? SNAPPY_CHUNK : LZ4_CHUNK;
    sl_buffer_add_u32(out, (uint32_t)payload.size);
    for (sl_input in = sl_input_of(payload); in.left > 0;)
        if (!pack_chunk(compression, sl_take(&in, in.left < most ? in.left : most), out))
            return false;
    if (payload.size > most)
        sl_buffer_add_u32(out, 0); /* Hadoop ends a split payload with an empty group */
    return !out->failed;
}

bool sl_compress(sl_compressor *compressor, sl_bytes payload, sl_buffer *out)
{
    switch (compressor->compression) {
    case SL_COMPRESSION_NONE:
        sl_buffer_add(out, payload);
        return !out->failed;
    case SL_COMPRESSION_GZ:
        return pack_gzip(compressor, payload, out);
    case SL_COMPRESSION_ZSTD:
        return pack_zstd(compressor, payload, out);
    default:
        return pack_chunks(compressor->compression, payload, out);
    }
}

void sl_compressor_free(sl_compressor *compressor)
{
    if (compressor->gzip)
        deflateEnd(compressor->gzip);
    sl_free(compressor->memory, compressor->gzip);
    ZSTD_freeCCtx(compressor->zstd);
}

static sl_status unpack_gzip(const sl_allocator *memory, sl_bytes packed, uint8_t *out, size_t size)
{
    z_stream stream = zlib_stream(memory);
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return SL_NO_MEMORY;
    stream.next_in = packed.data;
    stream.avail_in = (uInt)packed.size;
    stream.next_out = out;
    stream.avail_out = (uInt)size;
    int result = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    if (result == Z_MEM_ERROR)
        return SL_NO_MEMORY;
    return result == Z_STREAM_END && stream.avail_in == 0 && stream.avail_out == 0 ? SL_OK : SL_CORRUPT_HFILE;
}

/* `size` comes in as the room at `out`, and leaves as the part of it that was filled. */
static sl_status unpack_chunk(sl_compression compression, sl_bytes chunk, uint8_t *out, size_t *size)
{
    const char *from = (const char *)chunk.data;
    if (compression == SL_COMPRESSION_SNAPPY)
        return snappy_uncompress(from, chunk.size, (char *)out, size) == SNAPPY_OK ? SL_OK : SL_CORRUPT_HFILE;
    if (compression == SL_COMPRESSION_LZ4) {
        int filled = LZ4_decompress_safe(from, (char *)out, (int)chunk.size, (int)*size);
        *size = (size_t)filled;
        return filled >= 0 ? SL_OK : SL_CORRUPT_HFILE;
    }
    *size = ZSTD_decompress(out, *size, chunk.data, chunk.size);
    if (ZSTD_getErrorCode(*size) == ZSTD_error_memory_allocation)
        return SL_NO_MEMORY;
    return ZSTD_isError(*size) ? SL_CORRUPT_HFILE : SL_OK;
}

static sl_status unpack_chunks(sl_compression compression, sl_bytes packed, uint8_t *out, size_t size)
{
    sl_input in = sl_input_of(packed);
    while (in.left > 0) {
        size_t group = sl_take_u32(&in);
        if (group > size)
            return SL_CORRUPT_HFILE;
        size -= group;
        while (group > 0) {
            sl_bytes chunk = sl_take(&in, sl_take_u32(&in));
            size_t filled = group;
            sl_status status = in.failed ? SL_CORRUPT_HFILE : unpack_chunk(compression, chunk, out, &filled);
            if (status != SL_OK)
                return status;
            out += filled;
            group -= filled;
        }
    }
    return size == 0 && !in.failed ? SL_OK : SL_CORRUPT_HFILE;
}

/* Under one code, Hadoop's ZSTD codec writes a bare frame and HBase's own writes frames as chunks. */
static bool is_bare_zstd_frame(sl_bytes packed)
{
    return sl_bytes_start_with(packed, sl_text("\x28\xB5\x2F\xFD"));
}

static sl_status unpack(const sl_allocator *memory, sl_compression compression, sl_bytes packed, uint8_t *out,
                        size_t size)
{
    if (compression == SL_COMPRESSION_GZ)
        return unpack_gzip(memory, packed, out, size);
    if (compression != SL_COMPRESSION_ZSTD || !is_bare_zstd_frame(packed))
        return unpack_chunks(compression, packed, out, size);
    size_t filled = size;
    sl_status status = unpack_chunk(compression, packed, out, &filled);
    return status == SL_OK && filled != size ? SL_CORRUPT_HFILE : status;
}

sl_status sl_decompress(const sl_allocator *memory, sl_compression compression, sl_bytes packed, size_t size,
                        uint8_t **out, sl_error *err)
{
    /* The most that one byte can stand for in each format. */
    static const uint64_t best_ratio[] = {
        [SL_COMPRESSION_GZ] = 1032,
        [SL_COMPRESSION_SNAPPY] = 22,
        [SL_COMPRESSION_LZ4] = 255,
        [SL_COMPRESSION_ZSTD] = 32768,
    };
    const char *name = sl_names_get(&sl_compression_names, compression);
    *out = NULL;
    if (size > packed.size * best_ratio[compression])
        return sl_damaged(err, "%zu bytes of %s cannot hold the %zu that the block claims", packed.size, name,
                          size);
    uint8_t *payload = sl_alloc(memory, size);
    sl_status status = payload ? unpack(memory, compression, packed, payload, size) : SL_NO_MEMORY;
    if (status == SL_OK) {
        *out = payload;
        return SL_OK;
    }
    sl_free(memory, payload);
    if (status == SL_NO_MEMORY)
        return sl_out_of_memory(err);
    return sl_damaged(err, "the block does not unpack as %zu bytes of %s", size, name);
}
