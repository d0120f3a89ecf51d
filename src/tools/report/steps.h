/* What a report needs to know about the steps themselves. */
#ifndef SRC_TOOLS_REPORT_STEPS_H
#define SRC_TOOLS_REPORT_STEPS_H

#include "src/doors/steps/step.h"
#include "src/observe/json_text.h"

bool sl_step_begins_scan(const json_t *step);

/* What the scenario calls the scan that this step begins; NULL if nothing. */
const char *sl_scan_name(const json_t *step);

#endif
