/* The files in recorded/ hold the traces (trace.h) of HBase 2.6.4's own filter classes on JDK 17, after a
 * round trip through protobuf. A line gives either the cells for the lines after it, or a filter and its
 * trace. A trace that ends in ? is where HBase crashed or looped. All but quirks.jsonl are random. */
#include <stdio.h>

#include "tests/engine/filter/trace.h"

static void check_case(bench *b, const json_t *line, int number)
{
    bool reversed = json_is_true(json_object_get(line, "reversed"));
    const char *trace = trace_of_json(b, json_object_get(line, "filter"), reversed);
    assert_recorded_trace(b, trace, line, number);
}

static void check_file(bench *b, const char *path)
{
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    int number = 0;
    for (json_t *line; (line = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(line)) {
        number++;
        if (json_object_get(line, "cells"))
            bench_set_cells(b, json_object_get(line, "cells"));
        else
            check_case(b, line, number);
    }
    assert_true(feof(file) && number > 1);
    fclose(file);
}

static void quirks_are_kept(void **state)
{
    check_file(*state, RECORDED "/quirks.jsonl");
}

static void random_trees_answer_as_in_hbase(void **state)
{
    check_file(*state, RECORDED "/trees.jsonl");
}

static void random_strings_parse_as_in_hbase(void **state)
{
    check_file(*state, RECORDED "/language.jsonl");
}

static void random_patterns_match_as_in_java(void **state)
{
    check_file(*state, RECORDED "/patterns.jsonl");
}

/* The JDK's answers, from RandomPatterns.java. scanlab may refuse a pattern or a value, but only rarely. */
static const char *jdk_answers = RECORDED "/jdk.jsonl";

static void random_patterns_match_as_in_the_jdk_or_are_refused(void **state)
{
    bench *b = *state;
    FILE *file = fopen(jdk_answers, "r");
    assert_non_null(file);
    int cases = 0, refused = 0, wrong = 0;
    for (json_t *line; (line = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(line)) {
        const char *expected = json_string_value(json_object_get(line, "trace"));
        if (!expected) {
            bench_set_cells(b, json_object_get(line, "cells"));
            for (size_t i = 0; i < b->cell_count; i++)
                b->cells[i].in_byte_buffer = true;
            continue;
        }
        json_t *filter = json_pack("[ssO]", "ValueFilter", "=", json_object_get(line, "comparator"));
        const char *trace = trace_of_json(b, filter, false);
        bool is_refused = b->err.status == SL_UNSUPPORTED;
        bool is_right = is_refused
                            ? strncmp(trace, "fg", 2) != 0 || strncmp(trace, expected, strlen(trace) - 2) == 0
                            : strcmp(trace, expected) == 0;
        if (!is_right && wrong++ < 20)
            print_error("%s\nJDK     %s\nscanlab %s %s\n", json_string_value(json_array_get(filter, 2)),
                        expected, trace, b->err.status == SL_OK ? "" : b->err.message);
#ifndef __GLIBC__
        is_refused &= !strstr(b->err.message, "iconv cannot read");
#endif
        refused += is_refused && !json_is_true(json_object_get(line, "may_refuse"));
        cases++;
        json_decref(filter);
    }
    assert_true(feof(file));
    fclose(file);
    print_message("%d cases: %d wrong, %d refused\n", cases, wrong, refused);
    assert_int_equal(wrong, 0);
    assert_true(refused * 50 < cases);
}

int main(int argc, char **argv)
{
    jdk_answers = argc > 1 ? argv[1] : jdk_answers;
    const struct CMUnitTest tests[] = {
        bench_test(quirks_are_kept),
        bench_test(random_trees_answer_as_in_hbase),
        bench_test(random_strings_parse_as_in_hbase),
        bench_test(random_patterns_match_as_in_java),
        bench_test(random_patterns_match_as_in_the_jdk_or_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
