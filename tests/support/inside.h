/* For tests that look inside a server. They have it to themselves, and take no lock. */
#ifndef TESTS_SUPPORT_INSIDE_H
#define TESTS_SUPPORT_INSIDE_H

#include "src/engine/cluster/state.h"
#include "src/engine/server/state.h"
#include "src/observe/observers.h"

static inline sl_status scan_call(sl_server *server, const char *table, const sl_scan_request *request,
                                  sl_scan_reply *reply, sl_error *err)
{
    return sl_execute(server, &(sl_request){SL_SCAN_CALL, table, .scan = {request, reply}}, err);
}

/* For a protocol that a test drives without sockets. */
#define init_endpoint(endpoint, of) \
    sl_endpoint_init(endpoint, &(sl_view){.server = (of), .config = &(of)->config})

#endif
