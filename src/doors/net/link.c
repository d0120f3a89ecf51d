#include "src/doors/net/link.h"

#include <stdio.h>

#include "blockcache/list.h"
#include "store/base/guest.h"

enum {
    READ_SIZE = 64 * 1024,
    SEND_AT = 256 * 1024,           /* of replies to requests that came together */
    LARGEST_IDLE = 4 * 1024 * 1024, /* a buffer keeps room for a default scan reply, and no more */
    FRAMING = 1024,                 /* what a protocol may add to the largest request */
};

typedef struct link {
    uv_tcp_t socket; /* its `data` is the link; a port's is NULL */
    uv_timer_t stall;
    uv_write_t write;
    uv_shutdown_t shutdown;
    int open_handles;
    const sl_protocol *protocol;
    sl_connection connection;
    sl_buffer input;
    sl_buffer posted; /* replies that wait for the output, which a write may be using */
    bool draining, writing;
    max_align_t session[];
} link_state;

void sl_withhold_from_children(const uv_tcp_t *socket)
{
    uv_os_fd_t fd;
    if (uv_fileno((const uv_handle_t *)socket, &fd) == 0)
        sl_close_on_fork(fd, true);
}

void sl_close_socket(uv_tcp_t *socket, uv_close_cb closed)
{
    uv_os_fd_t fd;
    if (uv_fileno((uv_handle_t *)socket, &fd) == 0) {
        sl_close_on_fork(fd, false);
        shutdown(fd, SHUT_RDWR); /* a child that has just been forked may still have it */
    }
    uv_close((uv_handle_t *)socket, closed);
}

static void on_closed(uv_handle_t *handle)
{
    link_state *link = handle->data;
    if (--link->open_handles > 0)
        return;
    if (link->protocol->end_session)
        link->protocol->end_session(&link->connection);
    sl_buffer_free(&link->input);
    sl_buffer_free(&link->posted);
    sl_buffer_free(&link->connection.output);
    sl_free(link->input.memory, link);
}

static void close_link(link_state *link)
{
    if (uv_is_closing((uv_handle_t *)&link->socket))
        return;
    sl_close_socket(&link->socket, on_closed);
    uv_close((uv_handle_t *)&link->stall, on_closed);
}

bool sl_link_close_if_one(uv_handle_t *handle)
{
    if (handle->data)
        close_link(handle->data);
    return handle->data;
}

static void on_stall(uv_timer_t *timer)
{
    close_link(timer->data);
}

/* For a protocol with patience of its own: neither more input nor a slow reader prolongs it. */
static void limit_time(link_state *link, int64_t most_ms)
{
    int64_t patience_ms = link->protocol->patience_ms;
    uv_update_time(link->stall.loop);
    uv_timer_start(&link->stall, on_stall, (uint64_t)(patience_ms < most_ms ? patience_ms : most_ms), 0);
}

static void await_the_rest(link_state *link)
{
    uv_timer_start(&link->stall, on_stall, (uint64_t)link->connection.endpoint->stall_ms, 0);
}

static void empty(sl_buffer *buffer)
{
    if (buffer->capacity > LARGEST_IDLE)
        sl_buffer_free(buffer);
    sl_buffer_clear(buffer);
}

/* Returns whether it stopped for want of input. */
static bool serve_requests(link_state *link)
{
    sl_connection *connection = &link->connection;
    sl_buffer *input = &link->input;
    size_t served = 0, size = 1;
    while (size > 0 && served < input->size && !connection->hang_up && connection->output.size < SEND_AT) {
        pthread_mutex_lock(&connection->endpoint->serving);
        size = link->protocol->serve(connection, (sl_bytes){input->data + served, input->size - served});
        pthread_mutex_unlock(&connection->endpoint->serving);
        served += size;
    }
    input->size -= served;
    if (input->size == 0)
        empty(input);
    else if (served > 0)
        memmove(input->data, input->data + served, input->size);
    connection->hang_up |= input->size > connection->endpoint->max_request_size + FRAMING && size == 0;
    return size == 0 || input->size == 0;
}

static void on_room(uv_handle_t *handle, size_t suggested, uv_buf_t *room)
{
    (void)suggested;
    sl_buffer *input = &((link_state *)handle->data)->input;
    *room = sl_buffer_reserve(input, READ_SIZE)
                ? (uv_buf_t){.base = (char *)input->data + input->size, .len = input->capacity - input->size}
                : (uv_buf_t){0};
}

static void pump(link_state *link);

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *room)
{
    (void)room;
    link_state *link = stream->data;
    if (size < 0 && (size != UV_EOF || link->draining)) {
        close_link(link);
    } else if (size != 0 && !link->draining) {
        link->connection.input_ended = size == UV_EOF;
        link->input.size += size > 0 ? (size_t)size : 0;
        pump(link);
    }
}

static void on_written(uv_write_t *write, int status)
{
    link_state *link = write->handle->data;
    link->writing = false;
    empty(&link->connection.output);
    if (status < 0 || uv_is_closing((uv_handle_t *)&link->socket))
        close_link(link);
    else
        pump(link);
}

/* Returns whether all of it has gone. If not, on_written() carries on or the link is closed. */
static bool send_output(link_state *link)
{
    sl_buffer *output = &link->connection.output;
    uv_stream_t *stream = (uv_stream_t *)&link->socket;
    uv_buf_t rest = {.base = (char *)output->data, .len = output->size};
    int sent = output->failed ? UV_ENOMEM : rest.len > 0 ? uv_try_write(stream, &rest, 1) : 0;
    if (sent >= 0 && (size_t)sent == rest.len) {
        empty(output);
        return true;
    }
    if (sent > 0)
        rest = (uv_buf_t){.base = rest.base + sent, .len = rest.len - (size_t)sent};
    uv_read_stop(stream);
    link->writing = true;
    if ((sent < 0 && sent != UV_EAGAIN) || uv_write(&link->write, stream, &rest, 1, on_written) != 0)
        close_link(link);
    return false;
}

static void pump(link_state *link)
{
    sl_connection *connection = &link->connection;
    uv_stream_t *stream = (uv_stream_t *)&link->socket;
    bool has_patience = link->protocol->patience_ms > 0;
    if (!has_patience)
        uv_timer_stop(&link->stall);
    if (link->posted.size > 0) {
        sl_buffer_add(&connection->output, sl_buffer_bytes(&link->posted));
        empty(&link->posted);
    }
    for (bool starved = false; !starved;) {
        starved = serve_requests(link) || connection->hang_up;
        if (has_patience && connection->output.size > 0)
            limit_time(link, INT64_MAX);
        if (!send_output(link))
            return;
    }
    if (connection->input_ended) {
        close_link(link);
        return;
    }
    /* Closing with unread input would reset the connection, and the client would lose the last reply. */
    if (connection->hang_up) {
        link->draining = true;
        sl_buffer_free(&link->input);
        uv_shutdown(&link->shutdown, stream, NULL);
    }
    if (!has_patience && (connection->hang_up || link->input.size > 0))
        await_the_rest(link);
    uv_read_start(stream, on_room, on_read);
}

void sl_link_send_if(uv_handle_t *handle, uint64_t id, const sl_bytes *reply)
{
    link_state *link = handle->data;
    if (!link || handle->type != UV_TCP || (link->connection.link != id && id != SL_EVERY_LINK) ||
        link->draining || uv_is_closing(handle))
        return;
    if (reply)
        sl_buffer_add(&link->posted, *reply);
    if (!reply || link->posted.failed)
        close_link(link);
    else if (!link->writing)
        pump(link);
}

int sl_address_text(const struct sockaddr_storage *address, char host[SL_ADDRESS_SIZE])
{
    uv_ip_name((const struct sockaddr *)address, host, SL_ADDRESS_SIZE);
    return ntohs(address->ss_family == AF_INET6 ? ((const struct sockaddr_in6 *)address)->sin6_port
                                                : ((const struct sockaddr_in *)address)->sin_port);
}

static bool name_both_ends(link_state *link)
{
    struct sockaddr_storage ours, theirs;
    if (uv_tcp_getsockname(&link->socket, (struct sockaddr *)&ours, &(int){sizeof ours}) != 0 ||
        uv_tcp_getpeername(&link->socket, (struct sockaddr *)&theirs, &(int){sizeof theirs}) != 0)
        return false;
    char host[SL_ADDRESS_SIZE];
    int port = sl_address_text(&theirs, host);
    snprintf(link->connection.peer, SL_ADDRESS_SIZE, "%.50s:%d", host, port);
    sl_address_text(&ours, link->connection.host);
    return true;
}

static void on_turned_away(uv_handle_t *handle);

/* libuv stops listening until the waiting client is accepted, so with no memory for a link it is accepted and
 * closed. */
static void turn_away(sl_port *port)
{
    port->waiting = port->turning_away;
    if (port->turning_away)
        return;
    port->turning_away = true;
    uv_tcp_init(port->socket.loop, &port->spare);
    uv_accept((uv_stream_t *)&port->socket, (uv_stream_t *)&port->spare);
    uv_close((uv_handle_t *)&port->spare, on_turned_away);
}

static void on_turned_away(uv_handle_t *handle)
{
    sl_port *port = SL_MEMBER_OF(handle, sl_port, spare);
    port->turning_away = false;
    if (port->waiting && !uv_is_closing((uv_handle_t *)&port->socket))
        turn_away(port);
}

void sl_link_accept(uv_stream_t *listening, int status)
{
    if (status < 0)
        return;
    sl_port *port = (sl_port *)listening;
    const sl_allocator *memory = port->endpoint->memory;
    link_state *link = sl_alloc_zeroed(memory, 1, sizeof *link + port->protocol->session_size);
    if (!link) {
        turn_away(port);
        return;
    }
    link->protocol = port->protocol;
    link->input.memory = link->posted.memory = memory;
    link->connection = (sl_connection){.endpoint = port->endpoint,
                                       .door = port->door,
                                       .link = ++port->endpoint->links,
                                       .server = port->server,
                                       .session = link->session,
                                       .output.memory = memory};
    link->open_handles = 2;
    link->socket.data = link->stall.data = link;
    uv_tcp_init(listening->loop, &link->socket);
    uv_timer_init(listening->loop, &link->stall);
    if (link->protocol->patience_ms > 0)
        limit_time(link, link->connection.endpoint->stall_ms);
    uv_stream_t *stream = (uv_stream_t *)&link->socket;
    if (uv_accept(listening, stream) != 0 || !name_both_ends(link) || uv_tcp_nodelay(&link->socket, 1) != 0 ||
        uv_read_start(stream, on_room, on_read) != 0)
        close_link(link);
    else
        sl_withhold_from_children(&link->socket);
}
