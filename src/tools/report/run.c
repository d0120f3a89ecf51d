#include "src/tools/report/run.h"

#include "src/doors/steps/step.h"
#include "src/observe/describe.h"
#include "src/observe/observers.h"
#include "src/tools/report/steps.h"

typedef struct replay {
    const sl_run *run;
    sl_run *findings; /* only for the run as it is written */
    json_t *config;   /* laid over the start's, or NULL */
    bool scans_cache_nothing;
    sl_drawn_scan *drawn; /* the run's, to be described; or NULL */
    sl_observation *seen;
    sl_server *server;
} replay;

/* A scenario that lets the clock run must still give the same report each time. */
static int64_t stopped_clock(void *context)
{
    (void)context;
    return SL_START_OF_TIME;
}

/* Takes over the step, which is NULL if memory has run out. A step that HBase refuses is no failure. */
static sl_status run_step(const replay *self, json_t *step, json_t **answer, sl_error *err)
{
    json_t *answered = NULL;
    sl_status status = step ? sl_run_step(self->server, step, &answered, err) : sl_out_of_memory(err);
    json_decref(step);
    if (answer)
        *answer = answered;
    else
        json_decref(answered);
    return answered ? SL_OK : status;
}

static sl_status start(const replay *self, sl_error *err)
{
    const json_t *written = self->run->start;
    json_t *step = written ? json_copy((json_t *)written) : json_pack("{ss}", "op", "start");
    if (self->config) {
        json_t *own = json_object_get(written, "config");
        if (json_is_object(own) && json_object_update_missing(self->config, own) != 0)
            step = sl_with_field(step, "config", NULL);
        step = sl_with_field(step, "config", json_incref(self->config));
    }
    sl_status status = run_step(self, step, NULL, err);
    if (status == SL_OK && sl_clock_now(self->server) < 0 /* it has not started again */)
        return err->status;
    if (status == SL_BAD_STEP)
        sl_error_prefix(err, "line %zu", self->run->first);
    return status;
}

static json_t *adapted(const replay *self, const json_t *step)
{
    json_t *copy = json_copy((json_t *)step);
    if (sl_is_op(step, "get") || sl_is_op(step, "scan") || sl_is_op(step, "next") ||
        sl_is_op(step, "scan_call"))
        copy = sl_with_field(copy, "quiet", json_true());
    if (self->scans_cache_nothing && sl_step_begins_scan(step))
        copy = sl_with_field(copy, "cache_blocks", json_false());
    return copy;
}

/* Right after a scan's last call, because the server's history forgets old scans. */
static sl_status describe_finished_scan(const replay *self, size_t line, sl_error *err)
{
    const sl_history *history = self->seen->history;
    for (sl_drawn_scan *scan = self->drawn; scan < self->drawn + self->run->drawn_count; scan++)
        for (size_t i = 0; i < history->scans.count && scan->seen->last_line == line; i++)
            if (history->scans.items[i]->number == scan->seen->number &&
                !(scan->description = sl_describe_scan(history->scans.items[i], 0)))
                return sl_out_of_memory(err);
    return SL_OK;
}

static sl_status take_step(const replay *self, size_t at, sl_error *err)
{
    const json_t *step = json_array_get(self->run->steps, at);
    if (json_is_null(step))
        return SL_OK;
    json_t *answer;
    self->seen->history->explains_all = self->drawn != NULL;
    sl_observation_before_step(self->seen, step, at + 1);
    sl_status status = run_step(self, adapted(self, step), &answer, err);
    sl_observation_after_step(self->seen);
    sl_run *run = self->findings;
    if (run && json_object_get(answer, "error") && run->failure_count++ < SL_MOST_FAILURES_KEPT)
        run->failures[run->failure_count - 1] = (sl_failed_step){at + 1, json_incref(answer)};
    json_decref(answer);
    if (self->drawn && status == SL_OK)
        status = describe_finished_scan(self, at + 1, err);
    if (status == SL_BAD_STEP)
        sl_error_prefix(err, "line %zu", at + 1);
    return status;
}

static sl_status observe(const replay *self, sl_error *err)
{
    sl_view view;
    sl_status status = sl_view_begin(&view, self->server, NULL, err);
    if (status != SL_OK)
        return status;
    const sl_cache_config *cache = &view.config->cache;
    if (self->findings) {
        self->findings->cache = cache->bucket.capacity > 0
                                    ? (sl_cache_choice){SL_BUCKET_CACHE, cache->bucket.capacity}
                                    : (sl_cache_choice){SL_LRU_CACHE, cache->lru.capacity};
        self->findings->policy = cache->policy;
    }
    return sl_view_end(&view, sl_observation_begin(self->seen, &view) ? SL_OK : sl_out_of_memory(err));
}

/* The caller frees `seen`, also after a failure. */
static sl_status play(replay *self, sl_error *err)
{
    const sl_report_options *options = self->run->options;
    if (!(self->seen = sl_observation_new(&options->env.memory)))
        return sl_out_of_memory(err);
    self->seen->keeps_accesses = self->findings && options->accesses_csv;
    if (self->scans_cache_nothing)
        self->seen->harm_from = self->run->seen->harm_from;
    sl_env env = options->env;
    env.wall_clock_ms = stopped_clock;
    sl_status status = sl_server_open_with(&env, NULL, options->settings, &self->server, err);
    if (status == SL_OK)
        status = start(self, err);
    if (status == SL_OK)
        status = observe(self, err);
    for (size_t at = self->run->first; at < self->run->end && status == SL_OK; at++)
        status = take_step(self, at, err);
    if (status == SL_OK && self->findings)
        status = run_step(self, json_pack("{ss}", "op", "evictions"), &self->findings->evictions, err);
    sl_server_close(self->server);
    return status == SL_OK && self->seen->pool.failed ? sl_out_of_memory(err) : status;
}

static bool scans_harmed_gets(const sl_observation *seen)
{
    for (size_t i = 0; i < seen->scans.count; i++)
        if (seen->scans.items[i].read_again > 0)
            return true;
    return false;
}

sl_status sl_run_observe(sl_run *run, sl_error *err)
{
    replay as_written = {.run = run, .findings = run};
    sl_status status = play(&as_written, err);
    run->seen = as_written.seen;
    /* No scan caches, because those that fill the cache need not be the one that sets off the eviction. */
    replay remedy = {.run = run, .scans_cache_nothing = true};
    if (status == SL_OK && scans_harmed_gets(run->seen))
        status = play(&remedy, err);
    run->remedied = remedy.seen;
    return status;
}

static bool matters_more(const sl_seen_scan *a, const sl_seen_scan *b)
{
    if (a->read_again != b->read_again)
        return a->read_again > b->read_again;
    if (!a->warnings != !b->warnings)
        return a->warnings != NULL;
    if (a->repeats_name != b->repeats_name)
        return b->repeats_name;
    return sl_scan_costs_more(a, b);
}

static void choose_scans(sl_run *run)
{
    for (size_t i = 0; i < run->seen->scans.count; i++) {
        const sl_seen_scan *scan = &run->seen->scans.items[i];
        size_t least = 0;
        for (size_t j = 1; j < run->drawn_count; j++)
            least = matters_more(run->drawn[j].seen, run->drawn[least].seen) ? least : j;
        if (run->drawn_count == SL_MOST_DRAWN_SCANS && matters_more(scan, run->drawn[least].seen))
            memmove(run->drawn + least, run->drawn + least + 1,
                    (--run->drawn_count - least) * sizeof *run->drawn);
        if (run->drawn_count < SL_MOST_DRAWN_SCANS && scan->number > 0)
            run->drawn[run->drawn_count++].seen = scan;
    }
}

sl_status sl_run_explain_scans(sl_run *run, sl_error *err)
{
    choose_scans(run);
    if (run->drawn_count == 0)
        return SL_OK;
    replay again = {.run = run, .drawn = run->drawn};
    sl_status status = play(&again, err);
    sl_observation_free(again.seen);
    return status;
}

static json_t *config_for(const sl_run *run, sl_cache_choice cache)
{
    if (cache.kind == SL_LRU_CACHE)
        return json_pack("{sI ss}", "hfile.block.cache.memory.size", (json_int_t)cache.bytes,
                         "hbase.bucketcache.ioengine", "");
    return json_pack("{ss so ss*}", "hbase.bucketcache.ioengine", "offheap", "hbase.bucketcache.size",
                     json_sprintf("%.9g", (double)cache.bytes / (1 << 20)), "hbase.bucketcache.bucket.sizes",
                     *run->size_classes ? run->size_classes : NULL);
}

sl_status sl_run_with_cache(const sl_run *run, sl_cache_choice cache, sl_curve_point *point, sl_error *err)
{
    replay again = {.run = run, .config = config_for(run, cache)};
    sl_status status = again.config ? play(&again, err) : sl_out_of_memory(err);
    if (status == SL_OK)
        *point =
            (sl_curve_point){cache, again.seen->whole.gets, again.seen->whole.scans, again.seen->read_again};
    json_decref(again.config);
    sl_observation_free(again.seen);
    /* All the steps have run before, so it is the start that is refused. */
    return status == SL_BAD_STEP ? SL_END : status;
}

void sl_run_free(sl_run *run)
{
    sl_observation_free(run->seen);
    sl_observation_free(run->remedied);
    json_decref(run->evictions);
    for (size_t i = 0; i < run->drawn_count; i++)
        json_decref(run->drawn[i].description);
    for (size_t i = 0; i < SL_MOST_FAILURES_KEPT; i++)
        json_decref(run->failures[i].answer);
    sl_vector_free(&run->options->env.memory, &run->curve);
}
