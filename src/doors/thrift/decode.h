/* Fills C structs from Thrift's, as tables describe them. */
#ifndef SRC_DOORS_THRIFT_DECODE_H
#define SRC_DOORS_THRIFT_DECODE_H

#include "src/doors/thrift/wire.h"
#include "store/base/arena.h"

enum {
    SL_THRIFT_MAX_FIELDS = 10,
};

/* A map is a list in which keys and values alternate. */
typedef struct sl_thrift_list {
    const void *items;
    size_t count;
} sl_thrift_list;

typedef struct sl_thrift_field {
    const char *name;
    const struct sl_thrift_shape *shape;
    size_t offset;
    bool required;
    int64_t otherwise; /* for a number or a boolean that is absent */
} sl_thrift_field;

/* A boolean becomes a bool, any integer an int64_t, and bytes an sl_bytes whose `data` is NULL if they are
 * absent. */
typedef struct sl_thrift_shape {
    sl_thrift_type type;
    size_t size;                                         /* of the C value */
    const struct sl_thrift_shape *item;                  /* of a list, or both keys and values of a map */
    const sl_thrift_field *fields[SL_THRIFT_MAX_FIELDS]; /* of a struct, from id 1 on */
} sl_thrift_shape;

/* Reads a struct that has been walked into zeroed memory, skipping unknown fields. The result borrows from
 * the input and the arena. A field that is missing or of the wrong type is SL_ILLEGAL_ARGUMENT. */
sl_status sl_thrift_decode(sl_thrift_reader *in, const sl_thrift_field *const fields[SL_THRIFT_MAX_FIELDS],
                           sl_arena *arena, void *into, sl_error *err);

#endif
