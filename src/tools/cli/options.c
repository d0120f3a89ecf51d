#include "src/tools/cli/options.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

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

int sl_server_options_take(sl_server_options *options, int option, char **argv, const char *usage)
{
    sl_error err;
    switch (option) {
    case 'D':
        if (sl_settings_assign(&options->from_arguments, &options->arena, optarg, &err) != SL_OK)
            return sl_cli_misuse(usage, "%s", err.message);
        return SL_EXIT_OK;
    case SL_OPTION_CONF:
        if (sl_settings_load_xml(&options->from_files, &options->final, &options->arena, optarg, &err) !=
            SL_OK)
            return sl_cli_fail("%s", err.message);
        return SL_EXIT_OK;
    case SL_OPTION_DIR:
        options->directory = optarg;
        return *optarg ? SL_EXIT_OK : sl_cli_misuse(usage, "the directory's name is empty");
    case ':':
        return sl_cli_misuse(usage, "%s needs a value", argv[optind - 1]);
    default:
        if (optopt > 0 && optopt < SL_OPTION_CONF)
            return sl_cli_misuse(usage, "unknown option -%c", optopt);
        return sl_cli_misuse(usage, "unknown option %s", argv[optind - 1]);
    }
}

int sl_server_options_open(sl_server_options *options, sl_server **out)
{
    *out = NULL;
    if (!sl_settings_set_all(&options->from_files, &options->arena, &options->from_arguments))
        return sl_cli_fail("out of memory");
    sl_env env = sl_system_env();
    sl_error err;
    if (sl_server_open_with(&env, options->directory, &options->from_files, out, &err) != SL_OK)
        return sl_cli_fail("%s", err.message);
    return SL_EXIT_OK;
}

void sl_server_options_free(sl_server_options *options)
{
    sl_vector_free(options->arena.memory, &options->from_files);
    sl_vector_free(options->arena.memory, &options->from_arguments);
    sl_vector_free(options->arena.memory, &options->final);
    sl_arena_free(&options->arena);
}

bool sl_cli_is_same_file(FILE *open_file, const char *path)
{
    struct stat a, b;
    return open_file && fstat(fileno(open_file), &a) == 0 && stat(path, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}
