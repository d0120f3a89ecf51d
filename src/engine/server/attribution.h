/* Whose reads did what to the block cache. Hits and misses are in the ledgers: see counters.h. */
#ifndef SRC_ENGINE_SERVER_ATTRIBUTION_H
#define SRC_ENGINE_SERVER_ATTRIBUTION_H

#include "src/engine/server/latency.h"

enum {
    SL_MOST_SCANNER_EVICTIONS = 1000, /* rows that name a scanner; the smallest then gives up its name */
};

typedef struct sl_cache_user {
    uint64_t table_id;
    sl_traffic traffic;
    char *table; /* a copy; NULL if the table had already been dropped */
} sl_cache_user;

/* The inserts of `by` evicted so many blocks that `of` had brought in. */
typedef struct sl_eviction {
    sl_cache_user by, of;
    uint64_t scanner_id; /* of `by`, or 0 */
    int64_t blocks;
} sl_eviction;

/* It starts as zeros. */
typedef struct sl_attribution {
    SL_VECTOR(sl_eviction) evictions; /* in the order in which they first happened */
    size_t scanner_rows;
    bool evictions_incomplete; /* memory ran out */
    sl_latency latency;
} sl_attribution;

/* Books it to the call under way. A block's `mark` is the traffic that brought it in. */
void sl_attribute_eviction(sl_server *server, const sl_cached_block *victim, const sl_cached_block *pusher);

void sl_attribution_forget_evictions(sl_attribution *attribution, const sl_allocator *memory);

/* Makes it zeros again. */
void sl_attribution_clear(sl_attribution *attribution, const sl_allocator *memory);

#endif
