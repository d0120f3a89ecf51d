/* The catalog janitor takes parents out of hbase:meta once no child refers to their files. */
#include "src/engine/cluster/state.h"

/* A child that has itself been split or merged had no references by then. */
static bool still_refers(const sl_table *table, uint64_t child, sl_bytes row)
{
    const sl_region *region = sl_table_region(table, row);
    return region->id == child && sl_region_has_references(region);
}

/* A split parent waits for its own parent to go, and for a run after the one that took its merge columns. */
static bool waits_for_ancestor(const sl_parents *parents, size_t index)
{
    const sl_parent *older = sl_parent_of(parents, parents->items[index].id);
    return older && (older->merged || !older->obsolete);
}

static bool is_obsolete(const sl_table *table, size_t index)
{
    const sl_parent *parent = &table->parents.items[index];
    if (still_refers(table, parent->children[0], parent->start))
        return false;
    return parent->merged || (!still_refers(table, parent->children[1], parent->split_row) &&
                              !waits_for_ancestor(&table->parents, index));
}

/* A parent that was needed stays so until a half is dropped, or an older parent goes. Every merge begins with
 * a run, so the janitor passes over those. */
static sl_status clean_table(sl_server *server, sl_table *table, int64_t *cleaned, sl_error *err)
{
    sl_parents *parents = &table->parents;
    uint64_t era = 1 + server->catalog.host->shared_files.halves_dropped;
    size_t first = parents->count;
    while (first > 0 && parents->items[first - 1].needed_in != era)
        first--;
    bool any = false;
    for (size_t i = first; i < parents->count; i++) {
        sl_parent *parent = &parents->items[i];
        if ((parent->obsolete = is_obsolete(table, i)))
            sl_manifest_delete(server->manifest,
                               (sl_record_key){SL_RECORD_PARENT, table->config.id, parent->id});
        any |= parent->obsolete;
        parent->needed_in = any ? 0 : era;
    }
    sl_status status = any ? sl_manifest_commit(server->manifest, SL_OK, err) : SL_OK;
    if (status != SL_OK)
        return status;
    size_t kept = first;
    for (size_t i = first; i < parents->count; i++) {
        sl_parent parent = parents->items[i];
        if (!parent.obsolete) {
            parents->items[kept++] = parent;
            continue;
        }
        *cleaned += parent.place == 0; /* a merge counts once */
        sl_meta_delete_parent(&server->meta, &parent);
        sl_free(&server->env.memory, parent.record);
    }
    parents->count = kept;
    return SL_OK;
}

sl_status sl_run_janitor(sl_server *server, int64_t *cleaned, sl_error *err)
{
    sl_status status = SL_OK;
    *cleaned = 0;
    for (size_t i = 0; i < server->catalog.tables.count && status == SL_OK; i++)
        status = clean_table(server, server->catalog.tables.items[i], cleaned, err);
    return status;
}

void sl_run_janitor_if_due(sl_server *server, int64_t now)
{
    if (now >= server->janitor_time && now - server->janitor_time < server->config.janitor_interval)
        return;
    server->janitor_time = now;
    if (server->switches[SL_SWITCH_JANITOR] && server->config.janitor_interval > 0)
        sl_run_janitor(server, &(int64_t){0}, NULL); /* after a failure the next run tries again */
}
