/* The scans' warnings, and each scan's calls drawn against its rows. */
#include <math.h>
#include <stdlib.h>

#include "src/engine/filter/java_text.h"
#include "src/tools/report/chart.h"
#include "src/tools/report/page.h"
#include "src/tools/report/steps.h"
#include "src/tools/report/story.h"

enum {
    MOST_BARS = 40,
};

static const double narrowest_bar = 0.012; /* of the axis: a call may end no row */

typedef struct ending {
    const char *names; /* as explain has them, with spaces between */
    const char *colour, *meaning;
} ending;

static const ending endings[] = {
    {"caching", "c0", "caching"},
    {"size", "c1", "the size limit"},
    {"batch", "c3", "batch"},
    {"time", "c5", "the time limit"},
    {"streaming", "c4", "the switch to streaming"},
    {"region_end stop_row limit filter", "c2", "the end of its region, range, limit or filter"},
    {"error", "failed", "an error"},
    {"", "unlisted", "not recorded, from the 1,000th call on"},
    {"", "c7", "closing, or something else"},
};

enum {
    ENDING_COUNT = SL_COUNT_OF(endings),
    UNLISTED = ENDING_COUNT - 2,
};

/* One call, or several in a row. */
typedef struct bar {
    int64_t calls_before, rows_before;
    int64_t calls, scanned, returned, hits, reads, bytes;
    const char *first_row, *last_row;
    const json_t *last;
    int64_t by_ending[ENDING_COUNT];
} bar;

void sl_draw_warnings(sl_buffer *out, const sl_run *run)
{
    sl_warning_group groups[SL_MOST_WARNINGS];
    size_t count = sl_group_warnings(run, groups);
    for (size_t i = 0; i < count && i < SL_MOST_WARNINGS; i++) {
        sl_html(out, "<p class='warning'>");
        sl_html_element(out, "b", sl_say("%s: ", sl_say_warned(&groups[i]).text).text);
        sl_html_text(out, groups[i].message);
        sl_html(out, "</p>\n");
    }
    if (count > SL_MOST_WARNINGS)
        sl_html(out, "<p class='aside'>There are more warnings.</p>\n");
}

/* The last call that explain lists stands for all that follow. */
static int64_t calls_in(const json_t *call)
{
    return json_object_get(call, "calls") ? sl_number_of(call, "calls") : 1;
}

static size_t ending_of(const json_t *call)
{
    if (calls_in(call) > 1)
        return UNLISTED;
    size_t i = 0;
    while (i + 1 < ENDING_COUNT && !sl_name_is_listed(sl_text_of(call, "ended"), endings[i].names, false))
        i++;
    return i;
}

static const json_t *calls_of(const sl_drawn_scan *scan)
{
    return json_object_get(json_object_get(scan->description, "explain"), "calls");
}

static void draw_legend(sl_buffer *out, const sl_run *run)
{
    bool met[ENDING_COUNT] = {0};
    for (size_t scan = 0; scan < run->drawn_count; scan++)
        for (size_t i = 0; i < json_array_size(calls_of(&run->drawn[scan])); i++)
            met[ending_of(json_array_get(calls_of(&run->drawn[scan]), i))] = true;
    sl_legend_open(out);
    sl_html(out, "<li>A call was ended by:</li>");
    for (size_t i = 0; i < ENDING_COUNT; i++)
        if (met[i])
            sl_legend_entry(out, endings[i].colour, endings[i].meaning);
    sl_legend_close(out);
}

static void add_call(bar *self, const json_t *call)
{
    self->calls += calls_in(call);
    self->scanned += sl_number_of(call, "rows_scanned");
    self->returned += sl_number_of(call, "rows_returned");
    self->hits += sl_number_of(call, "hits");
    self->reads += sl_number_of(call, "blocks_read");
    self->bytes += sl_number_of(call, "bytes_sent");
    self->first_row = self->first_row ? self->first_row : sl_text_of(call, "first_row");
    self->last_row = sl_text_of(call, "last_row") ? sl_text_of(call, "last_row") : self->last_row;
    self->last = call;
    self->by_ending[ending_of(call)]++;
}

static void note_bar(const sl_chart *chart, const bar *self)
{
    sl_chart_begin_note(chart, 0, chart->x.most, (double)self->calls_before,
                        (double)(self->calls_before + self->calls));
    sl_words first = sl_say_count(self->calls_before + 1),
             last = sl_say_count(self->calls_before + self->calls);
    sl_words why = sl_say("%s", sl_text_of(self->last, sl_text_of(self->last, "error") ? "error" : "ended"));
    for (char *gap = why.text; (gap = strchr(gap, '_'));)
        *gap = ' ';
    sl_chart_note_line(chart, self->calls > 1 ? sl_say("Calls %s to %s; the last ended by: %s", first.text,
                                                       last.text, why.text)
                                              : sl_say("Call %s, ended by: %s", first.text, why.text));
    sl_chart_note_line(chart,
                       sl_say("%s scanned, %s returned, %s sent", sl_say_many(self->scanned, "row").text,
                              sl_say_count(self->returned).text, sl_say_bytes(self->bytes).text));
    sl_chart_note_line(chart, sl_say("%s from disk, %s from the cache",
                                     sl_say_many(self->reads, "block").text, sl_say_count(self->hits).text));
    if (self->first_row) {
        sl_chart_note_line(chart, sl_say("first row: %s", sl_say_name(self->first_row).text));
        sl_chart_note_line(chart, sl_say("last row: %s%s", sl_say_name(self->last_row).text,
                                         sl_flag_of(self->last, "partial", false) ? " (in part)" : ""));
    }
    sl_chart_end_note(chart);
}

static void draw_bar(const sl_chart *chart, const bar *self)
{
    size_t commonest = 0;
    for (size_t i = 1; i < ENDING_COUNT; i++)
        commonest = self->by_ending[i] > self->by_ending[commonest] ? i : commonest;
    const char *colour = endings[commonest].colour;
    double narrowest = chart->x.most * narrowest_bar, left = (double)self->rows_before;
    double gap = chart->y.most < MOST_BARS / 2.0 ? 0.1 : 0;
    double low = (double)self->calls_before + gap, high = (double)(self->calls_before + self->calls) - gap;
    double solid = fmin((double)self->returned, (double)self->scanned);
    if (self->scanned > self->returned)
        sl_chart_box(chart, sl_say("call faint %s", colour).text, left, left + (double)self->scanned, low,
                     high);
    if (self->returned > 0 || (double)self->scanned < narrowest)
        sl_chart_box(chart, sl_say("call %s", colour).text, left, left + fmax(solid, narrowest), low, high);
    note_bar(chart, self);
}

static void draw_calls(sl_buffer *out, const json_t *calls)
{
    bar all = {0}, next = {0};
    size_t count = json_array_size(calls);
    for (size_t i = 0; i < count; i++)
        add_call(&all, json_array_get(calls, i));
    sl_chart chart = {out,
                      "The rows that each call of the scan went through",
                      {"rows scanned", SL_COUNTS, .most = (double)all.scanned},
                      {"call", SL_COUNTS, .most = (double)all.calls},
                      .height = all.calls < 5 ? 16 + 16 * (int)all.calls : 96,
                      .downwards = true};
    sl_chart_open(&chart);
    for (size_t i = 0; i < count; i++) {
        add_call(&next, json_array_get(calls, i));
        if (next.calls * MOST_BARS >= all.calls || i + 1 == count ||
            calls_in(json_array_get(calls, i + 1)) > 1) {
            draw_bar(&chart, &next);
            next = (bar){.calls_before = next.calls_before + next.calls,
                         .rows_before = next.rows_before + next.scanned};
        }
    }
    sl_chart_close(&chart);
}

/* The step's own fields, which say best what kind of scan it is. */
static void write_settings(sl_buffer *out, const sl_seen_scan *scan, bool has_line)
{
    static const char plumbing[] =
        "op table name about expect at client quiet scanner id explain call read_point region timeout";
    const char *key;
    const json_t *value;
    const char *separator = has_line ? "; " : "";
    sl_html(out, "<p><code>%s", has_line ? sl_say("line %zu", scan->line).text : "");
    json_object_foreach ((json_t *)scan->step, key, value) {
        if (json_is_null(value) || sl_name_is_listed(key, plumbing, false))
            continue;
        char *text = json_is_string(value) ? NULL : json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
        const char *shown = text ? text : json_string_value(value);
        out->failed |= !shown;
        sl_html_text(out, sl_say("%s%s: %s", separator, key, sl_say_name(shown ? shown : "").text).text);
        separator = "; ";
        free(text);
    }
    sl_html(out, "</code></p>");
}

static void draw_scan(sl_buffer *out, const sl_run *run, const sl_drawn_scan *scan)
{
    const sl_seen_scan *seen = scan->seen;
    const int64_t *counts = seen->counts.of;
    int64_t returned =
        sl_number_of(json_object_get(json_object_get(scan->description, "explain"), "rows"), "returned");
    sl_html(out, "<figure><h4>");
    sl_html_text(out, sl_say("Scan %s of ", sl_say_scan(seen).text).text);
    sl_html_text(out, sl_text_of(scan->description, "table"));
    sl_html(out, "%s</h4>", seen->warnings ? " <span class='tag warned'>has a warning</span>" : "");
    if (sl_text_of(seen->step, "about"))
        sl_html_element(out, "p", sl_say_name(sl_text_of(seen->step, "about")).text);
    write_settings(out, seen, !run->options->printed);
    sl_html(out, "<p>Scanned <b>%s</b> and sent <b>%s</b> (%s%s) in <b>%s</b>. ",
            sl_say_many(counts[SL_ROWS_SCANNED], "row").text, sl_say_count(returned).text,
            counts[SL_RESULTS] > returned
                ? sl_say("%s, ", sl_say_many(counts[SL_RESULTS], "result").text).text
                : "",
            sl_say_bytes(counts[SL_BYTES_IN_RESULTS]).text, sl_say_many(counts[SL_RPC_CALLS], "call").text);
    sl_html(out, "Read <b>%s</b> from disk and %s from the cache",
            sl_say_many(counts[SL_BLOCK_READ_OPS_COUNT], "block").text, sl_say_count(counts[SL_HITS]).text);
    if (counts[SL_EVICTED] > 0)
        sl_html(out, ", and evicted %s", sl_say_count(counts[SL_EVICTED]).text);
    sl_html(out, ".");
    if (seen->reported_reads != counts[SL_BLOCK_READ_OPS_COUNT])
        sl_html(
            out,
            " The client's scan metrics say %s from disk: HBase leaves out what is read between calls, at "
            "the switch to streaming, or for a call that fails.",
            sl_say_count(seen->reported_reads).text);
    sl_html(out, "</p>");
    draw_calls(out, calls_of(scan));
    sl_html(out, "</figure>\n");
}

void sl_draw_scans(sl_buffer *out, const sl_run *run)
{
    if (run->drawn_count == 0)
        return;
    sl_html(out, "<h3>Each scan, call by call</h3>");
    draw_legend(out, run);
    sl_html(out, "<p class='aside'>A bar spans the rows that a call scanned, and is solid for as many as it "
                 "returned.");
    if ((int64_t)run->drawn_count < run->seen->scans_that_called)
        sl_html(out,
                " These are the %zu of %s that did most harm, have warnings, are the first of their name or "
                "cost most.",
                run->drawn_count, sl_say_many(run->seen->scans_that_called, "scan").text);
    sl_html(out, "</p><div class='scans-grid'>\n");
    for (size_t i = 0; i < run->drawn_count; i++)
        if (run->drawn[i].description)
            draw_scan(out, run, &run->drawn[i]);
    sl_html(out, "</div>\n");
}
