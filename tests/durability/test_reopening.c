/* What fixtures/directories/make.jsonl leaves is there after a reopen, in this release and in later ones. */
#include <stdlib.h>

#include "src/engine/schema/schema.h"
#include "tests/durability/workload.h"
#include "tests/support/inside.h"

#define DIRECTORIES FIXTURES "/directories"

#define BEFORE_C "a f:q@2=logged\na f:q@1=compacted\n"
#define FROM_D_TO_N "d cf:q@1=loaded\ne cf:q@1=logged over the load\nn f:q@1=left of the split\n"
#define AFTER_O                                                      \
    "u f:n@1700000000000=\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x07\n" \
    "z\\x00\\xFF f:\\x01@1=right of the split\n"

static void check_catalog(sl_server *server)
{
    sl_error err;
    char *answer;
    assert_ok(sl_step(server, "{\"op\":\"describe_namespace\",\"namespace\":\"shop\"}", &answer, &err));
    assert_string_equal(answer, "{\"properties\":{\"owner\":\"sales\"}}");
    free(answer);
    assert_status(sl_create_namespace(server, "plain", &err), SL_NAMESPACE_EXISTS);
    assert_status(sl_drop_namespace(server, "dropped", &err), SL_NAMESPACE_NOT_FOUND);
    assert_status(sl_flush(server, "gone", &err), SL_TABLE_NOT_FOUND);
    assert_status(sl_flush(server, "resting", &err), SL_TABLE_NOT_ENABLED);

    sl_schema *schema;
    assert_ok(sl_describe_table(server, "shop:orders", &schema, &err));
    assert_int_equal(schema->families.count, 2);
    assert_string_equal(sl_schema_get(schema, NULL, "MEMSTORE_FLUSHSIZE"), "2097152");
    assert_string_equal(sl_schema_get(schema, "f", "VERSIONS"), "3");
    assert_string_equal(sl_schema_get(schema, "f", "COMPRESSION"), "GZ");
    assert_string_equal(sl_schema_get(schema, "cf", "BLOOMFILTER"), "ROWCOL");
    sl_schema_free(schema);

    static const char *const starts[] = {"", "m", "t"};
    const sl_regions *regions = &sl_catalog_table(&server->catalog, "shop:orders")->regions;
    assert_int_equal(regions->count, SL_COUNT_OF(starts));
    for (size_t i = 0; i < regions->count; i++) {
        assert_bytes(regions->items[i]->start, starts[i]);
        assert_int_equal(sl_region_store(regions->items[i], sl_text("f"))->files.count, 1);
        assert_true(regions->items[i]->memstore_size > 0);
    }
}

static void check_cells(sandbox *box, sl_server *server)
{
    sl_error err;
    assert_ok(sl_clock_freeze(server, SL_START_OF_TIME + 4000, &err));
    assert_string_equal(cells_of(box, server, "shop:orders"),
                        BEFORE_C "c f:q@1700000000000=flushed with a TTL\n" FROM_D_TO_N
                                 "o f:q@1700000000000=logged with a TTL\n" AFTER_O);
    assert_ok(sl_clock_advance(server, 2000, &err));
    assert_string_equal(cells_of(box, server, "shop:orders"), BEFORE_C FROM_D_TO_N AFTER_O);
    assert_ok(sl_enable_table(server, "resting", &err));
    assert_string_equal(cells_of(box, server, "resting"), "s f:q@1=in a disabled table\n");
}

/* New sequence ids must lie above the old, and new ids must not collide with any. */
static void check_new_writes(sandbox *box, sl_server *server)
{
    static const char *const steps[] = {
        "{\"op\":\"flush\",\"table\":\"shop:orders\"}",
        "{\"op\":\"put\",\"table\":\"shop:orders\",\"row\":\"e\",\"cells\":[[\"cf:q\",1,\"newest\"]]}",
        "{\"op\":\"flush\",\"table\":\"shop:orders\"}",
        "{\"op\":\"major_compact\",\"table\":\"shop:orders\"}",
        "{\"op\":\"create\",\"table\":\"new\",\"families\":[{\"NAME\":\"f\"}]}",
        "{\"op\":\"start\"}",
    };
    sl_error err;
    for (size_t i = 0; i < SL_COUNT_OF(steps); i++)
        assert_ok(sl_step(server, steps[i], NULL, &err));
    assert_string_equal(cells_of(box, server, "shop:orders"),
                        BEFORE_C "d cf:q@1=loaded\ne cf:q@1=newest\nn f:q@1=left of the split\n" AFTER_O);
    assert_string_equal(cells_of(box, server, "new"), "");
}

static void check_everything(sandbox *box)
{
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open_directory(sandbox_path(box, "d").text, NULL, &server, &err));
    check_catalog(server);
    check_cells(box, server);
    check_new_writes(box, server);
    sl_server_close(server);
}

static void everything_survives_a_reopen(void **state)
{
    sandbox *box = *state;
    assert_int_equal(
        sandbox_run(box,
                    "cp '%s/loaded.hfile' . && scanlab replay --dir d '%s/make.jsonl' && rm -f loaded.hfile",
                    DIRECTORIES, DIRECTORIES),
        0);
    assert_null(strstr(text_of(box->out), "error"));
    check_everything(box);
}

static void a_directory_of_version_1_opens(void **state)
{
    sandbox *box = *state;
    if (sizeof(size_t) != 8 || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        skip(); /* its files are the machine's own */
    assert_int_equal(sandbox_run(box, "cp -R '%s/v1' d && chmod -R u+w d", DIRECTORIES), 0);
    check_everything(box);
}

static void a_directory_of_version_2_opens(void **state)
{
    sandbox *box = *state;
    assert_int_equal(sandbox_run(box, "cp -R '%s/v2' d && chmod -R u+w d", DIRECTORIES), 0);
    check_everything(box);
}

static void replay_keeps_a_directory_across_start(void **state)
{
    sandbox *box = *state;
    sandbox_write(box, "first",
                  sl_text("{\"op\":\"create\",\"table\":\"t\",\"families\":[{\"NAME\":\"f\"}]}\n"
                          "{\"op\":\"put\",\"table\":\"t\",\"row\":\"a\",\"cells\":[[\"f:q\",1,\"v\"]]}\n"));
    sandbox_write(box, "second",
                  sl_text("{\"op\":\"start\",\"config\":{\"hbase.client.scanner.caching\":1}}\n"
                          "{\"op\":\"put\",\"table\":\"t\",\"row\":\"b\",\"cells\":[[\"f:q\",1,\"w\"]]}\n"
                          "{\"op\":\"start\"}\n"));
    assert_int_equal(sandbox_run(box, "scanlab replay --dir d first && scanlab replay --dir d second"), 0);
    assert_string_equal(text_of(box->out), "{}\n{}\n{}\n{}\n{}\n");
    assert_string_equal(stored_cells(box, "t"), "a f:q@1=v\nb f:q@1=w\n");
}

/* The later regions are merged first, so the parents' ids are in another order than their children's. */
static void merge_columns_bar_a_merge_after_a_reopen(void **state)
{
    sandbox *box = *state;
    sandbox_write(box, "first",
                  sl_text("{\"op\":\"create\",\"table\":\"t\",\"families\":[{\"NAME\":\"f\"}],"
                          "\"splits\":[\"b\",\"c\",\"d\",\"e\"]}\n"
                          "{\"op\":\"merge\",\"table\":\"t\",\"row\":\"d\",\"run_janitor\":false}\n"
                          "{\"op\":\"merge\",\"table\":\"t\",\"row\":\"a\",\"run_janitor\":false}\n"));
    sandbox_write(box, "second",
                  sl_text("{\"op\":\"merge\",\"table\":\"t\",\"row\":\"a\",\"run_janitor\":false}\n"
                          "{\"op\":\"merge\",\"table\":\"t\",\"row\":\"c\",\"run_janitor\":false}\n"));
    assert_int_equal(sandbox_run(box, "scanlab replay --dir d first >/dev/null && "
                                      "scanlab replay -Dhbase.catalogjanitor.interval=0 --dir d second | "
                                      "grep -c 'has a merge qualifier'"),
                     0);
    assert_string_equal(text_of(box->out), "2\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(everything_survives_a_reopen),
        sandbox_test(a_directory_of_version_1_opens),
        sandbox_test(a_directory_of_version_2_opens),
        sandbox_test(replay_keeps_a_directory_across_start),
        sandbox_test(merge_columns_bar_a_merge_after_a_reopen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
