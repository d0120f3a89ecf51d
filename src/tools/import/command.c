#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "src/tools/cli/commands.h"
#include "src/tools/cli/options.h"
#include "src/tools/import/bulk_output.h"
#include "src/tools/import/file.h"
#include "src/tools/import/inputs.h"

static const char usage[] =
    "Usage: scanlab import-tsv --dir DIR -Dimporttsv.columns=LIST [OPTION]... TABLE FILE\n"
    "Imports a file, a directory's files or - (standard input), as HBase's ImportTsv does.\n"
    "LIST says what each field is, such as HBASE_ROW_KEY,info:name,HBASE_TS_KEY.\n"
    "\n"
    "  --create        create the table if it does not exist\n"
    "  --skip N        leave out the first N lines of each file\n"
    "  --csv           read what spreadsheets save; without LIST, the header names the columns\n"
    "  --family NAME   the family for a header's plain names\n"
    "  --row-key NAME  the header's name for the row key; otherwise the first column\n"
    "  --header, --no-header               with --csv and LIST: whether the file has a header\n"
    "  -Dimporttsv.separator=C             one byte; otherwise a tab, or with --csv as found\n"
    "  -Dimporttsv.timestamp=MS            for every cell; otherwise now\n"
    "  -Dimporttsv.skip.bad.lines=false    stop at the first bad line\n"
    "  -Dimporttsv.log.bad.lines=true      print the bad lines themselves\n"
    "  -Dimporttsv.skip.empty.columns=true store nothing for an empty field\n"
    "  -Dimporttsv.dry.run=true            read and report, but write nothing\n"
    "  -Dimporttsv.bulk.output=DIR         write HFiles there, and nothing to the table\n"
    "\n" SL_SERVER_OPTIONS_HELP;

/* The rows before a failure are written too, so that what the table holds does not depend on the batches. */
static sl_status load_files(sl_loader *loader, const sl_import_inputs *inputs, sl_error *err)
{
    sl_status status = SL_OK;
    for (size_t i = 0; i < inputs->files.count && status == SL_OK; i++) {
        status = sl_import_file(loader, inputs->files.items[i].path, err);
        loader->report->finished_size += inputs->files.items[i].size;
    }
    sl_status written = sl_loader_write(loader, status == SL_OK ? err : NULL);
    if (status == SL_OK)
        status = written;
    if (status == SL_OK && loader->staging)
        status = sl_bulk_output_save(loader->staging, loader->job->table, loader->job->bulk_output, err);
    sl_report_clear_bar(loader->report);
    return status;
}

static void print_summary(const sl_loader *loader)
{
    const sl_import_job *job = loader->job;
    printf("%s %" PRId64 " row%s (%" PRId64 " cell%s) into %s\n", job->dry_run ? "Would import" : "Imported",
           loader->rows, loader->rows == 1 ? "" : "s", loader->cells, loader->cells == 1 ? "" : "s",
           job->bulk_output ? job->bulk_output : job->table);
    printf("Bad Lines=%" PRId64 "\n", loader->bad_lines);
}

static int load(const sl_import_job *job, sl_server *server, const sl_import_inputs *inputs)
{
    sl_import_report report = {.total_size = inputs->size, .on_terminal = isatty(STDERR_FILENO)};
    sl_loader loader = {.job = job, .server = server, .report = &report};
    sl_error err;
    sl_status status = job->columns.list.count > 0 ? sl_loader_prepare(&loader, &job->columns, &err) : SL_OK;
    if (status == SL_OK)
        status = load_files(&loader, inputs, &err);
    if (status == SL_OK || (loader.rows > 0 && !job->bulk_output))
        print_summary(&loader);
    sl_loader_free(&loader);
    return status == SL_OK ? SL_EXIT_OK : sl_cli_fail("%s", err.message);
}

static int run(void *context, sl_arguments *arguments)
{
    sl_import_job *job = context;
    if (arguments->count != 2)
        return sl_cli_misuse(usage, "import-tsv takes a table and a file");
    job->table = arguments->operands[0];
    sl_error err;
    if (sl_settings_expand(&arguments->settings, &arguments->arena, &err) != SL_OK)
        return sl_cli_fail("%s", err.message);
    if (sl_import_job_configure(job, &arguments->settings, &err) != SL_OK)
        return sl_cli_misuse(usage, "%s", err.message);
    if (!arguments->directory)
        return sl_cli_misuse(usage, "import-tsv needs --dir, the directory that keeps the table");
    if (job->bulk_output && access(job->bulk_output, F_OK) == 0)
        return sl_cli_fail("the output directory %s already exists", job->bulk_output);
    sl_import_inputs inputs;
    sl_server *server = NULL;
    int exit_status = sl_import_inputs_find(&inputs, arguments->operands[1], &err) == SL_OK
                          ? sl_cli_open_server(arguments, &server)
                          : sl_cli_fail("%s", err.message);
    if (exit_status == SL_EXIT_OK)
        exit_status = load(job, server, &inputs);
    sl_server_close(server);
    sl_import_inputs_free(&inputs);
    return exit_status;
}

int sl_cli_import_tsv(int argc, char **argv)
{
    sl_import_job job = {.skip = "0"};
    const sl_option known[] = {{"create", .flag = &job.create},
                               {"skip", .value = &job.skip},
                               {"csv", .flag = &job.csv},
                               {"family", .value = &job.family},
                               {"row-key", .value = &job.row_key},
                               {"header", .flag = &job.header, .opposite = &job.no_header},
                               {"no-header", .flag = &job.no_header, .opposite = &job.header},
                               {0}};
    int exit_status =
        sl_cli_run(&(sl_command){usage, known, run, &job, .has_server_options = true}, argc, argv);
    sl_columns_free(&job.columns);
    return exit_status;
}
