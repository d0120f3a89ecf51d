/* What a report needs to know about the steps themselves. */
#ifndef SRC_TOOLS_REPORT_STEPS_H
#define SRC_TOOLS_REPORT_STEPS_H

#include <jansson.h>
#include <stdbool.h>

bool sl_step_is(const json_t *step, const char *op);
bool sl_step_begins_scan(const json_t *step);

/* NULL unless the field is text, and not empty. */
const char *sl_text_of(const json_t *object, const char *key);

/* 0 unless the field is a whole number. */
static inline int64_t sl_number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

/* What the scenario calls the scan that this step begins; NULL if nothing. */
const char *sl_scan_name(const json_t *step);

#endif
