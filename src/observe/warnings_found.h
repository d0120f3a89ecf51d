/* One scan's warnings while they are gathered. */
#ifndef SRC_OBSERVE_WARNINGS_FOUND_H
#define SRC_OBSERVE_WARNINGS_FOUND_H

#include "src/observe/warnings.h"

typedef struct sl_warnings {
    const sl_table *table;
    const sl_scan *scan;
    size_t first_region, region_count; /* that its range touches */
    bool may_skip_blocks;         /* its filter can seek or stop, so the range does not say what it reads */
    bool seeks_in_rows;           /* its filter can skip the rest of a row */
    const sl_store *tested_store; /* if set, other families may be read only for the rows that pass */
    json_t *found;
    const sl_allocator *memory;
    bool failed;
} sl_warnings;

/* Only the first of each name is kept. */
void sl_warn(sl_warnings *self, const char *name, const char *format, ...) SL_PRINTF(3, 4);

void sl_check_filter(sl_warnings *self, const sl_filter_description *filter);

#endif
