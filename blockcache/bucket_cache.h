/* HBase's BucketCache, with a writer that finishes each insert before the caller goes on. */
#ifndef BLOCKCACHE_BUCKET_CACHE_H
#define BLOCKCACHE_BUCKET_CACHE_H

#include "blockcache/buckets.h"
#include "blockcache/priorities.h"

typedef struct sl_bucket_cache {
    sl_cache_directory *directory;
    sl_buckets buckets;
    sl_priority_group groups[SL_PRIORITY_COUNT];
    int64_t acceptable_size;
    float min_factor, extra_free_factor;
    size_t oversized_blocks; /* HBase counts a block as it queues it, and not back if no class can hold it */
} sl_bucket_cache;

/* False when memory has run out. It is freed with the directory. */
bool sl_bucket_cache_init(sl_bucket_cache *cache, sl_cache_directory *directory,
                          const sl_bucket_config *config);

/* False when memory has run out. */
bool sl_bucket_cache_insert(sl_bucket_cache *cache, sl_cached_block *block, bool in_memory);

void sl_bucket_cache_use_and_pin(sl_cache_entry *entry);
void sl_bucket_cache_unpin(sl_bucket_cache *cache, sl_cache_entry *entry);

/* A pinned entry keeps its slot until its last pin goes. */
void sl_bucket_cache_remove(sl_bucket_cache *cache, sl_cache_entry *entry, sl_cache_event event);

#endif
