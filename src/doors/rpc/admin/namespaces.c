/* The master's methods on namespaces. */
#include "src/doors/rpc/admin/descriptors.h"

static json_t *step_with_properties(sl_rpc_call *call, const char *op)
{
    const SlAdmin__Space *space = ((const SlAdmin__OnSpace *)call->request)->space;
    return json_pack("{ss so so}", "op", op, "namespace",
                     sl_admin_text_json(call, sl_field_bytes(space->name)), "properties",
                     sl_properties_json(call, space));
}

sl_status sl_serve_create_namespace(sl_rpc_call *call)
{
    return sl_start_or_refuse_procedure(call,
                                        sl_admin_step(call, step_with_properties(call, "create_namespace")));
}

sl_status sl_serve_modify_namespace(sl_rpc_call *call)
{
    json_t *step = step_with_properties(call, "alter_namespace");
    if (json_object_set_new(step, "replace", json_true()) != 0) {
        json_decref(step);
        step = NULL;
    }
    return sl_start_or_refuse_procedure(call, sl_admin_step(call, step));
}

sl_status sl_serve_delete_namespace(sl_rpc_call *call)
{
    sl_bytes name = sl_field_bytes(((const SlAdmin__OnSpaceName *)call->request)->name);
    json_t *step = json_pack("{ss so}", "op", "drop_namespace", "namespace", sl_admin_text_json(call, name));
    return sl_start_or_refuse_procedure(call, sl_admin_step(call, step));
}

static sl_status reply_with_descriptors(sl_rpc_call *call, const sl_namespace *spaces, size_t count)
{
    SlAdmin__Spaces reply = SL_ADMIN__SPACES__INIT;
    if (!(reply.spaces = sl_rpc_alloc(call, count, sizeof(SlAdmin__Space *))))
        return SL_NO_MEMORY;
    for (; reply.n_spaces < count; reply.n_spaces++)
        if (!(reply.spaces[reply.n_spaces] = sl_namespace_descriptor(call, &spaces[reply.n_spaces])))
            return SL_NO_MEMORY;
    return sl_admin_reply(call, &reply);
}

sl_status sl_serve_namespace(sl_rpc_call *call)
{
    sl_bytes name = sl_field_bytes(((const SlAdmin__OnSpaceName *)call->request)->name);
    sl_namespace *space;
    sl_call locked;
    sl_status status = sl_call_begin(&locked, call->site->server, &call->error);
    if (status == SL_OK)
        status = sl_catalog_find_namespace(&locked.server->catalog, name, &space, &call->error);
    return sl_call_end(&locked, status == SL_OK ? reply_with_descriptors(call, space, 1) : status);
}

sl_status sl_serve_namespaces(sl_rpc_call *call)
{
    const sl_catalog *catalog = &call->site->server->catalog;
    sl_call locked;
    sl_status status = sl_call_begin(&locked, call->site->server, &call->error);
    if (status == SL_OK)
        status = reply_with_descriptors(call, catalog->namespaces.items, catalog->namespaces.count);
    return sl_call_end(&locked, status);
}

static sl_status reply_with_names(sl_rpc_call *call, const sl_catalog *catalog)
{
    SlAdmin__SpaceNames reply = SL_ADMIN__SPACE_NAMES__INIT;
    if (!(reply.names = sl_rpc_alloc(call, catalog->namespaces.count, sizeof *reply.names)))
        return SL_NO_MEMORY;
    for (; reply.n_names < catalog->namespaces.count; reply.n_names++)
        reply.names[reply.n_names] = catalog->namespaces.items[reply.n_names].name;
    return sl_admin_reply(call, &reply);
}

sl_status sl_serve_namespace_names(sl_rpc_call *call)
{
    sl_call locked;
    sl_status status = sl_call_begin(&locked, call->site->server, &call->error);
    return sl_call_end(&locked, status == SL_OK ? reply_with_names(call, &locked.server->catalog) : status);
}
