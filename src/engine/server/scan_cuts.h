/* Ends a reply where shaking wants. A result is read as always and parted afterwards, so that the cut cannot
 * change which cells the scanner and its filter let through. */
#ifndef SRC_ENGINE_SERVER_SCAN_CUTS_H
#define SRC_ENGINE_SERVER_SCAN_CUTS_H

#include "src/engine/server/leases.h"

/* For one reply. Set the first three, and free `spent` when the reply has been read. */
typedef struct sl_cutter {
    const sl_allocator *memory;
    sl_lease *lease;
    sl_cut *cut;
    sl_result *spent; /* the previous reply's rest */
    bool reply_ends;
} sl_cutter;

/* As sl_region_scanner_next(), where `out` is the reply's cells. */
sl_status sl_cutter_next(sl_cutter *cutter, sl_cells *out, sl_scanner_context *budget, sl_error *err);

#endif
