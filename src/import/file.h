/* One file's way from lines to the loader. */
#ifndef SRC_IMPORT_FILE_H
#define SRC_IMPORT_FILE_H

#include "src/import/loader.h"

/* "-" is standard input. A failure's message names the file. */
sl_status sl_import_file(sl_loader *loader, const char *path, sl_error *err);

#endif
