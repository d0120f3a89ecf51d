#include "src/engine/server/leases.h"

/* The body may drop the lease. */
#define FOR_EACH_LEASE(lease, leases)                                                            \
    for (sl_lease *lease = (sl_lease *)(leases)->open.ends.next, *next_;                         \
         next_ = (sl_lease *)((sl_link *)lease)->next, (sl_link *)lease != &(leases)->open.ends; \
         lease = next_)

void sl_leases_init(sl_leases *leases, const sl_server_setup *setup)
{
    leases->memory = &setup->env->memory;
    leases->listeners = setup->listeners;
    leases->last_id = setup->last_scanner_id;
    sl_list_init(&leases->open);
}

static void free_lease(const sl_leases *leases, sl_lease *lease)
{
    sl_region_scanner_close(lease->scanner);
    sl_filter_plan_release(lease->filter);
    sl_scan_free(lease->scan);
    sl_buffer_free(&lease->partial_row);
    sl_result_free(lease->rest.cells);
    sl_free(leases->memory, lease);
}

sl_status sl_leases_grant(sl_leases *leases, sl_region *region, sl_region_read read, sl_lease **out,
                          sl_error *err)
{
    const sl_allocator *memory = leases->memory;
    sl_lease *lease = sl_map_reserve(&leases->by_id, memory) ? sl_alloc(memory, sizeof *lease) : NULL;
    if (!lease)
        return sl_out_of_memory(err);
    *lease = (sl_lease){.id = ++leases->last_id,
                        .table_id = region->table->id,
                        .region = region,
                        .scan = sl_scan_copy(memory, read.scan),
                        .filter = sl_filter_plan_retain((sl_filter_plan *)read.filter),
                        .partial_row = {.memory = memory}};
    sl_status status = sl_builder_status(lease->scan, err);
    if (status == SL_OK) {
        read.scan = lease->scan;
        read.read = &lease->scan->read;
        status = sl_region_scanner_open(region, read, &lease->scanner, err);
    }
    if (status != SL_OK) {
        free_lease(leases, lease);
        return status;
    }
    sl_list_append(&leases->open, &lease->in_leases);
    sl_map_add(&leases->by_id, sl_id_key(&lease->id), lease);
    *out = lease;
    return SL_OK;
}

void sl_leases_renew(sl_leases *leases, sl_lease *lease, int64_t uptime)
{
    lease->renewed_at = uptime;
    if (uptime < leases->oldest_renewal)
        leases->oldest_renewal = uptime;
}

sl_bytes sl_lease_row_ahead(const sl_lease *lease)
{
    return lease->rest.cells ? sl_result_row(lease->rest.cells) : sl_region_scanner_row_ahead(lease->scanner);
}

sl_lease *sl_leases_find(const sl_leases *leases, uint64_t id)
{
    return sl_map_find(&leases->by_id, sl_id_key(&id));
}

const sl_closed_lease *sl_leases_find_closed(const sl_leases *leases, uint64_t id)
{
    const sl_closed_lease *closed = &leases->closed[id % SL_REMEMBERED_CLOSES];
    return closed->id == id ? closed : NULL;
}

void sl_leases_drop(sl_leases *leases, sl_lease *lease)
{
    sl_announce(leases->listeners, SL_LEASE_ENDED, .lease = lease);
    sl_unlink(&lease->in_leases);
    sl_map_remove(&leases->by_id, sl_id_key(&lease->id));
    free_lease(leases, lease);
}

void sl_leases_close(sl_leases *leases, sl_lease *lease)
{
    leases->closed[lease->id % SL_REMEMBERED_CLOSES] = (sl_closed_lease){lease->id, lease->next_call};
    sl_leases_drop(leases, lease);
}

void sl_leases_expire(sl_leases *leases, int64_t renewed_before)
{
    if (leases->oldest_renewal >= renewed_before)
        return;
    leases->oldest_renewal = INT64_MAX;
    FOR_EACH_LEASE (lease, leases) {
        if (lease->renewed_at < renewed_before)
            sl_leases_drop(leases, lease);
        else
            sl_leases_renew(leases, lease, lease->renewed_at);
    }
}

void sl_leases_age_orphans(sl_leases *leases, int64_t milliseconds, int64_t lapsed_at)
{
    FOR_EACH_LEASE (lease, leases) {
        if (lease->orphaned)
            sl_leases_renew(leases, lease, lease->renewed_at - milliseconds);
        if (lease->orphaned && lease->renewed_at <= lapsed_at)
            sl_leases_drop(leases, lease);
    }
}

void sl_leases_leave_region(sl_leases *leases, const sl_region *region)
{
    FOR_EACH_LEASE (lease, leases) {
        if (region->read_points.count == 0)
            return;
        if (lease->region != region)
            continue;
        sl_region_scanner_close(lease->scanner);
        lease->scanner = NULL;
        lease->region = NULL;
    }
}

void sl_leases_clear(sl_leases *leases)
{
    FOR_EACH_LEASE (lease, leases)
        sl_leases_drop(leases, lease);
    sl_map_free(&leases->by_id, leases->memory);
}
