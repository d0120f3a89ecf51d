/* RowSetFilter(row, ...), the example of a custom filter. */
#ifndef SRC_ENGINE_FILTER_ROW_SET_H
#define SRC_ENGINE_FILTER_ROW_SET_H

#include "src/engine/filter/callbacks.h"

extern const sl_custom_filter sl_row_set_filter;

#endif
