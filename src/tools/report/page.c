#include "src/tools/report/page.h"

#include "src/pages/page.h"
#include "src/tools/report/steps.h"
#include "src/tools/report/story.h"
#include "src/tools/report/words.h"

enum {
    MOST_RUNS_DRAWN = 8,
    MOST_RUNS_LISTED = 100,
    LONGEST_ABOUT = 2000,
    MOST_PRINTED = 20000, /* bytes */
};

static const char style[] =
#include "src/tools/report/report.css.inc"
    ;

/* For a page that also has counts from a script. */
static const char servers_counts[] =
    "<p class='aside'>This report counts all that the server reads. A scan's own metrics, which a lab "
    "prints, can be a few blocks lower: HBase leaves out those that it reads again when a long scan "
    "switches to streaming.</p>\n";

size_t sl_leading_run(const sl_runs *runs)
{
    size_t leader = 0;
    for (size_t i = 1; i < runs->count; i++) {
        const sl_observation *seen = runs->items[i].seen, *best = runs->items[leader].seen;
        if (seen->read_again > best->read_again ||
            (sl_observed_calls(best) == 0 && sl_observed_calls(seen) > 0))
            leader = i;
    }
    return leader;
}

bool sl_page_draws(const sl_runs *runs, size_t index)
{
    size_t leader = sl_leading_run(runs), drawn = 1;
    for (size_t i = 0; i < index && drawn < MOST_RUNS_DRAWN; i++)
        drawn += i != leader && sl_observed_calls(runs->items[i].seen) > 0;
    return index == leader || (sl_observed_calls(runs->items[index].seen) > 0 && drawn < MOST_RUNS_DRAWN);
}

static bool evicts(const sl_run *run)
{
    return json_array_size(json_object_get(run->evictions, "evictions")) > 0;
}

/* A bucket cache may have refused blocks that another would keep. */
static bool uses_cache(const sl_run *run)
{
    return run->seen->cached_data || evicts(run) ||
           (run->cache.kind == SL_BUCKET_CACHE && run->seen->blocks.count > 0);
}

bool sl_page_has_curve(const sl_runs *runs, size_t index)
{
    const sl_run *run = &runs->items[index];
    return uses_cache(run) && (evicts(run) || index == sl_leading_run(runs));
}

static void write_paragraph(sl_buffer *out, const sl_run *run, void (*tell)(sl_buffer *, const sl_run *))
{
    sl_buffer told = {.memory = out->memory};
    tell(&told, run);
    if (told.size > 0 && !told.failed)
        sl_html_element(out, "p", (const char *)told.data);
    out->failed |= told.failed;
    sl_buffer_free(&told);
}

static void write_story(sl_buffer *out, const sl_run *run, bool names_run)
{
    sl_html(out, "<div class='story%s'>", run->remedied ? " harm" : "");
    if (names_run)
        sl_html_element(out, "p class='where'", sl_say_run(run).text);
    write_paragraph(out, run, sl_tell_outcome);
    write_paragraph(out, run, sl_tell_remedy);
    sl_html(out, "</div>\n");
}

/* A script prints its own account of its scans, so a story is added only for gets that used the cache. */
static bool needs_story(const sl_run *run)
{
    return !run->options->printed || (uses_cache(run) && run->seen->whole.gets.calls > 0);
}

static void write_about(sl_buffer *out, const sl_run *run)
{
    const char *about = sl_text_of(run->start, "about");
    if (about)
        sl_html_element(out, "p class='about'",
                        strlen(about) > LONGEST_ABOUT ? sl_say_name(about).text : about);
}

static void write_printed(sl_buffer *out, sl_bytes printed)
{
    if (printed.size == 0)
        return;
    sl_html(out, "<pre>");
    for (size_t i = 0; i < printed.size && i < MOST_PRINTED; i++) {
        if (printed.data[i] == '\n' || printed.data[i] == '\t')
            sl_buffer_add_u8(out, printed.data[i]);
        else
            sl_html_text(out, printed.data[i] ? (char[]){(char)printed.data[i], '\0'} : "\\x00");
    }
    sl_html(out, "%s</pre>\n", printed.size > MOST_PRINTED ? "..." : "");
}

static void write_failures(sl_buffer *out, const sl_run *run)
{
    if (run->failure_count == 0)
        return;
    sl_html(out, "<div class='warning'><b>%s failed.</b><ul>", sl_say_many(run->failure_count, "step").text);
    for (int i = 0; i < run->failure_count && i < SL_MOST_FAILURES_KEPT; i++) {
        size_t line = run->failures[i].line;
        const json_t *step = json_array_get(run->steps, line - 1);
        sl_html(out, "<li>%s", run->options->printed ? "" : sl_say("Line %zu: ", line).text);
        if (sl_step_begins_scan(step) && sl_scan_name(step))
            sl_html_text(out, sl_say("Scan \"%s\": ", sl_say_name(sl_scan_name(step)).text).text);
        sl_html_text(out, json_string_value(json_object_get(run->failures[i].answer, "error")));
        sl_html(out, ": ");
        sl_html_text(out, json_string_value(json_object_get(run->failures[i].answer, "message")));
        sl_html(out, "</li>");
    }
    sl_html(out, "</ul></div>\n");
}

static void write_summary_row(sl_buffer *out, const sl_run *run, bool drawn, bool of_cache)
{
    const sl_period *whole = &run->seen->whole;
    sl_html(out, "<tr><td class='name'>");
    if (drawn)
        sl_html_element(out, sl_say("a href='#run-%zu'", run->number).text, sl_say_run(run).text);
    else
        sl_html_text(out, sl_say_run(run).text);
    sl_html(out, "<small>");
    if (of_cache)
        sl_html(out, "%s cache of %s", sl_cache_kind_name(run, run->cache.kind),
                sl_say_bytes(run->cache.bytes).text);
    if (run->failure_count > 0)
        sl_html(out, "%s%s failed", of_cache ? "; " : "", sl_say_many(run->failure_count, "step").text);
    sl_html(out, "</small></td>");
    sl_html_number_cell(out, sl_say_count(whole->gets.calls));
    if (of_cache) {
        sl_html_number_cell(out, sl_say_hit_ratio(whole->gets));
        sl_html_number_cell(out, sl_say_count(run->seen->read_again));
    } else {
        sl_html_number_cell(out, sl_say_count(whole->gets.reads));
        sl_html_number_cell(out, sl_say_count(run->seen->scans_that_called));
    }
    sl_html_number_cell(out, sl_say_count(whole->scans.calls));
    sl_html_number_cell(out, sl_say_count(whole->scans.reads));
    sl_html(out, "</tr>\n");
}

static void write_summary(sl_buffer *out, const sl_runs *runs)
{
    static const char *const headings[] = {
        "Run", "#Gets", "#Their hit ratio", "#Blocks they read again", "#Scan calls", "#Blocks scans read",
        NULL};
    static const char *const plain_headings[] = {
        "Run", "#Gets", "#Blocks they read", "#Scans", "#Scan calls", "#Blocks scans read", NULL};
    bool of_cache = false;
    for (size_t i = 0; i < runs->count; i++) {
        const sl_run *run = &runs->items[i];
        of_cache |= run->seen->whole.gets.hits > 0 || evicts(run);
    }
    sl_html(out, "<div class='runs'>");
    sl_html_open_table(out, of_cache ? headings : plain_headings);
    size_t listed = 0, drawn = 0;
    for (size_t i = 0; i < runs->count; i++) {
        bool draws = sl_page_draws(runs, i);
        if (draws || i < MOST_RUNS_LISTED)
            write_summary_row(out, &runs->items[i], draws, of_cache);
        listed += draws || i < MOST_RUNS_LISTED;
        drawn += draws;
    }
    sl_html_close_table(out);
    sl_html(out, "</div>");
    if (drawn < runs->count)
        sl_html(out, "<p class='aside'>Of %zu runs, %zu are listed and %zu drawn below.</p>\n", runs->count,
                listed, drawn);
}

static void write_figure(sl_buffer *out, sl_words value, const char *meaning)
{
    sl_html(out, "<li><b>%s</b>%s</li>", value.text, meaning);
}

static void write_figures(sl_buffer *out, const sl_run *run)
{
    const sl_period *whole = &run->seen->whole;
    sl_html(out, "<ul class='figures'>");
    write_figure(out, sl_say_bytes(run->cache.bytes),
                 sl_say("%s cache", sl_cache_kind_name(run, run->cache.kind)).text);
    if (whole->gets.calls > 0) {
        write_figure(out, sl_say_hit_ratio(whole->gets),
                     sl_say("hit ratio of %s", sl_say_many(whole->gets.calls, "get").text).text);
    }
    if (whole->scans.calls > 0) {
        write_figure(out, sl_say_hit_ratio(whole->scans),
                     sl_say("hit ratio of %s", sl_say_many(run->seen->scans_that_called, "scan").text).text);
        write_figure(out, sl_say_count(whole->scans.reads), "blocks read by scans");
    }
    sl_html(out, "</ul>\n");
}

static void write_charts(sl_buffer *out, const sl_runs *runs, size_t index)
{
    const sl_run *run = &runs->items[index];
    const sl_period *whole = &run->seen->whole;
    bool cache_leads = evicts(run) || (uses_cache(run) && whole->gets.hits > 0 && whole->scans.reads > 0);
    if (uses_cache(run))
        write_figures(out, run);
    sl_draw_warnings(out, run);
    if (!cache_leads)
        sl_draw_scans(out, run);
    if (uses_cache(run)) {
        sl_draw_timeline(out, run);
        sl_draw_evictions(out, run);
    } else {
        sl_html(out, "<p class='aside'>%s, so the cache played no part.</p>\n",
                run->seen->blocks.count > 0 ? "No data block was cached"
                                            : "No get or scan needed a flushed file");
    }
    if (sl_page_has_curve(runs, index))
        sl_draw_curve(out, run);
    if (cache_leads)
        sl_draw_scans(out, run);
}

static void write_run(sl_buffer *out, const sl_runs *runs, size_t index)
{
    const sl_run *run = &runs->items[index];
    sl_html(out, "<section id='run-%zu'>\n", run->number);
    if (runs->count > 1) {
        sl_html_element(out, "h2", sl_say_run(run).text);
        write_about(out, run);
        if (needs_story(run))
            write_story(out, run, false);
    }
    write_failures(out, run);
    if (sl_observed_calls(run->seen) > 0)
        write_charts(out, runs, index);
    sl_html(out, "</section>\n");
}

void sl_write_leading_run(sl_buffer *out, const sl_runs *runs)
{
    size_t leader = sl_leading_run(runs);
    write_story(out, &runs->items[leader], true);
    sl_html(out, "%s", servers_counts);
    if (!uses_cache(&runs->items[leader]))
        return;
    sl_draw_timeline(out, &runs->items[leader]);
    sl_draw_evictions(out, &runs->items[leader]);
    sl_draw_curve(out, &runs->items[leader]);
}

void sl_write_page(sl_buffer *out, const sl_runs *runs)
{
    const sl_run *leader = &runs->items[sl_leading_run(runs)];
    sl_page page = {leader->options->title, "Report", .style = style};
    sl_page_open(out, &page);
    sl_html_element(out, "h1", leader->options->title);
    if ((runs->count == 1 && needs_story(leader)) || leader->seen->read_again > 0)
        write_story(out, leader, runs->count > 1 || sl_text_of(leader->start, "name"));
    if (leader->options->printed) {
        write_printed(out, sl_buffer_bytes(leader->options->printed));
        sl_html(out, "%s", servers_counts);
    }
    if (runs->count > 1)
        write_summary(out, runs);
    else
        write_about(out, leader);
    for (size_t i = 0; i < runs->count; i++)
        if (sl_page_draws(runs, i))
            write_run(out, runs, i);
    sl_html(out,
            "<footer>Made by scanlab %s. Counts come from running the scenario. Point at a chart, or touch "
            "it, for its values.</footer>\n",
            sl_version());
    sl_page_close(out, &page);
}
