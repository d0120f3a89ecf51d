/* What the library's own doors can ask of a scanner, beyond scanlab.h. */
#ifndef SRC_ENGINE_CLIENT_SCANNER_H
#define SRC_ENGINE_CLIENT_SCANNER_H

#include "src/scanlab.h"

/* Names, in the list of scans, the remote client that it scans for. Call it before the first result. */
sl_status sl_scanner_set_client(sl_scanner *scanner, const char *client, sl_error *err);

/* How many results it can hand out without calling the server. */
size_t sl_scanner_ready(const sl_scanner *scanner);

/* Whether its own scan asked for that. */
bool sl_scanner_wants_explaining(const sl_scanner *scanner);

/* Its server, and the `client_scan` under which listeners know it. */
sl_server *sl_scanner_server(const sl_scanner *scanner, uint64_t *client_scan);

#endif
