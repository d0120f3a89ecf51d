/* The top of a spreadsheet's file: what is a title, what the header, and where the rows begin. */
#ifndef SRC_TOOLS_IMPORT_HEADER_H
#define SRC_TOOLS_IMPORT_HEADER_H

#include "src/tools/import/job.h"
#include "src/tools/import/report.h"

typedef enum sl_top_record {
    SL_TOP_TITLE,
    SL_TOP_HEADER,
    SL_TOP_ROW,
} sl_top_record;

/* For each record that is not empty, until one is no title. It reports a guess, and fails if unsure. */
sl_status sl_classify_top_record(const sl_import_job *job, const sl_import_record *record,
                                 sl_import_report *report, sl_top_record *out, sl_error *err);

#endif
