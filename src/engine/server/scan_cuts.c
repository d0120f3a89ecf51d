#include "src/engine/server/scan_cuts.h"

static sl_status take_rest(sl_cutter *self, sl_cells *out, sl_scanner_context *context, sl_error *err)
{
    sl_rest rest = self->lease->rest;
    if (!sl_vector_reserve(self->memory, out, rest.cells->count))
        return sl_out_of_memory(err);
    for (const sl_cell *cell = rest.cells->cells; cell < rest.cells->cells + rest.cells->count; cell++) {
        out->items[out->count++] = *cell;
        sl_add_progress(context, sl_cell_reply_size(cell), cell->heap_size);
    }
    self->spent = rest.cells;
    self->lease->rest.cells = NULL;
    /* HBase never goes on after a piece that is short of a batch. */
    self->reply_ends = context->mid_row = rest.partial;
    self->cut->made = rest.partial && !rest.last;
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

static sl_status keep_rest(sl_cutter *self, sl_cells *out, size_t from, sl_scanner_context *context,
                           bool last, sl_error *err)
{
    sl_result *cells = sl_result_copy_of(self->memory, out->items + from, out->count - from);
    if (!cells)
        return sl_out_of_memory(err);
    self->lease->rest = (sl_rest){.cells = cells, .partial = context->mid_row, .last = last};
    out->count = from;
    self->reply_ends = self->cut->made = context->mid_row = true;
    return SL_OK;
}

sl_status sl_cutter_next(sl_cutter *self, sl_cells *out, sl_scanner_context *context, sl_error *err)
{
    sl_cut *cut = self->cut;
    size_t first = out->count;
    sl_status status = self->lease->rest.cells
                           ? take_rest(self, out, context, err)
                           : sl_region_scanner_next(self->lease->scanner, out, context, err);
    size_t count = out->count - first;
    if (sl_failed(status) || count == 0 || out->count < cut->cells)
        return status;
    /* A table of single cells would otherwise go unshaken. */
    bool settles_for_less = cut->kind == SL_CUT_IN_RESULT && count == 1 && cut->random % 3 != 0;
    if ((cut->kind == SL_CUT_AFTER_RESULT || settles_for_less) && status == SL_OK)
        self->reply_ends = cut->made = true;
    if (cut->kind != SL_CUT_IN_RESULT || count == 1 || !ascend(out->items + first, count))
        return status;
    bool lies_within = cut->cells > first && cut->cells < out->count;
    size_t from = lies_within ? cut->cells : first + 1 + cut->random % (count - 1);
    return keep_rest(self, out, from, context, status == SL_END, err);
}
