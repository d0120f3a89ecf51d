#include "src/engine/filter/builder.h"

#include "src/engine/filter/language.h"
#include "src/engine/filter/loader.h"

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

typedef struct tree_reader {
    sl_filter_builder *builder;
    sl_arena arguments; /* needed only while building */
    sl_buffer text;
    sl_error *err;
} tree_reader;

/* What an element should have been, or NULL if it fits its letter of the signature. */
static const char *misfit(char letter, const json_t *element)
{
    json_int_t integer = json_integer_value(element);
    bool is_int = json_is_integer(element) && integer >= INT32_MIN && integer <= INT32_MAX;
    switch (letter) {
    case 's':
        return json_is_string(element) ? NULL : "a string";
    case 'n':
        return json_is_string(element) || json_is_null(element) ? NULL : "a string or null";
    case 'b':
        return json_is_boolean(element) ? NULL : "true or false";
    case 'i':
        return is_int ? NULL : "a 32-bit integer";
    case 'l':
        return json_is_integer(element) ? NULL : "an integer";
    case 'x':
        return is_int || json_is_string(element) ? NULL : "a 32-bit integer or a string";
    case 'r':
        return json_is_number(element) ? NULL : "a number";
    case 'f':
        return json_is_array(element) || json_is_string(element) ? NULL : "a filter";
    default:
        return json_is_array(element) ? NULL : "an array";
    }
}

/* Valid until the next one. */
static sl_status unescape(tree_reader *reader, const json_t *string, sl_bytes *out)
{
    sl_buffer_clear(&reader->text);
    sl_unescape(&reader->text, sl_filter_json_text(string));
    *out = sl_buffer_bytes(&reader->text);
    return sl_buffer_status(&reader->text, reader->err);
}

static sl_status read_text(tree_reader *reader, const json_t *string, sl_bytes *out)
{
    if (unescape(reader, string, out) != SL_OK || !sl_arena_keep(&reader->builder->arena, out))
        return sl_out_of_memory(reader->err);
    return SL_OK;
}

static sl_status read_arguments(tree_reader *reader, const json_t *array, size_t first, const char *signature,
                                const char *inner_signature, sl_filter_arguments **out);

static sl_status read_argument(tree_reader *reader, const json_t *element, char letter,
                               const char *inner_signature, sl_filter_argument *argument)
{
    *argument = (sl_filter_argument){
        .is_text = json_is_string(element), .is_null = json_is_null(element), .flag = json_is_true(element)};
    if (argument->is_text && letter != 'f')
        return read_text(reader, element, &argument->bytes);
    if (letter == 'a')
        return read_arguments(reader, element, 0, inner_signature, NULL, &argument->inner);
    if (letter == 'r')
        argument->real = json_number_value(element);
    else if (json_is_integer(element))
        argument->integer = json_integer_value(element);
    return SL_OK;
}

static sl_status read_arguments(tree_reader *reader, const json_t *array, size_t first, const char *signature,
                                const char *inner_signature, sl_filter_arguments **out)
{
    size_t count = json_array_size(array) - first;
    sl_filter_arguments *arguments =
        sl_arena_alloc(&reader->arguments, sizeof *arguments + count * sizeof *arguments->at);
    if (!arguments)
        return sl_out_of_memory(reader->err);
    arguments->count = count;
    for (size_t i = 0; i < count; i++) {
        signature += *signature == '|';
        if (*signature == '\0')
            return sl_fail(reader->err, SL_BAD_STEP, "too many arguments");
        const json_t *element = json_array_get(array, first + i);
        const char *expected = misfit(*signature, element);
        if (expected)
            return sl_fail(reader->err, SL_BAD_STEP, "%s %zu must be %s", first > 0 ? "argument" : "item",
                           i + 1, expected);
        sl_status status = read_argument(reader, element, *signature, inner_signature, &arguments->at[i]);
        if (status != SL_OK)
            return status;
        signature += signature[1] != '*';
    }
    if (*signature != '\0' && *signature != '|' && signature[1] != '*')
        return sl_fail(reader->err, SL_BAD_STEP, "too few arguments");
    *out = arguments;
    return SL_OK;
}

static sl_status build_own_part(tree_reader *reader, const json_t *tree, const sl_filter_kind *kind,
                                sl_filter_node **out)
{
    sl_filter_arguments *arguments = NULL;
    sl_arena_clear(&reader->arguments);
    const sl_class_loader *loader = sl_filter_registry_loader(reader->builder->registry);
    size_t first = loader && kind == loader->filter_kind ? 0 : 1;
    sl_status status =
        read_arguments(reader, tree, first, kind->signature, kind->inner_signature, &arguments);
    if (status != SL_OK)
        return status;
    size_t member_count = kind->signature[0] == 'f' ? arguments->count : 0;
    sl_filter_node *node = sl_filter_builder_alloc(reader->builder, 1, kind->size);
    sl_filter_node **members =
        sl_filter_builder_alloc(reader->builder, member_count, sizeof(sl_filter_node *));
    if (!node || !members)
        return sl_out_of_memory(reader->err);
    *node = (sl_filter_node){.filter = {.ops = &kind->ops, .needs_whole_rows = kind->needs_whole_rows},
                             .kind = kind,
                             .tree = tree,
                             .members = members,
                             .member_count = member_count,
                             .last_code = SL_FILTER_NO_CODE,
                             .gives_hints = kind->gives_hints};
    reader->builder->room += sl_filter_node_room(node);
    *out = node;
    return kind->build ? kind->build(node, arguments, reader->builder, reader->err) : SL_OK;
}

static sl_status build_from_language(tree_reader *reader, const json_t *string, int nesting,
                                     sl_filter_node **out)
{
    sl_bytes text;
    sl_status status = unescape(reader, string, &text);
    return status == SL_OK ? sl_filter_build_text(reader->builder, text, nesting, out, reader->err) : status;
}

static sl_status find_kind(tree_reader *reader, sl_bytes name, const sl_filter_kind **out)
{
    const sl_filter_registry *registry = reader->builder->registry;
    sl_bytes prefix = sl_text(SL_CLASS_PREFIX);
    if (sl_bytes_start_with(name, prefix))
        return sl_filter_registry_find_class(
            registry, (sl_bytes){name.data + prefix.size, name.size - prefix.size}, out, reader->err);
    *out = sl_filter_registry_find(registry, name);
    return *out ? SL_OK : sl_fail(reader->err, SL_ILLEGAL_ARGUMENT, "unknown filter %s", sl_show(name).text);
}

static sl_status build_node(tree_reader *reader, const json_t *tree, int nesting, sl_filter_node **out)
{
    if (nesting > SL_FILTER_MAX_NESTING)
        return sl_filter_too_deep(reader->err);
    if (json_is_string(tree))
        return build_from_language(reader, tree, nesting, out);
    reader->builder->culprit = tree;
    const json_t *name = json_array_get(tree, 0);
    if (!json_is_string(name))
        return sl_fail(reader->err, SL_BAD_STEP, "a filter must be a string or [name, arguments...]");
    const sl_filter_kind *kind = NULL;
    sl_status status = find_kind(reader, sl_filter_json_text(name), &kind);
    if (status != SL_OK)
        return status;

    status = build_own_part(reader, tree, kind, out);
    if (status != SL_OK) {
        sl_error_prefix(reader->err, "%s", kind->name);
        return status;
    }
    sl_filter_node *node = *out;
    for (size_t i = 0; i < node->member_count; i++) {
        status = build_node(reader, json_array_get(tree, i + 1), nesting + 1, &node->members[i]);
        if (status != SL_OK)
            return status;
        node->filter.needs_whole_rows |= node->members[i]->filter.needs_whole_rows;
    }
    return SL_OK;
}

sl_status sl_filter_build(sl_filter_builder *builder, const json_t *tree, int nesting, sl_filter_node **out,
                          sl_error *err)
{
    const sl_allocator *memory = builder->arena.memory;
    tree_reader reader = {builder, {.memory = memory}, {.memory = memory}, err};
    sl_status status = build_node(&reader, tree, nesting, out);
    sl_arena_free(&reader.arguments);
    sl_buffer_free(&reader.text);
    return status;
}
