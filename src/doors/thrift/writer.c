#include "src/doors/thrift/wire.h"

enum {
    LONGEST_LIST_HEADER = 6,
};

static void write_varint(sl_thrift_writer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        sl_buffer_add_u8(out->buffer, (uint8_t)(value | 0x80));
    sl_buffer_add_u8(out->buffer, (uint8_t)value);
}

static uint8_t compact_code(sl_thrift_type type)
{
    uint8_t code = 0;
    while (sl_thrift_compact_types[code] != type)
        code++;
    return code;
}

static uint8_t compact_bool(bool value)
{
    return value ? SL_THRIFT_COMPACT_TRUE : SL_THRIFT_COMPACT_FALSE;
}

void sl_thrift_write_number(sl_thrift_writer *out, sl_thrift_type type, int64_t value)
{
    if (type == SL_THRIFT_BOOL && out->compact)
        sl_buffer_add_u8(out->buffer, compact_bool(value));
    else if (type == SL_THRIFT_BOOL || type == SL_THRIFT_BYTE)
        sl_buffer_add_u8(out->buffer, (uint8_t)value);
    else if (out->compact)
        write_varint(out, (uint64_t)value << 1 ^ -(uint64_t)(value < 0));
    else if (type == SL_THRIFT_I16)
        sl_buffer_add_u16(out->buffer, (uint16_t)value);
    else if (type == SL_THRIFT_I32)
        sl_buffer_add_u32(out->buffer, (uint32_t)value);
    else
        sl_buffer_add_u64(out->buffer, (uint64_t)value);
}

void sl_thrift_write_size(sl_thrift_writer *out, size_t size)
{
    if (out->compact)
        write_varint(out, size);
    else
        sl_buffer_add_u32(out->buffer, (uint32_t)size);
}

void sl_thrift_write_bytes(sl_thrift_writer *out, sl_bytes bytes)
{
    sl_thrift_write_size(out, bytes.size);
    sl_buffer_add(out->buffer, bytes);
}

/* As the gateway's, a binary header is strict whatever the request's was. */
void sl_thrift_write_header(sl_thrift_writer *out, sl_thrift_header header)
{
    if (out->compact) {
        sl_buffer_add_u8(out->buffer, SL_THRIFT_COMPACT_MARK);
        sl_buffer_add_u8(out->buffer, (uint8_t)(header.type << 5 | SL_THRIFT_VERSION));
        write_varint(out, (uint32_t)header.sequence);
        sl_thrift_write_bytes(out, header.name);
        return;
    }
    sl_buffer_add_u16(out->buffer, SL_THRIFT_STRICT_MARK << 8 | SL_THRIFT_VERSION);
    sl_buffer_add_u16(out->buffer, (uint16_t)header.type);
    sl_thrift_write_bytes(out, header.name);
    sl_buffer_add_u32(out->buffer, (uint32_t)header.sequence);
}

void sl_thrift_begin_struct(sl_thrift_writer *out)
{
    out->last_id[out->depth++] = 0;
}

void sl_thrift_end_struct(sl_thrift_writer *out)
{
    sl_buffer_add_u8(out->buffer, SL_THRIFT_STOP);
    out->depth--;
}

static void write_compact_field(sl_thrift_writer *out, int id, uint8_t code)
{
    int step = id - out->last_id[out->depth - 1];
    out->last_id[out->depth - 1] = id;
    sl_buffer_add_u8(out->buffer, (uint8_t)(step << 4 | code));
    if (step == 0)
        sl_thrift_write_number(out, SL_THRIFT_I16, id);
}

void sl_thrift_write_field(sl_thrift_writer *out, int id, sl_thrift_type type)
{
    if (out->compact) {
        write_compact_field(out, id, compact_code(type));
        return;
    }
    sl_buffer_add_u8(out->buffer, (uint8_t)type);
    sl_thrift_write_number(out, SL_THRIFT_I16, id);
}

void sl_thrift_write_number_field(sl_thrift_writer *out, int id, sl_thrift_type type, int64_t value)
{
    if (type == SL_THRIFT_BOOL && out->compact) {
        write_compact_field(out, id, compact_bool(value));
        return;
    }
    sl_thrift_write_field(out, id, type);
    sl_thrift_write_number(out, type, value);
}

void sl_thrift_write_bytes_field(sl_thrift_writer *out, int id, sl_bytes bytes)
{
    sl_thrift_write_field(out, id, SL_THRIFT_BYTES);
    sl_thrift_write_bytes(out, bytes);
}

void sl_thrift_write_list(sl_thrift_writer *out, sl_thrift_type item, size_t count)
{
    size_t nibble = count < 0xF ? count : 0xF;
    sl_buffer_add_u8(out->buffer, (uint8_t)(out->compact ? nibble << 4 | compact_code(item) : item));
    if (!out->compact || nibble == 0xF)
        sl_thrift_write_size(out, count);
}

void sl_thrift_write_map(sl_thrift_writer *out, sl_thrift_type key, sl_thrift_type value, size_t count)
{
    if (!out->compact)
        sl_buffer_add_u16(out->buffer, (uint16_t)(key << 8 | value));
    sl_thrift_write_size(out, count);
    if (out->compact && count > 0)
        sl_buffer_add_u8(out->buffer, (uint8_t)(compact_code(key) << 4 | compact_code(value)));
}

void sl_thrift_wrap_in_list(sl_thrift_writer *out, size_t start, sl_thrift_type item, size_t count)
{
    sl_buffer *buffer = out->buffer;
    size_t end = buffer->size;
    sl_thrift_write_list(out, item, count);
    if (buffer->failed)
        return;
    uint8_t header[LONGEST_LIST_HEADER];
    size_t size = buffer->size - end;
    memcpy(header, buffer->data + end, size);
    memmove(buffer->data + start + size, buffer->data + start, end - start);
    memcpy(buffer->data + start, header, size);
}
