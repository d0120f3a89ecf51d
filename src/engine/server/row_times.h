/* The last timestamp that each row was given, for as long as the clock has not passed it.
 *
 * scanlab can write a row hundreds of times in a millisecond, which HBase cannot. If those writes shared a
 * timestamp, a delete would hide the put that follows it. So a busy row takes timestamps ahead of the clock,
 * which stays true for every other row. */
#ifndef SRC_ENGINE_SERVER_ROW_TIMES_H
#define SRC_ENGINE_SERVER_ROW_TIMES_H

#include "src/engine/region/write.h"

/* A zeroed one is empty. */
typedef struct sl_row_times {
    struct sl_row_time *slots; /* an open hash table */
    size_t used, capacity;
    int64_t every_row;         /* a timestamp that any row may have had unnoticed */
    int64_t resume_at;         /* from this time on, no write that took the clock's time hides a new one */
    SL_VECTOR(int64_t) chosen; /* for the write under way */
} sl_row_times;

/* Fills in the write's `times`, which are valid until the next call. While the clock is frozen a row's writes
 * share a timestamp. In a directory that lasts, a row's lead is gathered for the write's commit. */
sl_status sl_row_times_choose(sl_row_times *times, const sl_region *region, bool frozen, sl_write *write,
                              sl_error *err);

#endif
