/* `scanlab hfile`. test_samples.c holds its dumps against HBase's. */
#include "tests/store/hfile/command.h"

#define RUN(work, ...) run_hfile_command(work, (const char *[]){__VA_ARGS__, NULL})

static void assert_prints(outcome result, const char *expected)
{
    assert_string_equal((const char *)result.err.data, "");
    assert_string_equal((const char *)result.out.data, expected);
    assert_int_equal(result.status, 0);
    outcome_free(&result);
}

static void assert_mentions(outcome result, const char *part)
{
    assert_int_equal(result.status, 0);
    assert_contains((const char *)result.out.data, part);
    outcome_free(&result);
}

static void assert_fails(outcome result, int status, const char *part)
{
    assert_int_equal(result.status, status);
    assert_string_equal((const char *)result.out.data, "");
    assert_true(sl_bytes_start_with(sl_buffer_bytes(&result.err), sl_text("scanlab: ")));
    assert_contains((const char *)result.err.data, part);
    outcome_free(&result);
}

/* As KeyValues with a sequence id, these take 28 and 23 bytes. */
static void write_two_cells(const workspace *work)
{
    sl_error err;
    cell_list cells = {0};
    sl_cell put = put_cell("a\tb", "q", sl_text("\\\xFF")), marker = put_cell("z", "", sl_text(""));
    put.timestamp = 40;
    put.sequence_id = 9;
    marker.type = SL_DELETE_FAMILY;
    cell_list_add(&cells, &put);
    cell_list_add(&cells, &marker);
    sl_hfile_options options = default_file_options();
    assert_ok(write_cells(&work->env, work->path, &options, &cells, &err));
    cell_list_free(&cells);
}

static void dump_prints_a_line_for_each_cell(void **state)
{
    const workspace *work = *state;
    write_two_cells(work);
    assert_prints(RUN(work, "dump", work->path), "a\\x09b\tf:q\t40\tPut\t\\x5C\\xFF\n"
                                                 "z\tf:\t1\tDeleteFamily\t\n");
    assert_prints(RUN(work, "dump", "--all", work->path), "a\\x09b\tf:q\t40\tPut\t\\x5C\\xFF\t9\t\n"
                                                          "z\tf:\t1\tDeleteFamily\t\t0\t\n");
}

static void info_sums_up_a_file(void **state)
{
    const workspace *work = *state;
    write_two_cells(work);
    sl_buffer file = load_file(work->path), expected = {.memory = &sl_system_allocator};
    sl_buffer_printf(&expected,
                     "version        3.3\n"
                     "size           %zu bytes\n"
                     "cells          2\n"
                     "compression    NONE\n"
                     "encoding       NONE\n"
                     "tags           none\n"
                     "data blocks    1 (88 bytes on disk, 51 of payload)\n"
                     "index          1 level, 0 blocks below the root\n"
                     "bloom          ROW, 1 chunk, 7 hashes\n"
                     "delete bloom   ROW, 1 chunk, 7 hashes\n"
                     "first key      a\\x09b f:q 40 Put\n"
                     "last key       z f: 1 DeleteFamily\n"
                     "time range     0 to 40\n"
                     "sequence id    9\n",
                     file.size);
    assert_prints(RUN(work, "info", work->path), (const char *)expected.data);
    sl_buffer_free(&file);
    sl_buffer_free(&expected);
}

static void info_names_what_a_sample_was_written_with(void **state)
{
    assert_mentions(RUN(*state, "info", SAMPLES "/v2-gz-fast-diff.hfile"), "version        2.3\n");
    assert_mentions(RUN(*state, "info", SAMPLES "/diff-lz4.hfile"), "LZ4\nencoding       DIFF\n");
    assert_mentions(RUN(*state, "info", SAMPLES "/bloom-prefix.hfile"), "ROWPREFIX_FIXED_LENGTH 3,");
    assert_mentions(RUN(*state, "info", SAMPLES "/tags-dictionary.hfile"), "with a dictionary\n");
    assert_mentions(RUN(*state, "info", SAMPLES "/index-2-levels.hfile"), "2 levels");
    assert_mentions(RUN(*state, "info", SAMPLES "/empty.hfile"), "delete bloom   NONE\nsequence id    0\n");
}

static void wrong_usage_is_status_2(void **state)
{
    assert_fails(run_hfile_command(*state, (const char *[]){NULL}), 2, "scanlab hfile dump");
    assert_fails(RUN(*state, "dump"), 2, "");
    assert_fails(RUN(*state, "dump", "--all"), 2, "");
    assert_fails(RUN(*state, "dump", "one", "two"), 2, "");
    assert_fails(RUN(*state, "info", "--all", "file"), 2, "");
    assert_fails(RUN(*state, "check", "file"), 2, "");
}

static void help_is_a_success(void **state)
{
    assert_mentions(RUN(*state, "--help"), "Usage: scanlab hfile dump [--all] FILE");
    assert_mentions(RUN(*state, "info", "--help"), "Usage: ");
}

static void a_file_that_cannot_be_read_is_status_1(void **state)
{
    const workspace *work = *state;
    assert_fails(RUN(work, "dump", SAMPLES "/missing"), 1, "missing: No such file");
    assert_fails(RUN(work, "info", work->dir.path), 1, "not a regular file");
    assert_fails(RUN(work, "info", SAMPLES "/samples.tsv"), 1, "not an HFile");

    write_two_cells(work);
    sl_buffer file = load_file(work->path);
    file.data[50] ^= 1;
    save_file(work->path, sl_buffer_bytes(&file));
    assert_fails(RUN(work, "dump", work->path), 1, "test.hfile: offset 0: the block fails its checksum\n");
    assert_fails(RUN(work, "info", work->path), 1, "test.hfile: offset 0: the block fails its checksum\n");
    sl_buffer_free(&file);
}

static void output_that_is_lost_is_status_1(void **state)
{
    const char *const commands[][3] = {{"dump", SAMPLES "/one-row.hfile"},
                                       {"dump", SAMPLES "/fast-diff.hfile"},
                                       {"info", SAMPLES "/one-row.hfile"},
                                       {"--help"}};
    for (size_t i = 0; i < SL_COUNT_OF(commands); i++)
        assert_fails(run_hfile_command_unheard(*state, commands[i]), 1, "cannot write the output");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dump_prints_a_line_for_each_cell),
        cmocka_unit_test(info_sums_up_a_file),
        cmocka_unit_test(info_names_what_a_sample_was_written_with),
        cmocka_unit_test(wrong_usage_is_status_2),
        cmocka_unit_test(help_is_a_success),
        cmocka_unit_test(a_file_that_cannot_be_read_is_status_1),
        cmocka_unit_test(output_that_is_lost_is_status_1),
    };
    return cmocka_run_group_tests(tests, workspace_make, workspace_remove);
}
