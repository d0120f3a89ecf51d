/* The scripts in fixtures/shell. */
#include <stdio.h>

#include "tests/support/sandbox.h"

#define SCRIPTS FIXTURES "/shell"

static const char *const with_footers[] = {"filter-classes",  "filter-strings", "java-filters",
                                           "lab-marks",       "namespace-utf8", "snapshots",
                                           "table-reference", "versions-raw"};
static const char *const with_output[] = {"administration", "data", "errors", "explain", "lab",
                                          "libraries",      "ruby", "schema", "servers", "text"};

static const char *read_fixture(sl_buffer *text, const char *name, const char *suffix)
{
    char file[64];
    snprintf(file, sizeof file, "%s.%s", name, suffix);
    return read_text(text, SCRIPTS, file);
}

static void assert_same_lines(const char *name, const char *got, const char *expected)
{
    for (int line = 1; *got || *expected; line++) {
        size_t size = strcspn(got, "\n");
        if (strncmp(got, expected, size + 1) != 0)
            fail_msg("%s, line %d:\n     got %.*s\nexpected %.*s", name, line, (int)size, got,
                     (int)strcspn(expected, "\n"), expected);
        size += got[size] != 0;
        got += size;
        expected += size;
    }
}

static void assert_footers(const sandbox *shell, const char *name)
{
    sl_buffer footers = {.memory = &sl_system_allocator}, expected = footers;
    for (const char *line = text_of(shell->out); *line; line = strchr(line, '\n') + 1) {
        size_t digits = strspn(line, "0123456789");
        if (strncmp(line + digits, " row(s)\n", strlen(" row(s)\n")) == 0)
            sl_buffer_printf(&footers, "%.*s\n", (int)digits, line);
    }
    assert_int_equal(shell->status, 0);
    assert_true(footers.size > 0);
    assert_same_lines(name, text_of(footers), read_fixture(&expected, name, "rows"));
    sl_buffer_free(&footers);
    sl_buffer_free(&expected);
}

static void scripts_print_the_footers_that_hbase_gives(void **state)
{
    sandbox *shell = *state;
    sl_buffer script = {.memory = &sl_system_allocator};
    for (size_t i = 0; i < SL_COUNT_OF(with_footers); i++) {
        program_run(shell, read_fixture(&script, with_footers[i], "hbase"), "shell", "-n");
        assert_footers(shell, with_footers[i]);
        assert_string_equal(text_of(shell->err), "");
    }
    sl_buffer_free(&script);
}

static void a_script_saved_on_windows_runs_the_same(void **state)
{
    sl_buffer script = {.memory = &sl_system_allocator}, saved = script;
    sl_buffer_printf(&saved, "\xEF\xBB\xBF");
    for (const char *at = read_fixture(&script, "java-filters", "hbase"); *at; at++)
        sl_buffer_printf(&saved, "%s%c", *at == '\n' ? "\r" : "", *at);
    sandbox_write(*state, "windows.rb", (sl_bytes){saved.data, saved.size - strlen("\r\n")});
    program_run(*state, "", "shell", "-n", "windows.rb");
    assert_footers(*state, "java-filters");
    sl_buffer_free(&script);
    sl_buffer_free(&saved);
}

static void whole_outputs_are_as_pinned(void **state)
{
    sandbox *shell = *state;
    sl_buffer text = {.memory = &sl_system_allocator};
    for (size_t i = 0; i < SL_COUNT_OF(with_output); i++) {
        const char *name = with_output[i];
        program_run(shell, read_fixture(&text, name, "hbase"), "shell");
        assert_same_lines(name, text_of(shell->out), read_fixture(&text, name, "out"));
        assert_same_lines(name, text_of(shell->err), read_fixture(&text, name, "err"));
        assert_int_equal(shell->status, 0);
    }
    sl_buffer_free(&text);
}

static void quotas_and_the_large_log_print_as_pinned_and_replay(void **state)
{
    sandbox *shell = *state;
    sl_buffer text = {.memory = &sl_system_allocator};
    program_run(shell, read_fixture(&text, "operating", "hbase"), "shell", "--record", "steps.jsonl",
                "-Dhbase.quota.enabled=true", "-Dhbase.regionserver.slowlog.buffer.enabled=true",
                "-Dhbase.ipc.warn.response.size=200");
    assert_same_lines("operating", text_of(shell->out), read_fixture(&text, "operating", "out"));
    assert_string_equal(text_of(shell->err), "");
    program_run(shell, "", "replay", "--check", "steps.jsonl");
    assert_int_equal(shell->status, 0);
    sl_buffer_free(&text);
}

static void record_and_replay(sandbox *shell, const char *name, bool has_footers)
{
    sl_buffer text = {.memory = &sl_system_allocator};
    program_run(shell, read_fixture(&text, name, "hbase"), "shell", "--record", "steps.jsonl");
    if (has_footers)
        assert_footers(shell, name);
    else
        assert_same_lines(name, text_of(shell->out), read_fixture(&text, name, "out"));
    program_run(shell, "", "replay", "--check", "steps.jsonl");
    if (shell->status != 0)
        fail_msg("%s: %s%s", name, text_of(shell->out), text_of(shell->err));
    sl_buffer_free(&text);
}

static void recording_changes_no_output_and_replays_exactly(void **state)
{
    for (size_t i = 0; i < SL_COUNT_OF(with_footers); i++)
        record_and_replay(*state, with_footers[i], true);
    for (size_t i = 0; i < SL_COUNT_OF(with_output); i++)
        record_and_replay(*state, with_output[i], false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(scripts_print_the_footers_that_hbase_gives),
        sandbox_test(a_script_saved_on_windows_runs_the_same),
        sandbox_test(quotas_and_the_large_log_print_as_pinned_and_replay),
        sandbox_test(whole_outputs_are_as_pinned),
        sandbox_test(recording_changes_no_output_and_replays_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
