/* The settings that belong to the server and its built-in client, and not to any table. */
#ifndef SRC_ENGINE_SERVER_CONFIG_H
#define SRC_ENGINE_SERVER_CONFIG_H

#include "blockcache/cache.h"
#include "src/engine/schema/settings.h"

typedef struct sl_client_config {
    int32_t caching, retries;
    int64_t max_result_size, max_cell_size;
    int64_t rpc_timeout_ms;
} sl_client_config;

typedef struct sl_server_config {
    sl_arena arena;
    sl_settings settings;
    sl_cache_config cache;
    int64_t max_result_size;
    int64_t lease_ms, min_time_limit_ms;
    int64_t memstore_limit;
    int64_t seed;
    bool evict_on_close; /* HBase's master decides this, and overrules a family's EVICT_BLOCKS_ON_CLOSE */
    sl_client_config client;
} sl_server_config;

/* Copies the layers, of which a later one overrides an earlier and any may be NULL. Destroy the config also
 * after a failure. */
sl_status sl_server_config_init(sl_server_config *config, const sl_allocator *memory,
                                const sl_settings *const *layers, size_t layer_count, sl_error *err);
void sl_server_config_destroy(sl_server_config *config);

#endif
