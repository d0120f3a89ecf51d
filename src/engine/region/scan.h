/* A scan as the user described it: HBase's Scan. A get uses part of one. */
#ifndef SRC_ENGINE_REGION_SCAN_H
#define SRC_ENGINE_REGION_SCAN_H

#include "src/engine/filter/plan.h"
#include "src/engine/schema/builder.h"
#include "src/scanlab.h"
#include "store/base/vector.h"

typedef struct sl_scan_family {
    sl_bytes name;
    bool selected;
    SL_VECTOR(sl_bytes) qualifiers; /* ascending; none means the whole family */
    bool has_time_range;
    sl_time_range time_range;
} sl_scan_family;

struct sl_scan {
    sl_builder request;
    sl_read read;
    sl_buffer start, stop; /* behind those of `read` */
    sl_bytes id;
    sl_time_range time_range;
    SL_VECTOR(sl_scan_family) families; /* ascending */
    /* Many columns came out of order, so the families' qualifiers are as they came. sl_scan_copy() sorts
     * them. */
    bool has_unsorted_columns;
    bool selects_families; /* if not, it reads them all */

    sl_filter_description *filter; /* NULL if there is none */

    int32_t caching, batch, limit; /* 0 or less for none, but see the client for a limit of 0 */
    bool has_batch;
    int64_t max_result_size;
    bool allow_partial, need_cursor, explain;
    bool sets_load_on_demand, load_on_demand;
};

sl_scan *sl_scan_new_in(const sl_allocator *memory);

/* Without the filter. Check the copy as any request. */
sl_scan *sl_scan_copy(const sl_allocator *memory, const sl_scan *scan);

/* The public setters, for names that may hold a zero byte. `qualifier` is NULL for the whole family. */
void sl_scan_select(sl_scan *scan, sl_bytes family, const sl_bytes *qualifier);
void sl_scan_limit_family_time(sl_scan *scan, sl_bytes family, int64_t min, int64_t max);

/* Copies the description. */
void sl_scan_describe_filter(sl_scan *scan, const sl_filter_description *filter);

/* NULL if the scan says nothing of this family. */
const sl_scan_family *sl_scan_find_family(const sl_scan *scan, sl_bytes family);

/* `family` is what sl_scan_find_family() gave. */
static inline bool sl_scan_reads_family(const sl_scan *scan, const sl_scan_family *family)
{
    return !scan->selects_families || (family && family->selected);
}

/* Reports the scan's first mistake, or compiles its filter. *out is NULL without one. */
sl_status sl_scan_plan_filter(const sl_scan *scan, sl_filter_registry *registry, sl_filter_plan **out,
                              sl_error *err);

#endif
