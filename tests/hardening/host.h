/* A host of coprocessors that runs none. It takes every call, makes the calls of its own that the Java
 * package makes, and passes the client's on. It has no thread: whoever waits for a reply serves the calls
 * that are due. */
#ifndef TESTS_HARDENING_HOST_H
#define TESTS_HARDENING_HOST_H

#include "src/doors/rpc/host.h"
#include "tests/hardening/visits.h"

typedef struct test_host {
    sl_rpc_host host; /* first */
    sl_connection connection;
    int queue[2]; /* a pipe of the calls that it has taken */
    sl_buffer own_calls;
    _Atomic int served;
} test_host;

/* To a furnished server whose RPC door is open. Free it when that has closed. */
void attach_host(test_host *self, sl_server *server);
void free_host(test_host *self);

/* As exchange(), but each call waits for the reply to the one before. */
sl_buffer exchange_through(test_host *self, int port, sl_bytes requests);

#endif
