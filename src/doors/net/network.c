#include "src/doors/net/network.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "src/doors/net/link.h"
#include "store/base/guest.h"

enum {
    MOST_DOORS = 16,
    BACKLOG = 1024,
    STACK_SIZE = 8 * 1024 * 1024, /* as a main thread's: nested filters and Java code run on it */
};

/* The port of a region server after the first. Any thread may start a server, under the cluster's lock. So it
 * binds a plain socket, which keeps clients waiting until the network thread adopts it. */
typedef struct server_port {
    sl_port port;
    int fd;
    bool adopted;
} server_port;

typedef struct post {
    struct post *next;
    uint64_t link;
    const sl_bytes *reply; /* NULL, or the next */
    sl_bytes bytes;
} post;

/* A loop belongs to one thread, so whoever changes the doors first ends the network thread. */
typedef struct network {
    sl_listener listener;
    sl_endpoint endpoint;
    pthread_mutex_t changing;
    uv_loop_t loop;
    uv_async_t interrupt;
    pthread_t thread;
    bool has_loop, has_thread, held;
    sl_port ports[MOST_DOORS];

    /* Set under the cluster's lock. */
    const sl_port *rpc; /* NULL unless that door is open */
    struct sockaddr_storage rpc_address;
    bool rpc_port_was_chosen; /* by the user */
    _Atomic(server_port *) server_ports[SL_MOST_SERVERS];
    uv_async_t adoption;

    post *posts;        /* the latest first, under the endpoint's `serving` */
    uint64_t lost_link; /* the same: the link of a post that had no memory, or of several SL_EVERY_LINK */
    uv_async_t delivery;
} network;

static void on_interrupt(uv_async_t *interrupt)
{
    uv_stop(interrupt->loop);
}

static void on_adoption(uv_async_t *adoption)
{
    network *self = SL_MEMBER_OF(adoption, network, adoption);
    for (size_t i = 0; i < SL_MOST_SERVERS; i++) {
        server_port *each = self->server_ports[i];
        if (!each || each->adopted)
            continue;
        each->adopted = true;
        uv_tcp_init(&self->loop, &each->port.socket);
        uv_tcp_open(&each->port.socket, each->fd);
        uv_listen((uv_stream_t *)&each->port.socket, BACKLOG, sl_link_accept);
    }
}

static void offer_post(uv_handle_t *handle, void *item)
{
    sl_link_send_if(handle, ((post *)item)->link, ((post *)item)->reply);
}

static void on_delivery(uv_async_t *delivery)
{
    network *self = SL_MEMBER_OF(delivery, network, delivery);
    pthread_mutex_lock(&self->endpoint.serving);
    post *item = self->posts;
    post lost = {.link = self->lost_link};
    self->posts = NULL;
    self->lost_link = 0;
    pthread_mutex_unlock(&self->endpoint.serving);
    for (post *next; item; item = next) {
        next = item->next;
        uv_walk(&self->loop, offer_post, item);
        sl_free(self->endpoint.memory, item);
    }
    if (lost.link != 0)
        uv_walk(&self->loop, offer_post, &lost);
}

static void add_post(network *self, uint64_t link, const sl_bytes *reply)
{
    sl_bytes bytes = reply ? *reply : (sl_bytes){0};
    post *item = sl_alloc(self->endpoint.memory, sizeof *item + bytes.size);
    if (item) {
        sl_copy((uint8_t *)(item + 1), bytes.data, bytes.size);
        *item = (post){self->posts, link, reply ? &item->bytes : NULL, {(uint8_t *)(item + 1), bytes.size}};
        self->posts = item;
    } else {
        self->lost_link = self->lost_link == 0 || self->lost_link == link ? link : SL_EVERY_LINK;
    }
    uv_async_send(&self->delivery);
}

void sl_network_post(sl_endpoint *endpoint, uint64_t link, const sl_bytes *reply)
{
    pthread_mutex_lock(&endpoint->serving);
    if (endpoint->host)
        add_post(SL_MEMBER_OF(endpoint, network, endpoint), link, reply);
    pthread_mutex_unlock(&endpoint->serving);
}

/* Returns the socket and updates `*number`, or returns -1. */
static int listen_beside(struct sockaddr_storage address, int *number)
{
    bool ipv6 = address.ss_family == AF_INET6;
    socklen_t size = ipv6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);
    *(ipv6 ? &((struct sockaddr_in6 *)&address)->sin6_port : &((struct sockaddr_in *)&address)->sin_port) =
        htons((uint16_t)*number);
    int fd = socket(address.ss_family, SOCK_STREAM, 0);
    if (fd < 0)
        return -1;
    if (fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 &&
        setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, (struct sockaddr *)&address, size) == 0 && listen(fd, BACKLOG) == 0 &&
        getsockname(fd, (struct sockaddr *)&address, &size) == 0) {
        *number = sl_address_text(&address, (char[SL_ADDRESS_SIZE]){0});
        return fd;
    }
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

/* After a port that the user has chosen, the servers take the following ones if those are free. */
static sl_status give_port(network *self, sl_member *member, sl_error *err)
{
    if (!self->rpc || member->number == 0 || self->server_ports[member->number])
        return SL_OK;
    server_port *made = sl_alloc(self->endpoint.memory, sizeof *made);
    if (!made)
        return sl_out_of_memory(err);
    int number = self->endpoint.rpc_port + member->number;
    int fd =
        self->rpc_port_was_chosen && number <= UINT16_MAX ? listen_beside(self->rpc_address, &number) : -1;
    if (fd < 0) {
        number = 0;
        fd = listen_beside(self->rpc_address, &number);
    }
    if (fd < 0) {
        sl_status status = sl_fail_system(err, errno, "cannot listen for", "another region server");
        sl_free(self->endpoint.memory, made);
        return status;
    }
    sl_close_on_fork(fd, true);
    *made = (server_port){.port = {.protocol = self->rpc->protocol,
                                   .endpoint = &self->endpoint,
                                   .door = self->rpc->door,
                                   .server = member->number},
                          .fd = fd};
    member->port = number;
    self->server_ports[member->number] = made;
    uv_async_send(&self->adoption);
    return SL_OK;
}

static void *run_loop(void *loop)
{
    uv_run(loop, UV_RUN_DEFAULT);
    return NULL;
}

/* Signals, above all SIGPIPE, are the program's business. Those of a fault stay open for a JVM's sake. */
static sl_status start_thread(network *self, sl_error *err)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < SL_COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int problem = pthread_create(&self->thread, &attributes, run_loop, &self->loop);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    self->has_thread = problem == 0;
    return problem == 0 ? SL_OK : sl_fail_system(err, problem, "cannot start", "the network thread");
}

static void end_thread(network *self)
{
    if (!self->has_thread)
        return;
    uv_async_send(&self->interrupt);
    pthread_join(self->thread, NULL);
    self->has_thread = false;
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (uv_is_closing(handle) || sl_link_close_if_one(handle))
        return;
    if (handle->type == UV_TCP)
        sl_close_socket((uv_tcp_t *)handle, NULL);
    else
        uv_close(handle, NULL);
}

static void shut(network *self)
{
    if (!self->has_loop)
        return;
    self->has_loop = false;
    sl_interrupt(self->endpoint.server, true);
    end_thread(self);
    pthread_mutex_lock(&self->endpoint.serving);
    self->endpoint.host = NULL;
    pthread_mutex_unlock(&self->endpoint.serving);
    sl_interrupt(self->endpoint.server, false);
    sl_view view;
    sl_view_begin_even_if_closed(&view, self->endpoint.server, NULL);
    self->rpc = NULL;
    sl_view_end(&view, SL_OK);
    on_adoption(&self->adoption); /* so that the loop has every socket to close */
    uv_walk(&self->loop, close_handle, NULL);
    on_delivery(&self->delivery); /* to nobody */
    uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
    for (size_t i = 0; i < SL_MOST_SERVERS; i++) {
        sl_free(self->endpoint.memory, self->server_ports[i]);
        self->server_ports[i] = NULL;
    }
    for (size_t i = 0; i < MOST_DOORS; i++) {
        const sl_port *port = &self->ports[i];
        if (port->protocol && port->protocol->close_door)
            port->protocol->close_door(&self->endpoint, port->door);
        sl_free(self->endpoint.memory, port->door);
    }
}

static sl_status hear(sl_listener *listener, const sl_event *event)
{
    network *self = (network *)listener;
    if (event->kind == SL_SERVER_ADDED)
        return give_port(self, event->member, event->err);
    if (event->kind == SL_ENGINE_STARTED)
        sl_endpoint_configure(&self->endpoint, event->config);
    else
        shut(self);
    return SL_OK;
}

static sl_status start_loop(network *self, sl_error *err)
{
    sl_reserve_standard_streams();
    int problem = uv_loop_init(&self->loop);
    if (problem == 0 && (problem = uv_async_init(&self->loop, &self->interrupt, on_interrupt)) != 0)
        uv_loop_close(&self->loop);
    if (problem == 0) { /* these share the first one's descriptor, and cannot fail */
        uv_async_init(&self->loop, &self->adoption, on_adoption);
        uv_async_init(&self->loop, &self->delivery, on_delivery);
    }
    self->has_loop = problem == 0;
    return problem == 0 ? SL_OK : sl_fail_system(err, -problem, "cannot start", "the network loop");
}

/* The server's, made on first need. */
static sl_status network_of(sl_server *server, network **out, sl_error *err)
{
    sl_view view;
    sl_status status = sl_view_begin(&view, server, NULL, err);
    if (status == SL_OK && !(*out = (network *)sl_find_listener(&view, hear))) {
        *out = (network *)sl_add_listener(&view, sizeof **out, hear,
                                          SL_WANTS(SL_ENGINE_STARTED) | SL_WANTS(SL_SERVER_ADDED) |
                                              SL_WANTS(SL_SERVER_CLOSING));
        if (!*out)
            return sl_view_end(&view, sl_out_of_memory(err));
        (*out)->changing = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        sl_endpoint_init(&(*out)->endpoint, &view);
    }
    if (status == SL_OK && !(*out)->has_loop)
        status = start_loop(*out, err);
    sl_view_end(&view, status);
    return status;
}

void sl_network_shut(sl_server *server)
{
    sl_view view;
    sl_listener *found =
        sl_view_begin_even_if_closed(&view, server, NULL) == SL_OK ? sl_find_listener(&view, hear) : NULL;
    sl_view_end(&view, SL_OK);
    if (found)
        shut((network *)found);
}

sl_status sl_network_connect(sl_server *server, sl_connection *out, sl_error *err)
{
    network *self;
    sl_status status = network_of(server, &self, err);
    if (status != SL_OK || !self->rpc)
        return status != SL_OK ? status : sl_fail(err, SL_ILLEGAL_STATE, "open the RPC door first");
    *out = (sl_connection){.endpoint = &self->endpoint,
                           .door = self->rpc->door,
                           .peer = "coprocessor",
                           .output.memory = self->endpoint.memory};
    sl_address_text(&self->rpc_address, out->host);
    return SL_OK;
}

sl_status sl_network_hold(sl_server *server, bool held, sl_error *err)
{
    network *self;
    sl_status status = network_of(server, &self, err);
    if (status != SL_OK)
        return status;
    self->held = held;
    return held ? SL_OK : start_thread(self, err);
}

static sl_status start_listening(network *self, sl_port *port, const char *host, int *number, sl_error *err)
{
    struct sockaddr_storage address;
    if (uv_ip4_addr(host, *number, (struct sockaddr_in *)&address) != 0 &&
        uv_ip6_addr(host, *number, (struct sockaddr_in6 *)&address) != 0)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "\"%s\" is not a numeric address, such as 127.0.0.1",
                       sl_show(sl_text(host)).text);
    port->endpoint = &self->endpoint;
    uv_tcp_init(&self->loop, &port->socket);
    int problem = uv_tcp_bind(&port->socket, (struct sockaddr *)&address, 0);
    if (problem == 0)
        problem = uv_listen((uv_stream_t *)&port->socket, BACKLOG, sl_link_accept);
    if (problem == 0)
        problem = uv_tcp_getsockname(&port->socket, (struct sockaddr *)&address, &(int){sizeof address});
    if (problem == 0) {
        sl_withhold_from_children(&port->socket);
        *number = sl_address_text(&address, (char[SL_ADDRESS_SIZE]){0});
        return SL_OK;
    }
    /* The loop finishes this in its next turn, and takes at least one before it is interrupted again. */
    sl_close_socket(&port->socket, NULL);
    return sl_fail(err, SL_IO, "cannot listen on %s:%d: %s", host, *number, uv_strerror(problem));
}

static sl_status give_ports(network *self, const sl_port *rpc, const char *host, bool chosen, sl_error *err)
{
    sl_view view;
    sl_status status = sl_view_begin(&view, self->endpoint.server, NULL, err);
    if (status != SL_OK)
        return sl_view_end(&view, status);
    self->rpc = rpc;
    self->rpc_port_was_chosen = chosen;
    uv_tcp_getsockname(&rpc->socket, (struct sockaddr *)&self->rpc_address, &(int){sizeof self->rpc_address});
    sl_member_of(view.servers, 0)->port = self->endpoint.rpc_port;
    for (int i = 1; i < sl_server_count(view.servers) && status == SL_OK; i++)
        status = give_port(self, sl_member_of(view.servers, i), err);
    sl_announce_addresses(&view, host);
    return sl_view_end(&view, status);
}

static sl_status open_door(network *self, const sl_protocol *protocol, const char *host, int *number,
                           sl_error *err)
{
    sl_port *port = self->ports;
    while (port->protocol && port->protocol != protocol)
        port++;
    if (port->protocol)
        return sl_fail(err, SL_ILLEGAL_STATE, "that door is open already");
    if (protocol->needs_rpc && self->endpoint.rpc_port == 0)
        return sl_fail(err, SL_ILLEGAL_STATE, "open the RPC door first: this one only says where that is");
    sl_free(self->endpoint.memory, port->door); /* left by a door that could not listen */
    if (!(port->door = sl_alloc_zeroed(self->endpoint.memory, 1, protocol->door_size)))
        return sl_out_of_memory(err);
    bool chosen = *number != 0;
    sl_status status = start_listening(self, port, host, number, err);
    if (status != SL_OK)
        return status;
    port->protocol = protocol;
    if (!protocol->is_rpc)
        return SL_OK;
    self->endpoint.rpc_port = *number;
    return give_ports(self, port, host, chosen, err);
}

sl_status sl_network_listen(sl_server *server, const sl_protocol *protocol, const char *host, int *port,
                            sl_error *err)
{
    network *self;
    sl_status status = network_of(server, &self, err);
    if (status != SL_OK)
        return status;
    pthread_mutex_lock(&self->changing);
    end_thread(self);
    status = open_door(self, protocol, host, port, err);
    if (!self->held && start_thread(self, err) != SL_OK)
        status = SL_IO;
    pthread_mutex_unlock(&self->changing);
    return status;
}
