#include "src/doors/steps/scan_fields.h"

#include "src/doors/steps/filter_tree.h"

static const char *const read_types[] = {"DEFAULT", "PREAD", "STREAM"};
const sl_names sl_read_type_names = {read_types, SL_COUNT_OF(read_types)};

static void read_selection(sl_step_run *run, sl_scan *scan)
{
    size_t i;
    const char *key;
    const json_t *value;
    sl_bytes family, qualifier;
    sl_time_range range;
    json_array_foreach (sl_list_field(run, "columns"), i, value) {
        bool has_qualifier = sl_as_column(run, value, "a column", &family, &qualifier);
        sl_scan_select(scan, family, has_qualifier ? &qualifier : NULL);
    }
    if (sl_as_time_range(run, sl_field(run->fields, "time_range"), "time_range", &range))
        sl_scan_set_time_range(scan, range.min, range.max);
    json_object_foreach (sl_object_field(run, "family_time_ranges"), key, value) {
        if (sl_as_time_range(run, value, key, &range))
            sl_scan_set_family_time_range(scan, key, range.min, range.max);
    }
    sl_scan_set_versions(scan, sl_int_field(run, "versions", 1));
    sl_scan_set_filter_json(scan, sl_field(run->fields, "filter"));
    sl_scan_set_cache_blocks(scan, sl_bool_field(run, "cache_blocks", true));
    sl_scan_set_family_limit(scan, sl_int_field(run, "family_limit", -1));
    sl_scan_set_family_offset(scan, sl_int_field(run, "family_offset", 0));
    if (sl_field(run->fields, "load_on_demand"))
        sl_scan_set_load_families_on_demand(scan, sl_bool_field(run, "load_on_demand", true));
}

static void read_range(sl_step_run *run, sl_scan *scan)
{
    const json_t *prefix = sl_field(run->fields, "prefix");
    const json_t *start = sl_field(run->fields, "start"), *stop = sl_field(run->fields, "stop");
    bool start_inclusive = sl_bool_field(run, "start_inclusive", true);
    bool stop_inclusive = sl_bool_field(run, "stop_inclusive", false);
    if (prefix)
        sl_scan_set_prefix(scan, sl_as_bytes(run, prefix, "prefix"));
    if (start)
        sl_scan_set_start(scan, sl_as_bytes(run, start, "start"), start_inclusive);
    if (stop)
        sl_scan_set_stop(scan, sl_as_bytes(run, stop, "stop"), stop_inclusive);
    sl_scan_set_reversed(scan, sl_bool_field(run, "reversed", false));
}

static void read_paging(sl_step_run *run, sl_scan *scan)
{
    if (sl_field(run->fields, "batch"))
        sl_scan_set_batch(scan, sl_int_field(run, "batch", 0));
    sl_scan_set_caching(scan, sl_int_field(run, "caching", 0));
    sl_scan_set_limit(scan, sl_int_field(run, "limit", -1));
    sl_scan_set_max_result_size(scan, sl_long_field(run, "max_result_size", 0));
    sl_scan_set_allow_partial(scan, sl_bool_field(run, "allow_partial", false));
    sl_scan_set_need_cursor(scan, sl_bool_field(run, "need_cursor", false));
    sl_scan_set_read_type(
        scan, (sl_read_type)sl_name_field(run, "read_type", &sl_read_type_names, SL_READ_DEFAULT));
}

sl_scan *sl_read_get_fields(sl_step_run *run)
{
    sl_scan *scan = sl_scan_new_in(run->memory);
    read_selection(run, scan);
    return scan;
}

sl_scan *sl_read_scan_fields(sl_step_run *run)
{
    sl_scan *scan = sl_scan_new_in(run->memory);
    read_range(run, scan);
    read_selection(run, scan);
    read_paging(run, scan);
    sl_scan_set_raw(scan, sl_bool_field(run, "raw", false));
    if (sl_field(run->fields, "id"))
        sl_scan_set_id(scan, sl_binary_field(run, "id"));
    return scan;
}

static void write_families(sl_step_run *run, json_t *step, const sl_scan *scan)
{
    json_t *columns = json_array(), *ranges = json_object();
    for (size_t i = 0; i < scan->families.count; i++) {
        const sl_scan_family *family = &scan->families.items[i];
        if (family->selected && family->qualifiers.count == 0)
            sl_answer_append(run, columns, sl_column_json(run, family->name, NULL));
        for (size_t q = 0; q < family->qualifiers.count; q++)
            sl_answer_append(run, columns, sl_column_json(run, family->name, &family->qualifiers.items[q]));
        if (family->has_time_range)
            sl_answer_set(
                run, ranges, (const char *)family->name.data,
                json_pack("[II]", (json_int_t)family->time_range.min, (json_int_t)family->time_range.max));
    }
    if (json_array_size(columns) > 0)
        sl_answer_set(run, step, "columns", json_incref(columns));
    if (json_object_size(ranges) > 0)
        sl_answer_set(run, step, "family_time_ranges", json_incref(ranges));
    json_decref(columns);
    json_decref(ranges);
}

void sl_write_get_fields(sl_step_run *run, json_t *step, const sl_scan *scan)
{
    write_families(run, step, scan);
    sl_set_time_range(run, step, "time_range", scan->time_range);
    sl_set_long(run, step, "versions", scan->read.max_versions, 1);
    if (scan->filter)
        sl_answer_set(run, step, "filter", sl_filter_to_tree(run->scratch.memory, scan->filter));
    sl_set_bool(run, step, "cache_blocks", scan->read.cache_blocks, true);
    sl_set_long(run, step, "family_limit", scan->read.family_limit, -1);
    sl_set_long(run, step, "family_offset", scan->read.family_offset, 0);
    if (scan->sets_load_on_demand)
        sl_answer_set(run, step, "load_on_demand", json_boolean(scan->load_on_demand));
}

void sl_write_scan_fields(sl_step_run *run, json_t *step, const sl_scan *scan)
{
    const sl_read *read = &scan->read;
    if (scan->id.size > 0)
        sl_answer_set(run, step, "id", sl_bytes_json(run, scan->id));
    if (read->start.size > 0 || !read->include_start)
        sl_answer_set(run, step, "start", sl_bytes_json(run, read->start));
    sl_set_bool(run, step, "start_inclusive", read->include_start, true);
    if (read->stop.size > 0 || read->include_stop)
        sl_answer_set(run, step, "stop", sl_bytes_json(run, read->stop));
    sl_set_bool(run, step, "stop_inclusive", read->include_stop, false);
    sl_set_bool(run, step, "reversed", read->reversed, false);
    sl_write_get_fields(run, step, scan);
    sl_set_bool(run, step, "raw", read->raw, false);
    if (scan->has_batch)
        sl_answer_set(run, step, "batch", json_integer(scan->batch));
    sl_set_long(run, step, "caching", scan->caching, 0);
    sl_set_long(run, step, "limit", scan->limit, -1);
    sl_set_long(run, step, "max_result_size", scan->max_result_size, 0);
    sl_set_bool(run, step, "allow_partial", scan->allow_partial, false);
    sl_set_bool(run, step, "need_cursor", scan->need_cursor, false);
    if (read->type != SL_READ_DEFAULT)
        sl_answer_set(run, step, "read_type", json_string(read_types[read->type]));
}
