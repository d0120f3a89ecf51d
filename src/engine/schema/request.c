#include "src/engine/schema/request.h"

#include <inttypes.h>

void *sl_request_new(const sl_allocator *memory, size_t size)
{
    sl_request *request = sl_alloc_zeroed(memory, 1, size);
    if (request)
        request->arena.memory = memory;
    return request;
}

void sl_request_free(void *request)
{
    sl_arena *arena = &((sl_request *)request)->arena;
    sl_arena_free(arena);
    sl_free(arena->memory, request);
}

sl_status sl_request_status(const void *request, sl_error *err)
{
    if (!request)
        return sl_fail(err, SL_NO_MEMORY,
                       "the request is NULL: none was made, or there was no memory for it");
    const sl_error *failure = &((const sl_request *)request)->failure;
    if (failure->status != SL_OK && err)
        *err = *failure;
    return failure->status;
}

bool sl_request_refuse(void *request, sl_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sl_error_set_from(&((sl_request *)request)->failure, status, format, arguments);
    va_end(arguments);
    return false;
}

bool sl_request_out_of_memory(void *request)
{
    return sl_request_refuse(request, SL_NO_MEMORY, "out of memory");
}

bool sl_request_keep(void *request, sl_bytes *bytes)
{
    return sl_arena_keep(&((sl_request *)request)->arena, bytes) || sl_request_out_of_memory(request);
}

bool sl_request_set_time_range(void *request, sl_time_range *range, int64_t min, int64_t max)
{
    if (min < 0 || max < min)
        return sl_request_refuse(request, SL_ILLEGAL_ARGUMENT,
                                 "the time range [%" PRId64 ", %" PRId64 ") is %s", min, max,
                                 min < 0 || max < 0 ? "negative" : "inverted");
    *range = (sl_time_range){min, max};
    return true;
}
