/* A filter as the user described it: checked, compiled and unchanging. Each region scanner starts a filter of
 * its own from the plan, as HBase parses one afresh from each request. Used under the server's lock. */
#ifndef SRC_ENGINE_FILTER_PLAN_H
#define SRC_ENGINE_FILTER_PLAN_H

#include <jansson.h>

#include "src/engine/filter/callbacks.h"
#include "store/read/filter.h"

typedef struct sl_filter_plan sl_filter_plan;

/* What filters take from one server: its custom filters, by name, and its random numbers. */
typedef struct sl_filter_registry sl_filter_registry;

/* NULL when memory has run out. It outlives the plans that are made with it. */
sl_filter_registry *sl_filter_registry_new(const sl_allocator *memory, uint64_t seed);
void sl_filter_registry_free(sl_filter_registry *registry);

/* Starts its random numbers again. */
void sl_filter_registry_seed(sl_filter_registry *registry, uint64_t seed);

/* Copies `name` and `callbacks`; `context` outlives the registry. A name that is taken, or is not made of
 * letters, digits, `_`, `.` and `$`, is SL_ILLEGAL_ARGUMENT. */
sl_status sl_filter_registry_add(sl_filter_registry *registry, const char *name,
                                 const sl_custom_filter *callbacks, void *context, sl_error *err);

/* From HBase's filter language, in raw bytes. Fails as HBase's client would. */
sl_status sl_filter_plan_parse(sl_filter_registry *registry, sl_bytes text, sl_filter_plan **out,
                               sl_error *err);

/* From a scenario's `filter`: a [name, arguments...] tree, or the filter language in an escaped string. A
 * tree of the wrong shape is SL_BAD_STEP. */
sl_status sl_filter_plan_from_json(sl_filter_registry *registry, const json_t *filter, sl_filter_plan **out,
                                   sl_error *err);

/* Plans are reference-counted. Both accept NULL. */
sl_filter_plan *sl_filter_plan_retain(sl_filter_plan *plan);
void sl_filter_plan_release(sl_filter_plan *plan);

/* The filter as a tree with no filter language left in it, to read and to release. NULL when memory has run
 * out. */
json_t *sl_filter_plan_tree(const sl_filter_plan *plan);

/* hasFilterRow: such a filter cannot be combined with a batch. */
bool sl_filter_plan_needs_whole_rows(const sl_filter_plan *plan);

/* The plan and `context` outlive the filter. */
sl_status sl_filter_start(const sl_filter_plan *plan, sl_filter_context *context, sl_filter **out,
                          sl_error *err);

#endif
