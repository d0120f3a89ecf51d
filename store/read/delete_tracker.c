#include "store/read/delete_tracker.h"

#include <stdlib.h>

static bool family_hides(const sl_delete_tracker *deletes, const sl_cell *cell)
{
    return deletes->has_family_marker && cell->timestamp <= deletes->family_timestamp;
}

static bool marks_column_of(const sl_delete_tracker *deletes, const sl_cell *cell)
{
    return deletes->column_marker != 0 && sl_bytes_equal(deletes->qualifier.bytes, sl_cell_qualifier(cell));
}

bool sl_deletes_add(sl_delete_tracker *deletes, const sl_cell *marker)
{
    deletes->any = true;
    if (family_hides(deletes, marker))
        return true;
    if (marker->type == SL_DELETE_FAMILY_VERSION)
        return sl_vector_push(deletes->qualifier.storage.memory, &deletes->family_versions,
                              marker->timestamp);
    if (marker->type == SL_DELETE_FAMILY) {
        deletes->has_family_marker = true;
        deletes->family_timestamp = marker->timestamp;
    } else if (marker->type >= deletes->column_marker || !marks_column_of(deletes, marker)) {
        deletes->column_marker = marker->type;
        deletes->column_timestamp = marker->timestamp;
        deletes->qualifier.bytes = sl_cell_qualifier(marker);
    }
    return true;
}

sl_hidden sl_deletes_check(sl_delete_tracker *deletes, const sl_cell *cell)
{
    if (family_hides(deletes, cell))
        return SL_COLUMN_HIDDEN;
    if (deletes->family_versions.count > 0 &&
        bsearch(&cell->timestamp, deletes->family_versions.items, deletes->family_versions.count,
                sizeof(int64_t), sl_newest_first))
        return SL_VERSION_HIDDEN;
    int order =
        deletes->column_marker != 0 ? sl_bytes_compare(sl_cell_qualifier(cell), deletes->qualifier.bytes) : 1;
    if (order < 0)
        return SL_BEFORE_MARKER;
    if (order == 0) {
        if (deletes->column_marker == SL_DELETE_COLUMN)
            return SL_COLUMN_HIDDEN;
        if (deletes->column_timestamp == cell->timestamp)
            return SL_VERSION_HIDDEN;
    }
    deletes->column_marker = 0;
    return SL_VISIBLE;
}
