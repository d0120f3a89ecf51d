/* Builds protobuf messages in an arena, with no checks on the way. When memory has run out these set
 * `failed`, and give a spare message that may only be written to, or empty bytes. */
#ifndef SRC_ENGINE_CLUSTER_COMPOSER_H
#define SRC_ENGINE_CLUSTER_COMPOSER_H

#include "store/hfile/message.h"

typedef struct sl_spare_message {
    _Alignas(max_align_t) uint8_t bytes[512];
} sl_spare_message;

typedef struct sl_composer {
    sl_arena *arena;
    bool *failed;
    void *spare;
} sl_composer;

/* One that lasts until the end of the block. */
#define SL_COMPOSER(arena) ((sl_composer){arena, &(bool){false}, &(sl_spare_message){{0}}})

void *sl_compose(sl_composer composer, const ProtobufCMessageDescriptor *type);

/* A copy with a terminator. The second frees the buffer. */
sl_bytes sl_compose_bytes(sl_composer composer, sl_bytes bytes);
sl_bytes sl_compose_buffer(sl_composer composer, sl_buffer *buffer);

/* `field` is the address of a repeated field of messages or strings, which nothing else fills. */
void sl_compose_append(sl_composer composer, void *field, size_t *count, const void *item);

#endif
