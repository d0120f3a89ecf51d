/* Signs that a file is not what the options say it is. None of them changes what is imported. */
#ifndef SRC_TOOLS_IMPORT_HINTS_H
#define SRC_TOOLS_IMPORT_HINTS_H

#include "src/tools/import/job.h"
#include "src/tools/import/report.h"

/* Starts zeroed for each file. */
typedef struct sl_hints {
    unsigned given; /* a bit for each kind, which is given once */
    int64_t records;
} sl_hints;

void sl_hints_consider(sl_hints *hints, const sl_import_job *job, const sl_import_columns *columns,
                       const sl_import_record *record, sl_import_report *report);

#endif
