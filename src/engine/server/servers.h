/* A cluster's region servers. Each has a number, counted from 0, and its own block cache, scanner leases and
 * counters. The cluster holds the lock around all of this, except where a comment says otherwise. */
#ifndef SRC_ENGINE_SERVER_SERVERS_H
#define SRC_ENGINE_SERVER_SERVERS_H

#include "src/engine/filter/plan.h"
#include "src/engine/server/events.h"
#include "src/engine/server/table.h"

typedef struct sl_region_servers sl_region_servers;

/* What the region servers share with their cluster. All that it points to outlives them. */
typedef struct sl_server_setup {
    const sl_env *env;
    const sl_server_config *config;
    const sl_directory *directory;
    sl_filter_registry *filters;
    const sl_listeners *listeners;
    const sl_map *tables;     /* by id */
    uint64_t last_scanner_id; /* that any has handed out */
} sl_server_setup;

typedef enum sl_server_state {
    SL_RUNNING,
    SL_STOPPED,
    SL_CRASHED,
} sl_server_state;

static inline const char *sl_server_state_name(sl_server_state state)
{
    return state == SL_RUNNING ? "running" : state == SL_STOPPED ? "stopped" : "crashed";
}

/* A region server as the master knows it. */
typedef struct sl_member {
    int number;
    int port;                      /* which it keeps when it is started again */
    _Atomic sl_server_state state; /* may be read without the lock */
    _Atomic int64_t restarts;      /* likewise. Each gives it a new name, and ends its data connections. */
    bool decommissioned;           /* it gets no regions unless they are moved there by name */
    bool forgotten;                /* it has been cleared from the list of the dead */
} sl_member;

/* NULL when memory has run out. Freeing accepts NULL, and wants them closed. */
sl_region_servers *sl_servers_new(sl_server_setup setup);
void sl_servers_free(sl_region_servers *servers);

/* Starts as many as the settings say, with empty caches and zero counters. Close them also after a failure,
 * once their scanners have been dropped and their regions freed. */
sl_status sl_servers_open(sl_region_servers *servers, sl_manifest *manifest, sl_error *err);
void sl_servers_close(sl_region_servers *servers);

/* After the regions are open: reads which rows an earlier cluster left ahead of the clock. */
sl_status sl_servers_recover(sl_region_servers *servers, int64_t now, sl_error *err);

/* For a table that has been given another's files, before its commit. They may hold rows that were written
 * ahead of the clock, which would hide its own first writes. */
sl_status sl_servers_inherit_lead(sl_region_servers *servers, const sl_table *table, int64_t now,
                                  sl_error *err);

/* The earliest time at which a new write is not hidden by those that earlier clusters have stamped. */
int64_t sl_servers_resume_time(const sl_region_servers *servers);

/* What a region needs to live. It stays in place when the servers are closed and opened again. */
sl_region_host *sl_servers_host(sl_region_servers *servers);

uint64_t sl_last_scanner_id(const sl_region_servers *servers);

/* These three need no lock. A member stays in place until the servers are freed. */
int sl_server_count(const sl_region_servers *servers); /* the stopped ones too */
sl_member *sl_member_of(const sl_region_servers *servers, int number);
void sl_servers_interrupt(sl_region_servers *servers, bool on);

/* Fails unless there is a server of this number. */
sl_status sl_check_server_number(const sl_region_servers *servers, int number, sl_error *err);

/* What a client meets that calls this server: nothing, if it is running. It needs no lock. */
sl_status sl_check_server_answers(const sl_member *member, sl_error *err);

/* Starts one more, which has the next number and no regions. */
sl_status sl_add_server(sl_region_servers *servers, sl_error *err);

/* What the end of its process does to a server: its scanners lose their regions, and its cache is empty. Its
 * counters stay. */
sl_status sl_wipe_server(sl_region_servers *servers, int number, sl_error *err);

const sl_cache *sl_cache_of(const sl_region_servers *servers, int number);
size_t sl_scanner_count(const sl_region_servers *servers, int number);

/* The number of the server that holds a scanner's lease, or SL_ANY_SERVER. */
int sl_server_of_scanner(const sl_region_servers *servers, uint64_t id);

/* These three take one server's number, or SL_ANY_SERVER for all. The last lets every lease lapse. */
sl_counts sl_read_counters(const sl_region_servers *servers, int number, sl_traffic traffic);
void sl_reset_server_counters(sl_region_servers *servers, int number);
void sl_drop_scanners(sl_region_servers *servers, int number);

/* HBase's own figures for all caches together, which resetting the counters does not touch. */
sl_counts sl_read_cache_counters(const sl_region_servers *servers);

#endif
