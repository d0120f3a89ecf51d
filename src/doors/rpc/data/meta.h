/* hbase:meta, made up from the catalog whenever it is read. It has no store, so counters, the cache, faults
 * and recordings know nothing of it. */
#ifndef SRC_DOORS_RPC_DATA_META_H
#define SRC_DOORS_RPC_DATA_META_H

#include "src/doors/rpc/regions.h"

typedef struct sl_meta_rows {
    SL_VECTOR(sl_result) results; /* with only `count` and `partial` */
    sl_buffer cell_block;
    bool scan_is_over; /* the limit or the filter has ended it */
} sl_meta_rows;

/* All that the scan selects, in at most `limit` rows if that is positive. Free them also after a failure. */
sl_status sl_meta_read(sl_rpc_call *call, const sl_scan *scan, int32_t limit, sl_meta_rows *out);
void sl_meta_rows_free(sl_meta_rows *rows);

#endif
