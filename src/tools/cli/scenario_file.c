#include "src/tools/cli/scenario_file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/tools/cli/options.h"

int sl_check_output_is_not(const char *path)
{
    struct stat input, output;
    if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(path, &input)) != 0 ||
        fstat(STDOUT_FILENO, &output) != 0 || !S_ISREG(input.st_mode) || input.st_dev != output.st_dev ||
        input.st_ino != output.st_ino)
        return SL_EXIT_OK;
    return sl_cli_fail("the output goes to %s itself%s: send it to another file",
                       strcmp(path, "-") == 0 ? "the input" : path,
                       input.st_size == 0 ? ", which the shell emptied before scanlab started" : "");
}

int sl_scenario_file_open(sl_scenario_file *file, const char *path)
{
    if (sl_check_output_is_not(path) != SL_EXIT_OK)
        return SL_EXIT_FAILURE;
    bool standard = strcmp(path, "-") == 0;
    *file = (sl_scenario_file){.input = standard ? stdin : fopen(path, "r"),
                               .name = standard ? "standard input" : path};
    return file->input ? SL_EXIT_OK : sl_cli_fail("cannot open %s: %s", path, strerror(errno));
}

/* False at the end. It stops reading a line that is too long to be a step. */
static bool read_line(sl_scenario_file *file, sl_buffer *line)
{
    sl_buffer_clear(line);
    int byte = 0;
    while (line->size <= SL_MAX_STEP_SIZE && (byte = getc_unlocked(file->input)) != EOF && byte != '\n')
        if (sl_buffer_reserve(line, 1))
            line->data[line->size++] = (uint8_t)byte;
        else
            break;
    file->line_number++;
    return byte != EOF || line->size > 0;
}

/* A blank line leaves *step alone. */
static sl_status parse_line(const sl_scenario_file *file, sl_bytes line, json_t **step, sl_error *err)
{
    if (file->line_number == 1 && sl_bytes_start_with(line, sl_text("\x1F\x8B")))
        return sl_fail(err, SL_BAD_STEP, "the file is compressed: pipe it through zcat");
    if (file->line_number == 1 &&
        (sl_bytes_start_with(line, sl_text("\xFF\xFE")) || sl_bytes_start_with(line, sl_text("\xFE\xFF"))))
        return sl_fail(err, SL_BAD_STEP, "the file is UTF-16: save it as UTF-8");
    line = sl_step_line(line);
    return line.size == 0 ? SL_OK : sl_parse_step(line, step, err);
}

int sl_scenario_file_read(sl_scenario_file *file,
                          sl_status (*take)(void *context, json_t *step, sl_error *err), void *context)
{
    sl_error err;
    sl_buffer line = {.memory = &sl_system_allocator};
    sl_status status = SL_OK;
    while (status == SL_OK && read_line(file, &line)) {
        json_t *step = NULL;
        status = line.failed ? sl_out_of_memory(&err) : parse_line(file, sl_buffer_bytes(&line), &step, &err);
        if (step)
            status = take(context, step, &err);
        json_decref(step);
    }
    sl_buffer_free(&line);
    if (ferror(file->input))
        return sl_cli_fail("cannot read %s: %s", file->name, strerror(errno));
    if (status != SL_OK)
        return sl_cli_fail("%s: line %ld: %s", file->name, file->line_number, err.message);
    return SL_EXIT_OK;
}

void sl_scenario_file_close(const sl_scenario_file *file)
{
    if (file->input != stdin)
        fclose(file->input);
}
