/* Reads one file's records, and hands its rows to the loader. */
#ifndef SRC_TOOLS_IMPORT_FILE_H
#define SRC_TOOLS_IMPORT_FILE_H

#include "src/tools/import/loader.h"

/* "-" is standard input. A failure's message names the file. */
sl_status sl_import_file(sl_loader *loader, const char *path, sl_error *err);

#endif
