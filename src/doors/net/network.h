/* A server's listening sockets, and the one thread that serves them. It knows no protocol. */
#ifndef SRC_DOORS_NET_NETWORK_H
#define SRC_DOORS_NET_NETWORK_H

#include "src/doors/net/protocol.h"

/* Listens for this protocol, once. `host` is numeric. A `port` of 0 is replaced by the one that is chosen. */
sl_status sl_network_listen(sl_server *server, const sl_protocol *protocol, const char *host, int *port,
                            sl_error *err);

/* While it is held, open ports keep their clients waiting. Hold it before the first is opened. */
sl_status sl_network_hold(sl_server *server, bool held, sl_error *err);

/* A connection to the open RPC door that has no socket, and no session yet. It is of no use once the doors
 * are shut, which also clears the endpoint's `host`. */
sl_status sl_network_connect(sl_server *server, sl_connection *out, sl_error *err);

/* From any thread: has the network thread send a copy of this reply on a link, if that is still open. NULL
 * closes the link, and so does a lack of memory. It does nothing unless the endpoint has a host. */
void sl_network_post(sl_endpoint *endpoint, uint64_t link, const sl_bytes *reply);

/* Closes every door and connection for good, and interrupts the request that is being served. */
void sl_network_shut(sl_server *server);

#endif
