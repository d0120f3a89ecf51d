#include "src/engine/server/counters.h"

#include "src/engine/server/call.h"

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

static void count_event(sl_ledger *ledger, sl_cache_event event, sl_traffic traffic)
{
    ledger->blocks += event == SL_CACHE_INSERTED ? 1 : -1;
    ledger->by_traffic[traffic].of[SL_BLOCKS_LOST] += event == SL_CACHE_EVICTED;
}

static void count_move(sl_server *server, sl_cache_event event, const sl_cached_block *block)
{
    count_event(&server->ledger, event, server->traffic);
    /* A dropped table's blocks stay until they are pushed out. */
    sl_table *owner = sl_catalog_table_by_id(&server->catalog, block->owner);
    if (owner)
        count_event(&owner->ledger, event, server->traffic);
}

void sl_count_cache_event(void *context, const sl_cache_notice *notice)
{
    sl_server *server = context;
    switch (notice->event) {
    case SL_CACHE_HIT:
        return;
    case SL_CACHE_MISSED:
        sl_latency_note_miss(server);
        return;
    case SL_CACHE_MADE:
        notice->block->mark = (uint8_t)server->traffic;
        sl_latency_note_read(server);
        return;
    case SL_CACHE_EVICTED:
        sl_attribute_eviction(server, notice->block, notice->pusher);
        break;
    case SL_CACHE_INSERTED:
    case SL_CACHE_DROPPED:
        break;
    }
    count_move(server, notice->event, notice->block);
}

static int64_t read_counter(sl_server *server, const char *table, sl_traffic traffic, sl_counter counter)
{
    sl_call call;
    sl_status status = table ? sl_call_begin_on(&call, server, table, SL_ANY_STATE, NULL)
                             : sl_call_begin(&call, server, NULL);
    int64_t value = -1;
    if (status == SL_OK && (unsigned)traffic < SL_TRAFFIC_COUNT && (unsigned)counter < SL_COUNTER_COUNT)
        value = sl_ledger_read(table ? &call.table->ledger : &server->ledger, traffic).of[counter];
    sl_call_end(&call, status);
    return value;
}

int64_t sl_table_counter(sl_server *server, const char *table, sl_traffic traffic, sl_counter counter)
{
    return table ? read_counter(server, table, traffic, counter) : -1;
}

int64_t sl_server_counter(sl_server *server, sl_traffic traffic, sl_counter counter)
{
    return read_counter(server, NULL, traffic, counter);
}

static void reset(sl_ledger *ledger)
{
    for (int i = 0; i < SL_TRAFFIC_COUNT; i++) {
        sl_counts_add(&ledger->before_reset[i], &ledger->by_traffic[i]);
        ledger->by_traffic[i] = (sl_counts){0};
    }
}

sl_status sl_reset_counters(sl_server *server, const char *table, sl_error *err)
{
    sl_call call;
    sl_status status =
        table ? sl_call_begin_on(&call, server, table, SL_ANY_STATE, err) : sl_call_begin(&call, server, err);
    if (status == SL_OK)
        reset(table ? &call.table->ledger : &server->ledger);
    for (size_t i = 0; status == SL_OK && !table && i < server->catalog.tables.count; i++)
        reset(&server->catalog.tables.items[i]->ledger);
    return sl_call_end(&call, status);
}
