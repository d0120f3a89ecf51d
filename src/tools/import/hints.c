#include "src/tools/import/hints.h"

#include <unistr.h>

#include "src/engine/filter/java_text.h"

enum {
    RECORDS_NEAR_THE_TOP = 20,
};

typedef struct sighting {
    const sl_import_job *job;
    const sl_import_columns *columns;
    const sl_import_record *record;
    sl_import_report *report;
    bool near_the_top;
} sighting;

static bool warn(const sighting *seen, const char *text)
{
    sl_report_line(seen->report, seen->record->line, "warning: %s", text);
    return true;
}

static bool hint_at_quotes(const sighting *seen)
{
    for (size_t i = 0; !seen->job->csv && i < seen->record->fields.count; i++)
        if (sl_bytes_start_with(seen->record->fields.items[i], sl_text("\"")))
            return warn(seen, "this looks quoted, but ImportTsv stores quotes as they are: --csv reads them");
    return false;
}

static bool hint_at_header(const sighting *seen)
{
    if (!seen->near_the_top || seen->job->no_header)
        return false;
    size_t named = 0;
    for (size_t i = 0; i < seen->record->fields.count && i < seen->columns->list.count; i++)
        named += sl_field_names_column(seen->record->fields.items[i], &seen->columns->list.items[i]);
    return named > 0 && 2 * named >= seen->columns->list.count &&
           warn(seen,
                "this looks like a header, but is read as a row: --skip N leaves out the first N lines");
}

static bool hint_at_spaces(const sighting *seen)
{
    const sl_import_record *record = seen->record;
    size_t spaced = 0;
    for (size_t i = 1; seen->near_the_top && i < record->fields.count; i++)
        spaced += sl_bytes_start_with(record->fields.items[i], sl_text(" "));
    return spaced > 0 && spaced == record->fields.count - 1 &&
           warn(seen, "a space follows each separator, and is stored as part of the value");
}

static bool hint_at_encoding(const sighting *seen)
{
    sl_bytes text = seen->record->text;
    return !sl_is_ascii(text) && u8_check(text.data, text.size) &&
           warn(seen, "this is not UTF-8, and its bytes are stored as they are: iconv converts text");
}

static bool hint_at_totals(const sighting *seen)
{
    sl_bytes first = seen->record->fields.count > 0 ? seen->record->fields.items[0] : (sl_bytes){0};
    return (sl_field_is_name(first, sl_text("total")) || sl_field_is_name(first, sl_text("grand total"))) &&
           warn(seen, "this looks like a row of totals, but is imported like any other");
}

static bool hint_at_ttl(const sighting *seen)
{
    size_t at = seen->columns->key_at[SL_COLUMN_TTL];
    if (seen->job->csv || at >= seen->record->fields.count)
        return false;
    sl_bytes ttl = seen->record->fields.items[at];
    return ttl.size > 0 && ttl.data[0] >= '0' && ttl.data[0] <= '9' &&
           warn(seen, "ImportTsv reads HBASE_CELL_TTL as 8 binary bytes, not as digits: --csv reads digits");
}

void sl_hints_consider(sl_hints *hints, const sl_import_job *job, const sl_import_columns *columns,
                       const sl_import_record *record, sl_import_report *report)
{
    static bool (*const kinds[])(const sighting *) = {hint_at_quotes,   hint_at_header, hint_at_spaces,
                                                      hint_at_encoding, hint_at_totals, hint_at_ttl};
    const sighting seen = {job, columns, record, report, hints->records++ < RECORDS_NEAR_THE_TOP};
    for (size_t i = 0; i < SL_COUNT_OF(kinds); i++)
        if (!(hints->given & 1U << i) && kinds[i](&seen))
            hints->given |= 1U << i;
}
