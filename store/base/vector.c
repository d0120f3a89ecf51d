#include "store/base/vector.h"

#include <stdint.h>

void *sl_vector_grow(const sl_allocator *memory, void *items, size_t *capacity, size_t needed,
                     size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(needed, item_size, &size) || size > SIZE_MAX / 4)
        return items;
    size_t wanted = *capacity > 0 ? 2 * *capacity : 8;
    if (wanted < needed)
        wanted = needed;
    void *moved = sl_resize(memory, items, wanted * item_size);
    if (!moved)
        return items;
    *capacity = wanted;
    return moved;
}
