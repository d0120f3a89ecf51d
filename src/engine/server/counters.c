#include "src/engine/server/counters.h"

static const char *const names[SL_COUNTER_COUNT] = {
    [SL_RPC_CALLS] = "RPC_CALLS",
    [SL_RPC_RETRIES] = "RPC_RETRIES",
    [SL_NOT_SERVING_REGION_EXCEPTION] = "NOT_SERVING_REGION_EXCEPTION",
    [SL_REGIONS_SCANNED] = "REGIONS_SCANNED",
    [SL_ROWS_SCANNED] = "ROWS_SCANNED",
    [SL_ROWS_FILTERED] = "ROWS_FILTERED",
    [SL_BYTES_IN_RESULTS] = "BYTES_IN_RESULTS",
    [SL_BLOCK_BYTES_SCANNED] = "BLOCK_BYTES_SCANNED",
    [SL_BLOCK_READ_OPS_COUNT] = "BLOCK_READ_OPS_COUNT",
    [SL_BYTES_READ_FROM_FS] = "BYTES_READ_FROM_FS",
    [SL_BYTES_READ_FROM_BLOCK_CACHE] = "BYTES_READ_FROM_BLOCK_CACHE",
    [SL_BYTES_READ_FROM_MEMSTORE] = "BYTES_READ_FROM_MEMSTORE",
    [SL_HITS] = "hits",
    [SL_MISSES] = "misses",
    [SL_INDEX_HITS] = "index_hits",
    [SL_INDEX_MISSES] = "index_misses",
    [SL_BLOOM_HITS] = "bloom_hits",
    [SL_BLOOM_MISSES] = "bloom_misses",
    [SL_EVICTED] = "evicted",
    [SL_BLOCKS] = "blocks",
    [SL_READ_REQUESTS] = "read_requests",
    [SL_WRITE_REQUESTS] = "write_requests",
    [SL_RESULTS] = "results",
    [SL_HEARTBEATS] = "heartbeats",
    [SL_BLOCKS_LOST] = "blocks_lost",
};

const char *sl_counter_name(sl_counter counter)
{
    return (unsigned)counter < SL_COUNTER_COUNT ? names[counter] : NULL;
}

const char *sl_traffic_name(sl_traffic traffic)
{
    static const char *const traffic_names[SL_TRAFFIC_COUNT] = {"all", "gets", "scans", "other"};
    return traffic_names[traffic];
}

void sl_counts_add_cache(sl_counts *to, sl_cache_stats before, sl_cache_stats after)
{
    to->of[SL_HITS] += (int64_t)(after.hits - before.hits);
    to->of[SL_MISSES] += (int64_t)(after.misses - before.misses);
    to->of[SL_INDEX_HITS] += (int64_t)(after.index_hits - before.index_hits);
    to->of[SL_INDEX_MISSES] += (int64_t)(after.index_misses - before.index_misses);
    to->of[SL_BLOOM_HITS] += (int64_t)(after.bloom_hits - before.bloom_hits);
    to->of[SL_BLOOM_MISSES] += (int64_t)(after.bloom_misses - before.bloom_misses);
    to->of[SL_EVICTED] += (int64_t)(after.evicted - before.evicted);
}

sl_counts sl_ledger_read(const sl_ledger *ledger, sl_traffic traffic)
{
    if (traffic != SL_ALL_TRAFFIC)
        return ledger->by_traffic[traffic];
    sl_counts sum = {.of = {[SL_BLOCKS] = ledger->blocks}};
    for (int i = 0; i < SL_TRAFFIC_COUNT; i++)
        sl_counts_add(&sum, &ledger->by_traffic[i]);
    return sum;
}

void sl_ledger_reset(sl_ledger *ledger)
{
    *ledger = (sl_ledger){.blocks = ledger->blocks};
}
