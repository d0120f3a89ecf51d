/* Typed arrays that grow. A zeroed vector is empty. The macros evaluate the vector more than once. */
#ifndef STORE_BASE_VECTOR_H
#define STORE_BASE_VECTOR_H

#include <stdbool.h>
#include <string.h>

#include "blockcache/allocator.h"

#define SL_VECTOR(type)         \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

#define SL_ITEM_SIZE(v) sizeof(__typeof__(*(v)->items))

/* Returns the items, moved to more room; or, when memory has run out, as they were, with `capacity`
 * unchanged. */
void *sl_vector_grow(const sl_allocator *memory, void *items, size_t *capacity, size_t needed,
                     size_t item_size);

/* As qsort(), but equal items keep their order with every C library. False when memory has run out. */
bool sl_sort_stably(const sl_allocator *memory, void *items, size_t count, size_t size,
                    int (*order)(const void *, const void *));

/* Makes room for `extra` more items; false when memory has run out. */
#define sl_vector_reserve(memory, v, extra)                                                          \
    ((v)->count + (extra) <= (v)->capacity ||                                                        \
     ((v)->items =                                                                                   \
          sl_vector_grow(memory, (v)->items, &(v)->capacity, (v)->count + (extra), SL_ITEM_SIZE(v)), \
      (v)->count + (extra) <= (v)->capacity))

/* False when memory has run out. */
#define sl_vector_push(memory, v, ...) \
    (sl_vector_reserve(memory, v, 1) && ((v)->items[(v)->count] = (__VA_ARGS__), ++(v)->count))

/* Into room that has been reserved. */
#define sl_vector_insert(v, at, ...)                                                             \
    (memmove((v)->items + (at) + 1, (v)->items + (at), ((v)->count++ - (at)) * SL_ITEM_SIZE(v)), \
     (v)->items[at] = (__VA_ARGS__))

#define sl_vector_remove(v, at) \
    memmove((v)->items + (at), (v)->items + (at) + 1, (--(v)->count - (at)) * SL_ITEM_SIZE(v))

#define sl_vector_free(memory, v) (sl_free(memory, (v)->items), memset(v, 0, sizeof *(v)))

#endif
