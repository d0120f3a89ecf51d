#include "store/base/arena.h"

#include "store/base/bytes.h"

enum {
    FIRST_CHUNK = 512,
    LARGEST_CHUNK = 1024 * 1024,
};

bool sl_arena_grow(sl_arena *arena, size_t size)
{
    size_t chunk_size = arena->newest ? 2 * arena->newest->size : FIRST_CHUNK;
    if (chunk_size > LARGEST_CHUNK)
        chunk_size = LARGEST_CHUNK;
    if (chunk_size < size)
        chunk_size = size;
    struct sl_arena_chunk *chunk = arena->spare && chunk_size == LARGEST_CHUNK ? arena->spare->newest : NULL;
    if (chunk) {
        arena->spare->newest = chunk->older;
        arena->spare->used -= chunk_size;
    } else if (!(chunk = sl_alloc(arena->memory, sizeof *chunk + chunk_size))) {
        return false;
    }
    *chunk = (struct sl_arena_chunk){.older = arena->newest, .size = chunk_size};
    arena->newest = chunk;
    arena->used = 0;
    return true;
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

static void free_chunks(const sl_arena *arena, struct sl_arena_chunk *chunk)
{
    while (chunk) {
        struct sl_arena_chunk *older = chunk->older;
        if (arena->spare && chunk->size == LARGEST_CHUNK) {
            chunk->older = arena->spare->newest;
            arena->spare->newest = chunk;
            arena->spare->used += chunk->size;
        } else {
            sl_free(arena->memory, chunk);
        }
        chunk = older;
    }
}

void sl_arena_clear(sl_arena *arena)
{
    if (arena->newest) {
        free_chunks(arena, arena->newest->older);
        arena->newest->older = NULL;
    }
    arena->used = 0;
}

void sl_arena_free(sl_arena *arena)
{
    free_chunks(arena, arena->newest);
    *arena = (sl_arena){.memory = arena->memory};
}
