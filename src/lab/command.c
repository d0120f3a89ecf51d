#include "src/cli/commands.h"
#include "src/cli/options.h"
#include "src/lab/lab.h"

static const char usage[] =
    "Usage: scanlab lab [NAME]\n"
    "Runs an experiment on the engine and explains it. With no name, lists the labs.\n";

static const struct {
    const char *name, *subject;
    void (*run)(sl_lab *lab);
} known_labs[] = {
    {"pollution", "full scans push a hot table's blocks out of the cache", sl_lab_pollution},
    {"partial-results", "loops that take each result for a whole row go wrong", sl_lab_partial_results},
};

static int list_labs(void)
{
    puts("Run a lab with `scanlab lab NAME`:\n");
    for (size_t i = 0; i < SL_COUNT_OF(known_labs); i++)
        printf("  %-18s%s\n", known_labs[i].name, known_labs[i].subject);
    return SL_EXIT_OK;
}

static sl_status run_on_server(void *server, const json_t *step, json_t **answer, sl_error *err)
{
    return sl_run_step(server, step, answer, err);
}

static int run_lab(void (*run)(sl_lab *))
{
    sl_error err;
    sl_server *server;
    if (sl_server_open(NULL, &server, &err) != SL_OK)
        return sl_cli_fail("%s", err.message);
    sl_lab lab = {.out = stdout, .run_step = run_on_server, .context = server};
    run(&lab);
    json_decref(lab.answer);
    sl_server_close(server);
    return sl_lab_ok(&lab) ? SL_EXIT_OK : sl_cli_fail("%s", lab.error.message);
}

int sl_cli_lab(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            fputs(usage, stdout);
            return SL_EXIT_OK;
        }
        if (argv[i][0] == '-')
            return sl_cli_misuse(usage, "unknown option %s", argv[i]);
    }
    if (argc > 2)
        return sl_cli_misuse(usage, "lab takes one name");
    if (argc < 2)
        return list_labs();
    for (size_t i = 0; i < SL_COUNT_OF(known_labs); i++)
        if (strcmp(argv[1], known_labs[i].name) == 0)
            return run_lab(known_labs[i].run);
    return sl_cli_misuse(usage, "unknown lab %s", argv[1]);
}
