/* A visit to each door over a real socket: several requests that reach the engine, and all their replies. */
#ifndef TESTS_HARDENING_VISITS_H
#define TESTS_HARDENING_VISITS_H

#include "tests/doors/rpc/admin/calls.h"

/* Of the rows that furnish() writes, which no visit changes. */
#define KEPT_ROW "k00000001"
#define KEPT_VALUE "k00000001k00"

typedef struct visit {
    const char *name;
    sl_door door;
    sl_buffer requests;
    const char *last_words; /* the reply to the last request holds this */
} visit;

enum {
    DOORS = SL_DOOR_CONTROL + 1,
    VISITS = 6,
};

/* Stops the clock, and makes table `t` with rows in a file and in memory. Its region always has one name. */
void furnish(sl_server *server);

sl_status open_every_door(sl_server *server, int ports[DOORS], sl_error *err);

/* For any server that has been furnished. */
void plan_visits(visit visits[VISITS]);
void forget_visits(visit visits[VISITS]);

/* Appends a call whose request is written as calls.h describes. */
void add_call(sl_buffer *out, cluster *c, const char *method, const char *request);

/* -1 if nothing listens on that port of 127.0.0.1. */
int connect_to(int port);

/* Appends what arrives next. False once the server has hung up. */
bool receive_more(int fd, sl_buffer *reply);

/* Sends the bytes, and gives all that comes back until the server hangs up. It asserts nothing, so any thread
 * may call it. Free the buffer. */
sl_buffer exchange(int port, sl_bytes requests);

bool holds(const sl_buffer *reply, const char *part);

/* Whether the C API finds KEPT_ROW as it was written. */
bool kept_row_is_intact(sl_server *server);

#endif
