/* A Java ByteArrayComparable, for the stock filters and for conditions. */
#include "src/java/jni/filter_bridge.h"

enum {
    /* In HBase the bytes never start their array, so a comparator that ignores its offset fails here too. */
    OFFSET = 4,
};

typedef struct java_comparator {
    sl_loaded_comparator base;
    sl_java_bridge *bridge;
    jobject object;
    size_t name_size;
    uint8_t name[];
} java_comparator;

static sl_status outcome(java_comparator *self, JNIEnv *env, sl_error *err)
{
    return sl_java_outcome(self->bridge, env, (sl_bytes){self->name, self->name_size}, err);
}

static sl_status compare(sl_loaded_comparator *base, sl_bytes bytes, bool in_byte_buffer, int *order,
                         sl_error *err)
{
    java_comparator *self = (java_comparator *)base;
    sl_java_bridge *bridge = self->bridge;
    JNIEnv *env;
    sl_buffer_clear(&bridge->inbox);
    sl_buffer_add(&bridge->inbox, (sl_bytes){(uint8_t[OFFSET]){0}, OFFSET});
    sl_buffer_add(&bridge->inbox, bytes);
    sl_status status = sl_java_enter(bridge, &env, err);
    if (status != SL_OK)
        return status;
    *order = (*env)->CallIntMethod(env, bridge->filters, bridge->compare, self->object, (jint)OFFSET,
                                   (jint)bytes.size, (jboolean)in_byte_buffer);
    return outcome(self, env, err);
}

static sl_status value(sl_loaded_comparator *base, sl_arena *arena, sl_bytes *out, sl_error *err)
{
    java_comparator *self = (java_comparator *)base;
    sl_java_bridge *bridge = self->bridge;
    JNIEnv *env;
    sl_status status = sl_java_enter(bridge, &env, err);
    if (status != SL_OK)
        return status;
    jbyteArray array = (*env)->CallObjectMethod(env, bridge->filters, bridge->value_of, self->object);
    status = outcome(self, env, err);
    if (status == SL_OK)
        status = sl_java_take_bytes(env, array, &bridge->inbox, err);
    *out = sl_buffer_bytes(&bridge->inbox);
    return status != SL_OK || sl_arena_keep(arena, out) ? status : sl_out_of_memory(err);
}

static void comparator_free(void *thing)
{
    java_comparator *self = thing;
    sl_java_release(self->bridge, self->object);
    sl_free(self->bridge->inbox.memory, self);
}

sl_status sl_java_load_comparator(sl_class_loader *loader, sl_bytes name, sl_bytes serialized,
                                  sl_loaded_comparator **out, sl_error *err)
{
    sl_java_bridge *bridge = (sl_java_bridge *)loader;
    java_comparator *self = sl_alloc(bridge->inbox.memory, sizeof *self + name.size);
    if (!self)
        return sl_out_of_memory(err);
    *self = (java_comparator){.base = {.compare = compare, .value = value, .free = comparator_free},
                              .bridge = bridge,
                              .name_size = name.size};
    sl_copy(self->name, name.data, name.size);
    sl_status status = sl_java_parse(bridge, bridge->parse_comparator, name, serialized, &self->object, err);
    if (status == SL_OK)
        *out = &self->base;
    else
        comparator_free(self);
    return status;
}
