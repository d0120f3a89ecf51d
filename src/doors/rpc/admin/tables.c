/* The master's methods that change a table. */
#include "src/doors/rpc/admin/descriptors.h"

#define FILE_TRACKER "hbase.store.file-tracker.impl"

sl_status sl_serve_create_table(sl_rpc_call *call)
{
    const SlAdmin__CreateTable *request = call->request;
    const char *table = sl_rpc_table_text(call, request->table->name);
    if (!table)
        return call->error.status;
    json_t *attributes = sl_table_attributes_json(call, request->table);
    /* HBase's master writes this into every new descriptor. */
    if (!json_object_get(attributes, FILE_TRACKER) &&
        json_object_set_new(attributes, FILE_TRACKER, json_string("DEFAULT")) != 0) {
        json_decref(attributes);
        attributes = NULL;
    }
    json_t *step =
        json_pack("{ss ss so so so}", "op", "create", "table", table, "families",
                  sl_families_json(call, request->table->families, request->table->n_families), "splits",
                  sl_admin_rows_json(call, request->splits, request->n_splits), "attributes", attributes);
    return sl_start_or_refuse_procedure(call, sl_admin_step(call, step));
}

/* NULL on failure. */
static const char *table_to_alter(sl_rpc_call *call, const SlPb__TableName *name)
{
    const char *table = sl_rpc_table_text(call, name);
    if (!table || !sl_is_meta_table(table))
        return table;
    sl_error_set(&call->error, SL_UNSUPPORTED, "scanlab does not support altering " SL_META_TABLE);
    return NULL;
}

static bool names_family(const SlAdmin__Table *table, sl_bytes family)
{
    for (size_t i = 0; i < table->n_families; i++)
        if (sl_bytes_equal(sl_field_bytes(table->families[i]->name), family))
            return true;
    return false;
}

/* The families that the table has and the descriptor lacks. */
static sl_status list_dropped(sl_rpc_call *call, const char *table, const SlAdmin__Table *wanted,
                              json_t *list)
{
    sl_call locked;
    sl_status status = sl_call_begin_on(&locked, call->site->server, table, SL_ANY_STATE, &call->error);
    for (size_t i = 0; status == SL_OK && i < locked.table->config.schema->families.count; i++) {
        sl_bytes family = sl_text(locked.table->config.schema->families.items[i].name);
        if (!names_family(wanted, family) &&
            json_array_append_new(list, sl_admin_row_json(call, family)) != 0)
            status = sl_out_of_memory(&call->error);
    }
    return sl_call_end(&locked, status);
}

sl_status sl_serve_modify_table(sl_rpc_call *call)
{
    const SlAdmin__ModifyTable *request = call->request;
    const SlAdmin__Table *wanted = request->table;
    const char *table = table_to_alter(call, wanted->name);
    if (!table)
        return call->error.status;
    if (!request->reopen_regions)
        return sl_fail(&call->error, SL_UNSUPPORTED,
                       "scanlab does not support modifying a table without reopening its regions");
    if (wanted->n_families == 0)
        return sl_fail(&call->error, SL_DO_NOT_RETRY, "Table %s should have at least one column family.",
                       table);
    json_t *dropped = json_array();
    sl_status status = list_dropped(call, table, wanted, dropped);
    if (status == SL_OK)
        status = sl_admin_step(
            call, json_pack("{ss ss sb so sO so}", "op", "alter", "table", table, "replace", true, "families",
                            sl_families_json(call, wanted->families, wanted->n_families), "delete_families",
                            dropped, "attributes", sl_table_attributes_json(call, wanted)));
    json_decref(dropped);
    return sl_start_or_refuse_procedure(call, status);
}

static sl_status set_family(sl_rpc_call *call, bool should_exist)
{
    const SlAdmin__OnFamily *request = call->request;
    const char *table = table_to_alter(call, request->table);
    if (!table)
        return call->error.status;
    sl_bytes family = sl_field_bytes(request->family->name);
    sl_call locked;
    sl_status status = sl_call_begin_on(&locked, call->site->server, table, SL_ANY_STATE, &call->error);
    if (status == SL_OK &&
        (sl_schema_find_family(locked.table->config.schema, family) != NULL) != should_exist)
        status = sl_fail(&call->error, SL_INVALID_FAMILY_OPERATION, "Family '%s' %s in table %s",
                         sl_show(family).text, should_exist ? "does not exist" : "already exists", table);
    if (sl_call_end(&locked, status) == SL_OK)
        status =
            sl_admin_step(call, json_pack("{ss ss sb so}", "op", "alter", "table", table, "replace", true,
                                          "families", sl_families_json(call, &request->family, 1)));
    return sl_start_or_refuse_procedure(call, status);
}

sl_status sl_serve_add_family(sl_rpc_call *call)
{
    return set_family(call, false);
}

sl_status sl_serve_modify_family(sl_rpc_call *call)
{
    return set_family(call, true);
}

sl_status sl_serve_delete_family(sl_rpc_call *call)
{
    const SlAdmin__OnFamilyNames *request = call->request;
    const char *table = table_to_alter(call, request->table);
    if (!table)
        return call->error.status;
    json_t *step = json_pack("{ss ss so}", "op", "alter", "table", table, "delete_families",
                             sl_admin_rows_json(call, request->families, request->n_families));
    return sl_start_or_refuse_procedure(call, sl_admin_step(call, step));
}

static sl_status meta_is_always_enabled(sl_rpc_call *call, sl_status status)
{
    return sl_fail(&call->error, status, SL_META_TABLE " is enabled, and cannot be disabled");
}

static sl_status change_state(sl_rpc_call *call, const char *op, sl_status for_meta)
{
    const char *table = sl_rpc_table_text(call, ((const SlAdmin__OnTable *)call->request)->table);
    if (!table)
        return call->error.status;
    return sl_is_meta_table(table) ? meta_is_always_enabled(call, for_meta)
                                   : sl_admin_step(call, json_pack("{ss ss}", "op", op, "table", table));
}

sl_status sl_serve_disable_table(sl_rpc_call *call)
{
    return sl_start_or_refuse_procedure(call, change_state(call, "disable", SL_CONSTRAINT));
}

sl_status sl_serve_enable_table(sl_rpc_call *call)
{
    return sl_start_procedure(call, change_state(call, "enable", SL_TABLE_NOT_DISABLED));
}

sl_status sl_serve_delete_table(sl_rpc_call *call)
{
    return sl_start_or_refuse_procedure(call, change_state(call, "drop", SL_TABLE_NOT_DISABLED));
}

sl_status sl_serve_truncate_table(sl_rpc_call *call)
{
    const SlAdmin__TruncateTable *request = call->request;
    const char *table = sl_rpc_table_text(call, request->table);
    if (!table)
        return call->error.status;
    if (sl_is_meta_table(table))
        return meta_is_always_enabled(call, SL_TABLE_NOT_DISABLED);
    json_t *step =
        json_pack("{ss ss sb}", "op", "truncate", "table", table, "keep_splits", request->keep_splits);
    return sl_start_or_refuse_procedure(call, sl_admin_step(call, step));
}
