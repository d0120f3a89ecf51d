/* The program's commands. Each takes its own name as argv[0], and returns the exit status. */
#ifndef SRC_TOOLS_CLI_COMMANDS_H
#define SRC_TOOLS_CLI_COMMANDS_H

int sl_cli_replay(int argc, char **argv);
int sl_cli_shrink(int argc, char **argv);
int sl_cli_print(int argc, char **argv);
int sl_cli_confirm(int argc, char **argv);
int sl_cli_shell(int argc, char **argv);
int sl_cli_hfile(int argc, char **argv);
int sl_cli_import_tsv(int argc, char **argv);
int sl_cli_serve(int argc, char **argv);
int sl_cli_report(int argc, char **argv);
int sl_cli_simulate(int argc, char **argv);
int sl_cli_lab(int argc, char **argv);

#endif
