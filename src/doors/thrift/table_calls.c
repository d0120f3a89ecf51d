/* The calls that change tables. Each is a step. */
#include "src/doors/thrift/regions.h"
#include "src/engine/region/mutation.h"
#include "src/engine/server/call.h"

static sl_status step_on_table(sl_thrift_call *call, const char *op, sl_error *err)
{
    const char *table;
    sl_status status = sl_thrift_table_name(call, call->arguments.table, &table, err);
    if (status != SL_OK)
        return status;
    return sl_site_step(call->site, json_pack("{ss ss}", "op", op, "table", table), NULL, err);
}

sl_status sl_thrift_enable_table(sl_thrift_call *call, sl_error *err)
{
    return step_on_table(call, "enable", err);
}

sl_status sl_thrift_disable_table(sl_thrift_call *call, sl_error *err)
{
    return step_on_table(call, "disable", err);
}

sl_status sl_thrift_drop_table(sl_thrift_call *call, sl_error *err)
{
    sl_status status = step_on_table(call, "drop", err);
    return status == SL_TABLE_NOT_FOUND ? sl_fail(err, SL_IO, "table does not exist") : status;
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

static sl_status add_family(sl_thrift_call *call, json_t *families, const sl_thrift_family *family,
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
    json_t *attributes = json_pack(
        "{so sI so sb so sb sI}", "NAME", sl_thrift_json(call, name), "VERSIONS",
        (json_int_t)family->versions, "COMPRESSION", sl_thrift_json(call, or_none(family->compression)),
        "IN_MEMORY", family->in_memory, "BLOOMFILTER", sl_thrift_json(call, or_none(family->bloom)),
        "BLOCKCACHE", family->block_cache, "TTL", (json_int_t)(family->ttl > 0 ? family->ttl : INT32_MAX));
    return json_array_append_new(families, attributes) == 0 ? SL_OK : sl_out_of_memory(err);
}

static bool table_exists(sl_server *server, const char *table)
{
    sl_call call;
    return sl_call_end(&call, sl_call_begin_on(&call, server, table, SL_ANY_STATE, NULL)) == SL_OK;
}

sl_status sl_thrift_create_table(sl_thrift_call *call, sl_error *err)
{
    const char *table;
    sl_status status = sl_thrift_table_name(call, call->arguments.table, &table, err);
    if (status != SL_OK)
        return status;
    if (table_exists(call->site->server, table))
        return sl_thrift_raise(call, SL_THRIFT_ALREADY_EXISTS, "table name already in use", err);

    call->catches_illegal_argument = true;
    const sl_thrift_family *described = call->arguments.families.items;
    json_t *families = json_array();
    for (size_t i = 0; i < call->arguments.families.count && status == SL_OK; i++)
        status = add_family(call, families, &described[i], err);
    if (status == SL_OK)
        status = sl_site_step(call->site,
                              json_pack("{ss ss sO}", "op", "create", "table", table, "families", families),
                              NULL, err);
    json_decref(families);
    return status;
}

/* Returns whether the call names a region, in full or by its encoded name. */
static bool plan_region_compaction(sl_thrift_call *call, json_t **step)
{
    sl_call locked;
    const sl_region *region = sl_call_begin(&locked, call->site->server, NULL) == SL_OK
                                  ? sl_thrift_named_region(&locked.server->catalog, call->arguments.table)
                                  : NULL;
    if (region)
        *step = json_pack("{ss ss ss so}", "op", "on_region", "action", "compact", "table",
                          region->table->schema->table, "row", sl_thrift_json(call, region->start));
    sl_call_end(&locked, SL_OK);
    return region;
}

sl_status sl_thrift_compact(sl_thrift_call *call, sl_error *err)
{
    json_t *step;
    return plan_region_compaction(call, &step) ? sl_site_step(call->site, step, NULL, err)
                                               : step_on_table(call, "compact", err);
}
