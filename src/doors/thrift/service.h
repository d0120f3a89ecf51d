/* The methods of HBase's Thrift 1 service, and their arguments. */
#ifndef SRC_DOORS_THRIFT_SERVICE_H
#define SRC_DOORS_THRIFT_SERVICE_H

#include "src/doors/thrift/decode.h"

typedef struct sl_thrift_family {
    sl_bytes name, compression, bloom;
    int64_t versions, ttl;
    bool in_memory, block_cache;
} sl_thrift_family;

typedef struct sl_thrift_mutation {
    sl_bytes column, value;
    bool is_delete;
} sl_thrift_mutation;

typedef struct sl_thrift_row_batch {
    sl_bytes row;
    sl_thrift_list mutations;
} sl_thrift_row_batch;

typedef struct sl_thrift_increment {
    sl_bytes table, row, column;
    int64_t amount;
} sl_thrift_increment;

/* Those of every method, so that one handler serves the variants of a call. The fields of a TScan and of a
 * TAppend are among them. */
typedef struct sl_thrift_arguments {
    sl_bytes table, row, column, value;
    sl_bytes start, stop, filter;
    sl_thrift_list rows, columns, values, attributes; /* of sl_bytes */
    sl_thrift_list families, mutations, batches, increments;
    sl_thrift_mutation put;
    sl_thrift_increment increment;
    int64_t timestamp, versions, scanner, count, caching, batch;
    bool sort_columns, reversed, cache_blocks;
} sl_thrift_arguments;

/* The values for a method that has no such arguments. */
#define SL_THRIFT_NO_ARGUMENTS \
    ((sl_thrift_arguments){.timestamp = SL_LATEST, .versions = 1, .count = 1, .cache_blocks = true})

typedef struct sl_thrift_call sl_thrift_call;

/* Writes the result as field 0, unless the method has none. After a failure what it wrote is discarded. */
typedef sl_status sl_thrift_handler(sl_thrift_call *call, sl_error *err);

typedef struct sl_thrift_method {
    const char *name;
    sl_thrift_handler *handler;
    const sl_thrift_field *fields[SL_THRIFT_MAX_FIELDS];
    int variant; /* for a handler that serves several methods with the same arguments */
} sl_thrift_method;

/* NULL if there is none. */
const sl_thrift_method *sl_thrift_find_method(sl_bytes name);

/* catalog_calls.c */
sl_thrift_handler sl_thrift_list_tables, sl_thrift_is_enabled, sl_thrift_list_families,
    sl_thrift_list_regions, sl_thrift_locate_region, sl_thrift_server_type, sl_thrift_cluster_id;

/* table_calls.c */
sl_thrift_handler sl_thrift_create_table, sl_thrift_change_table, sl_thrift_compact;

/* read_calls.c */
sl_thrift_handler sl_thrift_get_cells, sl_thrift_get_rows, sl_thrift_open_scanner,
    sl_thrift_open_prefix_scanner, sl_thrift_scanner_next, sl_thrift_close_scanner;

/* write_calls.c */
sl_thrift_handler sl_thrift_mutate_row, sl_thrift_mutate_rows, sl_thrift_delete, sl_thrift_check_and_put,
    sl_thrift_atomic_increment, sl_thrift_increment_rows, sl_thrift_append;

#endif
