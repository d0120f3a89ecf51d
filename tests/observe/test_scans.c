/* The list of who is scanning. */
#include "src/engine/client/scanner.h"
#include "src/engine/server/scan_call.h"
#include "tests/observe/random_scans.h"
#include "tests/support/inside.h"

/* Rows r00000000 to r00000005, a block each, in two regions. */
static int open_table(void **state)
{
    open_server(state);
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f','BLOCKSIZE':100,'hbase.storescanner."
                     "pread.max.bytes':10000}],'splits':['r00000003']}");
    run_step(*state, "{'op':'load','table':'t','prefix':'r','rows':6,'columns':['f:q'],'value_bytes':80}");
    run_step(*state, "{'op':'flush','table':'t'}");
    return 0;
}

#define table_test(test) cmocka_unit_test_setup_teardown(test, open_table, close_server)

/* Compares the keys that each expected scan has. */
static void assert_scans(sl_server *server, const char *expected)
{
    json_t *answer = ask(server, "{'op':'scans'}"), *wanted = parse_json(expected), *scan, *value;
    assert_int_equal(json_array_size(find(answer, "scans")), json_array_size(wanted));
    size_t i;
    const char *path;
    json_array_foreach (wanted, i, scan) {
        const json_t *got = json_array_get(find(answer, "scans"), i);
        json_object_foreach (scan, path, value) {
            if (json_is_null(value) ? find(got, path) != NULL : !json_equal(find(got, path), value))
                fail_msg("%s differs in %s", path, json_dumps(got, JSON_COMPACT));
        }
    }
    json_decref(answer);
    json_decref(wanted);
}

static void a_scan_over_regions_and_reopenings_is_one_entry(void **state)
{
    run_step(*state, "{'op':'fault','table':'t','kind':'lease_lapsed','call':2}");
    run_step(*state, "{'op':'scan','table':'t','id':'night\\\\x00ly','start':'r','stop':'s','caching':2}");
    assert_scans(
        *state,
        "[{'number':1,'open':false,'client':'local','id':'night\\\\x00ly','table':'t','start':'r','stop':'s',"
        "'stop_inclusive':false,'reversed':false,'started':1000,'blocks_read':6,'big':false,'warnings':[],"
        "'counters.REGIONS_SCANNED':3,'counters.RPC_CALLS':5,'error':null,'explain':null}]");
}

static void a_scan_is_open_until_it_ends_or_is_closed(void **state)
{
    run_step(*state, "{'op':'open','table':'t','scanner':'s','caching':3}");
    assert_scans(*state, "[]");
    run_step(*state, "{'op':'next','scanner':'s','n':3}");
    assert_scans(*state, "[{'open':true,'counters.ROWS_SCANNED':3}]");
    run_step(*state, "{'op':'open','table':'t','scanner':'other','caching':1}");
    run_step(*state, "{'op':'next','scanner':'other','n':1}");
    run_step(*state, "{'op':'next','scanner':'s'}");
    run_step(*state, "{'op':'scans','reset':true}");
    assert_scans(*state, "[{'number':2,'open':true}]");
    run_step(*state, "{'op':'close','scanner':'other'}");
    assert_scans(*state, "[{'open':false,'counters.RPC_CALLS':2}]");
}

static void a_scan_that_was_refused_says_why(void **state)
{
    sl_error err;
    assert_status(try_step(*state, "{'op':'scan','table':'t','columns':['g']}", NULL, &err),
                  SL_NO_SUCH_FAMILY);
    assert_scans(*state, "[{'open':false,'error':'NoSuchColumnFamilyException'}]");
}

static void the_threshold_lasts_and_flags_big_scans(void **state)
{
    sl_error err;
    run_step(*state, "{'op':'scan','table':'t','cache_blocks':false}");
    run_step(*state, "{'op':'scan','table':'t','stop':'r00000003'}");
    assert_answer(*state, "{'op':'scans','threshold':3}", "{'threshold':3}");
    assert_scans(*state, "[{'blocks_read':6,'big':true},{'blocks_read':3,'big':false}]");
    assert_refused(try_step(*state, "{'op':'scans','threshold':-1}", NULL, &err), SL_BAD_STEP, "negative");
    assert_refused(try_step(*state, "{'op':'scans','table':'t','reset':true}", NULL, &err), SL_BAD_STEP,
                   "no table");
    assert_status(try_step(*state, "{'op':'scans','table':'u'}", NULL, &err), SL_TABLE_NOT_FOUND);
    run_step(*state, "{'op':'create','table':'u','families':[{'NAME':'f'}]}");
    assert_answer(*state, "{'op':'scans','table':'u'}", "{'scans':[]}");
    run_step(*state, "{'op':'start'}");
    assert_answer(*state, "{'op':'scans'}", "{'scans':[],'threshold':1000}");
}

static void a_scan_is_charged_with_the_blocks_that_it_evicts(void **state)
{
    run_step(*state, "{'op':'start','config':{'hfile.block.cache.memory.size':20000}}");
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f','BLOCKSIZE':1000}]}");
    run_step(*state,
             "{'op':'load','table':'t','prefix':'r','rows':100,'columns':['f:q'],'value_bytes':1000}");
    run_step(*state, "{'op':'flush','table':'t'}");
    run_step(*state, "{'op':'scan','table':'t'}");
    json_t *answer = ask(*state, "{'op':'scans'}");
    assert_true(number_at(answer, "scans.0.counters.evicted") > 50);
    assert_int_equal(number_at(answer, "scans.0.counters.evicted"),
                     sl_server_counter(*state, SL_ALL_TRAFFIC, SL_EVICTED));
    json_decref(answer);
}

static void the_history_is_bounded_and_keeps_open_scans_and_warnings(void **state)
{
    sl_error err;
    assert_ok(sl_check_no_warnings(*state, &err));
    run_step(*state, "{'op':'open','table':'t','scanner':'s','caching':1}");
    run_step(*state, "{'op':'next','scanner':'s','n':1}");
    for (int i = 0; i < 300; i++)
        run_step(*state, "{'op':'scan','table':'t','filter':%s}", i < 2 ? "['PageFilter',1]" : "null");
    json_t *answer = ask(*state, "{'op':'scans'}"), *warnings = ask(*state, "{'op':'warnings'}");
    assert_int_equal(json_array_size(find(answer, "scans")), 256);
    assert_int_equal(number_at(answer, "forgotten"), 45);
    assert_int_equal(number_at(answer, "scans.0.number"), 1);
    assert_int_equal(number_at(answer, "scans.1.number"), 47);
    assert_int_equal(json_array_size(find(warnings, "warnings")), 1);
    assert_string_equal(json_string_value(find(warnings, "warnings.0.table")), "t");
    assert_refused(sl_check_no_warnings(*state, &err), SL_ILLEGAL_STATE, "PageFilter");
    run_step(*state, "{'op':'warnings','reset':true}");
    assert_answer(*state, "{'op':'warnings'}", "{'warnings':[]}");
    assert_ok(sl_check_no_warnings(*state, &err));
    json_decref(answer);
    json_decref(warnings);
}

static void explaining_every_scan_shows_only_in_the_list(void **state)
{
    run_step(*state, "{'op':'explain','on':true}");
    json_t *answer = ask(*state, "{'op':'scan','table':'t'}");
    assert_null(find(answer, "explain"));
    json_decref(answer);
    run_step(*state, "{'op':'explain','on':false}");
    run_step(*state, "{'op':'scan','table':'t'}");
    assert_scans(*state, "[{'explain.rows.returned':6},{'explain':null,'text':null}]");
}

static void a_door_can_name_the_client_that_it_scans_for(void **state)
{
    sl_error err;
    sl_scan *scan = sl_scan_new();
    sl_scanner *scanner;
    const sl_result *result;
    assert_ok(sl_scanner_open(*state, "t", scan, &scanner, &err));
    assert_ok(sl_scanner_set_client(scanner, "127.0.0.1:9", &err));
    assert_ok(sl_scanner_next(scanner, &result, &err));
    sl_scanner_close(scanner);
    sl_scan_free(scan);
    assert_scans(*state, "[{'client':'127.0.0.1:9'}]");
}

/* What a remote client remembers of its latest scanner. */
typedef struct remote {
    sl_server *server;
    const char *name, *filter;
    uint64_t scanner_id;
    int64_t read_point;
} remote;

static sl_status send_call(remote *client, sl_scan_request request)
{
    sl_scan_reply reply;
    sl_scan_reply_init(&reply, sl_server_memory(client->server));
    request.client = client->name;
    request.call_number = -1;
    sl_status status = scan_call(client->server, "t", &request, &reply, NULL);
    if (status == SL_OK) {
        client->scanner_id = reply.scanner_id;
        client->read_point = reply.read_point;
    }
    sl_scan_reply_destroy(&reply);
    return status;
}

static sl_status open_at(remote *client, const char *row, int32_t results, bool resumes)
{
    const sl_table *table = sl_catalog_table(&client->server->catalog, "t");
    sl_scan *scan = sl_scan_new();
    sl_scan_set_start(scan, sl_text(row), true);
    if (client->filter)
        sl_scan_set_filter(scan, sl_text(client->filter));
    sl_status status =
        send_call(client, (sl_scan_request){.region_start = sl_table_region(table, sl_text(row))->start,
                                            .scan = scan,
                                            .read_point = resumes ? client->read_point : 0,
                                            .results = results});
    sl_scan_free(scan);
    return status;
}

static void a_remote_scan_is_recognised_at_the_next_region_and_after_a_loss(void **state)
{
    remote ada = {.server = *state, .name = "ada@host"}, bob = {.server = *state, .name = "bob@host"};
    assert_status(open_at(&ada, "", 1, false), SL_OK);
    assert_status(open_at(&bob, "", 9, false), SL_OK);
    run_step(*state, "{'op':'expire_scanners'}");
    assert_status(send_call(&ada, (sl_scan_request){.scanner_id = ada.scanner_id, .results = 1}),
                  SL_UNKNOWN_SCANNER);
    assert_scans(*state, "[{'client':'ada@host','open':false,'error':'UnknownScannerException'},{}]");
    assert_status(open_at(&ada, "r00000001", 9, true), SL_OK);
    run_step(*state, "{'op':'fault','table':'t','kind':'server_busy'}");
    assert_status(open_at(&ada, "r00000003", 9, false), SL_CALL_QUEUE_TOO_BIG);
    assert_status(open_at(&ada, "r00000003", 9, false), SL_OK);
    assert_status(open_at(&bob, "r00000003", 1, false), SL_OK);
    assert_scans(
        *state,
        "[{'client':'ada@host','open':false,'error':null,'counters.results':6,'counters.RPC_CALLS':5},"
        "{'client':'bob@host','open':true,'counters.results':4}]");
}

static void a_remote_scan_is_recognised_after_a_loss_without_its_read_point(void **state)
{
    remote ada = {.server = *state, .name = "ada@host"};
    assert_status(open_at(&ada, "r00000001", 1, false), SL_OK);
    run_step(*state, "{'op':'expire_scanners'}");
    assert_status(send_call(&ada, (sl_scan_request){.scanner_id = ada.scanner_id, .results = 1}),
                  SL_UNKNOWN_SCANNER);
    assert_status(open_at(&ada, "r00000000", 1, false), SL_OK);
    assert_status(open_at(&ada, "r00000002", 1, false), SL_OK);
    assert_scans(*state, "[{'counters.results':2},{'start':'r00000000'}]");
}

static void remote_scans_that_run_side_by_side_are_told_apart_by_what_they_ask_for(void **state)
{
    remote all = {.server = *state, .name = "ada@host"}, one = all;
    one.filter = "PrefixFilter('r00000004')";
    assert_status(open_at(&all, "", 9, false), SL_OK);
    assert_status(open_at(&one, "", 9, false), SL_OK);
    assert_status(open_at(&all, "r00000003", 9, false), SL_OK);
    assert_status(open_at(&one, "r00000003", 9, false), SL_OK);
    assert_scans(*state, "[{'counters.results':6},{'counters.results':1}]");
}

static void a_remote_scan_that_is_over_takes_in_no_other(void **state)
{
    remote ada = {.server = *state, .name = "ada@host"};
    assert_status(open_at(&ada, "r00000003", 9, false), SL_OK);
    assert_status(open_at(&ada, "r00000003", 1, false), SL_OK);
    assert_status(open_at(&ada, "r00000003", 1, false), SL_OK);
    assert_status(send_call(&ada, (sl_scan_request){.scanner_id = ada.scanner_id, .close = true}), SL_OK);
    assert_scans(*state, "[{'open':false},{'open':true},{'open':false}]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        table_test(a_scan_over_regions_and_reopenings_is_one_entry),
        table_test(a_scan_is_open_until_it_ends_or_is_closed),
        table_test(a_scan_that_was_refused_says_why),
        table_test(the_threshold_lasts_and_flags_big_scans),
        server_test(a_scan_is_charged_with_the_blocks_that_it_evicts),
        table_test(the_history_is_bounded_and_keeps_open_scans_and_warnings),
        table_test(explaining_every_scan_shows_only_in_the_list),
        table_test(a_door_can_name_the_client_that_it_scans_for),
        table_test(a_remote_scan_is_recognised_at_the_next_region_and_after_a_loss),
        table_test(a_remote_scan_is_recognised_after_a_loss_without_its_read_point),
        table_test(remote_scans_that_run_side_by_side_are_told_apart_by_what_they_ask_for),
        table_test(a_remote_scan_that_is_over_takes_in_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
