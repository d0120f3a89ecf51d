/* What opening refuses, and what it clears away. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/durability/workload.h"
#include "tests/support/inside.h"

#define MANIFEST "d/" SL_MANIFEST_NAME
#define V1 FIXTURES "/directories/v1"

enum {
    SEED = 5,
    STEPS = 60,
};

static sl_server *open_server(const sandbox *box)
{
    sl_error err;
    sl_server *server;
    sl_env env = sl_system_env();
    assert_ok(open_with_table(box, &env, &server, &err));
    return server;
}

static void fill(const sandbox *box)
{
    sl_error err;
    sl_server *server = open_server(box);
    for (int number = 0; number < STEPS; number++)
        assert_ok(take_step(server, step_number(SEED, number), &err));
    sl_server_close(server);
}

static void assert_intact(sandbox *box)
{
    assert_true(is_state_after(stored_cells(box, "t"), SEED, STEPS));
}

static void assert_refused(const sandbox *box, sl_status status, const char *message)
{
    sl_error err;
    sl_server *server;
    assert_status(sl_server_open_directory(sandbox_path(box, "d").text, NULL, &server, &err), status);
    assert_contains(err.message, message);
}

static void set_version(sandbox *box, int version)
{
    assert_int_equal(
        sandbox_run(box, "printf '\\%o' | dd of=" MANIFEST " bs=1 seek=15 conv=notrunc", version), 0);
}

static void a_directory_in_use_is_refused(void **state)
{
    sandbox *box = *state;
    sl_server *server = open_server(box);
    assert_int_equal(sandbox_run(box, "scanlab replay --dir d -"), 1);
    assert_string_equal(text_of(box->err), "scanlab: d is in use by another scanlab server\n");
    assert_refused(box, SL_IO, "in use");
    sl_server_close(server);
    assert_int_equal(sandbox_run(box, "scanlab replay --dir d -"), 0);
}

static void a_newer_format_is_refused_by_name(void **state)
{
    sandbox *box = *state;
    fill(box);
    set_version(box, 99);
    assert_refused(box, SL_UNSUPPORTED, "has format version 99, and this scanlab reads up to version 2");
    set_version(box, 2);
    assert_intact(box);
}

static void what_is_not_ours_is_refused_and_left_alone(void **state)
{
    sandbox *box = *state;
    fill(box);
    assert_int_equal(sandbox_run(box, "mv " MANIFEST " saved"), 0);
    assert_refused(box, SL_IO, "is not a scanlab directory");
    assert_int_equal(sandbox_run(box, "seq 10000 >" MANIFEST), 0);
    assert_refused(box, SL_IO, "not a scanlab manifest");
    assert_int_equal(sandbox_run(box, "rm " MANIFEST " && ln -s gone " MANIFEST), 0);
    assert_refused(box, SL_IO, "cannot open");
    assert_int_equal(sandbox_run(box, "mv saved " MANIFEST), 0);
    assert_intact(box);
}

/* Returns whether it was refused. */
static bool open_with_manifest(sandbox *box, const char *name, sl_bytes manifest, const char *table)
{
    sl_error err;
    sl_server *server;
    faulty_env unsynced;
    faulty_env_init(&unsynced);
    unlink(sandbox_path(box, MANIFEST).text);
    unlink(sandbox_path(box, name).text);
    sandbox_write(box, name, manifest);
    if (sl_server_open_with(&unsynced.env, sandbox_path(box, "d").text, NULL, &server, &err) != SL_OK) {
        assert_true(strstr(err.message, " is damaged") || strstr(err.message, "has format version"));
        return true;
    }
    cells_of(box, server, table);
    sl_server_close(server);
    return false;
}

static void any_damage_to_the_manifest_is_refused_and_costs_no_file(void **state)
{
    sandbox *box = *state;
    fill(box);
    sl_buffer file = {.memory = &sl_system_allocator};
    sandbox_read(box, MANIFEST, &file);
    for (size_t at = 0; at < file.size; at += at < 100 ? 1 : 23) {
        assert_true(open_with_manifest(box, MANIFEST, (sl_bytes){file.data, at}, "t"));
        file.data[at] ^= (uint8_t)(1 << at % 8);
        assert_true(open_with_manifest(box, MANIFEST, sl_buffer_bytes(&file), "t"));
        file.data[at] ^= (uint8_t)(1 << at % 8);
    }
    sl_buffer_add(&file, sl_text("half a commit"));
    assert_false(open_with_manifest(box, MANIFEST, sl_buffer_bytes(&file), "t"));
    assert_intact(box);
    sl_buffer_free(&file);
}

/* Much of that file is not in use, so damage may do no harm. */
static void a_damaged_manifest_of_version_1_is_refused_or_whole(void **state)
{
    enum {
        CHANGES = 600,
        PAGE = 4096,
        PAGE_START = 160
    };
    static const char name[] = "d/" SL_V1_MANIFEST_NAME;
    sandbox *box = *state;
    if (sizeof(size_t) != 8 || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        skip(); /* those files are the machine's own */
    assert_int_equal(sandbox_run(box, "cp -R '" V1 "' d && chmod -R u+w d"), 0);
    sl_buffer file = {.memory = &sl_system_allocator}, whole = file;
    sandbox_read(box, name, &file);
    assert_false(open_with_manifest(box, name, sl_buffer_bytes(&file), "shop:orders"));
    sl_buffer_printf(&whole, "%s", text_of(box->cells));
    uint64_t random = SEED;
    int refusals = 0;
    for (int i = 0; i < CHANGES; i++) {
        /* A page has its header at the start, and its records at the end. */
        size_t offset = random_below(&random, PAGE_START),
               page = random_below(&random, i % 8 ? file.size / PAGE : 2);
        uint8_t *byte = file.data + page * PAGE + (i % 2 ? PAGE - 1 - offset : offset);
        uint8_t bit = (uint8_t)(1 << random_below(&random, 8));
        *byte ^= bit;
        size_t size = i % 20 ? file.size : random_below(&random, file.size);
        if (open_with_manifest(box, name, (sl_bytes){file.data, size}, "shop:orders"))
            refusals++;
        else
            assert_string_equal(text_of(box->cells), text_of(whole));
        *byte ^= bit;
    }
    assert_true(refusals > CHANGES / 20);
    sl_buffer_free(&file);
    sl_buffer_free(&whole);
}

/* Such records come with a right checksum, as from a faulty writer. */
static void a_malformed_record_is_refused(void **state)
{
    sandbox *box = *state;
    enum {
        TABLE = 1,
        REGION = 2,
        NEW = 50
    };
    const struct {
        sl_record_key key;
        sl_bytes value;
    } cases[] = {
        {{SL_RECORD_TABLE, TABLE, 0}, LITERAL("\1t")},
        {{SL_RECORD_TABLE, NEW, 0}, LITERAL("\1no-regions\0\0f\0\0")},
        {{SL_RECORD_REGION, TABLE, REGION}, LITERAL("\0\0\0\0\0\0\0\3\0\5ab")},
        {{SL_RECORD_REGION, TABLE, NEW}, LITERAL("\0\0\0\0\0\0\0\3\0\1m")},
        {{SL_RECORD_FILE, REGION, NEW}, LITERAL("\0\0\0\0\0\0\0\0unknown")},
        {{SL_RECORD_LOG, REGION, NEW}, LITERAL("\0\0\0")},
        {{SL_RECORD_LOG, REGION, NEW}, LITERAL("\0\0\0\0\0\x20\0\0\0\0short")},
    };
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        sl_error err;
        sl_server *server = open_server(box);
        sl_manifest_put(server->manifest, cases[i].key, cases[i].value);
        assert_ok(sl_manifest_commit(server->manifest, SL_OK, &err));
        sl_server_close(server);
        assert_refused(box, SL_IO, "damaged");
        sandbox_run(box, "rm -r d");
    }
}

static void strays_are_cleared_only_if_all_else_is_sound(void **state)
{
    sandbox *box = *state;
    fill(box);
    assert_int_equal(sandbox_run(box,
                                 "mkdir -p d/data/x/y && cd d/data && touch x/y/%032x notes "
                                 "5d41402abc4b2a76b9719d911017c592 && set -- default/t/*/a/* && "
                                 "mv $1 ../../saved && echo $1 >../../name",
                                 9999),
                     0);
    assert_refused(box, SL_IO, "cannot open");
    assert_int_equal(sandbox_run(box, "mv saved d/data/$(cat name) && ls d/data/x/y/*"), 0);
    assert_intact(box);
    assert_int_equal(sandbox_run(box, "ls d/data"), 0);
    assert_string_equal(text_of(box->out), "5d41402abc4b2a76b9719d911017c592\ndefault\nnotes\n");
}

static void a_leftover_does_not_block_a_flush(void **state)
{
    sandbox *box = *state;
    sl_error err;
    sl_server *server = open_server(box);
    assert_ok(take_step(server, (step){PUT, 0, 1}, &err));
    const char *region = server->catalog.tables.items[0]->regions.items[0]->encoded_name;
    uint64_t next = sl_manifest_new_id(server->manifest) + 1;
    assert_int_equal(
        sandbox_run(box, "at=d/data/default/t/%s/a; mkdir -p $at/%032" PRIx64 " && touch $at/%032" PRIx64,
                    region, next, next + 1),
        0);
    assert_ok(sl_flush(server, "t", &err));
    sl_server_close(server);
    assert_string_equal(stored_cells(box, "t"), "a a:1@1=0000000001\na b:1@1=0000000001\n");
}

static void a_half_made_directory_is_made_again(void **state)
{
    sandbox *box = *state;
    assert_int_equal(sandbox_run(box, "mkdir d && echo half >"
                                      "d/" SL_DRAFT_MANIFEST_NAME " && scanlab replay --dir d - && ls d"),
                     0);
    assert_string_equal(text_of(box->out), "data\n" SL_MANIFEST_NAME "\n");
}

static void the_manifest_shrinks_when_its_log_is_dropped(void **state)
{
    enum {
        RECORDS = 30000,
        NO_REGION = 999
    };
    sandbox *box = *state;
    fill(box);
    for (int round = 0; round < 2; round++) {
        sl_error err;
        sl_server *server = open_server(box);
        sl_manifest *manifest = server->manifest;
        sl_manifest_delete_group(manifest, SL_RECORD_LOG, NO_REGION);
        for (uint64_t i = 0; round == 0 && i < RECORDS; i++)
            memset(sl_manifest_put_in_place(manifest, (sl_record_key){SL_RECORD_LOG, NO_REGION, i}, 100), 1,
                   100);
        assert_ok(sl_manifest_commit(manifest, SL_OK, &err));
        sl_server_close(server);
        struct stat about;
        assert_int_equal(stat(sandbox_path(box, MANIFEST).text, &about), 0);
        assert_true((about.st_size > RECORDS * 100) == (round == 0));
        assert_intact(box);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_directory_in_use_is_refused),
        sandbox_test(a_newer_format_is_refused_by_name),
        sandbox_test(what_is_not_ours_is_refused_and_left_alone),
        sandbox_test(any_damage_to_the_manifest_is_refused_and_costs_no_file),
        sandbox_test(a_damaged_manifest_of_version_1_is_refused_or_whole),
        sandbox_test(a_malformed_record_is_refused),
        sandbox_test(strays_are_cleared_only_if_all_else_is_sound),
        sandbox_test(a_leftover_does_not_block_a_flush),
        sandbox_test(a_half_made_directory_is_made_again),
        sandbox_test(the_manifest_shrinks_when_its_log_is_dropped),
    };
    prefer_memory_to_disk();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
