/* What scanlab.h promises about counters, requests, lifetimes and threads. */
#include <pthread.h>

#include "src/engine/region/result.h"
#include "tests/engine/engine.h"

/* The rows r00000000 to r00000009, flushed, each in a block of its own. */
static void create_rows(sl_server *server, const char *table)
{
    run_step(server,
             "{'op':'create','table':'%s','families':[{'NAME':'f','BLOCKSIZE':100,'BLOOMFILTER':'NONE'}]}",
             table);
    run_step(server, "{'op':'load','table':'%s','prefix':'r','rows':10,'columns':['f:q'],'value_bytes':200}",
             table);
    run_step(server, "{'op':'flush','table':'%s'}", table);
}

static sl_scanner *open_scanner(sl_server *server, int32_t caching)
{
    sl_error err;
    sl_scanner *scanner;
    sl_scan *scan = sl_scan_new();
    sl_scan_set_caching(scan, caching);
    sl_scan_set_read_type(scan, SL_READ_PREAD);
    assert_ok(sl_scanner_open(server, "t", scan, &scanner, &err));
    sl_scan_free(scan);
    return scanner;
}

static sl_scanner *scan_to_end(sl_server *server, int32_t caching)
{
    sl_scanner *scanner = open_scanner(server, caching);
    const sl_result *result;
    sl_status status;
    while ((status = sl_scanner_next(scanner, &result, NULL)) == SL_OK)
        continue;
    assert_status(status, SL_END);
    assert_null(result);
    return scanner;
}

static sl_result *get(sl_server *server, const char *row)
{
    sl_error err;
    sl_result *result;
    sl_scan *scan = sl_scan_new();
    sl_scan_set_versions(scan, 9);
    assert_ok(sl_get(server, "t", sl_text(row), scan, &result, &err));
    sl_scan_free(scan);
    return result;
}

static void a_scanner_counts_its_own_calls_rows_and_blocks(void **state)
{
    create_rows(*state, "t");
    sl_scanner *cold = scan_to_end(*state, 4), *warm = scan_to_end(*state, 100);
    assert_int_equal(sl_scanner_counter(cold, SL_RPC_CALLS), 3);
    assert_int_equal(sl_scanner_counter(cold, SL_REGIONS_SCANNED), 1);
    assert_int_equal(sl_scanner_counter(cold, SL_ROWS_SCANNED), 10);
    assert_int_equal(sl_scanner_counter(cold, SL_RESULTS), 10);
    /* Three lengths, a key of 12 + 9 + 1 + 1 bytes, and the value. */
    assert_int_equal(sl_scanner_counter(cold, SL_BYTES_IN_RESULTS), 10 * (12 + 23 + 200));
    assert_int_equal(sl_scanner_counter(cold, SL_MISSES), 10);
    assert_int_equal(sl_scanner_counter(warm, SL_RPC_CALLS), 1);
    assert_int_equal(sl_scanner_counter(warm, SL_HITS), 10);
    assert_int_equal(sl_scanner_counter(warm, SL_BYTES_READ_FROM_FS), 0);
    sl_scanner_close(cold);
    sl_scanner_close(warm);
}

static void finishing_early_costs_a_call_to_close(void **state)
{
    sl_error err;
    const sl_result *result;
    create_rows(*state, "t");
    sl_scanner *scanner = open_scanner(*state, 1);
    assert_int_equal(sl_scanner_counter(scanner, SL_RPC_CALLS), 0);
    assert_ok(sl_scanner_next(scanner, &result, &err));
    sl_scanner_finish(scanner);
    assert_int_equal(sl_scanner_counter(scanner, SL_RPC_CALLS), 2);
    assert_status(sl_scanner_next(scanner, &result, &err), SL_END);
    sl_scanner_close(scanner);
}

static void a_table_counts_gets_and_scans_apart_and_the_server_adds_them_up(void **state)
{
    sl_server *server = *state;
    create_rows(server, "t");
    create_rows(server, "u");
    sl_scanner_close(scan_to_end(server, 100));
    sl_result_free(get(server, "r00000000"));
    run_step(server, "{'op':'scan','table':'u','read_type':'PREAD'}");
    assert_int_equal(sl_table_counter(server, "t", SL_SCANS, SL_MISSES), 10);
    assert_int_equal(sl_table_counter(server, "t", SL_GETS, SL_MISSES), 0);
    assert_int_equal(sl_table_counter(server, "t", SL_GETS, SL_RESULTS), 1);
    assert_int_equal(sl_table_counter(server, "t", SL_ALL_TRAFFIC, SL_RESULTS), 11);
    assert_int_equal(sl_table_counter(server, "t", SL_OTHER_TRAFFIC, SL_WRITE_REQUESTS), 10);
    assert_int_equal(sl_table_counter(server, "u", SL_ALL_TRAFFIC, SL_BLOCKS), 10);
    for (sl_counter counter = 0; sl_counter_name(counter); counter++)
        for (sl_traffic traffic = SL_ALL_TRAFFIC; traffic <= SL_OTHER_TRAFFIC; traffic++)
            assert_int_equal(sl_server_counter(server, traffic, counter),
                             sl_table_counter(server, "t", traffic, counter) +
                                 sl_table_counter(server, "u", traffic, counter));
}

static void a_table_counts_the_blocks_that_another_pushed_out(void **state)
{
    sl_server *server = *state;
    run_step(server, "{'op':'start','config':{'hfile.block.cache.memory.size':20000}}");
    create_rows(server, "t");
    create_rows(server, "u");
    run_step(server, "{'op':'load','table':'u','prefix':'s','rows':200,'columns':['f:q'],'value_bytes':200}");
    run_step(server, "{'op':'flush','table':'u'}");
    sl_scanner_close(scan_to_end(server, 100));
    run_step(server, "{'op':'scan','table':'u','quiet':true}");
    assert_int_equal(sl_table_counter(server, "t", SL_SCANS, SL_BLOCKS_LOST), 10);
    assert_int_equal(sl_table_counter(server, "t", SL_ALL_TRAFFIC, SL_EVICTED), 0);
    assert_int_equal(sl_table_counter(server, "t", SL_ALL_TRAFFIC, SL_BLOCKS), 0);
    assert_int_equal(sl_table_counter(server, "u", SL_SCANS, SL_EVICTED),
                     sl_server_counter(server, SL_SCANS, SL_BLOCKS_LOST));
}

static void a_reset_clears_one_table_or_all_but_not_the_resident_blocks(void **state)
{
    sl_server *server = *state;
    sl_error err;
    create_rows(server, "t");
    create_rows(server, "u");
    sl_scanner_close(scan_to_end(server, 100));
    assert_ok(sl_reset_counters(server, "t", &err));
    assert_int_equal(sl_table_counter(server, "t", SL_ALL_TRAFFIC, SL_WRITE_REQUESTS), 0);
    assert_int_equal(sl_table_counter(server, "u", SL_ALL_TRAFFIC, SL_WRITE_REQUESTS), 10);
    assert_int_equal(sl_server_counter(server, SL_ALL_TRAFFIC, SL_WRITE_REQUESTS), 20);
    assert_ok(sl_reset_counters(server, NULL, &err));
    assert_int_equal(sl_table_counter(server, "u", SL_ALL_TRAFFIC, SL_WRITE_REQUESTS), 0);
    assert_int_equal(sl_server_counter(server, SL_ALL_TRAFFIC, SL_WRITE_REQUESTS), 0);
    assert_int_equal(sl_table_counter(server, "t", SL_ALL_TRAFFIC, SL_BLOCKS), 10);
}

static void a_counter_that_does_not_exist_is_minus_one(void **state)
{
    assert_string_equal(sl_counter_name(SL_RPC_CALLS), "RPC_CALLS");
    assert_null(sl_counter_name((sl_counter)999));
    assert_int_equal(sl_server_counter(*state, SL_GETS, (sl_counter)999), -1);
    assert_int_equal(sl_server_counter(*state, (sl_traffic)9, SL_HITS), -1);
    assert_int_equal(sl_table_counter(*state, "missing", SL_GETS, SL_HITS), -1);
    assert_int_equal(sl_table_counter(*state, NULL, SL_GETS, SL_HITS), -1);
    assert_int_equal(sl_scanner_counter(NULL, SL_HITS), -1);
}

static void a_null_request_is_reported_by_the_call_that_uses_it(void **state)
{
    sl_server *server = *state;
    sl_error err;
    sl_bytes row = sl_text("r");
    create_rows(server, "t");

    sl_schema_add_family(NULL, "f");
    sl_schema_remove_family(NULL, "f");
    sl_schema_set(NULL, "f", "TTL", "1");
    sl_schema_add_split(NULL, row);
    assert_status(sl_create_table(server, NULL, &err), SL_NO_MEMORY);
    assert_status(sl_alter_table(server, NULL, &err), SL_NO_MEMORY);

    sl_mutation_put(NULL, "f", row, 1, row);
    sl_mutation_delete(NULL, SL_DELETE, "f", row, 1);
    sl_mutation_delete_row(NULL, 1);
    sl_mutation_increment(NULL, "f", row, 1);
    sl_mutation_append(NULL, "f", row, row);
    sl_mutation_set_ttl(NULL, 1);
    sl_mutation_set_time_range(NULL, 0, 1);
    sl_condition_set_time_range(NULL, 0, 1);
    sl_mutation *none = NULL;
    assert_status(sl_mutate(server, "t", NULL, NULL, &err), SL_NO_MEMORY);
    assert_status(sl_mutate_batch(server, "t", &none, 1, NULL, &err), SL_NO_MEMORY);
    assert_status(sl_check_and_mutate(server, "t", NULL, &none, 1, NULL, NULL, &err), SL_NO_MEMORY);

    sl_scan_set_start(NULL, row, true);
    sl_scan_set_prefix(NULL, row);
    sl_scan_add_column(NULL, "f", row);
    sl_scan_set_family_time_range(NULL, "f", 0, 1);
    sl_scan_set_filter(NULL, row);
    sl_scan_set_filter_tree(NULL, "[]");
    sl_scanner *scanner;
    sl_result *result;
    assert_status(sl_scanner_open(server, "t", NULL, &scanner, &err), SL_NO_MEMORY);
    assert_status(sl_get(server, "t", row, NULL, &result, NULL), SL_NO_MEMORY);
    assert_null(scanner);
    assert_null(result);
}

static void a_null_server_table_or_scanner_is_refused(void **state)
{
    sl_error err;
    const sl_result *result;
    assert_refused(sl_flush(NULL, "t", &err), SL_ILLEGAL_ARGUMENT, "server is NULL");
    assert_refused(sl_step(NULL, "{}", NULL, &err), SL_ILLEGAL_ARGUMENT, "server is NULL");
    assert_refused(sl_flush(*state, NULL, &err), SL_ILLEGAL_ARGUMENT, "name is NULL");
    assert_refused(sl_scanner_next(NULL, &result, &err), SL_ILLEGAL_ARGUMENT, "scanner is NULL");
    sl_server_close(NULL);
    sl_scanner_close(NULL);
    sl_scan_free(NULL);
    sl_schema_free(NULL);
    sl_mutation_free(NULL);
    sl_condition_free(NULL);
    sl_result_free(NULL);
}

/* Frees the mutation. */
static sl_status mutate(sl_server *server, sl_mutation *mutation, sl_error *err)
{
    sl_status status = sl_mutate(server, "t", mutation, NULL, err);
    sl_mutation_free(mutation);
    return status;
}

static void a_mutation_with_a_mistake_writes_nothing(void **state)
{
    sl_error err;
    sl_bytes text = sl_text("x");
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    sl_mutation *mutation = sl_mutation_new(text);
    sl_mutation_put(mutation, "f", text, 1, text);
    sl_mutation_append(mutation, "f", text, text);
    assert_refused(mutate(*state, mutation, &err), SL_ILLEGAL_ARGUMENT, "mixture");
    sl_mutation_delete(mutation = sl_mutation_new(text), SL_PUT, "f", text, 1);
    assert_refused(mutate(*state, mutation, &err), SL_ILLEGAL_ARGUMENT, "delete marker");
    sl_mutation_put(mutation = sl_mutation_new(text), "f", text, 1, text);
    sl_mutation_put(mutation, "g", text, 1, text);
    assert_status(mutate(*state, mutation, &err), SL_NO_SUCH_FAMILY);
    assert_status(sl_mutate_row(*state, "t", NULL, 0, NULL, &err), SL_ILLEGAL_ARGUMENT);
    assert_cells(*state, "t", "");
}

static void a_batch_tells_each_mutations_fate(void **state)
{
    sl_error err;
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f'}],'splits':['m']}");
    static const char *const rows[] = {"z", "b", "a"};
    sl_mutation *puts[3];
    sl_status fates[3];
    for (size_t i = 0; i < 3; i++)
        sl_mutation_put(puts[i] = sl_mutation_new(sl_text(rows[i])), i == 1 ? "g" : "f", sl_text("q"), 1,
                        sl_text("v"));
    assert_status(sl_mutate_row(*state, "t", puts, 3, NULL, &err), SL_WRONG_ROW);
    assert_status(sl_mutate_batch(*state, "t", puts, 3, fates, &err), SL_NO_SUCH_FAMILY);
    assert_memory_equal(fates, ((sl_status[]){SL_OK, SL_NO_SUCH_FAMILY, SL_OK}), sizeof fates);
    assert_cells(*state, "t", "a/f:q/1=v z/f:q/1=v ");
    for (size_t i = 0; i < 3; i++)
        sl_mutation_free(puts[i]);
}

static void a_scan_is_copied_and_takes_its_filter_as_text_or_tree(void **state)
{
    sl_error err;
    create_rows(*state, "t");
    sl_scan *scan = sl_scan_new();
    sl_buffer text = new_text();
    char filter[] = "PrefixFilter('r00000003') AND KeyOnlyFilter()";
    sl_scan_set_filter(scan, sl_text(filter));
    memset(filter, '?', strlen(filter));
    assert_ok(describe_scan(*state, "t", scan, &text, &err));
    sl_scan_set_filter_tree(scan, "[\"KeyOnlyFilter\"]");
    sl_scan_set_limit(scan, 1);
    assert_ok(describe_scan(*state, "t", scan, &text, &err));
    assert_string_equal(text_of(&text), "r00000003/f:q/1000= r00000000/f:q/1000= ");
    sl_scan_set_filter_tree(scan, "[");
    assert_refused(describe_scan(*state, "t", scan, &text, &err), SL_ILLEGAL_ARGUMENT, "not JSON");
    sl_scan_free(scan);
    sl_buffer_free(&text);
}

static void a_result_outlives_its_server_and_a_scanner_fails(void **state)
{
    sl_error err;
    create_rows(*state, "t");
    run_step(*state, "{'op':'put','table':'t','row':'s','cells':[['f:p',1,'one'],['f:q',2,'two']]}");
    sl_result *kept = get(*state, "s");
    sl_scanner *begun = open_scanner(*state, 1), *unused = open_scanner(*state, 1);
    const sl_result *result;
    assert_ok(sl_scanner_next(begun, &result, &err));
    sl_server_close(*state);
    *state = NULL;
    assert_bytes(sl_result_row(result), "r00000000");
    assert_refused(sl_scanner_next(begun, &result, &err), SL_ILLEGAL_STATE, "closed");
    assert_refused(sl_scanner_next(unused, &result, &err), SL_ILLEGAL_STATE, "closed");
    sl_scanner_close(begun);
    sl_scanner_close(unused);
    assert_bytes(sl_cell_value(sl_result_find(kept, "f", sl_text("q"))), "two");
    assert_int_equal(sl_cell_get_type(sl_result_cell(kept, 0)), SL_PUT);
    assert_null(sl_result_find(kept, "g", sl_text("q")));
    assert_null(sl_result_cell(kept, 2));
    sl_result_free(kept);
}

typedef struct intruder {
    sl_server *server;
    sl_status put, step;
    int64_t now;
} intruder;

static sl_filter_code call_the_server(sl_filter_call *call, const sl_cell *cell)
{
    (void)cell;
    intruder *self = call->context;
    self->put = sl_put(self->server, "t", "new", "f:q", "v", NULL);
    self->step = sl_step(self->server, "{\"op\":\"flush\",\"table\":\"t\"}", NULL, NULL);
    self->now = sl_clock_now(self->server);
    return SL_FILTER_INCLUDE;
}

/* The header's macros compile these offsets into users' programs. To move one, raise the library's version in
 * Makefile.am. */
static void the_fields_that_macros_read_stay_in_place(void **state)
{
    (void)state;
    const size_t word = sizeof(void *), sizes = 4 * word + 16;
    assert_int_equal(offsetof(sl_cell, row), 0);
    assert_int_equal(offsetof(sl_cell, family), word);
    assert_int_equal(offsetof(sl_cell, qualifier), 2 * word);
    assert_int_equal(offsetof(sl_cell, value), 3 * word);
    assert_int_equal(offsetof(sl_cell, qualifier_size), sizes);
    assert_int_equal(offsetof(sl_cell, value_size), sizes + 4);
    assert_int_equal(offsetof(sl_cell, row_size), sizes + 12);
    assert_int_equal(offsetof(sl_cell, family_size), sizes + 16);
    assert_int_equal(sizeof(sl_cell), sizes + 24);
    assert_int_equal(offsetof(sl_result, cells), 0);
    assert_int_equal(offsetof(sl_result, count), word);
}

static void a_filter_that_calls_its_server_is_refused(void **state)
{
    sl_error err;
    intruder self = {.server = *state};
    sl_custom_filter filter = {.size = sizeof filter, .judge = call_the_server};
    create_rows(*state, "t");
    assert_ok(sl_register_filter(*state, "Intruder", &filter, &self, &err));
    assert_answer(*state, "{'op':'scan','table':'t','filter':'Intruder()'}", "{'count':10}");
    assert_status(self.put, SL_ILLEGAL_STATE);
    assert_status(self.step, SL_ILLEGAL_STATE);
    assert_int_equal(self.now, -1);
}

/* Returns NULL if all went well: cmocka cannot fail from another thread. */
static void *count_and_read(void *server)
{
    sl_mutation *increment = sl_mutation_new(sl_text("counter"));
    sl_mutation_increment(increment, "f", sl_text("n"), 1);
    sl_buffer text = new_text();
    bool well = true;
    for (int i = 0; i < 250 && well; i++) {
        well = sl_mutate(server, "t", increment, NULL, NULL) == SL_OK;
        if (i % 10 == 0)
            well &= describe_cells(server, "t", &text, NULL) == SL_OK;
        if (i % 50 == 0)
            well &= sl_flush(server, "t", NULL) == SL_OK && sl_major_compact(server, "t", NULL) == SL_OK;
    }
    sl_buffer_free(&text);
    sl_mutation_free(increment);
    return well ? NULL : server;
}

static void threads_share_a_server_and_lose_no_write(void **state)
{
    pthread_t threads[4];
    create_rows(*state, "t");
    for (size_t i = 0; i < SL_COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_and_read, *state), 0);
    int failures = 0;
    for (size_t i = 0; i < SL_COUNT_OF(threads); i++) {
        void *failed;
        pthread_join(threads[i], &failed);
        failures += failed != NULL;
    }
    assert_int_equal(failures, 0);
    sl_result *result = get(*state, "counter");
    assert_int_equal(sl_load_u64(sl_cell_value(sl_result_cell(result, 0)).data), 1000);
    sl_result_free(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        server_test(a_scanner_counts_its_own_calls_rows_and_blocks),
        server_test(finishing_early_costs_a_call_to_close),
        server_test(a_table_counts_gets_and_scans_apart_and_the_server_adds_them_up),
        server_test(a_table_counts_the_blocks_that_another_pushed_out),
        server_test(a_reset_clears_one_table_or_all_but_not_the_resident_blocks),
        server_test(a_counter_that_does_not_exist_is_minus_one),
        server_test(a_null_request_is_reported_by_the_call_that_uses_it),
        server_test(a_null_server_table_or_scanner_is_refused),
        server_test(a_mutation_with_a_mistake_writes_nothing),
        server_test(a_batch_tells_each_mutations_fate),
        server_test(a_scan_is_copied_and_takes_its_filter_as_text_or_tree),
        server_test(a_result_outlives_its_server_and_a_scanner_fails),
        cmocka_unit_test(the_fields_that_macros_read_stay_in_place),
        server_test(a_filter_that_calls_its_server_is_refused),
        server_test(threads_share_a_server_and_lose_no_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
