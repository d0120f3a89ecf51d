/* The inside of a region server, for this folder alone. */
#ifndef SRC_ENGINE_SERVER_STATE_H
#define SRC_ENGINE_SERVER_STATE_H

#include "src/engine/server/leases.h"
#include "src/engine/server/region_server.h"
#include "src/engine/server/row_times.h"

struct sl_region_server {
    sl_server_setup setup;
    sl_region_host host;
    sl_leases leases;
    sl_ledger ledger;
    sl_row_times row_times;
    sl_call *call; /* under way, or NULL */
};

/* Brings the reads and the cache's counters in `counts` up to date. */
void sl_call_count_io(sl_call *call);

void sl_call_count_progress(sl_call *call, const sl_scanner_context *context);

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
