#include "store/read/column_tracker.h"

static void advance(sl_column_tracker *columns)
{
    columns->at++;
    columns->versions = 0;
    sl_columns_forget_version(columns);
}

static sl_move onwards(const sl_column_tracker *columns)
{
    return sl_columns_done(columns) ? SL_MOVE_NEXT_ROW : SL_MOVE_NEXT_COLUMN;
}

/* Passes the named columns that sort before the cell's, and returns whether the next one is the cell's. */
static bool reach(sl_column_tracker *columns, const sl_cell *cell)
{
    for (const sl_bytes *name; (name = sl_columns_next(columns)); advance(columns)) {
        int order = sl_compare(cell->qualifier, cell->qualifier_size, name->data, name->size);
        if (order < 0)
            sl_columns_forget_version(columns);
        if (order <= 0)
            return order == 0;
    }
    return false;
}

sl_move sl_columns_finish(sl_column_tracker *columns, const sl_cell *cell)
{
    if (reach(columns, cell))
        advance(columns);
    return onwards(columns);
}

sl_match sl_columns_count_named(sl_column_tracker *columns, const sl_cell *cell)
{
    if (!reach(columns, cell))
        return sl_skip(SL_SKIP_COLUMN, onwards(columns));
    if (cell->timestamp == columns->last_timestamp)
        return sl_skip(SL_SKIP_VERSION, SL_MOVE_NEXT_CELL);
    columns->versions++;
    /* HBase takes the first expired version even when MIN_VERSIONS is already met, unlike for a whole family.
     */
    if (columns->versions >= columns->max_versions ||
        (columns->versions >= columns->min_versions && cell->timestamp < columns->oldest_unexpired)) {
        advance(columns);
        return sl_include(onwards(columns));
    }
    columns->last_timestamp = cell->timestamp;
    return sl_include(SL_MOVE_NEXT_CELL);
}
