/* Whatever is done to a server while it is recorded must replay with the same answers. */
#include <stdio.h>

#include "src/doors/steps/recorder.h"
#include "src/engine/region/mutation.h"
#include "tests/support/inside.h"
#include "tests/support/sandbox.h"

typedef struct taping {
    sl_env env;
    int64_t now;
    sl_server *server;
    FILE *file;
    sl_path path;
} taping;

static int64_t read_wall_clock(void *context)
{
    return ((const taping *)context)->now;
}

static void step(taping *self, const char *text)
{
    sl_error err;
    assert_ok(sl_step(self->server, text, NULL, &err));
}

static void begin(taping *self, const sandbox *box)
{
    sl_error err;
    *self = (taping){.env = sl_system_env(), .now = 1800000000000, .path = sandbox_path(box, "r.jsonl")};
    self->env.context = self;
    self->env.wall_clock_ms = read_wall_clock;
    sl_setting lease = {"hbase.client.scanner.timeout.period", "1000"};
    assert_ok(sl_server_open_with(&self->env, NULL, &(sl_settings){&lease, 1, 1}, &self->server, &err));
    self->file = fopen(self->path.text, "w");
    assert_ok(sl_recording_start(self->server, self->file, self->path.text, &err));
    step(self, "{\"op\":\"create\",\"table\":\"t\",\"splits\":[\"r00000050\"],"
               "\"families\":[{\"NAME\":\"f\",\"VERSIONS\":9,\"BLOCKSIZE\":1024},{\"NAME\":\"g\"}]}");
    step(
        self,
        "{\"op\":\"load\",\"table\":\"t\",\"prefix\":\"r\",\"rows\":100,\"columns\":[\"f:a\",\"f:b\",\"g:\"],"
        "\"value_bytes\":40}");
    step(self, "{\"op\":\"flush\",\"table\":\"t\"}");
}

static void assert_replays(taping *self, sandbox *box)
{
    sl_error err;
    assert_ok(sl_recording_end(self->server, &err));
    fclose(self->file);
    sl_server_close(self->server);
    if (sandbox_run(box, "scanlab replay --check r.jsonl") != 0)
        fail_msg("%s%s", text_of(box->out), text_of(box->err));
}

static sl_bytes random_row(uint64_t *seed, char *room)
{
    return (sl_bytes){(const uint8_t *)room, (size_t)sprintf(room, "r%08d", 47 + (int)random_below(seed, 6))};
}

static sl_bytes random_qualifier(uint64_t *seed)
{
    const sl_bytes all[] = {LITERAL("a"), LITERAL("b"), LITERAL(""), LITERAL("\0\xFF:\\x41")};
    return all[random_below(seed, SL_COUNT_OF(all))];
}

/* What only a remote client can send. */
static void make_unusual(uint64_t *seed, sl_mutation *mutation)
{
    sl_cell *cell = mutation->cells.items;
    if (random_below(seed, 4) == 0)
        mutation->cells.count = 0;
    else if (sl_mutation_is_delta(mutation))
        cell->timestamp = 3;
    else
        cell->type = SL_DELETE_COLUMN;
}

static sl_mutation *random_mutation(uint64_t *seed, sl_bytes row)
{
    static const sl_cell_type markers[] = {SL_DELETE, SL_DELETE_COLUMN, SL_DELETE_FAMILY,
                                           SL_DELETE_FAMILY_VERSION};
    sl_mutation *mutation = sl_mutation_new(row);
    const char *family = random_below(seed, 20) == 0 ? "no:such" : random_below(seed, 3) ? "f" : "g";
    int64_t time = random_below(seed, 3) ? SL_LATEST : (int64_t)random_below(seed, 5);
    uint64_t kind = random_below(seed, 8);
    if (kind == 0)
        sl_mutation_delete_row(mutation, time);
    else if (kind == 1)
        sl_mutation_delete(mutation, markers[random_below(seed, 4)], family, random_qualifier(seed), time);
    else if (kind == 2)
        sl_mutation_increment(mutation, family, sl_text("n"), -3);
    else if (kind == 3)
        sl_mutation_append(mutation, family, random_qualifier(seed), LITERAL("\\\0"));
    else
        sl_mutation_put(mutation, family, random_qualifier(seed), time, random_qualifier(seed));
    if (kind > 1 && random_below(seed, 3) == 0)
        sl_mutation_set_ttl(mutation, 50);
    if (sl_mutation_is_delta(mutation) && random_below(seed, 3) == 0)
        sl_mutation_set_time_range(mutation, 0, 4);
    mutation->as_sent = random_below(seed, 3) == 0;
    if (mutation->as_sent && kind > 1)
        make_unusual(seed, mutation);
    return mutation;
}

static void random_write(taping *self, uint64_t *seed)
{
    char room[16];
    sl_bytes row = random_row(seed, room);
    sl_mutation *mutations[] = {random_mutation(seed, row), random_mutation(seed, row),
                                random_mutation(seed, row)};
    uint64_t way = random_below(seed, 4), count = 1 + random_below(seed, 3);
    sl_condition *condition =
        way == 0   ? sl_condition_on_column("f", random_qualifier(seed), (sl_comparison)random_below(seed, 6),
                                            random_qualifier(seed))
        : way == 1 ? sl_condition_on_filter(sl_text("ValueFilter(=, 'binary:a')"))
                   : NULL;
    if (random_below(seed, 4) == 0)
        sl_condition_set_time_range(condition, 1, 4);
    if (way == 2)
        sl_mutate_batch(self->server, "t", mutations, count, NULL, NULL);
    else
        condition ? sl_check_and_mutate(self->server, "t", condition, mutations, count, NULL, NULL, NULL)
                  : sl_mutate_row(self->server, "t", mutations, count, NULL, NULL);
    sl_condition_free(condition);
    for (size_t i = 0; i < SL_COUNT_OF(mutations); i++)
        sl_mutation_free(mutations[i]);
}

static sl_scan *random_scan(uint64_t *seed)
{
#define SOMETIMES(setter, ...)      \
    if (random_below(seed, 4) == 0) \
    sl_scan_##setter(scan, __VA_ARGS__)
    char room[16];
    sl_scan *scan = sl_scan_new();
    SOMETIMES(set_start, random_row(seed, room), random_below(seed, 2));
    SOMETIMES(set_stop, random_row(seed, room), random_below(seed, 2));
    SOMETIMES(set_reversed, true);
    SOMETIMES(add_family, "g");
    SOMETIMES(add_column, "f", random_qualifier(seed));
    SOMETIMES(set_versions, 3);
    SOMETIMES(set_raw, true);
    SOMETIMES(set_time_range, 2, SL_LATEST);
    SOMETIMES(set_family_time_range, "f", 0, 3);
    SOMETIMES(set_filter, LITERAL("QualifierFilter(!=, 'binary:\0\xFF:\\x41')"));
    SOMETIMES(set_filter_tree, "[\"KeyOnlyFilter\"]");
    SOMETIMES(set_caching, 2);
    SOMETIMES(set_batch, 2);
    SOMETIMES(set_limit, 3);
    SOMETIMES(set_max_result_size, 300);
    SOMETIMES(set_allow_partial, true);
    SOMETIMES(set_family_limit, 1);
    SOMETIMES(set_family_offset, 1);
    SOMETIMES(set_cache_blocks, false);
    SOMETIMES(set_read_type, SL_READ_STREAM);
    SOMETIMES(set_load_families_on_demand, false);
    SOMETIMES(set_need_cursor, true);
    SOMETIMES(set_id, sl_text("mine"));
    return scan;
}

static void scan_by_calls(taping *self, uint64_t *seed, const sl_scan *scan)
{
    sl_server *server = self->server;
    sl_scan_request request = {.region_start = sl_text(random_below(seed, 2) ? "" : "r00000050"),
                               .client = "ada@host",
                               .scan = scan,
                               .call_number = -1,
                               .results = 4,
                               .rows = (int32_t)random_below(seed, 9),
                               .handles_partials = random_below(seed, 2),
                               .handles_heartbeats = random_below(seed, 2)};
    sl_scan_reply reply;
    sl_scan_reply_init(&reply, sl_server_memory(server));
    while (request.call_number < 3 && scan_call(server, "t", &request, &reply, NULL) == SL_OK) {
        request.scanner_id = reply.scanner_id;
        request.renew = random_below(seed, 5) == 0;
        request.close = ++request.call_number == 2;
        self->now += random_below(seed, 8) == 0 ? 2000 : 0;
    }
    sl_scan_reply_destroy(&reply);
}

static void random_read(taping *self, uint64_t *seed)
{
    char room[16];
    sl_scan *scan = random_scan(seed);
    sl_result *result = NULL;
    sl_scanner *scanner;
    const sl_result *next;
    uint64_t way = random_below(seed, 4);
    if (way == 0)
        sl_get(self->server, "t", random_row(seed, room), scan, &result, NULL);
    if (way == 1)
        sl_exists(self->server, "t", random_row(seed, room), scan, &(bool){0}, NULL);
    if (way == 2)
        scan_by_calls(self, seed, scan);
    if (way == 3 && sl_scanner_open(self->server, "t", scan, &scanner, NULL) == SL_OK) {
        for (int i = 0; i < 5 && sl_scanner_next(scanner, &next, NULL) == SL_OK; i++)
            continue;
        sl_scanner_close(scanner);
    }
    sl_result_free(result);
    sl_scan_free(scan);
}

static void random_calls_replay_with_their_timestamps_leases_and_counters(void **state)
{
    for (uint64_t round = 1; round <= 4; round++) {
        taping self;
        uint64_t seed = round;
        begin(&self, *state);
        for (int i = 0; i < 400; i++) {
            self.now += (int64_t)random_below(&seed, 3);
            (random_below(&seed, 2) ? random_write : random_read)(&self, &seed);
            if (random_below(&seed, 50) == 0)
                step(&self, "{\"op\":\"fault\",\"table\":\"t\",\"kind\":\"region_moved\",\"call\":2}");
        }
        step(&self, "{\"op\":\"scans\"}");
        assert_replays(&self, *state);
    }
}

static void administration_replays(void **state)
{
    taping self;
    sl_error err;
    begin(&self, *state);
    sl_schema *schema;
    assert_ok(sl_describe_table(self.server, "t", &schema, &err));
    sl_schema_remove_family(schema, "g");
    sl_schema_set(schema, "f", "VERSIONS", NULL);
    sl_schema *other = sl_schema_new("n:u");
    sl_schema_add_family(other, "f");
    sl_schema_add_split(other, LITERAL("\xFF"));
    sl_setting property = {"owner", "ada"};
    sl_request requests[] = {
        {SL_CREATE_NAMESPACE, .space.name = "n"},
        {SL_ALTER_NAMESPACE, .space = {"n", {&property, 1, 1}}},
        {SL_CREATE_TABLE, "n:u", .schema = other},
        {SL_ALTER_TABLE, "t", .schema = schema},
        {SL_SET_SWITCH, .master_switch = {SL_SWITCH_SPLITS, .on = false}},
        {SL_SPLIT, .table = "t"},
        {SL_SET_SWITCH, .master_switch = {SL_SWITCH_SPLITS, .on = true}},
        {SL_SPLIT, "t", .regions.only_one = true},
        {SL_COMPACT, .table = "t"},
        {SL_MERGE, "t", .merge.count = 2},
        {SL_COMPACT, .table = "t"},
        {.kind = SL_RUN_JANITOR},
        {SL_SPLIT_AT, "t", .regions.row = sl_text("r00000077")},
        {SL_MAJOR_COMPACT, "t",
         .regions = {true, sl_text("r00000080"), .families = {(sl_bytes[]){sl_text("f")}, 1}}},
        {SL_CLEAR_BLOCK_CACHE, .table = "t"},
        {SL_DISABLE_TABLE, .table = "n:u"},
        {SL_TRUNCATE_TABLE, "n:u", .keep_splits = true},
        {SL_DROP_NAMESPACE, .space.name = "n"},
    };
    for (size_t i = 0; i < SL_COUNT_OF(requests); i++) {
        bool refused = i == 5 || requests[i].kind == SL_DROP_NAMESPACE;
        assert_true((sl_execute(self.server, &requests[i], &err) != SL_OK) == refused);
        step(&self, "{\"op\":\"files\",\"table\":\"t\"}");
    }
    step(&self, "{\"op\":\"describe\",\"table\":\"t\"}");
    step(&self, "{\"op\":\"regions\",\"table\":\"n:u\"}");
    step(&self, "{\"op\":\"describe_namespace\",\"namespace\":\"n\"}");
    sl_schema_free(schema);
    sl_schema_free(other);
    assert_replays(&self, *state);
}

static void a_replay_notices_other_cells_and_other_counters(void **state)
{
    sandbox *box = *state;
    taping self;
    begin(&self, box);
    sl_scan *scan = sl_scan_new();
    sl_result *result;
    assert_status(sl_get(self.server, "t", sl_text("r00000007"), scan, &result, NULL), SL_OK);
    sl_result_free(result);
    sl_scan_free(scan);
    assert_replays(&self, box);
    assert_int_equal(
        sandbox_run(box, "sed 's/\"value_bytes\":40/\"value_bytes\":41/' r.jsonl | scanlab replay --check -"),
        1);
    assert_contains(text_of(box->out), "results differs");
    assert_contains(text_of(box->out), "counters differs");
}

static void an_appends_own_timestamp_holds_only_for_a_new_column(void **state)
{
    sandbox *box = *state;
    sandbox_write(
        box, "s",
        sl_text("{\"op\":\"create\",\"table\":\"t\",\"families\":[{\"NAME\":\"f\"}]}\n"
                "{\"op\":\"append\",\"table\":\"t\",\"row\":\"r\",\"sent\":[[\"f:q\",7,\"a\"]]}\n"
                "{\"op\":\"append\",\"table\":\"t\",\"row\":\"r\",\"sent\":[[\"f:q\",9,\"b\"]]}\n"
                "{\"op\":\"increment\",\"table\":\"t\",\"row\":\"r\",\"sent\":[[\"f:n\",9,\"1\"]]}\n"));
    assert_int_equal(sandbox_run(box, "scanlab replay s"), 1);
    assert_contains(text_of(box->out), "[\"f:q\",7,\"a\"]");
    assert_contains(text_of(box->out), "[\"f:q\",1700000000000,\"ab\"]");
    assert_contains(text_of(box->err), "no client could send");
}

static void a_get_that_failed_once_is_not_retried_in_the_replay(void **state)
{
    taping self;
    begin(&self, *state);
    sl_scan *scan = sl_scan_new();
    sl_scan_set_filter_tree(scan, "[\"QualifierFilter\",\">\",\"long:5\"]");
    sl_result *result;
    assert_status(sl_get(self.server, "t", sl_text("r00000001"), scan, &result, NULL), SL_IO);
    sl_scan_free(scan);
    assert_replays(&self, *state);
}

static void a_scan_that_outlives_its_region_replays(void **state)
{
    sl_error err;
    taping self;
    begin(&self, *state);
    sl_scan *scan = sl_scan_new();
    sl_scan_set_caching(scan, 2);
    sl_scanner *scanner;
    const sl_result *result;
    assert_ok(sl_scanner_open(self.server, "t", scan, &scanner, &err));
    assert_ok(sl_scanner_next(scanner, &result, &err));
    step(&self, "{\"op\":\"split\",\"table\":\"t\",\"row\":\"r00000020\"}");
    int rows = 1;
    while (sl_scanner_next(scanner, &result, &err) == SL_OK)
        rows++;
    assert_int_equal(rows, 100);
    sl_scanner_close(scanner);
    sl_scan_free(scan);
    assert_replays(&self, *state);
}

static void steps_that_read_meta_replay_without_the_port(void **state)
{
    sl_error err;
    taping self;
    begin(&self, *state);
    assert_ok(sl_listen(self.server, SL_DOOR_RPC, NULL, 0, NULL, &err));
    step(&self, "{\"op\":\"scan\",\"table\":\"hbase:meta\"}");
    step(&self, "{\"op\":\"open\",\"table\":\"hbase:meta\",\"scanner\":\"s\"}");
    step(&self, "{\"op\":\"next\",\"scanner\":\"s\",\"n\":9}");
    assert_status(
        sl_step(self.server, "{\"op\":\"scan\",\"table\":\"hbase:meta\",\"explain\":true}", NULL, &err),
        SL_UNSUPPORTED);
    assert_replays(&self, *state);
}

static void a_new_start_keeps_the_servers_own_settings(void **state)
{
    sandbox *box = *state;
    taping self;
    begin(&self, box);
    step(&self, "{\"op\":\"start\",\"config\":{\"hbase.rpc.timeout\":5}}");
    assert_replays(&self, box);
    assert_int_equal(sandbox_run(box, "grep -c 'start.*timeout.period\":\"1000\"' r.jsonl"), 0);
    assert_string_equal(text_of(box->out), "2\n");
}

static void a_c_test_is_recorded_and_shaken_without_its_secrets(void **state)
{
    sandbox *box = *state;
    sl_error err;
    sl_server *server;
    sl_scanner *scanner;
    const sl_result *result;
    const char *settings[] = {"fs.s3a.secret.key=hunter2", "hbase.rootdir=s3a://me:hunter2@bucket", "ms=900",
                              "hbase.rpc.timeout=${ms}", NULL};
    sl_path path = sandbox_path(box, "r.jsonl");
    assert_ok(sl_server_open(settings, &server, &err));
    assert_status(sl_save_recording(server, path.text, false, &err), SL_ILLEGAL_STATE);
    assert_contains(err.message, "no recording");
    assert_ok(sl_start_recording(server, &err));
    assert_status(sl_start_recording(server, &err), SL_ILLEGAL_STATE);
    assert_contains(err.message, "already");
    assert_ok(sl_start_shaking(server, 1, &err));
    assert_ok(
        sl_step(server, "{\"op\":\"create\",\"table\":\"t\",\"families\":[{\"NAME\":\"f\"}]}", NULL, &err));
    assert_ok(sl_clock_freeze(server, 5, &err));
    for (int i = 0; i < 40; i++)
        assert_ok(sl_put(server, "t", sl_say("r%d", i / 4).text, sl_say("f:%d", i).text, "v", &err));
    assert_ok(sl_clock_advance(server, 2, &err));
    assert_ok(sl_arm_fault(server, "t", SL_FAULT_SERVER_BUSY, 1, false, 0, &err));
    sl_scan *scan = sl_scan_new();
    sl_scan_set_allow_partial(scan, true);
    assert_ok(sl_scanner_open(server, "t", scan, &scanner, &err));
    while (sl_scanner_next(scanner, &result, &err) == SL_OK)
        continue;
    sl_scanner_close(scanner);
    sl_scan_free(scan);
    assert_ok(sl_stop_shaking(server, &err));
    assert_ok(sl_save_recording(server, path.text, false, &err));
    assert_int_equal(sandbox_run(box, "scanlab replay --check r.jsonl && ! grep hunter2 r.jsonl && "
                                      "grep -q 'timeout\":\"900' r.jsonl"),
                     0);
    assert_ok(sl_save_recording(server, path.text, true, &err));
    assert_int_equal(sandbox_run(box, "scanlab replay --check r.jsonl"), 1);
    assert_contains(text_of(box->out), "events differs");
    assert_status(sl_save_recording(server, "/dev/full", true, &err), SL_IO);
    assert_contains(err.message, "cannot write");
    sl_server_close(server);
}

static void a_recording_in_memory_is_bounded_and_leaves_the_clock_running(void **state)
{
    sl_error err;
    sl_server *server;
    taping self = {.env = sl_system_env(), .now = 1800000000000};
    self.env.context = &self;
    self.env.wall_clock_ms = read_wall_clock;
    sl_path path = sandbox_path(*state, "r.jsonl");
    assert_ok(sl_server_open_with(&self.env, NULL, NULL, &server, &err));
    assert_ok(sl_start_recording(server, &err));
    assert_ok(
        sl_step(server, "{\"op\":\"create\",\"table\":\"t\",\"families\":[{\"NAME\":\"f\"}]}", NULL, &err));
    assert_ok(sl_step(server,
                      "{\"op\":\"load\",\"table\":\"t\",\"prefix\":\"r\",\"rows\":9,\"columns\":[\"f:a\"],"
                      "\"value_bytes\":20000}",
                      NULL, &err));
    for (int i = 0; i < 70; i++)
        assert_ok(sl_step(server, "{\"op\":\"scan\",\"table\":\"t\"}", NULL, &err));
    self.now += 7;
    assert_int_equal(sl_clock_now(server), self.now);
    assert_ok(sl_save_recording(server, path.text, false, &err));
    assert_int_equal(sandbox_run(*state, "grep -c results r.jsonl && scanlab replay --check r.jsonl"), 0);
    assert_string_equal(text_of(((sandbox *)*state)->out), "2\n6 of 6 answers are as expected\n");
    static char value[1 << 20];
    memset(value, 'v', sizeof value - 1);
    for (int i = 0; i < 17; i++)
        assert_ok(sl_put(server, "t", "r", "f:a", value, &err));
    assert_status(sl_save_recording(server, path.text, false, &err), SL_UNSUPPORTED);
    assert_contains(err.message, "16 MiB");
    sl_server_close(server);
}

static void serve_prints_its_addresses_records_and_stops_on_sigterm(void **state)
{
    sandbox *box = *state;
    assert_int_equal(
        sandbox_run(box, "mkfifo ready; scanlab serve --port 0 --control-port 0 --record r.jsonl >ready & "
                         "head -1 ready | sed 's/:[1-9][0-9]*\"/:N\"/g'; kill $!; wait $! && scanlab replay "
                         "--check r.jsonl"),
        0);
    assert_contains(text_of(box->out), "{\"rpc\":\"127.0.0.1:N\",\"control\":\"127.0.0.1:N\"}\n");
    assert_contains(text_of(box->out), "3 of 3 answers");
}

static void serve_names_what_is_wrong(void **state)
{
    static const struct {
        const char *arguments, *part;
        int status;
    } cases[] = {
        {"--port x", "not \"x\"", 2},
        {"--zk-port 70000", "70000", 2},
        {"extra", "extra", 2},
        {"--port 0 --bind nowhere --record kept", "numeric", 1},
        {"--port 0 --record no/such/file", "cannot create no/such/file", 1},
        {"--port 0 --record notes", "would be overwritten", 1},
        {"--port 0 --record /dev/full", "No space left", 1},
        {"--port 0 -Dhbase.ipc.max.request.size=0", "must be positive", 1},
    };
    sandbox *box = *state;
    sandbox_write(box, "notes", sl_text("mine"));
    sandbox_write(box, "kept", sl_text("{earlier}"));
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        assert_int_equal(sandbox_run(box, "scanlab serve %s", cases[i].arguments), cases[i].status);
        assert_contains(text_of(box->err), cases[i].part);
    }
    sandbox_read(box, "kept", &box->out);
    assert_string_equal(text_of(box->out), "{earlier}");
}

static void moves_stops_and_automatic_maintenance_replay(void **state)
{
    sl_error err;
    taping self;
    begin(&self, *state);
    step(&self, "{\"op\":\"start\",\"config\":{\"scanlab.maintenance.automatic\":true,"
                "\"hbase.hregion.memstore.flush.size\":4000}}");
    step(&self, "{\"op\":\"create\",\"table\":\"t\",\"families\":[{\"NAME\":\"f\",\"BLOCKSIZE\":1024}]}");
    for (int i = 0; i < 400; i++)
        assert_ok(sl_put(self.server, "t", sl_say("r%03d", i).text, "f:q", "a value", &err));
    sl_scan *scan = sl_scan_new();
    sl_scan_set_caching(scan, 10);
    sl_scanner *scanner;
    assert_ok(sl_scanner_open(self.server, "t", scan, &scanner, &err));
    uint64_t seed = 1;
    int rows = 0;
    const sl_result *result;
    for (int turn = 0; rows < 400; turn++) {
        assert_true(turn < 4000);
        rows += sl_scanner_next(scanner, &result, NULL) == SL_OK; /* it fails while no server runs */
        int number = turn < 50 ? 0 : (int)random_below(&seed, 3);
        uint64_t kind = random_below(&seed, 24);
        if (kind < 2)
            sl_stop_server(self.server, number, kind, NULL);
        else if (kind < 6)
            sl_start_server(self.server, sl_server_port(self.server, number) < 0 ? SL_ANY_SERVER : number,
                            NULL, NULL);
        else if (kind == 6)
            sl_move_region(self.server, "t", sl_text(sl_say("r%03d", rows).text), SL_ANY_SERVER, NULL);
        else if (kind == 7)
            sl_balance(self.server, NULL, NULL);
    }
    sl_scanner_close(scanner);
    sl_scan_free(scan);
    assert_replays(&self, *state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(moves_stops_and_automatic_maintenance_replay),
        sandbox_test(random_calls_replay_with_their_timestamps_leases_and_counters),
        sandbox_test(administration_replays),
        sandbox_test(a_replay_notices_other_cells_and_other_counters),
        sandbox_test(an_appends_own_timestamp_holds_only_for_a_new_column),
        sandbox_test(a_get_that_failed_once_is_not_retried_in_the_replay),
        sandbox_test(a_scan_that_outlives_its_region_replays),
        sandbox_test(steps_that_read_meta_replay_without_the_port),
        sandbox_test(a_new_start_keeps_the_servers_own_settings),
        sandbox_test(a_c_test_is_recorded_and_shaken_without_its_secrets),
        sandbox_test(a_recording_in_memory_is_bounded_and_leaves_the_clock_running),
        sandbox_test(serve_prints_its_addresses_records_and_stops_on_sigterm),
        sandbox_test(serve_names_what_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
