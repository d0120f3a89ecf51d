/* The messages of metadata.proto, in our own memory. */
#ifndef STORE_HFILE_MESSAGE_H
#define STORE_HFILE_MESSAGE_H

#include "store/base/arena.h"
#include "store/base/buffer.h"
#include "store/hfile/metadata.pb-c.h"

static inline sl_bytes sl_field_bytes(ProtobufCBinaryData field)
{
    return (sl_bytes){field.data, field.len};
}

static inline ProtobufCBinaryData sl_bytes_field(sl_bytes bytes)
{
    return (ProtobufCBinaryData){.len = bytes.size, .data = (uint8_t *)bytes.data};
}

/* The message lies in `arena`, where it may take `spare` bytes more than its size. A failure has no message.
 */
sl_status sl_message_unpack(const ProtobufCMessageDescriptor *type, sl_bytes bytes, size_t spare,
                            sl_arena *arena, ProtobufCMessage **out);

/* The message lies in `arena`. `what` names it if it is damaged. */
sl_status sl_message_read(const ProtobufCMessageDescriptor *type, const char *what, sl_bytes bytes,
                          sl_arena *arena, ProtobufCMessage **out, sl_error *err);

void sl_message_append(sl_buffer *out, const ProtobufCMessage *message);

#endif
