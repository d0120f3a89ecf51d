/* One call of the service, from its arguments to its reply, and what the handlers share. */
#ifndef SRC_DOORS_THRIFT_CALL_H
#define SRC_DOORS_THRIFT_CALL_H

#include "src/doors/net/protocol.h"
#include "src/doors/thrift/scanners.h"
#include "src/doors/thrift/service.h"

/* The values are the fields of a reply. */
typedef enum sl_thrift_outcome {
    SL_THRIFT_RESULT,
    SL_THRIFT_IO_ERROR,
    SL_THRIFT_ILLEGAL_ARGUMENT,
    SL_THRIFT_ALREADY_EXISTS,
} sl_thrift_outcome;

/* The kinds of TApplicationException. */
typedef enum sl_thrift_refusal {
    SL_THRIFT_UNKNOWN_METHOD = 1,
    SL_THRIFT_INTERNAL_ERROR = 6,
    SL_THRIFT_PROTOCOL_ERROR = 7,
} sl_thrift_refusal;

struct sl_thrift_call {
    sl_endpoint *endpoint;
    const char *host, *peer;
    sl_thrift_scanners *scanners;
    sl_thrift_arguments arguments;
    int variant; /* the method's */
    sl_arena arena;
    sl_thrift_writer out;

    /* Any failure but an illegal argument is an IOError. That one the gateway catches only in parts of a few
     * methods; elsewhere it escapes as an internal error. A handler sets this on entering such a part. */
    bool catches_illegal_argument;
    sl_thrift_outcome raised; /* an exception that carries the bare message */
    const char *wrapper;      /* the Java client's exception around the failure */
};

/* Appends the reply to a request whose arguments have been walked, and stand next in `in`. */
void sl_thrift_answer(sl_connection *connection, sl_thrift_header request, sl_thrift_reader *in);

/* Writes a whole message. */
void sl_thrift_refuse(sl_thrift_writer out, sl_thrift_header request, sl_thrift_refusal kind,
                      const char *message);

/* Fails with one of the gateway's own exceptions, whose message names no Java class. */
sl_status sl_thrift_raise(sl_thrift_call *call, sl_thrift_outcome exception, const char *message,
                          sl_error *err);

/* Returns `status`. A failure becomes an IOError, inside the exception in which the gateway's Java client
 * wraps that of a batch, or of a request that it has retried. */
#define SL_BATCH_FAILED "RetriesExhaustedWithDetailsException"
#define SL_RETRIES_FAILED "RetriesExhaustedException"
sl_status sl_thrift_wrap(sl_thrift_call *call, const char *wrapper, sl_status status);

/* Checks a table's name, and makes it a string that lasts for the call. */
sl_status sl_thrift_table_name(sl_thrift_call *call, sl_bytes name, const char **out, sl_error *err);

/* `data` is NULL if the call has no such attribute. */
sl_bytes sl_thrift_attribute(const sl_thrift_call *call, const char *key);

#endif
