#include "src/tools/simulate/workload.h"

#include <math.h>

#include "src/doors/steps/scan_fields.h"

enum {
    MOST_TABLES = 1000,
    MOST_FLOWS = 100,
    MOST_INTERVALS = 1000,
    USUAL_INTERVALS = 120,
};

#define FLOW_KEYS "name from until rate "
#define GET_FIELDS "columns cache_blocks"

static void *new_array(sl_reader *reader, size_t count, size_t size)
{
    void *items = sl_arena_alloc(reader->arena, count * size + 1);
    return sl_reader_had_memory(reader, items) ? memset(items, 0, count * size) : NULL;
}

/* Tables. */

static bool is_taken(const sl_workload *workload, const char *name)
{
    for (size_t i = 0; i < workload->tables.count; i++) {
        const sl_table_copy *table = &workload->tables.items[i];
        if (strcmp(table->name, name) == 0 ||
            (table->plan + 1 < workload->plan_count && strcmp(workload->plans[table->plan].name, name) == 0))
            return true;
    }
    return false;
}

static void add_copies(sl_reader *reader, sl_workload *workload, const sl_table_plan *plan, const json_t *map)
{
    if (workload->tables.count + plan->copies > MOST_TABLES)
        sl_reader_refuse(reader, map, "copies", "there can be at most %d tables, with their copies",
                         MOST_TABLES);
    if (strlen(plan->name) > 200 || is_taken(workload, plan->name))
        sl_reader_refuse(reader, map, "name", "name: \"%s\" is %s", sl_show(sl_text(plan->name)).text,
                         strlen(plan->name) > 200 ? "longer than 200 bytes" : "taken by an earlier table");
    for (size_t i = 0; i < plan->copies && sl_reader_ok(reader); i++) {
        sl_words name = plan->numbered ? sl_say("%s%zu", plan->name, i + 1) : sl_say("%s", plan->name);
        sl_bytes kept = sl_text(name.text);
        if (is_taken(workload, name.text))
            sl_reader_refuse(reader, map, "name", "name: \"%s\" is taken by an earlier table",
                             sl_show(kept).text);
        sl_reader_had_memory(
            reader, sl_arena_keep(reader->arena, &kept) &&
                        sl_vector_push(&sl_system_allocator, &workload->tables,
                                       (sl_table_copy){(const char *)kept.data, workload->plan_count - 1}));
    }
}

static void read_table(sl_reader *reader, sl_workload *workload, json_t *map)
{
    sl_table_plan *plan = &workload->plans[workload->plan_count++];
    sl_read_keys(reader, map, "a table", "name rows row_bytes family copies regions compresses_to warm",
                 "name rows row_bytes");
    plan->name = sl_read_text(reader, map, "name");
    plan->numbered = sl_field(map, "copies");
    plan->copies = (size_t)sl_read_number(reader, map, "copies", SL_A_COUNT, "1", "1000", "1");
    int64_t rows = (int64_t)sl_read_number(reader, map, "rows", SL_A_COUNT, "1", "1000B", NULL);
    int64_t row_bytes = (int64_t)sl_read_number(reader, map, "row_bytes", SL_A_SIZE, "0", "8MB", NULL);
    plan->regions = (int64_t)sl_read_number(reader, map, "regions", SL_A_COUNT, "1", "10000", NULL);
    plan->stored_share = sl_read_number(reader, map, "compresses_to", SL_A_SHARE, "1%", "100%", "100%");
    plan->warm = sl_read_flag(reader, map, "warm");
    int64_t max_file_size = 0;
    if (sl_reader_ok(reader))
        add_copies(reader, workload, plan, map);
    sl_read_family(reader, workload, plan, map, &max_file_size);
    if (!sl_reader_ok(reader))
        return;
    plan->rows = sl_rows_of(rows, sl_family_name(&plan->family), row_bytes);
    if (plan->stored_share < 1 && plan->family.file.format.compression == SL_COMPRESSION_NONE)
        sl_reader_refuse(reader, map, "compresses_to", "compresses_to needs a COMPRESSION in the family");
    if (plan->regions > rows)
        sl_reader_refuse(reader, map, "regions", "regions cannot be more than rows");
    double stored = (double)rows * (double)plan->rows.cell_size * plan->stored_share;
    if (plan->regions == 0)
        plan->regions = (int64_t)fmin(ceil(stored / fmax((double)max_file_size, 1)), (double)rows);
}

/* Traffic. */

static void find_tables(sl_reader *reader, const sl_workload *workload, sl_flow *flow, const json_t *map,
                        const char *verb)
{
    sl_nearest nearest = {.typed = sl_read_text(reader, map, verb)};
    for (size_t i = 0; i < workload->tables.count && !nearest.exact && sl_reader_ok(reader); i++) {
        flow->table = &workload->plans[workload->tables.items[i].plan];
        flow->first_copy = i;
        sl_nearest_offer(&nearest, sl_text(flow->table->name));
        flow->copies = nearest.exact ? flow->table->copies : 1;
        sl_nearest_offer(&nearest, sl_text(workload->tables.items[i].name));
    }
    if (!nearest.exact && sl_reader_ok(reader))
        sl_reader_refuse_name(reader, map, verb, sl_say("%s: there is no table", verb).text, &nearest);
}

/* A bloom chunk has no bits, and says yes to every key. So it may be asked only for keys that are there. */
static void check_reads(sl_reader *reader, const sl_flow *flow, const json_t *map)
{
    const sl_scan *scan = flow->scan;
    const sl_family *family = &flow->table->family;
    for (size_t i = 0; i < scan->families.count; i++) {
        const sl_scan_family *named = &scan->families.items[i];
        if (!sl_bytes_equal(named->name, sl_family_name(family)))
            sl_reader_refuse(reader, map, "columns",
                             "columns: there is no family \"%s\". Did you mean \"%s\"?",
                             sl_show(named->name).text, family->name);
        if (named->qualifiers.count > 0 && family->file.bloom == SL_BLOOM_ROWCOL)
            sl_reader_refuse(reader, map, "columns", "columns cannot be simulated with BLOOMFILTER ROWCOL");
    }
    if (sl_read_is_get(&scan->read))
        sl_reader_refuse(reader, map, "start", "start and stop are one row, which is a get and not a scan");
}

/* They are read as a step's are. */
static void read_fields(sl_reader *reader, sl_flow *flow, json_t *map, const char *names)
{
    sl_reader_had_memory(reader, (flow->fields = json_object()));
    for (sl_bytes rest = sl_text(names); rest.size > 0 && sl_reader_ok(reader);) {
        sl_shown key = sl_show(sl_take_item(&rest, ' '));
        json_t *value = json_object_get(map, key.text);
        double amount;
        bool is_size = strcmp(key.text, "max_result_size") == 0;
        bool is_count = strcmp(key.text, "caching") == 0 || strcmp(key.text, "limit") == 0;
        if (json_is_string(value) && (is_size || is_count) &&
            sl_read_amount(json_string_value(value), is_size ? SL_A_SIZE : SL_A_COUNT, &amount))
            value = json_integer((json_int_t)round(fmin(amount, 0x1p62)));
        else if (json_is_string(value) && strcmp(key.text, "cache_blocks") == 0)
            value = json_boolean(sl_read_flag(reader, map, key.text));
        else
            json_incref(value);
        if (strcmp(key.text, "read_type") == 0)
            sl_read_choice(reader, map, key.text, &sl_read_type_names);
        if (value && !json_is_null(value))
            sl_reader_had_memory(reader, json_object_set_new(flow->fields, key.text, value) == 0);
    }
    const sl_allocator *memory = &sl_system_allocator;
    sl_step_run run = {
        .memory = memory, .fields = flow->fields, .arena.memory = memory, .scratch.memory = memory};
    sl_filter_registry *filters = sl_filter_registry_new(memory);
    sl_filter_plan *plan = NULL;
    flow->scan = sl_read_scan_fields(&run);
    if (!filters)
        sl_step_out_of_memory(&run);
    if (!sl_step_ok(&run) || sl_scan_plan_filter(flow->scan, filters, &plan, &run.error) != SL_OK) {
        if (sl_step_ok(&run) || (run.error.status != SL_BAD_STEP && sl_field(map, "filter")))
            sl_error_prefix(&run.error, "filter");
        sl_reader_blame(reader, map, &run.error);
    }
    sl_filter_plan_release(plan);
    sl_filter_registry_free(filters);
    sl_arena_free(&run.arena);
    sl_buffer_free(&run.scratch);
    if (sl_reader_ok(reader))
        check_reads(reader, flow, map);
}

static void read_times(sl_reader *reader, const sl_workload *workload, sl_flow *flow, const json_t *map)
{
    flow->from = (int64_t)sl_read_number(reader, map, "from", SL_A_TIME, "0", "30d", NULL);
    flow->until = (int64_t)sl_read_number(reader, map, "until", SL_A_TIME, "0", "30d", "30d");
    if (flow->from >= workload->duration)
        sl_reader_refuse(reader, map, "from", "from must be before the duration of %s is over",
                         sl_say_duration((double)workload->duration).text);
    if (flow->until <= flow->from)
        sl_reader_refuse(reader, map, "until", "until must be after from");
    flow->until = flow->until < workload->duration ? flow->until : workload->duration;
}

static void read_flow(sl_reader *reader, sl_workload *workload, json_t *map)
{
    static const struct {
        const char *verb, *what, *keys, *required, *fields;
    } kinds[] = {
        [SL_FLOW_OF_GETS] = {"get", "a get", FLOW_KEYS "get keys " GET_FIELDS, "name rate", GET_FIELDS},
        [SL_FLOW_OF_SCANS] = {"scan", "a scan", FLOW_KEYS "scan throttle snapshot " SL_SCAN_FIELDS, "name",
                              SL_SCAN_FIELDS},
        [SL_FLOW_OF_PUTS] = {"put", "a put", FLOW_KEYS "put keys", "name rate", ""},
    };
    sl_flow *flow = &workload->flows[workload->flow_count++];
    int verbs = 0;
    for (size_t i = 0; i < SL_COUNT_OF(kinds); i++)
        if (sl_field(map, kinds[i].verb) && ++verbs)
            flow->kind = (sl_flow_kind)i;
    if (verbs != 1) {
        sl_read_keys(reader, map, "traffic", FLOW_KEYS "get scan put keys throttle snapshot " SL_SCAN_FIELDS,
                     "");
        sl_reader_refuse(reader, map, NULL,
                         "traffic needs just one of get, scan and put, with a table's name");
    }
    sl_read_keys(reader, map, kinds[flow->kind].what, kinds[flow->kind].keys, kinds[flow->kind].required);
    flow->name = sl_read_text(reader, map, "name");
    if (!sl_reader_ok(reader))
        return;
    if (!*flow->name || strlen(flow->name) > 220)
        sl_reader_refuse(reader, map, "name", "name must have from 1 to 220 bytes");
    for (const sl_flow *other = workload->flows; other < flow; other++)
        if (strcmp(other->name, flow->name) == 0)
            sl_reader_refuse(reader, map, "name", "name: \"%s\" is taken by earlier traffic",
                             sl_show(sl_text(flow->name)).text);
    find_tables(reader, workload, flow, map, kinds[flow->kind].verb);
    read_times(reader, workload, flow, map);
    flow->rate = sl_read_number(reader, map, "rate", SL_A_RATE, "1/d", "1B/s", NULL);
    flow->keys = (sl_key_order)sl_read_choice(reader, map, "keys", &sl_key_order_names);
    flow->throttle = (int64_t)sl_read_number(reader, map, "throttle", SL_A_BANDWIDTH, "1KB/s", "1TB/s", NULL);
    flow->snapshot = sl_read_flag(reader, map, "snapshot");
    if (flow->snapshot && flow->throttle > 0)
        sl_reader_refuse(reader, map, "throttle",
                         "throttle cannot hold back a snapshot, which no server reads");
    if (sl_reader_ok(reader))
        read_fields(reader, flow, map, kinds[flow->kind].fields);
    if (sl_reader_ok(reader) && flow->snapshot)
        sl_scan_set_cache_blocks(flow->scan, false);
}

/* The whole. */

static int64_t round_interval(int64_t duration)
{
    static const int64_t milliseconds[] = {1,     10,    100,   200,   500,    1000,   2000,   5000,
                                           10000, 15000, 30000, 60000, 120000, 300000, 900000, 3600000};
    for (size_t i = 0; i < SL_COUNT_OF(milliseconds); i++)
        if (milliseconds[i] * SL_MILLISECOND * USUAL_INTERVALS >= duration)
            return milliseconds[i] * SL_MILLISECOND;
    return 6 * SL_HOUR;
}

static void read_workload(sl_reader *reader, sl_workload *workload, json_t *map)
{
    sl_read_keys(reader, map, "a workload", "duration seed server tables traffic interval scans_at_once",
                 "duration tables traffic");
    workload->duration = (int64_t)sl_read_number(reader, map, "duration", SL_A_TIME, "1ms", "30d", NULL);
    workload->interval = (int64_t)sl_read_number(reader, map, "interval", SL_A_TIME, "1ms", "30d", NULL);
    if (workload->interval == 0)
        workload->interval = round_interval(workload->duration);
    if ((workload->duration - 1) / workload->interval >= MOST_INTERVALS)
        sl_reader_refuse(reader, map, "interval", "interval must cut the duration into at most %d parts",
                         MOST_INTERVALS);
    const json_t *seed = json_object_get(map, "seed");
    workload->seed = json_is_integer(seed)
                         ? (uint64_t)json_integer_value(seed)
                         : (uint64_t)sl_read_number(reader, map, "seed", SL_A_COUNT, "0", "1e15", NULL);
    workload->scans_at_once =
        (int64_t)sl_read_number(reader, map, "scans_at_once", SL_A_COUNT, "1", "1M", "1M");
    sl_read_server(reader, workload, sl_read_map(reader, map, "server"));

    const json_t *tables = sl_read_list(reader, map, "tables", MOST_TABLES);
    workload->plans = new_array(reader, json_array_size(tables), sizeof *workload->plans);
    for (size_t i = 0; i < json_array_size(tables) && sl_reader_ok(reader); i++)
        read_table(reader, workload, json_array_get(tables, i));
    const json_t *flows = sl_read_list(reader, map, "traffic", MOST_FLOWS);
    workload->flows = new_array(reader, json_array_size(flows), sizeof *workload->flows);
    for (size_t i = 0; i < json_array_size(flows) && sl_reader_ok(reader); i++)
        read_flow(reader, workload, json_array_get(flows, i));
    if (sl_reader_ok(reader))
        sl_check_work(reader, workload);
}

sl_status sl_workload_read(sl_workload *workload, json_t *source, const sl_document *document, sl_error *err)
{
    *workload = (sl_workload){.source = json_incref(source), .arena.memory = &sl_system_allocator};
    sl_reader reader = {.document = document, .arena = &workload->arena};
    if (json_is_object(source))
        read_workload(&reader, workload, source);
    else
        sl_reader_refuse(
            &reader, source, NULL,
            "a workload has the keys duration, tables and traffic, each with a colon and a space");
    if (err && !sl_reader_ok(&reader))
        *err = reader.error;
    return reader.error.status;
}

sl_status sl_workload_parse(sl_workload *workload, sl_bytes yaml, sl_error *err)
{
    *workload = (sl_workload){0};
    sl_document document;
    sl_status status = sl_document_read(&document, yaml, err);
    if (status == SL_OK)
        status = sl_workload_read(workload, document.root, &document, err);
    sl_document_free(&document);
    return status;
}

void sl_workload_free(sl_workload *workload)
{
    const sl_allocator *memory = &sl_system_allocator;
    for (size_t i = 0; i < workload->flow_count; i++) {
        json_decref(workload->flows[i].fields);
        sl_scan_free(workload->flows[i].scan);
    }
    for (size_t i = 0; i < workload->plan_count; i++)
        sl_vector_free(memory, &workload->plans[i].attributes);
    sl_vector_free(memory, &workload->tables);
    sl_vector_free(memory, &workload->settings);
    sl_server_config_destroy(&workload->config);
    sl_arena_free(&workload->arena);
    json_decref(workload->source);
}

int64_t sl_flow_rows(const sl_flow *flow)
{
    const sl_rows *rows = &flow->table->rows;
    const sl_read *read = &flow->scan->read;
    sl_bytes low = read->reversed ? read->stop : read->start,
             high = read->reversed ? read->start : read->stop;
    int64_t count = (high.size > 0 ? sl_rows_before(rows, high) : rows->count) - sl_rows_before(rows, low);
    if (flow->scan->limit > 0 && !flow->scan->filter && count > flow->scan->limit)
        return flow->scan->limit;
    return count > 0 ? count : 0;
}

double sl_workload_bytes(const sl_workload *workload)
{
    double bytes = 0;
    for (const sl_table_plan *plan = workload->plans; plan < workload->plans + workload->plan_count; plan++)
        bytes += (double)plan->copies * (double)plan->rows.count * (double)plan->rows.cell_size;
    return bytes;
}
