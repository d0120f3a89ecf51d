#include "tests/observe/random_scans.h"

#include <stdio.h>
#include <stdlib.h>

#define PICK(random, ...) \
    ((const char *[]){__VA_ARGS__})[random_below(random, SL_COUNT_OF(((const char *[]){__VA_ARGS__})))]
#define ANY_ROW(random) \
    PICK(random, "a", "a\\\\x00", "aa", "ab", "b", "bb", "c", "d", "m", "mm", "x", "\\\\xFF")
#define ANY_QUALIFIER(random) PICK(random, "", "p", "p", "q", "q", "qq", "r", "s")

static const char *const families[] = {"a", "b", "c"};

static int below(uint64_t *random, int bound)
{
    return (int)random_below(random, (uint64_t)bound);
}

static void create(sl_server *server, uint64_t *random, int family_count)
{
    sl_buffer list = new_text();
    for (int i = 0; i < family_count; i++) {
        sl_buffer_printf(&list, "%s{'NAME':'%s','VERSIONS':%d", i > 0 ? "," : "", families[i],
                         1 + below(random, 3));
        sl_buffer_printf(&list, ",'BLOCKSIZE':%s", PICK(random, "1", "100", "65536"));
        sl_buffer_printf(&list, ",'BLOOMFILTER':'%s'}", PICK(random, "NONE", "ROW", "ROWCOL"));
    }
    run_step(server, "{'op':'create','table':'t','families':[%s],'splits':[%s]}", text_of(&list),
             PICK(random, "", "", "'b'", "'a\\\\x00','m'", "'ab','c','cc'"));
    sl_buffer_free(&list);
}

static void write_cell(sl_server *server, uint64_t *random, int family_count, bool family_markers)
{
    const char *row = ANY_ROW(random), *family = families[below(random, family_count)];
    const char *qualifier = ANY_QUALIFIER(random);
    int time = 1 + below(random, 9), kind = below(random, 16);
    if (kind > 1)
        run_step(server, "{'op':'put','table':'t','row':'%s','cells':[['%s:%s',%d,'v%d']]}", row, family,
                 qualifier, time, kind % 3);
    else
        run_step(server, "{'op':'delete','table':'t','row':'%s','marks':[['%s:%s',%d,'%s']]}", row, family,
                 qualifier, time,
                 kind == 1 && family_markers ? "DeleteFamily" : PICK(random, "Delete", "DeleteColumn"));
}

sl_server *open_random_table(uint64_t seed)
{
    void *server;
    open_server(&server);
    int family_count = seed % 2 ? 3 : 1, flushes = below(&seed, 3);
    bool family_markers = below(&seed, 2);
    create(server, &seed, family_count);
    for (int left = 20 + below(&seed, 130); left > 0; left--) {
        write_cell(server, &seed, family_count, family_markers);
        if (below(&seed, 60) < flushes)
            run_step(server, "{'op':'flush','table':'t'}");
    }
    return server;
}

static void add_filter(sl_buffer *step, uint64_t *random, int depth)
{
    if (below(random, 20) == 0) {
        sl_buffer_printf(step, "['FuzzyRowFilter',%s]",
                         PICK(random, "['m','0']", "['m','0']", "['ab','10']", "['aa','01'],['m','0']"));
        return;
    }
    if (depth < 2 && below(random, 4) == 0) {
        sl_buffer_printf(step, "['%s',", PICK(random, "AND", "OR"));
        add_filter(step, random, depth + 1);
        sl_buffer_printf(step, ",");
        add_filter(step, random, depth + 1);
        sl_buffer_printf(step, "]");
        return;
    }
    sl_buffer_printf(step, "%s",
                     PICK(random, "['RowFilter','!=','binary:b']", "['RowFilter','>=','binary:ab']",
                          "['PrefixFilter','a']", "['PrefixFilter','m']", "['InclusiveStopFilter','c']",
                          "['RowSetFilter','aa','c','mm']",
                          "['MultiRowRangeFilter',['aa',true,'bb',false],['d',false,'x',true]]",
                          "['QualifierFilter','!=','binary:q']", "['ValueFilter','=','binary:v1']",
                          "['FamilyFilter','!=','binary:b']", "['ColumnPrefixFilter','q']",
                          "['ColumnRangeFilter','p',false,'r',true]", "['ColumnPaginationFilter',2,1]",
                          "['FirstKeyOnlyFilter']", "['KeyOnlyFilter']", "['TimestampsFilter',[2,3,5,8]]",
                          "['SingleColumnValueFilter','a','p','!=','binary:v0',true]",
                          "['SingleColumnValueExcludeFilter','a','q','=','binary:v1']",
                          "['SKIP',['ValueFilter','!=','binary:v2']]", "['DependentColumnFilter','a','p']"));
}

static bool one_in(uint64_t *random, int count)
{
    return below(random, count) == 0;
}

json_t *random_scan(uint64_t *random)
{
    static const struct {
        const char *key;
        int one_in, highest;
    } numbers[] = {{"versions", 2, 3},          {"caching", 3, 4}, {"batch", 4, 4},
                   {"max_result_size", 4, 600}, {"limit", 5, 6},   {"family_limit", 10, 3},
                   {"family_offset", 10, 2}};
    static const struct {
        const char *key;
        int one_in;
    } flags[] = {{"allow_partial", 2},  {"reversed", 3},       {"need_cursor", 4},    {"raw", 10},
                 {"load_on_demand", 3}, {"stop_inclusive", 2}, {"start_inclusive", 2}};
    sl_buffer text = new_text();
    sl_buffer_printf(&text, "{'op':'scan','table':'t'");
    for (size_t i = 0; i < SL_COUNT_OF(numbers); i++)
        if (one_in(random, numbers[i].one_in))
            sl_buffer_printf(&text, ",'%s':%d", numbers[i].key, 1 + below(random, numbers[i].highest));
    for (size_t i = 0; i < SL_COUNT_OF(flags); i++)
        sl_buffer_printf(&text, ",'%s':%s", flags[i].key, one_in(random, flags[i].one_in) ? "true" : "false");
    if (one_in(random, 3))
        sl_buffer_printf(&text, ",'start':'%s'", ANY_ROW(random));
    if (one_in(random, 4))
        sl_buffer_printf(&text, ",'stop':'%s'", ANY_ROW(random));
    if (one_in(random, 6))
        sl_buffer_printf(&text, ",'time_range':[3,8]");
    if (one_in(random, 3))
        sl_buffer_printf(&text, ",'columns':[%s]",
                         PICK(random, "'a'", "'a:p'", "'a:p','a:q','a:r'", "'a:','a:q'",
                              "'a:p','b:q','c:p','c:r'", "'a:q','b'"));
    if (one_in(random, 2)) {
        sl_buffer_printf(&text, ",'filter':");
        add_filter(&text, random, 0);
    }
    sl_buffer_printf(&text, "}");
    json_t *step = parse_json(text_of(&text));
    sl_buffer_free(&text);
    return step;
}

json_t *answer_to(sl_server *server, const json_t *step)
{
    sl_error err;
    json_t *answer;
    sl_run_step(server, step, &answer, &err);
    if (!answer)
        fail_msg("%s", err.message);
    return answer;
}

json_t *ask(sl_server *server, const char *format, ...)
{
    char step[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(step, sizeof step, format, arguments);
    va_end(arguments);
    sl_error err;
    json_t *answer;
    assert_ok(try_step(server, step, &answer, &err));
    return answer;
}

json_t *find(const json_t *json, const char *path)
{
    while (*path) {
        size_t size = strcspn(path, ".");
        json = json_is_array(json) ? json_array_get(json, strtoul(path, NULL, 10))
                                   : json_object_getn(json, path, size);
        path += size + (path[size] == '.');
    }
    return (json_t *)json;
}

int64_t number_at(const json_t *json, const char *path)
{
    return json_integer_value(find(json, path));
}

void fail_each_allocation(void (*fill)(sl_server *server, int rows), int rows, const char *const *steps,
                          size_t count)
{
    timed_env env;
    bool fired = true;
    for (long failing = 1; fired; failing++) {
        sl_server *server = open_timed_server(&env, 1000);
        fill(server, rows);
        faulty_env_arm(&env.faulty, failing, 0);
        sl_error err;
        for (size_t i = 0; i < count; i++) {
            sl_status status = try_step(server, steps[i], NULL, &err);
            assert_true(status == SL_OK || (status == SL_NO_MEMORY && env.faulty.fired));
        }
        fired = env.faulty.fired;
        faulty_env_arm(&env.faulty, 0, 0);
        assert_answer(server, "{'op':'scan','table':'t','quiet':true}", sl_say("{'count':%d}", rows).text);
        sl_server_close(server);
        assert_int_equal(env.faulty.live_allocations, 0);
    }
}
