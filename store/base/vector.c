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

static void merge_sort(char *items, size_t count, size_t size, int (*order)(const void *, const void *),
                       char *spare)
{
    if (count < 2)
        return;
    size_t half = count / 2;
    char *right = items + half * size, *end = items + count * size;
    merge_sort(items, half, size, order, spare);
    merge_sort(right, count - half, size, order, spare);
    for (char *left = memcpy(spare, items, half * size); items < right; items += size) {
        char **least = right < end && order(right, left) < 0 ? &right : &left;
        memcpy(items, *least, size);
        *least += size;
    }
}

bool sl_sort_stably(const sl_allocator *memory, void *items, size_t count, size_t size,
                    int (*order)(const void *, const void *))
{
    char *spare = count > 1 ? sl_alloc(memory, count / 2 * size) : NULL;
    if (!spare)
        return count < 2;
    merge_sort(items, count, size, order, spare);
    sl_free(memory, spare);
    return true;
}
