#include "src/doors/thrift/walk.h"

static sl_thrift_level enter_container(sl_thrift_walk *walk, sl_thrift_reader *in, sl_thrift_type type)
{
    sl_thrift_container container = sl_thrift_read_container(in, type);
    walk->items += container.count;
    if (walk->items > SL_THRIFT_MAX_ITEMS)
        sl_thrift_reject(in, "its lists and maps have more than 4194304 items");
    if (container.count == 0)
        return (sl_thrift_level){{SL_THRIFT_BYTE, SL_THRIFT_BYTE}, 0};
    if (type == SL_THRIFT_MAP)
        return (sl_thrift_level){{container.key, container.value}, 2 * (uint32_t)container.count};
    return (sl_thrift_level){{container.value, container.value}, (uint32_t)container.count};
}

/* Reads a plain value, or else the start of one that has parts, and returns whether it has. */
static bool read_start(sl_thrift_walk *walk, sl_thrift_reader *in, sl_thrift_type type,
                       sl_thrift_level *inner)
{
    switch (type) {
    case SL_THRIFT_STRUCT:
        *inner = (sl_thrift_level){0};
        return true;
    case SL_THRIFT_LIST:
    case SL_THRIFT_SET:
    case SL_THRIFT_MAP:
        *inner = enter_container(walk, in, type);
        return true;
    case SL_THRIFT_BYTES:
        sl_thrift_read_bytes(in);
        return false;
    case SL_THRIFT_DOUBLE:
    case SL_THRIFT_UUID:
        sl_thrift_read_raw(in, type == SL_THRIFT_UUID ? 16 : 8);
        return false;
    default:
        sl_thrift_read_number(in, type);
        return false;
    }
}

/* A step that cannot be read whole leaves the walk as it was. */
static void step(sl_thrift_walk *walk, sl_thrift_reader *in)
{
    sl_thrift_level *level = &walk->levels[walk->depth - 1], inner;
    bool in_struct = level->types[0] == SL_THRIFT_STOP;
    int id = 0;
    sl_thrift_type type = in_struct         ? sl_thrift_read_field(in, &id)
                          : level->left > 0 ? level->types[level->left % 2]
                                            : SL_THRIFT_STOP;
    bool has_parts = type != SL_THRIFT_STOP && read_start(walk, in, type, &inner);
    if (has_parts && walk->depth > SL_THRIFT_MAX_DEPTH)
        sl_thrift_reject(in, "it is nested more than 64 deep");
    if (!sl_thrift_can_read(in))
        return;
    walk->at = in->at;
    if (type == SL_THRIFT_STOP)
        walk->depth--;
    else if (!in_struct)
        level->left--;
    if (has_parts)
        walk->levels[walk->depth++] = inner;
}

void sl_thrift_start_walk(sl_thrift_walk *walk, size_t at, sl_thrift_type type)
{
    walk->at = at;
    walk->items = 0;
    walk->depth = 1;
    walk->levels[0] = (sl_thrift_level){{type, type}, 1};
}

bool sl_thrift_walk_on(sl_thrift_walk *walk, sl_thrift_reader *in)
{
    in->at = walk->at;
    while (walk->depth > 0 && sl_thrift_can_read(in))
        step(walk, in);
    return walk->depth == 0;
}
