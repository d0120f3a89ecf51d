/* What an import says on standard error while it runs: remarks on lines, and on a terminal a progress bar. */
#ifndef SRC_TOOLS_IMPORT_REPORT_H
#define SRC_TOOLS_IMPORT_REPORT_H

#include "store/base/error.h"

typedef struct sl_import_report {
    const char *file;
    int64_t total_size;    /* 0 if unknown */
    int64_t finished_size; /* of the earlier files */
    bool on_terminal, bar_shown;
} sl_import_report;

void sl_report_line(sl_import_report *report, int64_t line, const char *format, ...) SL_PRINTF(3, 4);

/* `position` is within the current file. */
void sl_report_progress(sl_import_report *report, int64_t position, int64_t rows);
void sl_report_clear_bar(sl_import_report *report);

#endif
