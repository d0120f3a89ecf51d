#include "src/engine/server/reply_shortcuts.h"

#include "store/files/read_watcher.h"
#include "store/shortcuts/row_runs.h"

enum {
    LEAST_FILL = 4, /* a quarter */
};

/* How many more whole rows would neither fill the reply nor end the scan. */
static int64_t rows_to_spare(const sl_reading *self)
{
    int64_t rows = self->request->results - sl_results_in(self->reply) - 1;
    if (self->request->rows > 0 && self->request->rows - self->complete_rows - 1 < rows)
        rows = self->request->rows - self->complete_rows - 1;
    return rows;
}

static bool is_borrowed(const sl_scan_reply *reply, const sl_block *block)
{
    size_t count = reply->borrowed.count;
    for (size_t i = count; i > 0 && count - i < 2 * (size_t)SL_MOST_MERGED; i--)
        if (reply->borrowed.items[i - 1] == block)
            return true;
    return false;
}

/* Blocks are worth holding only while the reply's cells fill a good part of those that it holds. */
static bool borrow(sl_reading *self, sl_block *const *blocks, size_t count, int64_t cell_bytes)
{
    sl_scan_reply *reply = self->reply;
    if (!self->request->borrows_blocks || self->lease->cells_are_read ||
        self->borrowed_block_bytes > LEAST_FILL * self->context.taken.bytes)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (is_borrowed(reply, blocks[i]))
            continue;
        reply->borrowed.items[reply->borrowed.count++] = blocks[i];
        sl_block_retain(blocks[i]);
        self->lease->region->host->stores.shortcuts_taken[SL_BORROWED_BLOCK]++;
        self->borrowed_block_bytes += (int64_t)blocks[i]->data.size;
    }
    self->borrowed_cell_bytes += cell_bytes;
    return true;
}

static void count_rows(sl_reading *self, int64_t rows)
{
    self->call->counts.of[SL_READ_REQUESTS] += rows;
    self->lease->region->read_requests += rows;
    self->complete_rows += rows;
}

static sl_status pack_run(sl_reading *self, sl_row_run run, sl_error *err)
{
    sl_scan_reply *reply = self->reply;
    sl_cells *cells = &reply->cells;
    if (!sl_vector_reserve(self->call->memory, &reply->results, run.rows))
        return sl_out_of_memory(err);
    while (run.rows > 0) {
        if (!sl_vector_reserve(self->call->memory, cells, run.block->rows->widest))
            return sl_out_of_memory(err);
        sl_cell *row = cells->items + cells->count;
        size_t count = sl_take_row(&run, self->lease->scan->read.reversed, row);
        for (size_t i = 0; i < count; i++)
            sl_make_plain(&row[i]);
        cells->count += count;
        int64_t weight = sl_pack_reply(reply, cells->count - count, sl_packed_size(row, count));
        if (weight < 0)
            return sl_out_of_memory(err);
        reply->results.items[reply->results.count++] = (sl_result){.count = count, .heap_bytes = weight};
    }
    return SL_OK;
}

/* SL_END if there is none. */
static sl_status add_plain_run(sl_reading *self, sl_store_scanner *store, sl_error *err)
{
    sl_scan_reply *reply = self->reply;
    sl_row_run run;
    sl_row_sums sums;
    sl_status status = sl_take_row_run(store, rows_to_spare(self), &self->context, &run, &sums, err);
    if (status != SL_OK)
        return status;
    count_rows(self, sums.rows);
    if (!borrow(self, &run.block, 1, sums.size + 4 * sums.cells))
        return pack_run(self, run, err);
    reply->results.items[reply->results.count++] = (sl_result){
        .count = (size_t)sums.cells, .heap_bytes = sums.weight_in_client, .is_borrowed = true, .run = run};
    reply->passed_rows += sums.rows - 1;
    return SL_OK;
}

static sl_status add_merged_run(sl_reading *self, sl_store_scanner *store, sl_error *err)
{
    sl_scan_reply *reply = self->reply;
    size_t first = reply->cells.count;
    int64_t before = self->context.taken.bytes;
    sl_merged_run run;
    sl_take_merged_run(store, rows_to_spare(self), &self->context, &run, &reply->cells);
    if (run.rows == 0)
        return SL_OK;
    if (!sl_vector_reserve(self->call->memory, &reply->results, run.rows))
        return sl_out_of_memory(err);
    count_rows(self, (int64_t)run.rows);
    int64_t size = self->context.taken.bytes - before;
    bool borrowed = borrow(self, run.blocks, run.block_count, size);
    for (size_t i = 0; i < run.rows; i++)
        reply->results.items[reply->results.count++] = (sl_result){
            .count = run.row[i].cells, .heap_bytes = run.row[i].weight_in_client, .is_borrowed = borrowed};
    return borrowed || sl_pack_reply(reply, first, (size_t)size) >= 0 ? SL_OK : sl_out_of_memory(err);
}

/* SL_END if the watcher has passed none. */
static sl_status let_watcher_pass(sl_reading *self, sl_store_scanner *store, sl_error *err)
{
    sl_read_watcher *watcher = store->sources.store->context->watcher;
    sl_passed_rows passed = {.most = rows_to_spare(self)};
    sl_status status = watcher->pass_rows(watcher, store, &self->context, &passed, err);
    count_rows(self, passed.count);
    self->call->counts.of[SL_BYTES_IN_RESULTS] += passed.bytes;
    self->reply->passed_rows += passed.count;
    self->reply->passed_weight += passed.weight_in_client;
    return status == SL_OK && passed.count == 0 ? SL_END : status;
}

sl_status sl_add_row_runs(sl_reading *self, sl_error *err)
{
    sl_store_scanner *store = (sl_store_scanner *)self->lease->scanner->essential.merge.front;
    sl_status status = store->sources.store->context->watcher ? let_watcher_pass(self, store, err) : SL_END;
    if (status != SL_END)
        return status;
    if (!sl_vector_reserve(self->call->memory, &self->reply->results, 1) ||
        !sl_vector_reserve(self->call->memory, &self->reply->borrowed, SL_MOST_MERGED))
        return sl_out_of_memory(err);
    status = add_plain_run(self, store, err);
    return status == SL_END ? add_merged_run(self, store, err) : status;
}
