#include "src/tools/import/report.h"

#include <inttypes.h>
#include <stdio.h>

void sl_report_clear_bar(sl_import_report *report)
{
    if (report->bar_shown)
        fputs("\r\033[K", stderr);
    report->bar_shown = false;
}

void sl_report_line(sl_import_report *report, int64_t line, const char *format, ...)
{
    sl_error remark;
    va_list arguments;
    va_start(arguments, format);
    sl_error_set_from(&remark, SL_OK, format, arguments);
    va_end(arguments);
    sl_report_clear_bar(report);
    fprintf(stderr, "scanlab: %s: line %" PRId64 ": %s\n", report->file, line, remark.message);
}

void sl_report_progress(sl_import_report *report, int64_t position, int64_t rows)
{
    static const char full[] = "########################################";
    const int width = sizeof full - 1;
    if (!report->on_terminal)
        return;
    int64_t done = report->finished_size + position;
    fputc('\r', stderr);
    if (report->total_size > 0) {
        int percent = done < report->total_size ? (int)(100 * done / report->total_size) : 100;
        fprintf(stderr, "[%-*.*s] %3d%%  ", width, width * percent / 100, full, percent);
    }
    fprintf(stderr, "%" PRId64 " rows", rows);
    report->bar_shown = true;
}
