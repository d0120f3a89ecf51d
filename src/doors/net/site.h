/* What a server's network doors share, and their way to the engine. A door changes the server and reads cells
 * only through these calls, so that a recording misses nothing. */
#ifndef SRC_DOORS_NET_SITE_H
#define SRC_DOORS_NET_SITE_H

#include "src/engine/server/scan_call.h"

typedef struct sl_site {
    sl_server *server;
    int rpc_port;                 /* 0 until that door is open */
    int64_t start_code;           /* the last part of the server's name */
    char cluster_id[37];          /* a UUID */
    size_t max_request_size;      /* hbase.ipc.max.request.size */
    int64_t stall_ms;             /* how long the rest of a request is waited for: hbase.rpc.timeout */
    struct sl_recorder *recorder; /* NULL unless it is recording */
} sl_site;

/* Without a port or a recorder. It owns nothing. */
sl_status sl_site_init(sl_site *site, sl_server *server, sl_error *err);

/* As sl_run_step(), except that `answer` may be NULL and that it takes over `step`. A NULL step means that
 * memory has run out, so json_pack() can be the argument. */
sl_status sl_site_step(sl_site *site, json_t *step, json_t **answer, sl_error *err);

/* sl_get() and sl_exists(). */
sl_status sl_site_get(sl_site *site, const char *table, sl_bytes row, const sl_scan *scan, sl_result **out,
                      sl_error *err);
sl_status sl_site_exists(sl_site *site, const char *table, sl_bytes row, const sl_scan *scan, bool *exists,
                         sl_error *err);

/* sl_check_and_mutate(), or without a condition sl_mutate_row(). */
sl_status sl_site_mutate_row(sl_site *site, const char *table, const sl_condition *condition,
                             sl_mutation *const *mutations, size_t count, bool *applied, sl_result **result,
                             sl_error *err);

/* sl_mutate_batch(). */
sl_status sl_site_mutate_batch(sl_site *site, const char *table, sl_mutation *const *mutations, size_t count,
                               sl_status *statuses, sl_error *err);

/* sl_server_scan(). To be recorded, a filter must also be on the request's scan. */
sl_status sl_site_scan(sl_site *site, const sl_scan_request *request, sl_scan_reply *reply, sl_error *err);

/* sl_scanner_open(), _next() and _close(), for a door that holds the client's side of a scan. */
sl_status sl_site_scanner_open(sl_site *site, const char *table, const sl_scan *scan, sl_scanner **out,
                               sl_error *err);
sl_status sl_site_scanner_next(sl_site *site, sl_scanner *scanner, const sl_result **out, sl_error *err);
void sl_site_scanner_close(sl_site *site, sl_scanner *scanner);

#endif
