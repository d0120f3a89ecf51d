#include "src/observe/describe.h"

#include <stdlib.h>

#include "src/engine/client/scanner.h"
#include "src/observe/explanation.h"
#include "src/observe/json_text.h"
#include "src/observe/text.h"

/* Builds JSON, and remembers whether any of it failed. */
typedef struct builder {
    sl_buffer scratch;
    bool failed;
} builder;

static void set(builder *self, json_t *object, const char *key, json_t *value)
{
    self->failed |= json_object_set_new(object, key, value) != 0;
}

static void set_number(builder *self, json_t *object, const char *key, int64_t value)
{
    set(self, object, key, json_integer(value));
}

static void set_bytes(builder *self, json_t *object, const char *key, sl_bytes bytes)
{
    set(self, object, key, sl_escaped_json_in(&self->scratch, bytes));
}

static void set_row(builder *self, json_t *object, const char *key, const sl_buffer *row)
{
    if (row->size > 0)
        set_bytes(self, object, key, sl_buffer_bytes(row));
}

static void set_error(builder *self, json_t *object, sl_status status)
{
    if (sl_failed(status))
        set(self, object, "error", json_string(sl_status_name(status)));
}

typedef struct figure {
    const char *key;
    int64_t value;
} figure;

/* `figures` ends with a nameless one. */
static json_t *with_figures(builder *self, json_t *object, const figure *figures)
{
    for (; figures->key; figures++)
        set_number(self, object, figures->key, figures->value);
    return object;
}

#define FIGURES(...) ((const figure[]){__VA_ARGS__, {0}})

static int64_t bytes_read(const int64_t *counts)
{
    return counts[SL_BYTES_READ_FROM_FS] + counts[SL_BYTES_READ_FROM_BLOCK_CACHE] +
           counts[SL_BYTES_READ_FROM_MEMSTORE];
}

static json_t *describe_call(builder *self, const sl_explained_call *call)
{
    const int64_t *counts = call->counts.of;
    json_t *object = json_object();
    set(self, object, "ended", json_string(call->ended));
    set_error(self, object, call->status);
    if (call->calls > 1)
        set_number(self, object, "calls", call->calls);
    if (call->has_region)
        set_bytes(self, object, "region", sl_buffer_bytes(&call->region));
    set_row(self, object, "first_row", &call->first_row);
    set_row(self, object, "last_row", &call->last_row);
    set_row(self, object, "next_row", &call->next_row);
    set(self, object, "partial", json_boolean(call->partial));
    set(self, object, "heartbeat", json_boolean(counts[SL_HEARTBEATS] > 0));
    return with_figures(
        self, object,
        FIGURES({"rows_scanned", counts[SL_ROWS_SCANNED]}, {"rows_returned", call->rows},
                {"results", counts[SL_RESULTS]}, {"cells", call->cells}, {"hits", counts[SL_HITS]},
                {"misses", counts[SL_MISSES]}, {"blocks_read", counts[SL_BLOCK_READ_OPS_COUNT]},
                {"bytes_read", bytes_read(counts)}, {"bytes_sent", counts[SL_BYTES_IN_RESULTS]}));
}

static json_t *describe_file(builder *self, const sl_traced_file *file)
{
    static const char *const reasons[] = {[SL_FILE_OUT_OF_TIME_RANGE] = "time_range",
                                          [SL_FILE_EXPIRED] = "expired",
                                          [SL_FILE_OUT_OF_KEY_RANGE] = "key_range",
                                          [SL_FILE_NOT_IN_BLOOM] = "bloom"};
    json_t *object = json_object();
    set_bytes(self, object, "region", file->region);
    set_bytes(self, object, "family", file->family);
    with_figures(self, object, FIGURES({"cells", file->cells}, {"bytes", file->bytes}));
    set(self, object, "used", json_boolean(file->use == SL_FILE_USED));
    if (file->use != SL_FILE_USED)
        set(self, object, "skipped", json_string(reasons[file->use]));
    return object;
}

static json_t *describe_cells(builder *self, const sl_trace *trace, int64_t returned)
{
    static const char *const reasons[SL_SKIP_REASON_COUNT] = {
        [SL_SKIP_VERSION] = "versions",      [SL_SKIP_COLUMN] = "columns",
        [SL_SKIP_TIME_RANGE] = "time_range", [SL_SKIP_EXPIRED] = "expired",
        [SL_SKIP_MARKER] = "delete_markers", [SL_SKIP_DELETED] = "deleted",
        [SL_SKIP_FILTER] = "filter",         [SL_SKIP_OFFSET] = "family_offset"};
    json_t *skipped = json_object();
    int64_t read = returned;
    for (int reason = SL_SKIP_VERSION; reason < SL_SKIP_REASON_COUNT; reason++) {
        read += trace->skipped[reason];
        if (trace->skipped[reason] > 0)
            set_number(self, skipped, reasons[reason], trace->skipped[reason]);
    }
    json_t *object = with_figures(self, json_object(),
                                  FIGURES({"read", read}, {"returned", returned}, {"seeks", trace->seeks}));
    set(self, object, "skipped", skipped);
    return object;
}

static json_t *describe_explanation(builder *self, const sl_explanation *explanation, const int64_t *counts)
{
    json_t *object = json_object(), *calls = json_array(), *files = json_array();
    int64_t rows = 0, cells = 0;
    for (size_t i = 0; i < explanation->calls.count; i++) {
        const sl_explained_call *call = &explanation->calls.items[i];
        rows += call->rows;
        cells += call->cells;
        self->failed |= json_array_append_new(calls, describe_call(self, call)) != 0;
    }
    const sl_trace *trace = &explanation->trace;
    for (size_t i = 0; i < trace->files.count; i++)
        self->failed |= json_array_append_new(files, describe_file(self, &trace->files.items[i])) != 0;
    self->failed |= trace->failed;
    set(self, object, "calls", calls);
    set(self, object, "files", files);
    set(self, object, "blocks",
        with_figures(self, json_object(),
                     FIGURES({"hits", counts[SL_HITS]}, {"misses", counts[SL_MISSES]},
                             {"read", counts[SL_BLOCK_READ_OPS_COUNT]}, {"evicted", counts[SL_EVICTED]})));
    set(self, object, "cells", describe_cells(self, trace, cells));
    set(self, object, "rows",
        with_figures(self, json_object(),
                     FIGURES({"scanned", counts[SL_ROWS_SCANNED]}, {"filtered", counts[SL_ROWS_FILTERED]},
                             {"returned", rows})));
    set(self, object, "bytes",
        with_figures(self, json_object(),
                     FIGURES({"read", bytes_read(counts)}, {"from_files", counts[SL_BYTES_READ_FROM_FS]},
                             {"from_cache", counts[SL_BYTES_READ_FROM_BLOCK_CACHE]},
                             {"from_memstore", counts[SL_BYTES_READ_FROM_MEMSTORE]},
                             {"sent", counts[SL_BYTES_IN_RESULTS]})));
    return object;
}

/* A copy, because the answer is read without the lock. */
static json_t *describe_warnings(const sl_scan_record *record)
{
    return record->warnings ? json_deep_copy(record->warnings) : json_array();
}

static bool add_explanation(const sl_scan_record *record, json_t *object)
{
    static const sl_explanation nothing_yet;
    builder self = {.scratch = {.memory = record->arena.memory}};
    const sl_explanation *explanation = record->explanation ? record->explanation : &nothing_yet;
    set(&self, object, "warnings", describe_warnings(record));
    set(&self, object, "explain", describe_explanation(&self, explanation, record->counts.of));
    if (!self.failed) {
        sl_buffer_clear(&self.scratch);
        sl_write_explanation(&self.scratch, json_object_get(object, "explain"), record->warnings);
        set(&self, object, "text", self.scratch.failed ? NULL : json_string((const char *)self.scratch.data));
    }
    sl_buffer_free(&self.scratch);
    return !self.failed;
}

static json_t *describe_counters(builder *self, const sl_counts *counts)
{
    json_t *object = json_object();
    for (int counter = 0; counter < SL_COUNTER_COUNT; counter++)
        if (counts->of[counter] != 0)
            set_number(self, object, sl_counter_name((sl_counter)counter), counts->of[counter]);
    return object;
}

json_t *sl_describe_scan(const sl_scan_record *record, int64_t threshold)
{
    builder self = {.scratch = {.memory = record->arena.memory}};
    int64_t blocks = record->counts.of[SL_BLOCK_READ_OPS_COUNT];
    json_t *object = json_object();
    set_number(&self, object, "number", (int64_t)record->number);
    set(&self, object, "open", json_boolean(sl_scan_record_is_open(record)));
    set_bytes(&self, object, "client", record->client.size > 0 ? record->client : sl_text("local"));
    set_bytes(&self, object, "id", record->id);
    set_bytes(&self, object, "table", record->table);
    set_bytes(&self, object, "start", record->read.start);
    set(&self, object, "start_inclusive", json_boolean(record->read.include_start));
    set_bytes(&self, object, "stop", record->read.stop);
    set(&self, object, "stop_inclusive", json_boolean(record->read.include_stop));
    set(&self, object, "reversed", json_boolean(record->read.reversed));
    set_number(&self, object, "started", record->started);
    set_error(&self, object, record->status);
    set_number(&self, object, "blocks_read", blocks);
    set(&self, object, "big", json_boolean(blocks > threshold));
    set(&self, object, "counters", describe_counters(&self, &record->counts));
    if (record->explanation)
        self.failed |= !add_explanation(record, object);
    else
        set(&self, object, "warnings", describe_warnings(record));
    sl_buffer_free(&self.scratch);
    if (!self.failed)
        return object;
    json_decref(object);
    return NULL;
}

sl_status sl_scanner_add_explanation(const sl_scanner *scanner, json_t *object, sl_error *err)
{
    if (!scanner)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "the scanner is NULL");
    uint64_t number;
    sl_view view;
    sl_status status = sl_view_begin_even_if_closed(&view, sl_scanner_server(scanner, &number), err);
    if (status != SL_OK)
        return status;
    const sl_scan_record *record = sl_map_find(&sl_history_of(&view)->by_client_scan, sl_id_key(&number));
    if (!(record && record->explanation) && !sl_scanner_wants_explaining(scanner))
        status = sl_fail(err, SL_ILLEGAL_STATE,
                         "the scan is not explained: call sl_scan_set_explain() before opening it");
    else if (!add_explanation(
                 record ? record : &(sl_scan_record){.arena.memory = sl_server_memory(view.server)}, object))
        status = sl_out_of_memory(err);
    return sl_view_end(&view, status);
}

sl_status sl_scanner_explain(const sl_scanner *self, char **json, char **text, sl_error *err)
{
    json_t *object = json_object();
    sl_status status = object ? sl_scanner_add_explanation(self, object, err) : sl_out_of_memory(err);
    char *as_text =
        text && status == SL_OK ? strdup(json_string_value(json_object_get(object, "text"))) : NULL;
    char *as_json = json && status == SL_OK ? json_dumps(object, JSON_COMPACT) : NULL;
    json_decref(object);
    if (status == SL_OK && ((text && !as_text) || (json && !as_json))) {
        free(as_text);
        free(as_json);
        as_text = as_json = NULL;
        status = sl_out_of_memory(err);
    }
    if (text)
        *text = as_text;
    if (json)
        *json = as_json;
    return status;
}
