/* An explanation for people to read. */
#ifndef SRC_OBSERVE_TEXT_H
#define SRC_OBSERVE_TEXT_H

#include <jansson.h>

#include "store/base/buffer.h"

/* Appends lines made from an answer's "explain" and "warnings", and leaves a terminator after them. */
void sl_write_explanation(sl_buffer *out, const json_t *explain, const json_t *warnings);

#endif
