#include "store/cursor.h"

sl_status sl_cursor_seek_back(sl_cursor *cursor, const sl_cell *key, sl_error *err)
{
    sl_status status = cursor->ops->seek(cursor, key, err);
    if (sl_failed(status) || (cursor->cell && sl_compare_rows(cursor->cell, key) <= 0))
        return status;
    return cursor->ops->previous_row(cursor, sl_cell_row(key), err);
}
