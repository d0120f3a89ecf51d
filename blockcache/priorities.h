/* What both caches share: three priorities, each with its share of the room and its blocks in order of use.
 */
#ifndef BLOCKCACHE_PRIORITIES_H
#define BLOCKCACHE_PRIORITIES_H

#include <math.h>

#include "blockcache/directory.h"

typedef struct sl_priority_group {
    sl_list entries; /* the least recently used comes first */
    int64_t count, weight;
    int64_t share;
} sl_priority_group;

/* A threshold as HBase computes it, with only a float's 24 bits of precision. A wild factor stops at a bound
 * that leaves room to add and subtract, and NaN gives 0 as in Java. */
static inline int64_t sl_float_threshold(float product)
{
    const float bound = 0x1p60F;
    return isnan(product) ? 0 : (int64_t)floorf(fmaxf(-bound, fminf(product, bound)));
}

/* `share` of what an eviction leaves of `capacity`. */
void sl_priority_group_init(sl_priority_group *group, int64_t capacity, float share, float min_factor);

/* As the most recently used. */
static inline void sl_priority_group_add(sl_priority_group *group, sl_cache_entry *entry)
{
    entry->group = group;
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
