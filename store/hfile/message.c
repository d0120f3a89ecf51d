#include "store/hfile/message.h"

#include "store/hfile/wire.h"

/* protobuf-c needs many times a message's size if it is all tiny fields, so it gets a budget. */
typedef struct message_memory {
    sl_arena *arena;
    size_t budget;
    bool ran_out;
} message_memory;

enum {
    SPARE_BUDGET = 1024 * 1024,
};

static void *allocate(void *context, size_t size)
{
    message_memory *memory = context;
    if (size > memory->budget)
        return NULL;
    memory->budget -= size;
    void *allocation = sl_arena_alloc(memory->arena, size);
    memory->ran_out |= !allocation;
    return allocation;
}

static void leave_to_arena(void *context, void *allocation)
{
    (void)context;
    (void)allocation;
}

sl_status sl_message_unpack(const ProtobufCMessageDescriptor *type, sl_bytes bytes, size_t spare,
                            sl_arena *arena, ProtobufCMessage **out)
{
    message_memory memory = {.arena = arena, .budget = bytes.size + spare};
    ProtobufCAllocator allocator = {.alloc = allocate, .free = leave_to_arena, .allocator_data = &memory};
    *out = protobuf_c_message_unpack(type, &allocator, bytes.size, bytes.data);
    return *out ? SL_OK : memory.ran_out ? SL_NO_MEMORY : SL_ILLEGAL_ARGUMENT;
}

sl_status sl_message_read(const ProtobufCMessageDescriptor *type, const char *what, sl_bytes bytes,
                          sl_arena *arena, ProtobufCMessage **out, sl_error *err)
{
    sl_status status = sl_message_unpack(type, bytes, SPARE_BUDGET, arena, out);
    if (status == SL_OK)
        return SL_OK;
    return status == SL_NO_MEMORY ? sl_out_of_memory(err) : sl_damaged(err, "%s is malformed", what);
}

void sl_message_append(sl_buffer *out, const ProtobufCMessage *message)
{
    uint8_t *room = sl_buffer_extend(out, protobuf_c_message_get_packed_size(message));
    if (room)
        protobuf_c_message_pack(message, room);
}
