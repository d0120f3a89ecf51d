/* The server's clock, over a wall clock that the test moves. */
#include <stdio.h>
#include <stdlib.h>

#include "src/engine/cluster/cluster.h"
#include "tests/engine/engine.h"

typedef struct bench {
    timed_env env;
    sl_server *server;
} bench;

static int set_up(void **state)
{
    bench *self = *state = calloc(1, sizeof *self);
    self->server = open_timed_server(&self->env, 5000);
    run_step(self->server, "{'op':'create','table':'t','families':[{'NAME':'f','VERSIONS':9}]}");
    return 0;
}

static int tear_down(void **state)
{
    bench *self = *state;
    sl_server_close(self->server);
    free(self);
    return 0;
}

static void put(const bench *self, const char *row, const char *value)
{
    sl_error err;
    assert_ok(sl_put(self->server, "t", row, "f:q", value, &err));
}

static void it_follows_the_wall_clock_but_never_backwards(void **state)
{
    bench *self = *state;
    assert_int_equal(sl_clock_now(self->server), 5000);
    self->env.now += 30;
    assert_int_equal(sl_clock_now(self->server), 5030);
    self->env.now -= 1000;
    assert_int_equal(sl_clock_now(self->server), 5030);
}

static void it_runs_on_from_where_it_was_frozen(void **state)
{
    bench *self = *state;
    sl_error err;
    assert_ok(sl_clock_freeze(self->server, 100, &err));
    self->env.now += 30;
    assert_ok(sl_clock_advance(self->server, 5, &err));
    assert_int_equal(sl_clock_now(self->server), 105);
    assert_ok(sl_clock_run(self->server, &err));
    self->env.now += 7;
    assert_int_equal(sl_clock_now(self->server), 112);
}

static void it_refuses_to_leave_the_range_of_timestamps(void **state)
{
    bench *self = *state;
    sl_error err;
    assert_status(sl_clock_freeze(self->server, -1, &err), SL_ILLEGAL_ARGUMENT);
    assert_status(sl_clock_freeze(self->server, INT64_MAX, &err), SL_ILLEGAL_ARGUMENT);
    assert_status(sl_clock_advance(self->server, -5001, &err), SL_ILLEGAL_ARGUMENT);
    assert_status(sl_clock_advance(self->server, INT64_MAX, &err), SL_ILLEGAL_ARGUMENT);
    assert_int_equal(sl_clock_now(self->server), 5000);
}

static void a_busy_row_runs_ahead_alone(void **state)
{
    bench *self = *state;
    put(self, "a", "1");
    put(self, "a", "2");
    put(self, "a", "3");
    put(self, "b", "4");
    assert_int_equal(sl_clock_now(self->server), 5000);
    self->env.now++;
    put(self, "a", "5");
    self->env.now += 9;
    put(self, "a", "6");
    assert_cells(self->server, "t",
                 "a/f:q/5010=6 a/f:q/5003=5 a/f:q/5002=3 a/f:q/5001=2 a/f:q/5000=1 b/f:q/5000=4 ");
}

static void a_busy_row_expires_nothing_and_can_be_deleted(void **state)
{
    bench *self = *state;
    run_step(self->server, "{'op':'put','table':'t','row':'a','cells':[['f:brief',null,'v']],'ttl':50}");
    for (int i = 0; i < 3000; i++) {
        run_step(self->server, "{'op':'increment','table':'t','row':'a','cells':[['f:n',1]]}");
        put(self, sl_show((sl_bytes){(const uint8_t *)&i, sizeof i}).text, "a row to be forgotten");
    }
    run_step(self->server, "{'op':'delete','table':'t','row':'a','marks':[['f:n',null,'DeleteColumn']]}");
    assert_answer(self->server, "{'op':'get','table':'t','rows':['a']}",
                  "{'results':[{'row':'a','cells':[['f:brief',5000,'v']]}]}");
}

static void freezing_hides_no_write_unless_it_goes_back(void **state)
{
    bench *self = *state;
    sl_error err;
    put(self, "a", "1");
    put(self, "a", "2");
    assert_ok(sl_clock_freeze(self->server, 5000, &err));
    put(self, "a", "3");
    assert_ok(sl_clock_freeze(self->server, 70, &err));
    put(self, "a", "4");
    assert_ok(sl_clock_run(self->server, &err));
    put(self, "a", "5");
    assert_cells(self->server, "t", "a/f:q/5001=3 a/f:q/5000=1 a/f:q/71=5 a/f:q/70=4 ");
}

static void a_put_after_a_delete_is_hidden_only_on_a_frozen_clock(void **state)
{
    bench *self = *state;
    sl_error err;
    run_step(self->server, "{'op':'delete','table':'t','row':'a'}");
    put(self, "a", "seen");
    assert_ok(sl_clock_freeze(self->server, 9000, &err));
    run_step(self->server, "{'op':'delete','table':'t','row':'b'}");
    put(self, "b", "hidden");
    assert_cells(self->server, "t", "a/f:q/5001=seen ");
}

static void versions_stay_apart_among_many_rows(void **state)
{
    bench *self = *state;
    for (int round = 0; round < 3; round++) {
        run_step(self->server,
                 "{'op':'load','table':'t','prefix':'r','rows':5000,'columns':['f:q'],'value_bytes':1}");
        self->env.now++;
    }
    assert_answer(self->server, "{'op':'scan','table':'t','versions':9,'batch':1,'quiet':true}",
                  "{'count':15000}");
}

static int64_t read_time(void *time, bool *ticks)
{
    *ticks = false;
    return *(int64_t *)time;
}

static void it_follows_an_outside_clock_while_that_has_a_time(void **state)
{
    bench *self = *state;
    static int64_t outside;
    sl_follow_clock(self->server, (sl_outside_clock){read_time, &outside});
    outside = 70;
    put(self, "a", "1");
    put(self, "a", "2");
    outside = -1;
    put(self, "b", "3");
    assert_cells(self->server, "t", "a/f:q/70=2 b/f:q/5000=3 ");
}

#define bench_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        bench_test(it_follows_the_wall_clock_but_never_backwards),
        bench_test(it_runs_on_from_where_it_was_frozen),
        bench_test(it_follows_an_outside_clock_while_that_has_a_time),
        bench_test(it_refuses_to_leave_the_range_of_timestamps),
        bench_test(a_busy_row_runs_ahead_alone),
        bench_test(a_busy_row_expires_nothing_and_can_be_deleted),
        bench_test(freezing_hides_no_write_unless_it_goes_back),
        bench_test(a_put_after_a_delete_is_hidden_only_on_a_frozen_clock),
        bench_test(versions_stay_apart_among_many_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
