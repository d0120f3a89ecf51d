#include "src/doors/steps/filter_tree.h"

#include "src/observe/json_text.h"

typedef struct reader {
    sl_arena *arena;
    sl_buffer text;
    int nesting;
    sl_error *err;
} reader;

static sl_status read_bytes(reader *self, const json_t *string, sl_bytes *out)
{
    sl_buffer_clear(&self->text);
    sl_unescape(&self->text,
                (sl_bytes){(const uint8_t *)json_string_value(string), json_string_length(string)});
    *out = sl_buffer_bytes(&self->text);
    return !self->text.failed && sl_arena_keep(self->arena, out) ? SL_OK : sl_out_of_memory(self->err);
}

static sl_status add_scalar(reader *self, const json_t *value, sl_filter_description *into)
{
    sl_filter_argument argument = {.type = SL_ARGUMENT_NULL};
    if (json_is_object(value))
        return sl_fail(self->err, SL_BAD_STEP, "a filter's argument cannot be an object");
    if (json_is_boolean(value))
        argument = (sl_filter_argument){SL_ARGUMENT_FLAG, .flag = json_is_true(value)};
    else if (json_is_integer(value))
        argument = (sl_filter_argument){SL_ARGUMENT_INTEGER, .integer = json_integer_value(value)};
    else if (json_is_real(value))
        argument = (sl_filter_argument){SL_ARGUMENT_REAL, .real = json_real_value(value)};
    else if (json_is_string(value))
        argument.type = SL_ARGUMENT_BYTES;
    if (json_is_string(value) && read_bytes(self, value, &argument.bytes) != SL_OK)
        return SL_NO_MEMORY;
    return sl_filter_add(self->arena, into, argument) ? SL_OK : sl_out_of_memory(self->err);
}

static sl_status read_filter(reader *self, const json_t *tree, sl_filter_description *out);

static sl_status read_arguments(reader *self, const json_t *array, size_t first, sl_filter_description *into)
{
    bool are_filters = first > 0 && into->form == SL_FILTER_NAMED && sl_filter_holds_filters(into->name);
    sl_status status = self->nesting++ > SL_FILTER_MAX_NESTING + 1 ? sl_filter_too_deep(self->err) : SL_OK;
    for (size_t i = first; i < json_array_size(array) && status == SL_OK; i++) {
        const json_t *value = json_array_get(array, i);
        sl_filter_description *inner = NULL;
        if (!json_is_array(value) && !(are_filters && json_is_string(value)))
            status = add_scalar(self, value, into);
        else if (!(inner = sl_filter_add_inner(self->arena, into,
                                               are_filters ? SL_ARGUMENT_FILTER : SL_ARGUMENT_LIST)))
            status = sl_out_of_memory(self->err);
        else
            status = are_filters ? read_filter(self, value, inner) : read_arguments(self, value, 0, inner);
    }
    self->nesting--;
    return status;
}

static sl_status read_filter(reader *self, const json_t *tree, sl_filter_description *out)
{
    *out = (sl_filter_description){.form = json_is_string(tree) ? SL_FILTER_LANGUAGE : SL_FILTER_NAMED};
    const json_t *name = json_is_string(tree) ? tree : json_array_get(tree, 0);
    if (!json_is_string(name))
        return sl_fail(self->err, SL_BAD_STEP, "a filter must be a string or [name, arguments...]");
    sl_status status = read_bytes(self, name, &out->name);
    if (status != SL_OK || name == tree)
        return status;
    if (sl_bytes_start_with(out->name, sl_text(SL_CLASS_PREFIX))) {
        out->form = SL_FILTER_CLASS;
        out->name =
            (sl_bytes){out->name.data + strlen(SL_CLASS_PREFIX), out->name.size - strlen(SL_CLASS_PREFIX)};
    }
    return read_arguments(self, tree, 1, out);
}

sl_status sl_filter_from_tree(sl_arena *arena, const json_t *tree, sl_filter_description *out, sl_error *err)
{
    reader self = {.arena = arena, .text = {.memory = arena->memory}, .err = err};
    sl_status status = read_filter(&self, tree, out);
    sl_buffer_free(&self.text);
    return status;
}

void sl_scan_set_filter_json(sl_scan *scan, const json_t *tree)
{
    if (!tree || !sl_builder_is_sound(scan))
        return;
    sl_arena arena = {.memory = scan->request.arena.memory};
    sl_filter_description filter;
    if (sl_filter_from_tree(&arena, tree, &filter, &scan->request.failure) == SL_OK)
        sl_scan_describe_filter(scan, &filter);
    sl_arena_free(&arena);
}

void sl_scan_set_filter_tree(sl_scan *scan, const char *json)
{
    if (!sl_builder_is_sound(scan))
        return;
    json_t *tree;
    sl_error *failure = &scan->request.failure;
    if (sl_parse_json(sl_text(json), JSON_ALLOW_NUL, SL_ILLEGAL_ARGUMENT, &tree, failure) ==
        SL_ILLEGAL_ARGUMENT)
        sl_error_prefix(failure, "the filter tree is not JSON");
    sl_scan_set_filter_json(scan, tree);
    json_decref(tree);
}

/* Empties `text`. */
static json_t *take_string(sl_buffer *text)
{
    json_t *string = text->failed ? NULL : sl_escaped_json(text->memory, sl_buffer_bytes(text));
    sl_buffer_clear(text);
    return string;
}

static json_t *write_tree(const sl_filter_description *filter, bool has_name, sl_buffer *text);

static json_t *write_argument(const sl_filter_argument *argument, sl_buffer *text)
{
    switch (argument->type) {
    case SL_ARGUMENT_NULL:
        return json_null();
    case SL_ARGUMENT_BYTES:
        return sl_escaped_json(text->memory, argument->bytes);
    case SL_ARGUMENT_FLAG:
        return json_boolean(argument->flag);
    case SL_ARGUMENT_INTEGER:
        return json_integer(argument->integer);
    case SL_ARGUMENT_REAL:
        return json_real(argument->real);
    case SL_ARGUMENT_COMPARATOR:
        sl_comparator_print(argument->comparator, text);
        return take_string(text);
    default:
        return write_tree(argument->inner, argument->type == SL_ARGUMENT_FILTER, text);
    }
}

static json_t *write_tree(const sl_filter_description *filter, bool has_name, sl_buffer *text)
{
    sl_buffer_add(text, sl_text(filter->form == SL_FILTER_CLASS ? SL_CLASS_PREFIX : ""));
    sl_buffer_add(text, filter->name);
    if (filter->form == SL_FILTER_LANGUAGE)
        return take_string(text);
    json_t *tree = has_name ? json_pack("[o]", take_string(text)) : json_array();
    for (size_t i = 0; tree && i < filter->count; i++)
        tree = sl_with_item(tree, write_argument(&filter->at[i], text));
    return tree;
}

json_t *sl_filter_to_tree(const sl_allocator *memory, const sl_filter_description *filter)
{
    sl_buffer text = {.memory = memory};
    json_t *tree = write_tree(filter, true, &text);
    sl_buffer_free(&text);
    return tree;
}
