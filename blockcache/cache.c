/* Sends data blocks to the bucket cache, if there is one, and the rest to the first level; and counts. */
#include "blockcache/cache.h"

#include "blockcache/policy.h"

enum {
    REAL_SIZE_ALLOWANCE = 16 * 1024 * 1024,
};

struct sl_cache {
    sl_cache_directory directory;
    sl_policy *first_level;
    sl_policy *buckets;                                          /* may be NULL */
    uint64_t hits[SL_KIND_OTHER + 1], misses[SL_KIND_OTHER + 1]; /* by the kind that the reader expected */
    size_t most_real_size;
    size_t next_chain; /* to empty blocks from */
};

sl_cache *sl_cache_with_policies(const sl_allocator *memory, const sl_cache_config *config,
                                 sl_policy_maker *first_level, sl_policy_maker *second_level)
{
    sl_cache *cache = sl_alloc_zeroed(memory, 1, sizeof *cache);
    if (!cache)
        return NULL;
    sl_cache_directory_init(&cache->directory, memory);
    cache->most_real_size =
        (size_t)config->lru.capacity + (size_t)config->bucket.capacity + REAL_SIZE_ALLOWANCE;
    cache->first_level = first_level(&cache->directory, config);
    cache->buckets = second_level ? second_level(&cache->directory, config) : NULL;
    if (!cache->first_level || (second_level && !cache->buckets)) {
        sl_cache_free(cache);
        return NULL;
    }
    return cache;
}

void sl_cache_free(sl_cache *cache)
{
    if (!cache)
        return;
    sl_cache_directory_free(&cache->directory);
    sl_free(cache->directory.memory, cache);
}

void sl_cache_listen(sl_cache *cache, sl_cache_listener listener, void *context)
{
    cache->directory.listener = listener;
    cache->directory.listener_context = context;
}

void sl_cache_set_time(sl_cache *cache, int64_t now_ms)
{
    if (cache->first_level->ops->set_time)
        cache->first_level->ops->set_time(cache->first_level, now_ms);
}

static sl_policy *policy_for(const sl_cache *cache, const sl_cached_block *block)
{
    return cache->buckets && block->kind == SL_KIND_DATA ? cache->buckets : cache->first_level;
}

static sl_policy *policy_of(const sl_cache *cache, const sl_cache_entry *entry)
{
    return entry->bucket ? cache->buckets : cache->first_level;
}

void sl_cache_expect(const sl_cache *cache, const sl_block_key *keys, size_t count)
{
    sl_key_table_expect(&cache->directory.entries, keys, count);
}

sl_block_hold sl_cache_get(sl_cache *cache, sl_block_key key, sl_block_kind expected, bool repeat)
{
    sl_cache_entry *entry = sl_cache_directory_find(&cache->directory, key);
    if (!entry) {
        /* HBase's combined cache counts the second look as a miss too. */
        cache->misses[expected] += !repeat || cache->buckets;
        if (!repeat)
            sl_cache_directory_tell(&cache->directory, SL_CACHE_MISSED, key, NULL);
        return (sl_block_hold){0};
    }
    sl_cached_block_expect(entry->block);
    cache->hits[expected]++;
    sl_cache_directory_tell(&cache->directory, SL_CACHE_HIT, key, entry->block);
    sl_policy *policy = policy_of(cache, entry);
    policy->ops->use(policy, entry);
    entry->block->references++;
    return (sl_block_hold){entry->block, policy->ops->unpin != NULL};
}

const sl_cached_block *sl_cache_peek(const sl_cache *cache, sl_block_key key)
{
    const sl_cache_entry *entry = sl_cache_directory_find(&cache->directory, key);
    if (!entry || entry->bucket || cache->first_level->ops->counts_hits)
        return NULL;
    __builtin_prefetch(entry->in_group.previous); /* a hit will take it from between these two */
    __builtin_prefetch(entry->in_group.next);
    return entry->block;
}

void sl_cache_hit(sl_cache *cache, const sl_cached_block *block, size_t times)
{
    sl_cache_entry *entry = block->entry;
    cache->hits[block->kind] += times;
    for (size_t i = 0; i < times; i++)
        sl_cache_directory_tell(&cache->directory, SL_CACHE_HIT, block->key, entry->block);
    cache->first_level->ops->use(cache->first_level, entry);
}

static void announce(const sl_cache *cache, sl_cached_block *block)
{
    if (block->announced)
        return;
    block->announced = true;
    sl_cache_directory_tell(&cache->directory, SL_CACHE_MADE, block->key, block);
}

void sl_cache_release(sl_cache *cache, sl_block_hold hold)
{
    if (!hold.block)
        return;
    announce(cache, hold.block);
    if (hold.pinned)
        cache->buckets->ops->unpin(cache->buckets, hold.block->entry);
    sl_cached_block_unreference(hold.block);
}

/* In the order of the hash table, which is as good as random: in order of use, repeated scans of a table that
 * is a little too large would find every block empty. */
static void empty_surplus_blocks(sl_cache *cache)
{
    sl_cache_directory *directory = &cache->directory;
    const sl_key_table *table = &directory->entries;
    for (size_t swept = 0; directory->real_size > cache->most_real_size && swept < table->chain_count;
         swept++) {
        cache->next_chain = (cache->next_chain + 1) % table->chain_count;
        for (const sl_key_node *node = table->chains[cache->next_chain]; node; node = node->next) {
            sl_cached_block *block = ((const sl_cache_entry *)node)->block;
            if (block->references == 1 && block->real_size > 0) {
                directory->real_size -= block->real_size;
                block->real_size = 0;
                block->empty(block);
            }
        }
    }
}

void sl_cache_limit_real_size(sl_cache *cache, size_t bytes)
{
    cache->most_real_size = bytes < cache->most_real_size ? bytes : cache->most_real_size;
}

void sl_cache_note_refill(sl_cache *cache, const sl_cached_block *block)
{
    cache->directory.real_size += block->real_size;
    empty_surplus_blocks(cache);
}

bool sl_cache_insert(sl_cache *cache, sl_cached_block *block, bool in_memory)
{
    announce(cache, block);
    /* Only a damaged file gives one key two kinds. The block that came first stays. */
    const sl_cache_entry *old = sl_cache_directory_find(&cache->directory, block->key);
    if (old && old->block->kind != block->kind)
        return true;
    cache->directory.inserting = block;
    sl_policy *policy = policy_for(cache, block);
    bool had_memory = policy->ops->insert(policy, block, in_memory);
    cache->directory.inserting = NULL;
    empty_surplus_blocks(cache);
    return had_memory;
}

/* Only HBase's bucket cache answers the prefetcher's questions. */

bool sl_cache_is_in_buckets(const sl_cache *cache, sl_block_key key)
{
    const sl_cache_entry *entry = sl_cache_directory_find(&cache->directory, key);
    return entry && entry->bucket;
}

bool sl_cache_prefetch_fits(const sl_cache *cache, const sl_cached_block *block)
{
    const sl_policy *policy = policy_for(cache, block);
    return !policy->ops->has_room || policy->ops->has_room(policy, block);
}

void sl_cache_prefetch_finished(sl_cache *cache, uint64_t file, size_t data_blocks)
{
    sl_cached_file *record = sl_cache_directory_file(&cache->directory, file);
    if (!record || !cache->buckets)
        return;
    size_t in_buckets = 0;
    for (sl_link *link = record->entries.ends.next; link != &record->entries.ends; link = link->next)
        in_buckets += SL_MEMBER_OF(link, sl_cache_entry, in_file)->bucket != NULL;
    if (in_buckets == data_blocks)
        record->fully_prefetched = true;
}

static bool lies_before(const sl_link *a, const sl_link *b)
{
    return SL_MEMBER_OF(a, sl_cache_entry, in_file)->node.key.offset <
           SL_MEMBER_OF(b, sl_cache_entry, in_file)->node.key.offset;
}

static size_t remove_blocks(sl_cache *cache, uint64_t file, int64_t first, int64_t last, bool also_from_lru)
{
    sl_cached_file *record = sl_cache_directory_file(&cache->directory, file);
    if (!record)
        return 0;
    /* HBase frees slots in order of offset, and that decides which bucket is filled next. */
    sl_list_sort(&record->entries, lies_before);
    record->fully_prefetched = true; /* so that the record outlives its last entry */
    size_t count = 0;
    for (sl_link *link = record->entries.ends.next; link != &record->entries.ends;) {
        sl_cache_entry *entry = SL_MEMBER_OF(link, sl_cache_entry, in_file);
        link = link->next;
        if (entry->node.key.offset < first || entry->node.key.offset > last ||
            !(entry->bucket || also_from_lru))
            continue;
        sl_policy *policy = policy_of(cache, entry);
        policy->ops->remove(policy, entry, SL_CACHE_DROPPED);
        count++;
    }
    record->fully_prefetched = false;
    sl_cache_directory_tidy(&cache->directory, record);
    return count;
}

size_t sl_cache_remove_file(sl_cache *cache, uint64_t file)
{
    return remove_blocks(cache, file, INT64_MIN, INT64_MAX, true);
}

void sl_cache_remove_from_buckets(sl_cache *cache, uint64_t file, int64_t first, int64_t last)
{
    remove_blocks(cache, file, first, last, false);
}

void sl_cache_announce_end(sl_cache *cache)
{
    const sl_cache_directory *directory = &cache->directory;
    for (size_t i = 0; i < directory->files.chain_count; i++) {
        for (const sl_key_node *file = directory->files.chains[i]; file; file = file->next) {
            const sl_link *last = &((const sl_cached_file *)file)->entries.ends;
            for (sl_link *link = last->next; link != last; link = link->next) {
                sl_cached_block *block = SL_MEMBER_OF(link, sl_cache_entry, in_file)->block;
                sl_cache_directory_tell(directory, SL_CACHE_DROPPED, block->key, block);
            }
        }
    }
}

void sl_cache_sum_by_owner(const sl_cache *cache,
                           sl_cache_holding *(*holding_of)(void *context, uint64_t owner), void *context)
{
    const sl_key_table *files = &cache->directory.files;
    for (size_t i = 0; i < files->chain_count; i++) {
        for (const sl_key_node *file = files->chains[i]; file; file = file->next) {
            const sl_link *last = &((const sl_cached_file *)file)->entries.ends;
            sl_cache_holding *holding = NULL; /* a file has one owner */
            for (sl_link *link = last->next; link != last; link = link->next) {
                const sl_cache_entry *entry = SL_MEMBER_OF(link, sl_cache_entry, in_file);
                if (!holding)
                    holding = holding_of(context, entry->block->owner);
                sl_cache_share *share = &(entry->bucket ? holding->buckets : holding->lru)[entry->priority];
                share->blocks++;
                share->bytes += entry->weight;
            }
        }
    }
}

static sl_cache_holding *same_for_all(void *holding, uint64_t owner)
{
    (void)owner;
    return holding;
}

sl_cache_holding sl_cache_contents(const sl_cache *cache)
{
    sl_cache_holding held = {0};
    sl_cache_sum_by_owner(cache, same_for_all, &held);
    return held;
}

sl_cache_share sl_sum_of_shares(const sl_cache_share shares[SL_PRIORITY_COUNT])
{
    sl_cache_share sum = {0};
    for (int i = 0; i < SL_PRIORITY_COUNT; i++)
        sum = (sl_cache_share){sum.blocks + shares[i].blocks, sum.bytes + shares[i].bytes};
    return sum;
}

sl_cache_share sl_holding_total(const sl_cache_holding *holding)
{
    sl_cache_share lru = sl_sum_of_shares(holding->lru), buckets = sl_sum_of_shares(holding->buckets);
    return (sl_cache_share){lru.blocks + buckets.blocks, lru.bytes + buckets.bytes};
}

bool sl_cache_has_buckets(const sl_cache *cache)
{
    return cache->buckets != NULL;
}

sl_bucket_waste sl_cache_bucket_waste(const sl_cache *cache)
{
    return cache->buckets ? cache->buckets->waste : (sl_bucket_waste){0};
}

sl_cache_stats sl_cache_get_stats(const sl_cache *cache)
{
    sl_cache_stats stats = {
        .index_hits = cache->hits[SL_KIND_INDEX],
        .index_misses = cache->misses[SL_KIND_INDEX],
        .bloom_hits = cache->hits[SL_KIND_BLOOM],
        .bloom_misses = cache->misses[SL_KIND_BLOOM],
        .evicted = cache->directory.evicted,
    };
    for (int kind = 0; kind <= SL_KIND_OTHER; kind++) {
        stats.hits += cache->hits[kind];
        stats.misses += cache->misses[kind];
    }
    return stats;
}

size_t sl_cache_block_count(const sl_cache *cache)
{
    return cache->directory.entries.count + cache->first_level->phantom_blocks +
           (cache->buckets ? cache->buckets->phantom_blocks : 0);
}
