/* How much one call may still read. Scanners charge it as they go and stop when it is spent. A zeroed budget
 * has no limits. */
#ifndef STORE_READ_BUDGET_H
#define STORE_READ_BUDGET_H

#include "store/base/cell.h"
#include "store/base/vector.h"

typedef SL_VECTOR(sl_cell) sl_cells;

typedef enum sl_boundary {
    SL_BETWEEN_ROWS,
    SL_BETWEEN_CELLS,
} sl_boundary;

/* What the cells taken so far amount to. It is wound back when a row is filtered out. */
typedef struct sl_progress {
    int64_t batch; /* cells in this result */
    int64_t bytes, heap_bytes;
} sl_progress;

typedef struct sl_budget {
    int64_t batch_limit;                /* 0 for none */
    int64_t size_limit, block_limit;    /* both 0 for none */
    int64_t time_limit_ms;              /* 0 for none */
    sl_boundary size_stops, time_stops; /* the finest place at which each limit may end the call */
    int64_t ms_per_cell;                /* a slow scan: nothing else takes time */
    sl_buffer *last_row;                /* if set, follows the row that was last looked at */

    sl_progress taken;
    int64_t block_bytes;
    /* For a caller that copies each result at once: when `block_bytes` reaches this, passed blocks may be let
     * go before they are shipped. 0 for never. */
    int64_t lighten_at;
    int64_t elapsed_ms;
    bool out_of_time; /* or a scanner wants the call to end, so that it can switch to streaming */
    bool discarding;  /* the rest of a filtered row is being read: no limit applies, and no cell counts */
    bool mid_row;     /* a limit stopped the last result, and its row may have more */
    uint64_t rows_scanned, rows_filtered;
} sl_budget;

static inline bool sl_budget_batch_spent(const sl_budget *budget)
{
    return budget->batch_limit > 0 && budget->taken.batch >= budget->batch_limit && !budget->discarding;
}

static inline bool sl_budget_size_spent(const sl_budget *budget, sl_boundary here)
{
    return (budget->taken.heap_bytes >= budget->size_limit || budget->taken.bytes >= budget->size_limit ||
            budget->block_bytes >= budget->block_limit) &&
           budget->size_limit > 0 && here <= budget->size_stops && !budget->discarding;
}

static inline bool sl_budget_time_spent(const sl_budget *budget, sl_boundary here)
{
    return budget->out_of_time && here <= budget->time_stops && !budget->discarding;
}

static inline bool sl_budget_spent(const sl_budget *budget, sl_boundary here)
{
    return sl_budget_size_spent(budget, here) || sl_budget_batch_spent(budget) ||
           sl_budget_time_spent(budget, here);
}

static inline bool sl_budget_can_split_rows(const sl_budget *budget)
{
    return budget->batch_limit > 0 || budget->size_stops == SL_BETWEEN_CELLS ||
           budget->time_stops == SL_BETWEEN_CELLS;
}

static inline void sl_budget_spend_cell_time(sl_budget *budget)
{
    if (budget->ms_per_cell > 0) {
        budget->elapsed_ms += budget->ms_per_cell;
        budget->out_of_time |= budget->time_limit_ms > 0 && budget->elapsed_ms >= budget->time_limit_ms;
    }
}

static inline void sl_budget_take(sl_budget *budget, size_t bytes, size_t heap_bytes)
{
    budget->taken.batch++;
    budget->taken.bytes += (int64_t)bytes;
    budget->taken.heap_bytes += (int64_t)heap_bytes;
}

#endif
