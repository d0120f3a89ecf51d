#include "src/observe/describe.h"

#include <stdlib.h>

#include "src/engine/client/scanner.h"
#include "src/observe/explanation.h"
#include "src/observe/json_text.h"
#include "src/observe/text.h"

/* Here a value is NULL when memory has run out, and then so is whatever it was to go into. */

/* A field whose value is JSON's null is left out. */
typedef struct field {
    const char *key;
    json_t *value;
} field;

/* Takes over the values. `fields` ends with a nameless one. */
static json_t *object_of(const field *fields)
{
    json_t *object = json_object();
    for (; fields->key; fields++)
        if (!json_is_null(fields->value))
            object = sl_with_field(object, fields->key, fields->value);
    return object;
}

#define OBJECT(...) object_of((const field[]){__VA_ARGS__, {0}})

static json_t *row_if_any(const sl_allocator *memory, const sl_buffer *row)
{
    return row->size > 0 ? sl_escaped_json(memory, sl_buffer_bytes(row)) : json_null();
}

static json_t *error_if_any(sl_status status)
{
    return sl_failed(status) ? json_string(sl_status_name(status)) : json_null();
}

static int64_t bytes_read(const int64_t *counts)
{
    return counts[SL_BYTES_READ_FROM_FS] + counts[SL_BYTES_READ_FROM_BLOCK_CACHE] +
           counts[SL_BYTES_READ_FROM_MEMSTORE];
}

static json_t *describe_call(const sl_allocator *memory, const sl_explained_call *call)
{
    const int64_t *counts = call->counts.of;
    json_t *region = call->has_region ? sl_escaped_json(memory, sl_buffer_bytes(&call->region)) : json_null();
    return OBJECT(
        {"ended", json_string(call->ended)}, {"error", error_if_any(call->status)},
        {"calls", call->calls > 1 ? json_integer(call->calls) : json_null()}, {"region", region},
        {"first_row", row_if_any(memory, &call->first_row)},
        {"last_row", row_if_any(memory, &call->last_row)}, {"next_row", row_if_any(memory, &call->next_row)},
        {"partial", json_boolean(call->partial)}, {"heartbeat", json_boolean(counts[SL_HEARTBEATS] > 0)},
        {"rows_scanned", json_integer(counts[SL_ROWS_SCANNED])}, {"rows_returned", json_integer(call->rows)},
        {"results", json_integer(counts[SL_RESULTS])}, {"cells", json_integer(call->cells)},
        {"hits", json_integer(counts[SL_HITS])}, {"misses", json_integer(counts[SL_MISSES])},
        {"blocks_read", json_integer(counts[SL_BLOCK_READ_OPS_COUNT])},
        {"bytes_read", json_integer(bytes_read(counts))},
        {"bytes_sent", json_integer(counts[SL_BYTES_IN_RESULTS])});
}

static json_t *describe_file(const sl_allocator *memory, const sl_considered_file *file)
{
    bool used = file->use == SL_FILE_USED;
    return OBJECT({"region", sl_escaped_json(memory, file->region)},
                  {"family", sl_escaped_json(memory, file->family)}, {"cells", json_integer(file->cells)},
                  {"bytes", json_integer(file->bytes)}, {"used", json_boolean(used)},
                  {"skipped", used ? json_null() : json_string(sl_file_use_name(file->use))});
}

static json_t *describe_cells(const sl_explanation *explanation, int64_t returned)
{
    json_t *skipped = json_object();
    int64_t read = returned;
    for (int reason = SL_SKIP_VERSION; reason < SL_SKIP_REASON_COUNT; reason++) {
        read += explanation->skipped[reason];
        if (explanation->skipped[reason] > 0)
            skipped = sl_with_field(skipped, sl_skip_reason_name(reason),
                                    json_integer(explanation->skipped[reason]));
    }
    return OBJECT({"read", json_integer(read)}, {"returned", json_integer(returned)},
                  {"seeks", json_integer(explanation->seeks)}, {"skipped", skipped});
}

static json_t *describe_explanation(const sl_explanation *explanation, const int64_t *counts)
{
    if (explanation->pool.failed)
        return NULL;
    json_t *calls = json_array(), *files = json_array();
    int64_t returned_rows = 0, returned_cells = 0;
    for (size_t i = 0; i < explanation->calls.count; i++) {
        const sl_explained_call *call = &explanation->calls.items[i];
        returned_rows += call->rows;
        returned_cells += call->cells;
        calls = sl_with_item(calls, describe_call(explanation->pool.source, call));
    }
    for (size_t i = 0; i < explanation->files.count; i++)
        files = sl_with_item(files, describe_file(explanation->pool.source, &explanation->files.items[i]));
    json_t *blocks =
        OBJECT({"hits", json_integer(counts[SL_HITS])}, {"misses", json_integer(counts[SL_MISSES])},
               {"read", json_integer(counts[SL_BLOCK_READ_OPS_COUNT])},
               {"evicted", json_integer(counts[SL_EVICTED])});
    json_t *rows = OBJECT({"scanned", json_integer(counts[SL_ROWS_SCANNED])},
                          {"filtered", json_integer(counts[SL_ROWS_FILTERED])},
                          {"returned", json_integer(returned_rows)});
    json_t *bytes = OBJECT({"read", json_integer(bytes_read(counts))},
                           {"from_files", json_integer(counts[SL_BYTES_READ_FROM_FS])},
                           {"from_cache", json_integer(counts[SL_BYTES_READ_FROM_BLOCK_CACHE])},
                           {"from_memstore", json_integer(counts[SL_BYTES_READ_FROM_MEMSTORE])},
                           {"sent", json_integer(counts[SL_BYTES_IN_RESULTS])});
    return OBJECT({"calls", calls}, {"files", files}, {"blocks", blocks},
                  {"cells", describe_cells(explanation, returned_cells)}, {"rows", rows}, {"bytes", bytes});
}

static bool add_explanation(const sl_scan_record *record, json_t *object)
{
    static const sl_explanation nothing_yet;
    json_t *explain =
        describe_explanation(record->explanation ? record->explanation : &nothing_yet, record->counts.of);
    sl_buffer text = {.memory = record->arena.memory};
    sl_write_explanation(&text, explain, record->warnings);
    json_t *added = OBJECT({"warnings", sl_copy_of_list(record->warnings)}, {"explain", explain},
                           {"text", text.failed ? NULL : json_string((const char *)text.data)});
    sl_buffer_free(&text);
    return json_object_update_new(object, added) == 0;
}

json_t *sl_counts_json(const sl_counts *counts, sl_counter first, sl_counter last)
{
    json_t *object = json_object();
    for (sl_counter counter = first; counter <= last; counter++)
        if (counts->of[counter] != 0)
            object = sl_with_field(object, sl_counter_name(counter), json_integer(counts->of[counter]));
    return object;
}

json_t *sl_describe_scan(const sl_scan_record *record, int64_t threshold)
{
    const sl_allocator *memory = record->arena.memory;
    const sl_read *read = &record->read;
    int64_t blocks = record->counts.of[SL_BLOCK_READ_OPS_COUNT];
    json_t *object = OBJECT(
        {"number", json_integer((int64_t)record->number)},
        {"open", json_boolean(sl_scan_record_is_open(record))},
        {"client", sl_escaped_json(memory, record->client.size > 0 ? record->client : sl_text("local"))},
        {"id", sl_escaped_json(memory, record->id)}, {"table", sl_escaped_json(memory, record->table)},
        {"start", sl_escaped_json(memory, read->start)},
        {"start_inclusive", json_boolean(read->include_start)}, {"stop", sl_escaped_json(memory, read->stop)},
        {"stop_inclusive", json_boolean(read->include_stop)}, {"reversed", json_boolean(read->reversed)},
        {"started", json_integer(record->started)}, {"error", error_if_any(record->status)},
        {"blocks_read", json_integer(blocks)}, {"big", json_boolean(blocks > threshold)},
        {"counters", sl_counts_json(&record->counts, 0, SL_COUNTER_COUNT - 1)},
        {"warnings", sl_copy_of_list(record->warnings)});
    if (!record->explanation || add_explanation(record, object))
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
