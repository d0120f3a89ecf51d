/* Random writes, reads, maintenance, faults and restarts, against the engine's model.
 *
 *   test_soak [SEED SECONDS]
 *
 * A round makes a table, works on it, and drops it. Two clusters take turns: one is often closed and opened
 * again on its directory, and one lives for the whole run, so that whatever it forgets to free piles up. Most
 * tables have a few rows, so that writes collide. Some have thousands, so that reads take their shortcuts.
 * The seconds are of processor time, and decide only after which round the run ends. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "tests/engine/model.h"
#include "tests/support/inside.h"

enum {
    QUICK_ROUNDS = 18,
    ROUNDS_FOR_EVERY_SHORTCUT = 500,
    STEPS_PER_ROUND = 600,
    LARGE_EVERY = 9, /* rounds; odd, so that both clusters get large tables */
    SERVERS = 3,
    SNAPSHOTS = 2,
};

static uint64_t seed = 1;
static double seconds;

typedef struct soak {
    faulty_env faulty; /* first */
    sl_allocator unweighed;
    int64_t live_bytes;
    const char *directory; /* NULL for the cluster that lasts */
    model table;
    model snapshots[SNAPSHOTS]; /* one without a server has not been taken */
    sl_error err;
} soak;

static const char *const snapshot_names[SNAPSHOTS] = {"s0", "s1"};

static int pick(soak *self, int bound)
{
    return model_pick(&self->table, bound);
}

/* Each allocation has its size before it. */
static void *weigh(void *context, void *memory, size_t size)
{
    enum {
        HEADER = sizeof(max_align_t) / sizeof(size_t)
    };
    soak *self = context;
    size_t *old = memory ? (size_t *)memory - HEADER : NULL, old_size = old ? *old : 0;
    size_t *new = self->unweighed.resize(self->unweighed.context, old, size ? size + sizeof(max_align_t) : 0);
    if (new || size == 0)
        self->live_bytes += (int64_t)size - (int64_t)old_size;
    if (new)
        *new = size;
    return new ? new + HEADER : NULL;
}

static void open_cluster(soak *self)
{
    sl_error err;
    sl_setting settings[] = {
        {"scanlab.servers", "3"},
        {"hbase.table.sanity.checks", "false"},
        {"hbase.cells.scanned.per.heartbeat.check", "1"},
        {"hfile.block.cache.memory.size", pick(self, 2) ? "20000" : "200000"},
        {"scanlab.maintenance.automatic", self->directory && pick(self, 2) ? "true" : "false"},
        {"hbase.bucketcache.ioengine", "offheap"},
        {"hbase.bucketcache.size", "1"},
        {"hbase.bucketcache.bucket.sizes", "1024,5120"},
    };
    size_t count = SL_COUNT_OF(settings) - (pick(self, 2) ? 3 : 0);
    assert_ok(sl_server_open_with(&self->faulty.env, self->directory, &(sl_settings){settings, count, count},
                                  &self->table.server, &err));
    assert_ok(sl_clock_freeze(self->table.server, 1000, &err));
}

static uint64_t shortcuts_taken[SL_SHORTCUT_COUNT];

static void close_cluster(soak *self)
{
    for (int i = 0; i < SL_SHORTCUT_COUNT; i++)
        shortcuts_taken[i] += self->table.server->servers->host.stores.shortcuts_taken[i];
    sl_server_close(self->table.server);
    assert_int_equal(self->live_bytes, 0);
}

/* ---- Failures ---- */

/* In one call of eight, an allocation or a file operation among the first `calls` fails. */
static void endanger(soak *self, int calls)
{
    int chance = pick(self, 16), nth = 1 + pick(self, calls);
    faulty_env_arm(&self->faulty, chance == 0 ? nth : 0, chance == 1 ? nth : 0);
}

static int64_t failures, steps, rounds;

#define fail_here(format, ...)                                                                      \
    fail_msg("seed %" PRIu64 ", round %" PRId64 ", step %" PRId64 ": " format, seed, rounds, steps, \
             __VA_ARGS__)

/* Whether the call succeeded. It may fail only of its planted failure, or with `refusal`. */
static bool survived(soak *self, sl_status status, sl_status refusal)
{
    bool fired = self->faulty.fired;
    faulty_env_arm(&self->faulty, 0, 0);
    failures += fired;
    if (status != SL_OK && status != refusal && !(fired && (status == SL_IO || status == SL_NO_MEMORY)))
        fail_here("%s: %s", sl_status_name(status), self->err.message);
    return status == SL_OK;
}

#define attempt(self, calls, call, refusal) (endanger(self, calls), survived(self, call, refusal))

/* ---- Reads ---- */

/* The model lacks quirk "bottom-half-overrun", which halves that a fault has made are spared. */
static void spare_halves(const soak *self, const char *name)
{
    const sl_regions *regions = &sl_catalog_table(&self->table.server->catalog, name)->regions;
    for (size_t r = 0; r < regions->count; r++)
        for (size_t s = 0; s < regions->items[r]->stores.count; s++) {
            const sl_store_files *files = &regions->items[r]->stores.items[s]->files;
            for (size_t f = 0; f < files->count; f++)
                files->items[f]->info.unasked = files->items[f]->info.part != SL_WHOLE_FILE;
        }
}

/* A read that has failed must be right as far as it got. Frees `got`. */
static bool assert_as_modelled(const model *table, const model_read *read, sl_buffer *got, bool whole)
{
    sl_error why;
    if (!model_agrees(table, read, got, whole, &why))
        fail_here("%s", why.message);
    return whole;
}

static bool scan_table(soak *self, const char *name, const model *expected, model_read read)
{
    sl_scan *scan = model_scan(&self->table, &read);
    sl_buffer got = new_text();
    spare_halves(self, name);
    bool whole = survived(self, describe_scan(self->table.server, name, scan, &got, &self->err), SL_OK);
    sl_scan_free(scan);
    return assert_as_modelled(expected, &read, &got, whole);
}

static bool scan(soak *self)
{
    return scan_table(self, "t", &self->table, model_random_scan(&self->table));
}

static bool shaken_scan(soak *self)
{
    run_step(self->table.server, "{'op':'shake','seed':%d}", pick(self, 1000000));
    bool whole = scan(self);
    run_step(self->table.server, "{'op':'shake','stop':true}");
    return whole;
}

static bool get_row(soak *self, model_read read)
{
    sl_scan *scan = model_scan(&self->table, &read);
    sl_result *result;
    sl_buffer got = new_text();
    spare_halves(self, "t");
    bool whole = attempt(
        self, 12,
        sl_get(self->table.server, "t", model_row(&self->table, read.low), scan, &result, &self->err), SL_OK);
    describe_result(&got, result);
    sl_result_free(result);
    sl_scan_free(scan);
    return assert_as_modelled(&self->table, &read, &got, whole);
}

/* Twice, since the first may leave the row's blocks in the cache. */
static bool get(soak *self)
{
    model_read read = model_random_get(&self->table);
    get_row(self, read);
    return get_row(self, read);
}

/* ---- Writes and maintenance ---- */

static bool write_cell(soak *self)
{
    return self->table.write_count < MODEL_WRITES &&
           attempt(self, 4, model_write_one(&self->table, &self->err), SL_OK);
}

static bool flush(soak *self)
{
    return attempt(self, 100, sl_flush(self->table.server, "t", &self->err), SL_OK);
}

/* Leaves a file that overlaps the others. */
static bool write_rows(soak *self)
{
    int first = pick(self, self->table.row_count);
    model_write_rows(&self->table, pick(self, MODEL_FAMILIES), first,
                     first + 1 + pick(self, self->table.row_count - first), 1 + pick(self, 40));
    return flush(self);
}

static bool compact(soak *self)
{
    return attempt(self, 200,
                   (pick(self, 2) ? sl_compact : sl_major_compact)(self->table.server, "t", &self->err),
                   SL_OK);
}

static bool split(soak *self)
{
    sl_server *server = self->table.server;
    sl_bytes row = model_random_row(&self->table);
    return !sl_bytes_equal(sl_table_region(sl_catalog_table(&server->catalog, "t"), row)->start, row) &&
           attempt(self, 150, sl_split(server, "t", row, &self->err), SL_DO_NOT_RETRY);
}

static bool merge(soak *self)
{
    sl_bytes row = model_random_row(&self->table);
    return attempt(self, 150, sl_merge_regions(self->table.server, "t", row, &self->err), SL_MERGE_REGION);
}

static bool move(soak *self)
{
    sl_server *server = self->table.server;
    sl_bytes row = model_random_row(&self->table);
    return attempt(self, 50,
                   pick(self, 4) ? sl_move_region(server, "t", row, SL_ANY_SERVER, &self->err)
                                 : sl_balance(server, NULL, &self->err),
                   SL_OK);
}

static bool restart_server(soak *self)
{
    sl_error err;
    int number = pick(self, SERVERS);
    bool stopped =
        attempt(self, 50, sl_stop_server(self->table.server, number, pick(self, 2), &self->err), SL_OK);
    if (stopped)
        assert_ok(sl_start_server(self->table.server, number, NULL, &err));
    return stopped;
}

static bool restart_cluster(soak *self)
{
    if (!self->directory)
        return false;
    close_cluster(self);
    open_cluster(self);
    return scan_table(self, "t", &self->table, model_whole_table());
}

/* It keeps to one region, since HBase can take that one's read point to another: see model.h. */
static bool disturbed_scan(soak *self)
{
    static const sl_fault faults[] = {SL_FAULT_REPLY_LOST, SL_FAULT_LEASE_LAPSED, SL_FAULT_SERVER_BUSY,
                                      SL_FAULT_READ_ERROR, SL_FAULT_REGION_MOVED, SL_FAULT_REGION_SPLIT};
    static bool (*const disturbances[])(soak *) = {flush, compact, move, restart_server};
    sl_error err;
    sl_server *server = self->table.server;
    const sl_table *table = sl_catalog_table(&server->catalog, "t");
    model_read read = model_random_scan(&self->table);
    read.low = read.high = pick(self, self->table.row_count);
    read.include_low = read.include_high = true;
    while (read.high + 1 < self->table.row_count &&
           sl_table_region(table, model_row(&self->table, read.high + 1)) ==
               sl_table_region(table, model_row(&self->table, read.low)))
        read.high++;
    sl_scan *scan = model_scan(&self->table, &read);
    sl_scanner *scanner;
    sl_buffer got = new_text();
    spare_halves(self, "t");
    assert_ok(sl_scanner_open(server, "t", scan, &scanner, &err));
    assert_ok(sl_arm_fault(server, "t", faults[pick(self, SL_COUNT_OF(faults))], 1 + pick(self, 4), false, 0,
                           &err));
    sl_status status;
    bool may_have_lost_flush =
        false; /* a flush that has no memory for a scanner's new cursor fails the scan */
    for (const sl_result *result;
         (endanger(self, 30), status = sl_scanner_next(scanner, &result, &self->err)) == SL_OK;) {
        survived(self, status, SL_OK);
        describe_result(&got, result);
        int64_t before = failures;
        if (pick(self, self->table.row_count) == 0)
            disturbances[pick(self, SL_COUNT_OF(disturbances))](self);
        may_have_lost_flush |= failures > before;
    }
    survived(self, status, status == SL_NO_MEMORY && may_have_lost_flush ? status : SL_END);
    sl_scanner_close(scanner);
    sl_scan_free(scan);
    assert_ok(sl_clear_faults(server, "t", &err));
    return assert_as_modelled(&self->table, &read, &got, status == SL_END);
}

/* ---- Snapshots ---- */

static bool take_or_delete_snapshot(soak *self)
{
    int i = pick(self, SNAPSHOTS);
    sl_server *server = self->table.server;
    bool exists = self->snapshots[i].server;
    if (!attempt(self, 200,
                 exists ? sl_delete_snapshot(server, snapshot_names[i], &self->err)
                        : sl_take_snapshot(server, snapshot_names[i], "t", true, &self->err),
                 SL_OK))
        return false;
    if (exists)
        self->snapshots[i].server = NULL;
    else
        self->snapshots[i] = self->table;
    return true;
}

static void drop(const soak *self, const char *table)
{
    sl_error err;
    assert_ok(sl_disable_table(self->table.server, table, &err));
    assert_ok(sl_drop_table(self->table.server, table, &err));
}

static bool clone_snapshot(soak *self)
{
    int i = pick(self, SNAPSHOTS);
    if (!self->snapshots[i].server ||
        !attempt(self, 200, sl_clone_snapshot(self->table.server, snapshot_names[i], "clone", &self->err),
                 SL_OK))
        return false;
    scan_table(self, "clone", &self->snapshots[i], model_whole_table());
    drop(self, "clone");
    return true;
}

static bool restore_snapshot(soak *self)
{
    sl_error err;
    int i = pick(self, SNAPSHOTS);
    const model *then = &self->snapshots[i];
    if (!then->server)
        return false;
    assert_ok(sl_disable_table(self->table.server, "t", &err));
    bool restored =
        attempt(self, 200, sl_restore_snapshot(self->table.server, snapshot_names[i], &self->err), SL_OK);
    assert_ok(sl_enable_table(self->table.server, "t", &err));
    if (restored) {
        memcpy(self->table.last_in_row, then->last_in_row, sizeof then->last_in_row);
        memcpy(self->table.writes, then->writes, sizeof then->writes);
        self->table.write_count = then->write_count;
    }
    return restored;
}

/* ---- Rounds ---- */

#define ACTION(name, weight)   \
    {                          \
#name, name, weight, 0 \
    }

static struct action {
    const char *name;
    bool (*run)(soak *self); /* false if it was refused, or failed */
    int weight;              /* of 100 */
    int64_t done;
} actions[] = {
    ACTION(write_cell, 48),
    ACTION(write_rows, 2),
    ACTION(get, 10),
    ACTION(scan, 9),
    ACTION(shaken_scan, 4),
    ACTION(disturbed_scan, 5),
    ACTION(flush, 4),
    ACTION(compact, 3),
    ACTION(split, 3),
    ACTION(merge, 3),
    ACTION(move, 2),
    ACTION(restart_server, 2),
    ACTION(restart_cluster, 1),
    ACTION(take_or_delete_snapshot, 2),
    ACTION(clone_snapshot, 1),
    ACTION(restore_snapshot, 1),
};

/* Later there is seldom just one file and no memstore. */
static void load_and_read(soak *self)
{
    for (int family = 0; family < MODEL_FAMILIES; family++)
        model_write_rows(&self->table, family, 0, MODEL_MANY_ROWS, 500);
    flush(self);
    for (int i = 0; i < 200; i++)
        get(self);
}

static void run_round(soak *self, bool large)
{
    sl_error err;
    model_create(&self->table, large ? MODEL_MANY_ROWS : MODEL_FEW_ROWS, pick(self, 2));
    if (large)
        load_and_read(self);
    for (int i = 0; i < STEPS_PER_ROUND; i++, steps++) {
        struct action *chosen = actions;
        for (int left = pick(self, 100); left >= chosen->weight; chosen++)
            left -= chosen->weight;
        chosen->done += chosen->run(self);
    }
    scan_table(self, "t", &self->table, model_whole_table());
    drop(self, "t");
    for (int i = 0; i < SNAPSHOTS; self->snapshots[i++].server = NULL)
        if (self->snapshots[i].server)
            assert_ok(sl_delete_snapshot(self->table.server, snapshot_names[i], &err));
    sl_path data; /* no store file is left */
    assert_ok(sl_directory_path(&self->table.server->directory, &data, &err, SL_DATA_NAME));
    assert_true(rmdir(data.text) == 0 ? mkdir(data.text, 0777) == 0
                                      : !self->directory && access(data.text, F_OK) != 0);
}

/* Something that is measured after each round. It is level if, in the run's last quarter, it comes back down
 * to the most that it was in the first. The slack is for what fills up to a bound, such as the history of
 * scans. */
typedef struct gauge {
    const char *name;
    int64_t slack, early_most, late_least;
} gauge;

static void note(gauge *self, int64_t value, double progress)
{
    if ((progress < 0.25 || self->early_most == 0) && value > self->early_most)
        self->early_most = value;
    if (progress >= 0.75 && (self->late_least == 0 || value < self->late_least))
        self->late_least = value;
}

static int64_t manifest_size(const soak *self)
{
    sl_error err;
    sl_path path;
    struct stat about;
    assert_ok(sl_directory_path(&self->table.server->directory, &path, &err, SL_MANIFEST_NAME));
    assert_int_equal(stat(path.text, &about), 0);
    return about.st_size;
}

/* Which takes in what libraries allocate. A sanitizer keeps freed memory, and finds leaks itself. */
static int64_t peak_memory(void)
{
    struct rusage usage = {0};
#ifndef SANITIZED
    getrusage(RUSAGE_SELF, &usage);
#endif
    return usage.ru_maxrss;
}

static double processor_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static void the_answers_stay_right_and_memory_and_descriptors_level(void **state)
{
    (void)state;
    static soak both[2];
    scratch_dir dir = scratch_dir_make();
    soak *lasting = &both[0];
    both[1].directory = dir.path;
    for (int i = 0; i < 2; i++) {
        faulty_env_init(&both[i].faulty);
        both[i].unweighed = both[i].faulty.env.memory;
        both[i].faulty.env.memory = (sl_allocator){.resize = weigh, .context = &both[i]};
        both[i].table.random = 2 * seed + (uint64_t)i;
        open_cluster(&both[i]);
    }
    gauge gauges[] = {{.name = "bytes allocated", .slack = 64 * 1024},
                      {.name = "allocations", .slack = 100},
                      {.name = "descriptors"},
                      {.name = "bytes of the manifest", .slack = 1536 * 1024},
                      {.name = "peak memory", .slack = peak_memory() + 4096}};
    for (double progress = 0; progress < 1;) {
        run_round(&both[rounds % 2], rounds % LARGE_EVERY == 0);
        rounds++;
        progress = (double)rounds / QUICK_ROUNDS; /* fewer would not warm the gauges up */
        if (processor_seconds() < progress * seconds)
            progress = processor_seconds() / seconds;
        int64_t values[] = {lasting->live_bytes, lasting->faulty.live_allocations, open_descriptors(),
                            manifest_size(lasting), peak_memory()};
        for (size_t i = 0; i < SL_COUNT_OF(gauges); i++)
            note(&gauges[i], values[i], progress);
    }
    for (int i = 0; i < 2; i++)
        close_cluster(&both[i]);
    scratch_dir_remove(&dir);
    print_message("%" PRId64 " rounds, %" PRId64 " steps, %" PRId64
                  " planted failures, %.0f s of processor time\n",
                  rounds, steps, failures, processor_seconds());
    for (const struct action *each = actions; each < actions + SL_COUNT_OF(actions); each++) {
        print_message("  %-24s %12" PRId64 "\n", each->name, each->done);
        assert_true(each->done > 0);
    }
    for (int i = 0; i < SL_SHORTCUT_COUNT; i++) {
        print_message("  shortcut %-15d %12" PRIu64 "\n", i, shortcuts_taken[i]);
        bool is_common = i == SL_KEY_SAMPLES || i == SL_ROW_RUN || i == SL_MERGED_RUN;
        assert_true(shortcuts_taken[i] > 0 || !(is_common || rounds >= ROUNDS_FOR_EVERY_SHORTCUT));
    }
    for (const gauge *each = gauges; each < gauges + SL_COUNT_OF(gauges); each++) {
        print_message("  %-24s %12" PRId64 " at first, %" PRId64 " at last\n", each->name, each->early_most,
                      each->late_least);
        assert_true(each->late_least <= each->early_most + each->slack);
    }
}

int main(int argc, char **argv)
{
    if (argc == 3) {
        seed = strtoull(argv[1], NULL, 10);
        seconds = strtod(argv[2], NULL);
    }
    if (access("/dev/shm", W_OK) == 0)
        setenv("TMPDIR", "/dev/shm", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_answers_stay_right_and_memory_and_descriptors_level)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
