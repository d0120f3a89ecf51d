/* Each scan with what it cost. */
#include "src/report/chart.h"
#include "src/report/page.h"
#include "src/report/steps.h"

enum {
    MOST_SCANS = 18,
};

void sl_draw_warnings(sl_buffer *out, const sl_run *run)
{
    (void)out;
    (void)run;
}

void sl_draw_scans(sl_buffer *out, const sl_run *run)
{
    static const char *const headings[] = {"Scan",     "#Calls",       "#Rows scanned",
                                           "#Results", "#Blocks read", NULL};
    if (run->seen->scans.count == 0)
        return;
    sl_html(out, "<h3>The scans</h3>");
    sl_html_open_table(out, headings);
    for (size_t i = 0; i < run->seen->scans.count && i < MOST_SCANS; i++) {
        const sl_seen_scan *scan = &run->seen->scans.items[i];
        sl_html(out, "<tr>");
        sl_html_element(out, "td class='name'", sl_say_scan(scan).text);
        sl_html_number_cell(out, sl_say_count(scan->counts.of[SL_RPC_CALLS]));
        sl_html_number_cell(out, sl_say_count(scan->counts.of[SL_ROWS_SCANNED]));
        sl_html_number_cell(out, sl_say_count(scan->counts.of[SL_RESULTS]));
        sl_html_number_cell(out, sl_say_count(scan->counts.of[SL_BLOCK_READ_OPS_COUNT]));
        sl_html(out, "</tr>\n");
    }
    sl_html_close_table(out);
}
