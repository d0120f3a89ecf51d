/* What happens to the regions of an enabled table: flushes, compactions, moves and splits. */
#ifndef SRC_ENGINE_SERVER_MAINTENANCE_H
#define SRC_ENGINE_SERVER_MAINTENANCE_H

#include "src/engine/region/files.h"
#include "src/engine/server/call.h"

/* For a region that has been flushed. Its scanners learn of it at their next call. */
void sl_close_region(sl_server *server, sl_region *region, bool evict);

/* Closes and opens it, as a move to another server would. */
sl_status sl_move_region(const sl_call *call, sl_region *region, sl_error *err);

/* Splits a region of the call's table at its middle. Without one it gives SL_END, unless it is told to
 * `insist` and the region has any row to split at. */
sl_status sl_split_region_in_two(const sl_call *call, size_t index, bool insist, sl_error *err);

typedef enum sl_chore {
    SL_CHORE_FLUSH,
    SL_CHORE_COMPACT,
    SL_CHORE_MAJOR_COMPACT,
} sl_chore;

/* Does it in one region of the call's table, or with NULL in each. */
sl_status sl_do_chore(const sl_call *call, sl_region *region, sl_chore chore, sl_family_names families,
                      sl_error *err);

/* Fails if the call's table forbids splits. */
sl_status sl_check_may_split(const sl_call *call, sl_error *err);

/* Removes its blocks from the cache, and returns how many there were. */
size_t sl_evict_region(const sl_region *region);

/* Splits one at this row. Its unflushed cells stay so, and without a log: on a directory that lasts, flush it
 * first. */
sl_status sl_split_unflushed(const sl_call *call, size_t index, sl_bytes row, sl_error *err);

/* Flushes this region if its memstores are too large, and the largest ones while the server's are. */
sl_status sl_relieve_memstores(const sl_call *call, sl_region *region, sl_error *err);

#endif
