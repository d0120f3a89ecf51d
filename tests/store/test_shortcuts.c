/* The read path's shortcuts change no result and no counter, so twin servers with them on and off must agree.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/engine/client/scanner.h"
#include "store/shortcuts/shortcuts.h"
#include "tests/engine/engine.h"
#include "tests/store/hfile/files.h"
#include "tests/support/inside.h"

#define PICK(random, ...) \
    ((const char *[]){__VA_ARGS__})[random_below(random, SL_COUNT_OF(((const char *[]){__VA_ARGS__})))]

enum {
    TABLES = 40,
    SCANS = 24,
    GETS = 40,
    ROWS = 400,
};

static int below(uint64_t *random, int bound)
{
    return (int)random_below(random, (uint64_t)bound);
}

typedef struct row_name {
    char text[16];
} row_name;

static row_name name_of(int row)
{
    row_name name;
    snprintf(name.text, sizeof name.text, "r%04d%s", row % 7 < 3 ? row - row % 7 : row,
             (const char *[]){"-longer", "-longer-a", "-longer-b", "", "", "", ""}[row % 7]);
    return name;
}

/* One in `oddity` rows has a marker, or an old timestamp. */
static void write_row(sl_server *server, uint64_t *random, int row, int oddity)
{
    static const char *const qualifiers[] = {"", "p", "pq", "qq-longer", "qq-longer-a", "s"};
    sl_error err;
    sl_mutation *mutation = sl_mutation_new(sl_text(name_of(row).text));
    int64_t time = below(random, oddity) == 0 ? 1 : 5000 + below(random, 3);
    if (below(random, oddity) == 0)
        sl_mutation_delete(mutation, (sl_cell_type)(SL_DELETE + 2 * below(random, 4)), "f",
                           sl_text(qualifiers[below(random, 4)]), time);
    else
        for (int column = below(random, 6); column < 6; column += 1 + below(random, 2))
            sl_mutation_put(mutation, "f", sl_text(qualifiers[column]), time,
                            sl_text(PICK(random, "", "v", "a longer value")));
    assert_ok(sl_mutate(server, "t", mutation, NULL, &err));
    sl_mutation_free(mutation);
}

static void write_here_and_there(sl_server *server, uint64_t *random)
{
    for (int left = below(random, 20); left > 0; left--)
        write_row(server, random, below(random, ROWS), 4);
}

static sl_store_context *stores_of(sl_server *server)
{
    return &server->servers->host.stores;
}

static sl_server *open_table(uint64_t *random, bool with_shortcuts)
{
    const char *settings[7] = {"hbase.table.sanity.checks=false", "hfile.index.block.min.entries=2"};
    settings[2] = PICK(random, "hfile.index.block.max.size=100", "hfile.index.block.max.size=131072");
    settings[3] =
        PICK(random, "hfile.block.cache.memory.size=12000", "hfile.block.cache.memory.size=9000000");
    if (below(random, 4) == 0) {
        settings[4] = "hbase.bucketcache.ioengine=offheap";
        settings[5] = "hbase.bucketcache.size=64";
    } else {
        settings[4] = PICK(random, "hfile.block.cache.policy=LRU", "hfile.block.cache.policy=TinyLFU");
        settings[5] =
            PICK(random, "hbase.block.data.cachecompressed=false", "hbase.block.data.cachecompressed=true");
    }
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open(settings, &server, &err));
    if (!with_shortcuts)
        stores_of(server)->shortcuts = NULL;
    assert_ok(sl_clock_freeze(server, 6000, &err));
    const char *kind =
        PICK(random, "", "", "", "", "'NEW_VERSION_BEHAVIOR':true,", "'IS_MOB':true,'MOB_THRESHOLD':3,");
    const char *block_size = PICK(random, "700", "2000", "65536");
    const char *encoding = PICK(random, "NONE", "NONE", "FAST_DIFF", "ROW_INDEX_V1");
    const char *bloom = PICK(random, "ROW", "ROW", "ROW", "ROWCOL", "NONE");
    /* Without sequence ids, a cell in the memstore can equal one in a file in all but its value. */
    const char *durability = PICK(random, "USE_DEFAULT", "USE_DEFAULT", "USE_DEFAULT", "SKIP_WAL");
    run_step(
        server,
        "{'op':'create','table':'t','families':[{'NAME':'f','VERSIONS':2,'TTL':3,%s'BLOCKSIZE':%s,"
        "'DATA_BLOCK_ENCODING':'%s','BLOOMFILTER':'%s'}],'splits':[%s],'attributes':{'DURABILITY':'%s'}}",
        kind, block_size, encoding, bloom, PICK(random, "", "'r0300'"), durability);
    /* Enough blocks for one call to let some go early. */
    if (below(random, 6) == 0)
        run_step(server,
                 "{'op':'load','table':'t','prefix':'r0200','rows':40,'columns':['f:p'],'value_bytes':9000}");
    int flush_after = below(random, ROWS), oddity = 10 + below(random, 200);
    for (int row = 0; row < ROWS; row++) {
        write_row(server, random, row, oddity);
        if (row == flush_after)
            assert_ok(sl_flush(server, "t", &err));
    }
    if (below(random, 2))
        write_here_and_there(server, random);
    assert_ok(sl_flush(server, "t", &err));
    /* Files that overlap, with further versions and markers. */
    for (int files = below(random, 2) ? 0 : 1 + below(random, 4); files > 0; files--) {
        for (int row = below(random, 50); row < ROWS; row += below(random, 4))
            write_row(server, random, row, 8);
        assert_ok(sl_flush(server, "t", &err));
    }
    /* A flush drops what has expired, so only this leaves expired cells in files. */
    if (below(random, 5) == 0)
        assert_ok(sl_clock_freeze(server, 8001, &err));
    return server;
}

static sl_scan *random_scan(uint64_t *random)
{
    sl_scan *scan = sl_scan_new();
    bool reversed = below(random, 2);
    int low = below(random, ROWS / 2), high = low + below(random, ROWS);
    sl_scan_set_reversed(scan, reversed);
    if (below(random, 2))
        sl_scan_set_start(scan, sl_text(name_of(reversed ? high : low).text), below(random, 2));
    if (below(random, 2))
        sl_scan_set_stop(scan, sl_text(name_of(reversed ? low : high).text), below(random, 2));
    if (below(random, 2))
        sl_scan_set_caching(scan, 1 + below(random, 90));
    if (below(random, 3) == 0)
        sl_scan_set_max_result_size(scan, 1 + below(random, 9000));
    if (below(random, 4) == 0)
        sl_scan_set_limit(scan, 1 + below(random, 200));
    if (below(random, 8) == 0)
        sl_scan_set_batch(scan, 1 + below(random, 4));
    else if (below(random, 3) == 0)
        sl_scan_set_filter(
            scan, sl_text(PICK(random, "FirstKeyOnlyFilter()", "KeyOnlyFilter()",
                               "SingleColumnValueExcludeFilter('f', 'pq', =, 'binary:none', true, true)",
                               "SingleColumnValueFilter('f', 's', =, 'binary:none', true, false)",
                               "SingleColumnValueFilter('f', 's', =, 'binary:v')")));
    if (below(random, 8) == 0)
        sl_scan_add_column(scan, "f", sl_text("pq"));
    sl_scan_set_read_type(scan, (sl_read_type)below(random, 3));
    sl_scan_set_versions(scan, 1 + below(random, 2));
    sl_scan_set_raw(scan, below(random, 8) == 0 && !scan->selects_families);
    sl_scan_set_allow_partial(scan, below(random, 4) == 0);
    sl_scan_set_need_cursor(scan, below(random, 4) == 0);
    sl_scan_set_cache_blocks(scan, below(random, 4) > 0);
    sl_scan_set_explain(scan, below(random, 8) == 0);
    return scan;
}

/* What decides where a later call ends, if it is slow or switches to streaming. */
static void describe_scanners(sl_server *server, sl_buffer *text)
{
    const sl_regions *regions = &server->catalog.tables.items[0]->regions;
    for (size_t i = 0; i < regions->count; i++) {
        sl_link *ends = &regions->items[i]->stores.items[0]->scanners.ends;
        for (sl_link *link = ends->next; link != ends; link = link->next) {
            const sl_store_scanner *one = SL_MEMBER_OF(link, sl_store_scanner, in_store);
            sl_buffer_printf(text, "seen %" PRId64 " %" PRId64 "\n", one->cells_seen,
                             one->stream_after == SL_LATEST ? 0 : one->bytes_seen);
            for (size_t c = 0; c < one->sources.cursors.count; c++)
                sl_buffer_printf(text, "uncharged %" PRIu32 "\n",
                                 one->sources.cursors.items[c]->uncharged_block_bytes);
        }
    }
}

/* Writes that come in between leave cells that are too new for the scan, also in files. */
static void describe_run(sl_server *server, const sl_scan *scan, uint64_t *random, sl_buffer *text)
{
    sl_error err;
    sl_scanner *scanner;
    assert_ok(sl_scanner_open(server, "t", scan, &scanner, &err));
    int disturbed_at = below(random, 4) == 0 ? below(random, 30) : -1, results = 0;
    const sl_result *result;
    sl_status status;
    while ((status = sl_scanner_next(scanner, &result, &err)) == SL_OK) {
        describe_result(text, result);
        sl_buffer_printf(text, "%s %d call %" PRId64 "\n", sl_show(sl_result_row(result)).text,
                         sl_result_is_partial(result), sl_scanner_counter(scanner, SL_RPC_CALLS));
        sl_buffer_printf(text, "%zu ready after %" PRId64 " bytes of blocks\n", sl_scanner_ready(scanner),
                         sl_scanner_counter(scanner, SL_BLOCK_BYTES_SCANNED));
        describe_scanners(server, text);
        if (results++ != disturbed_at)
            continue;
        write_here_and_there(server, random);
        for (int row = 0, all = below(random, 3) == 0; all && row < ROWS; row += 1 + below(random, 2))
            write_row(server, random, row, 100);
        if (below(random, 3) > 0)
            assert_ok(sl_flush(server, "t", &err));
        if (below(random, 2))
            assert_ok(sl_compact(server, "t", &err));
    }
    assert_status(status, SL_END);
    for (int counter = 0; counter < SL_COUNTER_COUNT; counter++)
        sl_buffer_printf(text, "counter %d: %" PRId64 " %" PRId64 "\n", counter,
                         sl_scanner_counter(scanner, counter),
                         sl_server_counter(server, SL_ALL_TRAFFIC, counter));
    sl_scanner_close(scanner);
}

static void describe_gets(sl_server *server, uint64_t *random, sl_buffer *text)
{
    sl_scan *get = sl_scan_new();
    sl_scan_set_versions(get, 1 + below(random, 2));
    sl_scan_set_cache_blocks(get, below(random, 4) > 0);
    if (below(random, 2))
        sl_scan_add_family(get, "f");
    for (int i = 0; i < GETS; i++) {
        sl_error err;
        sl_result *result;
        assert_ok(sl_get(server, "t", sl_text(name_of(below(random, ROWS + 9)).text), get, &result, &err));
        describe_result(text, result);
        sl_result_free(result);
    }
    sl_scan_free(get);
}

/* Adds the shortcuts that were taken to `taken`. */
static sl_buffer describe_reads(uint64_t seed, bool with_shortcuts, uint64_t *taken)
{
    sl_buffer text = new_text();
    sl_server *server = open_table(&seed, with_shortcuts);
    for (int i = 0; i < SCANS; i++) {
        describe_gets(server, &seed, &text);
        sl_scan *scan = random_scan(&seed);
        describe_run(server, scan, &seed, &text);
        sl_scan_free(scan);
    }
    for (int i = 0; i < SL_SHORTCUT_COUNT; i++)
        taken[i] += stores_of(server)->shortcuts_taken[i];
    sl_server_close(server);
    return text;
}

static void every_shortcut_is_taken_and_changes_nothing(void **state)
{
    (void)state;
    uint64_t on[SL_SHORTCUT_COUNT] = {0}, off[SL_SHORTCUT_COUNT] = {0};
    for (uint64_t seed = 1; seed <= TABLES; seed++) {
        sl_buffer fast = describe_reads(seed, true, on), slow = describe_reads(seed, false, off);
        const char *a = text_of(&fast), *b = text_of(&slow);
        size_t at = 0;
        while (a[at] && a[at] == b[at])
            at++;
        size_t from = at > 200 ? at - 200 : 0;
        if (a[at] != b[at])
            fail_msg("seed %" PRIu64 ":\n%.300s\ninstead of\n%.300s", seed, a + from, b + from);
        sl_buffer_free(&fast);
        sl_buffer_free(&slow);
    }
    for (int i = 0; i < SL_SHORTCUT_COUNT; i++)
        if (on[i] < 10 || off[i] > 0)
            fail_msg("shortcut %d was taken %" PRIu64 " times when on, and %" PRIu64 " when off", i, on[i],
                     off[i]);
}

/* A stored key's beginning, which is all that is sampled. */
typedef struct short_key {
    uint8_t bytes[2 + 14];
} short_key;

static sl_bytes row_in(const short_key *key)
{
    return (sl_bytes){key->bytes + 2, key->bytes[1]};
}

static int key_order(const void *a, const void *b)
{
    return sl_bytes_compare(row_in(a), row_in(b));
}

static short_key random_key(uint64_t *random, int shared)
{
    short_key key = {{0, (uint8_t)(shared + below(random, 12))}};
    bool highest = below(random, 4) == 0;
    for (int at = 0; at < key.bytes[1]; at++)
        key.bytes[2 + at] = at < shared ? 'a' : highest || below(random, 2) ? 0xFF : 0;
    return key;
}

static void key_samples_rule_out_only_other_rows(void **state)
{
    (void)state;
    uint64_t random = 1;
    size_t ruled_out = 0;
    for (int round = 0; round < 500; round++) {
        short_key keys[60];
        size_t count = 1 + random_below(&random, SL_COUNT_OF(keys));
        for (size_t i = 0; i < count; i++)
            keys[i] = random_key(&random, round % 3);
        qsort(keys, count, sizeof *keys, key_order);
        sl_index_entry root[SL_COUNT_OF(keys)];
        for (size_t i = 0; i < count; i++)
            root[i] = (sl_index_entry){.key = {keys[i].bytes, sizeof *keys}};
        sl_store_file file = {.context = &(sl_store_context){.memory = &sl_system_allocator},
                              .hfile = &(sl_hfile){.root = root}};
        for (int search = 0; search < 30; search++) {
            short_key sought = random_key(&random, below(&random, 3));
            sl_range range = sl_narrow_keys(&file, NULL, count, row_in(&sought));
            assert_true(range.first <= range.end && range.end <= count);
            assert_true(range.first == 0 || key_order(&keys[range.first - 1], &sought) < 0);
            assert_true(range.end == count || key_order(&keys[range.end], &sought) > 0);
            ruled_out += count - (range.end - range.first);
        }
        sl_free(&sl_system_allocator, file.root_samples);
    }
    assert_true(ruled_out > 100000);
}

typedef struct census {
    long live, most;
    long fails_in; /* counts down to the allocation that fails; 0 for none */
} census;

static void *counting_resize(void *context, void *memory, size_t size)
{
    census *self = context;
    if (size > 0 && self->fails_in > 0 && --self->fails_in == 0)
        return NULL;
    self->live += (memory == NULL) - (size == 0);
    self->most = self->live > self->most ? self->live : self->most;
    return sl_system_allocator.resize(NULL, memory, size);
}

static sl_server *open_counted_server(census *allocations)
{
    sl_env env = sl_system_env();
    env.memory = (sl_allocator){counting_resize, allocations};
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open_with(&env, NULL, NULL, &server, &err));
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    return server;
}

static void a_scan_that_drops_every_row_holds_few_of_its_blocks(void **state)
{
    (void)state;
    census allocations = {0};
    sl_server *server = open_counted_server(&allocations);
    sl_error err;
    run_step(server,
             "{'op':'load','table':'t','prefix':'r','rows':400,'columns':['f:p'],'value_bytes':70000}");
    assert_ok(sl_flush(server, "t", &err));
    sl_scan *scan = sl_scan_new();
    sl_scan_set_filter(scan, sl_text("SingleColumnValueFilter('f', 'p', =, 'binary:none')"));
    sl_scan_set_cache_blocks(scan, false);
    sl_scan_set_read_type(scan, SL_READ_STREAM);
    long before = allocations.most = allocations.live;
    sl_buffer text = new_text();
    assert_ok(describe_scan(server, "t", scan, &text, &err));
    assert_int_equal(sl_server_counter(server, SL_ALL_TRAFFIC, SL_ROWS_FILTERED), 400);
    assert_in_range(allocations.most - before, 1, 200); /* each of the 400 blocks takes several */
    sl_buffer_free(&text);
    sl_scan_free(scan);
    sl_server_close(server);
}

static void results_outlast_their_blocks_in_the_cache_and_their_server(void **state)
{
    (void)state;
    census allocations = {0};
    sl_server *server = open_counted_server(&allocations);
    sl_error err;
    run_step(server, "{'op':'load','table':'t','prefix':'r','rows':900,'columns':['f:p'],'value_bytes':20}");
    assert_ok(sl_flush(server, "t", &err));
    sl_scan *scan = sl_scan_new();
    sl_buffer before = new_text(), after = new_text();
    assert_ok(describe_scan(server, "t", scan, &before, &err));
    sl_scanner *scanner;
    const sl_result *result;
    assert_ok(sl_scanner_open(server, "t", scan, &scanner, &err));
    assert_ok(sl_scanner_next(scanner, &result, &err));
    sl_server_close(server);
    do
        describe_result(&after, result);
    while (sl_scanner_next(scanner, &result, &err) == SL_OK);
    assert_string_equal(text_of(&after), text_of(&before));
    sl_scanner_close(scanner);
    assert_int_equal(allocations.live, 0);
    sl_buffer_free(&before);
    sl_buffer_free(&after);
    sl_scan_free(scan);
}

static void a_full_memstore_leaves_its_memory_to_the_next(void **state)
{
    (void)state;
    census allocations = {0};
    sl_server *server = open_counted_server(&allocations);
    const sl_arena *spare = &server->servers->host.spare_memory;
    sl_error err;
    sl_schema *schema;
    assert_ok(sl_describe_table(server, "t", &schema, &err));
    sl_schema_set(schema, NULL, "MEMSTORE_FLUSHSIZE", "6000000");
    assert_ok(sl_alter_table(server, schema, &err));
    sl_schema_free(schema);
    static const char load[] =
        "{'op':'load','table':'t','prefix':'r','rows':%d,'columns':['f:p'],'value_bytes':10000}";
    run_step(server, load, 650);
    size_t left = spare->used;
    assert_in_range(left, 3000000, 6000000);
    run_step(server, load, 200);
    assert_in_range(spare->used, 1, left - 1);
    assert_ok(sl_flush(server, "t", &err));
    assert_int_equal(spare->used, 0);
    run_step(server, load, 650);
    sl_server_close(server);
    assert_int_equal(allocations.live, 0);
}

/* The rows that a `load` numbers from `first` to before `end`, each with one cell. */
static void assert_next_rows(sl_scanner *scanner, int first, int end)
{
    sl_error err;
    for (int i = first; i < end; i++) {
        const sl_result *result;
        assert_ok(sl_scanner_next(scanner, &result, &err));
        assert_int_equal(sl_result_count(result), 1);
        char number[16];
        snprintf(number, sizeof number, "%08d", i);
        sl_bytes row = sl_result_row(result);
        assert_memory_equal(row.data + row.size - 8, number, 8);
    }
}

static sl_scanner *open_and_free(sl_server *server, sl_scan *scan)
{
    sl_error err;
    sl_scanner *scanner;
    assert_ok(sl_scanner_open(server, "t", scan, &scanner, &err));
    sl_scan_free(scan);
    return scanner;
}

static void a_run_takes_no_cell_that_is_too_new(void **state)
{
    sl_server *server = *state;
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    run_step(server, "{'op':'load','table':'t','prefix':'r','rows':50,'columns':['f:p'],'value_bytes':1}");
    sl_scan *scan = sl_scan_new();
    sl_scan_set_caching(scan, 10);
    sl_scanner *scanner = open_and_free(server, scan);
    assert_next_rows(scanner, 0, 1);
    run_step(server, "{'op':'load','table':'t','prefix':'r','rows':50,'columns':['f:q'],'value_bytes':1}");
    run_step(server, "{'op':'flush','table':'t'}");
    assert_next_rows(scanner, 1, 50);
    sl_scanner_close(scanner);
}

/* An explained scan takes no shortcut. */
static void assert_shortcuts_keep_the_cells(sl_server *server)
{
    sl_error err;
    sl_scan *scan = sl_scan_new();
    sl_scan_set_read_type(scan, SL_READ_STREAM);
    sl_buffer fast = new_text(), plain = new_text();
    assert_ok(describe_scan(server, "t", scan, &fast, &err));
    sl_scan_set_explain(scan, true);
    assert_ok(describe_scan(server, "t", scan, &plain, &err));
    assert_string_equal(text_of(&fast), text_of(&plain));
    sl_buffer_free(&fast);
    sl_buffer_free(&plain);
    sl_scan_free(scan);
}

/* Each letter is a row. */
static void put_rows(sl_server *server, const char *rows, const char *value)
{
    for (; *rows; rows++)
        run_step(server, "{'op':'put','table':'t','row':'%c','cells':[['f:p',1,'%s']]}", *rows, value);
}

static void a_run_does_not_choose_between_equal_cells(void **state)
{
    sl_server *server = *state;
    run_step(server,
             "{'op':'create','table':'t','families':[{'NAME':'f'}],'attributes':{'DURABILITY':'SKIP_WAL'}}");
    put_rows(server, "acde", "flushed");
    run_step(server, "{'op':'flush','table':'t'}");
    put_rows(server, "bc", "unflushed");
    assert_shortcuts_keep_the_cells(server);
}

/* Loads the table's first file, as if it had SKIP_RESET_SEQ_ID, which scanlab does not write. */
static void load_with_own_sequence_id(sl_server *server, const char *row, int64_t sequence_id)
{
    sl_error err;
    scratch_dir dir = scratch_dir_make();
    file_path path = path_in(&dir, "file");
    sl_env env = sl_system_env();
    sl_hfile_options options = default_file_options();
    cell_list list = {0};
    sl_cell cell = put_cell(row, "p", sl_text("loaded"));
    cell.sequence_id = sequence_id;
    cell_list_add(&list, &cell);
    assert_ok(write_cells(&env, path.text, &options, &list, &err));
    run_step(server, "{'op':'bulk_load','table':'t','files':['%s']}", path.text);
    sl_store_file *file =
        sl_catalog_table(&server->catalog, "t")->regions.items[0]->stores.items[0]->files.items[0];
    file->info.keeps_sequence_ids = file->hfile->keeps_sequence_ids = true;
    cell_list_free(&list);
    scratch_dir_remove(&dir);
}

/* One of these ids is that of the memstore's cell in the same row. */
static void a_run_does_not_choose_between_the_memstore_and_a_file_with_its_own_ids(void **state)
{
    sl_server *server = *state;
    for (int64_t sequence_id = 1; sequence_id < 25; sequence_id++) {
        run_step(server, "{'op':'start'}");
        run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
        load_with_own_sequence_id(server, "e", sequence_id);
        put_rows(server, "acfg", "older");
        run_step(server, "{'op':'flush','table':'t'}");
        put_rows(server, "bdfg", "newer");
        run_step(server, "{'op':'flush','table':'t'}");
        put_rows(server, "e", "unflushed");
        assert_shortcuts_keep_the_cells(server);
    }
}

static void assert_got_from_cache(sl_server *server, const char *table, sl_status status, size_t cells)
{
    sl_scan *get = sl_scan_new();
    for (int turn = 0; turn < 2; turn++) {
        sl_result *result = NULL;
        assert_status(sl_get(server, table, sl_text("r00000004"), get, &result, NULL), status);
        assert_int_equal(sl_result_count(result), cells);
        sl_result_free(result);
    }
    sl_scan_free(get);
}

static void a_plain_get_heeds_expiry_other_families_and_the_limit_on_rows(void **state)
{
    sl_server *server = *state;
    sl_error err;
    static const char load[] =
        "{'op':'load','table':'%s','prefix':'r','rows':9,'columns':[%s],'value_bytes':60,'ts':%d}";
    assert_ok(sl_clock_freeze(server, 2000, &err));
    run_step(server, "{'op':'create','table':'aging','families':[{'NAME':'f','TTL':3}]}");
    run_step(server, "{'op':'create','table':'two','families':[{'NAME':'f'},{'NAME':'g'}]}");
    run_step(server, "{'op':'create','table':'narrow','families':[{'NAME':'f'}],"
                     "'attributes':{'hbase.table.max.rowsize':'150'}}");
    run_step(server, load, "aging", "'f:old'", 1000);
    run_step(server, load, "aging", "'f:young'", 2000);
    run_step(server, load, "two", "'f:p','g:p'", 2000);
    run_step(server, load, "narrow", "'f:p','f:q'", 2000);
    assert_ok(sl_flush(server, "aging", &err));
    assert_ok(sl_flush(server, "two", &err));
    assert_ok(sl_flush(server, "narrow", &err));
    assert_got_from_cache(server, "aging", SL_OK, 2);
    assert_int_equal(stores_of(server)->shortcuts_taken[SL_PLAIN_GET], 1);
    assert_ok(sl_clock_freeze(server, 4001, &err));
    assert_got_from_cache(server, "aging", SL_OK, 1);
    assert_got_from_cache(server, "two", SL_OK, 2);
    assert_got_from_cache(server, "narrow", SL_ROW_TOO_BIG, 0);
}

static void a_reply_may_end_with_a_run(void **state)
{
    sl_server *server = *state;
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    run_step(server, "{'op':'load','table':'t','prefix':'r','rows':9,'columns':['f:p'],'value_bytes':1}");
    run_step(server, "{'op':'delete','table':'t','row':'s'}");
    run_step(server, "{'op':'flush','table':'t'}");
    for (int partial = 0; partial < 2; partial++) {
        sl_scan *scan = sl_scan_new();
        sl_scan_set_allow_partial(scan, partial);
        sl_scanner *scanner = open_and_free(server, scan);
        assert_next_rows(scanner, 0, 9);
        sl_scanner_close(scanner);
    }
}

/* Encoded, all the blocks fit the cache. Decoded they take 24 MB, so it empties some and fills them again. */
static void runs_are_read_from_a_cache_that_empties_blocks(void **state)
{
    (void)state;
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open((const char *[]){"hfile.block.cache.memory.size=3000000", NULL}, &server, &err));
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f','DATA_BLOCK_ENCODING':'PREFIX'}]}");
    run_step(server,
             "{'op':'load','table':'t','prefix':'%0500d','rows':45000,'columns':['f:p'],'value_bytes':1}", 0);
    assert_ok(sl_flush(server, "t", &err));
    sl_scan *scan = sl_scan_new();
    sl_scan_set_read_type(scan, SL_READ_PREAD);
    sl_scanner *waiting = open_and_free(server, scan);
    assert_next_rows(waiting, 0, 1);
    for (int i = 0; i < 2; i++) {
        sl_scanner *scanner = open_and_free(server, sl_scan_new());
        assert_next_rows(scanner, 0, 45000);
        sl_scanner_close(scanner);
    }
    assert_next_rows(waiting, 1, 45000);
    assert_int_equal(sl_server_counter(server, SL_ALL_TRAFFIC, SL_EVICTED), 0);
    sl_scanner_close(waiting);
    sl_server_close(server);
}

/* Rows grow wider, so the room for their cells is allocated again and again. */
static void a_run_without_memory_fails_and_loses_no_row(void **state)
{
    (void)state;
    census allocations = {0};
    sl_server *server = open_counted_server(&allocations);
    sl_error err;
    for (int column = 0; column < 40; column++)
        run_step(
            server,
            "{'op':'load','table':'t','prefix':'r','from':%d,'rows':%d,'columns':['f:%d'],'value_bytes':9}",
            column, 40 - column, column);
    assert_ok(sl_flush(server, "t", &err));
    for (int packed = 0; packed < 2; packed++) {
        sl_scan *scan = sl_scan_new();
        sl_scan_set_allow_partial(scan, packed);
        long failures = 0;
        for (bool failed = true; failed; failures++) {
            sl_scanner *scanner;
            assert_ok(sl_scanner_open(server, "t", scan, &scanner, &err));
            allocations.fails_in = failures + 1;
            const sl_result *result;
            sl_status status;
            size_t rows = 0;
            while ((status = sl_scanner_next(scanner, &result, &err)) == SL_OK)
                assert_int_equal(sl_result_count(result), ++rows);
            failed = allocations.fails_in == 0;
            allocations.fails_in = 0;
            assert_true(status == SL_END ? rows == 40 : failed && status == SL_NO_MEMORY);
            sl_scanner_close(scanner);
        }
        assert_true(failures > 10);
        sl_scan_free(scan);
    }
    sl_server_close(server);
    assert_int_equal(allocations.live, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shortcut_is_taken_and_changes_nothing),
        cmocka_unit_test(key_samples_rule_out_only_other_rows),
        cmocka_unit_test(a_scan_that_drops_every_row_holds_few_of_its_blocks),
        cmocka_unit_test(results_outlast_their_blocks_in_the_cache_and_their_server),
        cmocka_unit_test(a_full_memstore_leaves_its_memory_to_the_next),
        server_test(a_run_takes_no_cell_that_is_too_new),
        server_test(a_run_does_not_choose_between_equal_cells),
        server_test(a_run_does_not_choose_between_the_memstore_and_a_file_with_its_own_ids),
        server_test(a_plain_get_heeds_expiry_other_families_and_the_limit_on_rows),
        server_test(a_reply_may_end_with_a_run),
        cmocka_unit_test(runs_are_read_from_a_cache_that_empties_blocks),
        cmocka_unit_test(a_run_without_memory_fails_and_loses_no_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
