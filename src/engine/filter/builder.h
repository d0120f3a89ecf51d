/* Turns a description into nodes, and owns all that they point to. */
#ifndef SRC_ENGINE_FILTER_BUILDER_H
#define SRC_ENGINE_FILTER_BUILDER_H

#include "src/engine/filter/registry.h"

/* Start one as `sl_filter_builder b = {.registry = registry, .arena = {.memory = memory}};`. */
struct sl_filter_builder {
    sl_filter_registry *registry;
    sl_arena arena;
    struct sl_filter_cleanup *cleanups;
    struct sl_regex_workspace *regex_workspace; /* made for the first regular expression */
    size_t regex_size;                          /* of them all, compiled */
    sl_buffer scratch;                          /* shared by the substring comparators */
    size_t fault_offset; /* after a failure: that of the innermost filter that was being built */
};

/* `filter` lies in the builder's arena. Any filter language in it, and any comparator's text, is replaced
 * with what it means. `nesting` counts the filters around this one. */
sl_status sl_filter_build(sl_filter_builder *builder, sl_filter_description *filter, int nesting,
                          sl_filter_node **out, sl_error *err);

/* Zeroed; NULL when memory has run out. */
void *sl_filter_builder_alloc(sl_filter_builder *builder, size_t count, size_t size);

/* Has `release` called when the builder is freed, latest first; or at once, if memory has run out. */
sl_status sl_filter_builder_adopt(sl_filter_builder *builder, void (*release)(void *), void *thing,
                                  sl_error *err);

void sl_filter_builder_free(sl_filter_builder *builder);

static inline sl_status sl_filter_check_not_negative(int64_t number, const char *what, sl_error *err)
{
    return number >= 0 ? SL_OK : sl_fail(err, SL_ILLEGAL_ARGUMENT, "%s cannot be negative", what);
}

#endif
