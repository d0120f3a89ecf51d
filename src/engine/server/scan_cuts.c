#include "src/engine/server/scan_results.h"

static sl_status take_rest(sl_reading *self, sl_error *err)
{
    sl_cells *out = &self->reply->cells;
    sl_rest rest = self->lease->rest;
    if (!sl_vector_reserve(self->call->memory, out, rest.cells->count))
        return sl_out_of_memory(err);
    for (const sl_cell *cell = rest.cells->cells; cell < rest.cells->cells + rest.cells->count; cell++) {
        out->items[out->count++] = *cell;
        sl_add_progress(&self->context, sl_cell_reply_size(cell), cell->heap_size);
    }
    self->spent = rest.cells;
    self->lease->rest.cells = NULL;
    /* HBase never goes on after a piece that is short of a batch. */
    self->cut_is_due = self->context.mid_row = rest.partial;
    self->cut.made = rest.partial && !rest.last;
    return rest.last ? SL_END : SL_OK;
}

/* HBase sometimes misorders a row's cells, and its client would take those after a cut for repeats. */
static bool ascend(const sl_cell *cells, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (!sl_same_row(&cells[i - 1], &cells[i]) || sl_compare_within_row(&cells[i - 1], &cells[i]) >= 0)
            return false;
    return true;
}

sl_status sl_next_with_cut(sl_reading *self, sl_error *err)
{
    sl_cells *out = &self->reply->cells;
    sl_cut *cut = &self->cut;
    size_t first = out->count;
    sl_status status = self->lease->rest.cells
                           ? take_rest(self, err)
                           : sl_region_scanner_next(self->lease->scanner, out, &self->context, err);
    size_t count = out->count - first;
    if (cut->aim && !sl_failed(status) && count > 0)
        cut->aim(cut, out, first, self->context.mid_row);
    if (sl_failed(status) || count == 0 || out->count < cut->cells)
        return status;
    /* A table of single cells would otherwise go unshaken. */
    bool settles_for_less = cut->kind == SL_CUT_IN_RESULT && count == 1 && cut->random % 3 != 0;
    if ((cut->kind == SL_CUT_AFTER_RESULT || settles_for_less) && status == SL_OK)
        self->cut_is_due = cut->made = true;
    if (cut->kind != SL_CUT_IN_RESULT || count == 1 || !ascend(out->items + first, count))
        return status;
    bool lies_within = cut->cells > first && cut->cells < out->count;
    size_t from = lies_within ? cut->cells : first + 1 + cut->random % (count - 1);
    sl_result *rest = sl_result_copy_of(self->call->memory, out->items + from, out->count - from);
    if (!rest)
        return sl_out_of_memory(err);
    self->lease->rest = (sl_rest){.cells = rest, .partial = self->context.mid_row, .last = status == SL_END};
    out->count = from;
    self->cut_is_due = cut->made = self->context.mid_row = true;
    return SL_OK;
}
