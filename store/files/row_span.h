/* A range of rows, known only by how its ends begin. It rules out most of a store's files for a read without
 * following a pointer to their keys, which is what a get's time would grow with. */
#ifndef STORE_FILES_ROW_SPAN_H
#define STORE_FILES_ROW_SPAN_H

#include "store/base/bytes.h"

enum {
    SL_ROW_HEAD_SIZE = 24,
};

/* Cut short or padded with zeroes, so a later row never has an earlier head. */
typedef struct sl_row_span {
    uint8_t low[SL_ROW_HEAD_SIZE], high[SL_ROW_HEAD_SIZE];
} sl_row_span;

/* Both ends are included. An empty `high` is no end. */
static inline sl_row_span sl_row_span_of(sl_bytes low, sl_bytes high)
{
    sl_row_span span = {0};
    sl_copy(span.low, low.data, low.size < SL_ROW_HEAD_SIZE ? low.size : SL_ROW_HEAD_SIZE);
    sl_copy(span.high, high.data, high.size < SL_ROW_HEAD_SIZE ? high.size : SL_ROW_HEAD_SIZE);
    if (high.size == 0)
        memset(span.high, 0xFF, SL_ROW_HEAD_SIZE);
    return span;
}

static inline bool sl_row_head_precedes(const uint8_t *a, const uint8_t *b)
{
    return sl_compare(a, SL_ROW_HEAD_SIZE, b, SL_ROW_HEAD_SIZE) < 0;
}

/* False says nothing. */
static inline bool sl_row_spans_lie_apart(const sl_row_span *a, const sl_row_span *b)
{
    return sl_row_head_precedes(a->high, b->low) || sl_row_head_precedes(b->high, a->low);
}

/* Widens them until neither end of `second` precedes that of `first`. False if that was so already. */
static inline bool sl_row_spans_put_in_order(sl_row_span *first, sl_row_span *second)
{
    bool lowered = sl_row_head_precedes(second->low, first->low);
    bool raised = sl_row_head_precedes(second->high, first->high);
    if (lowered)
        memcpy(first->low, second->low, SL_ROW_HEAD_SIZE);
    if (raised)
        memcpy(second->high, first->high, SL_ROW_HEAD_SIZE);
    return lowered || raised;
}

#endif
