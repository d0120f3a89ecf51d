#include <getopt.h>

#include "src/tools/cli/commands.h"
#include "src/tools/cli/options.h"
#include "src/tools/cli/scenario_file.h"
#include "src/tools/report/report.h"

static const char usage[] =
    "Usage: scanlab report [OPTION]... SCENARIO\n"
    "Says what a scenario did to the block cache, and what other caches would have done. Unless a file is\n"
    "asked for, it prints text. - is standard input, or as a FILE standard output.\n"
    "\n"
    "  --html FILE      one page of charts, which needs no network\n"
    "  --curve FILE     the miss-ratio curve, as CSV\n"
    "  --accesses FILE  each look-up in the cache, as CSV that libCacheSim reads\n"
    "  --sizes LIST     the curve's cache sizes, such as 512k,2m,1g; the scenario is run twice for each\n"
    "  --get-us N       the latency model: microseconds for a get that reads no file (200)\n"
    "  --read-us N      the latency model: microseconds to read a block (5000)\n"
    "  --disks N        the latency model: disks that share the queue (1)\n"
    "  -Dkey=value      an hbase-site.xml setting, which wins over those in --conf\n"
    "  --conf FILE      settings from an hbase-site.xml\n";

enum {
    HTML = SL_FIRST_OWN_OPTION,
    CURVE,
    ACCESSES,
    SIZES,
    GET_US,
    READ_US,
    DISKS,
};

enum {
    MOST_SIZES = 64,
};

static const int64_t largest_size = INT64_C(1) << 40;

typedef struct command {
    sl_report_options report;
    sl_server_options server;
    int64_t sizes[MOST_SIZES];
    bool help;
    sl_scenario_file file;
    json_t *steps;
} command;

/* As a setting would be read. */
static int read_number(const char *option, const char *text,
                       int64_t (*read)(sl_lookup *, const char *, int64_t), int64_t *out)
{
    sl_error err;
    sl_lookup lookup = {.layers = {&(sl_settings){&(sl_setting){option, text}, 1, 1}}, .err = &err};
    *out = read(&lookup, option, -1);
    return lookup.status == SL_OK ? SL_EXIT_OK : sl_cli_misuse(usage, "%s", err.message);
}

static int read_sizes(command *self, char *list)
{
    size_t count = 0;
    for (const char *text; (text = strsep(&list, ",")); count++) {
        if (count == MOST_SIZES)
            return sl_cli_misuse(usage, "--sizes takes at most %d sizes", MOST_SIZES);
        int64_t *size = &self->sizes[count];
        if (read_number("--sizes", text, sl_lookup_size, size) != SL_EXIT_OK)
            return SL_EXIT_USAGE;
        if (*size <= (count ? size[-1] : 0) || *size > largest_size)
            return sl_cli_misuse(usage, "--sizes must rise, from 1 byte to at most 1 TiB");
    }
    self->report.sizes = self->sizes;
    self->report.size_count = count;
    return SL_EXIT_OK;
}

static int take_option(command *self, int option, char **argv)
{
    sl_report_options *report = &self->report;
    switch (option) {
    case 'h':
        self->help = true;
        return SL_EXIT_OK;
    case HTML:
        report->page = optarg;
        return SL_EXIT_OK;
    case CURVE:
        report->curve_csv = optarg;
        return SL_EXIT_OK;
    case ACCESSES:
        report->accesses_csv = optarg;
        return SL_EXIT_OK;
    case SIZES:
        return read_sizes(self, optarg);
    case GET_US:
        return read_number("--get-us", optarg, sl_lookup_long, &report->model.get_us);
    case READ_US:
        return read_number("--read-us", optarg, sl_lookup_long, &report->model.read_us);
    case DISKS:
        return read_number("--disks", optarg, sl_lookup_long, &report->model.disks);
    case SL_OPTION_DIR:
        return sl_cli_misuse(usage, "report runs a scenario many times from nothing, so it takes no --dir");
    default:
        return sl_server_options_take(&self->server, option, argv, usage);
    }
}

static int check_outputs(const command *self)
{
    const char *paths[] = {self->report.page, self->report.curve_csv, self->report.accesses_csv};
    for (size_t i = 0; i < SL_COUNT_OF(paths); i++) {
        if (paths[i] && sl_cli_is_same_file(self->file.input, paths[i]))
            return sl_cli_misuse(usage, "%s is the scenario itself", paths[i]);
        for (size_t j = 0; paths[i] && j < i; j++)
            if (paths[j] && strcmp(paths[i], paths[j]) == 0)
                return sl_cli_misuse(usage, "two outputs cannot both go to %s", paths[i]);
    }
    return SL_EXIT_OK;
}

/* Nulls stand for blank lines, so that a step's place is its line. */
static sl_status keep_step(void *context, json_t *step, sl_error *err)
{
    command *self = context;
    bool kept = true;
    while (kept && json_array_size(self->steps) + 1 < (size_t)self->file.line_number)
        kept = json_array_append_new(self->steps, json_null()) == 0;
    return kept && json_array_append(self->steps, step) == 0 ? SL_OK : sl_out_of_memory(err);
}

static int write_report(command *self)
{
    sl_report_options *report = &self->report;
    sl_server_options *server = &self->server;
    if (!sl_settings_set_all(&server->from_files, &server->arena, &server->from_arguments))
        return sl_cli_fail("out of memory");
    const char *slash = strrchr(self->file.name, '/');
    report->title = slash ? slash + 1 : self->file.name;
    report->settings = &server->from_files;
    report->text = report->page || report->curve_csv || report->accesses_csv ? NULL : "-";
    sl_error err;
    sl_status status = sl_report(self->steps, report, &err);
    if (status == SL_BAD_STEP)
        sl_error_prefix(&err, "%s", self->file.name);
    return status == SL_OK ? SL_EXIT_OK : sl_cli_fail("%s", err.message);
}

static int run(command *self, const char *path)
{
    const char *problem = sl_latency_model_problem(&self->report.model);
    if (problem)
        return sl_cli_misuse(usage, "%s", problem);
    if (sl_scenario_file_open(&self->file, path) != SL_EXIT_OK)
        return SL_EXIT_FAILURE;
    self->steps = json_array();
    int exit_status = check_outputs(self);
    if (exit_status == SL_EXIT_OK)
        exit_status = sl_scenario_file_read(&self->file, keep_step, self);
    if (exit_status == SL_EXIT_OK)
        exit_status = write_report(self);
    json_decref(self->steps);
    sl_scenario_file_close(&self->file);
    return exit_status;
}

int sl_cli_report(int argc, char **argv)
{
    static const struct option known[] = {{"html", required_argument, NULL, HTML},
                                          {"curve", required_argument, NULL, CURVE},
                                          {"accesses", required_argument, NULL, ACCESSES},
                                          {"sizes", required_argument, NULL, SIZES},
                                          {"get-us", required_argument, NULL, GET_US},
                                          {"read-us", required_argument, NULL, READ_US},
                                          {"disks", required_argument, NULL, DISKS},
                                          {"help", no_argument, NULL, 'h'},
                                          SL_SERVER_LONG_OPTIONS,
                                          {0}};
    command self = {.report = {.env = sl_system_env(), .model = SL_DEFAULT_LATENCY_MODEL},
                    .server = SL_NO_SERVER_OPTIONS};
    int exit_status = SL_EXIT_OK;
    for (int option; exit_status == SL_EXIT_OK &&
                     (option = getopt_long(argc, argv, ":h" SL_SERVER_SHORT_OPTIONS, known, NULL)) != -1;)
        exit_status = take_option(&self, option, argv);
    if (exit_status == SL_EXIT_OK && self.help)
        fputs(usage, stdout);
    else if (exit_status == SL_EXIT_OK)
        exit_status =
            optind + 1 == argc ? run(&self, argv[optind]) : sl_cli_misuse(usage, "report takes one scenario");
    sl_server_options_free(&self.server);
    return exit_status;
}
