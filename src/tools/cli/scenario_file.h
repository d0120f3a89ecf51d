/* A scenario's file, read a step at a time, so that a program can feed it through a pipe. */
#ifndef SRC_TOOLS_CLI_SCENARIO_FILE_H
#define SRC_TOOLS_CLI_SCENARIO_FILE_H

#include <stdio.h>

#include "src/doors/steps/step.h"

typedef struct sl_scenario_file {
    FILE *input;
    const char *name; /* for messages */
    long line_number; /* of the latest step */
} sl_scenario_file;

/* Refuses `scanlab COMMAND FILE >> FILE`. Returns an exit status. */
int sl_check_output_is_not(const char *path);

/* "-" is standard input. Returns an exit status. */
int sl_scenario_file_open(sl_scenario_file *file, const char *path);

/* Hands each step to `take`, up to the first failure, which it prints. Returns an exit status. */
int sl_scenario_file_read(sl_scenario_file *file,
                          sl_status (*take)(void *context, json_t *step, sl_error *err), void *context);

void sl_scenario_file_close(const sl_scenario_file *file);

#endif
