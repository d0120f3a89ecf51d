/* Filters and comparators as clients send them. On failure the call's `error` says why, and the client does
 * not retry. Call these without the server's lock. */
#ifndef SRC_DOORS_RPC_FILTERS_FILTERS_H
#define SRC_DOORS_RPC_FILTERS_FILTERS_H

#include "src/doors/rpc/call.h"
#include "src/doors/rpc/filters/filter.pb-c.h"
#include "src/engine/filter/description.h"

#define SL_STOCK_PACKAGE "org.apache.hadoop.hbase.filter."

/* Whether `name` is that of the class `simple_name` among HBase's own filters and comparators. */
static inline bool sl_rpc_is_stock_class(const char *name, const char *simple_name)
{
    return sl_bytes_start_with(sl_text(name), sl_text(SL_STOCK_PACKAGE)) &&
           strcmp(name + strlen(SL_STOCK_PACKAGE), simple_name) == 0;
}

/* What these two give lasts as long as the call and its message. A class that is not HBase's own is looked
 * for, and perhaps refused, when the filter is planned. */
sl_status sl_rpc_read_filter(sl_rpc_call *call, const SlPb__Filter *filter, sl_filter_description *out);
sl_status sl_rpc_read_comparator(sl_rpc_call *call, const SlPb__Comparator *comparator, sl_comparator *out);

/* The `value` for sl_condition_on_column_bytes(), in the call's arena. Of a condition's comparator HBase
 * takes only getValue(), and compares it as binary. */
sl_status sl_rpc_read_comparator_value(sl_rpc_call *call, const SlPb__Comparator *comparator,
                                       sl_bytes *value);

#endif
