#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/tools/cli/commands.h"
#include "src/tools/cli/interruption.h"
#include "src/tools/cli/scenario_file.h"
#include "src/tools/shrink/search.h"

static const char usage[] =
    "Usage: scanlab shrink [OPTION]... FILE\n"
    "Prints the smallest scenario that it can find which fails in the same way. FILE is only read.\n"
    "\n"
    "  --while COMMAND  keep what makes COMMAND FILE exit with 0, in place of a wrong answer\n"
    "  -Dkey=value      an hbase-site.xml setting, which wins over those in --conf\n"
    "  --conf FILE      settings from an hbase-site.xml\n";

typedef struct shrinking {
    sl_search search;
    sl_scenario_file file;
    const char *command;
    sl_buffer script, folder, candidate; /* C strings */
    int exit_status;                     /* of the command's latest run */
    bool quiet, broken;
} shrinking;

static sl_status add_line(void *context, json_t *step, sl_error *err)
{
    shrinking *self = context;
    if (sl_field(step, "expect") && !json_is_object(sl_field(step, "expect")))
        return sl_fail(err, SL_BAD_STEP, "expect must be an object");
    sl_scenario *scenario = &self->search.scenario;
    sl_insert_line(scenario, scenario->lines.count, json_incref(step), self->file.line_number);
    return sl_spell_plainly(step, err);
}

static bool give_up(shrinking *self, const char *what, const char *name)
{
    sl_cli_fail("%s %s: %s", what, name, strerror(errno));
    self->broken = self->search.stopped = true;
    return false;
}

/* The file's name is the shell's $1, and never part of its script. */
static bool ask_command(void *context, const sl_scenario *scenario)
{
    shrinking *self = context;
    const char *path = (const char *)self->candidate.data;
    FILE *file = fopen(path, "w");
    bool written = file && sl_print_scenario(scenario, file);
    if (!file || fclose(file) != 0 || !written)
        return give_up(self, "cannot write", path);
    pid_t child = fork();
    if (child < 0)
        return give_up(self, "cannot run", self->command);
    if (child == 0) {
        setpgid(0, 0);
        int nothing = open("/dev/null", O_RDWR);
        for (int fd = 0; fd <= (self->quiet ? STDERR_FILENO : STDOUT_FILENO); fd++)
            dup2(nothing, fd);
        execl("/bin/sh", "sh", "-c", (const char *)self->script.data, "sh", path, (char *)NULL);
        _exit(127);
    }
    setpgid(child, child);
    int status = 0;
    do {
        if (sl_cli_is_interrupted())
            kill(-child, SIGKILL);
    } while (waitpid(child, &status, 0) < 0 && errno == EINTR);
    self->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return self->exit_status == 0;
}

static int prepare_command(shrinking *self)
{
    const char *temporary = getenv("TMPDIR");
    sl_bytes command = sl_bytes_trim(sl_text(self->command));
    sl_buffer_printf(&self->script, "%.*s \"$1\"", (int)command.size, (const char *)command.data);
    sl_buffer_printf(&self->folder, "%s/scanlab-shrink-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    if (self->script.failed || self->folder.failed || !mkdtemp((char *)self->folder.data))
        return sl_cli_fail("cannot make a temporary directory: %s", strerror(errno));
    sl_buffer_printf(&self->candidate, "%s/scenario.jsonl", (const char *)self->folder.data);
    self->search.judge = ask_command;
    self->search.context = self;
    return self->candidate.failed ? sl_cli_fail("out of memory") : SL_EXIT_OK;
}

/* By the user or the machine, which run() tells. */
static bool was_stopped(const shrinking *self)
{
    return self->broken || self->search.scenario.broken || sl_cli_is_interrupted();
}

/* Makes sure that there is a failure to keep. */
static int find_failure(shrinking *self)
{
    sl_search *search = &self->search;
    sl_scenario *scenario = &search->scenario;
    const char *name = self->file.name;
    if (scenario->lines.count == 0)
        return sl_cli_fail("%s has no steps", name);
    if (!sl_run_scenario(scenario, "")) {
        if (was_stopped(self))
            return SL_EXIT_FAILURE;
        return sl_cli_fail("%s: line %ld: %s", name, scenario->bad_line, scenario->error.message);
    }
    sl_link_lines(scenario);
    if (self->command && prepare_command(self) != SL_EXIT_OK)
        return SL_EXIT_FAILURE;
    const char *why_not = self->command ? NULL : sl_find_failure(&search->failure, scenario);
    if (why_not)
        return was_stopped(self) ? SL_EXIT_FAILURE
                                 : sl_cli_fail("%s %s, so there is nothing to shrink", name, why_not);
    if (sl_still_fails(search))
        return SL_EXIT_OK;
    if (was_stopped(self))
        return SL_EXIT_FAILURE;
    if (self->command)
        return sl_cli_fail("the command exits with %d, not 0, for %s itself, so there is nothing to shrink",
                           self->exit_status, name);
    return sl_cli_fail("%s does not fail in the same way twice: does its clock run?", name);
}

static void explain(const shrinking *self, size_t steps_before)
{
    const sl_search *search = &self->search;
    const sl_failure *failure = &search->failure;
    fprintf(stderr, "%zu of %zu steps are left", search->scenario.lines.count, steps_before);
    if (!self->command)
        fprintf(stderr, "; the last was line %ld", sl_last_line(&search->scenario)->number);
    fputs(json_array_size(search->events) > 0 ? "\nOf all that shaking did, this was enough:\n" : "\n",
          stderr);
    for (size_t i = 0; i < json_array_size(search->events); i++)
        fprintf(stderr, "  %s\n", strstr(sl_string_of(json_array_get(search->events, i)), ": ") + 2);
    if (failure->by_reply)
        fputs("The client got the same results, but in a shorter reply. Only code that looks at replies can "
              "tell.\n",
              stderr);
    if (failure->suspects > 1)
        fprintf(stderr,
                "Shaking changed the results of %ld scans. This is the last, and another may be the one that "
                "broke the test.\n",
                failure->suspects);
    if (failure->of_a_client)
        fputs("The last step expects what the test got without shaking.\n", stderr);
    if (failure->kind == SL_OFF_BY_AS_MUCH || failure->looseness == SL_LOOSEST)
        fputs("To get this far, the expectation was moved with the answer. It shows how they differ, and "
              "perhaps not why.\n",
              stderr);
    if (search->stopped)
        fputs("The search reached its limit. Shrink the result to go on.\n", stderr);
}

static int shrink(shrinking *self)
{
    sl_search *search = &self->search;
    sl_scenario *scenario = &search->scenario;
    size_t before = scenario->lines.count;
    if (find_failure(self) != SL_EXIT_OK)
        return SL_EXIT_FAILURE;
    self->quiet = true;
    sl_shrink(search);
    if (was_stopped(self))
        return SL_EXIT_FAILURE;
    if (!sl_still_fails(search))
        return was_stopped(self)
                   ? SL_EXIT_FAILURE
                   : sl_cli_fail("%s does not fail in the same way on every run", self->file.name);
    if (!self->command)
        sl_restore_expectations(&search->failure, scenario);
    if (!sl_print_scenario(scenario, stdout))
        return sl_cli_fail("cannot write the output: %s", strerror(errno));
    explain(self, before);
    return SL_EXIT_OK;
}

static void release(shrinking *self)
{
    sl_scenario *scenario = &self->search.scenario;
    sl_free_lines(&scenario->lines);
    json_decref(scenario->shaking);
    json_decref(self->search.events);
    json_decref(self->search.failure.expected);
    json_decref(self->search.failure.got);
    json_decref(self->search.failure.disputed);
    if (self->candidate.size > 0) {
        unlink((const char *)self->candidate.data);
        rmdir((const char *)self->folder.data);
    }
    sl_buffer_free(&self->script);
    sl_buffer_free(&self->folder);
    sl_buffer_free(&self->candidate);
}

static int run(void *context, sl_arguments *arguments)
{
    shrinking *self = context;
    if (arguments->count != 1)
        return sl_cli_misuse(usage, "shrink takes one file");
    if (arguments->directory)
        return sl_cli_misuse(usage, "shrink takes no --dir, since every trial would change it");
    if (self->command && sl_bytes_trim(sl_text(self->command)).size == 0)
        return sl_cli_misuse(usage, "the command is empty");
    if (sl_scenario_file_open(&self->file, arguments->operands[0]) != SL_EXIT_OK)
        return SL_EXIT_FAILURE;
    json_set_alloc_funcs(sl_allocate_or_end, free);
    self->search.scenario.arguments = arguments;
    int exit_status = sl_scenario_file_read(&self->file, add_line, self);
    sl_scenario_file_close(&self->file);
    sl_cli_note_interruptions();
    if (exit_status == SL_EXIT_OK)
        exit_status = shrink(self);
    if (exit_status != SL_EXIT_OK && sl_cli_is_interrupted())
        sl_cli_fail("interrupted; %s is unchanged", self->file.name);
    else if (self->search.scenario.broken)
        sl_cli_fail("%s", self->search.scenario.error.message);
    release(self);
    return exit_status;
}

int sl_cli_shrink(int argc, char **argv)
{
    sl_buffer empty = {.memory = &sl_system_allocator};
    shrinking self = {.script = empty, .folder = empty, .candidate = empty};
    const sl_option known[] = {{"while", .value = &self.command}, {0}};
    return sl_cli_run(&(sl_command){usage, known, run, &self, .has_server_options = true}, argc, argv);
}
