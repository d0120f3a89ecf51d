#include "store/memstore/memstore.h"

#include "store/base/stored_cell.h"

static sl_memstore_node *new_node(sl_arena *arena, uint8_t levels, size_t cell_size)
{
    sl_memstore_node *node =
        sl_arena_alloc(arena, sizeof *node + levels * sizeof(sl_memstore_node *) + cell_size);
    if (node)
        node->levels = levels;
    return node;
}

sl_memstore *sl_memstore_new(const sl_allocator *memory, sl_row_order order, sl_jvm_chunks chunks)
{
    sl_memstore *memstore = sl_alloc(memory, sizeof *memstore);
    if (!memstore)
        return NULL;
    *memstore = (sl_memstore){.arena = {.memory = memory},
                              .references = 1,
                              .random = 1,
                              .order = order,
                              .chunks = chunks,
                              .time_span = SL_EMPTY_TIME_SPAN};
    memstore->head = new_node(&memstore->arena, SL_MEMSTORE_LEVELS, 0);
    if (!memstore->head) {
        sl_memstore_release(memstore);
        return NULL;
    }
    for (int level = 0; level < SL_MEMSTORE_LEVELS; level++) {
        memstore->head->next[level] = NULL;
        memstore->finger[level] = memstore->head;
    }
    return memstore;
}

void sl_memstore_release(sl_memstore *memstore)
{
    if (!memstore || --memstore->references > 0)
        return;
    sl_arena_free(&memstore->arena);
    sl_free(memstore->arena.memory, memstore);
}

/* One node in four reaches each further level. */
static uint8_t draw_levels(sl_memstore *memstore)
{
    memstore->random = memstore->random * 6364136223846793005U + 1442695040888963407U;
    unsigned zeroes = (unsigned)__builtin_ctzll(memstore->random >> 32 | 1U << 2 * (SL_MEMSTORE_LEVELS - 1));
    return (uint8_t)(1 + zeroes / 2);
}

sl_memstore_node *sl_memstore_prepare(sl_memstore *memstore, const sl_cell *cell)
{
    sl_memstore_node *node = new_node(&memstore->arena, draw_levels(memstore), sl_cell_size(cell));
    if (!node)
        return NULL;
    node->sequence_id = cell->sequence_id;
    node->tags_size = cell->tags_size;
    uint8_t *bytes = (uint8_t *)(node->next + node->levels);
    if (cell->tags_size > 0)
        sl_cell_write(cell, bytes);
    else
        sl_cell_copy_key_value(cell, bytes);
    return node;
}

/* The end of the list sorts after every key, and a missing key after every node. */
static SL_ALWAYS_INLINE int compare_to_key(sl_row_order order, const sl_memstore_node *node,
                                           const sl_cell *key)
{
    if (!node || !key)
        return node ? -1 : 1;
    sl_cell cell;
    sl_memstore_node_cell(node, &cell);
    return sl_order_cells(order, &cell, key);
}

static void find_path(const sl_memstore *memstore, const sl_cell *key, sl_memstore_node **path)
{
    sl_memstore_node *node = memstore->head;
    const sl_memstore_node *too_far = NULL;
    for (int level = SL_MEMSTORE_LEVELS - 1; level >= 0; level--) {
        while (node->next[level] != too_far && compare_to_key(memstore->order, node->next[level], key) < 0)
            node = node->next[level];
        too_far = node->next[level];
        path[level] = node;
    }
}

const sl_memstore_node *sl_memstore_before(const sl_memstore *memstore, const sl_cell *key)
{
    sl_memstore_node *path[SL_MEMSTORE_LEVELS];
    find_path(memstore, key, path);
    return path[0];
}

/* Within one column. That is rare, and inlined it would slow every insert. */
__attribute__((noinline)) static int compare_versions(const sl_memstore_node *node, const sl_cell *cell)
{
    return compare_to_key(SL_BYTE_ORDER, node, cell);
}

/* Where a node stands from a cell of the same family. */
typedef struct place {
    int order;
    bool same_column;
} place;

static SL_ALWAYS_INLINE place place_of(const sl_memstore *memstore, const sl_memstore_node *node,
                                       const sl_cell *cell)
{
    if (!node || node == memstore->head)
        return (place){.order = node ? -1 : 1};
    sl_cell own;
    sl_memstore_node_cell(node, &own);
    int order = sl_same_row(&own, cell)
                    ? sl_compare_qualifiers(&own, cell)
                    : sl_order_rows(memstore->order, sl_cell_row(&own), sl_cell_row(cell));
    return order != 0 ? (place){.order = order}
                      : (place){.order = compare_versions(node, cell), .same_column = true};
}

void sl_memstore_insert(sl_memstore *memstore, sl_memstore_node *node)
{
    sl_cell cell;
    sl_memstore_node_cell(node, &cell);
    sl_memstore_node **path = memstore->finger;
    /* Writes mostly come in order, and then belong right after the last. */
    place before = place_of(memstore, path[0], &cell), after = place_of(memstore, path[0]->next[0], &cell);
    if (before.order >= 0 || after.order < 0) {
        find_path(memstore, &cell, path);
        before = place_of(memstore, path[0], &cell);
        after = place_of(memstore, path[0]->next[0], &cell);
    }
    const sl_memstore_node *replaced = after.order == 0 ? path[0]->next[0] : NULL;
    for (int level = 0; replaced && level < replaced->levels; level++)
        path[level]->next[level] = replaced->next[level];
    for (int level = 0; level < node->levels; level++) {
        node->next[level] = path[level]->next[level];
        path[level]->next[level] = node;
        path[level] = node;
    }
    memstore->heap_size += (int64_t)sl_jvm_memstore_entry(memstore->chunks, sl_cell_size(&cell));
    memstore->has_tags |= cell.tags_size > 0;
    memstore->may_hide_cells |= before.same_column || after.same_column || cell.type != SL_PUT;
    sl_time_span_include(&memstore->time_span, &cell);
}

sl_memstore_load sl_memstore_measure(const sl_memstore *memstore)
{
    sl_memstore_load load = {0};
    for (const sl_memstore_node *node = sl_memstore_first(memstore); node; node = node->next[0]) {
        sl_cell cell;
        sl_memstore_node_cell(node, &cell);
        load.cells++;
        load.bytes += (int64_t)sl_cell_size(&cell);
    }
    return load;
}
