/* Bytes that grow at the end. Once memory has run out a buffer ignores additions and stays `failed`, so that
 * a writer checks once, when it is done. Start one as `sl_buffer b = {.memory = memory};`. */
#ifndef STORE_BASE_BUFFER_H
#define STORE_BASE_BUFFER_H

#include <string.h>

#include "blockcache/allocator.h"
#include "store/base/error.h"

typedef struct sl_buffer {
    uint8_t *data;
    size_t size, capacity;
    const sl_allocator *memory;
    bool failed;
} sl_buffer;

bool sl_buffer_grow(sl_buffer *buffer, size_t extra);

/* Makes room for `extra` bytes at data + size. */
static inline bool sl_buffer_reserve(sl_buffer *buffer, size_t extra)
{
    return (!buffer->failed && buffer->capacity - buffer->size > extra) || sl_buffer_grow(buffer, extra);
}

/* Adds `size` bytes for the caller to fill; NULL when memory has run out. */
static inline uint8_t *sl_buffer_extend(sl_buffer *buffer, size_t size)
{
    if (!sl_buffer_reserve(buffer, size))
        return NULL;
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

static inline sl_bytes sl_buffer_bytes(const sl_buffer *buffer)
{
    return (sl_bytes){buffer->data, buffer->size};
}

/* Empties it and forgets a failure. */
static inline void sl_buffer_clear(sl_buffer *buffer)
{
    buffer->size = 0;
    buffer->failed = false;
}

static inline void sl_buffer_swap(sl_buffer *a, sl_buffer *b)
{
    sl_buffer first = *a;
    *a = *b;
    *b = first;
}

static inline sl_status sl_buffer_status(const sl_buffer *buffer, sl_error *err)
{
    return buffer->failed ? sl_out_of_memory(err) : SL_OK;
}

void sl_buffer_add(sl_buffer *buffer, sl_bytes bytes);
void sl_buffer_add_u8(sl_buffer *buffer, uint8_t value);
void sl_buffer_add_u16(sl_buffer *buffer, uint16_t value);
void sl_buffer_add_u32(sl_buffer *buffer, uint32_t value);
void sl_buffer_add_u64(sl_buffer *buffer, uint64_t value);

/* Leaves a terminator after the contents, so that `data` is a C string. */
void sl_buffer_printf(sl_buffer *buffer, const char *format, ...) SL_PRINTF(2, 3);

/* Replaces the contents with bytes from elsewhere. */
static inline sl_status sl_buffer_set(sl_buffer *buffer, sl_bytes bytes, sl_error *err)
{
    sl_buffer_clear(buffer);
    if (!sl_buffer_reserve(buffer, bytes.size))
        return sl_out_of_memory(err);
    if (bytes.size > 0)
        memcpy(buffer->data, bytes.data, bytes.size);
    buffer->size = bytes.size;
    return SL_OK;
}

/* Leaves it empty and usable. */
static inline void sl_buffer_free(sl_buffer *buffer)
{
    sl_free(buffer->memory, buffer->data);
    *buffer = (sl_buffer){.memory = buffer->memory};
}

/* Copies to be freed with sl_free(). NULL when memory has run out. */
void *sl_duplicate(const sl_allocator *memory, const void *data, size_t size);
char *sl_duplicate_text(const sl_allocator *memory, const char *text);

#endif
