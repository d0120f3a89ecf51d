#include "src/observe/shake.h"

#include <inttypes.h>

#include "src/engine/server/maintenance.h"
#include "src/observe/hazards.h"
#include "src/observe/history.h"

enum {
    KEPT_EVENTS = 200,
    LOSSES_PER_SCAN = 3,
    /* A split makes a stock client pause once, so only two seeds in five have one. */
    SPLIT_CYCLE = 5,
    SPLITS_AT_OPENING = 2,
    MERGES_AT_OPENING = 3, /* with several servers */
    SPLITS_IN_MID_SCAN = 4,
};

static void clear(sl_shake *shake)
{
    const sl_allocator *memory = shake->listener.memory;
    json_decref(shake->events);
    sl_vector_free(memory, &shake->split_tables);
    sl_vector_free(memory, &shake->plan.only);
    sl_vector_free(memory, &shake->made);
    sl_arena_free(&shake->keys);
    *shake = (sl_shake){.listener = shake->listener,
                        .history = shake->history,
                        .server = shake->server,
                        .keys.memory = memory,
                        .round = shake->round};
}

/* False when memory has run out. */
static bool add_copy(sl_shake *shake, sl_disturbances *list, sl_disturbance one)
{
    sl_bytes *keys[] = {&one.place.row, &one.place.family, &one.place.qualifier, &one.split_row};
    for (size_t i = 0; i < SL_COUNT_OF(keys); i++)
        if (keys[i]->size > 0 && !sl_arena_keep(&shake->keys, keys[i]))
            return false;
    one.reached = one.place.row.size == 0;
    return sl_vector_push(shake->listener.memory, list, one);
}

sl_status sl_shake_start(sl_shake *shake, const sl_shake_plan *plan, sl_error *err)
{
    clear(shake);
    shake->round++;
    shake->plan = (sl_shake_plan){plan->seed, plan->keeps_regions, .listed = plan->listed};
    shake->on = (shake->events = json_array());
    for (size_t i = 0; shake->on && i < plan->only.count; i++)
        shake->on = add_copy(shake, &shake->plan.only, plan->only.items[i]);
    return shake->on ? SL_OK : sl_out_of_memory(err);
}

static bool happens(sl_shaken_scan *scan, uint64_t percent)
{
    return sl_draw_bits(&scan->random) % 100 < percent;
}

SL_PRINTF(3, 4) static sl_status tell(sl_shake *shake, sl_error *err, const char *format, ...)
{
    const sl_scan_record *record = shake->history->current;
    if (json_array_size(shake->events) == KEPT_EVENTS) {
        shake->omitted_events++;
        return SL_OK;
    }
    va_list arguments;
    va_start(arguments, format);
    json_t *what = json_vsprintf(format, arguments);
    va_end(arguments);
    json_t *event =
        what ? json_sprintf("Scan %" PRIu64 " of %s, call %" PRId64 ": %s.", record->shaken.number,
                            sl_show(record->table).text, record->shaken.calls, json_string_value(what))
             : NULL;
    json_decref(what);
    return json_array_append_new(shake->events, event) == 0 ? SL_OK : sl_out_of_memory(err);
}

static sl_status note(sl_shake *shake, sl_disturbance_kind kind, sl_bytes split_row, sl_error *err)
{
    const sl_shaken_scan *scan = &shake->history->current->shaken;
    bool noted = shake->made.count == SL_MOST_DISTURBANCES ||
                 add_copy(shake, &shake->made,
                          (sl_disturbance){kind, scan->number, scan->place, .split_row = split_row});
    return noted ? SL_OK : sl_out_of_memory(err);
}

static bool is_due_to_split(const sl_shake *shake, uint64_t table, unsigned when)
{
    for (size_t i = 0; i < shake->split_tables.count; i++)
        if (shake->split_tables.items[i] == table)
            return false;
    return !shake->plan.keeps_regions && (uint64_t)shake->plan.seed % SPLIT_CYCLE == when;
}

/* Finds a split key among the next few rows of the scan's range. SL_END if fewer than two are left. */
static sl_status choose_split_row(const sl_shake *shake, const sl_call *call, const sl_lease *lease,
                                  sl_buffer *key, sl_error *err)
{
    const sl_read *wanted = &lease->scan->read;
    sl_read read = {.start = sl_lease_row_ahead(lease),
                    .stop = wanted->stop,
                    .include_start = true,
                    .include_stop = wanted->include_stop,
                    .reversed = wanted->reversed,
                    .max_versions = 1,
                    .family_limit = 1};
    sl_region_read rows = {.scan = &(sl_scan){.time_range = SL_ALL_TIME}, .read = &read, .now = call->now};
    sl_region_scanner *scanner;
    sl_status status = sl_region_scanner_open(lease->region, rows, &scanner, err);
    sl_cells cells = {0};
    bool found = false;
    for (uint64_t left = 2 + sl_draw_bits(&shake->history->current->shaken.random) % 3;
         status == SL_OK && left > 0; left--) {
        size_t first = cells.count;
        status = sl_region_scanner_next(scanner, &cells, &(sl_scanner_context){0}, err);
        if (sl_failed(status) || first == 0 || cells.count == first)
            continue;
        found = true;
        sl_status kept = sl_buffer_set(key, sl_cell_row(&cells.items[first - read.reversed]), err);
        status = kept == SL_OK ? status : kept;
    }
    sl_vector_free(call->memory, &cells);
    sl_region_scanner_close(scanner);
    return sl_failed(status) ? status : found ? SL_OK : SL_END;
}

/* Where the scan stands, for an event. */
static sl_words place_of(const sl_shake *shake, const sl_lease *lease)
{
    if (!shake->history->current->shaken_lease.client_is_here)
        return sl_say("before its first row");
    return sl_say("%s row '%s'", lease->partial_row.size > 0 ? "inside" : "before",
                  sl_show(sl_lease_row_ahead(lease)).text);
}

/* SL_END if the region stays whole. */
static sl_status split_at(sl_shake *shake, sl_call *call, const sl_lease *lease, sl_bytes row, sl_error *err)
{
    sl_words at = place_of(shake, lease);
    size_t index = sl_table_locate(call->table, lease->region->start);
    sl_status status = sl_split_unflushed(call, index, row, err);
    if (status == SL_OK) /* a compaction could change what later reads return */
        call->table->regions.items[index]->due = call->table->regions.items[index + 1]->due = 0;
    if (status == SL_OK)
        status = tell(shake, err, "the region was split at '%s' while the scan stood %s", sl_show(row).text,
                      at.text);
    if (status == SL_OK && (status = note(shake, SL_SPLIT_UNDER_SCAN, row, err)) == SL_OK)
        return sl_fail(err, SL_NOT_SERVING_REGION, "the region has been split (shaken)");
    return status == SL_NO_MEMORY ? status : SL_END;
}

static sl_status try_split(sl_shake *shake, sl_call *call, const sl_lease *lease, unsigned when,
                           sl_error *err)
{
    if (!is_due_to_split(shake, lease->table_id, when) || !sl_may_split_unnoticed(lease))
        return SL_END;
    sl_buffer row = {.memory = call->memory};
    sl_status status = choose_split_row(shake, call, lease, &row, err);
    if (status == SL_OK && !sl_vector_push(row.memory, &shake->split_tables, lease->table_id))
        status = sl_out_of_memory(err);
    if (status == SL_OK)
        status = split_at(shake, call, lease, sl_buffer_bytes(&row), err);
    else if (status != SL_NO_MEMORY) /* if the rows cannot be read, the scan itself will report that */
        status = SL_END;
    sl_buffer_free(&row);
    return status;
}

/* Only before a scanner's first row, since a read point means nothing to the neighbour's cells. SL_END if the
 * regions stay apart. */
static sl_status try_merge(sl_shake *shake, const sl_call *call, const sl_lease *lease, sl_error *err)
{
    const sl_regions *regions = &call->table->regions;
    size_t index = sl_table_locate(call->table, lease->region->start);
    if (index + 1 == regions->count || !sl_may_merge_unnoticed(lease, regions->items[index + 1]))
        return SL_END;
    if (!sl_vector_push(call->memory, &shake->split_tables, lease->table_id))
        return sl_out_of_memory(err);
    sl_words boundary = sl_say("%s", sl_show(lease->region->end).text);
    sl_status status = sl_merge_unflushed(shake->server, call, index, err);
    if (status != SL_OK)
        return status;
    regions->items[index]->due = 0;
    status = tell(shake, err, "the regions that met at '%s' were merged before its first row", boundary.text);
    if (status == SL_OK)
        status = note(shake, SL_MERGE_UNDER_SCAN, (sl_bytes){0}, err);
    return status == SL_OK ? sl_fail(err, SL_NOT_SERVING_REGION, "the region has been merged (shaken)")
                           : status;
}

static bool may_restart(const sl_call *call, const sl_region *region)
{
    return sl_next_server(call->servers, call->table, region) != region->server &&
           sl_scanner_count(call->servers, region->server) == 1;
}

/* No region is flushed, which could change what later reads return. And no other scanner is lost, at whatever
 * point it has reached. So with one server, or beside other scanners, only this scanner ends. */
static sl_status lose_scanner(sl_shake *shake, const sl_call *call, const sl_lease *lease,
                              sl_disturbance_kind kind, sl_error *err)
{
    sl_region *region = lease->region;
    int from = region->server, to = sl_next_server(call->servers, call->table, region);
    bool moves = kind == SL_REGION_MOVED, travels = moves && to != from && region->read_points.count == 1;
    bool restarts = kind == SL_SERVER_RESTARTED && may_restart(call, region);
    sl_words what = travels    ? sl_say("the region moved from server %d to server %d", from, to)
                    : restarts ? sl_say("server %d restarted", from)
                               : sl_say("%s", moves ? "the region moved" : "the lease was lost");
    sl_status status = tell(shake, err, "%s while the scan stood %s", what.text, place_of(shake, lease).text);
    if (status == SL_OK)
        status = note(shake, kind, (sl_bytes){0}, err);
    if (status == SL_OK && restarts)
        status = sl_restart_in_place(call, from, err);
    if (status != SL_OK)
        return status;
    if (travels) {
        sl_move_unflushed(call, call->table, region, to);
        region->due = 0; /* a compaction too could change them */
    }
    if (moves)
        return sl_fail(err, SL_NOT_SERVING_REGION, "the region has moved (shaken)");
    return sl_fail(err, SL_UNKNOWN_SCANNER, "Unknown scanner '%" PRIu64 "': its lease has lapsed (shaken)",
                   lease->id);
}

static bool client_recovers(const sl_call *call, const sl_scan_request *request)
{
    return call->setup->config->client.retries > 0 && request->handles_partials &&
           request->handles_heartbeats;
}

static bool may_fail_opening(const sl_call *call, const sl_scan_request *request)
{
    return client_recovers(call, request) && request->scanner_id == 0 && request->read_point == 0;
}

static bool may_fail_in_mid_scan(const sl_shake *shake, const sl_call *call, const sl_scan_request *request,
                                 const sl_lease *lease)
{
    return client_recovers(call, request) && request->scanner_id != 0 &&
           shake->history->current->shaken_lease.may_lapse && sl_may_resume_unnoticed(lease);
}

/* SL_END if the call is to be answered. */
static sl_status try_failure(sl_shake *shake, sl_call *call, const sl_scan_request *request,
                             const sl_lease *lease, sl_error *err)
{
    sl_shaken_scan *scan = &shake->history->current->shaken;
    if (may_fail_opening(call, request)) {
        bool merges =
            sl_server_count(call->servers) > 1 && is_due_to_split(shake, lease->table_id, MERGES_AT_OPENING);
        return merges ? try_merge(shake, call, lease, err)
                      : try_split(shake, call, lease, SPLITS_AT_OPENING, err);
    }
    if (scan->losses == LOSSES_PER_SCAN || !may_fail_in_mid_scan(shake, call, request, lease))
        return SL_END;
    sl_status status = try_split(shake, call, lease, SPLITS_IN_MID_SCAN, err);
    if (status == SL_END && happens(scan, 60)) {
        sl_disturbance_kind kind = happens(scan, 50) ? SL_REGION_MOVED
                                   : may_restart(call, lease->region) && happens(scan, 50)
                                       ? SL_SERVER_RESTARTED
                                       : SL_LEASE_LAPSED;
        status = lose_scanner(shake, call, lease, kind, err);
    }
    scan->losses += status != SL_END;
    return status;
}

/* Replies grow with what has been sent, so that a long scan takes few more calls than a short one. */
static sl_cut plan_cut(sl_shaken_scan *scan, const sl_scan_request *request, const sl_lease *lease)
{
    sl_cut cut = {.kind = SL_CUT_AFTER_RESULT, .only_cut = sl_needs_exact_cuts(request, lease)};
    cut.cells = 1 + sl_draw_bits(&scan->random) % (3 + (uint64_t)scan->cells / 2);
    cut.random = sl_draw_bits(&scan->random);
    cut.heartbeat = happens(scan, 75) && scan->takes_heartbeats;
    if (happens(scan, 15) && scan->takes_heartbeats)
        cut.kind = SL_CUT_AT_ONCE;
    else if (happens(scan, 60) && scan->takes_pieces)
        cut.kind = SL_CUT_IN_RESULT;
    return cut;
}

static bool awaits(const sl_disturbance *listed, const sl_shaken_scan *scan)
{
    return !listed->done && (listed->scan == 0 || listed->scan == scan->number);
}

/* How many of a result's cells come before the place; 0 if it is not there. */
static size_t cells_before(const sl_scan_place *place, const sl_cell *cells, size_t count, bool partial)
{
    if (!sl_cell_is_in_row(cells, place->row))
        return 0;
    for (size_t i = 0; place->family.size > 0 && i < count; i++)
        if (sl_bytes_equal(sl_cell_family(&cells[i]), place->family) &&
            sl_bytes_equal(sl_cell_qualifier(&cells[i]), place->qualifier))
            return i + 1;
    return place->family.size > 0 || partial ? 0 : count;
}

/* Ends the reply at the first listed place in this result. What is listed next for that place meets the next
 * call. */
static void aim(sl_cut *cut, const sl_cells *cells, size_t first, bool partial)
{
    sl_shake *shake = cut->context;
    const sl_scan_record *record = shake->history->current;
    size_t count = cells->count - first, kept = 0;
    for (size_t i = 0; i < shake->plan.only.count; i++) {
        sl_disturbance *listed = &shake->plan.only.items[i];
        if (!awaits(listed, &record->shaken) || listed->reached)
            continue;
        size_t before = cells_before(&listed->place, cells->items + first, count, partial);
        if (kept > 0 && (before != kept || listed->kind <= SL_HEARTBEAT))
            break;
        if ((kept = before) == 0)
            continue;
        listed->scan = record->shaken.number;
        listed->reached = true;
        listed->done = listed->kind <= SL_HEARTBEAT;
        cut->heartbeat |= record->shaken.takes_heartbeats &&
                          (listed->kind == SL_HEARTBEAT ||
                           (listed->kind >= SL_LEASE_LAPSED && !record->shaken_lease.may_lapse));
    }
    cut->kind =
        kept > 0 && kept < count && record->shaken.takes_pieces ? SL_CUT_IN_RESULT : SL_CUT_AFTER_RESULT;
    cut->cells = kept > 0 ? first + kept : SIZE_MAX;
}

/* A disturbance whose place has been reached waits for a call at which a seed could have made it. */
static sl_status follow_list(sl_shake *shake, sl_call *call, const sl_scan_request *request,
                             const sl_lease *lease, sl_cut *cut, sl_error *err)
{
    const sl_shaken_scan *scan = &shake->history->current->shaken;
    bool opening = may_fail_opening(call, request),
         midway = may_fail_in_mid_scan(shake, call, request, lease);
    *cut = (sl_cut){SL_CUT_AFTER_RESULT, SIZE_MAX, .only_cut = sl_needs_exact_cuts(request, lease),
                    .aim = aim, .context = shake};
    for (size_t i = 0; i < shake->plan.only.count; i++) {
        sl_disturbance *listed = &shake->plan.only.items[i];
        if (!awaits(listed, scan) || !listed->reached)
            continue;
        sl_status status = SL_END;
        if (listed->kind == SL_EMPTY_HEARTBEAT && scan->takes_heartbeats) {
            *cut = (sl_cut){SL_CUT_AT_ONCE, .heartbeat = true, .only_cut = cut->only_cut};
            status = SL_OK;
        } else if (listed->kind == SL_SPLIT_UNDER_SCAN) {
            if ((opening || midway) && sl_may_split_unnoticed(lease) &&
                sl_table_region(call->table, listed->split_row) == lease->region &&
                !sl_bytes_equal(listed->split_row, lease->region->start))
                status = split_at(shake, call, lease, listed->split_row, err);
        } else if (listed->kind == SL_MERGE_UNDER_SCAN) {
            status = opening ? try_merge(shake, call, lease, err) : SL_END;
        } else if (listed->kind >= SL_LEASE_LAPSED && midway) {
            status = lose_scanner(shake, call, lease, listed->kind, err);
        }
        if ((listed->done = status != SL_END))
            return status;
    }
    return SL_OK;
}

/* Before a call is answered: plans its cut, or fails it. */
static sl_status shake_call(sl_shake *shake, sl_call *call, const sl_scan_request *request, sl_lease *lease,
                            sl_cut *cut, sl_error *err)
{
    sl_shaken_scan *scan = &shake->history->current->shaken;
    if (request->results <= 0 || request->close)
        return SL_OK;
    if (scan->round != shake->round) {
        uint64_t seed = (uint64_t)shake->plan.seed;
        shake->scans++;
        *scan =
            (sl_shaken_scan){.round = shake->round, .number = shake->scans, .random = sl_draw_bits(&seed)};
        scan->random += sl_draw_bits(&(uint64_t){scan->number});
    }
    scan->calls++;
    if (scan->left_alone)
        return SL_OK;
    const char *reason = sl_why_not_to_shake(request, lease);
    scan->left_alone = reason != NULL;
    if (reason)
        return tell(shake, err, "left alone, because %s", reason);
    if (request->scanner_id == 0)
        shake->history->current->shaken_lease.from_its_start = request->read_point == 0;
    scan->takes_heartbeats = request->handles_partials && request->handles_heartbeats;
    scan->takes_pieces =
        request->handles_partials && !(lease->filter && sl_filter_plan_needs_whole_rows(lease->filter));
    if (shake->plan.listed)
        return follow_list(shake, call, request, lease, cut, err);
    sl_status status = try_failure(shake, call, request, lease, err);
    if (status != SL_END)
        return status;
    *cut = plan_cut(scan, request, lease);
    return SL_OK;
}

static sl_status tell_cut(sl_shake *shake, const sl_scan_reply *reply, sl_error *err)
{
    sl_disturbance_kind kind = reply->results.count == 0 ? SL_EMPTY_HEARTBEAT
                               : reply->heartbeat        ? SL_HEARTBEAT
                                                         : SL_REPLY_CUT;
    if (note(shake, kind, (sl_bytes){0}, err) != SL_OK)
        return SL_NO_MEMORY;
    if (reply->results.count == 0)
        return tell(shake, err, "the reply was an empty heartbeat");
    const sl_cell *last = &reply->cells.items[reply->cells.count - 1];
    const char *what = reply->heartbeat ? "a heartbeat ended the reply" : "the reply ended";
    if (!reply->results.items[reply->results.count - 1].partial)
        return tell(shake, err, "%s after row '%s'", what, sl_show(sl_cell_row(last)).text);
    return tell(shake, err, "%s inside row '%s', after %s:%s", what, sl_show(sl_cell_row(last)).text,
                sl_show(sl_cell_family(last)).text, sl_show(sl_cell_qualifier(last)).text);
}

static sl_status note_place(sl_scan_record *record, const sl_scan_reply *reply, sl_error *err)
{
    sl_cell last;
    record->shaken.place = (sl_scan_place){0};
    sl_status status =
        sl_cell_copy_key(&reply->cells.items[reply->cells.count - 1], &record->shaken_key, &last, err);
    if (status == SL_OK && reply->results.items[reply->results.count - 1].partial)
        record->shaken.place =
            (sl_scan_place){sl_cell_row(&last), sl_cell_family(&last), sl_cell_qualifier(&last)};
    else if (status == SL_OK)
        record->shaken.place.row = sl_cell_row(&last);
    return status;
}

/* The blocking client counts reopenings against its retries until it hands out results, which a heartbeat
 * makes it do. And it resumes after its last result: if that came from another region, it goes back there
 * with this one's read point. So a scanner is lost only after a result and a heartbeat. A resumed one may be
 * repeating itself until it ends a row. */
static sl_status note_reply(sl_shake *shake, const sl_lease *lease, const sl_cut *cut,
                            const sl_scan_reply *reply, sl_error *err)
{
    sl_shaken_lease *state = &shake->history->current->shaken_lease;
    bool pieces_are_new = lease->scan->allow_partial && state->from_its_start;
    for (size_t i = 0; i < reply->results.count && !state->client_is_here; i++)
        state->client_is_here = pieces_are_new || !reply->results.items[i].partial;
    state->may_lapse |= state->client_is_here && reply->heartbeat;
    shake->history->current->shaken.cells += (int64_t)reply->cells.count;
    sl_status status = reply->cells.count > 0 ? note_place(shake->history->current, reply, err) : SL_OK;
    return status == SL_OK && cut->made && reply->more_results ? tell_cut(shake, reply, err) : status;
}

static sl_status hear(sl_listener *listener, const sl_event *event)
{
    sl_shake *shake = (sl_shake *)listener;
    if (event->kind == SL_ENGINE_STOPPED)
        clear(shake);
    else if (event->kind == SL_REPLY_DUE && shake->on)
        return shake_call(shake, event->call, event->scan, event->lease, event->cut, event->err);
    else if (event->kind == SL_REPLY_READ && event->cut->kind != SL_NO_CUT)
        return note_reply(shake, event->lease, event->cut, event->reply, event->err);
    return SL_OK;
}

bool sl_shake_add(const sl_view *view)
{
    unsigned wants = SL_WANTS(SL_REPLY_DUE) | SL_WANTS(SL_REPLY_READ) | SL_WANTS(SL_ENGINE_STOPPED);
    sl_shake *shake = (sl_shake *)sl_add_listener(view, sizeof *shake, hear, wants);
    if (!shake)
        return false;
    shake->history = sl_history_of(view);
    shake->server = view->server;
    return true;
}

sl_shake *sl_shake_of(const sl_view *view)
{
    return (sl_shake *)sl_find_listener(view, hear);
}
