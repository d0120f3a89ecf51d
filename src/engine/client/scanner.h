/* What the library's own doors can ask of a scanner, beyond scanlab.h. */
#ifndef SRC_ENGINE_CLIENT_SCANNER_H
#define SRC_ENGINE_CLIENT_SCANNER_H

#include <jansson.h>

#include "src/scanlab.h"

/* Names, in the list of scans, the remote client that it scans for. Call it before the first result. */
sl_status sl_scanner_set_client(sl_scanner *scanner, const char *client, sl_error *err);

/* Whether its own scan asked for that. */
bool sl_scanner_wants_explaining(const sl_scanner *scanner);

/* Sets "explain", "warnings" and "text" in the object. */
sl_status sl_scanner_add_explanation(const sl_scanner *scanner, json_t *object, sl_error *err);

#endif
