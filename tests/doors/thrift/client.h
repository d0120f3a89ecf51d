/* A Thrift client that drives the door without a socket. Values are written as text, both ways:
 *
 *   'bytes', escaped   7 (i32)   7L (i64)   T and F   [list]   <key value ...>   {1:struct 2:field} */
#ifndef TESTS_DOORS_THRIFT_CLIENT_H
#define TESTS_DOORS_THRIFT_CLIENT_H

#include "src/doors/thrift/call.h"
#include "tests/support/support.h"

typedef enum dialect {
    BINARY,
    COMPACT,
    FRAMED_BINARY,
    FRAMED_COMPACT,
    DIALECTS,
} dialect;

typedef struct client {
    faulty_env faulty; /* first, for the wall clock to find the client by */
    int64_t wall_clock;
    sl_server *server;
    sl_endpoint endpoint;
    void *door;
    sl_connection connections[DIALECTS];
    int calls;
    sl_buffer text;
} client;

/* A cmocka setup and teardown. The server has a table `t` whose families `f` and `g` keep three versions, and
 * its clock runs from 1000000 by `wall_clock`, which stands still. */
int client_open(void **state);
int client_close(void **state);
#define client_test(test) cmocka_unit_test_setup_teardown(test, client_open, client_close)

/* As a new connection. */
sl_connection *reconnect(client *self, dialect kind);

/* `fields` are those of the arguments' struct. Free the buffer. */
sl_buffer encode_call(dialect kind, const char *method, const char *fields);

/* Takes the one reply from the connection, and gives its fields; a TApplicationException's follow a "!". */
const char *take_reply(client *self, dialect kind);

/* Each call takes the next dialect's connection. Gives "closed" if the reply ran out of memory. */
const char *call(client *self, const char *method, const char *format, ...) SL_PRINTF(3, 4);

void run_step(client *self, const char *step);

#define assert_reply(reply, expected) assert_string_equal(reply, expected)

/* The message of a failure holds `part`. */
#define assert_io_error(reply, part) assert_shape(reply, "1:{1:'", part, "}")
#define assert_illegal_argument(reply, part) assert_shape(reply, "2:{1:'", part, "'}")
#define assert_internal_error(reply, part) assert_shape(reply, "!1:'Internal error processing ", part, " 2:6")

/* The reply has this start and this end, and holds `part`. */
void assert_shape(const char *reply, const char *start, const char *part, const char *end);

#endif
