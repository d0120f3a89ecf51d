/* The engine announces what happens, and listeners hear it. Explain, warnings, shaking, attribution and the
 * recorder are all listeners, and the engine knows none of them. An event that nobody wants costs one test.
 */
#ifndef SRC_ENGINE_SERVER_EVENTS_H
#define SRC_ENGINE_SERVER_EVENTS_H

#include "blockcache/cache.h"
#include "src/scanlab.h"

/* Each comment names the fields of the event that are set. All but the last two are heard under the
 * server's lock, so a listener does not call the server. */
typedef enum sl_event_kind {
    SL_REQUEST_BEGAN, /* request, table, config, replayable. The clock has not been read yet. */
    SL_REQUEST_ENDED, /* request, call, status, err */

    /* A get that has reached its region. Both have `call` and `get`. */
    SL_GET_BEGAN, /* filter. A listener may set `*read_listener`, and its failure fails the get. */
    SL_GET_ENDED, /* status */

    /* One Scan call, in order. Each has `call` and `scan`. A failure from a listener fails the call. */
    SL_SCAN_CALL_BEGAN,
    SL_SCANNER_OPENING, /* a listener may set `*read_listener`: see store/read/events.h */
    SL_SCANNER_OPENED,  /* lease */
    SL_REPLY_DUE,       /* lease. A listener may set `*cut`. Not while the table has faults armed. */
    SL_REPLY_READ,      /* lease, reply, cut, context, at_limit */
    SL_REPLY_SENT,      /* lease, reply; `status` says if it was lost on the way */
    SL_SCAN_CALL_ENDED, /* status */

    SL_REGION_SPLIT,  /* table, in which the daughters stand from `daughter` on */
    SL_REGION_PLACED, /* table, region: it has opened or closed, and the table has not */
    SL_SERVER_ADDED,  /* member, whose port a listener may set. A listener's failure is the start's. */
    SL_LEASE_ENDED,   /* lease */
    /* scan, of which only the client's fields are set. The built-in client hands out `result`, or else fails
     * or ends with `status`. Only of a scan for which a listener has set `*client_announces`. */
    SL_CLIENT_ANSWERED,
    SL_CLIENT_SCAN_CLOSED, /* scan, of which only `client_scan` is set */

    /* notice; and call, which is NULL while the engine starts or stops. In the order of sl_cache_event. */
    SL_BLOCK_INSERTED,
    SL_BLOCK_EVICTED,
    SL_BLOCK_DROPPED,
    SL_BLOCK_HIT,
    SL_BLOCK_MISSED,
    SL_BLOCK_MADE,

    SL_ENGINE_STARTED, /* config. A `start` step stops the engine and starts it again. */
    SL_ENGINE_STOPPED,

    SL_SERVER_CLOSING, /* requests are still served */
    SL_SERVER_CLOSED,  /* they are now refused */
} sl_event_kind;

typedef struct sl_event {
    sl_event_kind kind;
    sl_status status;
    sl_error *err; /* for a listener's failure */
    struct sl_call *call;
    const struct sl_request *request;
    const struct sl_table *table;
    const struct sl_server_config *config;
    const sl_cache_notice *notice;
    const struct sl_scan_request *scan;
    const struct sl_get_request *get;
    const struct sl_filter_plan *filter;
    const sl_result *result;
    struct sl_lease *lease;
    const struct sl_scan_reply *reply;
    const struct sl_scanner_context *context;
    bool at_limit; /* the scan's limit on rows has ended it */
    struct sl_cut *cut;
    struct sl_read_listener **read_listener;
    size_t daughter;
    const struct sl_region *region;
    struct sl_member *member;
    bool replayable; /* as in sl_clock */
} sl_event;

#define SL_WANTS(kind) (1U << (kind))

/* The first member of each kind of listener. Its `hear` also says which kind it is. */
typedef struct sl_listener sl_listener;
typedef sl_status sl_hear(sl_listener *self, const sl_event *event);
struct sl_listener {
    sl_hear *hear;
    unsigned wants; /* SL_WANTS() of each kind */
    const sl_allocator *memory;
    sl_listener *next;
};

/* They hear in the order in which they were added. */
typedef struct sl_listeners {
    sl_listener *first;
    unsigned wanted;
} sl_listeners;

/* Tells the listeners until one fails. The arguments after the kind are fields of the event. */
#define sl_announce(listeners, event_kind, ...)                             \
    ((listeners)->wanted & SL_WANTS(event_kind)                             \
         ? sl_tell(listeners, &(sl_event){.kind = event_kind, __VA_ARGS__}) \
         : SL_OK)

static inline sl_status sl_tell(const sl_listeners *listeners, const sl_event *event)
{
    sl_status status = SL_OK;
    for (sl_listener *each = listeners->first; each && status == SL_OK; each = each->next)
        if (each->wants & SL_WANTS(event->kind))
            status = each->hear(each, event);
    return status;
}

#endif
