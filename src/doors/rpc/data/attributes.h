/* What gets, scans and mutations have in common on the wire. */
#ifndef SRC_DOORS_RPC_DATA_ATTRIBUTES_H
#define SRC_DOORS_RPC_DATA_ATTRIBUTES_H

#include "src/doors/rpc/call.h"

/* Those that mean something to a server. Any other is the application's own. */
typedef struct sl_rpc_attributes {
    sl_bytes id;
    int64_t ttl; /* SL_LATEST for none */
    bool raw, uncommitted, returns_results;
} sl_rpc_attributes;

sl_status sl_rpc_read_attributes(sl_rpc_call *call, SlPb__NameBytesPair *const *pairs, size_t count,
                                 sl_rpc_attributes *out);

/* Unchecked. NULL is all time. */
sl_time_range sl_rpc_time_range(const SlPb__TimeRange *range);

#endif
