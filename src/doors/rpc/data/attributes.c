#include "src/doors/rpc/data/attributes.h"

static sl_status check_size(sl_rpc_call *call, const SlPb__NameBytesPair *pair, size_t size)
{
    if (pair->value.len == size)
        return SL_OK;
    return sl_fail(&call->error, SL_DO_NOT_RETRY, "attribute %s has %zu bytes, not %zu", pair->name,
                   pair->value.len, size);
}

static sl_status read_flag(sl_rpc_call *call, const SlPb__NameBytesPair *pair, bool *flag)
{
    *flag = pair->value.len == 1 && pair->value.data[0] != 0;
    return check_size(call, pair, 1);
}

static sl_status read_attribute(sl_rpc_call *call, const SlPb__NameBytesPair *pair, sl_rpc_attributes *out)
{
    const char *name = pair->name;
    if (strcmp(name, "_raw_") == 0)
        return read_flag(call, pair, &out->raw);
    if (strcmp(name, "_rr_") == 0)
        return read_flag(call, pair, &out->returns_results);
    if (strcmp(name, "_isolationlevel_") == 0) {
        out->uncommitted = pair->value.len == 1 && pair->value.data[0] == 1;
        return check_size(call, pair, 1);
    }
    if (strcmp(name, "_ttl") == 0) {
        out->ttl = pair->value.len == 8 ? (int64_t)sl_load_u64(pair->value.data) : SL_LATEST;
        return check_size(call, pair, 8);
    }
    if (strcmp(name, "_operation.attributes.id") == 0)
        out->id = sl_field_bytes(pair->value);
    /* A cluster that enforces these would give other cells. */
    if (strcmp(name, "VISIBILITY") == 0)
        return sl_fail(&call->error, SL_UNSUPPORTED,
                       "scanlab has no visibility labels (setCellVisibility, setAuthorizations)");
    if (strcmp(name, "acl") == 0)
        return sl_fail(&call->error, SL_UNSUPPORTED, "scanlab has no cell ACLs (setACL)");
    return SL_OK;
}

sl_status sl_rpc_read_attributes(sl_rpc_call *call, SlPb__NameBytesPair *const *pairs, size_t count,
                                 sl_rpc_attributes *out)
{
    *out = (sl_rpc_attributes){.ttl = SL_LATEST, .returns_results = true};
    sl_status status = SL_OK;
    for (size_t i = 0; i < count && status == SL_OK; i++)
        status = read_attribute(call, pairs[i], out);
    return status;
}

sl_time_range sl_rpc_time_range(const SlPb__TimeRange *range)
{
    if (!range)
        return SL_ALL_TIME;
    return (sl_time_range){(int64_t)range->from, range->has_to ? (int64_t)range->to : SL_LATEST};
}
