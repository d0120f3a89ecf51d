/* scanlab's side: a table and scans with the default settings. */
#include <stdio.h>

#include "tests/bench/cells.h"

enum {
    DEFAULT_MEMSTORE_LIMIT = 256 * 1024 * 1024,
};

static const char table[] = BENCH_TABLE;

static sl_server *open_with_table(size_t cache, size_t memstore_limit, bool for_history)
{
    sl_error err;
    char cache_setting[64], memstore_setting[64], block_size[16];
    snprintf(cache_setting, sizeof cache_setting, "hfile.block.cache.memory.size=%zu", cache);
    snprintf(memstore_setting, sizeof memstore_setting, "scanlab.memstore.limit=%zu", memstore_limit);
    snprintf(block_size, sizeof block_size, "%d", BLOCK_SIZE);
    sl_server *server;
    BENCH_OK(sl_server_open((const char *[]){cache_setting, memstore_setting, NULL}, &server, &err));
    sl_schema *schema = sl_schema_new(table);
    sl_schema_add_family(schema, FAMILY);
    sl_schema_set(schema, FAMILY, "BLOCKSIZE", block_size);
    if (for_history) {
        sl_schema_set(schema, FAMILY, "VERSIONS", "3");
        sl_schema_set(schema, NULL, "MEMSTORE_FLUSHSIZE", strchr(memstore_setting, '=') + 1);
    }
    BENCH_OK(sl_create_table(server, schema, &err));
    sl_schema_free(schema);
    return server;
}

sl_server *open_scanlab(size_t cache, size_t memstore_limit)
{
    return open_with_table(cache, memstore_limit, false);
}

static void *open_store(long rows)
{
    return open_scanlab(cache_size(rows), DEFAULT_MEMSTORE_LIMIT);
}

static sl_mutation *put_of(int round, long number)
{
    row_data row = make_version(round, number);
    sl_mutation *put = sl_mutation_new((sl_bytes){row.key, ROW_SIZE});
    for (int column = 0; column < COLUMNS; column++)
        sl_mutation_put(put, FAMILY, (sl_bytes){row.qualifiers[column], QUALIFIER_SIZE}, TIMESTAMP + round,
                        (sl_bytes){row.values[column], VALUE_SIZE});
    return put;
}

static void load_and_flush(void *server, long rows)
{
    sl_error err;
    for (long next = 0; next < rows;) {
        sl_mutation *batch[ROWS_PER_BATCH];
        size_t count = 0;
        while (count < ROWS_PER_BATCH && next < rows)
            batch[count++] = put_of(0, next++);
        BENCH_OK(sl_mutate_batch(server, table, batch, count, NULL, &err));
        while (count > 0)
            sl_mutation_free(batch[--count]);
    }
    BENCH_OK(sl_flush(server, table, &err));
}

static sl_mutation *delete_of(change made, int round, long number)
{
    row_data row = make_row(number);
    sl_mutation *delete = sl_mutation_new((sl_bytes){row.key, ROW_SIZE});
    sl_mutation_delete(delete, made == DELETE_ROW ? SL_DELETE_FAMILY : SL_DELETE_COLUMN, FAMILY,
                       (sl_bytes){row.qualifiers[DELETED_COLUMN], QUALIFIER_SIZE}, TIMESTAMP + round);
    return delete;
}

/* The memstore has room for a whole round. */
static void *open_history(long rows, reading kind)
{
    (void)kind;
    sl_error err;
    sl_server *server = open_with_table(cache_size(HISTORY_VERSIONS * rows), cache_size(rows), true);
    for (int round = 0; round < HISTORY_FILES; round++) {
        for (long number = 0; number < rows; number++) {
            change made = change_in(round, number);
            if (made == NO_CHANGE)
                continue;
            sl_mutation *mutation = made == PUT_ROW ? put_of(round, number) : delete_of(made, round, number);
            BENCH_OK(sl_mutate(server, table, mutation, NULL, &err));
            sl_mutation_free(mutation);
        }
        BENCH_OK(sl_flush(server, table, &err));
    }
    return server;
}

static void touch_result(digest *seen, const sl_result *result)
{
    sl_bytes row = sl_result_row(result);
    for (size_t i = 0, count = sl_result_count(result); i < count; i++) {
        const sl_cell *cell = sl_result_cell(result, i);
        touch(seen, row, sl_cell_qualifier(cell), sl_cell_value(cell));
    }
}

static void ask_for_set(sl_scan *request, long rows)
{
    char filter[sizeof "RowSetFilter()" + SET_SIZE * (ROW_SIZE + sizeof "'',")] = "RowSetFilter(";
    size_t size = strlen(filter);
    for (long i = 0; i < rows_read(ROW_SET_SCAN, rows); i++) {
        row_data row = make_row(row_in_set(i, rows));
        size += (size_t)snprintf(filter + size, sizeof filter - size, "'%.*s',", ROW_SIZE, (char *)row.key);
    }
    filter[size - 1] = ')';
    sl_scan_set_filter(request, sl_text(filter));
}

static void scan(void *server, reading kind, long rows, digest *seen)
{
    sl_error err;
    sl_scan *request = sl_scan_new();
    sl_scan_set_reversed(request, kind == REVERSED_SCAN);
    if (kind == ALL_VERSIONS)
        sl_scan_set_versions(request, HISTORY_VERSIONS);
    if (kind == DROPPING_SCAN)
        sl_scan_set_filter(request, sl_text("SingleColumnValueFilter('" FAMILY "', 'c2', =, 'binary:none')"));
    if (kind == ROW_SET_SCAN)
        ask_for_set(request, rows);
    sl_scanner *scanner;
    BENCH_OK(sl_scanner_open(server, table, request, &scanner, &err));
    const sl_result *result;
    sl_status status;
    while ((status = sl_scanner_next(scanner, &result, &err)) == SL_OK)
        touch_result(seen, result);
    if (status != SL_END)
        bench_fail("sl_scanner_next", err.message);
    if (kind == DROPPING_SCAN && sl_scanner_counter(scanner, SL_ROWS_FILTERED) != rows)
        bench_fail("scanlab", "the filter did not see every row");
    sl_scanner_close(scanner);
    sl_scan_free(request);
}

void get_from_scanlab(sl_server *server, long gets, long rows, digest *seen)
{
    sl_error err;
    sl_scan *request = sl_scan_new();
    for (long i = 0; i < gets; i++) {
        row_data row = make_row(random_row(i, rows));
        sl_result *result;
        BENCH_OK(sl_get(server, table, (sl_bytes){row.key, ROW_SIZE}, request, &result, &err));
        touch_result(seen, result);
        sl_result_free(result);
    }
    sl_scan_free(request);
}

static void read_rows(void *server, reading kind, long rows, digest *seen)
{
    if (kind == RANDOM_GETS)
        get_from_scanlab(server, rows_read(kind, rows), rows, seen);
    else
        scan(server, kind, rows, seen);
}

static int64_t cache_misses(void *server)
{
    return sl_server_counter(server, SL_ALL_TRAFFIC, SL_BLOCK_READ_OPS_COUNT);
}

static void close_store(void *server)
{
    sl_server_close(server);
}

const contender scanlab_contender = {
    .name = "scanlab",
    .open = open_store,
    .load_and_flush = load_and_flush,
    .open_history = open_history,
    .read = read_rows,
    .cache_misses = cache_misses,
    .close = close_store,
};
