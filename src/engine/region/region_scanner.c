#include "src/engine/region/region_scanner.h"

#include "store/shortcuts/plain_get.h"

enum {
    USUAL_ROW_CELLS = 12,
};

static const sl_allocator *memory_of(const sl_region_scanner *self)
{
    return self->filter_context.memory;
}

/* A store scanner that switches to streaming may find that it has nothing left. */
static sl_status ship(sl_region_scanner *self, sl_families *group, sl_error *err)
{
    sl_cursors_close_spent(&group->scanners);
    sl_merge *merge = &group->merge;
    bool lost_one = false;
    for (size_t i = 0; merge->front && i <= merge->waiting.count; i++) {
        sl_cursor *cursor = i == 0 ? merge->front : merge->waiting.items[i - 1];
        sl_status status = sl_store_scanner_release_blocks((sl_store_scanner *)cursor, true, err);
        if (status != SL_OK)
            return status;
        lost_one |= !cursor->cell;
    }
    return lost_one ? sl_merge_start(merge, memory_of(self), &group->scanners, err) : SL_OK;
}

sl_status sl_region_scanner_shipped(sl_region_scanner *self, sl_error *err)
{
    if (!sl_kept_bytes_detach(&self->row))
        return sl_out_of_memory(err);
    sl_arena_clear(&self->filter_context.scratch);
    sl_status status = ship(self, &self->essential, err);
    return status == SL_OK ? ship(self, &self->on_demand, err) : status;
}

bool sl_region_scanner_filter_is_done(const sl_region_scanner *self)
{
    return self->filter && sl_filter_is_done(self->filter);
}

/* `family` is the scan's entry for it, or NULL. */
static sl_family_read read_of_family(const sl_region_read *wanted, const sl_scan_family *family)
{
    return (sl_family_read){.read = wanted->read,
                            .qualifiers = family ? family->qualifiers.items : NULL,
                            .qualifier_count = family ? family->qualifiers.count : 0,
                            .time_range = family && family->has_time_range ? family->time_range
                                                                           : wanted->scan->time_range,
                            .read_point = wanted->read_point,
                            .now = wanted->now,
                            .listener = wanted->listener};
}

static sl_status open_family(sl_region_scanner *self, const sl_region_read *wanted, sl_store *store,
                             sl_error *err)
{
    const sl_scan *scan = wanted->scan;
    sl_bytes name = sl_family_name(&store->family);
    const sl_scan_family *family = sl_scan_find_family(scan, name);
    if (!sl_scan_reads_family(scan, family))
        return SL_OK;
    sl_family_read read = read_of_family(wanted, family);
    read.filter = self->filter;
    bool on_demand = scan->sets_load_on_demand ? scan->load_on_demand : self->region->table->load_on_demand;
    on_demand = on_demand && self->filter && !sl_filter_needs_family(self->filter, name);
    sl_cursors *group = on_demand ? &self->on_demand.scanners : &self->essential.scanners;
    if (!sl_vector_reserve(memory_of(self), group, 1))
        return sl_out_of_memory(err);
    sl_store_scanner *scanner;
    sl_status status = sl_store_scanner_open(store, &read, &scanner, err);
    if (status == SL_OK)
        group->items[group->count++] = &scanner->base;
    return status;
}

static sl_status open_families(sl_region_scanner *self, const sl_region_read *wanted, sl_error *err)
{
    const sl_region *region = self->region;
    for (size_t i = 0; i < wanted->scan->families.count; i++) {
        const sl_scan_family *family = &wanted->scan->families.items[i];
        if (family->selected && !sl_region_store(region, family->name))
            return sl_region_no_such_family(region, family->name, err);
    }
    sl_status status =
        wanted->filter ? sl_filter_start(wanted->filter, &self->filter_context, &self->filter, err) : SL_OK;
    for (size_t i = 0; i < region->stores.count && status == SL_OK; i++)
        status = open_family(self, wanted, region->stores.items[i], err);
    if (status == SL_OK && self->read->reversed && self->on_demand.scanners.count > 0) {
        /* Quirk "leaked-scanner": HBase throws without closing these. */
        for (size_t i = 0; i < self->on_demand.scanners.count; i++)
            sl_store_scanner_mark_leaked((sl_store_scanner *)self->on_demand.scanners.items[i]);
        return sl_fail(err, SL_DO_NOT_RETRY, "Reverse scan with loading CFs on demand is not supported");
    }
    if (status == SL_OK)
        status = sl_merge_start(&self->essential.merge, memory_of(self), &self->essential.scanners, err);
    if (status == SL_OK)
        status = sl_merge_start(&self->on_demand.merge, memory_of(self), &self->on_demand.scanners, err);
    return status;
}

static size_t read_points_up_to(const sl_region *region, int64_t read_point)
{
    size_t at;
    SL_SEARCH(at, region->read_points.count, region->read_points.items[at] <= read_point);
    return at;
}

static int64_t read_point_for(const sl_region *region, const sl_region_read *read)
{
    return read->read_point > 0 ? read->read_point : region->sequence;
}

sl_status sl_region_scanner_open(sl_region *region, sl_region_read read, sl_region_scanner **out,
                                 sl_error *err)
{
    *out = NULL;
    const sl_allocator *memory = region->host->stores.memory;
    int64_t read_point = read.read_point = read_point_for(region, &read);
    sl_region_scanner *self =
        sl_vector_reserve(memory, &region->read_points, 1) ? sl_alloc(memory, sizeof *self) : NULL;
    if (!self)
        return sl_out_of_memory(err);
    size_t at = read_points_up_to(region, read_point);
    sl_vector_insert(&region->read_points, at, read_point);
    bool reversed = read.read->reversed;
    sl_row_order order = region->stores.items[0]->family.row_order;
    *self = (sl_region_scanner){
        .region = region,
        .read = read.read,
        .read_point = read_point,
        .filter_context = {.memory = memory, .reversed = reversed, .scratch = {.memory = memory}},
        .essential = {.merge = {.order = order, .reversed = reversed}},
        .on_demand = {.merge = {.order = order}},
        .row = {.storage = {.memory = memory}},
        .listener = read.listener};
    SL_TELL(self->listener, SL_REGION_ENTERED, .row = region->start, .region = region);
    sl_status status = SL_OK;
    if (read.scan->has_unsorted_columns) {
        read.scan = self->sorted_scan = sl_scan_copy(memory, read.scan);
        status = sl_builder_status(read.scan, err);
    }
    if (status == SL_OK)
        status = open_families(self, &read, err);
    if (status == SL_OK)
        *out = self;
    else
        sl_region_scanner_close(self);
    return status;
}

void sl_region_scanner_close(sl_region_scanner *self)
{
    if (!self)
        return;
    const sl_allocator *memory = memory_of(self);
    sl_cursors_close(&self->essential.scanners, memory);
    sl_cursors_close(&self->on_demand.scanners, memory);
    sl_merge_free(&self->essential.merge, memory);
    sl_merge_free(&self->on_demand.merge, memory);
    sl_filter_free(self->filter);
    sl_arena_free(&self->filter_context.scratch);
    sl_buffer_free(&self->row.storage);
    sl_scan_free(self->sorted_scan);
    size_t at = read_points_up_to(self->region, self->read_point) - 1;
    sl_vector_remove(&self->region->read_points, at);
    sl_free(memory, self);
}

/* Shortcut, for a get of one family. False if the scanners must do it. */
static bool take_plain_get(sl_region *region, const sl_region_read *wanted, sl_row *row)
{
    const sl_scan *scan = wanted->scan;
    const sl_scan_family *named = scan->families.count > 0 ? scan->families.items : NULL;
    bool of_one = named ? scan->families.count == 1 && named->selected : region->stores.count == 1;
    sl_store *store = named ? sl_region_store(region, named->name) : region->stores.items[0];
    if (!of_one || !store || wanted->filter)
        return false;
    sl_family_read read = read_of_family(wanted, named);
    read.read_point = read_point_for(region, wanted);
    row->block = sl_take_plain_get(store, &read, &row->cells, &row->spent);
    return row->block;
}

sl_status sl_region_read_row(sl_region *region, sl_bytes key, sl_region_read read, sl_row *row, sl_error *err)
{
    *row = (sl_row){.read = read.scan->read};
    row->read.start = row->read.stop = key;
    row->read.include_start = row->read.include_stop = true;
    row->read.reversed = row->read.raw = false;
    read.read = &row->read;
    if (!sl_vector_reserve(region->host->stores.memory, &row->cells, USUAL_ROW_CELLS))
        return sl_out_of_memory(err);
    if (take_plain_get(region, &read, row)) /* Shortcut */
        return SL_OK;
    sl_status status = sl_region_scanner_open(region, read, &row->scanner, err);
    if (status == SL_OK)
        status = sl_region_scanner_next(row->scanner, &row->cells, &row->spent, err);
    return status == SL_END ? SL_OK : status;
}

void sl_row_release(const sl_region *region, sl_row *row)
{
    sl_region_scanner_close(row->scanner);
    sl_block_release(row->block);
    sl_vector_free(region->host->stores.memory, &row->cells);
}
