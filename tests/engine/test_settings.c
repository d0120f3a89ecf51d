/* The known keys. What HBase does with those that are obeyed is in fixtures/verified/settings.jsonl. */
#include <stdio.h>

#include "src/engine/schema/known_keys.h"
#include "src/engine/schema/table_config.h"
#include "tests/engine/engine.h"

#define ONE(text) (&(sl_lookup){.layers = {&(sl_settings){&(sl_setting){"k", text}, 1, 1}}})
#define OWN SL_HBASE_PACKAGE

static void values_are_spelt_as_hbase_takes_them(void **state)
{
    (void)state;
    assert_int_equal(sl_lookup_int(ONE(" 0x1F\n"), "k", 0), 31);
    assert_int_equal(sl_lookup_int(ONE("-0X10"), "k", 0), -16);
    assert_int_equal(sl_lookup_int(ONE("+010"), "k", 0), 10);
    assert_int_equal(sl_lookup_size(ONE("9223372036854775807"), "k", 0), INT64_MAX);
    assert_int_equal(sl_lookup_size(ONE("1.5g"), "k", 0), INT64_C(3) << 29);
    assert_int_equal(sl_lookup_size(ONE("2 Megabytes"), "k", 0), 2 << 20);
    assert_int_equal(sl_lookup_size(ONE("1MB 512KB"), "k", 0), 3 << 19);
    assert_int_equal(sl_lookup_size(ONE("65536 B (64KB)"), "k", 0), 65536);
    assert_int_equal(sl_lookup_seconds(ONE("1 DAY 2 HOURS 1 minute"), "k", 0), 93660);
    assert_int_equal(sl_lookup_seconds(ONE("forever"), "k", 0), INT32_MAX);
    static const char *const quarters[] = {".25", "+0.25", "25e-2", "0.25F", " .25d "};
    for (size_t i = 0; i < SL_COUNT_OF(quarters); i++)
        assert_true(sl_lookup_float(ONE(quarters[i]), "k", 0) == 0.25F);
    assert_true(sl_lookup_float(ONE("1."), "k", 0) == 1);

    static const char *const wrong[] = {"1.5x", "g",    "f",     "1g 5", "1,5g",
                                        "NaN",  "1e99", "1e99g", "0x",   "1 1"};
    for (size_t i = 0; i < SL_COUNT_OF(wrong); i++) {
        sl_lookup *size = ONE(wrong[i]), *number = ONE(wrong[i]);
        sl_lookup_size(size, "k", 0);
        sl_lookup_float(number, "k", 0);
        assert_status(size->status, SL_ILLEGAL_ARGUMENT);
        assert_status(number->status, SL_ILLEGAL_ARGUMENT);
    }
}

/* What starting with the setting, and then creating a table, comes to. */
static sl_status start_and_create(const char *setting, const char *other, sl_error *err)
{
    sl_server *server;
    sl_status status = sl_server_open((const char *[]){setting, other, NULL}, &server, err);
    if (status != SL_OK)
        return status;
    status = try_step(server, "{'op':'create','table':'t','families':[{'NAME':'f'}]}", NULL, err);
    sl_server_close(server);
    return status;
}

static void every_setting_takes_its_default_and_names_itself_when_wrong(void **state)
{
    (void)state;
    for (const sl_known_key *key = sl_known_keys; key < sl_known_keys + sl_known_key_count; key++) {
        if (key->type == SL_KEY_HARMLESS || key->type == SL_KEY_TEXT || key->own ||
            sl_is_attribute(key->name))
            continue;
        sl_error err;
        char setting[200];
        bool refused = key->type == SL_KEY_REFUSED;
        snprintf(setting, sizeof setting, "%s=%s%s", key->name, refused && key->is_class ? OWN : "",
                 refused          ? key->names->names[0]
                 : key->otherwise ? key->otherwise
                                  : "");
        assert_ok(start_and_create(setting, NULL, &err));
        snprintf(setting, sizeof setting, "%s=com.example.Mine", key->name);
        assert_refused(start_and_create(setting, NULL, &err),
                       refused || key->is_class || key->type == SL_KEY_COPROCESSORS ? SL_UNSUPPORTED
                                                                                    : SL_ILLEGAL_ARGUMENT,
                       key->name);
    }
}

static void only_a_coprocessor_that_could_change_an_answer_is_refused(void **state)
{
    static const char idle[] = "hbase.coprocessor.region.classes= " OWN
                               "security.token.TokenProvider|5,\n" OWN "security.access.AccessController,";
    static const char mine[] = "hbase.coprocessor.wal.classes=" OWN "JMXListener,com.example.Mine";
    sl_error err;
    assert_ok(start_and_create(idle, NULL, &err));
    assert_ok(start_and_create("hbase.security.authorization=true", NULL, &err));
    assert_refused(start_and_create(idle, "hbase.security.authorization=true", &err), SL_UNSUPPORTED,
                   "hbase.security.authorization");
    assert_refused(start_and_create(mine, NULL, &err), SL_UNSUPPORTED, "implement com.example.Mine");
    assert_ok(start_and_create(mine, "hbase.coprocessor.enabled=false", &err));
    run_step(*state,
             "{'op':'create','table':'t','families':[{'NAME':'f'}],"
             "'attributes':{'coprocessor$1':'|" OWN "coprocessor.AggregateImplementation|1001|a=1,b=2'}}");
}

static sl_status configure(sl_table_config *table, const sl_schema *schema, sl_setting setting, bool stored,
                           sl_error *err)
{
    sl_server_config server;
    const sl_settings *layer = &(sl_settings){&setting, 1, 1};
    assert_status(sl_server_config_init(&server, &sl_system_allocator, &layer, 1, err), SL_OK);
    sl_table_config_destroy(table, &sl_system_allocator);
    sl_status status = sl_table_config_init(table, &sl_system_allocator, 1, schema, &server, stored, err);
    sl_server_config_destroy(&server);
    return status;
}

static void a_stored_table_opens_with_attributes_that_are_refused(void **state)
{
    (void)state;
    sl_error err;
    sl_table_config table = {0};
    sl_schema *schema = sl_schema_new("t");
    sl_schema_add_family(schema, "f");
    sl_schema_set(schema, NULL, "SPLIT_POLICY", "com.example.Mine");
    sl_schema_set(schema, NULL, "DURABILITY", "SOMETIMES");
    sl_schema_set(schema, NULL, "hbase.hash.type", "jenkins");
    sl_schema_set(schema, "f", "metadata.hbase.hstore.compaction.ratio.offpeak", "high");
    sl_schema_set(schema, "f", "VERSIONS", "3");
    sl_setting plain = {"a.b", "c"}, refused = {"hfile.format.version", "2"};
    assert_refused(configure(&table, schema, plain, false, &err), SL_ILLEGAL_ARGUMENT, "DURABILITY");
    assert_refused(configure(&table, schema, refused, true, &err), SL_UNSUPPORTED, refused.key);
    assert_ok(configure(&table, schema, plain, true, &err));
    assert_int_equal(table.families[0].max_versions, 3);
    assert_true(table.families[0].compaction.off_peak.ratio == 5 && table.split_policy != SL_SPLIT_NEVER);
    assert_string_equal(sl_schema_get(table.schema, NULL, "SPLIT_POLICY"), "com.example.Mine");
    sl_table_config_destroy(&table, &sl_system_allocator);
    sl_schema_free(schema);
}

static void the_cache_is_sized_by_the_setting_that_hbase_prefers(void **state)
{
    static const char *const cases[][2] = {
        {"'hfile.block.cache.size':0.2", "67108864"},
        {"'hfile.block.cache.size':0,'hbase.bucketcache.ioengine':'offheap','hbase.bucketcache.size':64",
         "0"},
        {"'hfile.block.cache.size':0,'hfile.block.cache.memory.size':'1m'", "1048576"},
        {"'hfile.onheap.block.cache.fixed.size':5000", "5000"},
        {"'hfile.onheap.block.cache.fixed.size':5000,'hfile.block.cache.memory.size':4000", "4000"},
    };
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        char expected[64];
        run_step(*state, "{'op':'start','config':{%s}}", cases[i][0]);
        snprintf(expected, sizeof expected, "{'capacity':%s}", cases[i][1]);
        assert_answer(*state, "{'op':'describe_cache'}", expected);
    }
}

static void the_server_can_turn_compactions_off(void **state)
{
    run_step(*state, "{'op':'start','config':{'hbase.regionserver.compaction.enabled':false}}");
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    run_step(*state, "{'op':'delete','table':'t','row':'a'}");
    run_step(*state, "{'op':'flush','table':'t'}");
    run_step(*state, "{'op':'major_compact','table':'t'}");
    assert_answer(*state, "{'op':'scan','table':'t','raw':true}", "{'count':1}");
}

static void cells_without_sequence_ids_last_and_can_be_overwritten(void **state)
{
    (void)state;
    sl_error err;
    sl_server *server;
    scratch_dir dir = scratch_dir_make();
    assert_ok(sl_server_open_directory(dir.path, NULL, &server, &err));
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f'},{'NAME':'g'}],'attributes':{"
                     "'DURABILITY':'SKIP_WAL','MEMSTORE_FLUSHSIZE':2000,'hbase.table.sanity.checks':false,"
                     "'hbase.hregion.percolumnfamilyflush.size.lower.bound':1000}}");
    run_step(server, "{'op':'put','table':'t','row':'a','cells':[['g:p',5,'kept'],['g:q',5,'old']]}");
    run_step(server,
             "{'op':'load','table':'t','prefix':'r','rows':1,'columns':['f:q'],'value_bytes':2000,'ts':1}");
    run_step(server, "{'op':'delete','table':'t','row':'r00000000'}");
    sl_server_close(server);
    assert_ok(sl_server_open_directory(dir.path, NULL, &server, &err));
    run_step(server, "{'op':'put','table':'t','row':'a','cells':[['g:q',5,'new']]}");
    assert_cells(server, "t", "a/g:p/5=kept a/g:q/5=new ");
    sl_server_close(server);
    scratch_dir_remove(&dir);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_spelt_as_hbase_takes_them),
        cmocka_unit_test(every_setting_takes_its_default_and_names_itself_when_wrong),
        server_test(only_a_coprocessor_that_could_change_an_answer_is_refused),
        cmocka_unit_test(a_stored_table_opens_with_attributes_that_are_refused),
        server_test(the_cache_is_sized_by_the_setting_that_hbase_prefers),
        server_test(the_server_can_turn_compactions_off),
        cmocka_unit_test(cells_without_sequence_ids_last_and_can_be_overwritten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
