/* A server's listening sockets, and the one thread that serves them. */
#ifndef SRC_DOORS_NET_DOORS_H
#define SRC_DOORS_NET_DOORS_H

#include "src/doors/net/site.h"

/* Before any door is open. Those that are then opened keep their clients waiting, and the site is the
 * caller's, until they are released. */
sl_status sl_doors_hold(sl_server *server, sl_site **site, sl_error *err);
sl_status sl_doors_release(sl_server *server, sl_error *err);

/* Closes every door and connection for good, and leaves the site to the caller. */
void sl_doors_shut(sl_server *server);

#endif
