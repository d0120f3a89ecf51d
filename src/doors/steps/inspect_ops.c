/* The ops that look inside one region server or one region. Java's views of HBase's objects are made from
 * them. */
#include "src/doors/steps/ops.h"
#include "src/engine/cluster/replicas.h"
#include "src/observe/describe.h"

static void list_replicas(sl_step_run *run, json_t *list, const sl_region *region)
{
    for (int i = 0; i < region->table->replicas; i++) {
        json_t *object = json_pack("{ss so so sI}", "table", region->table->schema->table, "start",
                                   sl_bytes_json(run, region->start), "end", sl_bytes_json(run, region->end),
                                   "id", (json_int_t)region->id);
        sl_set_long(run, object, "replica", i, 0);
        sl_answer_append(run, list, object);
    }
}

static void list_regions(sl_step_run *run, const sl_view *view, int server)
{
    json_t *list = sl_set_list(run, run->answer, "regions");
    if (server == view->meta_server)
        sl_answer_append(run, list,
                         json_pack("{ss ss ss si}", "table", SL_META_TABLE, "start", "", "end", "", "id", 1));
    const sl_table *table;
    const sl_region *region;
    SL_FOR_EACH_REGION (table, region, view->catalog)
        if (sl_region_is_on(table, region, server))
            list_replicas(run, list, region);
}

static json_t *cache_json(sl_step_run *run, const sl_view *view, const sl_cache *cache)
{
    sl_cache_holding held = sl_cache_contents(cache);
    sl_counts counts = {0};
    sl_counts_add_cache(&counts, (sl_cache_stats){0}, sl_cache_get_stats(cache));
    counts.of[SL_BLOCKS] = (int64_t)sl_cache_block_count(cache);
    json_t *object = sl_counts_json(&counts, SL_HITS, SL_BLOCKS);
    sl_set_long(run, object, "bytes", sl_holding_total(&held).bytes, 0);
    sl_set_long(run, object, "capacity", sl_total_capacity(&view->config->cache), 0);
    return object;
}

static void inspect_server(sl_step_run *run, const sl_view *view)
{
    sl_required_field(run, run->fields, "server");
    int server = sl_existing_server_field(run, view);
    if (!sl_step_ok(run))
        return;
    list_regions(run, view, server);
    sl_answer_set(run, run->answer, "block_cache", cache_json(run, view, sl_cache_of(view->servers, server)));
}

static void list_files(sl_step_run *run, json_t *list, const sl_store_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        const sl_store_file *file = files->items[i];
        json_t *object =
            json_pack("{so sI sI}", "path", sl_text_json(run, file->info.shared->path), "bytes",
                      (json_int_t)file->hfile->size, "sequence_id", (json_int_t)file->sequence_id);
        sl_set_bool(run, object, "reference", sl_store_file_is_half(file), false);
        sl_set_bool(run, object, "bulk_loaded", file->info.bulk_sequence_id >= 0, false);
        sl_set_bool(run, object, "major", file->hfile->major_compaction, false);
        sl_answer_append(run, list, object);
    }
}

static void list_store(sl_step_run *run, json_t *list, const sl_store *store)
{
    json_t *object = json_pack("{so si}", "family", sl_bytes_json(run, sl_family_name(&store->family)),
                               "compaction_threshold", store->family.compaction.min_files);
    sl_memstore_load unflushed = sl_memstore_measure(store->memstore);
    sl_set_long(run, object, "memstore_cells", unflushed.cells, 0);
    sl_set_long(run, object, "memstore_data", unflushed.bytes, 0);
    sl_set_long(run, object, "memstore_heap", store->memstore ? store->memstore->heap_size : 0, 0);
    list_files(run, sl_set_list(run, object, "files"), &store->files);
    list_files(run, sl_set_list(run, object, "compacted"), &store->compacted);
    sl_answer_append(run, list, object);
}

/* Of a region that is not open it says nothing. */
static void inspect_region(sl_step_run *run, const sl_view *view)
{
    sl_bytes name = sl_as_bytes(run, sl_required_field(run, run->fields, "region"), "region");
    if (sl_bytes_equal(name, sl_text(SL_META_ENCODED_NAME)))
        sl_set_long(run, run->answer, "server", view->meta_server, SL_ANY_SERVER);
    const sl_region *region = sl_catalog_replica(view->catalog, name, &(int){0});
    if (!region || !sl_region_is_open(sl_catalog_table_by_id(view->catalog, region->table->id), region))
        return;
    sl_set_long(run, run->answer, "server", region->server, SL_ANY_SERVER);
    sl_set_long(run, run->answer, "reads", region->read_requests, 0);
    sl_set_long(run, run->answer, "writes", region->write_requests, 0);
    sl_set_long(run, run->answer, "read_point", region->sequence, 0);
    sl_set_long(run, run->answer, "smallest_read_point",
                region->read_points.count > 0 ? region->read_points.items[0] : region->sequence, 0);
    json_t *list = sl_set_list(run, run->answer, "stores");
    for (size_t i = 0; i < region->stores.count; i++)
        list_store(run, list, region->stores.items[i]);
}

const sl_op sl_inspect_ops[] = {
    {"inspect_server", "server", .view = inspect_server},
    {"inspect_region", "region", .view = inspect_region},
    {0},
};
