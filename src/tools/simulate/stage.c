#include "src/tools/simulate/stage.h"

#include "src/doors/steps/step.h"
#include "src/engine/client/scanner.h"
#include "src/engine/cluster/cluster.h"
#include "src/observe/describe.h"
#include "src/observe/json_text.h"
#include "src/tools/simulate/hollow.h"
#include "src/tools/simulate/recycler.h"

enum {
    MOST_REAL_BYTES = 256 * 1024 * 1024, /* of cached blocks from files that puts have filled */
};

static const sl_allocator *const memory = &sl_system_allocator;

struct sl_stage {
    sl_read_watcher watcher; /* first */
    sl_stage_setup setup;
    sl_recycler recycler; /* the server's memory */
    sl_server *server;
    sl_cache *cache;
    sl_hollow hollow;
    /* Only this thread calls the server, so it looks at the tables without a view. Their ids rise. */
    SL_VECTOR(const sl_table *) tables;
    int64_t *cached_bytes;
    size_t scans_opened;
    uint64_t last_flushed_file; /* that the steps have asked for */
    int64_t clock;
    sl_mutation *put;
    sl_buffer value;

    /* Of the step under way. */
    sl_errand *errand;
    sl_effort effort;
    sl_counts counts;
    int64_t passed_rows;
    bool reversed, lacked_memory;
};

void sl_errand_free(sl_errand *errand)
{
    sl_vector_free(memory, &errand->calls);
    sl_vector_free(memory, &errand->reads);
}

/* Watching the engine. */

static sl_status fetched(sl_read_watcher *watcher, const sl_watched_fetch *fetch, sl_error *err)
{
    sl_stage *self = (sl_stage *)watcher;
    sl_block *block = fetch->block;
    if (self->setup.note_fetch)
        self->setup.note_fetch(fetch);
    self->effort.blocks_hit += block->type == SL_BLOCK_DATA && !fetch->from_disk;
    self->effort.blocks_read += block->type == SL_BLOCK_DATA && fetch->from_disk;
    if (fetch->from_disk && self->errand) {
        bool in_order = fetch->expected == SL_KIND_UNKNOWN || fetch->expected == SL_KIND_DATA;
        sl_disk_read read = {fetch->file->id, block->cached.key.offset, fetch->file->hfile->size,
                             block->disk_size, fetch->streaming && in_order && !self->reversed};
        if (!sl_vector_push(memory, &self->errand->reads, read))
            return sl_out_of_memory(err);
    }
    if (fetch->expected == SL_KIND_UNKNOWN && block->type != SL_BLOCK_DATA) /* a scan only steps over it */
        return SL_OK;
    return sl_hollow_fill(&self->hollow, fetch->file, block, err);
}

static sl_status pass_rows(sl_read_watcher *watcher, sl_store_scanner *scanner, sl_scanner_context *context,
                           sl_passed_rows *passed, sl_error *err)
{
    sl_stage *self = (sl_stage *)watcher;
    sl_status status = sl_hollow_pass_rows(&self->hollow, scanner, context, passed, err);
    self->passed_rows += passed->count;
    return status;
}

static void note_call(sl_stage *self, const sl_call *call)
{
    const int64_t *counts = call->counts.of;
    sl_effort *effort = &self->effort;
    effort->rows = counts[SL_RESULTS] + counts[SL_WRITE_REQUESTS];
    effort->cells = counts[SL_ROWS_SCANNED] + counts[SL_WRITE_REQUESTS];
    effort->block_bytes = counts[SL_BLOCK_BYTES_SCANNED];
    effort->hits = counts[SL_HITS];
    effort->misses = counts[SL_MISSES];
    effort->evicted = counts[SL_EVICTED];
    self->lacked_memory |=
        !sl_vector_push(memory, &self->errand->calls, (sl_made_call){*effort, self->errand->reads.count});
    *effort = (sl_effort){0};
    if (self->setup.steps)
        sl_counts_add(&self->counts, &call->counts);
}

typedef struct stage_listener {
    sl_listener listener;
    sl_stage *stage;
} stage_listener;

static sl_status hear(sl_listener *listener, const sl_event *event)
{
    sl_stage *self = ((stage_listener *)listener)->stage;
    if (event->kind == SL_REQUEST_ENDED) {
        if (self->errand && event->request->kind != SL_LOCATE)
            note_call(self, event->call);
        return SL_OK;
    }
    const sl_cached_block *block = event->notice->block;
    size_t table;
    SL_SEARCH(table, self->tables.count, self->tables.items[table]->config.id < block->owner);
    if (table < self->tables.count)
        self->cached_bytes[table] +=
            (event->kind == SL_BLOCK_INSERTED ? 1 : -1) * (int64_t)block->serialized_size;
    return SL_OK;
}

/* Steps. */

/* Takes the step over. A failure to write shows when the file is closed. */
static void write_step(sl_stage *self, json_t *step)
{
    self->lacked_memory |= !step;
    if (step && self->setup.steps && json_dumpf(step, self->setup.steps, JSON_COMPACT) == 0)
        fputc('\n', self->setup.steps);
    json_decref(step);
}

/* Takes the step over, and writes it if it succeeds. */
static sl_status run_step(sl_stage *self, json_t *step, sl_error *err)
{
    json_t *answer = NULL;
    sl_status status = step ? sl_run_step(self->server, step, &answer, err) : sl_out_of_memory(err);
    json_decref(answer);
    if (status == SL_OK)
        write_step(self, json_incref(step));
    json_decref(step);
    return status;
}

static void begin_step(sl_stage *self, sl_errand *errand)
{
    errand->calls.count = errand->reads.count = 0;
    self->errand = errand;
    self->passed_rows = 0;
    if (self->setup.steps)
        self->counts = (sl_counts){0};
}

static sl_status end_step(sl_stage *self, sl_status status, sl_error *err)
{
    self->errand = NULL;
    return self->lacked_memory ? sl_out_of_memory(err) : status;
}

static json_t *with_fields(json_t *step, const sl_flow *flow)
{
    if (step && flow->fields && json_object_update(step, flow->fields) != 0) {
        json_decref(step);
        return NULL;
    }
    return step;
}

/* So that `replay --check` holds real tables to what the hollow ones did. */
static void write_read(sl_stage *self, json_t *step, int64_t results)
{
    json_t *expect = json_pack("{sI}", "count", (json_int_t)results);
    json_t *cache = sl_counts_json(&self->counts, SL_HITS, SL_BLOCKS);
    if (cache && json_object_size(cache) == 0)
        json_decref(cache);
    else
        expect = sl_with_field(expect, "cache", cache);
    write_step(self, sl_with_field(sl_with_field(step, "quiet", json_true()), "expect", expect));
}

/* HBase flushes a full memstore on another thread. So the steps never let one fill, and ask for each flush.
 */
static json_t *start_step(const sl_workload *workload)
{
    json_t *config = json_object();
    for (size_t i = 0; i < workload->settings.count; i++)
        config = sl_with_field(config, workload->settings.items[i].key,
                               json_string(workload->settings.items[i].value));
    config = sl_with_field(config, "hbase.hregion.memstore.flush.size", json_string("1099511627776"));
    config = sl_with_field(config, "scanlab.memstore.limit", json_string("1099511627776"));
    return json_pack("{ss so}", "op", "start", "config", config);
}

static void write_flushes(sl_stage *self)
{
    uint64_t written = self->last_flushed_file;
    for (size_t t = 0; t < self->tables.count; t++) {
        const sl_table *table = self->tables.items[t];
        for (size_t r = 0; r < table->regions.count; r++) {
            const sl_region *region = table->regions.items[r];
            const sl_store_files *files = &region->stores.items[0]->files;
            uint64_t newest = files->items[files->count - 1]->id;
            if (files->count == 1 || newest <= written)
                continue;
            const char *name = table->config.schema->table;
            write_step(self, table->regions.count == 1
                                 ? json_pack("{ss ss}", "op", "flush", "table", name)
                                 : json_pack("{ss ss ss so}", "op", "on_region", "table", name, "action",
                                             "flush", "row", sl_escaped_json(memory, region->start)));
            self->last_flushed_file = newest > self->last_flushed_file ? newest : self->last_flushed_file;
        }
    }
}

const char *sl_steps_problem(const sl_workload *workload)
{
    if (sl_workload_bytes(workload) > 0x1p30)
        return "the steps load the tables for real, so these can hold at most 1 GiB";
    for (size_t i = 0; i < workload->plan_count; i++) {
        const sl_cache_policy *cache = &workload->plans[i].family.cache;
        if (cache->data_on_write || cache->index_on_write || cache->blooms_on_write)
            return "a family caches on write, so loading it would fill the cache, which starts empty here";
        if (cache->packed && workload->plans[i].family.file.format.compression != SL_COMPRESSION_NONE)
            return "blocks are cached compressed, and real ones would not compress to just compresses_to";
    }
    for (size_t i = 0; i < workload->flow_count; i++)
        if (workload->flows[i].snapshot)
            return "a scan of a snapshot makes no call to the server, and so is no step";
    return NULL;
}

/* Calls. */

sl_status sl_stage_get(sl_stage *self, const sl_flow *flow, size_t table, int64_t row, sl_errand *errand,
                       sl_error *err)
{
    const char *name = self->setup.workload->tables.items[table].name;
    sl_row_key key = sl_key_of_row(&flow->table->rows, row);
    sl_request request = {SL_GET, name, .get = {.row = sl_text(key.text), .scan = flow->scan}};
    begin_step(self, errand);
    sl_hollow_begin_get(&self->hollow, row);
    sl_status status = sl_execute(self->server, &request, err);
    sl_hollow_end_get(&self->hollow);
    sl_result_free(request.get.result);
    if (self->setup.steps)
        write_read(self,
                   with_fields(json_pack("{ss ss s[s]}", "op", "get", "table", name, "rows", key.text), flow),
                   request.get.exists);
    return end_step(self, status, err);
}

sl_status sl_stage_put(sl_stage *self, size_t table, int64_t row, int64_t now, sl_errand *errand,
                       sl_error *err)
{
    const sl_table_copy *copy = &self->setup.workload->tables.items[table];
    const sl_table_plan *plan = &self->setup.workload->plans[copy->plan];
    sl_row_key key = sl_key_of_row(&plan->rows, row);
    while (self->value.size <= plan->rows.value_size && !self->value.failed)
        sl_buffer_add(&self->value, sl_text("a new value "));
    if (self->value.failed)
        return sl_out_of_memory(err);
    sl_bytes value = {self->value.data, plan->rows.value_size};
    int64_t timestamp = SL_START_OF_TIME + now / SL_MILLISECOND;
    sl_mutation_restart(self->put, sl_text(key.text));
    sl_mutation_put(self->put, plan->family.name, sl_text(SL_ROW_QUALIFIER), timestamp, value);
    begin_step(self, errand);
    sl_status status = sl_mutate(self->server, copy->name, self->put, NULL, err);
    if (self->setup.steps) {
        write_step(self, json_pack("{ss ss ss s[[s++ I s%]]}", "op", "put", "table", copy->name, "row",
                                   key.text, "cells", plan->family.name, ":", SL_ROW_QUALIFIER,
                                   (json_int_t)timestamp, value.data, value.size));
        write_flushes(self);
    }
    return end_step(self, status, err);
}

static sl_words name_of(const sl_stage_scan *scan)
{
    return sl_say("s%zu", scan->number);
}

sl_status sl_stage_open_scan(sl_stage *self, const sl_flow *flow, size_t table, sl_stage_scan *scan,
                             sl_error *err)
{
    const char *name = self->setup.workload->tables.items[table].name;
    *scan = (sl_stage_scan){.number = ++self->scans_opened, .reversed = flow->scan->read.reversed};
    write_step(
        self, with_fields(json_pack("{ss ss ss}", "op", "open", "table", name, "scanner", name_of(scan).text),
                          flow));
    return sl_scanner_open(self->server, name, flow->scan, &scan->scanner, err);
}

sl_status sl_stage_fetch(sl_stage *self, const sl_stage_scan *scan, sl_errand *errand, sl_error *err)
{
    begin_step(self, errand);
    self->reversed = scan->reversed;
    const sl_result *result;
    int64_t results = 0;
    sl_status status;
    while ((status = sl_scanner_next(scan->scanner, &result, err)) == SL_OK && ++results &&
           sl_scanner_ready(scan->scanner) > 0)
        continue;
    results += self->passed_rows;
    if (self->setup.steps && errand->calls.count > 0)
        write_read(self,
                   json_pack("{ss ss sI}", "op", "next", "scanner", name_of(scan).text, "n",
                             (json_int_t)(results > 0 ? results : 1)),
                   results);
    return end_step(self, status == SL_END ? SL_OK : status, err);
}

void sl_stage_close_scan(sl_stage *self, sl_stage_scan *scan)
{
    if (!scan->scanner)
        return;
    write_step(self, json_pack("{ss ss}", "op", "close", "scanner", name_of(scan).text));
    sl_scanner_close(scan->scanner);
    scan->scanner = NULL;
}

sl_status sl_stage_tell_time(sl_stage *self, int64_t now, sl_error *err)
{
    int64_t late = (now - self->clock) / SL_SECOND * 1000;
    if (late == 0 || self->setup.workload->config.cache.policy != SL_POLICY_ADAPTIVE_LRU)
        return SL_OK;
    self->clock += late * SL_MILLISECOND;
    /* As a step, so that what the cache evicts meanwhile is not counted for the next call. */
    return run_step(self, json_pack("{ss sI}", "op", "clock", "advance", (json_int_t)late), err);
}

const int64_t *sl_stage_cached_bytes(const sl_stage *self)
{
    return self->cached_bytes;
}

sl_cache_stats sl_stage_cache_stats(const sl_stage *self)
{
    return sl_cache_get_stats(self->cache);
}

/* Setting up. */

static sl_status create_table(sl_stage *self, const char *name, const sl_table_plan *plan,
                              const sl_layout *regions, sl_error *err)
{
    const char *colon = strchr(name, ':');
    if (colon) /* which fails if it exists */
        run_step(self,
                 json_pack("{ss ss%}", "op", "create_namespace", "namespace", name, (size_t)(colon - name)),
                 NULL);
    json_t *family = json_object(), *splits = json_array();
    for (size_t i = 0; i < plan->attributes.count; i++)
        family = sl_with_field(family, plan->attributes.items[i].key,
                               json_string(plan->attributes.items[i].value));
    json_object_del(family, "TTL"); /* the rows are all of one age, so the whole table would vanish at once */
    for (int64_t i = 1; i < plan->regions; i++)
        splits = sl_with_item(splits, json_string(sl_key_of_row(&plan->rows, regions[i].first_row).text));
    return run_step(
        self,
        json_pack("{ss ss s[o] so}", "op", "create", "table", name, "families", family, "splits", splits),
        err);
}

static sl_status add_table(sl_stage *self, const sl_table_copy *copy, sl_error *err)
{
    const sl_table_plan *plan = &self->setup.workload->plans[copy->plan];
    const sl_layout *regions = self->setup.layouts->of_plan.items[copy->plan];
    sl_status status = create_table(self, copy->name, plan, regions, err);
    if (status != SL_OK)
        return status;
    sl_view view;
    status = sl_view_begin(&view, self->server, copy->name, err);
    if (status == SL_OK && !sl_vector_push(memory, &self->tables, view.table))
        status = sl_out_of_memory(err);
    for (int64_t i = 0; i < plan->regions && status == SL_OK; i++) {
        sl_region *region = view.table->regions.items[i];
        sl_store_context *context = region->stores.items[0]->context;
        context->watcher = &self->watcher;
        self->cache = context->cache;
        status = sl_hollow_load(region, &regions[i], err);
        write_step(self, json_pack("{ss ss ss sI sI s[s++] sI sI}", "op", "load", "table", copy->name,
                                   "prefix", SL_ROW_PREFIX, "from", (json_int_t)regions[i].first_row, "rows",
                                   (json_int_t)(regions[i].end_row - regions[i].first_row), "columns",
                                   plan->family.name, ":", SL_ROW_QUALIFIER, "value_bytes",
                                   (json_int_t)plan->rows.value_size, "ts", (json_int_t)SL_LOAD_TIME));
    }
    write_step(self, json_pack("{ss ss}", "op", "flush", "table", copy->name));
    return sl_view_end(&view, status);
}

static sl_status warm(sl_stage *self, size_t table, sl_error *err)
{
    sl_flow whole = {.scan = sl_scan_new()};
    sl_stage_scan scan;
    sl_errand errand = {0};
    sl_status status = sl_stage_open_scan(self, &whole, table, &scan, err);
    while (status == SL_OK && (status = sl_stage_fetch(self, &scan, &errand, err)) == SL_OK &&
           errand.calls.count > 0)
        continue;
    sl_stage_close_scan(self, &scan);
    sl_errand_free(&errand);
    sl_scan_free(whole.scan);
    return status;
}

static sl_status start_server(sl_stage *self, sl_error *err)
{
    sl_env env = sl_system_env();
    env.memory = *sl_recycler_init(&self->recycler);
    sl_status status = sl_cluster_open(&env, NULL, NULL, &self->server, err);
    if (status == SL_OK)
        status = sl_server_restart(self->server, &self->setup.workload->settings, err);
    if (status != SL_OK)
        return status;
    write_step(self, start_step(self->setup.workload));
    sl_view view;
    status = sl_view_begin(&view, self->server, NULL, err);
    unsigned wants = SL_WANTS(SL_REQUEST_ENDED) | SL_WANTS(SL_BLOCK_INSERTED) | SL_WANTS(SL_BLOCK_EVICTED) |
                     SL_WANTS(SL_BLOCK_DROPPED);
    stage_listener *listener =
        status == SL_OK ? (stage_listener *)sl_add_listener(&view, sizeof *listener, hear, wants) : NULL;
    if (!listener)
        return sl_view_end(&view, sl_out_of_memory(err));
    listener->stage = self;
    return sl_view_end(&view, SL_OK);
}

sl_status sl_stage_open(sl_stage_setup setup, sl_stage **out, sl_error *err)
{
    const sl_workload *workload = setup.workload;
    sl_stage *self = *out = sl_alloc(memory, sizeof *self);
    if (!self)
        return sl_out_of_memory(err);
    *self = (sl_stage){.watcher = {fetched, pass_rows},
                       .setup = setup,
                       .cached_bytes = sl_alloc_zeroed(memory, workload->tables.count, sizeof(int64_t)),
                       .put = sl_mutation_new(sl_text(SL_ROW_PREFIX)),
                       .value.memory = memory};
    bool filters = false;
    for (size_t i = 0; i < workload->flow_count; i++)
        filters |= workload->flows[i].scan->filter != NULL;
    sl_hollow_init(&self->hollow, filters);
    sl_status status = self->cached_bytes && self->put ? start_server(self, err) : sl_out_of_memory(err);
    for (size_t i = 0; i < workload->tables.count && status == SL_OK; i++)
        status = add_table(self, &workload->tables.items[i], err);
    if (status == SL_OK)
        sl_cache_limit_real_size(self->cache, MOST_REAL_BYTES);
    for (size_t i = 0; i < workload->tables.count && status == SL_OK; i++)
        if (workload->plans[workload->tables.items[i].plan].warm && !setup.of_snapshots)
            status = warm(self, i, err);
    return end_step(self, status, err);
}

void sl_stage_close(sl_stage *self)
{
    if (!self)
        return;
    self->tables.count = 0;
    sl_hollow_destroy(&self->hollow);
    sl_server_close(self->server);
    sl_recycler_destroy(&self->recycler);
    sl_vector_free(memory, &self->tables);
    sl_free(memory, self->cached_bytes);
    sl_mutation_free(self->put);
    sl_buffer_free(&self->value);
    sl_free(memory, self);
}
