/* An allocator that remembers what it has handed out. The owner of many growing buffers gives each of them
 * `&pool.memory`, and frees them all with one call. A pool must not move once it is initialised. */
#ifndef BLOCKCACHE_POOL_H
#define BLOCKCACHE_POOL_H

#include "blockcache/allocator.h"
#include "blockcache/list.h"

typedef struct sl_pool {
    sl_allocator memory;
    const sl_allocator *source;
    sl_list allocations;
    bool failed; /* memory has run out at least once */
} sl_pool;

/* Returns the pool's allocator. */
const sl_allocator *sl_pool_init(sl_pool *pool, const sl_allocator *source);

/* Frees whatever has not been freed yet. Accepts a zeroed pool. */
void sl_pool_free(sl_pool *pool);

#endif
