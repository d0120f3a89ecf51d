/* Scanners: what they return, what they cost, and how long they last. */
#include <stdlib.h>

#include "tests/doors/thrift/client.h"
#include "tests/support/inside.h"

#define INVALID_ID "2:{1:'scanner ID is invalid'}"

static void put_rows(client *self)
{
    static const char *const rows[] = {"a", "b", "b\\x27", "c"};
    for (size_t i = 0; i < SL_COUNT_OF(rows); i++)
        assert_reply(call(self, "mutateRowTs", "1:'t' 2:'%s' 3:[{2:'f:a'} {2:'g:a'}] 4:%zuL", rows[i], i),
                     "");
}

static int open_scanner(client *self, const char *method, const char *fields)
{
    const char *reply = call(self, method, "%s", fields);
    assert_shape(reply, "0:", "", "");
    return (int)strtol(reply + 2, NULL, 10);
}

/* Each result's row, followed by a space. */
static void check_rows(client *self, const char *method, const char *fields, const char *expected)
{
    int id = open_scanner(self, method, fields);
    sl_buffer rows = {.memory = &sl_system_allocator};
    sl_buffer_printf(&rows, "%s", "");
    for (const char *reply; strcmp(reply = call(self, "scannerGet", "1:%d", id), "0:[]") != 0;) {
        assert_shape(reply, "0:[{1:'", "' 2:<", ">}]");
        const char *row = reply + strlen("0:[{1:'");
        sl_buffer_printf(&rows, "%.*s ", (int)(strstr(row, "' 2:<") - row), row);
    }
    assert_string_equal((const char *)rows.data, expected);
    assert_reply(call(self, "scannerClose", "1:%d", id), "");
    sl_buffer_free(&rows);
}

static void each_way_of_opening_selects_its_rows(void **state)
{
    put_rows(*state);
    check_rows(*state, "scannerOpen", "1:'t' 2:'b' 3:['f']", "b b' c ");
    check_rows(*state, "scannerOpenTs", "1:'t' 2:'' 4:2L", "a b ");
    check_rows(*state, "scannerOpenWithStop", "1:'t' 2:'b' 3:'c'", "b b' ");
    check_rows(*state, "scannerOpenWithStop", "1:'t' 2:'b' 3:'b'", "b ");
    check_rows(*state, "scannerOpenWithScan", "1:'t' 2:{1:'b' 2:'b' 9:T}", "b ");
    check_rows(*state, "scannerOpenWithStopTs", "1:'t' 2:'b' 3:'c' 4:['g:a'] 5:2L", "b ");
    check_rows(*state, "scannerOpenWithPrefix", "1:'t' 2:'b'", "b b' ");
    check_rows(*state, "scannerOpenWithPrefix", "1:'t' 2:'b\\x27'", "b' ");
    check_rows(*state, "scannerOpenWithScan", "1:'t' 2:{}", "a b b' c ");
    check_rows(*state, "scannerOpenWithScan", "1:'t' 2:{2:'a' 3:3L 9:T}", "b' b ");
    check_rows(*state, "scannerOpenWithScan", "1:'t' 2:{1:'c' 7:1}", "c c ");
    check_rows(*state, "scannerOpenWithScan", "1:'t' 2:{6:'PageFilter(2)' 7:0}", "a b ");
}

static void sorted_columns_replace_the_map_and_show_a_raw_scan_whole(void **state)
{
    assert_reply(call(*state, "mutateRowTs", "1:'t' 2:'r' 3:[{2:'f:' 3:'v'}] 4:1L"), "");
    assert_reply(call(*state, "deleteAllTs", "1:'t' 2:'r' 3:'f' 4:2L"), "");
    assert_reply(call(*state, "scannerOpenWithScan", "1:'t' 2:{8:T} 3:<'_raw_' '\\xFF'>"), "0:0");
    assert_reply(call(*state, "scannerGet", "1:0"),
                 "0:[{1:'r' 3:[{1:'f:' 2:{1:'' 2:2L}} {1:'f:' 2:{1:'v' 2:1L}}]}]");
    assert_reply(call(*state, "scannerOpenWithScan", "1:'t' 2:{} 3:<'_raw_' '\\xFF'>"), "0:1");
    assert_reply(call(*state, "scannerGet", "1:1"), "0:[{1:'r' 2:<'f:' {1:'v' 2:1L}>}]");
    assert_io_error(call(*state, "scannerOpenWithScan", "1:'t' 2:{} 3:<'_raw_' 'yes'>"), "one byte");
}

static void a_bad_filter_carries_the_message_of_the_parser(void **state)
{
    for (int i = 0; i < DIALECTS; i++)
        assert_io_error(call(*state, "scannerOpenWithScan", "1:'t' 2:{6:'Nope()'}"),
                        "Filter Name Nope not supported");
    assert_io_error(call(*state, "scannerOpenWithScan", "1:'t' 2:{6:''}"), "Incorrect Filter String");
    assert_internal_error(call(*state, "scannerOpenWithScan", "1:'t' 2:{3:-1L}"), "scannerOpenWithScan");
    assert_reply(call(*state, "scannerOpenWithScan", "1:'t' 2:{}"), "0:0");
}

static void what_only_the_server_refuses_fails_the_first_fetch(void **state)
{
    assert_reply(call(*state, "scannerOpen", "1:'u' 2:''"), "0:0");
    assert_io_error(call(*state, "scannerGet", "1:0"), "TableNotFoundException");
    assert_reply(call(*state, "scannerOpenWithScan", "1:'t' 2:{6:'PageFilter(1)' 7:2}"), "0:1");
    assert_io_error(call(*state, "scannerGet", "1:1"), "IncompatibleFilterException");
    assert_reply(call(*state, "scannerClose", "1:1"), "");
}

static void an_id_is_valid_until_it_is_closed(void **state)
{
    assert_reply(call(*state, "scannerOpen", "1:'t' 2:''"), "0:0");
    assert_internal_error(call(*state, "scannerGetList", "1:0 2:-1"), "nbRows");
    assert_reply(call(*state, "scannerGetList", "1:0 2:2147483647"), "0:[]");
    assert_reply(call(*state, "scannerGetList", "1:0 2:1"), "0:[]");
    assert_reply(call(*state, "scannerClose", "1:0"), "");
    assert_reply(call(*state, "scannerClose", "1:0"), INVALID_ID);
    assert_reply(call(*state, "scannerGet", "1:0"), INVALID_ID);
}

static void a_scanner_outlasts_its_lease_but_lapses_after_two(void **state)
{
    client *self = *state;
    put_rows(self);
    assert_reply(call(self, "scannerOpenWithScan", "1:'t' 2:{5:1}"), "0:0");
    assert_reply(call(self, "scannerOpenWithScan", "1:'t' 2:{5:1}"), "0:1");
    assert_contains(call(self, "scannerGet", "1:0"), "{1:'a' ");
    self->wall_clock += 119999;
    assert_contains(call(self, "scannerGet", "1:0"), "{1:'b' ");
    self->wall_clock += 1;
    assert_reply(call(self, "scannerGet", "1:1"), INVALID_ID);
    assert_contains(call(self, "scannerGet", "1:0"), "{1:'b'' ");
}

static void a_slow_fetch_is_not_idleness(void **state)
{
    put_rows(*state);
    run_step(
        *state,
        "{\"op\":\"fault\",\"table\":\"t\",\"kind\":\"slow_scan\",\"ms_per_cell\":20000,\"always\":true}");
    assert_reply(call(*state, "scannerOpen", "1:'t' 2:''"), "0:0");
    assert_contains(call(*state, "scannerGetList", "1:0 2:9"), "{1:'c' ");
    assert_reply(call(*state, "scannerClose", "1:0"), "");
}

static void past_the_limit_the_longest_idle_scanner_lapses(void **state)
{
    for (int id = 0; id < SL_THRIFT_MAX_SCANNERS; id++)
        assert_int_equal(open_scanner(*state, "scannerOpen", "1:'t' 2:''"), id);
    assert_reply(call(*state, "scannerGet", "1:0"), "0:[]");
    open_scanner(*state, "scannerOpen", "1:'t' 2:''");
    assert_reply(call(*state, "scannerGet", "1:0"), "0:[]");
    assert_reply(call(*state, "scannerGet", "1:1"), INVALID_ID);
    assert_reply(call(*state, "scannerGet", "1:2"), "0:[]");
}

static void a_fetch_that_runs_out_of_memory_says_so(void **state)
{
    client *self = *state;
    put_rows(self);
    bool fired = true;
    for (long failing = 1; fired; failing++) {
        int id = open_scanner(self, "scannerOpen", "1:'t' 2:''");
        faulty_env_arm(&self->faulty, failing, 0);
        const char *reply = call(self, "scannerGetList", "1:%d 2:9", id);
        fired = self->faulty.fired;
        if (!fired || *reply == '0')
            assert_shape(reply, "0:[{1:'a' ", "{1:'c' ", "]");
        else if (strcmp(reply, "closed") != 0)
            assert_io_error(reply, "memory");
        faulty_env_arm(&self->faulty, 0, 0);
    }
}

/* Two regions of small blocks, partly flushed. */
static void a_scan_is_listed_under_the_peer_that_opened_it(void **state)
{
    client *self = *state;
    put_rows(self);
    check_rows(self, "scannerOpen", "1:'t' 2:'c'", "c ");
    char *answer;
    sl_error err;
    assert_ok(sl_step(self->server, "{\"op\": \"scans\"}", &answer, &err));
    assert_non_null(strstr(answer, "\"127.0.0.1:50312\""));
    free(answer);
}

static client *open_loaded(void)
{
    void *state;
    client_open(&state);
    run_step(state, "{\"op\":\"create\",\"table\":\"u\",\"families\":[{\"NAME\":\"f\",\"BLOCKSIZE\":1024}],"
                    "\"splits\":[\"r00000150\"]}");
    run_step(state, "{\"op\":\"load\",\"table\":\"u\",\"prefix\":\"r\",\"rows\":300,\"columns\":[\"f:a\",\"f:"
                    "b\"],\"value_bytes\":20}");
    run_step(state, "{\"op\":\"flush\",\"table\":\"u\"}");
    assert_reply(call(state, "deleteAllRow", "1:'u' 2:'r00000111'"), "");
    return state;
}

/* As the door's reply would show them. */
static sl_buffer scan_through_c(client *self, bool cache_blocks)
{
    sl_error err;
    sl_scan *scan = sl_scan_new();
    sl_scan_set_start(scan, sl_text("r00000100"), true);
    sl_scan_set_stop(scan, sl_text("r00000250"), false);
    sl_scan_set_filter(scan, sl_text("ColumnPaginationFilter(1, 1)"));
    sl_scan_set_caching(scan, 40);
    sl_scan_set_cache_blocks(scan, cache_blocks);
    sl_scanner *scanner;
    assert_ok(sl_scanner_open(self->server, "u", scan, &scanner, &err));
    sl_buffer text = {.memory = &sl_system_allocator};
    sl_buffer_printf(&text, "0:[");
    const sl_result *result;
    for (const char *gap = ""; sl_scanner_next(scanner, &result, &err) == SL_OK; gap = " ") {
        const sl_cell *cell = sl_result_cell(result, 0);
        sl_buffer_printf(&text, "%s{1:'%s' 2:<'f:%s' {1:'%s' 2:%lldL}>}", gap,
                         sl_show(sl_cell_row(cell)).text, sl_show(sl_cell_qualifier(cell)).text,
                         sl_show(sl_cell_value(cell)).text, (long long)sl_cell_timestamp(cell));
    }
    sl_buffer_printf(&text, "]");
    sl_scanner_close(scanner);
    sl_scan_free(scan);
    return text;
}

static void a_scan_has_the_results_and_counters_of_the_c_api(void **state)
{
    (void)state;
    client *direct = open_loaded(), *thrift = open_loaded();
    for (int id = 0; id < 3; id++) {
        sl_buffer expected = scan_through_c(direct, id > 0);
        call(thrift, "scannerOpenWithScan",
             "1:'u' 2:{1:'r00000100' 2:'r00000250' 5:40 6:'ColumnPaginationFilter(1, 1)' %s}",
             id > 0 ? "" : "10:F");
        assert_reply(call(thrift, "scannerGetList", "1:%d 2:1000", id), (const char *)expected.data);
        assert_reply(call(thrift, "scannerClose", "1:%d", id), "");
        for (sl_counter counter = 0; sl_counter_name(counter); counter++)
            assert_int_equal(sl_server_counter(thrift->server, SL_ALL_TRAFFIC, counter),
                             sl_server_counter(direct->server, SL_ALL_TRAFFIC, counter));
        sl_buffer_free(&expected);
    }
    assert_int_equal(sl_server_counter(thrift->server, SL_SCANS, SL_RESULTS), 3 * 149);
    assert_true(sl_server_counter(thrift->server, SL_SCANS, SL_HITS) > 0);
    client_close((void **)&direct);
    client_close((void **)&thrift);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        client_test(each_way_of_opening_selects_its_rows),
        client_test(sorted_columns_replace_the_map_and_show_a_raw_scan_whole),
        client_test(a_bad_filter_carries_the_message_of_the_parser),
        client_test(what_only_the_server_refuses_fails_the_first_fetch),
        client_test(an_id_is_valid_until_it_is_closed),
        client_test(a_scanner_outlasts_its_lease_but_lapses_after_two),
        client_test(a_slow_fetch_is_not_idleness),
        client_test(past_the_limit_the_longest_idle_scanner_lapses),
        client_test(a_fetch_that_runs_out_of_memory_says_so),
        client_test(a_scan_is_listed_under_the_peer_that_opened_it),
        cmocka_unit_test(a_scan_has_the_results_and_counters_of_the_c_api),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
