/* Shaking changes how cells arrive, and never which. An argument is the number of random tables. */
#include <stdlib.h>

#include "src/engine/server/scan_call.h"
#include "tests/observe/random_scans.h"
#include "tests/support/inside.h"

enum {
    SCANS_PER_TABLE = 25,
    UNSPLIT_SCANS = 15,
    SEEDS_TO_FIND_A_BUG = 20,
};

static int tables = 150, scans, excused;

static int count_events(sl_server *server, const char *part)
{
    json_t *answer = ask(server, "{'op':'shake'}"), *event;
    int count = 0;
    size_t i;
    json_array_foreach (find(answer, "events"), i, event) {
        count += strstr(json_string_value(event), part) != NULL;
    }
    json_decref(answer);
    return count;
}

/* What correct code can rely on: the error; or the results, with pieces joined and without cursors. */
static json_t *outcome_of(sl_server *server, const json_t *step, bool pieces)
{
    json_t *answer = answer_to(server, step), *outcome = json_array(), *result, *cell;
    json_array_append(outcome, find(answer, "error"));
    size_t r, c;
    json_array_foreach (find(answer, "results"), r, result) {
        if (!pieces && !find(result, "cursor"))
            json_array_append_new(outcome, json_pack("[OO]", find(result, "row"), find(result, "cells")));
        json_array_foreach (pieces ? find(result, "cells") : NULL, c, cell) {
            json_array_append_new(outcome, json_pack("[OO]", find(result, "row"), cell));
        }
    }
    json_decref(answer);
    return outcome;
}

static bool mentions(const json_t *json, const char *part)
{
    char *text = json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY);
    bool found = text && strstr(text, part);
    free(text);
    return found;
}

/* Whether a family of this row has a cell with an empty qualifier, and either a family marker or, if `paged`,
 * another such cell. */
static bool trips_on_empty_qualifier(sl_server *server, json_t *row, bool paged)
{
    json_t *step = json_pack("{ss ss sO* sO* sb sb si}", "op", "scan", "table", "t", "start", row, "stop",
                             row, "stop_inclusive", true, "raw", true, "versions", 99);
    json_t *answer = answer_to(server, step), *cell;
    int puts[3] = {0}, markers[3] = {0};
    size_t i;
    json_array_foreach (row ? find(answer, "results.0.cells") : NULL, i, cell) {
        const char *column = json_string_value(find(cell, "0"));
        puts[column[0] - 'a'] += !column[2] && !find(cell, "3");
        markers[column[0] - 'a'] += mentions(cell, "DeleteFamily");
    }
    json_decref(step);
    json_decref(answer);
    bool trips = false;
    for (i = 0; i < SL_COUNT_OF(puts); i++)
        trips |= (puts[i] > 0 && markers[i] > 0) || (paged && puts[i] > 1);
    return trips;
}

/* HBase's own answer depends on where its scanners began. fixtures/verified/quirks.jsonl shows that for each
 * of these: "fuzzy-in-or-remembers", "reversed-fuzzy-passes-short-row",
 * "pagination-counts-empty-qualifier-twice" and "empty-qualifier-uncovers-deleted-cell". */
static bool differs_in_hbase_too(sl_server *calm, sl_server *shaken, const json_t *step,
                                 const json_t *expected, const json_t *got)
{
    json_t *before = ask(calm, "{'op':'regions','table':'t'}"),
           *now = ask(shaken, "{'op':'regions','table':'t'}");
    bool other_regions = !json_equal(find(before, "regions"), find(now, "regions"));
    json_decref(before);
    json_decref(now);
    bool short_row = json_is_true(find(step, "reversed")) && mentions(step, "[\"ab\",\"10\"]");
    if (other_regions && mentions(step, "FuzzyRowFilter") && (short_row || mentions(step, "\"OR\"")))
        return true;
    size_t at = 0;
    while (json_equal(json_array_get(expected, at), json_array_get(got, at)))
        at++;
    bool paged = mentions(step, "ColumnPaginationFilter");
    return trips_on_empty_qualifier(calm, find(json_array_get(expected, at), "0"), paged) ||
           trips_on_empty_qualifier(calm, find(json_array_get(got, at), "0"), paged);
}

static void assert_same_outcome(sl_server *calm, sl_server *shaken, json_t *step, int table)
{
    bool pieces = json_is_true(find(step, "allow_partial"));
    json_t *got = outcome_of(shaken, step, pieces);
    /* Even undisturbed, HBase's client can miscount pieces towards a limit. Whole rows are the measure. */
    if (find(step, "limit") && !find(step, "batch"))
        json_object_del(step, "allow_partial");
    json_t *expected = outcome_of(calm, step, pieces);
    scans++;
    /* Fewer than one scan in a thousand has an excuse, so it cannot cover a fault that is common. */
    if (!json_equal(expected, got) &&
        (!differs_in_hbase_too(calm, shaken, step, expected, got) || ++excused > 3 + scans / 1000))
        fail_msg("table %d: %s\nexpected %s\ngot      %s\n%s", table, json_dumps(step, 0),
                 json_dumps(expected, 0), json_dumps(got, 0), json_dumps(ask(shaken, "{'op':'shake'}"), 0));
    json_decref(expected);
    json_decref(got);
}

static void varied_scans_give_the_same_cells_when_shaken(void **state)
{
    (void)state;
    static const char *const kinds[] = {"the reply ended inside",
                                        "a heartbeat ended the reply after",
                                        "empty heartbeat",
                                        "lease was lost while the scan stood inside",
                                        "region moved while",
                                        "moved from server",
                                        "restarted",
                                        "split at",
                                        "left alone"};
    int seen[SL_COUNT_OF(kinds)] = {0};
    for (int table = 1; table <= tables; table++) {
        sl_server *calm = open_random_table((uint64_t)table), *shaken = open_random_table((uint64_t)table);
        uint64_t random = (uint64_t)table;
        if (table % 3 == 0)
            run_step(shaken, "{'op':'start_server'}");
        for (int i = 0; i < SCANS_PER_TABLE; i++) {
            /* Most scans meet a table that is still whole, and the rest the splits that pile up. */
            run_step(shaken, "{'op':'shake','seed':%d}",
                     5 * (table * 100 + i) + (i < UNSPLIT_SCANS ? i % 2 : 2 + i % 3));
            json_t *step = random_scan(&random);
            /* How far HBase's client miscounts batches towards a limit depends on the regions. */
            if (i >= UNSPLIT_SCANS && find(step, "batch"))
                json_object_del(step, "limit");
            assert_same_outcome(calm, shaken, step, table);
            json_decref(step);
            for (size_t kind = 0; kind < SL_COUNT_OF(kinds); kind++)
                seen[kind] += count_events(shaken, kinds[kind]);
        }
        sl_server_close(calm);
        sl_server_close(shaken);
    }
    for (size_t kind = 0; kind < SL_COUNT_OF(kinds); kind++)
        if (seen[kind] < tables / 3)
            fail_msg("only %d events of \"%s\"", seen[kind], kinds[kind]);
}

/* Each scan meets a seed on one server, and that seed's list on another. */
static void a_seeds_list_gives_the_seeds_results(void **state)
{
    (void)state;
    int disturbed = 0, alike = 0;
    for (int table = 1; table <= tables / 3; table++) {
        sl_server *calm = open_random_table((uint64_t)table), *seeded = open_random_table((uint64_t)table),
                  *listed = open_random_table((uint64_t)table);
        uint64_t random = (uint64_t)table;
        for (int i = 0; i < UNSPLIT_SCANS; i++) {
            run_step(seeded, "{'op':'shake','seed':%d}", table * 100 + i);
            json_t *step = random_scan(&random);
            if (find(step, "batch"))
                json_object_del(step, "limit");
            json_t *due = answer_to(seeded, step), *made = ask(seeded, "{'op':'shake','list':true}");
            json_t *only = find(made, "disturbances"),
                   *shake = json_pack("{sssO}", "op", "shake", "only", only);
            json_decref(answer_to(listed, shake));
            json_t *got = answer_to(listed, step);
            if (json_array_size(only) > 0) {
                disturbed++;
                alike += json_equal(find(due, "results"), find(got, "results"));
            }
            /* Nor does a part of the list harm correct code. */
            for (size_t at = json_array_size(only); at-- > 0;)
                if (random_below(&random, 2) || json_object_get(json_array_get(only, at), "split_row"))
                    json_array_remove(only, at);
            json_decref(answer_to(listed, shake));
            assert_same_outcome(calm, listed, step, table);
            for (json_t **each = (json_t *[]){step, due, made, shake, got, NULL}; *each; each++)
                json_decref(*each);
        }
        sl_server_close(calm);
        sl_server_close(seeded);
        sl_server_close(listed);
    }
    /* A place does not tell the versions of a column apart. */
    if (disturbed < tables || alike < disturbed * 9 / 10)
        fail_msg("%d of %d scans are alike", alike, disturbed);
}

static void varied_scans_give_the_same_cells_when_regions_merge(void **state)
{
    (void)state;
    int merges = 0;
    for (int table = 1; table <= tables / 2; table++) {
        sl_server *calm = open_random_table((uint64_t)table), *shaken = open_random_table((uint64_t)table);
        json_t *all = ask(calm, "{'op':'scan','table':'t'}");
        json_t *middle =
            find(json_array_get(find(all, "results"), (size_t)number_at(all, "count") / 2), "row");
        json_t *split = json_pack("{ss ss sO*}", "op", "split", "table", "t", "row", middle);
        for (sl_server **each = (sl_server *[]){calm, shaken, NULL}; *each; each++) {
            json_decref(answer_to(*each, split));
            run_step(*each, "{'op':'major_compact','table':'t'}");
            run_step(*each, "{'op':'start_server'}");
            run_step(*each, "{'op':'balance'}");
            run_step(*each, "{'op':'put','table':'t','row':'~','cells':[['a:q',1,'unflushed']]}");
        }
        run_step(shaken, "{'op':'shake','seed':%d}", 5 * table + 3);
        uint64_t random = (uint64_t)table;
        for (int i = 0; i < SCANS_PER_TABLE; i++) {
            json_t *step = random_scan(&random);
            if (find(step, "batch"))
                json_object_del(step, "limit");
            assert_same_outcome(calm, shaken, step, table);
            json_decref(step);
        }
        merges += count_events(shaken, "were merged");
        json_decref(all);
        json_decref(split);
        sl_server_close(calm);
        sl_server_close(shaken);
    }
    assert_true(merges > tables / 10);
}

/* One file has a block for row a and one for row x, so its index sends every row between them to x. */
static void start_with_gap(sl_server *server)
{
    run_step(server, "{'op':'start'}");
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f','BLOCKSIZE':16}]}");
    for (const char *row = "ax cdefghijk "; *row; row++)
        if (*row == ' ')
            run_step(server, "{'op':'flush','table':'t'}");
        else
            run_step(server, "{'op':'put','table':'t','row':'%c','cells':[['f:q',1,'v']]}", *row);
}

static void a_scan_is_not_driven_over_the_end_of_a_bottom_half(void **state)
{
    start_with_gap(*state);
    run_step(*state, "{'op':'split','table':'t','row':'m'}");
    assert_answer(*state, "{'op':'scan','table':'t','start':'c','quiet':true}", "{'count':11}"); /* x twice */
    for (int seed = 0; seed < SEEDS_TO_FIND_A_BUG; seed++) {
        run_step(*state, "{'op':'shake','seed':%d}", 5 * seed);
        assert_answer(*state, "{'op':'scan','table':'t','quiet':true}", "{'count':11}");
    }
}

static void a_shaken_split_goes_unnoticed_in_a_clone_too(void **state)
{
    start_with_gap(*state);
    run_step(*state, "{'op':'shake','seed':2}");
    run_step(*state, "{'op':'scan','table':'t','start':'e'}");
    assert_int_equal(count_events(*state, "split at"), 1);
    run_step(*state, "{'op':'shake','stop':true}");
    run_step(*state, "{'op':'snapshot','table':'t','snapshot':'s'}");
    run_step(*state, "{'op':'clone_snapshot','table':'clone','snapshot':'s'}");
    assert_answer(*state, "{'op':'scan','table':'clone','start':'c','quiet':true}", "{'count':10}");
    run_step(*state, "{'op':'split','table':'clone','row':'d'}");
}

/* Three rows of three cells, on a fresh server. */
static void start_small(sl_server *server, const char *config, int seed)
{
    run_step(server, "{'op':'start','config':{%s}}", config);
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    run_step(server,
             "{'op':'load','table':'t','prefix':'r','rows':3,'columns':['f:a','f:b','f:c'],'value_bytes':1}");
    run_step(server, "{'op':'shake','seed':%d}", seed);
}

static int64_t count_results(sl_server *server, const char *fields)
{
    json_t *answer = ask(server, "{'op':'scan','table':'t',%s}", fields);
    int64_t count = number_at(answer, "count");
    json_decref(answer);
    return count;
}

static void any_twenty_seeds_in_a_row_find_the_usual_bugs(void **state)
{
    static const struct {
        const char *fields;
        int64_t assumed;
    } bugs[] = {{"'allow_partial':true", 3},      {"'allow_partial':true,'batch':100", 3},
                {"'need_cursor':true", 3},        {"'filter':['PageFilter',1]", 1},
                {"'filter':['PageFilter',2]", 2}, {"'filter':['PageFilter',2],'reversed':true", 2}};
    for (size_t bug = 0; bug < SL_COUNT_OF(bugs); bug++) {
        for (int seed = 0, missed = 0; seed < 3 * SEEDS_TO_FIND_A_BUG; seed++) {
            start_small(*state, "", seed);
            missed = count_results(*state, bugs[bug].fields) == bugs[bug].assumed ? missed + 1 : 0;
            if (missed == SEEDS_TO_FIND_A_BUG)
                fail_msg("%s is not found by seed %d", bugs[bug].fields, seed);
        }
    }
}

static void rows_of_one_cell_are_shaken_too(void **state)
{
    int shaken = 0;
    for (int seed = 0; seed < 100; seed += 5) {
        start_small(*state, "", seed);
        assert_int_equal(count_results(*state, "'columns':['f:a']"), 3);
        shaken += count_events(*state, "after row") > 0;
    }
    assert_true(shaken > 5);
}

static json_t *events_of_seed(sl_server *server, int seed)
{
    start_small(server, "", seed);
    count_results(server, "'allow_partial':true");
    count_results(server, "'reversed':true");
    json_t *answer = ask(server, "{'op':'shake','stop':true}");
    assert_int_equal(number_at(answer, "seed"), seed);
    json_t *events = json_incref(find(answer, "events"));
    json_decref(answer);
    return events;
}

static void a_seed_gives_the_same_events_again(void **state)
{
    for (int seed = -5; seed < 5; seed++) {
        json_t *first = events_of_seed(*state, seed), *other = events_of_seed(*state, seed + 5),
               *again = events_of_seed(*state, seed);
        assert_true(json_equal(first, again));
        assert_false(json_equal(first, other));
        json_decref(first);
        json_decref(other);
        json_decref(again);
    }
}

static void one_retry_is_enough_and_a_long_scan_stays_short(void **state)
{
    for (int seed = 0; seed < 10; seed++) {
        start_small(*state, "'hbase.client.retries.number':1", seed);
        run_step(
            *state,
            "{'op':'load','table':'t','prefix':'s','rows':3000,'columns':['f:a','f:b'],'value_bytes':1}");
        json_t *answer = ask(*state, "{'op':'scan','table':'t','quiet':true}");
        assert_int_equal(number_at(answer, "count"), 3003);
        assert_in_range(number_at(answer, "metrics.RPC_CALLS"), 10, 100);
        assert_in_range(number_at(answer, "metrics.RPC_RETRIES"), 0, 1);
        json_decref(answer);
    }
}

static void a_filter_that_needs_whole_rows_gets_them(void **state)
{
    for (int seed = 0; seed < 30; seed++) {
        start_small(*state, "", seed);
        assert_int_equal(count_results(*state, "'allow_partial':true,'filter':['SKIP',['KeyOnlyFilter']]"),
                         3);
        assert_int_equal(count_events(*state, "inside") + count_events(*state, "empty"), 0);
    }
}

static void a_client_that_takes_no_partials_or_heartbeats_gets_none(void **state)
{
    sl_server *server = *state;
    sl_error err;
    sl_scan *scan = sl_scan_new();
    sl_scan_reply reply;
    sl_scan_reply_init(&reply, sl_server_memory(server));
    int calls = 0;
    for (int seed = 0; seed < 30; seed++) {
        start_small(server, "", seed);
        sl_scan_request request = {.region_id = sl_catalog_table(&server->catalog, "t")->regions.items[0]->id,
                                   .scan = scan,
                                   .call_number = -1,
                                   .results = 100,
                                   .handles_heartbeats = seed % 2};
        size_t rows = 0;
        do {
            assert_ok(scan_call(server, "t", &request, &reply, &err));
            assert_false(reply.heartbeat);
            assert_int_equal(reply.cells.count, 3 * reply.results.count);
            request.scanner_id = reply.scanner_id;
            rows += reply.results.count;
            calls++;
        } while (reply.more_in_region);
        assert_int_equal(rows, 3);
    }
    assert_true(calls > 45);
    sl_scan_reply_destroy(&reply);
    sl_scan_free(scan);
}

/* Each row is rewritten once it has been seen, as is one that lies ahead. */
static void writes_and_flushes_during_a_scan_lose_no_row(void **state)
{
    for (int seed = 0; seed < 100; seed++) {
        bool reversed = seed / 5 % 2;
        start_small(*state, "", seed);
        run_step(*state, "{'op':'open','table':'t','scanner':'s','caching':1,'reversed':%s}",
                 reversed ? "true" : "false");
        for (int row = 0; row < 3; row++) {
            assert_answer(*state, "{'op':'next','scanner':'s','n':1,'quiet':true}", "{'count':1}");
            run_step(*state, "{'op':'load','table':'t','prefix':'r','rows':3,'columns':['f:a','f:b','f:c'],'"
                             "value_bytes':2}");
            if (!reversed)
                run_step(*state, "{'op':'flush','table':'t'}");
        }
        assert_answer(*state, "{'op':'next','scanner':'s'}", "{'count':0}");
    }
}

static void named_columns_behind_a_rowcol_bloom_filter_lose_no_cell(void **state)
{
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'a'},{'NAME':'b','BLOCKSIZE':1,'"
                     "BLOOMFILTER':'ROWCOL'}]}");
    run_step(*state, "{'op':'put','table':'t','row':'a','cells':[['b:',4,'v']]}");
    run_step(*state, "{'op':'flush','table':'t'}");
    run_step(*state, "{'op':'put','table':'t','row':'a','cells':[['b:r',5,'v'],['a:p',5,'v']]}");
    for (int seed = 0; seed < SEEDS_TO_FIND_A_BUG; seed++) {
        run_step(*state, "{'op':'shake','seed':%d}", seed);
        json_t *answer =
            ask(*state, "{'op':'scan','table':'t','allow_partial':true,'columns':['a:p','b:p','b:r']}");
        assert_true(mentions(answer, "a:p") && mentions(answer, "b:r"));
        json_decref(answer);
    }
}

static void a_fuzzy_filter_in_an_or_list_keeps_its_scanner(void **state)
{
    for (int seed = 0; seed < 100; seed += 5) {
        start_small(*state, "", seed);
        count_results(*state, "'filter':['OR',['KeyOnlyFilter'],['AND',['FuzzyRowFilter',['m','0']]]]");
        assert_int_equal(count_events(*state, "while the scan stood"), 0);
    }
}

static void a_region_with_another_scanner_is_not_split(void **state)
{
    start_small(*state, "", 0);
    run_step(*state, "{'op':'shake','stop':true}");
    run_step(*state, "{'op':'open','table':'t','scanner':'s','caching':1}");
    run_step(*state, "{'op':'next','scanner':'s','n':1}");
    run_step(*state, "{'op':'shake','seed':2}");
    count_results(*state, "'quiet':true");
    assert_answer(*state, "{'op':'regions','table':'t'}", "{'regions':['']}");
    run_step(*state, "{'op':'close','scanner':'s'}");
    count_results(*state, "'quiet':true");
    assert_int_equal(count_events(*state, "split"), 1);
    assert_answer(*state, "{'op':'files','table':'t'}", "{'files':[]}");
}

static void stopping_in_mid_row_loses_nothing(void **state)
{
    for (int seed = 0; seed < 20; seed++) {
        start_small(*state, "", seed);
        run_step(*state, "{'op':'open','table':'t','scanner':'s','caching':1,'allow_partial':true}");
        json_t *first = ask(*state, "{'op':'next','scanner':'s','n':1}");
        run_step(*state, "{'op':'shake','stop':true}");
        int events = count_events(*state, "");
        json_t *rest = ask(*state, "{'op':'next','scanner':'s'}"), *result;
        size_t cells = json_array_size(find(first, "results.0.cells")), i;
        json_array_foreach (find(rest, "results"), i, result) {
            cells += json_array_size(find(result, "cells"));
        }
        assert_int_equal(cells, 9);
        assert_int_equal(count_events(*state, ""), events);
        json_decref(first);
        json_decref(rest);
    }
}

static void armed_faults_keep_their_own_schedule(void **state)
{
    start_small(*state, "", 1);
    run_step(*state, "{'op':'fault','table':'t','kind':'lease_lapsed','always':true}");
    assert_int_equal(count_results(*state, "'caching':1"), 3);
    assert_int_equal(count_events(*state, ""), 0);
}

static void the_events_are_bounded(void **state)
{
    start_small(*state, "", 1);
    for (int i = 0; i < 100; i++)
        count_results(*state, "'quiet':true");
    json_t *answer = ask(*state, "{'op':'shake'}");
    assert_int_equal(json_array_size(find(answer, "events")), 200);
    assert_true(number_at(answer, "omitted") > 0);
    json_decref(answer);
}

static void a_list_disturbs_only_at_its_places(void **state)
{
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    for (const char *row = "abcd"; *row; row++)
        run_step(*state, "{'op':'put','table':'t','row':'%c','cells':[['f:x',1,'v'],['f:y',1,'v']]}", *row);
    run_step(*state,
             "{'op':'shake','only':[{'kind':'cut','scan':2,'row':'b','column':'f:x'},"
             "{'kind':'lease_lapsed','scan':3,'row':'a'},{'kind':'cut','row':'absent'},"
             "{'kind':'region_split','scan':4,'split_row':'c'},{'kind':'empty_heartbeat','scan':5}]}");
    assert_answer(*state, "{'op':'scan','table':'t','allow_partial':true,'quiet':true}", "{'count':4}");
    assert_answer(*state, "{'op':'scan','table':'t','allow_partial':true,'quiet':true}", "{'count':5}");
    assert_answer(*state, "{'op':'scan','table':'t','filter':'PageFilter(2)','quiet':true}", "{'count':3}");
    assert_answer(*state, "{'op':'scan','table':'t','filter':'PageFilter(1)','quiet':true}", "{'count':2}");
    assert_answer(*state, "{'op':'scan','table':'t','need_cursor':true,'quiet':true}", "{'count':5}");
    sl_error err;
    assert_refused(try_step(*state, "{'op':'shake','only':[{'kind':'cut'}]}", NULL, &err), SL_BAD_STEP,
                   "row");
    assert_refused(try_step(*state, "{'op':'shake','only':[1]}", NULL, &err), SL_BAD_STEP, "a disturbance");
}

static void the_step_checks_its_fields_and_start_ends_shaking(void **state)
{
    sl_error err;
    assert_refused(try_step(*state, "{'op':'shake','seed':1,'stop':true}", NULL, &err), SL_BAD_STEP,
                   "either");
    assert_refused(try_step(*state, "{'op':'shake','seed':'x'}", NULL, &err), SL_BAD_STEP, "seed");
    run_step(*state, "{'op':'shake','seed':1}");
    run_step(*state, "{'op':'start'}");
    json_t *answer = ask(*state, "{'op':'shake'}");
    assert_null(find(answer, "seed"));
    assert_true(json_is_array(find(answer, "events")));
    json_decref(answer);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        tables = (int)strtol(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(varied_scans_give_the_same_cells_when_shaken),
        cmocka_unit_test(varied_scans_give_the_same_cells_when_regions_merge),
        cmocka_unit_test(a_seeds_list_gives_the_seeds_results),
        server_test(a_list_disturbs_only_at_its_places),
        server_test(a_scan_is_not_driven_over_the_end_of_a_bottom_half),
        server_test(a_shaken_split_goes_unnoticed_in_a_clone_too),
        server_test(any_twenty_seeds_in_a_row_find_the_usual_bugs),
        server_test(rows_of_one_cell_are_shaken_too),
        server_test(a_seed_gives_the_same_events_again),
        server_test(one_retry_is_enough_and_a_long_scan_stays_short),
        server_test(a_filter_that_needs_whole_rows_gets_them),
        server_test(a_client_that_takes_no_partials_or_heartbeats_gets_none),
        server_test(writes_and_flushes_during_a_scan_lose_no_row),
        server_test(named_columns_behind_a_rowcol_bloom_filter_lose_no_cell),
        server_test(a_fuzzy_filter_in_an_or_list_keeps_its_scanner),
        server_test(a_region_with_another_scanner_is_not_split),
        server_test(stopping_in_mid_row_loses_nothing),
        server_test(armed_faults_keep_their_own_schedule),
        server_test(the_events_are_bounded),
        server_test(the_step_checks_its_fields_and_start_ends_shaking),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    print_message("%d random scans, of which %d differed as they do in HBase\n", scans, excused);
    return failures;
}
