#include "src/tools/simulate/remedies.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "src/tools/report/words.h"

enum {
    MOST_THREADS = 4, /* each has a cache of its own */
};

#define SHELL "HBase shell"
#define SITE "hbase-site.xml"

/* A remedy in the making. */
typedef struct change {
    const sl_workload *workload; /* as it was */
    const sl_run_outcome *outcome;
    json_t *source; /* a copy, to be changed */
    sl_remedy *remedy;
    bool failed;
} change;

static json_t *inner_map(json_t *map, const char *key)
{
    if (!json_is_object(json_object_get(map, key)))
        json_object_set_new(map, key, json_object());
    return json_object_get(map, key);
}

static json_t *entry_of(const change *self, const char *list, size_t index)
{
    return json_array_get(json_object_get(self->source, list), index);
}

static void set(change *self, json_t *map, const char *key, const char *value)
{
    self->failed |= json_object_set_new(map, key, json_string(value)) != 0;
}

static void paste(change *self, const char *where, sl_words line)
{
    self->failed |= !sl_vector_push(&sl_system_allocator, &self->remedy->paste, (sl_paste){where, line});
}

static void paste_setting(change *self, const char *key, const char *value)
{
    paste(self, SITE, sl_say("<property><name>%s</name><value>%s</value></property>", key, value));
}

static void set_setting(change *self, const char *key, const char *value)
{
    set(self, inner_map(inner_map(self->source, "server"), "settings"), key, value);
    paste_setting(self, key, value);
}

static bool is_used_by(const sl_workload *workload, const sl_table_plan *plan, sl_flow_kind kind)
{
    for (size_t i = 0; i < workload->flow_count; i++)
        if (workload->flows[i].table == plan && workload->flows[i].kind == kind)
            return true;
    return false;
}

/* `command` names a table as Ruby's `table` does. */
static sl_words for_each_copy(const sl_table_plan *plan, sl_words command)
{
    return plan->numbered ? sl_say("(1..%zu).each { |i| %s }", plan->copies, command.text) : command;
}

static sl_words ruby_name(const sl_table_plan *plan, const char *ending)
{
    return sl_say(plan->numbered ? "\"%s#{i}%s\"" : "'%s%s'", plan->name, ending);
}

static void alter_tables(change *self, sl_flow_kind used_by, const char *attribute, const char *value)
{
    for (size_t i = 0; i < self->workload->plan_count; i++) {
        const sl_table_plan *plan = &self->workload->plans[i];
        if (!is_used_by(self->workload, plan, used_by))
            continue;
        set(self, inner_map(entry_of(self, "tables", i), "family"), attribute, value);
        paste(self, SHELL,
              for_each_copy(plan, sl_say("alter %s, {NAME => '%s', %s => %s}", ruby_name(plan, "").text,
                                         plan->family.name, attribute, value)));
    }
}

static void set_on_scans(change *self, const char *key, const char *value)
{
    for (size_t i = 0; i < self->workload->flow_count; i++)
        if (self->workload->flows[i].kind == SL_FLOW_OF_SCANS)
            set(self, entry_of(self, "traffic", i), key, value);
}

/* The workload's name for the first table that is scanned, without a namespace, to stand for all of them. */
static const char *scanned_table(const change *self)
{
    const char *name = self->workload->tables.items[self->outcome->scans[0].table].name;
    return strchr(name, ':') ? strchr(name, ':') + 1 : name;
}

/* The remedies. */

static sl_words scans_cache_nothing(change *self)
{
    set_on_scans(self, "cache_blocks", "false");
    paste(self, "Java", sl_say("scan.setCacheBlocks(false);"));
    paste(self, "MapReduce", sl_say("-Dhbase.mapreduce.scan.cacheblocks=false"));
    paste(self, "Hive, for each table",
          sl_say("ALTER TABLE %s SET TBLPROPERTIES ('hbase.scan.cacheblock'='false');", scanned_table(self)));
    return sl_say("Scans cache no blocks");
}

static sl_words scanned_tables_cache_nothing(change *self)
{
    alter_tables(self, SL_FLOW_OF_SCANS, "BLOCKCACHE", "false");
    self->remedy->note = "It holds for every read of those tables, gets included.";
    return sl_say("BLOCKCACHE false on the scanned tables");
}

static sl_words got_tables_stay(change *self)
{
    alter_tables(self, SL_FLOW_OF_GETS, "IN_MEMORY", "true");
    self->remedy->note = "By default, such blocks are sure of only a quarter of the cache.";
    return sl_say("IN_MEMORY on the tables of the gets");
}

static sl_words larger_cache(change *self)
{
    const sl_server_config *config = &self->workload->config;
    int64_t size = 2 * sl_data_capacity(&config->cache);
    if (config->cache.bucket.capacity > 0) {
        set_setting(self, "hbase.bucketcache.size", sl_say("%.0f", (double)size / 0x1p20).text);
        self->remedy->note = "An off-heap cache also needs room in HBASE_OFFHEAPSIZE.";
    } else {
        size = size > 0 ? size : INT64_C(64) << 20;
        set_setting(self, "hfile.block.cache.memory.size", sl_say("%.0f", (double)size).text);
        if (config->cache_fixed_size > 0)
            set_setting(self, "hfile.onheap.block.cache.fixed.size", sl_say("%.0f", (double)size).text);
        self->remedy->note = "The heap needs room for it.";
    }
    return sl_say("A larger cache, of %s", sl_say_bytes(size).text);
}

static sl_words use_policy(change *self, const char *policy)
{
    set_setting(self, "hfile.block.cache.policy", policy);
    if (self->workload->config.cache.bucket.capacity > 0)
        self->remedy->note = "Beside a bucket cache, the policy rules only index and bloom blocks.";
    return sl_say("The %s policy", policy);
}

static sl_words tiny_lfu(change *self)
{
    return use_policy(self, "TinyLFU");
}

static sl_words adaptive_lru(change *self)
{
    sl_words title = use_policy(self, "AdaptiveLRU");
    set_setting(self, "hbase.lru.cache.heavy.eviction.count.limit", "0"); /* or it never adapts */
    return title;
}

/* Half of what each flow scanned in a second, to two digits. */
static sl_words throttle(change *self)
{
    const sl_run_outcome *outcome = self->outcome;
    paste_setting(self, "hbase.quota.enabled", "true");
    for (size_t i = 0; i < self->workload->flow_count; i++) {
        const sl_flow *flow = &self->workload->flows[i];
        if (flow->kind != SL_FLOW_OF_SCANS || flow->snapshot)
            continue;
        int64_t ended = flow->from + SL_SECOND;
        for (size_t s = 0; s < outcome->scan_count; s++)
            ended = outcome->scans[s].flow == i && outcome->scans[s].ended > ended ? outcome->scans[s].ended
                                                                                   : ended;
        double kilobytes = (double)outcome->whole.flows[i].effort.block_bytes / 2048 * SL_SECOND /
                           (double)(ended - flow->from);
        bool large = kilobytes >= 10240;
        double amount = fmax(large ? kilobytes / 1024 : kilobytes, 1);
        double unit = pow(10, fmax(0, floor(log10(amount)) - 1));
        sl_words limit = sl_say("%.0f%c/sec", round(amount / unit) * unit, large ? 'M' : 'K');
        set(self, entry_of(self, "traffic", i), "throttle", limit.text);
        const char *user = strpbrk(flow->name, "'\\") ? "the user" : flow->name;
        paste(self, SHELL,
              sl_say("set_quota TYPE => THROTTLE, THROTTLE_TYPE => READ, USER => '%s', LIMIT => '%s'",
                     sl_show(sl_text(user)).text, limit.text));
    }
    self->remedy->note = "USER is whoever scans, and the limit holds on each server.";
    return sl_say("Throttle the scans to half their rate");
}

/* The gets keep as many handlers as they had, or they would starve. Scans and puts each get half as many. */
static sl_words scan_queues(change *self)
{
    set_setting(self, "hbase.regionserver.handler.count",
                sl_say("%d", 2 * (int)self->workload->calls.handlers).text);
    set_setting(self, "hbase.ipc.server.callqueue.read.ratio", "0.75");
    set_setting(self, "hbase.ipc.server.callqueue.scan.ratio", "0.334");
    self->remedy->note = "It helps when scans hold every handler. It spares neither the cache nor the disks.";
    return sl_say("Separate queues for scans");
}

static sl_words one_after_another(change *self)
{
    set(self, self->source, "scans_at_once", "1");
    paste(self, "Hive", sl_say("SET hive.exec.parallel=false;"));
    self->remedy->note = "Put the exports in one script, so that each starts when the last has ended.";
    return sl_say("One scan after another");
}

static sl_words snapshot(change *self)
{
    set_on_scans(self, "snapshot", "true");
    for (size_t i = 0; i < self->workload->flow_count; i++)
        json_object_del(entry_of(self, "traffic", i), "throttle");
    for (size_t i = 0; i < self->workload->plan_count; i++) {
        const sl_table_plan *plan = &self->workload->plans[i];
        sl_table_plan bare = *plan;
        bare.name = strchr(plan->name, ':') ? strchr(plan->name, ':') + 1 : plan->name;
        if (is_used_by(self->workload, plan, SL_FLOW_OF_SCANS))
            paste(self, SHELL,
                  for_each_copy(plan, sl_say("snapshot %s, %s", ruby_name(plan, "").text,
                                             ruby_name(&bare, "_snapshot").text)));
    }
    paste(self, "Hive, for each table",
          sl_say("SET hive.hbase.snapshot.name=%s_snapshot;", scanned_table(self)));
    self->remedy->note =
        "The jobs read HBase's files themselves, from the same disks, and must be allowed to.";
    return sl_say("Scan a snapshot");
}

static const struct {
    const char *name;
    sl_words (*make)(change *self); /* returns its title */
} known[SL_REMEDY_COUNT] = {
    {"cache_blocks false", scans_cache_nothing},
    {"BLOCKCACHE false", scanned_tables_cache_nothing},
    {"IN_MEMORY", got_tables_stay},
    {"larger cache", larger_cache},
    {"TinyLFU", tiny_lfu},
    {"AdaptiveLRU", adaptive_lru},
    {"throttle", throttle},
    {"separate scan queues", scan_queues},
    {"one scan after another", one_after_another},
    {"snapshot", snapshot},
};

/* Running them. */

const char *sl_remedies_problem(const sl_workload *workload)
{
    bool has[SL_FLOW_OF_PUTS + 1] = {false};
    for (size_t i = 0; i < workload->flow_count; i++)
        has[workload->flows[i].kind] = true;
    return has[SL_FLOW_OF_GETS] && has[SL_FLOW_OF_SCANS]
               ? NULL
               : "remedies are for the harm that scans do to gets, so the traffic needs both";
}

sl_status sl_study_run(sl_study *study, FILE *steps, sl_progress_bar *bar, sl_error *err)
{
    sl_status status = sl_layouts_make(&study->layouts, &study->workload, err);
    sl_stage_setup setup = {&study->workload, &study->layouts, .steps = steps};
    return status == SL_OK ? sl_simulate(setup, bar, &study->outcome, err) : status;
}

typedef struct trials {
    sl_study *study;
    sl_progress_bar *bar;
    atomic_size_t next;
} trials;

static void *try_remedies(void *context)
{
    trials *self = context;
    for (size_t i; (i = self->next++) < SL_REMEDY_COUNT;) {
        sl_remedy *remedy = &self->study->remedies[i];
        if (remedy->failure.status == SL_OK)
            sl_simulate((sl_stage_setup){&remedy->workload, .layouts = &self->study->layouts}, self->bar,
                        &remedy->outcome, &remedy->failure);
    }
    return NULL;
}

static bool is_better(const sl_remedy *a, const sl_remedy *b)
{
    const sl_calls *left = &a->outcome.whole.gets, *right = &b->outcome.whole.gets;
    if (a->failure.status != SL_OK || b->failure.status != SL_OK)
        return a->failure.status == SL_OK;
    return left->p99_us != right->p99_us
               ? left->p99_us < right->p99_us
               : sl_calls_mean(left, SL_DELAY_COUNT) < sl_calls_mean(right, SL_DELAY_COUNT);
}

sl_status sl_study_remedies(sl_study *study, sl_progress_bar *bar, sl_error *err)
{
    for (size_t i = 0; i < SL_REMEDY_COUNT; i++) {
        sl_remedy *remedy = &study->remedies[i];
        change made = {&study->workload, &study->outcome, json_deep_copy(study->workload.source), remedy,
                       false};
        remedy->name = known[i].name;
        remedy->title = known[i].make(&made);
        if (!made.failed)
            sl_workload_read(&remedy->workload, made.source, NULL, &remedy->failure);
        json_decref(made.source);
        if (made.failed)
            return sl_out_of_memory(err);
    }
    trials all = {study, bar, 0};
    pthread_t threads[MOST_THREADS - 1];
    long helpers = 0, cores = sysconf(_SC_NPROCESSORS_ONLN);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)8 << 20); /* as the main thread's; musl gives 128 KiB */
    while (helpers + 1 < cores && helpers + 1 < MOST_THREADS &&
           pthread_create(&threads[helpers], &attributes, try_remedies, &all) == 0)
        helpers++;
    pthread_attr_destroy(&attributes);
    try_remedies(&all);
    while (helpers > 0)
        pthread_join(threads[--helpers], NULL);

    for (const sl_remedy *remedy = study->remedies; remedy < study->remedies + SL_REMEDY_COUNT; remedy++) {
        if (remedy->failure.status == SL_NO_MEMORY)
            return sl_out_of_memory(err);
        size_t at = study->listed++;
        for (; at > 0 && is_better(remedy, study->ranking[at - 1]); at--)
            study->ranking[at] = study->ranking[at - 1];
        study->ranking[at] = remedy;
        study->tried += remedy->failure.status == SL_OK;
    }
    return SL_OK;
}

void sl_study_free(sl_study *study)
{
    for (sl_remedy *remedy = study->remedies; remedy < study->remedies + SL_REMEDY_COUNT; remedy++) {
        sl_vector_free(&sl_system_allocator, &remedy->paste);
        sl_arena_free(&remedy->outcome.arena);
        sl_workload_free(&remedy->workload);
    }
    sl_arena_free(&study->outcome.arena);
    sl_layouts_free(&study->layouts);
    sl_workload_free(&study->workload);
}
