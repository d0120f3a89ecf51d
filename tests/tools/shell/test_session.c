/* Exit statuses, the command line, limits, and what lasts from one session to the next. */
#include "tests/support/sandbox.h"

#define TOOK "Took 0.0000 seconds\n"

static void with_n_the_first_error_ends_the_run(void **state)
{
    sandbox *shell = *state;
    assert_string_equal(program_run(shell, "2.times { drop 't' }\nputs 1\n", "shell", "-n"),
                        TOOK "ERROR ArgumentError: Table t does not exist.\n");
    assert_int_equal(shell->status, 1);
    assert_string_equal(program_run(shell, "flush 't'\n", "shell", "-n"),
                        TOOK "ERROR RuntimeError: Unknown table t!\n");
    const char *const malformed[] = {"1 +* 2\nputs 1\n", "list(\n", "NO_SUCH\nputs 1\n"};
    for (size_t i = 0; i < SL_COUNT_OF(malformed); i++) {
        assert_null(strstr(program_run(shell, malformed[i], "shell", "-n"), "\n1\n"));
        assert_int_equal(shell->status, 1);
    }
}

static void exit_sets_the_status_except_on_standard_input_without_n(void **state)
{
    sandbox *shell = *state;
    assert_string_equal(program_run(shell, "exit 3\nputs 1\n", "shell"), "");
    assert_int_equal(shell->status, 0);
    program_run(shell, "exit 3\n", "shell", "-n");
    assert_int_equal(shell->status, 3);
    sandbox_write(shell, "a.rb", sl_text("[4].each { |status| exit status }"));
    assert_string_equal(program_run(shell, "puts 1\n", "shell", "a.rb"), "");
    assert_int_equal(shell->status, 4);
}

static void standard_input_follows_a_script_that_does_not_exit(void **state)
{
    sandbox_write(*state, "a.rb", sl_text("a = 20"));
    assert_string_equal(program_run(*state, "a + 1", "shell", "a.rb"), "=> 20\n=> 21\n");
}

static void list_regions_gives_the_meta_region_its_own_name(void **state)
{
    assert_contains(program_run(*state, "list_regions 'hbase:meta'\n", "shell"), "| hbase:meta,,1 |");
}

static void wrong_arguments_are_refused(void **state)
{
    sandbox *shell = *state;
    static const struct {
        const char *arguments[5];
        int status;
        const char *message;
    } cases[] = {
        {{"shell", "a", "b"}, 2, "one file at most"},
        {{"shell", "--colour"}, 2, "unknown option --colour"},
        {{"shell", "missing.rb"}, 1, "cannot open missing.rb"},
        {{"shell", "."}, 1, "cannot read the script"},
        {{"shell", "--record", "no/such"}, 1, "cannot create no/such"},
        {{"shell", "--record", "stdin"}, 1, "would overwrite the script"},
    };
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        program_run_with(shell, sl_text("1"), cases[i].arguments);
        assert_int_equal(shell->status, cases[i].status);
        assert_contains(text_of(shell->err), cases[i].message);
    }
    program_run(shell, "", "shell", "--help");
    assert_contains(text_of(shell->out), "--record");
}

static void a_recording_overwrites_no_script(void **state)
{
    sandbox *shell = *state;
    sandbox_write(shell, "a.rb", sl_text("puts 7"));
    program_run(shell, "", "shell", "--record", "a.rb");
    assert_int_equal(shell->status, 1);
    assert_string_equal(program_run(shell, "", "shell", "a.rb"), "7\n");
}

static void meta_is_scanned_and_decoded(void **state)
{
    const char *out =
        program_run(*state,
                    "create 't', 'f', SPLITS => ['m']; scan 'hbase:meta', ROWPREFIXFILTER => 't', "
                    "FILTER => \"RowFilter(=, 'substring:,m,')\"",
                    "shell", "-n");
    assert_contains(out, "STARTKEY => 'm', ENDKEY => ''}");
    assert_contains(out, "value=1700000000000\n");
    assert_contains(out, "1 row(s)");
}

static void regions_merge_by_name_and_the_janitor_forgets_them(void **state)
{
    const char *out =
        program_run(*state,
                    "create 't', 'f', SPLITS => ['g', 'm']\nput 't', 'h', 'f:q', 'v'\n"
                    "names = (0..2).map { |at| Shell::Steps.run(:describe_regions, table: "
                    "'t')['regions'][at]['encoded_name'] }\n"
                    "merge_region names[0], names[2]\nmerge_region [names[1], names[2], names[0]], true\n"
                    "scan 'hbase:meta', COLUMNS => ['info:merge0001']\ncompact 't'\nputs \"cleaned "
                    "#{catalogjanitor_run}\"\n",
                    "shell");
    assert_contains(out, "non-adjacent");
    assert_contains(out, "STARTKEY => 'g', ENDKEY => 'm'}");
    assert_contains(out, "cleaned 1\n");
}

static void a_lone_carriage_return_ends_a_line(void **state)
{
    assert_string_equal(program_run(*state, "# one\rputs 2\r\nputs 3\r", "shell"), "2\n3\n");
}

static void text_pasted_from_a_page_gets_a_hint(void **state)
{
    sandbox *shell = *state;
    program_run(shell, "hbase(main):001:0> list\nscan \xE2\x80\x98t\xE2\x80\x99\n", "shell");
    assert_string_equal(text_of(shell->err),
                        "hint: the statement has a pasted prompt\nhint: the statement has curly quotes\n");
}

/* The expected values are those of IEEE doubles. */
static void numbers_behave_as_in_ruby(void **state)
{
    assert_string_equal(
        program_run(*state,
                    "[(0.1 * 10).to_i, (1000 * 1.2).to_i, (100 * 0.8).floor, 2.5.floor, -2.5.ceil]\n"
                    "(1..200).map { rand(3..5) }.uniq.sort\n",
                    "shell"),
        "=> [1, 1200, 80, 2, -2]\n=> [3, 4, 5]\n");
    program_run(*state, "Proc.allocate.call\n", "shell");
    assert_int_equal(((sandbox *)*state)->status, 0);
}

static void a_script_in_utf16_is_refused(void **state)
{
    sandbox *shell = *state;
    program_run_with(shell, (sl_bytes){(const uint8_t *)"\xFF\xFEl\0i\0s\0t\0", 10},
                     (const char *[]){"shell", NULL});
    assert_int_equal(shell->status, 1);
    assert_contains(text_of(shell->err), "UTF-16");
}

static void no_script_crashes_the_shell(void **state)
{
    sandbox *shell = *state;
    static const char *const cases[][2] = {
        {"def f; [1].each { f }; end; f", "SystemStackError"},
        {"def f; Fiber.new { f }.resume; end; f", "SystemStackError"},
        {"a = []; 70_000.times { a = [a] }; a.join", "NoMemoryError"},
        {"'x' * (1 << 40)", "NoMemoryError"},
        {"a = []; a << a; bulk_load 't', 'x', a", "SystemStackError"},
        {"a = []; a << a; load 't', ROWS => 1, COLUMNS => 'f:q', PREFIX => a", "nested too deeply"},
        {"bulk_load 't', 1..2", "class Range"},
        {"bulk_load 't', 1.5", "must be text"},
        {"create \"\\xFF\", 'f'", "must be UTF-8"},
        {"list '('; create 't', 'f'; list '('", "ERROR: "},
        {"create 'u', 'f', NUMREGIONS => 10_001, SPLITALGO => 'HexStringSplit'", "more than 10000 regions"},
        {"BasicObject.new", "NoMethodError"},
        {"raise Class.new(StandardError) { def message; raise; end }", "so did printing why"},
        {"yield", "SyntaxError"},
    };
    sl_buffer script = {.memory = &sl_system_allocator};
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        sl_buffer_clear(&script);
        sl_buffer_printf(&script, "kept = 'alive'\n%s\nputs kept\n", cases[i][0]);
        const char *out = program_run(shell, text_of(script), "shell");
        assert_contains(out, cases[i][1]);
        assert_contains(out, "\nalive\n");
    }
    sl_buffer_free(&script);
}

static void a_variable_too_many_fails_only_its_statement(void **state)
{
    sl_buffer script = {.memory = &sl_system_allocator};
    for (int i = 0; i < 300; i++)
        sl_buffer_printf(&script, "v%d = %d\n", i, i);
    sl_buffer_printf(&script, "puts v7 + v200\n");
    const char *out = program_run(*state, text_of(script), "shell");
    assert_contains(out, "SyntaxError");
    assert_contains(out, "\n207\n");
    sl_buffer_free(&script);
}

static void a_long_list_is_read_but_an_endless_statement_is_not(void **state)
{
    sandbox *shell = *state;
    sl_buffer list = {.memory = &sl_system_allocator}, endless = list;
    sl_buffer_printf(&list, "[");
    sl_buffer_printf(&endless, "'");
    for (int i = 0; i < 3000; i++) {
        sl_buffer_printf(&list, "%d,\n", i);
        sl_buffer_printf(&endless, "\n");
    }
    sl_buffer_printf(&list, "].size\n");
    assert_string_equal(program_run(shell, text_of(list), "shell"), "=> 3000\n");
    program_run(shell, text_of(endless), "shell");
    assert_int_equal(shell->status, 1);
    assert_contains(text_of(shell->err), "left open");
    sl_buffer_free(&list);
    sl_buffer_free(&endless);
}

static void every_command_has_help(void **state)
{
    sandbox *shell = *state;
    const char *out = program_run(
        shell, "help\nShell::Commands::HELP.each_key { |name| help name }; nil\nhelp 'ddl'", "shell", "-n");
    assert_contains(
        out, "Commands: append, count, delete, deleteall, get, get_counter, get_splits, incr, put, scan");
    assert_contains(out, "  bulk_load 't'");
    assert_null(strstr(out, "ERROR"));
}

static void a_folder_of_families_is_bulk_loaded(void **state)
{
    assert_contains(program_run(*state,
                                "create 't', 'f'; create 'copy', 'f'; load 't', 3; flush 't'\n"
                                "region = run_step(:locate, table: 't')['regions'][0]['encoded_name']\n"
                                "bulk_load 'copy', \"db/data/default/t/#{region}\"; count 'copy'",
                                "shell", "-n", "--dir", "db"),
                    "3 row(s)");
}

static void a_directory_keeps_cells_and_namespace_properties(void **state)
{
    sandbox *shell = *state;
    program_run(shell, "create_namespace 'n', 'a' => 'b'; create 'n:t', 'f'; put 'n:t', 'r', 'f:q', 'v', 7",
                "shell", "--dir", "db");
    const char *out = program_run(shell, "describe_namespace 'n'; get 'n:t', 'r'", "shell", "--dir", "db",
                                  "-Dhbase.shell.timestamp.format.epoch=true", "--record", "steps.jsonl");
    assert_string_equal(out, "DESCRIPTION\n{NAME => 'n', a => 'b'}\n" TOOK
                             "COLUMN  CELL\n f:q timestamp=7, value=v\n1 row(s)\n" TOOK);
    assert_contains(text_of(shell->err), "the directory has tables");
}

static void a_recording_holds_the_settings_and_keeps_writes_to_a_row_apart(void **state)
{
    sandbox *shell = *state;
    const char *out = program_run(
        shell,
        "create 't', 'f'; load 't', 30; flush 't'; scan 't'; clock SET => 5; clock RUNNING => true\n"
        "puts (1..50).count { deleteall 't', 'r'; put 't', 'r', 'f:q', 1; count('t') == 31 }\n"
        "cache",
        "shell", "-n", "-Dhfile.block.cache.memory.size=1m", "--record", "steps.jsonl");
    assert_contains(out, "\n50\n");
    assert_contains(out, "1 block(s) in a cache of 1048576 B");
    program_run(shell, "", "replay", "--check", "steps.jsonl");
    assert_int_equal(shell->status, 0);
}

static void a_regions_name_confines_the_work_to_it(void **state)
{
    sandbox *shell = *state;
    sandbox_write(shell, "splits", sl_text("row00000100\r\n"));
    const char *out =
        program_run(shell,
                    "create 't', {NAME => 'f', BLOCKSIZE => 1024}, SPLITS_FILE => 'splits'; load 't', 200\n"
                    "name = Shell::Steps.run(:describe_regions, table: 't')['regions'][1]['encoded_name']\n"
                    "split name\n"
                    "name = Shell::Steps.run(:describe_regions, table: 't')['regions'][0]['encoded_name']\n"
                    "files 't'; flush name; load 't', 1; flush name; compact name; files 't'\n"
                    "major_compact name; files 't'; split name, 'z'",
                    "shell");
    const char *const in_order[] = {"\n2 file(s)", "\n4 file(s)", "\n3 file(s)",
                                    "z is not inside the region"};
    for (size_t i = 0; i < SL_COUNT_OF(in_order); i++) {
        assert_contains(out, in_order[i]);
        out = strstr(out, in_order[i]);
    }
}

static void a_flush_or_a_compaction_keeps_to_the_named_family(void **state)
{
    const char *out = program_run(
        *state,
        "create 't', 'f', 'g', SPLITS => ['m']\n"
        "def fill; %w[a z].product(%w[f:q g:q]).each { |row, column| put 't', row, column, 'v' }; end\n"
        "def show; Shell::Steps.run(:files, table: 't')['files'].map { |file| file['family'] }.join; end\n"
        "second = Shell::Steps.run(:describe_regions, table: 't')['regions'][1]['encoded_name']\n"
        "fill; flush 't', 'f'; seen = [show]\n"
        "flush second, 'g'; seen << show\n"
        "2.times { fill; flush 't' }; seen << show\n"
        "compact 't', 'f'; seen << show\n"
        "major_compact second, 'g'; seen << show\n"
        "fill; flush 't'; major_compact 't', 'g'; seen << show\n"
        "puts seen.join(' ')\n",
        "shell", "-n");
    assert_contains(out, "\nff ffg fffggfffggg fggfggg fggfg ffgffg\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(with_n_the_first_error_ends_the_run),
        sandbox_test(exit_sets_the_status_except_on_standard_input_without_n),
        sandbox_test(standard_input_follows_a_script_that_does_not_exit),
        sandbox_test(list_regions_gives_the_meta_region_its_own_name),
        sandbox_test(wrong_arguments_are_refused),
        sandbox_test(a_flush_or_a_compaction_keeps_to_the_named_family),
        sandbox_test(a_script_in_utf16_is_refused),
        sandbox_test(a_recording_overwrites_no_script),
        sandbox_test(meta_is_scanned_and_decoded),
        sandbox_test(regions_merge_by_name_and_the_janitor_forgets_them),
        sandbox_test(a_lone_carriage_return_ends_a_line),
        sandbox_test(text_pasted_from_a_page_gets_a_hint),
        sandbox_test(numbers_behave_as_in_ruby),
        sandbox_test(no_script_crashes_the_shell),
        sandbox_test(a_variable_too_many_fails_only_its_statement),
        sandbox_test(a_long_list_is_read_but_an_endless_statement_is_not),
        sandbox_test(every_command_has_help),
        sandbox_test(a_folder_of_families_is_bulk_loaded),
        sandbox_test(a_directory_keeps_cells_and_namespace_properties),
        sandbox_test(a_recording_holds_the_settings_and_keeps_writes_to_a_row_apart),
        sandbox_test(a_regions_name_confines_the_work_to_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
