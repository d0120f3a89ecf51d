/* Scenario steps that the recorded cases lack, and steps that are malformed. */
#include <md5.h>
#include <stdlib.h>

#include "tests/engine/engine.h"

static void create_table(sl_server *server)
{
    run_step(
        server,
        "{'op':'create','table':'t','families':[{'NAME':'f','VERSIONS':3},{'NAME':'g'}],'splits':['m']}");
    run_step(server,
             "{'op':'batch','table':'t','mutations':[{'op':'put','row':'a','cells':[['f:q',1,'one']]},"
             "{'op':'put','row':'z','cells':[['g:q',2,'two']]}]}");
}

static void a_step_is_text_and_so_is_its_answer(void **state)
{
    sl_error err;
    char *answer;
    assert_ok(sl_step(*state, "{\"op\":\"clock\"}", &answer, &err));
    assert_string_equal(answer, "{\"now\":1000}");
    free(answer);
    assert_status(sl_step(*state, "{\"op\":\"flush\",\"table\":\"t\"}", &answer, &err), SL_TABLE_NOT_FOUND);
    assert_contains(answer, "\"error\":\"TableNotFoundException\"");
    free(answer);
    static const char *const not_steps[] = {"",  "[]", "{", "{} {}", "{\"op\":\"clock\",\"op\":\"clock\"}",
                                            NULL};
    for (size_t i = 0; i < SL_COUNT_OF(not_steps); i++) {
        assert_status(sl_step(*state, not_steps[i], &answer, &err), SL_BAD_STEP);
        assert_null(answer);
    }
}

static void a_malformed_step_is_named_and_does_nothing(void **state)
{
    static const char *const cases[][2] = {
        {"{}", "\"op\" is missing"},
        {"{'op':'frob'}", "unknown op \"frob\""},
        {"{'op':'flush'}", "flush: \"table\" is missing"},
        {"{'op':'flush','table':['t']}", "table must be text"},
        {"{'op':'flush','table':'t\\u0000'}", "zero byte"},
        {"{'op':'scan','table':'t','cacheing':1}", "unknown field \"cacheing\""},
        {"{'op':'scan','table':'t','caching':1.5}", "caching must be a whole number"},
        {"{'op':'scan','table':'t','caching':'1x'}", "caching must be a whole number"},
        {"{'op':'scan','table':'t','limit':4294967297}", "32 bits"},
        {"{'op':'scan','table':'t','reversed':'maybe'}", "false, true"},
        {"{'op':'scan','table':'t','read_type':'FAST'}", "DEFAULT, PREAD, STREAM"},
        {"{'op':'scan','table':'t','columns':'f'}", "columns must be a list"},
        {"{'op':'scan','table':'t','time_range':[1]}", "[from, before]"},
        {"{'op':'scan','table':'t','family_time_ranges':[]}", "must be an object"},
        {"{'op':'get','table':'t'}", "\"rows\" is missing"},
        {"{'op':'next'}", "\"scanner\" is missing"},
        {"{'op':'put','table':'t','row':1.5,'cells':[['f:q',1,'v']]}", "in quotes"},
        {"{'op':'put','table':'t','row':'b','cells':[['f:q',1,'v'],['f:q','v']]}", "a cell is"},
        {"{'op':'delete','table':'t','row':'a','marks':[['f:q',1,'Erase']]}", "DeleteColumn"},
        {"{'op':'delete','table':'t','row':'a','marks':'f'}", "must be a list"},
        {"{'op':'batch','table':'t','mutations':[{'op':'delete','row':'a'},{'op':'get','row':'a'}]}",
         "must be one of"},
        {"{'op':'check_and_mutate','table':'t','row':'a','mutations':[{'op':'delete'}]}",
         "\"if\" is missing"},
        {"{'op':'load','table':'t','prefix':'r','rows':-1,'columns':[],'value_bytes':1}", "negative"},
        {"{'op':'load','table':'t','prefix':'r','rows':1,'value_bytes':1}", "\"columns\" is missing"},
        {"{'op':'put','table':'t','row':'b'}", "\"cells\" is missing"},
        {"{'op':'increment','table':'t','row':'b','cells':[['f:n',null]]}", "amount"},
        {"{'op':'create','table':'u'}", "\"families\" is missing"},
        {"{'op':'alter','table':'t','delete_families':['f\\\\x00z']}", "zero byte"},
        {"{'op':'scan','table':'t','stop_inclusive':[1]}", "stop_inclusive"},
        {"{'op':'next','scanner':'s','n':-1}", "negative"},
        {"{'op':'fault','table':'t','kind':'slow_scan'}", "fault: "},
        {"{'op':'fault','table':'t','kind':'server_busy','call':0}", "fault: "},
        {"{'op':'start','config':{'scanlab.sead':1}}", "no such setting"},
        {"{'op':'create','table':'u','families':[{'VERSIONS':1}]}", "needs a NAME"},
        {"{'op':'alter','table':'t','families':[{'NAME':'f','VERSION':1}]}", "unknown family attribute"},
        {"{'op':'alter','table':'t','attributes':{'READ_ONLY':true}}", "unknown table attribute"},
        {"{'op':'fault','table':'t','kind':'gremlin'}", "reply_lost"},
        {"{'op':'start','config':{'hbase.rpc.timeout':'soon'}}", "hbase.rpc.timeout"},
    };
    create_table(*state);
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        sl_error err;
        json_t *answer;
        assert_refused(try_step(*state, cases[i][0], &answer, &err), SL_BAD_STEP, cases[i][1]);
        assert_null(answer);
        assert_cells(*state, "t", "a/f:q/1=one z/g:q/2=two ");
    }
}

static void numbers_and_bytes_can_be_written_in_several_ways(void **state)
{
    run_step(*state, "{'op':'create','table':'t','families':[{'name':'f','versions':'2'}]}");
    run_step(*state,
             "{'op':'PUT','table':'t','row':12,'cells':[['f:\\\\x00',1e3,true],['f:q','7','\\u00e9']]}");
    assert_cells(*state, "t", "12/f:\\x00/1000=true 12/f:q/7=\\xC3\\xA9 ");
}

static void start_empties_the_server_and_freezes_its_clock(void **state)
{
    create_table(*state);
    run_step(*state, "{'op':'open','table':'t','scanner':'s'}");
    run_step(*state, "{'op':'start'}");
    assert_answer(*state, "{'op':'clock'}", "{'now':1700000000000}");
    assert_answer(*state, "{'op':'scan','table':'t'}", "{'error':'TableNotFoundException'}");
    assert_answer(*state, "{'op':'next','scanner':'s'}", "{'error':'IllegalStateException'}");
}

static void clock_sets_advances_and_runs(void **state)
{
    run_step(*state, "{'op':'clock','set':50,'advance':5}");
    assert_answer(*state, "{'op':'clock'}", "{'now':55}");
    run_step(*state, "{'op':'clock','running':true}");
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    run_step(*state, "{'op':'delete','table':'t','row':'a'}");
    run_step(*state, "{'op':'put','table':'t','row':'a','cells':[['f:q',null,'v']]}");
    run_step(*state, "{'op':'clock','running':false}");
    assert_answer(*state, "{'op':'get','table':'t','rows':['a']}", "{'count':1}");
}

static void increments_and_appends_answer_with_the_new_value(void **state)
{
    create_table(*state);
    run_step(*state, "{'op':'increment','table':'t','row':'n','cells':[['f:n',60]]}");
    assert_answer(*state, "{'op':'increment','table':'t','row':'n','cells':[['f:n',5]]}",
                  "{'results':[{'row':'n','cells':[['f:n',1001,'"
                  "\\\\x00\\\\x00\\\\x00\\\\x00\\\\x00\\\\x00\\\\x00A']]}]}");
    assert_answer(*state, "{'op':'append','table':'t','row':'a','cells':[['f:q','!']],'time_range':[0,2]}",
                  "{'results':[{'row':'a','cells':[['f:q',1000,'one!']]}]}");
    assert_answer(*state, "{'op':'increment','table':'t','row':'a','cells':[['f:q',1]]}",
                  "{'error':'DoNotRetryIOException'}");
}

static void check_and_mutate_says_whether_it_applied(void **state)
{
    static const struct {
        const char *condition;
        bool holds;
    } cases[] = {
        {"{'column':'f:q','value':'one'}", true},
        {"{'column':'f:q','value':'one','time_range':[2,9]}", false},
        {"{'column':'f:absent'}", true},
        {"{'column':'f:q','compare':'<','value':'a'}", true},
        {"{'column':'f:q','compare':'<=','value':'p'}", false},
        {"{'column':'f:q','compare':'!=','value':'one'}", false},
        {"{'column':'f:q','compare':'>=','value':'one'}", true},
        {"{'column':'f:q','compare':'>','value':'one'}", false},
        {"{'filter':'ValueFilter(=,`binary:one`)'}", true},
        {"{'filter':'ValueFilter(=,`binary:two`)'}", false},
    };
    create_table(*state);
    sl_buffer step = new_text();
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        sl_buffer_clear(&step);
        sl_buffer_printf(&step,
                         "{'op':'check_and_mutate','table':'t','row':'a','if':%s,"
                         "'mutations':[{'op':'append','cells':[['g:log','%zu']]}]}",
                         cases[i].condition, i);
        assert_answer(*state, text_of(&step), cases[i].holds ? "{'applied':true}" : "{'applied':false}");
    }
    sl_buffer_free(&step);
    assert_cells(*state, "t", "a/f:q/1=one a/g:log/1004=02368 z/g:q/2=two ");
}

static void mutate_row_is_all_or_nothing(void **state)
{
    create_table(*state);
    assert_answer(*state,
                  "{'op':'mutate_row','table':'t','row':'a','mutations':[{'op':'delete'},{'op':'put','cells':"
                  "[['h:q',1,'v']]}]}",
                  "{'error':'NoSuchColumnFamilyException'}");
    assert_answer(*state, "{'op':'exists','table':'t','rows':['a','b']}", "{'exists':[true,false]}");
    run_step(*state, "{'op':'mutate_row','table':'t','row':'a','mutations':[{'op':'delete','ts':4},{'op':'"
                     "put','cells':[['g:q',5,'v']]}]}");
    assert_cells(*state, "t", "a/g:q/5=v z/g:q/2=two ");
}

static void a_mutation_of_another_row_than_the_steps_is_refused(void **state)
{
    sl_error err;
    create_table(*state);
    assert_status(try_step(*state,
                           "{'op':'check_and_mutate','table':'t','row':'z','if':{'column':'g:q'},"
                           "'mutations':[{'op':'delete','row':'a'}]}",
                           NULL, &err),
                  SL_WRONG_ROW);
    assert_cells(*state, "t", "a/f:q/1=one z/g:q/2=two ");
}

/* Leaving the marker's column seeks to the very key of the put. HBase never gets past it. */
static void a_seek_to_a_file_cells_own_key_ends(void **state)
{
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f','KEEP_DELETED_CELLS':true}]}");
    run_step(*state, "{'op':'put','table':'t','row':'a','cells':[['f:',5,'hidden'],['f:q',5,'v']]}");
    run_step(*state, "{'op':'delete','table':'t','row':'a','marks':[['f:',5,'Delete']]}");
    run_step(*state, "{'op':'flush','table':'t'}");
    assert_answer(
        *state, "{'op':'scan','table':'t','raw':true,'reversed':true,'filter':'ColumnPaginationFilter(5,1)'}",
        "{'count':1}");
}

static void alter_adds_changes_and_deletes_families(void **state)
{
    create_table(*state);
    run_step(*state, "{'op':'alter','table':'t','families':[{'NAME':'h'},{'NAME':'f','VERSIONS':null}],'"
                     "delete_families':['g']}");
    run_step(*state, "{'op':'put','table':'t','row':'a','cells':[['f:q',2,'newer'],['h:q',1,'added']]}");
    assert_cells(*state, "t", "a/f:q/2=newer a/h:q/1=added ");
    assert_answer(*state, "{'op':'alter','table':'t','delete_families':['f','h']}",
                  "{'error':'InvalidFamilyOperationException'}");
}

static void split_adds_a_region_and_truncate_may_keep_them(void **state)
{
    create_table(*state);
    assert_answer(*state, "{'op':'split','table':'t'}", "{'error':'DoNotRetryIOException'}");
    run_step(*state, "{'op':'split','table':'t','row':'c'}");
    run_step(*state, "{'op':'disable','table':'t'}");
    run_step(*state, "{'op':'truncate','table':'t','keep_splits':true}");
    assert_answer(*state, "{'op':'regions','table':'t'}", "{'regions':['','c','m']}");
    assert_cells(*state, "t", "");
    run_step(*state, "{'op':'disable','table':'t'}");
    run_step(*state, "{'op':'truncate','table':'t'}");
    assert_answer(*state, "{'op':'regions','table':'t'}", "{'regions':['']}");
}

static void truncating_a_region_spares_the_others(void **state)
{
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f'}],'splits':['m']}");
    run_step(*state, "{'op':'put','table':'t','row':'a','cells':[['f:q',1,'flushed']]}");
    run_step(*state, "{'op':'flush','table':'t'}");
    run_step(*state, "{'op':'put','table':'t','row':'b','cells':[['f:q',1,'unflushed']]}");
    run_step(*state, "{'op':'put','table':'t','row':'z','cells':[['f:q',1,'kept']]}");
    run_step(*state, "{'op':'truncate_region','table':'t','row':'c'}");
    assert_cells(*state, "t", "z/f:q/1=kept ");
    assert_answer(*state, "{'op':'files','table':'t'}", "{'files':[]}");
}

static void a_direct_compaction_ignores_the_switch_and_may_be_made_major(void **state)
{
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    run_step(*state, "{'op':'put','table':'t','row':'a','cells':[['f:q',1,'v']]}");
    run_step(*state, "{'op':'delete','table':'t','row':'a'}");
    run_step(*state, "{'op':'flush','table':'t'}");
    run_step(*state, "{'op':'switch','of':'compactions','on':false}");
    run_step(*state, "{'op':'on_region','table':'t','action':'major_compact','later':true}");
    run_step(*state, "{'op':'on_region','table':'t','action':'compact'}");
    assert_answer(*state, "{'op':'scan','table':'t','raw':true}", "{'count':1}");
    run_step(*state, "{'op':'on_region','table':'t','action':'compact','direct':true}");
    assert_answer(*state, "{'op':'scan','table':'t','raw':true}", "{'count':0}");
}

static void replicas_are_listed_and_known_by_name(void **state)
{
    run_step(*state,
             "{'op':'create','table':'t','families':[{'NAME':'f'}],'attributes':{'REGION_REPLICATION':2}}");
    run_step(*state, "{'op':'put','table':'t','row':'a','cells':[['f:q',1,'v']]}");
    sl_error err;
    json_t *answer;
    assert_ok(try_step(*state, "{'op':'inspect_server','server':0}", &answer, &err));
    const json_t *replica = json_array_get(json_object_get(answer, "regions"), 2);
    assert_int_equal(json_integer_value(json_object_get(replica, "replica")), 1);
    sl_words name = sl_say("t,,%lld_0001", json_integer_value(json_object_get(replica, "id")));
    json_decref(answer);
    char encoded[MD5_DIGEST_STRING_LENGTH];
    MD5Data((const uint8_t *)name.text, strlen(name.text), encoded);
    assert_answer(*state, sl_say("{'op':'inspect_region','region':'%s'}", encoded).text,
                  "{'server':0,'writes':1}");
    assert_answer(*state, "{'op':'scan','table':'hbase:meta','columns':['info:server_0001'],'quiet':true}",
                  "{'count':1}");
}

static size_t file_count(sl_server *server)
{
    sl_error err;
    json_t *answer;
    assert_ok(try_step(server, "{'op':'files','table':'t'}", &answer, &err));
    size_t count = json_array_size(json_object_get(answer, "files"));
    json_decref(answer);
    return count;
}

static void compact_waits_for_three_files(void **state)
{
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    for (int i = 1; i <= 3; i++) {
        run_step(*state, "{'op':'put','table':'t','row':%d,'cells':[['f:q',1,'v']]}", i);
        run_step(*state, "{'op':'flush','table':'t'}");
        run_step(*state, "{'op':'compact','table':'t'}");
        assert_int_equal(file_count(*state), i < 3 ? i : 1);
    }
    assert_cells(*state, "t", "1/f:q/1=v 2/f:q/1=v 3/f:q/1=v ");
    assert_answer(*state, "{'op':'clear_block_cache','table':'t'}", "{'count':1}");
}

static void a_memstore_past_its_own_or_the_servers_limit_is_flushed(void **state)
{
    static const char *const limits[] = {"hbase.hregion.memstore.flush.size", "scanlab.memstore.limit"};
    for (size_t i = 0; i < SL_COUNT_OF(limits); i++) {
        run_step(*state, "{'op':'start','config':{'%s':10000}}", limits[i]);
        create_table(*state);
        assert_int_equal(file_count(*state), 0);
        run_step(*state,
                 "{'op':'load','table':'t','prefix':'b','rows':1,'columns':['f:q'],'value_bytes':10000}");
        assert_int_equal(file_count(*state), 1);
    }
}

static void bulk_load_names_the_files_that_lie_in_no_familys_folder(void **state)
{
    sl_error err;
    run_step(*state, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    assert_refused(sl_bulk_load(*state, "t", (const char *[]){FIXTURES "/hfiles/loads/excluded/f"}, 1, &err),
                   SL_IO, "excluded/f/0a is passed over");
}

static void bulk_load_of_a_missing_file_names_it(void **state)
{
    sl_error err;
    create_table(*state);
    assert_refused(try_step(*state, "{'op':'bulk_load','table':'t','files':['no-such.hfile']}", NULL, &err),
                   SL_IO, "no-such.hfile");
}

static void a_lasting_fault_fails_scans_until_it_is_cleared(void **state)
{
    create_table(*state);
    run_step(*state, "{'op':'fault','table':'t','kind':'damaged_block','always':true}");
    sl_error err;
    assert_refused(try_step(*state, "{'op':'scan','table':'t'}", NULL, &err), SL_IO, "damaged_block");
    run_step(*state, "{'op':'clear_faults','table':'t'}");
    assert_answer(*state, "{'op':'scan','table':'t'}", "{'count':2}");
}

static void opening_a_name_again_starts_its_scan_anew(void **state)
{
    create_table(*state);
    for (int i = 0; i < 2; i++) {
        run_step(*state, "{'op':'open','table':'t','scanner':'s','family_time_ranges':{'g':[0,null]}}");
        assert_answer(*state, "{'op':'next','scanner':'s','n':1}",
                      "{'results':[{'row':'a','cells':[['f:q',1,'one']]}]}");
    }
    run_step(*state, "{'op':'close','scanner':'s'}");
    assert_answer(*state, "{'op':'close','scanner':'s'}", "{'error':'IllegalStateException'}");
}

static void counters_answers_by_traffic_and_then_resets(void **state)
{
    create_table(*state);
    assert_answer(*state, "{'op':'counters','table':'t','reset':true}",
                  "{'counters':{'all':{'RPC_CALLS':1,'write_requests':2},'gets':{},'scans':{},'other':{'RPC_"
                  "CALLS':1,'write_requests':2}}}");
    assert_answer(*state, "{'op':'counters','table':'t'}",
                  "{'counters':{'all':{},'gets':{},'scans':{},'other':{}}}");
    assert_answer(*state, "{'op':'counters','table':'u'}", "{'error':'TableNotFoundException'}");
}

static void differences_ignore_nulls_messages_and_absent_zeros(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"{'count':null,'metrics':{'a':0,'b':null}}", "{'count':1,'metrics':{'b':2},'message':'m'}", "[]"},
        {"{'count':1}", "{'count':2}", "[['count',1,2]]"},
        {"{'count':1.0,'cache':{'hits':'2','misses':0.0}}", "{'count':1,'cache':{'hits':2}}", "[]"},
        {"{'results':[{'cells':[['f:q',1e3,'v']]}],'r':1}",
         "{'results':[{'cells':[['f:q',1000,'v']]}],'r':1.0}", "[]"},
        {"{'count':1.5,'row':'01','a':[{'b':1,'c':1}]}", "{'count':1,'row':'1','a':[{'b':1}]}",
         "[['count',1.5,1],['row','01','1'],['a',[{'b':1,'c':1}],[{'b':1}]]]"},
        {"{}", "{'error':'E'}", "[['error',null,'E']]"},
        {"{'cache':{'hits':1}}", "{}", "[['hits',1,0]]"},
        {"{}", "{'metrics':{'a':1}}", "[['a',0,1]]"},
    };
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        json_t *expected = parse_json(cases[i][0]), *answer = parse_json(cases[i][1]),
               *right = parse_json(cases[i][2]);
        json_t *differences = sl_answer_differences(expected, answer);
        assert_true(json_equal(differences, right));
        json_decref(expected);
        json_decref(answer);
        json_decref(right);
        json_decref(differences);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        server_test(a_step_is_text_and_so_is_its_answer),
        server_test(a_malformed_step_is_named_and_does_nothing),
        server_test(numbers_and_bytes_can_be_written_in_several_ways),
        server_test(start_empties_the_server_and_freezes_its_clock),
        server_test(clock_sets_advances_and_runs),
        server_test(increments_and_appends_answer_with_the_new_value),
        server_test(check_and_mutate_says_whether_it_applied),
        server_test(mutate_row_is_all_or_nothing),
        server_test(a_mutation_of_another_row_than_the_steps_is_refused),
        server_test(a_seek_to_a_file_cells_own_key_ends),
        server_test(alter_adds_changes_and_deletes_families),
        server_test(split_adds_a_region_and_truncate_may_keep_them),
        server_test(truncating_a_region_spares_the_others),
        server_test(a_direct_compaction_ignores_the_switch_and_may_be_made_major),
        server_test(replicas_are_listed_and_known_by_name),
        server_test(compact_waits_for_three_files),
        server_test(a_memstore_past_its_own_or_the_servers_limit_is_flushed),
        server_test(bulk_load_names_the_files_that_lie_in_no_familys_folder),
        server_test(bulk_load_of_a_missing_file_names_it),
        server_test(a_lasting_fault_fails_scans_until_it_is_cleared),
        server_test(opening_a_name_again_starts_its_scan_anew),
        server_test(counters_answers_by_traffic_and_then_resets),
        cmocka_unit_test(differences_ignore_nulls_messages_and_absent_zeros),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
