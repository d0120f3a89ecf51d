/* Filters and comparators as clients send them. On failure the call's `error` says why, and the client does
 * not retry. Call these without the server's lock. */
#ifndef SRC_DOORS_RPC_FILTERS_FILTERS_H
#define SRC_DOORS_RPC_FILTERS_FILTERS_H

#include <jansson.h>

#include "src/doors/rpc/call.h"
#include "src/doors/rpc/filters/filter.pb-c.h"

/* The tree for sl_scan_set_filter_json(), which the caller owns. A class that is not HBase's own is looked
 * for, and perhaps refused, when the tree is used. */
sl_status sl_rpc_read_filter(sl_rpc_call *call, const SlPb__Filter *filter, json_t **tree);

/* The `value` for sl_condition_on_column_bytes(), in the call's arena. Of a condition's comparator HBase
 * takes only getValue(), and compares it as binary. */
sl_status sl_rpc_read_comparator_value(sl_rpc_call *call, const SlPb__Comparator *comparator,
                                       sl_bytes *value);

#endif
