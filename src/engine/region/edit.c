#include "src/engine/region/edit.h"

#include <sys/stat.h>

#include "src/engine/region/records.h"

/* After a crash ids are handed out again, and what the crash left may have resisted being cleared away. */
static sl_status choose_free_name(sl_edit *edit, const sl_region *region, const sl_store *store,
                                  sl_error *err)
{
    sl_status status;
    struct stat about;
    do {
        edit->next.id = sl_manifest_new_id(edit->host->manifest);
        status = sl_region_path(region, store, edit->next.id, &edit->path, err);
    } while (status == SL_OK && lstat(edit->path.text, &about) == 0);
    return status;
}

sl_status sl_edit_prepare(sl_edit *edit, const sl_region *region, sl_store *store, sl_error *err)
{
    if (edit->host->stores.interrupted)
        return sl_interrupted(err);
    edit->next = (sl_new_file){
        .path = edit->path.text, .now = edit->now, .oldest_read_point = sl_region_oldest_read_point(region)};
    if (!sl_vector_reserve(edit->host->stores.memory, &edit->entries, 1))
        return sl_out_of_memory(err);
    sl_status status = sl_store_reserve(store, edit->entries.count + 1, err);
    if (status == SL_OK)
        status = choose_free_name(edit, region, store, err);
    return status == SL_OK ? sl_directory_prepare(edit->host->directory, &edit->path, err) : status;
}

sl_status sl_edit_add(sl_edit *edit, const sl_region *region, sl_store *store, sl_store_file *file,
                      sl_error *err)
{
    if (!file)
        return SL_OK;
    edit->entries.items[edit->entries.count++] = (sl_edit_entry){store, file};
    sl_record_file(region, file);
    return sl_directory_sync_name(edit->host->directory, &edit->path, err);
}

sl_status sl_edit_add_range(sl_edit *edit, const sl_region *region, sl_store *store, const sl_hfile *source,
                            int64_t bulk_sequence_id, sl_error *err)
{
    sl_store_file *file;
    sl_status status = sl_edit_prepare(edit, region, store, err);
    if (status == SL_OK)
        status = sl_store_write_range(store, &edit->next, source, region->start, region->end,
                                      bulk_sequence_id, &file, err);
    return status == SL_OK ? sl_edit_add(edit, region, store, file, err) : status;
}

sl_status sl_edit_commit(sl_edit *edit, sl_status status, sl_error *err)
{
    status = sl_manifest_commit(edit->host->manifest, status, err);
    for (size_t i = 0; i < edit->entries.count; i++) {
        sl_edit_entry entry = edit->entries.items[i];
        if (status != SL_OK) {
            sl_store_discard_file(entry.file);
            continue;
        }
        if (edit->replaces_memstores)
            sl_store_finish_flush(entry.store, entry.file);
        else
            sl_store_add_file(entry.store, entry.file);
        sl_store_file_prefetch(entry.file);
    }
    sl_vector_free(edit->host->stores.memory, &edit->entries);
    return status;
}
