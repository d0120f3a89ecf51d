#include "tests/engine/model.h"

#include <stdio.h>

enum {
    SHORT_FAMILY = 2, /* the one with few versions */
    SHORT_VERSIONS = 2,
    TESTED_QUALIFIER = 1, /* by a filter, which keeps a row whose newest value there is at least: */
    LEAST_KEPT = '5',
    ALL_COLUMNS = (1 << MODEL_QUALIFIERS) - 1,
};

/* All ascending. Some are prefixes or direct successors of their neighbours. */
static const char *const families[MODEL_FAMILIES] = {"a", "ab", "c"};
static const char *const qualifiers[MODEL_QUALIFIERS] = {"p", "q", "qq", "r"};
static const struct {
    const char *bytes;
    size_t size;
} rows[MODEL_FEW_ROWS] = {{"\0", 1}, {"a", 1},     {"a\0", 2},  {"aa", 2},           {"ab", 2},
                          {"b", 1},  {"b\xFF", 2}, {"c", 1},    {"long-row-01", 11}, {"long-row-02", 11},
                          {"m", 1},  {"\x80", 1},  {"\xFF", 1}, {"\xFF\xFF", 2}};

static bool is_large(const model *self)
{
    return self->row_count > MODEL_FEW_ROWS;
}

/* A large table has those few rows again and again, behind a rising number. */
sl_bytes model_row(const model *self, int row)
{
    static char names[MODEL_MANY_ROWS][16];
    if (row < 0)
        return (sl_bytes){0};
    size_t prefix = is_large(self) ? (size_t)sprintf(names[row], "r%03d", row / MODEL_FEW_ROWS % 1000) : 0;
    memcpy(names[row] + prefix, rows[row % MODEL_FEW_ROWS].bytes, rows[row % MODEL_FEW_ROWS].size);
    return (sl_bytes){(const uint8_t *)names[row], prefix + rows[row % MODEL_FEW_ROWS].size};
}

int model_pick(model *self, int bound)
{
    return (int)random_below(&self->random, (uint64_t)bound);
}

sl_bytes model_random_row(model *self)
{
    return model_row(self, model_pick(self, self->row_count));
}

#define PICK(self, ...) \
    ((const char *[]){__VA_ARGS__})[model_pick(self, SL_COUNT_OF(((const char *[]){__VA_ARGS__})))]

static void add_family(model *self, sl_schema *schema, int index)
{
    const char *name = families[index];
    sl_schema_add_family(schema, name);
    sl_schema_set(schema, name, "VERSIONS", index == SHORT_FAMILY ? "2" : "1000");
    sl_schema_set(schema, name, "BLOCKSIZE",
                  is_large(self) ? PICK(self, "1000", "4096", "16384", "65536")
                                 : PICK(self, "1", "100", "400", "65536"));
    sl_schema_set(schema, name, "BLOOMFILTER", PICK(self, "NONE", "ROW", "ROWCOL"));
    sl_schema_set(schema, name, "DATA_BLOCK_ENCODING",
                  PICK(self, "NONE", "PREFIX", "DIFF", "FAST_DIFF", "ROW_INDEX_V1"));
    sl_schema_set(schema, name, "COMPRESSION", PICK(self, "NONE", "NONE", "SNAPPY", "LZ4"));
    sl_schema_set(schema, name, "BLOCKCACHE", PICK(self, "true", "true", "false"));
    sl_schema_set(schema, name, "CACHE_DATA_ON_WRITE", PICK(self, "true", "false"));
    sl_schema_set(schema, name, "hfile.index.block.max.size", PICK(self, "128", "131072"));
}

void model_open(model *self, uint64_t seed, bool pre_split)
{
    *self = (model){.random = seed};
    sl_error err;
    const char *settings[] = {
        "hbase.table.sanity.checks=false", "hbase.cells.scanned.per.heartbeat.check=1",
        PICK(self, "hfile.block.cache.memory.size=20000", "hfile.block.cache.memory.size=1000000"), NULL};
    assert_ok(sl_server_open(settings, &self->server, &err));
    assert_ok(sl_clock_freeze(self->server, 1000, &err));
    model_create(self, MODEL_FEW_ROWS, pre_split);
}

void model_create(model *self, int row_count, bool pre_split)
{
    sl_error err;
    self->row_count = row_count;
    self->write_count = 0;
    for (int row = 0; row < row_count; row++)
        self->last_in_row[row] = -1;
    sl_schema *schema = sl_schema_new("t");
    for (int family = 0; family < MODEL_FAMILIES; family++)
        add_family(self, schema, family);
    sl_schema_add_family(schema, "unread");
    for (int row = 1; pre_split && row < row_count; row++)
        if (model_pick(self, row_count) < 3)
            sl_schema_add_split(schema, model_row(self, row));
    assert_ok(sl_create_table(self->server, schema, &err));
    sl_schema_free(schema);
}

void model_close(model *self)
{
    sl_server_close(self->server);
}

static bool covers(const model_write *marker, const model_write *put)
{
    if (marker->type == SL_PUT || marker->family != put->family)
        return false;
    bool whole_family = marker->type == SL_DELETE_FAMILY || marker->type == SL_DELETE_FAMILY_VERSION;
    bool one_version = marker->type == SL_DELETE || marker->type == SL_DELETE_FAMILY_VERSION;
    return (whole_family || marker->qualifier == put->qualifier) &&
           (one_version ? put->timestamp == marker->timestamp : put->timestamp <= marker->timestamp);
}

static bool is_deleted(const model *self, const model_write *put)
{
    for (int i = self->last_in_row[put->row]; i >= 0; i = self->writes[i].previous)
        if (covers(&self->writes[i], put))
            return true;
    return false;
}

static bool depends_on_flushes(const model *self, const model_write *write)
{
    if (write->type == SL_PUT)
        return is_deleted(self, write);
    return write->family == SHORT_FAMILY &&
           (write->type == SL_DELETE || write->type == SL_DELETE_FAMILY_VERSION);
}

static sl_cell_type random_marker(model *self)
{
    static const sl_cell_type markers[] = {SL_DELETE, SL_DELETE_FAMILY_VERSION, SL_DELETE_COLUMN,
                                           SL_DELETE_FAMILY};
    return markers[model_pick(self, SL_COUNT_OF(markers))];
}

static model_write random_write(model *self)
{
    model_write write = {0};
    do {
        write.row = model_pick(self, self->row_count);
        write.family = model_pick(self, MODEL_FAMILIES);
        write.qualifier = model_pick(self, MODEL_QUALIFIERS);
        write.timestamp = model_pick(self, MODEL_TIMES);
        write.type = model_pick(self, 5) > 0 ? SL_PUT : random_marker(self);
        /* Chance alone would seldom hit a version that exists. */
        if (self->write_count > 0 && model_pick(self, write.type == SL_PUT ? 8 : 2) == 0) {
            sl_cell_type type = write.type;
            write = self->writes[model_pick(self, self->write_count)];
            write.type = type;
        }
    } while (depends_on_flushes(self, &write));
    return write;
}

static sl_shown value_of(int index)
{
    sl_shown value;
    snprintf(value.text, sizeof value.text, "%0*d", 1 + index % 7 * 6, index);
    return value;
}

static sl_status apply(model *self, model_write write, sl_error *err)
{
    assert_true(self->write_count < MODEL_WRITES);
    sl_mutation *mutation = sl_mutation_new(model_row(self, write.row));
    sl_bytes qualifier = sl_text(qualifiers[write.qualifier]);
    if (write.type == SL_PUT)
        sl_mutation_put(mutation, families[write.family], qualifier, write.timestamp,
                        sl_text(value_of(self->write_count).text));
    else
        sl_mutation_delete(mutation, write.type, families[write.family], qualifier, write.timestamp);
    sl_status status = sl_mutate(self->server, "t", mutation, NULL, err);
    sl_mutation_free(mutation);
    if (status != SL_OK)
        return status;
    write.previous = self->last_in_row[write.row];
    self->last_in_row[write.row] = self->write_count;
    self->writes[self->write_count++] = write;
    return SL_OK;
}

sl_status model_write_one(model *self, sl_error *err)
{
    return apply(self, random_write(self), err);
}

static void apply_if_possible(model *self, model_write write)
{
    sl_error err;
    if (self->write_count < MODEL_WRITES && !depends_on_flushes(self, &write))
        assert_ok(apply(self, write, &err));
}

void model_write_rows(model *self, int family, int first, int end, int marked)
{
    model_write put = {.family = family, .timestamp = model_pick(self, MODEL_TIMES), .type = SL_PUT};
    for (put.row = first; put.row < end; put.row++) {
        for (put.qualifier = 0; put.qualifier < MODEL_QUALIFIERS; put.qualifier++)
            if (model_pick(self, 3) > 0)
                apply_if_possible(self, put);
        if (model_pick(self, marked) > 0)
            continue;
        model_write marker = put;
        marker.qualifier = model_pick(self, MODEL_QUALIFIERS);
        marker.type = random_marker(self);
        apply_if_possible(self, marker);
    }
}

void model_maintain(model *self)
{
    run_step(self->server, "{'op':'%s','table':'t'}",
             PICK(self, "flush", "flush", "flush", "compact", "major_compact"));
}

void model_write_some(model *self, int count, bool maintain)
{
    sl_error err;
    for (int i = 0; i < count; i++) {
        assert_ok(model_write_one(self, &err));
        if (maintain && model_pick(self, 40) == 0)
            model_maintain(self);
    }
}

void model_raise_read_points(const model *self)
{
    sl_error err;
    for (int row = 0; row < self->row_count; row++) {
        sl_mutation *put = sl_mutation_new(model_row(self, row));
        sl_mutation_put(put, "unread", (sl_bytes){0}, 1, (sl_bytes){0});
        /* Flushes and compactions take sequence ids too. */
        for (int i = 0; i < 2 * self->write_count; i++)
            assert_ok(sl_mutate(self->server, "t", put, NULL, &err));
        sl_mutation_free(put);
    }
}

model_read model_whole_table(void)
{
    return (model_read){.low = -1,
                        .high = -1,
                        .versions = INT32_MAX,
                        .columns = {ALL_COLUMNS, ALL_COLUMNS, ALL_COLUMNS},
                        .max_time = MODEL_TIMES};
}

static model_read random_selection(model *self)
{
    model_read read = model_whole_table();
    if (model_pick(self, 2))
        read.versions = 1 + model_pick(self, 3);
    if (model_pick(self, 2)) {
        for (int family = 0; family < MODEL_FAMILIES; family++)
            read.columns[family] = (unsigned)model_pick(self, ALL_COLUMNS + 1);
        read.columns[model_pick(self, MODEL_FAMILIES)] |= 2;
    }
    if (model_pick(self, 3) == 0) {
        read.min_time = model_pick(self, MODEL_TIMES);
        read.max_time = read.min_time + 1 + model_pick(self, MODEL_TIMES);
    }
    return read;
}

/* One whole family, for which the read path has shortcuts. */
static model_read plain_selection(model *self)
{
    model_read read = model_whole_table();
    memset(read.columns, 0, sizeof read.columns);
    read.columns[model_pick(self, MODEL_FAMILIES)] = ALL_COLUMNS;
    read.versions = 1 + model_pick(self, 3);
    read.filtered = model_pick(self, 4) == 0;
    return read;
}

static model_read any_selection(model *self)
{
    return model_pick(self, 4) < (is_large(self) ? 3 : 1) ? plain_selection(self) : random_selection(self);
}

model_read model_random_get(model *self)
{
    model_read read = any_selection(self);
    read.low = read.high = model_pick(self, self->row_count);
    read.include_low = read.include_high = true;
    return read;
}

model_read model_random_scan(model *self)
{
    model_read read = any_selection(self);
    read.reversed = model_pick(self, 2);
    read.include_low = model_pick(self, 2);
    read.include_high = model_pick(self, 2);
    if (model_pick(self, 2))
        read.low = model_pick(self, self->row_count - 1);
    if (model_pick(self, 2))
        read.high = read.low + 1 + model_pick(self, self->row_count - 1 - read.low);
    for (int family = 0; family < MODEL_FAMILIES; family++) {
        unsigned columns = read.columns[family];
        if (!read.reversed && columns != 0 && columns != ALL_COLUMNS) {
            memset(read.columns, 0, sizeof read.columns);
            read.columns[family] = columns;
        }
    }
    return read;
}

static void set_filter(sl_scan *scan, int family)
{
    char filter[100];
    snprintf(filter, sizeof filter, "SingleColumnValueFilter('%s', '%s', >=, 'binary:%c', true, true)",
             families[family], qualifiers[TESTED_QUALIFIER], LEAST_KEPT);
    sl_scan_set_filter(scan, sl_text(filter));
}

static void select_cells(sl_scan *scan, const model_read *read)
{
    sl_scan_set_versions(scan, read->versions);
    for (int family = 0; family < MODEL_FAMILIES; family++) {
        if (read->filtered && read->columns[family])
            set_filter(scan, family);
        if (family != SHORT_FAMILY && (read->min_time > 0 || read->max_time < MODEL_TIMES))
            sl_scan_set_family_time_range(scan, families[family], read->min_time, read->max_time);
        if (read->columns[family] == ALL_COLUMNS)
            sl_scan_add_family(scan, families[family]);
        for (int qualifier = 0; read->columns[family] != ALL_COLUMNS && qualifier < MODEL_QUALIFIERS;
             qualifier++)
            if (read->columns[family] >> qualifier & 1)
                sl_scan_add_column(scan, families[family], sl_text(qualifiers[qualifier]));
    }
}

sl_scan *model_scan(model *self, const model_read *read)
{
    sl_scan *scan = sl_scan_new();
    select_cells(scan, read);
    sl_scan_set_reversed(scan, read->reversed);
    if (read->low >= 0)
        (read->reversed ? sl_scan_set_stop : sl_scan_set_start)(scan, model_row(self, read->low),
                                                                read->include_low);
    if (read->high >= 0)
        (read->reversed ? sl_scan_set_start : sl_scan_set_stop)(scan, model_row(self, read->high),
                                                                read->include_high);
    int scale = is_large(self) ? 100 : 1;
    sl_scan_set_caching(scan, model_pick(self, 4 * scale));
    if (!read->filtered && model_pick(self, is_large(self) ? 8 : 2) == 0)
        sl_scan_set_batch(scan, 1 + model_pick(self, 5));
    if (model_pick(self, 2))
        sl_scan_set_max_result_size(scan, 1 + model_pick(self, 1000 * scale));
    sl_scan_set_allow_partial(scan, model_pick(self, 2));
    sl_scan_set_cache_blocks(scan, model_pick(self, 2));
    sl_scan_set_read_type(scan, (sl_read_type)model_pick(self, 3));
    return scan;
}

/* For each timestamp, one more than the index of the column's last put there, or 0 if none is visible. */
static void find_versions(const model *self, model_write column, int latest[MODEL_TIMES])
{
    memset(latest, 0, MODEL_TIMES * sizeof *latest);
    for (int i = self->last_in_row[column.row]; i >= 0; i = self->writes[i].previous) {
        const model_write *write = &self->writes[i];
        if (write->type == SL_PUT && write->family == column.family && write->qualifier == column.qualifier &&
            latest[write->timestamp] == 0 && !is_deleted(self, write))
            latest[write->timestamp] = i + 1;
    }
}

static bool passes_filter(const model *self, int row, int family)
{
    int latest[MODEL_TIMES];
    find_versions(self, (model_write){.row = row, .family = family, .qualifier = TESTED_QUALIFIER}, latest);
    for (int time = MODEL_TIMES - 1; time >= 0; time--)
        if (latest[time] > 0)
            return value_of(latest[time] - 1).text[0] >= LEAST_KEPT;
    return false;
}

static void describe_column(const model *self, const model_read *read, model_write column, sl_buffer *text)
{
    if (read->filtered && !passes_filter(self, column.row, column.family))
        return;
    int latest[MODEL_TIMES];
    find_versions(self, column, latest);
    bool is_short = column.family == SHORT_FAMILY;
    int left = is_short && read->versions > SHORT_VERSIONS ? SHORT_VERSIONS : read->versions;
    for (int time = MODEL_TIMES - 1; time >= 0 && left > 0; time--) {
        if (latest[time] == 0 || (!is_short && (time < read->min_time || time >= read->max_time)))
            continue;
        sl_buffer_printf(text, "%s/%s:%s/%d=%s ", sl_show(model_row(self, column.row)).text,
                         families[column.family], qualifiers[column.qualifier], time,
                         value_of(latest[time] - 1).text);
        left--;
    }
}

static bool is_in_range(const model_read *read, int row)
{
    return (row > read->low || (row == read->low && read->include_low)) &&
           (read->high < 0 || row < read->high || (row == read->high && read->include_high));
}

void model_describe(const model *self, const model_read *read, sl_buffer *text)
{
    for (int i = 0; i < self->row_count; i++) {
        model_write column = {.row = read->reversed ? self->row_count - 1 - i : i};
        if (!is_in_range(read, column.row))
            continue;
        for (column.family = 0; column.family < MODEL_FAMILIES; column.family++)
            for (column.qualifier = 0; column.qualifier < MODEL_QUALIFIERS; column.qualifier++)
                if (read->columns[column.family] >> column.qualifier & 1)
                    describe_column(self, read, column, text);
    }
}

bool model_agrees(const model *self, const model_read *read, sl_buffer *got, bool whole, sl_error *why)
{
    sl_buffer expected = new_text();
    model_describe(self, read, &expected);
    const char *left = text_of(&expected), *right = text_of(got);
    size_t same = 0;
    for (size_t i = 0; left[i] && left[i] == right[i]; i++)
        same = left[i] == ' ' ? i + 1 : same;
    bool agrees = right[same] == '\0' && (!whole || left[same] == '\0');
    if (!agrees)
        sl_error_set(why, SL_ILLEGAL_STATE, "after %zu bytes, expected \"%.200s\", got \"%.200s\"", same,
                     left + same, right + same);
    sl_buffer_free(&expected);
    sl_buffer_free(got);
    return agrees;
}
