/* Reading bytes that may be damaged, and HBase's two kinds of variable-length integer. */
#ifndef STORE_HFILE_WIRE_H
#define STORE_HFILE_WIRE_H

#include "store/hfile/block.h"

enum {
    SL_LONGEST_VARINT = 5, /* seven bits a byte, lowest first, as in protobuf */
    SL_LONGEST_VLONG = 9,  /* Hadoop's: the first byte is a small value, or else gives sign and length */
};

/* A parser says what is wrong; whoever knows the file then says where, with sl_locate(). */
#define sl_damaged(err, ...) sl_fail(err, SL_CORRUPT_HFILE, __VA_ARGS__)

#define sl_damaged_at(err, path, offset, ...) \
    (sl_error_set(err, SL_CORRUPT_HFILE, __VA_ARGS__), sl_error_locate(err, path, offset), SL_CORRUPT_HFILE)

void sl_error_locate(sl_error *err, const char *path, int64_t offset);

static inline sl_status sl_locate(sl_status status, const char *path, int64_t offset, sl_error *err)
{
    if (status == SL_CORRUPT_HFILE || status == SL_UNSUPPORTED)
        sl_error_locate(err, path, offset);
    return status;
}

/* Whether a cell in a file can have such a key. One that is made for seeking cannot. */
static inline bool sl_key_is_storable(size_t row_size, size_t family_size, uint8_t type)
{
    const unsigned types = 1U << SL_PUT | 1U << SL_DELETE | 1U << SL_DELETE_FAMILY_VERSION |
                           1U << SL_DELETE_COLUMN | 1U << SL_DELETE_FAMILY;
    return row_size <= SL_MAX_ROW_SIZE && family_size <= SL_MAX_FAMILY_SIZE && type <= SL_DELETE_FAMILY &&
           (types >> type & 1);
}

/* Both that and sl_key_is_valid(), inline because it runs for every cell that is read. */
static inline bool sl_is_cell_key(sl_bytes key)
{
    if (key.size < SL_KEY_OVERHEAD)
        return false;
    size_t row_size = sl_load_u16(key.data), parts = key.size - SL_KEY_OVERHEAD;
    if (row_size > parts)
        return false;
    size_t family_size = key.data[2 + row_size];
    return family_size <= parts - row_size &&
           sl_key_is_storable(row_size, family_size, key.data[key.size - 1]);
}

/* Reading past the end yields zeros or no bytes and leaves the input `failed`, so that a parser checks once.
 */
typedef struct sl_input {
    const uint8_t *at;
    size_t left;
    bool failed;
} sl_input;

static inline sl_input sl_input_of(sl_bytes bytes)
{
    return (sl_input){.at = bytes.data, .left = bytes.size};
}

static inline void sl_input_fail(sl_input *in)
{
    in->failed = true;
    in->left = 0;
}

/* Whether all was read, and no more. */
static inline bool sl_input_done(const sl_input *in)
{
    return !in->failed && in->left == 0;
}

static inline sl_bytes sl_take(sl_input *in, uint64_t size)
{
    if (size > in->left) {
        sl_input_fail(in);
        return (sl_bytes){in->at, 0};
    }
    in->at += size;
    in->left -= size;
    return (sl_bytes){in->at - size, size};
}

static inline uint8_t sl_take_u8(sl_input *in)
{
    sl_bytes bytes = sl_take(in, 1);
    return bytes.size > 0 ? bytes.data[0] : 0;
}

static inline uint16_t sl_take_u16(sl_input *in)
{
    sl_bytes bytes = sl_take(in, 2);
    return bytes.size > 0 ? sl_load_u16(bytes.data) : 0;
}

static inline uint32_t sl_take_u32(sl_input *in)
{
    sl_bytes bytes = sl_take(in, 4);
    return bytes.size > 0 ? sl_load_u32(bytes.data) : 0;
}

static inline uint64_t sl_take_u64(sl_input *in)
{
    sl_bytes bytes = sl_take(in, 8);
    return bytes.size > 0 ? sl_load_u64(bytes.data) : 0;
}

static inline uint64_t sl_take_varint(sl_input *in)
{
    uint64_t value = 0;
    for (int i = 0; i < SL_LONGEST_VARINT; i++) {
        uint8_t byte = sl_take_u8(in);
        value |= (uint64_t)(byte & 0x7F) << 7 * i;
        if (byte < 0x80)
            return value;
    }
    sl_input_fail(in);
    return 0;
}

/* A vlong as it is stored, for sl_load_vlong(). */
static inline sl_bytes sl_take_vlong(sl_input *in)
{
    uint8_t first = in->left > 0 ? in->at[0] : 0;
    return sl_take(in, (first & 0xF0) == 0x80 ? SL_LONGEST_VLONG - (first & 7) : 1);
}

/* Bytes that follow their length, a vlong. */
static inline sl_bytes sl_take_array(sl_input *in)
{
    sl_bytes size = sl_take_vlong(in);
    return sl_take(in, size.size > 0 ? (uint64_t)sl_load_vlong(size.data) : 0);
}

/* The bytes that a number needs: 1 to 8. */
static inline size_t sl_significant_bytes(uint64_t value)
{
    return 8 - (size_t)__builtin_clzll(value | 1) / 8;
}

/* These two return the end of what they wrote. */
static inline uint8_t *sl_store_varint(uint8_t *at, uint32_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline uint8_t *sl_store_vlong(uint8_t *at, int64_t value)
{
    if (value >= -112 && value <= 127) {
        *at++ = (uint8_t)value;
        return at;
    }
    uint64_t magnitude = value < 0 ? ~(uint64_t)value : (uint64_t)value;
    size_t size = sl_significant_bytes(magnitude);
    *at++ = (uint8_t)((value < 0 ? 0x88 : 0x90) - size);
    while (size-- > 0)
        *at++ = (uint8_t)(magnitude >> 8 * size);
    return at;
}

/* Appends bytes after their length, a vlong. */
void sl_buffer_add_array(sl_buffer *out, sl_bytes bytes);

#endif
