/* One Scan call as a `scan_call` step. */
#ifndef SRC_DOORS_STEPS_CALL_OPS_H
#define SRC_DOORS_STEPS_CALL_OPS_H

#include "src/doors/steps/fields.h"

void sl_write_scan_call(sl_step_run *run, json_t *step, const sl_scan_request *request);

void sl_answer_scan_call(sl_step_run *run, const sl_scan_request *request, const sl_scan_reply *reply);

#endif
