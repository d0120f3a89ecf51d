#include "src/observe/explanation.h"

enum {
    LISTED_CALLS = 1000,
};

const char *sl_file_use_name(sl_file_use use)
{
    static const char *const reasons[] = {[SL_FILE_OUT_OF_TIME_RANGE] = "time_range",
                                          [SL_FILE_EXPIRED] = "expired",
                                          [SL_FILE_OUT_OF_KEY_RANGE] = "key_range",
                                          [SL_FILE_NOT_IN_BLOOM] = "bloom"};
    return reasons[use];
}

const char *sl_skip_reason_name(sl_skip_reason reason)
{
    static const char *const reasons[SL_SKIP_REASON_COUNT] = {
        [SL_SKIP_SEEN] = "seen",           [SL_SKIP_VERSION] = "versions",
        [SL_SKIP_COLUMN] = "columns",      [SL_SKIP_TIME_RANGE] = "time_range",
        [SL_SKIP_EXPIRED] = "expired",     [SL_SKIP_MARKER] = "delete_markers",
        [SL_SKIP_DELETED] = "deleted",     [SL_SKIP_FILTER] = "filter",
        [SL_SKIP_OFFSET] = "family_offset"};
    return reasons[reason];
}

const char *sl_block_kind_name(sl_block_kind kind)
{
    static const char *const kinds[] = {[SL_KIND_DATA] = "data",
                                        [SL_KIND_INDEX] = "index",
                                        [SL_KIND_BLOOM] = "bloom",
                                        [SL_KIND_OTHER] = "other"};
    return kinds[kind];
}

static sl_bytes keep(sl_explanation *self, sl_bytes bytes)
{
    return sl_arena_keep(&self->arena, &bytes) ? bytes : (sl_bytes){0};
}

/* A file that comes up again stays used, if it once was. */
static void note_file(sl_explanation *self, const sl_store_file *file, sl_file_use use)
{
    for (size_t i = 0; i < self->files.count; i++) {
        sl_considered_file *known = &self->files.items[i];
        if (known->id == file->id) {
            known->use = use == SL_FILE_USED ? use : known->use;
            return;
        }
    }
    sl_considered_file considered = {.id = file->id,
                                     .region = self->region,
                                     .family = keep(self, sl_family_name(file->family)),
                                     .cells = file->hfile->cell_count,
                                     .bytes = file->hfile->size,
                                     .use = use};
    (void)sl_vector_push(self->arena.memory, &self->files, considered);
}

static void hear(sl_read_listener *listener, const sl_read_event *event)
{
    sl_explanation *self = (sl_explanation *)listener;
    switch (event->kind) {
    case SL_REGION_ENTERED:
        if (!sl_bytes_equal(self->region, event->row))
            self->region = keep(self, event->row);
        break;
    case SL_FILE_JUDGED:
        note_file(self, event->file, event->use);
        break;
    case SL_CELL_JUDGED:
        self->skipped[event->match.skipped] += event->match.skipped && !sl_is_fake_key(event->cell);
        break;
    case SL_CELLS_DROPPED:
        self->skipped[event->match.skipped] += event->count;
        break;
    case SL_SEEK_MADE:
        self->seeks++;
        break;
    default:
        break;
    }
}

static sl_explained_call new_call(const sl_allocator *memory)
{
    sl_buffer empty = {.memory = memory};
    return (sl_explained_call){
        .calls = 1, .region = empty, .first_row = empty, .last_row = empty, .next_row = empty};
}

sl_explanation *sl_explanation_new(const sl_allocator *memory)
{
    sl_explanation *self = sl_alloc_zeroed(memory, 1, sizeof *self);
    if (self) {
        self->listener.hear = hear;
        self->arena.memory = sl_pool_init(&self->pool, memory);
        self->current = new_call(self->arena.memory);
    }
    return self;
}

void sl_explanation_free(sl_explanation *self)
{
    if (!self)
        return;
    sl_pool_free(&self->pool);
    sl_free(self->pool.source, self);
}

static const char *why_scanner_ended(const sl_scan_record *record, const sl_event *event)
{
    const sl_lease *lease = event->lease;
    if (event->at_limit)
        return "limit";
    if (sl_region_scanner_filter_is_done(lease->scanner))
        return "filter";
    bool stops = record->read.stop.size > 0 && sl_scan_record_ends_in(record, lease->region);
    return stops ? "stop_row" : "region_end";
}

const char *sl_why_reply_ended(const sl_scan_record *record, const sl_event *event)
{
    const sl_scan_reply *reply = event->reply;
    const sl_scanner_context *context = event->context;
    if (event->scan->results <= 0)
        return NULL;
    if (!reply->more_results || !reply->more_in_region)
        return why_scanner_ended(record, event);
    if (event->cut->made)
        return "shaken";
    if (sl_size_limit_reached(context, SL_BETWEEN_ROWS))
        return "size";
    if (context->out_of_time)
        return context->time_limit_ms > 0 && context->elapsed_ms >= context->time_limit_ms ? "time"
                                                                                           : "streaming";
    return reply->results.count > 0 && reply->results.items[reply->results.count - 1].partial ? "batch"
                                                                                              : "caching";
}

void sl_explanation_note_reply(const sl_scan_record *record, const sl_event *event)
{
    sl_explanation *self = record->explanation;
    const sl_lease *lease = event->lease;
    const sl_scan_reply *reply = event->reply;
    sl_explained_call *call = &self->current;
    sl_bytes row = sl_buffer_bytes(&lease->partial_row);
    for (size_t i = 0; i < reply->results.count; i++) {
        const sl_result *result = &reply->results.items[i];
        call->rows += !sl_cell_is_in_row(result->cells, row);
        call->partial = result->partial;
        row = sl_result_row(result);
    }
    call->cells = (int64_t)reply->cells.count;
    if (call->cells > 0) {
        sl_buffer_set(&call->first_row, sl_cell_row(reply->cells.items), NULL);
        sl_buffer_set(&call->last_row, row, NULL);
    }
    if (reply->more_results && reply->more_in_region)
        sl_buffer_set(&call->next_row, sl_lease_row_ahead(lease), NULL);
    call->has_region = true;
    sl_buffer_set(&call->region, lease->region->start, NULL);
    call->ended = sl_why_reply_ended(record, event);
}

/* `into` keeps where it began, and takes over how `next` ended. The rest of `next` is freed. */
static void merge(sl_explained_call *into, sl_explained_call *next)
{
    into->calls++;
    into->ended = next->ended;
    into->status = next->status;
    into->rows += next->rows;
    into->cells += next->cells;
    sl_counts_add(&into->counts, &next->counts);
    if (into->first_row.size == 0)
        sl_buffer_swap(&into->first_row, &next->first_row);
    if (next->cells > 0) {
        into->partial = next->partial;
        sl_buffer_swap(&into->last_row, &next->last_row);
    }
    sl_buffer_swap(&into->next_row, &next->next_row);
    sl_buffer_free(&next->region);
    sl_buffer_free(&next->first_row);
    sl_buffer_free(&next->last_row);
    sl_buffer_free(&next->next_row);
}

void sl_explanation_end_call(sl_explanation *self, const sl_scan_request *request, const sl_counts *counts,
                             sl_status status)
{
    const sl_allocator *memory = self->arena.memory;
    sl_explained_call call = self->current;
    self->current = new_call(memory);
    call.counts = *counts;
    call.status = status;
    if (sl_failed(status))
        call.ended = "error";
    else if (!call.ended)
        call.ended = request->close ? "close" : "nothing_asked";
    if (self->calls.count == LISTED_CALLS)
        merge(&self->calls.items[LISTED_CALLS - 1], &call);
    else
        (void)sl_vector_push(memory, &self->calls, call);
}
