#include "src/tools/simulate/recycler.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Before each allocation. */
typedef struct sl_recycled {
    size_t size;
    struct sl_recycled *next_unused;
} header;

enum {
    HUGE_PAGE = 2 * 1024 * 1024,
    SLAB_SIZE = 16 * HUGE_PAGE, /* so large that free() returns it to the system */
    LARGEST_RECORD = 16,        /* of a cached block, in units */
};

/* The sanitizer sees only what malloc() hands out. */
#ifdef __SANITIZE_ADDRESS__
static const size_t largest = 0;
#else
static const size_t largest = SL_RECYCLED_SIZES * sizeof(header);
#endif

static size_t units_for(size_t size)
{
    return (size + sizeof(header) - 1) / sizeof(header);
}

/* Huge pages spare most walks of the page table. */
static void *take_large(size_t size)
{
    void *taken;
    if (size < HUGE_PAGE)
        return malloc(size);
    if (posix_memalign(&taken, HUGE_PAGE, size) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    madvise(taken, size, MADV_HUGEPAGE);
#endif
    return taken;
}

static header *take_small(sl_recycler *self, size_t units)
{
    header *taken = self->unused[units];
    if (taken) {
        /* An eviction frees far more than the processor's caches hold. */
        if ((self->unused[units] = taken->next_unused) && units <= LARGEST_RECORD)
            sl_prefetch(taken->next_unused, units * sizeof(header) + 64);
        return taken;
    }
    size_t size = (units + 1) * sizeof(header);
    if (self->left < size) {
        char *slab = sl_vector_reserve(&sl_system_allocator, &self->slabs, 1) ? take_large(SLAB_SIZE) : NULL;
        if (!slab)
            return NULL;
        self->slabs.items[self->slabs.count++] = slab;
        self->left = SLAB_SIZE;
    }
    taken = (header *)(self->slabs.items[self->slabs.count - 1] + SLAB_SIZE - self->left);
    self->left -= size;
    return taken;
}

static void *resize(void *context, void *memory, size_t size)
{
    sl_recycler *self = context;
    header *old = memory ? (header *)memory - 1 : NULL, *made = NULL;
    if (size > 0) {
        made = size <= largest                     ? take_small(self, units_for(size))
               : size <= SIZE_MAX - sizeof(header) ? take_large(sizeof(header) + size)
                                                   : NULL;
        if (!made)
            return NULL;
        made->size = size;
        if (old)
            memcpy(made + 1, memory, old->size < size ? old->size : size);
    }
    if (old && old->size <= largest) {
        old->next_unused = self->unused[units_for(old->size)];
        self->unused[units_for(old->size)] = old;
    } else {
        free(old);
    }
    return made ? made + 1 : NULL;
}

const sl_allocator *sl_recycler_init(sl_recycler *recycler)
{
    *recycler = (sl_recycler){.memory = {resize, recycler}};
    return &recycler->memory;
}

void sl_recycler_destroy(sl_recycler *recycler)
{
    while (recycler->slabs.count > 0)
        free(recycler->slabs.items[--recycler->slabs.count]);
    sl_vector_free(&sl_system_allocator, &recycler->slabs);
}
