/* The memstore, its cursor, and the merge of several. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "store/read/memstore_cursor.h"
#include "store/read/merge.h"
#include "tests/engine/engine.h"

typedef struct bench {
    faulty_env faulty;
    sl_store_context context;
    sl_memstore *memstores[2];
    sl_cursors cursors;
    sl_merge merge;
} bench;

static int set_up(void **state)
{
    bench *self = *state = calloc(1, sizeof *self);
    faulty_env_init(&self->faulty);
    self->context = (sl_store_context){.env = &self->faulty.env, .memory = &self->faulty.env.memory};
    for (size_t i = 0; i < SL_COUNT_OF(self->memstores); i++)
        assert_non_null(self->memstores[i] = sl_memstore_new(self->context.memory, SL_BYTE_ORDER,
                                                             (sl_jvm_chunks){.largest_cell = 256 * 1024}));
    return 0;
}

static int tear_down(void **state)
{
    bench *self = *state;
    for (size_t i = 0; i < SL_COUNT_OF(self->memstores); i++)
        sl_memstore_release(self->memstores[i]);
    sl_merge_free(&self->merge, self->context.memory);
    sl_cursors_close(&self->cursors, self->context.memory);
    assert_int_equal(self->faulty.live_allocations, 0);
    free(self);
    return 0;
}

static sl_memstore_node *prepare(sl_memstore *memstore, const char *row, int64_t timestamp,
                                 int64_t sequence_id, const char *value)
{
    sl_cell cell = sl_first_on_column(sl_text(row), sl_text("f"), sl_text("q"));
    cell.timestamp = timestamp;
    cell.type = SL_PUT;
    cell.sequence_id = sequence_id;
    cell.value = (const uint8_t *)value;
    cell.value_size = (uint32_t)strlen(value);
    sl_memstore_node *node = sl_memstore_prepare(memstore, &cell);
    assert_non_null(node);
    return node;
}

static void add(sl_memstore *memstore, const char *row, int64_t timestamp, int64_t sequence_id,
                const char *value)
{
    sl_memstore_insert(memstore, prepare(memstore, row, timestamp, sequence_id, value));
}

static sl_cursor *open_cursor(bench *self, size_t index, int64_t read_point)
{
    sl_error err;
    sl_cursor *cursor;
    assert_ok(sl_memstore_cursor_open(self->memstores[index], &self->context, read_point, &cursor, &err));
    if (cursor) {
        cursor->rank = (uint32_t)index;
        assert_true(sl_vector_push(self->context.memory, &self->cursors, cursor));
    }
    return cursor;
}

/* Reads the merge to its end. */
static void assert_merged_values(bench *self, const char *expected)
{
    sl_error err;
    sl_buffer text = new_text();
    while (sl_merge_cell(&self->merge)) {
        sl_buffer_add(&text, sl_cell_value(sl_merge_cell(&self->merge)));
        assert_ok(sl_merge_next(&self->merge, &err));
    }
    assert_string_equal(text_of(&text), expected);
    sl_buffer_free(&text);
}

static void start_merge(bench *self)
{
    sl_error err;
    assert_ok(sl_merge_start(&self->merge, self->context.memory, &self->cursors, &err));
}

static void cells_come_by_row_then_newest_then_last_written(void **state)
{
    bench *self = *state;
    add(self->memstores[0], "\x80", 1, 1, "5");
    add(self->memstores[0], "a", 1, 2, "3");
    add(self->memstores[0], "ab", 9, 3, "4");
    add(self->memstores[0], "a", 2, 4, "1");
    add(self->memstores[0], "a", 1, 5, "2");
    open_cursor(self, 0, 5);
    start_merge(self);
    assert_merged_values(self, "12345");
    assert_int_equal(self->memstores[0]->time_span.oldest, 1);
    assert_int_equal(self->memstores[0]->time_span.newest, 9);
}

static void the_same_key_in_the_same_write_is_replaced(void **state)
{
    bench *self = *state;
    add(self->memstores[0], "a", 1, 1, "old");
    add(self->memstores[0], "a", 1, 1, "new");
    open_cursor(self, 0, 1);
    start_merge(self);
    assert_merged_values(self, "new");
}

static void a_cell_is_unseen_until_inserted_and_within_the_read_point(void **state)
{
    bench *self = *state;
    prepare(self->memstores[0], "a", 1, 1, "x");
    assert_null(open_cursor(self, 0, 9));
    add(self->memstores[0], "b", 1, 2, "b");
    add(self->memstores[0], "d", 1, 2, "d");
    assert_null(open_cursor(self, 0, 1));
    open_cursor(self, 0, 2);
    add(self->memstores[0], "c", 1, 3, "c");
    add(self->memstores[0], "e", 1, 3, "e");
    start_merge(self);
    assert_merged_values(self, "bd");
}

static void a_cursor_keeps_a_released_memstore(void **state)
{
    bench *self = *state;
    add(self->memstores[0], "a", 1, 1, "kept");
    open_cursor(self, 0, 1);
    sl_memstore_release(self->memstores[0]);
    self->memstores[0] = NULL;
    start_merge(self);
    assert_merged_values(self, "kept");
}

static sl_shown numbered(int number)
{
    sl_shown row;
    snprintf(row.text, sizeof row.text, "%05d", number);
    return row;
}

static void seeks_find_their_row_among_shuffled_inserts(void **state)
{
    enum {
        ROWS = 2000,
        STRIDE = 733
    }; /* with no common factor, so each even number is written once */
    bench *self = *state;
    for (int i = 0; i < ROWS; i++)
        add(self->memstores[0], numbered(i * STRIDE % ROWS * 2).text, 1, i + 1, "");
    sl_cursor *cursor = open_cursor(self, 0, ROWS);
    assert_bytes(cursor->ops->last_row(cursor), "03998");
    sl_error err;
    uint64_t random = 1;
    for (int i = 0; i < 1000; i++) {
        int number = 1 + (int)random_below(&random, 2 * ROWS - 100),
            further = number + (int)random_below(&random, 60);
        sl_shown row = numbered(number), further_row = numbered(further);
        sl_cell key = sl_first_on_row(sl_text(row.text)),
                further_key = sl_first_on_row(sl_text(further_row.text));
        assert_ok(cursor->ops->seek(cursor, &key, &err));
        assert_bytes(sl_cell_row(cursor->cell), numbered(number + number % 2).text);
        assert_ok(cursor->ops->reseek(cursor, &further_key, &err));
        assert_bytes(sl_cell_row(cursor->cell), numbered(further + further % 2).text);
        assert_ok(cursor->ops->previous_row(cursor, sl_text(row.text), &err));
        assert_bytes(sl_cell_row(cursor->cell), numbered(number + number % 2 - 2).text);
    }
    assert_status(cursor->ops->previous_row(cursor, sl_text("00000"), &err), SL_END);
}

static void open_two(bench *self)
{
    add(self->memstores[0], "a", 1, 1, "1");
    add(self->memstores[1], "b", 2, 1, "2");
    add(self->memstores[1], "b", 1, 1, "3");
    add(self->memstores[0], "b", 1, 1, "4");
    add(self->memstores[1], "c", 1, 1, "5");
    add(self->memstores[0], "d", 1, 1, "6");
    open_cursor(self, 0, 1);
    open_cursor(self, 1, 1);
}

static void a_merge_interleaves_and_puts_the_higher_rank_first(void **state)
{
    open_two(*state);
    start_merge(*state);
    assert_merged_values(*state, "123456");
}

static void a_merge_seeks_all_its_cursors(void **state)
{
    bench *self = *state;
    sl_error err;
    open_two(self);
    start_merge(self);
    sl_cell key = sl_last_on_row(sl_text("b"));
    assert_ok(sl_merge_seek(&self->merge, &key, SL_SEEK_LAZILY, &err));
    assert_merged_values(self, "56");
}

static void a_reversed_merge_descends_by_row_and_ascends_within_one(void **state)
{
    bench *self = *state;
    sl_error err;
    open_two(self);
    sl_cell key = sl_first_on_row(sl_text("z"));
    for (size_t i = 0; i < self->cursors.count; i++)
        assert_ok(sl_cursor_seek_back(self->cursors.items[i], SL_BYTE_ORDER, &key, &err));
    self->merge.reversed = true;
    start_merge(self);
    assert_ok(sl_merge_previous_row(&self->merge, sl_text("d"), &err));
    assert_merged_values(self, "52341");
}

#define bench_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        bench_test(cells_come_by_row_then_newest_then_last_written),
        bench_test(the_same_key_in_the_same_write_is_replaced),
        bench_test(a_cell_is_unseen_until_inserted_and_within_the_read_point),
        bench_test(a_cursor_keeps_a_released_memstore),
        bench_test(seeks_find_their_row_among_shuffled_inserts),
        bench_test(a_merge_interleaves_and_puts_the_higher_rank_first),
        bench_test(a_merge_seeks_all_its_cursors),
        bench_test(a_reversed_merge_descends_by_row_and_ascends_within_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
