/* Requests whose lists are long: refused past their limits, and otherwise right. */
#include <stdio.h>

#include "src/engine/schema/schema.h"
#include "tests/engine/engine.h"
#include "tests/support/inside.h"

enum {
    LIMIT = 10000, /* of families, attributes, properties and settings */
    COLUMNS = 50000,
};

typedef struct name {
    char text[16];
} name;

static name numbered(const char *prefix, int number)
{
    name made;
    snprintf(made.text, sizeof made.text, "%s%06d", prefix, number);
    return made;
}

/* `head`, then each number between `before` and `after`, with commas, then `tail`. */
typedef struct listing {
    const char *head, *before, *after, *tail;
} listing;

static sl_status try_list(sl_server *server, listing list, int count, sl_error *err)
{
    sl_buffer step = new_text();
    sl_buffer_printf(&step, "%s", list.head);
    for (int i = 0; i < count; i++)
        sl_buffer_printf(&step, "%s%s%06d%s", i > 0 ? "," : "", list.before, i, list.after);
    sl_buffer_printf(&step, "%s", list.tail);
    sl_status status = try_step(server, text_of(&step), NULL, err);
    sl_buffer_free(&step);
    return status;
}

static void a_list_past_its_limit_is_refused(void **state)
{
    static const listing lists[] = {
        {"{'op':'create','table':'t','families':[", "{'NAME':'f", "'}", "]}"},
        {"{'op':'create','table':'t','families':[{'NAME':'f'}],'attributes':{", "'k.", "':1", "}}"},
        {"{'op':'create_namespace','namespace':'n','properties':{", "'k", "':1", "}}"},
        {"{'op':'start','config':{", "'k.", "':1", "}}"},
    };
    sl_error err;
    for (size_t i = 0; i < SL_COUNT_OF(lists); i++) {
        assert_int_not_equal(try_list(*state, lists[i], LIMIT + 1, &err), SL_OK);
        assert_contains(err.message, "at most 10000");
    }
    assert_ok(try_list(*state, lists[0], LIMIT, &err));
}

static void a_site_file_with_too_many_settings_is_refused(void **state)
{
    (void)state;
    sl_error err;
    sl_buffer xml = new_text();
    sl_buffer_printf(&xml, "<configuration>");
    for (int i = 0; i <= LIMIT; i++)
        sl_buffer_printf(&xml, "<property><name>k%d</name><value>1</value></property>", i);
    sl_buffer_printf(&xml, "</configuration>");
    scratch_dir dir = scratch_dir_make();
    sl_arena arena = {.memory = &sl_system_allocator};
    sl_settings settings = {0};
    assert_refused(sl_settings_load_xml(&settings, &(sl_settings){0}, &arena,
                                        write_text(&dir, "site.xml", text_of(&xml)).text, &err),
                   SL_ILLEGAL_ARGUMENT, "at most 10000");
    sl_vector_free(arena.memory, &settings);
    sl_arena_free(&arena);
    sl_buffer_free(&xml);
    scratch_dir_remove(&dir);
}

static void regions_times_families_are_limited(void **state)
{
    sl_error err;
    sl_schema *schema = sl_schema_new("t");
    sl_schema_add_family(schema, "f");
    for (int i = 1; i < 1000; i++)
        sl_schema_add_split(schema, sl_text(numbered("", i).text));
    assert_ok(sl_create_table(*state, schema, &err));
    for (int i = 0; i < 1000; i++)
        sl_schema_add_family(schema, numbered("f", i).text);
    assert_refused(sl_alter_table(*state, schema, &err), SL_UNSUPPORTED, "at most 1000000");
    run_step(*state, "{'op':'disable','table':'t'}");
    run_step(*state, "{'op':'drop','table':'t'}");
    assert_refused(sl_create_table(*state, schema, &err), SL_UNSUPPORTED, "at most 1000000");
    sl_schema_free(schema);
}

/* As a release without the limits did. */
static void store_past_the_limits(const char *directory)
{
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open_directory(directory, NULL, &server, &err));
    sl_schema *schema = sl_schema_new("t");
    schema->unlimited = true;
    for (int i = 0; i <= LIMIT; i++) {
        sl_schema_add_family(schema, numbered("f", i).text);
        sl_schema_set(schema, "f000000", numbered("k.", i).text, "old");
    }
    assert_ok(sl_create_table(server, schema, &err));
    assert_ok(sl_execute(
        server, &(sl_request){SL_CREATE_NAMESPACE, .space = {"n", schema->families.items[0].attributes}},
        &err));
    sl_schema_free(schema);
    sl_server_close(server);
}

static void a_catalog_stored_past_the_limits_opens_whole_and_can_be_altered(void **state)
{
    (void)state;
    sl_error err;
    sl_server *server;
    scratch_dir dir = scratch_dir_make();
    store_past_the_limits(dir.path);
    assert_ok(sl_server_open_directory(dir.path, NULL, &server, &err));
    assert_ok(sl_put(server, "t", "r", "f010000:q", "v", &err));

    run_step(server, "{'op':'alter','table':'t','families':[{'NAME':'f000000','k.000000':'new'}]}");
    sl_schema *schema;
    assert_ok(sl_describe_table(server, "t", &schema, &err));
    assert_string_equal(sl_schema_get(schema, "f000000", "k.000000"), "new");
    assert_string_equal(sl_schema_get(schema, "f000000", "k.010000"), "old");
    sl_schema_add_family(schema, "one_more");
    assert_refused(sl_alter_table(server, schema, &err), SL_UNSUPPORTED, "at most 10000");
    sl_schema_free(schema);

    json_t *answer;
    run_step(server, "{'op':'alter_namespace','namespace':'n','properties':{'k.000000':'new'}}");
    assert_ok(try_step(server, "{'op':'describe_namespace','namespace':'n'}", &answer, &err));
    assert_int_equal(json_object_size(json_object_get(answer, "properties")), LIMIT + 1);
    json_decref(answer);
    sl_server_close(server);
    scratch_dir_remove(&dir);
}

/* Takes the mutation. */
static sl_result *apply(sl_server *server, sl_mutation *mutation)
{
    sl_error err;
    sl_result *result;
    assert_ok(sl_mutate(server, "t", mutation, &result, &err));
    sl_mutation_free(mutation);
    return result;
}

static void an_increment_of_many_columns_finds_each_and_answers_in_order(void **state)
{
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f'},{'NAME':'g'}]}");
    for (int round = 1; round <= 2; round++) {
        sl_mutation *increment = sl_mutation_new(sl_text("r"));
        for (int i = COLUMNS; i-- > 0;)
            sl_mutation_increment(increment, i < COLUMNS / 2 ? "f" : "g",
                                  sl_text(numbered("", i % (COLUMNS / 2)).text), i);
        sl_result *sums = apply(*state, increment);
        assert_int_equal(sl_result_count(sums), COLUMNS);
        for (size_t i = 0; i < COLUMNS; i++)
            assert_int_equal(sl_load_u64(sl_cell_value(sl_result_cell(sums, i)).data), i * (size_t)round);
        sl_result_free(sums);
    }
}

/* Column i has versions 1 to 3, and is named i % 3 times, far apart. */
static void a_delete_of_many_newest_versions_takes_one_for_each_mention(void **state)
{
    sl_error err;
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f','VERSIONS':3}]}");
    sl_mutation *put = sl_mutation_new(sl_text("r")), *delete = sl_mutation_new(sl_text("r"));
    for (int version = 1; version <= 3; version++) {
        for (int i = COLUMNS; i-- > 0;) {
            name column = numbered("", i);
            sl_mutation_put(put, "f", sl_text(column.text), version, sl_text("v"));
            if (version <= i % 3)
                sl_mutation_delete(delete, SL_DELETE, "f", sl_text(column.text), SL_LATEST);
        }
    }
    sl_result_free(apply(*state, put));
    sl_result_free(apply(*state, delete));
    sl_result *row;
    sl_scan *newest = sl_scan_new();
    assert_ok(sl_get(*state, "t", sl_text("r"), newest, &row, &err));
    assert_int_equal(sl_result_count(row), COLUMNS);
    for (size_t i = 0; i < COLUMNS; i++)
        assert_int_equal(sl_result_cell(row, i)->timestamp, 3 - i % 3);
    sl_result_free(row);
    sl_scan_free(newest);
}

/* Every third column is named, twice, in an order that is far from sorted. */
static void many_named_columns_may_come_in_any_order(void **state)
{
    sl_error err;
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    sl_mutation *put = sl_mutation_new(sl_text("r"));
    sl_scan *scan = sl_scan_new();
    for (int i = 0; i < 2 * COLUMNS; i++) {
        int column = i * 7919 % COLUMNS;
        sl_mutation_put(put, "f", sl_text(numbered("", column).text), 1, sl_text("v"));
        if (column % 3 == 0)
            sl_scan_add_column(scan, "f", sl_text(numbered("", column).text));
    }
    sl_result_free(apply(*state, put));
    sl_result *got;
    const sl_result *scanned;
    sl_scanner *scanner;
    assert_ok(sl_get(*state, "t", sl_text("r"), scan, &got, &err));
    assert_ok(sl_scanner_open(*state, "t", scan, &scanner, &err));
    assert_ok(sl_scanner_next(scanner, &scanned, &err));
    assert_int_equal(sl_result_count(got), COLUMNS / 3 + 1);
    assert_int_equal(sl_result_count(scanned), COLUMNS / 3 + 1);
    for (int i = 0; i <= COLUMNS / 3; i++) {
        assert_bytes(sl_cell_qualifier(sl_result_cell(got, (size_t)i)), numbered("", 3 * i).text);
        assert_bytes(sl_cell_qualifier(sl_result_cell(scanned, (size_t)i)), numbered("", 3 * i).text);
    }
    sl_scanner_close(scanner);
    sl_result_free(got);
    sl_scan_free(scan);
}

/* As in Java's Delete.addFamily(). */
static void a_family_marker_replaces_what_came_before_it_in_its_family(void **state)
{
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f'},{'NAME':'g'}]}");
    run_step(*state, "{'op':'put','table':'t','row':'r','cells':[['f:a',5,'v'],['f:b',5,'v'],['f:c',1,'v'],['"
                     "g:a',5,'v']]}");
    sl_mutation *delete = sl_mutation_new(sl_text("r"));
    sl_mutation_delete(delete, SL_DELETE_COLUMN, "g", sl_text("a"), 9);
    for (int i = COLUMNS; i > 0; i--) {
        sl_mutation_delete(delete, SL_DELETE, "f", sl_text("a"), SL_LATEST);
        sl_mutation_delete(delete, SL_DELETE_FAMILY, "f", sl_text(""), i);
    }
    sl_mutation_delete(delete, SL_DELETE, "f", sl_text("b"), SL_LATEST);
    sl_result_free(apply(*state, delete));
    assert_cells(*state, "t", "r/f:a/5=v ");
}

static void a_read_of_more_families_than_a_table_can_have_is_refused(void **state)
{
    sl_error err;
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    listing get = {"{'op':'get','table':'t','rows':['r'],'columns':[", "'f", "'", "]}"};
    assert_refused(try_list(*state, get, LIMIT, &err), SL_NO_SUCH_FAMILY, "f000000 does not exist");
    assert_refused(try_list(*state, get, LIMIT + 1, &err), SL_NO_SUCH_FAMILY, "10000 families");
}

static void a_load_with_too_long_a_prefix_is_refused(void **state)
{
    sl_error err;
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    listing load = {"{'op':'load','table':'t','rows':100,'columns':['f:q'],'value_bytes':0,'prefix':'", "",
                    "", "'}"};
    assert_refused(try_list(*state, load, COLUMNS, &err), SL_ILLEGAL_ARGUMENT, "32767");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        server_test(a_list_past_its_limit_is_refused),
        cmocka_unit_test(a_site_file_with_too_many_settings_is_refused),
        server_test(regions_times_families_are_limited),
        cmocka_unit_test(a_catalog_stored_past_the_limits_opens_whole_and_can_be_altered),
        server_test(an_increment_of_many_columns_finds_each_and_answers_in_order),
        server_test(a_delete_of_many_newest_versions_takes_one_for_each_mention),
        server_test(many_named_columns_may_come_in_any_order),
        server_test(a_family_marker_replaces_what_came_before_it_in_its_family),
        server_test(a_read_of_more_families_than_a_table_can_have_is_refused),
        server_test(a_load_with_too_long_a_prefix_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
