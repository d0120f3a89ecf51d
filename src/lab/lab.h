/* A lab is an experiment made of scenario steps, so real HBase can be given the very same ones. It starts its
 * own servers, and prints only what it has worked out from the answers. */
#ifndef SRC_LAB_LAB_H
#define SRC_LAB_LAB_H

#include <stdio.h>

#include "src/scenario/step.h"

typedef struct sl_lab {
    FILE *out;
    sl_status (*run_step)(void *context, const json_t *step, json_t **answer, sl_error *err);
    void *context;
    json_t *answer; /* the last one, for the lab's caller to release */
    sl_error error; /* the first failure, after which no step runs and nothing is printed */
} sl_lab;

void sl_lab_pollution(sl_lab *lab);
void sl_lab_partial_results(sl_lab *lab);

static inline bool sl_lab_ok(const sl_lab *lab)
{
    return lab->error.status == SL_OK;
}

/* Runs the step that json_pack() makes of the arguments. The answer lasts until the next step. After a
 * failure it is NULL, which jansson reads as empty, so a lab checks once. */
const json_t *sl_lab_step(sl_lab *lab, const char *format, ...);

/* Zero if the object leaves it out. */
long sl_lab_number(const json_t *object, const char *key);

#endif
