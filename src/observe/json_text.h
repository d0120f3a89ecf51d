/* The JSON of steps, answers and filter trees: parsing what users send, and reading and writing fields. */
#ifndef SRC_OBSERVE_JSON_TEXT_H
#define SRC_OBSERVE_JSON_TEXT_H

#include <jansson.h>

#include "store/base/bytes.h"
#include "store/base/error.h"

/* Takes Jansson's flags. What is not JSON, or holds too many values, fails with the status `malformed`. */
sl_status sl_parse_json(sl_bytes text, size_t flags, sl_status malformed, json_t **out, sl_error *err);

/* Appends the value's text, by Jansson's flags. A NULL value fails the buffer. */
void sl_write_json(sl_buffer *out, const json_t *value, size_t flags);

/* Bytes as a string, escaped as in a step. NULL when memory has run out. The second spares an allocation. */
json_t *sl_escaped_json(const sl_allocator *memory, sl_bytes bytes);
json_t *sl_escaped_json_in(sl_buffer *scratch, sl_bytes bytes);

/* These take over both, and give NULL if either is NULL or memory runs out. */
json_t *sl_with_field(json_t *object, const char *key, json_t *value);
json_t *sl_with_item(json_t *list, json_t *item);

/* For an answer, which is read without the server's lock. A NULL list is an empty one. */
json_t *sl_copy_of_list(const json_t *list);

/* NULL unless the field is text, and not empty. */
const char *sl_text_of(const json_t *object, const char *key);

/* 0 unless the field is a whole number. */
json_int_t sl_number_of(const json_t *object, const char *key);

bool sl_flag_of(const json_t *object, const char *key, bool otherwise);

#endif
