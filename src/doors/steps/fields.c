#include "src/doors/steps/fields.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#include "src/engine/filter/java_text.h"
#include "src/observe/json_text.h"

void sl_step_refuse(sl_step_run *run, const char *format, ...)
{
    if (!sl_step_ok(run))
        return;
    va_list arguments;
    va_start(arguments, format);
    sl_error_set_from(&run->error, SL_BAD_STEP, format, arguments);
    va_end(arguments);
}

void sl_step_out_of_memory(sl_step_run *run)
{
    if (sl_step_ok(run))
        sl_error_set(&run->error, SL_NO_MEMORY, "out of memory");
}

void *sl_step_alloc(sl_step_run *run, size_t size)
{
    void *memory = sl_arena_alloc(&run->arena, size);
    if (!memory)
        sl_step_out_of_memory(run);
    return memory;
}

sl_bytes sl_step_keep(sl_step_run *run, sl_bytes bytes)
{
    if (sl_arena_keep(&run->arena, &bytes))
        return bytes;
    sl_step_out_of_memory(run);
    return sl_text("");
}

void sl_step_allow_fields(sl_step_run *run, const json_t *object, const char *names, const char *more_names)
{
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        if (!sl_name_is_listed(key, names, false) && !sl_name_is_listed(key, more_names, false))
            sl_step_refuse(run, "unknown field \"%s\"; here there can be: %s", sl_show(sl_text(key)).text,
                           *names ? names : more_names);
    }
}

json_t *sl_field(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

const json_t *sl_required_field(sl_step_run *run, const json_t *object, const char *key)
{
    const json_t *value = sl_field(object, key);
    if (!value)
        sl_step_refuse(run, "\"%s\" is missing", key);
    return value;
}

bool sl_is_whole(const json_t *value, int64_t *number)
{
    if (json_is_string(value)) {
        const char *text = json_string_value(value);
        char *end;
        errno = 0;
        *number = strtoll(text, &end, 10);
        return errno == 0 && end > text && end == text + json_string_length(value);
    }
    /* Up to 2^53 a double such as 1e6 or 5.0 names one integer. */
    double real = json_real_value(value);
    bool is_exact = json_is_real(value) && real > -0x1p53 && real < 0x1p53 && real == (double)(int64_t)real;
    *number = is_exact ? (int64_t)real : json_integer_value(value);
    return is_exact || json_is_integer(value);
}

int64_t sl_as_long(sl_step_run *run, const json_t *value, const char *what, int64_t otherwise)
{
    int64_t number;
    if (!value || json_is_null(value))
        return otherwise;
    if (sl_is_whole(value, &number))
        return number;
    sl_step_refuse(run, "%s must be a whole number", what);
    return otherwise;
}

int32_t sl_as_int(sl_step_run *run, const json_t *value, const char *what, int32_t otherwise)
{
    int64_t number = sl_as_long(run, value, what, otherwise);
    if (number >= INT32_MIN && number <= INT32_MAX)
        return (int32_t)number;
    sl_step_refuse(run, "%s does not fit 32 bits", what);
    return otherwise;
}

/* As written, escapes and all, with a terminator. */
static sl_bytes as_written(sl_step_run *run, const json_t *value, const char *what)
{
    if (json_is_string(value))
        return (sl_bytes){(const uint8_t *)json_string_value(value), json_string_length(value)};
    if (json_is_boolean(value))
        return sl_text(json_is_true(value) ? "true" : "false");
    if (value && !json_is_integer(value))
        sl_step_refuse(run, "%s must be text%s", what,
                       json_is_real(value) ? ": put the number in quotes" : "");
    if (!json_is_integer(value))
        return sl_text("");
    return sl_step_keep(run, sl_text(sl_say("%" JSON_INTEGER_FORMAT, json_integer_value(value)).text));
}

const char *sl_as_text(sl_step_run *run, const json_t *value, const char *what)
{
    sl_bytes text = as_written(run, value, what);
    if (strlen((const char *)text.data) != text.size)
        sl_step_refuse(run, "%s cannot hold a zero byte", what);
    return (const char *)text.data;
}

static sl_bytes unescaped(sl_step_run *run, sl_bytes text)
{
    if (text.size == 0 || !memchr(text.data, '\\', text.size))
        return text;
    sl_buffer_clear(&run->scratch);
    sl_unescape(&run->scratch, text);
    if (run->scratch.failed)
        sl_step_out_of_memory(run);
    return sl_step_keep(run, sl_buffer_bytes(&run->scratch));
}

sl_bytes sl_as_bytes(sl_step_run *run, const json_t *value, const char *what)
{
    return unescaped(run, as_written(run, value, what));
}

bool sl_as_column(sl_step_run *run, const json_t *value, const char *what, sl_bytes *family,
                  sl_bytes *qualifier)
{
    bool has_colon = sl_split_column(as_written(run, value, what), family, qualifier);
    *family = unescaped(run, *family);
    *qualifier = unescaped(run, *qualifier);
    return has_colon;
}

int sl_as_name(sl_step_run *run, const json_t *value, const char *what, const sl_names *names, int otherwise)
{
    if (!value)
        return otherwise;
    sl_bytes text = as_written(run, value, what);
    int found = sl_names_find(names, text);
    if (found >= 0)
        return found;
    sl_step_refuse(run, "%s is \"%s\", but must be one of %s", what, sl_show(text).text,
                   sl_names_list(names).text);
    return otherwise;
}

bool sl_as_bool(sl_step_run *run, const json_t *value, const char *what, bool otherwise)
{
    return sl_as_name(run, value, what, &sl_boolean_names, otherwise);
}

const json_t *sl_as_list(sl_step_run *run, const json_t *value, const char *what)
{
    if (value && !json_is_array(value))
        sl_step_refuse(run, "%s must be a list", what);
    return json_is_array(value) ? value : NULL;
}

const json_t *sl_as_tuple(sl_step_run *run, const json_t *value, const char *what, size_t least, size_t most)
{
    if (json_is_array(value) && json_array_size(value) >= least && json_array_size(value) <= most)
        return value;
    sl_step_refuse(run, "%s", what);
    return NULL;
}

json_t *sl_as_object(sl_step_run *run, const json_t *value, const char *what)
{
    if (value && !json_is_object(value))
        sl_step_refuse(run, "%s must be an object", what);
    return json_is_object(value) ? (json_t *)value : NULL;
}

int64_t sl_long_field(sl_step_run *run, const char *key, int64_t otherwise)
{
    return sl_as_long(run, sl_field(run->fields, key), key, otherwise);
}

int32_t sl_int_field(sl_step_run *run, const char *key, int32_t otherwise)
{
    return sl_as_int(run, sl_field(run->fields, key), key, otherwise);
}

bool sl_bool_field(sl_step_run *run, const char *key, bool otherwise)
{
    return sl_as_bool(run, sl_field(run->fields, key), key, otherwise);
}

const char *sl_text_field(sl_step_run *run, const char *key)
{
    return sl_as_text(run, sl_field(run->fields, key), key);
}

sl_bytes sl_binary_field(sl_step_run *run, const char *key)
{
    return sl_as_bytes(run, sl_field(run->fields, key), key);
}

int sl_name_field(sl_step_run *run, const char *key, const sl_names *names, int otherwise)
{
    return sl_as_name(run, sl_field(run->fields, key), key, names, otherwise);
}

json_t *sl_object_field(sl_step_run *run, const char *key)
{
    return sl_as_object(run, sl_field(run->fields, key), key);
}

const json_t *sl_list_field(sl_step_run *run, const char *key)
{
    return sl_as_list(run, sl_field(run->fields, key), key);
}

const json_t *sl_required_list(sl_step_run *run, const char *key)
{
    return sl_as_list(run, sl_required_field(run, run->fields, key), key);
}

const char *sl_required_text(sl_step_run *run, const char *key)
{
    return sl_as_text(run, sl_required_field(run, run->fields, key), key);
}

bool sl_as_time_range(sl_step_run *run, const json_t *value, const char *what, sl_time_range *range)
{
    if (!value)
        return false;
    const json_t *bounds = sl_as_tuple(run, value, "a time range is [from, before]", 2, 2);
    range->min = sl_as_long(run, json_array_get(bounds, 0), what, 0);
    range->max = sl_as_long(run, json_array_get(bounds, 1), what, SL_LATEST);
    return true;
}

void sl_answer_set(sl_step_run *run, json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0)
        sl_step_out_of_memory(run);
}

void sl_answer_append(sl_step_run *run, json_t *list, json_t *value)
{
    if (json_array_append_new(list, value) != 0)
        sl_step_out_of_memory(run);
}

json_t *sl_set_list(sl_step_run *run, json_t *object, const char *key)
{
    sl_answer_set(run, object, key, json_array());
    return json_object_get(object, key);
}

json_t *sl_bytes_json(sl_step_run *run, sl_bytes bytes)
{
    return sl_escaped_json_in(&run->scratch, bytes);
}

json_t *sl_column_json(sl_step_run *run, sl_bytes family, const sl_bytes *qualifier)
{
    sl_buffer *text = &run->scratch;
    sl_buffer_clear(text);
    for (size_t i = 0; i < family.size; i++)
        if (family.data[i] == ':')
            sl_buffer_add(text, sl_text("\\x3A"));
        else
            sl_escape(text, (sl_bytes){family.data + i, 1});
    if (qualifier) {
        sl_buffer_add_u8(text, ':');
        sl_escape(text, *qualifier);
    }
    return text->failed ? NULL : json_stringn_nocheck(text->size ? (const char *)text->data : "", text->size);
}

void sl_set_time_range(sl_step_run *run, json_t *object, const char *key, sl_time_range range)
{
    if (!sl_is_all_time(range))
        sl_answer_set(run, object, key, json_pack("[II]", (json_int_t)range.min, (json_int_t)range.max));
}

void sl_set_long(sl_step_run *run, json_t *object, const char *key, int64_t value, int64_t otherwise)
{
    if (value != otherwise)
        sl_answer_set(run, object, key, json_integer(value));
}

void sl_set_bool(sl_step_run *run, json_t *object, const char *key, bool value, bool otherwise)
{
    if (value != otherwise)
        sl_answer_set(run, object, key, json_boolean(value));
}

json_t *sl_text_json(sl_step_run *run, const char *text)
{
    json_t *string = json_string(text);
    return string ? string : sl_bytes_json(run, sl_text(text));
}

json_t *sl_settings_json(sl_step_run *run, const sl_settings *settings)
{
    json_t *object = json_object();
    for (size_t i = 0; i < settings->count; i++) {
        json_t *key = sl_text_json(run, settings->items[i].key);
        sl_answer_set(run, object, json_string_value(key), sl_text_json(run, settings->items[i].value));
        json_decref(key);
    }
    return object;
}

void sl_set_schema(sl_step_run *run, json_t *object, const sl_schema *schema)
{
    sl_answer_set(run, object, "attributes", sl_settings_json(run, &schema->attributes));
    json_t *families = sl_set_list(run, object, "families");
    for (size_t i = 0; i < schema->families.count; i++) {
        json_t *family = sl_settings_json(run, &schema->families.items[i].attributes);
        sl_answer_set(run, family, "NAME", sl_bytes_json(run, sl_text(schema->families.items[i].name)));
        sl_answer_append(run, families, family);
    }
}
