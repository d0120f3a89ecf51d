/* Parsing the JSON that users send: steps and filter trees. */
#ifndef SRC_FILTER_JSON_TEXT_H
#define SRC_FILTER_JSON_TEXT_H

#include <jansson.h>

#include "store/error.h"

/* Takes Jansson's flags. What is not JSON, or holds too many values, fails with the status `malformed`. */
sl_status sl_parse_json(sl_bytes text, size_t flags, sl_status malformed, json_t **out, sl_error *err);

#endif
