/* Flushes and compactions. */
#include <stdlib.h>

#include "src/engine/region/edit.h"
#include "src/engine/region/files.h"
#include "src/engine/region/records.h"
#include "store/rewrite/compaction_choice.h"

static bool is_named(sl_family_names families, const sl_store *store)
{
    for (size_t i = 0; i < families.count; i++)
        if (sl_bytes_equal(families.items[i], sl_family_name(&store->family)))
            return true;
    return families.count == 0;
}

static int write_order(const void *a, const void *b)
{
    const sl_prepared_cell *left = a, *right = b;
    return SL_ORDER(left->node->sequence_id, right->node->sequence_id);
}

/* A record of the log spans families, so the writes to those that stay unflushed are logged anew. */
static sl_status log_other_families(const sl_region *region, sl_family_names flushed, sl_error *err)
{
    const sl_allocator *memory = region->host->stores.memory;
    SL_VECTOR(sl_prepared_cell) cells = {0};
    bool listed = true;
    for (size_t i = 0; i < region->stores.count; i++) {
        sl_store *store = region->stores.items[i];
        if (is_named(flushed, store) || !sl_store_has_unflushed(store))
            continue;
        for (sl_memstore_node *node = store->memstore->head->next[0]; node && listed; node = node->next[0])
            listed = sl_vector_push(memory, &cells, ((sl_prepared_cell){store, node}));
    }
    listed = listed && sl_sort_stably(memory, cells.items, cells.count, sizeof *cells.items, write_order);
    for (size_t first = 0, end = 1; listed && first < cells.count; end++) {
        if (end < cells.count && write_order(&cells.items[first], &cells.items[end]) == 0)
            continue;
        sl_record_write(region, cells.items[first].node->sequence_id, &cells.items[first], end - first);
        first = end;
    }
    sl_vector_free(memory, &cells);
    return listed ? SL_OK : sl_out_of_memory(err);
}

sl_status sl_region_flush_families(sl_region *region, sl_family_names families, int64_t now, sl_error *err)
{
    if (region->memstore_size == 0) {
        region->sequence++;
        return SL_OK;
    }
    sl_edit edit = {.host = region->host, .now = now, .replaces_memstores = true};
    sl_status status = SL_OK;
    int64_t flushed_size = 0;
    for (size_t i = 0; i < region->stores.count && status == SL_OK; i++) {
        sl_store *store = region->stores.items[i];
        if (!is_named(families, store) || !sl_store_has_unflushed(store))
            continue;
        flushed_size += store->memstore->heap_size;
        status = sl_edit_prepare(&edit, region, store, err);
        if (status == SL_OK)
            status = sl_store_write_flush(store, &edit.next, region->sequence + 1, err);
        if (status == SL_OK)
            status = sl_edit_add(&edit, region, store, err);
    }
    sl_record_region(region, region->sequence + SL_IDS_FOR_FLUSH);
    sl_manifest_delete_group(region->host->manifest, SL_RECORD_LOG, region->id);
    if (status == SL_OK && !region->host->directory->temporary)
        status = log_other_families(region, families, err);
    status = sl_edit_commit(&edit, status, err);
    if (status != SL_OK)
        return status;
    region->sequence += SL_IDS_FOR_FLUSH;
    region->host->memstore_size -= flushed_size;
    region->memstore_size -= flushed_size;
    return SL_OK;
}

sl_status sl_region_flush(sl_region *region, int64_t now, sl_error *err)
{
    return sl_region_flush_families(region, (sl_family_names){0}, now, err);
}

sl_status sl_region_flush_if_full(sl_region *region, int64_t now, sl_error *err)
{
    const sl_table_config *table = region->table;
    const sl_stores *stores = &region->stores;
    if (region->memstore_size == 0 ||
        region->memstore_size + (int64_t)stores->count * SL_JVM_EMPTY_MEMSTORE <= table->flush_size)
        return SL_OK;
    sl_bytes *large = sl_alloc_zeroed(region->host->stores.memory, stores->count, sizeof *large);
    if (!large)
        return sl_out_of_memory(err);
    size_t count = 0;
    for (size_t i = 0; i < stores->count && table->flush_policy != SL_FLUSH_ALL_STORES; i++) {
        const sl_store *store = stores->items[i];
        if (sl_store_has_unflushed(store) &&
            store->memstore->heap_size + SL_JVM_EMPTY_MEMSTORE > table->large_store)
            large[count++] = sl_family_name(&store->family);
    }
    sl_status status = sl_region_flush_families(region, (sl_family_names){large, count}, now, err);
    sl_free(region->host->stores.memory, large);
    return status;
}

sl_status sl_region_flush_to_close(sl_region *region, int64_t now, sl_error *err)
{
    return region->memstore_size > 0 ? sl_region_flush(region, now, err) : SL_OK;
}

static sl_status compact_chosen(sl_region *region, sl_store *store, const sl_compaction_choice *choice,
                                int64_t now, sl_error *err)
{
    /* Dropping expired files and compacting each leave a marker. */
    int64_t sequence = region->sequence + (choice->expired.count > 0) + (choice->inputs.count > 0);
    if (sequence == region->sequence)
        return SL_OK;
    sl_edit edit = {.host = region->host, .now = now};
    sl_status status = sl_edit_prepare(&edit, region, store, err);
    if (status == SL_OK && choice->inputs.count > 0)
        status = sl_store_write_compaction(store, &edit.next, choice, err);
    if (status == SL_OK)
        status = sl_edit_add(&edit, region, store, err);
    sl_record_files_removed(region, &choice->expired);
    sl_record_files_removed(region, &choice->inputs);
    sl_record_region(region, sequence);
    status = sl_edit_commit(&edit, status, err);
    if (status != SL_OK)
        return status;
    sl_store_retire_files(store, &choice->expired);
    sl_store_retire_files(store, &choice->inputs);
    region->sequence = sequence;
    return SL_OK;
}

void sl_region_make_next_major(const sl_region *region, sl_family_names families)
{
    for (size_t i = 0; i < region->stores.count; i++)
        region->stores.items[i]->major_next |= is_named(families, region->stores.items[i]);
}

sl_status sl_region_compact(sl_region *region, sl_family_names families, bool major, int64_t now,
                            sl_error *err)
{
    sl_status status = SL_OK;
    for (size_t i = 0; i < region->stores.count && status == SL_OK; i++) {
        sl_store *store = region->stores.items[i];
        if (!is_named(families, store))
            continue;
        sl_compaction_choice choice;
        status = sl_compaction_choose(store, major || store->major_next, now, &choice, err);
        store->major_next = false;
        if (status == SL_OK)
            status = compact_chosen(region, store, &choice, now, err);
        sl_vector_free(store->context->memory, &choice.expired);
        sl_vector_free(store->context->memory, &choice.inputs);
    }
    for (size_t i = 0; i < region->stores.count; i++)
        sl_store_sweep(region->stores.items[i]);
    return status;
}
