/* Whose reads did what to the block cache. */
#ifndef SRC_SERVER_ATTRIBUTION_H
#define SRC_SERVER_ATTRIBUTION_H

#include "blockcache/allocator.h"

/* It starts as zeros. */
typedef struct sl_attribution {
    int unused;
} sl_attribution;

/* Makes it zeros again. */
static inline void sl_attribution_clear(sl_attribution *attribution, const sl_allocator *memory)
{
    (void)memory;
    *attribution = (sl_attribution){0};
}

#endif
