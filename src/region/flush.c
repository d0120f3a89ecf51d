/* Flushes and compactions. */
#include "src/region/edit.h"
#include "src/region/files.h"
#include "src/region/records.h"
#include "store/compaction_choice.h"

enum {
    IDS_FOR_FLUSH = 3, /* its own, and the markers for its start and its commit */
};

sl_status sl_region_flush(sl_region *region, int64_t now, sl_error *err)
{
    if (region->memstore_size == 0) {
        region->sequence++;
        return SL_OK;
    }
    sl_edit edit = {.host = region->host, .now = now, .replaces_memstores = true};
    sl_status status = SL_OK;
    for (size_t i = 0; i < region->stores.count && status == SL_OK; i++) {
        sl_store *store = region->stores.items[i];
        if (!sl_store_has_unflushed(store))
            continue;
        sl_store_file *file;
        status = sl_edit_prepare(&edit, region, store, err);
        if (status == SL_OK)
            status = sl_store_write_flush(store, &edit.next, region->sequence + 1, &file, err);
        if (status == SL_OK)
            status = sl_edit_add(&edit, region, store, file, err);
    }
    sl_record_region(region, region->sequence + IDS_FOR_FLUSH);
    sl_manifest_delete_group(region->host->manifest, SL_RECORD_LOG, region->id);
    status = sl_edit_commit(&edit, status, err);
    if (status != SL_OK)
        return status;
    region->sequence += IDS_FOR_FLUSH;
    region->host->memstore_size -= region->memstore_size;
    region->memstore_size = 0;
    return SL_OK;
}

sl_status sl_region_flush_to_close(sl_region *region, int64_t now, sl_error *err)
{
    return region->memstore_size > 0 ? sl_region_flush(region, now, err) : SL_OK;
}

static void retire(sl_store *store, const sl_store_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        sl_store_retire_file(store, files->items[i]);
}

static sl_status compact_chosen(sl_region *region, sl_store *store, const sl_compaction_choice *choice,
                                int64_t now, sl_error *err)
{
    /* Dropping expired files and compacting each leave a marker. */
    int64_t sequence = region->sequence + (choice->expired.count > 0) + (choice->inputs.count > 0);
    if (sequence == region->sequence)
        return SL_OK;
    sl_edit edit = {.host = region->host, .now = now};
    sl_store_file *file = NULL;
    sl_status status = sl_edit_prepare(&edit, region, store, err);
    if (status == SL_OK && choice->inputs.count > 0)
        status = sl_store_write_compaction(store, &edit.next, &choice->inputs, choice->all, &file, err);
    if (status == SL_OK)
        status = sl_edit_add(&edit, region, store, file, err);
    sl_record_files_removed(region, &choice->expired);
    sl_record_files_removed(region, &choice->inputs);
    sl_record_region(region, sequence);
    status = sl_edit_commit(&edit, status, err);
    if (status != SL_OK)
        return status;
    retire(store, &choice->expired);
    retire(store, &choice->inputs);
    region->sequence = sequence;
    return SL_OK;
}

sl_status sl_region_compact(sl_region *region, bool major, int64_t now, sl_error *err)
{
    sl_status status = SL_OK;
    for (size_t i = 0; i < region->stores.count && status == SL_OK; i++) {
        sl_store *store = region->stores.items[i];
        sl_compaction_choice choice;
        status = sl_compaction_choose(store, major, now, &choice, err);
        if (status == SL_OK)
            status = compact_chosen(region, store, &choice, now, err);
        sl_compaction_choice_free(store, &choice);
    }
    for (size_t i = 0; i < region->stores.count; i++)
        sl_store_sweep(region->stores.items[i]);
    return status;
}
