/* The warnings on a scan's range and paging. */
#include "src/observe/json_text.h"
#include "src/observe/warnings_found.h"

bool sl_add_warning(json_t *list, const char *name, const char *format, va_list arguments)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strcmp(sl_text_of(json_array_get(list, i), "name"), name) == 0)
            return true;
    json_t *warning = json_pack("{ssso}", "name", name, "message", json_vsprintf(format, arguments));
    return json_array_append_new(list, warning) == 0;
}

void sl_warn(sl_warnings *self, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    self->failed |= !sl_add_warning(self->found, name, format, arguments);
    va_end(arguments);
}

static void check_bounds(sl_warnings *self)
{
    const sl_read *read = &self->scan->read;
    int order = read->start.size > 0 && read->stop.size > 0 ? sl_bytes_compare(read->start, read->stop) : 0;
    if (read->reversed ? order < 0 : order > 0)
        sl_warn(self, "reversed_bounds",
                "The scan finds nothing: it goes %s from \"%s\" but is to stop at \"%s\". %s",
                read->reversed ? "down" : "up", sl_show(read->start).text, sl_show(read->stop).text,
                read->reversed
                    ? "A reversed scan starts at its highest row, so swap the bounds. A row prefix "
                      "sets them for a forward scan: give both yourself."
                    : "Swap the bounds, or reverse the scan.");
}

static void check_batch(sl_warnings *self)
{
    const sl_scan *scan = self->scan;
    if (scan->batch > 1 && scan->limit > 0)
        sl_warn(
            self, "batch_with_limit",
            "With a batch of %d, the limit of %d rows can end the scan early: the Java client counts a row "
            "twice when its last batch is short. Drop the batch and allow partial results, or count rows "
            "yourself.",
            scan->batch, scan->limit);
}

static sl_bytes lowest_row(const sl_read *read)
{
    return read->reversed ? read->stop : read->start;
}

static sl_bytes highest_row(const sl_read *read)
{
    return read->reversed ? read->start : read->stop;
}

static void find_regions(sl_warnings *self)
{
    const sl_table *table = self->table;
    const sl_read *read = &self->scan->read;
    sl_bytes high = highest_row(read);
    bool includes_high = read->reversed ? read->include_start : read->include_stop;
    size_t end = high.size > 0 ? sl_table_locate(table, high) + 1 : table->regions.count;
    if (high.size > 0 && !includes_high && sl_bytes_equal(table->regions.items[end - 1]->start, high))
        end--;
    self->first_region = sl_table_locate(table, lowest_row(read));
    self->region_count = end > self->first_region ? end - self->first_region : 0;
}

/* How many entries of the index's root come before the row. */
static size_t entries_before(const sl_hfile *hfile, sl_bytes row)
{
    size_t at;
    SL_SEARCH(at, hfile->root_count, sl_bytes_compare(sl_key_row(hfile->root[at].key.data), row) < 0);
    return at;
}

/* From the root of the file's index, so that nothing is read. Blocks are mostly cached uncompressed. */
static int64_t bytes_in_range(const sl_store_file *file, const sl_family *family, const sl_read *read)
{
    const sl_hfile *hfile = file->hfile;
    int64_t whole = hfile->load_on_open_offset;
    if (hfile->root_count == 0)
        return 0;
    int64_t full_blocks = hfile->index_levels == 1 ? (int64_t)hfile->root_count - 1 : 0;
    if (hfile->format.compression != SL_COMPRESSION_NONE && !family->cache.packed &&
        full_blocks * family->file.block_size > whole)
        whole = full_blocks * family->file.block_size;
    sl_bytes high = highest_row(read);
    size_t first = entries_before(hfile, lowest_row(read)),
           end = high.size > 0 ? entries_before(hfile, high) : hfile->root_count;
    size_t inside = end > first ? end - first : 0;
    return (int64_t)((double)whole * (double)inside / (double)hfile->root_count);
}

/* Judged by the middle of the index: three entries in one row. */
static bool has_wide_rows(const sl_hfile *hfile)
{
    size_t middle = hfile->root_count / 2;
    return hfile->root_count >= 3 && sl_bytes_equal(sl_key_row(hfile->root[middle - 1].key.data),
                                                    sl_key_row(hfile->root[middle + 1].key.data));
}

static bool surely_reads(const sl_warnings *self, const sl_store *store, const sl_scan_family *asked)
{
    if (!sl_scan_reads_family(self->scan, asked))
        return false;
    return !self->tested_store ||
           sl_bytes_equal(sl_family_name(&store->family), sl_family_name(&self->tested_store->family));
}

static int64_t bytes_to_cache(const sl_warnings *self, const sl_region *region)
{
    const sl_scan *scan = self->scan;
    int64_t bytes = 0;
    for (size_t s = 0; s < region->stores.count; s++) {
        const sl_store *store = region->stores.items[s];
        const sl_scan_family *asked = sl_scan_find_family(scan, sl_family_name(&store->family));
        if (!store->family.cache.data_on_read || !surely_reads(self, store, asked))
            continue;
        bool takes_part_of_rows = self->seeks_in_rows || (asked && asked->qualifiers.count > 0);
        sl_time_range range = asked && asked->has_time_range ? asked->time_range : scan->time_range;
        for (size_t f = 0; f < store->files.count; f++) {
            const sl_store_file *file = store->files.items[f];
            if (takes_part_of_rows && has_wide_rows(file->hfile))
                continue;
            if (sl_store_file_newest(file) >= range.min &&
                (!file->hfile->has_time_span || file->hfile->time_span.oldest < range.max))
                bytes += bytes_in_range(file, &store->family, &scan->read);
        }
    }
    return bytes;
}

static sl_cache_load measure_load(sl_warnings *self, sl_arena *arena)
{
    if (!self->scan->read.cache_blocks || self->scan->limit > 0 || self->may_skip_blocks)
        return (sl_cache_load){0};
    int64_t bytes[SL_MOST_SERVERS];
    int servers = 0;
    for (size_t i = self->first_region; i < self->first_region + self->region_count; i++) {
        const sl_region *region = self->table->regions.items[i];
        int64_t more = bytes_to_cache(self, region);
        while (more > 0 && servers <= region->server)
            bytes[servers++] = 0;
        if (more > 0)
            bytes[region->server] += more;
    }
    size_t size = (size_t)servers * sizeof *bytes;
    int64_t *kept = servers > 0 ? sl_arena_alloc(arena, size) : NULL;
    self->failed |= servers > 0 && !kept;
    return kept ? (sl_cache_load){memcpy(kept, bytes, size), servers} : (sl_cache_load){0};
}

static void check_size(sl_warnings *self, sl_cache_load load, int64_t capacity)
{
    int64_t bytes = 0;
    for (int i = 0; i < load.servers; i++)
        bytes = load.bytes[i] > bytes ? load.bytes[i] : bytes;
    if (bytes > capacity)
        sl_warn(
            self, "scan_larger_than_cache",
            "The scan puts about %lld KiB through a block cache of %lld KiB, and so can evict what others "
            "read. Turn its block caching off (setCacheBlocks(false)), or narrow its range.",
            (long long)(bytes / 1024), (long long)(capacity / 1024));
}

json_t *sl_scan_warnings(sl_arena *arena, const sl_server_config *config, const sl_table *table,
                         const sl_scan *scan, const sl_filter_plan *filter, sl_cache_load *load)
{
    sl_warnings self = {.table = table, .scan = scan, .found = json_array(), .memory = arena->memory};
    find_regions(&self);
    check_bounds(&self);
    check_batch(&self);
    if (filter)
        sl_check_filter(&self, sl_filter_plan_description(filter));
    *load = measure_load(&self, arena);
    check_size(&self, *load, sl_data_capacity(&config->cache));
    if (!self.failed)
        return self.found;
    json_decref(self.found);
    return NULL;
}
