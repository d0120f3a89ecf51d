#include "src/doors/rpc/regions.h"

#include <inttypes.h>
#include <stdio.h>

#include "src/engine/schema/names.h"

#define META_NAME SL_META_TABLE ",,1"
#define META_ENCODED_NAME "1588230740"

enum {
    FULL_NAME = 1,
    ENCODED_NAME = 2,
    ENCODED_SIZE = 32,
};

const sl_rpc_region sl_meta_region = {.table = SL_META_TABLE,
                                      .id = 1,
                                      .name = {(const uint8_t *)META_NAME, sizeof META_NAME - 1},
                                      .online = true,
                                      .is_meta = true};

SlPb__ServerName sl_rpc_server_name(const sl_connection *connection)
{
    SlPb__ServerName name = SL_PB__SERVER_NAME__INIT;
    name.host_name = (char *)connection->host;
    name.has_port = name.has_start_code = true;
    name.port = (uint32_t)connection->endpoint->rpc_port;
    name.start_code = (uint64_t)connection->endpoint->start_code;
    return name;
}

/* With a terminator. No data when memory has run out. */
static sl_bytes join(sl_rpc_call *call, const sl_bytes *parts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    uint8_t *joined = sl_rpc_alloc(call, size + 1, 1), *at = joined;
    for (size_t i = 0; joined && i < count; i++)
        at = sl_copy(at, parts[i].data, parts[i].size);
    return (sl_bytes){joined, joined ? size : 0};
}

const char *sl_rpc_table_text(sl_rpc_call *call, const SlPb__TableName *name)
{
    if (!name) {
        sl_error_set(&call->error, SL_ILLEGAL_ARGUMENT, "the request names no table");
        return NULL;
    }
    sl_bytes space = name->name_space.len > 0 ? sl_field_bytes(name->name_space) : sl_text("default");
    sl_bytes whole = join(call, (sl_bytes[]){space, sl_text(":"), sl_field_bytes(name->qualifier)}, 3);
    const char *text = (const char *)whole.data;
    if (text && strlen(text) != whole.size) {
        sl_error_set(&call->error, SL_ILLEGAL_ARGUMENT, "the table name %s holds a zero byte",
                     sl_show(whole).text);
        return NULL;
    }
    return text && sl_check_table_name(text, &call->error) == SL_OK ? sl_table_short_name(text) : NULL;
}

SlPb__TableName *sl_rpc_table_name(sl_rpc_call *call, const char *table)
{
    SlPb__TableName *name = sl_rpc_alloc(call, 1, sizeof *name);
    if (!name)
        return NULL;
    sl_pb__table_name__init(name);
    name->name_space = sl_bytes_field(sl_table_namespace(table));
    name->qualifier = sl_bytes_field(sl_text(sl_table_qualifier(table)));
    return name;
}

SlPb__RegionInfo *sl_rpc_region_info(sl_rpc_call *call, const sl_rpc_region *region)
{
    SlPb__RegionInfo *info = sl_rpc_alloc(call, 1, sizeof *info);
    if (!info)
        return NULL;
    sl_pb__region_info__init(info);
    info->region_id = region->id;
    info->has_start_key = info->has_end_key = info->has_offline = info->has_split = info->has_replica_id =
        true;
    info->start_key = sl_bytes_field(region->start);
    info->end_key = sl_bytes_field(region->end);
    info->table_name = sl_rpc_table_name(call, region->table);
    return info->table_name ? info : NULL;
}

static sl_status describe(sl_rpc_call *call, const sl_table *table, const sl_region *region,
                          sl_rpc_region *out)
{
    char suffix[64];
    snprintf(suffix, sizeof suffix, ",%" PRIu64 ".%s.", region->id, region->encoded_name);
    sl_bytes name = sl_text(table->config.schema->table);
    *out = (sl_rpc_region){.id = region->id, .end = region->end, .online = table->enabled};
    out->table = (const char *)join(call, &name, 1).data;
    out->name = join(call, (sl_bytes[]){name, sl_text(","), region->start, sl_text(suffix)}, 4);
    if (!out->table || !out->name.data || !sl_arena_keep(call->arena, &out->end))
        return sl_out_of_memory(&call->error);
    out->start = (sl_bytes){out->name.data + name.size + 1, region->start.size};
    return SL_OK;
}

/* HBase goes by the hash at the end of a full name, and ignores the rest. */
static sl_bytes encoded_name(const SlPb__RegionSpecifier *specifier)
{
    sl_bytes name = sl_field_bytes(specifier->value);
    if (specifier->type == ENCODED_NAME)
        return name;
    if (sl_bytes_equal(name, sl_meta_region.name))
        return sl_text(META_ENCODED_NAME);
    return name.size > ENCODED_SIZE + 2 ? (sl_bytes){name.data + name.size - ENCODED_SIZE - 1, ENCODED_SIZE}
                                        : (sl_bytes){0};
}

sl_status sl_rpc_find_region_even_if_closed(sl_rpc_call *call, const SlPb__RegionSpecifier *specifier,
                                            sl_rpc_region *out)
{
    if (!specifier || (specifier->type != FULL_NAME && specifier->type != ENCODED_NAME))
        return sl_fail(&call->error, SL_DO_NOT_RETRY, "the request names no region");
    sl_bytes encoded = encoded_name(specifier);
    if (sl_bytes_equal(encoded, sl_text(META_ENCODED_NAME))) {
        *out = sl_meta_region;
        return SL_OK;
    }
    sl_view view;
    sl_status status = sl_view_begin(&view, call->endpoint->server, NULL, &call->error);
    const sl_region *region = status == SL_OK ? sl_catalog_region(view.catalog, encoded) : NULL;
    if (status == SL_OK)
        status = region ? describe(call, sl_catalog_table_by_id(view.catalog, region->table->id), region, out)
                        : SL_NOT_SERVING_REGION;
    return sl_view_end(&view, status);
}

sl_status sl_rpc_find_region(sl_rpc_call *call, const SlPb__RegionSpecifier *specifier, sl_rpc_region *out)
{
    sl_status status = sl_rpc_find_region_even_if_closed(call, specifier, out);
    if (status == SL_OK && !out->online)
        status = SL_NOT_SERVING_REGION;
    if (status == SL_NOT_SERVING_REGION)
        sl_error_set(&call->error, status, "%s is not online on %s,%d,%" PRId64,
                     sl_show(sl_field_bytes(specifier->value)).text, call->connection->host,
                     call->endpoint->rpc_port, call->endpoint->start_code);
    return status;
}

static sl_status list(sl_rpc_call *call, sl_table *const *tables, size_t table_count, sl_rpc_region **out,
                      size_t *count)
{
    size_t total = 0;
    for (size_t t = 0; t < table_count; t++)
        total += tables[t]->regions.count;
    if (!(*out = sl_rpc_alloc(call, total, sizeof **out)))
        return SL_NO_MEMORY;
    sl_status status = SL_OK;
    for (size_t t = 0; t < table_count; t++)
        for (size_t r = 0; r < tables[t]->regions.count && status == SL_OK; r++)
            status = describe(call, tables[t], tables[t]->regions.items[r], &(*out)[(*count)++]);
    return status;
}

sl_status sl_rpc_list_regions(sl_rpc_call *call, const char *table, sl_rpc_region **out, size_t *count)
{
    *count = 0;
    sl_view view;
    sl_status status = sl_view_begin(&view, call->endpoint->server, NULL, &call->error);
    if (status != SL_OK)
        return status;
    sl_table *one = table ? sl_catalog_table(view.catalog, table) : NULL;
    return sl_view_end(
        &view, table ? list(call, &one, one != NULL, out, count)
                     : list(call, view.catalog->tables.items, view.catalog->tables.count, out, count));
}
