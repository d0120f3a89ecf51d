#include "src/tools/cli/options.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* What getopt_long() returns for options that have no letter. */
enum {
    CONF = 1000,
    DIRECTORY,
    FIRST_OWN_OPTION,
};

typedef struct parser {
    const sl_command *command;
    sl_arguments arguments;
    sl_settings final, defined; /* the keys that --conf makes final, and what -D says */
    bool help;
} parser;

static void complain(const char *format, va_list arguments)
{
    fflush(stdout);
    fputs("scanlab: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

int sl_cli_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    return SL_EXIT_FAILURE;
}

int sl_cli_misuse(const char *usage, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    fputs(usage, stderr);
    return SL_EXIT_USAGE;
}

int sl_cli_finish(int exit_status)
{
    int cause = fflush(stdout) != 0 ? errno : EIO; /* an earlier failure's errno is gone */
    if (ferror(stdout) && exit_status == SL_EXIT_OK)
        return sl_cli_fail("cannot write the output: %s", strerror(cause));
    return exit_status;
}

int sl_cli_check_recording(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    if (!file)
        return SL_EXIT_OK;
    int first = getc(file);
    fclose(file);
    return first == EOF || first == '{'
               ? SL_EXIT_OK
               : sl_cli_fail("%s is not a recording, and would be overwritten", path);
}

static int take_option(parser *self, int code, char **argv)
{
    const char *usage = self->command->usage;
    sl_arguments *arguments = &self->arguments;
    sl_error err;
    switch (code) {
    case 'h':
        self->help = true;
        return SL_EXIT_OK;
    case 'D':
        if (sl_settings_assign(&self->defined, &arguments->arena, optarg, &err) != SL_OK)
            return sl_cli_misuse(usage, "%s", err.message);
        return SL_EXIT_OK;
    case CONF:
        if (sl_settings_load_xml(&arguments->settings, &self->final, &arguments->arena, optarg, &err) !=
            SL_OK)
            return sl_cli_fail("%s", err.message);
        return SL_EXIT_OK;
    case DIRECTORY:
        arguments->directory = optarg;
        return *optarg ? SL_EXIT_OK : sl_cli_misuse(usage, "the directory's name is empty");
    case ':':
        return sl_cli_misuse(usage, "%s needs a value", argv[optind - 1]);
    case '?':
        if (optopt > 0 && optopt < CONF)
            return sl_cli_misuse(usage, "unknown option -%c", optopt);
        return sl_cli_misuse(usage, "unknown option %s", argv[optind - 1]);
    }
    const sl_option *option = self->command->options;
    while (code != option->letter && code != FIRST_OWN_OPTION + (option - self->command->options))
        option++;
    if (option->value)
        *option->value = optarg;
    else
        *option->flag = true;
    if (option->opposite)
        *option->opposite = false;
    return SL_EXIT_OK;
}

static int take_options(parser *self, int argc, char **argv)
{
    const sl_command *command = self->command;
    struct option known[3 + SL_MOST_OPTIONS + 1] = {{"help", no_argument, NULL, 'h'},
                                                    {"conf", required_argument, NULL, CONF},
                                                    {"dir", required_argument, NULL, DIRECTORY}};
    struct option *next = known + (command->has_server_options ? 3 : 1);
    char letters[sizeof ":hD:" + SL_MOST_OPTIONS] = {0};
    char *next_letter = stpcpy(letters, command->has_server_options ? ":hD:" : ":h");
    for (int i = 0; i < SL_MOST_OPTIONS && command->options[i].name; i++) {
        const sl_option *option = &command->options[i];
        *next++ = (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                                  FIRST_OWN_OPTION + i};
        if (option->letter)
            *next_letter++ = option->letter;
    }
    *next = (struct option){0};
    int exit_status = SL_EXIT_OK;
    for (int code; exit_status == SL_EXIT_OK && (code = getopt_long(argc, argv, letters, known, NULL)) != -1;)
        exit_status = take_option(self, code, argv);
    return exit_status;
}

int sl_cli_run(const sl_command *command, int argc, char **argv)
{
    parser self = {.command = command, .arguments.arena.memory = &sl_system_allocator};
    sl_arguments *arguments = &self.arguments;
    int exit_status = take_options(&self, argc, argv);
    arguments->operands = argv + optind;
    arguments->count = argc - optind;
    if (exit_status == SL_EXIT_OK && self.help)
        fputs(command->usage, stdout);
    else if (exit_status == SL_EXIT_OK)
        exit_status = sl_settings_set_all(&arguments->settings, &arguments->arena, &self.defined)
                          ? command->run(command->context, arguments)
                          : sl_cli_fail("out of memory");
    sl_vector_free(&sl_system_allocator, &arguments->settings);
    sl_vector_free(&sl_system_allocator, &self.final);
    sl_vector_free(&sl_system_allocator, &self.defined);
    sl_arena_free(&arguments->arena);
    return exit_status;
}

int sl_cli_open_server(const sl_arguments *arguments, sl_server **out)
{
    sl_env env = sl_system_env();
    sl_error err;
    if (sl_server_open_with(&env, arguments->directory, &arguments->settings, out, &err) != SL_OK)
        return sl_cli_fail("%s", err.message);
    return SL_EXIT_OK;
}

int sl_cli_read_port(const char *usage, const char *text, int *port)
{
    char *rest;
    long number = strtol(text, &rest, 10);
    if (rest == text || *rest || number < 0 || number > UINT16_MAX)
        return sl_cli_misuse(usage, "a port is a number from 0 to 65535, not \"%s\"", text);
    *port = (int)number;
    return SL_EXIT_OK;
}

sl_status sl_cli_read_rest(FILE *file, const char *name, size_t most, sl_buffer *text, sl_error *err)
{
    while (text->size <= most && !feof(file) && !ferror(file) && sl_buffer_reserve(text, BUFSIZ))
        text->size += fread(text->data + text->size, 1, BUFSIZ, file);
    return ferror(file) ? sl_fail_system(err, errno, "cannot read", name) : sl_buffer_status(text, err);
}

bool sl_cli_is_same_file(FILE *open_file, const char *path)
{
    struct stat a, b;
    return open_file && fstat(fileno(open_file), &a) == 0 && stat(path, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}
