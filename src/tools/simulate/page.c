/* Charts over one axis of time, and then the ranking. */
#include <math.h>

#include "src/pages/page.h"
#include "src/tools/report/chart.h"
#include "src/tools/simulate/output.h"
#include "src/tools/simulate/story.h"

static const char style[] =
#include "src/tools/simulate/simulation.css.inc"
    ;

enum {
    MOST_SERIES = 8, /* of the cache's tables, as many as there are colours; the last stands for the rest */
    MOST_LANES = 16,
    LANE_HEIGHT = 18,
};

typedef struct page {
    sl_buffer *out;
    const sl_study *study;
    const sl_workload *workload;
    const sl_run_outcome *outcome;
    double time_unit; /* of the axis, in nanoseconds */
    const char *time_label;
    sl_chart chart; /* that is being drawn */
} page;

/* Series are drawn interval by interval. NAN leaves a gap. */
typedef double value_at(const page *self, const sl_interval *interval, size_t series);

typedef struct series {
    const char *style;
    sl_words name;
} series;

typedef struct panel {
    const char *heading, *tag, *about;
    sl_axis y;
    value_at *value;
    sl_words (*say)(double value);
    bool stacked;
    series series[MOST_SERIES];
    size_t count;
} panel;

static double edge(const page *self, size_t interval)
{
    return fmin((double)interval * (double)self->workload->interval, (double)self->workload->duration) /
           self->time_unit;
}

static void open_chart(page *self, const char *description, int height, sl_axis y)
{
    sl_axis x = {self->time_label, SL_COUNTS, .most = edge(self, self->outcome->interval_count)};
    self->chart = (sl_chart){self->out, description, x, y, .height = height};
    sl_chart_open(&self->chart);
}

static void begin_note(const page *self, size_t i, double high)
{
    sl_chart_begin_note(&self->chart, edge(self, i), edge(self, i + 1), 0, high);
    sl_chart_note_line(&self->chart,
                       sl_say("%.4g to %.4g %s", edge(self, i), edge(self, i + 1), self->time_label));
}

/* The top of the series, in a stack with those before it. */
static double height_at(const page *self, const panel *drawn, size_t interval, size_t index)
{
    double sum = 0;
    for (size_t i = drawn->stacked ? 0 : index; i <= index; i++)
        sum += drawn->value(self, &self->outcome->intervals[interval], i);
    return drawn->stacked && isnan(sum) ? 0 : sum;
}

static void draw_series(page *self, const panel *drawn, size_t index)
{
    sl_chart *chart = &self->chart;
    sl_chart_begin_path(chart,
                        sl_say("%s %s", drawn->stacked ? "area" : "line", drawn->series[index].style).text);
    if (drawn->stacked)
        sl_chart_draw_to(chart, 0, 0);
    for (size_t i = 0; i < self->outcome->interval_count; i++) {
        sl_chart_draw_to(chart, edge(self, i), height_at(self, drawn, i, index));
        sl_chart_draw_to(chart, edge(self, i + 1), height_at(self, drawn, i, index));
    }
    if (drawn->stacked)
        sl_chart_draw_to(chart, chart->x.most, 0);
    sl_chart_end_path(chart);
}

static void shade_scanning(const page *self)
{
    const sl_run_outcome *outcome = self->outcome;
    for (size_t from = 0, to = 0; from < outcome->interval_count; from = ++to) {
        while (to < outcome->interval_count && outcome->intervals[to].span.scans.count > 0)
            to++;
        if (to > from)
            sl_chart_box(&self->chart, "area scanning", edge(self, from), edge(self, to), 0,
                         self->chart.y.most);
    }
}

static void draw_panel(page *self, panel *drawn)
{
    sl_buffer *out = self->out;
    sl_html(out, "<h3>%s <span class='tag'>%s</span></h3>", drawn->heading, drawn->tag);
    if (drawn->about)
        sl_html(out, "<p class='aside'>%s</p>", drawn->about);
    sl_legend_open(out);
    for (size_t i = 0; i < drawn->count; i++)
        sl_legend_entry(out, sl_say("%s%s", drawn->stacked ? "" : "line ", drawn->series[i].style).text,
                        drawn->series[i].name.text);
    if (self->outcome->scan_count > 0)
        sl_legend_entry(out, "scanning", "scans are running");
    sl_legend_close(out);
    for (size_t i = 0; i < self->outcome->interval_count; i++)
        for (size_t s = 0; s < drawn->count; s++)
            drawn->y.most = fmax(drawn->y.most, height_at(self, drawn, i, s));
    open_chart(self, sl_say("%s, over time", drawn->heading).text, drawn->y.unit == SL_PERCENT ? 90 : 130,
               drawn->y);
    shade_scanning(self);
    for (size_t s = drawn->count; s-- > 0;)
        draw_series(self, drawn, s);
    for (size_t i = 0; i < self->outcome->interval_count; i++) {
        begin_note(self, i, self->chart.y.most);
        for (size_t s = 0; s < drawn->count; s++) {
            double value = drawn->value(self, &self->outcome->intervals[i], s);
            if (!isnan(value))
                sl_chart_note_line(&self->chart,
                                   sl_say("%s: %s", drawn->series[s].name.text, drawn->say(value).text));
        }
        sl_chart_end_note(&self->chart);
    }
    sl_chart_close(&self->chart);
}

/* The gets. */

static sl_words say_time(double microseconds)
{
    return sl_say_time(llround(microseconds));
}

static sl_words say_percent(double percent)
{
    return sl_say("%.1f%%", percent);
}

static double percentile_at(const page *self, const sl_interval *interval, size_t index)
{
    (void)self;
    const sl_calls *gets = &interval->span.gets;
    return gets->count == 0 ? NAN : (double)(index == 0 ? gets->p99_us : gets->p50_us);
}

static double delay_at(const page *self, const sl_interval *interval, size_t index)
{
    (void)self;
    static const sl_delay upwards[] = {SL_FOR_CPU, SL_FOR_READING, SL_FOR_BUSY_DISK, SL_FOR_HANDLER};
    return interval->span.gets.count == 0 ? NAN : sl_calls_mean(&interval->span.gets, upwards[index]);
}

static double hit_ratio_at(const page *self, const sl_interval *interval, size_t index)
{
    (void)self;
    const sl_calls *calls = index == 0 ? &interval->span.gets : &interval->span.scans;
    return calls->effort.blocks_hit + calls->effort.blocks_read == 0 ? NAN : 100 * sl_calls_hit_ratio(calls);
}

static void draw_gets(page *self)
{
    draw_panel(self, &(panel){"GET latency", "simulated", .y = {"ms", .unit = SL_MICROSECONDS}, percentile_at,
                              say_time, .series = {{"thick gets", {"p99"}}, {"c4", {"p50"}}}, 2});
    draw_panel(self,
               &(panel){"Where a get's time goes",
                        "simulated",
                        "The mean get. Reading grows as the gets lose cache hits. Waiting for a disk grows "
                        "as the disks get busy.",
                        {"ms", .unit = SL_MICROSECONDS},
                        delay_at,
                        say_time,
                        .stacked = true,
                        {{"c7", {"processor"}},
                         {"c1", {"cache misses: reading"}},
                         {"c5", {"busy disks: waiting"}},
                         {"c3", {"waiting for a handler"}}},
                        4});
}

/* The cache. */

/* Copies have a colour each, if there are enough. */
static size_t series_of_table(const sl_workload *workload, size_t table)
{
    size_t index = workload->tables.count <= MOST_SERIES ? table : workload->tables.items[table].plan;
    return index < MOST_SERIES ? index : MOST_SERIES - 1;
}

static double cache_unit(const sl_workload *workload)
{
    double size = fmin((double)sl_data_capacity(&workload->config.cache), sl_workload_bytes(workload));
    return size >= 0x1p32 ? 0x1p30 : size >= 0x1p22 ? 0x1p20 : 0x1p10;
}

static double cached_at(const page *self, const sl_interval *interval, size_t index)
{
    double bytes = 0;
    for (size_t i = 0; i < self->workload->tables.count; i++)
        bytes += series_of_table(self->workload, i) == index ? (double)interval->cached_bytes[i] : 0;
    return bytes / cache_unit(self->workload);
}

static sl_words say_amount(double amount)
{
    return amount >= 100 ? sl_say_count(llround(amount)) : sl_say("%.3g", amount);
}

static void draw_cache(page *self)
{
    static const char *const colours[MOST_SERIES] = {"c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7"};
    const sl_workload *workload = self->workload;
    draw_panel(self,
               &(panel){"Hit ratio of data blocks", "exact", .y = {"hits", SL_PERCENT, .most = 100},
                        hit_ratio_at, say_percent, .series = {{"thick gets", {"gets"}}, {"scans", {"scans"}}},
                        self->outcome->scan_count > 0 ? 2 : 1});
    double unit = cache_unit(workload);
    const char *unit_name = unit == 0x1p30 ? "GiB" : unit == 0x1p20 ? "MiB" : "KiB";
    panel contents = {
        "What is in the cache", "exact", .y = {unit_name, .unit = SL_COUNTS}, cached_at, say_amount,
        .stacked = true};
    for (size_t i = 0; i < workload->tables.count; i++) {
        const sl_table_copy *table = &workload->tables.items[i];
        size_t index = series_of_table(workload, i);
        const char *name = workload->tables.count <= MOST_SERIES ? table->name
                           : table->plan >= MOST_SERIES          ? "other tables"
                                                                 : workload->plans[table->plan].name;
        contents.series[index] = (series){colours[index], sl_say("%s", name)};
        contents.count = index + 1;
    }
    draw_panel(self, &contents);
}

/* The disks, and who reads. */

static double disk_use_at(const page *self, const sl_interval *interval, size_t index)
{
    (void)index;
    return 100 * sl_disk_use(self->workload, &interval->span);
}

static double reads_at(const page *self, const sl_interval *interval, size_t index)
{
    (void)self;
    const sl_span *span = &interval->span;
    return sl_per_second(index == 0 ? span->got_rows : span->scanned_rows, span);
}

static void draw_lane(page *self, size_t scan, double low)
{
    const sl_scan_outcome *each = &self->outcome->scans[scan];
    const char *flow = self->workload->flows[each->flow].name,
               *table = self->workload->tables.items[each->table].name;
    if (each->began < 0)
        return;
    double from = (double)each->began / self->time_unit;
    double until = fmin((double)each->ended / self->time_unit, self->chart.x.most);
    sl_chart_box(&self->chart, "area lane", from, fmax(until, from + self->chart.x.most / 400), low + 0.1,
                 low + 0.9);
    bool late = from > 0.6 * self->chart.x.most;
    sl_html(self->out, "<text class='who' x='%.4g%%' y='%.4g%%' dx='%d' dy='4' text-anchor='%s'>",
            100 * (late ? until : from) / self->chart.x.most, 100 * (low + 0.5) / self->chart.y.most,
            late ? -5 : 5, late ? "end" : "start");
    sl_html_text(self->out, sl_say("%.24s: %.24s", sl_show(sl_text(flow)).text, table).text);
    sl_html(self->out, "</text>");
}

static void draw_scanners(page *self)
{
    const sl_run_outcome *outcome = self->outcome;
    size_t lanes = outcome->scan_count < MOST_LANES ? outcome->scan_count : MOST_LANES;
    sl_html(self->out, "<h3>Who was scanning</h3>");
    if (lanes < outcome->scan_count)
        sl_html(self->out, "<p class='aside'>The first %zu of %zu scans.</p>", lanes, outcome->scan_count);
    self->chart = (sl_chart){self->out,
                             "Each scan, over time",
                             self->chart.x,
                             {"scan", SL_COUNTS, .most = (double)lanes},
                             .height = (int)lanes * LANE_HEIGHT + LANE_HEIGHT / 2,
                             .downwards = true};
    sl_chart_open(&self->chart);
    for (size_t s = 0; s < lanes; s++)
        draw_lane(self, s, (double)s);
    for (size_t i = 0; i < outcome->interval_count; i++) {
        const sl_interval *interval = &outcome->intervals[i];
        begin_note(self, i, (double)lanes);
        for (size_t s = 0; s < lanes; s++)
            if (interval->scanned_rows[s] > 0)
                sl_chart_note_line(
                    &self->chart,
                    sl_say("%s on %s: %s rows a second", self->workload->flows[outcome->scans[s].flow].name,
                           self->workload->tables.items[outcome->scans[s].table].name,
                           say_amount(sl_per_second(interval->scanned_rows[s], &interval->span)).text));
        sl_chart_end_note(&self->chart);
    }
    sl_chart_close(&self->chart);
}

static void draw_load(page *self)
{
    draw_panel(self, &(panel){"Disk use",
                              "simulated",
                              .y = {"busy", SL_PERCENT, .most = 100},
                              disk_use_at,
                              say_percent,
                              .stacked = true,
                              {{"c7", {"the disks are busy"}}},
                              1});
    draw_panel(self, &(panel){"Reads a second",
                              "simulated",
                              .y = {"rows", .unit = SL_COUNTS},
                              reads_at,
                              say_amount,
                              .stacked = true,
                              {{"gets", {"by gets"}}, {"scans", {"by scans"}}},
                              2});
    if (self->outcome->scan_count > 0)
        draw_scanners(self);
}

/* Tables. */

static void write_cells(sl_buffer *out, const sl_figures *figures, const sl_words *cells)
{
    sl_html_element(out, "td class='name'", cells[0].text);
    for (size_t i = 1; figures->headings[i]; i++)
        sl_html_number_cell(out, cells[i]);
}

static void write_figures(const page *self, const sl_figures *figures)
{
    sl_words cells[SL_MOST_COLUMNS];
    if (!figures->row(self->study, 0, cells))
        return;
    sl_html_open_table(self->out, figures->headings);
    for (size_t i = 0; figures->row(self->study, i, cells); i++) {
        sl_html(self->out, "<tr>");
        write_cells(self->out, figures, cells);
        sl_html(self->out, "</tr>\n");
    }
    sl_html_close_table(self->out);
}

static void write_ranking(const page *self)
{
    const sl_study *study = self->study;
    sl_buffer *out = self->out;
    const char *headings[SL_MOST_COLUMNS + 2] = {0};
    size_t columns = 0;
    for (; sl_remedy_figures.headings[columns]; columns++)
        headings[columns] = sl_remedy_figures.headings[columns];
    headings[columns] = "GET p99, to scale";
    int64_t usual = study->outcome.whole.gets.p99_us;
    double worst =
        fmax((double)usual,
             study->tried ? (double)study->ranking[study->tried - 1]->outcome.whole.gets.p99_us : 0);
    sl_html(out, "<div class='ranking'>");
    sl_html_open_table(out, headings);
    sl_words cells[SL_MOST_COLUMNS];
    for (size_t i = 0; sl_remedy_figures.row(study, i, cells); i++) {
        int64_t p99 = i > 0 ? study->ranking[i - 1]->outcome.whole.gets.p99_us : usual;
        sl_html(out, i == 0 ? "<tr class='harm'>" : "<tr>");
        write_cells(out, &sl_remedy_figures, cells);
        sl_html(out, "<td class='bar %s'><i style='width:%.3g%%'></i></td></tr>\n",
                i == 0                              ? "bad"
                : (double)p99 < 0.9 * (double)usual ? "good"
                                                    : "c7",
                100 * (double)p99 / fmax(worst, 1));
    }
    sl_html_close_table(out);
    sl_html(out, "</div>");
}

static void write_remedies(const page *self)
{
    const sl_study *study = self->study;
    sl_buffer *out = self->out;
    sl_html(out,
            "<h2 id='remedies'>Remedies</h2><p class='about'>The workload was run again under each. They are "
            "ranked by the simulated p99 of all gets in the whole run. ~ marks scans that did not finish in "
            "it.</p>\n");
    write_ranking(self);
    for (size_t i = 0; i < study->tried; i++) {
        const sl_remedy *remedy = study->ranking[i];
        sl_html(out, "<section class='remedy'><h3>%zu. %s</h3>", i + 1, remedy->title.text);
        if (remedy->note)
            sl_html_element(out, "p class='aside'", remedy->note);
        for (size_t p = 0; p < remedy->paste.count; p++) {
            sl_html(out, "<div class='paste'><small>%s</small>", remedy->paste.items[p].where);
            sl_html_element(out, "pre", remedy->paste.items[p].line.text);
            sl_html(out, "</div>");
        }
        sl_html(out, "</section>\n");
    }
    for (size_t i = study->tried; i < study->listed; i++) {
        sl_html(out, "<p class='warning'>Not tried: %s: ", study->ranking[i]->name);
        sl_html_text(out, study->ranking[i]->failure.message);
        sl_html(out, "</p>\n");
    }
}

static void write_story(const page *self)
{
    sl_story story = sl_story_of(self->study);
    sl_html(self->out, "<div class='story%s'>", story.harm ? " harm" : "");
    sl_html_element(self->out, "p class='where'", story.setting.text);
    for (size_t i = 0; i < story.count; i++)
        sl_html_element(self->out, "p", story.sentences[i].text);
    if (self->study->tried > 0) {
        const sl_remedy *best = self->study->ranking[0];
        sl_html(self->out,
                "<p><a href='#remedies'>The best remedy</a>: %s. GET p99 over the whole run goes from %s to "
                "%s.</p>",
                best->title.text, sl_say_time(self->outcome->whole.gets.p99_us).text,
                sl_say_time(best->outcome.whole.gets.p99_us).text);
    }
    sl_html(self->out, "</div>\n");
}

void sl_write_study_page(sl_buffer *out, const sl_study *study, const char *title)
{
    const sl_page frame = {title, "Simulation", .style = style};
    int64_t duration = study->workload.duration;
    page self = {out, study, &study->workload, &study->outcome, .time_unit = SL_MILLISECOND, "milliseconds"};
    if (duration >= 5 * SL_SECOND) {
        self.time_unit = (double)(duration >= 10 * SL_HOUR    ? SL_HOUR
                                  : duration >= 5 * SL_MINUTE ? SL_MINUTE
                                                              : SL_SECOND);
        self.time_label = duration >= 10 * SL_HOUR    ? "hours"
                          : duration >= 5 * SL_MINUTE ? "minutes"
                                                      : "seconds";
    }
    sl_page_open(out, &frame);
    sl_html_element(out, "h1", title);
    write_story(&self);
    write_figures(&self, &sl_phase_figures);
    if (study->outcome.whole.gets.count > 0)
        draw_gets(&self);
    draw_cache(&self);
    draw_load(&self);
    sl_html(out, "<h3>The whole run</h3>");
    write_figures(&self, &sl_traffic_figures);
    if (study->listed > 0)
        write_remedies(&self);
    sl_html(out,
            "<footer>Made by scanlab %s. Block counts are exact. Times are simulated, and were not measured. "
            "Point "
            "at a chart, or touch it, for its values.</footer>\n",
            sl_version());
    sl_page_close(out, &frame);
}
