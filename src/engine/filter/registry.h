/* The kinds of filter that one server knows, by name. All of it is called under the server's lock. */
#ifndef SRC_ENGINE_FILTER_REGISTRY_H
#define SRC_ENGINE_FILTER_REGISTRY_H

#include "src/engine/filter/node.h"
#include "store/base/vector.h"

struct sl_filter_registry {
    sl_arena arena; /* holds the custom kinds and their names */
    SL_VECTOR(const sl_filter_kind *) custom;
    struct sl_class_loader *loader; /* may be NULL; it outlives the registry */
    uint64_t random;
};

/* For a class: a C filter that is registered under its name, or else the loader's kind. */
sl_status sl_filter_registry_kind_of(const sl_filter_registry *registry, const sl_filter_description *filter,
                                     const sl_filter_kind **out, sl_error *err);

/* Built in or custom; NULL if there is none. */
const sl_filter_kind *sl_filter_registry_find(const sl_filter_registry *registry, sl_bytes name);

/* RowSetFilter(row, ...), the example of a custom filter. */
extern const sl_custom_filter sl_row_set_filter;

/* In [0, 1): what java.util.Random.nextFloat() gives for the registry's seed. */
float sl_filter_registry_draw(sl_filter_registry *registry);

typedef struct sl_loaded_comparator sl_loaded_comparator;

struct sl_loaded_comparator {
    /* compareTo: the order of the comparator's value against `bytes`. */
    sl_status (*compare)(sl_loaded_comparator *self, sl_bytes bytes, bool in_byte_buffer, int *order,
                         sl_error *err);
    /* getValue, copied into `arena`. */
    sl_status (*value)(sl_loaded_comparator *self, sl_arena *arena, sl_bytes *out, sl_error *err);
    void (*free)(void *self);
};

/* Finds the filter and comparator classes that a server does not know, in the JVM that it runs in. */
typedef struct sl_class_loader {
    const sl_filter_kind *filter_kind;
    sl_status (*load_comparator)(struct sl_class_loader *self, sl_bytes name, sl_bytes serialized,
                                 sl_loaded_comparator **out, sl_error *err);
} sl_class_loader;

/* The caller owns the result. */
sl_status sl_filter_registry_load_comparator(const sl_filter_registry *registry, sl_bytes name,
                                             sl_bytes serialized, sl_loaded_comparator **out, sl_error *err);

#endif
