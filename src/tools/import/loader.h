/* Turns records into puts by ImportTsv's rules, and writes them in batches. */
#ifndef SRC_TOOLS_IMPORT_LOADER_H
#define SRC_TOOLS_IMPORT_LOADER_H

#include "src/scanlab.h"
#include "src/tools/import/job.h"
#include "src/tools/import/report.h"

enum {
    SL_ROWS_PER_IMPORT_BATCH = 16384,
};

/* Start one with its first three fields. */
typedef struct sl_loader {
    const sl_import_job *job;
    sl_server *server;
    sl_import_report *report;

    sl_schema *schema;  /* the table's, once it has been prepared */
    sl_server *staging; /* takes the puts instead, for a bulk output */
    sl_mutation *batch[SL_ROWS_PER_IMPORT_BATCH];
    int64_t max_cell_size; /* the client's */
    size_t batch_count, batch_size, batch_cells;
    int64_t rows, cells; /* written so far */
    int64_t bad_lines;
} sl_loader;

/* Finds or creates the table, and sees that it has these columns' families. */
sl_status sl_loader_prepare(sl_loader *loader, const sl_import_columns *columns, sl_error *err);

/* A bad line is reported and counted, and is a failure only if the job says so. */
sl_status sl_loader_add(sl_loader *loader, const sl_import_columns *columns, const sl_import_record *record,
                        sl_error *err);

/* Writes the puts that are still waiting. */
sl_status sl_loader_write(sl_loader *loader, sl_error *err);

void sl_loader_free(sl_loader *loader);

#endif
