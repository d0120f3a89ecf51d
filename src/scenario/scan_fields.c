#include "src/scenario/scan_fields.h"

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
    json_object_foreach (sl_as_object(run, sl_field(run->fields, "family_time_ranges"), "family_time_ranges"),
                         key, value) {
        if (sl_as_time_range(run, value, key, &range))
            sl_scan_set_family_time_range(scan, key, range.min, range.max);
    }
    sl_scan_set_versions(scan, sl_int_field(run, "versions", 1));
    sl_scan_set_filter_json(scan, (json_t *)sl_field(run->fields, "filter"));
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
    static const char *const types[] = {"DEFAULT", "PREAD", "STREAM"};
    if (sl_field(run->fields, "batch"))
        sl_scan_set_batch(scan, sl_int_field(run, "batch", 0));
    sl_scan_set_caching(scan, sl_int_field(run, "caching", 0));
    sl_scan_set_limit(scan, sl_int_field(run, "limit", -1));
    sl_scan_set_max_result_size(scan, sl_long_field(run, "max_result_size", 0));
    sl_scan_set_allow_partial(scan, sl_bool_field(run, "allow_partial", false));
    sl_scan_set_need_cursor(scan, sl_bool_field(run, "need_cursor", false));
    sl_scan_set_read_type(scan,
                          (sl_read_type)sl_as_name(run, sl_field(run->fields, "read_type"), "read_type",
                                                   &(sl_names){types, SL_COUNT_OF(types)}, SL_READ_DEFAULT));
}

sl_scan *sl_read_get_fields(sl_step_run *run)
{
    sl_scan *scan = sl_scan_new_in(run->server->memory);
    read_selection(run, scan);
    return scan;
}

sl_scan *sl_read_scan_fields(sl_step_run *run)
{
    sl_scan *scan = sl_scan_new_in(run->server->memory);
    read_range(run, scan);
    read_selection(run, scan);
    read_paging(run, scan);
    sl_scan_set_raw(scan, sl_bool_field(run, "raw", false));
    if (sl_field(run->fields, "id"))
        sl_scan_set_id(scan, sl_as_bytes(run, sl_field(run->fields, "id"), "id"));
    return scan;
}
