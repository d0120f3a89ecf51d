#include "src/tools/import/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "src/engine/filter/java_text.h"
#include "store/base/env.h"

/* ImportTsv ignores a misspelt option. */
static void warn_of_unknown_options(const sl_settings *settings)
{
    static const char prefix[] = "importtsv.";
    static const char known[] = "columns separator timestamp skip.bad.lines log.bad.lines skip.empty.columns "
                                "dry.run bulk.output mapper.class";
    size_t size = strlen(prefix);
    for (size_t i = 0; i < settings->count; i++) {
        const char *key = settings->items[i].key;
        bool is_known = strncmp(key, prefix, size) == 0 && sl_name_is_listed(key + size, known, false);
        if (!is_known && strncasecmp(key, prefix, size) == 0)
            fprintf(stderr, "scanlab: warning: ImportTsv has no option %s, so it is ignored\n", key);
    }
}

static void read_separator(sl_import_job *job, sl_lookup *lookup)
{
    static const char key[] = "importtsv.separator";
    const char *text = sl_lookup_text(lookup, key);
    job->separator = job->csv ? 0 : '\t';
    if (!text)
        return;
    if (strlen(text) != 1)
        sl_lookup_refuse(lookup, SL_ILLEGAL_ARGUMENT, key,
                         "but must be a single byte (in bash, a tab is $'\\t')");
    else if (strchr(job->csv ? "\r\n\"" : "\r\n", *text))
        sl_lookup_refuse(lookup, SL_ILLEGAL_ARGUMENT, key, "which cannot separate fields");
    job->separator = (uint8_t)*text;
}

static void read_timestamp(sl_import_job *job, sl_lookup *lookup)
{
    static const char key[] = "importtsv.timestamp";
    sl_env env = sl_system_env();
    job->timestamp = sl_lookup_long(lookup, key, env.wall_clock_ms(env.context));
    if (job->timestamp < 0)
        sl_lookup_refuse(lookup, SL_ILLEGAL_ARGUMENT, key, "but cannot be negative");
}

static void read_output(sl_import_job *job, sl_lookup *lookup)
{
    static const char *const answers[] = {"no", "yes"};
    job->bulk_output = sl_lookup_text(lookup, "importtsv.bulk.output");
    job->any_family = sl_lookup_bool(lookup, "no.strict", false) && job->bulk_output;
    job->dry_run = sl_lookup_bool(lookup, "importtsv.dry.run", false);
    job->create |= sl_lookup_name(lookup, "create.table", &(sl_names){answers, SL_COUNT_OF(answers)},
                                  job->bulk_output != NULL);
}

static sl_status read_columns(sl_import_job *job, const char *list, sl_error *err)
{
    if ((job->header || job->no_header) && !job->csv)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT,
                       "--header and --no-header go with --csv; --skip 1 leaves out a line");
    if (list && (job->family || job->row_key))
        return sl_fail(
            err, SL_ILLEGAL_ARGUMENT,
            "--family and --row-key are for columns that a header names, not for -Dimporttsv.columns");
    if (list)
        return sl_columns_from_list(&job->columns, list, err);
    if (!job->csv || job->no_header)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT,
                       "No columns specified. Please specify with -Dimporttsv.columns=...");
    return SL_OK;
}

sl_status sl_import_job_configure(sl_import_job *job, const sl_settings *settings, sl_error *err)
{
    char *end;
    job->skipped_lines = strtoll(job->skip, &end, 10);
    if (end == job->skip || *end || job->skipped_lines < 0)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "--skip takes a number of lines, not \"%s\"", job->skip);
    warn_of_unknown_options(settings);
    sl_lookup lookup = {.layers = {settings}, .err = err};
    sl_bytes mapper = sl_bytes_trim(sl_text(sl_lookup_text(&lookup, "importtsv.mapper.class")));
    if (mapper.size > 0 &&
        !sl_field_is_name(mapper, sl_text("org.apache.hadoop.hbase.mapreduce.TsvImporterMapper")))
        sl_lookup_refuse(&lookup, SL_UNSUPPORTED, "importtsv.mapper.class",
                         "which scanlab does not implement");
    job->skip_bad_lines = sl_lookup_bool(&lookup, "importtsv.skip.bad.lines", true);
    job->log_bad_lines = sl_lookup_bool(&lookup, "importtsv.log.bad.lines", false);
    job->skip_empty_columns = sl_lookup_bool(&lookup, "importtsv.skip.empty.columns", false);
    read_separator(job, &lookup);
    read_timestamp(job, &lookup);
    read_output(job, &lookup);
    return lookup.status == SL_OK ? read_columns(job, sl_lookup_text(&lookup, "importtsv.columns"), err)
                                  : lookup.status;
}
