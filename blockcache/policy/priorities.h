/* What the policies share: groups of blocks in order of use, each with its share of the room. The LRU and
 * bucket caches have one for each priority. */
#ifndef BLOCKCACHE_POLICY_PRIORITIES_H
#define BLOCKCACHE_POLICY_PRIORITIES_H

#include <math.h>

#include "blockcache/policy.h"

typedef struct sl_priority_group {
    sl_list entries; /* the least recently used comes first */
    int64_t count, weight;
    int64_t share;
    sl_priority priority;
} sl_priority_group;

/* A threshold as HBase computes it, with only a float's 24 bits of precision. A wild factor stops at a bound
 * that leaves room to add and subtract, and NaN gives 0 as in Java. */
static inline int64_t sl_float_threshold(float product)
{
    const float bound = 0x1p60F;
    return isnan(product) ? 0 : (int64_t)floorf(fmaxf(-bound, fminf(product, bound)));
}

void sl_priority_group_init(sl_priority_group *group, sl_priority priority, int64_t share);

/* Each gets its share of what an eviction leaves of `capacity`. */
void sl_priorities_init(sl_priority_group groups[SL_PRIORITY_COUNT], const float shares[SL_PRIORITY_COUNT],
                        int64_t capacity, float min_factor);

/* As the most recently used. */
static inline void sl_priority_group_add(sl_priority_group *group, sl_cache_entry *entry)
{
    entry->group = group;
    entry->priority = group->priority;
    group->count++;
    group->weight += entry->weight;
    sl_list_append(&group->entries, &entry->in_group);
}

static inline void sl_priority_group_remove(sl_cache_entry *entry)
{
    entry->group->count--;
    entry->group->weight -= entry->weight;
    sl_unlink(&entry->in_group);
}

/* Of a group that is not empty. */
static inline sl_cache_entry *sl_priority_group_oldest(const sl_priority_group *group)
{
    return SL_MEMBER_OF(group->entries.ends.next, sl_cache_entry, in_group);
}

/* Has the processor fetch what evicting the entries after this one will need. */
static inline void sl_expect_next_victim(const sl_cache_entry *victim)
{
    sl_link *link = victim->in_group.next;
    if (link == &victim->group->entries.ends)
        return;
    const sl_cache_entry *next = SL_MEMBER_OF(link, sl_cache_entry, in_group);
    sl_prefetch(SL_MEMBER_OF(link->next, sl_cache_entry, in_group), sizeof *next + 1);
    sl_cached_block_expect(next->block);
    __builtin_prefetch(next->node.place);
    __builtin_prefetch(next->node.next);
}

/* The `remove` of a policy that keeps an entry in a group and nowhere else. */
void sl_priority_remove(sl_policy *policy, sl_cache_entry *entry, sl_cache_event event);

static inline int64_t sl_priority_group_overflow(const sl_priority_group *group)
{
    return group->weight - group->share;
}

/* The order in which an eviction visits the groups: from the least overflow to the greatest. */
void sl_priority_order(const sl_priority_group groups[SL_PRIORITY_COUNT],
                       sl_priority order[SL_PRIORITY_COUNT]);

/* What a group owes of `wanted` bytes when `groups_left`, itself included, have yet to give: an even part,
 * but no more than it has overflowed. */
static inline int64_t sl_priority_due(int64_t overflow, int64_t wanted, int groups_left)
{
    int64_t part = wanted / groups_left;
    return part < overflow ? part : overflow;
}

#endif
