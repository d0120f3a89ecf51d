#include "store/shortcuts/row_runs.h"

#include "store/shortcuts/runs.h"

/* The nearer of the stop row and the row at which another cursor waits. Empty if there is neither. */
static sl_bytes bound_of(const sl_store_scanner *scanner)
{
    const sl_cursors *waiting = &scanner->sources.merge.waiting;
    const sl_read *read = scanner->read.read;
    bool waits =
        waiting->count > 0 && sl_read_compare_to_stop(read, SL_BYTE_ORDER, waiting->items[0]->cell) < 0;
    return waits ? sl_cell_row(waiting->items[0]->cell) : read->stop;
}

/* The first cell, in the scan's direction, at which the cursor must not come to stand: it is in that bound's
 * row or beyond. Backwards, the block's first row is always such. */
static uint32_t barrier_in(const sl_store_scanner *scanner, const sl_block *block)
{
    bool reversed = scanner->read.read->reversed;
    sl_bytes bound = bound_of(scanner);
    uint32_t edge = reversed ? 0 : block->cell_count - 1;
    int order = sl_bytes_compare(sl_row_in_block(block, edge), bound);
    if ((bound.size == 0 && scanner->sources.merge.waiting.count == 0) || (reversed ? order > 0 : order < 0))
        return reversed ? 0 : block->cell_count;
    size_t after;
    SL_SEARCH(after, block->cell_count,
              sl_bytes_compare(sl_row_in_block(block, (uint32_t)after), bound) < reversed);
    return (uint32_t)after - reversed;
}

static int64_t heap_bytes_of(const sl_block_cursor *blocks, const sl_row_sums *sums)
{
    return (int64_t)sl_block_untagged_weight(&blocks->format, (size_t)sums->cells, (size_t)sums->size,
                                             blocks->fetched.off_heap);
}

/* The cell that ends a row begins the next, and so is seen twice. */
static int64_t seen_twice(const sl_block_cursor *blocks, const sl_row_sums *sums, uint32_t next)
{
    return 4 * sums->rows + sums->size_of_first_cells - sl_size_in_block(blocks->block, blocks->index) +
           sl_size_in_block(blocks->block, next);
}

/* A run as it grows. */
typedef struct extent {
    sl_row_sums sums;
    uint32_t last, next; /* where its last row begins, and the one after that */
} extent;

/* These two add to a run: all of the block's inner rows at once, or one row. False if they cannot. */
static bool add_inner_rows(const sl_block_rows *rows, bool reversed, extent *run)
{
    const sl_row_sums *old = &run->sums, *inner = &rows->inner;
    if (run->next != (reversed ? rows->last_but_one : rows->third) || inner->rows == 0)
        return false;
    *run = (extent){{old->rows + inner->rows, old->cells + inner->cells, old->size + inner->size,
                     old->size_of_first_cells + inner->size_of_first_cells,
                     old->weight_in_client + inner->weight_in_client},
                    .last = reversed ? rows->third : rows->last_but_one,
                    .next = reversed ? rows->second : rows->last};
    return true;
}

static bool add_one_row(const sl_block *block, bool reversed, extent *run)
{
    int64_t cells_before = run->sums.cells;
    run->last = run->next;
    if (run->last == block->rows->last || !sl_add_row(block, run->last, &run->sums))
        return false;
    run->next = reversed ? sl_start_of_row_before(block->rows, run->last)
                         : run->last + (uint32_t)(run->sums.cells - cells_before);
    return true;
}

static extent find_rows(const sl_store_scanner *scanner, const sl_block_cursor *blocks, int64_t most_rows,
                        const sl_scanner_context *context)
{
    const sl_block *block = blocks->block;
    bool reversed = scanner->read.read->reversed;
    uint32_t barrier = barrier_in(scanner, block);
    int64_t spare = sl_bytes_to_spare(scanner, 0, context);
    extent run = {.next = blocks->index};
    for (bool may_leap = true;;) {
        extent longer = run;
        bool leaps = may_leap && add_inner_rows(block->rows, reversed, &longer);
        if (!leaps && !add_one_row(block, reversed, &longer))
            return run;
        const sl_row_sums *sums = &longer.sums;
        if (sums->rows <= most_rows && (reversed ? longer.next > barrier : longer.next < barrier) &&
            sums->size + 4 * sums->cells + heap_bytes_of(blocks, sums) +
                    seen_twice(blocks, sums, longer.next) <
                spare)
            run = longer;
        else if (!leaps)
            return run;
        may_leap &= !leaps;
    }
}

/* Going backwards, HBase walks down the index twice for each row. With `walks` of 0, this says whether such a
 * walk would find all its blocks cached. Otherwise it counts the hits of so many. */
static bool hit_index_path(const sl_block_cursor *blocks, size_t walks)
{
    const sl_store_file *file = blocks->file;
    if (blocks->located != blocks->block->cached.key.offset ||
        file->hfile->index_levels > SL_LONGEST_INDEX_PATH + 1)
        return false;
    for (uint32_t depth = 1; depth < file->hfile->index_levels; depth++) {
        const sl_cached_block *index = sl_cache_peek(
            file->context->cache, (sl_block_key){file->info.cache_id, blocks->index_path[depth - 1]});
        if (!index || index->kind != SL_KIND_INDEX)
            return false;
        file->context->io.cache_bytes += walks * sl_bytes_of_hit((const sl_block *)index);
        if (walks > 0)
            sl_cache_hit(file->context->cache, index, walks);
    }
    return true;
}

sl_status sl_take_row_run(sl_store_scanner *scanner, int64_t most_rows, sl_scanner_context *context,
                          sl_row_run *run, sl_row_sums *sums, sl_error *err)
{
    sl_file_cursor *cursor = sl_cursor_between_rows(scanner, context);
    bool reversed = scanner->read.read->reversed;
    if (!cursor || !sl_is_alone_in_row(&scanner->sources.merge) ||
        (reversed && !(cursor->knows_row_before && hit_index_path(&cursor->blocks, 0))) ||
        !sl_rows_for_run(scanner, cursor))
        return SL_END;
    sl_block_cursor *blocks = &cursor->blocks;
    extent found = find_rows(scanner, blocks, most_rows, context);
    *sums = found.sums;
    if (sums->rows == 0)
        return SL_END;

    *run = (sl_row_run){blocks->block, (uint32_t)sums->rows, blocks->index, found.last};
    sl_count_run(scanner, sums->cells, sums->size + 4 * sums->cells, heap_bytes_of(blocks, sums), context);
    scanner->bytes_seen += seen_twice(blocks, sums, found.next);
    sl_status status = SL_OK;
    if (reversed) { /* what the file cursor's enter_row() would have left behind */
        hit_index_path(blocks, 2 * (size_t)run->rows);
        status = sl_buffer_set(&cursor->row_before, sl_row_in_block(blocks->block, found.next - 1), err);
    }
    sl_block_cursor_stand_on(blocks, found.next);
    sl_end_row_run(scanner, run->rows, reversed ? SL_REVERSED_ROW_RUN : SL_ROW_RUN, context);
    return status;
}

/* Whether the row at `index` is plain up to the column, and the filter drops it for that. It then moves
 * `index` to the next row. */
static inline bool drops_row(sl_filter *filter, sl_bytes qualifier, const sl_block *block, bool off_heap,
                             uint32_t *index)
{
    const uint8_t *data = block->data.data + SL_KEY_VALUE_HEADER, *flags = block->rows->flags;
    const uint32_t *offsets = block->cell_offsets;
    size_t at = *index, row_size = sl_load_u16(data + offsets[at]),
           family_size = data[offsets[at] + 2 + row_size];
    size_t before = 3 + row_size + family_size;
    const uint8_t *found = NULL;
    do {
        const uint8_t *key = data + offsets[at];
        __builtin_prefetch(key + SL_LOOK_AHEAD);
        if (found)
            continue;
        if (flags[at] & SL_NOT_PLAIN)
            return false;
        if (sl_equal(key + before, sl_load_u32(key - 8) - before - 9, qualifier.data, qualifier.size))
            found = key;
    } while (!(flags[++at] & SL_BEGINS_ROW));
    if (!found)
        return false;
    sl_cell cell = {.type = SL_PUT, .in_byte_buffer = off_heap};
    sl_point_at_key(&cell, found, row_size, family_size);
    if (flags[*index] & SL_SEQUENCE_ID_SIZE)
        cell.sequence_id = sl_load_sequence_id(cell.value + cell.value_size);
    bool dropped = sl_filter_judge(filter, &cell) == SL_FILTER_NEXT_ROW;
    sl_filter_reset(filter);
    *index = (uint32_t)at;
    return dropped && filter->context->failure.status == SL_OK;
}

/* The cursor must know where its next block begins. Otherwise the plain path would seek past the rest of a
 * dropped row, where this counts steps. */
void sl_drop_row_run(sl_store_scanner *scanner, sl_scanner_context *context)
{
    sl_filter *filter = scanner->read.filter;
    sl_file_cursor *cursor =
        filter->ops->deciding_qualifier ? sl_cursor_for_long_run(scanner, context) : NULL;
    if (!cursor || !cursor->blocks.base.next_block_key || !sl_is_alone_in_row(&scanner->sources.merge))
        return;
    sl_block_cursor *blocks = &cursor->blocks;
    const sl_block *block = blocks->block;
    const sl_bytes *qualifier = filter->ops->deciding_qualifier(filter);
    if (!qualifier || 2 * (int64_t)block->data.size > scanner->max_row_size ||
        !sl_rows_for_run(scanner, cursor))
        return;
    uint32_t barrier = barrier_in(scanner, block), first = blocks->index, next = first, rows = 0;
    for (; first < block->rows->last &&
           drops_row(filter, *qualifier, block, blocks->fetched.off_heap, &next) && next < barrier;
         first = next)
        rows++;
    if (rows == 0)
        return;
    scanner->cells_seen += first - blocks->index + rows;
    context->rows_filtered += rows;
    sl_block_cursor_stand_on(blocks, first);
    sl_end_row_run(scanner, rows, SL_DROPPED_RUN, context);
}
