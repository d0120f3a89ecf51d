/* The ops on snapshots. */
#include "src/doors/steps/ops.h"
#include "src/engine/schema/names.h"

static void read_name(sl_step_run *run, sl_request *request)
{
    request->snapshot = (sl_snapshot_request){.name = sl_required_text(run, "snapshot")};
}

static void read_taking(sl_step_run *run, sl_request *request)
{
    read_name(run, request);
    request->snapshot.skip_flush = sl_bool_field(run, "skip_flush", false);
    request->snapshot.ttl = sl_long_field(run, "ttl", 0);
    request->snapshot.created = sl_long_field(run, "created", 0);
    request->snapshot.max_file_size = sl_long_field(run, "max_file_size", 0);
    request->snapshot.owner = sl_binary_field(run, "owner");
}

static void read_opening(sl_step_run *run, sl_request *request)
{
    read_name(run, request);
    request->snapshot.folder = sl_required_text(run, "folder");
    const json_t *list = sl_list_field(run, "without");
    const char **keys = sl_step_alloc(run, (json_array_size(list) + 1) * sizeof *keys);
    for (size_t i = 0; keys && i <= json_array_size(list); i++)
        keys[i] = i < json_array_size(list) ? sl_as_text(run, json_array_get(list, i), "an attribute") : NULL;
    request->snapshot.without = keys;
}

void sl_write_snapshot_fields(sl_step_run *run, json_t *step, const sl_snapshot_request *request)
{
    sl_answer_set(run, step, "snapshot", sl_text_json(run, request->name ? request->name : ""));
    sl_set_bool(run, step, "skip_flush", request->skip_flush, false);
    sl_set_long(run, step, "ttl", request->ttl, 0);
    sl_set_long(run, step, "created", request->created, 0);
    sl_set_long(run, step, "max_file_size", request->max_file_size, 0);
    if (request->owner.size > 0)
        sl_answer_set(run, step, "owner", sl_bytes_json(run, request->owner));
    if (request->folder)
        sl_answer_set(run, step, "folder", sl_text_json(run, request->folder));
    json_t *keys = request->without ? sl_set_list(run, step, "without") : NULL;
    for (const char *const *key = request->without; keys && *key; key++)
        sl_answer_append(run, keys, sl_text_json(run, *key));
}

static void list_snapshots(sl_step_run *run, const sl_view *view)
{
    static const char *const types[] = {"DISABLED", "FLUSH", "SKIPFLUSH"};
    json_t *list = sl_set_list(run, run->answer, "snapshots");
    for (size_t i = 0; i < view->catalog->snapshots.list.count; i++) {
        const sl_snapshot *snapshot = view->catalog->snapshots.list.items[i];
        const SlPb__SnapshotInfo *info = snapshot->record->info;
        if (run->table && strcmp(sl_table_short_name(run->table), snapshot->table) != 0)
            continue;
        json_t *entry = json_pack("{so so ss sI}", "snapshot", sl_text_json(run, snapshot->name), "table",
                                  sl_text_json(run, snapshot->table), "type", types[info->type], "created",
                                  (json_int_t)info->created);
        sl_set_long(run, entry, "ttl", info->ttl, 0);
        sl_set_bool(run, entry, "expired", sl_snapshot_has_expired(snapshot, view->now), false);
        if (snapshot->record->folder)
            sl_answer_set(run, entry, "folder", sl_text_json(run, snapshot->record->folder));
        sl_answer_append(run, list, entry);
    }
}

static void show_root(sl_step_run *run, const sl_view *view)
{
    sl_answer_set(run, run->answer, "root", sl_text_json(run, sl_snapshot_root(view)));
}

const sl_op sl_snapshot_ops[] = {
    {"snapshot", "table snapshot skip_flush ttl created max_file_size owner", .kind = SL_TAKE_SNAPSHOT,
     read_taking},
    {"clone_snapshot", "table snapshot", .kind = SL_CLONE_SNAPSHOT, read_name},
    {"restore_snapshot", "snapshot", .kind = SL_RESTORE_SNAPSHOT, read_name},
    {"delete_snapshot", "snapshot", .kind = SL_DELETE_SNAPSHOT, read_name},
    {"open_snapshot", "snapshot folder without", .kind = SL_OPEN_SNAPSHOT, read_opening},
    {"snapshots", "", .view = list_snapshots},
    {"snapshot_root", "", .view = show_root},
    {0},
};
