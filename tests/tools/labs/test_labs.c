/* The .jsonl files here are the labs' steps with HBase 2.6.4's answers. A lab must take exactly those steps,
 * get those answers, and print the numbers that follow from them. */
#include <stdio.h>

#include "src/doors/steps/step.h"
#include "tests/support/sandbox.h"

static const char *const names[] = {"read",     "write-path",      "tombstones",
                                    "paging",   "partial-results", "filter-volume",
                                    "key-list", "moving-regions",  "pollution"};

static void run_lab(sandbox *box, const char *arguments)
{
    if (sandbox_run(box, "scanlab lab %s | tr -s ' ' | sed 's/^ //'", arguments) != 0 || box->err.size > 0)
        fail_msg("%s", text_of(box->err));
}

/* Runs of spaces count as one. */
#define assert_lines(box, lines) assert_contains(text_of((box)->out), "\n" lines "\n")

static const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* The steps that only scanlab has change nothing, except the scan with a custom filter, which caches nothing.
 */
static bool hbase_can_take(const json_t *step)
{
    const char *op = text_in(step, "op"),
               *filter = json_string_value(json_array_get(json_object_get(step, "filter"), 0));
    return strcmp(op, "counters") != 0 && (strcmp(op, "clock") != 0 || json_object_get(step, "advance")) &&
           !(filter && strcmp(filter, "RowSetFilter") == 0);
}

static json_t *next_step(FILE *file)
{
    return json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL);
}

static void assert_as_recorded(const char *lab, json_t *step, json_t *recorded)
{
    static const char *const own_keys[] = {"explain", "warnings", "text", "id", "at"};
    json_t *answer = json_object_get(step, "expect");
    for (size_t i = 0; i < SL_COUNT_OF(own_keys); i++) {
        json_object_del(step, own_keys[i]);
        json_object_del(answer, own_keys[i]);
    }
    assert_non_null(json_object_get(recorded, "expect"));
    json_t *differences = sl_answer_differences(json_object_get(recorded, "expect"), answer);
    json_object_del(step, "expect");
    json_object_del(recorded, "expect");
    if (!json_equal(recorded, step))
        fail_msg("%s takes %.300s, not %.300s", lab, json_dumps(step, 0), json_dumps(recorded, 0));
    if (json_array_size(differences) > 0)
        fail_msg("%s: %.300s is answered otherwise: %.300s", lab, json_dumps(step, 0),
                 json_dumps(differences, 0));
    json_decref(differences);
    json_decref(recorded);
}

static void each_lab_runs_in_the_shell_and_gets_hbases_answers(void **state)
{
    sandbox *box = *state;
    for (size_t i = 0; i < SL_COUNT_OF(names); i++) {
        assert_int_equal(
            sandbox_run(box, "scanlab shell -n --record steps '%s/labs/%s.hbase'", FIXTURES, names[i]), 0);
        char path[1024];
        snprintf(path, sizeof path, "%s/%s.jsonl", LAB_RECORDINGS, names[i]);
        FILE *ours = fopen(sandbox_path(box, "steps").text, "r"), *hbases = fopen(path, "r");
        assert_true(ours && hbases);
        bool on_hbase = false; /* which was recorded with one region server */
        for (json_t *step; (step = next_step(ours)); json_decref(step)) {
            if (json_object_get(step, "name"))
                on_hbase = !json_object_get(json_object_get(step, "config"), "scanlab.servers");
            if (on_hbase && hbase_can_take(step))
                assert_as_recorded(names[i], step, next_step(hbases));
        }
        assert_null(next_step(hbases));
        fclose(ours);
        fclose(hbases);
    }
}

static void pollution_prints_hbases_numbers(void **state)
{
    sandbox *box = *state;
    run_lab(box, "pollution");
    /* HBase does not say whose blocks it evicts, but these are the ones that hit before and miss after. */
    assert_lines(box, "first gets, cache empty 0 40 0 0 40 0\ngets before the scans 40 0 0 40 0 0\n"
                      "while the scans run 0 0 40 0 0 0\ngets after the scans 0 40 0 40 0 0");
    assert_lines(box, "Blocks that the scans read 2800 2800");
    assert_lines(
        box, "With cacheBlocks=true the scans evicted 40 of 40 hot blocks. The hit rate was 100%, then 0%.");
    assert_lines(box, "bucket, cacheBlocks=true 40 40 2800\nbucket, cacheBlocks=false 0 0 2800\n"
                      "bucket, BLOCKCACHE=false 0 0 2800\nLRU, cacheBlocks=true 0 0 2800\n"
                      "LRU, cacheBlocks=false 0 0 2800\nLRU, BLOCKCACHE=false 0 0 2800");
    assert_lines(box, "bucket, cacheBlocks=true 40 40 400\nbucket, cacheBlocks=false 0 0 2800\n"
                      "LRU, cacheBlocks=true 40 40 411\nLRU, cacheBlocks=false 0 0 2800");
    assert_contains(text_of(box->out), "with a bucket cache of 32 GiB");
    assert_contains(text_of(box->out), "\nLost cache hits add ");
}

static void partial_results_prints_hbases_numbers(void **state)
{
    sandbox *box = *state;
    run_lab(box, "partial-results");
    assert_lines(box, "whole rows 7 7 7 7 7 7\nbatch 3+ 3+ 1 3+ 3+ 1 3+ 3+ 1 3+ 3+ 1 3+ 3+ 1 3+ 3+ 1\n"
                      "partial results 4+ 3 1+ 4+ 2 2+ 4+ 1 3+ 4 4+ 3 1+ 4+ 2");
    assert_lines(box, "add one for each Result 6 rows right 18 rows WRONG 15 rows WRONG\n"
                      "add one when the row key changes 6 rows right 6 rows right 6 rows right");
    assert_lines(box, "resume after the last row each once right 12 lost WRONG 6 lost WRONG\n"
                      "resume at the last row 7 repeated WRONG 15 repeated WRONG 25 repeated WRONG\n"
                      "resume after the last cell each once right each once right each once right");
}

static void paging_prints_hbases_numbers(void **state)
{
    sandbox *box = *state;
    run_lab(box, "paging");
    assert_lines(box, "caching 1, batch 1 200 201\ncaching 2, batch 10 20 11\ncaching 5, batch 20 10 3\n"
                      "caching 5, batch 100 10 2\ncaching 10, batch 5 40 5\ncaching 200, batch 1 200 2\n"
                      "caching 200, batch 100 10 1");
    assert_lines(
        box,
        "limit 200 200\nPageFilter(200) 300 page_filter_over_regions\n"
        "limit 200, batch 20 101 batch_with_limit\nPageFilter(200), batch 20 IncompatibleFilterException");
    assert_lines(box, "keys count up, reversed scan 20 6\nkeys count down, forward scan 20 2\n"
                      "reversed scan with a row prefix 0 1 reversed_bounds");
    assert_lines(box, "undisturbed 6 3\nthe lease lapses after 2 rows 6 4");
}

static void filter_volume_prints_hbases_numbers(void **state)
{
    sandbox *box = *state;
    run_lab(box, "filter-volume");
    assert_lines(box, "everything, filtered by the client 100 100 22686 20");
    assert_lines(
        box, "the same without the batch 101 0 0 20\nstatus AND one column prefix 100 100 4286 20\n"
             "three columns, no filter 101 100 13286 20\ncorrect: three columns and status 101 10 1328 20\n"
             "the same, in one customer's range 11 1 133 3");
    assert_contains(text_of(box->out), "batch 100: fails with IncompatibleFilterException");
}

static void key_list_prints_hbases_numbers_and_scales(void **state)
{
    sandbox *box = *state;
    run_lab(box, "key-list");
    assert_lines(box, "OR list of RowFilters 300 20000 1819 2 long_or_of_row_keys");
    run_lab(box, "key-list --rows 1000");
    assert_contains(text_of(box->out), "\nOR list of RowFilters 300 1000 ");
    assert_contains(text_of(box->out), "\ncustom set filter 300 ");
    run_lab(box, "key-list --rows 1");
    assert_contains(text_of(box->out), "\ngets 1 1 ");
}

static void tombstones_prints_hbases_numbers(void **state)
{
    sandbox *box = *state;
    run_lab(box, "tombstones");
    assert_lines(box, "the newest version 200 15400 45\nthree versions 200 46200 45\n"
                      "the newest, by time range 200 15400 15");
    /* Each of the 290 deleted rows is a marker and a cell. */
    assert_lines(box, "after them 590 1 580 31\nafter a major compaction 10 1 0 1");
    assert_lines(box, "put at 15 0\nmajor compaction 0\nthe same put once more 1");
}

static void read_and_write_path_print_hbases_numbers(void **state)
{
    sandbox *box = *state;
    run_lab(box, "read");
    assert_lines(box, "the get 1 1 6\nthe same get again 1 1 0\na scan in small replies 6 4 2");
    run_lab(box, "write-path");
    assert_lines(box, "after five puts 0 0 4 0\nafter the flush 1 4 4 1\nafter three more flushes 4 8 4 4\n"
                      "after a minor compaction 2 7 4 2\nafter a major compaction 1 4 4 1");
}

static void moving_regions_prints_hbases_numbers(void **state)
{
    sandbox *box = *state;
    run_lab(box, "moving-regions");
    assert_lines(box, "undisturbed, cache empty 12 4 0 1 3\nthe region splits 12 6 1 3 1");
    /* The move is not recorded. The other server has none of the file's three blocks, and each is needed. */
    assert_contains(text_of(box->out), " 1 2 3\n");
}

/* Each follows from HBase's answers to the exercise's steps. */
static void the_exercises_have_hbases_answers(void **state)
{
    static const char *const keys[SL_COUNT_OF(names)] = {
        "2 0 2", "6 6 1", "1 95 1", "2 150 40", "0 6 6", "0 100 100", "yes gets", "5 13 12", "0 40"};
    sandbox *box = *state;
    for (size_t i = 0; i < SL_COUNT_OF(names); i++) {
        assert_int_equal(
            sandbox_run(box, "scanlab lab %s --answers | sed -n 's/^ *Answer: //p' | xargs printf '%%s '",
                        names[i]),
            0);
        assert_string_equal(text_of(box->out), sl_say("%s ", keys[i]).text);
    }
}

static void a_student_can_check_an_answer_without_seeing_it(void **state)
{
    sandbox *box = *state;
    assert_int_equal(sandbox_run(box, "scanlab lab paging --exercises"), 0);
    assert_contains(text_of(box->out), "\n2. Split the 300 rows");
    assert_null(strstr(text_of(box->out), "150"));
    assert_int_equal(sandbox_run(box, "scanlab lab paging --check 2=15"), 1);
    assert_string_equal(text_of(box->out), "Not yet. Try again, or see --answers.\n");
    assert_int_equal(sandbox_run(box, "scanlab lab paging --check '2= 150'"), 0);
    assert_string_equal(text_of(box->out), "Right. Each region returns its own 50.\n");
}

static void a_report_explains_the_two_counts_of_a_scan_that_streams(void **state)
{
    sandbox *box = *state;
    assert_int_equal(
        sandbox_run(box, "head -n 9 '%s/tombstones.jsonl' | scanlab report - --html -", LAB_RECORDINGS), 0);
    assert_contains(
        text_of(box->out),
        "Read <b>48 blocks</b> from disk and 0 from the cache. The client's scan metrics say 45 ");
}

static void each_listed_lab_prints_the_same_twice_within_100_columns(void **state)
{
    sandbox *box = *state;
    for (size_t i = 0; i < SL_COUNT_OF(names); i++) {
        const char *name = names[i];
        assert_int_equal(sandbox_run(box, "scanlab lab | grep -q '^  %s '", name), 0);
        assert_int_equal(
            sandbox_run(box, "scanlab lab %s >a && scanlab lab %s >b && cmp a b && cat a", name, name), 0);
        assert_true(box->out.size > 0);
        for (const char *line = text_of(box->out); *line; line += strcspn(line, "\n") + 1)
            assert_in_range(strcspn(line, "\n"), 0, 100);
    }
}

static void an_edited_copy_runs_and_its_mistake_ends_it(void **state)
{
    sandbox *box = *state;
    assert_int_equal(sandbox_run(box, "scanlab lab key-list --source | sed 's/\\[300,/[7,/' >mine.hbase"), 0);
    run_lab(box, "mine.hbase");
    assert_contains(text_of(box->out), "wants 7 of 20000 rows");
    sandbox_write(box, "bad.hbase", sl_text("lab 'x'\nmeasure 'none'\nputs 'went on'\n"));
    assert_int_equal(sandbox_run(box, "scanlab lab bad.hbase --html page.html; echo $?; ls"), 0);
    assert_string_equal(text_of(box->out),
                        "x\n\nERROR RuntimeError: Unknown table none!\n1\nbad.hbase\nmine.hbase\n");
}

static void a_scripts_own_method_wins_over_a_command_that_hbase_lacks(void **state)
{
    sandbox *box = *state;
    assert_int_equal(sandbox_run(box, "echo 'def measure(x); x + 1; end; measure 3' | scanlab shell -n"), 0);
    assert_string_equal(text_of(box->out), "=> 4\n");
}

static void a_labs_page_is_the_same_twice(void **state)
{
    sandbox *box = *state;
    assert_int_equal(
        sandbox_run(box, "scanlab lab filter-volume --html a >said && scanlab lab filter-volume --html b "
                         "&& cmp a b && grep -c 'correct: three columns' a"),
        0);
}

static void a_labs_page_shows_what_it_printed_as_text(void **state)
{
    sandbox *box = *state;
    sandbox_write(box, "mine.hbase", sl_text("lab '<i>'\nputs \"</pre>\\0\"\nshow_table [['&', 1]]\n"));
    assert_int_equal(sandbox_run(box, "scanlab lab mine.hbase --html page >said && cat page"), 0);
    assert_contains(text_of(box->out), "<pre>&#60;i&#62;\n\n&#60;/pre&#62;\\x00\n\n  &#38;   1\n\n</pre>");
}

static void a_lab_that_caches_nothing_is_not_rerun_for_a_curve(void **state)
{
    sandbox *box = *state;
    sandbox_write(
        box, "a.hbase",
        sl_text("create 't', 'f'\nload 't', 1000\nflush 't'\nmeasure 't', CACHE_BLOCKS => false\n"));
    assert_int_equal(sandbox_run(box, "scanlab lab a.hbase --html page >said && cat page"), 0);
    assert_contains(text_of(box->out), "Scanned <b>1,000 rows</b>");
    assert_null(strstr(text_of(box->out), "What if"));
}

static void a_loop_that_would_never_end_is_called_wrong(void **state)
{
    sandbox *box = *state;
    assert_int_equal(
        sandbox_run(box, "scanlab lab partial-results --source | sed 's/BATCH => 3/BATCH => 1/' >a.hbase"),
        0);
    run_lab(box, "a.hbase");
    assert_lines(box, "resume at the last row 7 repeated WRONG never ends WRONG 25 repeated WRONG");
}

static void a_page_has_the_scans_before_the_first_experiment_and_spares_the_script(void **state)
{
    sandbox *box = *state;
    sandbox_write(box, "a.hbase",
                  sl_text("create 't', 'f'\nmeasure 't', ID => 'early'\nexperiment 'later'\n"));
    assert_int_equal(sandbox_run(box, "scanlab lab a.hbase --html ./a.hbase"), 2);
    assert_contains(text_of(box->err), "./a.hbase is the script itself");
    assert_int_equal(
        sandbox_run(box, "scanlab lab a.hbase --html page && grep -q '<h4>Scan &#34;early' page"), 0);
}

static void the_list_of_scans_shows_their_ids(void **state)
{
    sandbox *box = *state;
    sandbox_write(box, "a.hbase", sl_text("create 't', 'f'\nmeasure 't', ID => 'nightly'\nscans\n"));
    run_lab(box, "a.hbase");
    assert_contains(text_of(box->out), "| id nightly |");
}

static void wrong_usage_is_named(void **state)
{
    static const struct {
        const char *arguments, *part;
        int status;
    } cases[] = {
        {"polution", "unknown lab polution", 2},      {"pollution --fast", "unknown option --fast", 2},
        {"pollution partial-results", "one name", 2}, {"--html x", "one name", 2},
        {"paging --html", "needs a value", 2},        {"paging --html -", "needs a file", 2},
        {"key-list --rows 1,000", "plain digits", 2}, {"key-list --rows 0", "from 1", 2},
        {"paging --rows 5", "has no --rows", 2},      {"paging --check 150", "as in 2=15", 2},
        {"paging --check 9=1", "no exercise 9", 1},   {"paging --answers --html x", "only one of", 2},
        {"./none", "cannot open ./none", 1},          {"paging --html no/such/page", "no/such/page", 1},
    };
    sandbox *box = *state;
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        assert_int_equal(sandbox_run(box, "scanlab lab %s", cases[i].arguments), cases[i].status);
        assert_contains(text_of(box->err), cases[i].part);
    }
    assert_int_equal(sandbox_run(box, "scanlab lab --help"), 0);
    assert_contains(text_of(box->out), "Usage: scanlab lab");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(each_lab_runs_in_the_shell_and_gets_hbases_answers),
        sandbox_test(pollution_prints_hbases_numbers),
        sandbox_test(partial_results_prints_hbases_numbers),
        sandbox_test(paging_prints_hbases_numbers),
        sandbox_test(filter_volume_prints_hbases_numbers),
        sandbox_test(key_list_prints_hbases_numbers_and_scales),
        sandbox_test(tombstones_prints_hbases_numbers),
        sandbox_test(read_and_write_path_print_hbases_numbers),
        sandbox_test(moving_regions_prints_hbases_numbers),
        sandbox_test(the_exercises_have_hbases_answers),
        sandbox_test(a_student_can_check_an_answer_without_seeing_it),
        sandbox_test(a_report_explains_the_two_counts_of_a_scan_that_streams),
        sandbox_test(each_listed_lab_prints_the_same_twice_within_100_columns),
        sandbox_test(an_edited_copy_runs_and_its_mistake_ends_it),
        sandbox_test(a_scripts_own_method_wins_over_a_command_that_hbase_lacks),
        sandbox_test(a_labs_page_is_the_same_twice),
        sandbox_test(a_labs_page_shows_what_it_printed_as_text),
        sandbox_test(a_lab_that_caches_nothing_is_not_rerun_for_a_curve),
        sandbox_test(a_loop_that_would_never_end_is_called_wrong),
        sandbox_test(a_page_has_the_scans_before_the_first_experiment_and_spares_the_script),
        sandbox_test(the_list_of_scans_shows_their_ids),
        sandbox_test(wrong_usage_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
