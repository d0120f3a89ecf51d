/* Traces of reads. tests/pages checks what their pages show. */
#include <stdlib.h>

#include "src/observe/watch.h"
#include "tests/observe/random_scans.h"

enum {
    TABLES = 30,
    SCANS_PER_TABLE = 10,
};

#define WATCH "{'op':'watch','on':true}"
#define TRACES "{'op':'watch','traces':true,'take':true}"
#define COUNTERS "{'op':'counters','reset':true}"

static int64_t sum_of_steps(const json_t *trace, const char *group, const char *name)
{
    int64_t sum = 0;
    const json_t *steps = find(trace, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++)
        sum += number_at(find(json_array_get(steps, i), group), name);
    return sum;
}

static void assert_adds_up(const json_t *trace, const json_t *answer, const json_t *on_server)
{
    for (int i = 0; i <= SL_BLOCKS; i++) {
        const char *name = sl_counter_name(i);
        int64_t reported = sum_of_steps(trace, "counts", name);
        if (i >= SL_SCAN_METRIC_COUNT || find(answer, "metrics"))
            assert_int_equal(reported,
                             number_at(find(answer, i < SL_SCAN_METRIC_COUNT ? "metrics" : "cache"), name));
        if (i >= SL_ROWS_SCANNED && i < SL_SCAN_METRIC_COUNT)
            assert_int_equal(reported + sum_of_steps(trace, "unreported", name), number_at(on_server, name));
    }
    if (!find(answer, "error"))
        assert_int_equal(sum_of_steps(trace, "delivered", "0"), number_at(answer, "count"));
}

static void watching_changes_nothing_and_its_steps_add_up_to_the_counters(void **state)
{
    (void)state;
    int traced = 0;
    for (uint64_t table = 1; table <= TABLES; table++) {
        sl_server *plain = open_random_table(table), *watched = open_random_table(table);
        uint64_t random = table;
        run_step(watched, WATCH);
        for (int i = 0; table % 2 == 0 && i < 2; i++)
            run_step(i ? plain : watched, "{'op':'shake','seed':%d}", (int)table);
        for (int i = 0; i < SCANS_PER_TABLE; i++) {
            json_t *step = random_scan(&random);
            json_object_set(step, "explain", json_boolean(i % 3 == 0));
            json_t *expected = answer_to(plain, step), *got = answer_to(watched, step);
            json_t *counted_plain = ask(plain, COUNTERS), *counted = ask(watched, COUNTERS);
            json_t *traces = ask(watched, TRACES);
            assert_true(json_equal(got, expected) && json_equal(counted, counted_plain));
            assert_null(find(traces, "reads.1"));
            if (find(traces, "reads.0") && ++traced)
                assert_adds_up(find(traces, "reads.0"), got, find(counted, "counters.scans"));
            json_decref(json_pack("[oooooo]", step, expected, got, counted, counted_plain, traces));
        }
        sl_server_close(plain);
        sl_server_close(watched);
    }
    assert_true(traced > TABLES * SCANS_PER_TABLE * 9 / 10);
}

static void make_table(sl_server *server, int rows)
{
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    for (int i = 0; i < 2; i++) {
        run_step(server,
                 "{'op':'load','table':'t','prefix':'r','rows':%d,'columns':['f:%d'],'value_bytes':1}", rows,
                 i);
        if (i == 0)
            run_step(server, "{'op':'flush','table':'t'}");
    }
}

static void the_latest_reads_stay_and_an_open_scan_outlasts_them(void **state)
{
    sl_server *server = *state;
    make_table(server, 3);
    run_step(server, "{'op':'open','table':'t','scanner':'early','caching':1}");
    run_step(server, "{'op':'next','scanner':'early','n':1}");
    run_step(server, WATCH);
    run_step(server, "{'op':'open','table':'t','scanner':'s','caching':1}");
    run_step(server, "{'op':'next','scanner':'s','n':1}");
    for (int i = 0; i < 2 * SL_WATCHED_READS; i++)
        run_step(server, "{'op':'get','table':'t','rows':['%d']}", i);
    run_step(server, "{'op':'next','scanner':'early'}");
    json_t *during = ask(server, "{'op':'watch','on':false}");
    assert_int_equal(json_array_size(find(during, "reads")), SL_WATCHED_READS);
    assert_true(json_is_true(find(during, "reads.0.open")));
    assert_string_equal(json_string_value(find(during, "reads.49.row")), "99");

    run_step(server, "{'op':'get','table':'t','rows':['unwatched']}");
    run_step(server, "{'op':'next','scanner':'s'}");
    json_t *after = ask(server, "{'op':'watch'}");
    assert_null(find(after, "reads.0.open"));
    assert_int_equal(number_at(after, "reads.0.delivered.0"), 3);
    assert_true(json_equal(find(after, "reads.49"), find(during, "reads.49")));
    json_decref(json_pack("[oo]", during, after));
}

static void scans_go_on_after_their_traces_are_forgotten(void **state)
{
    sl_server *server = *state;
    make_table(server, 3);
    run_step(server, WATCH);
    for (int i = 0; i < SL_WATCHED_READS + 5; i++) {
        run_step(server, "{'op':'open','table':'t','scanner':'%d','caching':1}", i);
        run_step(server, "{'op':'next','scanner':'%d','n':1}", i);
    }
    assert_answer(server, "{'op':'next','scanner':'0','quiet':true}", "{'count':2}");
    json_t *listed = ask(server, "{'op':'watch'}");
    assert_int_equal(number_at(listed, "reads.0.number"), 6);
    json_decref(listed);
}

/* Each byte of these takes six in a page. */
static void wide_and_awkward_rows_give_a_small_page(void **state)
{
    sl_server *server = *state;
    char awkward[201] = {0};
    memset(awkward, '<', sizeof awkward - 1);
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f','BLOCKSIZE':1024}]}");
    for (int i = 0; i < 40; i++) {
        run_step(server,
                 "{'op':'load','table':'t','prefix':'%s','rows':150,'columns':['f:%s%d'],'value_bytes':200}",
                 awkward, awkward, i);
        run_step(server, "{'op':'flush','table':'t'}");
    }
    sl_error err;
    char *page;
    assert_ok(sl_watch_reads(server, true, &err));
    run_step(server, "{'op':'scan','table':'t','quiet':true}");
    assert_ok(sl_watched_page(server, &page, &err));
    assert_in_range(strlen(page), 1000 * 1000, 5 * 1000 * 1000);
    assert_null(strstr(page, "<<"));
    free(page);
}

static void a_long_scans_last_reply_is_not_folded_away(void **state)
{
    sl_server *server = *state;
    run_step(server,
             "{'op':'create','table':'t','families':[{'NAME':'f'}],'splits':['r00000100','r00000200']}");
    run_step(server, "{'op':'load','table':'t','prefix':'r','rows':300,'columns':['f:q'],'value_bytes':1}");
    run_step(server, WATCH);
    run_step(server, "{'op':'scan','table':'t','limit':250,'quiet':true}");
    json_t *traces = ask(server, TRACES), *steps = find(traces, "reads.0.steps");
    const char *ended = "";
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (find(json_array_get(steps, i), "ended"))
            ended = json_string_value(find(json_array_get(steps, i), "ended"));
    assert_string_equal(ended, "limit");
    json_decref(traces);
}

static void running_out_of_memory_is_reported_and_leaks_nothing(void **state)
{
    (void)state;
    static const char *const steps[] = {WATCH, "{'op':'get','table':'t','rows':['r00000001']}",
                                        "{'op':'scan','table':'t','caching':2,'filter':['PageFilter',9]}",
                                        TRACES};
    fail_each_allocation(make_table, 3, steps, SL_COUNT_OF(steps));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(watching_changes_nothing_and_its_steps_add_up_to_the_counters),
        server_test(the_latest_reads_stay_and_an_open_scan_outlasts_them),
        server_test(scans_go_on_after_their_traces_are_forgotten),
        server_test(wide_and_awkward_rows_give_a_small_page),
        server_test(a_long_scans_last_reply_is_not_folded_away),
        cmocka_unit_test(running_out_of_memory_is_reported_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
