/* A filter at work in one region scanner. Its steps mirror HBase's Filter, and the scanner calls them at the
 * same points. A cell passed to a step is valid only during that step. */
#ifndef STORE_READ_FILTER_H
#define STORE_READ_FILTER_H

#include "store/base/arena.h"
#include "store/base/cell.h"

typedef struct sl_filter sl_filter; /* first member of each kind */

/* What the filters of one scanner share with it. */
typedef struct sl_filter_context {
    const sl_allocator *memory;
    bool reversed;
    /* Bytes for transformed cells. Cleared when the reply has been shipped. */
    sl_arena scratch;
    /* A step that fails records it here and returns anything; the scanner then gives up with this error. */
    sl_error failure;
} sl_filter_context;

/* A step left NULL does what HBase's FilterBase does. Call them through the functions below. */
typedef struct sl_filter_ops {
    void (*reset)(sl_filter *filter);                                /* reset */
    bool (*skips_row)(sl_filter *filter, const sl_cell *first);      /* filterRowKey */
    bool (*is_done)(sl_filter *filter);                              /* filterAllRemaining */
    sl_filter_code (*judge)(sl_filter *filter, const sl_cell *cell); /* filterCell */
    /* getNextCellHint: NULL, or a key that stays valid until the next step and as long as `cell`. */
    const sl_cell *(*hint)(sl_filter *filter, const sl_cell *cell);
    void (*transform)(sl_filter *filter, sl_cell *cell); /* transformCell, in place */
    /* filterRowCells: in place; or it points `cells` at others, which the caller may edit until the next
     * step, and whose bytes last as a transformed cell's do. */
    void (*edit_row)(sl_filter *filter, sl_cell **cells, size_t *count);
    bool (*drops_row)(sl_filter *filter);                     /* filterRow */
    bool (*needs_family)(sl_filter *filter, sl_bytes family); /* isFamilyEssential */
    /* Shortcut, for a filter that needs whole rows and keeps nothing from row to row. If it names a column,
     * it includes every cell before that one, and drops the row once `judge` has said NEXT_ROW of it. */
    const sl_bytes *(*deciding_qualifier)(sl_filter *filter);
} sl_filter_ops;

struct sl_filter {
    const sl_filter_ops *ops;
    sl_filter_context *context;
    bool needs_whole_rows; /* hasFilterRow */
};

static inline void sl_filter_reset(sl_filter *filter)
{
    if (filter->ops->reset)
        filter->ops->reset(filter);
}

static inline bool sl_filter_is_done(sl_filter *filter)
{
    return filter->ops->is_done && filter->ops->is_done(filter);
}

static inline bool sl_filter_skips_row(sl_filter *filter, const sl_cell *first)
{
    return filter->ops->skips_row ? filter->ops->skips_row(filter, first) : sl_filter_is_done(filter);
}

static inline sl_filter_code sl_filter_judge(sl_filter *filter, const sl_cell *cell)
{
    return filter->ops->judge ? filter->ops->judge(filter, cell) : SL_FILTER_INCLUDE;
}

static inline const sl_cell *sl_filter_hint(sl_filter *filter, const sl_cell *cell)
{
    return filter->ops->hint ? filter->ops->hint(filter, cell) : NULL;
}

static inline void sl_filter_transform(sl_filter *filter, sl_cell *cell)
{
    if (filter->ops->transform)
        filter->ops->transform(filter, cell);
}

static inline void sl_filter_rewrite_row(sl_filter *filter, sl_cell **cells, size_t *count)
{
    if (filter->ops->edit_row)
        filter->ops->edit_row(filter, cells, count);
}

static inline bool sl_filter_drops_row(sl_filter *filter)
{
    return filter->ops->drops_row && filter->ops->drops_row(filter);
}

static inline bool sl_filter_needs_family(sl_filter *filter, sl_bytes family)
{
    return !filter->ops->needs_family || filter->ops->needs_family(filter, family);
}

/* SL_OK, or the failure that a step has recorded. Accepts NULL. */
static inline sl_status sl_filter_status(const sl_filter *filter, sl_error *err)
{
    if (!filter || filter->context->failure.status == SL_OK)
        return SL_OK;
    if (err)
        *err = filter->context->failure;
    return filter->context->failure.status;
}

#endif
