#include "blockcache/pool.h"

#include <stdint.h>

/* Each allocation follows its link in the pool's list. */
static void *resize(void *context, void *memory, size_t size)
{
    sl_pool *pool = context;
    sl_link *old = memory ? (sl_link *)memory - 1 : NULL;
    if (old)
        sl_unlink(old);
    if (size == 0) {
        sl_free(pool->source, old);
        return NULL;
    }
    sl_link *link = size < SIZE_MAX / 2 ? sl_resize(pool->source, old, sizeof *link + size) : NULL;
    if (link || old)
        sl_list_append(&pool->allocations, link ? link : old);
    pool->failed |= !link;
    return link ? link + 1 : NULL;
}

const sl_allocator *sl_pool_init(sl_pool *pool, const sl_allocator *source)
{
    *pool = (sl_pool){.memory = {resize, pool}, .source = source};
    sl_list_init(&pool->allocations);
    return &pool->memory;
}

void sl_pool_free(sl_pool *pool)
{
    while (pool->source && !sl_list_is_empty(&pool->allocations))
        sl_free(&pool->memory, pool->allocations.ends.next + 1);
}
