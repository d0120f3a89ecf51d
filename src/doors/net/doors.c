#include "src/doors/net/doors.h"

#include <signal.h>

#include "src/doors/net/link.h"
#include "store/base/guest.h"

static const sl_protocol *const protocols[] = {
    [SL_DOOR_RPC] = &sl_rpc_protocol,
    [SL_DOOR_ZOOKEEPER] = &sl_zookeeper_protocol,
    [SL_DOOR_THRIFT] = &sl_thrift_protocol,
    [SL_DOOR_CONTROL] = &sl_control_protocol,
};

enum {
    BACKLOG = 1024,
    STACK_SIZE = 8 * 1024 * 1024, /* as a main thread's: nested filters and Java code run on it */
};

/* A loop belongs to one thread, so whoever changes the doors first ends the network thread. */
typedef struct sl_doors {
    sl_site site;
    pthread_mutex_t changing;
    uv_loop_t loop;
    uv_async_t interrupt;
    pthread_t thread;
    bool has_thread, held, shut;
    sl_listener listeners[SL_COUNT_OF(protocols)];
} sl_doors;

static void on_interrupt(uv_async_t *interrupt)
{
    uv_stop(interrupt->loop);
}

static void *run_loop(void *loop)
{
    uv_run(loop, UV_RUN_DEFAULT);
    return NULL;
}

/* Signals, above all SIGPIPE, are the program's business. Those of a fault stay open for a JVM's sake. */
static sl_status start_thread(sl_doors *doors, sl_error *err)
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
    int problem = pthread_create(&doors->thread, &attributes, run_loop, &doors->loop);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    doors->has_thread = problem == 0;
    return problem == 0 ? SL_OK : sl_fail_system(err, problem, "cannot start", "the network thread");
}

static void end_thread(sl_doors *doors)
{
    if (!doors->has_thread)
        return;
    uv_async_send(&doors->interrupt);
    pthread_join(doors->thread, NULL);
    doors->has_thread = false;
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

static void shut(sl_doors *doors)
{
    if (doors->shut)
        return;
    doors->shut = true;
    sl_interrupt(doors->site.server, true);
    end_thread(doors);
    sl_interrupt(doors->site.server, false);
    uv_walk(&doors->loop, close_handle, NULL);
    uv_run(&doors->loop, UV_RUN_DEFAULT);
    uv_loop_close(&doors->loop);
    for (size_t i = 0; i < SL_COUNT_OF(protocols); i++) {
        const sl_listener *listener = &doors->listeners[i];
        if (listener->protocol && listener->protocol->close_door)
            listener->protocol->close_door(&doors->site, listener->door);
        sl_free(doors->site.server->memory, listener->door);
    }
}

void sl_doors_shut(sl_server *server)
{
    if (server->doors)
        shut(server->doors);
}

static void close_doors(void *context)
{
    sl_doors *doors = context;
    shut(doors);
    pthread_mutex_destroy(&doors->changing);
    sl_free(doors->site.server->memory, doors);
}

static sl_status new_doors(sl_server *server, const sl_site *site, sl_error *err)
{
    sl_doors *doors = sl_alloc_zeroed(server->memory, 1, sizeof *doors);
    if (!doors)
        return sl_out_of_memory(err);
    sl_reserve_standard_streams();
    int problem = uv_loop_init(&doors->loop);
    if (problem == 0 && (problem = uv_async_init(&doors->loop, &doors->interrupt, on_interrupt)) != 0)
        uv_loop_close(&doors->loop);
    if (problem != 0) {
        sl_free(server->memory, doors);
        return sl_fail_system(err, -problem, "cannot start", "the network loop");
    }
    doors->site = *site;
    pthread_mutex_init(&doors->changing, NULL);
    server->doors = doors;
    server->close_doors = close_doors;
    return SL_OK;
}

static sl_status find_doors(sl_server *server, sl_doors **out, sl_error *err)
{
    sl_site site;
    sl_status status = sl_site_init(&site, server, err);
    if (status == SL_OK)
        status = sl_server_lock(server, err);
    if (status != SL_OK)
        return status;
    if (!server->doors)
        status = new_doors(server, &site, err);
    *out = server->doors;
    pthread_mutex_unlock(&server->lock);
    return status;
}

sl_status sl_doors_hold(sl_server *server, sl_site **site, sl_error *err)
{
    sl_doors *doors;
    sl_status status = find_doors(server, &doors, err);
    if (status != SL_OK)
        return status;
    doors->held = true;
    *site = &doors->site;
    return SL_OK;
}

sl_status sl_doors_release(sl_server *server, sl_error *err)
{
    sl_doors *doors = server->doors;
    doors->held = false;
    return start_thread(doors, err);
}

static sl_status start_listening(sl_doors *doors, sl_listener *listener, const char *host, int *port,
                                 sl_error *err)
{
    struct sockaddr_storage address;
    if (uv_ip4_addr(host, *port, (struct sockaddr_in *)&address) != 0 &&
        uv_ip6_addr(host, *port, (struct sockaddr_in6 *)&address) != 0)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "\"%s\" is not a numeric address, such as 127.0.0.1",
                       sl_show(sl_text(host)).text);
    listener->site = &doors->site;
    uv_tcp_init(&doors->loop, &listener->socket);
    int problem = uv_tcp_bind(&listener->socket, (struct sockaddr *)&address, 0);
    if (problem == 0)
        problem = uv_listen((uv_stream_t *)&listener->socket, BACKLOG, sl_link_accept);
    if (problem == 0)
        problem = uv_tcp_getsockname(&listener->socket, (struct sockaddr *)&address, &(int){sizeof address});
    if (problem == 0) {
        sl_withhold_from_children(&listener->socket);
        *port = sl_address_text(&address, (char[SL_ADDRESS_SIZE]){0});
        return SL_OK;
    }
    /* The loop finishes this in its next turn, and takes at least one before it is interrupted again. */
    sl_close_socket(&listener->socket, NULL);
    return sl_fail(err, SL_IO, "cannot listen on %s:%d: %s", host, *port, uv_strerror(problem));
}

static sl_status open_door(sl_doors *doors, sl_door door, const char *host, int *port, sl_error *err)
{
    sl_listener *listener = &doors->listeners[door];
    if (listener->protocol)
        return sl_fail(err, SL_ILLEGAL_STATE, "that door is open already");
    if (door == SL_DOOR_ZOOKEEPER && doors->site.rpc_port == 0)
        return sl_fail(err, SL_ILLEGAL_STATE, "open the RPC door first: ZooKeeper only says where that is");
    if (!listener->door &&
        !(listener->door = sl_alloc_zeroed(doors->site.server->memory, 1, protocols[door]->door_size)))
        return sl_out_of_memory(err);
    sl_status status = start_listening(doors, listener, host, port, err);
    if (status != SL_OK)
        return status;
    listener->protocol = protocols[door];
    if (door == SL_DOOR_RPC)
        doors->site.rpc_port = *port;
    return SL_OK;
}

sl_status sl_listen(sl_server *server, sl_door door, const char *address, int port, int *bound_port,
                    sl_error *err)
{
    if ((size_t)door >= SL_COUNT_OF(protocols))
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "there is no door %d", (int)door);
    if (port < 0 || port > UINT16_MAX)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "there is no port %d", port);
    sl_doors *doors;
    sl_status status = find_doors(server, &doors, err);
    if (status != SL_OK)
        return status;
    pthread_mutex_lock(&doors->changing);
    end_thread(doors);
    status = open_door(doors, door, address ? address : "127.0.0.1", &port, err);
    if (!doors->held && start_thread(doors, err) != SL_OK)
        status = SL_IO;
    pthread_mutex_unlock(&doors->changing);
    if (status == SL_OK && bound_port)
        *bound_port = port;
    return status;
}
