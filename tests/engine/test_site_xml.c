/* hbase-site.xml and its variables. */
#include <stdio.h>
#include <stdlib.h>

#include "src/engine/schema/settings.h"
#include "tests/engine/engine.h"
#include "tests/support/inside.h"

typedef struct site {
    scratch_dir dir;
    sl_arena arena;
    sl_settings settings, final;
} site;

static void forget(site *self)
{
    sl_vector_free(&sl_system_allocator, &self->settings);
    sl_vector_free(&sl_system_allocator, &self->final);
    sl_arena_free(&self->arena);
}

static int make_site(void **state)
{
    static site self;
    self = (site){.dir = scratch_dir_make(), .arena.memory = &sl_system_allocator};
    *state = &self;
    return 0;
}

static int remove_site(void **state)
{
    forget(*state);
    scratch_dir_remove(&((site *)*state)->dir);
    return 0;
}

static sl_status load_path(site *self, const char *path, sl_error *err)
{
    return sl_settings_load_xml(&self->settings, &self->final, &self->arena, path, err);
}

static sl_status load_text(site *self, const char *xml, sl_error *err)
{
    return load_path(self, write_text(&self->dir, "site.xml", xml).text, err);
}

static void files_are_read_as_hadoop_reads_them(void **state)
{
    site *self = *state;
    sl_error err;
    FILE *expected = fopen(FIXTURES "/sites/expected.tsv", "r");
    assert_non_null(expected);
    char line[256], loaded[256] = "", path[sizeof FIXTURES + 512];
    size_t unseen = 0;
    while (fgets(line, sizeof line, expected)) {
        char *rest = line, *file = strsep(&rest, "\t"), *key = strsep(&rest, "\t");
        if (strcmp(file, loaded) != 0) {
            assert_int_equal(unseen, 0);
            forget(self);
            snprintf(loaded, sizeof loaded, "%s", file);
            snprintf(path, sizeof path, FIXTURES "/sites/%s", file);
            assert_ok(load_path(self, path, &err));
            assert_ok(sl_settings_expand(&self->settings, &self->arena, &err));
            unseen = self->settings.count;
        }
        *strrchr(rest, ']') = '\0';
        assert_non_null(sl_settings_get(&self->settings, key));
        assert_string_equal(sl_settings_get(&self->settings, key), rest + 1);
        unseen--;
    }
    assert_true(loaded[0] && unseen == 0);
    fclose(expected);
}

static void a_final_key_holds_against_a_later_file(void **state)
{
    site *self = *state;
    sl_error err;
    assert_ok(load_text(self, "<property name='a' value='1' final='true'/>", &err));
    assert_ok(load_text(self, "<property name='a' value='2'/>", &err));
    assert_string_equal(sl_settings_get(&self->settings, "a"), "1");
}

static void a_file_url_can_be_included(void **state)
{
    site *self = *state;
    sl_error err;
    assert_ok(load_text(self, "<include href='file://" FIXTURES "/sites/parts/two.xml'/>", &err));
    assert_string_equal(sl_settings_get(&self->settings, "alone"), "3");
}

static void bad_files_are_refused_with_their_line(void **state)
{
    static const char *const cases[][2] = {
        {"", "site.xml: line 1"},
        {"<settings/>", "no <configuration>"},
        {"<configuration>\n<property>\n</configuration>", "site.xml: line 3"},
        {"<configuration>\n<include href='other.xml'/></configuration>", "other.xml is missing"},
        {"<configuration>\n<include href='broken.xml'/></configuration>", "broken.xml: line 3"},
        {"<include href='site.xml'/>", "more than 16 deep"},
        {"<include href='scheme://host/a.xml'><fallback/></include>", "only local files"},
        {"<!DOCTYPE c [<!ENTITY e SYSTEM 'scheme://host/a.xml'>]><c>&e;</c>", "only local files"},
        {"<!DOCTYPE c SYSTEM 'c.dtd'><c>&e;</c>", "&e; must be declared"},
        {"<?xml version='1.0' encoding='none'?><configuration/>", "encoding none is unknown"},
        {"<?xml version='1.0' encoding='GBK'?><configuration/>\xFF", "not in GBK"},
    };
    site *self = *state;
    write_text(&self->dir, "broken.xml", "<a>\n\n</b>");
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        sl_error err;
        assert_refused(load_text(self, cases[i][0], &err), SL_ILLEGAL_ARGUMENT, cases[i][1]);
    }
}

static const char *expanded(site *self, const char *value)
{
    sl_error err;
    assert_true(sl_settings_set(&self->settings, &self->arena, sl_text("key"), sl_text(value)));
    assert_ok(sl_settings_expand(&self->settings, &self->arena, &err));
    return sl_settings_get(&self->settings, "key");
}

/* The forms are Hadoop 3's. */
static void the_environment_fills_in_variables(void **state)
{
    setenv("SITE_SET", "1", 1);
    setenv("SITE_EMPTY", "", 1);
    unsetenv("SITE_UNSET");
    assert_string_equal(expanded(*state, "${env.SITE_SET} ${env.SITE_SET:-2} ${env.SITE_UNSET}"),
                        "1 1 ${env.SITE_UNSET}");
    assert_string_equal(expanded(*state, "${env.SITE_EMPTY-2},${env.SITE_EMPTY:-2},${env.SITE_UNSET-a-b}"),
                        ",2,a-b");
    assert_string_equal(expanded(*state, "${java.io.tmpdir}/a"), "/tmp/a");
    assert_int_equal(expanded(*state, "${user.dir}")[0], '/');
}

static void variables_that_never_end_stay_as_they_are(void **state)
{
    assert_string_equal(expanded(*state, "a${key}"), "a${key}");
}

static void a_server_expands_the_settings_that_it_is_given(void **state)
{
    (void)state;
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open((const char *[]){"hbase.client.scanner.caching=${rows}", "rows=2", NULL},
                             &server, &err));
    assert_string_equal(sl_settings_get(&server->config.settings, "hbase.client.scanner.caching"), "2");
    run_step(server, "{'op':'start','config':{'rows':'3'}}");
    assert_string_equal(sl_settings_get(&server->config.settings, "hbase.client.scanner.caching"), "3");
    sl_server_close(server);
    assert_refused(
        sl_server_open((const char *[]){"hbase.client.scanner.caching=${rows}", NULL}, &server, &err),
        SL_ILLEGAL_ARGUMENT, "${rows}");
}

#define site_test(test) cmocka_unit_test_setup_teardown(test, make_site, remove_site)

int main(void)
{
    const struct CMUnitTest tests[] = {
        site_test(files_are_read_as_hadoop_reads_them),
        site_test(a_final_key_holds_against_a_later_file),
        site_test(a_file_url_can_be_included),
        site_test(bad_files_are_refused_with_their_line),
        site_test(the_environment_fills_in_variables),
        site_test(variables_that_never_end_stay_as_they_are),
        cmocka_unit_test(a_server_expands_the_settings_that_it_is_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
