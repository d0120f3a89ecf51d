/* A hash table from bytes to pointers. It borrows each key, which usually lies in its value. A zeroed map is
 * empty. */
#ifndef STORE_BASE_MAP_H
#define STORE_BASE_MAP_H

#include "store/base/bytes.h"

typedef struct sl_map {
    struct sl_map_slot {
        sl_bytes key;
        void *value; /* NULL in a free slot */
    } * slots;
    size_t count, capacity;
} sl_map;

static inline sl_bytes sl_id_key(const uint64_t *id)
{
    return (sl_bytes){(const uint8_t *)id, sizeof *id};
}

/* Makes room for one more; false when memory has run out. */
bool sl_map_reserve(sl_map *map, const sl_allocator *memory);

/* Adds a key that is not there yet, into room that has been reserved. */
void sl_map_add(sl_map *map, sl_bytes key, void *value);

/* NULL if it is not there. */
void *sl_map_find(const sl_map *map, sl_bytes key);

void sl_map_remove(sl_map *map, sl_bytes key);
void sl_map_free(sl_map *map, const sl_allocator *memory);

#endif
