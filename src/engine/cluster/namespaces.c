/* Creating, altering and dropping namespaces. */
#include "src/engine/cluster/state.h"
#include "src/engine/schema/names.h"

sl_status sl_catalog_find_namespace(const sl_catalog *catalog, sl_bytes name, sl_namespace **out,
                                    sl_error *err)
{
    *out = sl_catalog_namespace(catalog, name);
    return *out ? SL_OK
                : sl_fail(err, SL_NAMESPACE_NOT_FOUND, "namespace %s does not exist", sl_show(name).text);
}

/* Creates the namespace, or with `old` replaces its properties. */
static sl_status put_namespace(sl_catalog *catalog, const sl_namespace *old, const sl_request *request,
                               sl_error *err)
{
    sl_manifest *manifest = catalog->host->manifest;
    sl_bytes name = sl_text(request->space.name);
    uint64_t id = old ? old->id : sl_manifest_new_id(manifest);
    sl_buffer full = {.memory = catalog->memory};
    sl_write_attributes(&full, request->space.name, &request->space.properties);
    sl_bytes record = old || request->space.properties.count > 0 ? sl_buffer_bytes(&full) : name;
    sl_status status =
        full.failed ? sl_out_of_memory(err) : sl_catalog_add_namespace(catalog, id, record, err);
    if (status == SL_OK) {
        sl_namespace *added = sl_catalog_namespace(catalog, name); /* it stands just before the old one */
        sl_manifest_put(manifest, (sl_record_key){SL_RECORD_NAMESPACE, id, 0}, record);
        status = sl_manifest_commit(manifest, SL_OK, err);
        if (status != SL_OK || old)
            sl_catalog_remove_namespace(catalog, status == SL_OK ? added + 1 : added);
    }
    sl_buffer_free(&full);
    return status;
}

static sl_status drop_namespace(sl_catalog *catalog, const sl_namespace *space, sl_error *err)
{
    if (space->id == 0)
        return sl_fail(err, SL_CONSTRAINT, "Reserved namespace %s cannot be removed.", space->name);
    sl_bytes name = sl_text(space->name);
    size_t tables = 0;
    for (size_t i = 0; i < catalog->tables.count; i++)
        tables += sl_bytes_equal(sl_table_namespace(catalog->tables.items[i]->config.schema->table), name);
    if (tables > 0)
        return sl_fail(err, SL_CONSTRAINT,
                       "Only empty namespaces can be removed. Namespace %s has %zu tables", space->name,
                       tables);
    sl_manifest_delete(catalog->host->manifest, (sl_record_key){SL_RECORD_NAMESPACE, space->id, 0});
    sl_status status = sl_manifest_commit(catalog->host->manifest, SL_OK, err);
    if (status == SL_OK)
        sl_catalog_remove_namespace(catalog, space);
    return status;
}

sl_status sl_handle_namespace(sl_catalog *catalog, const sl_request *request, sl_error *err)
{
    sl_bytes name = sl_text(request->space.name);
    if (request->kind == SL_CREATE_NAMESPACE) {
        /* Only HBase's master checks the name, and its refusal reaches the caller as a bare IOException. */
        sl_error why;
        if (sl_check_namespace_name(name, &why) != SL_OK)
            return sl_fail(err, SL_IO, "%s", why.message);
        if (sl_catalog_namespace(catalog, name))
            return sl_fail(err, SL_NAMESPACE_EXISTS, "namespace %s already exists", sl_show(name).text);
        return put_namespace(catalog, NULL, request, err);
    }
    sl_namespace *space;
    sl_status status = sl_catalog_find_namespace(catalog, name, &space, err);
    if (status != SL_OK)
        return status;
    if (request->kind == SL_DROP_NAMESPACE)
        return drop_namespace(catalog, space, err);
    if (space->id == 0)
        return sl_fail(err, SL_UNSUPPORTED, "scanlab keeps no properties for namespace %s", space->name);
    return put_namespace(catalog, space, request, err);
}
