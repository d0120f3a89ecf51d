/* The `scanlab` program, run as a user runs it. */
#include "tests/support/sandbox.h"

#define CREATE "{\"op\":\"create\",\"table\":\"t\",\"families\":[{\"NAME\":\"f\"}]}\n"
#define LOAD                                                                                                \
    "{\"op\":\"load\",\"table\":\"t\",\"prefix\":\"r\",\"rows\":5,\"columns\":[\"f:q\"],\"value_bytes\":1}" \
    "\n"
#define SCAN "{\"op\":\"scan\",\"table\":\"t\",\"quiet\":true}\n"

/* `input` is both the standard input and the file steps.jsonl. */
static const sandbox *run_with(sandbox *box, const char *input, const char *const *arguments)
{
    sandbox_write(box, "steps.jsonl", sl_text(input));
    program_run_with(box, sl_text(input), arguments);
    return box;
}

#define run(box, input, ...) run_with(box, input, (const char *[]){__VA_ARGS__, NULL})

static void assert_prints(const sandbox *ran, int status, const char *part)
{
    assert_string_equal(text_of(ran->err), "");
    assert_contains(text_of(ran->out), part);
    assert_int_equal(ran->status, status);
}

static void assert_complains(const sandbox *ran, int status, const char *part)
{
    assert_contains(text_of(ran->err), part);
    assert_int_equal(ran->status, status);
}

static void help_and_version_go_to_standard_output(void **state)
{
    assert_prints(run(*state, "", "--version"), 0, sl_version());
    assert_prints(run(*state, "", "--help"), 0, "replay FILE");
    assert_prints(run(*state, "", "replay", "--help"), 0, "--check");
    assert_prints(run(*state, "", "hfile", "--help"), 0, "dump");
}

static void wrong_usage_is_status_two(void **state)
{
    assert_complains(run(*state, "", NULL), 2, "Usage: scanlab");
    assert_complains(run(*state, "", "frob"), 2, "unknown command frob");
    assert_complains(run(*state, "", "replay"), 2, "one file");
    assert_complains(run(*state, "", "replay", "a", "b"), 2, "one file");
    assert_complains(run(*state, "", "replay", "--frob", "-"), 2, "unknown option --frob");
    assert_complains(run(*state, "", "replay", "-x", "-"), 2, "unknown option -x");
    assert_complains(run(*state, "", "replay", "-", "--conf"), 2, "--conf needs a value");
    assert_complains(run(*state, "", "replay", "-Dkey", "-"), 2, "key=value");
    assert_complains(run(*state, "", "replay", "--dir=", "-"), 2, "empty");
}

static void replay_answers_each_step_on_a_line_and_goes_on_after_a_refusal(void **state)
{
    static const char steps[] = "\xEF\xBB\xBF" CREATE "\r\n" CREATE "{\"op\":\"clock\"}";
    static const char answers[] =
        "{}\n{\"error\":\"TableExistsException\",\"message\":\"table t already exists\"}\n"
        "{\"now\":1700000000000}\n";
    assert_prints(run(*state, steps, "replay", "steps.jsonl"), 0, answers);
    assert_prints(run(*state, steps, "replay", "-"), 0, answers);
}

static void a_malformed_step_stops_the_replay_at_its_line(void **state)
{
    const sandbox *ran = run(*state, CREATE "\n{\"op\":\"frob\"}\n" SCAN, "replay", "steps.jsonl");
    assert_complains(ran, 1, "scanlab: steps.jsonl: line 3: unknown op");
    assert_string_equal(text_of(ran->out), "{}\n");
    assert_complains(run(*state, CREATE "{oops\n", "replay", "-"), 1, "standard input: line 2");
}

static void input_that_cannot_be_read_is_status_one(void **state)
{
    assert_complains(run(*state, "", "replay", "missing.jsonl"), 1, "cannot open missing.jsonl");
    assert_complains(run(*state, "", "replay", "."), 1, "cannot read");
    assert_complains(run(*state, "\x1F\x8B\x08", "replay", "-"), 1, "compressed");
    assert_complains(run(*state, "", "replay", "--conf", "missing.xml", "-"), 1, "missing.xml");
    assert_complains(run(*state, "", "replay", "-Dhbase.rpc.timeout=soon", "-"), 1, "hbase.rpc.timeout");
}

static void output_that_cannot_be_written_is_status_one(void **state)
{
    sandbox_write(*state, "steps.jsonl", sl_text(CREATE));
    sandbox_run(*state, "scanlab replay steps.jsonl 1</dev/null");
    assert_complains(*state, 1, "cannot write");
    sandbox_run(*state, "scanlab --help 1</dev/null");
    assert_complains(*state, 1, "cannot write");
}

static void check_passes_a_recorded_scenario(void **state)
{
    static const char recorded[] = FIXTURES "/cases/midscan.jsonl";
    assert_prints(run(*state, "", "replay", "--check", recorded), 0, "answers are as expected");
}

static void check_shows_each_difference_with_its_line(void **state)
{
    static const char steps[] = "{\"op\":\"clock\",\"expect\":{\"now\":1700000000000}}\n"
                                "{\"op\":\"clock\",\"expect\":{\"now\":5}}\n"
                                "{\"op\":\"flush\",\"table\":\"t\",\"expect\":{}}\n";
    const sandbox *ran = run(*state, steps, "replay", "--check", "steps.jsonl");
    assert_prints(ran, 1, "steps.jsonl: line 2: now differs\n  expected 5\n  got      1700000000000\n");
    assert_contains(text_of(ran->out), "table t does not exist");
    assert_contains(text_of(ran->out), "1 of 3 answers");
}

static void check_fails_when_a_step_without_an_expectation_does(void **state)
{
    static const char steps[] = "{\"op\":\"flush\",\"table\":\"t\"}\n{\"op\":\"start\",\"expect\":{}}\n";
    assert_prints(run(*state, steps, "replay", "--check", "-"), 1, "line 1: a step with no");
}

static void check_does_not_pass_when_there_is_nothing_to_check(void **state)
{
    assert_complains(run(*state, CREATE, "replay", "--check", "-"), 1, "nothing to check");
    assert_complains(run(*state, "{\"op\":\"clock\",\"expect\":5}", "replay", "--check", "-"), 1,
                     "must be an object");
}

static void start_overrides_d_which_overrides_conf(void **state)
{
    sandbox_write(*state, "site.xml",
                  sl_text("<configuration><property><name>hbase.client.scanner.caching</name>"
                          "<value>2</value></property></configuration>"));
    static const char three[] = "-Dhbase.client.scanner.caching=3";
    assert_prints(run(*state, CREATE LOAD SCAN, "replay", "--conf", "site.xml", "-"), 0, "\"RPC_CALLS\":3,");
    assert_prints(
        run(*state, "{\"op\":\"start\"}\n" CREATE LOAD SCAN, "replay", three, "--conf", "site.xml", "-"), 0,
        "\"RPC_CALLS\":2,");
    assert_prints(run(*state,
                      "{\"op\":\"start\",\"config\":{\"hbase.client.scanner.caching\":9}}\n" CREATE LOAD SCAN,
                      "replay", three, "-"),
                  0, "\"RPC_CALLS\":1,");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(help_and_version_go_to_standard_output),
        sandbox_test(wrong_usage_is_status_two),
        sandbox_test(replay_answers_each_step_on_a_line_and_goes_on_after_a_refusal),
        sandbox_test(a_malformed_step_stops_the_replay_at_its_line),
        sandbox_test(input_that_cannot_be_read_is_status_one),
        sandbox_test(output_that_cannot_be_written_is_status_one),
        sandbox_test(check_passes_a_recorded_scenario),
        sandbox_test(check_shows_each_difference_with_its_line),
        sandbox_test(check_does_not_pass_when_there_is_nothing_to_check),
        sandbox_test(check_fails_when_a_step_without_an_expectation_does),
        sandbox_test(start_overrides_d_which_overrides_conf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
