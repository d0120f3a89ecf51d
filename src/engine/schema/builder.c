#include "src/engine/schema/builder.h"

#include <inttypes.h>

void *sl_builder_new(const sl_allocator *memory, size_t size)
{
    sl_builder *request = sl_alloc_zeroed(memory, 1, size);
    if (request)
        request->arena.memory = memory;
    return request;
}

void sl_builder_free(void *request)
{
    sl_arena *arena = &((sl_builder *)request)->arena;
    sl_arena_free(arena);
    sl_free(arena->memory, request);
}

sl_status sl_builder_status(const void *request, sl_error *err)
{
    if (!request)
        return sl_fail(err, SL_NO_MEMORY,
                       "the request is NULL: none was made, or there was no memory for it");
    const sl_error *failure = &((const sl_builder *)request)->failure;
    if (failure->status != SL_OK && err)
        *err = *failure;
    return failure->status;
}

bool sl_builder_refuse(void *request, sl_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sl_error_set_from(&((sl_builder *)request)->failure, status, format, arguments);
    va_end(arguments);
    return false;
}

bool sl_builder_out_of_memory(void *request)
{
    return sl_builder_refuse(request, SL_NO_MEMORY, "out of memory");
}

bool sl_builder_keep(void *request, sl_bytes *bytes)
{
    return sl_arena_keep(&((sl_builder *)request)->arena, bytes) || sl_builder_out_of_memory(request);
}

bool sl_builder_set_time_range(void *request, sl_time_range *range, int64_t min, int64_t max)
{
    if (min < 0 || max < min)
        return sl_builder_refuse(request, SL_ILLEGAL_ARGUMENT,
                                 "the time range [%" PRId64 ", %" PRId64 ") is %s", min, max,
                                 min < 0 || max < 0 ? "negative" : "inverted");
    *range = (sl_time_range){min, max};
    return true;
}
