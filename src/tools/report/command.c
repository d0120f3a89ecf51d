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
    "  -Dkey=value      an hbase-site.xml setting, which wins over those in --conf\n"
    "  --conf FILE      settings from an hbase-site.xml\n";

enum {
    MOST_SIZES = 64,
};

static const int64_t largest_size = INT64_C(1) << 40;

typedef struct command {
    sl_report_options report;
    const char *size_list; /* as it was typed, or NULL */
    int64_t sizes[MOST_SIZES];
    sl_scenario_file file;
    json_t *steps;
} command;

/* As a setting would be read. False if it has complained. */
static bool read_size(const char *text, int64_t *out)
{
    sl_error err;
    sl_lookup lookup = {.layers = {&(sl_settings){&(sl_setting){"--sizes", text}, 1, 1}}, .err = &err};
    *out = sl_lookup_size(&lookup, "--sizes", -1);
    if (lookup.status != SL_OK)
        sl_cli_misuse(usage, "%s", err.message);
    return lookup.status == SL_OK;
}

static int read_sizes(command *self)
{
    size_t count = 0;
    char *list = (char *)self->size_list;
    for (const char *text; (text = strsep(&list, ",")); count++) {
        if (count == MOST_SIZES)
            return sl_cli_misuse(usage, "--sizes takes at most %d sizes", MOST_SIZES);
        int64_t *size = &self->sizes[count];
        if (!read_size(text, size))
            return SL_EXIT_USAGE;
        if (*size <= (count ? size[-1] : 0) || *size > largest_size)
            return sl_cli_misuse(usage, "--sizes must rise, from 1 byte to at most 1 TiB");
    }
    self->report.sizes = self->sizes;
    self->report.size_count = count;
    return SL_EXIT_OK;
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
    return kept && json_array_append(self->steps, step) == 0 ? sl_spell_plainly(step, err)
                                                             : sl_out_of_memory(err);
}

static int write_report(command *self)
{
    sl_report_options *report = &self->report;
    const char *slash = strrchr(self->file.name, '/');
    report->title = slash ? slash + 1 : self->file.name;
    report->text = report->page || report->curve_csv || report->accesses_csv ? NULL : "-";
    sl_error err;
    sl_status status = sl_report(self->steps, report, &err);
    if (status == SL_BAD_STEP)
        sl_error_prefix(&err, "%s", self->file.name);
    return status == SL_OK ? SL_EXIT_OK : sl_cli_fail("%s", err.message);
}

static int run(void *context, sl_arguments *arguments)
{
    command *self = context;
    if (read_sizes(self) != SL_EXIT_OK)
        return SL_EXIT_USAGE;
    if (arguments->directory)
        return sl_cli_misuse(usage, "report runs a scenario many times from nothing, so it takes no --dir");
    if (arguments->count != 1)
        return sl_cli_misuse(usage, "report takes one scenario");
    if (sl_scenario_file_open(&self->file, arguments->operands[0]) != SL_EXIT_OK)
        return SL_EXIT_FAILURE;
    self->report.settings = &arguments->settings;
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
    command self = {.report = {.env = sl_system_env()}};
    const sl_option known[] = {{"html", .value = &self.report.page},
                               {"curve", .value = &self.report.curve_csv},
                               {"accesses", .value = &self.report.accesses_csv},
                               {"sizes", .value = &self.size_list},
                               {0}};
    return sl_cli_run(&(sl_command){usage, known, run, &self, .has_server_options = true}, argc, argv);
}
