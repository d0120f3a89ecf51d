/* Two everyday loops, each written wrongly and rightly, over scans that do and do not cut rows up. */
#include <stdlib.h>
#include <string.h>

#include "src/lab/lab.h"

#define ROW_PREFIX "row"

enum {
    ROWS = 6,
    COLUMNS = 7,
    VALUE_SIZE = 10,
    BATCH = 3,
    REPLY_BYTES = 300,
    RESULTS_PER_PAGE = 4, /* more than any row is cut into, or resuming at the last row would never end */
    STYLE_COUNT = 3,
    KEY_ROOM = 16,
};

typedef struct scan_style {
    const char *name;
    int batch, reply_bytes; /* 0 is the default */
} scan_style;

static const scan_style styles[STYLE_COUNT] = {
    {"whole rows", 0, 0},
    {"batch", BATCH, 0},
    {"partial results", 0, REPLY_BYTES},
};

typedef enum resumption {
    AFTER_LAST_ROW,
    AT_LAST_ROW,
    AFTER_LAST_CELL,
    RESUMPTION_COUNT,
} resumption;

/* What a loop remembers of the last cell that it took. */
typedef struct bookmark {
    char row[KEY_ROOM], column[KEY_ROOM];
    bool mid_row;
} bookmark;

typedef struct delivery {
    int times[ROWS][COLUMNS];
} delivery;

typedef struct trial {
    char pieces[ROWS][COLUMNS * sizeof "1+"]; /* each row's results, by their numbers of cells */
    int results, row_changes;
    delivery resumed[RESUMPTION_COUNT];
} trial;

static void make_table(sl_lab *lab)
{
    sl_lab_step(lab, "{ss}", "op", "start");
    sl_lab_step(lab, "{ss ss s[{ss}]}", "op", "create", "table", "wide", "families", "NAME", "f");
    sl_lab_step(lab, "{ss ss ss si s[sssssss] si si}", "op", "load", "table", "wide", "prefix", ROW_PREFIX,
                "rows", ROWS, "columns", "f:0", "f:1", "f:2", "f:3", "f:4", "f:5", "f:6", "value_bytes",
                VALUE_SIZE, "ts", 1);
    sl_lab_step(lab, "{ss ss}", "op", "flush", "table", "wide");
}

static void open_scanner(sl_lab *lab, const scan_style *style, const char *start, bool inclusive)
{
    sl_lab_step(lab, "{ss ss ss ss sb so* si sb}", "op", "open", "table", "wide", "scanner", "s", "start",
                start, "start_inclusive", inclusive, "batch",
                style->batch ? json_integer(style->batch) : NULL, "max_result_size", style->reply_bytes,
                "allow_partial", style->reply_bytes > 0);
}

/* NULL at the end. */
static const json_t *next_result(sl_lab *lab)
{
    const json_t *answer = sl_lab_step(lab, "{ss ss si}", "op", "next", "scanner", "s", "n", 1);
    return json_array_get(json_object_get(answer, "results"), 0);
}

static void close_scanner(sl_lab *lab)
{
    sl_lab_step(lab, "{ss ss}", "op", "close", "scanner", "s");
}

static const char *row_of(const json_t *result)
{
    return json_string_value(json_object_get(result, "row"));
}

static bool may_have_more_cells(const json_t *result)
{
    return json_is_true(json_object_get(result, "more"));
}

/* Rows and columns are named by their numbers. */
static long number_in(const char *name)
{
    return strtol(name + strcspn(name, "0123456789"), NULL, 10);
}

static void count_rows(sl_lab *lab, const scan_style *style, trial *seen)
{
    char last_row[KEY_ROOM] = "";
    open_scanner(lab, style, "", true);
    for (const json_t *result; (result = next_result(lab));) {
        seen->results++;
        seen->row_changes += strcmp(row_of(result), last_row) != 0;
        snprintf(last_row, sizeof last_row, "%s", row_of(result));

        char *pieces = seen->pieces[number_in(last_row)];
        size_t used = strlen(pieces);
        snprintf(pieces + used, sizeof seen->pieces[0] - used, "%s%zu%s", used > 0 ? " " : "",
                 json_array_size(json_object_get(result, "cells")), may_have_more_cells(result) ? "+" : "");
    }
    close_scanner(lab);
}

/* Returns whether it took any cell. */
static bool take_cells(const json_t *result, bool skip_seen, bookmark *last, delivery *taken)
{
    bool any = false;
    size_t i;
    const json_t *cell;
    json_array_foreach (json_object_get(result, "cells"), i, cell) {
        const char *row = row_of(result), *column = json_string_value(json_array_get(cell, 0));
        if (skip_seen && strcmp(row, last->row) == 0 && strcmp(column, last->column) <= 0)
            continue;
        taken->times[number_in(row)][number_in(column)]++;
        snprintf(last->row, sizeof last->row, "%s", row);
        snprintf(last->column, sizeof last->column, "%s", column);
        any = true;
    }
    last->mid_row = may_have_more_cells(result);
    return any;
}

/* Returns whether the page was full. */
static bool read_page(sl_lab *lab, const scan_style *style, resumption how, bookmark *last, delivery *taken)
{
    bool inclusive = !*last->row || how == AT_LAST_ROW || (how == AFTER_LAST_CELL && last->mid_row);
    open_scanner(lab, style, last->row, inclusive);
    int results = 0;
    for (const json_t *result; results < RESULTS_PER_PAGE && (result = next_result(lab));)
        results += take_cells(result, how == AFTER_LAST_CELL, last, taken);
    close_scanner(lab);
    return results == RESULTS_PER_PAGE;
}

static trial run_trial(sl_lab *lab, const scan_style *style)
{
    trial seen = {0};
    count_rows(lab, style, &seen);
    for (int how = 0; how < RESUMPTION_COUNT; how++) {
        bookmark last = {0};
        while (read_page(lab, style, (resumption)how, &last, &seen.resumed[how]))
            continue;
    }
    return seen;
}

static void print_results(FILE *out, const trial *trials)
{
    fprintf(
        out,
        "Partial results: a Result is not always a row\n\n"
        "A table has %d rows of %d cells. It is scanned in three ways: with the defaults, with "
        "setBatch(%d),\n"
        "and with setAllowPartialResults(true) and setMaxResultSize(%d). Each number below is one Result's\n"
        "count of cells, and + means that its mayHaveMoreCellsInRow() is true.\n\n  %-15s",
        ROWS, COLUMNS, BATCH, REPLY_BYTES, "");
    for (int row = 0; row < ROWS; row++)
        fprintf(out, "%11s %d", ROW_PREFIX, row);
    for (int i = 0; i < STYLE_COUNT; i++) {
        fprintf(out, "\n  %-15s", styles[i].name);
        for (int row = 0; row < ROWS; row++)
            fprintf(out, "%13s", trials[i].pieces[row]);
    }
    fputs("\n\n", out);
}

static void print_heading(FILE *out, const char *question)
{
    fprintf(out, "%s\n\n  %-33s", question, "");
    for (int i = 0; i < STYLE_COUNT; i++)
        fprintf(out, "%20s", styles[i].name);
}

static void print_verdict(FILE *out, const char *finding, bool right)
{
    fprintf(out, "%13s  %s", finding, right ? "right" : "WRONG");
}

static void print_count(FILE *out, int rows)
{
    char finding[32];
    snprintf(finding, sizeof finding, "%d rows", rows);
    print_verdict(out, finding, rows == ROWS);
}

static void print_counters(FILE *out, const trial *trials)
{
    print_heading(out, "1. Counting the rows.");
    fprintf(out, "\n  %-33s", "add one for each Result");
    for (int i = 0; i < STYLE_COUNT; i++)
        print_count(out, trials[i].results);
    fprintf(out, "\n  %-33s", "add one when the row key changes");
    for (int i = 0; i < STYLE_COUNT; i++)
        print_count(out, trials[i].row_changes);
    fputs("\n\n", out);
}

static void print_delivery(FILE *out, const delivery *taken)
{
    int lost = 0, repeated = 0;
    for (int cell = 0; cell < ROWS * COLUMNS; cell++) {
        int times = taken->times[cell / COLUMNS][cell % COLUMNS];
        lost += times == 0;
        repeated += times > 1;
    }
    char finding[32] = "each once";
    if (lost > 0 || repeated > 0)
        snprintf(finding, sizeof finding, "%d %s", lost > 0 ? lost : repeated,
                 lost > 0 ? "lost" : "repeated");
    print_verdict(out, finding, lost == 0 && repeated == 0);
}

static void print_resumptions(FILE *out, const trial *trials)
{
    static const char *const names[RESUMPTION_COUNT] = {"resume after the last row", "resume at the last row",
                                                        "resume after the last cell"};
    char question[100];
    snprintf(question, sizeof question,
             "2. Reading all %d cells in pages of %d Results, with a new scanner for each page.",
             ROWS * COLUMNS, RESULTS_PER_PAGE);
    print_heading(out, question);
    for (int how = 0; how < RESUMPTION_COUNT; how++) {
        fprintf(out, "\n  %-33s", names[how]);
        for (int i = 0; i < STYLE_COUNT; i++)
            print_delivery(out, &trials[i].resumed[how]);
    }
    fputs("\n\nTo resume after the last cell, remember its row, its column and mayHaveMoreCellsInRow(). If "
          "the row\n"
          "may have more, start at that row and skip the cells up to that column. If not, start after it.\n",
          out);
}

void sl_lab_partial_results(sl_lab *lab)
{
    trial trials[STYLE_COUNT];
    make_table(lab);
    for (int i = 0; i < STYLE_COUNT; i++)
        trials[i] = run_trial(lab, &styles[i]);
    if (!sl_lab_ok(lab))
        return;
    print_results(lab->out, trials);
    print_counters(lab->out, trials);
    print_resumptions(lab->out, trials);
}
