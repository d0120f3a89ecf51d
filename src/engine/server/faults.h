/* Making scan calls go wrong on purpose. */
#ifndef SRC_ENGINE_SERVER_FAULTS_H
#define SRC_ENGINE_SERVER_FAULTS_H

#include "src/engine/server/region_server.h"

enum {
    SL_FAULT_COUNT = SL_FAULT_DAMAGED_BLOCK + 1,
};

/* As in a scenario: "reply_lost". */
extern const sl_names sl_fault_names;

/* Adds it to the call's table, unless it is not well formed. */
sl_status sl_faults_arm(const sl_call *call, sl_armed_fault fault, sl_error *err);

/* The faults that are due at one call. */
typedef struct sl_due_faults {
    bool any_armed; /* due or not */
    bool has[SL_FAULT_COUNT];
    int64_t ms_per_cell;
} sl_due_faults;

/* Counts a scan call against the table's faults. A call that opens a scanner has no lease yet, so a lapse
 * that is due waits for the next call that has. */
sl_due_faults sl_faults_due(sl_table *table, bool opening);

/* Does to the region what they do before the call is served, and fails if the call ends there. The
 * region may be gone afterwards. */
sl_status sl_faults_disturb(const sl_call *call, const sl_due_faults *due, sl_region *region, sl_error *err);

/* Fails if one keeps the call from reading. */
sl_status sl_faults_check_read(const sl_due_faults *due, const sl_region *region, sl_error *err);

#endif
