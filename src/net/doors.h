/* A server's listening sockets, and the one thread that serves them. */
#ifndef SRC_NET_DOORS_H
#define SRC_NET_DOORS_H

#include "src/net/site.h"

/* The site that the server's doors will share. It is the network thread's once a door is open. */
sl_status sl_doors_site(sl_server *server, sl_site **out, sl_error *err);

/* Closes every door and connection for good, and leaves the site to the caller. */
void sl_doors_shut(sl_server *server);

#endif
