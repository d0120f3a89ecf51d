/* What a Scan, a mutation and a table's description have in common while a user builds them: a place for
 * their bytes, and for the first mistake. */
#ifndef SRC_ENGINE_SCHEMA_BUILDER_H
#define SRC_ENGINE_SCHEMA_BUILDER_H

#include "store/base/arena.h"
#include "store/read/read.h"

/* The first member of each, so that the functions below take any of them, or NULL. */
typedef struct sl_builder {
    sl_arena arena;
    sl_error failure;
} sl_builder;

/* A zeroed request of this size, or NULL. */
void *sl_builder_new(const sl_allocator *memory, size_t size);
void sl_builder_free(void *request);

/* Whether it exists and has had no mistake. */
static inline bool sl_builder_is_sound(const void *request)
{
    return request && ((const sl_builder *)request)->failure.status == SL_OK;
}

sl_status sl_builder_status(const void *request, sl_error *err);

/* These record a failure and return false. */
bool sl_builder_refuse(void *request, sl_status status, const char *format, ...) SL_PRINTF(3, 4);
bool sl_builder_out_of_memory(void *request);

/* Points `bytes` at a copy that the request owns. */
bool sl_builder_keep(void *request, sl_bytes *bytes);

bool sl_builder_set_time_range(void *request, sl_time_range *range, int64_t min, int64_t max);

#endif
