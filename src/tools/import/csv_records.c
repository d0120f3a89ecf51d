#include "src/tools/import/csv_records.h"

#include <inttypes.h>

void sl_csv_open(sl_csv_reader *reader, sl_separator separator)
{
    const sl_allocator *memory = &sl_system_allocator;
    *reader = (sl_csv_reader){
        .separator = separator, .fields.memory = memory, .text.memory = memory, .value.memory = memory};
}

void sl_csv_close(sl_csv_reader *reader)
{
    sl_arena_free(&reader->fields);
    sl_buffer_free(&reader->text);
    sl_buffer_free(&reader->value);
}

static bool is_padding(const sl_csv_reader *reader, uint8_t byte)
{
    return reader->separator.spaced && byte != reader->separator.byte && (byte == ' ' || byte == '\t');
}

static void take_field(sl_csv_reader *reader, sl_bytes field)
{
    if (reader->record->fields.count <= SL_MAX_COLUMNS)
        reader->out_of_memory |= !sl_arena_keep(&reader->fields, &field) ||
                                 !sl_vector_push(&sl_system_allocator, &reader->record->fields, field);
}

/* These three take a line that ends in LF, and return where the field ends, or NULL at a stray quote. */

/* A quote within the value, as in 5" disk, is itself. One after nothing but spaces is ambiguous. */
static const uint8_t *read_plain(sl_csv_reader *reader, const uint8_t *start)
{
    const uint8_t *end = start;
    while (*end != '\n' && *end != reader->separator.byte)
        end++;
    sl_bytes field = {start, (size_t)(end - start)};
    while (field.size > 0 && is_padding(reader, field.data[field.size - 1]))
        field.size--;
    take_field(reader, field);
    return sl_bytes_start_with(sl_bytes_trim(field), sl_text("\"")) ? NULL : end;
}

static const uint8_t *read_quoted(sl_csv_reader *reader, const uint8_t *at)
{
    for (; *at != '"' || *++at == '"'; at++) {
        sl_buffer_add_u8(&reader->value, *at);
        if (*at == '\n')
            return at;
    }
    reader->in_quotes = false;
    take_field(reader, sl_buffer_bytes(&reader->value));
    while (is_padding(reader, *at))
        at++;
    return *at == '\n' || *at == reader->separator.byte ? at : NULL;
}

static const uint8_t *read_field(sl_csv_reader *reader, const uint8_t *at)
{
    if (reader->in_quotes)
        return read_quoted(reader, at);
    while (is_padding(reader, *at))
        at++;
    reader->in_quotes = *at == '"';
    sl_buffer_clear(&reader->value);
    return reader->in_quotes ? read_quoted(reader, at + 1) : read_plain(reader, at);
}

/* Every line end counts as LF, so that a value does not depend on the system that saved it. */
static sl_status feed_line(sl_csv_reader *reader, sl_bytes line, sl_error *err)
{
    size_t start = reader->text.size;
    sl_buffer_add(&reader->text, line);
    sl_buffer_add_u8(&reader->text, '\n');
    if (reader->text.failed)
        return sl_out_of_memory(err);
    const uint8_t *at = reader->text.data + start;
    while ((at = read_field(reader, at)) && !(reader->out_of_memory |= reader->value.failed) && *at != '\n')
        at++;
    reader->record->has_stray_quote = !at;
    reader->record->text = (sl_bytes){reader->text.data, reader->text.size - 1};
    return reader->out_of_memory ? sl_out_of_memory(err) : SL_OK;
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
    reader->in_quotes = false;
    sl_status status = feed_line(reader, lines->text, err);
    while (status == SL_OK && reader->in_quotes) {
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
