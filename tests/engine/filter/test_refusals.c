/* Bad filters, the limits, and running out of memory. */
#include <stdio.h>

#include "tests/engine/filter/trace.h"

#define ILLEGAL "IllegalArgumentException"
#define UNSUPPORTED "UnsupportedOperationException"
#define ONE_CELL "[[`r`,`f`,`q`,1,`v`]]"

enum {
    MEGABYTE = 1024 * 1024,
};

static void assert_refusals(bench *b, const char *exception, const char *const (*cases)[2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *trace = trace_of(b, cases[i][0]);
        if (strcmp(trace, exception) != 0)
            fail_msg("%s gave %s", cases[i][0], trace);
        assert_contains(b->err.message, cases[i][1]);
    }
}

static void a_bad_string_is_pointed_at(void **state)
{
    static const char *const cases[][2] = {
        {"", "holds no filter"},
        {"PageFilter(1) OR Nothing()", "Filter Name Nothing not supported, at offset 17: \"Nothing()\""},
        {"PageFilter(1) AND PageFilter(x)", "at offset 29: \"x)\""},
        {"PageFilter(1) AND PageFilter(-1)", "cannot be negative, at offset 18: \"PageFilter(-1)\""},
        {"PageFilter(1) PageFilter(2)", "no AND or OR joins this to the rest, at offset 14"},
        {"PageFilter(1) AND ", "AND lacks a filter, at offset 14"},
        {"PrefixFilter('r') AND", "AND lacks a filter, at offset 18"},
        {"PrefixFilter('r') OR WHILE", "WHILE lacks a filter, at offset 21"},
        {"SKIP", "SKIP lacks a filter, at offset 0"},
        {"PageFilter(1))", "Mismatched parenthesis, at offset 13"},
        {"(PageFilter(1) OR SKIP PageFilter(2))", "needs more of them"},
        {"PageFilter(1,2)", "too many arguments, at offset 13"},
        {" PageFilter()", "too few arguments, at offset 1"},
        {"PrefixFilter('a)", "no ) outside quotes ends this term, at offset 0"},
        {"RowFilter(<,'substring:a')", "only with = and !=, at offset 12"},
        {"RowFilter(=,'regexstring:a[')", "pattern 'a[': unclosed character class near character 2"},
    };
    assert_refusals(*state, ILLEGAL, cases, SL_COUNT_OF(cases));
}

static void a_tree_of_the_wrong_shape_is_a_bad_step(void **state)
{
    static const char *const cases[][2] = {
        {"[]", "[name, arguments...]"},
        {"[1]", "[name, arguments...]"},
        {"[`SKIP`]", "SKIP: too few arguments"},
        {"[`SKIP`,[`OR`],[`OR`]]", "too many arguments"},
        {"[`AND`,[`OR`],3]", "argument 2 must be a filter"},
        {"[`PageFilter`,`1`]", "must be an integer"},
        {"[`ColumnCountGetFilter`,2147483648]", "must be a 32-bit integer"},
        {"[`ColumnPaginationFilter`,1,null]", "or a string"},
        {"[`KeyOnlyFilter`,1]", "must be true or false"},
        {"[`PrefixFilter`,1]", "must be a string or null"},
        {"[`RandomRowFilter`,`half`]", "must be a number"},
        {"[`TimestampsFilter`,1]", "must be an array"},
        {"[`TimestampsFilter`,[1,1.5]]", "item 2 must be an integer"},
        {"[`DependentColumnFilter`,`f`,`q`,true,`=`]", "too few arguments"},
        {"[`FuzzyRowFilter`,[`ab`,`0?`]]", "made of 0 and 1"},
        {"[`RowSetFilter`,1]", "must be a string"},
    };
    assert_refusals(*state, "BadStep", cases, SL_COUNT_OF(cases));
}

static void what_would_differ_from_java_is_unsupported(void **state)
{
    static const char *const cases[][2] = {
        {"RowFilter(=,'regexstring:(?c)a')", "CANON_EQ"},
        {"RowFilter(=,'regexstring:\\N{LINE FEED (LF)}')", "name"},
        {"RowFilter(=,'regexstring:\\b{g}')", "\\b{g}"},
        {"RowFilter(=,'regexstring:[a&&&b]')", "lone &"},
        {"[`RowFilter`,`=`,`regex:0:ISO-2022-JP:a`]", "charset"},
        {"[`RowFilter`,`=`,`joni:0:[a&&b]`]", "use the JAVA engine"},
    };
    assert_refusals(*state, UNSUPPORTED, cases, SL_COUNT_OF(cases));
}

/* The trace of `head`, `before` and `after` repeated around `middle`, and `tail`. */
static const char *trace_repeated(bench *b, const char *const parts[5], size_t times)
{
    sl_buffer text = {.memory = &sl_system_allocator};
    for (size_t part = 0; part < 5; part++)
        for (size_t i = 0; i < (part % 2 == 1 ? times : 1); i++)
            sl_buffer_add(&text, sl_text(parts[part]));
    sl_buffer_add_u8(&text, 0);
    const char *trace = trace_of(b, (const char *)text.data);
    sl_buffer_free(&text);
    return trace;
}

static void nesting_stops_at_100(void **state)
{
    static const char *const forms[][5] = {
        {"", "SKIP ", "PageFilter(2)", "", ""},
        {"", "(", "PageFilter(2)", ")", ""},
        {"", "[`AND`,", "[`PageFilter`,2]", "]", ""},
        {"[`OR`,`", "WHILE ", "PageFilter(2)", "", "`]"},
    };
    bench *b = *state;
    bench_load(b, ONE_CELL);
    for (size_t i = 0; i < SL_COUNT_OF(forms); i++) {
        size_t allowed = i == 3 ? 99 : 100;
        assert_string_equal(trace_repeated(b, forms[i], allowed), "Wfg 0");
        assert_string_equal(trace_repeated(b, forms[i], allowed + 1), ILLEGAL);
        assert_contains(b->err.message, "nested more than 100 deep");
        assert_string_equal(trace_repeated(b, forms[i], i == 2 ? 2000 : 200000), ILLEGAL);
    }
}

static void a_huge_pattern_is_refused_without_deep_recursion(void **state)
{
    static const char *const forms[][5] = {
        {"ValueFilter(=,'regexstring:", "(", "v", ")", "')"},
        {"ValueFilter(=,'regexstring:", "[", "v", "]", "')"},
        {"ValueFilter(=,'regexstring:v", "|a", "", "|b", "')"},
    };
    bench *b = *state;
    bench_load(b, ONE_CELL);
    for (size_t i = 0; i < SL_COUNT_OF(forms); i++) {
        assert_string_equal(trace_repeated(b, forms[i], 100), "fg 0");
        assert_string_equal(trace_repeated(b, forms[i], 300000), UNSUPPORTED);
    }
}

static void size_stops_at_16_megabytes(void **state)
{
    bench *b = *state;
    sl_buffer text = {.memory = &sl_system_allocator};
    sl_buffer_add(&text, sl_text("PageFilter(1)"));
    size_t padding = 16 * MEGABYTE + 1 - text.size;
    memset(sl_buffer_extend(&text, padding), ' ', padding);
    sl_filter_plan *plan = NULL;
    assert_status(plan_of_text(b, sl_buffer_bytes(&text), &plan, &b->err), SL_ILLEGAL_ARGUMENT);
    assert_contains(b->err.message, "larger than 16 MB");
    text.size--;
    assert_status(plan_of_text(b, sl_buffer_bytes(&text), &plan, NULL), SL_OK);
    sl_filter_plan_release(plan);

    json_t *half = json_pack("[ss%]", "PrefixFilter", text.data, (size_t)8 * MEGABYTE);
    json_t *tree = json_pack("[sOo]", "OR", half, half);
    assert_string_equal(trace_of_json(b, tree, false), ILLEGAL);
    assert_contains(b->err.message, "larger than 16 MB");
    json_decref(tree);
    sl_buffer_free(&text);
}

static void an_or_list_takes_10000_members(void **state)
{
    static const char *const form[] = {"", "RowFilter(=,'regexstring:^x') OR ", "RowFilter(=,'binary:b')", "",
                                       ""};
    bench *b = *state;
    bench_load(b, "[[`a`,`f`,`q`,1,``],[`b`,`f`,`q`,1,``],[`x`,`f`,`q`,1,``]]");
    assert_string_equal(trace_repeated(b, form, 9999), "fg S 0 0");
}

static void a_runaway_match_fails_the_read(void **state)
{
    bench *b = *state;
    bench_load(b, "[[`r`,`f`,`q`,1,`aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa?`]]");
    assert_string_equal(
        trace_of(b, "ValueFilter(=,'regexstring:^(a+)+\\1$') OR ValueFilter(=,'regexstring:a')"), "fg !");
    assert_status(b->err.status, SL_DO_NOT_RETRY);
    assert_string_equal(b->err.message,
                        "row r: pattern '^(a+)+\\x5C1$': the match takes more than 200 million steps");
}

static void what_backtracks_for_ever_elsewhere_is_answered(void **state)
{
    static const char *const patterns[] = {"^(a+)+$",     "^(\\w+\\s?)*$", "(a|aa)*[b]",
                                           ".*a.*a.*[b]", "a*?[b]",        "a{70000}"};
    bench *b = *state;
    char value[20001];
    memset(value, 'a', sizeof value);
    value[sizeof value - 1] = '?';
    bench_load(b, ONE_CELL);
    for (size_t i = 0; i < SL_COUNT_OF(patterns); i++) {
        b->cells[0].value_size = i < 2 || i == 5 ? 1000 : sizeof value;
        b->cells[0].value = (const uint8_t *)value + sizeof value - b->cells[0].value_size;
        char filter[64];
        snprintf(filter, sizeof filter, "ValueFilter(=,'regexstring:%s')", patterns[i]);
        assert_string_equal(trace_of(b, filter), "fg 3");
    }
}

static void every_failed_allocation_is_reported_and_leaks_nothing(void **state)
{
    static const char *const filters[] = {
        "(ColumnPrefixFilter('q') OR (SKIP ValueFilter(=,'regexstring:v.'))) AND KeyOnlyFilter(true)",
        "DependentColumnFilter('f','q') AND TimestampsFilter(1) AND RowSetFilter('b') AND PrefixFilter('')",
        "[`OR`,[`FuzzyRowFilter`,[`b`,`0`],[`c`,`0`]],[`MultiRowRangeFilter`,[`b`,true,`c`]]]",
    };
    bench *b = *state;
    bench_load(b, "[[`a`,`f`,`q`,1,`v\\\\xFF`],[`b`,`f`,`q`,1,`w`]]");
    for (size_t i = 0; i < SL_COUNT_OF(filters); i++) {
        long failing = 0, live = b->faulty.live_allocations;
        do {
            faulty_env_arm(&b->faulty, ++failing, 0);
            trace_of(b, filters[i]);
            assert_status(b->err.status, b->faulty.fired ? SL_NO_MEMORY : SL_OK);
            assert_int_equal(b->faulty.live_allocations, live);
        } while (b->faulty.fired);
        assert_true(failing > 5);
    }
}

static void a_registry_is_whole_or_absent(void **state)
{
    bench *b = *state;
    sl_filter_registry *registry = NULL;
    for (long failing = 1; !registry; failing++) {
        faulty_env_arm(&b->faulty, failing, 0);
        registry = sl_filter_registry_new(&b->faulty.env.memory);
        assert_int_equal(registry == NULL, b->faulty.fired);
    }
    sl_filter_registry_free(registry);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        bench_test(a_bad_string_is_pointed_at),
        bench_test(a_tree_of_the_wrong_shape_is_a_bad_step),
        bench_test(what_would_differ_from_java_is_unsupported),
        bench_test(nesting_stops_at_100),
        bench_test(a_huge_pattern_is_refused_without_deep_recursion),
        bench_test(size_stops_at_16_megabytes),
        bench_test(an_or_list_takes_10000_members),
        bench_test(a_runaway_match_fails_the_read),
        bench_test(what_backtracks_for_ever_elsewhere_is_answered),
        bench_test(every_failed_allocation_is_reported_and_leaks_nothing),
        bench_test(a_registry_is_whole_or_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
