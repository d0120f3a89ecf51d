#include "src/tools/import/csv_records.h"

#include <inttypes.h>

enum {
    FIELD_GROWTH = 256 * 1024,
};

/* libcsv would trim values. */
static int is_never_space(unsigned char byte)
{
    (void)byte;
    return 0;
}

static void start_parser(sl_csv_reader *reader)
{
    csv_init(&reader->parser, CSV_STRICT | CSV_REPALL_NL);
    csv_set_delim(&reader->parser, reader->separator.byte);
    if (!reader->separator.spaced)
        csv_set_space_func(&reader->parser, is_never_space);
    csv_set_blk_size(&reader->parser, FIELD_GROWTH);
}

void sl_csv_open(sl_csv_reader *reader, sl_separator separator)
{
    const sl_allocator *memory = &sl_system_allocator;
    *reader =
        (sl_csv_reader){.separator = separator, .fields = {.memory = memory}, .text = {.memory = memory}};
    start_parser(reader);
}

void sl_csv_close(sl_csv_reader *reader)
{
    csv_free(&reader->parser);
    sl_arena_free(&reader->fields);
    sl_buffer_free(&reader->text);
}

static void take_field(void *data, size_t size, void *context)
{
    sl_csv_reader *reader = context;
    sl_bytes field = {data, size};
    if (reader->record->fields.count <= SL_MAX_COLUMNS)
        reader->out_of_memory |= !sl_arena_keep(&reader->fields, &field) ||
                                 !sl_vector_push(&sl_system_allocator, &reader->record->fields, field);
}

static void end_record(int byte, void *context)
{
    (void)byte;
    ((sl_csv_reader *)context)->ended = true;
}

/* A quote within an unquoted value, as in 5" disk, is itself. libcsv's lenient mode also accepts ambiguous
 * quotes, so it is turned on for that one byte only. */
static void parse(sl_csv_reader *reader, sl_bytes text)
{
    struct csv_parser *parser = &reader->parser;
    for (size_t at = 0;; at++) {
        at += csv_parse(parser, text.data + at, text.size - at, take_field, end_record, reader);
        if (csv_error(parser) != CSV_EPARSE || parser->quoted ||
            sl_bytes_trim((sl_bytes){parser->entry_buf, parser->entry_pos}).size == 0)
            return;
        parser->status = CSV_SUCCESS;
        csv_set_opts(parser, CSV_REPALL_NL);
        csv_parse(parser, text.data + at, 1, take_field, end_record, reader);
        csv_set_opts(parser, CSV_STRICT | CSV_REPALL_NL);
    }
}

/* Every line end counts as LF, so that a value does not depend on the system that saved it. */
static sl_status feed_line(sl_csv_reader *reader, sl_bytes line, sl_error *err)
{
    size_t start = reader->text.size;
    sl_buffer_add(&reader->text, line);
    sl_buffer_add_u8(&reader->text, '\n');
    if (reader->text.failed)
        return sl_out_of_memory(err);
    parse(reader, (sl_bytes){reader->text.data + start, line.size + 1});
    int code = csv_error(&reader->parser);
    reader->record->has_stray_quote = code == CSV_EPARSE;
    reader->record->text = (sl_bytes){reader->text.data, reader->text.size - 1};
    return reader->out_of_memory || (code != CSV_SUCCESS && code != CSV_EPARSE) ? sl_out_of_memory(err)
                                                                                : SL_OK;
}

/* After this the start of the next record is unknown, so it is a failure and not a bad line. */
static sl_status unclosed_quote(const sl_import_record *record, const char *how, sl_error *err)
{
    return sl_fail(err, SL_IO, "line %" PRId64 ": a quote opens here and is not closed %s", record->line,
                   how);
}

sl_status sl_csv_read(sl_csv_reader *reader, sl_lines *lines, sl_import_record *record, sl_error *err)
{
    sl_arena_clear(&reader->fields);
    sl_buffer_clear(&reader->text);
    reader->record = record;
    reader->ended = false;
    sl_status status = feed_line(reader, lines->text, err);
    if (status == SL_OK && record->has_stray_quote) {
        csv_free(&reader->parser);
        start_parser(reader);
        return SL_OK;
    }
    while (status == SL_OK && !reader->ended) {
        status = sl_lines_next(lines, err);
        if (status == SL_END)
            return unclosed_quote(record, "before the file ends", err);
        if (status == SL_OK && reader->text.size + lines->text.size > SL_MAX_RECORD_SIZE)
            return unclosed_quote(record, "within the limit of 16 MiB", err);
        if (status == SL_OK)
            status = feed_line(reader, lines->text, err);
        if (status == SL_OK && record->has_stray_quote)
            return unclosed_quote(record, "at the end of a field", err);
    }
    return status;
}
