/* Custom filters, and the RowSetFilter that is built as one. */
#include <stdio.h>

#include "tests/engine/filter/trace.h"

#define CELLS \
    "[[`a`,`f`,`p`,2,`x`],[`a`,`f`,`q`,1,`y`],[`b`,`f`,`p`,1,`y`],[`c`,`g`,`q`,1,`x`],[`d`,`f`,`q`,1,`z`]]"
#define ILLEGAL "IllegalArgumentException"

static void add(bench *b, const char *name, sl_custom_filter callbacks, void *context)
{
    sl_error err;
    callbacks.size = sizeof callbacks;
    assert_ok(sl_filter_registry_add(b->registry, name, &callbacks, context, &err));
    bench_load(b, CELLS);
}

static void absent_callbacks_pass_everything(void **state)
{
    add(*state, "com.example.Plain", (sl_custom_filter){0}, NULL);
    assert_string_equal(trace_of(*state, "com.example.Plain()"), "fg 00 0 0 0");
    assert_string_equal(trace_of(*state, "com.example.Plain(1)"), ILLEGAL);
}

static void bad_registrations_are_refused(void **state)
{
    bench *b = *state;
    struct {
        sl_custom_filter known;
        void *later;
    } next = {.known = {.size = sizeof next}};
    const char *names[] = {NULL, "", "a b", "a(", "PageFilter", "OR", "RowSetFilter"};
    for (size_t i = 0; i < SL_COUNT_OF(names); i++)
        assert_status(sl_filter_registry_add(b->registry, names[i], &next.known, NULL, NULL),
                      SL_ILLEGAL_ARGUMENT);
    const sl_custom_filter unsized = {0}, huge = {.size = sizeof huge, .state_size = SIZE_MAX};
    assert_status(sl_filter_registry_add(b->registry, "A", NULL, NULL, NULL), SL_ILLEGAL_ARGUMENT);
    assert_status(sl_filter_registry_add(b->registry, "A", &unsized, NULL, NULL), SL_ILLEGAL_ARGUMENT);
    assert_status(sl_filter_registry_add(b->registry, "A", &huge, NULL, NULL), SL_ILLEGAL_ARGUMENT);
    assert_status(sl_filter_registry_add(b->registry, "A", &next.known, NULL, NULL), SL_OK);
    next.later = &next;
    assert_status(sl_filter_registry_add(b->registry, "B", &next.known, NULL, NULL), SL_UNSUPPORTED);
}

/* Logs its life to its context. Its first argument says at which stage to fail. */
typedef struct diary {
    char text[128];
} diary;

static void log_stage(sl_filter_call *call, const char *stage)
{
    char *text = ((diary *)call->context)->text;
    snprintf(text + strlen(text), sizeof(diary) - strlen(text), "%s ", stage);
    if (strcmp(call->settings, stage) == 0) {
        sl_filter_call_fail(call, "as asked");
        sl_filter_call_fail(call, "and again");
    }
}

static void *logged_parse(sl_filter_call *call, const sl_bytes *arguments, size_t count)
{
    assert_null(call->state);
    assert_non_null(sl_filter_call_alloc(call, 3, 5));
    call->settings = (void *)arguments[0].data;
    log_stage(call, "parse");
    for (size_t i = 1; i < count; i++)
        log_stage(call, sl_show(arguments[i]).text);
    return call->settings;
}

static void logged_free(sl_filter_call *call)
{
    log_stage(call, "free");
}

static void logged_start(sl_filter_call *call)
{
    assert_int_equal((*(int64_t *)call->state)++, 0);
    assert_non_null(sl_filter_call_alloc(call, 3, 5));
    log_stage(call, "start");
}

static void logged_stop(sl_filter_call *call)
{
    log_stage(call, "stop");
}

static bool logged_skips_row(sl_filter_call *call, const sl_cell *first)
{
    log_stage(call, sl_show(sl_cell_row(first)).text);
    return first->row[0] == 'a';
}

static void callbacks_run_in_order_and_may_fail(void **state)
{
    static const char *const cases[][4] = {
        {"Logged(no, 'it''s', 7)", "fg S 0 0 0", "parse it's 7 start a b c d stop free ", NULL},
        {"[`Logged`,`stop`,`\\\\x00`]", "fg S 0 0 0", "parse \\x00 start a b c d stop free ", NULL},
        {"[`Logged`,`parse`]", ILLEGAL, "parse ", "Logged: as asked"},
        {"Logged(no) AND Logged(start)", "DoNotRetryIOException", "parse parse start start stop free free ",
         "Logged: as asked"},
        {"Logged(b)", "fg S !", "parse start a b stop free ", "Logged: as asked"},
    };
    bench *b = *state;
    diary log;
    add(b, "Logged",
        (sl_custom_filter){.state_size = sizeof(int64_t),
                           .parse = logged_parse,
                           .free_settings = logged_free,
                           .start = logged_start,
                           .stop = logged_stop,
                           .skips_row = logged_skips_row},
        &log);
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        log.text[0] = '\0';
        assert_string_equal(trace_of(b, cases[i][0]), cases[i][1]);
        assert_string_equal(log.text, cases[i][2]);
        if (cases[i][3])
            assert_string_equal(b->err.message, cases[i][3]);
    }
}

static void shout(sl_filter_call *call, const sl_cell *cell)
{
    char loud[] = {(char)(sl_cell_value(cell).data[0] - 'a' + 'A'), '\0'};
    sl_filter_call_set_value(call, sl_text(loud));
}

static void keep_last_cell(sl_filter_call *call, sl_filter_row *row)
{
    (void)call;
    size_t count = sl_filter_row_count(row);
    for (size_t i = 0; sl_filter_row_cell(row, i + 1); i++)
        sl_filter_row_remove(row, i);
    sl_filter_row_remove(row, count);
    assert_int_equal(sl_filter_row_count(row), count);
}

static bool needs_g(sl_filter_call *call, sl_bytes family)
{
    (void)call;
    return sl_bytes_equal(family, sl_text("g"));
}

static void values_and_rows_can_be_edited(void **state)
{
    bench *b = *state;
    add(b, "Edit",
        (sl_custom_filter){.needs_whole_rows = true,
                           .transform = shout,
                           .edit_row = keep_last_cell,
                           .needs_family = needs_g},
        NULL);
    long failing = 0;
    do {
        faulty_env_arm(&b->faulty, ++failing, 0);
        trace_of(b, "[`AND`,[`Edit`]]");
        assert_status(b->err.status, b->faulty.fired ? SL_NO_MEMORY : SL_OK);
    } while (b->faulty.fired);
    assert_string_equal(b->trace.data, "Wg 0<X>0<Y>-1 0<Y> 0<X> 0<Z>");
}

/* Its context says which mistake to make, if any. */
static sl_filter_code clumsy_judge(sl_filter_call *call, const sl_cell *cell)
{
    switch (*(const char *)call->context) {
    case 's':
        sl_filter_call_seek(call, sl_cell_row(cell), sl_text(""), sl_text(""), 0);
        break;
    case 'v':
        sl_filter_call_set_value(call, sl_text(""));
        break;
    case 'a':
        assert_null(sl_filter_call_alloc(call, SIZE_MAX / 2 + 2, 2));
        break;
    case 'c':
        return (sl_filter_code)7;
    default:
        break;
    }
    return SL_FILTER_SEEK_NEXT_USING_HINT;
}

static void clumsy_hint(sl_filter_call *call, const sl_cell *cell)
{
    sl_bytes family = sl_cell_family(cell);
    if (*(const char *)call->context == 'l')
        family.size = 128;
    if (sl_cell_timestamp(cell) == 2)
        sl_filter_call_seek(call, sl_cell_row(cell), family, sl_text("q"), 1);
}

static void a_misused_helper_fails_the_read(void **state)
{
    static const char *const cases[][2] = {{"s", "hint callback only"},
                                           {"v", "transform callback only"},
                                           {"a", "out of memory"},
                                           {"c", "no sl_filter_code"},
                                           {"l", "longer than HBase"}};
    bench *b = *state;
    char mistake = 0;
    add(b, "Clumsy", (sl_custom_filter){.judge = clumsy_judge, .hint = clumsy_hint}, &mistake);
    assert_string_equal(trace_of(b, "Clumsy()"), "fg 6(a/f:q/1)6() 6() 6() 6()");
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        mistake = cases[i][0][0];
        assert_contains(trace_of(b, "Clumsy()"), "!");
        assert_contains(b->err.message, cases[i][1]);
    }
}

static void a_row_set_seeks_to_its_rows(void **state)
{
    bench *b = *state;
    bench_load(b, CELLS);
    assert_string_equal(trace_of(b, "RowSetFilter('bb','b','b')"), "fg 6(b)6(b) 0 5.");
    assert_string_equal(reversed_trace_of(b, "[`RowSetFilter`,`b`,`bb`]"), "fg 6(bb) 6(bb) 0 5.");
    assert_string_equal(trace_of(b, "RowSetFilter()"), "fg 5.");
    assert_string_equal(trace_of(b, "RowSetFilter('')"), ILLEGAL);
}

static void a_row_set_works_inside_other_filters(void **state)
{
    bench *b = *state;
    bench_load(b, CELLS);
    assert_string_equal(trace_of(b, "ValueFilter(=,'binary:z') AND RowSetFilter('c','d')"),
                        "fg 6(c)6(c) 6(c) 3 0");
    assert_string_equal(trace_of(b, "RowSetFilter('b') OR RowSetFilter('d')"), "fg 6(b)6(b) 0 3 0");
    assert_string_equal(
        trace_of(b, "RowSetFilter('b') OR SingleColumnValueFilter('f','q',=,'binary:z',true,true)"),
        "Wfg 03D 0 0D 0");
    assert_string_equal(trace_of(b, "WHILE RowSetFilter('a','c')"), "Wfg 00 6().");
    assert_string_equal(reversed_trace_of(b, "SKIP (RowSetFilter('b') AND KeyOnlyFilter())"),
                        "Wfg 6() 6() 0<> 55");
}

static void a_row_set_agrees_with_a_plain_search(void **state)
{
    bench *b = *state;
    uint64_t seed = 1;
    bool wanted[1000] = {false};
    json_t *tree = loose_json("[`RowSetFilter`,`999`]");
    wanted[999] = true;
    for (int i = 0; i < 300; i++) {
        int row = (int)random_below(&seed, SL_COUNT_OF(wanted));
        wanted[row] = true;
        json_array_append_new(tree, json_sprintf("%03d", row));
    }
    sl_error err;
    sl_filter_plan *plan = NULL;
    sl_filter *filter = NULL;
    assert_ok(plan_of_json(b, tree, &plan, &err));
    json_decref(tree);
    assert_ok(sl_filter_start(plan, &b->context, &filter, &err));
    for (int row = 0, next = 0; row < 1000; row++) {
        char key[16], next_key[16];
        while (next < row || !wanted[next])
            next++;
        snprintf(key, sizeof key, "%03d", row);
        snprintf(next_key, sizeof next_key, "%03d", next);
        sl_cell cell = sl_first_on_row(sl_text(key));
        assert_int_equal(sl_filter_judge(filter, &cell),
                         wanted[row] ? SL_FILTER_INCLUDE : SL_FILTER_SEEK_NEXT_USING_HINT);
        if (!wanted[row])
            assert_bytes(sl_cell_row(sl_filter_hint(filter, &cell)), next_key);
        sl_filter_reset(filter);
    }
    sl_filter_free(filter);
    sl_filter_plan_release(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        bench_test(absent_callbacks_pass_everything),     bench_test(bad_registrations_are_refused),
        bench_test(callbacks_run_in_order_and_may_fail),  bench_test(values_and_rows_can_be_edited),
        bench_test(a_misused_helper_fails_the_read),      bench_test(a_row_set_seeks_to_its_rows),
        bench_test(a_row_set_works_inside_other_filters), bench_test(a_row_set_agrees_with_a_plain_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
