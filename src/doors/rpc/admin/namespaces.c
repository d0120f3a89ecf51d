/* The master's methods on namespaces. */
#include "src/doors/rpc/admin/descriptors.h"

/* `space` has the properties, and is NULL for a namespace that is dropped. */
static sl_status change(sl_rpc_call *call, sl_request_kind kind, ProtobufCBinaryData name,
                        const SlAdmin__Space *space)
{
    sl_request request = {kind, .space.name = sl_admin_text(call, "", sl_field_bytes(name))};
    sl_status status = request.space.name ? SL_OK : SL_NO_MEMORY;
    if (status == SL_OK && space)
        status = sl_read_properties(call, space, &request.space.properties);
    if (status == SL_OK)
        status = sl_admin_execute(call, &request);
    sl_vector_free(call->arena->memory, &request.space.properties);
    return sl_start_or_refuse_procedure(call, status);
}

sl_status sl_serve_create_namespace(sl_rpc_call *call)
{
    const SlAdmin__Space *space = ((const SlAdmin__OnSpace *)call->request)->space;
    return change(call, SL_CREATE_NAMESPACE, space->name, space);
}

sl_status sl_serve_modify_namespace(sl_rpc_call *call)
{
    const SlAdmin__Space *space = ((const SlAdmin__OnSpace *)call->request)->space;
    return change(call, SL_ALTER_NAMESPACE, space->name, space);
}

sl_status sl_serve_delete_namespace(sl_rpc_call *call)
{
    return change(call, SL_DROP_NAMESPACE, ((const SlAdmin__OnSpaceName *)call->request)->name, NULL);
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
    sl_view view;
    sl_status status = sl_view_begin(&view, call->endpoint->server, NULL, &call->error);
    if (status == SL_OK)
        status = sl_catalog_find_namespace(view.catalog, name, &space, &call->error);
    return sl_view_end(&view, status == SL_OK ? reply_with_descriptors(call, space, 1) : status);
}

sl_status sl_serve_namespaces(sl_rpc_call *call)
{
    sl_view view;
    sl_status status = sl_view_begin(&view, call->endpoint->server, NULL, &call->error);
    if (status == SL_OK)
        status = reply_with_descriptors(call, view.catalog->namespaces.items, view.catalog->namespaces.count);
    return sl_view_end(&view, status);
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
    sl_view view;
    sl_status status = sl_view_begin(&view, call->endpoint->server, NULL, &call->error);
    return sl_view_end(&view, status == SL_OK ? reply_with_names(call, view.catalog) : status);
}
