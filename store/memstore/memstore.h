/* A family's unflushed cells, sorted in a skip list: HBase's DefaultMemStore. A cell never moves, so a cursor
 * survives later writes. */
#ifndef STORE_MEMSTORE_MEMSTORE_H
#define STORE_MEMSTORE_MEMSTORE_H

#include "store/base/arena.h"
#include "store/base/jvm_sizes.h"
#include "store/base/row_order.h"

enum {
    SL_MEMSTORE_LEVELS = 14,
};

/* A KeyValue with its tags follows the links. */
typedef struct sl_memstore_node {
    int64_t sequence_id;
    uint16_t tags_size;
    uint8_t levels;
    struct sl_memstore_node *next[];
} sl_memstore_node;

typedef struct sl_memstore {
    sl_arena arena;
    size_t references;
    sl_memstore_node *head;
    sl_memstore_node *finger[SL_MEMSTORE_LEVELS]; /* on each level, the node at or before the last insert */
    uint64_t random;
    sl_row_order order;
    sl_jvm_chunks chunks;
    int64_t heap_size; /* as HBase counts it towards a flush */
    sl_time_span time_span;
    bool has_tags;
    bool may_hide_cells; /* it has a marker, or two cells in one column */
    int64_t oldest_edit; /* its time, for the periodic flush; 0 until that has been noted */
} sl_memstore;

/* NULL when memory has run out. */
sl_memstore *sl_memstore_new(const sl_allocator *memory, sl_row_order order, sl_jvm_chunks chunks);

/* Accepts NULL. It is freed once its cursors are closed too. */
void sl_memstore_release(sl_memstore *memstore);

/* A write takes two steps so that a batch is all or nothing: the first copies the cell and may fail, giving
 * NULL; the second cannot. A cell equal in key and sequence id is replaced. */
sl_memstore_node *sl_memstore_prepare(sl_memstore *memstore, const sl_cell *cell);
void sl_memstore_insert(sl_memstore *memstore, sl_memstore_node *node);

static inline void sl_memstore_node_cell(const sl_memstore_node *node, sl_cell *cell)
{
    sl_cell_read_key_value(cell, (const uint8_t *)(node->next + node->levels));
    cell->tags_size = node->tags_size;
    cell->sequence_id = node->sequence_id;
}

/* NULL if it is empty, or is NULL itself. */
static inline const sl_memstore_node *sl_memstore_first(const sl_memstore *memstore)
{
    return memstore ? memstore->head->next[0] : NULL;
}

typedef struct sl_memstore_load {
    int64_t cells, bytes;
} sl_memstore_load;

/* It walks over every cell. Accepts NULL. */
sl_memstore_load sl_memstore_measure(const sl_memstore *memstore);

/* The last node before the key, or with no key the very last; `head` if there is none. */
const sl_memstore_node *sl_memstore_before(const sl_memstore *memstore, const sl_cell *key);

#endif
