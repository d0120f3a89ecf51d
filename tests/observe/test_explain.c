/* What an explained scan says of itself. */
#include <stdlib.h>

#include "tests/observe/random_scans.h"

enum {
    TABLES = 60,
    SCANS_PER_TABLE = 15,
};

static void assert_json(const json_t *got, const char *expected)
{
    json_t *wanted = parse_json(expected);
    if (!json_equal(got, wanted))
        fail_msg("expected %s, got %s", expected, json_dumps(got, JSON_COMPACT));
    json_decref(wanted);
}

static int64_t sum_of(const json_t *list, const char *key)
{
    int64_t sum = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        sum += number_at(json_array_get(list, i), key);
    return sum;
}

static void assert_adds_up(const json_t *explain, const json_t *counters)
{
    static const struct {
        const char *counter, *total, *of_call;
    } figures[] = {{"ROWS_SCANNED", "rows.scanned", "rows_scanned"},
                   {"ROWS_FILTERED", "rows.filtered", NULL},
                   {"BYTES_IN_RESULTS", "bytes.sent", "bytes_sent"},
                   {"BYTES_READ_FROM_FS", "bytes.from_files", NULL},
                   {"BYTES_READ_FROM_BLOCK_CACHE", "bytes.from_cache", NULL},
                   {"BYTES_READ_FROM_MEMSTORE", "bytes.from_memstore", NULL},
                   {"BLOCK_READ_OPS_COUNT", "blocks.read", "blocks_read"},
                   {"hits", "blocks.hits", "hits"},
                   {"misses", "blocks.misses", "misses"},
                   {"evicted", "blocks.evicted", NULL},
                   {"results", NULL, "results"}};
    const json_t *calls = find(explain, "calls");
    for (size_t i = 0; i < SL_COUNT_OF(figures); i++) {
        int64_t counted = number_at(counters, figures[i].counter);
        if (figures[i].total)
            assert_int_equal(number_at(explain, figures[i].total), counted);
        if (figures[i].of_call)
            assert_int_equal(sum_of(calls, figures[i].of_call), counted);
    }
    int64_t merged = sum_of(calls, "calls");
    assert_int_equal((int64_t)json_array_size(calls) + (merged > 0 ? merged - 1 : 0),
                     number_at(counters, "RPC_CALLS"));
    assert_int_equal(sum_of(calls, "bytes_read"), number_at(explain, "bytes.read"));
}

static void assert_returns_what_it_says(const json_t *answer)
{
    int64_t rows = 0, cells = 0;
    const json_t *result, *previous = NULL;
    size_t i;
    json_array_foreach (find(answer, "results"), i, result) {
        if (find(result, "cursor"))
            continue;
        cells += (int64_t)json_array_size(find(result, "cells"));
        rows += !json_equal(previous, find(result, "row"));
        previous = find(result, "row");
    }
    assert_int_equal(number_at(answer, "explain.cells.returned"), cells);
    assert_int_equal(number_at(answer, "explain.rows.returned"), rows);
}

#define SCAN_COUNTERS "{'op':'counters','table':'t','reset':true}"

static void explaining_changes_nothing_and_adds_up_with_the_counters(void **state)
{
    (void)state;
    for (uint64_t table = 1; table <= TABLES; table++) {
        sl_server *plain = open_random_table(table), *explained = open_random_table(table);
        uint64_t random = table;
        bool shaken = table % 3 == 0;
        for (int i = 0; shaken && i < 2; i++)
            run_step(i ? plain : explained, "{'op':'shake','seed':%d}", (int)table);
        for (int i = 0; i < SCANS_PER_TABLE; i++) {
            json_t *step = random_scan(&random), *expected = answer_to(plain, step);
            json_object_set(step, "explain", json_true());
            json_t *got = answer_to(explained, step);
            json_t *counted = ask(explained, SCAN_COUNTERS), *counted_plain = ask(plain, SCAN_COUNTERS);
            assert_true(json_equal(counted, counted_plain));
            if (!find(got, "error")) {
                assert_adds_up(find(got, "explain"), find(counted, "counters.scans"));
                /* Otherwise the client may drop some of what it is sent. */
                if (!shaken && !find(step, "limit") && !find(step, "columns"))
                    assert_returns_what_it_says(got);
                assert_int_equal(json_object_del(got, "explain") | json_object_del(got, "text") |
                                     json_object_del(got, "warnings"),
                                 0);
            }
            assert_true(json_equal(got, expected));
            json_decref(json_pack("[ooooo]", step, expected, got, counted, counted_plain));
        }
        sl_server_close(plain);
        sl_server_close(explained);
    }
}

static void assert_explains(sl_server *server, const char *fields, const char *path, const char *expected)
{
    json_t *answer =
        ask(server, "{'op':'scan','table':'t','start':'a','stop':'d','explain':true,%s}", fields);
    assert_json(find(find(answer, "explain"), path), expected);
    json_decref(answer);
}

/* With spaces between, the value of this key in each member of the list. */
static void assert_each(sl_server *server, const char *fields, const char *list, const char *key,
                        const char *expected)
{
    json_t *answer = ask(server, "{'op':'scan','table':'t','explain':true,%s}", fields), *member;
    sl_buffer got = new_text();
    size_t i;
    json_array_foreach (find(find(answer, "explain"), list), i, member) {
        const char *value = json_string_value(find(member, key));
        sl_buffer_printf(&got, "%s%s", i > 0 ? " " : "", value ? value : "-");
    }
    assert_string_equal(text_of(&got), expected);
    sl_buffer_free(&got);
    json_decref(answer);
}

#define assert_endings(server, fields, expected) assert_each(server, fields, "calls", "ended", expected)

static void each_call_says_why_it_ended_and_which_rows_it_sent(void **state)
{
    sl_server *server = *state;
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f'}],'splits':['d']}");
    for (int row = 'a'; row <= 'e'; row++)
        run_step(server, "{'op':'put','table':'t','row':'%c','cells':[['f:p',1,'x'],['f:q',1,'y']]}", row);
    assert_endings(server, "'caching':2", "caching region_end region_end");
    assert_each(server, "'caching':2", "calls", "first_row", "a c d");
    assert_each(server, "'caching':2", "calls", "last_row", "b c e");
    assert_each(server, "'caching':2", "calls", "next_row", "c - -");
    assert_each(server, "'caching':2,'reversed':true", "calls", "region", "d  ");
    assert_endings(server, "'caching':1,'batch':1,'stop':'b'", "batch caching stop_row");
    assert_endings(server, "'max_result_size':1,'stop':'b'", "size size stop_row");
    assert_endings(server, "'limit':4", "region_end limit");
    assert_endings(server, "'filter':['PageFilter',1]", "filter filter");
    run_step(server, "{'op':'fault','table':'t','kind':'lease_lapsed','call':2}");
    assert_each(server, "'caching':2", "calls", "error", "- UnknownScannerException - -");
    run_step(server, "{'op':'fault','table':'t','kind':'slow_scan','ms_per_cell':15000}");
    assert_endings(server, "'stop':'c'", "time stop_row");

    run_step(server, "{'op':'open','table':'t','scanner':'s','caching':1,'explain':true}");
    run_step(server, "{'op':'next','scanner':'s','n':1}");
    json_t *closed = ask(server, "{'op':'close','scanner':'s'}");
    assert_string_equal(json_string_value(find(closed, "explain.calls.1.ended")), "close");
    json_decref(closed);
}

static void a_pause_to_switch_to_streaming_is_not_called_time(void **state)
{
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f','BLOCKSIZE':1000}]}");
    run_step(*state, "{'op':'load','table':'t','prefix':'r','rows':100,'columns':['f:q'],'value_bytes':100}");
    run_step(*state, "{'op':'flush','table':'t'}");
    assert_endings(*state, "'quiet':true", "streaming region_end");
    assert_endings(*state, "'read_type':'PREAD'", "region_end");
}

static void files_are_skipped_by_time_range_expiry_key_range_and_bloom(void **state)
{
    sl_server *server = *state;
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f','TTL':1}]}");
    static const struct {
        const char *low, *high;
        int time;
    } files[] = {{"a", "z", 9000}, {"a", "z", 100}, {"x", "z", 5000}, {"a", "z", 5000}, {"a", "m", 5000}};
    for (size_t i = 0; i < SL_COUNT_OF(files); i++) {
        for (int end = 0; end < 2; end++)
            run_step(server, "{'op':'put','table':'t','row':'%s','cells':[['f:q',%d,'v']]}",
                     end ? files[i].high : files[i].low, files[i].time);
        run_step(server, "{'op':'flush','table':'t'}");
    }
    run_step(server, "{'op':'clock','set':5500}");
    const char *one_row = "'start':'m','stop':'m','stop_inclusive':true,'time_range':[0,6000]";
    assert_each(server, one_row, "files", "skipped", "time_range expired key_range bloom -");
    assert_each(server, one_row, "files", "family", "f f f f f");
    json_t *answer = ask(server, "{'op':'scan','table':'t','explain':true,%s}", one_row);
    assert_contains(json_string_value(find(answer, "text")),
                    "1 used, 4 skipped: time range 1, expired 1, key range 1, bloom 1\n");
    json_decref(answer);
    /* The second scanner starts beyond the last file, which the first one used. */
    run_step(server, "{'op':'fault','table':'t','kind':'lease_lapsed','call':3}");
    assert_each(server, "'caching':1", "files", "skipped", "- expired - - -");
}

/* HBase steps only if a seek has told it where the next block begins, so there are rows before and after. */
static void skipped_cells_are_counted_by_reason(void **state)
{
    sl_server *server = *state;
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f','VERSIONS':5,'BLOCKSIZE':2000,'KEEP_"
                     "DELETED_CELLS':true}]}");
    run_step(server, "{'op':'put','table':'t','row':'a','cells':[['f:p',3,'x'],['f:p',2,'x'],['f:p',1,'x'],['"
                     "f:q',3,'y'],['f:r',3,'x']]}");
    run_step(server,
             "{'op':'put','table':'t','row':'b','cells':[['f:p',3,'x'],['f:p',2,'x'],['f:q',3,'x']]}");
    run_step(server, "{'op':'delete','table':'t','row':'b','marks':[['f:p',5,'DeleteColumn']]}");
    run_step(server, "{'op':'put','table':'t','row':'c','cells':[['f:q',900,'x']],'ttl':200}");
    run_step(server, "{'op':'put','table':'t','row':'0','cells':[['f:q',1,'x']]}");
    run_step(server, "{'op':'load','table':'t','prefix':'d','rows':2,'columns':['f:q'],'value_bytes':2000}");
    run_step(server, "{'op':'flush','table':'t'}");
    run_step(server, "{'op':'clock','set':2000}");
#define ALWAYS "'delete_markers':1,'deleted':2,'expired':1"
    assert_explains(server, "'versions':1", "cells",
                    "{'read':10,'returned':4,'seeks':0,'skipped':{'versions':2," ALWAYS "}}");
    assert_explains(server, "'versions':5,'family_offset':1", "cells.skipped",
                    "{'family_offset':2," ALWAYS "}");
    assert_explains(server, "'versions':5,'time_range':[2,6]", "cells.skipped",
                    "{'time_range':1," ALWAYS "}");
    assert_explains(server, "'versions':5,'filter':['ValueFilter','=','binary:y']", "cells.skipped",
                    "{'filter':5," ALWAYS "}");
    assert_explains(server, "'versions':5,'filter':['SKIP',['ValueFilter','=','binary:x']]", "cells.skipped",
                    "{'filter':5," ALWAYS "}");
    assert_explains(server, "'versions':5,'filter':['RowFilter','!=','binary:a']", "cells.skipped",
                    "{'filter':5," ALWAYS "}");
    /* The scan starts with a seek to its column, which jumps a:p. */
    assert_explains(server, "'columns':['f:q']", "cells.skipped", "{'columns':1," ALWAYS "}");
}

static void the_rest_of_a_dropped_row_is_counted_cell_by_cell(void **state)
{
    sl_server *server = *state;
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f','BLOCKSIZE':9000}]}");
    for (int file = 0; file < 2; file++) {
        run_step(server, "{'op':'put','table':'t','row':'0','cells':[['f:a',1,'x']]}");
        run_step(server, "{'op':'load','table':'t','prefix':'r','rows':%d,'columns':[%s],'value_bytes':1}",
                 file == 0 ? 10 : 3, file == 0 ? "'f:a','f:b','f:c','f:e','f:g','f:h'" : "'f:d','f:f'");
        run_step(server,
                 "{'op':'load','table':'t','prefix':'z','rows':2,'columns':['f:a'],'value_bytes':9000}");
        run_step(server, "{'op':'flush','table':'t'}");
    }
    /* Ten rows lose five cells each, and three of them two more from the other file. */
    assert_explains(server, "'start':'r','stop':'s','filter':'FirstKeyOnlyFilter()'", "cells",
                    "{'read':66,'returned':10,'seeks':0,'skipped':{'filter':56}}");
}

static void load_rows_before_a_further_block(sl_server *server, const char *columns)
{
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f','BLOCKSIZE':9000}]}");
    run_step(server, "{'op':'put','table':'t','row':'0','cells':[['f:a',1,'x']]}");
    run_step(server, "{'op':'load','table':'t','prefix':'b','rows':10,'columns':[%s],'value_bytes':1}",
             columns);
    run_step(server, "{'op':'load','table':'t','prefix':'z','rows':2,'columns':['f:a'],'value_bytes':9000}");
}

static void a_dropped_row_is_left_by_a_seek_at_a_cell_in_the_memstore(void **state)
{
    sl_server *server = *state;
    load_rows_before_a_further_block(server, "'f:a','f:b','f:c','f:e','f:g','f:h'");
    run_step(server, "{'op':'flush','table':'t'}");
    run_step(server, "{'op':'load','table':'t','prefix':'b','rows':3,'columns':['f:d'],'value_bytes':1}");
    /* Seven rows of six cells, and three rows of the three cells before the seek. */
    assert_explains(server, "'filter':'FirstKeyOnlyFilter()'", "cells",
                    "{'read':51,'returned':10,'seeks':3,'skipped':{'filter':41}}");
}

static void cells_of_a_dropped_row_that_are_too_new_are_not_counted(void **state)
{
    sl_server *server = *state;
    load_rows_before_a_further_block(server, "'f:a','f:b','f:c'");
    sl_scan *scan = sl_scan_new();
    sl_scan_set_start(scan, sl_text("a"), true);
    sl_scan_set_stop(scan, sl_text("d"), false);
    sl_scan_set_caching(scan, 1);
    sl_scan_set_filter(scan, sl_text("FirstKeyOnlyFilter()"));
    sl_scan_set_explain(scan, true);
    sl_error err;
    sl_scanner *scanner;
    const sl_result *result;
    assert_ok(sl_scanner_open(server, "t", scan, &scanner, &err));
    assert_ok(sl_scanner_next(scanner, &result, &err));
    run_step(server, "{'op':'load','table':'t','prefix':'b','rows':10,'columns':['f:d'],'value_bytes':1}");
    run_step(server, "{'op':'flush','table':'t'}");
    while (sl_scanner_next(scanner, &result, &err) == SL_OK)
        continue;
    char *json;
    assert_ok(sl_scanner_explain(scanner, &json, NULL, &err));
    /* Two cells of the first row, which a seek leaves in the memstore, and nine rows of three. */
    assert_contains(json, "\"read\":29,");
    free(json);
    sl_scanner_close(scanner);
    sl_scan_free(scan);
}

static void a_long_list_of_calls_is_bounded_and_still_adds_up(void **state)
{
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    run_step(*state, "{'op':'load','table':'t','prefix':'r','rows':1500,'columns':['f:q'],'value_bytes':1}");
    json_t *answer = ask(*state, "{'op':'scan','table':'t','caching':1,'quiet':true,'explain':true}");
    json_t *counted = ask(*state, SCAN_COUNTERS);
    assert_adds_up(find(answer, "explain"), find(counted, "counters.scans"));
    assert_int_equal(json_array_size(find(answer, "explain.calls")), 1000);
    assert_int_equal(number_at(answer, "explain.calls.999.rows_returned"), 501);
    assert_string_equal(json_string_value(find(answer, "explain.calls.999.last_row")), "r00001499");
    assert_contains(json_string_value(find(answer, "text")), "(980 more calls)");
    json_decref(answer);
    json_decref(counted);
}

static void a_scanner_explains_itself_from_c_also_after_its_server(void **state)
{
    (void)state;
    sl_error err;
    sl_server *server = open_random_table(2);
    sl_scan *scan = sl_scan_new();
    sl_scanner *plain, *explained;
    assert_ok(sl_scanner_open(server, "t", scan, &plain, &err));
    sl_scan_set_explain(scan, true);
    assert_ok(sl_scanner_open(server, "t", scan, &explained, &err));
    char *json, *text;
    assert_refused(sl_scanner_explain(plain, &json, &text, &err), SL_ILLEGAL_STATE, "sl_scan_set_explain");
    assert_true(!json && !text);
    assert_refused(sl_scanner_explain(NULL, &json, NULL, &err), SL_ILLEGAL_ARGUMENT, "NULL");
    assert_ok(sl_scanner_explain(explained, NULL, &text, &err));
    assert_contains(text, "Rows    0 scanned");
    free(text);

    const sl_result *result;
    assert_ok(sl_scanner_next(explained, &result, &err));
    sl_server_close(server);
    assert_ok(sl_scanner_explain(explained, &json, &text, &err));
    json_t *parsed = json_loads(json, 0, NULL);
    assert_int_equal(number_at(parsed, "explain.bytes.sent"),
                     sl_scanner_counter(explained, SL_BYTES_IN_RESULTS));
    assert_string_equal(json_string_value(find(parsed, "text")), text);
    json_decref(parsed);
    free(json);
    free(text);
    sl_scanner_close(plain);
    sl_scanner_close(explained);
    sl_scan_free(scan);
}

static void load_half_flushed(sl_server *server, int rows)
{
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    for (int half = 0; half < 2; half++) {
        run_step(server,
                 "{'op':'load','table':'t','prefix':'r','rows':%d,'from':%d,'columns':['f:p','f:q'],"
                 "'value_bytes':1}",
                 rows / 2, half * rows / 2);
        if (half == 0)
            run_step(server, "{'op':'flush','table':'t'}");
    }
}

static void running_out_of_memory_is_reported_and_leaks_nothing(void **state)
{
    (void)state;
    for (int seed = 2; seed <= 4; seed += 2) {
        sl_words shake = sl_say("{'op':'shake','seed':%d}", seed);
        const char *steps[] = {shake.text,
                               "{'op':'scan','table':'t','explain':true,'allow_partial':true,'id':'x'}",
                               "{'op':'scan','table':'t','filter':['PageFilter',9]}", "{'op':'scans'}"};
        fail_each_allocation(load_half_flushed, 6, steps, SL_COUNT_OF(steps));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(explaining_changes_nothing_and_adds_up_with_the_counters),
        server_test(each_call_says_why_it_ended_and_which_rows_it_sent),
        server_test(a_pause_to_switch_to_streaming_is_not_called_time),
        server_test(files_are_skipped_by_time_range_expiry_key_range_and_bloom),
        server_test(skipped_cells_are_counted_by_reason),
        server_test(the_rest_of_a_dropped_row_is_counted_cell_by_cell),
        server_test(a_dropped_row_is_left_by_a_seek_at_a_cell_in_the_memstore),
        server_test(cells_of_a_dropped_row_that_are_too_new_are_not_counted),
        server_test(a_long_list_of_calls_is_bounded_and_still_adds_up),
        cmocka_unit_test(a_scanner_explains_itself_from_c_also_after_its_server),
        cmocka_unit_test(running_out_of_memory_is_reported_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
