/* Applying mutations to a region. */
#ifndef SRC_ENGINE_REGION_WRITE_H
#define SRC_ENGINE_REGION_WRITE_H

#include "src/engine/region/mutation.h"
#include "src/engine/region/region.h"

/* What a region refuses before it writes. As in HBase, the first fails a whole batch, and the second one
 * mutation. */
sl_status sl_region_check_sizes(const sl_region *region, const sl_mutation *mutation, sl_error *err);
sl_status sl_region_check_cells(const sl_region *region, const sl_mutation *mutation, int64_t now,
                                sl_error *err);

typedef struct sl_write {
    const sl_mutation *const *mutations; /* checked */
    size_t count;
    int64_t now;          /* by which cells expire */
    const int64_t *times; /* each mutation's timestamp, for its cells that have none */
    int64_t checked_time; /* after a check, no put is stamped before the checked cell */
} sl_write;

/* All or none, under one sequence id, and logged if the directory lasts. Each mutation sees the region as it
 * was before them all. `result`, if not NULL, gets what the increments and appends wrote. */
sl_status sl_region_write(sl_region *region, sl_write write, sl_result **result, sl_error *err);

#endif
