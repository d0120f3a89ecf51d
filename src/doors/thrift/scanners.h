/* The gateway's scanners, which any connection may use by id. */
#ifndef SRC_DOORS_THRIFT_SCANNERS_H
#define SRC_DOORS_THRIFT_SCANNERS_H

#include "src/doors/net/endpoint.h"

enum {
    SL_THRIFT_MAX_SCANNERS = 1024,
};

typedef struct sl_thrift_scanner {
    int32_t id;
    sl_scanner *scanner; /* NULL if its batch and its filter cannot be combined */
    bool sort_columns;
    int64_t used_at; /* the server's uptime */
} sl_thrift_scanner;

/* Zeroed, it is empty. */
typedef struct sl_thrift_scanners {
    sl_thrift_scanner open[SL_THRIFT_MAX_SCANNERS]; /* the longest idle first */
    size_t count;
    uint32_t next_id;
} sl_thrift_scanners;

/* Takes over the scanner, and returns its id. With no room, the one that has been idle longest is closed. */
int32_t sl_thrift_add_scanner(sl_thrift_scanners *scanners, sl_endpoint *endpoint, sl_scanner *scanner,
                              bool sort_columns);

/* NULL if there is none, or it has been idle for two scanner time-outs. Valid until the next of these calls.
 */
sl_thrift_scanner *sl_thrift_use_scanner(sl_thrift_scanners *scanners, sl_endpoint *endpoint, int64_t id);

/* Starts again the idle time of the one that was last used. */
void sl_thrift_renew_scanner(sl_thrift_scanners *scanners, sl_endpoint *endpoint);

void sl_thrift_remove_scanner(sl_thrift_scanners *scanners, sl_thrift_scanner *scanner);

#endif
