#include "blockcache/bucket_cache.h"

bool sl_bucket_cache_init(sl_bucket_cache *cache, sl_cache_directory *directory,
                          const sl_bucket_config *config)
{
    *cache = (sl_bucket_cache){
        .directory = directory,
        .min_factor = config->min_factor,
        .extra_free_factor = config->extra_free_factor,
    };
    if (!sl_buckets_init(&cache->buckets, &directory->pool.memory, config))
        return false;
    int64_t total = cache->buckets.total_size;
    cache->acceptable_size = sl_float_threshold((float)total * config->acceptable_factor);
    const float shares[] = {config->single_share, config->multi_share, config->memory_share};
    for (int i = 0; i < SL_PRIORITY_COUNT; i++)
        sl_priority_group_init(&cache->groups[i], total, shares[i], config->min_factor);
    return true;
}

static void use(sl_cache_entry *entry)
{
    sl_priority_group_remove(entry);
    sl_priority_group_add(entry->group, entry);
}

static void free_slot(sl_bucket_cache *cache, sl_cache_entry *entry)
{
    sl_buckets_return_slot(&cache->buckets, entry->bucket);
    sl_cache_directory_destroy(cache->directory, entry);
}

void sl_bucket_cache_use_and_pin(sl_cache_entry *entry)
{
    use(entry);
    entry->pins++;
    entry->bucket->pins++;
}

void sl_bucket_cache_unpin(sl_bucket_cache *cache, sl_cache_entry *entry)
{
    entry->pins--;
    if (entry->file)
        entry->bucket->pins--;
    else if (entry->pins == 0)
        free_slot(cache, entry);
}

void sl_bucket_cache_remove(sl_bucket_cache *cache, sl_cache_entry *entry, sl_cache_event event)
{
    sl_priority_group_remove(entry);
    sl_unlink(&entry->in_bucket);
    entry->bucket->pins -= entry->pins; /* HBase sees the pins of only those blocks that it can find */
    sl_cache_directory_unlist(cache->directory, entry);
    sl_cache_directory_report(cache->directory, event, entry);
    if (entry->pins == 0)
        free_slot(cache, entry);
}

/* Eviction. It is set off by any size class that is short of free slots, but takes the oldest blocks of
 * whatever class. */

static int64_t free_slots(const sl_size_class *size_class)
{
    return size_class->bucket_count * size_class->slots_per_bucket - size_class->used_slots;
}

/* The bytes that the classes lack of the free room that each should have. */
static int64_t shortfall(const sl_bucket_cache *cache)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < cache->buckets.class_count; i++) {
        const sl_size_class *size_class = &cache->buckets.classes[i];
        int64_t slots = size_class->bucket_count * size_class->slots_per_bucket;
        int64_t goal = sl_float_threshold((float)slots * (1 - cache->min_factor));
        int64_t lacking = (goal > 1 ? goal : 1) - free_slots(size_class);
        if (lacking > 0)
            bytes += lacking * size_class->slot_size;
    }
    return bytes;
}

/* One run considers only a priority's oldest blocks, pinned or not: as many as outweigh all that it may want.
 * HBase gathers them in the hash order of its random file names, into a queue that never gets shorter. So
 * with blocks of unlike sizes the number varies from run to run, and its likeliest value is used here: enough
 * by their own weights, and enough had they been of average weight. */
typedef struct victims {
    sl_link *next;
    const sl_link *end;
    int64_t bytes_left, blocks_left;
} victims;

static victims oldest_of(const sl_priority_group *group, int64_t bytes)
{
    int64_t blocks = group->count ? bytes / (group->weight / group->count) : 0;
    return (victims){group->entries.ends.next, &group->entries.ends, bytes, blocks};
}

/* Returns the bytes freed. HBase tries a block before it asks whether any was wanted. */
static int64_t evict_oldest(sl_bucket_cache *cache, victims *from, int64_t wanted)
{
    int64_t freed = 0;
    while (from->next != from->end && (from->bytes_left >= 0 || from->blocks_left >= 0)) {
        sl_cache_entry *entry = SL_MEMBER_OF(from->next, sl_cache_entry, in_group);
        from->next = from->next->next;
        from->bytes_left -= entry->weight;
        from->blocks_left--;
        if (entry->pins == 0) {
            freed += entry->weight;
            sl_bucket_cache_remove(cache, entry, SL_CACHE_EVICTED);
        }
        if (freed >= wanted)
            break;
    }
    return freed;
}

/* First from the priorities that have outgrown their shares. If a class is still short, then from all, and
 * somewhat more. */
static void evict_by_priority(sl_bucket_cache *cache, int64_t wanted)
{
    int64_t with_extra = sl_float_threshold((float)wanted * (1 + cache->extra_free_factor));
    sl_priority order[SL_PRIORITY_COUNT];
    sl_priority_order(cache->groups, order);
    victims oldest[SL_PRIORITY_COUNT];
    int64_t freed = 0;
    for (int i = 0; i < SL_PRIORITY_COUNT; i++) {
        const sl_priority_group *group = &cache->groups[order[i]];
        oldest[i] = oldest_of(group, with_extra);
        int64_t overflow = sl_priority_group_overflow(group);
        if (overflow > 0)
            freed += evict_oldest(cache, &oldest[i],
                                  sl_priority_due(overflow, wanted - freed, SL_PRIORITY_COUNT - i));
    }
    if (shortfall(cache) == 0)
        return;
    for (int i = 0; i < SL_PRIORITY_COUNT; i++)
        freed += evict_oldest(cache, &oldest[i], (with_extra - freed) / (SL_PRIORITY_COUNT - i));
}

/* Empties whole buckets, which can then move to the classes that have no free slot. HBase takes their blocks
 * in hash order. */
static void evict_buckets(sl_bucket_cache *cache)
{
    size_t full_classes = 0;
    for (size_t i = 0; i < cache->buckets.class_count; i++)
        full_classes += free_slots(&cache->buckets.classes[i]) == 0;
    size_t count = sl_buckets_pick_least_filled(&cache->buckets, full_classes);
    for (size_t i = 0; i < count; i++) {
        const sl_bucket *bucket = cache->buckets.candidates[i].item;
        while (!sl_list_is_empty(&bucket->entries))
            sl_bucket_cache_remove(cache, SL_MEMBER_OF(bucket->entries.ends.next, sl_cache_entry, in_bucket),
                                   SL_CACHE_EVICTED);
    }
}

/* Returns whether anything was evicted. */
static bool evict(sl_bucket_cache *cache)
{
    int64_t wanted = shortfall(cache), used = cache->buckets.used_size;
    if (wanted == 0)
        return false;
    evict_by_priority(cache, wanted);
    evict_buckets(cache);
    return cache->buckets.used_size < used;
}

/* Where pins leave nothing to evict, HBase's writer spins until a call ends. Here the block is not cached. */
static sl_slot_outcome take_slot(sl_bucket_cache *cache, sl_size_class *size_class, sl_bucket **bucket)
{
    sl_slot_outcome outcome;
    do
        outcome = sl_buckets_take_slot(&cache->buckets, size_class, bucket);
    while (outcome == SL_SLOT_NONE_FREE && evict(cache));
    return outcome;
}

static bool store(sl_bucket_cache *cache, sl_cached_block *block, bool in_memory)
{
    int64_t length = (int64_t)block->serialized_size + SL_BUCKET_METADATA;
    sl_size_class *size_class = sl_buckets_class_for(&cache->buckets, length);
    if (!size_class) {
        cache->oversized_blocks++;
        return true;
    }
    sl_cache_entry *entry = sl_cache_directory_add(cache->directory, block);
    if (!entry)
        return false;
    sl_slot_outcome outcome = take_slot(cache, size_class, &entry->bucket);
    if (outcome != SL_SLOT_TAKEN) {
        sl_cache_directory_unlist(cache->directory, entry);
        sl_cache_directory_destroy(cache->directory, entry);
        return outcome != SL_SLOT_NO_MEMORY;
    }
    entry->weight = length;
    sl_list_append(&entry->bucket->entries, &entry->in_bucket);
    /* HBase starts a block at multi, so the bucket cache has no defence against a scan. */
    sl_priority_group_add(&cache->groups[in_memory ? SL_PRIORITY_MEMORY : SL_PRIORITY_MULTI], entry);
    sl_cache_directory_report(cache->directory, SL_CACHE_INSERTED, entry);
    return true;
}

bool sl_bucket_cache_insert(sl_bucket_cache *cache, sl_cached_block *block, bool in_memory)
{
    const sl_cached_file *file = sl_cache_directory_file(cache->directory, block->key.file);
    if (file && file->fully_prefetched)
        return true;
    sl_cache_entry *old = sl_cache_directory_find(cache->directory, block->key);
    if (old) {
        use(old); /* HBase fetches it to compare the two */
        return true;
    }
    if (!store(cache, block, in_memory))
        return false;
    if (cache->buckets.used_size > cache->acceptable_size)
        evict(cache);
    return true;
}
