/* What the reading of filters and of comparators share. A function that returns NULL has failed the call. */
#ifndef SRC_DOORS_RPC_FILTERS_READER_H
#define SRC_DOORS_RPC_FILTERS_READER_H

#include "src/doors/rpc/filters/filters.h"
#include "src/doors/rpc/filters/stock.pb-c.h"

#define SL_STOCK_PACKAGE "org.apache.hadoop.hbase.filter."

/* Whether `name` is that of the class `simple_name` among HBase's own filters and comparators. */
static inline bool sl_rpc_is_stock_class(const char *name, const char *simple_name)
{
    return sl_bytes_start_with(sl_text(name), sl_text(SL_STOCK_PACKAGE)) &&
           strcmp(name + strlen(SL_STOCK_PACKAGE), simple_name) == 0;
}

/* A comparator is its type, such as "binary:" or "component:4:", and then its operand. */
typedef struct sl_rpc_comparator {
    sl_buffer type;
    sl_bytes operand;
    sl_bytes value; /* getValue() */
    bool is_stock;
} sl_rpc_comparator;

/* The caller frees out->type, also after a failure. */
sl_status sl_rpc_read_comparator(sl_rpc_call *call, const SlPb__Comparator *comparator,
                                 sl_rpc_comparator *out);

#endif
