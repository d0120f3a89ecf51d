/* Runs `scanlab hfile` inside the test's process. */
#ifndef TESTS_STORE_HFILE_COMMAND_H
#define TESTS_STORE_HFILE_COMMAND_H

#include "tests/store/hfile/files.h"

/* `out` and `err` are C strings. */
typedef struct outcome {
    int status;
    sl_buffer out, err;
} outcome;

/* `arguments` follow "hfile" and end with NULL. */
outcome run_hfile_command(const workspace *work, const char *const *arguments);

/* The same, with a standard output that refuses every write. */
outcome run_hfile_command_unheard(const workspace *work, const char *const *arguments);

void outcome_free(outcome *result);

#endif
