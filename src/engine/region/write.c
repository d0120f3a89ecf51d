#include "src/engine/region/write.h"

#include <inttypes.h>
#include <stdlib.h>

#include "src/engine/region/records.h"
#include "src/engine/region/region_scanner.h"
#include "src/engine/region/result.h"

enum {
    TAG_HEADER = 3, /* its size and its type */
    /* A mutation names its row once, but the memstore keeps it with every cell. */
    MOST_ROW_KEY_BYTES = 1024 * 1024 * 1024,
};

static inline sl_status check_size(const sl_region *region, const sl_cell *cell, sl_error *err)
{
    int64_t limit = region->table->max_cell_size;
    if (limit <= 0 || (int64_t)sl_cell_reply_size(cell) <= limit)
        return SL_OK;
    return sl_fail(err, SL_DO_NOT_RETRY, "Cell of row %s with size %zu exceeds limit of %" PRId64 " bytes",
                   sl_show(sl_cell_row(cell)).text, sl_cell_reply_size(cell), limit);
}

sl_status sl_region_check_sizes(const sl_region *region, const sl_mutation *mutation, sl_error *err)
{
    if (region->table->read_only)
        return sl_fail(err, SL_DO_NOT_RETRY, "region is read only");
    sl_status status = SL_OK;
    for (size_t i = 0; i < mutation->cells.count && status == SL_OK; i++)
        status = check_size(region, &mutation->cells.items[i], err);
    return status;
}

static inline bool is_of_family(const sl_cell *cell, sl_bytes family)
{
    return sl_equal(cell->family, cell->family_size, family.data, family.size);
}

static sl_status check_families(const sl_region *region, const sl_mutation *mutation, sl_error *err)
{
    for (size_t i = 0; i < mutation->cells.count; i++) {
        sl_bytes family = sl_cell_family(&mutation->cells.items[i]);
        if (i > 0 && is_of_family(&mutation->cells.items[i - 1], family))
            continue;
        /* HBase cannot even decode such a put, and answers with a bare IOException. */
        if (family.size == 0 && mutation->kind == SL_MUTATION_PUT)
            return sl_fail(err, SL_IO, "a put's family cannot be empty");
        if (!sl_region_store(region, family))
            return sl_region_no_such_family(region, family, err);
    }
    return SL_OK;
}

sl_status sl_region_check_cells(const sl_region *region, const sl_mutation *mutation, int64_t now,
                                sl_error *err)
{
    int64_t slop = region->table->timestamp_slop_ms;
    sl_status status = check_families(region, mutation, err);
    for (size_t i = 0; slop != SL_LATEST && mutation->kind == SL_MUTATION_PUT && i < mutation->cells.count;
         i++) {
        int64_t timestamp = mutation->cells.items[i].timestamp;
        if (status == SL_OK && timestamp != SL_LATEST && timestamp > now && timestamp - now > slop)
            status = sl_fail(err, SL_FAILED_SANITY_CHECK,
                             "the timestamp %" PRId64 " is further ahead than "
                             "hbase.hregion.keyvalue.timestamp.slop.millisecs allows",
                             timestamp);
    }
    return status;
}

/* The cells of one write, copied into their memstores but not yet visible. */
typedef struct staging {
    sl_region *region;
    sl_region_host *host;
    const sl_allocator *memory;
    sl_write write;
    int64_t time, sequence_id; /* of the mutation in hand */
    sl_store *store;           /* of the last cell */
    sl_cells computed;     /* by increments and appends: HBase sorts each one's cells, but not all together */
    size_t first_computed; /* by the mutation in hand */
    sl_buffer value;       /* scratch: a value with its tags */
    /* The cells of the mutation in hand, by family; and by column, those that read their column first. */
    SL_VECTOR(const sl_cell *) by_family, readers;
} staging;

static SL_ALWAYS_INLINE sl_status stage(staging *self, sl_cell *cell, sl_error *err)
{
    cell->sequence_id = self->sequence_id;
    if (!self->store || !is_of_family(cell, sl_family_name(&self->store->family)))
        self->store = sl_region_store(self->region, sl_cell_family(cell));
    sl_memstore_node *node = sl_store_prepare(self->store, cell);
    if (!node || !sl_vector_push(self->memory, &self->host->staged, (sl_prepared_cell){self->store, node}))
        return sl_out_of_memory(err);
    return SL_OK;
}

/* Adds the tags to the scratch buffer. The mutation's TTL takes the place of one that is among them. */
static void add_tags(staging *self, const sl_mutation *mutation, const sl_cell *tagged)
{
    sl_bytes tags = sl_cell_tags(tagged), old = sl_cell_find_tag(tagged, SL_TAG_TTL);
    if (mutation->ttl != SL_LATEST && old.data) {
        size_t before = (size_t)(old.data - tags.data) - TAG_HEADER;
        sl_buffer_add(&self->value, (sl_bytes){tags.data, before});
        tags = (sl_bytes){old.data + old.size, tags.size - before - TAG_HEADER - old.size};
    }
    sl_buffer_add(&self->value, tags);
    if (mutation->ttl == SL_LATEST)
        return;
    sl_buffer_add_u16(&self->value, 1 + 8);
    sl_buffer_add_u8(&self->value, SL_TAG_TTL);
    sl_buffer_add_u64(&self->value, (uint64_t)mutation->ttl);
}

/* Gives the cell the value that has been built in the scratch buffer, and the tags of `tagged`. */
static sl_status finish_value(staging *self, const sl_mutation *mutation, sl_cell tagged, sl_cell *cell,
                              sl_error *err)
{
    if (cell->qualifier_size + self->value.size > SL_MAX_CELL_SIZE)
        return sl_fail(err, SL_DO_NOT_RETRY, "a cell has at most 32 MiB");
    cell->value_size = (uint32_t)self->value.size;
    sl_buffer_add_u16(&self->value, 0);
    add_tags(self, mutation, &tagged);
    if (self->value.failed)
        return sl_out_of_memory(err);
    size_t tags_size = self->value.size - cell->value_size - SL_TAGS_HEADER;
    if (tags_size > UINT16_MAX)
        return sl_fail(err, SL_DO_NOT_RETRY, "a cell's tags have at most %d bytes", UINT16_MAX);
    cell->tags_size = (uint16_t)tags_size;
    sl_store_u16(self->value.data + cell->value_size, cell->tags_size);
    cell->value = self->value.data;
    return SL_OK;
}

static sl_status stage_put(staging *self, const sl_mutation *put, sl_cell cell, sl_error *err)
{
    if (cell.timestamp == SL_LATEST && !put->is_stamped)
        cell.timestamp = self->time > self->write.checked_time ? self->time : self->write.checked_time;
    sl_status status = SL_OK;
    if (put->ttl != SL_LATEST && (status = sl_buffer_set(&self->value, sl_cell_value(&cell), err)) == SL_OK)
        status = finish_value(self, put, cell, &cell, err);
    return status == SL_OK ? stage(self, &cell, err) : status;
}

static bool deletes_newest_version(const sl_cell *marker)
{
    return marker->type == SL_DELETE && marker->timestamp == SL_LATEST;
}

static int compare_columns(const sl_cell *a, const sl_cell *b)
{
    int order = sl_bytes_compare(sl_cell_family(a), sl_cell_family(b));
    return order != 0 ? order : sl_compare_qualifiers(a, b);
}

/* By column, and within one as the mutation has them. */
static int reader_order(const void *a, const void *b)
{
    const sl_cell *left = *(const sl_cell *const *)a, *right = *(const sl_cell *const *)b;
    int order = compare_columns(left, right);
    return order != 0 ? order : SL_ORDER(left, right);
}

/* By family, and within one as the mutation has them. */
static int family_order(const void *a, const void *b)
{
    const sl_cell *left = *(const sl_cell *const *)a, *right = *(const sl_cell *const *)b;
    int order = sl_bytes_compare(sl_cell_family(left), sl_cell_family(right));
    return order != 0 ? order : SL_ORDER(left, right);
}

/* Fills `by_family` and `readers`, for a mutation that has cells. */
static sl_status sort_cells(staging *self, const sl_mutation *mutation, sl_error *err)
{
    size_t count = mutation->cells.count, kept = 0;
    self->by_family.count = self->readers.count = 0;
    if (!sl_vector_reserve(self->memory, &self->by_family, count) ||
        !sl_vector_reserve(self->memory, &self->readers, count))
        return sl_out_of_memory(err);
    const sl_cell **cells = self->by_family.items;
    for (size_t i = 0; i < count; i++)
        cells[i] = &mutation->cells.items[i];
    qsort(cells, count, SL_ITEM_SIZE(&self->by_family), family_order);
    for (size_t i = 0; i < count; i++) {
        bool replaces = mutation->family_markers_replace && cells[i]->type == SL_DELETE_FAMILY;
        while (replaces && kept > 0 && is_of_family(cells[kept - 1], sl_cell_family(cells[i])))
            kept--;
        cells[kept++] = cells[i];
    }
    self->by_family.count = kept;
    for (size_t i = 0; i < kept; i++)
        if (sl_mutation_is_delta(mutation) || deletes_newest_version(cells[i]))
            self->readers.items[self->readers.count++] = cells[i];
    qsort(self->readers.items, self->readers.count, SL_ITEM_SIZE(&self->readers), reader_order);
    return SL_OK;
}

/* How many readers come before this one, or before its whole column. */
static size_t readers_before(const staging *self, const sl_cell *reader, bool before_column)
{
    const sl_cell *const *all = self->readers.items;
    size_t at;
    SL_SEARCH(at, self->readers.count,
              (before_column ? compare_columns(all[at], reader) : reader_order(&all[at], &reader)) < 0);
    return at;
}

/* The Nth such marker on a column takes the Nth newest version's timestamp. HBase finds that with a get,
 * which goes through the cache like any other. */
static sl_status find_version(staging *self, const sl_mutation *delete, const sl_cell *reader,
                              sl_cell *marker, sl_error *err)
{
    int32_t nth = (int32_t)(readers_before(self, reader, false) - readers_before(self, reader, true)) + 1;
    sl_bytes qualifier = sl_cell_qualifier(marker);
    sl_scan *get = sl_scan_new_in(self->memory);
    sl_scan_select(get, sl_cell_family(marker), &qualifier);
    sl_scan_set_versions(get, nth);
    sl_row row = {0};
    sl_status status = sl_builder_status(get, err);
    if (status == SL_OK)
        status = sl_region_get(self->region, delete->row, get, NULL, self->write.now, &row, err);
    if (status == SL_OK && row.cells.count >= (size_t)nth)
        marker->timestamp = row.cells.items[nth - 1].timestamp;
    sl_row_release(self->region, &row);
    sl_scan_free(get);
    return status;
}

static sl_status stage_row_delete(staging *self, const sl_mutation *delete, sl_error *err)
{
    sl_status status = SL_OK;
    for (size_t i = 0; i < self->region->stores.count && status == SL_OK; i++) {
        sl_bytes family = sl_family_name(&self->region->stores.items[i]->family);
        sl_cell marker = sl_first_on_column(delete->row, family, (sl_bytes){0});
        marker.type = SL_DELETE_FAMILY;
        marker.timestamp = delete->row_timestamp == SL_LATEST ? self->time : delete->row_timestamp;
        status = stage(self, &marker, err);
    }
    return status;
}

static sl_status stage_deletes(staging *self, const sl_mutation *delete, sl_error *err)
{
    sl_status status = SL_OK;
    for (size_t i = 0; i < self->by_family.count && status == SL_OK; i++) {
        sl_cell marker = *self->by_family.items[i];
        if (deletes_newest_version(&marker))
            status = find_version(self, delete, self->by_family.items[i], &marker, err);
        if (marker.timestamp == SL_LATEST)
            marker.timestamp = self->time;
        if (status == SL_OK)
            status = stage(self, &marker, err);
    }
    return status;
}

static sl_status combine(staging *self, sl_mutation_kind kind, sl_bytes current, sl_bytes delta,
                         sl_error *err)
{
    sl_buffer_clear(&self->value);
    if (kind == SL_MUTATION_APPEND || !current.data) {
        sl_buffer_add(&self->value, current);
        sl_buffer_add(&self->value, delta);
    } else if (current.size == 8) {
        sl_buffer_add_u64(&self->value, sl_load_u64(current.data) + sl_load_u64(delta.data));
    } else {
        return sl_fail(err, SL_DO_NOT_RETRY, "Field is not a long, it's %zu bytes wide", current.size);
    }
    return SL_OK;
}

static int qualifier_order(const void *a, const void *b)
{
    return sl_compare_qualifiers(a, b);
}

static sl_status stage_delta(staging *self, const sl_mutation *mutation, sl_cell cell, const sl_cells *row,
                             sl_error *err)
{
    const sl_cell *found =
        row->count > 0 ? bsearch(&cell, row->items, row->count, sizeof cell, qualifier_order) : NULL;
    sl_cell current = found ? *found : (sl_cell){.timestamp = SL_OLDEST};
    /* The new cell must be the newest, even if the clock has not moved. */
    bool clock_is_behind = current.timestamp >= self->time && current.timestamp < SL_LATEST;
    /* HBase heeds an increment's or an append's own timestamp only for a column that has no cell yet. */
    if (current.row || cell.timestamp == SL_LATEST)
        cell.timestamp = clock_is_behind ? current.timestamp + 1 : self->time;
    sl_status status = combine(self, mutation->kind, sl_cell_value(&current), sl_cell_value(&cell), err);
    if (status == SL_OK)
        status = finish_value(self, mutation, current, &cell, err);
    if (status == SL_OK)
        status = check_size(self->region, &cell, err);
    if (status == SL_OK)
        status = stage(self, &cell, err);
    if (status != SL_OK)
        return status;
    sl_memstore_node_cell(self->host->staged.items[self->host->staged.count - 1].node, &cell);
    size_t at = self->computed.count;
    while (at > self->first_computed && sl_compare_keys(&self->computed.items[at - 1], &cell) > 0)
        at--;
    if (!sl_vector_reserve(self->memory, &self->computed, 1))
        return sl_out_of_memory(err);
    sl_vector_insert(&self->computed, at, cell);
    return SL_OK;
}

/* The readers from `*next` on that are of one family. HBase reads their columns with one get. */
static sl_status stage_deltas(staging *self, const sl_mutation *mutation, size_t *next, sl_error *err)
{
    const sl_cell *const *deltas = self->readers.items;
    size_t first = *next;
    sl_bytes family = sl_cell_family(deltas[first]);
    sl_scan *get = sl_scan_new_in(self->memory);
    sl_scan_set_time_range(get, mutation->time_range.min, mutation->time_range.max);
    for (; *next < self->readers.count && is_of_family(deltas[*next], family); ++*next) {
        sl_bytes qualifier = sl_cell_qualifier(deltas[*next]);
        sl_scan_select(get, family, &qualifier);
    }
    sl_row row = {0};
    sl_status status = sl_builder_status(get, err);
    if (status == SL_OK)
        status = sl_region_get(self->region, mutation->row, get, NULL, self->write.now, &row, err);
    for (size_t i = first; i < *next && status == SL_OK; i++)
        status = stage_delta(self, mutation, *deltas[i], &row.cells, err);
    sl_row_release(self->region, &row);
    sl_scan_free(get);
    return status;
}

static sl_status stage_mutation(staging *self, const sl_mutation *mutation, sl_error *err)
{
    /* HBase's log gives the id. Without it, only a mutation that itself asks to skip the log gets one. */
    bool no_id = self->region->table->durability == SL_SKIP_WAL && mutation->durability == SL_USE_DEFAULT;
    self->sequence_id = no_id ? 0 : self->region->sequence + 1;
    sl_status status = SL_OK;
    if (mutation->kind == SL_MUTATION_PUT) {
        for (size_t i = 0; i < mutation->cells.count && status == SL_OK; i++)
            status = stage_put(self, mutation, mutation->cells.items[i], err);
        return status;
    }
    if (mutation->cells.count == 0)
        return sl_mutation_is_delta(mutation) ? SL_OK : stage_row_delete(self, mutation, err);
    status = sort_cells(self, mutation, err);
    if (status == SL_OK && !sl_mutation_is_delta(mutation))
        return stage_deletes(self, mutation, err);
    self->first_computed = self->computed.count;
    for (size_t next = 0; status == SL_OK && next < self->readers.count;)
        status = stage_deltas(self, mutation, &next, err);
    return status;
}

static sl_status publish(staging *self, sl_error *err)
{
    sl_region *region = self->region;
    sl_manifest *manifest = region->host->manifest;
    bool logged = !region->host->directory->temporary;
    if (logged)
        sl_record_write(region, region->sequence + 1, self->host->staged.items, self->host->staged.count);
    sl_status status = logged ? sl_manifest_commit(manifest, SL_OK, err) : sl_manifest_check(manifest, err);
    if (status != SL_OK)
        return status;
    for (size_t i = 0; i < self->host->staged.count; i++)
        sl_region_insert(region, self->host->staged.items[i]);
    region->sequence++;
    return SL_OK;
}

static sl_status check_row_keys(const sl_region *region, sl_write write, sl_error *err)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < write.count; i++) {
        const sl_mutation *mutation = write.mutations[i];
        size_t cells = mutation->cells.count > 0 ? mutation->cells.count : region->stores.count;
        bytes += (uint64_t)cells * mutation->row.size;
    }
    return bytes <= MOST_ROW_KEY_BYTES
               ? SL_OK
               : sl_fail(err, SL_DO_NOT_RETRY, "the row keys of one write's cells come to more than 1 GiB");
}

sl_status sl_region_write(sl_region *region, sl_write write, sl_result **result, sl_error *err)
{
    const sl_allocator *memory = region->host->stores.memory;
    staging self = {.region = region,
                    .host = region->host,
                    .memory = memory,
                    .write = write,
                    .value = {.memory = memory}};
    sl_result *computed = NULL;
    region->host->staged.count = 0;
    sl_status status = check_row_keys(region, write, err);
    for (size_t i = 0; i < write.count && status == SL_OK; i++) {
        self.time = write.times[i];
        status = stage_mutation(&self, write.mutations[i], err);
    }
    if (status == SL_OK && result &&
        !(computed = sl_result_copy_of(memory, self.computed.items, self.computed.count)))
        status = sl_out_of_memory(err);
    if (status == SL_OK)
        status = publish(&self, err);
    if (status == SL_OK && result)
        *result = computed;
    else
        sl_result_free(computed);
    if (status != SL_OK) /* forgets what the caller had gathered for this write */
        sl_manifest_commit(region->host->manifest, status, NULL);
    sl_vector_free(memory, &self.computed);
    sl_vector_free(memory, &self.by_family);
    sl_vector_free(memory, &self.readers);
    sl_buffer_free(&self.value);
    return status;
}
