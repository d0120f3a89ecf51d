#include "src/engine/cluster/snapshots.h"

#include <inttypes.h>

#include "src/engine/cluster/snapshot_layout.h"
#include "src/engine/schema/names.h"

static size_t place_of(const sl_snapshots *snapshots, const char *name)
{
    size_t at;
    SL_SEARCH(at, snapshots->list.count, strcmp(snapshots->list.items[at]->name, name) < 0);
    return at;
}

sl_snapshot *sl_find_snapshot(const sl_snapshots *snapshots, const char *name)
{
    size_t at = place_of(snapshots, name);
    bool found = at < snapshots->list.count && strcmp(snapshots->list.items[at]->name, name) == 0;
    return found ? snapshots->list.items[at] : NULL;
}

bool sl_snapshot_has_expired(const sl_snapshot *snapshot, int64_t now)
{
    const SlPb__SnapshotInfo *info = snapshot->record->info;
    return info->created > 0 && info->ttl > 0 && info->ttl < INT64_MAX / 1000 &&
           now - info->created > info->ttl * 1000;
}

void sl_add_snapshot_file(sl_composer composer, sl_snapshot_region *region, sl_bytes family,
                          const sl_store_file_info *info, const sl_hfile *hfile)
{
    sl_snapshot_file *file = sl_compose(composer, &sl_pb__snapshot_record__file__descriptor);
    file->family = sl_bytes_field(family);
    file->size = (uint64_t)hfile->size;
    file->has_of_merge = file->of_merge = info->part == SL_TOP_HALF && hfile->root_count > 0 &&
                                          sl_hfile_lies_within(hfile, info->split_row, (sl_bytes){0});
    file->info.len = sl_store_file_info_size(info);
    if ((file->info.data = sl_arena_alloc(composer.arena, file->info.len)))
        sl_store_file_info_write(info, file->info.data);
    else
        *composer.failed = true;
    sl_compose_append(composer, &region->files, &region->n_files, file);
}

/* `recorded` is whether the manifest still has it. */
static void free_snapshot(const sl_allocator *memory, sl_snapshot *snapshot, bool recorded)
{
    for (size_t i = 0; i < snapshot->files.count; i++)
        (recorded ? sl_shared_file_close : sl_shared_file_drop)(snapshot->files.items[i].shared);
    sl_vector_free(memory, &snapshot->files);
    sl_arena_free(&snapshot->arena);
    sl_free(memory, snapshot);
}

static sl_status hold_files(sl_catalog *catalog, sl_snapshot *snapshot, const sl_snapshot_region *region,
                            sl_error *err)
{
    if (!sl_vector_reserve(catalog->memory, &snapshot->files, region->n_files))
        return sl_out_of_memory(err);
    sl_status status = SL_OK;
    for (size_t i = 0; i < region->n_files && status == SL_OK; i++) {
        status = sl_store_file_info_read(&catalog->host->shared_files, sl_field_bytes(region->files[i]->info),
                                         &snapshot->files.items[snapshot->files.count], err);
        snapshot->files.count += status == SL_OK;
    }
    return status;
}

/* Its names become paths. */
static bool is_sound(const sl_catalog *catalog, const sl_snapshot *snapshot)
{
    const sl_snapshot_record *record = snapshot->record;
    sl_bytes reached = {0};
    for (size_t i = 0; i < record->n_regions; i++) {
        const sl_snapshot_region *region = record->regions[i];
        if (!sl_continues_table(&reached, sl_field_bytes(region->start), sl_field_bytes(region->end),
                                i + 1 == record->n_regions))
            return false;
        for (size_t f = 0; f < region->n_files; f++)
            if (sl_check_family_name(sl_field_bytes(region->files[f]->family), NULL) != SL_OK)
                return false;
    }
    return record->n_regions > 0 && (uint32_t)record->info->type <= SL_SNAPSHOT_SKIP_FLUSH &&
           sl_check_snapshot_name(sl_field_bytes(record->info->name), NULL) == SL_OK &&
           sl_check_table_name(snapshot->table, NULL) == SL_OK &&
           !sl_find_snapshot(&catalog->snapshots, snapshot->name);
}

static sl_status read_record(sl_catalog *catalog, sl_snapshot *snapshot, sl_bytes packed, sl_error *err)
{
    ProtobufCMessage *message;
    sl_status status = sl_message_unpack(&sl_pb__snapshot_record__descriptor, packed, SIZE_MAX / 2,
                                         &snapshot->arena, &message);
    const sl_snapshot_record *record = snapshot->record = (const sl_snapshot_record *)message;
    sl_composer composer = SL_COMPOSER(&snapshot->arena);
    if (status == SL_OK) {
        snapshot->name = (const char *)sl_compose_bytes(composer, sl_field_bytes(record->info->name)).data;
        snapshot->table = (const char *)sl_compose_bytes(composer, sl_field_bytes(record->info->table)).data;
    }
    if (status == SL_NO_MEMORY || *composer.failed)
        return sl_out_of_memory(err);
    if (status != SL_OK || !is_sound(catalog, snapshot))
        return sl_fail(err, SL_IO, "%s/" SL_MANIFEST_NAME ": snapshot record %" PRIu64 " is damaged",
                       catalog->host->directory->path, snapshot->id);
    for (size_t i = 0; i < record->n_regions && status == SL_OK; i++)
        status = hold_files(catalog, snapshot, record->regions[i], err);
    return status;
}

/* Puts it in the list. */
static sl_status load(sl_catalog *catalog, uint64_t id, sl_bytes packed, bool recorded, sl_snapshot **out,
                      sl_error *err)
{
    sl_snapshots *snapshots = &catalog->snapshots;
    bool has_room = sl_vector_reserve(catalog->memory, &snapshots->list, 1);
    sl_snapshot *snapshot = has_room ? sl_alloc(catalog->memory, sizeof *snapshot) : NULL;
    if (!snapshot)
        return sl_out_of_memory(err);
    *snapshot = (sl_snapshot){.id = id, .arena.memory = catalog->memory};
    sl_status status = read_record(catalog, snapshot, packed, err);
    if (status != SL_OK) {
        free_snapshot(catalog->memory, snapshot, recorded);
        return status;
    }
    size_t at = place_of(snapshots, snapshot->name);
    sl_vector_insert(&snapshots->list, at, *out = snapshot);
    return SL_OK;
}

static void forget(sl_catalog *catalog, sl_snapshot *snapshot)
{
    size_t at = place_of(&catalog->snapshots, snapshot->name);
    sl_vector_remove(&catalog->snapshots.list, at);
    free_snapshot(catalog->memory, snapshot, false);
}

/* HBase's files exist only while the record does, so a crash leaves none that the next opening cannot tell
 * from somebody else's. */
sl_status sl_add_snapshot(sl_catalog *catalog, const sl_snapshot_record *record, sl_error *err)
{
    sl_manifest *manifest = catalog->host->manifest;
    uint64_t id = sl_manifest_new_id(manifest);
    sl_snapshot *snapshot = NULL;
    sl_buffer packed = {.memory = catalog->memory};
    sl_message_append(&packed, &record->base);
    sl_status status = sl_buffer_status(&packed, err);
    if (status == SL_OK)
        status = load(catalog, id, sl_buffer_bytes(&packed), false, &snapshot, err);
    sl_manifest_put(manifest, (sl_record_key){SL_RECORD_SNAPSHOT, id, 0}, sl_buffer_bytes(&packed));
    status = sl_manifest_commit(manifest, status, err);
    sl_buffer_free(&packed);
    if (!snapshot)
        return status;
    if (status != SL_OK)
        forget(catalog, snapshot);
    else if ((status = sl_lay_out_snapshot(catalog, snapshot, err)) != SL_OK)
        sl_remove_snapshot(catalog, snapshot, NULL);
    return status;
}

sl_status sl_remove_snapshot(sl_catalog *catalog, sl_snapshot *snapshot, sl_error *err)
{
    sl_manifest *manifest = catalog->host->manifest;
    sl_status status = sl_clear_snapshot_layout(catalog, snapshot, err);
    sl_manifest_delete(manifest, (sl_record_key){SL_RECORD_SNAPSHOT, snapshot->id, 0});
    if ((status = sl_manifest_commit(manifest, status, err)) == SL_OK)
        forget(catalog, snapshot);
    else
        sl_lay_out_snapshot(catalog, snapshot, NULL);
    return status;
}

static sl_status recover(void *catalog, sl_record_key key, sl_bytes value, sl_error *err)
{
    sl_snapshot *snapshot;
    return load(catalog, key.group, value, true, &snapshot, err);
}

sl_status sl_snapshots_recover(sl_catalog *catalog, sl_error *err)
{
    sl_status status =
        sl_manifest_each(catalog->host->manifest, SL_RECORD_SNAPSHOT, SL_ANY_GROUP, recover, catalog, err);
    return status == SL_OK ? sl_lay_out_snapshots_anew(catalog, err) : status;
}

void sl_snapshots_close(sl_catalog *catalog)
{
    sl_snapshots *snapshots = &catalog->snapshots;
    sl_leave_snapshot_root(catalog);
    for (size_t i = 0; i < snapshots->list.count; i++)
        free_snapshot(catalog->memory, snapshots->list.items[i], true);
    sl_vector_free(catalog->memory, &snapshots->list);
}
