/* The steps that say what is in the cache and who evicted whom. */
#include "src/observe/attribution.h"
#include "tests/engine/engine.h"
#include "tests/support/inside.h"

#define LRU "'hfile.block.cache.memory.size':920000"
#define BUCKET                                                                                            \
    "'hbase.bucketcache.ioengine':'offheap','hbase.bucketcache.size':1,'hbase.bucketcache.bucket.sizes':" \
    "5120"

enum {
    ROWS_PER_BLOCK = 4,
    TABLES = 3,
    SCANNERS = 4,
};

static void make_table(sl_server *server, const char *table, int blocks, const char *attributes)
{
    run_step(server, "{'op':'create','table':'%s','families':[{'NAME':'f','BLOCKSIZE':4096%s}]}", table,
             attributes);
    run_step(
        server,
        "{'op':'load','table':'%s','prefix':'row','rows':%d,'columns':['f:q'],'value_bytes':1000,'ts':1}",
        table, blocks * ROWS_PER_BLOCK);
    run_step(server, "{'op':'flush','table':'%s'}", table);
}

static void start_with_hot_and_big(sl_server *server, const char *cache)
{
    run_step(server, "{'op':'start','config':{%s}}", cache);
    make_table(server, "hot", 40, ",'BLOOMFILTER':'NONE'");
    make_table(server, "big", 800, ",'BLOOMFILTER':'NONE'");
}

static void get_blocks(sl_server *server, const char *table, int first, int count)
{
    for (int block = first; block < first + count; block++)
        run_step(server, "{'op':'get','table':'%s','rows':['row%08d'],'quiet':true}", table,
                 block * ROWS_PER_BLOCK + 1);
}

static bool is_user(const json_t *user, const char *table, const char *traffic)
{
    const char *name = json_string_value(json_object_get(user, "table"));
    return (!table || strcmp(name ? name : "(dropped)", table) == 0) &&
           (!traffic || strcmp(json_string_value(json_object_get(user, "traffic")), traffic) == 0);
}

typedef struct question {
    const char *by_table, *by_traffic, *of_table, *of_traffic; /* NULL matches any */
    uint64_t scanner;
} question;

static int64_t evicted(sl_server *server, question asked)
{
    sl_error err;
    json_t *answer, *row;
    assert_ok(try_step(server, "{'op':'evictions'}", &answer, &err));
    int64_t blocks = 0;
    size_t i;
    json_array_foreach (json_object_get(answer, "evictions"), i, row) {
        const json_t *by = json_object_get(row, "by");
        if (is_user(by, asked.by_table, asked.by_traffic) &&
            is_user(json_object_get(row, "of"), asked.of_table, asked.of_traffic) &&
            (!asked.scanner || (uint64_t)json_integer_value(json_object_get(by, "scanner")) == asked.scanner))
            blocks += json_integer_value(json_object_get(row, "blocks"));
    }
    json_decref(answer);
    return blocks;
}

static int64_t cached_blocks(sl_server *server, const char *table)
{
    sl_error err;
    json_t *answer, *row;
    assert_ok(try_step(server, "{'op':'cache_contents'}", &answer, &err));
    int64_t blocks = 0;
    size_t i;
    json_array_foreach (json_object_get(answer, "contents"), i, row)
        blocks += is_user(row, table, NULL) ? json_integer_value(json_object_get(row, "blocks")) : 0;
    json_decref(answer);
    return blocks;
}

/* A block has four cells of 1,034 bytes and a header of 33. The bucket cache adds 13 bytes to that. The LRU
 * cache weighs it with its checksum, the next header and the JVM's objects. */
static void contents_go_by_table_cache_and_priority(void **state)
{
    sl_server *server = *state;
    start_with_hot_and_big(server, LRU);
    assert_answer(server, "{'op':'cache_contents'}", "{'contents':[]}");
    make_table(server, "kept", 3, ",'BLOOMFILTER':'NONE','IN_MEMORY':true");
    get_blocks(server, "hot", 0, 5);
    get_blocks(server, "hot", 0, 2);
    get_blocks(server, "kept", 0, 1);
    assert_answer(server, "{'op':'cache_contents'}",
                  "{'contents':[{'table':'hot','cache':'lru','priority':'single','blocks':3,'bytes':14280},"
                  "{'table':'hot','cache':'lru','priority':'multi','blocks':2,'bytes':9520},"
                  "{'table':'kept','cache':'lru','priority':'memory','blocks':1,'bytes':4760}]}");
    start_with_hot_and_big(server, BUCKET);
    get_blocks(server, "big", 0, 2);
    assert_answer(
        server, "{'op':'cache_contents'}",
        "{'contents':[{'table':'big','cache':'bucket','priority':'multi','blocks':2,'bytes':8364}]}");
}

/* In HBase too, a scan of 800 blocks takes all 40 that were read once. */
static void a_scan_is_blamed_for_the_blocks_of_the_gets(void **state)
{
    sl_server *server = *state;
    for (int bucket = 0; bucket < 2; bucket++) {
        start_with_hot_and_big(server, bucket ? BUCKET : LRU);
        get_blocks(server, "hot", 0, 40);
        run_step(server, "{'op':'scan','table':'big','quiet':true,'cache_blocks':false}");
        assert_answer(server, "{'op':'evictions'}", "{'evictions':[]}");
        run_step(server, "{'op':'scan','table':'big','quiet':true}");
        assert_int_equal(evicted(server, (question){"big", "scans", "hot", "gets",
                                                    server->servers->setup.last_scanner_id}),
                         40);
        assert_int_equal(evicted(server, (question){.of_table = "big", .of_traffic = "scans"}),
                         800 - cached_blocks(server, "big"));
        run_step(server, "{'op':'counters','reset':true}");
        assert_int_equal(evicted(server, (question){.of_table = "hot"}), 40);
        run_step(server, "{'op':'evictions','reset':true}");
        assert_answer(server, "{'op':'evictions'}", "{'evictions':[]}");
    }
}

static void a_dropped_table_keeps_its_name_only_in_earlier_evictions(void **state)
{
    sl_server *server = *state;
    start_with_hot_and_big(server, LRU);
    run_step(server, "{'op':'scan','table':'big','quiet':true}");
    int64_t left = cached_blocks(server, "big");
    run_step(server, "{'op':'disable','table':'big'}");
    run_step(server, "{'op':'drop','table':'big'}");
    assert_int_equal(cached_blocks(server, "(dropped)"), left);
    make_table(server, "big", 400, ",'BLOOMFILTER':'NONE'");
    get_blocks(server, "big", 0, 400);
    assert_int_equal(evicted(server, (question){"big", "scans", "big", "scans", 0}), 800 - left);
    assert_int_equal(evicted(server, (question){"big", "gets", "(dropped)", "scans", 0}),
                     left - cached_blocks(server, "(dropped)"));
}

static void many_small_scanners_are_merged_and_a_big_one_is_kept(void **state)
{
    sl_server *server = *state;
    start_with_hot_and_big(server, "'hfile.block.cache.memory.size':20000");
    run_step(server, "{'op':'scan','table':'big','quiet':true}");
    question big = {.scanner = server->servers->setup.last_scanner_id};
    int64_t blocks = evicted(server, big);
    for (int i = 0; i < SL_MOST_SCANNER_EVICTIONS + 50; i++)
        run_step(server, "{'op':'scan','table':'big','start':'row%08d','limit':1,'quiet':true}",
                 i * 7 % 800 * ROWS_PER_BLOCK + 1);
    assert_int_equal(sl_attribution_of(&(sl_view){.server = server})->evictions.count,
                     SL_MOST_SCANNER_EVICTIONS + 1);
    assert_true(blocks > 790);
    assert_int_equal(evicted(server, big), blocks);
    assert_int_equal(evicted(server, (question){0}),
                     sl_cache_get_stats(server->servers->host.stores.cache).evicted);
}

static void the_entries_of_many_dropped_tables_are_merged(void **state)
{
    sl_server *server = *state;
    sl_error err;
    run_step(server, "{'op':'start','config':{'hfile.block.cache.memory.size':20000}}");
    make_table(server, "hot", 8, ",'BLOOMFILTER':'NONE'");
    for (int i = 0; i < SL_MOST_OTHER_EVICTIONS; i++) {
        make_table(server, "brief", 8, ",'BLOOMFILTER':'NONE'");
        get_blocks(server, "brief", 0, 8);
        get_blocks(server, "hot", 0, 8);
        assert_ok(sl_disable_table(server, "brief", &err));
        assert_ok(sl_drop_table(server, "brief", &err));
    }
    assert_in_range(sl_attribution_of(&(sl_view){.server = server})->evictions.count, 1,
                    SL_MOST_OTHER_EVICTIONS + 20);
    assert_true(evicted(server, (question){.by_table = "(dropped)", .of_table = "hot"}) > 0);
    assert_int_equal(evicted(server, (question){.by_table = "hot"}),
                     sl_table_counter(server, "hot", SL_ALL_TRAFFIC, SL_EVICTED));
    assert_int_equal(evicted(server, (question){0}), sl_server_counter(server, SL_ALL_TRAFFIC, SL_EVICTED));
}

static const char *const tables[TABLES] = {"a", "b", "c"};

typedef struct trial {
    sl_server *server;
    uint64_t random;
    sl_scanner *scanners[SCANNERS];
    uint64_t scanner_ids[SCANNERS];
    sl_counts of_scanners;
} trial;

static int pick(trial *self, int bound)
{
    return (int)random_below(&self->random, (uint64_t)bound);
}

static void end_scanner(trial *self, int slot)
{
    if (!self->scanners[slot])
        return;
    assert_int_equal(evicted(self->server, (question){.scanner = self->scanner_ids[slot]}),
                     sl_scanner_counter(self->scanners[slot], SL_EVICTED));
    for (int counter = SL_HITS; counter <= SL_EVICTED; counter++)
        self->of_scanners.of[counter] += sl_scanner_counter(self->scanners[slot], (sl_counter)counter);
    sl_scanner_close(self->scanners[slot]);
    self->scanners[slot] = NULL;
}

static void scan_a_little(trial *self, const char *table)
{
    sl_error err;
    int slot = pick(self, SCANNERS);
    if (!self->scanners[slot]) {
        sl_scan *scan = sl_scan_new();
        sl_scan_set_caching(scan, 1 + pick(self, 60));
        sl_scan_set_cache_blocks(scan, pick(self, 4) > 0);
        assert_ok(sl_scanner_open(self->server, table, scan, &self->scanners[slot], &err));
        sl_scan_free(scan);
        self->scanner_ids[slot] = self->server->servers->setup.last_scanner_id + 1;
    }
    const sl_result *result;
    sl_status status = SL_OK;
    for (int rows = 1 + pick(self, 150); rows > 0 && status == SL_OK; rows--)
        status = sl_scanner_next(self->scanners[slot], &result, &err);
    assert_false(sl_failed(status));
    if (status == SL_END)
        end_scanner(self, slot);
}

static void act(trial *self)
{
    const char *table = tables[pick(self, TABLES)];
    int choice = pick(self, 20);
    if (choice < 8) {
        scan_a_little(self, table);
    } else if (choice < 15) {
        get_blocks(self->server, table, pick(self, 100), 1 + pick(self, 20));
    } else if (choice < 18) {
        run_step(self->server, "{'op':'append','table':'%s','row':'row%08d','cells':[['f:q','x']]}", table,
                 pick(self, 480));
    } else {
        static const char *const ops[] = {"flush", "flush", "major_compact", "clear_block_cache"};
        run_step(self->server, "{'op':'%s','table':'%s'}", ops[pick(self, 4)], table);
    }
}

static void assert_owners_add_up(const trial *self)
{
    sl_server *server = self->server;
    sl_counts sum = {0}, of_scans = {0};
    for (int t = 0; t < TABLES; t++) {
        for (sl_traffic traffic = SL_GETS; traffic <= SL_OTHER_TRAFFIC; traffic++) {
            const char *name = sl_traffic_name(traffic);
            assert_int_equal(evicted(server, (question){.by_table = tables[t], .by_traffic = name}),
                             sl_table_counter(server, tables[t], traffic, SL_EVICTED));
            assert_int_equal(evicted(server, (question){.by_traffic = name, .of_table = tables[t]}),
                             sl_table_counter(server, tables[t], traffic, SL_BLOCKS_LOST));
            for (sl_counter counter = SL_HITS; counter <= SL_EVICTED; counter++) {
                int64_t count = sl_table_counter(server, tables[t], traffic, counter);
                sum.of[counter] += count;
                of_scans.of[counter] += traffic == SL_SCANS ? count : 0;
            }
        }
        assert_int_equal(cached_blocks(server, tables[t]),
                         sl_table_counter(server, tables[t], SL_ALL_TRAFFIC, SL_BLOCKS));
    }
    sl_counts own = {0};
    sl_counts_add_cache(&own, (sl_cache_stats){0}, sl_cache_get_stats(server->servers->host.stores.cache));
    assert_true(own.of[SL_HITS] > 0 && own.of[SL_EVICTED] > 0);
    assert_memory_equal(&sum, &own, sizeof own);
    assert_memory_equal(&self->of_scanners, &of_scans, sizeof of_scans);
    assert_int_equal(evicted(server, (question){0}), own.of[SL_EVICTED]);
}

static void evictions_hits_and_misses_by_owner_sum_to_the_caches_own(void **state)
{
    static const char *const attributes[] = {"", ",'IN_MEMORY':true", ",'CACHE_DATA_ON_WRITE':true",
                                             ",'PREFETCH_BLOCKS_ON_OPEN':true", ",'BLOOMFILTER':'ROWCOL'"};
    for (uint64_t seed = 1; seed <= 20; seed++) {
        trial self = {.server = *state, .random = seed};
        run_step(
            self.server,
            "{'op':'start','config':{'hfile.block.index.max.size':512,'hfile.block.cache.memory.size':%d%s}}",
            30000 + pick(&self, 900000), seed % 2 ? "," BUCKET : "");
        for (int t = 0; t < TABLES; t++)
            make_table(self.server, tables[t], 120, attributes[pick(&self, SL_COUNT_OF(attributes))]);
        for (int i = 0; i < 150; i++)
            act(&self);
        for (int slot = 0; slot < SCANNERS; slot++)
            end_scanner(&self, slot);
        assert_owners_add_up(&self);
    }
}

static void a_step_for_latency_is_sent_to_the_simulator(void **state)
{
    assert_answer(*state, "{'op':'latency','reset':true}", "{'error':'UnsupportedOperationException'}");
}

/* Reads go on without their bookkeeping, which must then not pass for complete. */
static void records_that_lacked_memory_are_refused_until_reset(void **state)
{
    (void)state;
    static const char *const steps[] = {"{'op':'scan','table':'t','quiet':true}",
                                        "{'op':'get','table':'t','rows':['row00000001','row00000005']}",
                                        "{'op':'cache_contents'}"};
    int refusals = 0;
    for (long nth = 1, fired = 1; fired; nth++) {
        timed_env env;
        sl_server *server = open_timed_server(&env, 1000);
        run_step(server, "{'op':'start','config':{'hfile.block.cache.memory.size':12000}}");
        make_table(server, "t", 4, ",'BLOOMFILTER':'NONE'");
        faulty_env_arm(&env.faulty, nth, 0);
        for (size_t i = 0; i < SL_COUNT_OF(steps); i++)
            try_step(server, steps[i], NULL, NULL);
        fired = env.faulty.fired;
        faulty_env_arm(&env.faulty, 0, 0);
        if (try_step(server, "{'op':'evictions'}", NULL, NULL) == SL_OK)
            assert_int_equal(evicted(server, (question){0}),
                             sl_cache_get_stats(server->servers->host.stores.cache).evicted);
        refusals += try_step(server, "{'op':'evictions','reset':true}", NULL, NULL) == SL_NO_MEMORY;
        assert_answer(server, "{'op':'evictions'}", "{'evictions':[]}");
        sl_server_close(server);
        assert_int_equal(env.faulty.live_allocations, 0);
    }
    assert_true(refusals > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        server_test(contents_go_by_table_cache_and_priority),
        server_test(a_scan_is_blamed_for_the_blocks_of_the_gets),
        server_test(a_dropped_table_keeps_its_name_only_in_earlier_evictions),
        server_test(many_small_scanners_are_merged_and_a_big_one_is_kept),
        server_test(the_entries_of_many_dropped_tables_are_merged),
        server_test(evictions_hits_and_misses_by_owner_sum_to_the_caches_own),
        server_test(a_step_for_latency_is_sent_to_the_simulator),
        cmocka_unit_test(records_that_lacked_memory_are_refused_until_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
