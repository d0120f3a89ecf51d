/* The scanners that clients have open on hbase:meta. Each holds its results, as they were when it was opened.
 */
#ifndef SRC_DOORS_RPC_DATA_META_SCANNERS_H
#define SRC_DOORS_RPC_DATA_META_SCANNERS_H

#include "src/doors/rpc/data/meta.h"

/* They have no leases. One more than this ends the oldest, whose client opens another. */
enum {
    SL_MOST_META_SCANNERS = 256,
};

/* It starts as zeros and its `memory`. */
typedef struct sl_meta_scanners {
    const sl_allocator *memory;
    SL_VECTOR(struct sl_meta_scanner) open;
    uint64_t opened;
} sl_meta_scanners;

#define SL_FIRST_META_SCANNER (UINT64_C(1) << 62)

static inline bool sl_is_meta_scanner(uint64_t id)
{
    return id >= SL_FIRST_META_SCANNER;
}

/* As a Scan call, except that the reply's cells are only in its cell block. */
sl_status sl_meta_scan(sl_rpc_call *call, sl_meta_scanners *scanners, const sl_scan_request *request,
                       sl_scan_reply *reply);

void sl_meta_scanners_clear(sl_meta_scanners *scanners);

#endif
