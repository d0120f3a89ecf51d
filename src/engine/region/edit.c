#include "src/engine/region/edit.h"

#include "src/engine/region/records.h"

sl_status sl_edit_prepare(sl_edit *edit, const sl_region *region, sl_store *store, sl_error *err)
{
    if (edit->host->stores.interrupted)
        return sl_interrupted(err);
    /* The new file keeps what a read at the oldest point would see. A scan that has lost its scanner does not
     * hold that back: quirk "lease-overwrite-flush". */
    int64_t oldest = region->sequence;
    if (region->read_points.count > 0 && region->read_points.items[0] < oldest)
        oldest = region->read_points.items[0];
    edit->next = (sl_new_file){.path = edit->path.text, .now = edit->now, .oldest_read_point = oldest};
    if (!sl_vector_reserve(edit->host->stores.memory, &edit->entries, 1))
        return sl_out_of_memory(err);
    sl_status status = sl_store_reserve(store, edit->entries.count + 1, err);
    /* After a crash ids are handed out again, and what it left may have resisted being cleared away. */
    while (status == SL_OK) {
        edit->next.id = sl_manifest_new_id(edit->host->manifest);
        status = sl_region_path(region, store, edit->next.id, &edit->path, err);
        if (status == SL_OK)
            status = sl_path_stat(edit->host->stores.env, edit->path.text, false, NULL, err);
    }
    return status == SL_END ? sl_directory_prepare(edit->host->directory, &edit->path, err) : status;
}

sl_status sl_edit_add(sl_edit *edit, const sl_region *region, sl_store *store, sl_error *err)
{
    if (!edit->next.written)
        return SL_OK;
    edit->entries.items[edit->entries.count++] = (sl_edit_entry){store, edit->next.written};
    sl_store_file *file = edit->next.written;
    if (!(file->info.shared = sl_shared_file_at(&edit->host->shared_files, edit->path.text, file->id, false)))
        return sl_out_of_memory(err);
    sl_record_file(region, file);
    return sl_directory_sync_name(edit->host->directory, &edit->path, err);
}

sl_status sl_edit_add_range(sl_edit *edit, const sl_region *region, sl_store *store, const sl_hfile *source,
                            int64_t bulk_sequence_id, sl_error *err)
{
    sl_status status = sl_edit_prepare(edit, region, store, err);
    if (status == SL_OK)
        status = sl_store_write_range(store, &edit->next, source, region->start, region->end,
                                      bulk_sequence_id, err);
    return status == SL_OK ? sl_edit_add(edit, region, store, err) : status;
}

sl_status sl_edit_commit(sl_edit *edit, sl_status status, sl_error *err)
{
    status = sl_manifest_commit(edit->host->manifest, status, err);
    for (size_t i = 0; i < edit->entries.count; i++) {
        sl_edit_entry entry = edit->entries.items[i];
        if (status != SL_OK) {
            sl_store_file_evict(entry.file);
            sl_store_file_delete(entry.file);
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
