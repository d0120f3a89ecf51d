/* Whose reads did what to the block cache. Hits and misses are counted in counters.h. */
#ifndef SRC_OBSERVE_ATTRIBUTION_H
#define SRC_OBSERVE_ATTRIBUTION_H

#include "src/engine/cluster/cluster.h"

enum {
    SL_MOST_SCANNER_EVICTIONS = 1000, /* rows that name a scanner; then the smallest loses its id */
    SL_MOST_OTHER_EVICTIONS = 250,    /* then dropped tables lose their names */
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

typedef struct sl_attribution {
    sl_listener listener;
    SL_VECTOR(sl_eviction) evictions; /* in the order in which they first happened */
    size_t scanner_rows;
    size_t rows_after_merge;   /* without a scanner, when dropped tables were last merged */
    bool evictions_incomplete; /* memory ran out */
} sl_attribution;

/* False when memory has run out. */
bool sl_attribution_add(const sl_view *view);
sl_attribution *sl_attribution_of(const sl_view *view);

void sl_attribution_forget_evictions(sl_attribution *attribution);

/* Adds the cache's blocks to `holdings`: one for each of the catalog's tables, and a last for all dropped
 * ones. */
void sl_sum_by_table(const sl_catalog *catalog, const sl_cache *cache, sl_cache_holding *holdings);

#endif
