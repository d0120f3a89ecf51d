#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "src/tools/cli/commands.h"
#include "src/tools/cli/options.h"
#include "src/tools/output/save.h"
#include "src/tools/simulate/jmx.h"
#include "src/tools/simulate/output.h"

static const char usage[] =
    "Usage: scanlab simulate WORKLOAD.yaml [OPTION]...\n"
    "       scanlab simulate --from-jmx DUMP [LATER-DUMP]\n"
    "Runs traffic over time on tables of any size, and says what it does to the cache and to latency.\n"
    "Block counts are exact; times are simulated. - is standard input, or as a FILE standard output.\n"
    "\n"
    "  --json        print one JSON object in place of the text\n"
    "  --remedies    run it again under each of ten remedies, and rank them\n"
    "  --html FILE   also draw it, as one self-contained page\n"
    "  --steps FILE  also write its calls as a scenario, for replay and for real HBase\n"
    "  --from-jmx    print a first workload, made from a region server's /jmx page\n"
    "\n"
    "A workload:\n"
    "  duration: 10m\n"
    "  server: {disks: {count: 4, seek: 8ms, bandwidth: 150MB/s}}\n"
    "  tables:\n"
    "    - {name: users, rows: 40000, row_bytes: 1000}\n"
    "    - {name: events, copies: 3, rows: 5000000, row_bytes: 1000}\n"
    "  traffic:\n"
    "    - {name: app, get: users, rate: 200/s, keys: zipfian}\n"
    "    - {name: export, scan: events, from: 5m, rate: 50000/s, caching: 1000}\n";

#define SAME_PLACE "two outputs cannot go to the same place"

enum {
    BAR_WIDTH = 40,
};

typedef struct command {
    sl_progress_bar bar; /* first */
    pthread_mutex_t bar_lock;
    double done;
    int shown;

    bool json, remedies, from_jmx;
    const char *html, *steps;
} command;

static void advance(sl_progress_bar *bar, double share)
{
    command *self = (command *)bar;
    pthread_mutex_lock(&self->bar_lock);
    self->done += share / (self->remedies ? 1 + SL_REMEDY_COUNT : 1);
    int percent = (int)(100 * self->done);
    if (percent != self->shown) {
        char cells[BAR_WIDTH + 1] = {0};
        for (int i = 0; i < BAR_WIDTH; i++)
            cells[i] = i * 100 < percent * BAR_WIDTH ? '#' : '.';
        fprintf(stderr, "\rSimulating [%s] %3d%%", cells, percent);
        self->shown = percent;
    }
    pthread_mutex_unlock(&self->bar_lock);
}

static bool is_standard(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

static const char *name_of(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

/* Reads a little more than `most` bytes, if there are that many. Returns an exit status. */
static int read_file(const command *self, const char *path, size_t most, sl_buffer *text)
{
    FILE *file = is_standard(path) ? stdin : fopen(path, "rb");
    if (!file)
        return sl_cli_fail("cannot open %s: %s", path, strerror(errno));
    sl_error err;
    int exit_status = sl_cli_read_rest(file, name_of(path), most, text, &err) == SL_OK
                          ? SL_EXIT_OK
                          : sl_cli_fail("%s", err.message);
    const char *outputs[] = {self->html, self->steps};
    for (size_t i = 0; i < SL_COUNT_OF(outputs) && exit_status == SL_EXIT_OK; i++)
        if (outputs[i] && sl_cli_is_same_file(file, outputs[i]))
            exit_status = sl_cli_misuse(usage, "%s is the workload itself", outputs[i]);
    if (file != stdin)
        fclose(file);
    return exit_status;
}

/* Each returns an exit status. A path may be NULL, and then so is the file. */

static int open_output(const char *path, const char *mode, FILE **out)
{
    *out = !path ? NULL : is_standard(path) ? stdout : fopen(path, mode);
    return path && !*out ? sl_cli_fail("cannot write %s: %s", path, strerror(errno)) : SL_EXIT_OK;
}

static int close_output(const char *path, FILE *file, int exit_status)
{
    if (!file || file == stdout)
        return exit_status;
    bool failed = ferror(file);
    if ((fclose(file) != 0 || failed) && exit_status == SL_EXIT_OK)
        return sl_cli_fail("cannot write %s: %s", path, strerror(errno));
    return exit_status;
}

/* Frees the text. */
static int write_output(const char *path, sl_buffer *text)
{
    sl_error err;
    sl_status status = sl_save_output(text, path, &err);
    sl_buffer_free(text);
    return status == SL_OK ? SL_EXIT_OK : sl_cli_fail("%s", err.message);
}

static int run_study(command *self, sl_study *study, const char *name)
{
    const char *problem = self->steps ? sl_steps_problem(&study->workload) : NULL;
    if (problem)
        return sl_cli_fail("%s: --steps: %s", name, problem);
    if (self->remedies && (problem = sl_remedies_problem(&study->workload)))
        return sl_cli_fail("%s: --remedies: %s", name, problem);
    /* A page that cannot be written is better known of before the run, but an old one is spared until after.
     */
    FILE *page, *steps;
    if (open_output(self->html, "a", &page) != SL_EXIT_OK)
        return SL_EXIT_FAILURE;
    bool shared = self->steps && sl_cli_is_same_file(page, self->steps);
    int exit_status = close_output(self->html, page, shared ? sl_cli_misuse(usage, SAME_PLACE) : SL_EXIT_OK);
    if (exit_status != SL_EXIT_OK)
        return exit_status;
    if ((self->steps && sl_cli_check_recording(self->steps) != SL_EXIT_OK) ||
        open_output(self->steps, "w", &steps) != SL_EXIT_OK)
        return SL_EXIT_FAILURE;
    sl_progress_bar *bar = isatty(STDERR_FILENO) && steps != stdout ? &self->bar : NULL;
    if (bar)
        advance(bar, 0);
    sl_error err;
    sl_status status = sl_study_run(study, steps, bar, &err);
    if (status == SL_OK && self->remedies)
        status = sl_study_remedies(study, bar, &err);
    if (bar)
        fprintf(stderr, "\r%*s\r", BAR_WIDTH + 20, "");
    return close_output(self->steps, steps,
                        status == SL_OK ? SL_EXIT_OK : sl_cli_fail("%s: %s", name, err.message));
}

static int show_study(const command *self, const sl_study *study, const char *name)
{
    sl_buffer text = {.memory = &sl_system_allocator};
    int exit_status = SL_EXIT_OK;
    if (!is_standard(self->html) && !is_standard(self->steps)) {
        (self->json ? sl_write_study_json : sl_write_study_text)(&text, study);
        exit_status = write_output("-", &text);
    }
    if (!self->html || exit_status != SL_EXIT_OK)
        return exit_status;
    sl_write_study_page(&text, study, strrchr(name, '/') ? strrchr(name, '/') + 1 : name);
    return write_output(self->html, &text);
}

static int simulate(command *self, const char *path)
{
    sl_buffer text = {.memory = &sl_system_allocator};
    sl_study study = {0};
    sl_error err;
    int exit_status = read_file(self, path, SL_MAX_WORKLOAD_SIZE, &text);
    if (exit_status == SL_EXIT_OK &&
        sl_workload_parse(&study.workload, sl_buffer_bytes(&text), &err) != SL_OK)
        exit_status = sl_cli_fail("%s: %s", name_of(path), err.message);
    if (exit_status == SL_EXIT_OK)
        exit_status = run_study(self, &study, name_of(path));
    if (exit_status == SL_EXIT_OK)
        exit_status = show_study(self, &study, name_of(path));
    sl_study_free(&study);
    sl_buffer_free(&text);
    return exit_status;
}

static int draft_from_jmx(const command *self, const sl_arguments *arguments)
{
    sl_buffer text = {.memory = &sl_system_allocator};
    json_t *dumps[2] = {NULL};
    sl_error err;
    int exit_status = SL_EXIT_OK;
    for (int i = 0; i < arguments->count && exit_status == SL_EXIT_OK; i++) {
        exit_status = read_file(self, arguments->operands[i], SL_MAX_JMX_SIZE, &text);
        if (exit_status == SL_EXIT_OK && sl_jmx_parse(sl_buffer_bytes(&text), &dumps[i], &err) != SL_OK)
            exit_status = sl_cli_fail("%s: %s", name_of(arguments->operands[i]), err.message);
        sl_buffer_free(&text);
    }
    if (exit_status == SL_EXIT_OK)
        exit_status = sl_jmx_draft(dumps[0], dumps[1], &text, &err) == SL_OK ? write_output("-", &text)
                                                                             : sl_cli_fail("%s", err.message);
    sl_buffer_free(&text);
    json_decref(dumps[0]);
    json_decref(dumps[1]);
    return exit_status;
}

static int run(void *context, sl_arguments *arguments)
{
    command *self = context;
    if (self->from_jmx && (self->json || self->remedies || self->html || self->steps))
        return sl_cli_misuse(usage, "--from-jmx only prints a workload; save it, and simulate that");
    if (self->from_jmx)
        return arguments->count == 1 || arguments->count == 2
                   ? draft_from_jmx(self, arguments)
                   : sl_cli_misuse(usage, "--from-jmx takes one dump, or two of one server");
    if (self->json + is_standard(self->html) + is_standard(self->steps) > 1)
        return sl_cli_misuse(usage, SAME_PLACE);
    return arguments->count == 1 ? simulate(self, arguments->operands[0])
                                 : sl_cli_misuse(usage, "simulate takes one workload");
}

int sl_cli_simulate(int argc, char **argv)
{
    command self = {.bar = {advance}, .bar_lock = PTHREAD_MUTEX_INITIALIZER, .shown = -1};
    const sl_option known[] = {{"json", .flag = &self.json},         {"remedies", .flag = &self.remedies},
                               {"html", .value = &self.html},        {"steps", .value = &self.steps},
                               {"from-jmx", .flag = &self.from_jmx}, {0}};
    return sl_cli_run(&(sl_command){usage, known, run, &self, .has_server_options = false}, argc, argv);
}
