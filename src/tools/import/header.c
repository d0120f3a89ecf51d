#include "src/tools/import/header.h"

enum {
    COLUMNS_COMPARED = 256, /* each with every other */
};

/* Spreadsheets pad a title to the table's width. */
static bool is_title(const sl_import_record *record)
{
    for (size_t i = 1; i < record->fields.count; i++)
        if (sl_bytes_trim(record->fields.items[i]).size > 0)
            return false;
    return true;
}

typedef struct resemblance {
    size_t cells;           /* among the listed columns */
    size_t in_place, moved; /* the columns that the record names */
} resemblance;

static resemblance compare(const sl_import_columns *columns, const sl_import_record *record)
{
    resemblance found = {0};
    const sl_bytes *fields = record->fields.items;
    for (size_t c = 0; c < columns->list.count && c < COLUMNS_COMPARED; c++) {
        const sl_import_column *column = &columns->list.items[c];
        bool in_place = c < record->fields.count && sl_field_names_column(fields[c], column), moved = false;
        for (size_t f = 0; !in_place && f < record->fields.count && f < COLUMNS_COMPARED; f++)
            moved |= sl_field_names_column(fields[f], column);
        found.cells += column->role == SL_COLUMN_CELL;
        found.in_place += in_place;
        found.moved += moved;
    }
    return found;
}

static sl_status classify_by_columns(const sl_import_job *job, const sl_import_record *record,
                                     sl_import_report *report, sl_top_record *out, sl_error *err)
{
    resemblance found = compare(&job->columns, record);
    if (found.moved > 0)
        return sl_fail(
            err, SL_IO,
            "this names the columns in another order than importtsv.columns: reorder those, or use "
            "--no-header, with --skip N to leave it out");
    if (job->header)
        return SL_OK;
    if (found.in_place >= found.cells) {
        sl_report_line(report, record->line, "taken as the header; --no-header imports it");
    } else if (found.in_place == 0) {
        sl_report_line(report, record->line, "taken as the first row; --header leaves it out");
        *out = SL_TOP_ROW;
    } else {
        return sl_fail(err, SL_IO, "this names only some of the columns: say --header or --no-header");
    }
    return SL_OK;
}

sl_status sl_classify_top_record(const sl_import_job *job, const sl_import_record *record,
                                 sl_import_report *report, sl_top_record *out, sl_error *err)
{
    bool needs_header = job->header || job->columns.list.count == 0;
    *out = SL_TOP_ROW;
    if (job->no_header)
        return SL_OK;
    if (record->has_stray_quote)
        return needs_header ? sl_fail(err, SL_IO, "the header has a stray quote") : SL_OK;
    if (is_title(record)) {
        sl_report_line(report, record->line, "taken as a title, and left out%s",
                       needs_header ? "" : "; --no-header imports it");
        *out = SL_TOP_TITLE;
        return SL_OK;
    }
    *out = SL_TOP_HEADER;
    return job->columns.list.count > 0 ? classify_by_columns(job, record, report, out, err) : SL_OK;
}
