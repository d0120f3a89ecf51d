/* What the writer refuses and reports, and how writing and reading meet failures of memory and I/O. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/store/hfile/files.h"
#include "tests/store/hfile/lookup.h"

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static sl_hfile_writer *open_writer(const workspace *work, const sl_hfile_options *options)
{
    sl_error err;
    sl_hfile_writer *writer;
    unlink(work->path);
    assert_ok(sl_hfile_writer_open(&work->env, work->path, options, &writer, &err));
    return writer;
}

static void options_out_of_range_are_refused(void **state)
{
    const workspace *work = *state;
    sl_hfile_options bad[13];
    for (size_t i = 0; i < SL_COUNT_OF(bad); i++)
        bad[i] = default_file_options();
    bad[0].format.compression = 0;
    bad[1].block_size = -1;
    bad[2].bytes_per_checksum = SL_BLOCK_HEADER_SIZE - 1;
    bad[3].index_block_size = 0;
    bad[4].index_min_entries = 1;
    bad[5].bloom = SL_BLOOM_ROW_PREFIX;
    bad[6].bloom_block_size = INT32_MAX;
    bad[7].bloom_max_fold = 31;
    bad[8].bloom_error_rate = 0;
    bad[9].bloom_error_rate = 1;
    bad[10].bloom_error_rate = NAN;
    bad[11].bloom_error_rate = 0.9F; /* would set no bits */
    bad[12].bloom_block_size = 1;    /* has no room for a key */
    bad[12].bloom_max_fold = 0;
    unlink(work->path);
    for (size_t i = 0; i < SL_COUNT_OF(bad); i++) {
        sl_hfile_writer *writer;
        assert_status(sl_hfile_writer_open(&work->env, work->path, &bad[i], &writer, NULL),
                      SL_ILLEGAL_ARGUMENT);
        assert_null(writer);
        assert_false(exists(work->path));
    }
}

static void assert_second_cell_refused(const workspace *work, sl_cell second, sl_status expected,
                                       const char *reason)
{
    sl_error err;
    sl_hfile_options options = small_block_options();
    options.format.encoding = SL_ENCODING_PREFIX;
    sl_hfile_writer *writer = open_writer(work, &options);
    sl_cell first = put_cell("m", "m", sl_text("value"));
    assert_ok(sl_hfile_writer_add(writer, &first, &err));
    assert_status(sl_hfile_writer_add(writer, &second, &err), expected);
    assert_contains(err.message, reason);
    sl_hfile_writer_close(writer);
    assert_false(exists(work->path));
}

static void cells_that_would_not_read_back_are_refused(void **state)
{
    const sl_bytes none = {0};
    assert_second_cell_refused(*state, put_cell("a", "z", none), SL_ILLEGAL_ARGUMENT, "sorts before");
    assert_second_cell_refused(*state, put_cell("m", "a", none), SL_ILLEGAL_ARGUMENT, "sorts before");

    sl_cell cell = put_cell("z", "q", none);
    cell.family = (const uint8_t *)"g";
    assert_second_cell_refused(*state, cell, SL_ILLEGAL_ARGUMENT, "another family");

    cell = put_cell("z", "q", none);
    cell.type = SL_TYPE_MAXIMUM;
    assert_second_cell_refused(*state, cell, SL_ILLEGAL_ARGUMENT, "no stored cell");

    static const uint8_t overlong_tag[] = {0, 3, 0, 9, SL_TAG_TTL};
    cell = put_cell("z", "q", (sl_bytes){overlong_tag, 0});
    cell.tags_size = 3;
    assert_second_cell_refused(*state, cell, SL_ILLEGAL_ARGUMENT, "tags");

    uint8_t *huge = calloc(SL_MAX_BLOCK_SIZE, 1);
    assert_second_cell_refused(*state, put_cell("z", "q", (sl_bytes){huge, SL_MAX_BLOCK_SIZE}),
                               SL_UNSUPPORTED, "limit of 67108864");
    free(huge);
}

static void a_file_that_is_already_there_is_left_alone(void **state)
{
    const workspace *work = *state;
    sl_hfile_options options = default_file_options();
    sl_hfile_writer *writer;
    save_file(work->path, sl_text("precious"));
    assert_status(sl_hfile_writer_open(&work->env, work->path, &options, &writer, NULL), SL_IO);
    sl_buffer contents = load_file(work->path);
    assert_bytes(sl_buffer_bytes(&contents), "precious");
    sl_buffer_free(&contents);
}

static void the_file_info_sums_up_the_cells(void **state)
{
    const workspace *work = *state;
    sl_error err;
    sl_cell cells[] = {put_cell("a", "", sl_text("")), put_cell("a", "q", sl_text("x")),
                       put_cell("b", "q", sl_text("y"))};
    cells[0].type = SL_DELETE_FAMILY_VERSION;
    cells[0].timestamp = 5;
    cells[1].timestamp = 30;
    cells[1].sequence_id = 17;
    cells[2].timestamp = 20;
    sl_hfile_options options = default_file_options();
    sl_hfile_writer *writer = open_writer(work, &options);
    for (size_t i = 0; i < SL_COUNT_OF(cells); i++)
        assert_ok(sl_hfile_writer_add(writer, &cells[i], &err));
    assert_ok(sl_hfile_writer_finish(writer, 19, true, &err));
    sl_hfile_writer_close(writer);

    sl_hfile *hfile;
    assert_ok(sl_hfile_open(&work->env, work->path, &hfile, &err));
    assert_int_equal(hfile->cell_count, 3);
    assert_int_equal(hfile->family_delete_count, 1);
    assert_int_equal(hfile->time_span.oldest, 5);
    assert_int_equal(hfile->time_span.newest, 30);
    assert_int_equal(hfile->earliest_put, 20);
    assert_int_equal(hfile->max_cell_sequence_id, 17);
    assert_int_equal(hfile->max_sequence_id, 19);
    assert_true(hfile->major_compaction);
    assert_int_equal(sl_compare_keys(&hfile->last_key, &cells[2]), 0);
    assert_bytes(hfile->general_bloom.last_key, "b");
    assert_null(sl_bloom_find_chunk(&hfile->general_bloom, sl_text("A")));
    sl_hfile_close(hfile);
}

static cell_list numbered_rows(int count, int step)
{
    cell_list cells = {0};
    for (int i = 0; i < count; i++) {
        char row[16];
        snprintf(row, sizeof row, "row-%06d", i * step);
        sl_cell cell = put_cell(row, "q", sl_text("value"));
        cell_list_add(&cells, &cell);
    }
    return cells;
}

static void a_bloom_filter_turns_away_most_rows_that_it_lacks(void **state)
{
    const workspace *work = *state;
    sl_error err;
    sl_hfile_options options = default_file_options();
    options.bloom_block_size = 1024;
    cell_list even = numbered_rows(3000, 2), all = numbered_rows(6000, 1);
    assert_ok(write_cells(&work->env, work->path, &options, &even, &err));
    sl_hfile *hfile;
    assert_ok(sl_hfile_open(&work->env, work->path, &hfile, &err));
    int admitted = 0;
    for (size_t odd = 1; odd < all.cells.count; odd += 2)
        admitted += bloom_admits(hfile, &hfile->general_bloom, sl_cell_row(&all.cells.items[odd]));
    assert_in_range(admitted, 10, 60); /* about 1% of 3000 */
    sl_hfile_close(hfile);
    cell_list_free(&even);
    cell_list_free(&all);
}

typedef struct observer {
    const sl_block_format *format;
    sl_buffer bytes;
    uint32_t cell_count;
} observer;

static sl_status observe(void *context, sl_block_type type, int64_t offset, sl_bytes stored, sl_error *err)
{
    observer *seen = context;
    assert_int_equal(offset, seen->bytes.size);
    sl_buffer_add(&seen->bytes, stored);
    sl_block *block;
    sl_status status =
        sl_block_parse(&sl_system_allocator, seen->format, stored, "file", offset, &block, err);
    if (status != SL_OK)
        return status;
    assert_int_equal(block->type, type);
    assert_int_equal(block->disk_size, stored.size);
    assert_int_equal(block->cached.serialized_size, SL_BLOCK_HEADER_SIZE + block->payload_size);
    seen->cell_count += block->cell_count;
    sl_block_release(block);
    return SL_OK;
}

static sl_status object(void *context, sl_block_type type, int64_t offset, sl_bytes stored, sl_error *err)
{
    (void)context, (void)type, (void)offset, (void)stored;
    return sl_fail(err, SL_ILLEGAL_STATE, "no");
}

static void an_observer_sees_every_block_and_can_fail_the_write(void **state)
{
    const workspace *work = *state;
    sl_error err;
    cell_list cells = invent_cells(3, 100);
    sl_hfile_options options = small_block_options();
    observer seen = {.format = &options.format, .bytes.memory = &sl_system_allocator};
    options.on_block = observe;
    options.on_block_context = &seen;
    assert_ok(write_cells(&work->env, work->path, &options, &cells, &err));
    sl_buffer file = load_file(work->path);
    assert_int_equal(seen.cell_count, 100);
    assert_int_equal(seen.bytes.size + 4096, file.size);
    assert_memory_equal(seen.bytes.data, file.data, seen.bytes.size);

    options.on_block = object;
    assert_status(write_cells(&work->env, work->path, &options, &cells, &err), SL_ILLEGAL_STATE);
    assert_false(exists(work->path));
    sl_buffer_free(&file);
    sl_buffer_free(&seen.bytes);
    cell_list_free(&cells);
}

static void cells_cost_no_allocation_or_write_of_their_own(void **state)
{
    const workspace *work = *state;
    sl_error err;
    cell_list cells = numbered_rows(50000, 1);
    sl_hfile_options options = default_file_options();
    options.block_size = 1024;
    for (size_t i = 0; i < SL_COUNT_OF(all_encodings); i++) {
        faulty_env counted;
        faulty_env_init(&counted);
        options.format.encoding = all_encodings[i];
        assert_ok(write_cells(&counted.env, work->path, &options, &cells, &err));
        assert_in_range(counted.allocations, 1, 100);
        assert_in_range(counted.io_calls, 2, 12);
    }
    cell_list_free(&cells);
}

/* Writes a file and reads it back with the Nth allocation or I/O call failing. False if there is no Nth. */
static bool survives_fault(const workspace *work, const sl_hfile_options *options, const cell_list *cells,
                           long allocation, long io)
{
    sl_error err;
    cell_list read = {0};
    faulty_env faulty;
    faulty_env_init(&faulty);
    faulty_env_arm(&faulty, allocation, io);
    sl_status status = write_cells(&faulty.env, work->path, options, cells, &err);
    assert_int_equal(exists(work->path), status == SL_OK);
    if (status == SL_OK)
        status = read_cells(&faulty.env, work->path, &read, &err);
    assert_status(status, !faulty.fired ? SL_OK : io > 0 ? SL_IO : SL_NO_MEMORY);
    assert_true(status == SL_OK || err.status == status);
    assert_cells_start_alike(&read, cells, &options->format);
    assert_int_equal(faulty.live_allocations, 0);
    cell_list_free(&read);
    return faulty.fired;
}

static void each_failure_of_memory_or_io_is_reported_and_leaks_nothing(void **state)
{
    cell_list cells = invent_cells(5, 60);
    for (size_t i = 0; i < SL_COUNT_OF(all_encodings); i++) {
        sl_hfile_options options = small_block_options();
        options.format.compression = all_compressions[i];
        options.format.encoding = all_encodings[i];
        options.bloom = (sl_bloom_type)((i + 1) % sl_bloom_type_names.count);
        options.sync = true;
        long allocation = 1, io = 1;
        while (survives_fault(*state, &options, &cells, allocation, 0))
            allocation++;
        while (survives_fault(*state, &options, &cells, 0, io))
            io++;
        assert_true(allocation > 50 && io > 10);
    }
    cell_list_free(&cells);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_out_of_range_are_refused),
        cmocka_unit_test(cells_that_would_not_read_back_are_refused),
        cmocka_unit_test(a_file_that_is_already_there_is_left_alone),
        cmocka_unit_test(the_file_info_sums_up_the_cells),
        cmocka_unit_test(a_bloom_filter_turns_away_most_rows_that_it_lacks),
        cmocka_unit_test(an_observer_sees_every_block_and_can_fail_the_write),
        cmocka_unit_test(cells_cost_no_allocation_or_write_of_their_own),
        cmocka_unit_test(each_failure_of_memory_or_io_is_reported_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, workspace_make, workspace_remove);
}
