/* Fails each allocation and each I/O call of a workload in turn, and damages store files. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/engine/engine.h"
#include "tests/support/inside.h"

typedef enum failure_leaves {
    SAME_CELLS,
    SAME_FILES, /* and the same cells */
    ANY_PART,   /* it is several calls, or its answer is made after its write */
} failure_leaves;

static const struct {
    const char *step;
    failure_leaves leaves;
} workload[] = {
    {"{'op':'start','config':{'hfile.block.cache.memory.size':40000,'hbase.lru.blockcache.min.factor':0.9}}",
     ANY_PART},
    {"{'op':'create_namespace','namespace':'n'}", SAME_FILES},
    {"{'op':'create','table':'t','families':[{'NAME':'f','BLOCKSIZE':200,'VERSIONS':3,'BLOOMFILTER':'ROWCOL'}"
     ","
     "{'NAME':'g','BLOCKSIZE':300,'DATA_BLOCK_ENCODING':'FAST_DIFF','COMPRESSION':'SNAPPY',"
     "'NEW_VERSION_BEHAVIOR':true,'IS_MOB':true,'MOB_THRESHOLD':20}]}",
     SAME_FILES},
    {"{'op':'put','table':'t','row':'a','cells':[['f:q',1,'one'],['g:q',1,'\\\\x00']],'ttl':2000000000000}",
     SAME_FILES},
    {"{'op':'load','table':'t','prefix':'r','rows':12,'columns':['f:q','g:q'],'value_bytes':30,'ts':2}",
     ANY_PART},
    {"{'op':'flush','table':'t'}", SAME_FILES},
    {"{'op':'delete','table':'t','row':'r00000003'}", SAME_FILES},
    {"{'op':'delete','table':'t','row':'r00000004','marks':[['f:q',null,'Delete'],['g',2,'"
     "DeleteFamilyVersion']]}",
     SAME_FILES},
    {"{'op':'mutate_row','table':'t','row':'b','mutations':[{'op':'put','cells':[['f:q',3,'x']]},{'op':'"
     "delete','marks':[['g:q',3,'DeleteColumn']]}]}",
     SAME_FILES},
    {"{'op':'flush','table':'t'}", SAME_FILES},
    {"{'op':'increment','table':'t','row':'c','cells':[['f:n',5]]}", ANY_PART},
    {"{'op':'append','table':'t','row':'a','cells':[['f:q','more']]}", ANY_PART},
    {"{'op':'check_and_mutate','table':'t','row':'b','if':{'column':'f:q','value':'x'},'mutations':[{'op':'"
     "put','cells':[['g:r',4,'y']]}]}",
     SAME_FILES},
    {"{'op':'get','table':'t','rows':['a','r00000005','z'],'columns':['f:q','g'],'versions':2}", SAME_FILES},
    {"{'op':'exists','table':'t','rows':['a','z']}", SAME_FILES},
    {"{'op':'scan','table':'t','caching':4,'start':'a','start_inclusive':false}", SAME_FILES},
    {"{'op':'scan','table':'t','reversed':true,'max_result_size':100,'columns':['f:q','g']}", SAME_FILES},
    {"{'op':'scan','table':'t','raw':true,'batch':1,'read_type':'STREAM','prefix':'r'}", SAME_FILES},
    {"{'op':'scan','table':'t','filter':'SingleColumnValueFilter(`f`,`q`,>,`binary:r`,true,true) AND "
     "KeyOnlyFilter()'}",
     SAME_FILES},
    {"{'op':'open','table':'t','scanner':'s','caching':1}", SAME_FILES},
    {"{'op':'next','scanner':'s','n':2}", ANY_PART},
    {"{'op':'flush','table':'t'}", SAME_FILES},
    {"{'op':'compact','table':'t'}", SAME_CELLS},
    {"{'op':'next','scanner':'s','n':2}", ANY_PART},
    {"{'op':'major_compact','table':'t'}", SAME_CELLS},
    {"{'op':'put','table':'t','row':'z','cells':[['f:q',5,'last']]}", SAME_FILES},
    {"{'op':'split','table':'t','row':'r00000006'}", SAME_CELLS},
    {"{'op':'alter','table':'t','families':[{'NAME':'h'},{'NAME':'f','PREFETCH_BLOCKS_ON_OPEN':true}],'"
     "delete_families':['g']}",
     SAME_CELLS},
    {"{'op':'scan','table':'t','versions':3}", SAME_FILES},
    {"{'op':'scan','table':'t','reversed':true,'read_type':'STREAM'}", SAME_FILES},
    {"{'op':'compact','table':'t'}", SAME_CELLS},
    {"{'op':'merge','table':'t','row':'r00000005'}", SAME_CELLS},
    {"{'op':'compact','table':'t'}", SAME_CELLS},
    {"{'op':'run_janitor'}", SAME_FILES},
    {"{'op':'split','table':'t'}", SAME_CELLS},
    {"{'op':'truncate_region','table':'t','row':'z'}", SAME_CELLS},
    {"{'op':'disable','table':'t'}", SAME_CELLS},
    {"{'op':'enable','table':'t'}", SAME_FILES},
    {"{'op':'disable','table':'t'}", SAME_CELLS},
    {"{'op':'truncate','table':'t','keep_splits':true}", SAME_FILES},
    {"{'op':'disable','table':'t'}", SAME_CELLS},
    {"{'op':'drop','table':'t'}", SAME_FILES},
    {"{'op':'drop_namespace','namespace':'n'}", SAME_FILES},
};

/* Without what a retry may change. */
static json_t *answer_to(sl_server *server, const char *step, sl_error *err)
{
    json_t *answer;
    err->status = try_step(server, step, &answer, err);
    json_object_del(answer, "metrics");
    json_object_del(answer, "cache");
    return answer;
}

static json_t *look_at_table(sl_server *server, bool with_files)
{
    sl_error err;
    json_t *cells = answer_to(server, "{'op':'scan','table':'t','versions':9,'cache_blocks':false}", &err);
    if (with_files)
        json_object_set_new(cells, "files", answer_to(server, "{'op':'files','table':'t'}", &err));
    return cells;
}

/* Takes `got`. */
static void assert_same(const json_t *expected, json_t *got, size_t index, long nth)
{
    if (!json_equal(expected, got))
        fail_msg("%s with call %ld failing:\nexpected %.350s\ngot %.350s", workload[index].step, nth,
                 json_dumps(expected, JSON_COMPACT), got ? json_dumps(got, JSON_COMPACT) : "nothing");
    json_decref(got);
}

static sl_server *run_up_to(faulty_env *faulty, size_t index)
{
    sl_error err;
    sl_server *server;
    faulty_env_init(faulty);
    assert_ok(sl_server_open_with(&faulty->env, NULL, NULL, &server, &err));
    for (size_t i = 0; i < index; i++)
        run_step(server, "%s", workload[i].step);
    return server;
}

static void close_without_leak(const faulty_env *faulty, sl_server *server)
{
    sl_server_close(server);
    assert_int_equal(faulty->live_allocations, 0);
}

/* A failure that should change nothing is followed by the next one on the same server. Returns how many
 * fired. */
static long fail_each_call_of_step(size_t index, bool io)
{
    sl_error err;
    faulty_env faulty;
    failure_leaves leaves = workload[index].leaves;
    sl_server *server = run_up_to(&faulty, index);
    json_t *before = look_at_table(server, leaves == SAME_FILES);
    json_t *right_answer = answer_to(server, workload[index].step, &err);
    assert_ok(err.status);
    json_t *after = look_at_table(server, false);
    long nth = 0;
    for (bool fired = true, spoilt = true; fired;) {
        if (spoilt) {
            close_without_leak(&faulty, server);
            server = run_up_to(&faulty, index);
        }
        sl_clear_block_cache(server, "t", NULL, NULL);
        nth++;
        faulty_env_arm(&faulty, io ? 0 : nth, io ? nth : 0);
        json_t *answer = answer_to(server, workload[index].step, &err);
        fired = faulty.fired;
        faulty_env_arm(&faulty, 0, 0);
        spoilt = err.status == SL_OK || leaves == ANY_PART;
        if (err.status == SL_OK) {
            assert_same(right_answer, answer, index, nth);
            assert_same(after, look_at_table(server, false), index, nth);
            continue;
        }
        json_decref(answer);
        if (!fired || err.status != (io ? SL_IO : SL_NO_MEMORY))
            fail_msg("%s with call %ld failing: %s: %s", workload[index].step, nth,
                     sl_status_name(err.status), err.message);
        if (leaves != ANY_PART)
            assert_same(before, look_at_table(server, leaves == SAME_FILES), index, nth);
    }
    close_without_leak(&faulty, server);
    json_decref(before);
    json_decref(right_answer);
    json_decref(after);
    return nth - 1;
}

static void fail_each_call(bool io)
{
    int descriptors = open_descriptors();
    long failures = 0;
    for (size_t i = 0; i < SL_COUNT_OF(workload); i++)
        failures += fail_each_call_of_step(i, io);
    assert_true(failures > 100);
    assert_int_equal(open_descriptors(), descriptors);
}

static void a_failed_allocation_is_an_error_that_changes_nothing(void **state)
{
    (void)state;
    fail_each_call(false);
}

static void a_failed_io_call_is_an_error_that_changes_nothing(void **state)
{
    (void)state;
    fail_each_call(true);
}

static void a_server_that_fails_to_open_holds_nothing(void **state)
{
    (void)state;
    int descriptors = open_descriptors();
    sl_setting bucket[] = {{"hbase.bucketcache.ioengine", "offheap"},
                           {"hbase.bucketcache.size", "4"},
                           {"hbase.bucketcache.bucket.sizes", "5120,9216"}};
    faulty_env faulty;
    faulty_env_init(&faulty);
    sl_error err;
    sl_server *server = NULL;
    for (long nth = 1; !server; nth++) {
        faulty_env_arm(&faulty, nth, 0);
        sl_status status = sl_server_open_with(
            &faulty.env, NULL, &(sl_settings){.items = bucket, .count = SL_COUNT_OF(bucket)}, &server, &err);
        assert_status(status, faulty.fired ? SL_NO_MEMORY : SL_OK);
        assert_true(server || faulty.live_allocations == 0);
    }
    close_without_leak(&faulty, server);
    assert_int_equal(open_descriptors(), descriptors);
}

static sl_path only_store_file(const sl_server *server)
{
    sl_error err;
    sl_path path;
    glob_t found;
    assert_ok(sl_directory_path(&server->directory, &path, &err, "data/default/t/*/f/*"));
    assert_int_equal(glob(path.text, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    snprintf(path.text, sizeof path.text, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static void flip_bit(const sl_path *path, off_t offset)
{
    int fd = open(path->text, O_RDWR);
    uint8_t byte;
    assert_int_equal(pread(fd, &byte, 1, offset), 1);
    byte ^= (uint8_t)(1 << offset % 8);
    assert_int_equal(pwrite(fd, &byte, 1, offset), 1);
    close(fd);
}

static sl_path flush_uncached_rows(sl_server *server, sl_buffer *cells)
{
    sl_error err;
    run_step(server,
             "{'op':'create','table':'t','families':[{'NAME':'f','BLOCKSIZE':100,'BLOCKCACHE':false}]}");
    run_step(server, "{'op':'load','table':'t','prefix':'r','rows':6,'columns':['f:q'],'value_bytes':20}");
    assert_ok(describe_cells(server, "t", cells, &err));
    assert_ok(sl_flush(server, "t", &err));
    return only_store_file(server);
}

static void a_damaged_block_is_named_and_never_read_as_cells(void **state)
{
    sl_server *server = *state;
    sl_error err;
    sl_buffer right = new_text(), got = new_text();
    sl_path path = flush_uncached_rows(server, &right);
    const sl_hfile *file =
        server->catalog.tables.items[0]->regions.items[0]->stores.items[0]->files.items[0]->hfile;
    for (off_t offset = 0; offset < file->last_data_offset + 100; offset++) {
        flip_bit(&path, offset);
        sl_buffer_clear(&got);
        assert_int_not_equal(describe_cells(server, "t", &got, &err), SL_OK);
        assert_contains(err.message, path.text);
        assert_contains(err.message, "offset");
        assert_int_equal(strncmp(text_of(&got), text_of(&right), got.size), 0);
        flip_bit(&path, offset);
    }
    assert_cells(server, "t", text_of(&right));
    sl_buffer_free(&right);
    sl_buffer_free(&got);
}

/* Each row in turn, also at the edges of blocks, is made to sort before or after all the others. */
static void without_checksums_a_row_out_of_order_is_damage(void **state)
{
    (void)state;
    const char *settings[] = {"hbase.table.sanity.checks=false", "hbase.hstore.checksum.algorithm=NULL",
                              NULL};
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open(settings, &server, &err));
    sl_buffer text = new_text();
    sl_path path = flush_uncached_rows(server, &text);
    int fd = open(path.text, O_RDWR);
    char file[2000];
    ssize_t size = read(fd, file, sizeof file);
    int rows = 0;
    for (ssize_t at = 0; at + 11 < size; at++) {
        /* The first and last rows are left alone, because one of the changes would keep them in order. */
        if (memcmp(file + at, "r0000000", 8) != 0 || !strchr("1234", file[at + 8]) ||
            memcmp(file + at + 9, "\1f", 2) != 0)
            continue;
        rows++;
        for (const char *letter = "az"; *letter; letter++) {
            assert_int_equal(pwrite(fd, letter, 1, at), 1);
            assert_int_not_equal(describe_cells(server, "t", &text, &err), SL_OK);
            assert_contains(err.message, "of the block is out of order");
        }
        assert_int_equal(pwrite(fd, "r", 1, at), 1);
        assert_ok(describe_cells(server, "t", &text, &err));
    }
    assert_int_equal(rows, 4);
    close(fd);
    sl_buffer_free(&text);
    sl_server_close(server);
}

static void a_compaction_that_meets_damage_keeps_its_input(void **state)
{
    sl_server *server = *state;
    sl_error err;
    sl_buffer right = new_text();
    sl_path path = flush_uncached_rows(server, &right);
    flip_bit(&path, 250);
    assert_int_not_equal(sl_major_compact(server, "t", &err), SL_OK);
    assert_contains(err.message, path.text);
    assert_string_equal(only_store_file(server).text, path.text);
    flip_bit(&path, 250);
    assert_cells(server, "t", text_of(&right));
    sl_buffer_free(&right);
}

static void a_file_cut_short_is_an_error_and_not_the_end_of_the_rows(void **state)
{
    sl_server *server = *state;
    sl_error err;
    sl_buffer text = new_text();
    sl_path path = flush_uncached_rows(server, &text);
    assert_int_equal(truncate(path.text, 200), 0);
    assert_int_not_equal(describe_cells(server, "t", &text, &err), SL_OK);
    assert_contains(err.message, path.text);
    sl_result *result;
    sl_scan *scan = sl_scan_new();
    assert_refused(sl_get(server, "t", sl_text("r00000005"), scan, &result, &err), SL_IO, path.text);
    assert_null(result);
    sl_scan_free(scan);
    sl_buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_is_an_error_that_changes_nothing),
        cmocka_unit_test(a_failed_io_call_is_an_error_that_changes_nothing),
        cmocka_unit_test(a_server_that_fails_to_open_holds_nothing),
        server_test(a_damaged_block_is_named_and_never_read_as_cells),
        cmocka_unit_test(without_checksums_a_row_out_of_order_is_damage),
        server_test(a_compaction_that_meets_damage_keeps_its_input),
        server_test(a_file_cut_short_is_an_error_and_not_the_end_of_the_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
