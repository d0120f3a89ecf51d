#include "src/observe/json_text.h"

enum {
    /* Two bytes of text can parse to hundreds. No filter within its own limit has more. */
    MOST_VALUES = 16 * 1024 * 1024,
};

static bool has_too_many_values(sl_bytes text)
{
    if (text.size / 2 < MOST_VALUES)
        return false;
    size_t values = 1;
    bool quoted = false;
    for (size_t at = 0; at < text.size && values <= MOST_VALUES; at++) {
        uint8_t byte = text.data[at];
        at += quoted && byte == '\\';
        quoted ^= byte == '"';
        values += !quoted && (byte == ',' || byte == '[' || byte == '{');
    }
    return values > MOST_VALUES;
}

sl_status sl_parse_json(sl_bytes text, size_t flags, sl_status malformed, json_t **out, sl_error *err)
{
    *out = NULL;
    if (has_too_many_values(text))
        return sl_fail(err, malformed, "it holds more than %d values", MOST_VALUES);
    json_error_t problem;
    if ((*out = json_loadb((const char *)text.data, text.size, flags, &problem)))
        return SL_OK;
    /* Jansson mostly gives no reason when memory has run out. */
    if (!*problem.text || json_error_code(&problem) == json_error_out_of_memory)
        return sl_out_of_memory(err);
    return sl_fail(err, malformed, "column %d: %s", problem.column, problem.text);
}

static int append(const char *text, size_t size, void *buffer)
{
    sl_buffer_add(buffer, (sl_bytes){(const uint8_t *)text, size});
    return 0;
}

void sl_write_json(sl_buffer *out, const json_t *value, size_t flags)
{
    out->failed |= !value || json_dump_callback(value, append, out, flags) != 0;
}

json_t *sl_escaped_json_in(sl_buffer *scratch, sl_bytes bytes)
{
    sl_buffer_clear(scratch);
    sl_escape(scratch, bytes);
    if (scratch->failed)
        return NULL;
    return json_stringn_nocheck(bytes.size > 0 ? (const char *)scratch->data : "", scratch->size);
}

json_t *sl_escaped_json(const sl_allocator *memory, sl_bytes bytes)
{
    sl_buffer scratch = {.memory = memory};
    json_t *string = sl_escaped_json_in(&scratch, bytes);
    sl_buffer_free(&scratch);
    return string;
}

json_t *sl_with_field(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *sl_with_item(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

json_t *sl_copy_of_list(const json_t *list)
{
    return list ? json_deep_copy(list) : json_array();
}

const char *sl_text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text && *text ? text : NULL;
}

json_int_t sl_number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

bool sl_flag_of(const json_t *object, const char *key, bool otherwise)
{
    const json_t *value = json_object_get(object, key);
    return json_is_boolean(value) ? json_is_true(value) : otherwise;
}
