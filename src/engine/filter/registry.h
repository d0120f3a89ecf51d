/* The kinds of filter that one server knows, by name. */
#ifndef SRC_ENGINE_FILTER_REGISTRY_H
#define SRC_ENGINE_FILTER_REGISTRY_H

#include "src/engine/filter/node.h"

const sl_allocator *sl_filter_registry_memory(const sl_filter_registry *registry);

/* NULL if there is none. */
const sl_filter_kind *sl_filter_registry_find(const sl_filter_registry *registry, sl_bytes name);
const sl_filter_kind *sl_filter_registry_find_custom(const sl_filter_registry *registry, sl_bytes name);

/* In [0, 1): what java.util.Random.nextFloat() gives for the registry's seed. */
float sl_filter_registry_draw(sl_filter_registry *registry);

#endif
