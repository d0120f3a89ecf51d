/* The master's methods that list and describe tables. */
#include <stdlib.h>

#include "src/doors/rpc/admin/descriptors.h"
#include "src/engine/filter/regex.h"
#include "src/engine/schema/names.h"

typedef struct query {
    SlPb__TableName *const *names; /* if there are any, only the regex applies besides */
    size_t name_count;
    const ProtobufCBinaryData *regex;
    sl_bytes space;
    bool with_system_tables;
    sl_table_state state;
    bool names_only;
} query;

typedef struct entry {
    const char *name;
    const char *full_name; /* also with "default:" */
    const sl_table *table; /* NULL for hbase:meta */
} entry;

typedef struct listing {
    entry *entries;
    size_t count;
} listing;

static sl_status add_entry(sl_rpc_call *call, listing *list, const sl_table *table)
{
    const char *name = table ? table->config.schema->table : SL_META_TABLE;
    sl_bytes prefix = sl_text(strchr(name, ':') ? "" : "default:");
    uint8_t *full_name = sl_rpc_alloc(call, prefix.size + strlen(name) + 1, 1);
    if (!full_name)
        return SL_NO_MEMORY;
    sl_copy(sl_copy(full_name, prefix.data, prefix.size), name, strlen(name));
    list->entries[list->count++] = (entry){name, (const char *)full_name, table};
    return SL_OK;
}

static sl_status list_named(sl_rpc_call *call, const sl_catalog *catalog, const query *wanted, listing *list)
{
    sl_status status = SL_OK;
    for (size_t i = 0; i < wanted->name_count && status == SL_OK; i++) {
        const char *name = sl_rpc_table_text(call, wanted->names[i]);
        if (!name)
            return call->error.status;
        const sl_table *table = sl_catalog_table(catalog, name);
        if (table || sl_is_meta_table(name))
            status = add_entry(call, list, table);
    }
    return status;
}

static bool is_wanted(const query *wanted, const char *name, bool enabled)
{
    sl_bytes space = sl_table_namespace(name);
    return (wanted->space.size == 0 || sl_bytes_equal(space, wanted->space)) &&
           (wanted->with_system_tables || !sl_bytes_equal(space, sl_text("hbase"))) &&
           (wanted->state == SL_ANY_STATE || enabled == (wanted->state == SL_ENABLED));
}

static int entry_order(const void *a, const void *b)
{
    return strcmp(((const entry *)a)->full_name, ((const entry *)b)->full_name);
}

static sl_status list_all(sl_rpc_call *call, const sl_catalog *catalog, const query *wanted, listing *list)
{
    sl_namespace *space;
    sl_status status = wanted->space.size > 0
                           ? sl_catalog_find_namespace(catalog, wanted->space, &space, &call->error)
                           : SL_OK;
    if (status == SL_OK && is_wanted(wanted, SL_META_TABLE, true))
        status = add_entry(call, list, NULL);
    for (size_t i = 0; i < catalog->tables.count && status == SL_OK; i++) {
        const sl_table *table = catalog->tables.items[i];
        if (is_wanted(wanted, table->config.schema->table, table->enabled))
            status = add_entry(call, list, table);
    }
    qsort(list->entries, list->count, sizeof *list->entries, entry_order);
    return status;
}

/* The expression must match all of a name, in either of its forms. */
static sl_status keep_matches(sl_rpc_call *call, sl_bytes expression, listing *list)
{
    sl_filter_builder builder = {.arena = {.memory = call->arena->memory}};
    sl_buffer pattern = {.memory = call->arena->memory};
    sl_buffer_add(&pattern, sl_text("\\A(?:"));
    sl_buffer_add(&pattern, expression);
    sl_buffer_add(&pattern, sl_text(")\\z"));
    const sl_regex *regex;
    sl_status status = sl_buffer_status(&pattern, &call->error);
    if (status == SL_OK)
        status =
            sl_regex_compile(&builder, sl_buffer_bytes(&pattern), 0, SL_REGEX_JAVA, &regex, &call->error);
    size_t kept = 0;
    for (size_t i = 0; i < list->count && status == SL_OK; i++) {
        bool found = false;
        status = sl_regex_find(regex, NULL, sl_text(list->entries[i].name), &found, &call->error);
        if (status == SL_OK && !found)
            status = sl_regex_find(regex, NULL, sl_text(list->entries[i].full_name), &found, &call->error);
        if (found)
            list->entries[kept++] = list->entries[i];
    }
    list->count = kept;
    sl_filter_builder_free(&builder);
    sl_buffer_free(&pattern);
    return status;
}

static sl_status reply_with_names(sl_rpc_call *call, const listing *list)
{
    SlAdmin__TableNames reply = SL_ADMIN__TABLE_NAMES__INIT;
    if (!(reply.names = sl_rpc_alloc(call, list->count, sizeof(SlPb__TableName *))))
        return SL_NO_MEMORY;
    for (; reply.n_names < list->count; reply.n_names++)
        if (!(reply.names[reply.n_names] = sl_rpc_table_name(call, list->entries[reply.n_names].name)))
            return SL_NO_MEMORY;
    return sl_admin_reply(call, &reply);
}

static sl_status reply_with_descriptors(sl_rpc_call *call, const listing *list)
{
    SlAdmin__Tables reply = SL_ADMIN__TABLES__INIT;
    if (!(reply.tables = sl_rpc_alloc(call, list->count, sizeof(SlAdmin__Table *))))
        return SL_NO_MEMORY;
    for (; reply.n_tables < list->count; reply.n_tables++) {
        const sl_table *table = list->entries[reply.n_tables].table;
        reply.tables[reply.n_tables] =
            table ? sl_table_descriptor(call, table->config.schema) : sl_meta_descriptor(call);
        if (!reply.tables[reply.n_tables])
            return SL_NO_MEMORY;
    }
    return sl_admin_reply(call, &reply);
}

static sl_status reply_from(sl_rpc_call *call, const sl_catalog *catalog, const query *wanted)
{
    listing list = {sl_rpc_alloc(call, wanted->name_count + catalog->tables.count + 1, sizeof(entry)), 0};
    if (!list.entries)
        return SL_NO_MEMORY;
    sl_status status = (wanted->name_count > 0 ? list_named : list_all)(call, catalog, wanted, &list);
    if (status == SL_OK && wanted->regex)
        status = keep_matches(call, sl_field_bytes(*wanted->regex), &list);
    if (status != SL_OK)
        return status;
    return wanted->names_only ? reply_with_names(call, &list) : reply_with_descriptors(call, &list);
}

static sl_status answer(sl_rpc_call *call, query wanted)
{
    sl_view view;
    sl_status status = sl_view_begin(&view, call->endpoint->server, NULL, &call->error);
    return sl_view_end(&view, status == SL_OK ? reply_from(call, view.catalog, &wanted) : status);
}

sl_status sl_serve_tables(sl_rpc_call *call)
{
    const SlAdmin__FindTables *request = call->request;
    return answer(call, (query){.names = request->names,
                                .name_count = request->n_names,
                                .regex = request->has_regex ? &request->regex : NULL,
                                .space = sl_field_bytes(request->space),
                                .with_system_tables = request->with_system_tables});
}

sl_status sl_serve_table_names(sl_rpc_call *call)
{
    const SlAdmin__FindTableNames *request = call->request;
    return answer(call, (query){.regex = request->has_regex ? &request->regex : NULL,
                                .space = sl_field_bytes(request->space),
                                .with_system_tables = request->with_system_tables,
                                .names_only = true});
}

static sl_status answer_for_namespace(sl_rpc_call *call, bool names_only)
{
    sl_bytes space = sl_field_bytes(((const SlAdmin__OnSpaceName *)call->request)->name);
    return answer(call, (query){.space = space, .with_system_tables = true, .names_only = names_only});
}

sl_status sl_serve_tables_of_namespace(sl_rpc_call *call)
{
    return answer_for_namespace(call, false);
}

sl_status sl_serve_table_names_of_namespace(sl_rpc_call *call)
{
    return answer_for_namespace(call, true);
}

static sl_status answer_for_state(sl_rpc_call *call, bool names_only)
{
    bool enabled = ((const SlAdmin__Flag *)call->request)->value;
    return answer(call, (query){.state = enabled ? SL_ENABLED : SL_DISABLED, .names_only = names_only});
}

sl_status sl_serve_tables_by_state(sl_rpc_call *call)
{
    return answer_for_state(call, false);
}

sl_status sl_serve_table_names_by_state(sl_rpc_call *call)
{
    return answer_for_state(call, true);
}

sl_status sl_serve_table_state(sl_rpc_call *call)
{
    const char *table = sl_rpc_table_text(call, ((const SlAdmin__OnTable *)call->request)->table);
    if (!table)
        return call->error.status;
    SlAdmin__TableState state = SL_ADMIN__TABLE_STATE__INIT;
    SlAdmin__TableStateReply reply = SL_ADMIN__TABLE_STATE_REPLY__INIT;
    reply.state = &state;
    sl_view view;
    sl_status status = sl_view_begin(&view, call->endpoint->server, table, &call->error);
    state.disabled = status == SL_OK && !view.table->enabled;
    return sl_view_end(&view, status == SL_OK ? sl_admin_reply(call, &reply) : status);
}

sl_status sl_serve_alter_status(sl_rpc_call *call)
{
    const char *table = sl_rpc_table_text(call, ((const SlAdmin__OnTable *)call->request)->table);
    sl_rpc_region *regions;
    size_t count = 0;
    sl_status status = table ? sl_list_online_regions(call, table, &regions, &count) : call->error.status;
    SlAdmin__AlterStatus reply = SL_ADMIN__ALTER_STATUS__INIT;
    reply.regions = (uint32_t)count;
    return status == SL_OK ? sl_admin_reply(call, &reply) : status;
}
