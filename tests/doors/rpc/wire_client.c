#include "tests/doors/rpc/wire_client.h"
#include "src/doors/doors.h"
#include "tests/support/inside.h"

#include "src/doors/rpc/common.pb-c.h"
#include "src/doors/rpc/frames.pb-c.h"
#include "store/hfile/message.h"

void wire_door_open(wire_door *door, sl_server *server)
{
    *door = (wire_door){0};
    init_endpoint(&door->endpoint, server);
    door->endpoint.rpc_port = 16020;
}

void wire_door_close(wire_door *door)
{
    sl_rpc_protocol.close_door(&door->endpoint, &door->state);
}

static void add_delimited(sl_buffer *out, const ProtobufCMessage *message)
{
    size_t size = message ? protobuf_c_message_get_packed_size(message) : 0;
    for (; size >= 0x80; size >>= 7)
        sl_buffer_add_u8(out, (uint8_t)(size | 0x80));
    sl_buffer_add_u8(out, (uint8_t)size);
    if (message)
        sl_message_append(out, message);
}

void wire_add_greeting(sl_buffer *out, const char *service, const char *codec)
{
    SlPb__ConnectionHeader header = SL_PB__CONNECTION_HEADER__INIT;
    SlPb__ConnectionHeader__User user = SL_PB__CONNECTION_HEADER__USER__INIT;
    SlPb__ConnectionHeader__Version version = SL_PB__CONNECTION_HEADER__VERSION__INIT;
    user.effective_user = "tester";
    version.version = "2.6.4";
    header.user = &user;
    header.version = &version;
    header.service = (char *)service;
    header.codec = (char *)codec;
    sl_buffer_add(out, (sl_bytes){(const uint8_t *)"HBas\0\x50", 6});
    sl_buffer_add_u32(out, (uint32_t)protobuf_c_message_get_packed_size(&header.base));
    sl_message_append(out, &header.base);
}

void wire_add_call(sl_buffer *out, uint32_t id, uint32_t timeout_ms, const char *method, const void *request,
                   sl_bytes cell_block)
{
    SlPb__RequestHeader header = SL_PB__REQUEST_HEADER__INIT;
    SlPb__CellBlockMeta meta = SL_PB__CELL_BLOCK_META__INIT;
    header.has_call_id = header.has_carries_request = header.carries_request = meta.has_length = true;
    header.call_id = id;
    header.method = (char *)method;
    header.has_timeout = timeout_ms > 0;
    header.timeout = timeout_ms;
    meta.length = (uint32_t)cell_block.size;
    header.cell_block = cell_block.size > 0 ? &meta : NULL;
    size_t start = out->size;
    sl_buffer_add_u32(out, 0);
    add_delimited(out, &header.base);
    add_delimited(out, request);
    sl_buffer_add(out, cell_block);
    sl_store_u32(out->data + start, (uint32_t)(out->size - start - 4));
}

static void *take_message(sl_arena *arena, sl_bytes *from, const ProtobufCMessageDescriptor *type)
{
    size_t size = 0, at = 0;
    do {
        assert_true(at < from->size);
        size |= (size_t)(from->data[at] & 0x7F) << (7 * at);
    } while (from->data[at++] & 0x80);
    assert_true(at + size <= from->size);
    ProtobufCMessage *message;
    assert_status(sl_message_unpack(type, (sl_bytes){from->data + at, size}, SIZE_MAX / 2, arena, &message),
                  SL_OK);
    *from = (sl_bytes){from->data + at + size, from->size - at - size};
    return message;
}

wire_reply wire_read_reply(sl_arena *arena, sl_bytes frame, const ProtobufCMessageDescriptor *response)
{
    assert_true(frame.size >= 4 && sl_load_u32(frame.data) <= frame.size - 4);
    frame = (sl_bytes){frame.data + 4, sl_load_u32(frame.data)};
    wire_reply reply = {.exception = "", .message = "", .size = frame.size + 4};
    const SlPb__ResponseHeader *header = take_message(arena, &frame, &sl_pb__response_header__descriptor);
    reply.id = header->call_id;
    if (header->exception) {
        reply.exception = strrchr(header->exception->class_name, '.') + 1;
        reply.message = header->exception->stack_trace;
    } else {
        reply.response = take_message(arena, &frame, response ? response : &sl_pb__empty__descriptor);
    }
    assert_int_equal(frame.size, header->cell_block ? header->cell_block->length : 0);
    assert_true(sl_arena_keep(arena, &frame));
    reply.cell_block = frame;
    return reply;
}

static void deliver(wire_client *client, sl_buffer *bytes)
{
    sl_endpoint *endpoint = client->connection.endpoint;
    sl_endpoint_configure(endpoint, &endpoint->server->config); /* as the network does after a `start` */
    sl_buffer_clear(&client->connection.output);
    for (size_t at = 0; at < bytes->size && !client->connection.hang_up;) {
        size_t served =
            sl_rpc_protocol.serve(&client->connection, (sl_bytes){bytes->data + at, bytes->size - at});
        assert_true(served > 0);
        at += served;
    }
    sl_buffer_free(bytes);
}

void wire_connect(wire_client *client, wire_door *door, const char *service, const char *codec)
{
    const sl_allocator *memory = &sl_system_allocator;
    *client =
        (wire_client){.connection = {.endpoint = &door->endpoint,
                                     .door = &door->state,
                                     .session = sl_alloc_zeroed(memory, 1, sl_rpc_protocol.session_size),
                                     .peer = "127.0.0.1:50000",
                                     .host = "127.0.0.1",
                                     .output = {.memory = memory}},
                      .arena = {.memory = memory}};
    sl_buffer bytes = {.memory = memory};
    wire_add_greeting(&bytes, service, codec);
    deliver(client, &bytes);
}

void wire_disconnect(wire_client *client)
{
    sl_rpc_protocol.end_session(&client->connection);
    sl_free(&sl_system_allocator, client->connection.session);
    sl_buffer_free(&client->connection.output);
    sl_arena_free(&client->arena);
}

wire_reply wire_call(wire_client *client, const char *method, const void *request, sl_bytes cell_block,
                     const ProtobufCMessageDescriptor *response)
{
    assert_false(client->connection.hang_up);
    sl_buffer bytes = {.memory = &sl_system_allocator};
    wire_add_call(&bytes, ++client->last_id, client->timeout_ms, method, request, cell_block);
    deliver(client, &bytes);
    if (client->connection.hang_up && client->connection.output.size == 0)
        return (wire_reply){.exception = "ConnectionClosedException", .message = ""};
    wire_reply reply = wire_read_reply(&client->arena, sl_buffer_bytes(&client->connection.output), response);
    assert_int_equal(reply.size, client->connection.output.size);
    assert_int_equal(reply.id, client->last_id);
    return reply;
}
