/* What the recorded traces cannot show: chance, weights, cost, and the cases in which HBase breaks. */
#include "tests/engine/filter/trace.h"

#define FIVE_ROWS \
    "[[`a`,`f`,`q`,1,``],[`b`,`f`,`q`,1,``],[`c`,`f`,`q`,1,``],[`d`,`f`,`q`,1,``],[`e`,`f`,`q`,1,``]]"

static sl_filter_plan *parse(bench *b, const char *text)
{
    sl_filter_plan *plan = NULL;
    sl_error err;
    assert_ok(plan_of_text(b, sl_text(text), &plan, &err));
    return plan;
}

static sl_filter *start(bench *b, const sl_filter_plan *plan)
{
    sl_filter *filter = NULL;
    sl_error err;
    assert_ok(sl_filter_start(plan, &b->context, &filter, &err));
    return filter;
}

/* new java.util.Random(42) gives the floats .73 .05 .68 .05 .31, and then .94 .28 .71 .67 .09. */
static void random_rows_follow_the_seed(void **state)
{
    bench *b = *state;
    bench_load(b, FIVE_ROWS);
    assert_string_equal(trace_of(b, "[`RandomRowFilter`,0.5]"), "Wfg S 0 S 0 0");
    assert_string_equal(trace_of(b, "[`RandomRowFilter`,-1]"), "Wfg S S S S S");
    assert_string_equal(trace_of(b, "[`RandomRowFilter`,2]"), "Wfg 0 0 0 0 0");
    assert_string_equal(trace_of(b, "[`RandomRowFilter`,0.7]"), "Wfg S 0 S 0 0");
}

static void a_key_only_cell_loses_its_tags_but_not_its_weight(void **state)
{
    bench *b = *state;
    sl_filter_plan *plan = parse(b, "KeyOnlyFilter()");
    sl_filter *filter = start(b, plan);
    sl_cell in_array = {.value_size = 9, .tags_size = 11, .heap_size = 80};
    sl_cell in_buffer = {.value_size = 9, .heap_size = 64, .in_byte_buffer = true};
    sl_filter_transform(filter, &in_array);
    sl_filter_transform(filter, &in_buffer);
    assert_int_equal(in_array.value_size + in_array.tags_size, 0);
    assert_int_equal(in_array.heap_size, 80);
    assert_int_equal(in_buffer.heap_size, 88);
    sl_filter_free(filter);
    sl_filter_plan_release(plan);
}

static void comparators_mind_what_backs_a_cell(void **state)
{
    const char *is_long = "[`ValueFilter`,`=`,`long:7017280452245743464`]";
    const char *has_component = "[`RowFilter`,`=`,`component:1:\\\\x01`]";
    bench *b = *state;
    bench_load(b, "[[`r`,`f`,`q`,1,`abcdefghi`]]");
    assert_string_equal(trace_of(b, has_component), "fg 0");
    assert_string_equal(trace_of(b, is_long), "fg !");
    assert_string_equal(b->err.message, "a long comparator needs 8 bytes, but found 9 in row r");
    b->cells[0].in_byte_buffer = true;
    assert_string_equal(trace_of(b, is_long), "fg 0");
    assert_string_equal(trace_of(b, has_component), "fg !");
    assert_status(b->err.status, SL_ILLEGAL_STATE);
}

static void an_and_list_keeps_its_hint_when_a_member_has_none(void **state)
{
    bench *b = *state;
    bench_load(b, "[[`b`,`f`,`q`,1,``]]");
    assert_string_equal(trace_of(b, "[`AND`,[`ColumnPrefixFilter`,`z`],[`FuzzyRowFilter`,[`a`,`0`]]]"),
                        "fg 6(b/f:z).");
}

static void a_reversed_fuzzy_filter_steps_on_where_hbase_loops(void **state)
{
    bench *b = *state;
    bench_load(b, "[[`a`,`f`,`q`,1,``],[`b`,`f`,`q`,1,``],[`b`,`f`,`r`,1,``]]");
    assert_string_equal(reversed_trace_of(b, "[`FuzzyRowFilter`,[`a`,`0`]]"), "fg 6(b)6() 0");
}

static void each_start_has_fresh_state_and_a_retained_plan_lives_on(void **state)
{
    bench *b = *state;
    bench_load(b, FIVE_ROWS);
    sl_filter_plan *plan = parse(b, "WHILE PageFilter(2)");
    assert_ptr_equal(sl_filter_plan_retain(plan), plan);
    assert_null(sl_filter_plan_retain(NULL));
    for (int i = 0; i < 2; i++) {
        assert_string_equal(trace_of_plan(b, plan, false), "Wfg 0 0.");
        sl_filter_plan_release(plan);
    }
}

static void starting_takes_one_allocation_and_later_cells_none(void **state)
{
    bench *b = *state;
    bench_load(b, "[[`a`,`f`,`q`,1,`\\\\xFF`]]");
    sl_filter_plan *plan =
        parse(b, "ValueFilter(=,'regexstring:.') OR ValueFilter(=,'substring:x') OR RowSetFilter('b') OR "
                 "MultipleColumnPrefixFilter('x','y') OR DependentColumnFilter('f','q')");
    faulty_env_arm(&b->faulty, 0, 0);
    sl_filter *filter = start(b, plan);
    assert_int_equal(b->faulty.allocations, 1);
    for (int row = 0; row < 100; row++) {
        if (row == 1)
            faulty_env_arm(&b->faulty, 0, 0);
        assert_int_equal(sl_filter_judge(filter, b->cells), SL_FILTER_INCLUDE);
        assert_int_equal(sl_filter_judge(filter, b->cells), SL_FILTER_INCLUDE);
        sl_filter_reset(filter);
    }
    assert_int_equal(b->faulty.allocations, 0);
    sl_filter_free(filter);
    sl_filter_plan_release(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        bench_test(random_rows_follow_the_seed),
        bench_test(a_key_only_cell_loses_its_tags_but_not_its_weight),
        bench_test(comparators_mind_what_backs_a_cell),
        bench_test(an_and_list_keeps_its_hint_when_a_member_has_none),
        bench_test(a_reversed_fuzzy_filter_steps_on_where_hbase_loops),
        bench_test(each_start_has_fresh_state_and_a_retained_plan_lives_on),
        bench_test(starting_takes_one_allocation_and_later_cells_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
