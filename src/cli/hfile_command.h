/* `scanlab hfile`: prints an HFile's cells or a summary of it. */
#ifndef SRC_CLI_HFILE_COMMAND_H
#define SRC_CLI_HFILE_COMMAND_H

/* argv[0] is "hfile". Returns the exit status: 0, 1 for a failure or 2 for wrong usage. */
int sl_cli_hfile(int argc, char **argv);

#endif
