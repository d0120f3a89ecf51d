#include "src/observe/text.h"

#include "src/observe/explanation.h"
#include "src/observe/json_text.h"

enum {
    SHOWN_AT_EACH_END = 10, /* of a long list of calls */
};

/* A key such as "time_range", as words. */
static void write_words(sl_buffer *out, const char *key, int width)
{
    size_t from = out->size;
    sl_buffer_printf(out, "%-*s", width, key);
    for (size_t i = from; i < out->size; i++)
        out->data[i] = out->data[i] == '_' ? ' ' : out->data[i];
}

static void write_files(sl_buffer *out, const json_t *files)
{
    size_t skipped[SL_FILE_USED] = {0}, used = 0, i;
    const json_t *file;
    json_array_foreach (files, i, file) {
        used += sl_flag_of(file, "used", false);
        for (sl_file_use why = 0; why < SL_FILE_USED && !sl_flag_of(file, "used", false); why++)
            skipped[why] += strcmp(sl_text_of(file, "skipped"), sl_file_use_name(why)) == 0;
    }
    sl_buffer_printf(out, "Files   %zu used, %zu skipped", used, json_array_size(files) - used);
    const char *separator = ": ";
    for (sl_file_use why = 0; why < SL_FILE_USED; why++) {
        if (skipped[why] == 0)
            continue;
        sl_buffer_printf(out, "%s", separator);
        write_words(out, sl_file_use_name(why), 0);
        sl_buffer_printf(out, " %zu", skipped[why]);
        separator = ", ";
    }
    sl_buffer_printf(out, "\n");
}

static void write_cells(sl_buffer *out, const json_t *cells)
{
    sl_buffer_printf(out, "Cells   %lld read, %lld returned, %lld skipped", sl_number_of(cells, "read"),
                     sl_number_of(cells, "returned"),
                     sl_number_of(cells, "read") - sl_number_of(cells, "returned"));
    const char *reason, *separator = ": ";
    const json_t *count;
    json_object_foreach (json_object_get(cells, "skipped"), reason, count) {
        sl_buffer_printf(out, "%s", separator);
        write_words(out, reason, 0);
        sl_buffer_printf(out, " %lld", (long long)json_integer_value(count));
        separator = ", ";
    }
    long long seeks = sl_number_of(cells, "seeks");
    if (seeks > 0)
        sl_buffer_printf(out, "; %lld %s", seeks, seeks == 1 ? "seek" : "seeks");
    sl_buffer_printf(out, "\n");
}

static void write_totals(sl_buffer *out, const json_t *explain)
{
    const json_t *rows = json_object_get(explain, "rows"), *bytes = json_object_get(explain, "bytes"),
                 *blocks = json_object_get(explain, "blocks");
    sl_buffer_printf(out, "Rows    %lld scanned, %lld filtered, %lld returned\n",
                     sl_number_of(rows, "scanned"), sl_number_of(rows, "filtered"),
                     sl_number_of(rows, "returned"));
    write_cells(out, json_object_get(explain, "cells"));
    sl_buffer_printf(out, "Bytes   %lld read (files %lld, cache %lld, memstore %lld), %lld sent\n",
                     sl_number_of(bytes, "read"), sl_number_of(bytes, "from_files"),
                     sl_number_of(bytes, "from_cache"), sl_number_of(bytes, "from_memstore"),
                     sl_number_of(bytes, "sent"));
    sl_buffer_printf(out, "Blocks  %lld hit, %lld missed, %lld read from files, %lld evicted\n",
                     sl_number_of(blocks, "hits"), sl_number_of(blocks, "misses"),
                     sl_number_of(blocks, "read"), sl_number_of(blocks, "evicted"));
    write_files(out, json_object_get(explain, "files"));
}

static void write_call(sl_buffer *out, size_t index, const json_t *call)
{
    sl_buffer_printf(out, "%4zu  ", index + 1);
    write_words(out, sl_text_of(call, "ended"), 13);
    sl_buffer_printf(out, " %7lld %8lld %7lld %6lld %6lld %10lld", sl_number_of(call, "rows_scanned"),
                     sl_number_of(call, "rows_returned"), sl_number_of(call, "cells"),
                     sl_number_of(call, "hits"), sl_number_of(call, "misses"),
                     sl_number_of(call, "bytes_sent"));
    const char *first = sl_text_of(call, "first_row"), *last = sl_text_of(call, "last_row");
    if (first)
        sl_buffer_printf(out, "  '%s'", first);
    if (first && strcmp(first, last) != 0)
        sl_buffer_printf(out, " to '%s'", last);
    if (sl_flag_of(call, "partial", false))
        sl_buffer_printf(out, " (in part)");
    if (sl_flag_of(call, "heartbeat", false))
        sl_buffer_printf(out, "  heartbeat");
    if (sl_text_of(call, "error"))
        sl_buffer_printf(out, "  %s", sl_text_of(call, "error"));
    if (sl_number_of(call, "calls") > 0)
        sl_buffer_printf(out, "  (the last %lld calls together)", sl_number_of(call, "calls"));
    sl_buffer_printf(out, "\n");
}

static void write_calls(sl_buffer *out, const json_t *calls)
{
    size_t count = json_array_size(calls);
    if (count > 0)
        sl_buffer_printf(out,
                         "\nCall  Ended by      Scanned Returned   Cells   Hits Misses Bytes sent  Rows\n");
    for (size_t i = 0; i < count; i++) {
        if (i == SHOWN_AT_EACH_END && count - i > SHOWN_AT_EACH_END + 1) {
            sl_buffer_printf(out, "      (%zu more calls)\n", count - SHOWN_AT_EACH_END - i);
            i = count - SHOWN_AT_EACH_END;
        }
        write_call(out, i, json_array_get(calls, i));
    }
}

void sl_write_explanation(sl_buffer *out, const json_t *explain, const json_t *warnings)
{
    write_totals(out, explain);
    write_calls(out, json_object_get(explain, "calls"));
    size_t i;
    const json_t *warning;
    json_array_foreach (warnings, i, warning) {
        sl_buffer_printf(out, "%sWarning (%s): %s\n", i == 0 ? "\n" : "", sl_text_of(warning, "name"),
                         sl_text_of(warning, "message"));
    }
}
