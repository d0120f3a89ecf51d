/* What writing, compacting and caching hold in memory, whatever the size of the rows or the log. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/engine/engine.h"
#include "tests/support/inside.h"

#define MIB ((size_t)1024 * 1024)

typedef struct metered {
    sl_env env;
    size_t bytes, peak;
} metered;

static void *metered_resize(void *context, void *memory, size_t size)
{
    metered *meter = context;
    max_align_t *header = memory ? (max_align_t *)memory - 1 : NULL;
    meter->bytes += size - (header ? *(size_t *)header : 0);
    meter->peak = meter->bytes > meter->peak ? meter->bytes : meter->peak;
    header = sl_system_allocator.resize(NULL, header, size > 0 ? sizeof *header + size : 0);
    if (!header)
        return NULL;
    *(size_t *)header = size;
    return header + 1;
}

static sl_server *open_metered(metered *meter)
{
    *meter = (metered){.env = sl_system_env()};
    meter->env.memory = (sl_allocator){.resize = metered_resize, .context = meter};
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open_with(&meter->env, NULL, &(sl_settings){0}, &server, &err));
    return server;
}

/* One row of 400 columns and 40 MB, in one file. */
static void write_wide_row(sl_server *server)
{
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    for (int column = 0; column < 400; column++)
        run_step(
            server,
            "{'op':'load','table':'t','prefix':'r','rows':1,'columns':['f:%d'],'value_bytes':100000,'ts':1}",
            column);
    run_step(server, "{'op':'flush','table':'t'}");
}

static void assert_compaction_holds_little(metered *meter, sl_server *server, size_t cells_left)
{
    sl_error err;
    meter->peak = meter->bytes;
    assert_ok(sl_major_compact(server, "t", &err));
    assert_in_range(meter->peak, 0, 8 * MIB);
    sl_result *result;
    sl_scan *get = sl_scan_new();
    assert_ok(sl_get(server, "t", sl_text("r00000000"), get, &result, &err));
    assert_int_equal(sl_result_count(result), cells_left);
    sl_result_free(result);
    sl_scan_free(get);
}

static void a_compaction_does_not_hold_a_wide_row(void **state)
{
    (void)state;
    metered meter;
    sl_server *server = open_metered(&meter);
    write_wide_row(server);
    assert_compaction_holds_little(&meter, server, 400);
    sl_server_close(server);
}

static void a_compaction_does_not_hold_what_it_drops(void **state)
{
    (void)state;
    metered meter;
    sl_server *server = open_metered(&meter);
    write_wide_row(server);
    run_step(server, "{'op':'delete','table':'t','row':'r00000000'}");
    run_step(server, "{'op':'flush','table':'t'}");
    assert_compaction_holds_little(&meter, server, 0);
    sl_server_close(server);
}

static void scan_encoded_table(sl_server *server, int64_t rows)
{
    sl_error err;
    sl_scan *scan = sl_scan_new();
    sl_scanner *scanner;
    const sl_result *result;
    assert_ok(sl_scanner_open(server, "t", scan, &scanner, &err));
    for (int64_t row = 0; row < rows; row++) {
        char number[24];
        snprintf(number, sizeof number, "%08d", (int)row);
        assert_ok(sl_scanner_next(scanner, &result, &err));
        assert_int_equal(sl_result_count(result), 1);
        assert_memory_equal(sl_result_row(result).data + sl_result_row(result).size - 8, number, 8);
    }
    assert_status(sl_scanner_next(scanner, &result, &err), SL_END);
    sl_scanner_close(scanner);
    sl_scan_free(scan);
}

/* Its keys share 1,800 bytes, so the table is 55 MB decoded and about 1 MB as HBase caches it. */
static void the_cache_s_size_bounds_decoded_blocks_which_still_count_as_cached(void **state)
{
    (void)state;
    const int rows = 30000;
    metered meter;
    sl_server *server = open_metered(&meter);
    run_step(server, "{'op':'start','config':{'hfile.block.cache.memory.size':'8388608'}}");
    run_step(server,
             "{'op':'create','table':'t','families':[{'NAME':'f','DATA_BLOCK_ENCODING':'FAST_DIFF'}]}");
    run_step(server,
             "{'op':'load','table':'t','prefix':'%01800d','rows':%d,'columns':['f:q'],'value_bytes':8}", 0,
             rows);
    run_step(server, "{'op':'flush','table':'t'}");
    meter.peak = meter.bytes;
    scan_encoded_table(server, rows);
    int64_t reads = sl_server_counter(server, SL_SCANS, SL_BLOCK_READ_OPS_COUNT);
    int64_t misses = sl_server_counter(server, SL_SCANS, SL_MISSES);
    scan_encoded_table(server, rows);
    assert_int_equal(sl_server_counter(server, SL_SCANS, SL_BLOCK_READ_OPS_COUNT), reads);
    assert_int_equal(sl_server_counter(server, SL_SCANS, SL_MISSES), misses);
    assert_int_equal(sl_server_counter(server, SL_SCANS, SL_EVICTED), 0);
    assert_in_range(meter.peak, 0, 36 * MIB);
    sl_server_close(server);
}

/* Each cell here is a KeyValue of 8 + 15 + 1 bytes. */
static void a_flush_counts_each_cell_once_whether_or_not_it_judges_them(void **state)
{
    sl_server *server = *state;
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f','VERSIONS':'2'}]}");
    static const char *const second_cells[] = {"['f:b',1,'v']", "['f:a',2,'v']"};
    for (size_t i = 0; i < SL_COUNT_OF(second_cells); i++) {
        run_step(server, "{'op':'put','table':'t','row':'r','cells':[['f:a',1,'v'],%s]}", second_cells[i]);
        run_step(server, "{'op':'flush','table':'t'}");
        assert_int_equal(sl_table_counter(server, "t", SL_OTHER_TRAFFIC, SL_BYTES_READ_FROM_MEMSTORE),
                         (i + 1) * 2 * 24);
    }
}

enum {
    RECORD_SIZE = 1000,
    RECORDS = 48000,
    RECORDS_PER_COMMIT = 30,
};

static sl_status count_record(void *count, sl_record_key key, sl_bytes value, sl_error *err)
{
    (void)err;
    assert_int_equal(value.size, RECORD_SIZE);
    assert_int_equal(value.data[RECORD_SIZE - 1], key.item % 256);
    ++*(size_t *)count;
    return SL_OK;
}

static void assert_log(sl_manifest *manifest, size_t records)
{
    sl_error err;
    size_t count = 0;
    assert_ok(sl_manifest_each(manifest, SL_RECORD_LOG, 1, count_record, &count, &err));
    assert_int_equal(count, records);
}

static void the_log_does_not_stay_in_memory_when_it_is_written_read_or_deleted(void **state)
{
    (void)state;
    sl_error err;
    metered meter = {.env = sl_system_env()};
    meter.env.memory = (sl_allocator){metered_resize, &meter};
    sl_directory directory;
    sl_manifest *manifest;
    assert_ok(sl_directory_open(&directory, &meter.env, NULL, &err));
    assert_ok(sl_manifest_open(&directory, &manifest, &err));
    for (uint64_t item = 1; item <= RECORDS; item++) {
        memset(sl_manifest_put_in_place(manifest, (sl_record_key){SL_RECORD_LOG, 1, item}, RECORD_SIZE),
               (int)(item % 256), RECORD_SIZE);
        if (item % RECORDS_PER_COMMIT == 0)
            assert_ok(sl_manifest_commit(manifest, SL_OK, &err));
    }
    sl_manifest_close(manifest);
    assert_ok(sl_manifest_open(&directory, &manifest, &err));
    assert_log(manifest, RECORDS);
    sl_manifest_delete_group(manifest, SL_RECORD_LOG, 1);
    assert_ok(sl_manifest_commit(manifest, SL_OK, &err));
    assert_log(manifest, 0);
    assert_in_range(meter.peak, 0, RECORDS * RECORD_SIZE / 8);
    sl_manifest_close(manifest);
    sl_directory_close(&directory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_compaction_does_not_hold_a_wide_row),
        cmocka_unit_test(a_compaction_does_not_hold_what_it_drops),
        cmocka_unit_test(the_cache_s_size_bounds_decoded_blocks_which_still_count_as_cached),
        server_test(a_flush_counts_each_cell_once_whether_or_not_it_judges_them),
        cmocka_unit_test(the_log_does_not_stay_in_memory_when_it_is_written_read_or_deleted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
