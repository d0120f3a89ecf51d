#include "store/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "store/base/bytes.h"

bool sl_buffer_grow(sl_buffer *buffer, size_t extra)
{
    if (buffer->failed || extra > SIZE_MAX / 4 - buffer->size) {
        buffer->failed = true;
        return false;
    }
    size_t needed = buffer->size + extra + 1;
    size_t capacity = buffer->capacity > 0 ? 2 * buffer->capacity : 64;
    if (capacity < needed)
        capacity = needed;
    uint8_t *data = sl_resize(buffer->memory, buffer->data, capacity);
    buffer->failed = !data;
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void sl_buffer_add(sl_buffer *buffer, sl_bytes bytes)
{
    uint8_t *room = sl_buffer_extend(buffer, bytes.size);
    if (room)
        sl_copy(room, bytes.data, bytes.size);
}

static void add_low_bytes(sl_buffer *buffer, uint64_t value, size_t count)
{
    uint8_t bytes[8];
    sl_store_u64(bytes, value);
    sl_buffer_add(buffer, (sl_bytes){bytes + sizeof bytes - count, count});
}

void sl_buffer_add_u8(sl_buffer *buffer, uint8_t value)
{
    add_low_bytes(buffer, value, sizeof value);
}

void sl_buffer_add_u16(sl_buffer *buffer, uint16_t value)
{
    add_low_bytes(buffer, value, sizeof value);
}

void sl_buffer_add_u32(sl_buffer *buffer, uint32_t value)
{
    add_low_bytes(buffer, value, sizeof value);
}

void sl_buffer_add_u64(sl_buffer *buffer, uint64_t value)
{
    add_low_bytes(buffer, value, sizeof value);
}

void sl_buffer_printf(sl_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *room = (char *)sl_buffer_extend(buffer, size); /* a buffer always has one byte to spare */
    if (!room)
        return;
    va_start(arguments, format);
    vsnprintf(room, size + 1, format, arguments);
    va_end(arguments);
}

void *sl_duplicate(const sl_allocator *memory, const void *data, size_t size)
{
    void *copy = sl_alloc(memory, size);
    return copy && size > 0 ? memcpy(copy, data, size) : copy;
}

char *sl_duplicate_text(const sl_allocator *memory, const char *text)
{
    return sl_duplicate(memory, text, strlen(text) + 1);
}
