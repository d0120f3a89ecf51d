#include "src/engine/server/catalog.h"

#include "src/engine/schema/names.h"

static const sl_allocator *memory_of(const sl_catalog *catalog)
{
    return catalog->host->stores.memory;
}

sl_namespace *sl_catalog_namespace(const sl_catalog *catalog, sl_bytes name)
{
    for (size_t i = 0; i < catalog->namespaces.count; i++)
        if (sl_bytes_equal(sl_text(catalog->namespaces.items[i].name), name))
            return &catalog->namespaces.items[i];
    return NULL;
}

sl_table *sl_catalog_table(const sl_catalog *catalog, const char *name)
{
    name = sl_table_short_name(name);
    for (size_t i = 0; i < catalog->tables.count; i++)
        if (strcmp(catalog->tables.items[i]->config.schema->table, name) == 0)
            return catalog->tables.items[i];
    return NULL;
}

sl_table *sl_catalog_table_by_id(const sl_catalog *catalog, uint64_t id)
{
    for (size_t i = 0; i < catalog->tables.count; i++)
        if (catalog->tables.items[i]->config.id == id)
            return catalog->tables.items[i];
    return NULL;
}

sl_status sl_catalog_add_namespace(sl_catalog *catalog, uint64_t id, sl_bytes record, sl_error *err)
{
    const sl_allocator *memory = memory_of(catalog);
    /* Three zeros end a key, its value and the list, wherever the record stops. */
    char *copy = sl_vector_reserve(memory, &catalog->namespaces, 1)
                     ? sl_alloc_zeroed(memory, record.size + 3, 1)
                     : NULL;
    if (!copy)
        return sl_out_of_memory(err);
    sl_copy((uint8_t *)copy, record.data, record.size);
    size_t at = catalog->namespaces.count;
    while (at > 0 && strcmp(catalog->namespaces.items[at - 1].name, copy) > 0)
        at--;
    sl_vector_insert(&catalog->namespaces, at, (sl_namespace){id, copy});
    return SL_OK;
}

void sl_catalog_remove_namespace(sl_catalog *catalog, const sl_namespace *space)
{
    size_t at = (size_t)(space - catalog->namespaces.items);
    sl_free(memory_of(catalog), space->name);
    sl_vector_remove(&catalog->namespaces, at);
}

void sl_catalog_add_table(sl_catalog *catalog, sl_table *table)
{
    size_t at = catalog->tables.count;
    while (at > 0 &&
           strcmp(catalog->tables.items[at - 1]->config.schema->table, table->config.schema->table) > 0)
        at--;
    sl_vector_insert(&catalog->tables, at, table);
}

void sl_catalog_remove_table(sl_catalog *catalog, const sl_table *table)
{
    size_t at = 0;
    while (catalog->tables.items[at] != table)
        at++;
    sl_vector_remove(&catalog->tables, at);
}

sl_status sl_table_new(const sl_catalog *catalog, uint64_t id, const sl_schema *schema, bool stored,
                       sl_table **out, sl_error *err)
{
    *out = NULL;
    sl_table *table = sl_alloc_zeroed(memory_of(catalog), 1, sizeof *table);
    if (!table)
        return sl_out_of_memory(err);
    table->enabled = true;
    sl_status status =
        sl_table_config_init(&table->config, memory_of(catalog), id, schema, catalog->settings, stored, err);
    if (status == SL_OK)
        *out = table;
    else
        sl_table_free(catalog, table);
    return status;
}

void sl_table_free(const sl_catalog *catalog, sl_table *table)
{
    if (!table)
        return;
    const sl_allocator *memory = memory_of(catalog);
    for (size_t i = 0; i < table->regions.count; i++)
        sl_region_free(table->regions.items[i]);
    sl_vector_free(memory, &table->regions);
    sl_vector_free(memory, &table->faults);
    sl_table_config_destroy(&table->config, memory);
    sl_free(memory, table);
}

size_t sl_table_locate(const sl_table *table, sl_bytes row)
{
    size_t low = 1, high = table->regions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sl_bytes_compare(table->regions.items[middle]->start, row) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low - 1;
}

void sl_catalog_close(sl_catalog *catalog)
{
    if (!catalog->host)
        return;
    for (size_t i = 0; i < catalog->tables.count; i++)
        sl_table_free(catalog, catalog->tables.items[i]);
    for (size_t i = 0; i < catalog->namespaces.count; i++)
        sl_free(memory_of(catalog), catalog->namespaces.items[i].name);
    sl_vector_free(memory_of(catalog), &catalog->tables);
    sl_vector_free(memory_of(catalog), &catalog->namespaces);
}
