/* Cells come back as they were written, in every format. With a directory as its argument, the program leaves
 * a file there for each of the 25 pairs of compression and encoding, for HBase to judge. */
#include <stdio.h>
#include <zstd.h>

#include "store/hfile/frame.h"
#include "store/hfile/wire.h"
#include "tests/store/hfile/files.h"
#include "tests/store/hfile/lookup.h"

static const char *keep_in;

static void assert_round_trip(const sl_env *env, const char *path, const sl_hfile_options *options,
                              const cell_list *cells)
{
    sl_error err;
    cell_list read;
    assert_ok(write_cells(env, path, options, cells, &err));
    assert_ok(read_cells(env, path, &read, &err));
    assert_same_cells(&read, cells, &options->format);
    assert_every_cell_is_found(env, path);
    cell_list_free(&read);
}

static void every_compression_works_with_every_encoding(void **state)
{
    const workspace *work = *state;
    static uint8_t large[600 * 1000]; /* takes several chunks of SNAPPY and of LZ4 */
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof large; i++)
        large[i] = (uint8_t)random_below(&seed, i < sizeof large / 2 ? 256 : 2);
    cell_list cells = invent_cells(1, 1000);
    sl_cell last = cells.cells.items[cells.cells.count - 1];
    last.value = large;
    last.value_size = sizeof large;
    last.tags_size = 0;
    cell_list_add(&cells, &last);

    for (size_t i = 0; i < SL_COUNT_OF(all_compressions) * SL_COUNT_OF(all_encodings); i++) {
        sl_hfile_options options = small_block_options();
        options.format = (sl_block_format){.compression = all_compressions[i / SL_COUNT_OF(all_encodings)],
                                           .encoding = all_encodings[i % SL_COUNT_OF(all_encodings)],
                                           .has_tags = i % 3 > 0,
                                           .compressed_tags = i % 3 > 1,
                                           .has_sequence_ids = i % 7 > 0};
        options.bloom = (sl_bloom_type)(i % sl_bloom_type_names.count);
        char path[4096];
        snprintf(path, sizeof path, "%s/%s-%s.hfile", keep_in ? keep_in : work->dir.path,
                 sl_compression_names.names[options.format.compression],
                 sl_encoding_names.names[options.format.encoding]);
        assert_round_trip(&work->env, path, &options, &cells);
    }
    cell_list_free(&cells);
}

static int32_t any_size(uint64_t *seed, int32_t least)
{
    return least + (int32_t)random_below(seed, (uint64_t)1 << random_below(seed, 14));
}

static void no_choice_of_options_changes_the_cells(void **state)
{
    const workspace *work = *state;
    for (uint64_t round = 0; round < 150; round++) {
        uint64_t seed = round;
        sl_hfile_options options = default_file_options();
        options.format.compression = all_compressions[random_below(&seed, SL_COUNT_OF(all_compressions))];
        options.format.encoding = all_encodings[random_below(&seed, SL_COUNT_OF(all_encodings))];
        options.format.has_tags = random_below(&seed, 2);
        options.format.compressed_tags = random_below(&seed, 2);
        options.format.has_sequence_ids = random_below(&seed, 2);
        options.checksum = (sl_checksum)random_below(&seed, sl_checksum_names.count);
        options.bloom = (sl_bloom_type)random_below(&seed, sl_bloom_type_names.count);
        options.block_size = any_size(&seed, 0);
        options.bytes_per_checksum = any_size(&seed, SL_BLOCK_HEADER_SIZE);
        options.index_block_size = any_size(&seed, 1);
        options.index_min_entries = any_size(&seed, 2);
        options.bloom_prefix_size = any_size(&seed, 1);
        options.bloom_block_size = any_size(&seed, 2);
        options.bloom_max_fold = (int32_t)random_below(&seed, 8);
        cell_list cells = invent_cells(seed, (size_t)any_size(&seed, 0) % 200);
        assert_round_trip(&work->env, work->path, &options, &cells);
        cell_list_free(&cells);
    }
}

static void a_cell_of_10_mib_fits_at_the_end_of_a_block_of_16_mib(void **state)
{
    const workspace *work = *state;
    enum {
        MIB = 1024 * 1024
    };
    static uint8_t value[10 * MIB];
    cell_list cells = {0};
    const sl_cell puts[] = {put_cell("a", "q", (sl_bytes){value, sizeof value}),
                            put_cell("b", "q", (sl_bytes){value, 6 * MIB - 100}),
                            put_cell("c", "q", (sl_bytes){value, sizeof value})};
    for (size_t i = 0; i < SL_COUNT_OF(puts); i++)
        cell_list_add(&cells, &puts[i]);
    sl_hfile_options options = default_file_options();
    options.block_size = 16 * MIB;
    options.format.encoding = SL_ENCODING_FAST_DIFF;
    /* Zeros also come closest to the best ratio that the reader believes of each codec. */
    for (size_t i = 0; i < SL_COUNT_OF(all_compressions); i++) {
        options.format.compression = all_compressions[i];
        assert_round_trip(&work->env, work->path, &options, &cells);
    }
    cell_list_free(&cells);
}

static void add_zstd_chunk(sl_buffer *out, const char *text)
{
    uint8_t frame[100];
    size_t size = ZSTD_compress(frame, sizeof frame, text, strlen(text), 1);
    sl_buffer_add_u32(out, (uint32_t)size);
    sl_buffer_add(out, (sl_bytes){frame, size});
}

static void zstd_frames_are_also_read_as_chunks(void **state)
{
    (void)state;
    sl_buffer stored = {.memory = &sl_system_allocator};
    sl_buffer_extend(&stored, SL_BLOCK_HEADER_SIZE);
    sl_buffer_add_u32(&stored, 7);
    add_zstd_chunk(&stored, "one ");
    add_zstd_chunk(&stored, "two");
    sl_buffer_add_u32(&stored, 6);
    add_zstd_chunk(&stored, " three");
    sl_buffer_add_u32(&stored, 0);
    sl_frame_seal(
        &stored, 0,
        &(sl_frame){
            .type = SL_BLOCK_META, .payload_size = 13, .previous_offset = -1, .bytes_per_checksum = 99});

    sl_error err;
    sl_block *block;
    assert_ok(sl_block_parse(&sl_system_allocator, &(sl_block_format){.compression = SL_COMPRESSION_ZSTD},
                             sl_buffer_bytes(&stored), "file", 0, &block, &err));
    assert_bytes(block->data, "one two three");
    sl_block_release(block);
    sl_buffer_free(&stored);
}

/* The bytes are those of Hadoop's WritableUtils.writeVLong(). */
static void vlongs_are_those_of_hadoop(void **state)
{
    (void)state;
    static const struct {
        int64_t value;
        const char *stored;
    } cases[] = {
        {0, "\\x00"},
        {127, "\\x7F"},
        {128, "\\x8F\\x80"},
        {256, "\\x8E\\x01\\x00"},
        {-112, "\\x90"},
        {-113, "\\x87p"},
        {INT64_MAX, "\\x88\\x7F\\xFF\\xFF\\xFF\\xFF\\xFF\\xFF\\xFF"},
        {INT64_MIN, "\\x80\\x7F\\xFF\\xFF\\xFF\\xFF\\xFF\\xFF\\xFF"},
    };
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        uint8_t bytes[SL_LONGEST_VLONG];
        sl_bytes stored = {bytes, (size_t)(sl_store_vlong(bytes, cases[i].value) - bytes)};
        assert_bytes(stored, cases[i].stored);
        assert_int_equal(sl_load_vlong(bytes), cases[i].value);
        sl_input in = sl_input_of(stored);
        sl_take_vlong(&in);
        assert_true(sl_input_done(&in));
    }
}

static void names_are_found_in_any_letter_case(void **state)
{
    (void)state;
    assert_int_equal(sl_names_find(&sl_encoding_names, sl_text("fast_Diff")), SL_ENCODING_FAST_DIFF);
    assert_int_equal(sl_names_find(&sl_bloom_type_names, sl_text("ROWC")), -1);
    assert_int_equal(sl_names_find(&sl_compression_names, (sl_bytes){0}), -1);
}

int main(int argc, char **argv)
{
    keep_in = argc > 1 ? argv[1] : NULL;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_compression_works_with_every_encoding),
        cmocka_unit_test(no_choice_of_options_changes_the_cells),
        cmocka_unit_test(a_cell_of_10_mib_fits_at_the_end_of_a_block_of_16_mib),
        cmocka_unit_test(zstd_frames_are_also_read_as_chunks),
        cmocka_unit_test(vlongs_are_those_of_hadoop),
        cmocka_unit_test(names_are_found_in_any_letter_case),
    };
    return cmocka_run_group_tests(tests, workspace_make, workspace_remove);
}
