#include "src/engine/filter/builder.h"

#include "src/engine/filter/comparator.h"
#include "src/engine/filter/language.h"

struct sl_filter_cleanup {
    struct sl_filter_cleanup *earlier;
    void (*release)(void *);
    void *thing;
};

void *sl_filter_builder_alloc(sl_filter_builder *builder, size_t count, size_t size)
{
    void *memory = sl_arena_alloc(&builder->arena, count * size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

sl_status sl_filter_builder_adopt(sl_filter_builder *builder, void (*release)(void *), void *thing,
                                  sl_error *err)
{
    struct sl_filter_cleanup *cleanup = sl_arena_alloc(&builder->arena, sizeof *cleanup);
    if (!cleanup) {
        release(thing);
        return sl_out_of_memory(err);
    }
    *cleanup = (struct sl_filter_cleanup){builder->cleanups, release, thing};
    builder->cleanups = cleanup;
    return SL_OK;
}

void sl_filter_builder_free(sl_filter_builder *builder)
{
    for (struct sl_filter_cleanup *cleanup = builder->cleanups; cleanup; cleanup = cleanup->earlier)
        cleanup->release(cleanup->thing);
    sl_buffer_free(&builder->scratch);
    sl_arena_free(&builder->arena);
}

/* What an argument should have been, or NULL if it fits its letter of the signature. */
static const char *misfit(char letter, const sl_filter_argument *argument)
{
    sl_argument_type type = argument->type;
    bool is_int = type == SL_ARGUMENT_INTEGER && argument->integer == (int32_t)argument->integer;
    switch (letter) {
    case 's':
    case 'c':
        return type == SL_ARGUMENT_BYTES || (letter == 'c' && type == SL_ARGUMENT_COMPARATOR) ? NULL
                                                                                              : "a string";
    case 'n':
        return type == SL_ARGUMENT_BYTES || type == SL_ARGUMENT_NULL ? NULL : "a string or null";
    case 'b':
        return type == SL_ARGUMENT_FLAG ? NULL : "true or false";
    case 'i':
        return is_int ? NULL : "a 32-bit integer";
    case 'l':
        return type == SL_ARGUMENT_INTEGER ? NULL : "an integer";
    case 'x':
        return is_int || type == SL_ARGUMENT_BYTES ? NULL : "a 32-bit integer or a string";
    case 'r':
        return type == SL_ARGUMENT_REAL || type == SL_ARGUMENT_INTEGER ? NULL : "a number";
    case 'f':
        return type == SL_ARGUMENT_FILTER ? NULL : "a filter";
    default:
        return type == SL_ARGUMENT_LIST ? NULL : "an array";
    }
}

static sl_status parse_comparator(sl_filter_builder *builder, sl_filter_argument *argument, sl_error *err)
{
    sl_bytes text = argument->bytes;
    *argument = (sl_filter_argument){
        SL_ARGUMENT_COMPARATOR, .comparator = sl_filter_builder_alloc(builder, 1, sizeof(sl_comparator))};
    return argument->comparator ? sl_comparator_parse(text, argument->comparator, err)
                                : sl_out_of_memory(err);
}

/* Without a kind, `filter` is a list within another's arguments. */
static sl_status check_arguments(sl_filter_builder *builder, sl_filter_description *filter,
                                 const char *signature, const sl_filter_kind *kind, sl_error *err)
{
    for (size_t i = 0; i < filter->count; i++, signature += signature[1] != '*') {
        sl_filter_argument *argument = &filter->at[i];
        signature += *signature == '|';
        if (*signature == '\0')
            return sl_fail(err, SL_BAD_STEP, "too many arguments");
        const char *expected = misfit(*signature, argument);
        sl_status status = SL_OK;
        if (expected)
            status =
                sl_fail(err, SL_BAD_STEP, "%s %zu must be %s", kind ? "argument" : "item", i + 1, expected);
        else if (*signature == 'a' && kind)
            status = check_arguments(builder, argument->inner, kind->inner_signature, NULL, err);
        else if (*signature == 'c' && argument->type == SL_ARGUMENT_BYTES)
            status = parse_comparator(builder, argument, err);
        else if (*signature == 'r' && argument->type == SL_ARGUMENT_INTEGER)
            *argument = (sl_filter_argument){SL_ARGUMENT_REAL, .real = (double)argument->integer};
        if (status != SL_OK)
            return status;
    }
    bool is_whole = *signature == '\0' || *signature == '|' || signature[1] == '*';
    return is_whole ? SL_OK : sl_fail(err, SL_BAD_STEP, "too few arguments");
}

static sl_status build_without_members(sl_filter_builder *builder, sl_filter_description *filter,
                                       const sl_filter_kind *kind, sl_filter_node **out, sl_error *err)
{
    sl_status status = check_arguments(builder, filter, kind->signature, kind, err);
    if (status != SL_OK)
        return status;
    size_t member_count = kind->signature[0] == 'f' ? filter->count : 0;
    sl_filter_node *node = sl_filter_builder_alloc(builder, 1, kind->size);
    sl_filter_node **members = sl_filter_builder_alloc(builder, member_count, sizeof(sl_filter_node *));
    if (!node || !members)
        return sl_out_of_memory(err);
    *node = (sl_filter_node){.filter = {.ops = &kind->ops, .needs_whole_rows = kind->needs_whole_rows},
                             .kind = kind,
                             .description = filter,
                             .registry = builder->registry,
                             .members = members,
                             .member_count = member_count,
                             .last_code = SL_FILTER_NO_CODE,
                             .gives_hints = kind->gives_hints};
    *out = node;
    for (size_t i = 1; i < filter->count; i++)
        if (filter->at[i].type == SL_ARGUMENT_COMPARATOR)
            status = sl_comparison_build(&filter->at[i - 1], kind->part, builder, &node->comparison, err);
    return status == SL_OK && kind->build ? kind->build(node, builder, err) : status;
}

sl_status sl_filter_build(sl_filter_builder *builder, sl_filter_description *filter, int nesting,
                          sl_filter_node **out, sl_error *err)
{
    if (nesting > SL_FILTER_MAX_NESTING)
        return sl_filter_too_deep(err);
    if (filter->form == SL_FILTER_LANGUAGE)
        return sl_filter_build_language(builder, filter, nesting, out, err);
    builder->fault_offset = filter->offset;
    const sl_filter_kind *kind = NULL;
    sl_status status = sl_filter_registry_kind_of(builder->registry, filter, &kind, err);
    if (status == SL_OK && (status = build_without_members(builder, filter, kind, out, err)) != SL_OK)
        sl_error_prefix(err, "%s", kind->name);
    for (size_t i = 0; status == SL_OK && i < (*out)->member_count; i++) {
        sl_filter_node **member = &(*out)->members[i];
        status = sl_filter_build(builder, filter->at[i].inner, nesting + 1, member, err);
        (*out)->filter.needs_whole_rows |= status == SL_OK && (*member)->filter.needs_whole_rows;
    }
    return status;
}
