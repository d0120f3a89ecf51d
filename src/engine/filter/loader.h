/* Where a server finds the filter and comparator classes that it does not know: in the JVM that it runs in.
 * All of it is called under the server's lock. */
#ifndef SRC_ENGINE_FILTER_LOADER_H
#define SRC_ENGINE_FILTER_LOADER_H

#include "src/engine/filter/registry.h"

/* Before a Java class's name, in place of a filter's name or a comparator's type. */
#define SL_CLASS_PREFIX "class:"

typedef struct sl_loaded_comparator sl_loaded_comparator;

struct sl_loaded_comparator {
    /* compareTo: how the comparator's value stands to `bytes`. */
    sl_status (*compare)(sl_loaded_comparator *self, sl_bytes bytes, bool in_byte_buffer, int *order,
                         sl_error *err);
    /* getValue, copied into `arena`. */
    sl_status (*value)(sl_loaded_comparator *self, sl_arena *arena, sl_bytes *out, sl_error *err);
    void (*free)(void *self);
};

typedef struct sl_class_loader {
    /* Its two arguments are the name, still with SL_CLASS_PREFIX, and the serialized filter. */
    const sl_filter_kind *filter_kind;
    sl_status (*load_comparator)(struct sl_class_loader *self, sl_bytes name, sl_bytes serialized,
                                 sl_loaded_comparator **out, sl_error *err);
} sl_class_loader;

/* `loader` outlives the registry. */
void sl_filter_registry_set_loader(sl_filter_registry *registry, sl_class_loader *loader);

/* NULL if there is none. */
sl_class_loader *sl_filter_registry_loader(const sl_filter_registry *registry);

/* A C filter that is registered under the class's name, or else the loader's kind. */
sl_status sl_filter_registry_find_class(const sl_filter_registry *registry, sl_bytes name,
                                        const sl_filter_kind **out, sl_error *err);

/* The caller owns the result. */
sl_status sl_filter_registry_load_comparator(const sl_filter_registry *registry, sl_bytes name,
                                             sl_bytes serialized, sl_loaded_comparator **out, sl_error *err);

#endif
