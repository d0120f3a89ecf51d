/* A summary of many sorted keys that narrows a search to a few of them. The keys of a block lie far apart in
 * memory, so each step of a plain binary search would wait for the processor's cache. */
#ifndef STORE_HFILE_SIGNPOSTS_H
#define STORE_HFILE_SIGNPOSTS_H

#include "store/base/bytes.h"

/* Zeroed, it narrows nothing. */
typedef struct sl_signposts {
    sl_bytes prefix; /* that all the rows share; it lies behind the marks, to be fetched with them */
    uint64_t *marks; /* the eight bytes after it, of every `stride`th row */
    uint32_t count, stride;
} sl_signposts;

/* Gives a valid stored key. */
typedef sl_bytes (*sl_key_at)(const void *keys, size_t index);

/* False when memory has run out. Free `marks`. */
bool sl_signposts_build(sl_signposts *signposts, const sl_allocator *memory, sl_key_at key_at,
                        const void *keys, size_t count, uint32_t stride);

/* The keys before `low` are in earlier rows than the one sought, and those from `high` on in later rows. */
typedef struct sl_key_span {
    size_t low, high;
} sl_key_span;

sl_key_span sl_signposts_narrow(const sl_signposts *signposts, size_t key_count, sl_bytes row);

enum {
    SL_CACHE_LINE = 64,
    SL_MOST_PREFETCHED_BYTES = 2048,
};

/* Asks for the bytes all at once, so that a search among them waits only once. GCC drops a call to a
 * function that only prefetches, so this and any such caller must be inlined. */
static SL_ALWAYS_INLINE void sl_prefetch(const void *start, size_t size)
{
    for (size_t at = 0; at < size && size <= SL_MOST_PREFETCHED_BYTES; at += SL_CACHE_LINE)
        __builtin_prefetch((const uint8_t *)start + at);
}

#endif
