/* What the host process and its machine may do to a server: fork, close or run out of descriptors, interrupt
 * it, and harm its files. */
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/durability/workload.h"
#include "tests/support/inside.h"

static sl_server *open_in(const sandbox *box, const sl_env *env)
{
    sl_error err;
    sl_server *server;
    assert_ok(open_with_table(box, env, &server, &err));
    return server;
}

static sl_server *open_server(const sandbox *box)
{
    sl_env env = sl_system_env();
    return open_in(box, &env);
}

static void run(sl_server *server, const char *text)
{
    sl_error err;
    assert_ok(sl_step(server, text, NULL, &err));
}

static void assert_exits_cleanly(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static int64_t stopped_wall_clock(void *context)
{
    (void)context;
    return 5000;
}

static void a_busy_rows_lead_outlasts_a_restart(void **state)
{
    sl_error err;
    sl_env env = sl_system_env();
    env.wall_clock_ms = stopped_wall_clock;
    sl_server *server = open_in(*state, &env);
    for (int i = 0; i < 20; i++)
        run(server, "{\"op\":\"delete\",\"table\":\"t\",\"row\":\"busy\"}");
    run(server, "{\"op\":\"delete\",\"table\":\"t\",\"row\":\"quiet\"}");
    assert_ok(sl_flush(server, "t", &err));
    sl_server_close(server);
    server = open_in(*state, &env);
    assert_ok(sl_put(server, "t", "busy", "a:q", "v", &err));
    assert_ok(sl_put(server, "t", "quiet", "a:q", "v", &err));
    assert_string_equal(cells_of(*state, server, "t"), "busy a:q@5020=v\nquiet a:q@5001=v\n");
    sl_server_close(server);
}

static void a_replays_put_is_newer_than_what_the_directory_holds(void **state)
{
    sl_error err;
    sl_server *server = open_server(*state);
    assert_ok(sl_put(server, "t", "a", "a:q", "old", &err));
    run(server, "{\"op\":\"delete\",\"table\":\"t\",\"row\":\"b\"}");
    sl_server_close(server);
    server = open_server(*state);
    run(server, "{\"op\":\"start\"}");
    assert_ok(sl_put(server, "t", "a", "a:q", "first", &err));
    assert_ok(sl_put(server, "t", "b", "a:q", "second", &err));
    assert_contains(cells_of(*state, server, "t"), "=first\n");
    assert_contains(cells_of(*state, server, "t"), "=second\n");
    sl_server_close(server);
}

/* Of two cells with one key, the higher sequence id wins. Under SKIP_WAL only a put that asks for the log
 * gets one. */
static void a_restart_keeps_which_cells_have_sequence_ids(void **state)
{
    static const char *const steps[] = {
        "{\"op\":\"create\",\"table\":\"s\",\"families\":[{\"NAME\":\"f\"}],\"attributes\":{\"DURABILITY\":"
        "\"SKIP_WAL\"}}",
        "{\"op\":\"put\",\"table\":\"s\",\"row\":\"a\",\"cells\":[[\"f:p\",5,\"old\"],[\"f:q\",5,\"old\"]],"
        "\"durability\":\"SYNC_WAL\"}",
        "{\"op\":\"flush\",\"table\":\"s\"}",
        "{\"op\":\"put\",\"table\":\"s\",\"row\":\"a\",\"cells\":[[\"f:p\",5,\"new\"]],\"durability\":\"SYNC_"
        "WAL\"}",
        "{\"op\":\"put\",\"table\":\"s\",\"row\":\"a\",\"cells\":[[\"f:q\",5,\"new\"],[\"f:r\",5,\"new\"]]}",
    };
    for (size_t round = 0; round < 2; round++) {
        sl_server *server = open_server(*state);
        for (size_t i = 0; round == 0 && i < SL_COUNT_OF(steps); i++)
            run(server, steps[i]);
        assert_string_equal(cells_of(*state, server, "s"), "a f:p@5=new\na f:q@5=old\na f:r@5=new\n");
        sl_server_close(server);
    }
}

static void a_write_that_would_not_last_is_refused(void **state)
{
    static const char *const harms[] = {"rm -r d",
                                        "rm -r d/data",
                                        "rm d/manifest",
                                        "truncate -s -1 d/manifest",
                                        "cp d/manifest copy && mv copy d/manifest",
                                        "head -c 9999 /dev/zero >d/manifest",
                                        "mv d moved"};
    for (size_t i = 0; i < SL_COUNT_OF(harms); i++) {
        sl_error err;
        sl_server *server = open_server(*state);
        assert_ok(sl_put(server, "t", "a", "a:q", "v", &err));
        assert_int_equal(sandbox_run(*state, "%s", harms[i]), 0);
        assert_status(sl_put(server, "t", "b", "a:q", "v", &err), SL_IO);
        assert_contains(err.message, "removed or changed");
        assert_null(strstr(cells_of(*state, server, "t"), "b a:q"));
        sl_server_close(server);
        sandbox_run(*state, "rm -r d");
    }
}

static void a_cleaned_temporary_directory_refuses_writes(void **state)
{
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open(NULL, &server, &err));
    run(server, "{\"op\":\"create\",\"table\":\"t\",\"families\":[{\"NAME\":\"a\"}]}");
    assert_int_equal(sandbox_run(*state, "find '%s' -type f -delete", server->directory.path), 0);
    assert_status(sl_put(server, "t", "b", "a:q", "v", &err), SL_IO);
    sl_server_close(server);
}

static void dropping_leaves_no_folder(void **state)
{
    sandbox *box = *state;
    sl_error err;
    sl_server *server = open_server(box);
    assert_ok(take_step(server, (step){PUT, 0, 1}, &err));
    run(server, "{\"op\":\"alter\",\"table\":\"t\",\"delete_families\":[\"b\"]}");
    assert_int_equal(sandbox_run(box, "ls d/data/default/t/*"), 0);
    assert_string_equal(text_of(box->out), "a\n");
    assert_ok(sl_disable_table(server, "t", &err));
    assert_ok(sl_drop_table(server, "t", &err));
    assert_int_equal(sandbox_run(box, "find d/data"), 0);
    assert_string_equal(text_of(box->out), "d/data\n");
    sl_server_close(server);
}

static void a_refused_scan_keeps_no_file_on_the_disk(void **state)
{
    sl_error err;
    sl_server *server = open_server(*state);
    for (int round = 1; round <= 3; round++) {
        assert_ok(take_step(server, (step){PUT, 0, round}, &err));
        assert_ok(sl_flush(server, "t", &err));
        assert_status(sl_step(server,
                              "{\"op\":\"scan\",\"table\":\"t\",\"reversed\":true,\"load_on_demand\":true,"
                              "\"filter\":\"SingleColumnValueFilter('a','q',=,'binary:v',true,true)\"}",
                              NULL, &err),
                      SL_DO_NOT_RETRY);
        assert_ok(sl_major_compact(server, "t", &err));
        assert_no_stray_files(*state, server);
    }
    sl_server_close(server);
}

static void files_may_outnumber_descriptors(void **state)
{
    enum {
        FILES = 150
    };
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    /* The second limit leaves less room than the descriptor cache has. */
    for (int limit = 100; limit > 0; limit -= 70) {
        sl_error err;
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)limit, usual.rlim_max});
        sl_server *server = open_server(*state);
        for (int i = 0; i < FILES; i++) {
            char row[16];
            snprintf(row, sizeof row, "%d", i);
            assert_ok(sl_put(server, "t", row, "a:q", "v", &err));
            assert_ok(sl_flush(server, "t", &err));
        }
        sl_server_close(server);
        server = open_server(*state);
        assert_ok(sl_major_compact(server, "t", &err));
        setrlimit(RLIMIT_NOFILE, &usual);
        char *answer;
        assert_ok(sl_step(server, "{\"op\":\"scan\",\"table\":\"t\",\"quiet\":true}", &answer, &err));
        assert_contains(answer, "\"count\":150");
        free(answer);
        sl_server_close(server);
    }
}

static void closed_standard_streams_stay_apart_from_files_and_sockets(void **state)
{
    pid_t child = fork();
    if (child == 0) {
        for (int fd = 0; fd <= 2; fd++)
            close(fd);
        sl_server *server;
        sl_env env = sl_system_env();
        bool sound = open_with_table(*state, &env, &server, NULL) == SL_OK &&
                     take_step(server, (step){PUT, 0, 1}, NULL) == SL_OK;
        for (int fd = 0; fd <= 2; fd++)
            sound &= fcntl(fd, F_GETFD) < 0;
        sound &= sl_listen(server, SL_DOOR_CONTROL, NULL, 0, NULL, NULL) == SL_OK && write(1, "x", 1) < 0;
        sl_server_close(server);
        _exit(!sound);
    }
    assert_exits_cleanly(child);
    assert_string_equal(stored_cells(*state, "t"), "a a:1@1=0000000001\na b:1@1=0000000001\n");
}

/* The owner ends without closing, as after a kill, and leaves an idle child behind. */
static void a_forked_child_keeps_neither_lock_nor_port(void **state)
{
    int report[2], lifeline[2], port = 0;
    assert_true(pipe(report) == 0 && pipe(lifeline) == 0);
    pid_t owner = fork();
    if (owner == 0) {
        close(lifeline[1]);
        sl_server *server = open_server(*state);
        sl_listen(server, SL_DOOR_RPC, NULL, 0, &port, NULL);
        if (fork() == 0) {
            if (sl_flush(server, "t", NULL) != SL_ILLEGAL_STATE)
                port = 0;
            sl_server_close(server);
            _exit(write(report[1], &port, sizeof port) < 0 || read(lifeline[0], &port, 1) < 0);
        }
        _exit(0);
    }
    assert_exits_cleanly(owner);
    assert_int_equal(read(report[0], &port, sizeof port), sizeof port);
    assert_int_not_equal(port, 0);
    sl_error err;
    sl_server *server = open_server(*state);
    assert_ok(sl_listen(server, SL_DOOR_RPC, NULL, port, NULL, &err));
    sl_server_close(server);
    for (int i = 0; i < 2; i++) {
        close(report[i]);
        close(lifeline[i]);
    }
}

static void an_interruption_fails_calls_and_loses_nothing(void **state)
{
    sl_error err;
    sl_server *server = open_server(*state);
    assert_ok(take_step(server, (step){PUT, 0, 1}, &err));
    sl_interrupt(server, true);
    assert_status(sl_flush(server, "t", &err), SL_INTERRUPTED);
    sl_interrupt(server, false);
    assert_ok(sl_flush(server, "t", &err));
    sl_interrupt(server, true);
    assert_status(sl_put(server, "t", "b", "a:q", "v", &err), SL_INTERRUPTED);
    assert_status(sl_major_compact(server, "t", &err), SL_INTERRUPTED);
    assert_status(sl_step(server, "{\"op\":\"scan\",\"table\":\"t\"}", NULL, &err), SL_INTERRUPTED);
    sl_interrupt(server, false);
    assert_string_equal(cells_of(*state, server, "t"), "a a:1@1=0000000001\na b:1@1=0000000001\n");
    assert_no_stray_files(*state, server);
    sl_server_close(server);
}

/* The load would run for many minutes. */
static void closing_ends_a_long_step_of_a_client(void **state)
{
    static const char load[] = "{\"op\":\"load\",\"table\":\"t\",\"prefix\":\"r\",\"rows\":99000000,"
                               "\"columns\":[\"a:q\"],\"value_bytes\":1}\n";
    sl_error err;
    sl_server *server = open_server(*state);
    int port, client = socket(AF_INET, SOCK_STREAM, 0);
    assert_ok(sl_listen(server, SL_DOOR_CONTROL, NULL, 0, &port, &err));
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons((uint16_t)port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    assert_int_equal(connect(client, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(write(client, load, strlen(load)), strlen(load));
    while (sl_table_counter(server, "t", SL_ALL_TRAFFIC, SL_WRITE_REQUESTS) == 0)
        usleep(1000);
    sl_server_close(server);
    char answer[200] = "";
    assert_true(read(client, answer, sizeof answer - 1) > 0);
    assert_contains(answer, "InterruptedIOException");
    close(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_restart_keeps_which_cells_have_sequence_ids),
        sandbox_test(a_busy_rows_lead_outlasts_a_restart),
        sandbox_test(a_replays_put_is_newer_than_what_the_directory_holds),
        sandbox_test(a_write_that_would_not_last_is_refused),
        sandbox_test(a_cleaned_temporary_directory_refuses_writes),
        sandbox_test(dropping_leaves_no_folder),
        sandbox_test(a_refused_scan_keeps_no_file_on_the_disk),
        sandbox_test(files_may_outnumber_descriptors),
        sandbox_test(closed_standard_streams_stay_apart_from_files_and_sockets),
        sandbox_test(a_forked_child_keeps_neither_lock_nor_port),
        sandbox_test(an_interruption_fails_calls_and_loses_nothing),
        sandbox_test(closing_ends_a_long_step_of_a_client),
    };
    prefer_memory_to_disk();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
