#include "src/tools/import/file.h"

#include <inttypes.h>

#include "src/tools/import/csv_records.h"
#include "src/tools/import/header.h"
#include "src/tools/import/hints.h"
#include "src/tools/import/separator.h"

enum {
    BYTES_BETWEEN_BARS = 1024 * 1024,
};

typedef struct reading {
    sl_loader *loader;
    const sl_import_job *job;
    sl_lines lines;
    sl_separator separator; /* zeroed until the first line has been seen */
    sl_csv_reader csv;
    sl_import_record record;
    sl_import_columns from_header;
    const sl_import_columns *columns;
    bool at_top;            /* of a spreadsheet, above its rows */
    int64_t doubtful_title; /* the line of one that would be a good row too, until a header follows it */
    sl_hints hints;
    int64_t next_bar;
} reading;

static sl_status split_line(sl_import_record *record, uint8_t separator, sl_error *err)
{
    const uint8_t *at = record->text.data, *end = at + record->text.size;
    while (record->fields.count <= SL_MAX_COLUMNS) {
        const uint8_t *stop = memchr(at, separator, (size_t)(end - at));
        if (!sl_vector_push(&sl_system_allocator, &record->fields,
                            (sl_bytes){at, (size_t)((stop ? stop : end) - at)}))
            return sl_out_of_memory(err);
        if (!stop)
            break;
        at = stop + 1;
    }
    return SL_OK;
}

/* Excel's way to state the separator is a first line such as "sep=;", which is then no record. */
static sl_status take_separator(reading *self, bool *is_record, sl_error *err)
{
    sl_bytes line = self->lines.text, prefix = sl_text("sep=");
    sl_status status = SL_OK;
    *is_record = !self->job->csv || line.size != prefix.size + 1 || !sl_bytes_start_with(line, prefix) ||
                 !line.data[prefix.size];
    if (*is_record)
        status = sl_choose_separator(self->job, &self->lines, self->loader->report, &self->separator, err);
    else
        self->separator.byte = line.data[prefix.size];
    sl_csv_open(&self->csv, self->separator);
    return status;
}

/* Spreadsheets save the empty cells around a table too. False if the record has nothing else. */
static bool trim_empty_cells(reading *self)
{
    sl_import_record *record = &self->record;
    size_t filled = record->fields.count, width = self->columns->list.count;
    if (record->has_stray_quote || filled > SL_MAX_COLUMNS)
        return true;
    while (filled > 0 && sl_bytes_trim(record->fields.items[filled - 1]).size == 0)
        filled--;
    if (record->fields.count > width)
        record->fields.count = filled > width ? filled : width;
    return filled > 0;
}

static sl_status take_columns_from_header(reading *self, sl_error *err)
{
    sl_status status =
        sl_columns_from_header(&self->from_header, &self->record, self->job->family, self->job->row_key, err);
    self->columns = &self->from_header;
    if (status != SL_OK)
        return status;
    /* A header cannot be told from a first row, so say how the line was read. */
    sl_bytes key = self->record.fields.items[self->columns->key_at[SL_COLUMN_ROW_KEY]];
    sl_report_line(self->loader->report, self->record.line,
                   "taken as the header: %zu columns, with the row key in \"%s\"", self->columns->list.count,
                   sl_show(key).text);
    return sl_loader_prepare(self->loader, self->columns, err);
}

static sl_status check_title(const reading *self, sl_error *err)
{
    if (self->doubtful_title == 0)
        return SL_OK;
    return sl_fail(err, SL_IO,
                   "line %" PRId64 " has only its first cell filled, and no header follows it: "
                   "--skip N leaves out a title, and --no-header imports a row",
                   self->doubtful_title);
}

static sl_status read_top(reading *self, bool *is_row, sl_error *err)
{
    sl_top_record kind;
    sl_status status = sl_classify_top_record(self->job, &self->record, self->loader->report, &kind, err);
    if (status == SL_OK && kind == SL_TOP_HEADER && self->columns->list.count == 0)
        status = take_columns_from_header(self, err);
    if (status != SL_OK)
        sl_error_prefix(err, "line %" PRId64, self->record.line);
    self->at_top = kind == SL_TOP_TITLE;
    *is_row = kind == SL_TOP_ROW;
    if (kind == SL_TOP_HEADER)
        self->doubtful_title = 0;
    else if (kind == SL_TOP_TITLE && self->record.fields.count > 1 && self->doubtful_title == 0)
        self->doubtful_title = self->record.line;
    return status == SL_OK && *is_row ? check_title(self, err) : status;
}

static sl_status read_spreadsheet_record(reading *self, bool *is_row, sl_error *err)
{
    sl_status status = sl_csv_read(&self->csv, &self->lines, &self->record, err);
    *is_row = status == SL_OK && trim_empty_cells(self);
    return *is_row && self->at_top ? read_top(self, is_row, err) : status;
}

static sl_status take_line(reading *self, sl_error *err)
{
    sl_import_record *record = &self->record;
    record->line = self->lines.number;
    record->offset = self->lines.offset;
    record->text = self->lines.text;
    record->fields.count = 0;
    bool is_row = true;
    sl_status status = self->separator.byte ? SL_OK : take_separator(self, &is_row, err);
    if (status == SL_OK && is_row)
        status = self->job->csv ? read_spreadsheet_record(self, &is_row, err)
                                : split_line(record, self->separator.byte, err);
    if (status != SL_OK || !is_row)
        return status;
    sl_hints_consider(&self->hints, self->job, self->columns, record, self->loader->report);
    return sl_loader_add(self->loader, self->columns, record, err);
}

static sl_status read_all(reading *self, sl_error *err)
{
    sl_status status = SL_OK;
    while (status == SL_OK && (status = sl_lines_next(&self->lines, err)) == SL_OK) {
        if (self->lines.offset >= self->next_bar) {
            sl_report_progress(self->loader->report, gzoffset(self->lines.file), self->loader->rows);
            self->next_bar = self->lines.offset + BYTES_BETWEEN_BARS;
        }
        if (self->lines.number > self->job->skipped_lines)
            status = take_line(self, err);
    }
    return status == SL_END ? SL_OK : status;
}

sl_status sl_import_file(sl_loader *loader, const char *path, sl_error *err)
{
    const sl_import_job *job = loader->job;
    reading self = {.loader = loader, .job = job, .columns = &job->columns, .at_top = true};
    loader->report->file = strcmp(path, "-") == 0 ? "standard input" : path;
    sl_status status = sl_lines_open(&self.lines, path, err);
    if (status == SL_OK)
        status = read_all(&self, err);
    if (status == SL_OK && self.columns->list.count == 0)
        status = sl_fail(err, SL_IO, "it has no header that names two or more columns");
    if (status == SL_OK)
        status = check_title(&self, err);
    if (status != SL_OK)
        sl_error_prefix(err, "%s", loader->report->file);
    sl_lines_close(&self.lines);
    sl_csv_close(&self.csv);
    sl_columns_free(&self.from_header);
    sl_vector_free(&sl_system_allocator, &self.record.fields);
    return status;
}
