/* The C API and the doors, used by several threads at once. `make tsan` runs this under ThreadSanitizer. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "src/engine/filter/registry.h"
#include "src/tools/http/door.h"
#include "tests/hardening/host.h"

enum {
    ROUNDS = 25,
    TWINS = 2, /* threads that do each job */
    MOST_JOBS = 12,
};

typedef struct world {
    sl_server *server;
    int ports[DOORS], http_port;
    test_host host;
    visit visits[VISITS];
    atomic_int doors_opened;
} world;

/* cmocka's assertions belong to the main thread, so a job says whether all went well. */
typedef bool job(world *shared, int round);

typedef struct worker {
    pthread_t thread;
    world *shared;
    job *work;
    int failures;
} worker;

static void *repeat_job(void *context)
{
    worker *self = context;
    for (int round = 0; round < ROUNDS; round++)
        self->failures += !self->work(self->shared, round);
    return NULL;
}

static void run_together(world *shared, job *const *jobs, size_t count)
{
    worker workers[MOST_JOBS * TWINS];
    for (size_t i = 0; i < count * TWINS; i++) {
        workers[i] = (worker){.shared = shared, .work = jobs[i / TWINS]};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, repeat_job, &workers[i]), 0);
    }
    for (size_t i = 0; i < count * TWINS; i++)
        pthread_join(workers[i].thread, NULL);
    for (size_t i = 0; i < count * TWINS; i++)
        if (workers[i].failures > 0)
            fail_msg("job %zu failed %d times", i / TWINS, workers[i].failures);
}

static bool increment(world *shared, int round)
{
    (void)round;
    sl_mutation *one = sl_mutation_new(sl_text("count"));
    sl_mutation_increment(one, "f", sl_text("n"), 1);
    sl_status status = sl_mutate(shared->server, "t", one, NULL, NULL);
    sl_mutation_free(one);
    return status == SL_OK;
}

/* A reversed scan can lose a row when a write is flushed under it, so it need only end well: quirk
 * "reversed-flush-loses-row". */
static bool scan_kept_rows(world *shared, int round)
{
    bool reversed = round % 2 == 1;
    sl_scan *scan = sl_scan_new();
    sl_scan_set_filter(scan, sl_text("RowFilter(=, 'regexstring:^k')"));
    sl_scan_set_reversed(scan, reversed);
    sl_scan_set_explain(scan, true);
    sl_scan_set_caching(scan, 1);
    sl_scanner *scanner;
    int rows = 0;
    char *json = NULL;
    sl_status status = sl_scanner_open(shared->server, "t", scan, &scanner, NULL);
    if (status == SL_OK) {
        for (const sl_result *result; (status = sl_scanner_next(scanner, &result, NULL)) == SL_OK;)
            rows += sl_result_row(result).data[0] == 'k';
        sl_scanner_explain(scanner, &json, NULL, NULL);
    }
    bool right = status == SL_END && (rows == 4 || reversed) && json &&
                 sl_scanner_counter(scanner, SL_RESULTS) == rows;
    free(json);
    sl_scanner_close(scanner);
    sl_scan_free(scan);
    return right && kept_row_is_intact(shared->server);
}

static bool maintain(world *shared, int round)
{
    sl_server *server = shared->server;
    sl_check_no_warnings(server, NULL);
    return (round % 3 ? sl_flush(server, "t", NULL) : sl_major_compact(server, "t", NULL)) == SL_OK &&
           sl_clear_block_cache(server, "t", NULL, NULL) == SL_OK &&
           sl_clock_advance(server, 1, NULL) == SL_OK && sl_clock_now(server) > 1000 &&
           sl_table_counter(server, "t", SL_GETS, SL_HITS) >= 0 &&
           sl_reset_counters(server, NULL, NULL) == SL_OK;
}

/* Twins get in each other's way here, so any step may be refused; none may be lost. */
static bool change_the_catalog(world *shared, int round)
{
    static const char *const steps[] = {
        "{\"op\":\"create\",\"table\":\"u\",\"families\":[{\"NAME\":\"f\"}]}",
        "{\"op\":\"put\",\"table\":\"u\",\"row\":\"r\",\"cells\":[[\"f:q\",1,\"v\"]]}",
        "{\"op\":\"open\",\"table\":\"u\",\"scanner\":\"s\",\"caching\":1,\"filter\":[\"PageFilter\",5]}",
        "{\"op\":\"next\",\"scanner\":\"s\",\"n\":1}",
        "{\"op\":\"split\",\"table\":\"u\",\"row\":\"r00000004\"}",
        "{\"op\":\"scans\"}",
        "{\"op\":\"disable\",\"table\":\"u\"}",
        "{\"op\":\"drop\",\"table\":\"u\"}",
    };
    char *answer;
    sl_step(shared->server, steps[(size_t)round % SL_COUNT_OF(steps)], &answer, NULL);
    bool answered = answer != NULL;
    free(answer);
    return answered;
}

/* As in change_the_catalog(), any of these calls may be refused. */
static bool administer(world *shared, int round)
{
    sl_server *server = shared->server;
    sl_schema *schema = sl_schema_new("n:v"), *described;
    sl_schema_add_family(schema, "f");
    sl_schema_add_family(schema, "details");
    sl_create_namespace(server, "n", NULL);
    sl_create_table(server, schema, NULL);
    sl_schema_free(schema);
    sl_put(server, "n:v", "r", "f:q", "v", NULL);
    if (sl_describe_table(server, "n:v", &described, NULL) == SL_OK)
        sl_alter_table(server, described, NULL);
    sl_schema_free(described);
    sl_bulk_load(server, "n:v", (const char *[]){FIXTURES "/hfiles/v2-plain.hfile"}, 1, NULL);
    sl_split(server, "n:v", sl_text("m"), NULL);
    sl_compact(server, "n:v", NULL);
    sl_disable_table(server, "n:v", NULL);
    if (round % 3 == 0)
        sl_enable_table(server, "n:v", NULL);
    else if (round % 3 == 1)
        sl_truncate_table(server, "n:v", true, NULL);
    else
        sl_drop_table(server, "n:v", NULL);
    sl_drop_namespace(server, "n", NULL);
    sl_register_filter(server, "OwnFilter", &sl_row_set_filter, NULL, NULL);
    return kept_row_is_intact(server);
}

static bool disturb(world *shared, int round)
{
    sl_server *server = shared->server;
    return sl_arm_fault(server, "t", SL_FAULT_SLOW_SCAN, 1, false, 1, NULL) == SL_OK &&
           sl_expire_scanners(server, NULL) == SL_OK && sl_clear_faults(server, "t", NULL) == SL_OK &&
           (round % 2 ? sl_clock_run(server, NULL) : sl_clock_freeze(server, sl_clock_now(server), NULL)) ==
               SL_OK &&
           sl_server_counter(server, SL_GETS, SL_HITS) >= 0;
}

static bool increment_in_three_ways(world *shared, int round)
{
    (void)round;
    sl_server *server = shared->server;
    sl_mutation *one = sl_mutation_new(sl_text("count"));
    sl_mutation_increment(one, "f", sl_text("n"), 1);
    sl_condition *always = sl_condition_on_column("f", sl_text("absent"), SL_EQUAL, sl_text(""));
    bool right = sl_mutate_row(server, "t", &one, 1, NULL, NULL) == SL_OK &&
                 sl_mutate_batch(server, "t", &one, 1, NULL, NULL) == SL_OK &&
                 sl_check_and_mutate(server, "t", always, &one, 1, NULL, NULL, NULL) == SL_OK;
    sl_condition_free(always);
    sl_mutation_free(one);
    return right;
}

static bool leave_a_scan_early(world *shared, int round)
{
    (void)round;
    sl_scan *scan = sl_scan_new();
    sl_scan_set_caching(scan, 1);
    sl_scanner *scanner = NULL;
    const sl_result *first;
    bool found = false;
    bool right = sl_scanner_open(shared->server, "t", scan, &scanner, NULL) == SL_OK &&
                 sl_scanner_next(scanner, &first, NULL) == SL_OK &&
                 sl_exists(shared->server, "t", sl_result_row(first), scan, &found, NULL) == SL_OK;
    sl_scanner_finish(scanner);
    sl_scanner_close(scanner);
    sl_scan_free(scan);
    return right && found;
}

static bool pay_visit(world *shared, const visit *planned)
{
    sl_buffer reply = exchange(shared->ports[planned->door], sl_buffer_bytes(&planned->requests));
    bool right = holds(&reply, planned->last_words);
    sl_buffer_free(&reply);
    return right;
}

static bool visit_every_door(world *shared, int round)
{
    (void)round;
    bool right = true;
    for (int i = 0; i < VISITS; i++)
        right &= pay_visit(shared, &shared->visits[i]);
    return right;
}

static bool visit_the_rpc_door(world *shared, int round)
{
    (void)round;
    return pay_visit(shared, &shared->visits[0]);
}

static bool open_a_door(world *shared, int round)
{
    sl_status status = sl_listen(shared->server, (sl_door)(round % DOORS), NULL, 0, NULL, NULL);
    shared->doors_opened += status == SL_OK;
    return status == SL_OK || status == SL_ILLEGAL_STATE;
}

static bool use_a_server_of_its_own(world *shared, int round)
{
    (void)shared;
    (void)round;
    sl_server *server;
    int ports[DOORS];
    sl_schema *schema = sl_schema_new("t");
    sl_schema_add_family(schema, "f");
    bool right = sl_server_open(NULL, &server, NULL) == SL_OK &&
                 open_every_door(server, ports, NULL) == SL_OK &&
                 sl_create_table(server, schema, NULL) == SL_OK &&
                 sl_put(server, "t", "r", "f:q", "v", NULL) == SL_OK && sl_flush(server, "t", NULL) == SL_OK;
    sl_schema_free(schema);
    sl_server_close(server);
    return right;
}

static int make_world(void **state)
{
    sl_error err;
    world *shared = *state = calloc(1, sizeof *shared);
    plan_visits(shared->visits);
    assert_ok(sl_server_open(NULL, &shared->server, &err));
    furnish(shared->server);
    return 0;
}

static int end_world(void **state)
{
    world *shared = *state;
    sl_server_close(shared->server);
    if (shared->host.host.take)
        free_host(&shared->host);
    forget_visits(shared->visits);
    free(shared);
    return 0;
}

static void assert_count(sl_server *server, int expected)
{
    sl_error err;
    sl_result *row;
    sl_scan *all = sl_scan_new();
    assert_ok(sl_get(server, "t", sl_text("count"), all, &row, &err));
    sl_scan_free(all);
    assert_int_equal(sl_load_u64(sl_cell_value(sl_result_cell(row, 0)).data), expected);
    sl_result_free(row);
}

static void the_api_and_every_door_work_at_once_and_lose_no_increment(void **state)
{
    sl_error err;
    world *shared = *state;
    assert_ok(open_every_door(shared->server, shared->ports, &err));
    job *const jobs[] = {increment, scan_kept_rows, maintain, change_the_catalog, visit_every_door};
    run_together(shared, jobs, SL_COUNT_OF(jobs));
    assert_count(shared->server, 2 * TWINS * ROUNDS); /* the visit to Thrift increments too */
}

static void the_rest_of_the_api_works_at_once(void **state)
{
    job *const jobs[] = {administer, disturb, increment_in_three_ways, leave_a_scan_early};
    run_together(*state, jobs, SL_COUNT_OF(jobs));
    assert_count(((world *)*state)->server, 3 * TWINS * ROUNDS);
}

/* Twins may both try to stop a server, or to start it. */
static bool come_and_go(world *shared, int round)
{
    sl_server *server = shared->server;
    sl_status status = round % 10 == 0 ? sl_start_server(server, SL_ANY_SERVER, NULL, NULL)
                       : round % 2     ? sl_stop_server(server, 1, round % 4 == 1, NULL)
                                       : sl_start_server(server, 1, NULL, NULL);
    return (status == SL_OK || status == SL_ILLEGAL_STATE) && sl_balance(server, NULL, NULL) == SL_OK &&
           sl_move_region(server, "t", sl_text("count"), SL_ANY_SERVER, NULL) == SL_OK;
}

static bool visit_another_server(world *shared, int round)
{
    int port = sl_server_port(shared->server, 1 + round % 2);
    sl_buffer reply =
        port > 0 ? exchange(port, sl_buffer_bytes(&shared->visits[0].requests)) : (sl_buffer){0};
    sl_buffer_free(&reply);
    return sl_region_server_counter(shared->server, 1, SL_GETS, SL_HITS) >= 0;
}

static void regions_move_and_servers_come_and_go_under_load(void **state)
{
    sl_error err;
    world *shared = *state;
    assert_ok(sl_start_server(shared->server, SL_ANY_SERVER, NULL, &err));
    assert_ok(open_every_door(shared->server, shared->ports, &err));
    job *const jobs[] = {come_and_go, increment, leave_a_scan_early, visit_another_server};
    run_together(shared, jobs, SL_COUNT_OF(jobs));
    assert_count(shared->server, TWINS * ROUNDS);
}

/* The region may have left by the time that a call arrives, so only the host's count is checked. */
static bool call_through_the_host(world *shared, int round)
{
    (void)round;
    int port = sl_server_port(shared->server, sl_locate_region(shared->server, "t", sl_text(KEPT_ROW)));
    sl_buffer reply = exchange_through(&shared->host, port, sl_buffer_bytes(&shared->visits[0].requests));
    sl_buffer_free(&reply);
    return kept_row_is_intact(shared->server);
}

/* Twins get in each other's way, so any of these may be refused. But a clone that can be read has its row. */
static bool share_files(world *shared, int round)
{
    sl_server *server = shared->server;
    sl_take_snapshot(server, "s", "t", true, NULL);
    sl_clone_snapshot(server, "s", "clone", NULL);
    sl_major_compact(server, "clone", NULL);
    if (round % 2)
        sl_merge_regions(server, "clone", sl_text(""), NULL);
    else
        sl_split(server, "clone", sl_text(KEPT_ROW), NULL);
    bool exists = false;
    sl_scan *all = sl_scan_new();
    bool right = sl_exists(server, "clone", sl_text(KEPT_ROW), all, &exists, NULL) != SL_OK || exists;
    sl_scan_free(all);
    if (round % 5 == 4) {
        sl_disable_table(server, "clone", NULL);
        sl_drop_table(server, "clone", NULL);
    }
    sl_delete_snapshot(server, "s", NULL);
    return right;
}

static bool read_the_pages(world *shared, int round)
{
    static const char *const paths[] = {"/jmx", "/prometheus", "/state?table=t"};
    sl_words request = sl_say("GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", paths[round % 3]);
    sl_buffer reply = exchange(shared->http_port, sl_text(request.text));
    bool right = holds(&reply, "HTTP/1.1 200");
    sl_buffer_free(&reply);
    return right;
}

static void several_servers_serve_a_host_and_pages_while_files_are_shared(void **state)
{
    sl_error err;
    world *shared = *state;
    for (int i = 0; i < 2; i++)
        assert_ok(sl_start_server(shared->server, SL_ANY_SERVER, NULL, &err));
    assert_ok(open_every_door(shared->server, shared->ports, &err));
    assert_ok(sl_http_listen(shared->server, "127.0.0.1", &shared->http_port, &err));
    attach_host(&shared->host, shared->server);
    job *const jobs[] = {come_and_go, increment, call_through_the_host, share_files, read_the_pages};
    run_together(shared, jobs, SL_COUNT_OF(jobs));
    assert_count(shared->server, TWINS * ROUNDS);
    assert_true(shared->host.served > 0);
}

static void doors_open_once_while_another_is_in_use(void **state)
{
    sl_error err;
    world *shared = *state;
    assert_ok(sl_listen(shared->server, SL_DOOR_RPC, NULL, 0, &shared->ports[SL_DOOR_RPC], &err));
    job *const jobs[] = {visit_the_rpc_door, open_a_door, scan_kept_rows};
    run_together(shared, jobs, SL_COUNT_OF(jobs));
    assert_int_equal(shared->doors_opened, DOORS - 1);
}

static void servers_open_and_close_beside_each_other(void **state)
{
    job *const jobs[] = {use_a_server_of_its_own, use_a_server_of_its_own, increment};
    run_together(*state, jobs, SL_COUNT_OF(jobs));
    assert_count(((world *)*state)->server, TWINS * ROUNDS);
}

int main(void)
{
#define world_test(test) cmocka_unit_test_setup_teardown(test, make_world, end_world)
    const struct CMUnitTest tests[] = {
        world_test(the_api_and_every_door_work_at_once_and_lose_no_increment),
        world_test(the_rest_of_the_api_works_at_once),
        world_test(regions_move_and_servers_come_and_go_under_load),
        world_test(several_servers_serve_a_host_and_pages_while_files_are_shared),
        world_test(doors_open_once_while_another_is_in_use),
        world_test(servers_open_and_close_beside_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
