#include "store/base/map.h"

/* A key lies in its home slot, or in the first after it that was free. */
static size_t home_of(const sl_map *map, sl_bytes key)
{
    /* The top bits, mixed once more: the low ones are alike for all the small numbers that are used as keys.
     */
    return sl_hash(0, key) * UINT64_C(0x9E3779B97F4A7C15) >> (__builtin_clzll(map->capacity) + 1);
}

static size_t place_of(const sl_map *map, sl_bytes key)
{
    size_t at = home_of(map, key);
    while (map->slots[at].value &&
           !sl_equal(map->slots[at].key.data, map->slots[at].key.size, key.data, key.size))
        at = (at + 1) & (map->capacity - 1);
    return at;
}

bool sl_map_reserve(sl_map *map, const sl_allocator *memory)
{
    if (2 * map->count < map->capacity)
        return true;
    sl_map larger = {.capacity = map->capacity > 0 ? 2 * map->capacity : 8};
    if (!(larger.slots = sl_alloc_zeroed(memory, larger.capacity, sizeof *larger.slots)))
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            sl_map_add(&larger, map->slots[i].key, map->slots[i].value);
    sl_free(memory, map->slots);
    *map = larger;
    return true;
}

void sl_map_add(sl_map *map, sl_bytes key, void *value)
{
    map->slots[place_of(map, key)] = (struct sl_map_slot){key, value};
    map->count++;
}

void *sl_map_find(const sl_map *map, sl_bytes key)
{
    return map->count > 0 ? map->slots[place_of(map, key)].value : NULL;
}

void sl_map_remove(sl_map *map, sl_bytes key)
{
    if (!sl_map_find(map, key))
        return;
    size_t gap = place_of(map, key), mask = map->capacity - 1;
    /* A later key that had to pass the gap moves into it, or it would no longer be found. */
    for (size_t at = (gap + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
        if (((at - home_of(map, map->slots[at].key)) & mask) >= ((at - gap) & mask)) {
            map->slots[gap] = map->slots[at];
            gap = at;
        }
    }
    map->slots[gap].value = NULL;
    map->count--;
}

void sl_map_free(sl_map *map, const sl_allocator *memory)
{
    sl_free(memory, map->slots);
    *map = (sl_map){0};
}
