#include "src/tools/http/beans.h"

typedef void taker(void *context, sl_metric metric);

/* Of the regions that are open on one server. */
typedef struct load {
    int64_t regions, stores, files, most_files, halves, file_bytes, cell_bytes, heap_bytes, reads, writes;
} load;

static void add_region(load *sum, const sl_region *region)
{
    sum->regions++;
    sum->reads += region->read_requests;
    sum->writes += region->write_requests;
    sum->stores += (int64_t)region->stores.count;
    sum->heap_bytes += region->memstore_size + (int64_t)region->stores.count * SL_JVM_EMPTY_MEMSTORE;
    for (size_t s = 0; s < region->stores.count; s++) {
        const sl_store *store = region->stores.items[s];
        int64_t files = (int64_t)store->files.count;
        sum->files += files;
        sum->most_files = files > sum->most_files ? files : sum->most_files;
        sum->cell_bytes += sl_memstore_measure(store->memstore).bytes;
        for (size_t f = 0; f < store->files.count; f++) {
            sum->file_bytes += store->files.items[f]->hfile->size;
            sum->halves += sl_store_file_is_half(store->files.items[f]);
        }
    }
}

static void add_table(load *sum, const sl_table *table, int server)
{
    for (size_t r = 0; r < table->regions.count; r++)
        if (sl_region_is_on(table, table->regions.items[r], server))
            add_region(sum, table->regions.items[r]);
}

typedef struct meter {
    taker *take;
    void *context;
    const char *table, *region;
} meter;

static void gauge(const meter *to, const char *name, int64_t value)
{
    to->take(to->context, (sl_metric){to->table, to->region, name, (double)value, false});
}

static void counter(const meter *to, const char *name, int64_t value)
{
    to->take(to->context, (sl_metric){to->table, to->region, name, (double)value, true});
}

/* A table's memStoreSize is its cells' and its heap's together, unlike a server's or a region's. */
static void tell_load(const meter *to, const load *sum)
{
    int64_t memstores = sum->cell_bytes + (to->table && !to->region ? sum->heap_bytes : 0);
    counter(to, "readRequestCount", sum->reads);
    counter(to, "writeRequestCount", sum->writes);
    gauge(to, "memStoreSize", memstores);
    gauge(to, "storeCount", sum->stores);
    gauge(to, "storeFileCount", sum->files);
    gauge(to, "storeFileSize", sum->file_bytes);
    gauge(to, "numReferenceFiles", sum->halves);
    if (to->region)
        return;
    gauge(to, "regionCount", sum->regions);
    gauge(to, "maxStoreFileCount", sum->most_files);
    gauge(to, "averageRegionSize", sum->regions > 0 ? (memstores + sum->file_bytes) / sum->regions : 0);
    counter(to, to->table ? "totalRequestCount" : "totalRowActionRequestCount", sum->reads + sum->writes);
    if (to->table)
        gauge(to, "tableSize", memstores + sum->file_bytes);
    else
        gauge(to, "memStoreHeapSize", sum->heap_bytes);
}

static void tell_cache(const meter *to, const sl_cache *cache, const sl_cache_config *config)
{
    sl_cache_holding held = sl_cache_contents(cache);
    sl_cache_share first = sl_sum_of_shares(held.lru), second = sl_sum_of_shares(held.buckets);
    gauge(to, "blockCacheCount", (int64_t)sl_cache_block_count(cache));
    gauge(to, "blockCacheSize", first.bytes + second.bytes);
    gauge(to, "blockCacheFreeSize", sl_total_capacity(config) - first.bytes - second.bytes);
    gauge(to, "l1CacheCount", first.blocks);
    gauge(to, "l1CacheSize", first.bytes);
    gauge(to, "l1CacheFreeSize", config->lru.capacity - first.bytes);
    gauge(to, "l2CacheCount", second.blocks);
    gauge(to, "l2CacheSize", second.bytes);
    gauge(to, "l2CacheFreeSize", config->bucket.capacity - second.bytes);
    sl_cache_stats stats = sl_cache_get_stats(cache);
    counter(to, "blockCacheHitCount", (int64_t)stats.hits);
    counter(to, "blockCacheMissCount", (int64_t)stats.misses);
    counter(to, "blockCacheEvictionCount", (int64_t)stats.evicted);
    counter(to, "blockCacheBloomChunkHitCount", (int64_t)stats.bloom_hits);
    counter(to, "blockCacheBloomChunkMissCount", (int64_t)stats.bloom_misses);
    double share = stats.hits > 0 ? (double)stats.hits / (double)(stats.hits + stats.misses) : 0;
    to->take(to->context, (sl_metric){.name = "blockCacheCountHitPercent", .value = share * 100});
}

static void measure_server(const sl_view *view, int server, taker *take, void *context)
{
    meter to = {.take = take, .context = context};
    load sum = {0};
    for (size_t t = 0; t < view->catalog->tables.count; t++)
        add_table(&sum, view->catalog->tables.items[t], server);
    tell_load(&to, &sum);
    tell_cache(&to, sl_cache_of(view->servers, server), &view->config->cache);
    gauge(&to, "activeScanners", (int64_t)sl_scanner_count(view->servers, server));
    counter(&to, "rpcScanRequestCount", sl_read_counters(view->servers, server, SL_SCANS).of[SL_RPC_CALLS]);
    counter(&to, "blockBytesScannedCount",
            sl_read_counters(view->servers, server, SL_ALL_TRAFFIC).of[SL_BLOCK_BYTES_SCANNED]);
}

static void measure_tables(const sl_view *view, int server, taker *take, void *context)
{
    int64_t count = 0;
    for (size_t t = 0; t < view->catalog->tables.count; t++) {
        const sl_table *table = view->catalog->tables.items[t];
        load sum = {0};
        add_table(&sum, table, server);
        if (sum.regions > 0)
            tell_load(&(meter){take, context, table->config.schema->table, NULL}, &sum);
        count += sum.regions > 0;
    }
    gauge(&(meter){.take = take, .context = context}, "numTables", count);
}

static void measure_regions(const sl_view *view, int server, taker *take, void *context)
{
    const sl_table *table;
    const sl_region *region;
    SL_FOR_EACH_REGION (table, region, view->catalog) {
        if (!sl_region_is_on(table, region, server))
            continue;
        load sum = {0};
        add_region(&sum, region);
        tell_load(&(meter){take, context, table->config.schema->table, region->encoded_name}, &sum);
    }
}

const sl_bean sl_beans[SL_BEAN_COUNT] = {
    {"Server", measure_server}, {"Tables", measure_tables}, {"Regions", measure_regions}};
