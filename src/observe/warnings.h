/* Warnings about scans that HBase accepts, but that probably do not do what was meant. */
#ifndef SRC_OBSERVE_WARNINGS_H
#define SRC_OBSERVE_WARNINGS_H

#include <jansson.h>

#include "src/engine/cluster/cluster.h"

/* About how many bytes a scan will put into each region server's cache. */
typedef struct sl_cache_load {
    int64_t *bytes; /* in the arena that was given */
    int servers;    /* 0 if it caches nothing, or there is no telling */
} sl_cache_load;

/* [{"name", "message"}...], where each message says what to do instead; NULL when memory has run out. Call it
 * under the server's lock. `filter` may be NULL. */
json_t *sl_scan_warnings(sl_arena *arena, const sl_server_config *config, const sl_table *table,
                         const sl_scan *scan, const sl_filter_plan *filter, sl_cache_load *load);

/* Adds to such a list, unless it has one of that name. False when memory has run out. */
bool sl_add_warning(json_t *list, const char *name, const char *format, va_list arguments) SL_PRINTF(3, 0);

#endif
