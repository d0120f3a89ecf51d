/* A report as text and as CSV. */
#ifndef SRC_TOOLS_REPORT_TABLES_H
#define SRC_TOOLS_REPORT_TABLES_H

#include "src/tools/report/run.h"

void sl_write_text(sl_buffer *out, const sl_runs *runs);
void sl_write_curve_csv(sl_buffer *out, const sl_runs *runs);
void sl_write_accesses_csv(sl_buffer *out, const sl_runs *runs);

#endif
