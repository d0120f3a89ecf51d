#include "tests/hardening/host.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "src/doors/net/network.h"
#include "store/hfile/wire.h"

enum {
    PREAMBLE_SIZE = 6,
    PATIENCE_MS = 300 * 1000,
};

typedef struct taken_call {
    uint64_t link;
    int server;
    sl_buffer header, frame;
} taken_call;

static bool take(sl_rpc_host *host, const sl_connection *from, sl_bytes header, sl_bytes frame)
{
    taken_call call = {
        from->link, from->server, {.memory = &sl_system_allocator}, {.memory = &sl_system_allocator}};
    sl_buffer_add(&call.header, header);
    sl_buffer_add(&call.frame, frame);
    return write(((test_host *)host)->queue[1], &call, sizeof call) == sizeof call;
}

void attach_host(test_host *self, sl_server *server)
{
    sl_error err;
    *self = (test_host){.host = {SL_REACH_EVERY_TABLE, take}, .own_calls.memory = &sl_system_allocator};
    cluster c = {.server = server, .arena = {.memory = &sl_system_allocator}};
    add_call(&self->own_calls, &c, "OpenRegions", "");
    add_call(&self->own_calls, &c, "Stamp", text(&c, "1{1:1 2:'%s'} 2:'rpc'", region_name(&c, "t", 0)));
    sl_arena_free(&c.arena);
    assert_int_equal(pipe(self->queue), 0);
    assert_int_equal(fcntl(self->queue[0], F_SETFL, O_NONBLOCK), 0);
    assert_ok(sl_network_connect(server, &self->connection, &err));
    sl_endpoint *endpoint = self->connection.endpoint;
    pthread_mutex_lock(&endpoint->serving);
    endpoint->host = &self->host;
    pthread_mutex_unlock(&endpoint->serving);
}

static bool next_call(const test_host *self, taken_call *call)
{
    return read(self->queue[0], call, sizeof *call) == sizeof *call;
}

static void free_call(taken_call *call)
{
    sl_buffer_free(&call->header);
    sl_buffer_free(&call->frame);
}

void free_host(test_host *self)
{
    for (taken_call call; next_call(self, &call);)
        free_call(&call);
    close(self->queue[0]);
    close(self->queue[1]);
    sl_buffer_free(&self->own_calls);
}

static sl_connection serve_as(const test_host *self, const taken_call *call, sl_rpc_caller caller,
                              sl_bytes frame)
{
    sl_connection own = self->connection;
    own.server = call->server;
    sl_rpc_serve_for_host(&own, caller, sl_buffer_bytes(&call->header), frame);
    return own;
}

static void serve(test_host *self, taken_call *call)
{
    for (sl_input in = sl_input_of(sl_buffer_bytes(&self->own_calls)); in.left > 0;) {
        sl_connection own = serve_as(self, call, SL_FROM_REGION, sl_take(&in, sl_take_u32(&in)));
        sl_buffer_free(&own.output);
    }
    sl_rpc_caller caller = self->served++ % 2 ? SL_FROM_CLIENT : SL_FROM_REGION_FOR_CLIENT;
    sl_connection own = serve_as(self, call, caller, sl_buffer_bytes(&call->frame));
    sl_bytes reply = sl_buffer_bytes(&own.output);
    sl_network_post(own.endpoint, call->link, own.hang_up || own.output.failed ? NULL : &reply);
    sl_buffer_free(&own.output);
    free_call(call);
}

/* False if the server hangs up instead. */
static bool await_reply(test_host *self, int fd, sl_buffer *replies)
{
    size_t start = replies->size;
    while (replies->size < start + 4 || replies->size < start + 4 + sl_load_u32(replies->data + start)) {
        struct pollfd both[] = {{.fd = fd, .events = POLLIN}, {.fd = self->queue[0], .events = POLLIN}};
        if (poll(both, 2, PATIENCE_MS) <= 0 || (both[0].revents && !receive_more(fd, replies)))
            return false;
        for (taken_call call; next_call(self, &call);)
            serve(self, &call);
    }
    return true;
}

sl_buffer exchange_through(test_host *self, int port, sl_bytes requests)
{
    sl_buffer replies = {.memory = &sl_system_allocator};
    int fd = connect_to(port);
    if (fd < 0)
        return replies;
    sl_input in = sl_input_of(requests);
    const uint8_t *unsent = in.at;
    sl_take(&in, PREAMBLE_SIZE);
    sl_take(&in, sl_take_u32(&in));
    for (bool open = true; open && in.left > 0; unsent = in.at) {
        sl_take(&in, sl_take_u32(&in));
        send(fd, unsent, (size_t)(in.at - unsent), MSG_NOSIGNAL);
        open = await_reply(self, fd, &replies);
    }
    close(fd);
    return replies;
}
