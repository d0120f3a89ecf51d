/* A region server: it serves gets, writes and Scan calls on its regions, and has its own block cache, scanner
 * leases and counters. HBase's HRegionServer and RSRpcServices. Its cluster holds the lock around all of
 * this. */
#ifndef SRC_ENGINE_SERVER_REGION_SERVER_H
#define SRC_ENGINE_SERVER_REGION_SERVER_H

#include "src/engine/filter/plan.h"
#include "src/engine/region/mutation.h"
#include "src/engine/server/events.h"
#include "src/engine/server/table.h"

typedef struct sl_region_server sl_region_server;

/* What a region server shares with its cluster. All that it points to outlives the region server. */
typedef struct sl_server_setup {
    const sl_env *env;
    const sl_server_config *config;
    const sl_directory *directory;
    sl_filter_registry *filters;
    const sl_listeners *listeners;
    const sl_map *tables;     /* by id */
    uint64_t last_scanner_id; /* that it has handed out */
} sl_server_setup;

/* NULL when memory has run out. Once it is stopped, free it with sl_free(). */
sl_region_server *sl_region_server_new(sl_server_setup setup);

/* Starts with an empty cache and zero counters. Stop it also after a failure, once its scanners have been
 * dropped and its regions freed. */
sl_status sl_region_server_start(sl_region_server *server, sl_manifest *manifest, sl_error *err);
void sl_region_server_stop(sl_region_server *server);

/* After the regions are open: reads which rows an earlier server left ahead of the clock. */
sl_status sl_region_server_recover(sl_region_server *server, int64_t now, sl_error *err);

/* The earliest time at which a new write is not hidden by those that earlier servers have stamped. */
int64_t sl_region_server_resume_time(const sl_region_server *server);

/* What a region needs to live on this server. It stays in place when the server is restarted. */
sl_region_host *sl_region_server_host(sl_region_server *server);

sl_ledger *sl_region_server_ledger(sl_region_server *server);
uint64_t sl_last_scanner_id(const sl_region_server *server);

/* Lets every lease lapse. */
void sl_drop_scanners(sl_region_server *server);

/* One request's work on a region server. At its end, what it did is booked to its table and the server. */
typedef struct sl_call {
    /* The cluster sets these, */
    sl_region_server *server;
    const char *table_name;
    sl_table *table; /* NULL if there is none of that name */
    int64_t now;     /* for timestamps and expiry */
    int64_t uptime;  /* for leases */
    bool clock_is_frozen;

    /* and sl_call_begin() these. */
    const sl_server_setup *setup;
    const sl_allocator *memory;
    sl_traffic traffic;
    uint64_t scanner_id; /* that it reads with, or 0 */
    int64_t spent_ms;    /* by a slow scan */
    sl_counts counts;
    sl_io_counters io; /* both as they were when last counted */
    sl_cache_stats cache;
    int64_t blocks_before; /* in the cache */
} sl_call;

/* Beginning also lets the leases lapse that are due. After the end, SL_BLOCKS counts the blocks gained. */
void sl_call_begin(sl_call *call);
void sl_call_end(sl_call *call);

/* Fails unless the call's table exists, and is in this state. */
sl_status sl_call_check_table(const sl_call *call, sl_table_state state, sl_error *err);

/* Nobody will close a scanner whose client has lost track of it. So that it does not hold its read point for
 * ever on a frozen clock, it ages when the clock is advanced. */
void sl_age_orphaned_scanners(const sl_call *call, int64_t milliseconds);

typedef struct sl_get_request {
    sl_bytes row;
    const sl_scan *scan;
    bool existence_only;
    /* The answer. */
    bool exists;
    sl_result *result; /* to be freed */
    int64_t block_bytes;
} sl_get_request;

sl_status sl_call_get(sl_call *call, sl_get_request *get, sl_error *err);

typedef struct sl_write_request {
    sl_mutation *const *mutations;
    size_t count;
    /* For one row's mutations, which are applied all or none. */
    const sl_condition *condition; /* may be NULL */
    bool applied;
    sl_result *result; /* what increments and appends wrote, to be freed; NULL without any */
    /* For a batch. If not NULL, it gets each mutation's fate, unless the batch is refused whole. */
    sl_status *statuses;
} sl_write_request;

sl_status sl_call_mutate_row(sl_call *call, sl_write_request *write, sl_error *err);
sl_status sl_call_batch(sl_call *call, const sl_write_request *write, sl_error *err);

#endif
