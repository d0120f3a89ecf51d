/* RowSetFilter(row, ...) returns the rows that it is given. It uses only the public API, so it can be copied
 * as the start of a filter of your own. A hash set answers for each cell; a sorted list tells where to seek.
 */
#include "src/engine/filter/registry.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_ROW = 32767,
};

typedef struct row_set {
    sl_bytes *sorted;
    size_t count;
    sl_bytes *slots; /* open addressing; at most half are in use, and no row is empty */
    size_t slot_count;
} row_set;

typedef struct progress {
    const sl_bytes *next_row;
    bool unwanted, done;
} progress;

static int compare_rows(const void *a, const void *b)
{
    const sl_bytes *left = a, *right = b;
    int order = memcmp(left->data, right->data, left->size < right->size ? left->size : right->size);
    return order != 0 ? order : SL_ORDER(left->size, right->size);
}

/* The slot that holds the row, or the empty one where it would go. The hash is FNV-1a. */
static sl_bytes *slot_for(const row_set *set, sl_bytes row)
{
    uint64_t hash = 0xCBF29CE484222325U;
    for (size_t i = 0; i < row.size; i++)
        hash = (hash ^ row.data[i]) * 0x100000001B3U;
    for (hash ^= hash >> 32;; hash++) {
        sl_bytes *slot = &set->slots[hash & (set->slot_count - 1)];
        if (slot->size == 0 || sl_bytes_equal(*slot, row))
            return slot;
    }
}

static void *parse(sl_filter_call *call, const sl_bytes *rows, size_t count)
{
    row_set *set = sl_filter_call_alloc(call, 1, sizeof *set);
    if (!set)
        return NULL;
    for (set->slot_count = 1; set->slot_count < 2 * count;)
        set->slot_count *= 2;
    set->slots = sl_filter_call_alloc(call, set->slot_count, sizeof *set->slots);
    set->sorted = sl_filter_call_alloc(call, count, sizeof *set->sorted);
    if (!set->slots || !set->sorted)
        return NULL;
    for (; set->count < count; set->count++) {
        sl_bytes row = rows[set->count];
        if (row.size == 0 || row.size > LONGEST_ROW) {
            sl_filter_call_fail(call, "a row key has 1 to 32767 bytes");
            return NULL;
        }
        *slot_for(set, row) = set->sorted[set->count] = row;
    }
    qsort(set->sorted, count, sizeof *set->sorted, compare_rows);
    return set;
}

/* The wanted row that the scan meets next after an unwanted one; NULL if there is none. */
static const sl_bytes *next_wanted(const row_set *set, sl_bytes row, bool reversed)
{
    size_t above = 0;
    for (size_t end = set->count; above < end;) {
        size_t middle = (above + end) / 2;
        if (compare_rows(&set->sorted[middle], &row) < 0)
            above = middle + 1;
        else
            end = middle;
    }
    if (reversed)
        return above > 0 ? &set->sorted[above - 1] : NULL;
    return above < set->count ? &set->sorted[above] : NULL;
}

/* This decides here rather than in `skips_row`, since a skipped row is read to its end and gives no hint. */
static sl_filter_code judge(sl_filter_call *call, const sl_cell *cell)
{
    progress *state = call->state;
    sl_bytes row = sl_cell_row(cell);
    if (slot_for(call->settings, row)->size > 0)
        return SL_FILTER_INCLUDE;
    state->next_row = next_wanted(call->settings, row, call->reversed);
    state->unwanted = true;
    state->done = !state->next_row;
    return state->done ? SL_FILTER_NEXT_ROW : SL_FILTER_SEEK_NEXT_USING_HINT;
}

static void hint(sl_filter_call *call, const sl_cell *cell)
{
    (void)cell;
    const progress *state = call->state;
    if (state->next_row)
        sl_filter_call_seek(call, *state->next_row, sl_text(""), sl_text(""), SL_LATEST);
}

static bool is_done(sl_filter_call *call)
{
    return ((const progress *)call->state)->done;
}

/* An OR list keeps a row unless every member drops it. */
static bool drops_row(sl_filter_call *call)
{
    return ((const progress *)call->state)->unwanted;
}

static void reset(sl_filter_call *call)
{
    progress *state = call->state;
    state->unwanted = state->done;
}

const sl_custom_filter sl_row_set_filter = {
    .size = sizeof(sl_custom_filter),
    .state_size = sizeof(progress),
    .gives_hints = true,
    .parse = parse,
    .reset = reset,
    .is_done = is_done,
    .judge = judge,
    .hint = hint,
    .drops_row = drops_row,
};
