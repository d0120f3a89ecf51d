/* The tables of docs/reference/settings.md say what the known keys say. With --write, makes them do so. */
#include <stdio.h>
#include <stdlib.h>

#include "src/engine/schema/known_keys.h"
#include "tests/support/support.h"

static const char *table_of(const sl_known_key *key)
{
    static const char *const obeyed[][2] = {[SL_OF_SERVER] = {"server settings", NULL},
                                            [SL_OF_TABLE] = {"table settings", "table attributes"},
                                            [SL_OF_FAMILY] = {"family settings", "family attributes"}};
    switch (key->type) {
    case SL_KEY_COPROCESSORS:
        return "coprocessors";
    case SL_KEY_REFUSED:
        return key->scope == SL_OF_SERVER ? "refused settings" : "refused attributes";
    case SL_KEY_HARMLESS:
        return "harmless";
    default:
        return obeyed[key->scope][sl_is_attribute(key->name)];
    }
}

static void print_names(FILE *out, const sl_names *names)
{
    for (size_t i = 0, printed = 0; i < names->count; i++)
        if (names->names[i])
            fprintf(out, *names->names[i] ? "%s`%s`" : "%sempty%s", printed++ ? ", " : "", names->names[i]);
}

static void print_obeyed(FILE *out, const sl_known_key *key)
{
    static const char *const types[] = {
        [SL_KEY_BOOL] = "boolean", [SL_KEY_INT] = "whole number", [SL_KEY_LONG] = "whole number",
        [SL_KEY_FLOAT] = "number", [SL_KEY_TEXT] = "text",        [SL_KEY_NAME] = ""};
    fprintf(out, "| `%s` | %s%s%s", key->name, key->positive ? "positive " : "",
            key->is_class ? "class: " : "", key->size ? "size" : types[key->type]);
    if (key->names)
        print_names(out, key->names);
    const char *otherwise =
        key->otherwise && key->is_class ? strrchr(key->otherwise, '.') + 1 : key->otherwise;
    fprintf(out, otherwise ? " | `%s` |" : " |%s |", otherwise ? otherwise : "");
    fprintf(out, "%s%s%s |\n", key->own ? " Only as a table's attribute." : "", key->note ? " " : "",
            key->note ? key->note : "");
}

static void print_row(FILE *out, const sl_known_key *key)
{
    if (key->type == SL_KEY_REFUSED) {
        fprintf(out, "| `%s` | ", key->name);
        print_names(out, key->names);
        fputs(" |\n", out);
    } else if (key->type == SL_KEY_HARMLESS) {
        for (sl_bytes rest = sl_text(key->name); rest.size > 0;) {
            fputs(rest.size == strlen(key->name) ? "| " : ", ", out);
            sl_bytes name = sl_take_item(&rest, ' ');
            fprintf(out, "`%.*s`", (int)name.size, (const char *)name.data);
        }
        fprintf(out, " | %s |\n", key->note);
    } else if (key->type == SL_KEY_COPROCESSORS) {
        fprintf(out, "- `%s`\n", key->name);
    } else {
        print_obeyed(out, key);
    }
}

static void print_table(FILE *out, const char *table)
{
    bool coprocessors = strcmp(table, "coprocessors") == 0;
    if (strstr(table, "refused"))
        fputs("| Key | Accepted |\n|---|---|\n", out);
    else if (strcmp(table, "harmless") == 0)
        fputs("| Keys | Why |\n|---|---|\n", out);
    else if (!coprocessors)
        fputs("| Key | Type | Default | Notes |\n|---|---|---|---|\n", out);
    for (size_t i = 0; i < sl_known_key_count; i++)
        if (strcmp(table_of(&sl_known_keys[i]), table) == 0)
            print_row(out, &sl_known_keys[i]);
    if (coprocessors) {
        fputs("\nEndpoints: ", out);
        print_names(out, &sl_stock_endpoints);
        fputs(".\n\nAccepted, and never loaded: ", out);
        print_names(out, &sl_idle_coprocessors);
        fputs(".\n", out);
    }
}

typedef struct page {
    char *now, *wanted;
} page;

static page read_page(void)
{
    page self = {0};
    size_t now_size, wanted_size, room = 0;
    FILE *in = fopen(SETTINGS_PAGE, "r"), *now = open_memstream(&self.now, &now_size),
         *wanted = open_memstream(&self.wanted, &wanted_size);
    assert_true(in && now && wanted);
    char *line = NULL, table[32];
    for (bool in_table = false; getline(&line, &room, in) > 0;) {
        fputs(line, now);
        in_table &= strcmp(line, "<!-- end -->\n") != 0;
        if (!in_table)
            fputs(line, wanted);
        if (sscanf(line, "<!-- table: %31[a-z ]", table) == 1) {
            table[strlen(table) - 1] = '\0';
            print_table(wanted, table);
            in_table = true;
        }
    }
    free(line);
    fclose(in);
    fclose(now);
    fclose(wanted);
    return self;
}

static void write_page(void **state)
{
    (void)state;
    page self = read_page();
    FILE *out = fopen(SETTINGS_PAGE, "w");
    assert_true(out && fputs(self.wanted, out) >= 0 && fclose(out) == 0);
    free(self.now);
    free(self.wanted);
}

static void the_page_lists_every_key_as_it_is_read(void **state)
{
    (void)state;
    page self = read_page();
    if (strcmp(self.now, self.wanted) != 0)
        fail_msg("docs/reference/settings.md is stale: run `make settings-page`");
    for (size_t i = 0; i < sl_known_key_count; i++) {
        char mark[64];
        snprintf(mark, sizeof mark, "<!-- table: %s -->", table_of(&sl_known_keys[i]));
        assert_non_null(strstr(self.now, mark));
    }
    free(self.now);
    free(self.wanted);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest writing[] = {cmocka_unit_test(write_page)};
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_page_lists_every_key_as_it_is_read)};
    return argc > 1 && strcmp(argv[1], "--write") == 0 ? cmocka_run_group_tests(writing, NULL, NULL)
                                                       : cmocka_run_group_tests(tests, NULL, NULL);
}
