/* Files whose checksums hold although their index is wrong, as a faulty writer could leave them. */
#include <glob.h>

#include "src/scanlab.h"
#include "store/hfile/index.h"
#include "tests/store/hfile/files.h"

enum {
    ROWS = 12,
};

static void write_a_row_to_a_block(const workspace *files, bool several_levels)
{
    sl_error err;
    sl_hfile_options options = several_levels ? small_block_options() : default_file_options();
    options.block_size = 1;
    options.checksum = SL_CHECKSUM_NULL;
    options.bloom = SL_BLOOM_NONE;
    cell_list cells = {0};
    for (int i = 0; i < ROWS; i++) {
        sl_cell cell = put_cell((char[]){'#', (char)('b' + 2 * i), 0}, "q", sl_text("v"));
        cell_list_add(&cells, &cell);
    }
    assert_ok(write_cells(&files->env, files->path, &options, &cells, &err));
    cell_list_free(&cells);
}

/* Returns whether it was loaded. If so, a scan must find each row that it starts at. */
static bool load_and_seek(const workspace *files)
{
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open(NULL, &server, &err));
    assert_ok(
        sl_step(server, "{\"op\":\"create\",\"table\":\"t\",\"families\":[{\"NAME\":\"f\"}]}", NULL, &err));
    sl_status status = sl_bulk_load(server, "t", (const char *[]){files->path}, 1, &err);
    sl_scan *scan = sl_scan_new();
    for (int i = 0; i < ROWS && status == SL_OK; i++) {
        bool exists;
        assert_ok(
            sl_exists(server, "t", sl_text((char[]){'#', (char)('b' + 2 * i), 0}), scan, &exists, &err));
        assert_true(exists);
    }
    if (status != SL_OK)
        assert_status(status, SL_CORRUPT_HFILE);
    sl_scan_free(scan);
    sl_server_close(server);
    return status == SL_OK;
}

static void a_wrong_key_in_the_index_stops_the_load_or_does_no_harm(void **state)
{
    const workspace *files = *state;
    for (int several_levels = 0; several_levels <= 1; several_levels++) {
        write_a_row_to_a_block(files, several_levels);
        assert_true(load_and_seek(files));
        sl_buffer file = load_file(files->path);
        int refusals = 0;
        for (uint8_t *key = file.data; key + 5 < file.data + file.size; key++) {
            /* An index key is cut down to its row, so it has no family. */
            if (memcmp(key, "\0\2#", 3) != 0 || key[4] != 0)
                continue;
            for (int shift = -2; shift <= 2; shift += 4) {
                key[3] += shift;
                save_file(files->path, sl_buffer_bytes(&file));
                refusals += !load_and_seek(files);
                key[3] -= shift;
            }
        }
        assert_true(refusals >= ROWS);
        sl_buffer_free(&file);
    }
}

static void the_indexes_that_hbase_wrote_pass(void **state)
{
    const workspace *files = *state;
    glob_t samples;
    assert_int_equal(glob(SAMPLES "/*.hfile", 0, NULL, &samples), 0);
    for (size_t i = 0; i < samples.gl_pathc; i++) {
        sl_error err;
        sl_hfile *hfile;
        assert_ok(sl_hfile_open(&files->env, samples.gl_pathv[i], &hfile, &err));
        if (!hfile->format.meta_order)
            assert_ok(sl_hfile_check_index(hfile, &err));
        sl_hfile_close(hfile);
    }
    globfree(&samples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_key_in_the_index_stops_the_load_or_does_no_harm),
        cmocka_unit_test(the_indexes_that_hbase_wrote_pass),
    };
    return cmocka_run_group_tests(tests, workspace_make, workspace_remove);
}
