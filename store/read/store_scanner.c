#include "store/read/store_scanner.h"

#include <inttypes.h>

#include "store/read/file_cursor.h"
#include "store/read/sources.h"
#include "store/read/trace.h"

struct sl_store_scanner {
    sl_cursor base;
    sl_family_read read;
    sl_sources sources;
    sl_matcher matcher;
    bool is_get;
    bool takes_runs; /* the read wants the newest version of every column, whatever it holds */
    sl_seek_mode seek_mode;
    int64_t max_row_size;
    int64_t stream_after; /* bytes; SL_LATEST if the scanner will not switch */

    bool finished;
    int64_t bytes_seen, cells_seen;
    bool front_counted;   /* HBase counts the cell that ends a row, and again only if a reply came between */
    int64_t taken_in_row; /* with those that the family offset passes over */
    sl_buffer fake_key;   /* a cursor reuses its own copy at its next lazy seek */
};

static const sl_cell *front_cell(const sl_store_scanner *self)
{
    return self->finished ? NULL : sl_merge_cell(&self->sources.merge);
}

static sl_status finish(sl_store_scanner *self)
{
    self->finished = true;
    return SL_END;
}

static sl_status begin_row(sl_store_scanner *self, const sl_cell *cell, sl_error *err)
{
    self->taken_in_row = 0;
    return sl_matcher_begin_row(&self->matcher, cell, err);
}

/* After the sources have been replaced. */
static sl_status resume_row(sl_store_scanner *self, sl_error *err)
{
    const sl_cell *cell = front_cell(self);
    return !cell || sl_matcher_is_in_row_of(&self->matcher, cell) ? SL_OK : begin_row(self, cell, err);
}

/* Sets `row_changed` if the flush dropped the rest of the row that the scanner stood in. */
static sl_status follow_flush(sl_store_scanner *self, bool *row_changed, sl_error *err)
{
    *row_changed = false;
    if (!self->sources.flush_pending || !front_cell(self))
        return SL_OK;
    sl_cell before = *front_cell(self);
    sl_status status = sl_sources_follow_flush(&self->sources, err);
    if (status != SL_OK)
        return status;
    *row_changed = !front_cell(self) || !sl_same_row(&before, front_cell(self));
    return resume_row(self, err);
}

/* A fake key is no cell. */
static inline void trace_skip(const sl_store_scanner *self, const sl_cell *cell, sl_skip_reason reason)
{
    if (self->read.trace)
        self->read.trace->skipped[reason] += cell->timestamp != SL_OLDEST;
}

static void trace_seek(const sl_store_scanner *self)
{
    if (self->read.trace)
        self->read.trace->seeks++;
}

/* The first step of a move leaves the cell that was judged, and each further one a cell that was not. */
static void trace_steps(const sl_store_scanner *self, sl_match match, int64_t steps)
{
    sl_skip_reason reason = match.skipped ? match.skipped : SL_SKIP_VERSION;
    if (match.move == SL_MOVE_NEXT_ROW && reason != SL_SKIP_FILTER)
        reason = sl_columns_done(&self->matcher.columns) ? SL_SKIP_COLUMN : SL_SKIP_FILTER;
    self->read.trace->skipped[reason] += steps > 1 ? steps - 1 : 0;
}

static sl_status seek_onwards(sl_store_scanner *self, const sl_cell *key, sl_error *err)
{
    trace_seek(self);
    return sl_merge_seek(&self->sources.merge, key, self->seek_mode, err);
}

static sl_status seek_past_row(sl_store_scanner *self, const sl_cell *cell, sl_error *err)
{
    if (self->read.read->reversed) {
        trace_seek(self);
        return sl_merge_previous_row(&self->sources.merge, sl_cell_row(cell), err);
    }
    sl_cell key = sl_last_on_row(sl_cell_row(cell));
    return seek_onwards(self, &key, err);
}

/* Whether the rest of the front cell's row lies in one file alone. */
static inline bool row_is_in_one_file(const sl_merge *merge)
{
    return merge->front->is_file &&
           (merge->waiting.count == 0 || !sl_same_row(merge->waiting.items[0]->cell, merge->front->cell));
}

/* Stepping is cheaper than seeking while the target lies in the block at hand. Steps past the cell's row or
 * column if that is known to hold all the way, and returns SL_END if a seek must do the rest. */
static sl_status step_past(sl_store_scanner *self, const sl_cell *cell, const sl_cell *target, bool whole_row,
                           sl_error *err)
{
    sl_merge *merge = &self->sources.merge;
    const sl_cell *next;
    do {
        const sl_cell *next_block = merge->front->next_block_key;
        if (!next_block || sl_compare_keys(next_block, target) < 0)
            return SL_END;
        if (whole_row && row_is_in_one_file(merge) && sl_same_row(cell, merge->front->cell))
            self->cells_seen += (int64_t)sl_file_cursor_pass_cells(merge->front);
        sl_status status = sl_merge_next(merge, err);
        if (status != SL_OK)
            return status;
        self->cells_seen++;
        next = sl_merge_cell(merge);
    } while (next && sl_same_row(cell, next) &&
             (whole_row || (sl_compare_qualifiers(cell, next) == 0 &&
                            sl_bytes_equal(sl_cell_family(cell), sl_cell_family(next)))));
    /* A step from a fake key goes on from wherever its file really was, which may be short of it. */
    bool from_fake_key = self->seek_mode == SL_SEEK_LAZILY_WITH_BLOOM && cell->timestamp == SL_OLDEST;
    return !whole_row && next && from_fake_key ? SL_END : SL_OK;
}

static sl_status go_to_next_column(sl_store_scanner *self, const sl_cell *cell, sl_error *err)
{
    /* With no named column ahead, HBase compares the next block's key with the end of the whole row. */
    sl_cell target = sl_columns_next(&self->matcher.columns) ? sl_matcher_next_column(&self->matcher, cell)
                                                             : sl_last_on_row(sl_cell_row(cell));
    sl_status status = step_past(self, cell, &target, false, err);
    if (status != SL_END)
        return status;
    target = sl_matcher_next_column_seek(&self->matcher, cell);
    return seek_onwards(self, &target, err);
}

static bool is_in_last_row(const sl_store_scanner *self, const sl_cell *cell)
{
    const sl_read *read = self->read.read;
    if (self->is_get && !read->raw)
        return true;
    /* At an inclusive stop row HBase still moves on, and reads the next row's first cell. */
    int order = sl_read_compare_to_stop(read, self->sources.merge.order, cell);
    return order > 0 || (order == 0 && !read->include_stop);
}

static sl_status go_to_next_row(sl_store_scanner *self, const sl_cell *cell, bool may_step, sl_error *err)
{
    if (is_in_last_row(self, cell))
        return finish(self);
    self->matcher.in_row = false;
    sl_cell target = sl_last_on_row(sl_cell_row(cell));
    sl_status status = may_step && !self->is_get ? step_past(self, cell, &target, true, err) : SL_END;
    return status == SL_END ? seek_past_row(self, cell, err) : status;
}

static sl_status go_to_hint(sl_store_scanner *self, const sl_cell *cell, sl_error *err)
{
    const sl_cell *hint = sl_filter_hint(self->read.filter, cell);
    int order = hint ? sl_order_cells(self->sources.merge.order, hint, cell) : 0;
    if (self->read.read->reversed ? order < 0 : order > 0)
        return seek_onwards(self, hint, err);
    return sl_merge_next(&self->sources.merge, err);
}

static sl_status make_move(sl_store_scanner *self, const sl_cell *front, sl_move move, sl_error *err)
{
    sl_cell cell = *front;
    sl_status status =
        cell.timestamp == SL_OLDEST ? sl_cell_copy_key(front, &self->fake_key, &cell, err) : SL_OK;
    if (status != SL_OK)
        return status;
    switch (move) {
    case SL_MOVE_NEXT_COLUMN:
        return go_to_next_column(self, &cell, err);
    case SL_MOVE_NEXT_ROW:
        return go_to_next_row(self, &cell, true, err);
    case SL_MOVE_TO_HINT:
        return go_to_hint(self, &cell, err);
    case SL_MOVE_SCAN_ENDED:
        return finish(self);
    case SL_MOVE_BEFORE_COLUMN:
    case SL_MOVE_BEFORE_MARKER:
        return sl_fail(err, move == SL_MOVE_BEFORE_COLUMN ? SL_IO : SL_ILLEGAL_STATE,
                       "The columns of row %s came out of order", sl_show(sl_cell_row(&cell)).text);
    default:
        return sl_out_of_memory(err);
    }
}

static sl_status go(sl_store_scanner *self, const sl_cell *front, sl_match match, sl_error *err)
{
    int64_t seen = self->cells_seen;
    sl_status status = make_move(self, front, match.move, err);
    if (self->read.trace)
        trace_steps(self, match, self->cells_seen - seen);
    return status;
}

/* Charges the call for looking at the front cursor's cell. False if the call is out of time. */
static inline bool look_at(sl_store_scanner *self, sl_cursor *front, size_t size, sl_scanner_context *context)
{
    if (context->out_of_time && sl_time_limit_reached(context, SL_BETWEEN_CELLS) &&
        (self->bytes_seen > self->stream_after ||
         self->cells_seen % self->sources.store->family.cells_per_time_check == 0))
        return false;
    self->bytes_seen += (int64_t)size;
    if (self->bytes_seen > self->stream_after)
        context->out_of_time = true;
    context->block_bytes += front->uncharged_block_bytes;
    front->uncharged_block_bytes = 0;
    if (context->last_row)
        sl_buffer_set(context->last_row, sl_cell_row(front->cell), NULL);
    return true;
}

static inline void count_cell(sl_store_scanner *self, sl_scanner_context *context)
{
    if (self->front_counted)
        self->front_counted = false;
    else
        self->cells_seen++;
    sl_spend_cell_time(context);
}

/* What one call of sl_store_scanner_next() has taken. */
typedef struct haul {
    sl_cells *out;
    size_t count;
    int64_t bytes;
    const sl_cell *transformed; /* the last cell, as the filter left it */
} haul;

/* SL_END if the row has now given as many cells as the family limit allows. */
static inline sl_status take(sl_store_scanner *self, const sl_cell *cell, size_t size, haul *taken,
                             sl_scanner_context *context, sl_error *err)
{
    const sl_read *read = self->read.read;
    if (!sl_vector_reserve(self->sources.store->context->memory, taken->out, 1))
        return sl_out_of_memory(err);
    sl_cell *copy = &taken->out->items[taken->out->count];
    *copy = *cell;
    if (self->read.filter) {
        sl_filter_transform(self->read.filter, copy);
        cell = taken->transformed = copy;
    }
    if (++self->taken_in_row <= read->family_offset) {
        trace_skip(self, cell, SL_SKIP_OFFSET);
        return SL_OK;
    }
    taken->count++;
    if (!context->discarding) {
        taken->out->count++;
        sl_add_progress(context, size, cell->heap_size);
    } else {
        trace_skip(self, cell, SL_SKIP_FILTER);
    }
    taken->bytes += (int64_t)size;
    if (taken->bytes > self->max_row_size)
        return sl_fail(err, SL_ROW_TOO_BIG,
                       "Max row size allowed: %" PRId64 ", but the row %s is bigger than that",
                       self->max_row_size, sl_show(sl_cell_row(cell)).text);
    bool full =
        read->family_limit >= 0 && self->taken_in_row >= (int64_t)read->family_limit + read->family_offset;
    return full ? SL_END : SL_OK;
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline bool may_take_run(const sl_store_scanner *self, const sl_scanner_context *context)
{
    return self->sources.merge.front->is_file && context->ms_per_cell <= 0 && !context->out_of_time &&
           !context->discarding && !sl_size_limit_reached(context, SL_BETWEEN_CELLS);
}

/* How many bytes stay well short of every limit on size. */
static inline int64_t bytes_to_spare(const sl_store_scanner *self, int64_t taken_in_row,
                                     const sl_scanner_context *context)
{
    int64_t bytes = least(self->stream_after - self->bytes_seen, self->max_row_size - taken_in_row);
    if (context->size_limit <= 0)
        return bytes;
    return least(bytes, least(context->size_limit - context->taken.bytes,
                              context->size_limit - context->taken.heap_bytes));
}

static inline void count_plain_cells(sl_store_scanner *self, int64_t cells, int64_t bytes, int64_t heap_bytes,
                                     sl_scanner_context *context)
{
    self->bytes_seen += bytes;
    self->cells_seen += cells;
    context->taken.bytes += bytes;
    context->taken.heap_bytes += heap_bytes;
}

/* A shortcut after a cell has been taken: takes the plain cells behind it at once, and leaves each count as
 * taking them one by one would. */
static inline void take_run(sl_store_scanner *self, haul *taken, sl_scanner_context *context)
{
    const sl_merge *merge = &self->sources.merge;
    if (!may_take_run(self, context) || self->matcher.deletes.any || !row_is_in_one_file(merge))
        return;
    sl_cells *out = taken->out;
    sl_plain_cells run = {.out = out->items + out->count,
                          .most_cells = out->capacity - out->count,
                          .most_bytes = bytes_to_spare(self, taken->bytes, context),
                          .oldest_timestamp = self->matcher.columns.oldest_unexpired};
    if (context->batch_limit > 0)
        run.most_cells = (size_t)least((int64_t)run.most_cells, context->batch_limit - context->taken.batch);
    sl_file_cursor_read_cells(merge->front, &run);
    if (run.count == 0)
        return;
    out->count += run.count;
    count_plain_cells(self, (int64_t)run.count, run.bytes, run.heap_bytes, context);
    sl_columns_count_any(&self->matcher.columns, &run.out[run.count - 1], true);
    self->taken_in_row += (int64_t)run.count;
    taken->count += run.count;
    taken->bytes += run.bytes;
    context->taken.batch += (int64_t)run.count;
}

/* HBase moves on from the key that the filter has given a cell. From an earlier row it would never get on. */
static const sl_cell *key_to_leave(const sl_store_scanner *self, const sl_cell *cell,
                                   const sl_cell *transformed)
{
    int order = transformed->row == cell->row
                    ? 0
                    : sl_order_rows(self->sources.merge.order, sl_cell_row(transformed), sl_cell_row(cell));
    return (self->read.read->reversed ? order > 0 : order < 0) ? cell : transformed;
}

static sl_status take_row(sl_store_scanner *self, sl_cells *out, sl_scanner_context *context, sl_error *err)
{
    sl_merge *merge = &self->sources.merge;
    haul taken = {.out = out};
    while (merge->front) {
        const sl_cell *cell = merge->front->cell;
        size_t size = sl_cell_reply_size(cell);
        if (!look_at(self, merge->front, size, context))
            return SL_OK;
        sl_match match = sl_matcher_match(&self->matcher, cell);
        if (match.move == SL_MOVE_ROW_ENDED) {
            self->cells_seen++;
            self->front_counted = true;
            self->matcher.in_row = false;
            return self->is_get ? finish(self) : SL_OK;
        }
        count_cell(self, context);
        sl_status status = sl_filter_status(self->read.filter, err);
        if (status != SL_OK)
            return status;
        if (match.skipped) {
            trace_skip(self, cell, match.skipped);
        } else {
            status = take(self, cell, size, &taken, context, err);
            if (taken.transformed)
                cell = key_to_leave(self, cell, taken.transformed);
            if (status == SL_END) {
                sl_cell last = *cell;
                return go_to_next_row(self, &last, false, err);
            }
            if (status == SL_OK && self->takes_runs)
                take_run(self, &taken, context);
        }
        if (status == SL_OK)
            status = match.move == SL_MOVE_NEXT_CELL ? sl_merge_next(merge, err) : go(self, cell, match, err);
        if (status != SL_OK)
            return status;
        if (sl_size_limit_reached(context, SL_BETWEEN_CELLS) && match.skipped)
            return SL_OK;
        if (!match.skipped &&
            (sl_batch_limit_reached(context) || sl_size_limit_reached(context, SL_BETWEEN_CELLS)))
            break;
    }
    return taken.count > 0 ? SL_OK : finish(self);
}

static sl_status publish(sl_store_scanner *self, sl_status status)
{
    self->base.cell = sl_failed(status) ? NULL : front_cell(self);
    return status == SL_OK && !self->base.cell ? SL_END : status;
}

sl_status sl_store_scanner_next(sl_store_scanner *self, sl_cells *out, sl_scanner_context *context,
                                sl_error *err)
{
    context->mid_row = false;
    bool row_changed;
    sl_status status = follow_flush(self, &row_changed, err);
    if (status != SL_OK || row_changed || !front_cell(self))
        return publish(self, status);
    if (!self->matcher.in_row || !sl_limits_can_split_rows(context))
        status = begin_row(self, front_cell(self), err);
    return publish(self, status == SL_OK ? take_row(self, out, context, err) : status);
}

/* The nearer of the stop row and the row at which another cursor waits. False if there is neither. */
static bool find_bound(const sl_store_scanner *self, sl_bytes *bound)
{
    const sl_cursors *waiting = &self->sources.merge.waiting;
    *bound = self->read.read->stop;
    if (waiting->count == 0 ||
        sl_read_compare_to_stop(self->read.read, SL_BYTE_ORDER, waiting->items[0]->cell) >= 0)
        return bound->size > 0;
    *bound = sl_cell_row(waiting->items[0]->cell);
    return true;
}

sl_status sl_store_scanner_next_rows(sl_store_scanner *self, sl_row_run *run, sl_scanner_context *context,
                                     sl_error *err)
{
    /* `front_counted` says that the cell has been looked at in this call, as the end of the row before. */
    if (!self->takes_runs || !front_cell(self) || self->matcher.in_row || !self->front_counted ||
        self->sources.flush_pending || context->batch_limit > 0 || !may_take_run(self, context))
        return SL_OK;
    sl_cursor *front = self->sources.merge.front;
    sl_bytes bound;
    sl_plain_rows rows = {.run = run,
                          .most_bytes = bytes_to_spare(self, 0, context),
                          .oldest_timestamp = self->matcher.columns.oldest_unexpired,
                          .reversed = self->read.read->reversed,
                          .bound = find_bound(self, &bound) ? &bound : NULL};
    sl_status status =
        front->uncharged_block_bytes == 0 ? sl_file_cursor_read_rows(front, &rows, err) : SL_OK;
    count_plain_cells(self, rows.cells, rows.bytes, rows.heap_bytes, context);
    self->bytes_seen += rows.first_cell_bytes;
    if (context->last_row && run->rows > 0)
        sl_buffer_set(context->last_row, sl_cell_row(front->cell), NULL);
    return status;
}

sl_status sl_store_scanner_lighten(sl_store_scanner *self, sl_error *err)
{
    sl_status status = sl_matcher_detach(&self->matcher, err);
    if (status == SL_OK)
        sl_sources_lighten(&self->sources);
    return status;
}

sl_status sl_store_scanner_shipped(sl_store_scanner *self, sl_error *err)
{
    sl_status status = sl_matcher_detach(&self->matcher, err);
    if (status != SL_OK)
        return status;
    sl_sources_shipped(&self->sources);
    self->front_counted = false;
    if (self->bytes_seen < self->stream_after || !front_cell(self))
        return SL_OK;
    self->stream_after = SL_LATEST;
    status = sl_sources_start_streaming(&self->sources, err);
    if (status == SL_OK)
        status = resume_row(self, err);
    status = publish(self, status == SL_END ? SL_OK : status);
    return status == SL_END ? SL_OK : status;
}

void sl_store_scanner_mark_leaked(const sl_store_scanner *self)
{
    const sl_cursors *cursors = &self->sources.cursors;
    self->sources.store->has_leaked_scanner = true;
    for (size_t i = 0; i < cursors->count; i++)
        if (cursors->items[i]->is_file)
            sl_file_cursor_file(cursors->items[i])->leaked = true;
}

void sl_store_scanner_note_flush(sl_store_scanner *self, sl_store_file *file)
{
    sl_sources_note_flush(&self->sources, file);
}

static sl_status reseek(sl_cursor *cursor, const sl_cell *key, sl_error *err)
{
    sl_store_scanner *self = (sl_store_scanner *)cursor;
    bool row_changed;
    sl_status status = follow_flush(self, &row_changed, err);
    return publish(self, status == SL_OK ? seek_onwards(self, key, err) : status);
}

static sl_status previous_row(sl_cursor *cursor, sl_bytes row, sl_error *err)
{
    sl_store_scanner *self = (sl_store_scanner *)cursor;
    bool row_changed;
    sl_status status = follow_flush(self, &row_changed, err);
    trace_seek(self);
    return publish(self, status == SL_OK ? sl_merge_previous_row(&self->sources.merge, row, err) : status);
}

static void close_scanner(sl_cursor *cursor)
{
    sl_store_scanner *self = (sl_store_scanner *)cursor;
    sl_store *store = self->sources.store;
    for (size_t i = 0; i < store->scanners.count; i++)
        if (store->scanners.items[i] == self)
            sl_vector_remove(&store->scanners, i);
    sl_sources_destroy(&self->sources);
    sl_matcher_destroy(&self->matcher);
    sl_buffer_free(&self->fake_key);
    sl_free(store->context->memory, self);
}

static const sl_cursor_ops ops = {.reseek = reseek, .previous_row = previous_row, .close = close_scanner};

static sl_read_type effective_type(const sl_family *family, const sl_read *read)
{
    if (sl_read_is_get(read))
        return SL_READ_PREAD;
    if (read->type != SL_READ_DEFAULT)
        return read->type;
    if (family->always_pread)
        return SL_READ_PREAD;
    return family->pread_max_bytes < 0 ? SL_READ_STREAM : SL_READ_DEFAULT;
}

static sl_seek_mode seek_mode_for(const sl_family *family, const sl_family_read *read)
{
    if (read->qualifier_count == 0)
        return SL_SEEK_NOW;
    /* For a get of one column, choosing the files has asked the bloom filter already. */
    bool use_bloom =
        read->qualifier_count > 1 || (!sl_read_is_get(read->read) && family->file.bloom == SL_BLOOM_ROWCOL);
    return use_bloom ? SL_SEEK_LAZILY_WITH_BLOOM : SL_SEEK_LAZILY;
}

static bool can_take_runs(const sl_family_read *read)
{
    return !read->filter && read->qualifier_count == 0 && sl_is_all_time(read->time_range) &&
           read->read->max_versions > 0 && read->read->family_limit < 0 && read->read->family_offset == 0;
}

static sl_status open_scanner(sl_store *store, const sl_family_read *read, sl_rewrite_rules rules,
                              const sl_store_files *files, bool with_memstore, sl_store_scanner **out,
                              sl_error *err)
{
    const sl_allocator *memory = store->context->memory;
    const sl_family *family = &store->family;
    sl_store_scanner *self = sl_alloc(memory, sizeof *self);
    if (!self)
        return sl_out_of_memory(err);
    sl_read_type type = effective_type(family, read->read);
    *self =
        (sl_store_scanner){.base = {.ops = &ops},
                           .read = *read,
                           .is_get = sl_read_is_get(read->read),
                           .takes_runs = rules.purpose == SL_FOR_READ && can_take_runs(read),
                           .seek_mode = seek_mode_for(family, read),
                           .max_row_size = rules.purpose == SL_FOR_READ ? family->max_row_size : SL_LATEST,
                           .stream_after = type == SL_READ_DEFAULT ? family->pread_max_bytes : SL_LATEST,
                           .fake_key = {.memory = memory}};
    sl_matcher_init(&self->matcher, memory, family, &self->read, rules);
    sl_sources_init(&self->sources, store, &self->read, type == SL_READ_STREAM);
    sl_status status = sl_vector_push(memory, &store->scanners, self)
                           ? sl_sources_open(&self->sources, files, with_memstore, self->max_row_size, err)
                           : sl_out_of_memory(err);
    if (status != SL_OK) {
        close_scanner(&self->base);
        return status;
    }
    self->base.cell = front_cell(self);
    *out = self;
    return SL_OK;
}

sl_status sl_store_scanner_open(sl_store *store, const sl_family_read *read, sl_store_scanner **out,
                                sl_error *err)
{
    if (read->read->raw && read->qualifier_count > 0)
        return sl_fail(err, SL_DO_NOT_RETRY, "Cannot specify any column for a raw scan");
    return open_scanner(store, read, (sl_rewrite_rules){.purpose = SL_FOR_READ}, &store->files, true, out,
                        err);
}

sl_status sl_store_scanner_open_rewrite(sl_store *store, const sl_store_files *files, sl_rewrite_rules rules,
                                        int64_t now, sl_store_scanner **out, sl_error *err)
{
    static const sl_read everything = {
        .include_start = true, .type = SL_READ_STREAM, .max_versions = INT32_MAX, .family_limit = -1};
    sl_family_read read = {
        .read = &everything, .time_range = SL_ALL_TIME, .read_point = SL_LATEST, .now = now};
    return open_scanner(store, &read, rules, files ? files : &(sl_store_files){0}, !files, out, err);
}
