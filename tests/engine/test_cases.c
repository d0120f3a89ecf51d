/* Replays fixtures/cases, and compares every result and counter with what HBase answered. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/engine/engine.h"

static bool answers_as_recorded(sl_server *server, const char *line, const char *path, long number)
{
    sl_error err;
    json_t *step, *answer;
    assert_ok(sl_parse_step(sl_text(line), &step, &err));
    sl_run_step(server, step, &answer, &err);
    if (!answer)
        fail_msg("%s:%ld: %s", path, number, err.message);
    const json_t *expected = json_object_get(step, "expect");
    json_t *differences = json_is_object(expected) ? sl_answer_differences(expected, answer) : json_array();
    assert_non_null(differences);
    bool same = json_array_size(differences) == 0;
    if (!same) {
        char *text = json_dumps(differences, JSON_COMPACT);
        print_error("%s:%ld: [what, HBase, scanlab]: %.600s\n", path, number, text);
        free(text);
    }
    json_decref(differences);
    json_decref(answer);
    json_decref(step);
    return same;
}

static void replay(void **state)
{
    const char *path = *state;
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open(NULL, &server, &err));
    char *line = NULL;
    size_t capacity = 0;
    long number = 0, wrong = 0;
    while (getline(&line, &capacity, file) > 0)
        wrong += !answers_as_recorded(server, line, path, ++number);
    free(line);
    fclose(file);
    sl_server_close(server);
    assert_true(number > 0);
    assert_int_equal(wrong, 0);
}

#define CASES(file)                                                     \
    {                                                                   \
        .name = file "_cases_answer_as_hbase_did", .test_func = replay, \
        .initial_state = FIXTURES "/cases/" file ".jsonl"               \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASES("basic"),   CASES("bucket"), CASES("expiry"), CASES("filters"),
        CASES("formats"), CASES("guides"), CASES("limits"), CASES("lru"),
        CASES("midscan"), CASES("paging"), CASES("quirks"), CASES("reports"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
