#include "src/engine/client/assembler.h"

void sl_assembler_init(sl_assembler *self, const sl_allocator *memory, const sl_scan *scan)
{
    *self = (sl_assembler){.allow_partial = scan->allow_partial,
                           .batch = scan->batch > 0 ? (size_t)scan->batch : 0,
                           .joined = {.memory = memory},
                           .last_storage = {.memory = memory},
                           .spare_storage = {.memory = memory}};
}

void sl_assembler_destroy(sl_assembler *self)
{
    sl_vector_free(self->joined.memory, &self->ready);
    sl_vector_free(self->joined.memory, &self->pending);
    sl_arena_free(&self->joined);
    sl_buffer_free(&self->last_storage);
    sl_buffer_free(&self->spare_storage);
}

void sl_assembler_clear_ready(sl_assembler *self)
{
    self->ready.count = 0;
    sl_arena_clear(&self->joined);
}

/* The functions that return a bool give false when memory has run out. */
static bool hand_out(sl_assembler *self, sl_result result)
{
    self->complete_rows += !result.partial;
    return sl_vector_push(self->joined.memory, &self->ready, result);
}

static bool hold_back(sl_assembler *self, sl_result piece)
{
    if (!sl_vector_reserve(self->joined.memory, &self->pending, piece.count))
        return false;
    memcpy(self->pending.items + self->pending.count, piece.cells, piece.count * sizeof *piece.cells);
    self->pending.count += piece.count;
    return true;
}

static bool hand_out_pending(sl_assembler *self, size_t count, bool partial)
{
    sl_cells *pending = &self->pending;
    sl_cell *cells = sl_arena_alloc(&self->joined, count * sizeof *cells);
    if (!cells)
        return false;
    memcpy(cells, pending->items, count * sizeof *cells);
    pending->count -= count;
    memmove(pending->items, pending->items + count, pending->count * sizeof *cells);
    return hand_out(self, (sl_result){.cells = cells, .count = count, .partial = partial});
}

static bool finish_row(sl_assembler *self)
{
    return self->pending.count == 0 || hand_out_pending(self, self->pending.count, false);
}

static bool finish_row_before(sl_assembler *self, sl_result piece)
{
    return self->pending.count == 0 || sl_same_row(self->pending.items, piece.cells) || finish_row(self);
}

static bool add_to_whole_rows(sl_assembler *self, sl_result piece)
{
    if (!finish_row_before(self, piece))
        return false;
    if (self->pending.count == 0 && !piece.partial)
        return hand_out(self, piece);
    return hold_back(self, piece) && (piece.partial || finish_row(self));
}

static void note_last(sl_assembler *self)
{
    const sl_result *result = &self->ready.items[self->ready.count - 1];
    self->has_last = true;
    self->last = result->cells[result->count - 1];
    self->last_was_partial = result->partial;
}

static sl_result without_repeats(const sl_assembler *self, sl_result piece)
{
    if (!self->has_last || !sl_same_row(&self->last, piece.cells))
        return piece;
    for (; piece.count > 0 && sl_compare_within_row(piece.cells, &self->last) <= 0; piece.count--) {
        piece.cells++;
        piece.heap_bytes = 0;
    }
    return piece;
}

/* A row whose last piece was marked partial is seen to be complete when another begins. */
static void count_row_before(sl_assembler *self, const sl_cell *first)
{
    self->complete_rows += self->last_was_partial && !sl_same_row(&self->last, first);
}

/* Quirk "batch-with-limit": a short last batch is not noted as the last result, so its row is counted again
 * when the next begins, and a limit comes out too low. */
static bool add_to_batches(sl_assembler *self, sl_result piece)
{
    piece = without_repeats(self, piece);
    if (piece.count == 0)
        return true;
    if (self->pending.count == 0)
        count_row_before(self, piece.cells);
    if (!finish_row_before(self, piece) || !hold_back(self, piece))
        return false;
    if (self->pending.count >= self->batch) {
        if (!hand_out_pending(self, self->batch, piece.partial || self->pending.count > self->batch))
            return false;
        note_last(self);
    }
    return piece.partial || finish_row(self);
}

static bool add_pieces(sl_assembler *self, const sl_result *pieces, size_t count)
{
    size_t first = 0;
    while (first < count && without_repeats(self, pieces[first]).count == 0)
        first++;
    if (first == count)
        return true;
    count_row_before(self, pieces[0].cells);
    for (size_t i = first; i < count; i++)
        if (!hand_out(self, i == first ? without_repeats(self, pieces[i]) : pieces[i]))
            return false;
    note_last(self);
    return true;
}

static bool add_results(sl_assembler *self, const sl_scan_reply *reply)
{
    const sl_result *pieces = reply->results.items;
    size_t count = reply->results.count;
    if (count == 0) {
        /* An empty reply that is no heartbeat means that the region has ended, and with it the row. */
        self->complete_rows += !reply->heartbeat && self->pending.count == 0 && self->last_was_partial;
        return reply->heartbeat || finish_row(self);
    }
    if (self->allow_partial)
        return add_pieces(self, pieces, count);
    for (size_t i = 0; i < count; i++)
        if (!(self->batch > 0 ? add_to_batches(self, pieces[i]) : add_to_whole_rows(self, pieces[i])))
            return false;
    return true;
}

sl_status sl_assembler_add(sl_assembler *self, const sl_scan_reply *reply, sl_error *err)
{
    if (!add_results(self, reply))
        return sl_out_of_memory(err);
    if (!self->has_last)
        return SL_OK;
    sl_cell last = self->last;
    sl_buffer_swap(&self->last_storage, &self->spare_storage);
    return sl_cell_copy_key(&last, &self->last_storage, &self->last, err);
}
