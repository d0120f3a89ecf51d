/* Steps that show what is in the cache, who put it there, and what that does to gets. */
#include "src/doors/steps/ops.h"
#include "src/observe/attribution.h"

static void set_number(sl_step_run *run, json_t *object, const char *key, int64_t value)
{
    sl_answer_set(run, object, key, json_integer(value));
}

/* Null for a table that has been dropped. */
static json_t *table_json(const char *name)
{
    return name ? json_string(name) : json_null();
}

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

static void list_shares(sl_step_run *run, json_t *list, const char *table, const char *cache,
                        const sl_cache_share *shares)
{
    static const char *const priorities[SL_PRIORITY_COUNT] = {"single", "multi", "memory"};
    for (int i = 0; i < SL_PRIORITY_COUNT; i++) {
        if (shares[i].blocks == 0)
            continue;
        json_t *row = json_object();
        sl_answer_set(run, row, "table", table_json(table));
        sl_answer_set(run, row, "cache", json_string(cache));
        sl_answer_set(run, row, "priority", json_string(priorities[i]));
        set_number(run, row, "blocks", shares[i].blocks);
        set_number(run, row, "bytes", shares[i].bytes);
        sl_answer_append(run, list, row);
    }
}

static void list_contents(sl_step_run *run, const sl_view *view)
{
    size_t tables = view->catalog->tables.count;
    tally found = {view->catalog, sl_alloc_zeroed(run->memory, tables + 1, sizeof(sl_cache_holding))};
    if (!found.holdings) {
        sl_step_out_of_memory(run);
        return;
    }
    sl_cache_survey(view->cache, holding_of, &found);
    json_t *list = json_array();
    for (size_t i = 0; i <= tables; i++) {
        const char *name = i < tables ? view->catalog->tables.items[i]->config.schema->table : NULL;
        list_shares(run, list, name, "lru", found.holdings[i].lru);
        list_shares(run, list, name, "bucket", found.holdings[i].buckets);
    }
    sl_free(run->memory, found.holdings);
    sl_answer_set(run, run->answer, "contents", list);
}

static json_t *user_json(sl_step_run *run, const sl_cache_user *user, uint64_t scanner_id)
{
    json_t *object = json_object();
    sl_answer_set(run, object, "table", table_json(user->table));
    sl_answer_set(run, object, "traffic", json_string(sl_traffic_name(user->traffic)));
    if (scanner_id)
        set_number(run, object, "scanner", (int64_t)scanner_id);
    return object;
}

static void list_evictions(sl_step_run *run, const sl_view *view)
{
    sl_attribution *attribution = sl_attribution_of(view);
    bool reset = sl_bool_field(run, "reset", false);
    if (!sl_step_ok(run))
        return;
    json_t *list = json_array();
    for (size_t i = 0; i < attribution->evictions.count; i++) {
        const sl_eviction *eviction = &attribution->evictions.items[i];
        json_t *row = json_object();
        sl_answer_set(run, row, "by", user_json(run, &eviction->by, eviction->scanner_id));
        sl_answer_set(run, row, "of", user_json(run, &eviction->of, 0));
        set_number(run, row, "blocks", eviction->blocks);
        sl_answer_append(run, list, row);
    }
    sl_answer_set(run, run->answer, "evictions", list);
    bool answered = sl_step_ok(run);
    if (attribution->evictions_incomplete)
        sl_step_out_of_memory(run);
    if (answered && reset)
        sl_attribution_forget_evictions(attribution);
}

static void answer_with_model(sl_step_run *run, const sl_get_costs *costs, const sl_latency_model *model)
{
    json_t *object = json_object();
    set_number(run, object, "get_us", model->get_us);
    set_number(run, object, "read_us", model->read_us);
    set_number(run, object, "disks", model->disks);
    if (costs->count > 0) {
        set_number(run, object, "p50_us", sl_latency_percentile(costs, model, 50));
        set_number(run, object, "p99_us", sl_latency_percentile(costs, model, 99));
    }
    set_number(run, run->answer, "gets", sl_get_costs_count(costs));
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
