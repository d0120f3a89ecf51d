/* What the commands share: exit statuses, messages, and the options that describe a server. */
#ifndef SRC_TOOLS_CLI_OPTIONS_H
#define SRC_TOOLS_CLI_OPTIONS_H

#include <stdio.h>

#include "src/observe/observers.h"

enum {
    SL_EXIT_OK,
    SL_EXIT_FAILURE,
    SL_EXIT_USAGE,
};

/* Prints "scanlab: ..." on standard error, and returns SL_EXIT_FAILURE. */
int sl_cli_fail(const char *format, ...) SL_PRINTF(1, 2);

/* The same, followed by the usage; returns SL_EXIT_USAGE. */
int sl_cli_misuse(const char *usage, const char *format, ...) SL_PRINTF(2, 3);

/* Flushes standard output, and turns a failure to write it into the command's. */
int sl_cli_finish(int exit_status);

/* `--record script.rb`, with the recording's name forgotten, must not destroy the script. Returns an exit
 * status. */
int sl_cli_check_recording(const char *path);

/* Whether writing to `path` would overwrite `open_file`, which may be NULL. */
bool sl_cli_is_same_file(FILE *open_file, const char *path);

/* For getopt_long(): -Dkey=value, --conf FILE and --dir DIR. */
enum {
    SL_OPTION_CONF = 1000,
    SL_OPTION_DIR,
    SL_FIRST_OWN_OPTION,
};

#define SL_SERVER_SHORT_OPTIONS "D:"
#define SL_SERVER_LONG_OPTIONS                         \
    {"conf", required_argument, NULL, SL_OPTION_CONF}, \
    {                                                  \
        "dir", required_argument, NULL, SL_OPTION_DIR  \
    }
#define SL_SERVER_OPTIONS_HELP                                                     \
    "  -Dkey=value   an hbase-site.xml setting, which wins over those in --conf\n" \
    "  --conf FILE   settings from an hbase-site.xml\n"                            \
    "  --dir DIR     keep the tables in this directory, and open what is there\n"

/* Start with SL_NO_SERVER_OPTIONS, and free them at the end. */
typedef struct sl_server_options {
    sl_arena arena;
    sl_settings from_files, final, from_arguments;
    const char *directory;
} sl_server_options;

#define SL_NO_SERVER_OPTIONS ((sl_server_options){.arena = {.memory = &sl_system_allocator}})

/* Takes what getopt_long() has returned and the command does not know itself. Returns an exit status. */
int sl_server_options_take(sl_server_options *options, int option, char **argv, const char *usage);

/* Returns an exit status. */
int sl_server_options_open(sl_server_options *options, sl_server **out);

void sl_server_options_free(sl_server_options *options);

#endif
