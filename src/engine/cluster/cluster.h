/* The sl_server of scanlab.h is a whole cluster: the catalog, the clock, one lock, and its region servers.
 * request.h changes it, and a view looks at it. */
#ifndef SRC_ENGINE_CLUSTER_CLUSTER_H
#define SRC_ENGINE_CLUSTER_CLUSTER_H

#include "src/engine/cluster/clock.h"
#include "src/engine/cluster/meta.h"
#include "src/engine/cluster/request.h"

/* Opens one that has no listeners. `env` and `settings` are copied. `directory` and `settings` may be NULL.
 */
sl_status sl_cluster_open(const sl_env *env, const char *directory, const sl_settings *settings,
                          sl_server **out, sl_error *err);

/* What a scenario's `start` does: an empty cache, these settings over the server's own, no table sanity
 * checks unless they ask for them, and the clock frozen at SL_START_OF_TIME, or later if the directory has
 * later writes. A temporary server loses its tables. */
sl_status sl_server_restart(sl_server *server, const sl_settings *settings, sl_error *err);

/* These never change, and need no view. */
const sl_env *sl_server_env(const sl_server *server);
const sl_allocator *sl_server_memory(const sl_server *server);
const sl_region_servers *sl_servers_of(const sl_server *server); /* for what servers.h gives without a lock */
const sl_settings *sl_server_own_settings(const sl_server *server); /* those that it was opened with */

/* How many splits and merges have been asked for. After each, the built-in client forgets where regions were.
 */
uint64_t sl_splits_and_merges(const sl_server *server);

/* From now on the wall clock is not read, but stands at this time. */
sl_status sl_hold_wall_clock(sl_server *server, int64_t time, sl_error *err);

/* Until it is called with NULL, requests of this process count as the client's. `client` is borrowed. */
void sl_act_for(sl_server *server, const char *client);

void sl_follow_clock(sl_server *server, sl_outside_clock outside);

/* A look at the cluster, which stands still meanwhile: the view holds the lock. A listener's state is read
 * and changed under a view too. */
typedef struct sl_view {
    sl_server *server; /* NULL if the view could not begin */
    const sl_catalog *catalog;
    const sl_table *table;
    const sl_server_config *config;
    const sl_region_servers *servers;
    int meta_server; /* which has hbase:meta; SL_ANY_SERVER while none is running */
    sl_filter_registry *filters;
    const bool *switches; /* by sl_switch */
    const sl_quotas *quotas;
    int64_t now, uptime;
    sl_call call;
} sl_view;

/* `table` may be NULL; otherwise it must exist. End the view also if beginning failed. */
sl_status sl_view_begin(sl_view *view, sl_server *server, const char *table, sl_error *err);

/* The lock alone, also of a server that has been closed. It sets only `server`. */
sl_status sl_view_begin_even_if_closed(sl_view *view, sl_server *server, sl_error *err);

/* Returns `status`. */
sl_status sl_view_end(sl_view *view, sl_status status);

/* For the recorder, which holds the wall clock still while a step runs. Valid under the lock. */
sl_clock *sl_clock_of(const sl_view *view);

/* Both give the host by which hbase:meta names every server from now on. The first is for when ports have
 * changed too. */
void sl_announce_addresses(const sl_view *view, const char *host);
void sl_set_host(const sl_view *view, const char *host);

/* "host,port,start code", with the host that hbase:meta gives. */
sl_words sl_name_of_server(const sl_view *view, int server);

/* For shaking, within a call: merges this region of its table and the next, which have no references, as
 * sl_split_unflushed() splits. SL_END if HBase would not merge them now. */
sl_status sl_merge_unflushed(sl_server *server, const sl_call *call, size_t first, sl_error *err);

/* Where HBase's own readers find the snapshots: their hbase.rootdir. Valid under the view. */
const char *sl_snapshot_root(const sl_view *view);

/* Adds a zeroed listener of this size, which the server frees with itself. It may narrow its `wants` later.
 * NULL when memory has run out. */
sl_listener *sl_add_listener(const sl_view *view, size_t size, sl_hear *hear, unsigned wants);

/* From now on it hears these kinds too. Under the lock. */
void sl_listen_for(sl_server *server, sl_listener *listener, unsigned wants);

/* The listener of this kind, or NULL. */
sl_listener *sl_find_listener(const sl_view *view, sl_hear *hear);

/* A scanner of the built-in client may outlive the closing of its server, and keeps it from being freed. The
 * first returns a number for the scan. Both are under a view, which the second ends. */
uint64_t sl_client_scan_opened(sl_view *view);
void sl_client_scan_closed(sl_view *view, uint64_t number);

/* Announces SL_CLIENT_ANSWERED. */
void sl_client_scan_answered(const sl_view *view, const sl_scan_request *scan, const sl_result *result,
                             sl_status status);

#endif
