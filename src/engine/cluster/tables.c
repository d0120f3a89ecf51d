/* A table's life: create, alter, disable, enable, truncate, drop. */
#include <stdlib.h>

#include "src/engine/cluster/state.h"
#include "src/engine/region/records.h"
#include "src/engine/schema/names.h"
#include "src/engine/server/maintenance.h"

enum {
    MOST_STORES = 1000 * 1000, /* a store is one family of one region */
};

typedef SL_VECTOR(sl_bytes) split_rows;

static sl_status check_store_count(size_t regions, const sl_schema *schema, sl_error *err)
{
    if (regions * schema->families.count <= MOST_STORES)
        return SL_OK;
    return sl_fail(err, SL_UNSUPPORTED, "a table's regions times its families can be at most %d",
                   MOST_STORES);
}

static void delete_regions(sl_server *server, sl_regions *regions)
{
    for (size_t i = 0; i < regions->count; i++)
        sl_region_delete(regions->items[i]);
    sl_vector_free(&server->env.memory, regions);
}

/* Makes and records empty regions that meet at these rows. */
static sl_status make_regions(sl_server *server, const sl_table *table, const split_rows *splits,
                              sl_regions *regions, sl_error *err)
{
    for (size_t i = 0; i <= splits->count; i++) {
        if (!sl_vector_reserve(&server->env.memory, regions, 1))
            return sl_out_of_memory(err);
        sl_bytes start = i > 0 ? splits->items[i - 1] : (sl_bytes){0};
        sl_bytes end = i < splits->count ? splits->items[i] : (sl_bytes){0};
        sl_region *region = sl_region_new(server->catalog.host, &table->config,
                                          sl_manifest_new_id(server->manifest), start, end);
        if (!region)
            return sl_out_of_memory(err);
        regions->items[regions->count++] = region;
        sl_record_region(region, region->sequence);
    }
    return SL_OK;
}

static sl_status sort_splits(const sl_allocator *memory, const sl_schema *schema, split_rows *splits,
                             sl_error *err)
{
    for (size_t i = 0; i < schema->splits.count; i++)
        if (!sl_vector_push(memory, splits, schema->splits.items[i]))
            return sl_out_of_memory(err);
    if (splits->count > 0)
        qsort(splits->items, splits->count, sizeof *splits->items, sl_bytes_order);
    for (size_t i = 1; i < splits->count; i++)
        if (sl_bytes_equal(splits->items[i - 1], splits->items[i]))
            return sl_fail(err, SL_ILLEGAL_ARGUMENT, "All split keys must be unique, found duplicate: %s",
                           sl_show(splits->items[i]).text);
    return SL_OK;
}

static sl_status create_table(sl_server *server, const sl_schema *schema, const split_rows *splits,
                              sl_error *err)
{
    sl_catalog *catalog = &server->catalog;
    sl_table *table;
    sl_status status = sl_table_new(&server->env.memory, sl_manifest_new_id(server->manifest), schema,
                                    &server->config, false, &table, err);
    if (status != SL_OK)
        return status;
    sl_bytes space = sl_table_namespace(schema->table);
    if (!sl_catalog_namespace(catalog, space))
        status = sl_fail(err, SL_NAMESPACE_NOT_FOUND, "namespace %s does not exist", sl_show(space).text);
    else if (sl_catalog_table(catalog, schema->table))
        status = sl_fail(err, SL_TABLE_EXISTS, "table %s already exists", schema->table);
    else if (!sl_catalog_reserve_table(catalog))
        status = sl_out_of_memory(err);
    else
        status = make_regions(server, table, splits, &table->regions, err);
    sl_record_table(catalog, &table->config, true);
    status = sl_manifest_commit(server->manifest, status, err);
    if (status != SL_OK) {
        sl_table_free(&server->env.memory, table);
        return status;
    }
    sl_catalog_add_table(catalog, table);
    sl_meta_put_table(&server->meta, table);
    return SL_OK;
}

sl_status sl_handle_create(sl_server *server, sl_call *call, sl_request *request, sl_error *err)
{
    const sl_schema *schema = request->schema;
    split_rows splits = {0};
    sl_status status = sl_builder_status(schema, err);
    if (status == SL_OK)
        status = check_store_count(schema->splits.count + 1, schema, err);
    if (status == SL_OK)
        status = sort_splits(call->memory, schema, &splits, err);
    if (status == SL_OK)
        status = create_table(server, schema, &splits, err);
    sl_vector_free(call->memory, &splits);
    return status;
}

static sl_status flush_to_close(const sl_call *call, sl_error *err)
{
    sl_status status = SL_OK;
    for (size_t i = 0; i < call->table->regions.count && status == SL_OK; i++)
        status = sl_region_flush_to_close(call->table->regions.items[i], call->now, err);
    return status;
}

static void take_offline(const sl_call *call)
{
    for (size_t i = 0; i < call->table->regions.count; i++)
        sl_close_region(call->server, call->table->regions.items[i], false);
}

static void bring_online(const sl_table *table)
{
    for (size_t i = 0; i < table->regions.count; i++)
        sl_region_go_online(table->regions.items[i]);
}

/* On success `config` has changed places with the table's. */
static sl_status change_config(sl_server *server, const sl_call *call, sl_table_config *config, sl_error *err)
{
    sl_table *table = call->table;
    sl_stores *planned = sl_alloc_zeroed(&server->env.memory, table->regions.count, sizeof *planned);
    if (!planned)
        return sl_out_of_memory(err);
    sl_status status = SL_OK;
    for (size_t i = 0; i < table->regions.count && status == SL_OK; i++)
        status = sl_region_plan_stores(table->regions.items[i], config, &planned[i], err);
    sl_record_table(&server->catalog, config, table->enabled);
    status = sl_manifest_commit(server->manifest, status, err);
    if (status == SL_OK) {
        if (table->enabled)
            take_offline(call);
        sl_table_config old = table->config;
        table->config = *config;
        *config = old;
    }
    for (size_t i = 0; i < table->regions.count; i++)
        sl_region_settle_stores(table->regions.items[i], &planned[i], status == SL_OK);
    if (status == SL_OK && table->enabled)
        bring_online(table);
    sl_free(&server->env.memory, planned);
    return status;
}

sl_status sl_handle_alter(sl_server *server, sl_call *call, sl_request *request, sl_error *err)
{
    const sl_schema *schema = request->schema;
    sl_status status = sl_builder_status(schema, err);
    if (status == SL_OK)
        status = sl_call_check_table(call, SL_ANY_STATE, err);
    if (status == SL_OK && schema->families.count > call->table->config.schema->families.count)
        status = check_store_count(call->table->regions.count, schema, err);
    if (status != SL_OK)
        return status;
    sl_table_config config;
    status = sl_table_config_init(&config, call->memory, call->table->config.id, schema, &server->config,
                                  false, err);
    if (status == SL_OK)
        status = flush_to_close(call, err);
    if (status == SL_OK)
        status = change_config(server, call, &config, err);
    sl_table_config_destroy(&config, call->memory);
    return status;
}

/* Commits the new state with whatever else has been gathered. */
static sl_status set_enabled(sl_server *server, sl_table *table, bool enabled, sl_status status,
                             sl_error *err)
{
    sl_record_table(&server->catalog, &table->config, enabled);
    status = sl_manifest_commit(server->manifest, status, err);
    if (status == SL_OK) {
        table->enabled = enabled;
        sl_meta_put_table(&server->meta, table);
    }
    return status;
}

sl_status sl_handle_disable(sl_server *server, sl_call *call, sl_request *request, sl_error *err)
{
    (void)request;
    sl_status status = set_enabled(server, call->table, false, flush_to_close(call, err), err);
    if (status == SL_OK)
        take_offline(call);
    return status;
}

sl_status sl_handle_enable(sl_server *server, sl_call *call, sl_request *request, sl_error *err)
{
    (void)request;
    sl_status status = set_enabled(server, call->table, true, SL_OK, err);
    if (status == SL_OK)
        bring_online(call->table);
    return status;
}

static void record_regions_removed(const sl_table *table)
{
    for (size_t i = 0; i < table->regions.count; i++)
        sl_record_region_removed(table->regions.items[i]);
}

sl_status sl_handle_truncate(sl_server *server, sl_call *call, sl_request *request, sl_error *err)
{
    sl_table *table = call->table;
    split_rows splits = {0};
    sl_regions fresh = {0};
    sl_status status = SL_OK;
    for (size_t i = 1; request->keep_splits && i < table->regions.count && status == SL_OK; i++)
        if (!sl_vector_push(&server->env.memory, &splits, table->regions.items[i]->start))
            status = sl_out_of_memory(err);
    if (status == SL_OK)
        status = make_regions(server, table, &splits, &fresh, err);
    sl_vector_free(&server->env.memory, &splits);
    record_regions_removed(table);
    status = set_enabled(server, table, true, status, err);
    if (status != SL_OK) {
        delete_regions(server, &fresh);
        return status;
    }
    sl_meta_delete_table(&server->meta, table);
    delete_regions(server, &table->regions);
    table->regions = fresh;
    sl_meta_put_table(&server->meta, table);
    return SL_OK;
}

sl_status sl_handle_drop(sl_server *server, sl_call *call, sl_request *request, sl_error *err)
{
    (void)request;
    sl_table *table = call->table;
    record_regions_removed(table);
    sl_manifest_delete(server->manifest, (sl_record_key){SL_RECORD_TABLE, table->config.id, 0});
    sl_status status = sl_manifest_commit(server->manifest, SL_OK, err);
    if (status == SL_OK) {
        sl_meta_delete_table(&server->meta, table);
        delete_regions(server, &table->regions);
        sl_catalog_remove_table(&server->catalog, table);
        sl_table_free(call->memory, table);
        call->table = NULL;
    }
    return status;
}
