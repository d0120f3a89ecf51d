/* Hbase.thrift as tables. A field's id is its place, and its name is the one that clients know. */
#include "src/doors/thrift/service.h"

#include "src/engine/cluster/cluster.h"

#define FIELD(owner, member, label, ...) \
    (&(const sl_thrift_field){.name = (label), .offset = offsetof(owner, member), .shape = __VA_ARGS__})
#define LIST_OF(shape)                                                           \
    {                                                                            \
        .type = SL_THRIFT_LIST, .size = sizeof(sl_thrift_list), .item = &(shape) \
    }
#define STRUCT_OF(owner, ...)                                                      \
    {                                                                              \
        .type = SL_THRIFT_STRUCT, .size = sizeof(owner), .fields = { __VA_ARGS__ } \
    }

static const sl_thrift_shape flag = {.type = SL_THRIFT_BOOL, .size = sizeof(bool)};
static const sl_thrift_shape i32 = {.type = SL_THRIFT_I32, .size = sizeof(int64_t)};
static const sl_thrift_shape i64 = {.type = SL_THRIFT_I64, .size = sizeof(int64_t)};
static const sl_thrift_shape text = {.type = SL_THRIFT_BYTES, .size = sizeof(sl_bytes)};
static const sl_thrift_shape texts = LIST_OF(text);
static const sl_thrift_shape text_map = {
    .type = SL_THRIFT_MAP, .size = sizeof(sl_thrift_list), .item = &text};

/* clang-format off */
static const sl_thrift_shape family = STRUCT_OF(sl_thrift_family,
    FIELD(sl_thrift_family, name, "name", &text),
    FIELD(sl_thrift_family, versions, "maxVersions", &i32, .otherwise = 3),
    FIELD(sl_thrift_family, compression, "compression", &text),
    FIELD(sl_thrift_family, in_memory, "inMemory", &flag),
    FIELD(sl_thrift_family, bloom, "bloomFilterType", &text),
    NULL, NULL, /* two sizes of a bloom filter, which the gateway ignores */
    FIELD(sl_thrift_family, block_cache, "blockCacheEnabled", &flag),
    FIELD(sl_thrift_family, ttl, "timeToLive", &i32));
static const sl_thrift_shape families = LIST_OF(family);

/* Its fourth field, writeToWAL, changes nothing that can be read. */
static const sl_thrift_shape mutation = STRUCT_OF(sl_thrift_mutation,
    FIELD(sl_thrift_mutation, is_delete, "isDelete", &flag),
    FIELD(sl_thrift_mutation, column, "column", &text, .required = true),
    FIELD(sl_thrift_mutation, value, "value", &text));
static const sl_thrift_shape mutations = LIST_OF(mutation);

static const sl_thrift_shape row_batch = STRUCT_OF(sl_thrift_row_batch,
    FIELD(sl_thrift_row_batch, row, "row", &text, .required = true),
    FIELD(sl_thrift_row_batch, mutations, "mutations", &mutations, .required = true));
static const sl_thrift_shape row_batches = LIST_OF(row_batch);

static const sl_thrift_shape increment = STRUCT_OF(sl_thrift_increment,
    FIELD(sl_thrift_increment, table, "table", &text, .required = true),
    FIELD(sl_thrift_increment, row, "row", &text, .required = true),
    FIELD(sl_thrift_increment, column, "column", &text, .required = true),
    FIELD(sl_thrift_increment, amount, "ammount", &i64));
static const sl_thrift_shape increments = LIST_OF(increment);

#define OPTIONAL(...) FIELD(sl_thrift_arguments, __VA_ARGS__)
#define REQUIRED(...) FIELD(sl_thrift_arguments, __VA_ARGS__, .required = true)

/* A struct whose fields go straight into the arguments. */
#define UNPACKED(label, layout) (&(const sl_thrift_field){.name = (label), .shape = &(layout), .required = true})

#define TABLE      REQUIRED(table, "tableName", &text)
#define ROW        REQUIRED(row, "row", &text)
#define ROWS       REQUIRED(rows, "rows", &texts)
#define COLUMN     REQUIRED(column, "column", &text)
#define COLUMNS    OPTIONAL(columns, "columns", &texts)
#define TIMESTAMP  OPTIONAL(timestamp, "timestamp", &i64)
#define VERSIONS   OPTIONAL(versions, "numVersions", &i32)
#define MUTATIONS  REQUIRED(mutations, "mutations", &mutations)
#define BATCHES    REQUIRED(batches, "rowBatches", &row_batches)
#define START      REQUIRED(start, "startRow", &text)
#define STOP       REQUIRED(stop, "stopRow", &text)
#define SCANNER    OPTIONAL(scanner, "id", &i32)
#define ATTRIBUTES OPTIONAL(attributes, "attributes", &text_map)

static const sl_thrift_shape scan = STRUCT_OF(sl_thrift_arguments,
    OPTIONAL(start, "startRow", &text),
    OPTIONAL(stop, "stopRow", &text),
    OPTIONAL(timestamp, "timestamp", &i64, .otherwise = SL_LATEST),
    COLUMNS,
    OPTIONAL(caching, "caching", &i32),
    OPTIONAL(filter, "filterString", &text),
    OPTIONAL(batch, "batchSize", &i32),
    OPTIONAL(sort_columns, "sortColumns", &flag),
    OPTIONAL(reversed, "reversed", &flag),
    OPTIONAL(cache_blocks, "cacheBlocks", &flag, .otherwise = true));

static const sl_thrift_shape append = STRUCT_OF(sl_thrift_arguments,
    TABLE, ROW, REQUIRED(columns, "columns", &texts), REQUIRED(values, "values", &texts));

static const sl_thrift_method methods[] = {
    {"getTableNames",                   sl_thrift_list_tables, .fields = {NULL}},
    {"getTableNamesWithIsTableEnabled", sl_thrift_list_tables, .fields = {NULL}, .variant = true},
    {"getThriftServerType",             sl_thrift_server_type, .fields = {NULL}},
    {"getClusterId",                    sl_thrift_cluster_id,  .fields = {NULL}},

    {"isTableEnabled",       sl_thrift_is_enabled,    .fields = {TABLE}},
    {"getColumnDescriptors", sl_thrift_list_families, .fields = {TABLE}},
    {"getTableRegions",      sl_thrift_list_regions,  .fields = {TABLE}},
    {"getRegionInfo",        sl_thrift_locate_region, .fields = {ROW}},
    {"createTable",          sl_thrift_create_table,  .fields = {TABLE, REQUIRED(families, "columnFamilies", &families)}},
    {"deleteTable",          sl_thrift_change_table,  .fields = {TABLE}, .variant = SL_DROP_TABLE},
    {"enableTable",          sl_thrift_change_table,  .fields = {TABLE}, .variant = SL_ENABLE_TABLE},
    {"disableTable",         sl_thrift_change_table,  .fields = {TABLE}, .variant = SL_DISABLE_TABLE},
    {"compact",              sl_thrift_compact,       .fields = {TABLE}},
    {"majorCompact",         sl_thrift_compact,       .fields = {TABLE}}, /* the gateway asks for a minor one too */

    {"get",                  sl_thrift_get_cells, .fields = {TABLE, ROW, COLUMN, ATTRIBUTES}},
    {"getVer",               sl_thrift_get_cells, .fields = {TABLE, ROW, COLUMN, VERSIONS, ATTRIBUTES}},
    {"getVerTs",             sl_thrift_get_cells, .fields = {TABLE, ROW, COLUMN, TIMESTAMP, VERSIONS, ATTRIBUTES}},
    {"getRow",               sl_thrift_get_rows,  .fields = {TABLE, ROW, ATTRIBUTES}},
    {"getRowTs",             sl_thrift_get_rows,  .fields = {TABLE, ROW, TIMESTAMP, ATTRIBUTES}},
    {"getRowWithColumns",    sl_thrift_get_rows,  .fields = {TABLE, ROW, COLUMNS, ATTRIBUTES}},
    {"getRowWithColumnsTs",  sl_thrift_get_rows,  .fields = {TABLE, ROW, COLUMNS, TIMESTAMP, ATTRIBUTES}},
    {"getRows",              sl_thrift_get_rows,  .fields = {TABLE, ROWS, ATTRIBUTES}},
    {"getRowsTs",            sl_thrift_get_rows,  .fields = {TABLE, ROWS, TIMESTAMP, ATTRIBUTES}},
    {"getRowsWithColumns",   sl_thrift_get_rows,  .fields = {TABLE, ROWS, COLUMNS, ATTRIBUTES}},
    {"getRowsWithColumnsTs", sl_thrift_get_rows,  .fields = {TABLE, ROWS, COLUMNS, TIMESTAMP, ATTRIBUTES}},

    {"scannerOpenWithScan",   sl_thrift_open_scanner,        .fields = {TABLE, UNPACKED("scan", scan), ATTRIBUTES}},
    {"scannerOpen",           sl_thrift_open_scanner,        .fields = {TABLE, START, COLUMNS, ATTRIBUTES}},
    {"scannerOpenTs",         sl_thrift_open_scanner,        .fields = {TABLE, START, COLUMNS, TIMESTAMP, ATTRIBUTES}},
    {"scannerOpenWithStop",   sl_thrift_open_scanner,        .fields = {TABLE, START, STOP, COLUMNS, ATTRIBUTES}},
    {"scannerOpenWithStopTs", sl_thrift_open_scanner,        .fields = {TABLE, START, STOP, COLUMNS, TIMESTAMP, ATTRIBUTES}},
    {"scannerOpenWithPrefix", sl_thrift_open_prefix_scanner, .fields = {TABLE, START, COLUMNS, ATTRIBUTES}},
    {"scannerGet",            sl_thrift_scanner_next,        .fields = {SCANNER}},
    {"scannerGetList",        sl_thrift_scanner_next,        .fields = {SCANNER, OPTIONAL(count, "nbRows", &i32)}},
    {"scannerClose",          sl_thrift_close_scanner,       .fields = {SCANNER}},

    {"mutateRow",       sl_thrift_mutate_row,       .fields = {TABLE, ROW, MUTATIONS, ATTRIBUTES}},
    {"mutateRowTs",     sl_thrift_mutate_row,       .fields = {TABLE, ROW, MUTATIONS, TIMESTAMP, ATTRIBUTES}},
    {"mutateRows",      sl_thrift_mutate_rows,      .fields = {TABLE, BATCHES, ATTRIBUTES}},
    {"mutateRowsTs",    sl_thrift_mutate_rows,      .fields = {TABLE, BATCHES, TIMESTAMP, ATTRIBUTES}},
    {"deleteAll",       sl_thrift_delete,           .fields = {TABLE, ROW, COLUMN, ATTRIBUTES}},
    {"deleteAllTs",     sl_thrift_delete,           .fields = {TABLE, ROW, COLUMN, TIMESTAMP, ATTRIBUTES}},
    {"deleteAllRow",    sl_thrift_delete,           .fields = {TABLE, ROW, ATTRIBUTES}},
    {"deleteAllRowTs",  sl_thrift_delete,           .fields = {TABLE, ROW, TIMESTAMP, ATTRIBUTES}},
    {"atomicIncrement", sl_thrift_atomic_increment, .fields = {TABLE, ROW, COLUMN, OPTIONAL(increment.amount, "value", &i64)}},
    {"increment",       sl_thrift_increment_rows,   .fields = {REQUIRED(increment, "increment", &increment)}},
    {"incrementRows",   sl_thrift_increment_rows,   .fields = {REQUIRED(increments, "increments", &increments)}},
    {"append",          sl_thrift_append,           .fields = {UNPACKED("append", append)}},
    {"checkAndPut",     sl_thrift_check_and_put,    .fields = {TABLE, ROW, COLUMN, NULL, OPTIONAL(value, "value", &text),
                                                               REQUIRED(put, "mput", &mutation), ATTRIBUTES}},
};
/* clang-format on */

const sl_thrift_method *sl_thrift_find_method(sl_bytes name)
{
    for (size_t i = 0; i < SL_COUNT_OF(methods); i++)
        if (sl_bytes_equal(name, sl_text(methods[i].name)))
            return &methods[i];
    return NULL;
}
