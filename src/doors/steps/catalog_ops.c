/* The ops that list and describe what a server holds, and those on namespaces and regions. */
#include "src/doors/steps/ops.h"
#include "src/engine/schema/names.h"
#include "src/engine/server/maintenance.h"

/* Attributes set through the C API need not be UTF-8, as JSON must be. */
static json_t *text_json(sl_step_run *run, const char *text)
{
    json_t *string = json_string(text);
    return string ? string : sl_bytes_json(run, sl_text(text));
}

static json_t *settings_json(sl_step_run *run, const sl_settings *settings)
{
    json_t *object = json_object();
    for (size_t i = 0; i < settings->count; i++) {
        json_t *key = text_json(run, settings->items[i].key);
        sl_answer_set(run, object, json_string_value(key), text_json(run, settings->items[i].value));
        json_decref(key);
    }
    return object;
}

/* Runs `work` under the server's lock, with the step's table if it names one. */
static void in_call(sl_step_run *run, sl_table_state state, void (*work)(sl_step_run *, sl_call *))
{
    sl_call call;
    if (sl_call_begin(&call, run->server, &run->error) == SL_OK && run->table)
        sl_call_find_table(&call, run->table, state, &run->error);
    if (sl_step_ok(run))
        work(run, &call);
    sl_call_end(&call, SL_OK);
}

static const char *namespace_field(sl_step_run *run)
{
    return sl_as_text(run, sl_required_field(run, run->fields, "namespace"), "namespace");
}

static sl_namespace *named_namespace(sl_step_run *run)
{
    sl_bytes name = sl_text(namespace_field(run));
    sl_namespace *space = NULL;
    if (sl_step_ok(run))
        sl_catalog_find_namespace(&run->server->catalog, name, &space, &run->error);
    return space;
}

static void list_tables(sl_step_run *run, sl_call *call)
{
    const sl_catalog *catalog = &call->server->catalog;
    const sl_namespace *space = sl_field(run->fields, "namespace") ? named_namespace(run) : NULL;
    json_t *names = json_array();
    for (size_t i = 0; i < catalog->tables.count; i++) {
        const char *name = catalog->tables.items[i]->config.schema->table;
        if (!space || sl_bytes_equal(sl_table_namespace(name), sl_text(space->name)))
            sl_answer_append(run, names, text_json(run, name));
    }
    sl_answer_set(run, run->answer, "tables", names);
}

static void list_namespaces(sl_step_run *run, sl_call *call)
{
    const sl_catalog *catalog = &call->server->catalog;
    json_t *names = json_array();
    for (size_t i = 0; i < catalog->namespaces.count; i++)
        sl_answer_append(run, names, text_json(run, catalog->namespaces.items[i].name));
    sl_answer_set(run, run->answer, "namespaces", names);
}

static void describe_table(sl_step_run *run, sl_call *call)
{
    const sl_schema *schema = call->table->config.schema;
    json_t *families = json_array();
    for (size_t i = 0; i < schema->families.count; i++) {
        json_t *family = settings_json(run, &schema->families.items[i].attributes);
        sl_answer_set(run, family, "NAME", sl_bytes_json(run, sl_text(schema->families.items[i].name)));
        sl_answer_append(run, families, family);
    }
    sl_answer_set(run, run->answer, "enabled", json_boolean(call->table->enabled));
    sl_answer_set(run, run->answer, "attributes", settings_json(run, &schema->attributes));
    sl_answer_set(run, run->answer, "families", families);
}

/* The caller frees the vector. */
static sl_settings properties_of(sl_step_run *run, const sl_namespace *space)
{
    sl_settings properties = {0};
    for (const char *key = space ? sl_namespace_properties(space) : ""; *key;) {
        const char *value = key + strlen(key) + 1;
        if (!sl_settings_set(&properties, &run->arena, sl_text(key), sl_text(value)))
            sl_step_out_of_memory(run);
        key = value + strlen(value) + 1;
    }
    return properties;
}

static void show_properties(sl_step_run *run, sl_call *call)
{
    sl_settings properties = properties_of(run, named_namespace(run));
    sl_answer_set(run, run->answer, "properties", settings_json(run, &properties));
    sl_vector_free(call->server->memory, &properties);
}

static void read_properties(sl_step_run *run, json_t *changes, sl_settings *properties)
{
    const char *key;
    const json_t *value;
    json_object_foreach (changes, key, value) {
        if (!sl_step_ok(run))
            return;
        if (!*key)
            sl_step_refuse(run, "a property needs a name");
        else if (json_is_null(value))
            sl_settings_unset(properties, key);
        else if (!sl_settings_have_room(properties, key))
            sl_error_set(&run->error, SL_UNSUPPORTED, "a namespace has at most %d properties",
                         SL_MAX_SETTINGS);
        else if (!sl_settings_set(properties, &run->arena, sl_text(key),
                                  sl_text(sl_as_setting(run, value, key))))
            sl_step_out_of_memory(run);
    }
}

static void add_namespace(sl_step_run *run, sl_call *call)
{
    const char *name = namespace_field(run);
    sl_settings properties = {0};
    read_properties(run, sl_as_object(run, sl_field(run->fields, "properties"), "properties"), &properties);
    if (sl_step_ok(run))
        sl_catalog_create_namespace(&call->server->catalog, name, &properties, &run->error);
    sl_vector_free(call->server->memory, &properties);
}

static void change_properties(sl_step_run *run, sl_call *call)
{
    json_t *changes = sl_as_object(run, sl_required_field(run, run->fields, "properties"), "properties");
    bool replace = sl_bool_field(run, "replace", false);
    sl_namespace *space = named_namespace(run);
    sl_settings properties = properties_of(run, replace ? NULL : space);
    read_properties(run, changes, &properties);
    if (sl_step_ok(run))
        sl_set_namespace_properties(&call->server->catalog, space, &properties, &run->error);
    sl_vector_free(call->server->memory, &properties);
}

static json_t *region_json(sl_step_run *run, const sl_region *region)
{
    json_t *object = json_object();
    sl_answer_set(run, object, "start", sl_bytes_json(run, region->start));
    sl_answer_set(run, object, "end", sl_bytes_json(run, region->end));
    sl_answer_set(run, object, "id", json_integer((json_int_t)region->id));
    sl_answer_set(run, object, "encoded_name", json_string(region->encoded_name));
    sl_answer_set(run, object, "file_bytes", json_integer(sl_region_file_bytes(region)));
    return object;
}

static void list_regions(sl_step_run *run, sl_call *call)
{
    json_t *regions = json_array();
    for (size_t i = 0; i < call->table->regions.count; i++)
        sl_answer_append(run, regions, region_json(run, call->table->regions.items[i]));
    sl_answer_set(run, run->answer, "regions", regions);
}

static sl_family_names families_field(sl_step_run *run)
{
    const json_t *list = sl_list_field(run, "families");
    size_t count = json_array_size(list);
    sl_bytes *names = count > 0 ? sl_arena_alloc(&run->arena, count * sizeof *names) : NULL;
    if (count > 0 && !names)
        sl_step_out_of_memory(run);
    for (size_t i = 0; names && i < count; i++)
        names[i] = sl_as_bytes(run, json_array_get(list, i), "a family");
    return (sl_family_names){names, count};
}

static void split_region(sl_step_run *run, const sl_call *call, size_t index)
{
    if (sl_check_may_split(call, &run->error) == SL_OK &&
        sl_split_region_in_two(call, index, false, &run->error) == SL_END)
        sl_error_set(&run->error, SL_DO_NOT_RETRY,
                     "the region is not large enough to have a middle: name a row to split at");
}

static void work_on_region(sl_step_run *run, sl_call *call)
{
    enum {
        SPLIT = SL_CHORE_MAJOR_COMPACT + 1,
        CLEAR_BLOCK_CACHE,
    };
    static const char *const actions[] = {"flush", "compact", "major_compact", "split", "clear_block_cache"};
    int action = sl_as_name(run, sl_required_field(run, run->fields, "action"), "action",
                            &(sl_names){actions, SL_COUNT_OF(actions)}, SL_CHORE_FLUSH);
    size_t index = sl_table_locate(call->table, sl_as_bytes(run, sl_field(run->fields, "row"), "row"));
    sl_region *region = call->table->regions.items[index];
    sl_family_names families = families_field(run);
    if (action >= SPLIT && families.count > 0)
        sl_step_refuse(run, "%s takes no families", actions[action]);
    if (!sl_step_ok(run))
        return;
    if (action == SPLIT)
        split_region(run, call, index);
    else if (action == CLEAR_BLOCK_CACHE)
        sl_answer_set(run, run->answer, "count", json_integer((json_int_t)sl_evict_region(region)));
    else
        sl_do_chore(call, region, (sl_chore)action, families, &run->error);
}

static void flush_regions(sl_step_run *run, sl_call *call)
{
    sl_family_names families = families_field(run);
    if (sl_step_ok(run))
        sl_do_chore(call, NULL, SL_CHORE_FLUSH, families, &run->error);
}

static void show_cache(sl_step_run *run, sl_call *call)
{
    const sl_server *server = call->server;
    json_t *blocks = json_object();
    for (size_t i = 0; i < server->catalog.tables.count; i++) {
        const sl_table *table = server->catalog.tables.items[i];
        sl_answer_set(run, blocks, table->config.schema->table, json_integer(table->ledger.blocks));
    }
    sl_answer_set(run, run->answer, "capacity",
                  json_integer(server->config.cache.lru.capacity + server->config.cache.bucket.capacity));
    sl_answer_set(run, run->answer, "blocks", json_integer(server->ledger.blocks));
    sl_answer_set(run, run->answer, "tables", blocks);
}

static void tables(sl_step_run *run)
{
    in_call(run, SL_ANY_STATE, list_tables);
}

static void namespaces(sl_step_run *run)
{
    in_call(run, SL_ANY_STATE, list_namespaces);
}

static void describe(sl_step_run *run)
{
    in_call(run, SL_ANY_STATE, describe_table);
}

static void describe_namespace(sl_step_run *run)
{
    in_call(run, SL_ANY_STATE, show_properties);
}

static void create_namespace(sl_step_run *run)
{
    run->table = NULL; /* any step may carry one */
    in_call(run, SL_ANY_STATE, add_namespace);
}

static void drop_namespace(sl_step_run *run)
{
    const char *name = namespace_field(run);
    if (sl_step_ok(run))
        sl_drop_namespace(run->server, name, &run->error);
}

static void alter_namespace(sl_step_run *run)
{
    in_call(run, SL_ANY_STATE, change_properties);
}

static void describe_regions(sl_step_run *run)
{
    in_call(run, SL_ANY_STATE, list_regions);
}

static void on_region(sl_step_run *run)
{
    in_call(run, SL_ENABLED, work_on_region);
}

static void flush(sl_step_run *run)
{
    in_call(run, SL_ENABLED, flush_regions);
}

static void describe_cache(sl_step_run *run)
{
    in_call(run, SL_ANY_STATE, show_cache);
}

const sl_op sl_catalog_ops[] = {
    {"tables", "namespace", .run = tables},
    {"namespaces", "", .run = namespaces},
    {"describe", "table", .run = describe},
    {"describe_namespace", "namespace", .run = describe_namespace},
    {"create_namespace", "namespace properties", .run = create_namespace},
    {"drop_namespace", "namespace", .run = drop_namespace},
    {"alter_namespace", "namespace properties replace", .run = alter_namespace},
    {"describe_regions", "table", .run = describe_regions},
    {"flush", "table families", .run = flush},
    {"on_region", "table row action families", .run = on_region},
    {"describe_cache", "", .run = describe_cache},
    {0},
};
