/* The ops that list and describe what a server holds, and those on namespaces and regions. */
#include "src/doors/steps/ops.h"
#include "src/doors/steps/request_steps.h"
#include "src/engine/schema/names.h"

static const char *namespace_field(sl_step_run *run)
{
    return sl_as_text(run, sl_required_field(run, run->fields, "namespace"), "namespace");
}

static sl_namespace *named_namespace(sl_step_run *run, const sl_view *view)
{
    sl_bytes name = sl_text(namespace_field(run));
    sl_namespace *space = NULL;
    if (sl_step_ok(run))
        sl_catalog_find_namespace(view->catalog, name, &space, &run->error);
    return space;
}

static void list_tables(sl_step_run *run, const sl_view *view)
{
    const sl_catalog *catalog = view->catalog;
    const sl_namespace *space = sl_field(run->fields, "namespace") ? named_namespace(run, view) : NULL;
    json_t *names = json_array();
    for (size_t i = 0; i < catalog->tables.count; i++) {
        const char *name = catalog->tables.items[i]->config.schema->table;
        if (!space || sl_bytes_equal(sl_table_namespace(name), sl_text(space->name)))
            sl_answer_append(run, names, sl_text_json(run, name));
    }
    sl_answer_set(run, run->answer, "tables", names);
}

static void list_namespaces(sl_step_run *run, const sl_view *view)
{
    const sl_catalog *catalog = view->catalog;
    json_t *names = json_array();
    for (size_t i = 0; i < catalog->namespaces.count; i++)
        sl_answer_append(run, names, sl_text_json(run, catalog->namespaces.items[i].name));
    sl_answer_set(run, run->answer, "namespaces", names);
}

static void describe_table(sl_step_run *run, const sl_view *view)
{
    sl_answer_set(run, run->answer, "enabled", json_boolean(view->table->enabled));
    sl_set_schema(run, run->answer, view->table->config.schema);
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

static void show_properties(sl_step_run *run, const sl_view *view)
{
    sl_settings properties = properties_of(run, named_namespace(run, view));
    sl_answer_set(run, run->answer, "properties", sl_settings_json(run, &properties));
    sl_vector_free(run->memory, &properties);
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

static void create_namespace(sl_step_run *run)
{
    sl_request request = {SL_CREATE_NAMESPACE, .space.name = namespace_field(run)};
    read_properties(run, sl_as_object(run, sl_field(run->fields, "properties"), "properties"),
                    &request.space.properties);
    if (sl_step_ok(run))
        sl_execute(run->server, &request, &run->error);
    sl_vector_free(run->memory, &request.space.properties);
}

static void alter_namespace(sl_step_run *run)
{
    json_t *changes = sl_as_object(run, sl_required_field(run, run->fields, "properties"), "properties");
    sl_request request = {SL_ALTER_NAMESPACE, .space.name = namespace_field(run)};
    if (!sl_bool_field(run, "replace", false) && sl_step_ok(run)) {
        sl_view view;
        if (sl_view_begin(&view, run->server, NULL, &run->error) == SL_OK)
            request.space.properties = properties_of(run, named_namespace(run, &view));
        sl_view_end(&view, SL_OK);
    }
    read_properties(run, changes, &request.space.properties);
    if (sl_step_ok(run))
        sl_execute(run->server, &request, &run->error);
    sl_vector_free(run->memory, &request.space.properties);
}

static void drop_namespace(sl_step_run *run)
{
    const char *name = namespace_field(run);
    if (sl_step_ok(run))
        sl_drop_namespace(run->server, name, &run->error);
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

static void list_regions(sl_step_run *run, const sl_view *view)
{
    json_t *regions = json_array();
    for (size_t i = 0; i < view->table->regions.count; i++)
        sl_answer_append(run, regions, region_json(run, view->table->regions.items[i]));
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

static void on_region(sl_step_run *run)
{
    static const char *const actions[] = {"flush", "compact", "major_compact", "split", "clear_block_cache"};
    int action = sl_as_name(run, sl_required_field(run, run->fields, "action"), "action",
                            &(sl_names){actions, SL_COUNT_OF(actions)}, 0);
    sl_bytes row = sl_as_bytes(run, sl_field(run->fields, "row"), "row");
    sl_request request = {SL_FLUSH + action, run->table,
                          .regions = {true, row, .families = families_field(run)}};
    if (request.kind >= SL_SPLIT && request.regions.families.count > 0)
        sl_step_refuse(run, "%s takes no families", actions[action]);
    if (sl_step_ok(run) && sl_execute(run->server, &request, &run->error) == SL_OK)
        sl_request_to_answer(run, &request);
}

static void flush(sl_step_run *run)
{
    sl_request request = {SL_FLUSH, run->table, .regions.families = families_field(run)};
    if (sl_step_ok(run))
        sl_execute(run->server, &request, &run->error);
}

static const char *const switches[SL_SWITCH_COUNT] = {"splits",     "merges",  "compactions", "balancer",
                                                      "normalizer", "janitor", "cleaner"};
const sl_names sl_switch_names = {switches, SL_SWITCH_COUNT};

static void set_switch(sl_step_run *run)
{
    sl_request request = {SL_SET_SWITCH, .master_switch.on = sl_as_bool(
                                             run, sl_required_field(run, run->fields, "on"), "on", true)};
    request.master_switch.which =
        sl_as_name(run, sl_required_field(run, run->fields, "of"), "of", &sl_switch_names, 0);
    if (sl_step_ok(run) && sl_execute(run->server, &request, &run->error) == SL_OK)
        sl_request_to_answer(run, &request);
}

static void describe_cache(sl_step_run *run, const sl_view *view)
{
    json_t *blocks = json_object();
    for (size_t i = 0; i < view->catalog->tables.count; i++) {
        const sl_table *table = view->catalog->tables.items[i];
        sl_answer_set(run, blocks, table->config.schema->table, json_integer(table->ledger.blocks));
    }
    sl_answer_set(run, run->answer, "capacity",
                  json_integer(view->config->cache.lru.capacity + view->config->cache.bucket.capacity));
    sl_answer_set(run, run->answer, "blocks", json_integer(view->ledger->blocks));
    sl_answer_set(run, run->answer, "tables", blocks);
}

const sl_op sl_catalog_ops[] = {
    {"tables", "namespace", .view = list_tables},
    {"namespaces", "", .view = list_namespaces},
    {"describe", "table", .view = describe_table},
    {"describe_namespace", "namespace", .view = show_properties},
    {"create_namespace", "namespace properties", .run = create_namespace},
    {"drop_namespace", "namespace", .run = drop_namespace},
    {"alter_namespace", "namespace properties replace", .run = alter_namespace},
    {"describe_regions", "table", .view = list_regions},
    {"flush", "table families", .run = flush},
    {"on_region", "table row action families", .run = on_region},
    {"switch", "of on", .run = set_switch},
    {"describe_cache", "", .view = describe_cache},
    {0},
};
