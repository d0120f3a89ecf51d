/* The ops on tables and their files. */
#include <strings.h>

#include "src/doors/steps/ops.h"
#include "src/engine/schema/known_keys.h"

const char *sl_as_setting(sl_step_run *run, const json_t *value, const char *what)
{
    if (!json_is_real(value))
        return sl_as_text(run, value, what);
    char text[32];
    size_t size = json_dumpb(value, text, sizeof text, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    return (const char *)sl_step_keep(run, (sl_bytes){(const uint8_t *)text, size}).data;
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
    json_object_foreach (sl_object_field(run, "attributes"), key, value) {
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

static void reopen(sl_step_run *run)
{
    sl_step_execute(run, &(sl_request){SL_DISABLE_TABLE, .table = run->table});
    sl_step_execute(run, &(sl_request){SL_ENABLE_TABLE, .table = run->table});
}

static void read_truncation(sl_step_run *run, sl_request *request)
{
    request->keep_splits = sl_bool_field(run, "keep_splits", false);
}

static void read_row(sl_step_run *run, sl_request *request)
{
    request->regions.row = sl_as_bytes(run, sl_required_field(run, run->fields, "row"), "row");
}

static void read_split(sl_step_run *run, sl_request *request)
{
    request->regions.row = sl_binary_field(run, "row");
    request->kind = request->regions.row.size > 0 ? SL_SPLIT_AT : SL_SPLIT;
}

static void read_merge(sl_step_run *run, sl_request *request)
{
    request->merge.row = sl_binary_field(run, "row");
    request->merge.count = sl_int_field(run, "count", 2);
    request->merge.run_janitor = sl_bool_field(run, "run_janitor", true);
}

static void read_files(sl_step_run *run, sl_request *request)
{
    const json_t *files = sl_required_list(run, "files");
    const char **paths = sl_step_alloc(run, json_array_size(files) * sizeof *paths);
    for (size_t i = 0; paths && i < json_array_size(files); i++)
        paths[i] = sl_as_text(run, json_array_get(files, i), "a file");
    request->files.paths = paths;
    request->files.count = json_array_size(files);
}

static void list_files(sl_step_run *run, const sl_region *region, json_t *list)
{
    for (size_t s = 0; s < region->stores.count; s++) {
        const sl_store *store = region->stores.items[s];
        for (size_t f = 0; f < store->files.count; f++) {
            const sl_hfile *hfile = store->files.items[f]->hfile;
            sl_answer_append(run, list,
                             json_pack("{so so sI sI sI sI sI}", "region", sl_bytes_json(run, region->start),
                                       "family", sl_text_json(run, store->family.name), "cells",
                                       (json_int_t)hfile->cell_count, "sequence_id",
                                       (json_int_t)store->files.items[f]->sequence_id, "index_levels",
                                       (json_int_t)hfile->index_levels, "root_index_entries",
                                       (json_int_t)hfile->root_count, "last_data_block_offset",
                                       (json_int_t)hfile->last_data_offset));
        }
    }
}

static void files(sl_step_run *run, const sl_view *view)
{
    json_t *list = sl_set_list(run, run->answer, "files");
    for (size_t i = 0; i < view->table->regions.count; i++)
        list_files(run, view->table->regions.items[i], list);
}

static void regions(sl_step_run *run, const sl_view *view)
{
    json_t *list = sl_set_list(run, run->answer, "regions");
    for (size_t i = 0; i < view->table->regions.count; i++)
        sl_answer_append(run, list, sl_bytes_json(run, view->table->regions.items[i]->start));
}

const sl_op sl_table_ops[] = {
    {"create", "table families splits attributes", .run = create},
    {"alter", "table families delete_families attributes replace", .run = alter},
    {"disable", "table", .kind = SL_DISABLE_TABLE},
    {"enable", "table", .kind = SL_ENABLE_TABLE},
    {"reopen", "table", .run = reopen},
    {"truncate", "table keep_splits", .kind = SL_TRUNCATE_TABLE, read_truncation},
    {"truncate_region", "table row", .kind = SL_TRUNCATE_REGION, read_row},
    {"drop", "table", .kind = SL_DROP_TABLE},
    {"split", "table row", .read = read_split},
    {"merge", "table row count run_janitor", .kind = SL_MERGE, read_merge},
    {"run_janitor", "", .kind = SL_RUN_JANITOR},
    {"bulk_load", "table files", .kind = SL_BULK_LOAD, read_files},
    {"clear_block_cache", "table", .kind = SL_CLEAR_BLOCK_CACHE},
    {"files", "table", .view = files},
    {"regions", "table", .view = regions},
    {0},
};
