/* What the requests that a user builds have in common: a place for their bytes, and for their first mistake.
 */
#ifndef SRC_ENGINE_SCHEMA_REQUEST_H
#define SRC_ENGINE_SCHEMA_REQUEST_H

#include "store/base/arena.h"
#include "store/read/read.h"

/* The first member of each kind of request, so that a NULL request is a NULL one of these. */
typedef struct sl_request {
    sl_arena arena;
    sl_error failure;
} sl_request;

/* A zeroed request of this size, or NULL. */
void *sl_request_new(const sl_allocator *memory, size_t size);
void sl_request_free(void *request);

/* Whether it exists and has had no mistake. */
static inline bool sl_request_is_sound(const void *request)
{
    return request && ((const sl_request *)request)->failure.status == SL_OK;
}

sl_status sl_request_status(const void *request, sl_error *err);

/* These record a failure and return false. */
bool sl_request_refuse(void *request, sl_status status, const char *format, ...) SL_PRINTF(3, 4);
bool sl_request_out_of_memory(void *request);

/* Points `bytes` at a copy that the request owns. */
bool sl_request_keep(void *request, sl_bytes *bytes);

bool sl_request_set_time_range(void *request, sl_time_range *range, int64_t min, int64_t max);

#endif
