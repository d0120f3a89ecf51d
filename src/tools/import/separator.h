/* What separates a file's fields, as far as its first records show. */
#ifndef SRC_TOOLS_IMPORT_SEPARATOR_H
#define SRC_TOOLS_IMPORT_SEPARATOR_H

#include "src/tools/import/job.h"
#include "src/tools/import/lines.h"
#include "src/tools/import/report.h"

typedef struct sl_separator {
    uint8_t byte;
    bool spaced; /* a space follows each, as in "a, b", and is no part of a value */
} sl_separator;

/* Looks ahead from the current line. Finds the separator if the job leaves it open, and otherwise objects to
 * one that looks wrong. */
sl_status sl_choose_separator(const sl_import_job *job, const sl_lines *lines, sl_import_report *report,
                              sl_separator *out, sl_error *err);

#endif
