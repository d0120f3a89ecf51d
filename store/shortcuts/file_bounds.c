/* Where row keys rise with time, few of a store's files overlap a read, and a get should not take longer for
 * all the others. A file's `upper_bound` is the highest row in it or any older file, and its `lower_bound`
 * the lowest in it or any newer one. Both rise from file to file, so they can be searched. HBase consults
 * half a file for every row, so that has no bounds. */
#include "store/shortcuts/shortcuts.h"

void sl_update_file_bounds(const sl_store_files *files, size_t from)
{
    sl_store_file **items = files->items;
    for (size_t i = from; i < files->count; i++) {
        const sl_hfile *hfile = items[i]->hfile;
        bool is_half = sl_store_file_is_half(items[i]);
        items[i]->has_no_upper_bound = is_half || (i > 0 && items[i - 1]->has_no_upper_bound);
        items[i]->lower_bound = hfile->root_count > 0 && !is_half ? sl_hfile_first_row(hfile) : (sl_bytes){0};
        items[i]->upper_bound = hfile->root_count > 0 ? sl_cell_row(&hfile->last_key) : (sl_bytes){0};
        if (i > 0 && sl_bytes_compare(items[i - 1]->upper_bound, items[i]->upper_bound) > 0)
            items[i]->upper_bound = items[i - 1]->upper_bound;
    }
    for (size_t i = files->count; i-- > 1;) {
        if (sl_bytes_compare(items[i]->lower_bound, items[i - 1]->lower_bound) < 0)
            items[i - 1]->lower_bound = items[i]->lower_bound;
        else if (i <= from)
            break;
    }
}

sl_range sl_narrow_files(sl_store_context *context, const sl_store_files *files, const sl_read *read)
{
    sl_bytes low = read->reversed ? read->stop : read->start,
             high = read->reversed ? read->start : read->stop;
    size_t first;
    SL_SEARCH(first, files->count,
              !files->items[first]->has_no_upper_bound &&
                  sl_bytes_compare(files->items[first]->upper_bound, low) < 0);
    size_t end = high.size > 0 ? first : files->count;
    while (end < files->count && sl_bytes_compare(files->items[end]->lower_bound, high) <= 0)
        end++;
    if (end - first == 1)
        sl_expect_row(files->items[first], read->start);
    context->shortcuts_taken[SL_FILE_BOUNDS] += end - first < files->count;
    return (sl_range){first, end};
}
