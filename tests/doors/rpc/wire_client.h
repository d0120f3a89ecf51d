/* A client of HBase's RPC protocol that talks to the door directly, without a socket. */
#ifndef TESTS_DOORS_RPC_WIRE_CLIENT_H
#define TESTS_DOORS_RPC_WIRE_CLIENT_H

#include "src/doors/rpc/call.h"
#include "tests/support/support.h"

#define WIRE_CODEC "org.apache.hadoop.hbase.codec.KeyValueCodec"

/* The RPC door of a server that the test owns. It must not move. */
typedef struct wire_door {
    sl_endpoint endpoint;
    sl_rpc_door state;
} wire_door;

void wire_door_open(wire_door *door, sl_server *server);
void wire_door_close(wire_door *door);

typedef struct wire_client {
    sl_connection connection;
    uint32_t last_id, timeout_ms;
    sl_arena arena; /* holds every reply until the client is closed */
} wire_client;

/* As client 2.6. Without a codec, cells travel inside the messages. */
void wire_connect(wire_client *client, wire_door *door, const char *service, const char *codec);
void wire_disconnect(wire_client *client);

typedef struct wire_reply {
    void *response; /* NULL after an exception, or if the server hung up */
    sl_bytes cell_block;
    const char *exception, *message; /* the class's simple name; both empty without one */
    uint32_t id;
    size_t size; /* of the frame */
} wire_reply;

/* `request` is a protobuf-c message, or NULL for an empty one. */
wire_reply wire_call(wire_client *client, const char *method, const void *request, sl_bytes cell_block,
                     const ProtobufCMessageDescriptor *response);

/* The same in parts, for a test that has a socket. */
void wire_add_greeting(sl_buffer *out, const char *service, const char *codec);
void wire_add_call(sl_buffer *out, uint32_t id, uint32_t timeout_ms, const char *method, const void *request,
                   sl_bytes cell_block);
wire_reply wire_read_reply(sl_arena *arena, sl_bytes frame, const ProtobufCMessageDescriptor *response);

#endif
