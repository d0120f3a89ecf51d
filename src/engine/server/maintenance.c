#include "src/engine/server/maintenance.h"

#include "src/engine/server/state.h"

static sl_region *fullest_region(const sl_map *regions, sl_region *fullest)
{
    for (size_t i = 0; i < regions->capacity; i++) {
        sl_region *each = regions->slots[i].value;
        if (each && (each->memstore_size > fullest->memstore_size ||
                     (each->memstore_size == fullest->memstore_size && each->id < fullest->id)))
            fullest = each;
    }
    return fullest;
}

sl_status sl_relieve_memstores(const sl_call *call, sl_region *region, sl_error *err)
{
    int64_t before = region->memstore_size;
    sl_status status = sl_region_flush_if_full(region, call->now, err);
    if (region->memstore_size < before)
        sl_region_request(region, SL_SPLIT_DUE | SL_COMPACTION_DUE);
    while (status == SL_OK && region->host->memstore_size > call->setup->config->memstore_limit) {
        sl_region *fullest = fullest_region(&region->host->regions, region);
        status = sl_region_flush(fullest, call->now, err);
        sl_region_request(fullest, SL_SPLIT_DUE | SL_COMPACTION_DUE);
    }
    sl_arena *spare = &region->host->spare_memory;
    if (region->host->memstore_size + (int64_t)spare->used > call->setup->config->memstore_limit)
        sl_arena_free(spare);
    return status;
}

void sl_note_unflushed(const sl_region *region, int64_t now)
{
    for (size_t i = 0; i < region->stores.count; i++) {
        const sl_store *store = region->stores.items[i];
        if (sl_store_has_unflushed(store) && store->memstore->oldest_edit == 0)
            store->memstore->oldest_edit = now;
    }
}

sl_status sl_shed_references(const sl_call *call, sl_region *region, bool insist, sl_error *err)
{
    if (!sl_region_has_references(region))
        return SL_OK;
    if (!insist && !region->split_unasked)
        return SL_END;
    return sl_region_compact(region, (sl_family_names){0}, true, call->now, err);
}

static sl_status split(const sl_call *call, size_t index, sl_bytes row, sl_error *err)
{
    sl_regions *regions = &call->table->regions;
    sl_region *parent = regions->items[index], *daughters[2];
    if (!sl_vector_reserve(call->memory, regions, 1))
        return sl_out_of_memory(err);
    sl_status status = sl_region_split(parent, row, &call->table->parents, daughters, err);
    if (status != SL_OK)
        return status;
    sl_close_region(call, parent, true);
    regions->items[index] = daughters[1];
    sl_vector_insert(regions, index, daughters[0]);
    /* HBase opens both at once, and the upper is mostly the first at the block that they share. */
    sl_region_go_online(daughters[1]);
    sl_region_go_online(daughters[0]);
    sl_announce(call->setup->listeners, SL_REGION_SPLIT, .table = call->table, .daughter = index);
    sl_region_delete(parent);
    return SL_OK;
}

void sl_mark_unasked(sl_region *region)
{
    region->split_unasked = true;
    for (size_t s = 0; s < region->stores.count; s++)
        for (size_t f = 0; f < region->stores.items[s]->files.count; f++) {
            sl_store_file *file = region->stores.items[s]->files.items[f];
            file->info.unasked = sl_store_file_is_half(file);
        }
}

static void mark_unasked(const sl_table *table, size_t index)
{
    sl_mark_unasked(table->regions.items[index]);
    sl_mark_unasked(table->regions.items[index + 1]);
}

sl_status sl_split_unflushed(const sl_call *call, size_t index, sl_bytes row, sl_error *err)
{
    sl_status status = split(call, index, row, err);
    if (status == SL_OK)
        mark_unasked(call->table, index);
    return status;
}

sl_status sl_split_region_at(const sl_call *call, size_t index, sl_bytes row, sl_error *err)
{
    sl_status status = sl_region_flush_to_close(call->table->regions.items[index], call->now, err);
    return status == SL_OK ? split(call, index, row, err) : status;
}

/* As sl_region_find_middle(). `cut` is as much of the row as the table allows, which may lie outside. */
static sl_status find_split_row(const sl_region *region, sl_buffer *row, sl_bytes *cut, sl_error *err)
{
    sl_status status = sl_region_find_middle(region, row, err);
    *cut = sl_table_split_row(region->table, sl_buffer_bytes(row), true);
    return status == SL_OK && sl_bytes_compare(*cut, region->start) < 0 ? SL_END : status;
}

sl_status sl_split_region_in_two(const sl_call *call, size_t index, bool insist, sl_error *err)
{
    sl_region *region = call->table->regions.items[index];
    sl_buffer row = {.memory = call->memory};
    sl_bytes cut;
    sl_status status = sl_shed_references(call, region, insist, err);
    if (status != SL_OK)
        return status;
    status = find_split_row(region, &row, &cut, err);
    if (status == SL_END && (status = sl_region_flush(region, call->now, err)) == SL_OK)
        status = find_split_row(region, &row, &cut, err);
    if (status == SL_OK || (status == SL_END && insist))
        status =
            sl_bytes_compare(cut, region->start) > 0 ? sl_split_region_at(call, index, cut, err) : SL_END;
    if (status == SL_OK && insist)
        mark_unasked(call->table, index);
    sl_buffer_free(&row);
    return status;
}
