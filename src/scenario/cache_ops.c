/* Steps that show what is in the cache, and who put it there. */
#include "src/scenario/ops.h"

const sl_op sl_cache_ops[] = {
    {0},
};
