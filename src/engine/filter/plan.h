/* A filter's description, checked and compiled. It never changes. Each region scanner starts a filter of
 * its own from the plan, as HBase parses one afresh from each request. Used under the server's lock. */
#ifndef SRC_ENGINE_FILTER_PLAN_H
#define SRC_ENGINE_FILTER_PLAN_H

#include "src/engine/filter/callbacks.h"
#include "src/engine/filter/description.h"
#include "store/read/filter.h"

typedef struct sl_filter_plan sl_filter_plan;

/* What filters take from one server: its custom filters, by name, and its random numbers. */
typedef struct sl_filter_registry sl_filter_registry;

/* NULL when memory has run out. It outlives the plans that are made with it. */
sl_filter_registry *sl_filter_registry_new(const sl_allocator *memory);
void sl_filter_registry_free(sl_filter_registry *registry);

/* Starts its random numbers again. */
void sl_filter_registry_seed(sl_filter_registry *registry, uint64_t seed);

/* Copies `name` and `callbacks`; `context` outlives the registry. A name that is taken, or is not made of
 * letters, digits, `_`, `.` and `$`, is SL_ILLEGAL_ARGUMENT. */
sl_status sl_filter_registry_add(sl_filter_registry *registry, const char *name,
                                 const sl_custom_filter *callbacks, void *context, sl_error *err);

/* Copies the description. Arguments of the wrong number or type are SL_BAD_STEP, and a string in the filter
 * language fails as in HBase's client. */
sl_status sl_filter_plan_new(sl_filter_registry *registry, const sl_filter_description *filter,
                             sl_filter_plan **out, sl_error *err);

/* Whether the arguments of the filter of this name are filters. */
bool sl_filter_holds_filters(sl_bytes name);

/* Plans are reference-counted. Both accept NULL. */
sl_filter_plan *sl_filter_plan_retain(sl_filter_plan *plan);
void sl_filter_plan_release(sl_filter_plan *plan);

/* With the filter language and the comparators' text parsed. It lasts as long as the plan. */
const sl_filter_description *sl_filter_plan_description(const sl_filter_plan *plan);

/* hasFilterRow: such a filter cannot be combined with a batch. */
bool sl_filter_plan_needs_whole_rows(const sl_filter_plan *plan);

/* Whether one of its filters is a class of the user's. Accepts NULL. */
bool sl_filter_plan_runs_java(const sl_filter_plan *plan);

/* The plan and `context` outlive the filter. */
sl_status sl_filter_start(const sl_filter_plan *plan, sl_filter_context *context, sl_filter **out,
                          sl_error *err);

/* Accepts NULL. */
void sl_filter_free(sl_filter *filter);

#endif
