/* Numbers as HBase stores a BigDecimal: a 32-bit scale, then the unscaled value in two's complement. */
#ifndef SRC_ENGINE_FILTER_DECIMAL_H
#define SRC_ENGINE_FILTER_DECIMAL_H

#include "store/base/bytes.h"

enum {
    SL_DECIMAL_SCALE_SIZE = 4,
    SL_DECIMAL_MAX_SIZE = 4096,
};

/* Whether the bytes are enough for a number, and few enough to compare. */
sl_status sl_decimal_check(sl_bytes number, sl_error *err);

/* By value, so 2.0 equals 2.00. Both have passed the check. */
int sl_decimal_compare(sl_bytes a, sl_bytes b);

#endif
