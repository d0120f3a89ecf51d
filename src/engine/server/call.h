/* One call into the server. It holds the lock, and at its end books what it did to its table and the server.
 * Every call that is begun is ended, also if beginning failed. */
#ifndef SRC_ENGINE_SERVER_CALL_H
#define SRC_ENGINE_SERVER_CALL_H

#include "src/engine/server/server.h"

typedef struct sl_call {
    sl_server *server; /* NULL if the call could not begin */
    sl_table *table;
    int64_t now;
    sl_counts counts;
    sl_io_counters io; /* as they were when last counted */
    sl_cache_stats cache;
} sl_call;

typedef enum sl_table_state {
    SL_ANY_STATE,
    SL_ENABLED,
    SL_DISABLED,
} sl_table_state;

/* It counts as SL_OTHER_TRAFFIC until the server's `traffic` is set. */
sl_status sl_call_begin(sl_call *call, sl_server *server, sl_error *err);
sl_status sl_call_begin_on(sl_call *call, sl_server *server, const char *table, sl_table_state state,
                           sl_error *err);

/* Makes this the call's table. */
sl_status sl_call_find_table(sl_call *call, const char *table, sl_table_state state, sl_error *err);

/* Brings the reads and the cache's counters in `counts` up to date. */
void sl_call_count_io(sl_call *call);

void sl_call_count_budget(sl_call *call, const sl_scanner_context *budget);

/* Returns `status`. */
sl_status sl_call_end(sl_call *call, sl_status status);

/* The same for a call that has begun, and has read nothing since sl_call_count_io(). */
void sl_call_end_counted(sl_call *call);

/* The lock alone, also of a server that has been closed. It fails for NULL, and from within a filter. */
sl_status sl_server_lock(sl_server *server, sl_error *err);

/* HBase reports a block that it cannot read, or an unchecked exception, as a plain IOException. */
static inline sl_status sl_as_read_failure(sl_status status, sl_error *err)
{
    if (status != SL_CORRUPT_HFILE && status != SL_ILLEGAL_STATE)
        return status;
    if (err)
        err->status = SL_IO;
    return SL_IO;
}

#endif
