#include "store/hfile/block_writer.h"

#include "store/hfile/frame.h"

enum {
    WRITE_SIZE = 256 * 1024,
};

void sl_block_writer_init(sl_block_writer *writer, const sl_allocator *memory, sl_file *file,
                          const sl_hfile_options *options)
{
    *writer = (sl_block_writer){.file = file,
                                .options = options,
                                .compressor = {.memory = memory, .compression = options->format.compression},
                                .unwritten.memory = memory,
                                .payload.memory = memory};
    for (size_t i = 0; i < SL_COUNT_OF(writer->last_offset); i++)
        writer->last_offset[i] = -1;
}

sl_status sl_block_too_large(size_t size, sl_error *err)
{
    return sl_fail(err, SL_UNSUPPORTED, "an HFile block of %zu bytes is past scanlab's limit of %d", size,
                   SL_MAX_BLOCK_SIZE);
}

static sl_status append_frame(sl_block_writer *writer, sl_block_type type, sl_bytes payload, sl_error *err)
{
    const sl_hfile_options *options = writer->options;
    sl_buffer *out = &writer->unwritten;
    size_t start = out->size;
    if (!sl_buffer_extend(out, SL_BLOCK_HEADER_SIZE) || !sl_compress(&writer->compressor, payload, out))
        return sl_out_of_memory(err);
    writer->last_size = out->size - start;
    sl_frame frame = {.type = type,
                      .encoded = type == SL_BLOCK_DATA && options->format.encoding != SL_ENCODING_NONE,
                      .payload_size = (uint32_t)payload.size,
                      .previous_offset = writer->last_offset[type],
                      .checksum = options->checksum,
                      .bytes_per_checksum = (uint32_t)options->bytes_per_checksum};
    sl_frame_seal(out, start, &frame);
    return sl_buffer_status(out, err);
}

sl_status sl_block_writer_add(sl_block_writer *writer, sl_block_type type, sl_bytes payload,
                              sl_index_entry *place, sl_error *err)
{
    if (payload.size > SL_MAX_BLOCK_SIZE)
        return sl_block_too_large(payload.size, err);
    size_t start = writer->unwritten.size;
    sl_status status = append_frame(writer, type, payload, err);
    if (status != SL_OK)
        return status;
    sl_bytes stored = {writer->unwritten.data + start, writer->unwritten.size - start};
    int64_t offset = writer->offset;
    if (place) {
        place->offset = offset;
        place->disk_size = (uint32_t)stored.size;
    }
    writer->last_offset[type] = offset;
    writer->offset += (int64_t)stored.size;
    writer->uncompressed_bytes += SL_BLOCK_HEADER_SIZE + payload.size;
    if (writer->options->on_block)
        status = writer->options->on_block(writer->options->on_block_context, type, offset, stored, err);
    if (status == SL_OK && writer->unwritten.size >= WRITE_SIZE)
        status = sl_block_writer_flush(writer, err);
    return status;
}

sl_buffer *sl_block_writer_start(sl_block_writer *writer)
{
    sl_buffer_clear(&writer->payload);
    return &writer->payload;
}

sl_status sl_block_writer_end(sl_block_writer *writer, sl_block_type type, sl_index_entry *place,
                              sl_error *err)
{
    if (writer->payload.failed)
        return sl_out_of_memory(err);
    return sl_block_writer_add(writer, type, sl_buffer_bytes(&writer->payload), place, err);
}

sl_status sl_block_writer_flush(sl_block_writer *writer, sl_error *err)
{
    if (writer->unwritten.failed)
        return sl_out_of_memory(err);
    sl_status status = sl_file_append(writer->file, sl_buffer_bytes(&writer->unwritten), err);
    sl_buffer_clear(&writer->unwritten);
    return status;
}

void sl_block_writer_free(sl_block_writer *writer)
{
    sl_compressor_free(&writer->compressor);
    sl_buffer_free(&writer->unwritten);
    sl_buffer_free(&writer->payload);
}
