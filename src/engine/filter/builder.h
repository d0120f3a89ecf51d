/* Turns a [name, arguments...] tree into nodes, and owns all that they point to. */
#ifndef SRC_ENGINE_FILTER_BUILDER_H
#define SRC_ENGINE_FILTER_BUILDER_H

#include "src/engine/filter/node.h"

enum {
    SL_FILTER_MAX_NESTING = 100,
    SL_FILTER_MAX_SIZE = 16 * 1024 * 1024,
};

/* Start one as `sl_filter_builder b = {.registry = registry, .arena = {.memory = memory}};`. */
struct sl_filter_builder {
    sl_filter_registry *registry;
    sl_arena arena;
    struct sl_filter_cleanup *cleanups;
    struct sl_regex_workspace *regex_workspace; /* made for the first regular expression */
    size_t regex_size;                          /* of them all, compiled */
    sl_buffer scratch;                          /* shared by the substring comparators */
    size_t room;                                /* that a running copy of the nodes takes */
    const json_t *culprit; /* after a failure: the innermost filter that was being built */
};

/* A string, at any level, is the filter language. `nesting` counts the filters around this one. */
sl_status sl_filter_build(sl_filter_builder *builder, const json_t *tree, int nesting, sl_filter_node **out,
                          sl_error *err);

/* Zeroed; NULL when memory has run out. */
void *sl_filter_builder_alloc(sl_filter_builder *builder, size_t count, size_t size);

/* Has `release` called when the builder is freed, latest first; or at once, if memory has run out. */
sl_status sl_filter_builder_adopt(sl_filter_builder *builder, void (*release)(void *), void *thing,
                                  sl_error *err);

void sl_filter_builder_free(sl_filter_builder *builder);

#define sl_filter_too_deep(err) \
    sl_fail(err, SL_ILLEGAL_ARGUMENT, "filters are nested more than %d deep", SL_FILTER_MAX_NESTING)

static inline sl_status sl_filter_check_not_negative(int64_t number, const char *what, sl_error *err)
{
    return number >= 0 ? SL_OK : sl_fail(err, SL_ILLEGAL_ARGUMENT, "%s cannot be negative", what);
}

static inline sl_bytes sl_filter_json_text(const json_t *string)
{
    return (sl_bytes){(const uint8_t *)json_string_value(string), json_string_length(string)};
}

#endif
