/* The namespaces, tables and snapshots, in memory and in the manifest.
 *
 *   namespace  its name | if it has properties: a zero byte, then attributes
 *   table      u8 enabled | name | attributes | for each family: name | attributes
 *   snapshot   snapshot.proto's SnapshotRecord
 *
 * In a table's record every text ends in a zero byte, and attributes are keys and values up to an empty key.
 */
#ifndef SRC_ENGINE_CLUSTER_CATALOG_H
#define SRC_ENGINE_CLUSTER_CATALOG_H

#include "src/engine/cluster/snapshots.h"
#include "src/engine/server/table.h"

typedef struct sl_namespace {
    uint64_t id; /* 0 for the two that always exist */
    char *name;  /* the start of its whole record */
} sl_namespace;

/* Keys and values by turns, each ending in a zero byte, up to an empty key. */
static inline const char *sl_namespace_properties(const sl_namespace *space)
{
    return space->name + strlen(space->name) + 1;
}

typedef struct sl_catalog {
    const sl_allocator *memory;
    sl_region_host *host;
    const sl_server_config *settings;
    SL_VECTOR(sl_namespace) namespaces; /* both by name */
    SL_VECTOR(sl_table *) tables;
    sl_map tables_by_id;
    sl_snapshots snapshots;
} sl_catalog;

/* Sets the two variables to each region and its table. `break` only skips the rest of a table. */
#define SL_FOR_EACH_REGION(table, region, catalog)                          \
    for (size_t t_ = 0, r_ = 0; t_ < (catalog)->tables.count; t_++, r_ = 0) \
        for ((table) = (catalog)->tables.items[t_];                         \
             r_ < (table)->regions.count && ((region) = (table)->regions.items[r_], true); r_++)

/* Reads the manifest, makes the regions, and removes the files that it does not list. `host` and `settings`
 * outlive the catalog. Close it also after a failure. */
sl_status sl_catalog_open(sl_catalog *catalog, sl_region_host *host, const sl_server_config *settings,
                          sl_error *err);

/* Accepts a zeroed catalog, and wants every scanner closed. */
void sl_catalog_close(sl_catalog *catalog);

/* NULL if there is none. */
sl_namespace *sl_catalog_namespace(const sl_catalog *catalog, sl_bytes name);
sl_table *sl_catalog_table(const sl_catalog *catalog, const char *name);
sl_table *sl_catalog_table_by_id(const sl_catalog *catalog, uint64_t id);
sl_region *sl_catalog_region(const sl_catalog *catalog, sl_bytes name); /* its full or its encoded one */

/* The index in `tables` at which this short name stands, or would. */
size_t sl_catalog_place(const sl_catalog *catalog, const char *name);

/* Fails with SL_NAMESPACE_NOT_FOUND. */
sl_status sl_catalog_find_namespace(const sl_catalog *catalog, sl_bytes name, sl_namespace **out,
                                    sl_error *err);

/* Changes in memory only. A table goes into room that has been reserved, and the catalog takes it over. */
sl_status sl_catalog_add_namespace(sl_catalog *catalog, uint64_t id, sl_bytes record, sl_error *err);
void sl_catalog_remove_namespace(sl_catalog *catalog, const sl_namespace *space);
bool sl_catalog_reserve_table(sl_catalog *catalog);
void sl_catalog_add_table(sl_catalog *catalog, sl_table *table);
void sl_catalog_remove_table(sl_catalog *catalog, const sl_table *table);

/* An enabled table without regions. Free it also after a failure. */
sl_status sl_table_new(const sl_allocator *memory, uint64_t id, const sl_schema *schema,
                       const sl_server_config *settings, bool stored, sl_table **out, sl_error *err);

/* Accepts NULL. */
void sl_table_free(const sl_allocator *memory, sl_table *table);

/* Whether a region can be a table's next, after those that end at `*reached`, which it then moves on. */
bool sl_continues_table(sl_bytes *reached, sl_bytes start, sl_bytes end, bool is_last);

/* Appends a name and its attributes to a record. */
void sl_write_attributes(sl_buffer *record, const char *name, const sl_settings *attributes);

/* As sl_manifest_commit(), with the table's record. */
sl_status sl_commit_table(const sl_catalog *catalog, const sl_table_config *config, bool enabled,
                          sl_status status, sl_error *err);

#endif
