/* Gets and writes. Results and exceptions are those of HBase's gateway. */
#include "tests/doors/thrift/client.h"
#include "tests/support/inside.h"

static void put_versions(client *self)
{
    for (int time = 10; time <= 40; time += 10)
        assert_reply(call(self, "mutateRowTs", "1:'t' 2:'r' 3:[{2:'f:a' 3:'%d'}] 4:%dL", time, time), "");
    assert_reply(call(self, "mutateRowTs", "1:'t' 2:'r' 3:[{2:'f:' 3:'e'} {2:'g:b:c'}] 4:25L"), "");
}

static void cells_come_newest_first_and_before_the_timestamp(void **state)
{
    put_versions(*state);
    assert_reply(call(*state, "get", "1:'t' 2:'r' 3:'f:a'"), "0:[{1:'40' 2:40L}]");
    assert_reply(call(*state, "get", "1:'t' 2:'r' 3:'f:'"), "0:[{1:'e' 2:25L}]");
    assert_reply(call(*state, "get", "1:'t' 2:'r' 3:'f'"), "0:[{1:'e' 2:25L} {1:'40' 2:40L}]");
    assert_reply(call(*state, "getVer", "1:'t' 2:'r' 3:'f:a' 4:2147483647"),
                 "0:[{1:'40' 2:40L} {1:'30' 2:30L} {1:'20' 2:20L}]");
    assert_reply(call(*state, "getVerTs", "1:'t' 2:'r' 3:'f:a' 4:40L 5:1"), "0:[{1:'30' 2:30L}]");
    assert_reply(call(*state, "get", "1:'t' 2:'none' 3:'f'"), "0:[]");
}

#define ROW_G "{1:'r' 2:<'g:b:c' {1:'' 2:25L}>}"
#define ROW_BEFORE_25 "{1:'r' 2:<'f:a' {1:'20' 2:20L}>}"
#define WHOLE_ROW "{1:'r' 2:<'f:' {1:'e' 2:25L} 'f:a' {1:'40' 2:40L} 'g:b:c' {1:'' 2:25L}>}"

static void rows_keep_the_order_of_the_request_and_missing_ones_are_left_out(void **state)
{
    put_versions(*state);
    assert_reply(call(*state, "getRow", "1:'t' 2:'r'"), "0:[" WHOLE_ROW "]");
    assert_reply(call(*state, "getRowTs", "1:'t' 2:'r' 3:25L"), "0:[" ROW_BEFORE_25 "]");
    assert_reply(call(*state, "getRowWithColumns", "1:'t' 2:'r' 3:[]"), "0:[" WHOLE_ROW "]");
    assert_reply(call(*state, "getRowWithColumnsTs", "1:'t' 2:'r' 3:['g:b:c'] 4:26L"), "0:[" ROW_G "]");
    assert_reply(call(*state, "mutateRowTs", "1:'t' 2:'a' 3:[{2:'g:'}] 4:30L"), "");
    assert_reply(call(*state, "getRows", "1:'t' 2:['none' 'r']"), "0:[" WHOLE_ROW "]");
    assert_reply(call(*state, "getRowsTs", "1:'t' 2:['a' 'r'] 3:25L"), "0:[" ROW_BEFORE_25 "]");
    assert_reply(call(*state, "getRowsWithColumns", "1:'t' 2:['r' 'a' 'r'] 3:['g']"),
                 "0:[" ROW_G " {1:'a' 2:<'g:' {1:'' 2:30L}>} " ROW_G "]");
    assert_reply(call(*state, "getRowsWithColumnsTs", "1:'t' 2:['a' 'r'] 3:['g'] 4:30L"), "0:[" ROW_G "]");
}

static void columns_are_mapped_in_the_order_of_signed_bytes(void **state)
{
    assert_reply(call(*state, "mutateRowTs", "1:'t' 2:'r' 3:[{2:'f:a'} {2:'f:\\xFF'} {2:'f:'}] 4:1L"), "");
    assert_reply(call(*state, "getRow", "1:'t' 2:'r'"),
                 "0:[{1:'r' 2:<'f:' {1:'' 2:1L} 'f:\\xFF' {1:'' 2:1L} 'f:a' {1:'' 2:1L}>}]");
}

static void bad_gets_fail_as_on_the_gateway(void **state)
{
    assert_io_error(call(*state, "get", "1:'t' 2:'r' 3:'x:a'"), "NoSuchColumnFamilyException");
    assert_io_error(call(*state, "getVer", "1:'t' 2:'r' 3:'f:a' 4:0"), "versions must be positive");
    assert_io_error(call(*state, "getRows", "1:'u' 2:['a']"), "'org.apache.hadoop.hbase.TableNotFound");
    assert_shape(call(*state, "getRows", "1:'u' 2:['a' 'b']"), "1:{", "RetriesExhaustedWithDetails", "2:T}");
    assert_reply(call(*state, "getRows", "1:'u' 2:[]"), "0:[]");
    assert_internal_error(call(*state, "get", "1:'t' 2:'' 3:'f'"), "Row length is 0");
    assert_internal_error(call(*state, "getRows", "1:'t' 2:['a' '']"), "Row length is 0");
    assert_internal_error(call(*state, "getRowsTs", "1:'t' 2:['a' 'b'] 3:-1L"), "getRowsTs");
    assert_io_error(call(*state, "getRow", "1:'t' 2:'r' 3:<'_raw_' '\\xFF'>"), "_raw_");
}

static void one_row_deletes_first_but_a_batch_deletes_last(void **state)
{
    assert_reply(call(*state, "mutateRow", "1:'t' 2:'r' 3:[{2:'f:a' 3:'kept'} {1:T 2:'f:a'}]"), "");
    assert_contains(call(*state, "get", "1:'t' 2:'r' 3:'f:a'"), "kept");
    assert_reply(
        call(*state, "mutateRows", "1:'t' 2:[{1:'r' 2:[{1:T 2:'f'}]} {1:'r' 2:[{2:'f:a' 3:'lost'}]}]"), "");
    assert_reply(call(*state, "get", "1:'t' 2:'r' 3:'f:a'"), "0:[]");
}

static void a_put_to_a_bare_family_is_dropped_from_a_row_but_fails_a_batch(void **state)
{
    assert_reply(call(*state, "mutateRow", "1:'t' 2:'r' 3:[{2:'f' 3:'v'}]"), "");
    assert_internal_error(call(*state, "mutateRows", "1:'t' 2:[{1:'r' 2:[{2:'f:a'}]} {1:'r' 2:[{2:'f'}]}]"),
                          "family:qualifier");
    assert_reply(call(*state, "getRow", "1:'t' 2:'r'"), "0:[]");
}

static void bad_writes_fail_as_on_the_gateway(void **state)
{
    client *self = *state;
    assert_illegal_argument(call(self, "mutateRow", "1:'t' 2:'' 3:[]"), "Row length is 0");
    assert_illegal_argument(call(self, "mutateRow", "1:'t' 2:'r' 3:[{2:':a'}]"), "Family cannot be null");
    assert_illegal_argument(call(self, "mutateRowTs", "1:'t' 2:'r' 3:[] 4:-1L"), "negative");
    assert_illegal_argument(call(self, "mutateRows", "1:'a b' 2:[]"), "illegal table name");
    assert_internal_error(call(self, "mutateRows", "1:'t' 2:[{1:'' 2:[]}]"), "Row length is 0");
    assert_io_error(call(self, "mutateRow", "1:'t' 2:'r' 3:[{2:'x:a'}]"), "NoSuchColumnFamilyException");
    assert_io_error(call(self, "mutateRow", "1:'t' 2:'r' 3:[{2:'f:a'}] 4:<'_ttl' '1'>"), "_ttl");
    self->endpoint.max_cell_size = self->server->config.client.max_cell_size = 30;
    assert_illegal_argument(call(self, "mutateRows", "1:'t' 2:[{1:'r' 2:[{2:'f:a' 3:'0123456789'}]}]"),
                            "KeyValue size too large");
    assert_reply(call(self, "getRow", "1:'t' 2:'r'"), "0:[]");
}

static void a_batch_that_fails_keeps_its_good_puts_and_skips_its_deletes(void **state)
{
    assert_io_error(call(*state, "mutateRowsTs",
                         "1:'t' 2:[{1:'a' 2:[{2:'x:a'}]} {1:'r' 2:[{2:'f:a'} {1:T 2:'f'}]}] 3:5L"),
                    "RetriesExhaustedWithDetailsException");
    assert_reply(call(*state, "get", "1:'t' 2:'r' 3:'f'"), "0:[{1:'' 2:5L}]");
}

static void a_delete_covers_every_version_up_to_and_including_its_timestamp(void **state)
{
    put_versions(*state);
    assert_reply(call(*state, "deleteAllTs", "1:'t' 2:'r' 3:'f:a' 4:20L"), "");
    assert_reply(call(*state, "getVer", "1:'t' 2:'r' 3:'f:a' 4:9"), "0:[{1:'40' 2:40L} {1:'30' 2:30L}]");
    assert_reply(call(*state, "deleteAll", "1:'t' 2:'r' 3:'f'"), "");
    assert_reply(call(*state, "deleteAllRowTs", "1:'t' 2:'r' 3:24L"), "");
    assert_reply(call(*state, "getRow", "1:'t' 2:'r'"), "0:[" ROW_G "]");
    assert_reply(call(*state, "deleteAllRow", "1:'t' 2:'r'"), "");
    assert_reply(call(*state, "getRow", "1:'t' 2:'r'"), "0:[]");
    assert_internal_error(call(*state, "deleteAllRowTs", "1:'t' 2:'r' 3:-1L"), "negative");
}

static void the_ttl_attribute_expires_a_put(void **state)
{
    client *self = *state;
    assert_reply(call(self, "mutateRow", "1:'t' 2:'r' 3:[{2:'f:a'}] 4:<'_ttl' '%s'>",
                      "\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x64"),
                 "");
    assert_reply(call(self, "get", "1:'t' 2:'r' 3:'f'"), "0:[{1:'' 2:1000000L}]");
    self->wall_clock += 101;
    assert_reply(call(self, "get", "1:'t' 2:'r' 3:'f'"), "0:[]");
}

static void counters_are_eight_bytes_and_start_at_zero(void **state)
{
    assert_reply(call(*state, "atomicIncrement", "1:'t' 2:'r' 3:'f' 4:-3L"), "0:-3L");
    assert_reply(call(*state, "increment", "1:{1:'t' 2:'r' 3:'f:' 4:10L}"), "");
    assert_internal_error(
        call(*state, "incrementRows", "1:[{1:'t' 2:'r' 3:'f:' 4:1L} {1:'t' 2:'r' 3:'f' 4:1L}]"),
        "family:qualifier");
    assert_reply(call(*state, "atomicIncrement", "1:'t' 2:'r' 3:'f:' 4:0L"), "0:8L");
    assert_io_error(call(*state, "atomicIncrement", "1:'t' 2:'' 3:'f:' 4:0L"), "Row length is 0");
    put_versions(*state);
    assert_io_error(call(*state, "atomicIncrement", "1:'t' 2:'r' 3:'f:a' 4:1L"), "2 bytes wide");
}

static void an_append_gives_the_new_cells(void **state)
{
    put_versions(*state);
    assert_shape(call(*state, "append", "1:{1:'t' 2:'r' 3:['f:b' 'f:a'] 4:['x' 'y']}"), "0:[{1:'40y' ",
                 "{1:'x' ", "]");
    assert_internal_error(call(*state, "append", "1:{1:'t' 2:'r' 3:['f:a'] 4:[]}"), "1 columns but 0 values");
    assert_internal_error(call(*state, "append", "1:{1:'t' 2:'r' 3:[] 4:[]}"), "append");
}

static void a_checked_put_without_a_value_wants_an_absent_column(void **state)
{
    assert_reply(call(*state, "checkAndPut", "1:'t' 2:'r' 3:'f:a' 5:'1' 6:{2:'f:a' 3:'0'}"), "0:F");
    assert_reply(call(*state, "checkAndPut", "1:'t' 2:'r' 3:'f:a' 6:{2:'f:a' 3:'1'}"), "0:T");
    assert_reply(call(*state, "checkAndPut", "1:'t' 2:'r' 3:'f:a' 6:{2:'f:a' 3:'2'}"), "0:F");
    assert_reply(call(*state, "checkAndPut", "1:'t' 2:'r' 3:'f:a' 5:'1' 6:{1:T 2:'g:' 3:'put'}"), "0:T");
    assert_contains(call(*state, "get", "1:'t' 2:'r' 3:'g'"), "put");
    assert_internal_error(call(*state, "checkAndPut", "1:'t' 2:'r' 3:'f' 6:{2:'f:a'}"), "family:qualifier");
    assert_illegal_argument(call(*state, "checkAndPut", "1:'t' 2:'' 3:'f:a' 6:{2:'f:a'}"), "Row length is 0");
}

/* The teardown finds any leak. */
static void every_allocation_may_fail(void **state)
{
    static const char *const calls[][2] = {
        {"createTable", "1:'u' 2:[{1:'f'}]"},
        {"getColumnDescriptors", "1:'t'"},
        {"getTableRegions", "1:'t'"},
        {"mutateRow", "1:'t' 2:'r' 3:[{2:'f:a' 3:'v'} {1:T 2:'g'}]"},
        {"mutateRows", "1:'t' 2:[{1:'a' 2:[{2:'f:a'} {1:T 2:'g'}]} {1:'b' 2:[{2:'f:a'}]}]"},
        {"atomicIncrement", "1:'t' 2:'r' 3:'f:n' 4:1L"},
        {"append", "1:{1:'t' 2:'r' 3:['f:a'] 4:['x']}"},
        {"checkAndPut", "1:'t' 2:'r' 3:'f:z' 6:{2:'f:b'}"},
        {"get", "1:'t' 2:'r' 3:'f:a'"},
        {"getRowsWithColumns", "1:'t' 2:['a' 'r'] 3:['f']"},
        {"scannerOpenWithScan", "1:'t' 2:{1:'a' 2:'z' 4:['f:a'] 6:'KeyOnlyFilter()'} 3:<'_raw_' '\\x00'>"},
        {"scannerOpenWithPrefix", "1:'t' 2:'r'"},
        {"deleteAllRow", "1:'t' 2:'r'"},
    };
    client *self = *state;
    for (size_t i = 0; i < SL_COUNT_OF(calls); i++) {
        for (long failing = 1;; failing++) {
            faulty_env_arm(&self->faulty, failing, 0);
            const char *reply = call(self, calls[i][0], "%s", calls[i][1]);
            if (*reply == '\0' || *reply == '0')
                break;
            assert_true(self->faulty.fired);
            if (strcmp(reply, "closed") != 0)
                assert_io_error(reply, "memory");
        }
    }
    faulty_env_arm(&self->faulty, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        client_test(cells_come_newest_first_and_before_the_timestamp),
        client_test(rows_keep_the_order_of_the_request_and_missing_ones_are_left_out),
        client_test(columns_are_mapped_in_the_order_of_signed_bytes),
        client_test(bad_gets_fail_as_on_the_gateway),
        client_test(one_row_deletes_first_but_a_batch_deletes_last),
        client_test(a_put_to_a_bare_family_is_dropped_from_a_row_but_fails_a_batch),
        client_test(bad_writes_fail_as_on_the_gateway),
        client_test(a_batch_that_fails_keeps_its_good_puts_and_skips_its_deletes),
        client_test(a_delete_covers_every_version_up_to_and_including_its_timestamp),
        client_test(the_ttl_attribute_expires_a_put),
        client_test(counters_are_eight_bytes_and_start_at_zero),
        client_test(an_append_gives_the_new_cells),
        client_test(a_checked_put_without_a_value_wants_an_absent_column),
        client_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
