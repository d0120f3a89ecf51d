#include "src/tools/import/bulk_output.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "src/observe/observers.h"

sl_status sl_bulk_output_stage(const sl_server *target, const sl_schema *schema, sl_server **out,
                               sl_error *err)
{
    sl_schema *keeping_all = sl_schema_copy(&sl_system_allocator, schema);
    sl_schema_set(keeping_all, NULL, "READONLY", NULL);
    sl_schema_set(keeping_all, NULL, "hbase.table.sanity.checks", "false");
    for (size_t i = 0; i < schema->families.count; i++)
        sl_schema_set(keeping_all, schema->families.items[i].name, "VERSIONS", "2147483647");
    sl_status status =
        sl_server_open_with(sl_server_env(target), NULL, sl_server_own_settings(target), out, err);
    if (status == SL_OK)
        status = sl_clock_freeze(*out, 0, err); /* nothing has expired by then */
    const char *colon = strchr(schema->table, ':');
    if (status == SL_OK && colon) /* if the namespace is missing after this, the table says so */
        sl_create_namespace(*out, sl_say("%.*s", (int)(colon - schema->table), schema->table).text, NULL);
    if (status == SL_OK)
        status = sl_create_table(*out, keeping_all, err);
    sl_schema_free(keeping_all);
    return status;
}

static sl_status make_directory(const char *path, sl_error *err)
{
    return mkdir(path, 0777) == 0 ? SL_OK : sl_fail_system(err, errno, "cannot create", path);
}

static sl_status save_store(const sl_store *store, const char *output, sl_error *err)
{
    sl_buffer path = {.memory = &sl_system_allocator};
    sl_buffer_printf(&path, "%s/%s", output, store->family.name);
    sl_status status = path.failed ? sl_out_of_memory(err) : make_directory((const char *)path.data, err);
    const sl_store_file *file = store->files.items[0];
    sl_buffer_printf(&path, "/%032" PRIx64, file->id);
    if (status == SL_OK)
        status = path.failed ? sl_out_of_memory(err)
                             : sl_file_copy(&file->hfile->file, file->hfile->size, (const char *)path.data,
                                            true, err);
    sl_buffer_free(&path);
    return status;
}

sl_status sl_bulk_output_save(sl_server *staging, const char *table, const char *path, sl_error *err)
{
    /* Files that are loaded together have no order, so a repeated key must be settled here. */
    sl_status status = sl_flush(staging, table, err);
    if (status == SL_OK)
        status = sl_major_compact(staging, table, err);
    if (status == SL_OK)
        status = make_directory(path, err);
    if (status != SL_OK)
        return status;
    sl_view view;
    status = sl_view_begin(&view, staging, table, err);
    for (size_t i = 0; status == SL_OK && i < view.table->regions.items[0]->stores.count; i++) {
        const sl_store *store = view.table->regions.items[0]->stores.items[i];
        if (store->files.count > 0)
            status = save_store(store, path, err);
    }
    return sl_view_end(&view, status);
}
