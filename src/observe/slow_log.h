/* The calls that took too long, or sent or scanned too much: HBase's online slow log. Use it under a view. */
#ifndef SRC_OBSERVE_SLOW_LOG_H
#define SRC_OBSERVE_SLOW_LOG_H

#include "src/engine/cluster/cluster.h"

#define SL_HBASE_MESSAGES "org.apache.hadoop.hbase.shaded.protobuf.generated."

/* Its texts are printable ASCII. */
typedef struct sl_logged_call {
    bool slow, large;
    int64_t started, milliseconds;
    int64_t sent, scanned; /* bytes of cells, and of blocks */
    size_t mutations;      /* of a batch */
    const char *method;    /* Get, Scan, Mutate or Multi */
    char *user;            /* the next three lie behind it, and are freed with it */
    const char *address, *region, *request;
} sl_logged_call;

typedef SL_VECTOR(sl_logged_call) sl_logged_calls;

typedef struct sl_slow_log {
    sl_listener listener;
    sl_server *server;
    bool replayable;      /* as in sl_clock */
    int64_t wall_time;    /* when the request under way began */
    int64_t reply_weight; /* HBase sizes a scan's reply by what its cells weigh on the heap */
    sl_logged_calls of_server[SL_MOST_SERVERS]; /* oldest first */
} sl_slow_log;

/* False when memory has run out. */
bool sl_slow_log_add(const sl_view *view);
sl_slow_log *sl_slow_log_of(const sl_view *view);

void sl_slow_log_clear(sl_slow_log *log, int server);

/* Empty texts ask for nothing. */
typedef struct sl_log_filter {
    bool large; /* and not slow */
    sl_bytes region, table, address, user;
    bool needs_all; /* and not any of those four */
} sl_log_filter;

bool sl_log_filter_passes(const sl_log_filter *filter, const sl_logged_call *call);

/* Such as Scan(org.apache...ClientProtos$ScanRequest). */
sl_words sl_say_call_details(const sl_logged_call *call);

#endif
