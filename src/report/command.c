#include "src/cli/commands.h"
#include "src/cli/options.h"

int sl_cli_report(int argc, char **argv)
{
    (void)argc;
    return sl_cli_fail("%s is not built yet", argv[0]);
}
