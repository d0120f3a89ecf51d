/* A table's schema, checked and turned into numbers, with the server's settings behind it. */
#ifndef SRC_ENGINE_SCHEMA_TABLE_CONFIG_H
#define SRC_ENGINE_SCHEMA_TABLE_CONFIG_H

#include "src/engine/schema/schema.h"
#include "store/files/family.h"

typedef struct sl_table_config {
    uint64_t id;
    sl_schema *schema;   /* owned */
    sl_family *families; /* as many as the schema's, in its order */
    int64_t flush_size;
    int64_t max_cell_size; /* 0 or less for none */
    bool read_only, may_split, may_compact;
    bool load_on_demand;
} sl_table_config;

/* Copies the schema. A `stored` one was accepted once, and is spared the sanity checks. Destroy the config
 * also after a failure. */
sl_status sl_table_config_init(sl_table_config *config, const sl_allocator *memory, uint64_t id,
                               const sl_schema *schema, const sl_settings *server, bool stored,
                               sl_error *err);
void sl_table_config_destroy(sl_table_config *config, const sl_allocator *memory);

/* The attributes that HBase's shell knows, for a family and for a table. */
extern const sl_names sl_family_attribute_names, sl_table_attribute_names;

#endif
