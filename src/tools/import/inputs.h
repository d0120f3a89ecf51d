/* The files that an import's argument stands for. */
#ifndef SRC_TOOLS_IMPORT_INPUTS_H
#define SRC_TOOLS_IMPORT_INPUTS_H

#include "store/base/arena.h"
#include "store/base/error.h"
#include "store/base/vector.h"

typedef struct sl_import_input {
    const char *path;
    int64_t size; /* 0 for a pipe */
} sl_import_input;

typedef struct sl_import_inputs {
    SL_VECTOR(sl_import_input) files;
    int64_t size;
    sl_arena paths;
} sl_import_inputs;

/* A file, "-", or a directory's files in the order of their names. Free them also after a failure. */
sl_status sl_import_inputs_find(sl_import_inputs *inputs, const char *path, sl_error *err);
void sl_import_inputs_free(sl_import_inputs *inputs);

#endif
