/* The recursion follows the tables, not the input, and so is shallow. */
#include "src/doors/thrift/decode.h"

#include "src/doors/thrift/walk.h"

typedef struct decoder {
    sl_thrift_reader *in;
    sl_arena *arena;
    sl_error *err;
} decoder;

static sl_status decode_value(const decoder *self, const char *name, const sl_thrift_shape *shape,
                              void *into);

/* Java's library would skip such a field, or misread such a list. */
static sl_status wrong_type(const decoder *self, const char *name)
{
    return sl_fail(self->err, SL_ILLEGAL_ARGUMENT, "%s has the wrong type", name);
}

static void store_number(sl_thrift_type type, int64_t value, void *into)
{
    if (type == SL_THRIFT_BOOL)
        *(bool *)into = value;
    else
        *(int64_t *)into = value;
}

static bool is_number(sl_thrift_type type)
{
    return type == SL_THRIFT_BOOL || type == SL_THRIFT_I32 || type == SL_THRIFT_I64;
}

static sl_status decode_list(const decoder *self, const char *name, const sl_thrift_shape *shape,
                             sl_thrift_list *list)
{
    const sl_thrift_shape *item = shape->item;
    bool is_map = shape->type == SL_THRIFT_MAP;
    sl_thrift_container container = sl_thrift_read_container(self->in, shape->type);
    *list = (sl_thrift_list){0};
    if (container.count == 0)
        return SL_OK;
    if (container.value != item->type || (is_map && container.key != item->type))
        return wrong_type(self, name);
    size_t count = is_map ? 2 * container.count : container.count;
    uint8_t *items = sl_arena_alloc(self->arena, count * item->size);
    if (!items)
        return sl_out_of_memory(self->err);
    *list = (sl_thrift_list){memset(items, 0, count * item->size), count};
    sl_status status = SL_OK;
    for (size_t i = 0; i < count && status == SL_OK; i++)
        status = decode_value(self, name, item, items + i * item->size);
    return status;
}

static void skip(sl_thrift_reader *in, sl_thrift_type type)
{
    sl_thrift_walk walk;
    sl_thrift_start_walk(&walk, in->at, type);
    sl_thrift_walk_on(&walk, in);
}

static sl_status decode_struct(const decoder *self, const sl_thrift_field *const *fields, uint8_t *into)
{
    bool seen[SL_THRIFT_MAX_FIELDS] = {0};
    int id = 0;
    for (sl_thrift_type type; (type = sl_thrift_read_field(self->in, &id)) != SL_THRIFT_STOP;) {
        const sl_thrift_field *field = id >= 1 && id <= SL_THRIFT_MAX_FIELDS ? fields[id - 1] : NULL;
        if (!field) {
            skip(self->in, type);
            continue;
        }
        if (type != field->shape->type)
            return wrong_type(self, field->name);
        sl_status status = decode_value(self, field->name, field->shape, into + field->offset);
        if (status != SL_OK)
            return status;
        seen[id - 1] = true;
    }
    for (size_t i = 0; i < SL_THRIFT_MAX_FIELDS; i++) {
        const sl_thrift_field *absent = seen[i] ? NULL : fields[i];
        if (absent && absent->required)
            return sl_fail(self->err, SL_ILLEGAL_ARGUMENT, "%s is missing", absent->name);
        if (absent && is_number(absent->shape->type))
            store_number(absent->shape->type, absent->otherwise, into + absent->offset);
    }
    return SL_OK;
}

static sl_status decode_value(const decoder *self, const char *name, const sl_thrift_shape *shape, void *into)
{
    if (shape->type == SL_THRIFT_STRUCT)
        return decode_struct(self, shape->fields, into);
    if (shape->item)
        return decode_list(self, name, shape, into);
    if (is_number(shape->type))
        store_number(shape->type, sl_thrift_read_number(self->in, shape->type), into);
    else
        *(sl_bytes *)into = sl_thrift_read_bytes(self->in);
    return SL_OK;
}

sl_status sl_thrift_decode(sl_thrift_reader *in, const sl_thrift_field *const fields[SL_THRIFT_MAX_FIELDS],
                           sl_arena *arena, void *into, sl_error *err)
{
    return decode_struct(&(decoder){in, arena, err}, fields, into);
}
