#include "store/hfile/block_writer.h"

#include "store/hfile/frame.h"

enum {
    WRITE_SIZE = 256 * 1024, /* the kernel takes whole, aligned pieces a quarter faster */
};

void sl_block_writer_init(sl_block_writer *writer, const sl_allocator *memory,
                          const sl_hfile_options *options)
{
    *writer = (sl_block_writer){.options = options, .compressor.compression = options->format.compression};
    writer->compressor.memory = writer->unwritten.memory = writer->payload.memory =
        sl_pool_init(&writer->pool, memory);
    for (size_t i = 0; i < SL_COUNT_OF(writer->last_offset); i++)
        writer->last_offset[i] = -1;
}

sl_status sl_block_too_large(size_t size, sl_error *err)
{
    return sl_fail(err, SL_UNSUPPORTED, "an HFile block of %zu bytes is past scanlab's limit of %d", size,
                   SL_MAX_BLOCK_SIZE);
}

static void append_frame(sl_block_writer *writer, sl_block_type type, sl_bytes payload)
{
    const sl_hfile_options *options = writer->options;
    sl_buffer *out = &writer->unwritten;
    size_t start = out->size;
    if (!sl_buffer_extend(out, SL_BLOCK_HEADER_SIZE) || !sl_compress(&writer->compressor, payload, out)) {
        writer->status = sl_out_of_memory(writer->err);
        return;
    }
    writer->last_size = out->size - start;
    sl_frame frame = {.type = type,
                      .encoded = type == SL_BLOCK_DATA && options->format.encoding != SL_ENCODING_NONE,
                      .payload_size = (uint32_t)payload.size,
                      .previous_offset = writer->last_offset[type],
                      .checksum = options->checksum,
                      .bytes_per_checksum = (uint32_t)options->bytes_per_checksum};
    sl_frame_seal(out, start, &frame);
}

static void write_out(sl_block_writer *writer, size_t size)
{
    sl_buffer *unwritten = &writer->unwritten;
    if (sl_block_writer_status(writer) != SL_OK)
        return;
    writer->status = sl_file_append(&writer->file, (sl_bytes){unwritten->data, size}, writer->err);
    unwritten->size -= size;
    memmove(unwritten->data, unwritten->data + size, unwritten->size);
}

sl_index_entry sl_block_writer_add(sl_block_writer *writer, sl_block_type type, sl_bytes payload)
{
    const sl_hfile_options *options = writer->options;
    int64_t offset = writer->offset;
    size_t start = writer->unwritten.size;
    if (sl_block_writer_status(writer) == SL_OK && payload.size > SL_MAX_BLOCK_SIZE)
        writer->status = sl_block_too_large(payload.size, writer->err);
    if (writer->status == SL_OK)
        append_frame(writer, type, payload);
    if (sl_block_writer_status(writer) != SL_OK)
        return (sl_index_entry){0};
    sl_bytes stored = {writer->unwritten.data + start, writer->unwritten.size - start};
    writer->last_offset[type] = offset;
    writer->offset += (int64_t)stored.size;
    writer->uncompressed_bytes += SL_BLOCK_HEADER_SIZE + payload.size;
    if (options->on_block)
        writer->status = options->on_block(options->on_block_context, type, offset, stored, writer->err);
    if (writer->unwritten.size >= WRITE_SIZE)
        write_out(writer, writer->unwritten.size - writer->unwritten.size % WRITE_SIZE);
    return (sl_index_entry){.offset = offset, .disk_size = (uint32_t)stored.size};
}

sl_buffer *sl_block_writer_start(sl_block_writer *writer)
{
    sl_buffer_clear(&writer->payload);
    return &writer->payload;
}

void sl_block_writer_flush(sl_block_writer *writer)
{
    write_out(writer, writer->unwritten.size);
}

void sl_block_writer_free(sl_block_writer *writer)
{
    sl_compressor_free(&writer->compressor);
    sl_pool_free(&writer->pool);
}
