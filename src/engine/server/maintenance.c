#include "src/engine/server/maintenance.h"

void sl_close_region(sl_server *server, sl_region *region, bool evict)
{
    sl_leases_leave_region(&server->leases, region);
    sl_region_go_offline(region, evict || server->config.evict_on_close);
}

sl_status sl_move_region(const sl_call *call, sl_region *region, sl_error *err)
{
    sl_status status = sl_region_flush_to_close(region, call->now, err);
    if (status != SL_OK)
        return status;
    sl_close_region(call->server, region, false);
    sl_region_go_online(region);
    return SL_OK;
}

static sl_region *fullest_region(const sl_catalog *catalog, sl_region *fullest)
{
    for (size_t t = 0; t < catalog->tables.count; t++) {
        const sl_regions *regions = &catalog->tables.items[t]->regions;
        for (size_t r = 0; r < regions->count; r++)
            if (regions->items[r]->memstore_size > fullest->memstore_size)
                fullest = regions->items[r];
    }
    return fullest;
}

sl_status sl_relieve_memstores(const sl_call *call, sl_region *region, sl_error *err)
{
    const sl_server *server = call->server;
    sl_status status = sl_region_flush_if_full(region, call->now, err);
    while (status == SL_OK && server->host.memstore_size > server->config.memstore_limit)
        status = sl_region_flush(fullest_region(&server->catalog, region), call->now, err);
    return status;
}

sl_status sl_do_chore(const sl_call *call, sl_region *region, sl_chore chore, sl_family_names families,
                      sl_error *err)
{
    sl_region *const *regions = region ? &region : call->table->regions.items;
    size_t count = region ? 1 : call->table->regions.count;
    for (size_t i = 0; i < families.count; i++)
        if (!sl_region_store(regions[0], families.items[i]))
            return sl_region_no_such_family(regions[0], families.items[i], err);
    /* HBase takes a request to compact such a table, and does nothing. */
    if (chore != SL_CHORE_FLUSH && !(call->table->enabled && call->table->config.may_compact))
        return SL_OK;
    sl_status status = SL_OK;
    for (size_t i = 0; i < count && status == SL_OK; i++)
        status = chore == SL_CHORE_FLUSH ? sl_region_flush_families(regions[i], families, call->now, err)
                                         : sl_region_compact(regions[i], families,
                                                             chore == SL_CHORE_MAJOR_COMPACT, call->now, err);
    return status;
}

static sl_status do_in_each_region(sl_server *server, const char *table, sl_chore chore, sl_error *err)
{
    sl_call call;
    sl_status status =
        sl_call_begin_on(&call, server, table, chore == SL_CHORE_FLUSH ? SL_ENABLED : SL_ANY_STATE, err);
    return sl_call_end(&call,
                       status == SL_OK ? sl_do_chore(&call, NULL, chore, (sl_family_names){0}, err) : status);
}

sl_status sl_flush(sl_server *server, const char *table, sl_error *err)
{
    return do_in_each_region(server, table, SL_CHORE_FLUSH, err);
}

sl_status sl_compact(sl_server *server, const char *table, sl_error *err)
{
    return do_in_each_region(server, table, SL_CHORE_COMPACT, err);
}

sl_status sl_major_compact(sl_server *server, const char *table, sl_error *err)
{
    return do_in_each_region(server, table, SL_CHORE_MAJOR_COMPACT, err);
}

sl_status sl_split_unflushed(const sl_call *call, size_t index, sl_bytes row, sl_error *err)
{
    sl_regions *regions = &call->table->regions;
    sl_region *parent = regions->items[index], *daughters[2];
    if (!sl_vector_reserve(call->server->memory, regions, 1))
        return sl_out_of_memory(err);
    sl_status status = sl_region_split(parent, row, call->now, daughters, err);
    if (status != SL_OK)
        return status;
    sl_close_region(call->server, parent, true);
    sl_region_delete(parent);
    regions->items[index] = daughters[1];
    sl_vector_insert(regions, index, daughters[0]);
    return SL_OK;
}

static sl_status split_at(const sl_call *call, size_t index, sl_bytes row, sl_error *err)
{
    sl_status status = sl_region_flush_to_close(call->table->regions.items[index], call->now, err);
    return status == SL_OK ? sl_split_unflushed(call, index, row, err) : status;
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
    sl_buffer row = {.memory = call->server->memory};
    sl_bytes cut;
    sl_status status = find_split_row(region, &row, &cut, err);
    if (status == SL_END && (status = sl_region_flush(region, call->now, err)) == SL_OK)
        status = find_split_row(region, &row, &cut, err);
    if (status == SL_OK || (status == SL_END && insist))
        status = sl_bytes_compare(cut, region->start) > 0 ? split_at(call, index, cut, err) : SL_END;
    sl_buffer_free(&row);
    return status;
}

static sl_status split_all(const sl_call *call, sl_error *err)
{
    size_t before = call->table->regions.count;
    for (size_t i = before; i-- > 0;) {
        sl_status status = sl_split_region_in_two(call, i, false, err);
        if (sl_failed(status))
            return status;
    }
    if (call->table->regions.count == before)
        return sl_fail(err, SL_DO_NOT_RETRY,
                       "no region of %s is large enough to have a middle: name a row to split at",
                       call->table->config.schema->table);
    return SL_OK;
}

static sl_status split_one(const sl_call *call, sl_bytes row, sl_error *err)
{
    sl_status status = sl_check_row(row, err);
    if (status != SL_OK)
        return status;
    size_t index = sl_table_locate(call->table, row);
    sl_bytes start = call->table->regions.items[index]->start;
    sl_bytes cut = sl_table_split_row(&call->table->config, row, false);
    if (sl_bytes_equal(start, row))
        return sl_fail(err, SL_IO, "a region already starts at %s", sl_show(row).text);
    if (sl_bytes_compare(cut, start) <= 0)
        return sl_fail(err, SL_DO_NOT_RETRY,
                       "the table's split restriction shortens %s to \"%s\", which is not inside its region",
                       sl_show(row).text, sl_show(cut).text);
    return split_at(call, index, cut, err);
}

sl_status sl_check_may_split(const sl_call *call, sl_error *err)
{
    const sl_table_config *config = &call->table->config;
    if (config->may_split && config->split_policy != SL_SPLIT_NEVER)
        return SL_OK;
    return sl_fail(err, SL_DO_NOT_RETRY, "table %s has %s", config->schema->table,
                   config->may_split ? "DisabledRegionSplitPolicy" : "SPLIT_ENABLED set to false");
}

sl_status sl_split(sl_server *server, const char *table, sl_bytes row, sl_error *err)
{
    sl_call call;
    sl_status status = sl_call_begin_on(&call, server, table, SL_ENABLED, err);
    if (status == SL_OK)
        status = sl_check_may_split(&call, err);
    if (status == SL_OK)
        status = row.size > 0 ? split_one(&call, row, err) : split_all(&call, err);
    return sl_call_end(&call, status);
}

sl_status sl_bulk_load(sl_server *server, const char *table, const char *const *paths, size_t count,
                       sl_error *err)
{
    sl_call call;
    sl_status status = sl_call_begin_on(&call, server, table, SL_ANY_STATE, err);
    /* HBase's loader does not tell a disabled table from a missing one. */
    if (status == SL_OK && !call.table->enabled)
        status = sl_fail(err, SL_TABLE_NOT_FOUND, "table %s is not available: it is disabled", table);
    if (status == SL_OK)
        status = sl_regions_bulk_load(call.table->regions.items, paths, count, call.now, err);
    return sl_call_end(&call, status);
}

size_t sl_evict_region(const sl_region *region)
{
    size_t removed = 0;
    for (size_t s = 0; s < region->stores.count; s++)
        removed += sl_store_evict(region->stores.items[s]);
    return removed;
}

sl_status sl_clear_block_cache(sl_server *server, const char *table, int64_t *blocks, sl_error *err)
{
    sl_call call;
    sl_status status = sl_call_begin_on(&call, server, table, SL_ANY_STATE, err);
    size_t removed = 0;
    for (size_t r = 0; status == SL_OK && call.table->enabled && r < call.table->regions.count; r++)
        removed += sl_evict_region(call.table->regions.items[r]);
    if (blocks)
        *blocks = (int64_t)removed;
    return sl_call_end(&call, status);
}
