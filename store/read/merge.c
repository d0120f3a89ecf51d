#include "store/read/merge.h"

static inline int compare_rows(const sl_merge *merge, const sl_cell *a, const sl_cell *b)
{
    return sl_order_rows(merge->order, sl_cell_row(a), sl_cell_row(b));
}

/* Negative if `a` is to be read first. */
__attribute__((flatten)) static int compare(const sl_merge *merge, const sl_cursor *a, const sl_cursor *b)
{
    int order = merge->reversed ? compare_rows(merge, b->cell, a->cell) : 0;
    if (order == 0)
        order = sl_order_cells(merge->order, a->cell, b->cell);
    return order != 0 ? order : SL_ORDER(b->rank, a->rank);
}

/* There is always room: sl_merge_start() reserves it for every cursor. */
static void enqueue(sl_merge *merge, sl_cursor *cursor)
{
    sl_cursor **heap = merge->waiting.items;
    size_t at = merge->waiting.count++;
    for (; at > 0 && compare(merge, cursor, heap[(at - 1) / 2]) < 0; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = cursor;
}

static sl_cursor *dequeue(sl_merge *merge)
{
    if (merge->waiting.count == 0)
        return NULL;
    sl_cursor **heap = merge->waiting.items;
    size_t count = --merge->waiting.count, at = 0;
    sl_cursor *first = heap[0], *last = heap[count];
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && compare(merge, heap[child], heap[child + 1]) > 0)
            child++;
        if (compare(merge, last, heap[child]) <= 0)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

static void enqueue_or_drop(sl_merge *merge, sl_cursor *cursor, bool keep)
{
    if (keep && cursor->cell)
        enqueue(merge, cursor);
    else
        cursor->spent = true;
}

static bool leads(const sl_merge *merge, const sl_cursor *cursor)
{
    return merge->waiting.count == 0 ||
           sl_order_cells(merge->order, cursor->cell, merge->waiting.items[0]->cell) < 0;
}

/* Brings the first cursor to the front, finishing lazy seeks until one leads with a real position. */
static sl_status choose_front(sl_merge *merge, sl_error *err)
{
    while ((merge->front = dequeue(merge)) && merge->front->seek_pending) {
        sl_cursor *cursor = merge->front;
        sl_status status = cursor->ops->finish_seek(cursor, err);
        if (sl_failed(status))
            return status;
        if (cursor->cell && leads(merge, cursor))
            break;
        enqueue_or_drop(merge, cursor, true);
    }
    return SL_OK;
}

sl_status sl_merge_start(sl_merge *merge, const sl_allocator *memory, const sl_cursors *cursors,
                         sl_error *err)
{
    sl_merge_free(merge, memory);
    if (cursors->count <= SL_COUNT_OF(merge->few))
        merge->waiting.items = merge->few;
    else if (!sl_vector_reserve(memory, &merge->waiting, cursors->count))
        return sl_out_of_memory(err);
    for (size_t i = 0; i < cursors->count; i++)
        enqueue_or_drop(merge, cursors->items[i], !cursors->items[i]->spent);
    return choose_front(merge, err);
}

void sl_merge_free(sl_merge *merge, const sl_allocator *memory)
{
    if (merge->waiting.capacity > 0)
        sl_free(memory, merge->waiting.items);
    merge->waiting = (sl_cursors){0};
    merge->front = NULL;
}

sl_status sl_merge_requeue(sl_merge *merge, bool keep, sl_error *err)
{
    if (keep && merge->front->cell && merge->waiting.count == 0)
        return SL_OK;
    enqueue_or_drop(merge, merge->front, keep);
    return choose_front(merge, err);
}

sl_cursor *sl_merge_take_next(sl_merge *merge)
{
    return dequeue(merge);
}

void sl_merge_give_back(sl_merge *merge, sl_cursor *const *cursors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        enqueue(merge, cursors[i]);
    merge->front = dequeue(merge);
}

/* A cursor steps forwards within its row, and on leaving it goes back to the row before. */
static sl_status next_reversed(sl_merge *merge, sl_error *err)
{
    sl_cursor *cursor = merge->front;
    sl_bytes row = sl_cell_row(cursor->cell);
    sl_status status = cursor->ops->next(cursor, err);
    if (sl_failed(status))
        return status;
    if (cursor->cell && sl_order_rows(merge->order, sl_cell_row(cursor->cell), row) <= 0) {
        bool overtaken = merge->waiting.count > 0 && compare(merge, cursor, merge->waiting.items[0]) > 0;
        return overtaken ? sl_merge_requeue(merge, true, err) : SL_OK;
    }
    status = cursor->ops->previous_row(cursor, row, err);
    return sl_failed(status) ? status : sl_merge_requeue(merge, status == SL_OK, err);
}

sl_status sl_merge_next_in_general(sl_merge *merge, sl_error *err)
{
    if (merge->reversed)
        return next_reversed(merge, err);
    sl_cursor *cursor = merge->front;
    sl_status status = cursor->ops->next(cursor, err);
    if (sl_failed(status) || (cursor->cell && leads(merge, cursor)))
        return status;
    return sl_merge_requeue(merge, true, err);
}

typedef struct destination {
    const sl_cell *key;
    sl_seek_mode mode;
    bool before_row; /* reversed: the whole of the key's row is to be passed */
} destination;

static bool has_arrived(const sl_merge *merge, const sl_cursor *cursor, const destination *to)
{
    int rows = merge->reversed ? compare_rows(merge, to->key, cursor->cell) : 0;
    if (rows != 0 || to->before_row)
        return rows > 0;
    /* A file's seek ignores sequence ids, so it cannot pass a cell with the very key. HBase keeps trying for
     * ever. */
    return (cursor->is_file ? sl_compare_keys(to->key, cursor->cell)
                            : sl_order_cells(merge->order, to->key, cursor->cell)) <= 0;
}

static sl_status move(const sl_merge *merge, sl_cursor *cursor, const destination *to, sl_error *err)
{
    if (to->before_row)
        return cursor->ops->previous_row(cursor, sl_cell_row(to->key), err);
    if (merge->reversed)
        return sl_cursor_seek_back(cursor, merge->order, to->key, err);
    /* Putting a seek off gains nothing for the only cursor left. */
    if (to->mode != SL_SEEK_NOW && cursor->ops->seek_lazily && merge->waiting.count > 0)
        return cursor->ops->seek_lazily(cursor, to->key, true, to->mode == SL_SEEK_LAZILY_WITH_BLOOM, err);
    return cursor->ops->reseek(cursor, to->key, err);
}

/* Moves whichever cursor is first, until the first is one that has arrived. */
static sl_status advance(sl_merge *merge, const destination *to, sl_error *err)
{
    sl_cursor *cursor = merge->front;
    if (cursor && merge->reversed) {
        enqueue(merge, cursor);
        cursor = dequeue(merge);
    }
    for (; cursor && !has_arrived(merge, cursor, to); cursor = dequeue(merge)) {
        sl_status status = move(merge, cursor, to, err);
        if (sl_failed(status))
            return status;
        enqueue_or_drop(merge, cursor, status == SL_OK);
    }
    if (cursor)
        enqueue(merge, cursor);
    return choose_front(merge, err);
}

sl_status sl_merge_seek(sl_merge *merge, const sl_cell *key, sl_seek_mode mode, sl_error *err)
{
    return advance(merge, &(destination){.key = key, .mode = mode}, err);
}

sl_status sl_merge_previous_row(sl_merge *merge, sl_bytes row, sl_error *err)
{
    sl_cell key = sl_first_on_row(row);
    return advance(merge, &(destination){.key = &key, .before_row = true}, err);
}
