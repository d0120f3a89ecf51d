/* What the scanners of an explained scan left out, and why. It listens to the read (store/read/events.h). */
#ifndef SRC_OBSERVE_TRACE_H
#define SRC_OBSERVE_TRACE_H

#include "store/base/arena.h"
#include "store/base/vector.h"
#include "store/read/events.h"

typedef struct sl_traced_file {
    uint64_t id;
    sl_bytes region, family;
    int64_t cells, bytes;
    sl_file_use use;
} sl_traced_file;

/* Start one as `sl_trace t = {.arena = {.memory = memory}};`. */
typedef struct sl_trace {
    sl_read_listener listener;
    sl_arena arena;
    bool failed;     /* memory ran out, so something is missing */
    sl_bytes region; /* the start row of the one that is being read */
    SL_VECTOR(sl_traced_file) files;
    int64_t skipped[SL_SKIP_REASON_COUNT];
    int64_t seeks; /* the cells that they jump are never seen */
} sl_trace;

void sl_trace_destroy(sl_trace *trace);

sl_read_listener *sl_trace_listener(sl_trace *trace);

#endif
