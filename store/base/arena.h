/* Allocations that never move and are freed together. Start one as `sl_arena a = {.memory = memory};`. */
#ifndef STORE_BASE_ARENA_H
#define STORE_BASE_ARENA_H

#include "blockcache/allocator.h"
#include "store/base/types.h"

typedef struct sl_arena {
    const sl_allocator *memory;
    struct sl_arena_chunk *newest;
    size_t used; /* of the newest chunk */
} sl_arena;

/* Aligned for pointers and 64-bit integers; NULL when memory has run out. */
void *sl_arena_alloc(sl_arena *arena, size_t size);

/* Points `bytes` at a copy, with a terminator after it; false when memory has run out. */
bool sl_arena_keep(sl_arena *arena, sl_bytes *bytes);

/* Ends every allocation, and keeps the newest chunk for reuse. */
void sl_arena_clear(sl_arena *arena);

/* Leaves it empty and usable. */
void sl_arena_free(sl_arena *arena);

#endif
