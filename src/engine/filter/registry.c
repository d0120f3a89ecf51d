#include "src/engine/filter/registry.h"

#include "store/base/vector.h"

#define RANDOM_MULTIPLIER UINT64_C(0x5DEECE66D)
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.$"

struct sl_filter_registry {
    sl_arena arena; /* holds the custom kinds and their names */
    SL_VECTOR(const sl_filter_kind *) custom;
    sl_class_loader *loader;
    uint64_t random;
};

static const sl_filter_kind *const built_in[] = {
    /* clang-format off */
    &sl_and_list, &sl_or_list, &sl_skip_filter, &sl_while_filter, &sl_filter_wrapper,
    &sl_row_filter, &sl_prefix_filter, &sl_inclusive_stop_filter, &sl_page_filter, &sl_random_row_filter,
    &sl_fuzzy_row_filter, &sl_multi_row_range_filter,
    &sl_family_filter, &sl_qualifier_filter, &sl_value_filter, &sl_key_only_filter, &sl_timestamps_filter,
    &sl_column_prefix_filter, &sl_multiple_column_prefix_filter, &sl_column_range_filter,
    &sl_column_count_filter, &sl_column_pagination_filter, &sl_first_key_only_filter,
    &sl_first_key_matching_filter, &sl_dependent_column_filter, &sl_column_value_filter,
    &sl_single_column_value_filter, &sl_single_column_value_exclude_filter,
    /* clang-format on */
};

void sl_filter_registry_seed(sl_filter_registry *registry, uint64_t seed)
{
    registry->random = seed ^ RANDOM_MULTIPLIER;
}

sl_filter_registry *sl_filter_registry_new(const sl_allocator *memory, uint64_t seed)
{
    sl_filter_registry *registry = sl_alloc(memory, sizeof *registry);
    if (!registry)
        return NULL;
    *registry = (sl_filter_registry){.arena = {.memory = memory}};
    sl_filter_registry_seed(registry, seed);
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

const sl_allocator *sl_filter_registry_memory(const sl_filter_registry *registry)
{
    return registry->arena.memory;
}

static const sl_filter_kind *find_among(const sl_filter_kind *const *kinds, size_t count, sl_bytes name)
{
    for (size_t i = 0; i < count; i++)
        if (sl_bytes_equal(name, sl_text(kinds[i]->name)))
            return kinds[i];
    return NULL;
}

const sl_filter_kind *sl_filter_registry_find_custom(const sl_filter_registry *registry, sl_bytes name)
{
    return find_among(registry->custom.items, registry->custom.count, name);
}

bool sl_filter_holds_filters(sl_bytes name)
{
    const sl_filter_kind *kind = find_among(built_in, SL_COUNT_OF(built_in), name);
    return kind && kind->signature[0] == 'f';
}

static const sl_filter_kind *find_named(const sl_filter_registry *registry, sl_bytes name)
{
    const sl_filter_kind *kind = find_among(built_in, SL_COUNT_OF(built_in), name);
    return kind ? kind : sl_filter_registry_find_custom(registry, name);
}

sl_status sl_filter_registry_add(sl_filter_registry *registry, const char *name,
                                 const sl_custom_filter *callbacks, void *context, sl_error *err)
{
    sl_bytes text = sl_text(name);
    if (text.size == 0 || strspn(name, NAME_CHARACTERS) != text.size)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "'%s' cannot name a filter: use letters, digits, _, . and $",
                       sl_show(text).text);
    if (find_named(registry, text))
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "there is already a filter named %s", name);
    const sl_filter_kind *kind = NULL;
    sl_status status = sl_custom_kind_new(&registry->arena, text, callbacks, context, &kind, err);
    if (status == SL_OK && !sl_vector_push(registry->arena.memory, &registry->custom, kind))
        return sl_out_of_memory(err);
    return status;
}

void sl_filter_registry_set_loader(sl_filter_registry *registry, sl_class_loader *loader)
{
    registry->loader = loader;
}

sl_class_loader *sl_filter_registry_loader(const sl_filter_registry *registry)
{
    return registry->loader;
}

#define unknown_class(err, what, name) \
    sl_fail(err, SL_DO_NOT_RETRY,      \
            "unknown %s class %s: Java classes run only when scanlab is started from Java", what, name)

sl_status sl_filter_registry_kind_of(const sl_filter_registry *registry, const sl_filter_description *filter,
                                     const sl_filter_kind **out, sl_error *err)
{
    sl_bytes name = filter->name;
    if (filter->form != SL_FILTER_CLASS) {
        *out = find_named(registry, name);
        return *out ? SL_OK : sl_fail(err, SL_ILLEGAL_ARGUMENT, "unknown filter %s", sl_show(name).text);
    }
    /* The first custom kind is scanlab's own RowSetFilter, which stands for no class of that name. */
    *out = find_among(registry->custom.items + 1, registry->custom.count - 1, name);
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
