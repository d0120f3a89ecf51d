/* `scanlab report`, run as a user runs it. */
#include <stdio.h>
#include <stdlib.h>

#include "src/tools/report/report.h"
#include "src/tools/report/words.h"
#include "tests/support/sandbox.h"

#define SCENARIO(name) (FIXTURES "/reports/" name ".jsonl")
#define TABLE                                                                                              \
    "{\"op\":\"create\",\"table\":\"t\",\"families\":[{\"NAME\":\"f\",\"BLOCKSIZE\":4096,\"BLOOMFILTER\":" \
    "\"NONE\"}]}\n"                                                                                        \
    "{\"op\":\"load\",\"table\":\"t\",\"prefix\":\"r\",\"rows\":40,\"columns\":[\"f:q\"],\"value_bytes\":" \
    "1000}\n"
#define FLUSH "{\"op\":\"flush\",\"table\":\"t\"}\n"
#define GET "{\"op\":\"get\",\"table\":\"t\",\"rows\":[\"r00000001\",\"r00000009\",\"r00000017\"]}\n"
#define SCAN "{\"op\":\"scan\",\"table\":\"t\"}\n"

#define report(self, input, ...) succeeded(self, program_run(self, input, "report", __VA_ARGS__))

static const char *succeeded(const sandbox *self, const char *out)
{
    assert_string_equal(text_of(self->err), "");
    assert_int_equal(self->status, 0);
    return out;
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

/* Real HBase lost all 40 blocks in both caches, while its scans read 827 blocks and 800. Uncached scans
 * spared them and read 5,600, to which the server adds one for each switch to streaming. */
static void the_story_and_the_curve_agree_with_hbase(void **state)
{
    sandbox *self = *state;
    const char *text = report(self, "", SCENARIO("pollution"), "--sizes", "920000,1m,8m");
    assert_contains(
        text,
        "7 scans of \"big\", \"s0\" to \"s6\", together evicted 40 blocks that gets on \"hot\" had used.");
    assert_contains(text, "read 40 of them from disk again: their hit ratio was 0%.");
    assert_contains(text, "would have prevented it: those gets' hit ratio becomes 100%,");
    assert_contains(text, "read 5,607 blocks from disk instead of 827. A cache of 8 MiB instead of 898 KiB");
    const char *curve = report(self, "", SCENARIO("pollution"), "--sizes", "920000,1m", "--curve", "-");
    assert_contains(curve, "\n1,lru,920000,40,80,0.666667,4780,827,");
    assert_contains(curve, "\n1,bucket,1048576,40,80,0.666667,4807,800,");
    assert_null(strstr(curve, "bucket,920000"));
}

/* Only the last scan's inserts evict, and a scan that caches nothing has no part in it. */
static void scans_that_only_together_overfill_the_cache_share_the_blame(void **state)
{
    static const char *const tables[] = {"hot", "a", "b", "spared", "c"};
    sl_buffer steps = {.memory = &sl_system_allocator};
    sl_buffer_printf(&steps, "{'op':'start','config':{'hbase.bucketcache.ioengine':'offheap',"
                             "'hbase.bucketcache.size':1,'hbase.bucketcache.bucket.sizes':'1280'}}\n");
    for (size_t i = 0; i < SL_COUNT_OF(tables); i++) {
        sl_buffer_printf(
            &steps,
            "{'op':'create','table':'%s','families':[{'NAME':'f','BLOCKSIZE':1024}]}\n"
            "{'op':'load','table':'%s','prefix':'r','rows':2800,'columns':['f:q'],'value_bytes':100}\n"
            "{'op':'flush','table':'%s'}\n",
            tables[i], tables[i], tables[i]);
        if (i == 0)
            sl_buffer_printf(&steps, "{'op':'get','table':'hot','rows':['r00000001']}\n");
        else
            sl_buffer_printf(&steps,
                             "{'op':'scan','table':'%s','name':'%s','cache_blocks':%s,'quiet':true}\n",
                             tables[i], tables[i], i == 3 ? "false" : "true");
    }
    for (char *quote; (quote = strchr(text_of(steps), '\''));)
        *quote = '"';
    const char *text = report(*state, text_of(steps), "-");
    assert_contains(text, "3 scans of several tables, \"a\" to \"c\", together evicted 1 block that gets on");
    assert_contains(text, "Scan \"a\" and 2 others");
    sl_buffer_free(&steps);
}

static json_t *counters_after(sandbox *self, const char *start)
{
    sl_buffer file = {.memory = &sl_system_allocator}, steps = file;
    sl_buffer_printf(&steps, "%s%s{\"op\":\"counters\"}", start,
                     strchr(read_text(&file, FIXTURES "/reports", "beside.jsonl"), '\n'));
    const char *answers = succeeded(self, program_run(self, text_of(steps), "replay", "-"));
    sl_buffer_free(&file);
    sl_buffer_free(&steps);
    return json_loads(strstr(answers, "{\"counters\""), 0, NULL);
}

static long long counter(const json_t *answer, const char *traffic, const char *name)
{
    return json_integer_value(
        json_object_get(json_object_get(json_object_get(answer, "counters"), traffic), name));
}

static void each_point_of_the_curve_is_what_a_replay_with_that_cache_counts(void **state)
{
    sandbox *self = *state;
    char *curve = strdup(report(self, "", SCENARIO("beside"), "--curve", "-")), *rest = curve;
    int points[2] = {0};
    strsep(&rest, "\n");
    for (const char *line; *(line = strsep(&rest, "\n"));) {
        bool lru = strncmp(line, "1,lru,", 6) == 0;
        long long bytes = strtoll(strchr(line + 2, ',') + 1, NULL, 10);
        sl_words start =
            lru ? sl_say("{\"op\":\"start\",\"config\":{\"hfile.block.cache.memory.size\":%lld}}", bytes)
                : sl_say("{\"op\":\"start\",\"config\":{\"hbase.bucketcache.ioengine\":\"x\",\"hbase."
                         "bucketcache.size\":%lld,"
                         "\"hbase.bucketcache.bucket.sizes\":5120}}",
                         bytes >> 20);
        json_t *answer = counters_after(self, start.text);
        assert_contains(line, sl_say("%lld,%lld,%lld,", bytes, counter(answer, "gets", "hits"),
                                     counter(answer, "gets", "BLOCK_READ_OPS_COUNT"))
                                  .text);
        assert_contains(line, sl_say(",%lld,%lld,", counter(answer, "scans", "hits"),
                                     counter(answer, "scans", "BLOCK_READ_OPS_COUNT"))
                                  .text);
        json_decref(answer);
        points[lru]++;
    }
    assert_true(points[0] >= 2 && points[1] >= 8);
    free(curve);
}

/* A block is four cells of 1,032 bytes and a header of 33. */
static void the_trace_has_each_look_up_in_order_with_its_size(void **state)
{
    assert_string_equal(
        report((sandbox *)*state,
               TABLE FLUSH "{\"op\":\"scan\",\"table\":\"t\",\"limit\":6,\"cache_blocks\":false}\n" GET GET
                           "{\"op\":\"start\"}\n" TABLE FLUSH GET,
               "-", "--accesses", "-"),
        "time,block,size,hit,kind,traffic,run,table,scan\n"
        "0,1,4161,0,data,scans,1,\"t\",\"#1\"\n0,2,4161,0,data,scans,1,\"t\",\"#1\"\n"
        "1,1,4161,0,data,gets,1,\"t\",\"\"\n2,3,4161,0,data,gets,1,\"t\",\"\"\n3,4,4161,0,data,gets,1,\"t\","
        "\"\"\n"
        "4,1,4161,1,data,gets,1,\"t\",\"\"\n5,3,4161,1,data,gets,1,\"t\",\"\"\n6,4,4161,1,data,gets,1,\"t\","
        "\"\"\n"
        "7,5,4161,0,data,gets,2,\"t\",\"\"\n8,6,4161,0,data,gets,2,\"t\",\"\"\n9,7,4161,0,data,gets,2,\"t\","
        "\"\"\n");
}

static void names_and_row_keys_stay_text(void **state)
{
    sandbox *self = *state;
    assert_contains(report(self, "", SCENARIO("names"), "--accesses", "-"),
                    ",\"'=1+1,\"\"x\"\"\\x0A</title>");
    assert_contains(report(self, "", SCENARIO("names"), "--curve", "-"), ",\"'@second\"\n");
    assert_null(strchr(report(self, "", SCENARIO("names")), '\x01'));
    const char *page = report(self, "", SCENARIO("names"), "--html", "-");
    assert_contains(
        page, "first row: &#60;/title&#62;&#60;/rect&#62;&#60;img src=x id=&#39;injected&#39;&#62;&#38;amp;");
    assert_null(strstr(page, "<img"));
    json_t *as_utf8 = json_string(page);
    assert_non_null(as_utf8);
    json_decref(as_utf8);
}

static void the_page_blames_a_scan_that_runs_beside_the_gets(void **state)
{
    sandbox *self = *state;
    const char *page = report(self, "", SCENARIO("beside"), "--html", "-");
    assert_contains(page, "<tr class='harm'><td class='name'>scan &#34;nightly&#34; of <b>events</b></td><td "
                          "class='name'>gets of <b>users</b>");
}

static void each_call_is_drawn_with_its_rows_and_warnings_are_shown(void **state)
{
    sandbox *self = *state;
    const char *page = report(self, "", SCENARIO("scans"), "--html", "-");
    assert_contains(page, "ended by: caching\n30 rows scanned, 30 returned");
    assert_contains(page, "first row: row00000120\n");
    assert_contains(page, "Scanned <b>200 rows</b> and sent <b>20</b>");
    assert_contains(page, "last row: row00000199\n");
    assert_contains(page, "Calls 1,000 to 2,002;");
    assert_contains(page, "ended by: NotServingRegionException");
    assert_contains(page, "<p class='warning'><b>Scan &#34;a page&#34;: </b>");
    assert_contains(report(self, "", SCENARIO("scans"), "--sizes", "1m"), "\nWarning: Scan \"backwards\": ");
}

static void the_calls_of_a_recording_make_one_scan(void **state)
{
    sandbox *self = *state;
    const char *page = report(self, "", SCENARIO("recording"), "--html", "-");
    assert_contains(page, "Scan &#34;export&#34; of &#34;big&#34; evicted 1 block that gets on &#34;hot&#34; "
                          "had used. The gets");
    assert_contains(page, "would have prevented it");
    assert_contains(page, "Scanned <b>400 rows</b> and sent <b>400</b>");
    assert_int_equal(occurrences(page, "<h4>Scan "), 1);
}

static void stories_without_a_culprit_say_so(void **state)
{
    sandbox *self = *state;
    assert_string_equal(report(self, "", "-"),
                        "No get or scan reached the server, so there is nothing to draw.\n");
    assert_string_equal(report(self, "\n" GET, "-"),
                        "No get or scan reached the server, so there is nothing to draw.\n"
                        "1 step failed, the first on line 2 with TableNotFoundException.\n");
    assert_string_equal(report(self, TABLE GET, "-"), "3 gets needed no block of any file.\n");
    assert_contains(report(self, TABLE GET, "-", "--html", "-"), "the cache played no part");
    assert_contains(report(self, TABLE FLUSH GET "{\"op\":\"counters\",\"reset\":true}\n" GET, "-"),
                    "6 gets read 3 blocks from disk, with a hit ratio of 50%. No block was evicted");
    const char *text = report(self, TABLE FLUSH GET GET, "-", "-Dhfile.block.cache.memory.size=12000");
    assert_contains(
        text,
        "3 of those reads fetched a block that had been evicted, though not by a scan.\nA cache of 16 KiB");
    assert_contains(report(self, TABLE FLUSH GET SCAN, "-", "-Dhfile.block.cache.memory.size=18000"),
                    "No get had to read one of them again.");
}

static void a_cache_is_named_by_its_policy(void **state)
{
    sandbox *self = *state;
    const char *page = report(self, TABLE FLUSH GET SCAN GET, "-", "--html", "-",
                              "-Dhfile.block.cache.policy=TinyLFU", "-Dhfile.block.cache.memory.size=18000");
    assert_contains(page, "TinyLFU cache");
    assert_contains(page, "this run (TinyLFU)");
    assert_null(strstr(page, "LRU cache"));
}

static void the_remedy_also_covers_scans_that_would_have_done_it_next(void **state)
{
    const char *text = report(
        (sandbox *)*state,
        TABLE FLUSH GET
        "{\"op\":\"create\",\"table\":\"a\",\"families\":[{\"NAME\":\"f\"}]}\n"
        "{\"op\":\"load\",\"table\":\"a\",\"prefix\":\"r\",\"rows\":50,\"columns\":[\"f:q\"],\"value_bytes\":"
        "1000}\n"
        "{\"op\":\"flush\",\"table\":\"a\"}\n"
        "{\"op\":\"scan\",\"table\":\"a\"}\n{\"op\":\"scan\",\"table\":\"t\",\"start\":\"r00000021\"}\n" GET,
        "-", "-Dhfile.block.cache.memory.size=30000");
    assert_contains(text, "Scan #1 of \"a\" evicted 3 blocks");
    assert_contains(text, "would have prevented it");
}

static void labels_tell_runs_scans_and_steps_apart(void **state)
{
    const char *page = report(
        (sandbox *)*state,
        "{\"op\":\"start\"}\n{\"op\":\"start\",\"name\":\"the run\",\"about\":\"its point\"}\n" TABLE FLUSH
        "{\"op\":\"open\",\"table\":\"t\",\"scanner\":\"s\"}\n{\"op\":\"next\",\"scanner\":\"s\"}\n"
        "{\"op\":\"open\",\"table\":\"t\",\"scanner\":\"s\",\"limit\":2}\n{\"op\":\"next\",\"scanner\":\"s\"}"
        "\n"
        "{\"op\":\"open\",\"table\":\"t\",\"scanner\":\"unused\"}\n"
        "{\"op\":\"get\",\"table\":\"t\",\"rows\":[\"a\"],\"name\":\"<later>\"}\n",
        "-", "--html", "-");
    assert_contains(page, "<p class='where'>the run</p>");
    assert_contains(page, "<p class='about'>its point</p>");
    assert_null(strstr(page, "<h2"));
    assert_contains(page,
                    "2 scans read 10 blocks from disk. The costliest, #1 &#34;s&#34;, went through 40 rows");
    assert_contains(page, "anything, #2 &#34;s&#34;, went through 2 rows");
    assert_contains(page, "<li>1: &#60;later&#62;</li>");
}

static void only_runs_that_use_the_cache_get_its_charts(void **state)
{
    sandbox *self = *state;
    const char *page = report(self, TABLE FLUSH "{\"op\":\"scan\",\"table\":\"t\",\"cache_blocks\":false}",
                              "-", "--html", "-");
    assert_contains(page, "No data block was cached, so the cache played no part.");
    assert_contains(page, "The client's scan metrics say ");
    assert_int_equal(occurrences(page, "<h3>"), 1);
    page = report(self, TABLE FLUSH GET "{\"op\":\"start\"}\n" TABLE FLUSH GET, "-", "--html", "-");
    assert_int_equal(occurrences(page, "<h3>What is in the cache"), 2);
    assert_int_equal(occurrences(page, "<h3>What if"), 1);
}

static void a_page_is_the_same_each_time_even_if_the_clock_runs(void **state)
{
    sandbox *self = *state;
    /* With the real time, these cells would have expired. */
    const char *steps =
        "{\"op\":\"create\",\"table\":\"t\",\"families\":[{\"NAME\":\"f\",\"TTL\":100}]}\n"
        "{\"op\":\"put\",\"table\":\"t\",\"row\":\"a\",\"cells\":[[\"f:q\",null,\"v\"]]}\n" FLUSH
        "{\"op\":\"clock\",\"running\":true}\n" SCAN;
    char *first = strdup(report(self, steps, "-", "--html", "-"));
    assert_contains(first, "Scanned <b>1 row</b> and sent <b>1</b>");
    assert_string_equal(report(self, steps, "-", "--html", "-"), first);
    free(first);
}

static void a_long_scenario_makes_a_page_of_bounded_size(void **state)
{
    sandbox *self = *state;
    sl_buffer steps = {.memory = &sl_system_allocator};
    sl_buffer_printf(&steps,
                     TABLE FLUSH "{\"op\":\"scan\",\"table\":\"t\",\"name\":\"first\",\"caching\":1}\n");
    for (int i = 0; i < 1500; i++)
        sl_buffer_printf(&steps, GET "{\"op\":\"scan\",\"table\":\"t\",\"start\":\"r%08d\",\"limit\":3}\n",
                         i % 40);
    for (int i = 0; i < 40; i++)
        sl_buffer_printf(&steps,
                         "{\"op\":\"create\",\"table\":\"t%d\",\"families\":[{\"NAME\":\"f\"}]}\n"
                         "{\"op\":\"put\",\"table\":\"t%d\",\"row\":\"a\",\"cells\":[[\"f:q\",1,\"v\"]]}\n"
                         "{\"op\":\"flush\",\"table\":\"t%d\"}\n{\"op\":\"scan\",\"table\":\"t%d\"}\n",
                         i, i, i, i);
    for (int i = 0; i < 110; i++)
        sl_buffer_printf(&steps, "{\"op\":\"start\"}\n" TABLE GET);
    const char *page = report(self, text_of(steps), "-", "--html", "-", "--sizes", "1m",
                              "-Dhfile.block.cache.memory.size=30000");
    assert_in_range(strlen(page), 1, 200 * 1024);
    assert_contains(page, "These are the 18 of 1,541 scans");
    assert_contains(page, "Of 111 runs, 100 are listed and 8 drawn");
    assert_contains(page, "<i class='swatch c7'></i>other tables</li></ul>");
    assert_contains(page, " more rows, with ");
    assert_int_equal(occurrences(page, "aria-label='The rows that each call"), 18);
    sl_buffer_free(&steps);
}

#define assert_fails(self, exit_status, part, input, ...) \
    do {                                                  \
        program_run(self, input, "report", __VA_ARGS__);  \
        assert_contains(text_of((self)->err), part);      \
        assert_int_equal((self)->status, exit_status);    \
    } while (0)

static void bad_input_is_refused_and_no_file_is_harmed(void **state)
{
    sandbox *self = *state;
    sandbox_write(self, "kept", sl_text(GET));
    assert_fails(self, 1, "standard input: line 3: flush: \"table\" is missing", "\n\n{\"op\":\"flush\"}",
                 "-", "--html", "kept");
    assert_fails(self, 1, "line 2: not one JSON object", GET "{", "-", "--html", "kept");
    assert_fails(self, 1, "line 2: start: ", GET "{\"op\":\"start\",\"config\":{\"scanlab.x\":1}}", "-",
                 "--html", "kept");
    assert_fails(self, 2, "./kept is the scenario itself", "", "kept", "--curve", "./kept");
    assert_fails(self, 2, "cannot both go to kept", "", "-", "--curve", "kept", "--html", "kept");
    assert_fails(self, 1, "cannot write nowhere/a.html", "", "-", "--html", "nowhere/a.html");
    assert_fails(self, 1, "cannot open absent", "", "absent");
    assert_fails(self, 2, "takes one scenario", "", "--html", "kept");
    assert_fails(self, 2, "takes no --dir", "", "-", "--dir", "d");
    assert_fails(self, 2, "must rise", "", "-", "--sizes", "2m,1m");
    assert_fails(self, 2, "--sizes", "", "-", "--sizes", "1m,large");
    assert_fails(self, 2, "--sizes", "", "-", "--sizes", "1m,");
    assert_contains(report(self, "", "--help"), "--accesses FILE");
    sl_buffer kept = {.memory = &sl_system_allocator};
    assert_string_equal(read_text(&kept, self->dir.path, "kept"), GET);
    sl_buffer_free(&kept);
}

static json_t *steps_of(const char *name)
{
    sl_buffer file = {.memory = &sl_system_allocator};
    json_t *steps = json_array();
    for (const char *line = read_text(&file, FIXTURES "/reports", name); *line; line = strchr(line, '\n') + 1)
        json_array_append_new(steps, json_loads(line, JSON_DISABLE_EOF_CHECK, NULL));
    sl_buffer_free(&file);
    return steps;
}

/* Most of the allocations are the server's, which has its own test, so a seeded sample is enough. */
static void a_lack_of_memory_gives_an_error_or_the_same_page_and_leaks_nothing(void **state)
{
    sandbox *self = *state;
    json_t *steps = steps_of("recording.jsonl");
    faulty_env faulty;
    faulty_env_init(&faulty);
    sl_words path = sl_say("%s/page", self->dir.path), csv = sl_say("%s/csv", self->dir.path);
    sl_report_options options = {.title = "t",
                                 .env = faulty.env,
                                 .sizes = &(int64_t){1 << 20},
                                 .size_count = 1,
                                 .page = path.text,
                                 .text = csv.text,
                                 .curve_csv = csv.text,
                                 .accesses_csv = csv.text};
    sl_buffer whole = {.memory = &sl_system_allocator}, page = whole;
    sl_error err;
    assert_ok(sl_report(steps, &options, &err));
    read_text(&whole, self->dir.path, "page");
    uint64_t allocations = (uint64_t)faulty.allocations, random = 1;
    for (int i = 0; i < 150; i++) {
        faulty_env_arm(&faulty, 1 + (long)random_below(&random, allocations), 0);
        sl_status status = sl_report(steps, &options, &err);
        assert_true(status == SL_OK || status == SL_NO_MEMORY);
        assert_string_equal(read_text(&page, self->dir.path, "page"), text_of(whole));
        assert_int_equal(faulty.live_allocations, 0);
    }
    sl_buffer_free(&whole);
    sl_buffer_free(&page);
    json_decref(steps);
}

static void numbers_are_never_rounded_to_all_or_none(void **state)
{
    (void)state;
    assert_string_equal(sl_say_share(1, 10000).text, "under 0.1%");
    assert_string_equal(sl_say_share(9999, 10000).text, "over 99.9%");
    assert_string_equal(sl_say_share(2, 3).text, "66.7%");
    assert_string_equal(sl_say_count(1000007).text, "1,000,007");
    assert_string_equal(sl_say_bytes(1536).text, "1.5 KiB");
    assert_string_equal(sl_say_time(1234567).text, "1,235 ms");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(scans_that_only_together_overfill_the_cache_share_the_blame),
        sandbox_test(the_story_and_the_curve_agree_with_hbase),
        sandbox_test(each_point_of_the_curve_is_what_a_replay_with_that_cache_counts),
        sandbox_test(the_trace_has_each_look_up_in_order_with_its_size),
        sandbox_test(names_and_row_keys_stay_text),
        sandbox_test(the_page_blames_a_scan_that_runs_beside_the_gets),
        sandbox_test(each_call_is_drawn_with_its_rows_and_warnings_are_shown),
        sandbox_test(the_calls_of_a_recording_make_one_scan),
        sandbox_test(stories_without_a_culprit_say_so),
        sandbox_test(a_cache_is_named_by_its_policy),
        sandbox_test(the_remedy_also_covers_scans_that_would_have_done_it_next),
        sandbox_test(labels_tell_runs_scans_and_steps_apart),
        sandbox_test(a_page_is_the_same_each_time_even_if_the_clock_runs),
        sandbox_test(a_long_scenario_makes_a_page_of_bounded_size),
        sandbox_test(bad_input_is_refused_and_no_file_is_harmed),
        sandbox_test(only_runs_that_use_the_cache_get_its_charts),
        sandbox_test(a_lack_of_memory_gives_an_error_or_the_same_page_and_leaks_nothing),
        cmocka_unit_test(numbers_are_never_rounded_to_all_or_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
