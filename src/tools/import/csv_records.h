/* Records as spreadsheets save them. */
#ifndef SRC_TOOLS_IMPORT_CSV_RECORDS_H
#define SRC_TOOLS_IMPORT_CSV_RECORDS_H

#include "src/tools/import/lines.h"
#include "src/tools/import/record.h"
#include "src/tools/import/separator.h"
#include "store/base/arena.h"

typedef struct sl_csv_reader {
    sl_separator separator;
    sl_arena fields;
    sl_buffer text, value; /* of the record, and of its latest quoted field */
    sl_import_record *record;
    bool in_quotes, out_of_memory;
} sl_csv_reader;

void sl_csv_open(sl_csv_reader *reader, sl_separator separator);

/* Accepts a zeroed reader. */
void sl_csv_close(sl_csv_reader *reader);

/* The record that starts at the current line, taking further lines while a quote is open. */
sl_status sl_csv_read(sl_csv_reader *reader, sl_lines *lines, sl_import_record *record, sl_error *err);

#endif
