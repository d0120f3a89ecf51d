#include "src/doors/rpc/call.h"

#include "src/doors/rpc/frames.pb-c.h"
#include "store/hfile/wire.h"

enum {
    SPARE_MEMORY = 256 * 1024 * 1024, /* enough for a batch of half a million gets */
};

static void add_delimited(sl_buffer *out, const ProtobufCMessage *message)
{
    size_t size = message ? protobuf_c_message_get_packed_size(message) : 0;
    uint8_t prefix[SL_LONGEST_VARINT];
    sl_buffer_add(out, (sl_bytes){prefix, (size_t)(sl_store_varint(prefix, (uint32_t)size) - prefix)});
    uint8_t *room = size > 0 ? sl_buffer_extend(out, size) : NULL;
    if (room)
        protobuf_c_message_pack(message, room);
}

static void send_frame(sl_rpc_call *call, SlPb__ResponseHeader *header, const void *response)
{
    sl_buffer *out = &call->connection->output;
    size_t start = out->size;
    header->has_call_id = true;
    header->call_id = call->id;
    sl_buffer_add_u32(out, 0);
    add_delimited(out, &header->base);
    if (!header->exception) {
        add_delimited(out, response);
        sl_buffer_add(out, call->reply_cells);
    }
    if (!out->failed)
        sl_store_u32(out->data + start, (uint32_t)(out->size - start - sizeof(uint32_t)));
}

sl_status sl_rpc_hand_over(sl_rpc_call *call, sl_rpc_reach reach)
{
    const sl_rpc_host *host = call->endpoint->host;
    call->for_host = host && call->caller == SL_FROM_NETWORK && reach <= host->reach;
    return call->for_host ? sl_fail(&call->error, SL_IO, "the coprocessors' host cannot take the call")
                          : SL_OK;
}

sl_status sl_rpc_execute(sl_rpc_call *call, sl_request *request)
{
    request->within_call |= call->caller == SL_FROM_REGION;
    request->client = call->client;
    request->admitted = call->admitted;
    return call->out_of_memory ? sl_out_of_memory(&call->error)
                               : sl_execute(call->endpoint->server, request, &call->error);
}

sl_status sl_rpc_reply(sl_rpc_call *call, const void *response)
{
    if (call->out_of_memory)
        return sl_out_of_memory(&call->error);
    SlPb__ResponseHeader header = SL_PB__RESPONSE_HEADER__INIT;
    SlPb__CellBlockMeta meta = SL_PB__CELL_BLOCK_META__INIT;
    meta.has_length = true;
    meta.length = (uint32_t)call->reply_cells.size;
    header.cell_block = call->reply_cells.size > 0 ? &meta : NULL;
    send_frame(call, &header, response);
    return SL_OK;
}

const char *sl_rpc_exception_class(sl_status status)
{
    const char *name = sl_status_class(status);
    bool is_io = strncmp(name, "org.", 4) == 0 || status == SL_IO || status == SL_DISK_FULL;
    return is_io ? name : sl_status_class(SL_DO_NOT_RETRY);
}

void sl_rpc_refuse(sl_rpc_call *call, sl_status status)
{
    const char *class_name = call->exception_class ? call->exception_class : sl_rpc_exception_class(status);
    sl_error described = call->error;
    /* As in a Java stack trace, which is what clients search for a cause. */
    sl_error_prefix(&described, "%s",
                    call->exception_class || status == SL_BAD_STEP ? class_name : sl_status_class(status));
    SlPb__ResponseHeader__Exception exception = SL_PB__RESPONSE_HEADER__EXCEPTION__INIT;
    exception.class_name = (char *)class_name;
    exception.stack_trace = described.message;
    exception.has_do_not_retry = exception.has_server_overloaded = true;
    exception.do_not_retry = sl_status_is_final(status);
    exception.server_overloaded = status == SL_CALL_QUEUE_TOO_BIG;
    exception.has_port = call->moved_to_port != 0;
    exception.port = call->moved_to_port;
    exception.hostname = exception.has_port ? call->connection->host : NULL;
    SlPb__ResponseHeader header = SL_PB__RESPONSE_HEADER__INIT;
    header.exception = &exception;
    send_frame(call, &header, NULL);
}

void *sl_rpc_alloc(sl_rpc_call *call, size_t count, size_t size)
{
    size_t total;
    void *memory = __builtin_mul_overflow(count, size, &total) ? NULL : sl_arena_alloc(call->arena, total);
    if (!memory) {
        (void)sl_out_of_memory(&call->error);
        return NULL;
    }
    return memset(memory, 0, total);
}

void *sl_rpc_new(sl_rpc_call *call, const ProtobufCMessageDescriptor *type)
{
    return sl_compose(sl_rpc_composer(call), type);
}

sl_bytes sl_rpc_keep(sl_rpc_call *call, sl_bytes bytes)
{
    return sl_compose_bytes(sl_rpc_composer(call), bytes);
}

sl_bytes sl_rpc_keep_buffer(sl_rpc_call *call, sl_buffer *buffer)
{
    return sl_compose_buffer(sl_rpc_composer(call), buffer);
}

SlPb__NameBytesPair *sl_rpc_exception(sl_rpc_call *call, const char *class_name, sl_bytes message)
{
    SlPb__NameBytesPair *exception = sl_rpc_new(call, &sl_pb__name_bytes_pair__descriptor);
    exception->name = (char *)class_name;
    exception->has_value = true;
    /* HBase sends a stack trace, which starts with the class. A batch's failure quotes that text. */
    sl_buffer text = {.memory = call->arena->memory};
    sl_buffer_add(&text, sl_text(class_name));
    sl_buffer_add(&text, sl_text(": "));
    sl_buffer_add(&text, message);
    call->out_of_memory |= text.failed;
    exception->value = sl_bytes_field(sl_rpc_keep(call, sl_buffer_bytes(&text)));
    sl_buffer_free(&text);
    return exception;
}

void sl_rpc_append(sl_rpc_call *call, void *field, size_t *count, const void *item)
{
    sl_compose_append(sl_rpc_composer(call), field, count, item);
}

void *sl_rpc_unpack(sl_rpc_call *call, const ProtobufCMessageDescriptor *type, sl_bytes bytes)
{
    ProtobufCMessage *message;
    sl_status status = sl_message_unpack(type, bytes, SPARE_MEMORY, call->arena, &message);
    if (status == SL_NO_MEMORY)
        (void)sl_out_of_memory(&call->error);
    else if (status != SL_OK)
        sl_error_set(&call->error, SL_DO_NOT_RETRY, "the request's %s is malformed, or has too many parts",
                     type->short_name);
    return message;
}
