/* What the master does when a region is to move, open or close, and when a region server comes or goes. */
#include "src/engine/cluster/state.h"
#include "src/engine/server/placement.h"

/* HBase sends a region that is bound for a dead server to any other. */
static sl_status check_destination(const sl_region_servers *servers, int *server, sl_error *err)
{
    sl_status status = *server == SL_ANY_SERVER ? SL_OK : sl_check_server_number(servers, *server, err);
    if (status == SL_OK && *server != SL_ANY_SERVER && sl_member_of(servers, *server)->state != SL_RUNNING)
        *server = SL_ANY_SERVER;
    return status;
}

static sl_status unexpected_state(sl_bytes name, bool open, sl_error *err)
{
    return sl_fail(err, SL_DO_NOT_RETRY_REGION, "Unexpected state for %s: it is %s", sl_show(name).text,
                   open ? "open" : "closed");
}

static sl_status move(const sl_call *call, sl_region *region, int server, sl_error *err)
{
    sl_status status = check_destination(call->servers, &server, err);
    if (server == SL_ANY_SERVER)
        server = sl_next_server(call->servers, call->table, region);
    /* HBase leaves a region alone that has nowhere else to go. */
    return status != SL_OK || server == region->server
               ? status
               : sl_flush_and_move(call, call->table, region, server, err);
}

static sl_status unassign(sl_server *server, const sl_call *call, sl_region *region, sl_error *err)
{
    sl_status status = sl_region_flush_to_close(region, call->now, err);
    if (status != SL_OK)
        return status;
    sl_close_region(call, region, false);
    region->assignment = SL_UNASSIGNED;
    sl_meta_put_region(&server->meta, call->table, region);
    return SL_OK;
}

sl_status sl_handle_placement(sl_server *server, const sl_call *call, sl_request *request, sl_error *err)
{
    const sl_table *table = call->table;
    sl_region *region = sl_table_region(table, request->placement.row);
    bool open = sl_region_is_open(table, region);
    if (open == (request->kind == SL_ASSIGN_REGION))
        return unexpected_state(region->name, open, err);
    if (!table->enabled)
        return sl_fail(err, SL_DO_NOT_RETRY, "table %s is disabled", call->table_name);
    sl_status status = SL_OK;
    if (request->kind == SL_MOVE_REGION) {
        status = move(call, region, request->placement.server, err);
    } else if (request->kind == SL_UNASSIGN_REGION) {
        status = unassign(server, call, region, err);
    } else {
        sl_spread spread = sl_measure_spread(call->servers, table);
        sl_open_anywhere(call, table, region, &spread);
    }
    request->placement.server = region->assignment == SL_ASSIGNED ? region->server : SL_ANY_SERVER;
    return status;
}

/* hbase:meta has no files, so only its address moves. */
static int next_meta_server(const sl_server *server)
{
    return sl_choose_server(server->servers, &(sl_spread){0}, server->meta.place.server);
}

sl_status sl_handle_meta_placement(sl_server *server, sl_request *request, sl_error *err)
{
    int *now_on = &server->meta.place.server, wanted = request->placement.server;
    if (request->kind == SL_UNASSIGN_REGION)
        return sl_fail(err, SL_UNSUPPORTED, "scanlab keeps " SL_META_TABLE " open while a server runs");
    if (request->kind == SL_ASSIGN_REGION || *now_on == SL_ANY_SERVER)
        return unexpected_state(sl_text(SL_META_REGION), *now_on != SL_ANY_SERVER, err);
    sl_status status = check_destination(server->servers, &wanted, err);
    if (wanted == SL_ANY_SERVER)
        wanted = next_meta_server(server);
    if (status == SL_OK && wanted != SL_ANY_SERVER)
        *now_on = wanted;
    request->placement.server = *now_on;
    return status;
}

/* ---- Servers ---- */

/* Gives a server to every region that waits for one. The cells that a crash has left unflushed are flushed
 * there, as HBase's are once it has replayed the log. If that fails, they stay in the memstore. */
static void assign_waiting_regions(sl_server *server, const sl_call *call)
{
    if (server->meta.place.server == SL_ANY_SERVER)
        server->meta.place.server = next_meta_server(server);
    const sl_table *table, *measured = NULL;
    sl_region *region;
    sl_spread spread;
    SL_FOR_EACH_REGION (table, region, &server->catalog) {
        if (!table->enabled || region->assignment != SL_AWAITS_SERVER)
            continue;
        if (measured != table)
            spread = sl_measure_spread(call->servers, measured = table);
        sl_open_anywhere(call, table, region, &spread);
        if (region->assignment == SL_ASSIGNED)
            sl_region_flush_to_close(region, call->now, NULL);
    }
}

static sl_status start(sl_server *server, const sl_call *call, int *number, sl_error *err)
{
    if (*number == SL_ANY_SERVER) {
        sl_status status = sl_add_server(call->servers, err);
        if (status != SL_OK)
            return status;
        *number = sl_server_count(call->servers) - 1;
    } else {
        sl_member *member = sl_member_of(call->servers, *number);
        if (member->state == SL_RUNNING)
            return sl_fail(err, SL_ILLEGAL_STATE, "region server %d is running", *number);
        member->restarts++;
        member->decommissioned = member->forgotten = false;
        member->state = SL_RUNNING;
    }
    assign_waiting_regions(server, call);
    return SL_OK;
}

static sl_status stop(sl_server *server, const sl_call *call, sl_member *member, bool crash, sl_error *err)
{
    const sl_table *table;
    sl_region *region;
    sl_status status = SL_OK;
    SL_FOR_EACH_REGION (table, region, &server->catalog)
        if (status == SL_OK && !crash && sl_region_is_on(table, region, member->number))
            status = sl_region_flush_to_close(region, call->now, err);
    if (status != SL_OK || (status = sl_wipe_server(call->servers, member->number, err)) != SL_OK)
        return status;
    sl_drop_scanners(call->servers, member->number);
    member->state = crash ? SL_CRASHED : SL_STOPPED;
    SL_FOR_EACH_REGION (table, region, &server->catalog) {
        if (region->last_move.from == member->number)
            region->last_move.known_until = 0;
        if (!sl_region_is_on(table, region, member->number))
            continue;
        sl_close_region(call, region, false);
        region->assignment = SL_AWAITS_SERVER;
    }
    if (server->meta.place.server == member->number)
        server->meta.place.server = SL_ANY_SERVER;
    assign_waiting_regions(server, call);
    return SL_OK;
}

static sl_status offload(sl_server *server, const sl_call *call, int number, sl_error *err)
{
    if (next_meta_server(server) != SL_ANY_SERVER && server->meta.place.server == number)
        server->meta.place.server = next_meta_server(server);
    const sl_table *table, *measured = NULL;
    sl_region *region;
    sl_spread spread;
    SL_FOR_EACH_REGION (table, region, &server->catalog) {
        if (!sl_region_is_on(table, region, number))
            continue;
        if (measured != table)
            spread = sl_measure_spread(call->servers, measured = table);
        int to = sl_choose_server(call->servers, &spread, number);
        if (to == SL_ANY_SERVER)
            return sl_fail(err, SL_IO, "Unable to determine a plan to move %s: no other server takes regions",
                           sl_show(region->name).text);
        sl_status status = sl_flush_and_move(call, table, region, to, err);
        if (status != SL_OK)
            return status;
        spread.of_table[to]++;
        spread.of_all[to]++;
    }
    return SL_OK;
}

sl_status sl_handle_membership(sl_server *server, const sl_call *call, sl_request *request, sl_error *err)
{
    int number = request->member.server;
    bool is_new = request->kind == SL_START_SERVER && number == SL_ANY_SERVER;
    sl_status status = is_new ? SL_OK : sl_check_server_number(call->servers, number, err);
    if (status != SL_OK)
        return status;
    if (request->kind == SL_START_SERVER)
        return start(server, call, &request->member.server, err);
    sl_member *member = sl_member_of(call->servers, number);
    bool running = member->state == SL_RUNNING;
    switch (request->kind) {
    case SL_STOP_SERVER:
        return running ? stop(server, call, member, request->member.crash, err)
                       : sl_fail(err, SL_ILLEGAL_STATE, "region server %d is not running", number);
    case SL_DECOMMISSION_SERVER:
        member->decommissioned = running;
        return running && request->member.offload ? offload(server, call, number, err) : SL_OK;
    case SL_RECOMMISSION_SERVER:
        member->decommissioned = false;
        assign_waiting_regions(server, call);
        return SL_OK;
    case SL_CLEAR_DEAD_SERVER:
        if (running || member->forgotten)
            return sl_fail(err, SL_ILLEGAL_STATE, "region server %d is not among the dead", number);
        member->forgotten = true;
        return SL_OK;
    default:
        sl_reset_server_counters(call->servers, number);
        return SL_OK;
    }
}
