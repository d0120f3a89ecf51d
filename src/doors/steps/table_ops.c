/* The ops on tables and their files. */
#include <strings.h>

#include "src/doors/steps/ops.h"
#include "src/engine/schema/known_keys.h"

const char *sl_as_setting(sl_step_run *run, const json_t *value, const char *what)
{
    if (!json_is_real(value))
        return sl_as_text(run, value, what);
    char text[32];
    sl_bytes number = {(const uint8_t *)text,
                       json_dumpb(value, text, sizeof text, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))};
    if (sl_arena_keep(&run->arena, &number))
        return (const char *)number.data;
    sl_step_out_of_memory(run);
    return "";
}

/* HBase would keep a misspelt attribute as metadata, and silently use the default. */
static void set_attribute(sl_step_run *run, sl_schema *schema, const char *family, const char *key,
                          const json_t *value)
{
    const char *known = sl_attribute_name(family ? SL_OF_FAMILY : SL_OF_TABLE, sl_text(key));
    if (!known && !strpbrk(key, ".$"))
        sl_step_refuse(run, "unknown %s attribute \"%s\"", family ? "family" : "table",
                       sl_show(sl_text(key)).text);
    sl_schema_set(schema, family, known ? known : key,
                  json_is_null(value) ? NULL : sl_as_setting(run, value, key));
}

static void read_family(sl_step_run *run, sl_schema *schema, json_t *attributes, bool may_exist)
{
    const char *key;
    const json_t *value, *name = NULL;
    json_object_foreach (attributes, key, value) {
        name = strcasecmp(key, "NAME") == 0 ? value : name;
    }
    if (!name)
        sl_step_refuse(run, "a family needs a NAME");
    sl_bytes family = sl_as_bytes(run, name, "NAME");
    if (!may_exist || !sl_schema_find_family(schema, family))
        sl_schema_add_family_bytes(schema, family);
    else if (sl_bool_field(run, "replace", false))
        sl_schema_find_family(schema, family)->attributes.count = 0;
    json_object_foreach (attributes, key, value) {
        if (value != name)
            set_attribute(run, schema, (const char *)family.data, key, value);
    }
}

static void read_schema(sl_step_run *run, sl_schema *schema, bool altering)
{
    size_t i;
    const char *key;
    const json_t *value;
    json_array_foreach (sl_list_field(run, "families"), i, value) {
        read_family(run, schema, sl_as_object(run, value, "a family"), altering);
    }
    json_array_foreach (sl_list_field(run, "delete_families"), i, value) {
        sl_bytes family = sl_as_bytes(run, value, "a family");
        if (family.size > 0 && memchr(family.data, 0, family.size))
            sl_step_refuse(run, "a family's name holds a zero byte");
        sl_schema_remove_family(schema, (const char *)family.data);
    }
    json_array_foreach (sl_list_field(run, "splits"), i, value) {
        sl_schema_add_split(schema, sl_as_bytes(run, value, "a split key"));
    }
    json_object_foreach (sl_as_object(run, sl_field(run->fields, "attributes"), "attributes"), key, value) {
        set_attribute(run, schema, NULL, key, value);
    }
}

static void create(sl_step_run *run)
{
    sl_schema *schema = sl_schema_new_in(run->memory, run->table);
    sl_required_field(run, run->fields, "families");
    read_schema(run, schema, false);
    if (sl_step_ok(run))
        sl_create_table(run->server, schema, &run->error);
    sl_schema_free(schema);
}

static void alter(sl_step_run *run)
{
    sl_schema *schema;
    if (sl_describe_table(run->server, run->table, &schema, &run->error) != SL_OK)
        return;
    if (sl_bool_field(run, "replace", false) && sl_field(run->fields, "attributes"))
        schema->attributes.count = 0;
    read_schema(run, schema, true);
    sl_schema_require_family(schema);
    if (sl_step_ok(run))
        sl_alter_table(run->server, schema, &run->error);
    sl_schema_free(schema);
}

static sl_status reopen(sl_server *server, const char *table, sl_error *err)
{
    sl_status status = sl_disable_table(server, table, err);
    return status == SL_OK ? sl_enable_table(server, table, err) : status;
}

static void truncate_table(sl_step_run *run)
{
    bool keep_splits = sl_bool_field(run, "keep_splits", false);
    if (sl_step_ok(run))
        sl_truncate_table(run->server, run->table, keep_splits, &run->error);
}

static void split(sl_step_run *run)
{
    sl_bytes row = sl_as_bytes(run, sl_field(run->fields, "row"), "row");
    if (sl_step_ok(run))
        sl_split(run->server, run->table, row, &run->error);
}

static void bulk_load(sl_step_run *run)
{
    const json_t *files = sl_as_list(run, sl_required_field(run, run->fields, "files"), "files");
    const char **paths = sl_arena_alloc(&run->arena, json_array_size(files) * sizeof *paths);
    if (!paths)
        sl_step_out_of_memory(run);
    for (size_t i = 0; paths && i < json_array_size(files); i++)
        paths[i] = sl_as_text(run, json_array_get(files, i), "a file");
    if (sl_step_ok(run))
        sl_bulk_load(run->server, run->table, paths, json_array_size(files), &run->error);
}

static void clear_block_cache(sl_step_run *run)
{
    int64_t blocks;
    if (sl_clear_block_cache(run->server, run->table, &blocks, &run->error) == SL_OK)
        sl_answer_set(run, run->answer, "count", json_integer(blocks));
}

static void list_files(sl_step_run *run, const sl_region *region, json_t *list)
{
    for (size_t s = 0; s < region->stores.count; s++) {
        const sl_store *store = region->stores.items[s];
        for (size_t f = 0; f < store->files.count; f++) {
            const sl_hfile *hfile = store->files.items[f]->hfile;
            json_t *family = json_string(store->family.name);
            sl_answer_append(run, list,
                             json_pack("{so so sI sI sI sI sI}", "region", sl_bytes_json(run, region->start),
                                       "family",
                                       family ? family : sl_bytes_json(run, sl_family_name(&store->family)),
                                       "cells", (json_int_t)hfile->cell_count, "sequence_id",
                                       (json_int_t)store->files.items[f]->sequence_id, "index_levels",
                                       (json_int_t)hfile->index_levels, "root_index_entries",
                                       (json_int_t)hfile->root_count, "last_data_block_offset",
                                       (json_int_t)hfile->last_data_offset));
        }
    }
}

static void files(sl_step_run *run, const sl_view *view)
{
    json_t *list = json_array();
    for (size_t i = 0; i < view->table->regions.count; i++)
        list_files(run, view->table->regions.items[i], list);
    sl_answer_set(run, run->answer, "files", list);
}

static void regions(sl_step_run *run, const sl_view *view)
{
    json_t *list = json_array();
    for (size_t i = 0; i < view->table->regions.count; i++)
        sl_answer_append(run, list, sl_bytes_json(run, view->table->regions.items[i]->start));
    sl_answer_set(run, run->answer, "regions", list);
}

const sl_op sl_table_ops[] = {
    {"create", "table families splits attributes", .run = create},
    {"alter", "table families delete_families attributes replace", .run = alter},
    {"disable", "table", .on_table = sl_disable_table},
    {"enable", "table", .on_table = sl_enable_table},
    {"reopen", "table", .on_table = reopen},
    {"truncate", "table keep_splits", .run = truncate_table},
    {"drop", "table", .on_table = sl_drop_table},
    {"compact", "table", .on_table = sl_compact},
    {"major_compact", "table", .on_table = sl_major_compact},
    {"split", "table row", .run = split},
    {"bulk_load", "table files", .run = bulk_load},
    {"clear_block_cache", "table", .run = clear_block_cache},
    {"files", "table", .view = files},
    {"regions", "table", .view = regions},
    {0},
};
