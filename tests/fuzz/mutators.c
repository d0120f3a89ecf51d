#include "tests/fuzz/mutators.h"

#include <jansson.h>
#include <stdlib.h>

#include "tests/fuzz/fields.h"
#include "tests/support/support.h"

enum {
    GROWTH = 40,
    CHANGE_KEY_SIZE = 1 + 1 + 8 + 8, /* see store/files/manifest.h */
};

static int64_t awkward_number(uint64_t *seed)
{
    static const int64_t edges[] = {0, 0, 2, 4, 8, 127, 32767, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN};
    return (int64_t)((uint64_t)edges[random_below(seed, SL_COUNT_OF(edges))] + random_below(seed, 3) - 1);
}

static void add_mutated(sl_buffer *out, sl_bytes bytes)
{
    uint8_t *room = sl_buffer_extend(out, bytes.size + GROWTH);
    sl_copy(room, bytes.data, bytes.size);
    out->size = (size_t)(room - out->data) + LLVMFuzzerMutate(room, bytes.size, bytes.size + GROWTH);
}

/* ---- JSON ---- */

static json_t *mutated_string(const char *text, uint64_t *seed)
{
    sl_buffer bytes = {.memory = &sl_system_allocator}, escaped = bytes;
    if (random_below(seed, 10) > 0)
        add_mutated(&bytes, sl_text(text));
    sl_buffer_add_u8(&bytes, 0);
    json_t *string = json_string((const char *)bytes.data);
    sl_escape(&escaped, (sl_bytes){bytes.data, bytes.size - 1});
    string = string ? string : json_stringn((const char *)escaped.data, escaped.size);
    sl_buffer_free(&bytes);
    sl_buffer_free(&escaped);
    return string;
}

static void *random_member(json_t *object, uint64_t *seed)
{
    void *member = json_object_iter(object);
    for (uint64_t i = random_below(seed, json_object_size(object)); i > 0; i--)
        member = json_object_iter_next(object, member);
    return member;
}

static json_t *copy_of_some_part(json_t *value, uint64_t *seed)
{
    while (random_below(seed, 4) > 0 && json_array_size(value) + json_object_size(value) > 0)
        value = json_is_array(value) ? json_array_get(value, random_below(seed, json_array_size(value)))
                                     : json_object_iter_value(random_member(value, seed));
    return json_deep_copy(value);
}

/* Returns a new reference, to `value` changed or to what replaces it. */
static json_t *mutated_value(json_t *value, json_t *whole, uint64_t *seed)
{
    uint64_t choice = random_below(seed, 12);
    if (choice == 0)
        return random_below(seed, 4) > 0 ? copy_of_some_part(whole, seed) : json_null();
    if (json_array_size(value) > 0) {
        size_t i = random_below(seed, json_array_size(value));
        if (choice == 1)
            json_array_remove(value, i);
        else if (choice == 2)
            json_array_append_new(value, json_deep_copy(json_array_get(value, i)));
        else
            json_array_set_new(value, i, mutated_value(json_array_get(value, i), whole, seed));
        return json_incref(value);
    }
    if (json_object_size(value) > 0) {
        void *member = random_member(value, seed);
        if (choice == 1)
            json_object_del(value, json_object_iter_key(member));
        else
            json_object_iter_set_new(value, member,
                                     mutated_value(json_object_iter_value(member), whole, seed));
        return json_incref(value);
    }
    if (json_is_string(value))
        return mutated_string(json_string_value(value), seed);
    return json_is_boolean(value) ? json_boolean(json_is_false(value)) : json_integer(awkward_number(seed));
}

static json_t *parse_lines(sl_bytes input)
{
    json_t *lines = json_array();
    for (sl_input in = sl_input_of(input); in.left > 0;) {
        const uint8_t *end = memchr(in.at, '\n', in.left);
        sl_bytes line = sl_take(&in, end ? (size_t)(end + 1 - in.at) : in.left);
        json_array_append_new(lines, json_loadb((const char *)line.data, line.size, 0, NULL));
    }
    return lines;
}

bool mutate_json_lines(sl_buffer *out, sl_bytes input, uint64_t *seed)
{
    json_t *lines = parse_lines(input), *mutated = mutated_value(lines, lines, seed);
    for (size_t i = 0; i < json_array_size(mutated); i++) {
        char *line = json_dumps(json_array_get(mutated, i), JSON_COMPACT | JSON_ENCODE_ANY);
        sl_buffer_printf(out, "%s\n", line);
        free(line);
    }
    json_decref(lines);
    json_decref(mutated);
    return out->size > 0;
}

/* ---- Protobuf, without a schema ---- */

static void add_varint(sl_buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        sl_buffer_add_u8(out, (uint8_t)(value | 0x80));
    sl_buffer_add_u8(out, (uint8_t)value);
}

static void add_delimited(sl_buffer *out, sl_bytes bytes)
{
    add_varint(out, bytes.size);
    sl_buffer_add(out, bytes);
}

static void add_field(sl_buffer *out, field added)
{
    add_varint(out, added.tag);
    if (added.tag % 8 == DELIMITED)
        add_delimited(out, added.bytes);
    else
        add_varint(out, added.number);
}

/* 0 if it is not a message. */
static size_t count_fields(sl_bytes message)
{
    size_t count = 0;
    sl_input in = sl_input_of(message);
    for (; in.left > 0 && !in.failed; count++)
        take_field(&in);
    return in.failed ? 0 : count;
}

static void add_mutated_message(sl_buffer *out, sl_bytes message, uint64_t *seed);

static void add_mutated_field(sl_buffer *out, field old, uint64_t *seed)
{
    uint64_t choice = random_below(seed, 12);
    if (choice == 0)
        return;
    if (choice <= 3) /* it stays, beside a twin or a new neighbour */
        add_field(out, old);
    if (choice == 2 || choice == 3)
        old.tag = 8 * (1 + random_below(seed, 24)) + DELIMITED * random_below(seed, 2);
    sl_buffer inner = {.memory = &sl_system_allocator};
    add_mutated_message(&inner, old.bytes, seed);
    add_field(out, (field){old.tag, (uint64_t)awkward_number(seed), sl_buffer_bytes(&inner)});
    sl_buffer_free(&inner);
}

static void add_mutated_message(sl_buffer *out, sl_bytes message, uint64_t *seed)
{
    size_t count = count_fields(message);
    if (count == 0) {
        add_mutated(out, message);
        return;
    }
    sl_input in = sl_input_of(message);
    for (size_t i = 0, chosen = random_below(seed, count); i < count; i++)
        if (i == chosen)
            add_mutated_field(out, take_field(&in), seed);
        else
            add_field(out, take_field(&in));
}

bool mutate_message(sl_buffer *out, sl_bytes input, uint64_t *seed)
{
    add_mutated_message(out, input, seed);
    return true;
}

/* A later change to a record replaces the earlier ones, so any change is as good a choice as another. */
bool mutate_changes(sl_buffer *out, sl_bytes input, uint64_t *seed)
{
    sl_input in = sl_input_of(input);
    for (uint64_t chosen = random_below(seed, input.size + 1); in.left > 0 && !in.failed;) {
        size_t start = input.size - in.left;
        sl_bytes key = sl_take(&in, CHANGE_KEY_SIZE), value = sl_take(&in, sl_take_u64(&in));
        bool is_chosen = start <= chosen && chosen < input.size - in.left;
        if (is_chosen && random_below(seed, 8) == 0)
            continue;
        sl_buffer_add(out, key);
        size_t size_at = out->size;
        sl_buffer_extend(out, 8);
        if (is_chosen)
            add_mutated_message(out, value, seed);
        else
            sl_buffer_add(out, value);
        sl_store_u64(out->data + size_at, out->size - size_at - 8);
    }
    return !in.failed;
}

static bool add_mutated_frame(sl_buffer *out, sl_bytes frame, uint64_t *seed)
{
    sl_input in = sl_input_of(frame);
    sl_bytes header = sl_take(&in, take_varint(&in)), request = sl_take(&in, take_varint(&in));
    sl_buffer mutated = {.memory = &sl_system_allocator};
    add_mutated_message(&mutated, request, seed);
    size_t start = out->size;
    sl_buffer_add_u32(out, 0);
    add_delimited(out, header);
    add_delimited(out, sl_buffer_bytes(&mutated));
    sl_buffer_add(out, sl_take(&in, in.left));
    sl_store_u32(out->data + start, (uint32_t)(out->size - start - 4));
    sl_buffer_free(&mutated);
    return !in.failed;
}

bool mutate_rpc_calls(sl_buffer *out, sl_bytes input, uint64_t *seed)
{
    sl_input in = sl_input_of(input);
    sl_buffer_add_u8(out, sl_take_u8(&in));
    sl_bytes frame = sl_take(&in, sl_take_u32(&in));
    while (!in.failed && in.left > 0 && random_below(seed, 3) > 0) {
        sl_buffer_add(out, (sl_bytes){frame.data - 4, frame.size + 4});
        frame = sl_take(&in, sl_take_u32(&in));
    }
    if (in.failed || !add_mutated_frame(out, frame, seed))
        return false;
    sl_buffer_add(out, sl_take(&in, in.left));
    return true;
}
