#include "src/tools/report/steps.h"

#include <strings.h>

bool sl_step_is(const json_t *step, const char *op)
{
    const char *name = sl_text_of(step, "op");
    return name && strcasecmp(name, op) == 0;
}

bool sl_step_begins_scan(const json_t *step)
{
    return sl_step_is(step, "scan") || sl_step_is(step, "open") ||
           (sl_step_is(step, "scan_call") && sl_number_of(step, "scanner_id") == 0);
}

const char *sl_scan_name(const json_t *step)
{
    const char *name = sl_text_of(step, "name"), *id = sl_text_of(step, "id");
    return name ? name : id ? id : sl_text_of(step, "scanner");
}
