/* The regions that a table has lost to splits and merges. They hold no files, but hbase:meta shows them until
 * the catalog janitor finds that no child refers to them any more. The record of one is
 *
 *   u8 merged | u16 place | u64 child | u64 child | u16 size of each of the next three
 *     | meta row | start row | split row | end row */
#ifndef SRC_ENGINE_REGION_PARENTS_H
#define SRC_ENGINE_REGION_PARENTS_H

#include "src/engine/region/region.h"

typedef struct sl_parent {
    uint64_t id;
    bool merged;
    unsigned place;       /* among the parents of its merge */
    uint64_t children[2]; /* its daughters, or twice the merged region */
    sl_bytes meta_row;    /* its own name, or the merged region's */
    sl_bytes start, split_row, end;
    bool obsolete; /* the janitor's marks */
    uint64_t needed_in;
    uint8_t *record;
} sl_parent;

/* In the order of their children's ids, so each stands after its own parents. */
typedef SL_VECTOR(sl_parent) sl_parents;

/* Adds one, and gathers its record. `second` is the upper daughter, or NULL after a merge. */
sl_status sl_parents_add(sl_parents *parents, const sl_region *parent, const sl_region *first,
                         const sl_region *second, unsigned place, sl_error *err);

/* The first parent of this region, or NULL if none is left. */
const sl_parent *sl_parent_of(const sl_parents *parents, uint64_t child);

/* Keeps the first `count` in memory. */
void sl_parents_truncate(sl_parents *parents, const sl_allocator *memory, size_t count);

/* Reads the table's from the manifest. */
sl_status sl_parents_recover(sl_parents *parents, const sl_region_host *host, uint64_t table, sl_error *err);

#endif
