/* The block cache: one of HBase's caches on the heap, alone or in front of its bucket cache. It knows a block
 * by file, offset, kind and size, and nothing of what is inside. Eviction happens on the inserting call. Not
 * thread-safe. */
#ifndef BLOCKCACHE_CACHE_H
#define BLOCKCACHE_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "blockcache/allocator.h"

typedef struct sl_cache sl_cache;

typedef enum sl_block_kind {
    SL_KIND_UNKNOWN, /* only in a look-up: the reader is walking the file and cannot say what comes next */
    SL_KIND_DATA,
    SL_KIND_INDEX,
    SL_KIND_BLOOM,
    SL_KIND_OTHER,
} sl_block_kind;

typedef struct sl_block_key {
    uint64_t file;
    int64_t offset;
} sl_block_key;

/* The first member of a block. Its maker fills in the fields up to `destroy`, with `references` at 1, and
 * zeroes the rest. A block that is only a weight has a `real_size` of 0, and needs no `empty`. */
typedef struct sl_cached_block {
    sl_block_key key;
    sl_block_kind kind;
    uint64_t owner;         /* an opaque tag, by which the cache's contents and evictions are reported */
    size_t heap_size;       /* what HBase's object for it weighs on a JVM */
    size_t serialized_size; /* header and uncompressed payload: what the bucket cache stores */
    size_t disk_size;       /* with header and checksums: what sl_cache_prefetch_fits() weighs */
    bool knows_next_size;   /* read with the next block's header, unlike a block cached as it is written */
    size_t real_size;       /* what its contents take in our memory; 0 once it has been emptied */
    void (*empty)(struct sl_cached_block *block); /* frees the contents */
    size_t references;
    void (*destroy)(struct sl_cached_block *block);
    struct sl_cache_entry *entry; /* the cache's own */
    bool announced;               /* the cache's own */
    uint8_t mark;                 /* the listener's own */
} sl_cached_block;

/* Its references other than the cache's. */
static inline size_t sl_cached_block_holders(const sl_cached_block *block)
{
    return block->references - (block->entry != NULL);
}

/* A reader's hold on a block. While `pinned`, the bucket cache cannot reuse the block's room. */
typedef struct sl_block_hold {
    sl_cached_block *block;
    bool pinned;
} sl_block_hold;

typedef struct sl_lru_config {
    int64_t capacity;
    int64_t max_block_size;
    float min_factor, acceptable_factor, hard_limit_factor;
    float single_share, multi_share, memory_share;
    bool force_in_memory;
} sl_lru_config;

typedef struct sl_bucket_config {
    int64_t capacity;     /* 0 for no bucket cache */
    const int32_t *sizes; /* the size classes, copied; none means HBase's own */
    size_t size_count;
    float min_factor, acceptable_factor, extra_free_factor;
    float single_share, multi_share, memory_share;
} sl_bucket_config;

/* In the order of their names in the settings. */
typedef enum sl_policy_kind {
    SL_POLICY_LRU,
    SL_POLICY_TINY_LFU,
    SL_POLICY_ADAPTIVE_LRU,
} sl_policy_kind;

/* When the adaptive LRU cache leaves blocks out: after more than so many `periods` that each evicted more
 * than `megabytes`. */
typedef struct sl_heavy_eviction_config {
    int32_t periods;
    int64_t megabytes;
    float coefficient;
} sl_heavy_eviction_config;

typedef struct sl_cache_config {
    int64_t block_size;    /* hbase.blockcache.minblocksize */
    sl_policy_kind policy; /* of the first level, which is called the LRU cache whichever it is */
    sl_lru_config lru;     /* TinyLFU takes only the capacity */
    int64_t tiny_lfu_max_block_size;
    sl_heavy_eviction_config heavy_eviction;
    sl_bucket_config bucket;
} sl_cache_config;

static inline int64_t sl_total_capacity(const sl_cache_config *config)
{
    return config->lru.capacity + config->bucket.capacity;
}

/* Of the cache that takes data blocks. */
static inline int64_t sl_data_capacity(const sl_cache_config *config)
{
    return config->bucket.capacity > 0 ? config->bucket.capacity : config->lru.capacity;
}

/* HBase's CacheStats. They only grow. */
typedef struct sl_cache_stats {
    uint64_t hits, misses;
    uint64_t index_hits, index_misses;
    uint64_t bloom_hits, bloom_misses;
    uint64_t evicted;
} sl_cache_stats;

typedef enum sl_cache_event {
    SL_CACHE_INSERTED,
    SL_CACHE_EVICTED, /* left, and counted in `evicted` */
    SL_CACHE_DROPPED, /* left without being counted */
    SL_CACHE_HIT,
    SL_CACHE_MISSED, /* not told again for a repeated look-up */
    SL_CACHE_MADE,   /* once for each block that is read or written: as it is offered, or else released */
} sl_cache_event;

typedef struct sl_cache_notice {
    sl_cache_event event;
    sl_block_key key;
    sl_cached_block *block;        /* NULL for a miss */
    const sl_cached_block *pusher; /* for an eviction, the block whose insert set it off, or else itself */
} sl_cache_notice;

/* A listener does not call the cache. */
typedef void (*sl_cache_listener)(void *context, const sl_cache_notice *notice);

typedef enum sl_priority {
    SL_PRIORITY_SINGLE,
    SL_PRIORITY_MULTI,
    SL_PRIORITY_MEMORY,
    SL_PRIORITY_COUNT,
} sl_priority;

typedef struct sl_cache_share {
    int64_t blocks, bytes; /* bytes as each cache weighs them */
} sl_cache_share;

/* The bytes of a bucket cache that held no block when it last had to evict. */
typedef struct sl_bucket_waste {
    int64_t total;            /* of the cache; 0 until it has evicted */
    int64_t in_other_classes; /* the free slots of size classes that are less than half full */
    int64_t in_slots;         /* what blocks leave over of their slots */
    int64_t usual_slot;       /* the size of the class that holds most */
} sl_bucket_waste;

typedef struct sl_cache_holding {
    sl_cache_share lru[SL_PRIORITY_COUNT], buckets[SL_PRIORITY_COUNT];
} sl_cache_holding;

/* Of a holding's `lru` or its `buckets`. */
sl_cache_share sl_sum_of_shares(const sl_cache_share shares[SL_PRIORITY_COUNT]);
sl_cache_share sl_holding_total(const sl_cache_holding *holding);

/* The smallest of HBase's default size classes that holds a block of this `serialized_size`, or 0. */
int32_t sl_default_bucket_size(size_t serialized_size);

/* What the LRU cache counts for a block: with its key, which has a 32-character file name, and its entry. */
size_t sl_lru_entry_weight(size_t heap_size);

/* Why HBase would refuse this configuration, or NULL. */
const char *sl_cache_config_problem(const sl_cache_config *config);

/* `config` has no problem, and `memory` outlives the cache. NULL when memory has run out. */
sl_cache *sl_cache_new(const sl_allocator *memory, const sl_cache_config *config);

/* Accepts NULL. Every hold has been released. Tells the listener nothing. */
void sl_cache_free(sl_cache *cache);

void sl_cache_listen(sl_cache *cache, sl_cache_listener listener, void *context);

/* For the adaptive LRU cache, which may evict now. The first call starts its first period. */
void sl_cache_set_time(sl_cache *cache, int64_t now_ms);

/* Looks a block up; the hold's block is NULL on a miss. `expected` picks the counters. HBase asks a second
 * time, with `repeat`, before it reads a block that it means to cache. */
sl_block_hold sl_cache_get(sl_cache *cache, sl_block_key key, sl_block_kind expected, bool repeat);

/* The block, if it is cached and sl_cache_hit() can stand for hits on it; or NULL. Counts as nothing. */
const sl_cached_block *sl_cache_peek(const sl_cache *cache, sl_block_key key);

/* Does what getting and releasing that block so many times in a row would, at least once. */
void sl_cache_hit(sl_cache *cache, const sl_cached_block *block, size_t times);

/* Only a hint to the processor, that these will soon be looked up. */
void sl_cache_expect(const sl_cache *cache, const sl_block_key *keys, size_t count);

/* Ends a hold, whether it came from sl_cache_get() or is the maker's own reference. Accepts an empty hold. */
void sl_cache_release(sl_cache *cache, sl_block_hold hold);

/* Offers a block that is in no cache. If the cache keeps it, it takes a reference of its own. False only when
 * memory has run out. */
bool sl_cache_insert(sl_cache *cache, sl_cached_block *block, bool in_memory);

/* A decoded block can take many times what HBase weighs it at. So that the cache's capacity also bounds our
 * memory, it empties blocks that no reader holds, which go on counting as cached. Whoever gets such a block
 * fills it again and says so here. */
void sl_cache_note_refill(sl_cache *cache, const sl_cached_block *block);

/* Lowers that bound. */
void sl_cache_limit_real_size(sl_cache *cache, size_t bytes);

/* For prefetching, which skips what it finds in the cache and stops when the cache is full. They count
 * nothing. */
bool sl_cache_is_in_buckets(const sl_cache *cache, sl_block_key key);
bool sl_cache_prefetch_fits(const sl_cache *cache, const sl_cached_block *block);

/* A prefetch has walked all of a file, past `data_blocks` blocks of data. If the bucket cache holds them all
 * now, HBase takes that to be so for good: it never caches one of them again, even after evicting it. */
void sl_cache_prefetch_finished(sl_cache *cache, uint64_t file, size_t data_blocks);

/* Removes a file's blocks and returns how many there were. */
size_t sl_cache_remove_file(sl_cache *cache, uint64_t file);

/* Removes from the bucket cache a file's blocks at the offsets from `first` to `last`. HBase's LRU cache
 * ignores such a request. */
void sl_cache_remove_from_buckets(sl_cache *cache, uint64_t file, int64_t first, int64_t last);

/* Tells the listener that every block is dropped, before a cache is freed whose listener lives on. */
void sl_cache_announce_end(sl_cache *cache);

sl_cache_holding sl_cache_contents(const sl_cache *cache);

/* Adds each block to the holding that `holding_of` gives for its owner. */
void sl_cache_sum_by_owner(const sl_cache *cache,
                           sl_cache_holding *(*holding_of)(void *context, uint64_t owner), void *context);

bool sl_cache_has_buckets(const sl_cache *cache);
sl_bucket_waste sl_cache_bucket_waste(const sl_cache *cache);
sl_cache_stats sl_cache_get_stats(const sl_cache *cache);

/* Quirk "block-count-drifts": HBase's count for ever includes each block that was too large for the bucket
 * cache and each that was replaced in the LRU cache. A listener hears what is really there. */
size_t sl_cache_block_count(const sl_cache *cache);

#endif
