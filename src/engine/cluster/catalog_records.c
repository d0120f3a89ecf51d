/* Writes tables to the manifest, and rebuilds the catalog from it. */
#include <inttypes.h>
#include <stdlib.h>

#include "src/engine/cluster/catalog.h"
#include "src/engine/region/records.h"

void sl_write_attributes(sl_buffer *record, const char *name, const sl_settings *attributes)
{
    sl_buffer_printf(record, "%s%c", name, 0);
    for (size_t i = 0; i < attributes->count; i++)
        sl_buffer_printf(record, "%s%c%s%c", attributes->items[i].key, 0, attributes->items[i].value, 0);
    sl_buffer_add_u8(record, 0);
}

sl_status sl_commit_table(const sl_catalog *catalog, const sl_table_config *config, bool enabled,
                          sl_status status, sl_error *err)
{
    sl_manifest *manifest = catalog->host->manifest;
    if (status != SL_OK)
        return sl_manifest_commit(manifest, status, err);
    const sl_schema *schema = config->schema;
    sl_buffer record = {.memory = catalog->memory};
    sl_buffer_add_u8(&record, enabled);
    sl_write_attributes(&record, schema->table, &schema->attributes);
    for (size_t i = 0; i < schema->families.count; i++)
        sl_write_attributes(&record, schema->families.items[i].name, &schema->families.items[i].attributes);
    sl_manifest_put(manifest, (sl_record_key){SL_RECORD_TABLE, config->id, 0}, sl_buffer_bytes(&record));
    status = sl_manifest_commit(manifest, sl_buffer_status(&record, err), err);
    sl_buffer_free(&record);
    return status;
}

/* The record ends in a zero byte, so every text in it does. Past its end there are only empty ones. */
static const char *take_text(sl_bytes *record)
{
    const char *text = record->size > 0 ? (const char *)record->data : "";
    size_t size = record->size > 0 ? strlen(text) + 1 : 0;
    *record = (sl_bytes){record->data + size, record->size - size};
    return text;
}

static void take_attributes(sl_bytes *record, sl_schema *schema, const char *family)
{
    for (const char *key; *(key = take_text(record));)
        sl_schema_set(schema, family, key, take_text(record));
}

static sl_schema *read_schema(const sl_allocator *memory, sl_bytes record)
{
    sl_schema *schema = sl_schema_new_in(memory, take_text(&record));
    if (!schema)
        return NULL;
    schema->unlimited = true;
    take_attributes(&record, schema, NULL);
    while (record.size > 0) {
        const char *family = take_text(&record);
        sl_schema_add_family(schema, family);
        take_attributes(&record, schema, family);
    }
    return schema;
}

static sl_status damaged_table(const sl_catalog *catalog, uint64_t id, sl_error *err)
{
    return sl_fail(err, SL_IO, "%s/" SL_MANIFEST_NAME ": the records of table %" PRIu64 " are damaged",
                   catalog->host->directory->path, id);
}

static sl_status recover_region(void *context, sl_record_key key, sl_bytes value, sl_error *err)
{
    const sl_catalog *catalog = context;
    sl_table *table = sl_catalog_table_by_id(catalog, key.group);
    if (!sl_vector_reserve(catalog->memory, &table->regions, 1))
        return sl_out_of_memory(err);
    sl_region *region;
    sl_status status = sl_region_recover(catalog->host, &table->config, key.item, value, &region, err);
    if (status != SL_OK)
        return status;
    table->regions.items[table->regions.count++] = region;
    if (region->lost_file) {
        table->lost_file = region->lost_file;
        table->config.may_compact = table->config.may_split = false;
    }
    return SL_OK;
}

static int region_order(const void *a, const void *b)
{
    return sl_bytes_compare((*(sl_region *const *)a)->start, (*(sl_region *const *)b)->start);
}

bool sl_continues_table(sl_bytes *reached, sl_bytes start, sl_bytes end, bool is_last)
{
    if (!sl_bytes_equal(start, *reached))
        return false;
    *reached = end;
    return is_last ? end.size == 0 : sl_bytes_compare(start, end) < 0 && end.size <= SL_MAX_ROW_SIZE;
}

static bool sort_into_one_range(sl_regions *regions)
{
    if (regions->count == 0)
        return false;
    qsort(regions->items, regions->count, sizeof(sl_region *), region_order);
    sl_bytes reached = {0};
    for (size_t i = 0; i < regions->count; i++)
        if (!sl_continues_table(&reached, regions->items[i]->start, regions->items[i]->end,
                                i + 1 == regions->count))
            return false;
    return true;
}

static sl_status recover_table(void *context, sl_record_key key, sl_bytes value, sl_error *err)
{
    sl_catalog *catalog = context;
    if (value.size < 2 || value.data[value.size - 1] != 0)
        return damaged_table(catalog, key.group, err);
    if (!sl_catalog_reserve_table(catalog))
        return sl_out_of_memory(err);
    sl_schema *schema = read_schema(catalog->memory, (sl_bytes){value.data + 1, value.size - 1});
    sl_table *table = NULL;
    sl_status status = sl_builder_status(schema, err);
    if (status == SL_OK)
        status = sl_table_new(catalog->memory, key.group, schema, catalog->settings, true, &table, err);
    sl_schema_free(schema);
    if (status != SL_OK) {
        sl_table_free(catalog->memory, table);
        return status;
    }
    table->enabled = value.data[0];
    sl_catalog_add_table(catalog, table);
    status =
        sl_manifest_each(catalog->host->manifest, SL_RECORD_REGION, key.group, recover_region, catalog, err);
    if (status == SL_OK)
        status = sl_parents_recover(&table->parents, catalog->host, key.group, err);
    return status != SL_OK || sort_into_one_range(&table->regions) ? status
                                                                   : damaged_table(catalog, key.group, err);
}

static sl_status recover_namespace(void *context, sl_record_key key, sl_bytes value, sl_error *err)
{
    return sl_catalog_add_namespace(context, key.group, value, err);
}

sl_status sl_catalog_open(sl_catalog *catalog, sl_region_host *host, const sl_server_config *settings,
                          sl_error *err)
{
    *catalog = (sl_catalog){.memory = host->stores.memory, .host = host, .settings = settings};
    host->shared_files.directory = host->directory;
    sl_status status = sl_catalog_add_namespace(catalog, 0, sl_text("default"), err);
    if (status == SL_OK)
        status = sl_catalog_add_namespace(catalog, 0, sl_text("hbase"), err);
    if (status == SL_OK)
        status = sl_manifest_each(host->manifest, SL_RECORD_NAMESPACE, SL_ANY_GROUP, recover_namespace,
                                  catalog, err);
    if (status == SL_OK)
        status = sl_manifest_each(host->manifest, SL_RECORD_TABLE, SL_ANY_GROUP, recover_table, catalog, err);
    if (status == SL_OK)
        status = sl_snapshots_recover(catalog, err);
    return status == SL_OK && !host->directory->temporary
               ? sl_shared_files_remove_strays(&host->shared_files, err)
               : status;
}
