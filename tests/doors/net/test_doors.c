/* The doors as a client with a socket meets them. */
#include <arpa/inet.h>
#include <dirent.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/doors/rpc/common.pb-c.h"
#include "tests/doors/net/sockets.h"
#include "tests/doors/rpc/wire_client.h"
#include "tests/engine/engine.h"
#include "tests/support/inside.h"

typedef struct fixture {
    sl_server *server;
    int rpc, control;
    sl_buffer bytes;
    sl_arena arena;
    atomic_long largest_allocation, failing;
} fixture;

static void *watch_memory(void *context, void *memory, size_t size)
{
    fixture *self = context;
    if ((long)size > self->largest_allocation)
        self->largest_allocation = (long)size;
    if (size > 0 && self->failing)
        return NULL;
    return sl_system_allocator.resize(NULL, memory, size);
}

static int open_doors(void **state)
{
    sl_error err;
    fixture *self = *state = calloc(1, sizeof *self);
    self->bytes.memory = self->arena.memory = &sl_system_allocator;
    sl_env env = sl_system_env();
    env.memory = (sl_allocator){watch_memory, self};
    sl_setting small = {"hbase.ipc.max.request.size", "100000"};
    assert_ok(sl_server_open_with(&env, NULL, &(sl_settings){&small, 1, 1}, &self->server, &err));
    assert_ok(sl_listen(self->server, SL_DOOR_RPC, NULL, 0, &self->rpc, &err));
    assert_ok(sl_listen(self->server, SL_DOOR_CONTROL, NULL, 0, &self->control, &err));
    return 0;
}

static int close_doors(void **state)
{
    fixture *self = *state;
    sl_server_close(self->server);
    sl_buffer_free(&self->bytes);
    sl_arena_free(&self->arena);
    free(self);
    return 0;
}

#define door_test(test) cmocka_unit_test_setup_teardown(test, open_doors, close_doors)

static void send_buffer(fixture *self, int socket)
{
    send_bytes(socket, sl_buffer_bytes(&self->bytes));
    sl_buffer_clear(&self->bytes);
}

static wire_reply next_reply(fixture *self, int socket)
{
    assert_true(receive_frame(socket, &self->bytes));
    wire_reply reply = wire_read_reply(&self->arena, sl_buffer_bytes(&self->bytes), NULL);
    sl_buffer_clear(&self->bytes);
    return reply;
}

static int dial_master(fixture *self)
{
    int socket = dial(self->rpc);
    wire_add_greeting(&self->bytes, "MasterService", WIRE_CODEC);
    send_buffer(self, socket);
    return socket;
}

static wire_reply call(fixture *self, int socket, const char *method)
{
    wire_add_call(&self->bytes, 7, 0, method, NULL, (sl_bytes){0});
    send_buffer(self, socket);
    return next_reply(self, socket);
}

static void assert_served(fixture *self, int socket)
{
    assert_string_equal(call(self, socket, "IsMasterRunning").exception, "");
}

static void assert_turned_out(fixture *self, int socket, const char *exception, const char *part)
{
    send_buffer(self, socket);
    wire_reply reply = next_reply(self, socket);
    assert_string_equal(reply.exception, exception);
    assert_contains(reply.message, part);
    assert_hung_up(socket);
}

static void a_bad_greeting_closes_that_connection_only(void **state)
{
    fixture *self = *state;
    int bystander = dial_master(self);
    static const struct {
        const char *preamble, *exception, *part;
    } preambles[] = {{"GET / ", "FatalConnectionException", "\"GET / \""},
                     {"HBas\x01\x50", "WrongVersionException", "not 1"},
                     {"HBas\x00\x51", "BadAuthException", "no authentication"}};
    for (size_t i = 0; i < SL_COUNT_OF(preambles); i++) {
        sl_buffer_add(&self->bytes, (sl_bytes){(const uint8_t *)preambles[i].preamble, 6});
        assert_turned_out(self, dial(self->rpc), preambles[i].exception, preambles[i].part);
    }
    wire_add_greeting(&self->bytes, "LockService", WIRE_CODEC);
    assert_turned_out(self, dial(self->rpc), "FatalConnectionException", "LockService");
    wire_add_greeting(&self->bytes, "ClientService", "my.Codec");
    assert_turned_out(self, dial(self->rpc), "UnsupportedCellCodecException", "my.Codec");
    sl_buffer_add(&self->bytes, (sl_bytes){(const uint8_t *)"HBas\0\x50\0\0\0\2\xFF\xFF", 12});
    assert_turned_out(self, dial(self->rpc), "FatalConnectionException", "header");
    assert_served(self, bystander);
    close(bystander);
}

static void a_codec_matters_only_to_the_service_that_has_cells(void **state)
{
    fixture *self = *state;
    int socket = dial(self->rpc);
    wire_add_greeting(&self->bytes, "ClientMetaService", "my.Codec");
    assert_string_equal(call(self, socket, "GetClusterId").exception, "");
    close(socket);
}

static void a_malformed_or_oversized_frame_closes_that_connection_only(void **state)
{
    fixture *self = *state;
    int bystander = dial_master(self), socket = dial_master(self);
    sl_buffer_add_u32(&self->bytes, 4);
    sl_buffer_add_u32(&self->bytes, UINT32_MAX);
    assert_turned_out(self, socket, "FatalConnectionException", "malformed");

    socket = dial_master(self);
    wire_add_call(&self->bytes, 9, 0, "IsMasterRunning", NULL, (sl_bytes){0});
    sl_store_u32(self->bytes.data, 100001);
    send_buffer(self, socket);
    wire_reply reply = next_reply(self, socket);
    assert_int_equal(reply.id, 9);
    assert_string_equal(reply.exception, "RequestTooBigException");
    assert_hung_up(socket);

    socket = dial_master(self);
    sl_buffer_add_u32(&self->bytes, UINT32_MAX);
    assert_turned_out(self, socket, "FatalConnectionException", "hbase.ipc.max.request.size");
    assert_served(self, bystander);
    close(bystander);
}

static void an_unknown_method_is_refused_by_name_and_the_connection_stays(void **state)
{
    fixture *self = *state;
    int socket = dial_master(self);
    wire_reply reply = call(self, socket, "Levitate");
    assert_string_equal(reply.exception, "DoNotRetryIOException");
    assert_contains(reply.message, "MasterService.Levitate");
    assert_served(self, socket);
    close(socket);
}

static void the_registrys_probe_is_answered_and_closed(void **state)
{
    fixture *self = *state;
    int socket = dial(self->rpc);
    send_bytes(socket, sl_text("Regist"));
    wire_reply reply = next_reply(self, socket);
    assert_int_equal(reply.id, UINT32_MAX);
    assert_non_null(reply.response);
    assert_hung_up(socket);
}

static void requests_may_come_a_byte_at_a_time_or_many_at_once(void **state)
{
    fixture *self = *state;
    int socket = dial(self->rpc);
    wire_add_greeting(&self->bytes, "MasterService", NULL);
    size_t slow = self->bytes.size + 40;
    for (uint32_t id = 0; id < 300; id++)
        wire_add_call(&self->bytes, id, 0, "IsMasterRunning", NULL, (sl_bytes){0});
    for (size_t i = 0; i < slow; i++, usleep(100))
        send_bytes(socket, (sl_bytes){self->bytes.data + i, 1});
    send_bytes(socket, (sl_bytes){self->bytes.data + slow, self->bytes.size - slow});
    for (uint32_t id = 0; id < 300; id++)
        assert_int_equal(next_reply(self, socket).id, id);
    close(socket);
}

static void a_half_sent_request_is_given_up_but_an_idle_connection_is_not(void **state)
{
    fixture *self = *state;
    int control = dial(self->control);
    assert_told(control, "{'op':'start','config':{'hbase.rpc.timeout':200}}", "{}");
    int idle = dial_master(self), socket = dial_master(self);
    wire_add_call(&self->bytes, 1, 0, "IsMasterRunning", NULL, (sl_bytes){0});
    self->bytes.size--;
    send_buffer(self, socket);
    assert_hung_up(socket);
    assert_served(self, idle);
    close(idle);
    close(control);
}

static void a_client_that_does_not_read_holds_one_reply_and_blocks_nobody(void **state)
{
    enum {
        SCANS = 200, /* of 1 MB each */
    };
    fixture *self = *state;
    int other = dial(self->control), stuck = dial(self->control);
    assert_told(other, "{'op':'create','table':'t','families':[{'NAME':'f'}]}", "{}");
    assert_told(other,
                "{'op':'load','table':'t','prefix':'r','rows':10,'columns':['f:q'],'value_bytes':100000}",
                "{}");
    for (int i = 0; i < SCANS; i++)
        sl_buffer_add(&self->bytes, sl_text("{\"op\":\"scan\",\"table\":\"t\"}\n"));
    send_buffer(self, stuck);
    char first;
    assert_int_equal(recv(stuck, &first, 1, 0), 1);
    assert_told(other, "{'op':'tables'}", "[\"t\"]");
    assert_in_range(sl_table_counter(self->server, "t", SL_SCANS, SL_REGIONS_SCANNED), 1, SCANS / 4);
    assert_in_range(self->largest_allocation, 0, 4 << 20);

    static char room[1 << 20];
    for (int lines = 0; lines < SCANS / 2;) {
        ssize_t got = recv(stuck, room, sizeof room, 0);
        assert_true(got > 0);
        for (const char *at = room; (at = memchr(at, '\n', (size_t)(room + got - at))); at++)
            lines++;
    }
    close(stuck); /* with replies under way, which must not raise SIGPIPE */
    assert_told(other, "{'op':'tables'}", "[\"t\"]");
    close(other);
}

static void the_control_port_takes_lines_as_people_send_them(void **state)
{
    fixture *self = *state;
    int socket = dial(self->control);
    assert_told(socket, "\xEF\xBB\xBF{'op':'clock','set':5}\r", "{}");
    assert_told(socket, "\n  \r\n{'op':'clock'}", "{\"now\":5}");
    assert_told(socket, "{'op':'flush'}",
                "{\"error\":\"BadStep\",\"message\":\"flush: \\\"table\\\" is missing\"}");
    assert_told(socket, "{'op':'flush','table':'none'}", "TableNotFoundException");
    send_bytes(socket, sl_text("{\"op\":\"clock\"}"));
    shutdown(socket, SHUT_WR);
    assert_true(receive_line(socket, &self->bytes));
    assert_string_equal(self->bytes.data, "{\"now\":5}");
    assert_hung_up(socket);
}

static void nothing_runs_after_a_line_that_is_no_json(void **state)
{
    fixture *self = *state;
    int socket = dial(self->control);
    assert_told(socket, "POST / HTTP/1.1\r\n\r\n{'op':'clock','set':5}", "BadStep");
    assert_hung_up(socket);
    assert_int_not_equal(sl_clock_now(self->server), 5);

    socket = dial(self->control);
    memset(sl_buffer_extend(&self->bytes, 200000), ' ', 200000);
    send_buffer(self, socket);
    assert_hung_up(socket);
}

static void a_door_that_cannot_open_says_why_and_leaves_the_others(void **state)
{
    fixture *self = *state;
    sl_error err;
    int socket = dial_master(self), port;
    assert_refused(sl_listen(self->server, SL_DOOR_THRIFT, NULL, self->rpc, NULL, &err), SL_IO,
                   "already in use");
    assert_refused(sl_listen(self->server, SL_DOOR_THRIFT, "localhost", 0, NULL, &err), SL_ILLEGAL_ARGUMENT,
                   "numeric");
    assert_refused(sl_listen(self->server, SL_DOOR_THRIFT, NULL, 65536, NULL, &err), SL_ILLEGAL_ARGUMENT,
                   "65536");
    assert_refused(sl_listen(self->server, (sl_door)99, NULL, 0, NULL, &err), SL_ILLEGAL_ARGUMENT, "99");
    assert_refused(sl_listen(self->server, SL_DOOR_RPC, NULL, 0, NULL, &err), SL_ILLEGAL_STATE, "already");
    assert_ok(sl_listen(self->server, SL_DOOR_THRIFT, NULL, 0, &port, &err));
    assert_served(self, socket);
    close(socket);

    sl_server *other;
    assert_ok(sl_server_open(NULL, &other, &err));
    assert_refused(sl_listen(other, SL_DOOR_ZOOKEEPER, NULL, 0, NULL, &err), SL_ILLEGAL_STATE,
                   "RPC door first");
    sl_server_close(other);
}

static void the_doors_listen_on_loopback_alone(void **state)
{
    (void)state;
    int listening = 0;
    for (int fd = 0; fd < 256; fd++) {
        struct sockaddr_in address;
        int accepts = 0;
        if (getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &accepts, &(socklen_t){sizeof accepts}) != 0 ||
            !accepts)
            continue;
        assert_int_equal(getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}), 0);
        assert_int_equal(ntohl(address.sin_addr.s_addr), INADDR_LOOPBACK);
        listening++;
    }
    assert_int_equal(listening, 2);
}

static void clients_are_turned_away_while_memory_has_run_out(void **state)
{
    fixture *self = *state;
    self->failing = true;
    int sockets[] = {dial(self->rpc), dial(self->rpc), dial(self->rpc)};
    for (size_t i = 0; i < SL_COUNT_OF(sockets); i++)
        assert_hung_up(sockets[i]);
    self->failing = false;
    int socket = dial_master(self);
    assert_served(self, socket);
    close(socket);
}

static int count_descriptors(void)
{
    DIR *all = opendir("/dev/fd");
    int count = 0;
    while (readdir(all))
        count++;
    closedir(all);
    return count;
}

static void closing_the_server_closes_its_connections_and_descriptors(void **state)
{
    int before = 0;
    for (int round = 0; round < 20; round++) {
        open_doors(state);
        int socket = dial_master(*state);
        assert_served(*state, socket);
        close_doors(state);
        assert_hung_up(socket);
        before = round == 0 ? count_descriptors() : before; /* libuv keeps a pipe for the whole process */
    }
    assert_int_equal(count_descriptors(), before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        door_test(a_bad_greeting_closes_that_connection_only),
        door_test(a_codec_matters_only_to_the_service_that_has_cells),
        door_test(a_malformed_or_oversized_frame_closes_that_connection_only),
        door_test(an_unknown_method_is_refused_by_name_and_the_connection_stays),
        door_test(the_registrys_probe_is_answered_and_closed),
        door_test(requests_may_come_a_byte_at_a_time_or_many_at_once),
        door_test(a_half_sent_request_is_given_up_but_an_idle_connection_is_not),
        door_test(a_client_that_does_not_read_holds_one_reply_and_blocks_nobody),
        door_test(the_control_port_takes_lines_as_people_send_them),
        door_test(nothing_runs_after_a_line_that_is_no_json),
        door_test(a_door_that_cannot_open_says_why_and_leaves_the_others),
        door_test(the_doors_listen_on_loopback_alone),
        door_test(clients_are_turned_away_while_memory_has_run_out),
        cmocka_unit_test(closing_the_server_closes_its_connections_and_descriptors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
