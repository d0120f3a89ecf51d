/* Steps that show what is in the cache, and who put it there. */
#include "src/doors/steps/ops.h"
#include "src/observe/attribution.h"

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
    sl_cache_holding *holdings = sl_step_alloc(run, (tables + 1) * sizeof *holdings);
    int number = sl_existing_server_field(run, view);
    if (!holdings)
        return;
    memset(holdings, 0, (tables + 1) * sizeof *holdings);
    for (int i = 0; i < sl_server_count(view->servers); i++)
        if (number == SL_ANY_SERVER || number == i)
            sl_sum_by_table(view->catalog, sl_cache_of(view->servers, i), holdings);
    json_t *list = sl_set_list(run, run->answer, "contents");
    for (size_t i = 0; i <= tables; i++) {
        const char *name = i < tables ? view->catalog->tables.items[i]->config.schema->table : NULL;
        list_shares(run, list, name, "lru", holdings[i].lru);
        list_shares(run, list, name, "bucket", holdings[i].buckets);
    }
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

/* An error, and not a malformed step, so that a recording which holds one replays to its end. */
static void refer_to_simulate(sl_step_run *run)
{
    (void)sl_fail(&run->error, SL_UNSUPPORTED, "steps take no time; scanlab simulate gives latencies");
}

const sl_op sl_cache_ops[] = {
    {"cache_contents", "server", .view = list_contents},
    {"evictions", "reset", .view = list_evictions},
    {"latency", "get_us read_us disks reset", .run = refer_to_simulate},
    {0},
};
