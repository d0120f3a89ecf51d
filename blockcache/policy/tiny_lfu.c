/* HBase's TinyLfuBlockCache, which is Caffeine 2.8.1's W-TinyLFU.
 *
 *   new block -> window -> probation <-> protected
 *
 * Each part is in order of use. A block that leaves the window stays only if it has been used more often than
 * the oldest on probation, so a scan passes through without harm. A hit on probation protects a block. The
 * window grows or shrinks, whichever has last raised the hit ratio.
 *
 * Caffeine does all this on another thread, loses some hits on the way, and hashes HBase's random file names.
 * So HBase does not repeat its own counters, and these are only close to them. */
#include "blockcache/policy/policies.h"
#include "blockcache/policy/priorities.h"
#include "blockcache/policy/sketch.h"

enum {
    HITS_BETWEEN_UPKEEP = 16,
    MOST_MOVES = 1000,              /* between two parts, in one upkeep */
    MOST_BLOCKS_AT_FIRST = 1 << 22, /* that the sketch is made for, however large the cache */
    WARM = 6, /* a block that is used so often gets in now and then, even against a hotter */
    WARM_ODDS = 128,
};

static const double main_share = 0.99, protected_share = 0.8; /* of the capacity, and of the former */
static const double first_step = 0.0625, step_decay = 0.98, change_that_restarts = 0.05;

typedef struct tiny_lfu {
    sl_policy base;
    sl_priority_group window, probation, protected; /* the first and the last have a `share` */
    int64_t capacity, max_block_size;
    /* Caffeine 2.8.1 books what a shrinking window gives up as protected, for good, but puts it on probation.
     */
    int64_t misbooked;
    sl_sketch sketch;
    uint64_t draws;
    int waiting_hits;

    int64_t hits, misses; /* since the window's last step */
    double last_ratio, step;
    int64_t growth; /* what the window has yet to gain of that step, or if negative to lose */
} tiny_lfu;

static int64_t size_of(const tiny_lfu *self)
{
    return self->window.weight + self->probation.weight + self->protected.weight;
}

static void move(sl_cache_entry *entry, sl_priority_group *to)
{
    sl_priority_group_remove(entry);
    sl_priority_group_add(to, entry);
}

static bool beats(tiny_lfu *self, const sl_cache_entry *newcomer, const sl_cache_entry *oldest)
{
    if (newcomer == oldest || newcomer->weight > self->capacity)
        return false;
    int uses = sl_sketch_estimate(&self->sketch, newcomer->node.key);
    return uses > sl_sketch_estimate(&self->sketch, oldest->node.key) ||
           (uses >= WARM && sl_scramble(self->draws++) % WARM_ODDS == 0);
}

static sl_cache_entry *oldest_of_all(const tiny_lfu *self)
{
    return sl_priority_group_oldest(self->probation.count > 0   ? &self->probation
                                    : self->protected.count > 0 ? &self->protected
                                                                : &self->window);
}

static void evict(tiny_lfu *self)
{
    size_t newcomers = 0;
    for (; sl_priority_group_overflow(&self->window) > 0; newcomers++)
        move(sl_priority_group_oldest(&self->window), &self->probation);
    /* The newcomers have one contest each, the last first. After that the oldest blocks just go. */
    const sl_link *winner = &self->probation.entries.ends;
    while (size_of(self) > self->capacity) {
        sl_cache_entry *loser = oldest_of_all(self);
        if (newcomers > 0 && winner->previous != &self->probation.entries.ends) {
            sl_cache_entry *newcomer = SL_MEMBER_OF(winner->previous, sl_cache_entry, in_group);
            newcomers--;
            if (beats(self, newcomer, loser))
                winner = &newcomer->in_group;
            else
                loser = newcomer;
        } else {
            newcomers = 0;
        }
        sl_priority_remove(&self->base, loser, SL_CACHE_EVICTED);
    }
}

static void demote_surplus(tiny_lfu *self)
{
    for (int moves = 0; moves < MOST_MOVES && self->protected.count > 0 &&
                        sl_priority_group_overflow(&self->protected) + self->misbooked > 0;
         moves++)
        move(sl_priority_group_oldest(&self->protected), &self->probation);
}

/* After each epoch of the sketch: on in the same direction if that has helped, and otherwise back. */
static void choose_step(tiny_lfu *self)
{
    if (self->hits + self->misses < self->sketch.epoch)
        return;
    double ratio = (double)self->hits / (double)(self->hits + self->misses);
    double step = ratio >= self->last_ratio ? self->step : -self->step;
    self->growth = (int64_t)step;
    self->step = fabs(ratio - self->last_ratio) >= change_that_restarts
                     ? copysign(first_step * (double)self->capacity, step)
                     : step * step_decay;
    self->last_ratio = ratio;
    self->hits = self->misses = 0;
}

static void give_window(tiny_lfu *self, int64_t bytes)
{
    self->window.share += bytes;
    self->protected.share -= bytes;
}

static sl_cache_entry *oldest_within(const sl_priority_group *group, int64_t weight)
{
    sl_cache_entry *oldest = group->count > 0 ? sl_priority_group_oldest(group) : NULL;
    return oldest && oldest->weight <= weight ? oldest : NULL;
}

/* The window's share changes only by the blocks that move. The rest of the step waits. */
static void grow_window(tiny_lfu *self)
{
    int64_t left = self->growth < self->protected.share ? self->growth : self->protected.share;
    give_window(self, left);
    demote_surplus(self);
    for (int moves = 0; moves < MOST_MOVES; moves++) {
        sl_cache_entry *entry = oldest_within(&self->probation, left);
        if (!entry && !(entry = oldest_within(&self->protected, left)))
            break;
        left -= entry->weight;
        move(entry, &self->window);
    }
    give_window(self, -left);
    self->growth = left;
}

static void shrink_window(tiny_lfu *self)
{
    int64_t left = -self->growth < self->window.share ? -self->growth : self->window.share - 1;
    sl_cache_entry *entry;
    for (int moves = 0; moves < MOST_MOVES && (entry = oldest_within(&self->window, left)); moves++) {
        left -= entry->weight;
        give_window(self, -entry->weight);
        self->misbooked += entry->weight;
        move(entry, &self->probation);
    }
    self->growth = -left;
}

static void keep_up(tiny_lfu *self)
{
    self->waiting_hits = 0;
    evict(self);
    choose_step(self);
    demote_surplus(self);
    if (self->growth > 0 && self->protected.share > 0)
        grow_window(self);
    else if (self->growth < 0 && self->window.share > 1)
        shrink_window(self);
}

/* Evicts nothing, because the cache has not grown. */
static void use(sl_policy *policy, sl_cache_entry *entry)
{
    tiny_lfu *self = (tiny_lfu *)policy;
    sl_sketch_add(&self->sketch, entry->node.key);
    self->hits++;
    if (entry->group != &self->probation)
        move(entry, entry->group);
    else if (entry->weight <= self->protected.share)
        move(entry, &self->protected);
    if (++self->waiting_hits == HITS_BETWEEN_UPKEEP)
        keep_up(self);
}

/* IN_MEMORY means nothing to it. */
static bool insert(sl_policy *policy, sl_cached_block *block, bool in_memory)
{
    (void)in_memory;
    tiny_lfu *self = (tiny_lfu *)policy;
    int64_t weight = (int64_t)block->heap_size;
    if (weight > self->max_block_size)
        return true;
    sl_cache_entry *entry = sl_cache_directory_find(policy->directory, block->key);
    if (entry) {
        use(policy, entry);
        return true;
    }
    size_t blocks = (size_t)(self->window.count + self->probation.count + self->protected.count) + 1;
    if (size_of(self) >= self->capacity / 2 &&
        !sl_sketch_reserve(&self->sketch, &policy->directory->pool.memory, blocks))
        return false;
    if (!(entry = sl_cache_directory_add(policy->directory, block)))
        return false;
    entry->weight = weight;
    sl_priority_group_add(&self->window, entry);
    sl_cache_directory_report(policy->directory, SL_CACHE_INSERTED, entry);
    sl_sketch_add(&self->sketch, block->key);
    self->misses++;
    keep_up(self);
    return true;
}

sl_policy *sl_tiny_lfu_new(sl_cache_directory *directory, const sl_cache_config *config)
{
    static const sl_policy_ops ops = {
        .insert = insert, .use = use, .remove = sl_priority_remove, .counts_hits = true};
    tiny_lfu *self = sl_alloc(&directory->pool.memory, sizeof *self);
    if (!self)
        return NULL;
    int64_t capacity = config->lru.capacity, main_size = (int64_t)(main_share * (double)capacity);
    *self = (tiny_lfu){.base = {.ops = &ops, .directory = directory},
                       .capacity = capacity,
                       .max_block_size = config->tiny_lfu_max_block_size,
                       .step = -first_step * (double)capacity};
    sl_priority_group_init(&self->window, SL_PRIORITY_SINGLE, capacity - main_size);
    sl_priority_group_init(&self->probation, SL_PRIORITY_SINGLE, 0);
    sl_priority_group_init(&self->protected, SL_PRIORITY_MULTI,
                           (int64_t)(protected_share * (double)main_size));
    double expected = ceil(1.2 * (double)capacity / (double)config->block_size);
    size_t blocks = (size_t)fmin(fmax(expected, 1), MOST_BLOCKS_AT_FIRST);
    return sl_sketch_reserve(&self->sketch, &directory->pool.memory, blocks) ? &self->base : NULL;
}
