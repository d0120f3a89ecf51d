/* Mutations and conditions as a step's fields, both ways. */
#ifndef SRC_DOORS_STEPS_MUTATION_FIELDS_H
#define SRC_DOORS_STEPS_MUTATION_FIELDS_H

#include "src/doors/steps/fields.h"
#include "src/engine/region/mutation.h"

sl_mutation_kind sl_read_mutation_kind(sl_step_run *run, const json_t *fields);

/* The caller frees these, also if the step has failed. */
sl_mutation *sl_read_mutation(sl_step_run *run, const json_t *fields, sl_mutation_kind kind,
                              const json_t *row);
sl_condition *sl_read_condition(sl_step_run *run, const json_t *fields);

/* Only for a mutation or a condition that was built without a failure. */
void sl_write_mutation(sl_step_run *run, json_t *step, const sl_mutation *mutation, int64_t max_cell_size);
json_t *sl_condition_json(sl_step_run *run, const sl_condition *condition);

#endif
