/* Shaking: scan calls end early or fail as a seed says, in ways that HBase's clients recover from. */
#ifndef SRC_OBSERVE_SHAKE_H
#define SRC_OBSERVE_SHAKE_H

#include <jansson.h>

#include "src/scanlab.h"
#include "store/base/vector.h"

struct sl_call;
struct sl_lease;
struct sl_scan_reply;
struct sl_scan_request;

/* It starts as zeros. */
typedef struct sl_shake {
    bool on;
    int64_t seed;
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
    bool left_alone;
} sl_shaken_scan;

typedef struct sl_shaken_lease {
    bool from_its_start; /* it has been shaken since it was opened, and brought no read point */
    bool client_is_here; /* the client has had a result from it, after which it would resume */
    bool may_lapse;      /* and a heartbeat since */
} sl_shaken_lease;

typedef enum sl_cut_kind {
    SL_NO_CUT,
    SL_CUT_AT_ONCE,
    SL_CUT_AFTER_RESULT, /* the one that brings the reply to `cells` */
    SL_CUT_IN_RESULT,    /* after `cells`, or else in the next result, if that has several */
} sl_cut_kind;

/* Where one reply is to end. */
typedef struct sl_cut {
    sl_cut_kind kind;
    size_t cells;
    uint64_t random;
    bool heartbeat;
    bool only_cut; /* no limit may end the reply inside a row */
    bool made;     /* the reply did not end sooner by itself */
} sl_cut;

sl_status sl_shake_start(sl_shake *shake, int64_t seed, sl_error *err);

/* Makes it zeros again, apart from `round`. */
void sl_shake_clear(sl_shake *shake, const sl_allocator *memory);

/* Before a call is answered: plans its cut, or fails it. A failure has ended the lease. */
sl_status sl_shake_call(struct sl_call *call, const struct sl_scan_request *request, struct sl_lease *lease,
                        sl_cut *cut, sl_error *err);

/* After its reply has been read. */
sl_status sl_shake_note_reply(sl_shake *shake, struct sl_lease *lease, const sl_cut *cut,
                              const struct sl_scan_reply *reply, sl_error *err);

#endif
