/* What an import has been asked to do. */
#ifndef SRC_TOOLS_IMPORT_JOB_H
#define SRC_TOOLS_IMPORT_JOB_H

#include "src/engine/schema/settings.h"
#include "src/tools/import/columns.h"

typedef struct sl_import_job {
    /* From the command line. The names may be NULL. */
    const char *table, *family, *row_key, *skip;
    bool csv, create, header, no_header;

    /* From `skip` and from ImportTsv's settings. */
    int64_t skipped_lines;
    sl_import_columns columns; /* empty if each file's header names them */
    uint8_t separator;         /* 0 if each file is to show it */
    int64_t timestamp;
    bool skip_bad_lines, log_bad_lines, skip_empty_columns, dry_run;
    const char *bulk_output; /* or NULL */
    bool any_family;         /* may go to the bulk output */
} sl_import_job;

/* Fills in the second half. `settings` outlive the job. A failure is wrong usage. */
sl_status sl_import_job_configure(sl_import_job *job, const sl_settings *settings, sl_error *err);

#endif
