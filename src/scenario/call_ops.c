/* Single calls to a region, as a recording holds them. */
#include "src/scenario/ops.h"

const sl_op sl_call_ops[] = {
    {0},
};
