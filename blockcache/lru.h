/* HBase's LruBlockCache. */
#ifndef BLOCKCACHE_LRU_H
#define BLOCKCACHE_LRU_H

#include "blockcache/priorities.h"

typedef struct sl_lru {
    sl_cache_directory *directory;
    sl_priority_group groups[SL_PRIORITY_COUNT];
    int64_t min_size, acceptable_size, hard_limit, max_block_size;
    bool memory_goes_last;
    int64_t overhead; /* counted against the capacity, and no eviction can free it */
    size_t replaced_blocks;
} sl_lru;

void sl_lru_init(sl_lru *lru, sl_cache_directory *directory, const sl_lru_config *config, int64_t block_size);

/* False when memory has run out. */
bool sl_lru_insert(sl_lru *lru, sl_cached_block *block, bool in_memory);

void sl_lru_use(sl_lru *lru, sl_cache_entry *entry);
void sl_lru_remove(sl_lru *lru, sl_cache_entry *entry, sl_cache_event event);

#endif
