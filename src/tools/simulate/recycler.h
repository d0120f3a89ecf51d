/* An allocator for one thread. A simulation makes and frees tens of millions of small, equal records in no
 * order, and malloc() would spend a fifth of the run on merging their neighbours. */
#ifndef SRC_TOOLS_SIMULATE_RECYCLER_H
#define SRC_TOOLS_SIMULATE_RECYCLER_H

#include "store/base/vector.h"

enum {
    SL_RECYCLED_SIZES = 256,
};

/* It must not move once it is initialised. */
typedef struct sl_recycler {
    sl_allocator memory;
    struct sl_recycled *unused[SL_RECYCLED_SIZES + 1]; /* by size */
    SL_VECTOR(char *) slabs;
    size_t left; /* in the last slab */
} sl_recycler;

/* Returns its allocator. */
const sl_allocator *sl_recycler_init(sl_recycler *recycler);

/* Once everything has been freed. */
void sl_recycler_destroy(sl_recycler *recycler);

#endif
