/* Makes a kind of filter out of a program's callbacks. */
#ifndef SRC_ENGINE_FILTER_CUSTOM_H
#define SRC_ENGINE_FILTER_CUSTOM_H

#include "src/engine/filter/node.h"

/* The kind, with its copies of `name` and `callbacks`, lies in `arena`. */
sl_status sl_custom_kind_new(sl_arena *arena, sl_bytes name, const sl_custom_filter *callbacks, void *context,
                             const sl_filter_kind **out, sl_error *err);

#endif
