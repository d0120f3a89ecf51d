#include "tests/support/sandbox.h"

#define IMPORT "scanlab import-tsv --dir d -Dimporttsv.timestamp=5 --create --csv "
#define LISTED "-Dimporttsv.columns=HBASE_ROW_KEY,f:name,f:city "
#define SEMICOLON "'-Dimporttsv.separator=;' "

typedef struct sample {
    const char *options, *contents, *message;
} sample;

static int import(sandbox *box, sample file)
{
    sandbox_write(box, "in", sl_text(file.contents));
    int status = sandbox_run(box, "rm -rf d && " IMPORT "%s t in", file.options);
    assert_contains(text_of(box->err), file.message);
    return status;
}

static void every_way_of_saving_a_sheet_gives_the_same_cells(void **state)
{
#define ROWS "a,\"Ada \"\"L\"\"\",\"x,\ny\"\nb, Bo,\n"
    static const sample files[] = {
        {"", "HBASE_ROW_KEY,f:name,f:city\n" ROWS, "line 1: taken as the header: 3 columns"},
        {"--family f", "id, name ,city\n" ROWS, "with the row key in \"id\""},
        {"--family f", "name,hbase_row_key,f:city\n\"Ada \"\"L\"\"\",a,\"x,\ny\"\n Bo,b,", ""},
        {"--family f --row-key ID", "name,id,city\n\"Ada \"\"L\"\"\",a,\"x,\ny\"\n Bo,b,", ""},
        {"--family f",
         "\xEF\xBB\xBF\"id\",\"name\",\"city\"\r\na,\"Ada \"\"L\"\"\",\"x,\r\ny\"\r\nb, Bo,\r\n", ""},
        {"--family f", "id,name,city\ra,\"Ada \"\"L\"\"\",\"x,\ry\"\rb, Bo,\r", ""},
        {"--family f " SEMICOLON, "id;name;city\na;\"Ada \"\"L\"\"\";\"x,\ny\"\nb; Bo;\n", ""},
        {"--family f", "id;name;city\na;\"Ada \"\"L\"\"\";\"x,\ny\"\nb; Bo;\n",
         "taken as semicolon-separated"},
        {"--family f", "Staff, in May\nid\tname\tcity\na\t\"Ada \"\"L\"\"\"\t\"x,\ny\"\nb\t Bo\t\n",
         "taken as tab-separated"},
        {LISTED, "a|\"Ada \"\"L\"\"\"|\"x,\ny\"\nb| Bo|\n", "taken as pipe-separated"},
        {"--family f", "sep=;\nid;name;city\na;\"Ada \"\"L\"\"\";\"x,\ny\"\nb; Bo;\n", ""},
        {"--family f", "Staff,,,\n,,,\n\nid,name,city,\na,\"Ada \"\"L\"\"\",\"x,\ny\",\n \nb, Bo,,\n,,,\n",
         "line 1: taken as a title"},
        {"--family f --skip 1", "Saved,today\nid,name,city\n" ROWS, ""},
        {LISTED, ROWS, "line 1: taken as the first row"},
        {LISTED, "Staff\nID,Name,F:CITY\n" ROWS, "line 2: taken as the header"},
        {LISTED "--header", "No.,Full name,Town\n" ROWS, ""},
        {LISTED "--no-header", ROWS, ""},
    };
    sandbox *box = *state;
    for (size_t i = 0; i < SL_COUNT_OF(files); i++) {
        assert_int_equal(import(box, files[i]), 0);
        assert_string_equal(text_of(box->out), "Imported 2 rows (4 cells) into t\nBad Lines=0\n");
        assert_string_equal(stored_cells(box, "t"),
                            "a f:city@5=x,\\x0Ay\na f:name@5=Ada \"L\"\nb f:city@5=\nb f:name@5= Bo\n");
    }
}

static void separators_inside_values_do_not_mislead(void **state)
{
    static const struct {
        sample file;
        const char *cells;
    } cases[] = {
        {{"--family f", "id;x\na;1,5\n", ""}, "a f:x@5=1,5\n"},
        {{"--family f", "id;x, y, z\na;p, q, r\n", ""}, "a f:x, y, z@5=p, q, r\n"},
        {{"--family f", "id\tx, y, z\na\tp, q, r\n", ""}, "a f:x, y, z@5=p, q, r\n"},
        {{"--family f", "id,x\na,p;q;r\n", ""}, "a f:x@5=p;q;r\n"},
        {{LISTED, "a;1,5;x\n", ""}, "a f:city@5=x\na f:name@5=1,5\n"},
        {{LISTED, "a,p;q;r;s,x\n", ""}, "a f:city@5=x\na f:name@5=p;q;r;s\n"},
        {{LISTED, "\"a\";\"b,c,d\";\"e\"\n", ""}, "a f:city@5=e\na f:name@5=b,c,d\n"},
        {{LISTED, "a\tb,c\td,e\n", ""}, "a f:city@5=d,e\na f:name@5=b,c\n"},
        {{LISTED, "a, \"b, c\", d\n", "with spaces around"}, "a f:city@5=d\na f:name@5=b, c\n"},
        {{"--family f", "id, x, y\na,\"b, c\", d\n", ""}, "a f:x@5=b, c\na f:y@5=d\n"},
        {{LISTED "-Dimporttsv.separator=, ", "a, b, c\n", ""}, "a f:city@5= c\na f:name@5= b\n"},
        {{LISTED, "a;5\" disk;say \"hi\"\n", ""}, "a f:city@5=say \"hi\"\na f:name@5=5\" disk\n"},
        {{LISTED SEMICOLON, "1;1,5;2,5\n", ""}, "1 f:city@5=2,5\n1 f:name@5=1,5\n"},
    };
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        assert_int_equal(import(*state, cases[i].file), 0);
        assert_string_equal(stored_cells(*state, "t"), cases[i].cells);
    }
}

static void a_heading_with_a_colon_stays_in_the_given_family(void **state)
{
    assert_int_equal(import(*state, (sample){"--family f", "id,Time: start\na,9\n", ""}), 0);
    assert_string_equal(stored_cells(*state, "t"), "a f:Time: start@5=9\n");
}

static void doubt_stops_the_import_and_names_the_cause(void **state)
{
    static const sample files[] = {
        {LISTED, "1;1,5;2,5\n", "line 1: commas and semicolons could both separate these fields"},
        {LISTED SEMICOLON, "a,Ada,London\n", "comma-separated"},
        {LISTED, "id,city,name\n", "in another order"},
        {LISTED "--header", "id,city,name\n", "in another order"},
        {LISTED, "a,,\nb,Bo,Rome\n", "line 1 has only its first cell filled, and no header follows it"},
        {LISTED, "a,,\nb,,\n", "line 1 has only its first cell filled, and no header follows it"},
        {LISTED, "id,name,town\n", "say --header or --no-header"},
        {"", "id,name\n", "the column \"name\" has no family: give --family"},
        {"--family f", "id,,city\n", "column 2 has no name"},
        {"--family f", "id,name,f:name\n", "two columns are named f:name"},
        {"--family f --row-key key", "id,name\n", "no column is named \"key\""},
        {"--family f", "id,\"na\"me\n", "the header has a stray quote"},
        {"--family f", "", "no header"},
        {LISTED, "a,b,c\nd,\"open,e\nf,g,h\n",
         "line 2: a quote opens here and is not closed before the file ends"},
        {LISTED, "a,b,c\nd,\"open,e\nf,\"g\",h\n",
         "line 2: a quote opens here and is not closed at the end of a field"},
    };
    for (size_t i = 0; i < SL_COUNT_OF(files); i++)
        assert_int_equal(import(*state, files[i]), 1);
}

static void bad_lines_keep_their_numbers_after_a_line_break_in_quotes(void **state)
{
    sandbox *box = *state;
    assert_int_equal(import(box, (sample){LISTED "--no-header",
                                          "a,\"1\n2\"\nb,\"5\"disk\nc,1,2,3\n,x\nalone\nd,ok\n", ""}),
                     0);
    assert_string_equal(
        text_of(box->err),
        "scanlab: in: line 3: Bad line at offset: 8: Stray quote: a field with a quote in it must be "
        "quoted, and that quote doubled\n"
        "scanlab: in: line 4: Bad line at offset: 18: Excessive columns\n"
        "scanlab: in: line 5: Bad line at offset: 26: Row length is 0\n"
        "scanlab: in: line 6: Bad line at offset: 29: No delimiter\n");
    assert_string_equal(stored_cells(box, "t"), "a f:name@5=1\\x0A2\nd f:name@5=ok\n");
}

static void a_header_may_name_a_timestamp_and_a_ttl(void **state)
{
    sandbox *box = *state;
    const char *contents =
        "id,f:q,HBASE_TS_KEY,HBASE_CELL_TTL\nexpired,v,7,2\nnone,v,7,\nyoung,v,8,5000\nx,v,7,1 day\n";
    assert_int_equal(import(box, (sample){"", contents, "line 5: Bad line at offset: 74: Invalid TTL 1 day"}),
                     0);
    assert_string_equal(stored_cells(box, "t"), "none f:q@7=v\nyoung f:q@8=v\n");
}

static void each_file_of_a_directory_has_its_own_header(void **state)
{
    sandbox *box = *state;
    assert_int_equal(
        sandbox_run(box,
                    "mkdir in && printf 'id,x,y\\na,1,2' >in/1 && printf 'id,y,x\\nb,3,4' >in/2 && " IMPORT
                    "--family f t in"),
        0);
    assert_string_equal(stored_cells(box, "t"), "a f:x@5=1\na f:y@5=2\nb f:x@5=4\nb f:y@5=3\n");
}

static void an_open_quote_ends_at_the_size_limit(void **state)
{
    sandbox *box = *state;
    assert_int_equal(sandbox_run(box, "{ echo 'a,\"'; yes %0999d; } | " IMPORT LISTED "t -", 0), 1);
    assert_contains(
        text_of(box->err),
        "standard input: line 1: a quote opens here and is not closed within the limit of 16 MiB");
}

static void columns_and_the_size_of_a_row_have_limits(void **state)
{
    sandbox *box = *state;
    assert_int_equal(sandbox_run(box, "seq -s, -f c%%g 65537 | " IMPORT "--family f t -"), 1);
    assert_contains(text_of(box->err), "more columns than the limit of 65536");
    sandbox_run(box, "{ seq -s, -f c%%g 3001; printf %%030000d,; seq -s, 3000; } | " IMPORT "--family f t -");
    assert_contains(text_of(box->err), "the limit for its cells and their keys is 64 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(every_way_of_saving_a_sheet_gives_the_same_cells),
        sandbox_test(doubt_stops_the_import_and_names_the_cause),
        sandbox_test(separators_inside_values_do_not_mislead),
        sandbox_test(a_heading_with_a_colon_stays_in_the_given_family),
        sandbox_test(bad_lines_keep_their_numbers_after_a_line_break_in_quotes),
        sandbox_test(a_header_may_name_a_timestamp_and_a_ttl),
        sandbox_test(each_file_of_a_directory_has_its_own_header),
        sandbox_test(an_open_quote_ends_at_the_size_limit),
        sandbox_test(columns_and_the_size_of_a_row_have_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
