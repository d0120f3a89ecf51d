#include "src/lab/lab.h"

#include <stdarg.h>

#include "store/error.h"

const json_t *sl_lab_step(sl_lab *lab, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *step = json_vpack_ex(NULL, 0, format, arguments);
    va_end(arguments);
    json_decref(lab->answer);
    lab->answer = NULL;
    if (sl_lab_ok(lab))
        lab->error.status = step ? lab->run_step(lab->context, step, &lab->answer, &lab->error)
                                 : sl_out_of_memory(&lab->error);
    json_decref(step);
    return sl_lab_ok(lab) ? lab->answer : NULL;
}

long sl_lab_number(const json_t *object, const char *key)
{
    return (long)json_integer_value(json_object_get(object, key));
}
