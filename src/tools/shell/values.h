/* Between Ruby's values and JSON. Both ways may raise. */
#ifndef SRC_TOOLS_SHELL_VALUES_H
#define SRC_TOOLS_SHELL_VALUES_H

#include <jansson.h>
#include <mruby.h>

/* Adds a Ruby hash's pairs to `object`, which owns whatever has been made by the time of an exception. */
void sl_fill_json_object(mrb_state *mrb, json_t *object, mrb_value hash);

mrb_value sl_ruby_value(mrb_state *mrb, const json_t *json);

#endif
