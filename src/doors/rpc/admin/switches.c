/* The master's methods that show and set its switches. */
#include "src/doors/rpc/admin/service.h"

static sl_status show(sl_rpc_call *call, sl_switch which)
{
    sl_view view;
    sl_status status = sl_view_begin(&view, call->endpoint->server, NULL, &call->error);
    return sl_view_end(&view, status == SL_OK ? sl_reply_flag(call, view.switches[which]) : status);
}

/* Answers with how it stood before. */
static sl_status set(sl_rpc_call *call, sl_switch which)
{
    sl_request request = {SL_SET_SWITCH,
                          .master_switch = {which, .on = ((const SlAdmin__Flag *)call->request)->value}};
    sl_status status = sl_admin_execute(call, &request);
    return status == SL_OK ? sl_reply_flag(call, request.master_switch.was_on) : status;
}

sl_status sl_serve_balance(sl_rpc_call *call)
{
    return ((const SlAdmin__Balance *)call->request)->dry_run ? sl_reply_flag(call, true)
                                                              : show(call, SL_SWITCH_BALANCER);
}

sl_status sl_serve_balancer(sl_rpc_call *call)
{
    return show(call, SL_SWITCH_BALANCER);
}

sl_status sl_serve_set_balancer(sl_rpc_call *call)
{
    return set(call, SL_SWITCH_BALANCER);
}

sl_status sl_serve_normalizer(sl_rpc_call *call)
{
    return show(call, SL_SWITCH_NORMALIZER);
}

sl_status sl_serve_set_normalizer(sl_rpc_call *call)
{
    return set(call, SL_SWITCH_NORMALIZER);
}

sl_status sl_serve_janitor(sl_rpc_call *call)
{
    return show(call, SL_SWITCH_JANITOR);
}

sl_status sl_serve_set_janitor(sl_rpc_call *call)
{
    return set(call, SL_SWITCH_JANITOR);
}

sl_status sl_serve_cleaner(sl_rpc_call *call)
{
    return show(call, SL_SWITCH_CLEANER);
}

sl_status sl_serve_set_cleaner(sl_rpc_call *call)
{
    return set(call, SL_SWITCH_CLEANER);
}

sl_status sl_serve_set_compactions(sl_rpc_call *call)
{
    return set(call, SL_SWITCH_COMPACTIONS);
}

static sl_status check_kind(sl_rpc_call *call, uint64_t kind)
{
    return kind <= SL_SWITCH_MERGES
               ? SL_OK
               : sl_fail(&call->error, SL_ILLEGAL_ARGUMENT, "the switch is neither SPLIT nor MERGE");
}

sl_status sl_serve_split_or_merge(sl_rpc_call *call)
{
    uint64_t kind = ((const SlAdmin__Number *)call->request)->value;
    sl_status status = check_kind(call, kind);
    return status == SL_OK ? show(call, (sl_switch)kind) : status;
}

sl_status sl_serve_set_split_or_merge(sl_rpc_call *call)
{
    const SlAdmin__SetSplitOrMerge *request = call->request;
    SlAdmin__Flags before = SL_ADMIN__FLAGS__INIT;
    before.n_values = request->n_kinds;
    before.values = sl_rpc_alloc(call, request->n_kinds, sizeof *before.values);
    sl_status status = before.values ? SL_OK : SL_NO_MEMORY;
    for (size_t i = 0; i < request->n_kinds && status == SL_OK; i++)
        status = check_kind(call, request->kinds[i]);
    for (size_t i = 0; i < request->n_kinds && status == SL_OK; i++) {
        sl_request change = {SL_SET_SWITCH,
                             .master_switch = {(sl_switch)request->kinds[i], .on = request->on}};
        status = sl_admin_execute(call, &change);
        before.values[i] = change.master_switch.was_on;
    }
    return status == SL_OK ? sl_admin_reply(call, &before) : status;
}
