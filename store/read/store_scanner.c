#include "store/read/store_scanner.h"

#include <inttypes.h>

#include "store/read/file_cursor.h"
#include "store/read/step_or_seek.h"

static const sl_cell *front_cell(const sl_store_scanner *self)
{
    return self->finished ? NULL : sl_merge_cell(&self->sources.merge);
}

/* The time limit is looked at only every so many cells, or at once if a switch to streaming is due. */
static inline bool is_out_of_time(const sl_store_scanner *self, const sl_scanner_context *context)
{
    return sl_time_limit_reached(context, SL_BETWEEN_CELLS) &&
           (self->bytes_seen > self->stream_after ||
            self->cells_seen % self->sources.store->family.cells_per_time_check == 0);
}

/* What it costs to look at the front cell, whether or not it is wanted. */
static inline void count_look(sl_store_scanner *self, sl_cursor *front, size_t size,
                              sl_scanner_context *context)
{
    self->bytes_seen += (int64_t)size;
    /* The switch to streaming happens between calls, so HBase ends this one as if its time were up. */
    if (self->bytes_seen > self->stream_after)
        context->out_of_time = true;
    context->block_bytes += front->uncharged_block_bytes;
    front->uncharged_block_bytes = 0;
    if (context->last_row)
        sl_buffer_set(context->last_row, sl_cell_row(front->cell), NULL);
}

/* The scanner moves on from the cell as the filter has transformed it, as in HBase. If that is in an earlier
 * row, it would loop for ever, so it moves on from the stored cell. */
static const sl_cell *key_to_leave(const sl_store_scanner *self, const sl_cell *cell,
                                   const sl_cell *transformed)
{
    int order = transformed->row == cell->row
                    ? 0
                    : sl_order_rows(self->sources.merge.order, sl_cell_row(transformed), sl_cell_row(cell));
    return (self->read.read->reversed ? order > 0 : order < 0) ? cell : transformed;
}

/* Adds the cell to the result, as the filter transforms it, and points `cell` at the key to move on from.
 * SL_END if the row has now given as many cells as the family limit allows. */
static inline sl_status include_cell(sl_store_scanner *self, const sl_cell **cell, size_t size, sl_cells *out,
                                     sl_scanner_context *context, sl_error *err)
{
    const sl_read *read = self->read.read;
    if (!sl_vector_reserve(self->sources.store->context->memory, out, 1))
        return sl_out_of_memory(err);
    sl_cell *copy = &out->items[out->count];
    *copy = **cell;
    if (self->read.filter) {
        sl_filter_transform(self->read.filter, copy);
        *cell = key_to_leave(self, *cell, copy);
    }
    if (++self->cells_in_row <= read->family_offset) {
        SL_TELL(self->read.listener, SL_CELLS_DROPPED, .match.skipped = SL_SKIP_OFFSET, .count = 1);
        return SL_OK;
    }
    if (context->discarding) {
        SL_TELL(self->read.listener, SL_CELLS_DROPPED, .match.skipped = SL_SKIP_FILTER, .count = 1);
    } else {
        out->count++;
        sl_add_progress(context, size, copy->heap_size);
    }
    sl_status resolved = self->mob ? sl_mob_resolve(self->mob, copy, err) : SL_OK;
    if (resolved != SL_OK)
        return resolved;
    self->result_bytes += (int64_t)size;
    if (self->result_bytes > self->max_row_size)
        return sl_fail(err, SL_ROW_TOO_BIG,
                       "Max row size allowed: %" PRId64 ", but the row %s is bigger than that",
                       self->max_row_size, sl_show(sl_cell_row(copy)).text);
    bool full =
        read->family_limit >= 0 && self->cells_in_row >= (int64_t)read->family_limit + read->family_offset;
    return full ? SL_END : SL_OK;
}

/* The loop at the heart of every read and compaction. SL_END if the scanner has finished. */
static sl_status read_row(sl_store_scanner *self, sl_cells *out, sl_scanner_context *context, sl_error *err)
{
    sl_merge *merge = &self->sources.merge;
    self->result_bytes = 0;
    while (merge->front) {
        if (is_out_of_time(self, context))
            return SL_OK;
        const sl_cell *cell = self->mob ? sl_mob_as_stored(self->mob, merge->front) : merge->front->cell;
        size_t size = sl_cell_reply_size(cell);
        count_look(self, merge->front, size, context);

        sl_match match = sl_matcher_match(&self->matcher, cell);
        if (match.move == SL_MOVE_ROW_ENDED) {
            self->cells_seen++;
            self->front_counted = true;
            self->matcher.in_row = false;
            return self->is_get ? SL_END : SL_OK;
        }
        self->cells_seen += !self->front_counted;
        self->front_counted = false;
        sl_spend_cell_time(context);
        sl_status status = sl_filter_status(self->read.filter, err);
        if (status != SL_OK)
            return status;
        SL_TELL(self->read.listener, SL_CELL_JUDGED, .cell = cell, .match = match, .sources = &self->sources,
                .context = context);

        if (!match.skipped) {
            status = include_cell(self, &cell, size, out, context, err);
            if (status != SL_OK)
                return status == SL_END ? sl_seek_next_row(self, *cell, err) : status;
            if (self->takes_runs && !self->read.filter && merge->front->is_file) /* Shortcut */
                self->sources.shortcuts->include_cells(self, out, context);
        }

        status = match.move == SL_MOVE_NEXT_CELL ? sl_merge_next(merge, err)
                                                 : sl_step_or_seek(self, cell, match, context, err);
        if (status != SL_OK)
            return status;
        /* Skipped cells can reach the size limit too, by the blocks that they lie in. */
        if (sl_size_limit_reached(context, SL_BETWEEN_CELLS) && match.skipped)
            return SL_OK;
        if (!match.skipped &&
            (sl_batch_limit_reached(context) || sl_size_limit_reached(context, SL_BETWEEN_CELLS)))
            break;
    }
    return self->result_bytes > 0 ? SL_OK : SL_END;
}

static sl_status begin_row(sl_store_scanner *self, const sl_cell *cell, sl_error *err)
{
    self->cells_in_row = 0;
    return sl_matcher_begin_row(&self->matcher, cell, err);
}

/* After the cursors have been replaced: the matcher starts afresh only if they stand in another row. */
static sl_status resume_row(sl_store_scanner *self, sl_error *err)
{
    const sl_cell *cell = front_cell(self);
    return !cell || sl_matcher_is_in_row_of(&self->matcher, cell) ? SL_OK : begin_row(self, cell, err);
}

/* Takes up a flush that has happened since the last move: HBase's reopenAfterFlush(). Sets `row_changed` if
 * the flush dropped the rest of the row that the scanner stood in. */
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

/* Shows the region's merge where the scanner now stands. */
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
    /* If a limit has stopped it inside a row, the matcher still knows that row's markers and versions. */
    if (!self->matcher.in_row || !sl_limits_can_split_rows(context))
        status = begin_row(self, front_cell(self), err);
    if (status == SL_OK)
        status = read_row(self, out, context, err);
    self->finished = status == SL_END;
    return publish(self, status);
}

sl_status sl_store_scanner_release_blocks(sl_store_scanner *self, bool shipped, sl_error *err)
{
    sl_status status = sl_matcher_detach(&self->matcher, err);
    if (status == SL_OK)
        sl_sources_release_blocks(&self->sources, shipped);
    if (status != SL_OK || !shipped)
        return status;
    self->front_counted = false;
    if (self->mob)
        sl_mob_shipped(self->mob);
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

static sl_status reseek(sl_cursor *cursor, const sl_cell *key, sl_error *err)
{
    sl_store_scanner *self = (sl_store_scanner *)cursor;
    bool row_changed;
    sl_status status = follow_flush(self, &row_changed, err);
    return publish(self, status == SL_OK ? sl_seek_onwards(self, key, err) : status);
}

static sl_status previous_row(sl_cursor *cursor, sl_bytes row, sl_error *err)
{
    sl_store_scanner *self = (sl_store_scanner *)cursor;
    bool row_changed;
    sl_status status = follow_flush(self, &row_changed, err);
    return publish(self, status == SL_OK ? sl_seek_previous_row(self, row, err) : status);
}

static void close_scanner(sl_cursor *cursor)
{
    sl_store_scanner *self = (sl_store_scanner *)cursor;
    sl_store *store = self->sources.store;
    sl_unlink(&self->in_store);
    sl_sources_destroy(&self->sources);
    sl_matcher_destroy(&self->matcher);
    sl_buffer_free(&self->fake_key);
    sl_mob_reference_free(self->mob);
    sl_free(store->context->memory, self);
}

static const sl_cursor_ops ops = {.reseek = reseek, .previous_row = previous_row, .close = close_scanner};

/* SL_READ_DEFAULT starts with positional reads, and switches to streaming if the scan turns out long. */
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

/* A lazy seek pays only for named columns, of which a newer file may hold all the versions that are wanted.
 */
static sl_seek_mode seek_mode_for(const sl_family *family, const sl_family_read *read)
{
    if (read->qualifier_count == 0)
        return SL_SEEK_NOW;
    /* For a get of one column, choosing the files has asked the bloom filter already. */
    bool use_bloom =
        read->qualifier_count > 1 || (!sl_read_is_get(read->read) && family->file.bloom == SL_BLOOM_ROWCOL);
    return use_bloom ? SL_SEEK_LAZILY_WITH_BLOOM : SL_SEEK_LAZILY;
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
                           .seek_mode = seek_mode_for(family, read),
                           .max_row_size = rules.purpose == SL_FOR_READ ? family->max_row_size : SL_LATEST,
                           .stream_after = type == SL_READ_DEFAULT ? family->pread_max_bytes : SL_LATEST,
                           .fake_key = {.memory = memory}};
    sl_matcher_init(&self->matcher, memory, family, &self->read, rules);
    sl_sources_init(&self->sources, store, &self->read, type == SL_READ_STREAM);
    sl_list_append(&store->scanners, &self->in_store);
    const sl_shortcuts *shortcuts = self->sources.shortcuts; /* Shortcut */
    self->takes_runs = shortcuts && rules.purpose == SL_FOR_READ && shortcuts->allows_runs(family, read);
    bool mob = family->mob && rules.purpose == SL_FOR_READ;
    sl_status status = mob ? sl_mob_reference_new(memory, family, read->read, &self->mob, err) : SL_OK;
    if (status == SL_OK) /* a MOB value is no part of its row's size */
        status =
            sl_sources_open(&self->sources, files, with_memstore, mob ? SL_LATEST : self->max_row_size, err);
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
