/* A table's descriptor as the user wrote it: names, and attributes as text. */
#ifndef SRC_ENGINE_SCHEMA_SCHEMA_H
#define SRC_ENGINE_SCHEMA_SCHEMA_H

#include "src/engine/schema/builder.h"
#include "src/engine/schema/settings.h"
#include "src/scanlab.h"

enum {
    SL_MAX_FAMILIES = 10000,
};

typedef struct sl_schema_family {
    const char *name;
    sl_settings attributes;
} sl_schema_family;

struct sl_schema {
    sl_builder request;
    const char *table; /* the short name */
    sl_settings attributes;
    SL_VECTOR(sl_schema_family) families; /* ascending */
    SL_VECTOR(sl_bytes) splits;
    bool unlimited; /* in families and attributes: what an earlier release stored must still open */
};

sl_schema *sl_schema_new_in(const sl_allocator *memory, const char *table);

/* Without the splits. Check the copy as any request. */
sl_schema *sl_schema_copy(const sl_allocator *memory, const sl_schema *schema);

/* For a name that may hold a zero byte, and is then refused. */
void sl_schema_add_family_bytes(sl_schema *schema, sl_bytes family);

/* Records a mistake if its last family has been removed. */
void sl_schema_require_family(sl_schema *schema);

/* NULL if there is none. */
sl_schema_family *sl_schema_find_family(const sl_schema *schema, sl_bytes family);

#endif
