/* Warnings about scans that HBase accepts, but that probably do not do what was meant. */
#ifndef SRC_OBSERVE_WARNINGS_H
#define SRC_OBSERVE_WARNINGS_H

#include <jansson.h>

#include "src/engine/cluster/cluster.h"

/* [{"name", "message"}...], where each message says what to do instead; NULL when memory has run out. Call it
 * under the server's lock. `filter` may be NULL. */
json_t *sl_scan_warnings(const sl_allocator *memory, const sl_server_config *config, const sl_table *table,
                         const sl_scan *scan, const sl_filter_plan *filter);

#endif
