/* Merges neighbouring regions into one. */
#include "src/engine/cluster/state.h"
#include "src/engine/server/maintenance.h"

enum {
    MOST_PARENTS = 10000, /* HBase numbers their columns in hbase:meta with four digits */
};

static bool has_merge_columns(const sl_table *table, const sl_region *region)
{
    const sl_parent *parent = sl_parent_of(&table->parents, region->id);
    return parent && parent->merged;
}

static sl_status check_parent(const sl_call *call, sl_region *region, sl_error *err)
{
    if (region->assignment != SL_ASSIGNED)
        return sl_fail(err, SL_MERGE_REGION, "region %s is not OPEN", region->encoded_name);
    sl_status status = sl_shed_references(call, region, false, err);
    if (status == SL_END)
        return sl_fail(err, SL_MERGE_REGION,
                       "region %s is not mergeable: it refers to its parent's files until it is compacted",
                       region->encoded_name);
    if (status == SL_OK && has_merge_columns(call->table, region))
        return sl_fail(err, SL_MERGE_REGION,
                       "region %s has a merge qualifier in hbase:meta: run the catalog janitor first",
                       region->encoded_name);
    return status;
}

static sl_status merge(sl_server *server, const sl_call *call, size_t first, size_t count, sl_error *err)
{
    sl_table *table = call->table;
    sl_region **parents = table->regions.items + first, *merged;
    sl_status status = sl_regions_merge(parents, count, &table->parents, &merged, err);
    if (status != SL_OK)
        return status;
    for (size_t i = 0; i < count; i++) {
        sl_close_region(call, parents[i], true);
        sl_meta_delete_region(&server->meta, parents[i]);
        sl_region_delete(parents[i]);
    }
    parents[0] = merged;
    table->regions.count -= count - 1;
    memmove(parents + 1, parents + count, (table->regions.count - first - 1) * sizeof(sl_region *));
    sl_region_go_online(merged);
    sl_meta_put_region(&server->meta, table, merged);
    for (size_t i = table->parents.count - count; i < table->parents.count; i++)
        sl_meta_put_parent(&server->meta, table, &table->parents.items[i]);
    return SL_OK;
}

sl_status sl_merge_unflushed(sl_server *server, const sl_call *call, size_t first, sl_error *err)
{
    sl_region *const *parents = call->table->regions.items + first;
    for (size_t i = 0; i < 2; i++)
        if (parents[i]->assignment != SL_ASSIGNED || has_merge_columns(call->table, parents[i]))
            return SL_END;
    sl_status status = merge(server, call, first, 2, err);
    if (status == SL_OK)
        sl_mark_unasked(parents[0]);
    return status;
}

sl_status sl_handle_merge(sl_server *server, const sl_call *call, const sl_request *request, sl_error *err)
{
    const sl_table *table = call->table;
    server->splits_and_merges++;
    sl_status status = request->merge.run_janitor ? sl_run_janitor(server, &(int64_t){0}, err) : SL_OK;
    if (status != SL_OK)
        return status;
    if (!server->switches[SL_SWITCH_MERGES])
        return sl_fail(err, SL_DO_NOT_RETRY, "the merge switch is off");
    if (!table->config.may_merge)
        return sl_fail(err, SL_DO_NOT_RETRY, "table %s has MERGE_ENABLED set to false",
                       table->config.schema->table);
    int64_t count = request->merge.count;
    if (count < 2 || count > MOST_PARENTS)
        return sl_fail(err, SL_MERGE_REGION, "a merge takes from 2 to %d regions", MOST_PARENTS);
    size_t first = sl_table_locate(table, request->merge.row);
    if ((size_t)count > table->regions.count - first)
        return sl_fail(err, SL_MERGE_REGION, "too few regions follow the one that holds \"%s\"",
                       sl_show(request->merge.row).text);
    sl_region *const *parents = table->regions.items + first;
    for (int64_t i = 0; i < count && status == SL_OK; i++)
        status = check_parent(call, parents[i], err);
    for (int64_t i = 0; i < count && status == SL_OK; i++)
        status = sl_region_flush_to_close(parents[i], call->now, err);
    return status == SL_OK ? merge(server, call, first, (size_t)count, err) : status;
}
