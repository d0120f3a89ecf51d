#include <stdio.h>

#include "src/tools/cli/commands.h"
#include "src/tools/cli/options.h"
#include "store/base/guest.h"

static const char usage[] =
    "Usage: scanlab COMMAND [ARGUMENT]...\n"
    "A miniature HBase region server, with HBase 2.6.4's results and counters.\n"
    "\n"
    "  lab [NAME]             list the labs, or run one\n"
    "  shell [FILE]           the HBase shell\n"
    "  serve                  listen for HBase's own clients\n"
    "  report FILE            draw what a scenario did to the cache\n"
    "  simulate FILE          run traffic over time on tables of any size\n"
    "  replay FILE            run a scenario, and print or check its answers\n"
    "  shrink FILE            make a failing scenario as small as it can be\n"
    "  print junit|shell FILE print a scenario for HBase's minicluster or its shell\n"
    "  confirm FILE           run a scenario on a real cluster, and show what differs\n"
    "  import-tsv TABLE FILE  import tab- or comma-separated rows into a directory\n"
    "  hfile dump|info FILE   print an HFile's cells, or describe it\n"
    "  --version              print the version\n"
    "  --help                 print this; each command has its own --help\n";

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"lab", sl_cli_lab},       {"replay", sl_cli_replay},     {"import-tsv", sl_cli_import_tsv},
    {"shell", sl_cli_shell},   {"hfile", sl_cli_hfile},       {"serve", sl_cli_serve},
    {"report", sl_cli_report}, {"simulate", sl_cli_simulate}, {"shrink", sl_cli_shrink},
    {"print", sl_cli_print},   {"confirm", sl_cli_confirm},
};

static int run(int argc, char **argv)
{
    if (argc < 2)
        return sl_cli_misuse(usage, "no command given");
    for (size_t i = 0; i < SL_COUNT_OF(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    if (strcmp(argv[1], "--version") == 0)
        printf("scanlab %s\n", sl_version());
    else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0)
        fputs(usage, stdout);
    else
        return sl_cli_misuse(usage, "unknown command %s", argv[1]);
    return SL_EXIT_OK;
}

int main(int argc, char **argv)
{
    sl_reserve_standard_streams();
    return sl_cli_finish(run(argc, argv));
}
