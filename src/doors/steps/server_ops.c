/* The ops on region servers, and on which of them has which region. */
#include "src/doors/steps/ops.h"
#include "src/engine/server/placement.h"

int sl_server_field(sl_step_run *run)
{
    const json_t *field = sl_field(run->fields, "server");
    int32_t number = sl_as_int(run, field, "server", SL_ANY_SERVER);
    if (field && number < 0)
        sl_step_refuse(run, "servers are numbered from 0");
    return number;
}

int sl_existing_server_field(sl_step_run *run, const sl_view *view)
{
    int number = sl_server_field(run);
    if (number != SL_ANY_SERVER && sl_step_ok(run))
        sl_check_server_number(view->servers, number, &run->error);
    return number;
}

static void read_placement(sl_step_run *run, sl_request *request)
{
    request->placement.row = sl_binary_field(run, "row");
    request->placement.server = sl_server_field(run);
}

static void read_balance(sl_step_run *run, sl_request *request)
{
    request->balance.dry_run = sl_bool_field(run, "dry_run", false);
}

static void read_member(sl_step_run *run, sl_request *request)
{
    if (request->kind != SL_START_SERVER)
        sl_required_field(run, run->fields, "server");
    request->member.server = sl_server_field(run);
    request->member.crash = sl_bool_field(run, "crash", false);
    request->member.offload = sl_bool_field(run, "offload", false);
}

static void list_servers(sl_step_run *run, const sl_view *view)
{
    sl_spread spread = sl_measure_spread(view->servers, NULL);
    json_t *list = sl_set_list(run, run->answer, "servers");
    for (int i = 0; i < sl_server_count(view->servers); i++) {
        const sl_member *member = sl_member_of(view->servers, i);
        json_t *server = json_pack(
            "{si ss si ss sI sI}", "server", i, "name", sl_name_of_server(view, i).text, "port", member->port,
            "state", sl_server_state_name(member->state), "regions", (json_int_t)spread.of_all[i], "scanners",
            (json_int_t)sl_scanner_count(view->servers, i));
        sl_set_bool(run, server, "meta", i == view->meta_server, false);
        sl_set_bool(run, server, "decommissioned", member->decommissioned && member->state == SL_RUNNING,
                    false);
        sl_set_bool(run, server, "cleared", member->forgotten, false);
        sl_answer_append(run, list, server);
    }
}

static void locate(sl_step_run *run, const sl_view *view)
{
    const sl_table *table = view->table;
    const json_t *row = sl_field(run->fields, "row");
    size_t first = row ? sl_table_locate(table, sl_as_bytes(run, row, "row")) : 0;
    bool is_meta = sl_is_meta_table(run->table);
    json_t *list = sl_set_list(run, run->answer, "regions");
    for (size_t i = first; i < (row ? first + 1 : table->regions.count); i++) {
        const sl_region *region = table->regions.items[i];
        json_t *found = json_pack("{so so so ss}", "start", sl_bytes_json(run, region->start), "end",
                                  sl_bytes_json(run, region->end), "name",
                                  sl_bytes_json(run, is_meta ? sl_text(SL_META_REGION) : region->name),
                                  "encoded_name", is_meta ? SL_META_ENCODED_NAME : region->encoded_name);
        if (sl_region_is_open(table, region))
            sl_set_long(run, found, "server", is_meta ? view->meta_server : region->server, SL_ANY_SERVER);
        sl_answer_append(run, list, found);
    }
}

const sl_op sl_server_ops[] = {
    {"servers", "", .view = list_servers},
    {"locate", "table row", .view = locate},
    {"move", "table row server", .kind = SL_MOVE_REGION, read_placement},
    {"assign", "table row", .kind = SL_ASSIGN_REGION, read_placement},
    {"unassign", "table row", .kind = SL_UNASSIGN_REGION, read_placement},
    {"balance", "dry_run", .kind = SL_BALANCE, read_balance},
    {"start_server", "server", .kind = SL_START_SERVER, read_member},
    {"stop_server", "server crash", .kind = SL_STOP_SERVER, read_member},
    {"decommission", "server offload", .kind = SL_DECOMMISSION_SERVER, read_member},
    {"recommission", "server", .kind = SL_RECOMMISSION_SERVER, read_member},
    {"clear_dead_server", "server", .kind = SL_CLEAR_DEAD_SERVER, read_member},
    {0},
};
