/* HBase's BucketCache, with a writer that finishes each insert before the caller goes on. */
#include "blockcache/policy/buckets.h"
#include "blockcache/policy/policies.h"
#include "blockcache/policy/priorities.h"

typedef struct bucket_cache {
    sl_policy base;
    sl_buckets buckets;
    sl_priority_group groups[SL_PRIORITY_COUNT];
    int64_t acceptable_size;
    float min_factor, extra_free_factor;
} bucket_cache;

static void use(sl_cache_entry *entry)
{
    sl_priority_group_remove(entry);
    sl_priority_group_add(entry->group, entry);
}

static void free_slot(bucket_cache *cache, sl_cache_entry *entry)
{
    sl_buckets_return_slot(&cache->buckets, entry->bucket);
    sl_cache_directory_destroy(cache->base.directory, entry);
}

static void use_and_pin(sl_policy *policy, sl_cache_entry *entry)
{
    (void)policy;
    use(entry);
    entry->pins++;
    entry->bucket->pins++;
}

static void unpin(sl_policy *policy, sl_cache_entry *entry)
{
    entry->pins--;
    if (entry->file)
        entry->bucket->pins--;
    else if (entry->pins == 0)
        free_slot((bucket_cache *)policy, entry);
}

/* A pinned entry keeps its slot until its last pin goes. */
static void remove_entry(sl_policy *policy, sl_cache_entry *entry, sl_cache_event event)
{
    bucket_cache *cache = (bucket_cache *)policy;
    sl_priority_group_remove(entry);
    sl_unlink(&entry->in_bucket);
    entry->bucket->pins -= entry->pins; /* HBase sees the pins of only those blocks that it can find */
    sl_cache_directory_unlist(cache->base.directory, entry);
    sl_cache_directory_report(cache->base.directory, event, entry);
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
static int64_t shortfall(const bucket_cache *cache)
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
static int64_t evict_oldest(bucket_cache *cache, victims *from, int64_t wanted)
{
    int64_t freed = 0;
    while (from->next != from->end && (from->bytes_left >= 0 || from->blocks_left >= 0)) {
        sl_cache_entry *entry = SL_MEMBER_OF(from->next, sl_cache_entry, in_group);
        from->next = from->next->next;
        sl_expect_next_victim(entry);
        from->bytes_left -= entry->weight;
        from->blocks_left--;
        if (entry->pins == 0) {
            freed += entry->weight;
            remove_entry(&cache->base, entry, SL_CACHE_EVICTED);
        }
        if (freed >= wanted)
            break;
    }
    return freed;
}

/* First from the priorities that have outgrown their shares. If a class is still short, then from all, and
 * somewhat more. */
static void evict_by_priority(bucket_cache *cache, int64_t wanted)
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
static void evict_buckets(bucket_cache *cache)
{
    size_t full_classes = 0;
    for (size_t i = 0; i < cache->buckets.class_count; i++)
        full_classes += free_slots(&cache->buckets.classes[i]) == 0;
    size_t count = sl_buckets_pick_least_filled(&cache->buckets, full_classes);
    for (size_t i = 0; i < count; i++) {
        const sl_bucket *bucket = cache->buckets.candidates[i].item;
        while (!sl_list_is_empty(&bucket->entries))
            remove_entry(&cache->base, SL_MEMBER_OF(bucket->entries.ends.next, sl_cache_entry, in_bucket),
                         SL_CACHE_EVICTED);
    }
}

static sl_bucket_waste measure_waste(const bucket_cache *cache)
{
    sl_bucket_waste waste = {cache->buckets.total_size, .in_slots = cache->buckets.used_size};
    for (int i = 0; i < SL_PRIORITY_COUNT; i++)
        waste.in_slots -= cache->groups[i].weight;
    int64_t most_held = 0;
    for (size_t i = 0; i < cache->buckets.class_count; i++) {
        const sl_size_class *each = &cache->buckets.classes[i];
        if (free_slots(each) > each->used_slots)
            waste.in_other_classes += free_slots(each) * each->slot_size;
        if (each->used_slots * each->slot_size > most_held) {
            most_held = each->used_slots * each->slot_size;
            waste.usual_slot = each->slot_size;
        }
    }
    return waste;
}

/* Returns whether anything was evicted. */
static bool evict(bucket_cache *cache)
{
    int64_t wanted = shortfall(cache), used = cache->buckets.used_size;
    if (wanted == 0)
        return false;
    cache->base.waste = measure_waste(cache);
    evict_by_priority(cache, wanted);
    evict_buckets(cache);
    return cache->buckets.used_size < used;
}

/* Where pins leave nothing to evict, HBase's writer spins until a call ends. Here the block is not cached. */
static sl_slot_outcome take_slot(bucket_cache *cache, sl_size_class *size_class, sl_bucket **bucket)
{
    sl_slot_outcome outcome;
    do
        outcome = sl_buckets_take_slot(&cache->buckets, size_class, bucket);
    while (outcome == SL_SLOT_NONE_FREE && evict(cache));
    return outcome;
}

static bool store(bucket_cache *cache, sl_cached_block *block, bool in_memory)
{
    int64_t length = (int64_t)block->serialized_size + SL_BUCKET_METADATA;
    sl_size_class *size_class = sl_buckets_class_for(&cache->buckets, length);
    if (!size_class) {
        cache->base.phantom_blocks++; /* HBase counts a block as it queues it, and never back */
        return true;
    }
    sl_cache_entry *entry = sl_cache_directory_add(cache->base.directory, block);
    if (!entry)
        return false;
    sl_slot_outcome outcome = take_slot(cache, size_class, &entry->bucket);
    if (outcome != SL_SLOT_TAKEN) {
        sl_cache_directory_unlist(cache->base.directory, entry);
        sl_cache_directory_destroy(cache->base.directory, entry);
        return outcome != SL_SLOT_NO_MEMORY;
    }
    entry->weight = length;
    sl_list_append(&entry->bucket->entries, &entry->in_bucket);
    /* HBase starts a block at multi, so the bucket cache has no defence against a scan. */
    sl_priority_group_add(&cache->groups[in_memory ? SL_PRIORITY_MEMORY : SL_PRIORITY_MULTI], entry);
    sl_cache_directory_report(cache->base.directory, SL_CACHE_INSERTED, entry);
    return true;
}

static bool insert(sl_policy *policy, sl_cached_block *block, bool in_memory)
{
    bucket_cache *cache = (bucket_cache *)policy;
    const sl_cached_file *file = sl_cache_directory_file(cache->base.directory, block->key.file);
    if (file && file->fully_prefetched)
        return true;
    sl_cache_entry *old = sl_cache_directory_find(cache->base.directory, block->key);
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

static bool has_room(const sl_policy *policy, const sl_cached_block *block)
{
    const bucket_cache *cache = (const bucket_cache *)policy;
    return cache->buckets.used_size + (int64_t)block->disk_size < cache->acceptable_size;
}

sl_policy *sl_bucket_cache_new(sl_cache_directory *directory, const sl_cache_config *config)
{
    static const sl_policy_ops ops = {
        .insert = insert, .use = use_and_pin, .remove = remove_entry, .unpin = unpin, .has_room = has_room};
    const sl_bucket_config *own = &config->bucket;
    bucket_cache *cache = sl_alloc(&directory->pool.memory, sizeof *cache);
    if (!cache)
        return NULL;
    *cache = (bucket_cache){.base = {.ops = &ops, .directory = directory},
                            .min_factor = own->min_factor,
                            .extra_free_factor = own->extra_free_factor};
    if (!sl_buckets_init(&cache->buckets, &directory->pool.memory, own))
        return NULL;
    int64_t total = cache->buckets.total_size;
    cache->acceptable_size = sl_float_threshold((float)total * own->acceptable_factor);
    const float shares[] = {own->single_share, own->multi_share, own->memory_share};
    sl_priorities_init(cache->groups, shares, total, own->min_factor);
    return &cache->base;
}
