#include "src/engine/region/records.h"

#include <inttypes.h>

#define FLAG (INT64_C(1) << 62) /* added to a sequence id: see records.h */

static sl_record_key region_key(const sl_region *region)
{
    return (sl_record_key){SL_RECORD_REGION, region->table->id, region->id};
}

void sl_record_region(const sl_region *region, int64_t sequence)
{
    uint8_t *out = sl_manifest_put_in_place(region->host->manifest, region_key(region),
                                            8 + 2 + region->start.size + region->end.size);
    if (!out)
        return;
    sl_store_u64(out, (uint64_t)sequence);
    sl_store_u16(out + 8, (uint16_t)region->start.size);
    sl_copy(sl_copy(out + 8 + 2, region->start.data, region->start.size), region->end.data, region->end.size);
}

void sl_record_region_removed(const sl_region *region)
{
    sl_manifest *manifest = region->host->manifest;
    sl_manifest_delete(manifest, region_key(region));
    sl_manifest_delete_group(manifest, SL_RECORD_FILE, region->id);
    sl_manifest_delete_group(manifest, SL_RECORD_LOG, region->id);
}

void sl_record_file(const sl_region *region, const sl_store_file *file)
{
    sl_bytes family = sl_family_name(file->family);
    sl_record_key key = {SL_RECORD_FILE, region->id, file->id};
    const sl_store_file_info *info = &file->info;
    bool own = info->shared->id == file->id;
    size_t size = 8 + family.size + (own ? 0 : 1 + sl_store_file_info_size(info));
    uint8_t *out = sl_manifest_put_in_place(region->host->manifest, key, size);
    if (!out)
        return;
    sl_store_u64(
        out, (uint64_t)(file->bulk_loaded ? info->bulk_sequence_id + FLAG * info->keeps_sequence_ids : -1));
    out = sl_copy(out + 8, family.data, family.size);
    if (!own) {
        *out = 0;
        sl_store_file_info_write(info, out + 1);
    }
}

static sl_status add_file(sl_region *region, sl_store *store, const sl_store_file_info *info, uint64_t id,
                          sl_store_file **file, sl_error *err)
{
    sl_status status = sl_store_reserve(store, 1, err);
    if (status == SL_OK)
        status = sl_store_file_open_shared(store->context, &store->family, info, id, file, err);
    if (status == SL_OK)
        sl_store_add_file(store, *file);
    region->split_unasked |= info->unasked;
    return status;
}

sl_status sl_region_share_file(sl_region *region, sl_store *store, const sl_store_file_info *info,
                               sl_store_file **out, sl_error *err)
{
    sl_store_file *file;
    sl_status status = add_file(region, store, info, sl_manifest_new_id(region->host->manifest), &file, err);
    if (status != SL_OK)
        return status;
    sl_record_file(region, file);
    if (out)
        *out = file;
    return SL_OK;
}

void sl_record_files_removed(const sl_region *region, const sl_store_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        sl_manifest_delete(region->host->manifest,
                           (sl_record_key){SL_RECORD_FILE, region->id, files->items[i]->id});
}

static void log_cells(const sl_region *region, int64_t item, const sl_prepared_cell *cells, size_t count)
{
    bool without_id = item >= FLAG;
    sl_cell cell;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if ((cells[i].node->sequence_id == 0) != without_id)
            continue;
        sl_memstore_node_cell(cells[i].node, &cell);
        size += 2 + sl_cell_size(&cell);
    }
    sl_record_key key = {SL_RECORD_LOG, region->id, (uint64_t)item};
    uint8_t *out =
        size > 0 || !without_id ? sl_manifest_put_in_place(region->host->manifest, key, size) : NULL;
    for (size_t i = 0; out && i < count; i++) {
        if ((cells[i].node->sequence_id == 0) != without_id)
            continue;
        sl_memstore_node_cell(cells[i].node, &cell);
        sl_store_u16(out, cell.tags_size);
        out = sl_cell_write(&cell, out + 2);
    }
}

void sl_record_write(const sl_region *region, int64_t sequence, const sl_prepared_cell *cells, size_t count)
{
    log_cells(region, sequence, cells, count);
    log_cells(region, sequence + FLAG, cells, count);
}

void sl_region_insert(sl_region *region, sl_prepared_cell cell)
{
    sl_memstore *memstore = cell.store->memstore;
    int64_t before = memstore->heap_size;
    sl_memstore_insert(memstore, cell.node);
    region->memstore_size += memstore->heap_size - before;
    region->host->memstore_size += memstore->heap_size - before;
}

static sl_status damaged(const sl_region_host *host, const char *what, uint64_t id, sl_error *err)
{
    return sl_fail(err, SL_IO, "%s/" SL_MANIFEST_NAME ": %s record %" PRIu64 " is damaged",
                   host->directory->path, what, id);
}

static sl_status describe_own_file(sl_region *region, const sl_store *store, uint64_t id, int64_t bulk_id,
                                   sl_store_file_info *info, sl_error *err)
{
    sl_path path;
    sl_status status = sl_region_path(region, store, id, &path, err);
    if (status != SL_OK)
        return status;
    *info =
        (sl_store_file_info){.shared = sl_shared_file_at(&region->host->shared_files, path.text, id, false),
                             .cache_id = id,
                             .bulk_sequence_id = bulk_id % FLAG,
                             .keeps_sequence_ids = bulk_id >= FLAG};
    return info->shared ? SL_OK : sl_out_of_memory(err);
}

static sl_status recover_file(void *context, sl_record_key key, sl_bytes value, sl_error *err)
{
    sl_region *region = context;
    size_t end = value.size > 8 ? 8 + strnlen((const char *)value.data + 8, value.size - 8) : 0;
    sl_store *store = end > 0 ? sl_region_store(region, (sl_bytes){value.data + 8, end - 8}) : NULL;
    if (!store)
        return damaged(region->host, "file", key.item, err);
    sl_store_file_info info = {0};
    sl_store_file *file;
    sl_status status =
        end == value.size
            ? describe_own_file(region, store, key.item, (int64_t)sl_load_u64(value.data), &info, err)
            : sl_store_file_info_read(&region->host->shared_files,
                                      (sl_bytes){value.data + end + 1, value.size - end - 1}, &info, err);
    if (status != SL_OK)
        return status;
    status = add_file(region, store, &info, key.item, &file, err);
    if (info.shared->outside && status != SL_OK && status != SL_NO_MEMORY) {
        sl_shared_file_close(region->lost_file);
        region->lost_file = info.shared; /* the other tables can still be used */
        return SL_OK;
    }
    if (status == SL_OK)
        sl_shared_file_drop(info.shared);
    else
        sl_shared_file_close(info.shared);
    return status;
}

/* Takes the first cell off a log record. False if it is not whole. */
static bool read_logged_cell(sl_bytes *record, sl_cell *cell)
{
    const size_t header = 2 + SL_KEY_VALUE_HEADER;
    if (record->size < header)
        return false;
    uint16_t tags_size = sl_load_u16(record->data);
    uint64_t key_size = sl_load_u32(record->data + 2), value_size = sl_load_u32(record->data + 6);
    uint64_t size = header + key_size + value_size + (tags_size > 0 ? SL_TAGS_HEADER + tags_size : 0);
    if (size > record->size || !sl_key_is_valid((sl_bytes){record->data + header, key_size}))
        return false;
    sl_cell_read_key_value(cell, record->data + 2);
    cell->tags_size = tags_size;
    *record = (sl_bytes){record->data + size, record->size - size};
    return true;
}

static sl_status replay_write(void *context, sl_record_key key, sl_bytes value, sl_error *err)
{
    sl_region *region = context;
    sl_cell cell = {.sequence_id = key.item >= FLAG ? 0 : (int64_t)key.item};
    while (value.size > 0) {
        sl_store *store =
            read_logged_cell(&value, &cell) ? sl_region_store(region, sl_cell_family(&cell)) : NULL;
        if (!store)
            return damaged(region->host, "log", key.item, err);
        sl_memstore_node *node = sl_store_prepare(store, &cell);
        if (!node)
            return sl_out_of_memory(err);
        sl_region_insert(region, (sl_prepared_cell){store, node});
    }
    if (cell.sequence_id > region->sequence)
        region->sequence = cell.sequence_id;
    return SL_OK;
}

sl_status sl_region_recover(sl_region_host *host, const sl_table_config *table, uint64_t id, sl_bytes record,
                            sl_region **out, sl_error *err)
{
    *out = NULL;
    const size_t header = 8 + 2;
    size_t start_size = record.size >= header ? sl_load_u16(record.data + 8) : 0;
    if (record.size < header + start_size || sl_load_u64(record.data) >= FLAG)
        return damaged(host, "region", id, err);
    sl_bytes start = {record.data + header, start_size};
    sl_bytes end = {start.data + start_size, record.size - header - start_size};
    sl_region *region = sl_region_new(host, table, id, start, end);
    if (!region)
        return sl_out_of_memory(err);
    region->sequence = (int64_t)sl_load_u64(record.data);
    sl_status status = sl_manifest_each(host->manifest, SL_RECORD_FILE, id, recover_file, region, err);
    if (status == SL_OK)
        status = sl_manifest_each(host->manifest, SL_RECORD_LOG, id, replay_write, region, err);
    if (status == SL_OK)
        *out = region;
    else
        sl_region_free(region);
    return status;
}
