/* `scanlab simulate` as its users call it. */
#include <sys/wait.h>
#include <unistd.h>

#include "src/observe/json_text.h"
#include "tests/support/sandbox.h"
#include "tests/support/terminal.h"
#include "tests/tools/simulate/studies.h"

/* The hot table fills half of a bucket cache, and three exports then flush it. */
static const char incident[] =
    "duration: 40s\nserver:\n"
    "  settings: {hbase.bucketcache.ioengine: offheap, hbase.bucketcache.size: 64}\n"
    "  disks: {count: 3, seek: 8ms, bandwidth: 100MB/s, read_ahead: 1MB}\ntables:\n"
    "  - {name: hot, rows: 16000, row_bytes: 1000, warm: true}\n"
    "  - {name: big, copies: 3, rows: 400000, row_bytes: 1000}\ntraffic:\n"
    "  - {name: <app>, get: hot, rate: 150/s}\n"
    "  - {name: hive, scan: big, from: 10s, rate: 25000/s, caching: 1000}\n";

static json_t *run_for_json(sandbox *box, const char *arguments)
{
    sandbox_write(box, "w.yaml", sl_text(incident));
    if (sandbox_run(box, "scanlab simulate --json %s", arguments) != 0 || box->err.size > 0)
        fail_msg("%s", text_of(box->err));
    json_t *answer = json_loads(text_of(box->out), 0, NULL);
    assert_non_null(answer);
    return answer;
}

static double figure(const json_t *of, const char *traffic, const char *key)
{
    const json_t *value = json_object_get(json_object_get(json_object_get(of, "traffic"), traffic), key);
    assert_true(json_is_number(value));
    return json_number_value(value);
}

static void one_disk_has_a_mean_of_one_and_a_half_reads(void **state)
{
    json_t *answer = run_for_json(*state, FIXTURES "/workloads/one-disk.yaml");
    assert_within(3, figure(answer, "app", "mean_us"), 7500);
    assert_true(figure(answer, "app", "hit_ratio") == 0);
    size_t i;
    const json_t *interval;
    double calls = 0;
    json_array_foreach (json_object_get(answer, "intervals"), i, interval) {
        assert_int_equal(sl_number_of(interval, "from_s"), 15 * i);
        calls += figure(interval, "app", "count");
    }
    assert_true(calls == figure(answer, "app", "count"));
    json_decref(answer);
}

static void the_text_is_the_same_twice_and_tells_the_causes_apart(void **state)
{
    sandbox *box = *state;
    sandbox_write(box, "w.yaml", sl_text(incident));
    assert_int_equal(
        sandbox_run(box, "scanlab simulate w.yaml --html a >said && scanlab simulate ./w.yaml --html b | "
                         "cmp - said && cmp a b && ! grep '<app>' a && cat said"),
        0);
    assert_contains(text_of(box->out), "Times are simulated");
    assert_contains(text_of(box->out), "\nLost cache hits add ");
    assert_contains(text_of(box->out), "\nBusy disks add ");
    assert_int_equal(sandbox_run(box, "sed 's/caching:/cache_blocks: no, &/' w.yaml | scanlab simulate -"),
                     0);
    assert_null(strstr(text_of(box->out), "Lost cache hits"));
}

static void a_server_that_falls_behind_is_said_to(void **state)
{
    sandbox *box = *state;
#define AT_RATE "sed 's/30m/20s/; s,100/s,%d,' " FIXTURES "/workloads/one-disk.yaml | scanlab simulate -"
    assert_int_equal(sandbox_run(box, AT_RATE, 220), 0); /* too little to fill the call queues */
    assert_contains(text_of(box->out), "The server has fallen behind");
    assert_int_equal(sandbox_run(box, AT_RATE, 180), 0);
    assert_null(strstr(text_of(box->out), "fallen behind"));
}

static const json_t *remedy_named(const json_t *answer, const char *name)
{
    size_t i;
    const json_t *remedy;
    json_array_foreach (json_object_get(answer, "remedies"), i, remedy) {
        if (strcmp(sl_text_of(remedy, "name"), name) == 0)
            return remedy;
    }
    fail_msg("no remedy %s", name);
    return NULL;
}

static double scanning_time(const json_t *outcome)
{
    return json_number_value(json_object_get(outcome, "scanning_s"));
}

static void remedies_are_ranked_and_have_their_price(void **state)
{
    sandbox *box = *state;
    json_t *answer = run_for_json(box, "--remedies w.yaml");
    const json_t *remedies = json_object_get(answer, "remedies"), *remedy;
    assert_int_equal(json_array_size(remedies), SL_REMEDY_COUNT);
    size_t i;
    json_array_foreach (remedies, i, remedy) {
        assert_true(figure(remedy, "<app>", "count") == figure(answer, "<app>", "count"));
        assert_true(json_array_size(json_object_get(remedy, "paste")) > 0);
        if (i > 0)
            assert_true(figure(json_array_get(remedies, i - 1), "<app>", "p99_us") <=
                        figure(remedy, "<app>", "p99_us"));
    }
    assert_true(figure(answer, "<app>", "hit_ratio") < 0.9);
    static const char *const sparing[] = {"cache_blocks false", "BLOCKCACHE false", "snapshot"};
    for (i = 0; i < SL_COUNT_OF(sparing); i++)
        assert_true(figure(remedy_named(answer, sparing[i]), "<app>", "hit_ratio") == 1);
    assert_true(figure(remedy_named(answer, "larger cache"), "<app>", "hit_ratio") >
                figure(answer, "<app>", "hit_ratio"));
    assert_within(10, scanning_time(remedy_named(answer, "throttle")), 2 * scanning_time(answer));
    assert_within(5, scanning_time(remedy_named(answer, "one scan after another")), 3 * 16);
    assert_contains(text_of(box->out), "'hbase.scan.cacheblock'='false'");

    /* The lines for the shell alter the tables that they are meant to. */
    const json_t *paste =
        json_array_get(json_object_get(remedy_named(answer, "BLOCKCACHE false"), "paste"), 0);
    sandbox_write(box, "pasted", sl_text(sl_text_of(paste, "line")));
    assert_int_equal(sandbox_run(box,
                                 "(echo '(1..3).each { |i| create \"big#{i}\", \"f\" }'; cat pasted; echo; "
                                 "echo 'describe \"big3\"') | scanlab shell -n"),
                     0);
    assert_contains(text_of(box->out), "BLOCKCACHE => 'false'");
    json_decref(answer);
}

/* 2,500 gets a second, of 10 ms each, keep 25 of the 30 handlers busy. */
static void separate_queues_take_no_handlers_from_the_gets(void **state)
{
    sandbox_write(*state, "busy.yaml",
                  sl_text("duration: 1s\nserver: {disks: {count: 1000, seek: 10ms}}\n"
                          "tables: [{name: t, rows: 1000, row_bytes: 100}]\ntraffic:\n"
                          "  - {name: app, get: t, rate: 2500/s, cache_blocks: false}\n"
                          "  - {name: job, scan: t, cache_blocks: false}\n"));
    json_t *answer = run_for_json(*state, "--remedies busy.yaml");
    assert_within(10, figure(remedy_named(answer, "separate scan queues"), "app", "mean_us"),
                  figure(answer, "app", "mean_us"));
    json_decref(answer);
}

static void steps_replay_with_their_own_check(void **state)
{
    sandbox *box = *state;
    sandbox_write(box, "w.yaml", sl_text(incident));
    assert_int_equal(sandbox_run(box, "scanlab simulate w.yaml --steps s"), 1);
    assert_contains(text_of(box->err), "at most 1 GiB");
    assert_int_equal(
        sandbox_run(box,
                    "sed 's/000,/0,/' w.yaml | scanlab simulate - --steps s && scanlab replay --check s"),
        0);
}

static void a_terminal_gets_a_progress_bar(void **state)
{
    sandbox *box = *state;
    int terminal, side;
    assert_int_equal(openpty(&terminal, &side, NULL, NULL, NULL), 0);
    sandbox_write(box, "w.yaml", sl_text(incident));
    pid_t reader = fork();
    if (reader == 0) { /* a terminal holds only so much */
        dup2(terminal, STDIN_FILENO);
        close(side);
        execlp("sh", "sh", "-c", "cat >\"$0\" 2>/dev/null", sandbox_path(box, "shown").text, (char *)NULL);
        _exit(1);
    }
    assert_int_equal(sandbox_run(box, "scanlab simulate w.yaml 2>%s", ttyname(side)), 0);
    assert_null(strstr(text_of(box->out), "Simulating"));
    close(side);
    waitpid(reader, NULL, 0);
    close(terminal);
    sandbox_read(box, "shown", &box->out);
    assert_contains(text_of(box->out), "\rSimulating [####################....................]  50%");
}

static void wrong_usage_is_named_and_harms_no_file(void **state)
{
    static const struct {
        const char *arguments, *part;
        int status;
    } cases[] = {
        {"", "takes one workload", 2},
        {"w.yaml --html w.yaml", "is the workload itself", 2},
        {"w.yaml --json --steps -", "same place", 2},
        {"w.yaml --steps ./w.yaml", "is the workload itself", 2},
        {FIXTURES "/workloads/one-disk.yaml --html out --steps ./out", "same place", 2},
        {"--from-jmx w.yaml --json", "only prints a workload", 2},
        {"none.yaml", "cannot open none.yaml", 1},
        {". ", "cannot read .", 1},
        {"w.yaml --html no/such/page", "cannot write no/such/page", 1},
        {"bad.yaml --html w.yaml", "bad.yaml: line 1: a workload has no key \"duraton\"", 1},
        {FIXTURES "/workloads/one-disk.yaml --steps w.yaml", "w.yaml is not a recording", 1},
        {FIXTURES "/workloads/one-disk.yaml --remedies", "needs both", 1},
    };
    sandbox *box = *state;
    sandbox_write(box, "w.yaml", sl_text(incident));
    sandbox_write(box, "bad.yaml", sl_text("duraton: 1s"));
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        assert_int_equal(sandbox_run(box, "scanlab simulate %s", cases[i].arguments), cases[i].status);
        assert_contains(text_of(box->err), cases[i].part);
    }
    sandbox_read(box, "w.yaml", &box->out);
    assert_string_equal(text_of(box->out), incident);
}

#define FIRST FIXTURES "/workloads/jmx-first.json"
#define SECOND FIXTURES "/workloads/jmx-second.json"

/* In the 22.5 s between them, the dumps count 1,485 gets, and 2,280 rows of export1. */
static void two_dumps_of_jmx_make_a_workload_that_runs(void **state)
{
    sandbox *box = *state;
    assert_int_equal(sandbox_run(box, "scanlab simulate --from-jmx " FIRST " " SECOND
                                      " >w && scanlab simulate w >said && cat w"),
                     0);
    assert_contains(text_of(box->out), "hbase.bucketcache.size: 24\n");
    assert_contains(text_of(box->out), "{name: 'profile', rows: 16083, row_bytes: 1000, regions: 1}");
    assert_contains(text_of(box->out), "get: 'profile', rate: 66/s");
    assert_contains(text_of(box->out), "scan: 'export1', rate: 101/s");
    assert_null(strstr(text_of(box->out), "put"));
    assert_int_equal(sandbox_run(box, "scanlab simulate --from-jmx " SECOND " " FIRST " | cmp - w"), 0);
}

static void a_dump_is_read_however_it_was_saved(void **state)
{
    static const char *const ways[] = {
        "(printf 'HTTP/1.1 200 OK\\r\\n\\r\\n'; cat)",
        "(printf '\\357\\273\\277'; sed 's/$/\\r/')",
        "(echo '<html><style>pre {margin: 0}</style><pre>'; cat; echo '</pre></html>')",
        "iconv -f UTF-8 -t UTF-16",
    };
    sandbox *box = *state;
    assert_int_equal(sandbox_run(box, "scanlab simulate --from-jmx " FIRST " >w && cat w"), 0);
    assert_contains(text_of(box->out), "get: 'profile', rate: 28.3/s"); /* 28,535 in 1,007 s */
    for (size_t i = 0; i < SL_COUNT_OF(ways); i++)
        assert_int_equal(sandbox_run(box, "%s <" FIRST " | scanlab simulate --from-jmx - | cmp - w", ways[i]),
                         0);
    assert_int_equal(sandbox_run(box, "head -n 99 " FIRST " | scanlab simulate --from-jmx -"), 1);
    assert_contains(text_of(box->err), "line 100: not JSON");
    assert_int_equal(
        sandbox_run(box, "sed s/=RegionServer/=Master/ " FIRST " | scanlab simulate --from-jmx -"), 1);
    assert_contains(text_of(box->err), "not from the master");
    assert_int_equal(sandbox_run(box, "sed s/=Runtime/=Other/ " FIRST " | scanlab simulate --from-jmx -"), 1);
    assert_contains(text_of(box->err), "from HBase and not from scanlab");
}

static void the_workload_in_the_help_is_valid(void **state)
{
    assert_int_equal(
        sandbox_run(*state, "scanlab simulate --help | sed '1,/^A workload/d' | scanlab simulate -"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(one_disk_has_a_mean_of_one_and_a_half_reads),
        sandbox_test(the_text_is_the_same_twice_and_tells_the_causes_apart),
        sandbox_test(a_server_that_falls_behind_is_said_to),
        sandbox_test(remedies_are_ranked_and_have_their_price),
        sandbox_test(separate_queues_take_no_handlers_from_the_gets),
        sandbox_test(steps_replay_with_their_own_check),
        sandbox_test(a_terminal_gets_a_progress_bar),
        sandbox_test(wrong_usage_is_named_and_harms_no_file),
        sandbox_test(two_dumps_of_jmx_make_a_workload_that_runs),
        sandbox_test(a_dump_is_read_however_it_was_saved),
        sandbox_test(the_workload_in_the_help_is_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
