/* One Scan call as a `scan_call` step. */
#ifndef SRC_DOORS_STEPS_CALL_OPS_H
#define SRC_DOORS_STEPS_CALL_OPS_H

#include "src/doors/steps/fields.h"
#include "src/engine/server/scan_call.h"

/* Gives a request that opens a scanner the plan of its scan's filter. Release it even after a failure. Both
 * take the server's lock, under which filters run. */
sl_status sl_plan_scan_call(sl_server *server, sl_scan_request *request, sl_error *err);
void sl_release_scan_call(sl_server *server, const sl_scan_request *request);

/* Before the call is made, while its region is there. */
void sl_write_scan_call(sl_step_run *run, json_t *step, const sl_scan_request *request);

void sl_answer_scan_call(sl_step_run *run, const sl_scan_request *request, const sl_scan_reply *reply);

#endif
