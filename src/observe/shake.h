/* Shaking: scan calls end early or fail as a seed or a list says, in ways that HBase's clients recover from.
 */
#ifndef SRC_OBSERVE_SHAKE_H
#define SRC_OBSERVE_SHAKE_H

#include <jansson.h>

#include "src/engine/cluster/cluster.h"
#include "src/engine/server/scan_cuts.h"

enum {
    SL_MOST_DISTURBANCES = 5000, /* in a list */
};

/* The first two end a reply at their place. The others meet the next call. */
typedef enum sl_disturbance_kind {
    SL_REPLY_CUT,
    SL_HEARTBEAT,
    SL_EMPTY_HEARTBEAT,
    SL_LEASE_LAPSED,
    SL_REGION_MOVED,
    SL_SERVER_RESTARTED,
    SL_SPLIT_UNDER_SCAN,
    SL_MERGE_UNDER_SCAN,
} sl_disturbance_kind;

/* Where a scan stands: after this column of the row, after the whole row, or with no row at its start. It is
 * named by keys and not by a count, so that it stays the same when other rows and disturbances go. */
typedef struct sl_scan_place {
    sl_bytes row, family, qualifier;
} sl_scan_place;

typedef struct sl_disturbance {
    sl_disturbance_kind kind;
    uint64_t scan; /* counted from 1, or 0 for the first that comes to the place */
    sl_scan_place place;
    sl_bytes split_row;
    bool reached, done;
} sl_disturbance;

typedef SL_VECTOR(sl_disturbance) sl_disturbances;

/* Either a seed or a list. */
typedef struct sl_shake_plan {
    int64_t seed;
    bool keeps_regions; /* the seed neither splits nor merges */
    bool listed;
    sl_disturbances only;
} sl_shake_plan;

typedef struct sl_shake {
    sl_listener listener;
    const struct sl_history *history; /* which knows the scan that a call belongs to */
    sl_server *server;
    bool on;
    sl_shake_plan plan;
    sl_disturbances made;
    sl_arena keys;  /* of both lists */
    uint64_t round; /* counts the times that it was started */
    uint64_t scans;
    SL_VECTOR(uint64_t) split_tables;
    json_t *events; /* NULL until it is first started */
    int64_t omitted_events;
} sl_shake;

/* Each scan draws its own numbers, so that scans on other threads do not change its schedule. */
typedef struct sl_shaken_scan {
    uint64_t round, number, random;
    int64_t calls, cells, losses;
    bool left_alone, takes_heartbeats, takes_pieces;
    sl_scan_place place;
} sl_shaken_scan;

typedef struct sl_shaken_lease {
    bool from_its_start; /* it has been shaken since it was opened, and brought no read point */
    bool client_is_here; /* the client has had a result from it, after which it would resume */
    bool may_lapse;      /* and a heartbeat since */
} sl_shaken_lease;

/* After the history. False when memory has run out. */
bool sl_shake_add(const sl_view *view);
sl_shake *sl_shake_of(const sl_view *view);

/* `plan` is copied. */
sl_status sl_shake_start(sl_shake *shake, const sl_shake_plan *plan, sl_error *err);

#endif
