/* Files that HBase wrote: scanlab reads the same cells from them, and writes the same bytes from those cells.
 * An argument names another directory with a samples.tsv. */
#include <sha2.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/store/hfile/command.h"
#include "tests/store/hfile/files.h"
#include "tests/store/hfile/lookup.h"

static const char *directory = SAMPLES;

typedef struct sample {
    char path[512], sha256[SHA256_DIGEST_STRING_LENGTH], options[256];
} sample;

static void for_each_sample(void (*check)(const workspace *, const sample *), const workspace *work)
{
    sample one;
    snprintf(one.path, sizeof one.path, "%s/samples.tsv", directory);
    sl_buffer table = load_file(one.path);
    size_t count = 0;
    char *rest = (char *)table.data, name[128];
    for (const char *line; (line = strsep(&rest, "\n")) && line[0]; count++) {
        assert_int_equal(sscanf(line, "%127s %64s %255[^\n]", name, one.sha256, one.options), 3);
        snprintf(one.path, sizeof one.path, "%s/%s", directory, name);
        check(work, &one);
    }
    assert_true(count > 0);
    sl_buffer_free(&table);
}

static sl_bytes option(const sample *one, const char *name, const char *otherwise)
{
    const char *at = strstr(one->options, name);
    if (!at)
        return sl_text(otherwise);
    at += strlen(name);
    return (sl_bytes){(const uint8_t *)at, strcspn(at, " ")};
}

static bool option_is(const sample *one, const char *name, const char *value)
{
    return sl_bytes_equal(option(one, name, ""), sl_text(value));
}

static int32_t number(const sample *one, const char *name, const char *otherwise)
{
    return (int32_t)strtol((const char *)option(one, name, otherwise).data, NULL, 10);
}

static sl_hfile_options options_of(const sample *one)
{
    sl_hfile_options options = default_file_options();
    options.format = (sl_block_format){
        .compression = sl_names_find(&sl_compression_names, option(one, "codec=", "NONE")),
        .encoding = sl_names_find(&sl_encoding_names, option(one, "encoding=", "NONE")),
        .has_tags = option(one, "tags=", "").size > 0,
        .compressed_tags = option_is(one, "tags=", "dictionary"),
        .has_sequence_ids = !option_is(one, "seq=", "no"),
    };
    options.bloom = sl_names_find(&sl_bloom_type_names, option(one, "bloom=", "ROW"));
    options.checksum = sl_names_find(&sl_checksum_names, option(one, "checksum=", "CRC32C"));
    options.bytes_per_checksum = number(one, "per=", "16384");
    options.block_size = number(one, "block=", "4096");
    options.index_block_size = number(one, "index=", "131072");
    options.index_min_entries = number(one, "entries=", "16");
    options.bloom_block_size = number(one, "chunk=", "131072");
    options.bloom_prefix_size = number(one, "prefix=", "6");
    options.bloom_max_fold = number(one, "fold=", "7");
    options.bloom_error_rate = strtof((const char *)option(one, "rate=", "0.01").data, NULL);
    options.create_time = 1700000000000;
    return options;
}

static void check_dump(const workspace *work, const sample *one)
{
    outcome dump = run_hfile_command(work, (const char *[]){"dump", "--all", one->path, NULL});
    assert_string_equal((const char *)dump.err.data, "");
    char sha256[SHA256_DIGEST_STRING_LENGTH];
    if (strcmp(SHA256Data(dump.out.data, dump.out.size, sha256), one->sha256) != 0)
        fail_msg("%s does not dump as in HBase", one->path);
    outcome_free(&dump);
}

static void dumps_are_those_of_hbase(void **state)
{
    for_each_sample(check_dump, *state);
}

static sl_status add_payload(void *payloads, const sl_block *block, sl_error *err)
{
    sl_buffer_add_u8(payloads, (uint8_t)block->type);
    sl_buffer_add_u32(payloads, block->payload_size);
    if (block->cached.kind != SL_KIND_INDEX) /* an index holds offsets, which depend on the compressor */
        sl_buffer_add(payloads, block->data);
    return sl_buffer_status(payloads, err);
}

static sl_buffer load_payloads(const sl_env *env, const char *path)
{
    sl_error err;
    sl_hfile *hfile;
    sl_buffer payloads = {.memory = &sl_system_allocator};
    assert_ok(sl_hfile_open(env, path, &hfile, &err));
    assert_ok(sl_hfile_each_block(hfile, add_payload, &payloads, &err));
    sl_hfile_close(hfile);
    return payloads;
}

static void check_rewrite(const workspace *work, const sample *one)
{
    if (option_is(one, "version=", "2") || option_is(one, "only=", "read"))
        return;
    sl_error err;
    cell_list cells;
    sl_hfile_options options = options_of(one);
    assert_ok(read_cells(&work->env, one->path, &cells, &err));
    assert_ok(write_cells(&work->env, work->path, &options, &cells, &err));
    cell_list_free(&cells);

    sl_compression codec = options.format.compression;
    bool same_compressor = codec == SL_COMPRESSION_NONE || codec == SL_COMPRESSION_GZ;
    sl_buffer theirs = same_compressor ? load_file(one->path) : load_payloads(&work->env, one->path);
    sl_buffer ours = same_compressor ? load_file(work->path) : load_payloads(&work->env, work->path);
    size_t same = 0;
    while (same < ours.size && same < theirs.size && ours.data[same] == theirs.data[same])
        same++;
    if (same < ours.size || same < theirs.size)
        fail_msg("%s is rewritten differently from byte %zu of %zu", one->path, same, theirs.size);
    sl_buffer_free(&theirs);
    sl_buffer_free(&ours);
}

static void rewritten_files_have_the_bytes_of_hbase(void **state)
{
    for_each_sample(check_rewrite, *state);
}

static void check_lookups(const workspace *work, const sample *one)
{
    if (!option_is(one, "order=", "meta") && option(one, "hash=", "").size == 0)
        assert_every_cell_is_found(&work->env, one->path);
}

static void the_index_and_the_blooms_lead_to_every_cell(void **state)
{
    for_each_sample(check_lookups, *state);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        directory = argv[1];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dumps_are_those_of_hbase),
        cmocka_unit_test(rewritten_files_have_the_bytes_of_hbase),
        cmocka_unit_test(the_index_and_the_blooms_lead_to_every_cell),
    };
    return cmocka_run_group_tests(tests, workspace_make, workspace_remove);
}
