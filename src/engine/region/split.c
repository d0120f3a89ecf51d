/* Splits and merges. The new regions list links to their parents' files, and references to halves of them. */
#include "src/engine/region/files.h"
#include "src/engine/region/records.h"

static sl_status share_half(sl_region *region, size_t store, const sl_store_file *file, sl_file_part part,
                            sl_bytes row, uint64_t cache_id, sl_error *err)
{
    sl_store_file_info half = file->info;
    half.part = part;
    half.split_row = row;
    half.cache_id = cache_id;
    return sl_region_share_file(region, region->stores.items[store], &half, NULL, err);
}

/* A file that lies on one side of the split row is linked, and any other is halved. An empty one goes. */
static sl_status divide_file(sl_region *daughters[2], size_t store, const sl_store_file *file, sl_error *err)
{
    sl_bytes row = daughters[1]->start;
    if (file->hfile->root_count == 0)
        return SL_OK;
    bool has_bottom = sl_bytes_compare(sl_hfile_first_row(file->hfile), row) < 0;
    bool has_top = sl_compare_row_to(&file->hfile->last_key, row) >= 0;
    if (has_bottom != has_top) {
        sl_store_file_info link = file->info;
        link.linked = true;
        return sl_region_share_file(daughters[has_top], daughters[has_top]->stores.items[store], &link, NULL,
                                    err);
    }
    uint64_t cache_id = sl_manifest_new_id(daughters[0]->host->manifest);
    sl_status status = share_half(daughters[0], store, file, SL_BOTTOM_HALF, row, cache_id, err);
    return status == SL_OK ? share_half(daughters[1], store, file, SL_TOP_HALF, row, cache_id, err) : status;
}

/* A region that goes on from the sequence id at which its parent closes. NULL when memory has run out. */
static sl_region *new_child(const sl_region *parent, int64_t sequence, sl_bytes start, sl_bytes end)
{
    sl_region *child =
        sl_region_new(parent->host, parent->table, sl_manifest_new_id(parent->host->manifest), start, end);
    if (!child)
        return NULL;
    sl_region_put_beside(child, parent);
    child->sequence = sequence + SL_IDS_FOR_CLOSING;
    sl_record_region(child, child->sequence + SL_IDS_FOR_OPENING);
    return child;
}

static sl_status inherit_memstores(const sl_region *parent, sl_region *daughters[2], sl_error *err)
{
    for (size_t s = 0; s < parent->stores.count; s++) {
        const sl_memstore *memstore = parent->stores.items[s]->memstore;
        for (const sl_memstore_node *node = sl_memstore_first(memstore); node; node = node->next[0]) {
            sl_cell cell;
            sl_memstore_node_cell(node, &cell);
            sl_region *daughter = daughters[sl_compare_row_to(&cell, daughters[1]->start) >= 0];
            sl_store *store = daughter->stores.items[s];
            sl_prepared_cell copy = {store, sl_store_prepare(store, &cell)};
            if (!copy.node)
                return sl_out_of_memory(err);
            sl_region_insert(daughter, copy);
        }
    }
    return SL_OK;
}

sl_status sl_region_split(sl_region *parent, sl_bytes row, sl_parents *past, sl_region *daughters[2],
                          sl_error *err)
{
    daughters[0] = new_child(parent, parent->sequence, parent->start, row);
    daughters[1] = new_child(parent, parent->sequence, row, parent->end);
    sl_status status =
        daughters[0] && daughters[1] ? inherit_memstores(parent, daughters, err) : sl_out_of_memory(err);
    for (size_t s = 0; s < parent->stores.count; s++) {
        const sl_store_files *files = &parent->stores.items[s]->files;
        for (size_t f = 0; f < files->count && status == SL_OK; f++)
            status = divide_file(daughters, s, files->items[f], err);
    }
    size_t known = past->count;
    if (status == SL_OK)
        status = sl_parents_add(past, parent, daughters[0], daughters[1], 0, err);
    sl_record_region_removed(parent);
    status = sl_manifest_commit(parent->host->manifest, status, err);
    if (status != SL_OK)
        sl_parents_truncate(past, parent->host->stores.memory, known);
    for (int i = 0; i < 2 && status != SL_OK; i++) {
        sl_region_delete(daughters[i]);
        daughters[i] = NULL;
    }
    return status;
}

/* HBase refers to each file as to the top half from its region's start row on. */
static sl_status inherit_files(sl_region *merged, const sl_region *parent, sl_error *err)
{
    sl_status status = SL_OK;
    for (size_t s = 0; s < parent->stores.count; s++) {
        const sl_store_files *files = &parent->stores.items[s]->files;
        for (size_t f = 0; f < files->count && status == SL_OK; f++)
            status = share_half(merged, s, files->items[f], SL_TOP_HALF, parent->start,
                                sl_manifest_new_id(merged->host->manifest), err);
    }
    return status;
}

sl_status sl_regions_merge(sl_region *const *parents, size_t count, sl_parents *past, sl_region **merged,
                           sl_error *err)
{
    int64_t sequence = 0;
    for (size_t i = 0; i < count; i++)
        sequence = parents[i]->sequence > sequence ? parents[i]->sequence : sequence;
    *merged = new_child(parents[0], sequence, parents[0]->start, parents[count - 1]->end);
    size_t known = past->count;
    sl_status status = *merged ? SL_OK : sl_out_of_memory(err);
    for (size_t i = 0; i < count && status == SL_OK; i++) {
        status = inherit_files(*merged, parents[i], err);
        if (status == SL_OK)
            status = inherit_memstores(parents[i], (sl_region *[]){*merged, *merged}, err);
        if (status == SL_OK)
            status = sl_parents_add(past, parents[i], *merged, NULL, (unsigned)i, err);
        sl_record_region_removed(parents[i]);
    }
    status = sl_manifest_commit(parents[0]->host->manifest, status, err);
    if (status != SL_OK) {
        sl_parents_truncate(past, parents[0]->host->stores.memory, known);
        sl_region_delete(*merged);
        *merged = NULL;
    }
    return status;
}

static const sl_hfile *largest_file_of_largest_store(const sl_region *region)
{
    const sl_hfile *chosen = NULL;
    int64_t largest_store = 0;
    for (size_t s = 0; s < region->stores.count; s++) {
        const sl_store_files *files = &region->stores.items[s]->files;
        const sl_hfile *largest = NULL;
        int64_t size = 0;
        for (size_t f = 0; f < files->count; f++) {
            const sl_hfile *hfile = files->items[f]->hfile;
            size += hfile->size;
            if (hfile->root_count > 0 && (!largest || hfile->size > largest->size))
                largest = hfile;
        }
        if (largest && size > largest_store) {
            largest_store = size;
            chosen = largest;
        }
    }
    return chosen;
}

sl_status sl_region_find_middle(const sl_region *region, sl_buffer *row, sl_error *err)
{
    sl_buffer_clear(row);
    const sl_hfile *hfile = largest_file_of_largest_store(region);
    sl_status status = hfile ? sl_hfile_middle_row(hfile, row, err) : SL_END;
    if (status != SL_OK)
        return status;
    sl_bytes middle = sl_buffer_bytes(row);
    if (!sl_bytes_equal(sl_hfile_first_row(hfile), middle) && !sl_cell_is_in_row(&hfile->last_key, middle))
        return SL_OK;
    status = sl_buffer_set(row, sl_cell_row(&hfile->last_key), err);
    return status == SL_OK ? SL_END : status;
}
