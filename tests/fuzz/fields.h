/* Reads protobuf without a schema. */
#ifndef TESTS_FUZZ_FIELDS_H
#define TESTS_FUZZ_FIELDS_H

#include "store/hfile/wire.h"

enum {
    VARINT = 0,
    DELIMITED = 2,
};

static inline uint64_t take_varint(sl_input *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 64; shift += 7)
        value |= (uint64_t)((byte = sl_take_u8(in)) & 0x7F) << shift;
    return value;
}

typedef struct field {
    uint64_t tag, number;
    sl_bytes bytes;
} field;

static inline field take_field(sl_input *in)
{
    field taken = {.tag = take_varint(in)};
    taken.number = take_varint(in);
    if (taken.tag % 8 == DELIMITED)
        taken.bytes = sl_take(in, taken.number);
    in->failed |= taken.tag < 8 || (taken.tag % 8 != DELIMITED && taken.tag % 8 != VARINT);
    return taken;
}

#endif
