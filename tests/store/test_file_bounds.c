/* A read passes over a store's file only if the file holds none of its rows. */
#include "store/shortcuts/shortcuts.h"
#include "store/store.h"
#include "tests/engine/engine.h"

enum {
    FILES = 30,
    ROWS_PER_FILE = 8,
};

/* Rows are one byte long. */
typedef struct span {
    uint8_t low, high;
} span;

typedef struct fake_file {
    sl_store_file file;
    sl_hfile hfile;
    sl_index_entry root;
    uint8_t first_key[3];
    span rows;
} fake_file;

static span span_of(uint64_t first_row, uint64_t more_rows)
{
    return (span){(uint8_t)first_row, (uint8_t)(first_row + more_rows)};
}

static span random_span(uint64_t *random)
{
    uint64_t first_row = random_below(random, (uint64_t)FILES * ROWS_PER_FILE);
    return span_of(first_row, random_below(random, ROWS_PER_FILE));
}

/* Returns how many files the range leaves out. */
static size_t check_range(const sl_store *store, span wanted)
{
    const sl_store_files *files = &store->files;
    sl_read read = {.start = {&wanted.low, 1}, .stop = {&wanted.high, 1}};
    sl_range range = sl_narrow_files(store->context, files, &read);
    assert_true(range.first <= range.end && range.end <= files->count);
    for (size_t i = 0; i < files->count; i++) {
        span rows = ((const fake_file *)files->items[i])->rows;
        if (rows.low <= wanted.high && wanted.low <= rows.high)
            assert_true(range.first <= i && i < range.end);
    }
    return files->count - (range.end - range.first);
}

static void add_file(sl_store *store, fake_file *fake, uint64_t sequence_id, span rows)
{
    sl_error err;
    *fake = (fake_file){
        .file = {.hfile = &fake->hfile, .sequence_id = (int64_t)sequence_id},
        .hfile = {.root = &fake->root, .root_count = 1, .last_key = {.row = &fake->rows.high, .row_size = 1}},
        .root = {.key = {fake->first_key, sizeof fake->first_key}},
        .first_key = {0, 1, rows.low},
        .rows = rows};
    assert_int_equal(sl_store_reserve(store, 1, &err), SL_OK);
    sl_store_add_file(store, &fake->file);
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
        fake_file files[FILES];
        for (uint64_t i = 0; i < FILES; i++) {
            uint64_t place = random_below(&random, FILES);
            bool strays = random_below(&random, 8) == 0;
            add_file(store, &files[i], place * FILES + i,
                     strays ? random_span(&random) : span_of(place * ROWS_PER_FILE, ROWS_PER_FILE - 1));
            if (random_below(&random, 4) == 0 && store->files.count > 1)
                retire_file(store, store->files.items[random_below(&random, store->files.count)]);
            for (int read = 0; read < 10; read++)
                left_out += check_range(store, random_span(&random));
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
    fake_file files[FILES], wide;
    for (uint64_t i = 0; i < FILES; i++)
        add_file(store, &files[i], 2 * i, span_of(i * ROWS_PER_FILE, ROWS_PER_FILE - 1));
    assert_int_equal(check_range(store, span_of(ROWS_PER_FILE, 0)), FILES - 1);
    add_file(store, &wide, 2 * (FILES / 2) + 1, span_of(0, UINT8_MAX));
    retire_file(store, &wide.file);
    for (int row = 0; row < FILES * ROWS_PER_FILE; row++)
        assert_int_equal(check_range(store, span_of((uint64_t)row, 0)), FILES - 1);
    free_store(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_file_with_a_wanted_row_is_reached_as_files_come_and_go),
        cmocka_unit_test(a_get_reaches_one_file_where_keys_rise_with_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
