/* What the commands share: exit statuses, messages, and the reading of their arguments. */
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

/* Reads a port's number, or else complains. Returns an exit status. */
int sl_cli_read_port(const char *usage, const char *text, int *port);

/* Appends what is left of the file. It stops a little after `text` has passed `most` bytes. */
sl_status sl_cli_read_rest(FILE *file, const char *name, size_t most, sl_buffer *text, sl_error *err);

/* Whether writing to `path` would overwrite `open_file`, which may be NULL. */
bool sl_cli_is_same_file(FILE *open_file, const char *path);

#define SL_SERVER_OPTIONS_HELP                                                     \
    "  -Dkey=value   an hbase-site.xml setting, which wins over those in --conf\n" \
    "  --conf FILE   settings from an hbase-site.xml\n"                            \
    "  --dir DIR     keep the tables in this directory, and open what is there\n"

enum {
    SL_MOST_OPTIONS = 16,
};

/* An option takes a `value`, or else sets a `flag`. */
typedef struct sl_option {
    const char *name;
    const char **value;
    bool *flag;
    bool *opposite; /* a flag that it clears, or NULL */
    char letter;    /* a flag's short form, or 0 */
} sl_option;

typedef struct sl_arguments {
    char **operands;
    int count;
    sl_settings settings;  /* from --conf and -D */
    const char *directory; /* from --dir, or NULL */
    sl_arena arena;        /* holds the settings */
} sl_arguments;

typedef struct sl_command {
    const char *usage;
    const sl_option *options; /* at most SL_MOST_OPTIONS, and then a zeroed one */
    int (*run)(void *context, sl_arguments *arguments);
    void *context;
    bool has_server_options; /* those of SL_SERVER_OPTIONS_HELP */
} sl_command;

/* Reads the options, then answers --help or runs the command. Returns an exit status. */
int sl_cli_run(const sl_command *command, int argc, char **argv);

/* Returns an exit status. */
int sl_cli_open_server(const sl_arguments *arguments, sl_server **out);

#endif
