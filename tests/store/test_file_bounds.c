/* A read passes over a store's file only if the file holds none of its rows. */
#include "store/store.h"
#include "tests/engine/engine.h"

enum {
    FILES = 30,
    ROWS_PER_FILE = 8,
};

static sl_bytes random_row(uint64_t *random, size_t shared, uint8_t *room)
{
    size_t size = shared + random_below(random, 4);
    for (size_t at = 0; at < size; at++)
        room[at] = at < shared ? 'a' : random_below(random, 2) ? 0xFF : 0;
    return (sl_bytes){room, size};
}

static void row_spans_lie_apart_only_if_their_rows_do(void **state)
{
    (void)state;
    uint64_t random = 1;
    int apart = 0;
    for (int round = 0; round < 20000; round++) {
        uint8_t room[4][SL_ROW_HEAD_SIZE + 4];
        sl_bytes ends[4];
        for (int i = 0; i < 4; i++)
            ends[i] = random_row(&random, (size_t)round % (SL_ROW_HEAD_SIZE + 1), room[i]);
        sl_row_span a = sl_row_span_of(ends[0], ends[1]), b = sl_row_span_of(ends[2], ends[3]);
        if (!sl_row_spans_lie_apart(&a, &b))
            continue;
        apart++;
        assert_true((ends[1].size > 0 && sl_bytes_compare(ends[1], ends[2]) < 0) ||
                    (ends[3].size > 0 && sl_bytes_compare(ends[3], ends[0]) < 0));
    }
    assert_true(apart > 5000);
}

static sl_row_span span_of(uint64_t first_row, uint64_t more_rows)
{
    const uint8_t low = (uint8_t)first_row, high = (uint8_t)(first_row + more_rows);
    return sl_row_span_of((sl_bytes){&low, 1}, (sl_bytes){&high, 1});
}

static sl_row_span random_span(uint64_t *random)
{
    uint64_t first_row = random_below(random, (uint64_t)FILES * ROWS_PER_FILE);
    return span_of(first_row, random_below(random, ROWS_PER_FILE));
}

/* Returns how many files the range leaves out. */
static size_t check_range(const sl_store_files *files, sl_row_span wanted)
{
    sl_file_range range = sl_store_files_reaching(files, &wanted);
    assert_true(range.first <= range.end && range.end <= files->count);
    for (size_t i = 0; i < files->count; i++) {
        const sl_row_span *rows = &files->items[i]->rows;
        if (rows->low[0] <= wanted.high[0] && wanted.low[0] <= rows->high[0])
            assert_true(range.first <= i && i < range.end);
    }
    return files->count - (range.end - range.first);
}

static void add_file(sl_store *store, sl_store_file *file, uint64_t sequence_id, sl_row_span rows)
{
    sl_error err;
    *file = (sl_store_file){.rows = rows, .sequence_id = (int64_t)sequence_id};
    assert_int_equal(sl_store_reserve(store, 1, &err), SL_OK);
    sl_store_add_file(store, file);
}

static void retire_file(sl_store *store, sl_store_file *file)
{
    sl_store_retire_files(store, &(sl_store_files){.items = &file, .count = 1});
}

/* The files are the test's own, so the store must not close them. */
static void free_store(sl_store *store)
{
    store->files.count = store->compacted.count = 0;
    sl_store_free(store);
}

static void every_file_with_a_wanted_row_is_reached_as_files_come_and_go(void **state)
{
    (void)state;
    uint64_t random = 1;
    size_t left_out = 0;
    sl_store_context context = {.memory = &sl_system_allocator};
    for (int round = 0; round < 200; round++) {
        sl_store *store = sl_store_new(&context, &(sl_family){0});
        sl_store_file files[FILES];
        for (uint64_t i = 0; i < FILES; i++) {
            uint64_t place = random_below(&random, FILES);
            bool strays = random_below(&random, 8) == 0;
            add_file(store, &files[i], place * FILES + i,
                     strays ? random_span(&random) : span_of(place * ROWS_PER_FILE, ROWS_PER_FILE - 1));
            if (random_below(&random, 4) == 0 && store->files.count > 1)
                retire_file(store, store->files.items[random_below(&random, store->files.count)]);
            for (int read = 0; read < 10; read++)
                left_out += check_range(&store->files, random_span(&random));
        }
        free_store(store);
    }
    assert_true(left_out > 100000);
}

static void a_get_reaches_one_file_where_keys_rise_with_time(void **state)
{
    (void)state;
    sl_store_context context = {.memory = &sl_system_allocator};
    sl_store *store = sl_store_new(&context, &(sl_family){0});
    sl_store_file files[FILES], wide;
    for (uint64_t i = 0; i < FILES; i++)
        add_file(store, &files[i], 2 * i, span_of(i * ROWS_PER_FILE, ROWS_PER_FILE - 1));
    assert_int_equal(check_range(&store->files, span_of(ROWS_PER_FILE, 0)), FILES - 1);
    add_file(store, &wide, 2 * (FILES / 2) + 1, span_of(0, UINT8_MAX));
    retire_file(store, &wide);
    for (int row = 0; row < FILES * ROWS_PER_FILE; row++)
        assert_int_equal(check_range(&store->files, span_of((uint64_t)row, 0)), FILES - 1);
    free_store(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(row_spans_lie_apart_only_if_their_rows_do),
        cmocka_unit_test(every_file_with_a_wanted_row_is_reached_as_files_come_and_go),
        cmocka_unit_test(a_get_reaches_one_file_where_keys_rise_with_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
