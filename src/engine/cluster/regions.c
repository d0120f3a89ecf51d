/* The requests that act on a table's regions: locate, flush, compact, split, bulk load and evict. */
#include "src/engine/cluster/state.h"
#include "src/engine/server/maintenance.h"

sl_status sl_handle_locate(const sl_table *table, const sl_request *request, sl_error *err)
{
    const sl_regions *regions = &table->regions;
    sl_bytes row = request->locate.row;
    bool before = request->locate.before;
    size_t index = before && row.size == 0 ? regions->count - 1 : sl_table_locate(table, row);
    if (before && row.size > 0 && sl_bytes_equal(regions->items[index]->start, row))
        index--;
    const sl_region *region = regions->items[index];
    sl_location *location = request->locate.location;
    sl_status status = sl_buffer_set(&location->start, region->start, err);
    if (status == SL_OK)
        status = sl_buffer_set(&location->end, region->end, err);
    location->server = region->assignment == SL_ASSIGNED ? region->server : SL_ANY_SERVER;
    location->region_id = status == SL_OK ? region->id : 0;
    return status;
}

/* The indexes of the regions that a request is for. */
typedef struct range {
    size_t first, end;
} range;

static range choose_regions(const sl_table *table, const sl_request *request)
{
    size_t index = sl_table_locate(table, request->regions.row);
    return request->regions.only_one ? (range){index, index + 1} : (range){0, table->regions.count};
}

/* Flushes, compacts, or clears the block cache. */
sl_status sl_handle_upkeep(sl_server *server, const sl_call *call, sl_request *request, sl_error *err)
{
    const sl_table *table = call->table;
    sl_family_names families = request->regions.families;
    range chosen = choose_regions(table, request);
    sl_status status = request->regions.only_one ? sl_call_check_table(call, SL_ENABLED, err) : SL_OK;
    for (size_t i = 0; i < families.count && status == SL_OK; i++)
        if (!sl_region_store(table->regions.items[chosen.first], families.items[i]))
            status = sl_region_no_such_family(table->regions.items[chosen.first], families.items[i], err);
    /* HBase takes a request to compact even where it may not, and does nothing. */
    bool may_compact =
        table->enabled &&
        (request->regions.direct || (table->config.may_compact && server->switches[SL_SWITCH_COMPACTIONS]));
    for (size_t i = chosen.first; i < chosen.end && status == SL_OK; i++) {
        sl_region *region = table->regions.items[i];
        if (region->assignment != SL_ASSIGNED)
            continue;
        if (request->regions.then_compact)
            sl_region_request(region, SL_COMPACTION_DUE);
        if (request->kind == SL_FLUSH)
            status = sl_region_flush_families(region, families, call->now, err);
        else if (request->kind == SL_CLEAR_BLOCK_CACHE)
            for (size_t s = 0; table->enabled && s < region->stores.count; s++)
                request->regions.evicted += (int64_t)sl_store_evict(region->stores.items[s]);
        else if (request->regions.later)
            sl_region_make_next_major(region, families);
        else if (may_compact)
            status = sl_region_compact(region, families, request->kind == SL_MAJOR_COMPACT, call->now, err);
    }
    sl_arena_free(&table->regions.items[0]->host->spare_memory); /* asked for, a flush gives memory back */
    return status;
}

static sl_status check_splittable(const sl_call *call, size_t index, sl_error *err)
{
    sl_region *region = call->table->regions.items[index];
    sl_status status = sl_shed_references(call, region, false, err);
    if (status != SL_END)
        return status;
    return sl_fail(err, SL_DO_NOT_RETRY,
                   "%s NOT splittable: it refers to its parent's files until it is compacted",
                   region->encoded_name);
}

static sl_status split_at(const sl_call *call, sl_bytes row, sl_error *err)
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
    status = check_splittable(call, index, err);
    return status == SL_OK ? sl_split_region_at(call, index, cut, err) : status;
}

uint64_t sl_splits_and_merges(const sl_server *server)
{
    return server->splits_and_merges;
}

sl_status sl_handle_split(sl_server *server, const sl_call *call, const sl_request *request, sl_error *err)
{
    const sl_table_config *config = &call->table->config;
    server->splits_and_merges++;
    if (!server->switches[SL_SWITCH_SPLITS])
        return sl_fail(err, SL_DO_NOT_RETRY, "the split switch is off");
    if (!config->may_split || config->split_policy == SL_SPLIT_NEVER)
        return sl_fail(err, SL_DO_NOT_RETRY, "table %s has %s", config->schema->table,
                       config->may_split ? "DisabledRegionSplitPolicy" : "SPLIT_ENABLED set to false");
    if (request->kind == SL_SPLIT_AT)
        return split_at(call, request->regions.row, err);
    size_t before = call->table->regions.count;
    range chosen = choose_regions(call->table, request);
    sl_status status = SL_OK;
    for (size_t i = chosen.end; !sl_failed(status) && i-- > chosen.first;)
        status = sl_split_region_in_two(call, i, false, err);
    if (sl_failed(status) || call->table->regions.count > before)
        return sl_failed(status) ? status : SL_OK;
    for (size_t i = chosen.first; i < chosen.end; i++)
        if ((status = check_splittable(call, i, err)) != SL_OK)
            return status;
    if (request->regions.only_one)
        return sl_fail(err, SL_DO_NOT_RETRY,
                       "the region is not large enough to have a middle: name a row to split at");
    return sl_fail(err, SL_DO_NOT_RETRY,
                   "no region of %s is large enough to have a middle: name a row to split at",
                   config->schema->table);
}

sl_status sl_handle_bulk_load(const sl_call *call, const sl_request *request, sl_error *err)
{
    /* HBase's loader does not tell a disabled table from a missing one. */
    if (!call->table->enabled)
        return sl_fail(err, SL_TABLE_NOT_FOUND, "table %s is not available: it is disabled", request->table);
    return sl_regions_bulk_load(call->table->regions.items, request->files.paths, request->files.count,
                                call->now, err);
}
