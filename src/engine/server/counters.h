/* Counts of what calls have done, kept for each scanner, each table and the server. */
#ifndef SRC_ENGINE_SERVER_COUNTERS_H
#define SRC_ENGINE_SERVER_COUNTERS_H

#include "blockcache/cache.h"
#include "src/scanlab.h"

enum {
    SL_SCAN_METRIC_COUNT = SL_BYTES_READ_FROM_MEMSTORE + 1, /* they come first */
    SL_COUNTER_COUNT = SL_BLOCKS_LOST + 1,
    SL_TRAFFIC_COUNT = SL_OTHER_TRAFFIC + 1,
};

typedef struct sl_counts {
    int64_t of[SL_COUNTER_COUNT];
} sl_counts;

typedef struct sl_ledger {
    sl_counts by_traffic[SL_TRAFFIC_COUNT]; /* the slot for all traffic stays empty */
    int64_t blocks;
} sl_ledger;

/* Every call comes here, and the compiler adds several counters at once only if it is told this much. */
static inline void sl_counts_add(sl_counts *restrict to, const sl_counts *restrict more)
{
#pragma GCC unroll SL_COUNTER_COUNT
    for (int i = 0; i < SL_COUNTER_COUNT; i++)
        to->of[i] += more->of[i];
}

/* Adds what the cache has counted between two readings. */
void sl_counts_add_cache(sl_counts *to, sl_cache_stats before, sl_cache_stats after);

sl_counts sl_ledger_read(const sl_ledger *ledger, sl_traffic traffic);

void sl_ledger_reset(sl_ledger *ledger);

/* As steps spell it. */
const char *sl_traffic_name(sl_traffic traffic);

#endif
