/* Every allocation of ours goes through an allocator, so that a test can fail each one in turn. */
#ifndef BLOCKCACHE_ALLOCATOR_H
#define BLOCKCACHE_ALLOCATOR_H

#include <stddef.h>

typedef struct sl_allocator {
    /* As realloc(), except that size 0 always frees and returns NULL. */
    void *(*resize)(void *context, void *memory, size_t size);
    void *context;
} sl_allocator;

extern const sl_allocator sl_system_allocator;

/* These return NULL only when memory has run out, also for size 0. */
void *sl_alloc(const sl_allocator *memory, size_t size);
void *sl_alloc_zeroed(const sl_allocator *memory, size_t count, size_t size);
void *sl_resize(const sl_allocator *memory, void *old, size_t size);

/* Accepts NULL. */
static inline void sl_free(const sl_allocator *memory, const void *allocation)
{
    if (allocation)
        memory->resize(memory->context, (void *)allocation, 0);
}

/* Only a hint to the processor, that these bytes will soon be used. */
static inline void sl_prefetch(const void *start, size_t size)
{
    for (size_t at = 0; at < size; at += 64)
        __builtin_prefetch((const char *)start + at);
}

#endif
