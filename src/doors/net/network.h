/* A server's listening sockets, and the one thread that serves them. It knows no protocol. */
#ifndef SRC_DOORS_NET_NETWORK_H
#define SRC_DOORS_NET_NETWORK_H

#include "src/doors/net/protocol.h"

/* Listens for this protocol, once. `host` is numeric. A `port` of 0 is replaced by the one that is chosen. */
sl_status sl_network_listen(sl_server *server, const sl_protocol *protocol, const char *host, int *port,
                            sl_error *err);

/* While it is held, open ports keep their clients waiting. Hold it before the first is opened. */
sl_status sl_network_hold(sl_server *server, bool held, sl_error *err);

/* Closes every door and connection for good, and interrupts the request that is being served. */
void sl_network_shut(sl_server *server);

#endif
