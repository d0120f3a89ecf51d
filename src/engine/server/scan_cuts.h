/* Ends a reply where a listener wants, which is how scans are shaken. A result is read as always and parted
 * afterwards, so that the cut cannot change which cells the scanner and its filter let through. */
#ifndef SRC_ENGINE_SERVER_SCAN_CUTS_H
#define SRC_ENGINE_SERVER_SCAN_CUTS_H

#include "src/engine/server/leases.h"

typedef enum sl_cut_kind {
    SL_NO_CUT,
    SL_CUT_AT_ONCE,
    SL_CUT_AFTER_RESULT, /* the one that brings the reply to `cells` */
    SL_CUT_IN_RESULT,    /* after `cells`, or else in the next result, if that has several */
} sl_cut_kind;

/* Where one reply is to end. */
typedef struct sl_cut {
    sl_cut_kind kind;
    size_t cells;
    uint64_t random;
    bool heartbeat;
    bool only_cut; /* no limit may end the reply inside a row */
    bool made;     /* the reply did not end sooner by itself */
    /* If not NULL, it sees each result, which begins at `first` of the reply's cells, and may change the cut.
     */
    void (*aim)(struct sl_cut *cut, const sl_cells *cells, size_t first, bool partial);
    void *context;
} sl_cut;

#endif
