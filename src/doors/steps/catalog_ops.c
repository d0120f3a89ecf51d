/* The ops that list and describe what a server holds, and those on namespaces and regions. */
#include "src/doors/steps/ops.h"
#include "src/engine/cluster/quota_table.h"
#include "src/engine/schema/names.h"

static sl_namespace *named_namespace(sl_step_run *run, const sl_view *view)
{
    sl_bytes name = sl_text(sl_required_text(run, "namespace"));
    sl_namespace *space = NULL;
    if (sl_step_ok(run))
        sl_catalog_find_namespace(view->catalog, name, &space, &run->error);
    return space;
}

static void list_tables(sl_step_run *run, const sl_view *view)
{
    const sl_catalog *catalog = view->catalog;
    const sl_namespace *space = sl_field(run->fields, "namespace") ? named_namespace(run, view) : NULL;
    json_t *names = sl_set_list(run, run->answer, "tables");
    for (size_t i = 0; i < catalog->tables.count; i++) {
        const char *name = catalog->tables.items[i]->config.schema->table;
        if (space ? sl_bytes_equal(sl_table_namespace(name), sl_text(space->name))
                  : strcmp(name, SL_QUOTA_TABLE) != 0)
            sl_answer_append(run, names, sl_text_json(run, name));
    }
}

static void list_namespaces(sl_step_run *run, const sl_view *view)
{
    const sl_catalog *catalog = view->catalog;
    json_t *names = sl_set_list(run, run->answer, "namespaces");
    for (size_t i = 0; i < catalog->namespaces.count; i++)
        sl_answer_append(run, names, sl_text_json(run, catalog->namespaces.items[i].name));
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

/* Makes the changes to the request's properties, runs it, and frees them. */
static void set_namespace(sl_step_run *run, sl_request *request, json_t *changes)
{
    sl_settings *properties = &request->space.properties;
    const char *key;
    const json_t *value;
    json_object_foreach (changes, key, value) {
        if (!sl_step_ok(run))
            break;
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
    sl_step_execute(run, request);
    sl_vector_free(run->memory, properties);
}

static void create_namespace(sl_step_run *run)
{
    sl_request request = {SL_CREATE_NAMESPACE, .space.name = sl_required_text(run, "namespace")};
    set_namespace(run, &request, sl_object_field(run, "properties"));
}

static void alter_namespace(sl_step_run *run)
{
    json_t *changes = sl_as_object(run, sl_required_field(run, run->fields, "properties"), "properties");
    sl_request request = {SL_ALTER_NAMESPACE, .space.name = sl_required_text(run, "namespace")};
    if (!sl_bool_field(run, "replace", false) && sl_step_ok(run)) {
        sl_view view;
        if (sl_view_begin(&view, run->server, NULL, &run->error) == SL_OK)
            request.space.properties = properties_of(run, named_namespace(run, &view));
        sl_view_end(&view, SL_OK);
    }
    set_namespace(run, &request, changes);
}

static void read_namespace(sl_step_run *run, sl_request *request)
{
    request->space.name = sl_required_text(run, "namespace");
}

static void list_regions(sl_step_run *run, const sl_view *view)
{
    json_t *regions = sl_set_list(run, run->answer, "regions");
    for (size_t i = 0; i < view->table->regions.count; i++) {
        const sl_region *region = view->table->regions.items[i];
        sl_answer_append(run, regions,
                         json_pack("{so so sI ss sI}", "start", sl_bytes_json(run, region->start), "end",
                                   sl_bytes_json(run, region->end), "id", (json_int_t)region->id,
                                   "encoded_name", region->encoded_name, "file_bytes",
                                   (json_int_t)sl_region_file_bytes(region)));
    }
}

static void read_families(sl_step_run *run, sl_request *request)
{
    const json_t *list = sl_list_field(run, "families");
    size_t count = json_array_size(list);
    sl_bytes *names = sl_step_alloc(run, count * sizeof *names);
    for (size_t i = 0; names && i < count; i++)
        names[i] = sl_as_bytes(run, json_array_get(list, i), "a family");
    request->regions.families = (sl_family_names){names, count};
}

static void read_region_action(sl_step_run *run, sl_request *request)
{
    static const char *const actions[] = {"flush", "compact", "major_compact", "split", "clear_block_cache"};
    int action = sl_as_name(run, sl_required_field(run, run->fields, "action"), "action",
                            &(sl_names){actions, SL_COUNT_OF(actions)}, 0);
    request->kind = SL_FLUSH + action;
    request->regions.only_one = true;
    request->regions.direct = sl_bool_field(run, "direct", false);
    request->regions.later = sl_bool_field(run, "later", false);
    request->regions.then_compact = sl_bool_field(run, "then_compact", false);
    request->regions.row = sl_binary_field(run, "row");
    read_families(run, request);
    if (request->regions.later && request->kind != SL_MAJOR_COMPACT)
        sl_step_refuse(run, "only major_compact can be left for later");
    if (request->kind >= SL_SPLIT && request->regions.families.count > 0)
        sl_step_refuse(run, "%s takes no families", actions[action]);
}

static const char *const switches[SL_SWITCH_COUNT] = {
    "splits",  "merges",  "compactions", "balancer",         "normalizer",
    "janitor", "cleaner", "master",      "snapshot_cleaner", "throttle"};
const sl_names sl_switch_names = {switches, SL_SWITCH_COUNT};

static void read_switch(sl_step_run *run, sl_request *request)
{
    request->master_switch.on = sl_as_bool(run, sl_required_field(run, run->fields, "on"), "on", true);
    request->master_switch.which =
        sl_as_name(run, sl_required_field(run, run->fields, "of"), "of", &sl_switch_names, 0);
}

static void list_switches(sl_step_run *run, const sl_view *view)
{
    for (int i = 0; i < SL_SWITCH_COUNT; i++)
        sl_answer_set(run, run->answer, switches[i], json_boolean(view->switches[i]));
}

static void describe_cache(sl_step_run *run, const sl_view *view)
{
    int running = 0;
    for (int i = 0; i < sl_server_count(view->servers); i++)
        running += sl_member_of(view->servers, i)->state == SL_RUNNING;
    json_t *blocks = json_object();
    for (size_t i = 0; i < view->catalog->tables.count; i++) {
        const sl_table *table = view->catalog->tables.items[i];
        sl_answer_set(run, blocks, table->config.schema->table, json_integer(table->ledger.blocks));
    }
    sl_answer_set(run, run->answer, "capacity",
                  json_integer(running * sl_total_capacity(&view->config->cache)));
    sl_answer_set(run, run->answer, "blocks",
                  json_integer(sl_read_counters(view->servers, SL_ANY_SERVER, SL_ALL_TRAFFIC).of[SL_BLOCKS]));
    sl_answer_set(run, run->answer, "tables", blocks);
}

const sl_op sl_catalog_ops[] = {
    {"tables", "namespace", .view = list_tables},
    {"namespaces", "", .view = list_namespaces},
    {"describe", "table", .view = describe_table},
    {"describe_namespace", "namespace", .view = show_properties},
    {"create_namespace", "namespace properties", .run = create_namespace},
    {"drop_namespace", "namespace", .kind = SL_DROP_NAMESPACE, read_namespace},
    {"alter_namespace", "namespace properties replace", .run = alter_namespace},
    {"describe_regions", "table", .view = list_regions},
    {"flush", "table families", .kind = SL_FLUSH, read_families},
    {"compact", "table families", .kind = SL_COMPACT, read_families},
    {"major_compact", "table families", .kind = SL_MAJOR_COMPACT, read_families},
    {"on_region", "table row action families direct later then_compact", .read = read_region_action},
    {"switch", "of on", .kind = SL_SET_SWITCH, read_switch},
    {"switches", "", .view = list_switches},
    {"describe_cache", "", .view = describe_cache},
    {0},
};
