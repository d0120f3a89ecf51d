#include <errno.h>
#include <getopt.h>

#include "src/tools/cli/commands.h"
#include "src/tools/cli/options.h"
#include "src/tools/shell/shell.h"

static const char usage[] =
    "Usage: scanlab shell [OPTION]... [FILE]\n"
    "The HBase shell. It runs FILE, and then standard input unless FILE calls exit.\n"
    "\n"
    "  -n            stop at the first error, with status 1; also --noninteractive\n"
    "  --record FILE save the session as a scenario, for scanlab replay --check\n" SL_SERVER_OPTIONS_HELP;

static int run_recorded(sl_shell_setup *setup, const char *path)
{
    if (sl_cli_is_same_file(setup->script, path) || sl_cli_is_same_file(stdin, path))
        return sl_cli_fail("recording to %s would overwrite the script", path);
    if (sl_cli_check_recording(path) != SL_EXIT_OK)
        return SL_EXIT_FAILURE;
    setup->recording = fopen(setup->recording_name = path, "w");
    if (!setup->recording)
        return sl_cli_fail("cannot create %s: %s", path, strerror(errno));
    int exit_status = sl_shell_run(setup);
    fclose(setup->recording);
    return exit_status;
}

static int run(sl_shell_setup *setup, const char *script, const char *recording, sl_server_options *options)
{
    if (script && strcmp(script, "-") != 0 && !(setup->script = fopen(script, "r")))
        return sl_cli_fail("cannot open %s: %s", script, strerror(errno));
    int exit_status = sl_server_options_open(options, &setup->server);
    if (exit_status == SL_EXIT_OK)
        exit_status = recording ? run_recorded(setup, recording) : sl_shell_run(setup);
    sl_server_close(setup->server);
    if (setup->script)
        fclose(setup->script);
    return exit_status;
}

int sl_cli_shell(int argc, char **argv)
{
    enum {
        RECORD = SL_FIRST_OWN_OPTION,
    };
    static const struct option known[] = {{"noninteractive", no_argument, NULL, 'n'},
                                          {"record", required_argument, NULL, RECORD},
                                          {"help", no_argument, NULL, 'h'},
                                          SL_SERVER_LONG_OPTIONS,
                                          {0}};
    sl_server_options options = SL_NO_SERVER_OPTIONS;
    sl_shell_setup setup = {0};
    const char *recording = NULL;
    bool help = false;
    int exit_status = SL_EXIT_OK;
    for (int option; exit_status == SL_EXIT_OK &&
                     (option = getopt_long(argc, argv, ":hn" SL_SERVER_SHORT_OPTIONS, known, NULL)) != -1;) {
        if (option == 'n')
            setup.stop_at_error = true;
        else if (option == RECORD)
            recording = optarg;
        else if (option == 'h')
            help = true;
        else
            exit_status = sl_server_options_take(&options, option, argv, usage);
    }
    if (exit_status == SL_EXIT_OK && help)
        fputs(usage, stdout);
    else if (exit_status == SL_EXIT_OK)
        exit_status = argc - optind <= 1 ? run(&setup, argv[optind], recording, &options)
                                         : sl_cli_misuse(usage, "shell takes one file at most");
    sl_server_options_free(&options);
    return exit_status;
}
