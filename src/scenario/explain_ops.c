/* Steps that show what scans did, and why. */
#include "src/scenario/ops.h"

const sl_op sl_explain_ops[] = {
    {0},
};
