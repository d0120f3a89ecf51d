#include "src/engine/server/leases.h"

#include "src/observe/explanation.h"

static void free_lease(const sl_leases *leases, sl_lease *lease)
{
    sl_region_scanner_close(lease->scanner);
    sl_filter_plan_release(lease->filter);
    sl_scan_free(lease->scan);
    sl_buffer_free(&lease->partial_row);
    sl_result_free(lease->rest.cells);
    sl_scan_record_end_lease(lease->record);
    sl_free(leases->memory, lease);
}

sl_status sl_leases_grant(sl_leases *leases, sl_region *region, const sl_scan_request *request,
                          sl_scan_record *record, int64_t now, sl_lease **out, sl_error *err)
{
    const sl_allocator *memory = leases->memory;
    sl_lease *lease = sl_vector_reserve(memory, &leases->open, 1) ? sl_alloc(memory, sizeof *lease) : NULL;
    if (!lease)
        return sl_out_of_memory(err);
    *lease = (sl_lease){.id = ++leases->last_id,
                        .table_id = region->table->id,
                        .region = region,
                        .scan = sl_scan_copy(memory, request->scan),
                        .filter = sl_filter_plan_retain(request->filter),
                        .partial_row = {.memory = memory},
                        .record = record};
    record->leases++;
    sl_status status = sl_request_status(lease->scan, err);
    if (status == SL_OK) {
        sl_region_read read = {.scan = lease->scan,
                               .read = &lease->scan->read,
                               .filter = lease->filter,
                               .read_point = request->read_point,
                               .now = now,
                               .trace = record->explanation ? &record->explanation->trace : NULL};
        status = sl_region_scanner_open(region, read, &lease->scanner, err);
    }
    if (status != SL_OK) {
        free_lease(leases, lease);
        return status;
    }
    record->scanner_id = lease->id;
    record->read_point = sl_region_scanner_read_point(lease->scanner);
    *out = leases->open.items[leases->open.count++] = lease;
    return SL_OK;
}

sl_bytes sl_lease_row_ahead(const sl_lease *lease)
{
    return lease->rest.cells ? sl_result_row(lease->rest.cells) : sl_region_scanner_row_ahead(lease->scanner);
}

sl_lease *sl_leases_find(const sl_leases *leases, uint64_t id)
{
    for (size_t i = leases->open.count; i-- > 0;)
        if (leases->open.items[i]->id == id)
            return leases->open.items[i];
    return NULL;
}

const sl_closed_lease *sl_leases_find_closed(const sl_leases *leases, uint64_t id)
{
    const sl_closed_lease *closed = &leases->closed[id % SL_REMEMBERED_CLOSES];
    return closed->id == id ? closed : NULL;
}

static void drop_at(sl_leases *leases, size_t at)
{
    free_lease(leases, leases->open.items[at]);
    sl_vector_remove(&leases->open, at);
}

void sl_leases_drop(sl_leases *leases, sl_lease *lease)
{
    size_t at = leases->open.count - 1;
    while (leases->open.items[at] != lease)
        at--;
    drop_at(leases, at);
}

void sl_leases_close(sl_leases *leases, sl_lease *lease)
{
    leases->closed[lease->id % SL_REMEMBERED_CLOSES] = (sl_closed_lease){lease->id, lease->next_call};
    sl_leases_drop(leases, lease);
}

void sl_leases_expire(sl_leases *leases, int64_t renewed_before)
{
    for (size_t i = leases->open.count; i-- > 0;)
        if (leases->open.items[i]->renewed_at < renewed_before)
            drop_at(leases, i);
}

void sl_leases_age_orphans(sl_leases *leases, int64_t milliseconds, int64_t lapsed_at)
{
    for (size_t i = leases->open.count; i-- > 0;) {
        sl_lease *lease = leases->open.items[i];
        if (!lease->orphaned)
            continue;
        lease->renewed_at -= milliseconds;
        if (lease->renewed_at <= lapsed_at)
            drop_at(leases, i);
    }
}

void sl_leases_leave_region(sl_leases *leases, const sl_region *region)
{
    for (size_t i = 0; i < leases->open.count; i++) {
        sl_lease *lease = leases->open.items[i];
        if (lease->region != region)
            continue;
        sl_region_scanner_close(lease->scanner);
        lease->scanner = NULL;
        lease->region = NULL;
    }
}

void sl_leases_clear(sl_leases *leases)
{
    sl_leases_expire(leases, INT64_MAX);
    sl_vector_free(leases->memory, &leases->open);
}
