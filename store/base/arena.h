/* Allocations that never move and are freed together. Start one as `sl_arena a = {.memory = memory};`. */
#ifndef STORE_BASE_ARENA_H
#define STORE_BASE_ARENA_H

#include "blockcache/allocator.h"
#include "store/base/types.h"

struct sl_arena_chunk {
    struct sl_arena_chunk *older;
    size_t size;
    uint8_t data[];
};

typedef struct sl_arena {
    const sl_allocator *memory;
    struct sl_arena_chunk *newest;
    size_t used; /* of the newest chunk */
    /* If set, a pool that chunks of the largest size are taken from and returned to, so that the system need
     * not clear their pages again. Nothing is allocated in the pool, and its `used` is its chunks' total
     * size. */
    struct sl_arena *spare;
} sl_arena;

bool sl_arena_grow(sl_arena *arena, size_t size);

/* Aligned for pointers and 64-bit integers; NULL when memory has run out. */
static inline void *sl_arena_alloc(sl_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 4)
        return NULL;
    size = (size + 7) & ~(size_t)7;
    if ((!arena->newest || arena->newest->size - arena->used < size) && !sl_arena_grow(arena, size))
        return NULL;
    arena->used += size;
    return arena->newest->data + arena->used - size;
}

/* Points `bytes` at a copy, with a terminator after it; false when memory has run out. */
bool sl_arena_keep(sl_arena *arena, sl_bytes *bytes);

/* Ends every allocation, and keeps the newest chunk for reuse. */
void sl_arena_clear(sl_arena *arena);

/* Leaves it empty and usable. */
void sl_arena_free(sl_arena *arena);

#endif
