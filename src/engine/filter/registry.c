#include "src/engine/filter/registry.h"

#define RANDOM_MULTIPLIER UINT64_C(0x5DEECE66D)

void sl_filter_registry_seed(sl_filter_registry *registry, uint64_t seed)
{
    registry->random = seed ^ RANDOM_MULTIPLIER;
}

sl_filter_registry *sl_filter_registry_new(const sl_allocator *memory)
{
    sl_filter_registry *registry = sl_alloc(memory, sizeof *registry);
    if (!registry)
        return NULL;
    *registry = (sl_filter_registry){.arena = {.memory = memory}};
    sl_filter_registry_seed(registry, 0);
    if (sl_filter_registry_add(registry, "RowSetFilter", &sl_row_set_filter, NULL, NULL) == SL_OK)
        return registry;
    sl_filter_registry_free(registry);
    return NULL;
}

void sl_filter_registry_free(sl_filter_registry *registry)
{
    if (!registry)
        return;
    const sl_allocator *memory = registry->arena.memory;
    sl_vector_free(memory, &registry->custom);
    sl_arena_free(&registry->arena);
    sl_free(memory, registry);
}

const sl_filter_kind *const sl_built_in_filters[] = {
    sl_list_filters,  sl_wrapper_filters,   sl_row_filters,
    sl_fuzzy_filters, sl_row_range_filters, sl_column_filters,
    sl_value_filters, sl_timestamp_filters, NULL};

static const sl_filter_kind *find_built_in(sl_bytes name)
{
    for (const sl_filter_kind *const *table = sl_built_in_filters; *table; table++)
        for (const sl_filter_kind *kind = *table; kind->name; kind++)
            if (sl_bytes_equal(name, sl_text(kind->name)))
                return kind;
    return NULL;
}

static const sl_filter_kind *find_custom(const sl_filter_registry *registry, size_t first, sl_bytes name)
{
    for (size_t i = first; i < registry->custom.count; i++)
        if (sl_bytes_equal(name, sl_text(registry->custom.items[i]->name)))
            return registry->custom.items[i];
    return NULL;
}

bool sl_filter_holds_filters(sl_bytes name)
{
    const sl_filter_kind *kind = find_built_in(name);
    return kind && kind->signature[0] == 'f';
}

const sl_filter_kind *sl_filter_registry_find(const sl_filter_registry *registry, sl_bytes name)
{
    const sl_filter_kind *kind = find_built_in(name);
    return kind ? kind : find_custom(registry, 0, name);
}

#define unknown_class(err, what, name) \
    sl_fail(err, SL_DO_NOT_RETRY,      \
            "unknown %s class %s: Java classes run only when scanlab is started from Java", what, name)

sl_status sl_filter_registry_kind_of(const sl_filter_registry *registry, const sl_filter_description *filter,
                                     const sl_filter_kind **out, sl_error *err)
{
    sl_bytes name = filter->name;
    if (filter->form != SL_FILTER_CLASS) {
        *out = sl_filter_registry_find(registry, name);
        return *out ? SL_OK : sl_fail(err, SL_ILLEGAL_ARGUMENT, "unknown filter %s", sl_show(name).text);
    }
    /* The first custom kind is scanlab's own RowSetFilter, which stands for no class of that name. */
    *out = find_custom(registry, 1, name);
    if (!*out && registry->loader)
        *out = registry->loader->filter_kind;
    return *out ? SL_OK : unknown_class(err, "filter", sl_show(name).text);
}

sl_status sl_filter_registry_load_comparator(const sl_filter_registry *registry, sl_bytes name,
                                             sl_bytes serialized, sl_loaded_comparator **out, sl_error *err)
{
    sl_class_loader *loader = registry->loader;
    return loader ? loader->load_comparator(loader, name, serialized, out, err)
                  : unknown_class(err, "comparator", sl_show(name).text);
}

float sl_filter_registry_draw(sl_filter_registry *registry)
{
    registry->random = registry->random * RANDOM_MULTIPLIER + 11;
    return (float)(registry->random >> 24 & 0xFFFFFF) / (float)(1 << 24);
}
