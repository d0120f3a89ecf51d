/* A table: its settings, its regions in key order, and what has been counted and armed for it. */
#ifndef SRC_ENGINE_SERVER_TABLE_H
#define SRC_ENGINE_SERVER_TABLE_H

#include "src/engine/region/parents.h"
#include "src/engine/server/counters.h"

typedef SL_VECTOR(sl_region *) sl_regions;

typedef struct sl_armed_fault {
    sl_fault kind;
    int64_t calls_to_go;
    bool always;
    int64_t ms_per_cell;
} sl_armed_fault;

typedef struct sl_table {
    sl_table_config config;
    bool enabled;
    sl_regions regions; /* together they hold all rows */
    sl_parents parents;
    const sl_shared_file *lost_file; /* a region's; it can then only be disabled, restored or dropped */
    sl_ledger ledger;
    SL_VECTOR(sl_armed_fault) faults;
} sl_table;

typedef enum sl_table_state {
    SL_ANY_STATE,
    SL_ENABLED,
    SL_DISABLED,
} sl_table_state;

static inline bool sl_region_is_open(const sl_table *table, const sl_region *region)
{
    return table->enabled && region->assignment == SL_ASSIGNED;
}

/* Whether it is open there. `server` may be SL_ANY_SERVER. */
static inline bool sl_region_is_on(const sl_table *table, const sl_region *region, int server)
{
    return sl_region_is_open(table, region) && (server == SL_ANY_SERVER || server == region->server);
}

/* The index of the region that holds the row. */
static inline size_t sl_table_locate(const sl_table *table, sl_bytes row)
{
    size_t at;
    SL_SEARCH(at, table->regions.count - 1, sl_bytes_compare(table->regions.items[at + 1]->start, row) <= 0);
    return at;
}

static inline sl_region *sl_table_region(const sl_table *table, sl_bytes row)
{
    return table->regions.items[sl_table_locate(table, row)];
}

#endif
