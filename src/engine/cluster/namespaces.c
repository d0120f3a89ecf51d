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

static void add_text(sl_buffer *record, const char *text)
{
    sl_buffer_add(record, sl_text(text));
    sl_buffer_add_u8(record, 0);
}

static sl_buffer make_record(const sl_catalog *catalog, const char *name, const sl_settings *properties)
{
    sl_buffer record = {.memory = catalog->host->stores.memory};
    add_text(&record, name);
    for (size_t i = 0; i < properties->count; i++) {
        add_text(&record, properties->items[i].key);
        add_text(&record, properties->items[i].value);
    }
    add_text(&record, "");
    return record;
}

static sl_status add_namespace(sl_catalog *catalog, sl_bytes name, sl_bytes record, sl_error *err)
{
    sl_manifest *manifest = catalog->host->manifest;
    uint64_t id = sl_manifest_new_id(manifest);
    sl_status status = sl_catalog_add_namespace(catalog, id, record, err);
    if (status != SL_OK)
        return status;
    sl_manifest_put(manifest, (sl_record_key){SL_RECORD_NAMESPACE, id, 0}, record);
    status = sl_manifest_commit(manifest, SL_OK, err);
    if (status != SL_OK)
        sl_catalog_remove_namespace(catalog, sl_catalog_namespace(catalog, name));
    return status;
}

sl_status sl_handle_create_namespace(sl_server *server, sl_call *call, sl_request *request, sl_error *err)
{
    (void)call;
    sl_catalog *catalog = &server->catalog;
    const char *name = request->space.name;
    const sl_settings *properties = &request->space.properties;
    /* Only HBase's master checks the name, and its refusal reaches the caller as a bare IOException. */
    sl_error why;
    if (sl_check_namespace_name(sl_text(name), &why) != SL_OK)
        return sl_fail(err, SL_IO, "%s", why.message);
    if (sl_catalog_namespace(catalog, sl_text(name)))
        return sl_fail(err, SL_NAMESPACE_EXISTS, "namespace %s already exists", sl_show(sl_text(name)).text);
    if (properties->count == 0)
        return add_namespace(catalog, sl_text(name), sl_text(name), err);
    sl_buffer record = make_record(catalog, name, properties);
    sl_status status = sl_buffer_status(&record, err);
    if (status == SL_OK)
        status = add_namespace(catalog, sl_text(name), sl_buffer_bytes(&record), err);
    sl_buffer_free(&record);
    return status;
}

sl_status sl_handle_alter_namespace(sl_server *server, sl_call *call, sl_request *request, sl_error *err)
{
    (void)call;
    sl_catalog *catalog = &server->catalog;
    sl_namespace *space;
    sl_status status = sl_catalog_find_namespace(catalog, sl_text(request->space.name), &space, err);
    if (status != SL_OK)
        return status;
    if (space->id == 0)
        return sl_fail(err, SL_UNSUPPORTED, "scanlab keeps no properties for namespace %s", space->name);
    sl_buffer record = make_record(catalog, space->name, &request->space.properties);
    sl_manifest *manifest = catalog->host->manifest;
    sl_manifest_put(manifest, (sl_record_key){SL_RECORD_NAMESPACE, space->id, 0}, sl_buffer_bytes(&record));
    status = sl_manifest_commit(manifest, sl_buffer_status(&record, err), err);
    if (status != SL_OK) {
        sl_buffer_free(&record);
        return status;
    }
    sl_free(record.memory, space->name);
    space->name = (char *)record.data;
    return SL_OK;
}

sl_status sl_handle_drop_namespace(sl_server *server, sl_call *call, sl_request *request, sl_error *err)
{
    (void)call;
    sl_catalog *catalog = &server->catalog;
    sl_bytes name = sl_text(request->space.name);
    sl_namespace *space;
    sl_status status = sl_catalog_find_namespace(catalog, name, &space, err);
    if (status != SL_OK)
        return status;
    if (space->id == 0)
        return sl_fail(err, SL_CONSTRAINT, "Reserved namespace %s cannot be removed.", space->name);
    size_t tables = 0;
    for (size_t i = 0; i < catalog->tables.count; i++)
        tables += sl_bytes_equal(sl_table_namespace(catalog->tables.items[i]->config.schema->table), name);
    if (tables > 0)
        return sl_fail(err, SL_CONSTRAINT,
                       "Only empty namespaces can be removed. Namespace %s has %zu tables", space->name,
                       tables);
    sl_manifest_delete(catalog->host->manifest, (sl_record_key){SL_RECORD_NAMESPACE, space->id, 0});
    status = sl_manifest_commit(catalog->host->manifest, SL_OK, err);
    if (status == SL_OK)
        sl_catalog_remove_namespace(catalog, space);
    return status;
}
