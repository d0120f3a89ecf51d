#include "src/tools/shell/values.h"

#include <mruby/array.h>
#include <mruby/hash.h>
#include <mruby/string.h>

enum {
    DEEPEST_NESTING = 200,
};

/* A list or an object is still empty. */
static json_t *shallow_json(mrb_state *mrb, mrb_value value)
{
    switch (mrb_type(value)) {
    case MRB_TT_FALSE:
        return mrb_nil_p(value) ? json_null() : json_false();
    case MRB_TT_TRUE:
        return json_true();
    case MRB_TT_INTEGER:
        return json_integer(mrb_integer(value));
    case MRB_TT_FLOAT:
        return json_real(mrb_float(value));
    case MRB_TT_STRING:
        return json_stringn(RSTRING_PTR(value), (size_t)RSTRING_LEN(value));
    case MRB_TT_ARRAY:
        return json_array();
    case MRB_TT_HASH:
        return json_object();
    default:
        mrb_raisef(mrb, E_TYPE_ERROR, "a value of class %T cannot be used here", value);
    }
}

static void check_added(mrb_state *mrb, int result)
{
    if (result != 0)
        mrb_raise(mrb, E_ARGUMENT_ERROR, "names and settings must be UTF-8, and numbers finite");
}

static void fill(mrb_state *mrb, json_t *json, mrb_value value, int depth)
{
    if (depth > DEEPEST_NESTING)
        mrb_raise(mrb, E_ARGUMENT_ERROR, "the arguments are nested too deeply");
    if (mrb_array_p(value)) {
        for (mrb_int i = 0; i < RARRAY_LEN(value); i++) {
            mrb_value member = mrb_ary_entry(value, i);
            json_t *made = shallow_json(mrb, member);
            check_added(mrb, json_array_append_new(json, made));
            fill(mrb, made, member, depth + 1);
        }
    } else if (mrb_hash_p(value)) {
        mrb_value keys = mrb_hash_keys(mrb, value);
        for (mrb_int i = 0; i < RARRAY_LEN(keys); i++) {
            mrb_value key = mrb_ary_entry(keys, i), member = mrb_hash_get(mrb, value, key);
            const char *name = mrb_string_cstr(mrb, mrb_obj_as_string(mrb, key));
            json_t *made = shallow_json(mrb, member);
            check_added(mrb, json_object_set_new(json, name, made));
            fill(mrb, made, member, depth + 1);
        }
    }
}

void sl_fill_json_object(mrb_state *mrb, json_t *object, mrb_value hash)
{
    fill(mrb, object, hash, 0);
}

static mrb_value ruby_array(mrb_state *mrb, const json_t *list)
{
    mrb_value array = mrb_ary_new_capa(mrb, (mrb_int)json_array_size(list));
    int arena = mrb_gc_arena_save(mrb);
    for (size_t i = 0; i < json_array_size(list); i++) {
        mrb_ary_push(mrb, array, sl_ruby_value(mrb, json_array_get(list, i)));
        mrb_gc_arena_restore(mrb, arena);
    }
    return array;
}

static mrb_value ruby_hash(mrb_state *mrb, const json_t *object)
{
    mrb_value hash = mrb_hash_new(mrb);
    const char *key;
    const json_t *member;
    json_object_foreach ((json_t *)object, key, member) {
        mrb_hash_set(mrb, hash, mrb_str_new_cstr(mrb, key), sl_ruby_value(mrb, member));
    }
    return hash;
}

mrb_value sl_ruby_value(mrb_state *mrb, const json_t *json)
{
    if (json_is_object(json))
        return ruby_hash(mrb, json);
    if (json_is_array(json))
        return ruby_array(mrb, json);
    if (json_is_string(json))
        return mrb_str_new(mrb, json_string_value(json), (mrb_int)json_string_length(json));
    if (json_is_integer(json))
        return mrb_int_value(mrb, json_integer_value(json));
    if (json_is_real(json))
        return mrb_float_value(mrb, json_real_value(json));
    return json_is_boolean(json) ? mrb_bool_value(json_is_true(json)) : mrb_nil_value();
}
