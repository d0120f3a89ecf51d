/* Gets, scans and conditions as clients send them. */
#ifndef SRC_DOORS_RPC_DATA_READS_H
#define SRC_DOORS_RPC_DATA_READS_H

#include "src/doors/rpc/call.h"
#include "src/doors/rpc/data/client.pb-c.h"

/* Each fills in a new scan, which is NULL if memory has run out. A condition's is its probe. */
sl_status sl_rpc_read_get(sl_rpc_call *call, const SlPb__Get *get, sl_scan *scan);
sl_status sl_rpc_read_scan(sl_rpc_call *call, const SlPb__Scan *message, sl_scan *scan, int64_t *read_point);
sl_status sl_rpc_read_condition(sl_rpc_call *call, const SlPb__Condition *message, sl_condition *condition);

#endif
