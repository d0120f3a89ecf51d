#include "src/tools/report/chart.h"

#include <math.h>

enum {
    MOST_INTERVALS = 4, /* between ticks: what fits on a phone */
    MARGIN_BELOW = 20,  /* pixels from the axis to the foot of its numbers */
};

static double place(const sl_axis *axis, double value)
{
    if (axis->unit == SL_BYTES_LOGARITHMIC)
        return 100 * log2(value / axis->least) / log2(axis->most / axis->least);
    return 100 * value / axis->most;
}

static double place_y(const sl_chart *chart, double y)
{
    return chart->downwards ? place(&chart->y, y) : 100 - place(&chart->y, y);
}

/* 1, 2 or 5 times a power of ten. */
static int64_t tick_step(const sl_axis *axis, int intervals)
{
    if (axis->unit == SL_PERCENT)
        return 50;
    int64_t power = 1;
    while ((double)(5 * power * intervals) < axis->most)
        power *= 10;
    return power * ((double)(power * intervals) >= axis->most       ? 1
                    : (double)(2 * power * intervals) >= axis->most ? 2
                                                                    : 5);
}

static sl_words say_tick(const sl_axis *axis, int64_t value)
{
    if (axis->unit == SL_BYTES_LOGARITHMIC)
        return sl_say_bytes(value);
    if (axis->unit == SL_PERCENT)
        return sl_say("%d%%", (int)value);
    if (axis->unit == SL_MICROSECONDS)
        return sl_say("%g", (double)value / 1000);
    return value >= 1000000 ? sl_say("%gM", (double)value / 1e6)
           : value >= 10000 ? sl_say("%gk", (double)value / 1e3)
                            : sl_say_count(value);
}

static void draw_x_tick(const sl_chart *chart, int64_t value)
{
    double x = place(&chart->x, (double)value);
    sl_html(chart->out,
            "<line class='grid' x1='%.2f%%' x2='%.2f%%' y1='0' y2='%d'/>"
            "<text x='%.2f%%' y='%d' text-anchor='middle'>%s</text>",
            x, x, chart->height + 4, x, chart->height + MARGIN_BELOW - 3, say_tick(&chart->x, value).text);
}

static void draw_x_axis(const sl_chart *chart)
{
    const sl_axis *x = &chart->x;
    if (x->unit == SL_BYTES_LOGARITHMIC) {
        int first = (int)ceil(log2(x->least)), last = (int)floor(log2(x->most));
        for (int power = first; power <= last; power += (last - first) / MOST_INTERVALS + 1)
            draw_x_tick(chart, INT64_C(1) << power);
    } else {
        for (int64_t value = 0; (double)value <= x->most; value += tick_step(x, MOST_INTERVALS + 2))
            draw_x_tick(chart, value);
    }
    sl_html(chart->out, "<text class='label' x='50%%' y='%d' text-anchor='middle'>%s</text>\n",
            chart->height + MARGIN_BELOW + 14, x->label);
}

/* A downward axis numbers things, so each number goes in the middle of its thing. */
static void draw_y_tick(const sl_chart *chart, int64_t value)
{
    double y = place_y(chart, (double)value - (chart->downwards ? 0.5 : 0));
    sl_html(chart->out,
            "<line class='grid' x1='-4' x2='100%%' y1='%.2f%%' y2='%.2f%%'/>"
            "<text x='-7' y='%.2f%%' dy='4' text-anchor='end'>%s</text>",
            y, y, y, say_tick(&chart->y, value).text);
}

static void draw_y_axis(sl_chart *chart)
{
    int64_t step = tick_step(&chart->y, MOST_INTERVALS);
    if (!chart->downwards)
        chart->y.most = ceil(chart->y.most / (double)step) * (double)step;
    if (!chart->downwards || step > 2)
        draw_y_tick(chart, chart->downwards ? 1 : 0);
    for (int64_t value = step; (double)value <= chart->y.most; value += step)
        draw_y_tick(chart, value);
    sl_html(chart->out,
            "<text class='label' transform='translate(-44 %d) rotate(-90)' text-anchor='middle'>%s</text>\n",
            chart->height / 2, chart->y.label);
}

void sl_chart_open(sl_chart *chart)
{
    chart->x.most = fmax(chart->x.most, 1);
    chart->y.most = fmax(chart->y.most, 1);
    sl_html(chart->out, "<div class='plot'><svg width='100%%' height='%d' role='img' aria-label='%s'>",
            chart->height, chart->description);
    draw_x_axis(chart);
    draw_y_axis(chart);
    sl_html(chart->out, "<line class='axis' x1='0' x2='100%%' y1='100%%' y2='100%%'/>\n");
}

void sl_chart_close(sl_chart *chart)
{
    sl_html(chart->out, "</svg></div>\n");
}

void sl_chart_begin_path(sl_chart *chart, const char *style)
{
    sl_html(chart->out, "<svg viewBox='0 0 100 100' preserveAspectRatio='none'><path class='%s' d='", style);
    chart->in_path = false;
}

void sl_chart_draw_to(sl_chart *chart, double x, double y)
{
    if (!isnan(y))
        sl_html(chart->out, "%c%.4g %.4g", chart->in_path ? 'L' : 'M', place(&chart->x, x),
                place_y(chart, y));
    chart->in_path = !isnan(y);
}

void sl_chart_end_path(sl_chart *chart)
{
    sl_html(chart->out, "'/></svg>\n");
}

static void open_rect(const sl_chart *chart, const char *style, double left, double right, double low,
                      double high)
{
    double x = place(&chart->x, left), top = place_y(chart, chart->downwards ? low : high);
    double bottom = place_y(chart, chart->downwards ? high : low);
    sl_html(chart->out, "<rect class='%s' x='%.4g%%' y='%.4g%%' width='%.4g%%' height='%.4g%%'", style, x,
            top, place(&chart->x, right) - x, bottom - top);
}

void sl_chart_box(const sl_chart *chart, const char *style, double left, double right, double low,
                  double high)
{
    open_rect(chart, style, left, right, low, high);
    sl_html(chart->out, "/>");
}

void sl_chart_dot(const sl_chart *chart, const char *style, double x, double y, double radius)
{
    sl_html(chart->out, "<circle class='%s' cx='%.4g%%' cy='%.4g%%' r='%g'/>", style, place(&chart->x, x),
            place_y(chart, y), radius);
}

void sl_chart_marker(const sl_chart *chart, double x, const char *label)
{
    double at = place(&chart->x, x);
    sl_html(chart->out,
            "<line class='marker' x1='%.4g%%' x2='%.4g%%' y1='-5' y2='100%%'/>"
            "<text x='%.4g%%' y='-8' text-anchor='%s'>%s</text>\n",
            at, at, at,
            at > 75   ? "end"
            : at < 25 ? "start"
                      : "middle",
            label);
}

void sl_chart_begin_note(const sl_chart *chart, double left, double right, double low, double high)
{
    open_rect(chart, "note", left, right, low, high);
    sl_html(chart->out, "><title>");
}

void sl_chart_note_line(const sl_chart *chart, sl_words line)
{
    sl_html_text(chart->out, line.text);
    sl_html(chart->out, "\n");
}

void sl_chart_end_note(const sl_chart *chart)
{
    sl_html(chart->out, "</title></rect>");
}

void sl_legend_open(sl_buffer *out)
{
    sl_html(out, "<ul class='legend'>");
}

void sl_legend_entry(sl_buffer *out, const char *style, const char *text)
{
    sl_html(out, "<li><i class='swatch %s'></i>", style);
    sl_html_text(out, text);
    sl_html(out, "</li>");
}

void sl_legend_close(sl_buffer *out)
{
    sl_html(out, "</ul>\n");
}
