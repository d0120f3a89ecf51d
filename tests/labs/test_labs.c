/* The .jsonl files here are the labs' steps with HBase 2.6.4's answers. A lab must take exactly those steps,
 * get those answers, and print the numbers that follow from them. */
#include <stdlib.h>
#include <unistd.h>

#include "src/cli/commands.h"
#include "src/lab/lab.h"
#include "tests/support/support.h"

typedef struct text {
    char of[4096];
} text;

/* Closes the file. */
static text contents(FILE *file)
{
    text all = {0};
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    assert_true(fread(all.of, 1, sizeof all.of, file) < sizeof all.of);
    fclose(file);
    return all;
}

/* Runs of spaces count as one. */
static void assert_line(const text *output, const char *line)
{
    text squeezed = {0};
    size_t size = 0;
    for (const char *at = output->of; *at; at++)
        if (*at != ' ' || (size > 0 && !strchr(" \n", squeezed.of[size - 1])))
            squeezed.of[size++] = *at;
    char whole[128];
    snprintf(whole, sizeof whole, "\n%s\n", line);
    assert_contains(squeezed.of, whole);
}

typedef struct witness {
    sl_server *server;
    FILE *recording;
    int steps, failing_step;
} witness;

static void assert_as_recorded(const witness *self, const json_t *step, const json_t *answer)
{
    json_t *recorded = json_loadf(self->recording, JSON_DISABLE_EOF_CHECK, NULL);
    assert_non_null(json_object_get(recorded, "expect"));
    json_t *differences = sl_answer_differences(json_object_get(recorded, "expect"), answer);
    if (json_array_size(differences) > 0)
        fail_msg("step %d is answered otherwise: %s", self->steps, json_dumps(differences, 0));
    json_object_del(recorded, "expect");
    json_object_del(recorded, "name");
    json_object_del(recorded, "about");
    if (!json_equal(recorded, step))
        fail_msg("step %d is %s, not %s", self->steps, json_dumps(step, 0), json_dumps(recorded, 0));
    json_decref(differences);
    json_decref(recorded);
}

static sl_status run_and_compare(void *context, const json_t *step, json_t **answer, sl_error *err)
{
    witness *self = context;
    if (++self->steps == self->failing_step)
        return sl_fail(err, SL_IO, "the disk is full");
    sl_status status = sl_run_step(self->server, step, answer, err);
    /* Reading the counters is scanlab's own step, and does nothing to the cache. */
    if (self->recording && strcmp(json_string_value(json_object_get(step, "op")), "counters") != 0)
        assert_as_recorded(self, step, *answer);
    return status;
}

static text run_lab(void (*run)(sl_lab *), witness *self, sl_status expected)
{
    sl_error err;
    assert_ok(sl_server_open(NULL, &self->server, &err));
    sl_lab lab = {.out = tmpfile(), .run_step = run_and_compare, .context = self};
    assert_non_null(lab.out);
    run(&lab);
    assert_status(lab.error.status, expected);
    json_decref(lab.answer);
    sl_server_close(self->server);
    return contents(lab.out);
}

static text run_against(void (*run)(sl_lab *), const char *recording)
{
    witness self = {.recording = fopen(recording, "r")};
    assert_non_null(self.recording);
    text output = run_lab(run, &self, SL_OK);
    assert_null(json_loadf(self.recording, JSON_DISABLE_EOF_CHECK, NULL));
    fclose(self.recording);
    return output;
}

static void pollution_prints_hbases_numbers(void **state)
{
    (void)state;
    text output = run_against(sl_lab_pollution, LAB_RECORDINGS "/pollution.jsonl");
    assert_line(&output, "first gets, cache empty 0 40 0 0 40 0");
    assert_line(&output, "gets before the scans 40 0 0 40 0 0");
    /* HBase does not say whose blocks it evicts, but these are the ones that hit before and miss after. */
    assert_line(&output, "while the scans run 0 0 40 0 0 0");
    assert_line(&output, "gets after the scans 0 40 0 40 0 0");
    assert_line(&output, "Blocks of \"big\" read from disk 827 5600");
    assert_contains(output.of,
                    "=true the scans evicted 40 of 40 hot blocks. The hit rate was 100%, then 0%.");
    assert_contains(output.of,
                    "=false the scans evicted 0 of 40 hot blocks. The hit rate was 100%, then 100%.");
    assert_contains(output.of, "6.8 times");
}

static void partial_results_prints_hbases_numbers(void **state)
{
    (void)state;
    text output = run_against(sl_lab_partial_results, LAB_RECORDINGS "/partial-results.jsonl");
    assert_line(&output, "whole rows 7 7 7 7 7 7");
    assert_line(&output, "batch 3+ 3+ 1 3+ 3+ 1 3+ 3+ 1 3+ 3+ 1 3+ 3+ 1 3+ 3+ 1");
    assert_line(&output, "partial results 4+ 3 1+ 4+ 2 2+ 4+ 1 3+ 4 4+ 3 1+ 4+ 2");
    assert_line(&output, "add one for each Result 6 rows right 18 rows WRONG 15 rows WRONG");
    assert_line(&output, "add one when the row key changes 6 rows right 6 rows right 6 rows right");
    assert_line(&output, "resume after the last row each once right 12 lost WRONG 6 lost WRONG");
    assert_line(&output, "resume at the last row 7 repeated WRONG 15 repeated WRONG 25 repeated WRONG");
    assert_line(&output, "resume after the last cell each once right each once right each once right");
}

static void a_failed_step_ends_a_lab_with_nothing_printed(void **state)
{
    (void)state;
    void (*const runs[])(sl_lab *) = {sl_lab_pollution, sl_lab_partial_results};
    for (size_t i = 0; i < SL_COUNT_OF(runs); i++) {
        for (int step = 1; step < 200; step += 37) {
            witness self = {.failing_step = step};
            text output = run_lab(runs[i], &self, SL_IO);
            assert_string_equal(output.of, "");
            assert_int_equal(self.steps, step);
        }
    }
}

/* What `scanlab lab FIRST SECOND` prints on the stream. The arguments may be NULL. */
static text run_command(FILE *stream, const char *first, const char *second, int expected_status)
{
    char *argv[] = {"lab", (char *)first, (char *)second, NULL};
    FILE *capture = tmpfile();
    int original = dup(fileno(stream));
    assert_true(capture && original >= 0);
    fflush(stream);
    dup2(fileno(capture), fileno(stream));
    int status = sl_cli_lab(1 + (first != NULL) + (second != NULL), argv);
    fflush(stream);
    dup2(original, fileno(stream));
    close(original);
    assert_int_equal(status, expected_status);
    return contents(capture);
}

static void each_listed_lab_prints_the_same_twice_within_100_columns(void **state)
{
    (void)state;
    static const char *const names[] = {"pollution", "partial-results"};
    text list = run_command(stdout, NULL, NULL, 0);
    for (size_t i = 0; i < SL_COUNT_OF(names); i++) {
        assert_contains(list.of, names[i]);
        text first = run_command(stdout, names[i], NULL, 0), second = run_command(stdout, names[i], NULL, 0);
        assert_true(strlen(first.of) > 0);
        assert_string_equal(first.of, second.of);
        for (const char *line = first.of; *line; line += strcspn(line, "\n") + 1)
            assert_in_range(strcspn(line, "\n"), 0, 100);
    }
}

static void wrong_usage_is_status_2_and_help_is_not(void **state)
{
    (void)state;
    text said = run_command(stderr, "polution", NULL, 2);
    assert_contains(said.of, "unknown lab polution");
    said = run_command(stderr, "pollution", "--fast", 2);
    assert_contains(said.of, "unknown option --fast");
    said = run_command(stderr, "pollution", "partial-results", 2);
    assert_contains(said.of, "one name");
    said = run_command(stdout, "--help", NULL, 0);
    assert_contains(said.of, "Usage: scanlab lab");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pollution_prints_hbases_numbers),
        cmocka_unit_test(partial_results_prints_hbases_numbers),
        cmocka_unit_test(a_failed_step_ends_a_lab_with_nothing_printed),
        cmocka_unit_test(each_listed_lab_prints_the_same_twice_within_100_columns),
        cmocka_unit_test(wrong_usage_is_status_2_and_help_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
