/* Making scan calls go wrong on purpose. */
#ifndef SRC_ENGINE_SERVER_FAULTS_H
#define SRC_ENGINE_SERVER_FAULTS_H

#include "src/engine/server/call.h"

enum {
    SL_FAULT_COUNT = SL_FAULT_DAMAGED_BLOCK + 1,
};

/* As in a scenario: "reply_lost". */
extern const sl_names sl_fault_names;

/* The faults that strike one call. */
typedef struct sl_strike {
    bool by[SL_FAULT_COUNT];
    int64_t ms_per_cell;
} sl_strike;

/* Counts a scan call against the table's faults. A call that opens a scanner has no lease yet, so a lapse
 * that is due waits for the next call that has. */
sl_strike sl_faults_strike(sl_table *table, bool opening);

/* Does to the region what the strike does before the call is served, and fails if the call ends there. The
 * region may be gone afterwards. */
sl_status sl_faults_disturb(const sl_call *call, const sl_strike *strike, sl_region *region, sl_error *err);

/* Fails if the strike keeps the call from reading. */
sl_status sl_faults_check_read(const sl_strike *strike, const sl_region *region, sl_error *err);

#endif
