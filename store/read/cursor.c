#include "store/read/cursor.h"

sl_status sl_cursor_seek_back(sl_cursor *cursor, sl_row_order order, const sl_cell *key, sl_error *err)
{
    sl_status status = cursor->ops->seek(cursor, key, err);
    if (sl_failed(status) ||
        (cursor->cell && sl_order_rows(order, sl_cell_row(cursor->cell), sl_cell_row(key)) <= 0))
        return status;
    return cursor->ops->previous_row(cursor, sl_cell_row(key), err);
}

void sl_cursors_close_spent(sl_cursors *cursors)
{
    size_t kept = 0;
    for (size_t i = 0; i < cursors->count; i++) {
        sl_cursor *cursor = cursors->items[i];
        if (cursor->spent)
            cursor->ops->close(cursor);
        else
            cursors->items[kept++] = cursor;
    }
    cursors->count = kept;
}

void sl_cursors_close(sl_cursors *cursors, const sl_allocator *memory)
{
    for (size_t i = 0; i < cursors->count; i++)
        cursors->items[i]->ops->close(cursors->items[i]);
    sl_vector_free(memory, cursors);
}
