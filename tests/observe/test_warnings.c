#include <stdio.h>

#include "src/doors/steps/scan_fields.h"
#include "src/observe/json_text.h"
#include "src/observe/warnings.h"
#include "tests/engine/engine.h"
#include "tests/support/inside.h"

/* The names of the warnings on a scan with these fields, with spaces between. */
static void assert_warnings(sl_server *server, const char *table, const char *fields, const char *expected)
{
    sl_error err;
    json_t *step = parse_json(fields);
    sl_step_run run = {.server = server,
                       .memory = sl_server_memory(server),
                       .fields = step,
                       .arena = {.memory = sl_server_memory(server)},
                       .scratch = {.memory = sl_server_memory(server)}};
    sl_scan *scan = sl_read_scan_fields(&run);
    sl_filter_plan *filter;
    assert_ok(sl_scan_plan_filter(scan, server->filters, &filter, &err));
    json_t *warnings =
        sl_scan_warnings(&run.arena, &server->config, sl_catalog_table(&server->catalog, table), scan, filter,
                         &(sl_cache_load){0});
    assert_non_null(warnings);
    sl_buffer names = new_text();
    for (size_t i = 0; i < json_array_size(warnings); i++)
        sl_buffer_printf(&names, "%s%s", i > 0 ? " " : "",
                         json_string_value(json_object_get(json_array_get(warnings, i), "name")));
    if (strcmp(text_of(&names), expected) != 0)
        fail_msg("%s: expected \"%s\", got \"%s\"", fields, expected, text_of(&names));
    sl_buffer_free(&names);
    json_decref(warnings);
    sl_filter_plan_release(filter);
    sl_scan_free(scan);
    sl_arena_free(&run.arena);
    sl_buffer_free(&run.scratch);
    json_decref(step);
}

static sl_server *with_orders(void **state)
{
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f'},{'NAME':'g'}]}");
    return *state;
}

#define PAID "SingleColumnValueFilter(`f`,`status`,=,`binary:PAID`,true,true)"

static void a_tested_column_must_be_selected(void **state)
{
    sl_server *server = with_orders(state);
    assert_warnings(server, "t", "{'filter':'" PAID "'}", "");
    assert_warnings(server, "t", "{'filter':'" PAID "','columns':['f']}", "");
    assert_warnings(server, "t", "{'filter':'" PAID "','columns':['f:amount','f:status']}", "");
    assert_warnings(server, "t", "{'filter':'" PAID "','columns':['f:amount']}", "column_not_selected");
    assert_warnings(server, "t", "{'filter':'" PAID "','columns':['f:z','f:status','f:y','f:x','f:a']}", "");
    assert_warnings(server, "t", "{'filter':'" PAID "','columns':['f:z','f:statu','f:statuss','f:a']}",
                    "column_not_selected");
    assert_warnings(server, "t", "{'filter':['OR','" PAID "'],'columns':['g']}", "column_not_selected");
    assert_warnings(server, "t", "{'filter':['SingleColumnValueExcludeFilter','x','q','=','binary:a',true]}",
                    "column_not_selected");
    assert_warnings(
        server, "t",
        "{'filter':['SingleColumnValueFilter','f','\\\\x61','=','binary:a',true],'columns':['f:a']}", "");
}

static void a_row_without_the_column_passes_unless_told_otherwise(void **state)
{
    sl_server *server = with_orders(state);
    assert_warnings(server, "t", "{'filter':'SingleColumnValueFilter(`f`,`status`,=,`binary:PAID`)'}",
                    "column_may_be_missing");
    assert_warnings(server, "t", "{'filter':['SingleColumnValueFilter','f','status','=','null:']}", "");
}

static void column_filters_in_an_and_can_shut_each_other_out(void **state)
{
    sl_server *server = with_orders(state);
    assert_warnings(server, "t", "{'filter':'ColumnPrefixFilter(`a`) AND ColumnPrefixFilter(`b`)'}",
                    "anded_column_prefixes");
    assert_warnings(
        server, "t",
        "{'filter':['AND','ColumnPrefixFilter(`a`)',['AND',['MultipleColumnPrefixFilter','b','c']]]}",
        "anded_column_prefixes");
    assert_warnings(server, "t", "{'filter':'ColumnPrefixFilter(`a`) AND ColumnPrefixFilter(`ab`)'}", "");
    assert_warnings(server, "t", "{'filter':'ColumnPrefixFilter(`a`) OR ColumnPrefixFilter(`b`)'}", "");
    assert_warnings(server, "t", "{'filter':'" PAID " AND ColumnPrefixFilter(`amount`)'}", "column_hidden");
    assert_warnings(server, "t", "{'filter':'FirstKeyOnlyFilter() AND " PAID "'}", "column_hidden");
    assert_warnings(server, "t", "{'filter':'" PAID " AND ColumnPrefixFilter(`st`)'}", "");
}

static void other_column_filters_hide_the_tested_column_too(void **state)
{
    static const char *const cases[][2] = {
        {"{'filter':'QualifierFilter(=,`binary:amount`) AND " PAID "'}", "column_hidden"},
        {"{'filter':'" PAID " AND QualifierFilter(=,`binary:amount`)'}", ""},
        {"{'filter':'QualifierFilter(=,`binary:status`) AND " PAID "'}", ""},
        {"{'filter':'QualifierFilter(!=,`binary:amount`) AND " PAID "'}", ""},
        {"{'filter':'" PAID " AND FamilyFilter(=,`binary:g`)'}", "column_hidden"},
        {"{'filter':'" PAID " AND FamilyFilter(=,`binary:f`)'}", ""},
        {"{'filter':'" PAID " AND ColumnRangeFilter(`a`,true,`status`,false)'}", "column_hidden"},
        {"{'filter':'" PAID " AND ColumnRangeFilter(`t`,true,``,false)'}", "column_hidden"},
        {"{'filter':'" PAID " AND ColumnRangeFilter(`status`,true,``,false)'}", ""},
        {"{'filter':'" PAID " AND ColumnRangeFilter(``,true,`status`,true)'}", ""},
        {"{'filter':'" PAID " AND ColumnPaginationFilter(1,0)'}", "column_hidden"},
        {"{'filter':'" PAID " AND FirstKeyOnlyFilter()','columns':['f:amount','f:status']}", "column_hidden"},
        {"{'filter':'" PAID " AND FirstKeyOnlyFilter()','columns':['f:status','f:tax','g']}", ""},
    };
    sl_server *server = with_orders(state);
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++)
        assert_warnings(server, "t", cases[i][0], cases[i][1]);
}

static void a_page_is_counted_in_each_region_and_in_the_lists_order(void **state)
{
    sl_server *server = with_orders(state);
    run_step(server, "{'op':'create','table':'two','families':[{'NAME':'f'}],'splits':['m']}");
    assert_warnings(server, "t", "{'filter':'PageFilter(5)'}", "");
    assert_warnings(server, "two", "{'filter':'PageFilter(5)'}", "page_filter_over_regions");
    assert_warnings(server, "two", "{'filter':'PageFilter(5)','limit':5}", "");
    assert_warnings(server, "two", "{'filter':'PageFilter(5)','stop':'m'}", "");
    assert_warnings(server, "two", "{'filter':'PageFilter(5)','start':'m'}", "");
    assert_warnings(server, "two", "{'filter':'PageFilter(5)','start':'m','reversed':true}",
                    "page_filter_over_regions");
    assert_warnings(server, "t", "{'filter':'PageFilter(5) AND " PAID "'}", "page_filter_first");
    assert_warnings(server, "t", "{'filter':'PageFilter(5) AND (KeyOnlyFilter() OR " PAID ")'}",
                    "page_filter_first");
    assert_warnings(server, "t", "{'filter':'" PAID " AND PageFilter(5)'}", "");
    assert_warnings(server, "t", "{'filter':'PageFilter(5) AND PrefixFilter(`a`)'}", "");
    assert_warnings(server, "t", "{'filter':'PageFilter(5) AND WHILE RowFilter(<,`binary:m`)'}", "");
    assert_warnings(server, "t", "{'filter':'PageFilter(5) AND DependentColumnFilter(`f`,`a`)'}", "");
}

static void bounds_follow_the_direction(void **state)
{
    sl_server *server = with_orders(state);
    assert_warnings(server, "t", "{'start':'a','stop':'c'}", "");
    assert_warnings(server, "t", "{'start':'c','stop':'a','reversed':true}", "");
    assert_warnings(server, "t", "{'start':'c'}", "");
    assert_warnings(server, "t", "{'start':'c','stop':'a'}", "reversed_bounds");
    assert_warnings(server, "t", "{'prefix':'a','reversed':true}", "reversed_bounds");
}

static void a_batch_upsets_a_limit(void **state)
{
    sl_server *server = with_orders(state);
    assert_warnings(server, "t", "{'batch':20}", "");
    assert_warnings(server, "t", "{'limit':200}", "");
    assert_warnings(server, "t", "{'batch':1,'limit':200}", "");
    assert_warnings(server, "t", "{'batch':20,'limit':200}", "batch_with_limit");
}

static void ten_row_keys_in_an_or_are_a_long_list(void **state)
{
    sl_server *server = with_orders(state);
    for (int keys = 9; keys <= 10; keys++) {
        sl_buffer fields = new_text();
        sl_buffer_printf(&fields, "{'filter':['OR'");
        for (int i = 0; i < keys; i++)
            sl_buffer_printf(&fields, ",['RowFilter','=','binary:%d']", i);
        sl_buffer_printf(&fields, "]}");
        assert_warnings(server, "t", text_of(&fields), keys == 10 ? "long_or_of_row_keys" : "");
        sl_buffer_free(&fields);
    }
}

/* Each family holds about 2.1 MB, and the cache 1 MB. */
static void only_what_a_scan_would_cache_is_weighed_against_the_cache(void **state)
{
    sl_server *server = *state;
    run_step(server, "{'op':'start','config':{'hfile.block.cache.memory.size':'1048576'}}");
    run_step(server, "{'op':'create','table':'t','splits':['r00001000'],'families':[{'NAME':'f'},"
                     "{'NAME':'zipped','COMPRESSION':'GZ'},{'NAME':'off','BLOCKCACHE':false}]}");
    run_step(server, "{'op':'load','table':'t','prefix':'r','rows':2000,'columns':['f:a','zipped:a','off:a'],"
                     "'value_bytes':1000,'ts':50}");
    assert_warnings(server, "t", "{}", "");
    run_step(server, "{'op':'flush','table':'t'}");
    static const char too_large[] = "scan_larger_than_cache";
    assert_warnings(server, "t", "{'columns':['f']}", too_large);
    assert_warnings(server, "t", "{'columns':['zipped']}", too_large);
    assert_warnings(server, "t", "{'columns':['f'],'filter':'" PAID "'}", too_large);
    assert_warnings(server, "t", "{'columns':['f'],'start':'r00001500','reversed':true}", too_large);
    assert_warnings(server, "t", "{'columns':['f'],'start':'r00001500'}", "");
    assert_warnings(server, "t", "{'columns':['off']}", "");
    assert_warnings(server, "t", "{'cache_blocks':false}", "");
    assert_warnings(server, "t", "{'limit':10}", "");
    assert_warnings(server, "t", "{'time_range':[0,50]}", "");
    assert_warnings(server, "t", "{'time_range':[51,99]}", "");
    assert_warnings(server, "t", "{'filter':'PrefixFilter(`r0000001`)'}", "");
}

/* Rows of 100 blocks each, beside a small family. */
static void a_scan_that_passes_most_blocks_by_is_not_too_large(void **state)
{
    sl_server *server = *state;
    run_step(server, "{'op':'start','config':{'hfile.block.cache.memory.size':'200000'}}");
    run_step(server,
             "{'op':'create','table':'t','families':[{'NAME':'f'},{'NAME':'wide','BLOCKSIZE':1024}]}");
    for (int column = 0; column < 100; column++) {
        char load[128];
        snprintf(load, sizeof load,
                 "{'op':'load','table':'t','prefix':'r','rows':11,'columns':['wide:%d'],'value_bytes':1000}",
                 column);
        run_step(server, "%s", load);
    }
    run_step(server, "{'op':'flush','table':'t'}");
    assert_warnings(server, "t", "{}", "scan_larger_than_cache");
    assert_warnings(server, "t", "{'filter':'KeyOnlyFilter()'}", "scan_larger_than_cache");
    assert_warnings(server, "t", "{'filter':'FirstKeyOnlyFilter()'}", "");
    assert_warnings(server, "t", "{'columns':['wide:7']}", "");
    assert_warnings(server, "t", "{'filter':'" PAID "'}", "");
}

/* Tables t0, t1... of about 140 bytes a row. */
static void start_with_tables(sl_server *server, const char *config, int tables, int rows)
{
    run_step(server, "{'op':'start','config':{%s}}", config);
    for (int i = 0; i < tables; i++) {
        run_step(server, "{'op':'create','table':'t%d','families':[{'NAME':'f','BLOCKSIZE':1024}]}", i);
        run_step(server,
                 "{'op':'load','table':'t%d','prefix':'r','rows':%d,'columns':['f:q'],'value_bytes':100}", i,
                 rows);
        run_step(server, "{'op':'flush','table':'t%d'}", i);
    }
}

/* Each warning's table and name. It forgets them, and lets a minute pass. `part` is in the last message. */
static void assert_given(sl_server *server, const char *expected, const char *part)
{
    sl_error err;
    json_t *answer, *warning;
    size_t i;
    assert_ok(try_step(server, "{'op':'warnings','reset':true}", &answer, &err));
    sl_buffer names = new_text();
    const char *message = "";
    json_array_foreach (json_object_get(answer, "warnings"), i, warning) {
        sl_buffer_printf(&names, "%s:%s ", sl_text_of(warning, "table"), sl_text_of(warning, "name"));
        message = sl_text_of(warning, "message");
    }
    assert_string_equal(text_of(&names), expected);
    assert_contains(message, part);
    sl_buffer_free(&names);
    json_decref(answer);
    run_step(server, "{'op':'clock','advance':60001}");
}

static void scan_each(sl_server *server, const char *tables, const char *fields)
{
    for (; *tables; tables++)
        run_step(server, "{'op':'scan','table':'t%c','quiet':true%s}", *tables, fields);
}

static void scans_that_fit_alone_may_flood_the_cache_together(void **state)
{
    static const char all[] = "t0:scans_flood_cache t1:scans_flood_cache t2:scans_flood_cache ";
    start_with_tables(*state, "'hfile.block.cache.memory.size':350000", 3, 1000);
    scan_each(*state, "0101", "");
    assert_given(*state, "", "");
    scan_each(*state, "2", "");
    assert_given(*state, "", "");
    scan_each(*state, "012", ",'cache_blocks':false");
    scan_each(*state, "012", ",'stop':'r00000500'");
    assert_given(*state, "", "");
    scan_each(*state, "012", "");
    assert_given(*state, all, "341 KiB");

    for (int i = 0; i < 3; i++) {
        run_step(*state, "{'op':'open','table':'t%d','scanner':'given up','caching':1}", i);
        run_step(*state, "{'op':'next','scanner':'given up','n':1}");
        run_step(*state, "{'op':'close','scanner':'given up'}");
    }
    assert_given(*state, "", "");
    for (int i = 0; i < 3; i++) {
        run_step(*state, "{'op':'open','table':'t%d','scanner':'s%d','caching':1}", i, i);
        run_step(*state, "{'op':'next','scanner':'s%d','n':1}", i);
        assert_given(*state, i < 2 ? "" : all, "");
    }
}

static void parts_of_one_table_add_up_but_other_servers_do_not(void **state)
{
    start_with_tables(*state, "'hfile.block.cache.memory.size':100000", 1, 1000);
    scan_each(*state, "0", ",'stop':'r00000500'");
    scan_each(*state, "0", ",'start':'r00000500'");
    assert_given(*state, "t0:scans_flood_cache ", "");
    start_with_tables(*state, "'hfile.block.cache.memory.size':200000,'scanlab.servers':3", 3, 1000);
    scan_each(*state, "012", "");
    assert_given(*state, "", "");
}

static void assert_stranded(sl_server *server, const char *sizes, int rows, const char *part)
{
    start_with_tables(server,
                      sl_say("'hbase.bucketcache.ioengine':'offheap','hbase.bucketcache.size':1,"
                             "'hbase.bucketcache.bucket.sizes':'%s'",
                             sizes)
                          .text,
                      1, rows);
    scan_each(server, "0", ",'caching':100,'limit':100000"); /* with a limit, its size earns no warning */
    assert_given(server, *part ? "t0:bucket_space_stranded " : "", part);
}

/* Blocks are of about 1.1 KiB. A bucket holds four of the largest slots, and each class keeps one: so of 8
 * buckets 3 stand empty. */
static void a_bucket_cache_may_evict_while_it_has_room(void **state)
{
    assert_stranded(*state, "1280,8192,16384,32768", 9000, "about 40% of it stands empty, in size classes");
    assert_stranded(*state, "1280,8192,16384,32768", 1000, "");
    assert_stranded(*state, "4096", 9000, "larger than their blocks. Most are slots of 4096 bytes");
    assert_stranded(*state, "1280", 9000, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        server_test(a_tested_column_must_be_selected),
        server_test(a_row_without_the_column_passes_unless_told_otherwise),
        server_test(column_filters_in_an_and_can_shut_each_other_out),
        server_test(other_column_filters_hide_the_tested_column_too),
        server_test(a_scan_that_passes_most_blocks_by_is_not_too_large),
        server_test(a_page_is_counted_in_each_region_and_in_the_lists_order),
        server_test(scans_that_fit_alone_may_flood_the_cache_together),
        server_test(parts_of_one_table_add_up_but_other_servers_do_not),
        server_test(a_bucket_cache_may_evict_while_it_has_room),
        server_test(bounds_follow_the_direction),
        server_test(a_batch_upsets_a_limit),
        server_test(ten_row_keys_in_an_or_are_a_long_list),
        server_test(only_what_a_scan_would_cache_is_weighed_against_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
