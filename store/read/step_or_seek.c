#include "store/read/step_or_seek.h"

sl_status sl_seek_onwards(sl_store_scanner *self, const sl_cell *key, sl_error *err)
{
    SL_TELL(self->read.listener, SL_SEEK_MADE, .row = sl_cell_row(key), .cell = key);
    return sl_merge_seek(&self->sources.merge, key, self->seek_mode, err);
}

sl_status sl_seek_previous_row(sl_store_scanner *self, sl_bytes row, sl_error *err)
{
    SL_TELL(self->read.listener, SL_SEEK_MADE, .row = row);
    return sl_merge_previous_row(&self->sources.merge, row, err);
}

/* Steps past the cell's column, or its whole row, as long as the front cursor's next block is known to begin
 * at or after the target. SL_END if a seek must do the rest, as it always must in a memstore. */
static sl_status step_past(sl_store_scanner *self, const sl_cell *cell, const sl_cell *target, bool whole_row,
                           sl_error *err)
{
    sl_merge *merge = &self->sources.merge;
    const sl_cell *next;
    do {
        const sl_cell *next_block = merge->front->next_block_key;
        if (!next_block || sl_compare_keys(next_block, target) < 0)
            return SL_END;
        if (whole_row && self->sources.shortcuts && sl_same_row(cell, merge->front->cell)) /* Shortcut */
            self->sources.shortcuts->pass_cells(self);
        sl_status status = sl_merge_next(merge, err);
        if (status != SL_OK)
            return status;
        self->cells_seen++;
        next = sl_merge_cell(merge);
    } while (next && sl_same_row(cell, next) &&
             (whole_row || (sl_compare_qualifiers(cell, next) == 0 &&
                            sl_bytes_equal(sl_cell_family(cell), sl_cell_family(next)))));
    /* A step from a fake key goes on from wherever its file really was, which may be short of the target. */
    bool from_fake_key = self->seek_mode == SL_SEEK_LAZILY_WITH_BLOOM && sl_is_fake_key(cell);
    return !whole_row && next && from_fake_key ? SL_END : SL_OK;
}

/* Quirk "new-versions-linger", on a fake key: HBase looks at it again and again, until it has seen enough
 * bytes to end the call and switch to streaming. Where it cannot, it loops for ever, and scanlab goes on. */
static sl_status spin_on_fake_key(sl_store_scanner *self, const sl_cell *key, sl_scanner_context *context,
                                  sl_error *err)
{
    if (self->stream_after != SL_LATEST && context->time_scope == SL_BETWEEN_CELLS && !context->discarding) {
        self->bytes_seen = self->stream_after + 1;
        context->out_of_time = true;
        return SL_OK;
    }
    self->matcher.columns.at++;
    sl_cell target = sl_matcher_next_column(&self->matcher, key);
    return sl_seek_onwards(self, &target, err);
}

/* Quirks "empty-qualifier-hides-family-marker" and "empty-qualifier-uncovers-deleted-cell": family markers
 * lie among the versions of the empty qualifier. The seek takes care not to jump them, but the steps pass
 * them unseen, and then the cells that they should hide come back.
 */
static sl_status go_to_next_column(sl_store_scanner *self, const sl_cell *cell, sl_scanner_context *context,
                                   sl_error *err)
{
    /* With no named column ahead, HBase compares the next block's key with the end of the whole row. */
    sl_cell target = sl_columns_next(&self->matcher.columns) ? sl_matcher_next_column(&self->matcher, cell)
                                                             : sl_last_on_row(sl_cell_row(cell));
    int64_t seen = self->cells_seen;
    sl_status status = step_past(self, cell, &target, false, err);
    if (status != SL_END)
        return status;
    if (sl_is_fake_key(cell) && self->cells_seen == seen && sl_compare_keys(&target, cell) < 0)
        return spin_on_fake_key(self, cell, context, err);
    target = sl_matcher_next_column_seek(&self->matcher, cell);
    return sl_seek_onwards(self, &target, err);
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
        return SL_END;
    self->matcher.in_row = false;
    sl_cell target = sl_last_on_row(sl_cell_row(cell));
    sl_status status = may_step && !self->is_get ? step_past(self, cell, &target, true, err) : SL_END;
    if (status != SL_END)
        return status;
    return self->read.read->reversed ? sl_seek_previous_row(self, sl_cell_row(cell), err)
                                     : sl_seek_onwards(self, &target, err);
}

sl_status sl_seek_next_row(sl_store_scanner *self, sl_cell cell, sl_error *err)
{
    return go_to_next_row(self, &cell, false, err);
}

/* A hint that is not ahead of the cell counts as a step. */
static sl_status go_to_hint(sl_store_scanner *self, const sl_cell *cell, sl_error *err)
{
    const sl_cell *hint = sl_filter_hint(self->read.filter, cell);
    int order = hint ? sl_order_cells(self->sources.merge.order, hint, cell) : 0;
    if (self->read.read->reversed ? order < 0 : order > 0)
        return sl_seek_onwards(self, hint, err);
    return sl_merge_next(&self->sources.merge, err);
}

static sl_status make_move(sl_store_scanner *self, const sl_cell *front, sl_move move,
                           sl_scanner_context *context, sl_error *err)
{
    sl_cell cell = *front; /* the cursor rewrites its own as it moves */
    sl_status status = sl_is_fake_key(front) ? sl_cell_copy_key(front, &self->fake_key, &cell, err) : SL_OK;
    if (status != SL_OK)
        return status;
    switch (move) {
    case SL_MOVE_NEXT_COLUMN:
        return go_to_next_column(self, &cell, context, err);
    case SL_MOVE_NEXT_ROW:
        return go_to_next_row(self, &cell, true, err);
    case SL_MOVE_TO_HINT:
        return go_to_hint(self, &cell, err);
    case SL_MOVE_SCAN_ENDED:
        return SL_END;
    case SL_MOVE_BEFORE_COLUMN:
    case SL_MOVE_BEFORE_MARKER:
        return sl_fail(err, move == SL_MOVE_BEFORE_COLUMN ? SL_IO : SL_ILLEGAL_STATE,
                       "The columns of row %s came out of order", sl_show(sl_cell_row(&cell)).text);
    default:
        return sl_out_of_memory(err);
    }
}

/* Why the cells that a move steps over were left out. */
static sl_skip_reason reason_for_steps(const sl_store_scanner *self, sl_match match)
{
    if (match.move == SL_MOVE_NEXT_ROW && match.skipped != SL_SKIP_FILTER)
        return sl_columns_done(&self->matcher.columns) ? SL_SKIP_COLUMN : SL_SKIP_FILTER;
    return match.skipped ? match.skipped : SL_SKIP_VERSION;
}

sl_status sl_step_or_seek(sl_store_scanner *self, const sl_cell *cell, sl_match match,
                          sl_scanner_context *context, sl_error *err)
{
    int64_t after_first_step = self->cells_seen + 1; /* which only leaves the cell that was judged */
    sl_status status = make_move(self, cell, match.move, context, err);
    if (self->cells_seen > after_first_step)
        SL_TELL(self->read.listener, SL_CELLS_DROPPED, .match.skipped = reason_for_steps(self, match),
                .count = self->cells_seen - after_first_step, .sources = &self->sources);
    return status;
}
