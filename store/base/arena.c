#include "store/base/arena.h"

#include "store/base/bytes.h"

enum {
    FIRST_CHUNK = 512,
    LARGEST_CHUNK = 1024 * 1024,
};

struct sl_arena_chunk {
    struct sl_arena_chunk *older;
    size_t size;
    uint8_t data[];
};

/* Starts a new chunk, unless the newest has room. */
static bool reserve(sl_arena *arena, size_t size)
{
    if (arena->newest && arena->newest->size - arena->used >= size)
        return true;
    size_t chunk_size = arena->newest ? 2 * arena->newest->size : FIRST_CHUNK;
    if (chunk_size > LARGEST_CHUNK)
        chunk_size = LARGEST_CHUNK;
    if (chunk_size < size)
        chunk_size = size;
    struct sl_arena_chunk *chunk = sl_alloc(arena->memory, sizeof *chunk + chunk_size);
    if (!chunk)
        return false;
    *chunk = (struct sl_arena_chunk){.older = arena->newest, .size = chunk_size};
    arena->newest = chunk;
    arena->used = 0;
    return true;
}

void *sl_arena_alloc(sl_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 4)
        return NULL;
    size = (size + 7) & ~(size_t)7;
    if (!reserve(arena, size))
        return NULL;
    arena->used += size;
    return arena->newest->data + arena->used - size;
}

bool sl_arena_keep(sl_arena *arena, sl_bytes *bytes)
{
    uint8_t *copy = sl_arena_alloc(arena, bytes->size + 1);
    if (!copy)
        return false;
    *sl_copy(copy, bytes->data, bytes->size) = 0;
    bytes->data = copy;
    return true;
}

static void free_chunks(const sl_allocator *memory, struct sl_arena_chunk *chunk)
{
    while (chunk) {
        struct sl_arena_chunk *older = chunk->older;
        sl_free(memory, chunk);
        chunk = older;
    }
}

void sl_arena_clear(sl_arena *arena)
{
    if (arena->newest) {
        free_chunks(arena->memory, arena->newest->older);
        arena->newest->older = NULL;
    }
    arena->used = 0;
}

void sl_arena_free(sl_arena *arena)
{
    free_chunks(arena->memory, arena->newest);
    *arena = (sl_arena){.memory = arena->memory};
}
