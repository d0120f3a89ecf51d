#include "tests/store/hfile/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const sl_compression all_compressions[] = {SL_COMPRESSION_NONE, SL_COMPRESSION_GZ, SL_COMPRESSION_SNAPPY,
                                           SL_COMPRESSION_LZ4, SL_COMPRESSION_ZSTD};
const sl_encoding all_encodings[] = {SL_ENCODING_NONE, SL_ENCODING_PREFIX, SL_ENCODING_DIFF,
                                     SL_ENCODING_FAST_DIFF, SL_ENCODING_ROW_INDEX_V1};

sl_hfile_options small_block_options(void)
{
    sl_hfile_options options = default_file_options();
    options.format.has_tags = options.format.compressed_tags = true;
    options.block_size = 300;
    options.index_block_size = 80;
    options.index_min_entries = 2;
    options.bloom_prefix_size = 2;
    options.bloom_block_size = 8;
    options.bloom_max_fold = 1;
    return options;
}

void cell_list_add(cell_list *list, const sl_cell *cell)
{
    list->bytes.memory = &sl_system_allocator;
    uint8_t *bytes = sl_arena_alloc(&list->bytes, sl_cell_size(cell));
    assert_non_null(bytes);
    sl_cell_write(cell, bytes);
    sl_cell copy = *cell;
    sl_cell_read_key_value(&copy, bytes);
    assert_true(sl_vector_push(&sl_system_allocator, &list->cells, copy));
}

void cell_list_free(cell_list *list)
{
    sl_vector_free(&sl_system_allocator, &list->cells);
    sl_arena_free(&list->bytes);
}

static size_t invent_bytes(uint64_t *seed, uint8_t *out, size_t least, size_t usual)
{
    static const uint8_t awkward[] = {0, 1, '\t', '\\', 'a', 0x7F, 0x80, 0xFE, 0xFF};
    size_t size = least + random_below(seed, random_below(seed, 40) == 0 ? 300 : usual);
    for (size_t i = 0; i < size; i++)
        out[i] = awkward[random_below(seed, sizeof awkward)];
    return size;
}

static int64_t invent_number(uint64_t *seed, int64_t usual)
{
    if (random_below(seed, 5) > 0)
        return usual + (int64_t)random_below(seed, 300);
    return (int64_t)(random_below(seed, INT64_MAX) >> random_below(seed, 63));
}

/* After the value, as a KeyValue has them. More kinds than a dictionary holds. */
static uint16_t invent_tags(uint64_t *seed, uint8_t *value_end)
{
    uint8_t *tags = value_end + SL_TAGS_HEADER, *at = tags;
    for (uint64_t count = random_below(seed, 3); count > 0; count--, at += 2 + 1 + 8) {
        sl_store_u16(at, 1 + 8);
        at[2] = SL_TAG_TTL;
        sl_store_u64(at + 3, 1000 * (1 + random_below(seed, 200)));
    }
    return (uint16_t)(at - tags);
}

static int cell_order(const void *a, const void *b)
{
    return sl_compare_cells(a, b);
}

cell_list invent_cells(uint64_t seed, size_t count)
{
    static const uint8_t markers[] = {SL_DELETE, SL_DELETE_FAMILY_VERSION, SL_DELETE_COLUMN,
                                      SL_DELETE_FAMILY};
    uint8_t row[400], qualifier[400], value[400];
    sl_cell cell = {.row = row,
                    .family = (const uint8_t *)"cf",
                    .family_size = 2,
                    .qualifier = qualifier,
                    .value = value};
    cell_list list = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t kept = i == 0 ? 0 : random_below(&seed, 10); /* how much of the last key stays */
        if (kept < 3)
            cell.row_size = (uint16_t)invent_bytes(&seed, row, 1, 8);
        if (kept < 7)
            cell.qualifier_size = (uint32_t)invent_bytes(&seed, qualifier, 0, 4);
        if (kept < 9) {
            cell.timestamp = invent_number(&seed, 1700000000000);
            cell.type = random_below(&seed, 4) > 0 ? SL_PUT : markers[random_below(&seed, sizeof markers)];
        }
        if (sl_cell_is_family_delete(&cell))
            cell.qualifier_size = 0;
        if (random_below(&seed, 3) > 0)
            cell.value_size = (uint32_t)invent_bytes(&seed, value, 0, 20);
        cell.tags_size = invent_tags(&seed, value + cell.value_size);
        cell.sequence_id = invent_number(&seed, 0);
        cell_list_add(&list, &cell);
    }
    if (count > 0)
        qsort(list.cells.items, count, sizeof cell, cell_order);
    return list;
}

sl_cell put_cell(const char *row, const char *qualifier, sl_bytes value)
{
    sl_cell cell = sl_first_on_column(sl_text(row), sl_text("f"), sl_text(qualifier));
    cell.timestamp = 1;
    cell.type = SL_PUT;
    cell.value = value.data;
    cell.value_size = (uint32_t)value.size;
    return cell;
}

void assert_cells_start_alike(const cell_list *read, const cell_list *written, const sl_block_format *format)
{
    assert_true(read->cells.count <= written->cells.count);
    for (size_t i = 0; i < read->cells.count; i++) {
        const sl_cell *got = &read->cells.items[i], *wanted = &written->cells.items[i];
        if (sl_compare_keys(got, wanted) != 0 || !sl_bytes_equal(sl_cell_value(got), sl_cell_value(wanted)) ||
            !sl_bytes_equal(sl_cell_tags(got), format->has_tags ? sl_cell_tags(wanted) : (sl_bytes){0}) ||
            got->sequence_id != (format->has_sequence_ids ? wanted->sequence_id : 0))
            fail_msg("cell %zu, of row %s, reads back changed", i, sl_show(sl_cell_row(wanted)).text);
    }
}

void assert_same_cells(const cell_list *read, const cell_list *written, const sl_block_format *format)
{
    assert_int_equal(read->cells.count, written->cells.count);
    assert_cells_start_alike(read, written, format);
}

sl_status write_cells(const sl_env *env, const char *path, const sl_hfile_options *options,
                      const cell_list *list, sl_error *err)
{
    unlink(path);
    int64_t sequence_id = 0;
    sl_hfile_writer *writer;
    sl_status status = sl_hfile_writer_open(env, path, options, &writer, err);
    for (size_t i = 0; i < list->cells.count && status == SL_OK; i++) {
        const sl_cell *cell = &list->cells.items[i];
        sequence_id = cell->sequence_id > sequence_id ? cell->sequence_id : sequence_id;
        status = sl_hfile_writer_add(writer, cell, err);
    }
    if (status == SL_OK)
        status = sl_hfile_writer_finish(writer, sequence_id, false, err);
    sl_hfile_writer_close(writer);
    return status;
}

static sl_status collect(void *list, const sl_cell *cell, sl_error *err)
{
    (void)err;
    cell_list_add(list, cell);
    return SL_OK;
}

sl_status read_cells(const sl_env *env, const char *path, cell_list *list, sl_error *err)
{
    *list = (cell_list){0};
    sl_hfile *hfile;
    sl_status status = sl_hfile_open(env, path, &hfile, err);
    if (status == SL_OK)
        status = sl_hfile_each_cell(hfile, collect, list, err);
    sl_hfile_close(hfile);
    return status;
}

sl_buffer load_file(const char *path)
{
    sl_error err;
    sl_env env = sl_system_env();
    sl_file file;
    int64_t size = 0;
    assert_ok(sl_file_open(&file, &env, path, &size, &err));
    sl_buffer contents = {.memory = &sl_system_allocator};
    assert_non_null(sl_buffer_extend(&contents, (size_t)size));
    assert_ok(sl_file_read(&file, 0, contents.data, contents.size, &err));
    contents.data[contents.size] = 0;
    sl_file_close(&file);
    return contents;
}

void save_file(const char *path, sl_bytes contents)
{
    sl_error err;
    sl_env env = sl_system_env();
    sl_file file;
    unlink(path);
    assert_ok(sl_file_create(&file, &env, path, &err));
    assert_ok(sl_file_append(&file, contents, &err));
    sl_file_close(&file);
}

int workspace_make(void **state)
{
    workspace *work = malloc(sizeof *work);
    *state = work;
    if (!work)
        return -1;
    *work = (workspace){.dir = scratch_dir_make(), .env = sl_system_env()};
    snprintf(work->path, sizeof work->path, "%s/test.hfile", work->dir.path);
    return 0;
}

int workspace_remove(void **state)
{
    workspace *work = *state;
    scratch_dir_remove(&work->dir);
    free(work);
    return 0;
}
