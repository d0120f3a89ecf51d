#include "src/engine/server/config.h"

#include <stdlib.h>

#include "store/base/bytes.h"

#define MIB (INT64_C(1) << 20)

static void read_lru(sl_lookup *lookup, sl_lru_config *lru)
{
    lru->capacity = sl_lookup_size(lookup, "hfile.block.cache.memory.size", lru->capacity);
    lru->max_block_size = sl_lookup_long(lookup, "hbase.lru.max.block.size", lru->max_block_size);
    lru->min_factor = sl_lookup_float(lookup, "hbase.lru.blockcache.min.factor", lru->min_factor);
    lru->acceptable_factor =
        sl_lookup_float(lookup, "hbase.lru.blockcache.acceptable.factor", lru->acceptable_factor);
    lru->hard_limit_factor =
        sl_lookup_float(lookup, "hbase.lru.blockcache.hard.capacity.limit.factor", lru->hard_limit_factor);
    lru->single_share = sl_lookup_float(lookup, "hbase.lru.blockcache.single.percentage", lru->single_share);
    lru->multi_share = sl_lookup_float(lookup, "hbase.lru.blockcache.multi.percentage", lru->multi_share);
    lru->memory_share = sl_lookup_float(lookup, "hbase.lru.blockcache.memory.percentage", lru->memory_share);
    lru->force_in_memory = sl_lookup_bool(lookup, "hbase.lru.rs.inmemoryforcemode", false);
}

static void read_bucket_sizes(sl_lookup *lookup, sl_arena *arena, sl_bucket_config *bucket)
{
    static const char key[] = "hbase.bucketcache.bucket.sizes";
    const char *text = sl_lookup_text(lookup, key);
    if (sl_bytes_trim(sl_text(text)).size == 0)
        return;
    int32_t *sizes = sl_arena_alloc(arena, strlen(text) * sizeof *sizes);
    if (!sizes && lookup->status == SL_OK)
        lookup->status = sl_out_of_memory(lookup->err);
    for (char *end = NULL; sizes && (!end || *end == ','); text = end + 1) {
        long long size = strtoll(text, &end, 10);
        end += strspn(end, " \t\r\n");
        if (size <= 0 || size > INT32_MAX || (*end != ',' && *end != '\0'))
            sl_lookup_refuse(lookup, SL_ILLEGAL_ARGUMENT, key,
                             "which is not a list of sizes with commas between");
        sizes[bucket->size_count++] = (int32_t)size;
    }
    bucket->sizes = sizes;
}

static void read_bucket(sl_lookup *lookup, sl_arena *arena, sl_bucket_config *bucket)
{
    static const char size_key[] = "hbase.bucketcache.size";
    if (sl_bytes_trim(sl_text(sl_lookup_text(lookup, "hbase.bucketcache.ioengine"))).size == 0)
        return;
    float megabytes = sl_lookup_float(lookup, size_key, 0);
    if (megabytes >= 1 && megabytes <= (float)INT32_MAX)
        bucket->capacity = (int64_t)(megabytes * (float)MIB);
    else
        sl_lookup_refuse(lookup, SL_ILLEGAL_ARGUMENT, size_key,
                         "but a bucket cache needs its size in megabytes");
    read_bucket_sizes(lookup, arena, bucket);
    bucket->min_factor = sl_lookup_float(lookup, "hbase.bucketcache.minfactor", bucket->min_factor);
    bucket->acceptable_factor =
        sl_lookup_float(lookup, "hbase.bucketcache.acceptfactor", bucket->acceptable_factor);
    bucket->extra_free_factor =
        sl_lookup_float(lookup, "hbase.bucketcache.extrafreefactor", bucket->extra_free_factor);
    bucket->single_share = sl_lookup_float(lookup, "hbase.bucketcache.single.factor", bucket->single_share);
    bucket->multi_share = sl_lookup_float(lookup, "hbase.bucketcache.multi.factor", bucket->multi_share);
    bucket->memory_share = sl_lookup_float(lookup, "hbase.bucketcache.memory.factor", bucket->memory_share);
}

static void read_cache(sl_lookup *lookup, sl_arena *arena, sl_cache_config *cache)
{
    *cache = sl_cache_default_config();
    cache->block_size = sl_lookup_long(lookup, "hbase.blockcache.minblocksize", cache->block_size);
    read_lru(lookup, &cache->lru);
    read_bucket(lookup, arena, &cache->bucket);
    const char *problem = lookup->status == SL_OK ? sl_cache_config_problem(cache) : NULL;
    if (problem)
        lookup->status = sl_fail(lookup->err, SL_ILLEGAL_ARGUMENT, "the block cache's settings: %s", problem);
}

static int64_t positive(sl_lookup *lookup, const char *key, int64_t otherwise)
{
    int64_t value = sl_lookup_size(lookup, key, otherwise);
    if (value <= 0)
        sl_lookup_refuse(lookup, SL_ILLEGAL_ARGUMENT, key, "but must be positive");
    return value;
}

static const char memstore_limit_key[] = "scanlab.memstore.limit", seed_key[] = "scanlab.seed";

static void read_limits(sl_lookup *lookup, sl_server_config *config)
{
    config->max_result_size = positive(lookup, "hbase.server.scanner.max.result.size", 100 * MIB);
    config->lease_ms = sl_lookup_int(lookup, "hbase.client.scanner.timeout.period", 60000);
    config->min_time_limit_ms =
        sl_lookup_int(lookup, "hbase.region.server.rpc.minimum.scan.time.limit.delta", 10);
    config->memstore_limit = positive(lookup, memstore_limit_key, 256 * MIB);
    config->seed = sl_lookup_long(lookup, seed_key, 0);
    config->evict_on_close = sl_lookup_bool(lookup, "hbase.rs.evictblocksonclose", false);
    config->client = (sl_client_config){
        .caching = sl_lookup_int(lookup, "hbase.client.scanner.caching", INT32_MAX),
        .retries = sl_lookup_int(lookup, "hbase.client.retries.number", 15),
        .max_result_size = positive(lookup, "hbase.client.scanner.max.result.size", 2 * MIB),
        .max_cell_size = sl_lookup_long(lookup, "hbase.client.keyvalue.maxsize", 10 * MIB),
        .rpc_timeout_ms = sl_lookup_int(lookup, "hbase.rpc.timeout", 60000),
    };
    if (config->client.caching <= 0)
        sl_lookup_refuse(lookup, SL_ILLEGAL_ARGUMENT, "hbase.client.scanner.caching", "but must be positive");
}

/* HBase's many other keys are ignored, but one of ours that is unknown is a typing mistake. */
static void refuse_unknown_own_keys(sl_lookup *lookup, const sl_settings *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        const char *key = settings->items[i].key;
        if (sl_bytes_start_with(sl_text(key), sl_text("scanlab.")) && strcmp(key, memstore_limit_key) != 0 &&
            strcmp(key, seed_key) != 0)
            sl_lookup_refuse(lookup, SL_ILLEGAL_ARGUMENT, key, "but scanlab has no such setting");
    }
}

sl_status sl_server_config_init(sl_server_config *config, const sl_allocator *memory,
                                const sl_settings *const *layers, size_t layer_count, sl_error *err)
{
    *config = (sl_server_config){.arena = {.memory = memory}};
    for (size_t i = 0; i < layer_count; i++)
        if (layers[i] && !sl_settings_set_all(&config->settings, &config->arena, layers[i]))
            return sl_out_of_memory(err);
    sl_lookup lookup = {.layers = {&config->settings}, .err = err};
    sl_lookup_unsupported(&lookup, "hfile.block.cache.policy", "LRU");
    sl_lookup_unsupported(&lookup, "hbase.coprocessor.region.classes", "");
    sl_lookup_unsupported(&lookup, "hbase.coprocessor.user.region.classes", "");
    sl_lookup_unsupported(&lookup, "hbase.security.authorization", "false");
    refuse_unknown_own_keys(&lookup, &config->settings);
    read_cache(&lookup, &config->arena, &config->cache);
    read_limits(&lookup, config);
    return lookup.status;
}

void sl_server_config_destroy(sl_server_config *config)
{
    if (config->arena.memory)
        sl_vector_free(config->arena.memory, &config->settings);
    sl_arena_free(&config->arena);
}
