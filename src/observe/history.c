#include "src/observe/history.h"

#include "src/observe/explanation.h"
#include "src/observe/json_text.h"
#include "src/observe/trace.h"
#include "src/observe/trace_text.h"
#include "src/observe/warnings_cache.h"

enum {
    KEPT_SCANS = 256,
    KEPT_WARNINGS = 100,
    SEARCHED_SCANS = 1024, /* the latest, for the one that a call goes on with */
};

static void free_if_unused(sl_scan_record *record)
{
    if (record->leases > 0 || record->client_scan != 0 || record->listed)
        return;
    const sl_allocator *memory = record->arena.memory;
    sl_explanation_free(record->explanation);
    sl_trace_lose_record(record->trace);
    json_decref(record->warnings);
    sl_buffer_free(&record->awaited_start);
    sl_buffer_free(&record->shaken_key);
    sl_arena_free(&record->arena);
    sl_free(memory, record);
}

static void end_client_scan(sl_history *history, uint64_t client_scan)
{
    sl_scan_record *record = sl_map_find(&history->by_client_scan, sl_id_key(&client_scan));
    if (!record)
        return;
    sl_map_remove(&history->by_client_scan, sl_id_key(&client_scan));
    if (history->by_client_scan.count == 0) /* this may come after the server has been closed */
        sl_map_free(&history->by_client_scan, history->listener.memory);
    record->client_scan = 0;
    record->over = true;
    free_if_unused(record);
}

/* Forgets the oldest scans, until `kept` are left. Returns how many. */
static size_t forget(sl_history *history, size_t kept, bool also_open)
{
    size_t count = history->scans.count, left = count;
    history->scans.count = history->open_when_pruned = 0;
    for (size_t i = 0; i < count; i++) {
        sl_scan_record *record = history->scans.items[i];
        if (left <= kept) {
            memmove(history->scans.items + history->scans.count, history->scans.items + i,
                    (count - i) * sizeof(void *));
            history->scans.count += count - i;
            break;
        }
        if (sl_scan_record_is_open(record) && !also_open) {
            history->scans.items[history->scans.count++] = record;
            history->open_when_pruned++;
            continue;
        }
        left--;
        record->listed = false;
        free_if_unused(record);
    }
    return count - left;
}

/* Among very many open scans, it looks for finished ones only when the list has doubled. */
static void make_room(sl_history *history)
{
    if (history->scans.count >= KEPT_SCANS && history->scans.count >= 2 * history->open_when_pruned)
        history->forgotten += forget(history, KEPT_SCANS - 1, false);
}

void sl_history_forget_finished(sl_history *history)
{
    forget(history, 0, false);
    history->forgotten = 0;
}

/* No lease is left, but scanners of the built-in client may be. */
static void clear(sl_history *history)
{
    forget(history, 0, true);
    sl_vector_free(history->listener.memory, &history->scans);
    sl_map_free(&history->by_scanner, history->listener.memory);
    json_decref(history->warnings);
    *history = (sl_history){.listener = history->listener, .by_client_scan = history->by_client_scan};
}

sl_status sl_check_no_warnings(sl_server *server, sl_error *err)
{
    sl_view view;
    sl_status status = sl_view_begin(&view, server, NULL, err);
    const json_t *first = status == SL_OK ? json_array_get(sl_history_of(&view)->warnings, 0) : NULL;
    if (first)
        status = sl_fail(err, SL_ILLEGAL_STATE, "a scan of %s has the warning %s: %s",
                         sl_text_of(first, "table"), sl_text_of(first, "name"), sl_text_of(first, "message"));
    return sl_view_end(&view, status);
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

bool sl_history_warn(sl_history *history, sl_scan_record *record, const char *name, const char *format, ...)
{
    if (!record->warnings && !(record->warnings = json_array()))
        return false;
    size_t known = json_array_size(record->warnings);
    va_list arguments;
    va_start(arguments, format);
    bool kept = sl_add_warning(record->warnings, name, format, arguments);
    va_end(arguments);
    json_t *added = json_array_get(record->warnings, known);
    if (!added)
        return kept;
    json_t *with_table = sl_with_field(json_copy(added), "table",
                                       json_stringn((const char *)record->table.data, record->table.size));
    kept = with_table && remember_warning(history, with_table);
    json_decref(with_table);
    history->warnings_given++;
    return kept;
}

static bool warn(sl_history *history, const sl_call *call, const sl_scan_request *request,
                 sl_scan_record *record)
{
    sl_scan asked = *request->scan;
    asked.limit = request->rows; /* on the wire, the limit is the call's and not the scan's */
    json_t *warnings = sl_scan_warnings(&record->arena, call->setup->config, call->table, &asked,
                                        request->filter, &record->load);
    bool kept = warnings != NULL;
    for (size_t i = 0; kept && i < json_array_size(warnings); i++) {
        const json_t *warning = json_array_get(warnings, i);
        kept = sl_history_warn(history, record, sl_text_of(warning, "name"), "%s",
                               sl_text_of(warning, "message"));
    }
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

static bool begin(sl_history *history, const sl_call *call, const sl_scan_request *request,
                  sl_scan_record *record)
{
    const sl_scan *scan = request->scan;
    record->read = (sl_read){.include_start = scan->read.include_start,
                             .include_stop = scan->read.include_stop,
                             .reversed = scan->read.reversed};
    if ((scan->explain || history->explains_all) && !record->explanation &&
        !(record->explanation = sl_explanation_new(call->memory)))
        return false;
    if (!keep(record, &record->client, sl_text(call->client)) ||
        !keep(record, &record->table, table_name(call)) || !keep(record, &record->id, scan->id) ||
        !keep(record, &record->read.start, scan->read.start) ||
        !keep(record, &record->read.stop, scan->read.stop) ||
        !sl_vector_reserve(call->memory, &history->scans, 1) || !warn(history, call, request, record))
        return false;
    make_room(history);
    history->scans.items[history->scans.count++] = record;
    record->listed = true;
    record->number = ++history->last_number;
    record->started = call->now;
    return sl_check_flood(history, call, record);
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

/* By its user and host. It has another port for each server, and again after a server's restart. */
static bool is_its_client(const sl_scan_record *record, const char *client)
{
    const char *colon = client ? strrchr(client, ':') : NULL;
    if (!colon)
        return sl_bytes_equal(sl_text(client), record->client);
    return sl_bytes_start_with(record->client,
                               (sl_bytes){(const uint8_t *)client, (size_t)(colon + 1 - client)});
}

static bool goes_on_with(const sl_scan_record *record, const sl_call *call, const sl_scan_request *request)
{
    const sl_read *read = &request->scan->read;
    return !record->over && record->client_scan == 0 && starts_in_place(record, request) &&
           read->reversed == record->read.reversed && sl_bytes_equal(read->stop, record->read.stop) &&
           sl_bytes_equal(request->scan->id, record->id) && sl_bytes_equal(table_name(call), record->table) &&
           is_its_client(record, call->client);
}

/* One that still has its scanner is the last choice: only a lost reply leaves a scan so. */
static sl_scan_record *recognise(const sl_history *history, const sl_call *call,
                                 const sl_scan_request *request, uint64_t options)
{
    sl_scan_record *found = NULL;
    for (size_t i = history->scans.count;
         i-- > 0 && history->scans.count - i <= SEARCHED_SCANS && !(found && found->leases == 0);) {
        sl_scan_record *record = history->scans.items[i];
        if (record->options == options && goes_on_with(record, call, request) &&
            (!found || record->leases == 0))
            found = record;
    }
    return found;
}

/* A client may run several scans over the same rows side by side. */
static bool hash_options(const sl_history *history, const sl_scan_request *request, uint64_t *hash)
{
    sl_buffer text = {.memory = history->listener.memory};
    sl_trace_options(&text, request->scan, request->filter);
    *hash = sl_hash(0, sl_buffer_bytes(&text));
    bool had_memory = !text.failed;
    sl_buffer_free(&text);
    return had_memory;
}

/* NULL when memory has run out. */
static sl_scan_record *new_record(sl_history *history, uint64_t client_scan)
{
    const sl_allocator *memory = history->listener.memory;
    bool has_room = client_scan == 0 || sl_map_reserve(&history->by_client_scan, memory);
    sl_scan_record *record = has_room ? sl_alloc(memory, sizeof *record) : NULL;
    if (record)
        *record = (sl_scan_record){.arena.memory = memory,
                                   .client_scan = client_scan,
                                   .awaited_start.memory = memory,
                                   .shaken_key.memory = memory};
    if (record && client_scan != 0)
        sl_map_add(&history->by_client_scan, sl_id_key(&record->client_scan), record);
    else if (history->by_client_scan.count == 0)
        sl_map_free(&history->by_client_scan, memory);
    return record;
}

/* A scanner is being opened, for a scan that goes on or for a new one. */
static sl_status enter(sl_history *history, const sl_event *event)
{
    const sl_scan_request *request = event->scan;
    uint64_t options = 0;
    if (request->client_scan == 0 && !hash_options(history, request, &options))
        return sl_out_of_memory(event->err);
    sl_scan_record *record = request->client_scan != 0
                                 ? sl_map_find(&history->by_client_scan, sl_id_key(&request->client_scan))
                                 : recognise(history, event->call, request, options);
    if (!record && !(record = new_record(history, request->client_scan)))
        return sl_out_of_memory(event->err);
    if (!sl_map_reserve(&history->by_scanner, history->listener.memory) ||
        (record->number == 0 && !begin(history, event->call, request, record))) {
        free_if_unused(record);
        return sl_out_of_memory(event->err);
    }
    history->current = record;
    record->options = options;
    if (record->explanation)
        *event->read_listener = &record->explanation->listener;
    record->over = record->lost_scanner = false;
    /* Until the call has been answered, a remote client's retry is awaited. */
    record->awaits_start = record->client_scan == 0;
    return record->awaits_start ? sl_buffer_set(&record->awaited_start, request->scan->read.start, event->err)
                                : SL_OK;
}

static void add_lease(sl_history *history, sl_lease *lease)
{
    sl_scan_record *record = history->current;
    sl_map_add(&history->by_scanner, sl_id_key(&lease->id), record);
    record->leases++;
    record->scanner_id = lease->id;
    record->read_point = lease->scanner->read_point;
    record->shaken_lease = (sl_shaken_lease){0};
    lease->cells_are_read |= record->explanation != NULL;
}

static void end_lease(sl_history *history, const sl_lease *lease)
{
    sl_scan_record *record = sl_map_find(&history->by_scanner, sl_id_key(&lease->id));
    sl_map_remove(&history->by_scanner, sl_id_key(&lease->id));
    record->leases--;
    free_if_unused(record);
}

sl_scan_record *sl_history_find(const sl_history *history, uint64_t scanner_id)
{
    sl_scan_record *record = sl_map_find(&history->by_scanner, sl_id_key(&scanner_id));
    if (record)
        return record;
    for (size_t i = history->scans.count; i-- > 0;)
        if (history->scans.items[i]->scanner_id == scanner_id)
            return history->scans.items[i];
    return NULL;
}

bool sl_scan_record_ends_in(const sl_scan_record *record, const sl_region *region)
{
    return sl_read_ends_by(&record->read, record->read.reversed ? region->start : region->end);
}

/* After a scanner's last reply, the scan may go on in the next region. */
static sl_status note_reply_sent(sl_scan_record *record, const sl_event *event)
{
    const sl_scan_reply *reply = event->reply;
    const sl_region *region = event->lease->region;
    bool closes = event->scan->close;
    record->awaits_start &= event->lease->orphaned;
    /* After a lost reply the scan goes on from further back, and a client may first close the old scanner. */
    if ((reply->more_results && reply->more_in_region && !closes) || event->status != SL_OK ||
        (closes && record->lost_scanner))
        return SL_OK;
    record->over = !reply->more_results || closes || sl_scan_record_ends_in(record, region);
    record->awaits_start = !record->over && record->client_scan == 0;
    sl_bytes edge = record->read.reversed ? region->start : region->end;
    return record->awaits_start ? sl_buffer_set(&record->awaited_start, edge, event->err) : SL_OK;
}

static void add_call(sl_scan_record *record, const sl_scan_request *request, const sl_counts *counts,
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

static sl_status hear(sl_listener *listener, const sl_event *event)
{
    sl_history *history = (sl_history *)listener;
    sl_scan_record *record = history->current;
    switch (event->kind) {
    case SL_SCAN_CALL_BEGAN:
        history->current =
            event->scan->scanner_id != 0 ? sl_history_find(history, event->scan->scanner_id) : NULL;
        break;
    case SL_SCANNER_OPENING:
        return enter(history, event);
    case SL_SCANNER_OPENED:
        add_lease(history, event->lease);
        break;
    case SL_REPLY_READ:
        if (record->explanation)
            sl_explanation_note_reply(record, event);
        break;
    case SL_REPLY_SENT:
        if (event->call->counts.of[SL_EVICTED] > 0 &&
            !sl_check_buckets(history, record, sl_cache_of(event->call->servers, event->reply->server)))
            return sl_out_of_memory(event->err);
        return note_reply_sent(record, event);
    case SL_SCAN_CALL_ENDED:
        if (record)
            add_call(record, event->scan, &event->call->counts, event->status);
        break;
    case SL_LEASE_ENDED:
        end_lease(history, event->lease);
        break;
    case SL_CLIENT_SCAN_CLOSED:
        end_client_scan(history, event->scan->client_scan);
        break;
    default:
        clear(history);
    }
    return SL_OK;
}

bool sl_history_add(const sl_view *view)
{
    return sl_add_listener(
        view, sizeof(sl_history), hear,
        SL_WANTS(SL_SCAN_CALL_BEGAN) | SL_WANTS(SL_SCANNER_OPENING) | SL_WANTS(SL_SCANNER_OPENED) |
            SL_WANTS(SL_REPLY_READ) | SL_WANTS(SL_REPLY_SENT) | SL_WANTS(SL_SCAN_CALL_ENDED) |
            SL_WANTS(SL_LEASE_ENDED) | SL_WANTS(SL_CLIENT_SCAN_CLOSED) | SL_WANTS(SL_ENGINE_STOPPED));
}

sl_history *sl_history_of(const sl_view *view)
{
    return (sl_history *)sl_find_listener(view, hear);
}
