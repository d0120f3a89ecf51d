/* What a caller sees of each fault. Seven rows are read two at a time, which takes four calls when all is
 * well, and the client retries three times. The figures are those of HBase's own client in fixtures/verified,
 * unless a test says how they follow from its rules. */
#include <stdio.h>

#include "src/scanlab.h"
#include "tests/support/support.h"

enum {
    ROWS = 7,
};

typedef struct outcome {
    int rows;         /* that reach the caller: the table's first, each once and in order */
    sl_status ending; /* SL_END, or the exception */
    int calls, retries, regions, not_serving, heartbeats;
} outcome;

static int open_table(void **state)
{
    static const char *const settings[] = {"hbase.client.retries.number=3", "hbase.table.sanity.checks=false",
                                           NULL};
    static const char *const steps[] = {
        "{\"op\":\"create\",\"table\":\"t\",\"families\":[{\"NAME\":\"f\",\"BLOCKSIZE\":1}]}",
        ("{\"op\":\"load\",\"table\":\"t\",\"prefix\":\"r\",\"rows\":7,\"columns\":[\"f:a\"],"
         "\"value_bytes\":9}"),
        "{\"op\":\"flush\",\"table\":\"t\"}",
    };
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open(settings, &server, &err));
    assert_ok(sl_clock_freeze(server, 0, &err));
    for (size_t i = 0; i < SL_COUNT_OF(steps); i++)
        assert_ok(sl_step(server, steps[i], NULL, &err));
    *state = server;
    return 0;
}

static int close_table(void **state)
{
    sl_server_close(*state);
    return 0;
}

static void assert_row(const sl_result *result, int number)
{
    char key[16];
    snprintf(key, sizeof key, "r%08d", number);
    assert_bytes(sl_result_row(result), key);
    assert_int_equal(sl_result_count(result), 1);
    assert_bytes(sl_cell_value(sl_result_cell(result, 0)), key);
}

static void assert_scan(sl_server *server, outcome expected)
{
    sl_error err;
    sl_scanner *scanner;
    sl_scan *scan = sl_scan_new();
    sl_scan_set_caching(scan, 2);
    sl_scan_set_read_type(scan, SL_READ_PREAD);
    assert_ok(sl_scanner_open(server, "t", scan, &scanner, &err));
    sl_scan_free(scan);

    const sl_result *result;
    for (int i = 0; i < expected.rows; i++) {
        assert_ok(sl_scanner_next(scanner, &result, &err));
        assert_row(result, i);
    }
    assert_status(sl_scanner_next(scanner, &result, &err), expected.ending);
    sl_scanner_finish(scanner);
    assert_int_equal(sl_scanner_counter(scanner, SL_RPC_CALLS), expected.calls);
    assert_int_equal(sl_scanner_counter(scanner, SL_RPC_RETRIES), expected.retries);
    assert_int_equal(sl_scanner_counter(scanner, SL_REGIONS_SCANNED), expected.regions);
    assert_int_equal(sl_scanner_counter(scanner, SL_NOT_SERVING_REGION_EXCEPTION), expected.not_serving);
    assert_int_equal(sl_scanner_counter(scanner, SL_HEARTBEATS), expected.heartbeats);
    sl_scanner_close(scanner);
}

static void strike_second_call(sl_server *server, sl_fault fault)
{
    sl_error err;
    assert_ok(sl_arm_fault(server, "t", fault, 2, false, 0, &err));
}

static void strike_from_second_call(sl_server *server, sl_fault fault)
{
    sl_error err;
    assert_ok(sl_arm_fault(server, "t", fault, 2, true, 0, &err));
}

static const outcome untroubled = {ROWS, SL_END, .calls = 4, .regions = 1};

/* The repeated call is out of sequence, so the client opens another scanner. */
static void a_lost_reply_loses_no_row(void **state)
{
    strike_second_call(*state, SL_FAULT_REPLY_LOST);
    assert_scan(*state, (outcome){ROWS, SL_END, .calls = 6, .retries = 1, .regions = 2});
    assert_scan(*state, untroubled);
}

static void replies_that_stay_lost_end_in_a_closed_connection(void **state)
{
    strike_from_second_call(*state, SL_FAULT_REPLY_LOST);
    assert_scan(*state, (outcome){2, SL_CONNECTION_CLOSED, .calls = 6, .retries = 3, .regions = 1});
}

static void a_lapsed_lease_costs_a_new_scanner(void **state)
{
    strike_second_call(*state, SL_FAULT_LEASE_LAPSED);
    assert_scan(*state, (outcome){ROWS, SL_END, .calls = 5, .regions = 2});
}

/* The call that opens a scanner also brings rows. */
static void leases_that_always_lapse_still_let_the_scan_finish(void **state)
{
    strike_from_second_call(*state, SL_FAULT_LEASE_LAPSED);
    assert_scan(*state, (outcome){ROWS, SL_END, .calls = 7, .regions = 4});
}

/* Each new scanner ends its first reply with a heartbeat and loses its lease before the row that passes. So
 * there is one cursor for the first scanner, and one for each of the three reopenings. */
static void cursors_do_not_keep_a_scan_without_progress_alive(void **state)
{
    sl_error err;
    sl_scanner *scanner;
    const sl_result *result;
    assert_ok(sl_arm_fault(*state, "t", SL_FAULT_LEASE_LAPSED, 1, true, 0, &err));
    assert_ok(sl_arm_fault(*state, "t", SL_FAULT_SLOW_SCAN, 1, true, 31000, &err));
    sl_scan *scan = sl_scan_new();
    sl_scan_set_need_cursor(scan, true);
    sl_scan_set_filter(scan, sl_text("ValueFilter(=,'binary:r00000006')"));
    assert_ok(sl_scanner_open(*state, "t", scan, &scanner, &err));
    sl_scan_free(scan);
    for (int i = 0; i < 4; i++) {
        assert_ok(sl_scanner_next(scanner, &result, &err));
        assert_true(sl_result_is_cursor(result));
    }
    assert_status(sl_scanner_next(scanner, &result, &err), SL_UNKNOWN_SCANNER);
    sl_scanner_close(scanner);
}

static void run_step(sl_server *server, const char *step)
{
    sl_error err;
    assert_ok(sl_step(server, step, NULL, &err));
}

/* A compaction keeps a deleted cell and its marker while an older scanner is open. */
static int rows_stored_after_compaction(sl_server *server)
{
    sl_error err;
    sl_scanner *scanner;
    const sl_result *result;
    run_step(server, "{\"op\":\"flush\",\"table\":\"t\"}");
    run_step(server, "{\"op\":\"major_compact\",\"table\":\"t\"}");
    sl_scan *scan = sl_scan_new();
    sl_scan_set_raw(scan, true);
    assert_ok(sl_scanner_open(server, "t", scan, &scanner, &err));
    sl_scan_free(scan);
    int rows = 0;
    while (sl_scanner_next(scanner, &result, &err) == SL_OK)
        rows++;
    sl_scanner_close(scanner);
    return rows;
}

static void assert_orphan_lapses_after_a_minute(sl_server *server)
{
    sl_error err;
    assert_ok(sl_clock_advance(server, 10, &err));
    run_step(server, "{\"op\":\"delete\",\"table\":\"t\",\"row\":\"r00000000\"}");
    assert_ok(sl_clock_advance(server, 59989, &err));
    assert_int_equal(rows_stored_after_compaction(server), ROWS);
    assert_ok(sl_clock_advance(server, 1, &err));
    assert_int_equal(rows_stored_after_compaction(server), ROWS - 1);
}

static void a_scanner_whose_first_reply_was_lost_lapses_as_the_clock_advances(void **state)
{
    sl_error err;
    assert_ok(sl_arm_fault(*state, "t", SL_FAULT_REPLY_LOST, 1, false, 0, &err));
    assert_scan(*state, (outcome){ROWS, SL_END, .calls = 5, .retries = 1, .regions = 1});
    assert_orphan_lapses_after_a_minute(*state);
}

static void a_scanner_left_out_of_step_lapses_as_the_clock_advances(void **state)
{
    strike_second_call(*state, SL_FAULT_REPLY_LOST);
    assert_scan(*state, (outcome){ROWS, SL_END, .calls = 6, .retries = 1, .regions = 2});
    assert_orphan_lapses_after_a_minute(*state);
}

static void a_scanner_in_use_outlives_any_advance(void **state)
{
    sl_error err;
    run_step(*state, "{\"op\":\"open\",\"scanner\":\"s\",\"table\":\"t\",\"caching\":1}");
    run_step(*state, "{\"op\":\"next\",\"scanner\":\"s\",\"n\":1}");
    run_step(*state, "{\"op\":\"delete\",\"table\":\"t\",\"row\":\"r00000000\"}");
    assert_ok(sl_clock_advance(*state, 1000000, &err));
    assert_int_equal(rows_stored_after_compaction(*state), ROWS);
}

static void a_moved_region_is_found_again(void **state)
{
    strike_second_call(*state, SL_FAULT_REGION_MOVED);
    assert_scan(*state, (outcome){ROWS, SL_END, .calls = 5, .regions = 2, .not_serving = 1});
}

static const outcome never_served = {
    2, SL_NOT_SERVING_REGION, .calls = 6, .retries = 3, .regions = 2, .not_serving = 1};

static void a_region_that_keeps_moving_is_given_up(void **state)
{
    strike_from_second_call(*state, SL_FAULT_REGION_MOVED);
    assert_scan(*state, never_served);
}

/* The client first asks the parent again, which it still remembers. */
static void a_scan_goes_on_in_the_daughters_of_a_split(void **state)
{
    strike_second_call(*state, SL_FAULT_REGION_SPLIT);
    assert_scan(*state, (outcome){ROWS, SL_END, .calls = 6, .retries = 1, .regions = 3, .not_serving = 1});
}

/* To the client this is a region that keeps moving. */
static void a_region_that_keeps_splitting_is_given_up(void **state)
{
    strike_from_second_call(*state, SL_FAULT_REGION_SPLIT);
    assert_scan(*state, never_served);
}

static void a_busy_server_is_asked_again(void **state)
{
    strike_second_call(*state, SL_FAULT_SERVER_BUSY);
    assert_scan(*state, (outcome){ROWS, SL_END, .calls = 5, .retries = 1, .regions = 1});
}

static void a_server_that_stays_busy_is_given_up(void **state)
{
    strike_from_second_call(*state, SL_FAULT_SERVER_BUSY);
    assert_scan(*state, (outcome){2, SL_CALL_QUEUE_TOO_BIG, .calls = 6, .retries = 3, .regions = 1});
}

static void slow_down(sl_server *server, bool always, int64_t ms_per_cell)
{
    sl_error err;
    assert_ok(sl_arm_fault(server, "t", SL_FAULT_SLOW_SCAN, 2, always, ms_per_cell, &err));
}

/* A call ends with a heartbeat after half of its 60 seconds: here after one row, not two. */
static void a_slow_call_ends_with_a_heartbeat(void **state)
{
    slow_down(*state, false, 31000);
    assert_scan(*state, (outcome){ROWS, SL_END, .calls = 4, .regions = 1, .heartbeats = 1});
    assert_int_equal(sl_clock_now(*state), 31000);
}

/* Five rows take a call each, and one more call finds the end. */
static void a_scan_that_stays_slow_lives_on_heartbeats(void **state)
{
    slow_down(*state, true, 31000);
    assert_scan(*state, (outcome){ROWS, SL_END, .calls = 7, .regions = 1, .heartbeats = 5});
    assert_int_equal(sl_clock_now(*state), 5 * 31000);
}

/* Each row costs one cell, so every second row brings a heartbeat. */
static void rows_that_a_reversed_scan_drops_by_key_take_time(void **state)
{
    sl_error err;
    sl_scanner *scanner;
    const sl_result *result;
    assert_ok(sl_arm_fault(*state, "t", SL_FAULT_SLOW_SCAN, 1, true, 15000, &err));
    sl_scan *scan = sl_scan_new();
    sl_scan_set_reversed(scan, true);
    sl_scan_set_filter(scan, sl_text("RowFilter(=,'binary:x')"));
    assert_ok(sl_scanner_open(*state, "t", scan, &scanner, &err));
    sl_scan_free(scan);
    assert_status(sl_scanner_next(scanner, &result, &err), SL_END);
    assert_int_equal(sl_scanner_counter(scanner, SL_HEARTBEATS), ROWS / 2);
    assert_int_equal(sl_clock_now(*state), ROWS * 15000);
    sl_scanner_close(scanner);
}

static void a_call_that_times_out_is_not_retried(void **state)
{
    slow_down(*state, false, 61000);
    assert_scan(*state, (outcome){2, SL_SOCKET_TIMEOUT, .calls = 3, .regions = 1});
}

static void a_read_error_resets_the_scanner(void **state)
{
    strike_second_call(*state, SL_FAULT_READ_ERROR);
    assert_scan(*state, (outcome){ROWS, SL_END, .calls = 5, .regions = 2});
}

static void lasting_read_errors_end_in_an_io_exception(void **state)
{
    strike_from_second_call(*state, SL_FAULT_READ_ERROR);
    assert_scan(*state, (outcome){2, SL_IO, .calls = 6, .retries = 3, .regions = 2});
}

static void a_damaged_block_resets_the_scanner(void **state)
{
    strike_second_call(*state, SL_FAULT_DAMAGED_BLOCK);
    assert_scan(*state, (outcome){ROWS, SL_END, .calls = 5, .regions = 2});
}

static void lasting_damage_ends_in_an_io_exception(void **state)
{
    strike_from_second_call(*state, SL_FAULT_DAMAGED_BLOCK);
    assert_scan(*state, (outcome){2, SL_IO, .calls = 6, .retries = 3, .regions = 2});
}

static void cleared_faults_strike_no_more(void **state)
{
    sl_error err;
    strike_from_second_call(*state, SL_FAULT_SERVER_BUSY);
    assert_ok(sl_clear_faults(*state, "t", &err));
    assert_scan(*state, untroubled);
}

static void a_senseless_fault_is_refused_and_not_armed(void **state)
{
    assert_status(sl_arm_fault(*state, "t", (sl_fault)99, 1, true, 0, NULL), SL_ILLEGAL_ARGUMENT);
    assert_status(sl_arm_fault(*state, "t", SL_FAULT_SERVER_BUSY, 0, true, 0, NULL), SL_ILLEGAL_ARGUMENT);
    assert_status(sl_arm_fault(*state, "t", SL_FAULT_SERVER_BUSY, 1, true, 5, NULL), SL_ILLEGAL_ARGUMENT);
    assert_status(sl_arm_fault(*state, "t", SL_FAULT_SLOW_SCAN, 1, true, 0, NULL), SL_ILLEGAL_ARGUMENT);
    assert_status(sl_arm_fault(*state, "u", SL_FAULT_SERVER_BUSY, 1, true, 0, NULL), SL_TABLE_NOT_FOUND);
    assert_scan(*state, untroubled);
}

#define table_test(name) cmocka_unit_test_setup_teardown(name, open_table, close_table)

int main(void)
{
    const struct CMUnitTest tests[] = {
        table_test(a_lost_reply_loses_no_row),
        table_test(replies_that_stay_lost_end_in_a_closed_connection),
        table_test(a_lapsed_lease_costs_a_new_scanner),
        table_test(leases_that_always_lapse_still_let_the_scan_finish),
        table_test(cursors_do_not_keep_a_scan_without_progress_alive),
        table_test(a_scanner_whose_first_reply_was_lost_lapses_as_the_clock_advances),
        table_test(a_scanner_left_out_of_step_lapses_as_the_clock_advances),
        table_test(a_scanner_in_use_outlives_any_advance),
        table_test(a_moved_region_is_found_again),
        table_test(a_region_that_keeps_moving_is_given_up),
        table_test(a_scan_goes_on_in_the_daughters_of_a_split),
        table_test(a_region_that_keeps_splitting_is_given_up),
        table_test(a_busy_server_is_asked_again),
        table_test(a_server_that_stays_busy_is_given_up),
        table_test(a_slow_call_ends_with_a_heartbeat),
        table_test(a_scan_that_stays_slow_lives_on_heartbeats),
        table_test(rows_that_a_reversed_scan_drops_by_key_take_time),
        table_test(a_call_that_times_out_is_not_retried),
        table_test(a_read_error_resets_the_scanner),
        table_test(lasting_read_errors_end_in_an_io_exception),
        table_test(a_damaged_block_resets_the_scanner),
        table_test(lasting_damage_ends_in_an_io_exception),
        table_test(cleared_faults_strike_no_more),
        table_test(a_senseless_fault_is_refused_and_not_armed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
