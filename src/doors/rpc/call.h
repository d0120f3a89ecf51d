/* One call of HBase's RPC protocol, as the method that serves it sees it. */
#ifndef SRC_DOORS_RPC_CALL_H
#define SRC_DOORS_RPC_CALL_H

#include <protobuf-c/protobuf-c.h>

#include "src/doors/net/protocol.h"
#include "store/hfile/message.h"

/* What the RPC door's connections share. It starts as zeros. */
typedef struct sl_rpc_door {
    struct sl_client_service *client; /* each is made on first need by its service */
    struct sl_master_service *master;
} sl_rpc_door;

typedef struct sl_rpc_call {
    sl_connection *connection;
    sl_endpoint *endpoint;
    sl_rpc_door *door;
    const char *client; /* "user@address" */
    uint32_t id;
    int64_t timeout_ms;       /* 0 for none */
    bool has_codec;           /* if not, cells travel inside the messages */
    bool gets_use_cell_block; /* it has a codec, and is of version 1.3 or later */
    const void *request;      /* of the method's type */
    sl_bytes cell_block;      /* the request's, unchecked */
    sl_arena *arena;          /* holds the request, and is emptied after the reply */
    sl_error error;
    const char *exception_class; /* of a failure, if it is not the status's own */
} sl_rpc_call;

/* A method replies once and returns SL_OK, or fails with a message in the call's `error`. The client gets
 * that as an exception; or, for SL_CONNECTION_CLOSED, loses its connection. */
typedef struct sl_rpc_method {
    const char *name;
    const ProtobufCMessageDescriptor *request;
    sl_status (*serve)(sl_rpc_call *call);
} sl_rpc_method;

/* Each list ends with a nameless method. */
extern const sl_rpc_method sl_client_methods[], sl_master_methods[], sl_admin_methods[],
    sl_registry_methods[];

/* Both accept NULL. */
void sl_client_service_free(sl_endpoint *endpoint, struct sl_client_service *service);
void sl_master_service_free(sl_endpoint *endpoint, struct sl_master_service *service);

/* `response` is a protobuf-c message, or NULL for an empty one. Returns SL_OK. */
sl_status sl_rpc_reply(sl_rpc_call *call, const void *response, sl_bytes cell_block);

/* Replies with the exception for this status and the call's `error`. */
void sl_rpc_refuse(sl_rpc_call *call, sl_status status);

/* Zeroed, in the call's arena. NULL means that memory has run out, which the call's `error` then says. */
void *sl_rpc_alloc(sl_rpc_call *call, size_t count, size_t size);

/* A message that travels as bytes inside another, in the call's arena. On NULL the call's `error` says why.
 */
void *sl_rpc_unpack(sl_rpc_call *call, const ProtobufCMessageDescriptor *type, sl_bytes bytes);

/* The class under which a client gets this failure. What is no IOException in Java cannot cross the wire. */
const char *sl_rpc_exception_class(sl_status status);

#endif
