/* Seeded random tables, reads and faults, against the model. */
#include "tests/engine/model.h"

enum {
    SEEDS = 40,
    WRITES = 400, /* for one table */
};

/* Later than any cell of the model, so that no marker covers it. */
#define LATE_CELL ":late/500=x "

/* Frees `got`. */
static void assert_as_modelled(const model *table, const model_read *read, sl_buffer *got, int seed)
{
    sl_error why;
    if (!model_agrees(table, read, got, true, &why))
        fail_msg("seed %d: %s", seed, why.message);
}

static void check_scan(model *table, int seed)
{
    sl_error err;
    model_read read = model_random_scan(table);
    sl_scan *scan = model_scan(table, &read);
    sl_buffer got = new_text();
    assert_ok(describe_scan(table->server, "t", scan, &got, &err));
    assert_as_modelled(table, &read, &got, seed);
    sl_scan_free(scan);
}

static void check_get(model *table, int seed)
{
    sl_error err;
    model_read read = model_random_get(table);
    sl_scan *scan = model_scan(table, &read);
    sl_result *result;
    bool exists;
    assert_ok(sl_get(table->server, "t", model_row(table, read.low), scan, &result, &err));
    assert_ok(sl_exists(table->server, "t", model_row(table, read.low), scan, &exists, &err));
    sl_buffer got = new_text();
    describe_result(&got, result);
    assert_int_equal(exists, got.size > 0);
    assert_as_modelled(table, &read, &got, seed);
    sl_result_free(result);
    sl_scan_free(scan);
}

static void layout_and_paging_never_change_the_cells(void **state)
{
    (void)state;
    for (int seed = 1; seed <= SEEDS; seed++) {
        model table;
        model_open(&table, (uint64_t)seed, true);
        for (int round = 0; round < 8; round++) {
            model_write_some(&table, WRITES / 8, true);
            for (int i = 0; i < 8; i++) {
                check_scan(&table, seed);
                check_get(&table, seed);
            }
        }
        model_close(&table);
    }
}

typedef struct disturbances {
    bool writes, flushes, splits;
} disturbances;

/* A reversed scan gets writes or flushes, but not both: see model.h. Moving or splitting a region flushes it.
 */
static disturbances disturbances_for(model *table, const model_read *read, bool may_split)
{
    bool flushes = !read->reversed || model_pick(table, 2);
    return (disturbances){
        .writes = !read->reversed || !flushes, .flushes = flushes, .splits = flushes && may_split};
}

/* At most two at a time and of different kinds: HBase's client gives up when it loses two replies in a row.
 */
static void arm_faults(model *table, disturbances allowed)
{
    static const sl_fault faults[] = {SL_FAULT_REPLY_LOST,  SL_FAULT_LEASE_LAPSED, SL_FAULT_SERVER_BUSY,
                                      SL_FAULT_SLOW_SCAN,   SL_FAULT_READ_ERROR,   SL_FAULT_REGION_MOVED,
                                      SL_FAULT_REGION_SPLIT};
    sl_error err;
    assert_ok(sl_clear_faults(table->server, "t", &err));
    int kinds = (int)SL_COUNT_OF(faults) - !allowed.splits - !allowed.flushes,
        kind = model_pick(table, kinds);
    for (int count = 1 + model_pick(table, 2); count > 0; count--) {
        assert_ok(sl_arm_fault(table->server, "t", faults[kind], 1 + model_pick(table, 3), false,
                               faults[kind] == SL_FAULT_SLOW_SCAN ? 4000 : 0, &err));
        kind = (kind + 1 + model_pick(table, kinds - 1)) % kinds;
    }
}

static void put_late_cell(model *table)
{
    sl_error err;
    sl_mutation *put = sl_mutation_new(model_random_row(table));
    sl_mutation_put(put, "ab", sl_text("late"), 500, sl_text("x"));
    assert_ok(sl_mutate(table->server, "t", put, NULL, &err));
    sl_mutation_free(put);
}

/* Takes the late cells out of a description. None may be there twice. */
static void remove_late_cells(sl_buffer *text)
{
    char previous[64] = "";
    for (const char *found; (found = strstr(text_of(text), LATE_CELL));) {
        char *all = (char *)text->data, *start = all + (found - all), *end = start + strlen(LATE_CELL);
        while (start > all && start[-1] != ' ')
            start--;
        assert_int_not_equal(strncmp(previous, start, (size_t)(end - start)), 0);
        memcpy(previous, start, (size_t)(end - start));
        memmove(start, end, strlen(end) + 1);
        text->size -= (size_t)(end - start);
    }
}

/* Returns how often the client had to try again. */
static int64_t scan_through_faults(model *table, const model_read *read, disturbances allowed, sl_buffer *got,
                                   int seed)
{
    sl_error err;
    sl_scan *scan = model_scan(table, read);
    sl_scanner *scanner;
    assert_ok(sl_scanner_open(table->server, "t", scan, &scanner, &err));
    arm_faults(table, allowed);
    const sl_result *result;
    sl_status status;
    while ((status = sl_scanner_next(scanner, &result, &err)) == SL_OK) {
        describe_result(got, result);
        if (model_pick(table, 4) == 0)
            arm_faults(table, allowed);
        if (allowed.writes && model_pick(table, 6) == 0)
            put_late_cell(table);
        if (allowed.flushes && model_pick(table, 20) == 0)
            model_maintain(table);
    }
    if (status != SL_END)
        fail_msg("seed %d: %s: %s", seed, sl_status_name(status), err.message);
    int64_t retries = sl_scanner_counter(scanner, SL_RPC_RETRIES);
    sl_scanner_close(scanner);
    sl_scan_free(scan);
    return retries;
}

static void recoverable_faults_neither_lose_nor_repeat_a_cell(void **state)
{
    (void)state;
    int64_t retries = 0;
    for (int seed = 1; seed <= SEEDS; seed++) {
        model table;
        model_open(&table, (uint64_t)seed, true);
        model_write_some(&table, 150, true);
        model_raise_read_points(&table);
        for (int i = 0; i < 5; i++) {
            model_read read = model_random_scan(&table);
            sl_buffer got = new_text();
            retries += scan_through_faults(&table, &read, disturbances_for(&table, &read, true), &got, seed);
            remove_late_cells(&got); /* a region that is entered later may see them */
            assert_as_modelled(&table, &read, &got, seed);
        }
        model_close(&table);
    }
    assert_true(retries > SEEDS);
}

static void a_scan_that_resumes_in_its_region_sees_no_later_write(void **state)
{
    (void)state;
    for (int seed = 1; seed <= SEEDS; seed++) {
        model table;
        model_open(&table, (uint64_t)seed, false);
        model_write_some(&table, 150, true);
        model_read read = model_whole_table();
        read.reversed = seed % 2;
        sl_buffer got = new_text();
        scan_through_faults(&table, &read, disturbances_for(&table, &read, false), &got, seed);
        assert_as_modelled(&table, &read, &got, seed);
        model_close(&table);
    }
}

static void an_open_scanner_sees_no_later_put_or_delete(void **state)
{
    (void)state;
    for (int seed = 1; seed <= SEEDS; seed++) {
        model table;
        model_open(&table, (uint64_t)seed, false);
        model_write_some(&table, 150, true);
        model at_opening = table;
        model_read read = model_random_scan(&table);
        sl_scan *scan = model_scan(&table, &read);
        sl_error err;
        sl_scanner *scanner;
        assert_ok(sl_scanner_open(table.server, "t", scan, &scanner, &err));
        sl_buffer got = new_text();
        for (const sl_result *result; sl_scanner_next(scanner, &result, &err) == SL_OK;) {
            describe_result(&got, result);
            model_write_some(&table, table.write_count + 10 <= WRITES ? 10 : 0, !read.reversed);
        }
        assert_as_modelled(&at_opening, &read, &got, seed);
        sl_scanner_close(scanner);
        sl_scan_free(scan);
        model_close(&table);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layout_and_paging_never_change_the_cells),
        cmocka_unit_test(recoverable_faults_neither_lose_nor_repeat_a_cell),
        cmocka_unit_test(a_scan_that_resumes_in_its_region_sees_no_later_write),
        cmocka_unit_test(an_open_scanner_sees_no_later_put_or_delete),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
