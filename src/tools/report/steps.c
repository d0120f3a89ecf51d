#include "src/tools/report/steps.h"

bool sl_step_begins_scan(const json_t *step)
{
    return sl_is_op(step, "scan") || sl_is_op(step, "open") ||
           (sl_is_op(step, "scan_call") && sl_number_of(step, "scanner_id") == 0);
}

const char *sl_scan_name(const json_t *step)
{
    const char *name = sl_text_of(step, "name"), *id = sl_text_of(step, "id");
    return name ? name : id ? id : sl_text_of(step, "scanner");
}
