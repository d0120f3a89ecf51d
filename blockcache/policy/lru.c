#include "blockcache/policy/lru.h"

size_t sl_lru_entry_weight(size_t heap_size)
{
    return ((heap_size + 7) & ~(size_t)7) + 144 + 160;
}

/* What an empty cache already counts against its capacity: the JVM's objects for it and its hash table. */
static int64_t overhead(int64_t capacity, int64_t block_size)
{
    return 136 + 112 + (int64_t)ceil((double)capacity * 1.2 / (double)block_size) * 40 + (int64_t)16 * 48;
}

void sl_lru_init(sl_lru *lru, const sl_policy_ops *ops, sl_cache_directory *directory,
                 const sl_cache_config *whole)
{
    const sl_lru_config *config = &whole->lru;
    int64_t acceptable_size = sl_float_threshold((float)config->capacity * config->acceptable_factor);
    *lru = (sl_lru){
        .base = {.ops = ops, .directory = directory},
        .min_size = sl_float_threshold((float)config->capacity * config->min_factor),
        .acceptable_size = acceptable_size,
        .hard_limit = sl_float_threshold((float)acceptable_size * config->hard_limit_factor),
        .max_block_size = config->max_block_size,
        .memory_goes_last = config->force_in_memory || config->memory_share > 0.999F,
        .overhead = overhead(config->capacity, whole->block_size),
    };
    const float shares[] = {config->single_share, config->multi_share, config->memory_share};
    sl_priorities_init(lru->groups, shares, config->capacity, config->min_factor);
}

static int64_t current_size(const sl_lru *lru)
{
    int64_t size = lru->overhead;
    for (int i = 0; i < SL_PRIORITY_COUNT; i++)
        size += lru->groups[i].weight;
    return size;
}

void sl_lru_use(sl_policy *policy, sl_cache_entry *entry)
{
    sl_lru *lru = (sl_lru *)policy;
    bool in_memory = entry->priority == SL_PRIORITY_MEMORY;
    sl_priority_group_remove(entry);
    sl_priority_group_add(&lru->groups[in_memory ? SL_PRIORITY_MEMORY : SL_PRIORITY_MULTI], entry);
}

/* Returns the bytes freed. HBase evicts a block before it asks whether any was wanted. */
static int64_t evict_oldest(sl_lru *lru, sl_priority priority, int64_t wanted)
{
    const sl_priority_group *group = &lru->groups[priority];
    int64_t freed = 0;
    while (group->count > 0) {
        sl_cache_entry *oldest = sl_priority_group_oldest(group);
        sl_expect_next_victim(oldest);
        freed += oldest->weight;
        sl_priority_remove(&lru->base, oldest, SL_CACHE_EVICTED);
        if (freed >= wanted)
            break;
    }
    return freed;
}

/* Only a priority that has outgrown its share gives anything up. */
static void evict_by_shares(sl_lru *lru, int64_t wanted)
{
    sl_priority order[SL_PRIORITY_COUNT];
    sl_priority_order(lru->groups, order);
    for (int i = 0; i < SL_PRIORITY_COUNT; i++) {
        int64_t overflow = sl_priority_group_overflow(&lru->groups[order[i]]);
        if (overflow > 0)
            wanted -= evict_oldest(lru, order[i], sl_priority_due(overflow, wanted, SL_PRIORITY_COUNT - i));
    }
}

/* In-memory blocks go only when nothing else is left. What stays of the others tends to one part single and
 * two parts multi. */
static void evict_memory_last(sl_lru *lru, int64_t wanted)
{
    int64_t single = lru->groups[SL_PRIORITY_SINGLE].weight;
    int64_t multi = lru->groups[SL_PRIORITY_MULTI].weight;
    int64_t staying = single + multi - wanted;
    if (staying < 0) {
        evict_oldest(lru, SL_PRIORITY_SINGLE, single);
        evict_oldest(lru, SL_PRIORITY_MULTI, multi);
        evict_oldest(lru, SL_PRIORITY_MEMORY, -staying);
    } else if (3 * single <= staying) {
        evict_oldest(lru, SL_PRIORITY_MULTI, wanted);
    } else if (3 * multi <= 2 * staying) {
        evict_oldest(lru, SL_PRIORITY_SINGLE, wanted);
    } else {
        wanted -= evict_oldest(lru, SL_PRIORITY_SINGLE, single - staying / 3);
        if (wanted > 0)
            evict_oldest(lru, SL_PRIORITY_MULTI, wanted);
    }
}

int64_t sl_lru_evict(sl_lru *lru)
{
    int64_t wanted = current_size(lru) - lru->min_size;
    if (wanted <= 0)
        return 0;
    if (lru->memory_goes_last)
        evict_memory_last(lru, wanted);
    else
        evict_by_shares(lru, wanted);
    return wanted;
}

/* HBase forgets to subtract a block that it replaces, from both its size and its count. */
static void drop_replaced(sl_lru *lru, sl_cache_entry *entry)
{
    lru->overhead += entry->weight;
    lru->base.phantom_blocks++;
    sl_priority_remove(&lru->base, entry, SL_CACHE_DROPPED);
}

bool sl_lru_add(sl_lru *lru, sl_cached_block *block, bool in_memory, bool *full)
{
    *full = false;
    if ((int64_t)block->heap_size > lru->max_block_size)
        return true;
    sl_cache_entry *old = sl_cache_directory_find(lru->base.directory, block->key);
    if (old) {
        sl_lru_use(&lru->base, old); /* HBase fetches it to compare the two, which promotes it */
        if (old->block->knows_next_size || !block->knows_next_size)
            return true;
    }
    *full = current_size(lru) >= lru->hard_limit;
    if (*full)
        return true;
    sl_cache_entry *entry = sl_cache_directory_add(lru->base.directory, block);
    if (!entry)
        return false;
    if (old)
        drop_replaced(lru, old);
    entry->weight = (int64_t)sl_lru_entry_weight(block->heap_size);
    sl_priority_group_add(&lru->groups[in_memory ? SL_PRIORITY_MEMORY : SL_PRIORITY_SINGLE], entry);
    sl_cache_directory_report(lru->base.directory, SL_CACHE_INSERTED, entry);
    *full = current_size(lru) > lru->acceptable_size;
    return true;
}

static bool insert(sl_policy *policy, sl_cached_block *block, bool in_memory)
{
    bool full, had_memory = sl_lru_add((sl_lru *)policy, block, in_memory, &full);
    if (full)
        sl_lru_evict((sl_lru *)policy);
    return had_memory;
}

sl_policy *sl_lru_new(sl_cache_directory *directory, const sl_cache_config *config)
{
    static const sl_policy_ops ops = {.insert = insert, .use = sl_lru_use, .remove = sl_priority_remove};
    sl_lru *lru = sl_alloc(&directory->pool.memory, sizeof *lru);
    if (!lru)
        return NULL;
    sl_lru_init(lru, &ops, directory, config);
    return &lru->base;
}
