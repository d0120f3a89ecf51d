/* Fails each allocation in turn while the doors open and a client visits one of them, and each allocation and
 * file operation while its calls go through a host of coprocessors. */
#include <errno.h>

#include "tests/hardening/host.h"
#include "tests/support/inside.h"

typedef struct attempt {
    sl_buffer reply;
    bool fired;
} attempt;

/* Scanners' ids come from it. */
static int64_t still_clock(void *context)
{
    (void)context;
    return SL_START_OF_TIME;
}

static void assert_usable(sl_server *server, int port, const visit *planned)
{
    sl_buffer reply = exchange(port, sl_buffer_bytes(&planned->requests));
    assert_true(holds(&reply, planned->last_words));
    sl_buffer_free(&reply);
    assert_true(kept_row_is_intact(server));
}

static attempt visit_with_failure(const visit *planned, long nth)
{
    sl_error err;
    faulty_env faulty;
    sl_server *server;
    int rpc_port, port = 0;
    faulty_env_init(&faulty);
    faulty.env.wall_clock_ms = still_clock;
    assert_ok(sl_server_open_with(&faulty.env, NULL, NULL, &server, &err));
    furnish(server);
    if (planned->door == SL_DOOR_ZOOKEEPER)
        assert_ok(sl_listen(server, SL_DOOR_RPC, NULL, 0, &rpc_port, &err));

    faulty_env_arm(&faulty, nth, 0);
    sl_status status = sl_listen(server, planned->door, NULL, 0, &port, &err);
    attempt made = {.reply = {.memory = &sl_system_allocator}};
    if (status == SL_OK) {
        made.reply = exchange(port, sl_buffer_bytes(&planned->requests));
    } else {
        assert_status(status, SL_NO_MEMORY);
        assert_ok(sl_listen(server, planned->door, NULL, 0, &port, &err));
    }
    made.fired = faulty.fired;
    if (made.fired)
        assert_usable(server, port, planned);
    sl_server_close(server);
    assert_int_equal(faulty.live_allocations, 0);
    return made;
}

/* The client is told, or its connection is closed after replies that were right. What the server can do
 * without, such as a smaller copy, leaves every reply right. */
static bool tells_or_is_right(const sl_buffer *reply, const sl_buffer *right)
{
    return holds(reply, " memory") || sl_bytes_start_with(sl_buffer_bytes(right), sl_buffer_bytes(reply));
}

static void fail_each_allocation(const visit *planned)
{
    attempt right = visit_with_failure(planned, 0);
    assert_true(holds(&right.reply, planned->last_words));
    assert_false(holds(&right.reply, " memory"));
    long nth = 0;
    for (bool fired = true; fired;) {
        attempt made = visit_with_failure(planned, ++nth);
        if (!tells_or_is_right(&made.reply, &right.reply))
            fail_msg("%s: a wrong reply when allocation %ld fails", planned->name, nth);
        sl_buffer_free(&made.reply);
        fired = made.fired;
    }
    assert_true(nth > 3);
    sl_buffer_free(&right.reply);
}

static void each_failed_allocation_is_an_error_and_the_server_goes_on(void **state)
{
    (void)state;
    visit visits[VISITS];
    plan_visits(visits);
    for (int i = 0; i < VISITS; i++)
        fail_each_allocation(&visits[i]);
    forget_visits(visits);
}

static attempt visit_host_with_failure(const visit *planned, long allocation, long io)
{
    sl_error err;
    faulty_env faulty;
    sl_server *server;
    test_host host;
    int port;
    faulty_env_init(&faulty);
    faulty.env.wall_clock_ms = still_clock;
    assert_ok(sl_server_open_with(&faulty.env, NULL, NULL, &server, &err));
    furnish(server);
    assert_ok(sl_listen(server, SL_DOOR_RPC, NULL, 0, &port, &err));
    attach_host(&host, server);
    faulty_env_arm(&faulty, allocation, io);
    attempt made = {.reply = exchange_through(&host, port, sl_buffer_bytes(&planned->requests))};
    made.fired = faulty.fired;
    assert_true(made.fired || host.served == 5);
    if (made.fired) {
        sl_buffer again = exchange_through(&host, port, sl_buffer_bytes(&planned->requests));
        assert_true(holds(&again, planned->last_words));
        sl_buffer_free(&again);
    }
    sl_server_close(server);
    free_host(&host);
    assert_int_equal(faulty.live_allocations, 0);
    return made;
}

static void each_failure_in_a_call_through_the_host_is_an_error_and_the_server_goes_on(void **state)
{
    (void)state;
    visit visits[VISITS];
    plan_visits(visits);
    attempt right = visit_host_with_failure(&visits[0], 0, 0);
    assert_true(holds(&right.reply, visits[0].last_words));
    for (int io = 0; io < 2; io++) {
        long nth = 0;
        for (bool fired = true; fired;) {
            nth++;
            attempt made = visit_host_with_failure(&visits[0], io ? 0 : nth, io ? nth : 0);
            if (!holds(&made.reply, strerror(EIO)) && !tells_or_is_right(&made.reply, &right.reply))
                fail_msg("a wrong reply when %s %ld fails", io ? "file operation" : "allocation", nth);
            sl_buffer_free(&made.reply);
            fired = made.fired;
        }
        assert_true(nth > (io ? 2 : 30));
    }
    sl_buffer_free(&right.reply);
    forget_visits(visits);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failed_allocation_is_an_error_and_the_server_goes_on),
        cmocka_unit_test(each_failure_in_a_call_through_the_host_is_an_error_and_the_server_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
