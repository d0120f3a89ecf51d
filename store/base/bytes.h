/* Comparing, escaping and decoding byte strings. Integers are big-endian, as everywhere in HBase. */
#ifndef STORE_BASE_BYTES_H
#define STORE_BASE_BYTES_H

#include <string.h>

#include "store/base/buffer.h"
#include "store/base/types.h"

/* For the few functions that run for every cell, which the compiler would otherwise leave as calls. */
#define SL_ALWAYS_INLINE inline __attribute__((always_inline))

#define SL_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* -1, 0 or 1, as a comparison function returns it. */
#define SL_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* A binary search. Sets `at` to the first index below `count` for which `is_before`, an expression of `at`,
 * is false; or to `count`. */
#define SL_SEARCH(at, count, is_before)                                                     \
    for (size_t low_ = 0, high_ = (count); (at) = low_ + (high_ - low_) / 2, low_ < high_;) \
    (is_before) ? (void)(low_ = (at) + 1) : (void)(high_ = (at))

static inline uint16_t sl_load_u16(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

/* Written byte by byte, the wider loads and stores often stay so in GCC's code. */
static inline uint32_t sl_load_u32(const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? __builtin_bswap32(value) : value;
}

static inline uint64_t sl_load_u64(const uint8_t *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? __builtin_bswap64(value) : value;
}

static inline void sl_store_u16(uint8_t *at, uint16_t value)
{
    at[0] = (uint8_t)(value >> 8);
    at[1] = (uint8_t)value;
}

static inline void sl_store_u32(uint8_t *at, uint32_t value)
{
    value = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? __builtin_bswap32(value) : value;
    memcpy(at, &value, sizeof value);
}

static inline void sl_store_u64(uint8_t *at, uint64_t value)
{
    sl_store_u32(at, (uint32_t)(value >> 32));
    sl_store_u32(at + 4, (uint32_t)value);
}

/* memcpy() that accepts an empty source, and returns the end of the copy. */
static inline uint8_t *sl_copy(uint8_t *to, const void *from, size_t size)
{
    if (size > 0)
        memcpy(to, from, size);
    return to + size;
}

/* The same for a part of a cell, which is mostly so short that a call would cost more than the copy. */
static SL_ALWAYS_INLINE uint8_t *sl_copy_part(uint8_t *to, const uint8_t *from, size_t size)
{
    if (size > 16)
        return sl_copy(to, from, size);
    if (size >= 8) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else if (size >= 4) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else if (size > 0) {
        to[0] = from[0];
        to[size / 2] = from[size / 2];
        to[size - 1] = from[size - 1];
    }
    return to + size;
}

/* Unsigned, a prefix first. Written out because keys are short, where a call to memcmp() costs more. The last
 * word may overlap the one before it. */
static inline int sl_compare(const uint8_t *a, size_t a_size, const uint8_t *b, size_t b_size)
{
    size_t common = a_size < b_size ? a_size : b_size;
    if (common < 8) {
        for (size_t at = 0; at < common; at++)
            if (a[at] != b[at])
                return a[at] < b[at] ? -1 : 1;
    } else {
        size_t at = 0;
        while (at + 8 < common && memcmp(a + at, b + at, 8) == 0)
            at += 8;
        at = at + 8 < common ? at : common - 8;
        uint64_t left = sl_load_u64(a + at), right = sl_load_u64(b + at);
        if (left != right)
            return left < right ? -1 : 1;
    }
    return SL_ORDER(a_size, b_size);
}

/* Cheaper than sl_compare(). It starts at the end, which is where neighbouring keys differ. */
static SL_ALWAYS_INLINE bool sl_equal(const uint8_t *a, size_t a_size, const uint8_t *b, size_t b_size)
{
    if (a_size != b_size)
        return false;
    if (a_size < 8) {
        while (a_size > 0 && a[a_size - 1] == b[a_size - 1])
            a_size--;
        return a_size == 0;
    }
    if (memcmp(a + a_size - 8, b + a_size - 8, 8) != 0 || memcmp(a, b, 8) != 0)
        return false;
    for (size_t at = 16; at < a_size; at += 8)
        if (memcmp(a + at - 8, b + at - 8, 8) != 0)
            return false;
    return true;
}

/* Users call the exported function of this name. */
#define sl_bytes_equal(...) sl_bytes_equal_inline(__VA_ARGS__)

static inline bool sl_bytes_equal_inline(sl_bytes a, sl_bytes b)
{
    return sl_equal(a.data, a.size, b.data, b.size);
}

static inline int sl_bytes_compare(sl_bytes a, sl_bytes b)
{
    return sl_compare(a.data, a.size, b.data, b.size);
}

static inline bool sl_bytes_start_with(sl_bytes bytes, sl_bytes prefix)
{
    return bytes.size >= prefix.size && sl_compare(bytes.data, prefix.size, prefix.data, prefix.size) == 0;
}

/* The same on every machine and in every release: the manifest holds such hashes. */
uint64_t sl_hash(uint64_t seed, sl_bytes bytes);

/* SplitMix64: the next random number of a generator, whose state may start as anything. */
static inline uint64_t sl_draw_bits(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

/* Without ASCII white space at either end. */
sl_bytes sl_bytes_trim(sl_bytes bytes);

/* For qsort() and bsearch(), over sl_bytes and over timestamps. */
int sl_bytes_order(const void *a, const void *b);
int sl_newest_first(const void *a, const void *b);

/* Appends the bytes as the HBase shell prints them: \xHH for a backslash and outside printable ASCII. */
void sl_escape(sl_buffer *out, sl_bytes bytes);

/* Appends the bytes that escaped text stands for. As in HBase, a backslash that starts no \xHH is itself. */
void sl_unescape(sl_buffer *out, sl_bytes text);

/* Escaped and cut short, for a message: sl_fail(..., "%s", sl_show(row).text). */
typedef struct sl_shown {
    char text[128];
} sl_shown;

sl_shown sl_show(sl_bytes bytes);

#endif
