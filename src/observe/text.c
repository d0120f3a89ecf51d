#include "src/observe/text.h"

enum {
    SHOWN_AT_EACH_END = 10, /* of a long list of calls */
};

static long long number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

/* NULL if it is absent. */
static const char *text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static bool flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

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
    static const char *const reasons[] = {"time_range", "expired", "key_range", "bloom"};
    size_t skipped[sizeof reasons / sizeof *reasons] = {0}, used = 0, i;
    const json_t *file;
    json_array_foreach (files, i, file) {
        used += flag(file, "used");
        for (size_t r = 0; r < sizeof reasons / sizeof *reasons && !flag(file, "used"); r++)
            skipped[r] += strcmp(text(file, "skipped"), reasons[r]) == 0;
    }
    sl_buffer_printf(out, "Files   %zu used, %zu skipped", used, json_array_size(files) - used);
    const char *separator = ": ";
    for (size_t r = 0; r < sizeof reasons / sizeof *reasons; r++) {
        if (skipped[r] == 0)
            continue;
        sl_buffer_printf(out, "%s", separator);
        write_words(out, reasons[r], 0);
        sl_buffer_printf(out, " %zu", skipped[r]);
        separator = ", ";
    }
    sl_buffer_printf(out, "\n");
}

static void write_cells(sl_buffer *out, const json_t *cells)
{
    sl_buffer_printf(out, "Cells   %lld read, %lld returned, %lld skipped", number(cells, "read"),
                     number(cells, "returned"), number(cells, "read") - number(cells, "returned"));
    const char *reason, *separator = ": ";
    const json_t *count;
    json_object_foreach (json_object_get(cells, "skipped"), reason, count) {
        sl_buffer_printf(out, "%s", separator);
        write_words(out, reason, 0);
        sl_buffer_printf(out, " %lld", (long long)json_integer_value(count));
        separator = ", ";
    }
    long long seeks = number(cells, "seeks");
    if (seeks > 0)
        sl_buffer_printf(out, "; %lld %s", seeks, seeks == 1 ? "seek" : "seeks");
    sl_buffer_printf(out, "\n");
}

static void write_totals(sl_buffer *out, const json_t *explain)
{
    const json_t *rows = json_object_get(explain, "rows"), *bytes = json_object_get(explain, "bytes"),
                 *blocks = json_object_get(explain, "blocks");
    sl_buffer_printf(out, "Rows    %lld scanned, %lld filtered, %lld returned\n", number(rows, "scanned"),
                     number(rows, "filtered"), number(rows, "returned"));
    write_cells(out, json_object_get(explain, "cells"));
    sl_buffer_printf(out, "Bytes   %lld read (files %lld, cache %lld, memstore %lld), %lld sent\n",
                     number(bytes, "read"), number(bytes, "from_files"), number(bytes, "from_cache"),
                     number(bytes, "from_memstore"), number(bytes, "sent"));
    sl_buffer_printf(out, "Blocks  %lld hit, %lld missed, %lld read from files, %lld evicted\n",
                     number(blocks, "hits"), number(blocks, "misses"), number(blocks, "read"),
                     number(blocks, "evicted"));
    write_files(out, json_object_get(explain, "files"));
}

static void write_call(sl_buffer *out, size_t index, const json_t *call)
{
    sl_buffer_printf(out, "%4zu  ", index + 1);
    write_words(out, text(call, "ended"), 13);
    sl_buffer_printf(out, " %7lld %8lld %7lld %6lld %6lld %10lld", number(call, "rows_scanned"),
                     number(call, "rows_returned"), number(call, "cells"), number(call, "hits"),
                     number(call, "misses"), number(call, "bytes_sent"));
    const char *first = text(call, "first_row"), *last = text(call, "last_row");
    if (first)
        sl_buffer_printf(out, "  '%s'", first);
    if (first && strcmp(first, last) != 0)
        sl_buffer_printf(out, " to '%s'", last);
    if (flag(call, "partial"))
        sl_buffer_printf(out, " (in part)");
    if (flag(call, "heartbeat"))
        sl_buffer_printf(out, "  heartbeat");
    if (text(call, "error"))
        sl_buffer_printf(out, "  %s", text(call, "error"));
    if (number(call, "calls") > 0)
        sl_buffer_printf(out, "  (the last %lld calls together)", number(call, "calls"));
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
        sl_buffer_printf(out, "%sWarning (%s): %s\n", i == 0 ? "\n" : "", text(warning, "name"),
                         text(warning, "message"));
    }
}
