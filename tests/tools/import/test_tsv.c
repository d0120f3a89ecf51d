/* The rules and the reasons for bad lines are those of HBase 2.6.4's ImportTsv. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/sandbox.h"
#include "tests/support/terminal.h"

#define IMPORT "scanlab import-tsv --dir d -Dimporttsv.timestamp=5 "
#define PEOPLE "--create -Dimporttsv.columns=HBASE_ROW_KEY,f:name,f:city "

static int import(sandbox *box, const char *options, const char *contents)
{
    sandbox_write(box, "in", sl_text(contents));
    return sandbox_run(box, IMPORT "%s t in", options);
}

static void fields_are_stored_as_they_stand(void **state)
{
    sandbox *box = *state;
    assert_int_equal(import(box, "--create '-Dimporttsv.columns=f:a:b, HBASE_ROW_KEY ,g'",
                            "\xEF\xBB\xBFx \tr2\t\\x41\r\n\tr1\rold\tr3\tkept\nnew\tr3"),
                     0);
    assert_string_equal(text_of(box->out), "Imported 4 rows (6 cells) into t\nBad Lines=0\n");
    assert_string_equal(text_of(box->err), "");
    assert_string_equal(stored_cells(box, "t"),
                        "r1 f:a:b@5=\nr2 f:a:b@5=x \nr2 g:@5=\\x5Cx41\nr3 f:a:b@5=new\nr3 g:@5=kept\n");
}

static void bad_lines_are_counted_and_placed(void **state)
{
    sandbox *box = *state;
    assert_int_equal(
        import(box,
               "--create -Dimporttsv.skip.empty.columns=true "
               "-Dimporttsv.columns=f:x,f:y,HBASE_ROW_KEY,HBASE_TS_KEY,HBASE_ATTRIBUTES_KEY",
               "a\t\tr\t+7\tk=>v\n\na\tb\na\tb\tr\na\tb\tr\t1\na\tb\tr\t1\t\t\na\tb\t\t1\t\n\t\tr\t1\t\n"
               "a\tb\tr\t1 \t\na\tb\tr\t9223372036854775808\t\na\tb\tr\t\t\na\tb\tr\t-1\t\n"),
        0);
    assert_string_equal(text_of(box->out), "Imported 1 row (1 cell) into t\nBad Lines=11\n");
    assert_string_equal(
        text_of(box->err),
        "scanlab: in: line 2: Bad line at offset: 13: No delimiter\n"
        "scanlab: in: line 3: Bad line at offset: 14: No row key\n"
        "scanlab: in: line 4: Bad line at offset: 18: No timestamp\n"
        "scanlab: in: line 5: Bad line at offset: 24: No attributes specified\n"
        "scanlab: in: line 6: Bad line at offset: 32: Excessive columns\n"
        "scanlab: in: line 7: Bad line at offset: 42: Row length is 0\n"
        "scanlab: in: line 8: Bad line at offset: 50: No columns to insert\n"
        "scanlab: in: line 9: Bad line at offset: 57: Invalid timestamp 1 \n"
        "scanlab: in: line 10: Bad line at offset: 67: Invalid timestamp 9223372036854775808\n"
        "scanlab: in: line 11: Bad line at offset: 94: Invalid timestamp \n"
        "scanlab: in: line 12: Bad line at offset: 102: Timestamp cannot be negative. ts=-1\n");
    assert_string_equal(stored_cells(box, "t"), "r f:x@7=a\n");
}

static void a_strict_import_stops_at_the_first_bad_line(void **state)
{
    sandbox *box = *state;
    assert_int_equal(import(box, PEOPLE "-Dimporttsv.skip.bad.lines=false -Dimporttsv.log.bad.lines=true",
                            "a\tAda\nbroken\nb\tBo\n"),
                     1);
    assert_contains(text_of(box->err), "No delimiter\nbroken\nscanlab: in: stopped at line 2");
    assert_contains(text_of(box->out), "Imported 1 row");
    assert_string_equal(stored_cells(box, "t"), "a f:name@5=Ada\n");
}

static void a_ttl_is_eight_binary_bytes(void **state)
{
    sandbox *box = *state;
    sandbox_write(box, "in",
                  LITERAL("expired\tv\t\0\0\0\0\0\0\0\2\nnone\tv\t\0\0\0\0\0\0\0\0\n"
                          "young\tv\t\0\0\0\0\0\1\0\0\ndigits\tv\t500\nshort\tv\n"));
    assert_int_equal(
        sandbox_run(box, IMPORT "--create -Dimporttsv.columns=HBASE_ROW_KEY,f:q,HBASE_CELL_TTL t in"), 0);
    assert_contains(text_of(box->err), "line 4: warning: ImportTsv reads HBASE_CELL_TTL as 8 binary bytes");
    assert_contains(text_of(box->err), "Wrong length: 3, expected 8");
    assert_contains(text_of(box->err), "No cell TTL specified");
    assert_string_equal(stored_cells(box, "t"), "none f:q@5=v\nyoung f:q@5=v\n");
}

static void cells_are_stamped_with_the_start_of_the_run(void **state)
{
    sandbox *box = *state;
    sandbox_write(box, "in", sl_text("a\tAda\n"));
    sl_env env = sl_system_env();
    int64_t before = env.wall_clock_ms(NULL);
    assert_int_equal(sandbox_run(box, "scanlab import-tsv --dir d " PEOPLE "t in"), 0);
    assert_in_range(strtoll(strchr(stored_cells(box, "t"), '@') + 1, NULL, 10), before,
                    env.wall_clock_ms(NULL));
}

static void the_table_and_its_families_must_exist(void **state)
{
    sandbox *box = *state;
    assert_int_equal(import(box, PEOPLE "-Dimporttsv.dry.run=true", "a\t1\n\n"), 0);
    assert_string_equal(text_of(box->out), "Would import 1 row (1 cell) into t\nBad Lines=1\n");
    assert_int_equal(import(box, "-Dimporttsv.columns=HBASE_ROW_KEY,f", "a\t1\n"), 1);
    assert_contains(text_of(box->err), "Table 't' does not exist: --create");
    assert_int_equal(import(box, "-Dimporttsv.columns=HBASE_ROW_KEY,f -Dcreate.table=yes", "a\t1\n"), 0);
    assert_int_equal(import(box, "--create -Dno.strict=true -Dimporttsv.columns=HBASE_ROW_KEY,g", "b\t2\n"),
                     1);
    assert_contains(text_of(box->err), "NoSuchColumnFamilyException: table 't' has no family \"g\"");
    assert_int_equal(import(box, PEOPLE "-Dimporttsv.dry.run=true", "c\t3\n"), 0);
    assert_int_equal(
        sandbox_run(box, "echo '{\"op\":\"disable\",\"table\":\"t\"}' | scanlab replay --dir d -"), 0);
    assert_int_equal(import(box, PEOPLE, "d\t4\n"), 1);
    assert_contains(text_of(box->err), "disabled");
    assert_int_equal(
        sandbox_run(box, "echo '{\"op\":\"enable\",\"table\":\"t\"}' | scanlab replay --dir d -"), 0);
    assert_string_equal(stored_cells(box, "t"), "a f:@5=1\n");
}

static void wrong_usage_has_status_2_and_creates_nothing(void **state)
{
    static const char *const cases[][2] = {
        {"", "No columns specified"},
        {"--csv --no-header", "No columns specified"},
        {"-Dimporttsv.columns=f:a,f:b", "exactly one column as HBASE_ROW_KEY"},
        {"-Dimporttsv.columns=HBASE_ROW_KEY,HBASE_ROW_KEY,f", "exactly one column as HBASE_ROW_KEY"},
        {"-Dimporttsv.columns=HBASE_ROW_KEY,HBASE_TS_KEY,HBASE_TS_KEY,f",
         "at most one column as HBASE_TS_KEY"},
        {"-Dimporttsv.columns=HBASE_ROW_KEY,HBASE_TS_KEY", "One or more columns in addition"},
        {"-Dimporttsv.columns=HBASE_ROW_KEY,,f", "column 2 has no family"},
        {"-Dimporttsv.columns=HBASE_ROW_KEY,f,HBASE_CELL_VISIBILITY", "visibility labels"},
        {PEOPLE "'-Dimporttsv.separator=\\t'", "single byte"},
        {PEOPLE "--csv '-Dimporttsv.separator=\"'", "cannot separate"},
        {PEOPLE "-Dimporttsv.timestamp=-1", "cannot be negative"},
        {PEOPLE "-Dimporttsv.skip.bad.lines=nope", "must be one of"},
        {PEOPLE "-Dimporttsv.mapper.class=My", "does not implement"},
        {PEOPLE "--header", "go with --csv"},
        {PEOPLE "--csv --family f", "not for -Dimporttsv.columns"},
        {PEOPLE "--skip x", "number of lines"},
        {PEOPLE "--nope", "unknown option"},
        {PEOPLE "extra", "takes a table and a file"},
        {"-Dimporttsv.column=HBASE_ROW_KEY,f", "ImportTsv has no option importtsv.column,"},
    };
    sandbox *box = *state;
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        assert_int_equal(import(box, cases[i][0], "a\t1\n"), 2);
        assert_contains(text_of(box->err), cases[i][1]);
    }
    assert_int_equal(sandbox_run(box, "scanlab import-tsv " PEOPLE "t in"), 2);
    assert_contains(text_of(box->err), "needs --dir");
    assert_int_equal(sandbox_run(box, IMPORT PEOPLE "t missing"), 1);
    assert_int_not_equal(access(sandbox_path(box, "d").text, F_OK), 0);
    assert_int_equal(sandbox_run(box, "scanlab import-tsv --help"), 0);
    assert_contains(text_of(box->out), "Usage: scanlab import-tsv");
}

static void a_file_that_is_something_else_is_named(void **state)
{
    static const struct {
        const char *options, *contents, *message;
    } cases[] = {
        {"", "a,Ada,London\n",
         "line 1: warning: this looks comma-separated: use -Dimporttsv.separator=, (with --csv"},
        {"", "a;Ada;1,5\n", "looks semicolon-separated"},
        {"-Dimporttsv.separator=,", "a\tAda\tLondon\n", "looks tab-separated"},
        {"", "a\tAda\tLondon\nb\t\"Bo\"\tOslo\n", "line 2: warning: this looks quoted"},
        {"", "Staff\nID\tName\tCITY\n", "line 2: warning: this looks like a header"},
        {"", "a\t1\t2\nTotal\t1\t2\n", "line 2: warning: this looks like a row of totals"},
        {"-Dimporttsv.separator=,", "a, Ada, London\n", "a space follows each separator"},
        {"", "a\tZo\xC3\xAB\nb\tZo\xEB\n", "line 2: warning: this is not UTF-8"},
    };
    sandbox *box = *state;
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        sandbox_write(box, "in", sl_text(cases[i].contents));
        assert_int_equal(sandbox_run(box, IMPORT PEOPLE "%s t in", cases[i].options), 0);
        assert_contains(text_of(box->err), cases[i].message);
    }
}

static void what_is_not_text_is_refused(void **state)
{
    const struct {
        sl_bytes contents;
        const char *message;
    } cases[] = {
        {LITERAL("\xFF\xFEr\0\t\0v\0\n\0"), "in: it is UTF-16"},
        {LITERAL("\0r\0\t\0v\0\n"), "in: it is UTF-16"},
        {LITERAL("PK\3\4\t\t"), "workbook"},
        {LITERAL("\x1F\x8B\x08\0\0\0\0\0\0\3K"), "gzip data is damaged or cut short"},
    };
    sandbox *box = *state;
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        sandbox_write(box, "in", cases[i].contents);
        assert_int_equal(sandbox_run(box, IMPORT PEOPLE "t in"), 1);
        assert_contains(text_of(box->err), cases[i].message);
    }
    assert_string_equal(stored_cells(box, "t"), "");
    assert_int_equal(sandbox_run(box, "mv in in.bz2 && printf BZh9 >in.bz2 && " IMPORT PEOPLE "t in.bz2"), 1);
    assert_contains(text_of(box->err), "only gzip is read");
}

static void a_directory_a_pipe_and_gzip_are_read(void **state)
{
    sandbox *box = *state;
    assert_int_equal(sandbox_run(box, "mkdir parts && " IMPORT PEOPLE "t parts"), 1);
    assert_contains(text_of(box->err), "holds no files");
    sandbox_write(box, "parts/1", sl_text("top\na\tfirst\nb\tBo\n"));
    sandbox_write(box, "parts/2", sl_text("top\na\tsecond\nbad\n"));
    sandbox_write(box, "parts/_SUCCESS", sl_text("\nx\ty\n"));
    sandbox_write(box, "parts/.1.crc", sl_text("\nx\ty\n"));
    assert_int_equal(sandbox_run(box, "gzip parts/2 && " IMPORT PEOPLE "--skip 1 t parts"), 0);
    assert_string_equal(text_of(box->err),
                        "scanlab: parts/2.gz: line 3: Bad line at offset: 13: No delimiter\n");
    assert_int_equal(sandbox_run(box, "printf 'c\\tCy' | " IMPORT PEOPLE "t -"), 0);
    assert_string_equal(stored_cells(box, "t"), "a f:name@5=second\nb f:name@5=Bo\nc f:name@5=Cy\n");
    assert_int_equal(sandbox_run(box, "mkdir parts/3 && " IMPORT PEOPLE "t parts"), 1);
    assert_contains(text_of(box->err), "parts/3 is not a file");
}

static void add_repeated(sl_buffer *buffer, const char *before, char byte, size_t count, const char *after)
{
    sl_buffer_add(buffer, sl_text(before));
    memset(sl_buffer_extend(buffer, count), byte, count);
    sl_buffer_add(buffer, sl_text(after));
}

static void sizes_have_limits(void **state)
{
    sandbox *box = *state;
    sl_buffer file = {.memory = &sl_system_allocator};
    add_repeated(&file, "", 'r', 32768, "\tv\n");
    add_repeated(&file, "big\t", 'v', 10 << 20, "\n");
    add_repeated(&file, "wide", '\t', 100000, "\n");
    add_repeated(&file, "fits\t", 'v', 300000, "\n");
    add_repeated(&file, "endless\t", 'v', 16 << 20, "\n");
    sandbox_write(box, "in", sl_buffer_bytes(&file));
    sl_buffer_free(&file);
    assert_int_equal(sandbox_run(box, IMPORT PEOPLE "t in"), 1);
    assert_contains(text_of(box->err), "Row length 32768 is > 32767");
    assert_contains(text_of(box->err), "KeyValue size too large");
    assert_contains(text_of(box->err), "Excessive columns");
    assert_contains(text_of(box->err), "line 5 is longer than the limit of 16 MiB");
    assert_int_equal(strlen(stored_cells(box, "t")), strlen("fits f:name@5=\n") + 300000);
}

/* The lines have an odd length, so that some CRLF straddles two reads. */
static void the_last_line_for_a_row_wins_across_batches_and_flushes(void **state)
{
    enum {
        ROWS = 1000,
        LINES = 100 * ROWS
    };
    sandbox *box = *state;
    sl_buffer file = {.memory = &sl_system_allocator}, expected = file;
    int last[ROWS] = {0};
    uint64_t seed = 1;
    for (int line = 0; line < LINES; line++) {
        int row = (int)random_below(&seed, ROWS);
        sl_buffer_printf(&file, "%03d\t%07d\r\n", row, last[row] = line);
    }
    for (int row = 0; row < ROWS; row++)
        sl_buffer_printf(&expected, "%03d f:name@5=%07d\n", row, last[row]);
    assert_int_equal(import(box, PEOPLE "-Dhbase.hregion.memstore.flush.size=4m", text_of(file)), 0);
    assert_string_equal(text_of(box->out), "Imported 100000 rows (100000 cells) into t\nBad Lines=0\n");
    assert_string_equal(stored_cells(box, "t"), text_of(expected));
    sl_buffer_free(&file);
    sl_buffer_free(&expected);
}

static void a_bulk_output_is_loaded_later(void **state)
{
    sandbox *box = *state;
    sandbox_write(box, "steps",
                  sl_text("{\"op\":\"create_namespace\",\"namespace\":\"n\"}\n"
                          "{\"op\":\"create\",\"table\":\"n:t\",\"families\":[{\"NAME\":\"e\"},{\"NAME\":"
                          "\"f\",\"VERSIONS\":2,\"TTL\":60}]}\n"));
    sandbox_write(box, "in", sl_text("b\t1\told\na\t1\tA\tG\nb\t1\tB\nb\t2\tB2\n"));
    const char *command =
        IMPORT "-Dimporttsv.columns=HBASE_ROW_KEY,HBASE_TS_KEY,f:q,g:q -Dimporttsv.bulk.output=out";
    assert_int_equal(sandbox_run(box, "scanlab replay --dir d steps && %s n:t in", command), 1);
    assert_contains(text_of(box->err), "no family \"g\"");
    assert_int_equal(sandbox_run(box, "%s -Dno.strict=true n:t in", command), 0);
    assert_string_equal(stored_cells(box, "n:t"), "");
    assert_int_equal(sandbox_run(box, "%s n:t in", command), 1);
    assert_contains(text_of(box->err), "out already exists");
    assert_int_equal(
        sandbox_run(box, "ls out && printf '{\"op\":\"bulk_load\",\"table\":\"n:t\",\"files\":[\"%%s\"]}' "
                         "out/f/* | scanlab replay --dir d -"),
        0);
    assert_string_equal(text_of(box->out), "f\ng\n{}\n");
    assert_string_equal(stored_cells(box, "n:t"), "a f:q@1=A\nb f:q@2=B2\nb f:q@1=B\n");
}

static void a_terminal_gets_a_bar_that_makes_way_for_messages(void **state)
{
    sandbox *box = *state;
    int screen, terminal;
    assert_int_equal(openpty(&screen, &terminal, NULL, NULL, NULL), 0);
    sandbox_write(box, "in", sl_text("a\tAda\nbad\n"));
    assert_int_equal(sandbox_run(box, IMPORT PEOPLE "t in 2>%s", ttyname(terminal)), 0);
    close(terminal);
    char shown[512] = "";
    size_t size = 0;
    for (ssize_t got; (got = read(screen, shown + size, sizeof shown - 1 - size)) > 0;)
        size += (size_t)got;
    close(screen);
    assert_contains(shown, "####] 100%  0 rows\r\033[Kscanlab: in: line 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(fields_are_stored_as_they_stand),
        sandbox_test(bad_lines_are_counted_and_placed),
        sandbox_test(a_strict_import_stops_at_the_first_bad_line),
        sandbox_test(a_ttl_is_eight_binary_bytes),
        sandbox_test(cells_are_stamped_with_the_start_of_the_run),
        sandbox_test(the_table_and_its_families_must_exist),
        sandbox_test(wrong_usage_has_status_2_and_creates_nothing),
        sandbox_test(a_file_that_is_something_else_is_named),
        sandbox_test(what_is_not_text_is_refused),
        sandbox_test(a_directory_a_pipe_and_gzip_are_read),
        sandbox_test(sizes_have_limits),
        sandbox_test(the_last_line_for_a_row_wins_across_batches_and_flushes),
        sandbox_test(a_bulk_output_is_loaded_later),
        sandbox_test(a_terminal_gets_a_bar_that_makes_way_for_messages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
