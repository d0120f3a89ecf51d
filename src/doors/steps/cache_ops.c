/* Steps that show what is in the cache, who put it there, and what that does to gets. */
#include "src/doors/steps/ops.h"
#include "src/observe/attribution.h"

typedef struct tally {
    const sl_catalog *catalog;
    sl_cache_holding *holdings; /* one for each table, then one for all that have been dropped */
} tally;

static sl_cache_holding *holding_of(void *context, uint64_t owner)
{
    const tally *self = context;
    const sl_table *table = sl_catalog_table_by_id(self->catalog, owner);
    return &self->holdings[table ? sl_catalog_place(self->catalog, table->config.schema->table)
                                 : self->catalog->tables.count];
}

/* A table that has been dropped is NULL, and null in the answer. */
static void list_shares(sl_step_run *run, json_t *list, const char *table, const char *cache,
                        const sl_cache_share *shares)
{
    static const char *const priorities[SL_PRIORITY_COUNT] = {"single", "multi", "memory"};
    for (int i = 0; i < SL_PRIORITY_COUNT; i++)
        if (shares[i].blocks != 0)
            sl_answer_append(run, list,
                             json_pack("{ss? ss ss sI sI}", "table", table, "cache", cache, "priority",
                                       priorities[i], "blocks", (json_int_t)shares[i].blocks, "bytes",
                                       (json_int_t)shares[i].bytes));
}

static void list_contents(sl_step_run *run, const sl_view *view)
{
    size_t tables = view->catalog->tables.count;
    tally found = {view->catalog, sl_alloc_zeroed(run->memory, tables + 1, sizeof(sl_cache_holding))};
    if (!found.holdings) {
        sl_step_out_of_memory(run);
        return;
    }
    sl_cache_sum_by_owner(view->cache, holding_of, &found);
    json_t *list = sl_set_list(run, run->answer, "contents");
    for (size_t i = 0; i <= tables; i++) {
        const char *name = i < tables ? view->catalog->tables.items[i]->config.schema->table : NULL;
        list_shares(run, list, name, "lru", found.holdings[i].lru);
        list_shares(run, list, name, "bucket", found.holdings[i].buckets);
    }
    sl_free(run->memory, found.holdings);
}

static json_t *user_json(sl_step_run *run, const sl_cache_user *user, uint64_t scanner_id)
{
    json_t *object = json_pack("{ss? ss}", "table", user->table, "traffic", sl_traffic_name(user->traffic));
    sl_set_long(run, object, "scanner", (int64_t)scanner_id, 0);
    return object;
}

static void list_evictions(sl_step_run *run, const sl_view *view)
{
    sl_attribution *attribution = sl_attribution_of(view);
    bool reset = sl_bool_field(run, "reset", false);
    if (!sl_step_ok(run))
        return;
    json_t *list = sl_set_list(run, run->answer, "evictions");
    for (size_t i = 0; i < attribution->evictions.count; i++) {
        const sl_eviction *eviction = &attribution->evictions.items[i];
        sl_answer_append(run, list,
                         json_pack("{so so sI}", "by", user_json(run, &eviction->by, eviction->scanner_id),
                                   "of", user_json(run, &eviction->of, 0), "blocks",
                                   (json_int_t)eviction->blocks));
    }
    bool answered = sl_step_ok(run);
    if (attribution->evictions_incomplete)
        sl_step_out_of_memory(run);
    if (answered && reset)
        sl_attribution_forget_evictions(attribution);
}

static void answer_with_model(sl_step_run *run, const sl_get_costs *costs, const sl_latency_model *model)
{
    json_t *object = json_pack("{sI sI sI}", "get_us", (json_int_t)model->get_us, "read_us",
                               (json_int_t)model->read_us, "disks", (json_int_t)model->disks);
    if (costs->count > 0) {
        sl_answer_set(run, object, "p50_us", json_integer(sl_latency_percentile(costs, model, 50)));
        sl_answer_set(run, object, "p99_us", json_integer(sl_latency_percentile(costs, model, 99)));
    }
    sl_answer_set(run, run->answer, "gets", json_integer(sl_get_costs_count(costs)));
    sl_answer_set(run, run->answer, "model", object);
}

static void model_latency(sl_step_run *run, const sl_view *view)
{
    sl_latency_model model = SL_DEFAULT_LATENCY_MODEL;
    model.get_us = sl_long_field(run, "get_us", model.get_us);
    model.read_us = sl_long_field(run, "read_us", model.read_us);
    model.disks = sl_long_field(run, "disks", model.disks);
    bool reset = sl_bool_field(run, "reset", false);
    if (sl_latency_model_problem(&model))
        sl_step_refuse(run, "%s", sl_latency_model_problem(&model));
    if (!sl_step_ok(run))
        return;
    sl_attribution *attribution = sl_attribution_of(view);
    bool incomplete = attribution->costs_incomplete;
    answer_with_model(run, &attribution->costs, &model);
    if (sl_step_ok(run) && reset) {
        attribution->costs.count = 0;
        attribution->costs_incomplete = false;
    }
    if (incomplete)
        sl_step_out_of_memory(run);
}

const sl_op sl_cache_ops[] = {
    {"cache_contents", "", .view = list_contents},
    {"evictions", "reset", .view = list_evictions},
    {"latency", "get_us read_us disks reset", .view = model_latency},
    {0},
};
