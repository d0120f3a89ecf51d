/* One server. All of it but `env` and `memory` is guarded by `lock`: see call.h. */
#ifndef SRC_ENGINE_SERVER_SERVER_H
#define SRC_ENGINE_SERVER_SERVER_H

#include <pthread.h>

#include "src/engine/schema/server_config.h"
#include "src/engine/server/attribution.h"
#include "src/engine/server/catalog.h"
#include "src/engine/server/clock.h"
#include "src/engine/server/leases.h"
#include "src/engine/server/row_times.h"

struct sl_server {
    sl_env env;
    const sl_allocator *memory;
    pthread_mutex_t lock;
    size_t references; /* its owner's, and one for each client scanner */
    bool running;

    sl_server_config opened_with; /* only its settings are used: they lie under those of each restart */
    sl_server_config config;
    sl_filter_registry *filters;
    sl_region_host host;
    sl_catalog catalog;
    sl_leases leases;
    sl_history history;
    sl_shake shake;
    sl_ledger ledger;
    sl_attribution attribution;
    sl_traffic traffic;  /* of the call under way */
    uint64_t scanner_id; /* of the call under way, or 0 */

    /* The network doors, which are closed first and without the lock. */
    void *doors;
    void (*close_doors)(void *doors);

    /* What scenario steps keep between them. It is freed on closing, without the lock. */
    void *session;
    void (*free_session)(void *session);

    sl_clock clock;
    sl_row_times row_times;
    sl_descriptor_cache descriptors;
    unsigned fork_count; /* of the process that opened it */
};

/* `env` and `settings` are copied. `directory` and `settings` may be NULL. */
sl_status sl_server_open_with(const sl_env *env, const char *directory, const sl_settings *settings,
                              sl_server **out, sl_error *err);

/* What a scenario's `start` does: an empty cache, these settings over the server's own, no table sanity
 * checks unless they ask for them, and the clock frozen at SL_START_OF_TIME. A temporary server loses its
 * tables. */
sl_status sl_server_restart(sl_server *server, const sl_settings *settings, sl_error *err);

/* Drops a reference, with the lock held, and unlocks. */
void sl_server_release_and_unlock(sl_server *server);

#endif
