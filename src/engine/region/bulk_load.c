#include "src/engine/region/edit.h"
#include "src/engine/region/files.h"
#include "src/engine/region/records.h"
#include "store/hfile/index.h"

typedef SL_VECTOR(sl_hfile *) hfiles;

static sl_status check_cell(void *context, const sl_cell *cell, sl_error *err)
{
    const sl_hfile *hfile = context;
    if (!sl_bytes_equal(sl_cell_family(cell), sl_cell_family(&hfile->last_key)))
        return sl_fail(err, SL_DO_NOT_RETRY, "%s holds cells of more than one family", hfile->file.path);
    if (cell->row_size == 0 || cell->row_size > SL_MAX_ROW_SIZE || !sl_cell_type_name(cell->type) ||
        cell->timestamp == SL_OLDEST)
        return sl_fail(err, SL_DO_NOT_RETRY, "%s holds a cell that no table can hold, in row \"%s\"",
                       hfile->file.path, sl_show(sl_cell_row(cell)).text);
    return SL_OK;
}

/* Reads each file through, so that damage shows now and not in some later scan. */
static sl_status open_files(const sl_region *region, const char *const *paths, size_t count, hfiles *files,
                            sl_error *err)
{
    const sl_store_context *context = &region->host->stores;
    sl_status status = sl_vector_reserve(context->memory, files, count) ? SL_OK : sl_out_of_memory(err);
    for (size_t i = 0; i < count && status == SL_OK; i++) {
        sl_hfile *hfile;
        status = sl_hfile_open(context->env, paths[i], &hfile, err);
        if (status != SL_OK)
            break;
        files->items[files->count++] = hfile;
        if (hfile->cell_count > 0 && !sl_region_store(region, sl_cell_family(&hfile->last_key)))
            return sl_fail(err, SL_IO, "%s holds the family \"%s\", which table %s does not have", paths[i],
                           sl_show(sl_cell_family(&hfile->last_key)).text, region->table->schema->table);
        status = sl_hfile_each_cell(hfile, check_cell, hfile, err);
        if (status == SL_OK)
            status = sl_hfile_check_index(hfile, err);
    }
    return status;
}

static bool receives_any(const sl_region *region, const hfiles *files)
{
    for (size_t i = 0; i < files->count; i++)
        if (sl_hfile_overlaps(files->items[i], region->start, region->end))
            return true;
    return false;
}

static sl_status add_files(sl_edit *edit, sl_region *region, const hfiles *files, int64_t sequence_id,
                           sl_error *err)
{
    sl_status status = SL_OK;
    for (size_t i = 0; i < files->count && status == SL_OK; i++) {
        const sl_hfile *hfile = files->items[i];
        if (sl_hfile_overlaps(hfile, region->start, region->end))
            status =
                sl_edit_add_range(edit, region, sl_region_store(region, sl_cell_family(&hfile->last_key)),
                                  hfile, sequence_id, err);
    }
    sl_record_region(region, ++region->sequence); /* the load's marker */
    return status;
}

static sl_status load(sl_region *const *regions, size_t count, const hfiles *files, int64_t now,
                      sl_error *err)
{
    sl_region_host *host = regions[0]->host;
    /* The loaded cells take their flush's sequence id, which makes them newer than all that came before. */
    int64_t *ids = sl_alloc_zeroed(host->stores.memory, count, sizeof *ids);
    if (!ids)
        return sl_out_of_memory(err);
    sl_status status = SL_OK;
    for (size_t i = 0; i < count && status == SL_OK; i++) {
        if (!receives_any(regions[i], files))
            continue;
        ids[i] = regions[i]->sequence + 1;
        status = sl_region_flush(regions[i], now, err);
    }
    sl_edit edit = {.host = host, .now = now};
    for (size_t i = 0; i < count && status == SL_OK; i++)
        if (ids[i] > 0)
            status = add_files(&edit, regions[i], files, ids[i], err);
    sl_free(host->stores.memory, ids);
    return sl_edit_commit(&edit, status, err);
}

sl_status sl_regions_bulk_load(sl_region *const *regions, size_t region_count, const char *const *paths,
                               size_t path_count, int64_t now, sl_error *err)
{
    hfiles files = {0};
    sl_status status = open_files(regions[0], paths, path_count, &files, err);
    if (status == SL_OK)
        status = load(regions, region_count, &files, now, err);
    for (size_t i = 0; i < files.count; i++)
        sl_hfile_close(files.items[i]);
    sl_vector_free(regions[0]->host->stores.memory, &files);
    return status;
}
