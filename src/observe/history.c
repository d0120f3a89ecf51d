#include "src/observe/history.h"

#include "src/engine/server/scan_call.h"
#include "src/observe/explanation.h"
#include "src/observe/warnings.h"

enum {
    KEPT_SCANS = 256,
    KEPT_WARNINGS = 100,
};

static sl_scan_record *new_record(const sl_allocator *memory, bool held)
{
    sl_scan_record *record = sl_alloc(memory, sizeof *record);
    if (record)
        *record =
            (sl_scan_record){.arena = {.memory = memory}, .held = held, .awaited_start = {.memory = memory}};
    return record;
}

static void free_if_unused(sl_scan_record *record)
{
    if (record->leases > 0 || record->held || record->listed)
        return;
    const sl_allocator *memory = record->arena.memory;
    sl_explanation_free(record->explanation);
    json_decref(record->warnings);
    sl_buffer_free(&record->awaited_start);
    sl_arena_free(&record->arena);
    sl_free(memory, record);
}

sl_scan_record *sl_scan_record_hold(const sl_allocator *memory)
{
    return new_record(memory, true);
}

void sl_scan_record_let_go(sl_scan_record *record)
{
    if (!record)
        return;
    record->held = false;
    record->over = true;
    free_if_unused(record);
}

void sl_scan_record_end_lease(sl_scan_record *record)
{
    if (!record)
        return;
    record->leases--;
    free_if_unused(record);
}

static void forget(sl_history *history, size_t at)
{
    sl_scan_record *record = history->scans.items[at];
    sl_vector_remove(&history->scans, at);
    record->listed = false;
    free_if_unused(record);
}

static void make_room(sl_history *history)
{
    for (size_t i = 0; history->scans.count >= KEPT_SCANS && i < history->scans.count;) {
        if (sl_scan_record_is_open(history->scans.items[i])) {
            i++;
        } else {
            forget(history, i);
            history->forgotten++;
        }
    }
}

void sl_history_forget_finished(sl_history *history)
{
    for (size_t i = history->scans.count; i-- > 0;)
        if (!sl_scan_record_is_open(history->scans.items[i]))
            forget(history, i);
    history->forgotten = 0;
}

void sl_history_clear(sl_history *history, const sl_allocator *memory)
{
    while (history->scans.count > 0)
        forget(history, history->scans.count - 1);
    sl_vector_free(memory, &history->scans);
    json_decref(history->warnings);
    *history = (sl_history){0};
}

sl_status sl_check_no_warnings(sl_server *server, sl_error *err)
{
    sl_call call;
    sl_status status = sl_call_begin(&call, server, err);
    const json_t *first = status == SL_OK ? json_array_get(server->history.warnings, 0) : NULL;
    if (first)
        status = sl_fail(err, SL_ILLEGAL_STATE, "a scan of %s has the warning %s: %s",
                         json_string_value(json_object_get(first, "table")),
                         json_string_value(json_object_get(first, "name")),
                         json_string_value(json_object_get(first, "message")));
    return sl_call_end(&call, status);
}

/* The functions that return a bool give false when memory has run out. */
static bool remember_warning(sl_history *history, json_t *warning)
{
    if (!history->warnings && !(history->warnings = json_array()))
        return false;
    size_t count = json_array_size(history->warnings);
    for (size_t i = 0; i < count; i++)
        if (json_equal(json_array_get(history->warnings, i), warning))
            return true;
    return count == KEPT_WARNINGS || json_array_append(history->warnings, warning) == 0;
}

static bool warn(const sl_call *call, const sl_scan_request *request, sl_scan_record *record)
{
    sl_scan asked = *request->scan;
    asked.limit = request->rows; /* on the wire, the limit is the call's and not the scan's */
    json_t *warnings = sl_scan_warnings(call->server, call->table, &asked, request->filter);
    bool kept = warnings != NULL;
    for (size_t i = 0; kept && i < json_array_size(warnings); i++) {
        json_t *warning = json_copy(json_array_get(warnings, i));
        kept = json_object_set_new(warning, "table", json_string(call->table->config.schema->table)) == 0 &&
               remember_warning(&call->server->history, warning);
        json_decref(warning);
    }
    if (kept && json_array_size(warnings) > 0)
        record->warnings = warnings;
    else
        json_decref(warnings);
    return kept;
}

static sl_bytes table_name(const sl_call *call)
{
    return sl_text(call->table->config.schema->table);
}

static bool keep(sl_scan_record *record, sl_bytes *kept, sl_bytes bytes)
{
    *kept = bytes;
    if (bytes.size == 0 || sl_arena_keep(&record->arena, kept))
        return true;
    kept->size = 0;
    return false;
}

static bool begin(const sl_call *call, const sl_scan_request *request, sl_scan_record *record)
{
    sl_server *server = call->server;
    sl_history *history = &server->history;
    const sl_scan *scan = request->scan;
    record->read = (sl_read){.include_start = scan->read.include_start,
                             .include_stop = scan->read.include_stop,
                             .reversed = scan->read.reversed};
    if ((scan->explain || history->explains_all) && !record->explanation &&
        !(record->explanation = sl_explanation_new(server->memory)))
        return false;
    if (!keep(record, &record->client, sl_text(request->client)) ||
        !keep(record, &record->table, table_name(call)) || !keep(record, &record->id, scan->id) ||
        !keep(record, &record->read.start, scan->read.start) ||
        !keep(record, &record->read.stop, scan->read.stop) ||
        !sl_vector_reserve(server->memory, &history->scans, 1) || !warn(call, request, record))
        return false;
    make_room(history);
    history->scans.items[history->scans.count++] = record;
    record->listed = true;
    record->number = ++history->last_number;
    record->started = call->now;
    return true;
}

/* A blocking client that has lost its scanner brings that one's read point. An asynchronous one brings none,
 * and starts anywhere in its range. */
static bool starts_in_place(const sl_scan_record *record, const sl_scan_request *request)
{
    sl_bytes start = request->scan->read.start, first = record->read.start;
    if (request->read_point > 0)
        return request->read_point == record->read_point;
    if (!record->lost_scanner)
        return record->awaits_start && sl_bytes_equal(start, sl_buffer_bytes(&record->awaited_start));
    int order = sl_bytes_compare(start, first);
    return first.size == 0 || (record->read.reversed ? start.size > 0 && order <= 0 : order >= 0);
}

static bool goes_on_with(const sl_scan_record *record, const sl_call *call, const sl_scan_request *request)
{
    const sl_read *read = &request->scan->read;
    return !record->over && !record->held && starts_in_place(record, request) &&
           read->reversed == record->read.reversed && sl_bytes_equal(read->stop, record->read.stop) &&
           sl_bytes_equal(request->scan->id, record->id) && sl_bytes_equal(table_name(call), record->table) &&
           sl_bytes_equal(sl_text(request->client), record->client);
}

/* One that still has its scanner is the last choice: only a lost reply leaves a scan so. */
static sl_scan_record *recognise(const sl_call *call, const sl_scan_request *request)
{
    const sl_history *history = &call->server->history;
    sl_scan_record *found = NULL;
    for (size_t i = history->scans.count; i-- > 0 && !(found && found->leases == 0);) {
        sl_scan_record *record = history->scans.items[i];
        if (goes_on_with(record, call, request) && (!found || record->leases == 0))
            found = record;
    }
    return found;
}

sl_status sl_history_enter(const sl_call *call, const sl_scan_request *request, sl_scan_record **out,
                           sl_error *err)
{
    sl_scan_record *record = request->record ? request->record : recognise(call, request);
    if (!record && !(record = new_record(call->server->memory, false)))
        return sl_out_of_memory(err);
    if (record->number == 0 && !begin(call, request, record)) {
        free_if_unused(record);
        return sl_out_of_memory(err);
    }
    *out = record;
    record->over = record->lost_scanner = false;
    /* Until the call has been answered, its retry is awaited. */
    record->awaits_start = !record->held;
    return record->held ? SL_OK : sl_buffer_set(&record->awaited_start, request->scan->read.start, err);
}

sl_scan_record *sl_history_find(const sl_history *history, uint64_t scanner_id)
{
    for (size_t i = history->scans.count; i-- > 0;)
        if (history->scans.items[i]->scanner_id == scanner_id)
            return history->scans.items[i];
    return NULL;
}

bool sl_scan_record_ends_in(const sl_scan_record *record, const sl_region *region)
{
    return sl_read_ends_by(&record->read, record->read.reversed ? region->start : region->end);
}

sl_status sl_scan_record_leave_region(sl_scan_record *record, const sl_region *region, bool more_results,
                                      sl_error *err)
{
    record->over = !more_results || sl_scan_record_ends_in(record, region);
    record->awaits_start = !record->over && !record->held;
    sl_bytes edge = record->read.reversed ? region->start : region->end;
    return record->awaits_start ? sl_buffer_set(&record->awaited_start, edge, err) : SL_OK;
}

void sl_scan_record_add_call(sl_scan_record *record, const sl_scan_request *request, const sl_counts *counts,
                             sl_status status)
{
    sl_counts_add(&record->counts, counts);
    record->status = status;
    if (sl_failed(status) && request->scanner_id != 0)
        record->lost_scanner = status == SL_UNKNOWN_SCANNER || status == SL_NOT_SERVING_REGION ||
                               status == SL_SCANNER_RESET || status == SL_OUT_OF_ORDER_SCANNER_NEXT;
    /* An opening that is refused for good is not tried again, and the same start is then another scan's. */
    if (sl_failed(status) && request->scanner_id == 0 && status != SL_SCANNER_RESET)
        record->over |= sl_status_is_final(status);
    if (record->explanation)
        sl_explanation_end_call(record->explanation, request, counts, status);
}
