/* One call of HBase's RPC protocol, as the method that serves it sees it. */
#ifndef SRC_DOORS_RPC_CALL_H
#define SRC_DOORS_RPC_CALL_H

#include <protobuf-c/protobuf-c.h>

#include "src/doors/rpc/common.pb-c.h"
#include "src/doors/rpc/host.h"
#include "src/engine/cluster/composer.h"

enum {
    SL_KEPT_FAILURES = 16,
};

/* What the RPC door's connections share. It starts as zeros. */
typedef struct sl_rpc_door {
    struct sl_client_service *client; /* made on first need */
    uint64_t procedures, failures;    /* of the master, so far */
    struct sl_failed_procedure {
        uint64_t id;
        sl_error error;
    } recent[SL_KEPT_FAILURES];
} sl_rpc_door;

/* A region as it was when it was looked up. */
typedef struct sl_rpc_region {
    const char *table;
    uint64_t id;
    sl_bytes start, end;
    sl_bytes name; /* "table,start,id.hash." */
    bool online;   /* it is open, on this `server` */
    int server;
    sl_coprocessors coprocessors;
    int replica; /* 0 for the primary */
} sl_rpc_region;

typedef struct sl_rpc_call {
    sl_connection *connection;
    sl_endpoint *endpoint;
    sl_rpc_door *door;
    const char *client; /* "user@address" */
    sl_rpc_caller caller;
    bool for_host; /* see sl_rpc_hand_over() */
    bool admitted; /* as in a request */
    uint32_t id;
    int64_t timeout_ms; /* 0 for none */
    bool has_codec;     /* if not, cells travel inside the messages */
    bool codec_has_tags;
    bool gets_use_cell_block; /* it has a codec, and is of version 1.3 or later */
    const void *request;      /* of the method's type */
    sl_bytes cell_block;      /* the request's, unchecked */
    sl_bytes reply_cells;     /* the reply's cell block */
    sl_arena *arena;          /* holds the request, and is emptied after the reply */
    sl_error error;
    const char *exception_class; /* of a failure, if it is not the status's own */
    int moved_to_port;           /* with a RegionMovedException */

    /* What the method's row in its table asks for. */
    const char *table;
    sl_rpc_region region;
    sl_view view;
    int variant;

    bool out_of_memory; /* see sl_rpc_new() */
    sl_spare_message spare;
} sl_rpc_call;

/* What is done before a method is served. */
enum {
    SL_ON_TABLE = 1,   /* the request's field `table`, if it is there, is checked and made text */
    SL_ON_REGION = 2,  /* its field `region` is looked up */
    SL_UNDER_VIEW = 4, /* a view is begun, and ended afterwards */
};

/* A method replies once and returns SL_OK, or fails with a message in the call's `error`. The client gets
 * that as an exception; or, for SL_CONNECTION_CLOSED, loses its connection. */
typedef struct sl_rpc_method {
    const char *name;
    const ProtobufCMessageDescriptor *request;
    sl_status (*serve)(sl_rpc_call *call); /* NULL if the reply is always empty */
    int needs;
    int variant; /* tells apart the methods that one function serves */
} sl_rpc_method;

/* Each list ends with a nameless method. */
extern const sl_rpc_method sl_client_methods[], sl_master_methods[], sl_admin_methods[],
    sl_registry_methods[];

/* Accepts NULL. */
void sl_client_service_free(sl_endpoint *endpoint, struct sl_client_service *service);

/* Before a method has done anything: if the call is the host's, at this reach, returns a failure for the
 * method to return. The door then hands it over, and sends no reply. */
sl_status sl_rpc_hand_over(sl_rpc_call *call, sl_rpc_reach reach);

static inline bool sl_rpc_is_from_region(const sl_rpc_call *call)
{
    return call->caller >= SL_FROM_REGION_FOR_CLIENT;
}

sl_status sl_rpc_execute(sl_rpc_call *call, sl_request *request);

/* `response` is a protobuf-c message, or NULL for an empty one. */
sl_status sl_rpc_reply(sl_rpc_call *call, const void *response);

/* Replies with the exception for this status and the call's `error`. */
void sl_rpc_refuse(sl_rpc_call *call, sl_status status);

/* Zeroed, in the call's arena. NULL means that memory has run out, which the call's `error` then says. */
void *sl_rpc_alloc(sl_rpc_call *call, size_t count, size_t size);

/* It builds in the call's arena. Once its memory has run out, sl_rpc_execute() and sl_rpc_reply() fail. */
static inline sl_composer sl_rpc_composer(sl_rpc_call *call)
{
    return (sl_composer){call->arena, &call->out_of_memory, &call->spare};
}

/* These use the call's composer. */
void *sl_rpc_new(sl_rpc_call *call, const ProtobufCMessageDescriptor *type);
sl_bytes sl_rpc_keep(sl_rpc_call *call, sl_bytes bytes);           /* a copy with a terminator */
sl_bytes sl_rpc_keep_buffer(sl_rpc_call *call, sl_buffer *buffer); /* frees the buffer */
SlPb__NameBytesPair *sl_rpc_exception(sl_rpc_call *call, const char *class_name, sl_bytes message);

/* Likewise. `field` is the address of a repeated field of messages or strings, which nothing else fills. */
void sl_rpc_append(sl_rpc_call *call, void *field, size_t *count, const void *item);

/* A message that travels as bytes inside another, in the call's arena. On NULL the call's `error` says why.
 */
void *sl_rpc_unpack(sl_rpc_call *call, const ProtobufCMessageDescriptor *type, sl_bytes bytes);

/* The class under which a client gets this failure. Only an IOException can be sent, so any other becomes a
 * DoNotRetryIOException. */
const char *sl_rpc_exception_class(sl_status status);

#endif
