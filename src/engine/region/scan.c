#include "src/engine/region/scan.h"
#include "src/engine/schema/schema.h"

#include <stdlib.h>

enum {
    MOST_MOVED_COLUMNS = 256, /* to keep them in order as one is added */
};

sl_scan *sl_scan_new_in(const sl_allocator *memory)
{
    sl_scan *scan = sl_builder_new(memory, sizeof *scan);
    if (!scan)
        return NULL;
    scan->read =
        (sl_read){.include_start = true, .cache_blocks = true, .max_versions = 1, .family_limit = -1};
    scan->start.memory = scan->stop.memory = memory;
    scan->time_range = SL_ALL_TIME;
    scan->limit = -1;
    return scan;
}

sl_scan *sl_scan_new(void)
{
    return sl_scan_new_in(&sl_system_allocator);
}

void sl_scan_free(sl_scan *scan)
{
    if (!scan)
        return;
    const sl_allocator *memory = scan->request.arena.memory;
    for (size_t i = 0; i < scan->families.count; i++)
        sl_vector_free(memory, &scan->families.items[i].qualifiers);
    sl_vector_free(memory, &scan->families);
    sl_buffer_free(&scan->start);
    sl_buffer_free(&scan->stop);
    sl_builder_free(scan);
}

static bool set_bound(sl_scan *scan, sl_buffer *storage, sl_bytes *bound, sl_bytes row)
{
    if (row.size > SL_MAX_ROW_SIZE)
        return sl_builder_refuse(scan, SL_ILLEGAL_ARGUMENT,
                                 "a start or stop row has at most %d bytes, not %zu", SL_MAX_ROW_SIZE,
                                 row.size);
    bool kept = sl_buffer_set(storage, row, &scan->request.failure) == SL_OK;
    *bound = sl_buffer_bytes(storage);
    return kept;
}

void sl_scan_set_start(sl_scan *scan, sl_bytes row, bool inclusive)
{
    if (sl_builder_is_sound(scan) && set_bound(scan, &scan->start, &scan->read.start, row))
        scan->read.include_start = inclusive;
}

void sl_scan_set_stop(sl_scan *scan, sl_bytes row, bool inclusive)
{
    if (sl_builder_is_sound(scan) && set_bound(scan, &scan->stop, &scan->read.stop, row))
        scan->read.include_stop = inclusive;
}

void sl_scan_set_prefix(sl_scan *scan, sl_bytes prefix)
{
    sl_scan_set_start(scan, prefix, true);
    while (prefix.size > 0 && prefix.data[prefix.size - 1] == 0xFF)
        prefix.size--;
    sl_scan_set_stop(scan, prefix, false);
    if (sl_builder_is_sound(scan) && prefix.size > 0)
        scan->stop.data[prefix.size - 1]++;
}

static size_t families_before(const sl_scan *scan, sl_bytes family)
{
    size_t at;
    SL_SEARCH(at, scan->families.count, sl_bytes_compare(scan->families.items[at].name, family) < 0);
    return at;
}

const sl_scan_family *sl_scan_find_family(const sl_scan *scan, sl_bytes family)
{
    size_t at = families_before(scan, family);
    bool found = at < scan->families.count && sl_bytes_equal(scan->families.items[at].name, family);
    return found ? &scan->families.items[at] : NULL;
}

static sl_scan_family *entry_for(sl_scan *scan, sl_bytes family)
{
    if (!sl_builder_is_sound(scan))
        return NULL;
    sl_scan_family *entry = (sl_scan_family *)sl_scan_find_family(scan, family);
    if (entry)
        return entry;
    if (scan->families.count == SL_MAX_FAMILIES) {
        sl_builder_refuse(scan, SL_NO_SUCH_FAMILY,
                          "a read names more than the %d families that a table can have", SL_MAX_FAMILIES);
        return NULL;
    }
    if (!sl_builder_keep(scan, &family) ||
        !sl_vector_reserve(scan->request.arena.memory, &scan->families, 1)) {
        sl_builder_out_of_memory(scan);
        return NULL;
    }
    size_t at = families_before(scan, family);
    sl_vector_insert(&scan->families, at, (sl_scan_family){.name = family});
    return &scan->families.items[at];
}

static void add_qualifier(sl_scan *scan, sl_scan_family *entry, sl_bytes qualifier)
{
    size_t count = entry->qualifiers.count, at = count;
    if (!scan->has_unsorted_columns)
        SL_SEARCH(at, count, sl_bytes_compare(entry->qualifiers.items[at], qualifier) < 0);
    if (at < count && sl_bytes_equal(entry->qualifiers.items[at], qualifier))
        return;
    if (count - at > MOST_MOVED_COLUMNS) {
        scan->has_unsorted_columns = true;
        at = count;
    }
    if (sl_builder_keep(scan, &qualifier) &&
        sl_vector_reserve(scan->request.arena.memory, &entry->qualifiers, 1))
        sl_vector_insert(&entry->qualifiers, at, qualifier);
    else
        sl_builder_out_of_memory(scan);
}

/* As in Java the later call wins: a family forgets its columns, and a column narrows its family. */
void sl_scan_select(sl_scan *scan, sl_bytes family, const sl_bytes *qualifier)
{
    sl_scan_family *entry = entry_for(scan, family);
    if (!entry)
        return;
    scan->selects_families = entry->selected = true;
    if (qualifier)
        add_qualifier(scan, entry, *qualifier);
    else
        entry->qualifiers.count = 0;
}

void sl_scan_add_family(sl_scan *scan, const char *family)
{
    sl_scan_select(scan, sl_text(family), NULL);
}

void sl_scan_add_column(sl_scan *scan, const char *family, sl_bytes qualifier)
{
    sl_scan_select(scan, sl_text(family), &qualifier);
}

void sl_scan_set_time_range(sl_scan *scan, int64_t min, int64_t max)
{
    if (sl_builder_is_sound(scan))
        sl_builder_set_time_range(scan, &scan->time_range, min, max);
}

void sl_scan_limit_family_time(sl_scan *scan, sl_bytes family, int64_t min, int64_t max)
{
    sl_scan_family *entry = entry_for(scan, family);
    if (entry)
        entry->has_time_range = sl_builder_set_time_range(scan, &entry->time_range, min, max);
}

void sl_scan_set_family_time_range(sl_scan *scan, const char *family, int64_t min, int64_t max)
{
    sl_scan_limit_family_time(scan, sl_text(family), min, max);
}

void sl_scan_describe_filter(sl_scan *scan, const sl_filter_description *filter)
{
    if (sl_builder_is_sound(scan))
        sl_filter_copy(&scan->request.arena, filter, &scan->filter, &scan->request.failure);
}

void sl_scan_set_filter(sl_scan *scan, sl_bytes filter)
{
    sl_scan_describe_filter(scan, &(sl_filter_description){.form = SL_FILTER_LANGUAGE, .name = filter});
}

void sl_scan_set_batch(sl_scan *scan, int32_t cells_per_result)
{
    if (!scan)
        return;
    scan->has_batch = true;
    scan->batch = cells_per_result;
}

void sl_scan_set_load_families_on_demand(sl_scan *scan, bool on_demand)
{
    if (!scan)
        return;
    scan->sets_load_on_demand = true;
    scan->load_on_demand = on_demand;
}

void sl_scan_set_read_type(sl_scan *scan, sl_read_type type)
{
    if (sl_builder_is_sound(scan) && (unsigned)type > SL_READ_STREAM)
        sl_builder_refuse(scan, SL_ILLEGAL_ARGUMENT, "there is no read type %d", (int)type);
    else if (scan)
        scan->read.type = type;
}

void sl_scan_set_family_offset(sl_scan *scan, int32_t cells_per_row)
{
    if (scan)
        scan->read.family_offset = cells_per_row > 0 ? cells_per_row : 0;
}

void sl_scan_set_id(sl_scan *scan, sl_bytes id)
{
    if (sl_builder_is_sound(scan) && sl_builder_keep(scan, &id))
        scan->id = id;
}

#define PLAIN_SETTER(name, type, field, parameter)         \
    void sl_scan_set_##name(sl_scan *scan, type parameter) \
    {                                                      \
        if (scan)                                          \
            scan->field = parameter;                       \
    }

PLAIN_SETTER(reversed, bool, read.reversed, reversed)
PLAIN_SETTER(versions, int32_t, read.max_versions, versions)
PLAIN_SETTER(raw, bool, read.raw, raw)
PLAIN_SETTER(family_limit, int32_t, read.family_limit, cells_per_row)
PLAIN_SETTER(cache_blocks, bool, read.cache_blocks, cache)
PLAIN_SETTER(caching, int32_t, caching, results_per_call)
PLAIN_SETTER(limit, int32_t, limit, rows)
PLAIN_SETTER(max_result_size, int64_t, max_result_size, bytes_per_call)
PLAIN_SETTER(allow_partial, bool, allow_partial, allow)
PLAIN_SETTER(need_cursor, bool, need_cursor, need)
PLAIN_SETTER(explain, bool, explain, explain)

static void copy_family(sl_scan *copy, const sl_scan_family *family)
{
    const sl_allocator *memory = copy->request.arena.memory;
    size_t count = family->qualifiers.count;
    sl_bytes *sorted =
        count > 0 ? sl_duplicate(memory, family->qualifiers.items, count * sizeof *sorted) : NULL;
    if (sorted)
        qsort(sorted, count, sizeof *sorted, sl_bytes_order);
    else if (count > 0)
        sl_builder_out_of_memory(copy);
    else if (family->selected)
        sl_scan_select(copy, family->name, NULL);
    for (size_t i = 0; sorted && i < count; i++)
        sl_scan_select(copy, family->name, &sorted[i]);
    sl_free(memory, sorted);
    if (family->has_time_range)
        sl_scan_limit_family_time(copy, family->name, family->time_range.min, family->time_range.max);
}

sl_scan *sl_scan_copy(const sl_allocator *memory, const sl_scan *scan)
{
    sl_scan *copy = sl_duplicate(memory, scan, sizeof *scan);
    if (!copy)
        return NULL;
    copy->request.arena = (sl_arena){.memory = memory};
    copy->start = copy->stop = (sl_buffer){.memory = memory};
    memset(&copy->families, 0, sizeof copy->families);
    copy->has_unsorted_columns = false;
    copy->filter = NULL;
    if (scan->id.size > 0)
        sl_scan_set_id(copy, scan->id);
    sl_scan_set_start(copy, scan->read.start, scan->read.include_start);
    sl_scan_set_stop(copy, scan->read.stop, scan->read.include_stop);
    for (size_t i = 0; i < scan->families.count; i++)
        copy_family(copy, &scan->families.items[i]);
    return copy;
}

sl_status sl_scan_plan_filter(const sl_scan *scan, sl_filter_registry *registry, sl_filter_plan **out,
                              sl_error *err)
{
    *out = NULL;
    sl_status status = sl_builder_status(scan, err);
    return status == SL_OK && scan->filter ? sl_filter_plan_new(registry, scan->filter, out, err) : status;
}
