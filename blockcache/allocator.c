#include "blockcache/allocator.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static void *system_resize(void *context, void *memory, size_t size)
{
    (void)context;
    if (size > 0)
        return memory ? realloc(memory, size) : malloc(size);
    free(memory);
    return NULL;
}

const sl_allocator sl_system_allocator = {.resize = system_resize};

void *sl_resize(const sl_allocator *memory, void *old, size_t size)
{
    return memory->resize(memory->context, old, size > 0 ? size : 1);
}

void *sl_alloc(const sl_allocator *memory, size_t size)
{
    return sl_resize(memory, NULL, size);
}

void *sl_alloc_zeroed(const sl_allocator *memory, size_t count, size_t size)
{
    if (size > 0 && count > SIZE_MAX / size)
        return NULL;
    void *allocation = sl_alloc(memory, count * size);
    return allocation ? memset(allocation, 0, count * size) : NULL;
}
