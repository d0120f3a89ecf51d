#include "blockcache/key_table.h"

enum {
    FIRST_CHAIN_COUNT = 16,
};

static sl_key_node **chain_of(const sl_key_table *table, sl_block_key key)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    uint64_t hash = (key.file * golden_ratio + (uint64_t)key.offset) * golden_ratio;
    hash = (hash ^ hash >> 32) * golden_ratio;
    return &table->chains[(hash >> 32) & (table->chain_count - 1)];
}

bool sl_key_table_reserve(sl_key_table *table, const sl_allocator *memory)
{
    if (table->count < table->chain_count / 2)
        return true;
    sl_key_table grown = {.chain_count = table->chain_count ? table->chain_count * 2 : FIRST_CHAIN_COUNT};
    grown.chains = sl_alloc_zeroed(memory, grown.chain_count, sizeof(sl_key_node *));
    if (!grown.chains)
        return false;
    for (size_t i = 0; i < table->chain_count; i++) {
        for (sl_key_node *node = table->chains[i], *next; node; node = next) {
            next = node->next;
            sl_key_table_add(&grown, node);
        }
    }
    sl_free(memory, table->chains);
    *table = grown;
    return true;
}

void sl_key_table_add(sl_key_table *table, sl_key_node *node)
{
    sl_key_node **chain = chain_of(table, node->key);
    node->next = *chain;
    node->place = chain;
    if (node->next)
        node->next->place = &node->next;
    *chain = node;
    table->count++;
}

void sl_key_table_remove(sl_key_table *table, const sl_key_node *node)
{
    *node->place = node->next;
    if (node->next)
        node->next->place = node->place;
    table->count--;
}

sl_key_node *sl_key_table_find(const sl_key_table *table, sl_block_key key)
{
    if (table->count == 0)
        return NULL;
    sl_key_node *node = *chain_of(table, key);
    while (node && (node->key.offset != key.offset || node->key.file != key.file))
        node = node->next;
    return node;
}

void sl_key_table_expect(const sl_key_table *table, const sl_block_key *keys, size_t count)
{
    for (size_t i = 0; i < count && table->count > 0; i++)
        __builtin_prefetch(*chain_of(table, keys[i]));
}
