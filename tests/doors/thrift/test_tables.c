/* The calls on tables and regions. Defaults and exceptions are those of HBase's gateway. */
#include <stdio.h>

#include "tests/doors/thrift/client.h"
#include "tests/support/inside.h"

static void a_family_defaults_to_three_versions_without_bloom_filter_or_cache(void **state)
{
    assert_reply(
        call(*state, "createTable", "1:'u' 2:[{1:'f:x' 9:-1} {1:'f1' 2:1 3:'gz' 4:T 5:'ROWCOL' 9:60}]"), "");
    assert_reply(call(*state, "getColumnDescriptors", "1:'u'"),
                 "0:<'f1:' {1:'f1:' 2:1 3:'GZ' 4:T 5:'ROWCOL' 6:0 7:0 8:F 9:60} "
                 "'f:' {1:'f:' 2:3 3:'NONE' 4:F 5:'NONE' 6:0 7:0 8:F 9:2147483647}>");
}

static void a_family_made_elsewhere_shows_the_usual_defaults(void **state)
{
    run_step(*state, "{\"op\":\"create\",\"table\":\"u\",\"families\":[{\"NAME\":\"f\"}]}");
    assert_reply(call(*state, "getColumnDescriptors", "1:'u'"),
                 "0:<'f:' {1:'f:' 2:1 3:'NONE' 4:F 5:'ROW' 6:0 7:0 8:T 9:2147483647}>");
}

static void a_bad_table_is_not_created(void **state)
{
    assert_reply(call(*state, "createTable", "1:'t' 2:[{1:''}]"), "3:{1:'table name already in use'}");
    assert_reply(call(*state, "createTable", "1:'u' 2:[{1:''}]"), "2:{1:'column name is empty'}");
    assert_illegal_argument(call(*state, "createTable", "1:'u' 2:[{1:'a'} {1:'a:'}]"), "IllegalArgument");
    assert_illegal_argument(call(*state, "createTable", "1:'u' 2:[{1:'a' 2:0}]"), "VERSIONS");
    assert_illegal_argument(call(*state, "createTable", "1:'u' 2:[{1:'a' 3:'x\\xFF'}]"), "COMPRESSION");
    assert_illegal_argument(call(*state, "createTable", "1:'u' 2:[{1:'a' 3:''}]"), "compression");
    assert_illegal_argument(call(*state, "createTable", "1:'u' 2:[{1:'a' 5:'row'}]"), "bloomFilterType");
    assert_io_error(call(*state, "createTable", "1:'u' 2:[]"), "DoNotRetryIOException");
    assert_io_error(call(*state, "createTable", "1:'no:u' 2:[{1:'a'}]"), "NamespaceNotFoundException");
    assert_internal_error(call(*state, "createTable", "1:'a b' 2:[{1:'a'}]"), "illegal table name");
    assert_internal_error(call(*state, "createTable", "1:'u\\x00' 2:[{1:'a'}]"), "illegal table name");
    assert_reply(call(*state, "getTableNames", " "), "0:['t']");
}

static void a_table_is_disabled_once_before_it_is_deleted(void **state)
{
    assert_io_error(call(*state, "deleteTable", "1:'t'"), "TableNotDisabledException");
    assert_io_error(call(*state, "enableTable", "1:'t'"), "TableNotDisabledException");
    assert_reply(call(*state, "disableTable", "1:'t'"), "");
    assert_io_error(call(*state, "disableTable", "1:'t'"), "TableNotEnabledException");
    assert_reply(call(*state, "isTableEnabled", "1:'t'"), "0:F");
    assert_reply(call(*state, "enableTable", "1:'default:t'"), "");
    for (int i = 0; i < DIALECTS; i++)
        assert_reply(call(*state, "getTableNamesWithIsTableEnabled", " "), "0:<'t' T>");
    assert_reply(call(*state, "disableTable", "1:'t'"), "");
    assert_reply(call(*state, "deleteTable", "1:'t'"), "");
    for (int i = 0; i < DIALECTS; i++)
        assert_reply(call(*state, "getTableNamesWithIsTableEnabled", " "), "0:<>");
}

static void a_missing_table_is_an_io_error_but_has_no_regions(void **state)
{
    static const char *const methods[] = {"isTableEnabled", "getColumnDescriptors", "compact", "enableTable"};
    for (size_t i = 0; i < SL_COUNT_OF(methods); i++) {
        assert_shape(call(*state, methods[i], "1:'u'"), "1:{1:'org.apache.hadoop.hbase.",
                     "TableNotFoundException: ", "' 2:F}");
        assert_internal_error(call(*state, methods[i], "1:''"), methods[i]);
    }
    assert_reply(call(*state, "deleteTable", "1:'u'"),
                 "1:{1:'java.io.IOException: table does not exist' 2:T}");
    assert_reply(call(*state, "getTableRegions", "1:'u'"), "0:[]");
}

static const sl_region *region_of(const client *self, size_t index)
{
    return sl_catalog_table(&self->server->catalog, "t")->regions.items[index];
}

static void regions_are_listed_and_found_by_rows_of_meta(void **state)
{
    client *self = *state;
    self->endpoint.rpc_port = 16020;
    run_step(self, "{\"op\":\"split\",\"table\":\"t\",\"row\":\"m,\"}");
    const sl_region *region = region_of(self, 1);
    char second[200];
    snprintf(second, sizeof second, "{1:'m,' 2:'' 3:%lluL 4:'t,m,,%llu.%s.' 5:1 6:'127.0.0.1' 7:16020}",
             (unsigned long long)region->id, (unsigned long long)region->id, region->encoded_name);
    assert_shape(call(self, "getTableRegions", "1:'t'"), "0:[{1:'' 2:'m,' ", second, "]");

    static const char *const in_second[] = {"t,m,,99999999999999", "t,z,0", "t,n", "u", ""};
    for (size_t i = 0; i < SL_COUNT_OF(in_second); i++)
        assert_shape(call(self, "getRegionInfo", "1:'%s'", in_second[i]), "0:", second, "}");
    assert_contains(call(self, "getRegionInfo", "1:'t,m,99999999999999'"), "0:{1:'' 2:'m,' ");
    assert_io_error(call(self, "getRegionInfo", "1:'a,,9'"), "Cannot find row in hbase:meta");
}

static size_t files_after_flushing(client *self, int flushes, const char *method, const char *name)
{
    for (int i = 0; i < flushes; i++) {
        assert_reply(call(self, "mutateRow", "1:'t' 2:'r' 3:[{2:'f:a' 3:'v'}]"), "");
        run_step(self, "{\"op\":\"flush\",\"table\":\"t\"}");
    }
    assert_reply(call(self, method, "1:'%s'", name), "");
    return region_of(self, 0)->stores.items[0]->files.count;
}

static void a_table_or_a_region_is_compacted_but_never_in_a_major_way(void **state)
{
    const sl_region *region = region_of(*state, 0);
    char name[100];
    snprintf(name, sizeof name, "t,,%llu.%s.", (unsigned long long)region->id, region->encoded_name);
    assert_int_equal(files_after_flushing(*state, 2, "majorCompact", "t"), 2);
    assert_int_equal(files_after_flushing(*state, 1, "majorCompact", "t"), 1);
    assert_int_equal(files_after_flushing(*state, 2, "compact", name), 1);
    assert_int_equal(files_after_flushing(*state, 2, "compact", region->encoded_name), 1);
}

static void the_server_says_what_it_is(void **state)
{
    client *self = *state;
    assert_reply(call(self, "getThriftServerType", " "), "0:1");
    assert_contains(call(self, "getClusterId", " "), self->endpoint.cluster_id);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        client_test(a_family_defaults_to_three_versions_without_bloom_filter_or_cache),
        client_test(a_family_made_elsewhere_shows_the_usual_defaults),
        client_test(a_bad_table_is_not_created),
        client_test(a_table_is_disabled_once_before_it_is_deleted),
        client_test(a_missing_table_is_an_io_error_but_has_no_regions),
        client_test(regions_are_listed_and_found_by_rows_of_meta),
        client_test(a_table_or_a_region_is_compacted_but_never_in_a_major_way),
        client_test(the_server_says_what_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
