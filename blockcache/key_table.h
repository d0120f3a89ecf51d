/* A hash table over block keys, whose nodes lie inside its members. All zeroes is an empty table. */
#ifndef BLOCKCACHE_KEY_TABLE_H
#define BLOCKCACHE_KEY_TABLE_H

#include "blockcache/cache.h"

typedef struct sl_key_node {
    sl_block_key key;
    struct sl_key_node *next, **place; /* `place` is the link to this node, so removal needs no search */
} sl_key_node;

typedef struct sl_key_table {
    sl_key_node **chains;
    size_t chain_count; /* a power of two, or 0 */
    size_t count;
} sl_key_table;

/* Makes room for one more node, from a pool that outlives the table. False when memory has run out. */
bool sl_key_table_reserve(sl_key_table *table, const sl_allocator *memory);

void sl_key_table_add(sl_key_table *table, sl_key_node *node);
void sl_key_table_remove(sl_key_table *table, const sl_key_node *node);
sl_key_node *sl_key_table_find(const sl_key_table *table, sl_block_key key);

/* Has the processor fetch what finding these keys will need. */
void sl_key_table_expect(const sl_key_table *table, const sl_block_key *keys, size_t count);

#endif
