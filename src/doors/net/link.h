/* One accepted socket: it feeds a protocol what arrives, and sends what that answers. While a client does not
 * take its replies nothing more is read from it, so it holds one reply and delays no other. */
#ifndef SRC_DOORS_NET_LINK_H
#define SRC_DOORS_NET_LINK_H

#include <uv.h>

#include "src/doors/net/protocol.h"

typedef struct sl_port {
    uv_tcp_t socket;
    const sl_protocol *protocol; /* NULL until it listens */
    sl_endpoint *endpoint;
    void *door;
    int server;
    uv_tcp_t spare; /* for a client that there is no memory for */
    bool turning_away, waiting;
} sl_port;

/* For uv_listen(), on a port's socket. */
void sl_link_accept(uv_stream_t *listening, int status);

/* Whether the handle is a link's; if so, the link is closed. */
bool sl_link_close_if_one(uv_handle_t *handle);

#define SL_EVERY_LINK UINT64_MAX

/* If the handle is this link's, sends the reply once what is before it has gone. NULL closes the link. */
void sl_link_send_if(uv_handle_t *handle, uint64_t link, const sl_bytes *reply);

/* A forked child must not keep a port or a connection alive. Close such a socket with sl_close_socket(). */
void sl_withhold_from_children(const uv_tcp_t *socket);
void sl_close_socket(uv_tcp_t *socket, uv_close_cb closed);

/* The host of a socket address as text. Returns its port. */
int sl_address_text(const struct sockaddr_storage *address, char host[SL_ADDRESS_SIZE]);

#endif
