/* The calls that change tables. */
#include "src/doors/thrift/call.h"
#include "src/engine/region/mutation.h"

static sl_status on_table(sl_thrift_call *call, sl_request_kind kind, sl_error *err)
{
    const char *table;
    sl_status status = sl_thrift_table_name(call, call->arguments.table, &table, err);
    if (status != SL_OK)
        return status;
    return sl_execute(call->endpoint->server, &(sl_request){kind, .table = table}, err);
}

/* Enables, disables or drops. */
sl_status sl_thrift_change_table(sl_thrift_call *call, sl_error *err)
{
    sl_status status = on_table(call, (sl_request_kind)call->variant, err);
    bool nothing_to_drop = call->variant == SL_DROP_TABLE && status == SL_TABLE_NOT_FOUND;
    return nothing_to_drop ? sl_fail(err, SL_IO, "table does not exist") : status;
}

static sl_bytes or_none(sl_bytes name)
{
    return name.data ? name : sl_text("NONE");
}

/* The gateway takes a compression in any letter case, but a bloom filter only in capitals. */
static sl_status check_bloom(sl_bytes name, sl_error *err)
{
    int found = sl_names_find(&sl_bloom_type_names, name);
    if (found >= 0 && sl_bytes_equal(name, sl_text(sl_bloom_type_names.names[found])))
        return SL_OK;
    return sl_fail(err, SL_ILLEGAL_ARGUMENT, "bloomFilterType is \"%s\", but must be one of %s",
                   sl_show(name).text, sl_names_list(&sl_bloom_type_names).text);
}

static sl_status add_family(sl_thrift_call *call, sl_schema *schema, const sl_thrift_family *family,
                            sl_error *err)
{
    sl_status status = check_bloom(or_none(family->bloom), err);
    if (status != SL_OK)
        return status;
    if (or_none(family->compression).size == 0)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "compression is empty");
    if (family->name.size == 0)
        return sl_thrift_raise(call, SL_THRIFT_ILLEGAL_ARGUMENT, "column name is empty", err);
    sl_bytes name, ignored;
    sl_split_column(family->name, &name, &ignored);
    sl_schema_add_family_bytes(schema, name);
    if (!sl_builder_is_sound(schema))
        return SL_OK;
    const char *added = sl_schema_find_family(schema, name)->name;
    sl_schema_set(schema, added, "VERSIONS", sl_say("%d", (int)family->versions).text);
    sl_schema_set(schema, added, "COMPRESSION", sl_show(or_none(family->compression)).text);
    sl_schema_set(schema, added, "IN_MEMORY", family->in_memory ? "true" : "false");
    sl_schema_set(schema, added, "BLOOMFILTER", sl_show(or_none(family->bloom)).text);
    sl_schema_set(schema, added, "BLOCKCACHE", family->block_cache ? "true" : "false");
    sl_schema_set(schema, added, "TTL", sl_say("%d", family->ttl > 0 ? (int)family->ttl : INT32_MAX).text);
    return SL_OK;
}

sl_status sl_thrift_create_table(sl_thrift_call *call, sl_error *err)
{
    const char *table;
    sl_status status = sl_thrift_table_name(call, call->arguments.table, &table, err);
    if (status != SL_OK)
        return status;
    sl_view view;
    if (sl_view_end(&view, sl_view_begin(&view, call->endpoint->server, table, NULL)) == SL_OK)
        return sl_thrift_raise(call, SL_THRIFT_ALREADY_EXISTS, "table name already in use", err);

    call->catches_illegal_argument = true;
    const sl_thrift_family *described = call->arguments.families.items;
    sl_schema *schema = sl_schema_new_in(call->arena.memory, table);
    for (size_t i = 0; i < call->arguments.families.count && status == SL_OK; i++)
        status = add_family(call, schema, &described[i], err);
    if (status == SL_OK)
        status = sl_create_table(call->endpoint->server, schema, err);
    sl_schema_free(schema);
    return status;
}

/* The call names a table, or a region in full or by its encoded name. */
sl_status sl_thrift_compact(sl_thrift_call *call, sl_error *err)
{
    sl_view view;
    sl_status status = sl_view_begin(&view, call->endpoint->server, NULL, err);
    const sl_region *region = status == SL_OK ? sl_catalog_region(view.catalog, call->arguments.table) : NULL;
    sl_bytes table = sl_text(region ? region->table->schema->table : ""),
             start = region ? region->start : table;
    if (region && !(sl_arena_keep(&call->arena, &table) && sl_arena_keep(&call->arena, &start)))
        status = sl_out_of_memory(err);
    if (sl_view_end(&view, status) != SL_OK || !region)
        return status == SL_OK ? on_table(call, SL_COMPACT, err) : status;
    return sl_execute(call->endpoint->server,
                      &(sl_request){SL_COMPACT, (const char *)table.data, .regions = {true, .row = start}},
                      err);
}
