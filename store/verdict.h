/* What a scanner is to do about the cell in front of it. */
#ifndef STORE_VERDICT_H
#define STORE_VERDICT_H

#include <stdbool.h>

typedef enum sl_move {
    SL_MOVE_NEXT_CELL,
    SL_MOVE_NEXT_COLUMN,
    SL_MOVE_NEXT_ROW,
    SL_MOVE_TO_HINT,
    SL_MOVE_ROW_ENDED, /* the cell belongs to another row: stay on it */
    SL_MOVE_SCAN_ENDED,
    SL_MOVE_OUT_OF_MEMORY,
} sl_move;

typedef struct sl_verdict {
    bool take;
    sl_move move;
} sl_verdict;

static inline sl_verdict sl_take(sl_move then)
{
    return (sl_verdict){true, then};
}

static inline sl_verdict sl_leave(sl_move then)
{
    return (sl_verdict){false, then};
}

#endif
