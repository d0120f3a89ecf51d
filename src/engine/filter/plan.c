#include "src/engine/filter/plan.h"

#include "src/engine/filter/builder.h"
#include "src/engine/filter/language.h"
#include "src/engine/filter/registry.h"

struct sl_filter_plan {
    sl_filter_builder builder;
    sl_filter_node *root;
    size_t references;
    json_t *tree; /* what it was made from, or NULL if from text */
};

#define too_big(err) \
    sl_fail(err, SL_ILLEGAL_ARGUMENT, "the filter is larger than %d MB", SL_FILTER_MAX_SIZE >> 20)

static sl_filter_plan *plan_new(sl_filter_registry *registry)
{
    const sl_allocator *memory = sl_filter_registry_memory(registry);
    sl_filter_plan *plan = sl_alloc(memory, sizeof *plan);
    if (plan)
        *plan =
            (sl_filter_plan){.builder = {.registry = registry, .arena = {.memory = memory}}, .references = 1};
    return plan;
}

static sl_status plan_finish(sl_filter_plan *plan, sl_status status, sl_filter_plan **out)
{
    if (status == SL_OK)
        *out = plan;
    else
        sl_filter_plan_release(plan);
    return status;
}

sl_status sl_filter_plan_parse(sl_filter_registry *registry, sl_bytes text, sl_filter_plan **out,
                               sl_error *err)
{
    *out = NULL;
    if (text.size > SL_FILTER_MAX_SIZE)
        return too_big(err);
    sl_filter_plan *plan = plan_new(registry);
    if (!plan)
        return sl_out_of_memory(err);
    return plan_finish(plan, sl_filter_build_text(&plan->builder, text, 0, &plan->root, err), out);
}

static size_t unescaped_size(sl_bytes text)
{
    size_t size = 0;
    for (size_t at = 0; at < text.size && size <= SL_FILTER_MAX_SIZE; size++)
        at += text.data[at] == '\\' && text.size - at >= 4 && text.data[at + 1] == 'x' ? 4 : 1;
    return size;
}

/* The bytes of its strings, and one for each element of an array. Gives up past either limit. */
static size_t tree_size(const json_t *tree, int depth)
{
    size_t size = unescaped_size(sl_filter_json_text(tree));
    if (depth > SL_FILTER_MAX_NESTING + 1)
        return size;
    for (size_t i = 0; i < json_array_size(tree) && size <= SL_FILTER_MAX_SIZE; i++)
        size += 1 + tree_size(json_array_get(tree, i), depth + 1);
    return size;
}

sl_status sl_filter_plan_from_json(sl_filter_registry *registry, const json_t *filter, sl_filter_plan **out,
                                   sl_error *err)
{
    *out = NULL;
    if (tree_size(filter, 0) > SL_FILTER_MAX_SIZE)
        return too_big(err);
    sl_filter_plan *plan = plan_new(registry);
    if (!plan)
        return sl_out_of_memory(err);
    plan->tree = json_incref((json_t *)filter);
    return plan_finish(plan, sl_filter_build(&plan->builder, filter, 0, &plan->root, err), out);
}

sl_filter_plan *sl_filter_plan_retain(sl_filter_plan *plan)
{
    if (plan)
        plan->references++;
    return plan;
}

void sl_filter_plan_release(sl_filter_plan *plan)
{
    if (!plan || --plan->references > 0)
        return;
    const sl_allocator *memory = plan->builder.arena.memory;
    sl_filter_builder_free(&plan->builder);
    json_decref(plan->tree);
    sl_free(memory, plan);
}

static json_t *without_language(const sl_filter_node *node)
{
    json_t *tree = (json_t *)node->tree;
    json_t *copy = node->member_count > 0 ? json_copy(tree) : json_incref(tree);
    for (size_t i = 0; copy && i < node->member_count; i++) {
        if (json_array_set_new(copy, i + 1, without_language(node->members[i])) != 0) {
            json_decref(copy);
            copy = NULL;
        }
    }
    return copy;
}

json_t *sl_filter_plan_tree(const sl_filter_plan *plan)
{
    return without_language(plan->root);
}

bool sl_filter_plan_needs_whole_rows(const sl_filter_plan *plan)
{
    return plan->root->filter.needs_whole_rows;
}

sl_status sl_filter_start(const sl_filter_plan *plan, sl_filter_context *context, sl_filter **out,
                          sl_error *err)
{
    return sl_filter_node_start(plan->root, plan->builder.room, context, out, err);
}
