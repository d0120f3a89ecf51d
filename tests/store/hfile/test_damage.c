/* Truncated, damaged and unsupported files. */
#include <stdio.h>

#include "store/hfile/frame.h"
#include "store/hfile/trailer.h"
#include "tests/store/hfile/files.h"

enum {
    FLIPS = 300,
};

/* A small file with every type of block, as it was written. */
typedef struct original {
    sl_hfile_options options;
    cell_list cells;
    sl_buffer bytes;
    size_t trailer_offset;
} original;

static original original_make(const workspace *work, sl_hfile_options options)
{
    sl_error err;
    original file = {.options = options, .cells = invent_cells(5, 60)};
    assert_ok(write_cells(&work->env, work->path, &options, &file.cells, &err));
    file.bytes = load_file(work->path);
    file.trailer_offset = file.bytes.size - SL_TRAILER_SIZE;
    return file;
}

static void original_free(original *file)
{
    cell_list_free(&file->cells);
    sl_buffer_free(&file->bytes);
}

static sl_hfile_options options_for(sl_compression compression, sl_encoding encoding, sl_checksum checksum)
{
    sl_hfile_options options = small_block_options();
    options.format.compression = compression;
    options.format.encoding = encoding;
    options.checksum = checksum;
    options.bloom = (sl_bloom_type)(1 + (compression + encoding) % 3);
    return options;
}

/* Fails the test on an allocation that the limit on a block's size should have stopped. */
static void *modest_resize(void *context, void *memory, size_t size)
{
    assert_true(size <= SL_MAX_BLOCK_SIZE);
    return sl_system_allocator.resize(context, memory, size);
}

static sl_status read_bytes(const workspace *work, sl_bytes bytes, cell_list *read, sl_error *err)
{
    sl_env env = work->env;
    env.memory.resize = modest_resize;
    save_file(work->path, bytes);
    sl_status status = read_cells(&env, work->path, read, err);
    if (status != SL_OK) {
        char place[sizeof work->path + 16];
        snprintf(place, sizeof place, "%s: offset ", work->path);
        assert_contains(err->message, place);
        assert_true(status == SL_CORRUPT_HFILE || status == SL_UNSUPPORTED);
    }
    return status;
}

static sl_status read_flipped(const workspace *work, original *file, size_t at, uint8_t mask, cell_list *read)
{
    sl_error err;
    file->bytes.data[at] ^= mask;
    sl_status status = read_bytes(work, sl_buffer_bytes(&file->bytes), read, &err);
    file->bytes.data[at] ^= mask;
    return status;
}

static void assert_refused(const workspace *work, sl_bytes bytes, sl_status expected, const char *reason)
{
    sl_error err;
    cell_list read;
    assert_status(read_bytes(work, bytes, &read, &err), expected);
    assert_contains(err.message, reason);
    cell_list_free(&read);
}

static uint8_t any_mask(uint64_t *seed)
{
    return (uint8_t)(random_below(seed, 2) ? 1U << random_below(seed, 8) : 1 + random_below(seed, 255));
}

static void a_file_that_has_lost_a_part_is_corrupt(void **state)
{
    original file = original_make(*state, small_block_options());
    sl_buffer cut = {.memory = &sl_system_allocator};
    uint64_t seed = 1;
    assert_refused(*state, (sl_bytes){0}, SL_CORRUPT_HFILE, "too short");
    for (int i = 0; i < FLIPS; i++) {
        size_t kept = random_below(&seed, file.bytes.size);
        assert_refused(*state, (sl_bytes){file.bytes.data, kept}, SL_CORRUPT_HFILE, "");

        size_t from = random_below(&seed, file.trailer_offset);
        size_t to = from + 1 + random_below(&seed, file.trailer_offset - from);
        sl_buffer_clear(&cut);
        sl_buffer_add(&cut, (sl_bytes){file.bytes.data, from});
        sl_buffer_add(&cut, (sl_bytes){file.bytes.data + to, file.bytes.size - to});
        assert_refused(*state, sl_buffer_bytes(&cut), SL_CORRUPT_HFILE, "");
    }
    sl_buffer_free(&cut);
    original_free(&file);
}

static void checksums_catch_a_flip_in_any_block_before_a_wrong_cell(void **state)
{
    uint64_t seed = 2;
    for (size_t i = 0; i < SL_COUNT_OF(all_encodings); i++) {
        sl_checksum checksum = i % 2 ? SL_CHECKSUM_CRC32 : SL_CHECKSUM_CRC32C;
        original file = original_make(*state, options_for(all_compressions[i], all_encodings[i], checksum));
        for (int flip = 0; flip < FLIPS; flip++) {
            cell_list read;
            size_t at = random_below(&seed, file.trailer_offset);
            assert_status(read_flipped(*state, &file, at, any_mask(&seed), &read), SL_CORRUPT_HFILE);
            assert_cells_start_alike(&read, &file.cells, &file.options.format);
            cell_list_free(&read);
        }
        original_free(&file);
    }
}

static void damage_to_the_checksum_type_does_not_switch_checksums_off(void **state)
{
    original file = original_make(*state, small_block_options());
    file.bytes.data[24] = SL_CHECKSUM_NULL;
    assert_refused(*state, sl_buffer_bytes(&file.bytes), SL_CORRUPT_HFILE,
                   "offset 0: the block fails its checksum");
    original_free(&file);
}

/* A flip inside a value cannot be noticed here, so only the number of the cells is certain. */
static void without_checksums_the_parsers_stay_within_bounds(void **state)
{
    uint64_t seed = 3;
    for (size_t i = 0; i < 2 * SL_COUNT_OF(all_encodings); i++) {
        sl_compression compression = i % 2 ? all_compressions[i / 2] : SL_COMPRESSION_NONE;
        original file =
            original_make(*state, options_for(compression, all_encodings[i / 2], SL_CHECKSUM_NULL));
        int noticed = 0;
        for (int flip = 0; flip < 3 * FLIPS; flip++) {
            cell_list read;
            size_t at = random_below(&seed, file.trailer_offset);
            if (read_flipped(*state, &file, at, any_mask(&seed), &read) == SL_OK)
                assert_int_equal(read.cells.count, file.cells.cells.count);
            else
                noticed++;
            cell_list_free(&read);
        }
        assert_true(noticed > FLIPS);
        original_free(&file);
    }
}

/* What a seeking reader relies on, which never counts the cells. */
static void assert_opens_alike(const workspace *work, const sl_hfile *sound)
{
    sl_hfile *hfile;
    if (sl_hfile_open(&work->env, work->path, &hfile, NULL) != SL_OK)
        return;
    assert_true(hfile->cell_count > 0);
    assert_int_equal(hfile->first_data_offset, sound->first_data_offset);
    assert_int_equal(hfile->last_data_offset, sound->last_data_offset);
    assert_int_equal(hfile->load_on_open_offset, sound->load_on_open_offset);
    assert_int_equal(hfile->index_levels, sound->index_levels);
    assert_int_equal(hfile->root_count, sound->root_count);
    assert_int_equal(hfile->format.compression, sound->format.compression);
    sl_hfile_close(hfile);
}

static void flip_trailer_byte(const workspace *work, original *file, const sl_hfile *sound, size_t at)
{
    for (int bit = 0; bit < 8; bit++) {
        cell_list read;
        if (read_flipped(work, file, at, (uint8_t)(1U << bit), &read) == SL_OK)
            assert_int_equal(read.cells.count, file->cells.cells.count);
        assert_cells_start_alike(&read, &file->cells, &file->options.format);
        assert_opens_alike(work, sound);
        cell_list_free(&read);
    }
}

static void a_flip_in_the_trailer_is_noticed_or_harmless(void **state)
{
    const workspace *work = *state;
    const sl_hfile_options kinds[] = {
        default_file_options(), options_for(SL_COMPRESSION_SNAPPY, SL_ENCODING_DIFF, SL_CHECKSUM_CRC32C)};
    for (size_t i = 0; i < SL_COUNT_OF(kinds); i++) {
        sl_error err;
        sl_hfile *sound;
        original file = original_make(work, kinds[i]);
        assert_ok(sl_hfile_open(&work->env, work->path, &sound, &err));
        assert_true(i == 0 ? sound->index_levels == 1 : sound->index_levels > 2);
        size_t message_end = file.trailer_offset + 9 + file.bytes.data[file.trailer_offset + 8];
        for (size_t at = file.trailer_offset; at < message_end; at++)
            flip_trailer_byte(work, &file, sound, at);
        for (size_t at = file.bytes.size - 4; at < file.bytes.size; at++)
            flip_trailer_byte(work, &file, sound, at);
        sl_hfile_close(sound);
        original_free(&file);
    }
}

/* Overwrites the bytes `skip` after the last place where `text` starts. */
static void patch(sl_buffer *file, const char *text, size_t skip, sl_bytes replacement)
{
    size_t at = file->size - strlen(text);
    while (at > 0 && memcmp(file->data + at, text, strlen(text)) != 0)
        at--;
    assert_true(at > 0);
    sl_copy(file->data + at + skip, replacement.data, replacement.size);
}

static void assert_patch_refused(const workspace *work, const char *text, size_t skip,
                                 const char *replacement, sl_status expected, const char *reason)
{
    sl_hfile_options options = options_for(SL_COMPRESSION_NONE, SL_ENCODING_FAST_DIFF, SL_CHECKSUM_NULL);
    options.bloom = SL_BLOOM_ROW_PREFIX;
    original file = original_make(work, options);
    patch(&file.bytes, text, skip, sl_text(replacement));
    assert_refused(work, sl_buffer_bytes(&file.bytes), expected, reason);
    original_free(&file);
}

static void what_scanlab_lacks_is_refused_by_name(void **state)
{
    assert_patch_refused(*state, "KVComparator", 0, "My", SL_UNSUPPORTED, "KeyValue$MyComparator");
    assert_patch_refused(*state, "KVComparator", 13, "\x05", SL_UNSUPPORTED, "BZIP2");
    assert_patch_refused(*state, "KVComparator", 13, "\x63", SL_UNSUPPORTED, "codec 99");
    assert_patch_refused(*state, "FAST_DIFF", 0, "SLOW", SL_UNSUPPORTED, "DATA_BLOCK_ENCODING SLOW_DIFF");
    assert_patch_refused(*state, "FIXED_LENGTH", 0, "LOOSE", SL_UNSUPPORTED, "ROWPREFIX_LOOSE_LENGTH");
    assert_patch_refused(*state, "COMPACTION_EVENT_KEY", 0, "INDEX_BLOCK_ENCODING", SL_UNSUPPORTED,
                         "INDEX_BLOCK_ENCODING PBUF");

    sl_buffer old = load_file(SAMPLES "/v2-plain.hfile");
    old.data[old.size - 4] = 1;
    assert_refused(*state, sl_buffer_bytes(&old), SL_UNSUPPORTED, "version 2.1");
    sl_buffer_free(&old);

    original file = original_make(*state, small_block_options());
    patch(&file.bytes, "KVComparator", 14, sl_text("\x6A\x03key")); /* field 13, after the last */
    file.bytes.data[file.trailer_offset + 8] += 5;
    assert_refused(*state, sl_buffer_bytes(&file.bytes), SL_UNSUPPORTED, "encrypted");
    original_free(&file);
}

static void a_file_info_value_that_makes_no_sense_is_named(void **state)
{
    assert_patch_refused(*state, "hfile.LASTKEY", 0, "x", SL_CORRUPT_HFILE, "hfile.LASTKEY");
    assert_patch_refused(*state, "BLOOM_FILTER_PARAM", 20, "\xFF", SL_CORRUPT_HFILE, "BLOOM_FILTER_PARAM");
    assert_patch_refused(*state, "COMPACTION_EVENT_KEY", 0, "MAJOR_COMPACTION_KEY", SL_CORRUPT_HFILE,
                         "MAJOR_COMPACTION_KEY");
}

/* Each lookup would compute that many. */
static void a_bloom_filter_with_too_many_hashes_is_corrupt(void **state)
{
    assert_patch_refused(*state, "BLMFMET2", SL_BLOCK_HEADER_SIZE + 14, "\x01\x01", SL_CORRUPT_HFILE,
                         "bloom filter's description");
}

static void a_time_range_may_be_a_protobuf_message(void **state)
{
    const workspace *work = *state;
    sl_error err;
    original file = original_make(work, options_for(SL_COMPRESSION_NONE, SL_ENCODING_NONE, SL_CHECKSUM_NULL));
    patch(&file.bytes, "TIMERANGE", 11, sl_text("PBUF\x08\x81\x80\x80\x01\x10\x80\x80\x80\x80\x80\x01"));
    save_file(work->path, sl_buffer_bytes(&file.bytes));
    sl_hfile *hfile;
    assert_ok(sl_hfile_open(&work->env, work->path, &hfile, &err));
    assert_int_equal(hfile->time_span.oldest, (1 << 21) + 1);
    assert_int_equal(hfile->time_span.newest, (int64_t)1 << 35);
    sl_hfile_close(hfile);
    original_free(&file);
}

static void *small_resize(void *context, void *memory, size_t size)
{
    assert_true(size < 1024);
    return sl_system_allocator.resize(context, memory, size);
}

/* A block whose checksum is right, so that only its contents can give it away. */
static void assert_block_refused(sl_block_format format, sl_block_type type, const char *escaped,
                                 uint32_t claimed_size, const char *reason)
{
    sl_buffer stored = {.memory = &sl_system_allocator};
    sl_buffer_extend(&stored, SL_BLOCK_HEADER_SIZE);
    sl_unescape(&stored, sl_text(escaped));
    sl_frame frame = {.type = type,
                      .encoded = format.encoding != SL_ENCODING_NONE,
                      .payload_size =
                          claimed_size ? claimed_size : (uint32_t)stored.size - SL_BLOCK_HEADER_SIZE,
                      .previous_offset = -1,
                      .checksum = SL_CHECKSUM_CRC32C,
                      .bytes_per_checksum = 512};
    sl_frame_seal(&stored, 0, &frame);
    sl_error err;
    sl_block *block;
    sl_allocator memory = {.resize = small_resize};
    assert_status(sl_block_parse(&memory, &format, sl_buffer_bytes(&stored), "file", 70, &block, &err),
                  SL_CORRUPT_HFILE);
    assert_null(block);
    assert_contains(err.message, "file: offset 70: ");
    assert_contains(err.message, reason);
    sl_buffer_free(&stored);
}

static void claimed_sizes_are_refused_before_anything_is_allocated(void **state)
{
    (void)state;
    for (size_t i = 1; i < SL_COUNT_OF(all_compressions); i++) {
        sl_block_format format = {.compression = all_compressions[i]};
        assert_block_refused(format, SL_BLOCK_DATA, "a few bytes", SL_MAX_BLOCK_SIZE + 1, "the limit is");
        assert_block_refused(format, SL_BLOCK_DATA, "a few bytes", 1000 * 1000, "cannot hold");
    }
    sl_block_format format = {.compression = SL_COMPRESSION_NONE, .encoding = SL_ENCODING_FAST_DIFF};
    assert_block_refused(format, SL_BLOCK_DATA, "\\x00\\x04\\x7F\\xFF\\xFF\\xFF", 0, "claims to decode");
    assert_block_refused(format, SL_BLOCK_DATA, "\\x00\\x04\\x01\\x00\\x00\\x00abc", 0, "claims to decode");
}

static void blocks_that_would_trap_a_reader_are_refused(void **state)
{
    (void)state;
    sl_block_format format = {.compression = SL_COMPRESSION_NONE};
    assert_block_refused(format, SL_BLOCK_DATA, "", 0, "cell 1");
    assert_block_refused(format, SL_BLOCK_BLOOM_CHUNK, "", 0, "empty");
    assert_block_refused(format, SL_BLOCK_LEAF_INDEX, "\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00", 0,
                         "do not add up");
    const char *points_at_itself = "\\x00\\x00\\x00\\x01\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x18"
                                   "\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x46\\x00\\x00\\x00\\x49"
                                   "\\x00\\x00\\x00timestam\\x04";
    assert_block_refused(format, SL_BLOCK_INTERMEDIATE_INDEX, points_at_itself, 0,
                         "entry 1 of the index is malformed");
}

static void a_read_outside_the_blocks_is_corrupt(void **state)
{
    const workspace *work = *state;
    sl_error err;
    sl_hfile *hfile;
    assert_ok(sl_hfile_open(&work->env, SAMPLES "/one-row.hfile", &hfile, &err));
    const sl_index_entry places[] = {{.offset = -1},
                                     {.offset = 1},
                                     {.offset = hfile->size},
                                     {.offset = INT64_MAX, .disk_size = 100},
                                     {.offset = 0, .disk_size = UINT32_MAX},
                                     {.offset = 0, .disk_size = hfile->root[0].disk_size + 1}};
    for (size_t i = 0; i < SL_COUNT_OF(places); i++) {
        sl_block *block;
        assert_status(sl_hfile_read_block(hfile, places[i].offset, places[i].disk_size, &block, &err),
                      SL_CORRUPT_HFILE);
        assert_null(block);
    }
    sl_hfile_close(hfile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_that_has_lost_a_part_is_corrupt),
        cmocka_unit_test(checksums_catch_a_flip_in_any_block_before_a_wrong_cell),
        cmocka_unit_test(damage_to_the_checksum_type_does_not_switch_checksums_off),
        cmocka_unit_test(without_checksums_the_parsers_stay_within_bounds),
        cmocka_unit_test(a_flip_in_the_trailer_is_noticed_or_harmless),
        cmocka_unit_test(what_scanlab_lacks_is_refused_by_name),
        cmocka_unit_test(a_file_info_value_that_makes_no_sense_is_named),
        cmocka_unit_test(a_bloom_filter_with_too_many_hashes_is_corrupt),
        cmocka_unit_test(a_time_range_may_be_a_protobuf_message),
        cmocka_unit_test(claimed_sizes_are_refused_before_anything_is_allocated),
        cmocka_unit_test(blocks_that_would_trap_a_reader_are_refused),
        cmocka_unit_test(a_read_outside_the_blocks_is_corrupt),
    };
    return cmocka_run_group_tests(tests, workspace_make, workspace_remove);
}
