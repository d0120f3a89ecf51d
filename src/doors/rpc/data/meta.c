#include "src/doors/rpc/data/meta.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_CELLS = 6,
};

/* "table,key,id", where only the key can hold commas. */
typedef struct row_parts {
    sl_bytes table, key, id;
    bool has_key;
} row_parts;

static row_parts cut(sl_bytes row)
{
    const uint8_t *comma = row.size > 0 ? memchr(row.data, ',', row.size) : NULL;
    if (!comma)
        return (row_parts){.table = row};
    const uint8_t *end = row.data + row.size, *last = end - 1;
    while (*last != ',')
        last--;
    row_parts parts = {.table = {row.data, (size_t)(comma - row.data)}, .has_key = true};
    parts.key = (sl_bytes){comma + 1, (size_t)((last == comma ? end : last) - comma - 1)};
    /* HBase's quirk: without a second comma, the whole row stands for the id. */
    parts.id = last == comma ? row : (sl_bytes){last + 1, (size_t)(end - last - 1)};
    return parts;
}

/* By table, then key, then id: not byte by byte. */
static int compare_rows(sl_bytes a, sl_bytes b)
{
    row_parts left = cut(a), right = cut(b);
    int order = sl_bytes_compare(left.table, right.table);
    if (order == 0)
        order = left.has_key - right.has_key;
    if (order == 0)
        order = sl_bytes_compare(left.key, right.key);
    return order != 0 ? order : sl_bytes_compare(left.id, right.id);
}

/* A region's row, or the row that holds the state of the region's table. */
typedef struct meta_row {
    const sl_rpc_region *region;
    bool of_table;
} meta_row;

static sl_bytes key_of(meta_row row)
{
    return row.of_table ? sl_text(row.region->table) : row.region->name;
}

static bool is_in_range(const sl_read *read, sl_bytes row)
{
    int direction = read->reversed ? -1 : 1;
    int from_start = read->start.size > 0 ? direction * compare_rows(row, read->start) : 1;
    int to_stop = read->stop.size > 0 ? direction * compare_rows(read->stop, row) : 1;
    return from_start + read->include_start > 0 && to_stop + read->include_stop > 0;
}

/* Most reads are of one table's rows, and need not look at the others. */
static sl_status list_regions(sl_rpc_call *call, const sl_read *read, sl_rpc_region **regions, size_t *count)
{
    sl_bytes table = cut(read->start).table;
    bool one_table = table.size > 0 && sl_bytes_equal(table, cut(read->stop).table);
    if (one_table && !sl_arena_keep(call->arena, &table))
        return sl_out_of_memory(&call->error);
    return sl_rpc_list_regions(call, one_table ? (const char *)table.data : NULL, regions, count);
}

/* Those in the read's range, ascending. */
static sl_status list_rows(sl_rpc_call *call, const sl_read *read, meta_row **rows, size_t *count)
{
    sl_rpc_region *regions;
    size_t region_count;
    sl_status status = list_regions(call, read, &regions, &region_count);
    if (status != SL_OK)
        return status;
    *rows = sl_rpc_alloc(call, 2 * region_count, sizeof **rows);
    if (!*rows)
        return SL_NO_MEMORY;
    for (size_t i = 0; i < region_count; i++) {
        meta_row of_table = {&regions[i], true}, of_region = {&regions[i], false};
        if (regions[i].start.size == 0 && is_in_range(read, key_of(of_table)))
            (*rows)[(*count)++] = of_table;
        if (is_in_range(read, key_of(of_region)))
            (*rows)[(*count)++] = of_region;
    }
    return SL_OK;
}

typedef struct reading {
    sl_rpc_call *call;
    const sl_scan *scan;
    sl_filter *filter;
    sl_meta_rows *out;
    char address[SL_ADDRESS_SIZE + 8], server_name[SL_ADDRESS_SIZE + 32];
    uint8_t start_code[8];
    sl_cell cells[MOST_CELLS]; /* of the row in hand */
    size_t count;
    sl_bytes next_row; /* no row before this is read: the filter's hint, in the call's arena */
} reading;

static bool selects(const sl_scan *scan, const sl_cell *cell)
{
    const sl_scan_family *family = sl_scan_find_family(scan, sl_cell_family(cell));
    if (!sl_scan_reads_family(scan, family))
        return false;
    sl_time_range range = family && family->has_time_range ? family->time_range : scan->time_range;
    sl_bytes qualifier = sl_cell_qualifier(cell);
    return cell->timestamp >= range.min && cell->timestamp < range.max &&
           (!family || family->qualifiers.count == 0 ||
            bsearch(&qualifier, family->qualifiers.items, family->qualifiers.count, sizeof qualifier,
                    sl_bytes_order));
}

static void offer_cell(reading *self, meta_row row, const char *qualifier, sl_bytes value)
{
    sl_cell cell =
        sl_first_on_column(key_of(row), sl_text(row.of_table ? "table" : "info"), sl_text(qualifier));
    cell.type = SL_PUT;
    cell.timestamp = self->call->endpoint->start_code;
    cell.value = value.data;
    cell.value_size = (uint32_t)value.size;
    if (selects(self->scan, &cell))
        self->cells[self->count++] = cell;
}

static sl_status make_cells(reading *self, meta_row row)
{
    static const uint8_t enabled[] = {8, 0}, disabled[] = {8, 1}, sequence_at_opening[8] = {[7] = 2};
    self->count = 0;
    if (row.of_table) {
        offer_cell(self, row, "state", (sl_bytes){row.region->online ? enabled : disabled, sizeof enabled});
        return SL_OK;
    }
    SlPb__RegionInfo *info = sl_rpc_region_info(self->call, row.region);
    size_t size = info ? 4 + sl_pb__region_info__get_packed_size(info) : 0;
    uint8_t *packed = info ? sl_rpc_alloc(self->call, 1, size) : NULL;
    if (!packed)
        return SL_NO_MEMORY;
    sl_pb__region_info__pack(info, sl_copy(packed, "PBUF", 4));
    offer_cell(self, row, "regioninfo", (sl_bytes){packed, size});
    offer_cell(self, row, "seqnumDuringOpen", (sl_bytes){sequence_at_opening, sizeof sequence_at_opening});
    offer_cell(self, row, "server", sl_text(self->address));
    offer_cell(self, row, "serverstartcode", (sl_bytes){self->start_code, sizeof self->start_code});
    offer_cell(self, row, "sn", sl_text(self->server_name));
    offer_cell(self, row, "state", sl_text(row.region->online ? "OPEN" : "CLOSED"));
    return SL_OK;
}

static int order_in(const reading *self, sl_bytes a, sl_bytes b)
{
    return self->scan->read.reversed ? compare_rows(b, a) : compare_rows(a, b);
}

/* Whether the hint leaves the cell's row. Within one, a seek comes down to steps. */
static bool follow_hint(reading *self, const sl_cell *cell)
{
    const sl_cell *hint = sl_filter_hint(self->filter, cell);
    if (!hint || order_in(self, sl_cell_row(hint), sl_cell_row(cell)) <= 0)
        return false;
    sl_bytes row = sl_cell_row(hint);
    if (sl_arena_keep(self->call->arena, &row))
        self->next_row = row;
    else
        (void)sl_out_of_memory(&self->filter->context->failure);
    return true;
}

/* A column has one version, and a row one family. */
static void filter_cells(reading *self)
{
    sl_filter *filter = self->filter;
    const sl_read *read = &self->scan->read;
    size_t kept = 0;
    int32_t passed = 0;
    for (size_t i = 0; i < self->count && !(filter && sl_filter_is_done(filter)); i++) {
        sl_cell cell = self->cells[i];
        sl_filter_code code = filter ? sl_filter_judge(filter, &cell) : SL_FILTER_INCLUDE;
        if (code <= SL_FILTER_INCLUDE_AND_SEEK_NEXT_ROW && passed++ >= read->family_offset &&
            (read->family_limit < 0 || kept == 0 || kept < (size_t)read->family_limit)) {
            if (filter)
                sl_filter_transform(filter, &cell);
            self->cells[kept++] = cell;
        }
        if (code == SL_FILTER_INCLUDE_AND_SEEK_NEXT_ROW || code == SL_FILTER_NEXT_ROW ||
            (code == SL_FILTER_SEEK_NEXT_USING_HINT && follow_hint(self, &cell)))
            break;
    }
    self->count = kept;
}

static void filter_row(reading *self)
{
    sl_filter *filter = self->filter;
    if (filter && sl_filter_skips_row(filter, self->cells))
        self->count = 0;
    filter_cells(self);
    if (!filter)
        return;
    if (self->count > 0 && filter->needs_whole_rows)
        sl_filter_edit_row(filter, self->cells, &self->count);
    if (self->count > 0 && sl_filter_drops_row(filter))
        self->count = 0;
    sl_filter_reset(filter);
    self->out->scan_is_over = sl_filter_is_done(filter);
}

static sl_status add_results(reading *self)
{
    sl_buffer *block = &self->out->cell_block;
    size_t batch = self->scan->batch > 0 ? (size_t)self->scan->batch : MOST_CELLS;
    for (size_t i = 0; i < self->count; i++) {
        size_t left = self->count - i;
        sl_result result = {.count = left < batch ? left : batch, .partial = left > batch};
        uint8_t *room = sl_buffer_extend(block, sl_cell_reply_size(&self->cells[i]));
        if (!room || (i % batch == 0 && !sl_vector_push(block->memory, &self->out->results, result)))
            return sl_out_of_memory(&self->call->error);
        sl_store_u32(room, (uint32_t)sl_cell_size(&self->cells[i]));
        sl_cell_write_key_value(&self->cells[i], room + 4);
    }
    return SL_OK;
}

static sl_status read_rows(reading *self, const meta_row *rows, size_t count, int32_t limit)
{
    sl_status status = SL_OK;
    int32_t taken = 0;
    for (size_t i = 0; i < count && status == SL_OK && !self->out->scan_is_over; i++) {
        meta_row row = rows[self->scan->read.reversed ? count - 1 - i : i];
        if (self->next_row.size > 0 && order_in(self, key_of(row), self->next_row) < 0)
            continue;
        status = make_cells(self, row);
        if (status != SL_OK || self->count == 0)
            continue;
        filter_row(self);
        status = add_results(self);
        self->out->scan_is_over |= self->count > 0 && ++taken == limit;
    }
    return status;
}

/* Filters run under the server's lock. */
static sl_status read_filtered_rows(reading *self, const meta_row *rows, size_t count, int32_t limit)
{
    sl_server *server = self->call->endpoint->server;
    sl_error *err = &self->call->error;
    sl_view view;
    sl_status status = sl_view_begin(&view, server, NULL, err);
    if (status != SL_OK)
        return status;
    sl_filter_context context = {.memory = sl_server_memory(server),
                                 .reversed = self->scan->read.reversed,
                                 .scratch = {.memory = sl_server_memory(server)}};
    sl_filter_plan *plan;
    status = sl_scan_plan_filter(self->scan, view.filters, &plan, err);
    if (status == SL_OK && plan)
        status = sl_filter_start(plan, &context, &self->filter, err);
    if (status == SL_OK)
        status = read_rows(self, rows, count, limit);
    if (status == SL_OK)
        status = sl_filter_status(self->filter, err);
    sl_filter_free(self->filter);
    sl_filter_plan_release(plan);
    sl_arena_free(&context.scratch);
    return sl_view_end(&view, status);
}

static sl_status check_families(const sl_scan *scan, sl_error *err)
{
    for (size_t i = 0; i < scan->families.count; i++) {
        sl_bytes name = scan->families.items[i].name;
        if (scan->families.items[i].selected && !sl_bytes_equal(name, sl_text("info")) &&
            !sl_bytes_equal(name, sl_text("table")) && !sl_bytes_equal(name, sl_text("rep_barrier")))
            return sl_fail(err, SL_NO_SUCH_FAMILY, "Column family %s does not exist in " SL_META_TABLE,
                           sl_show(name).text);
    }
    return SL_OK;
}

sl_status sl_meta_read(sl_rpc_call *call, const sl_scan *scan, int32_t limit, sl_meta_rows *out)
{
    *out = (sl_meta_rows){.cell_block = {.memory = call->endpoint->memory}};
    reading self = {.call = call, .scan = scan, .out = out};
    SlPb__ServerName server = sl_rpc_server_name(call->connection);
    snprintf(self.address, sizeof self.address, "%s:%" PRIu32, server.host_name, server.port);
    snprintf(self.server_name, sizeof self.server_name, "%s,%" PRIu32 ",%" PRIu64, server.host_name,
             server.port, server.start_code);
    sl_store_u64(self.start_code, server.start_code);

    meta_row *rows = NULL;
    size_t count = 0;
    sl_status status = check_families(scan, &call->error);
    if (status == SL_OK)
        status = list_rows(call, &scan->read, &rows, &count);
    return status == SL_OK ? read_filtered_rows(&self, rows, count, limit) : status;
}

void sl_meta_rows_free(sl_meta_rows *rows)
{
    sl_vector_free(rows->cell_block.memory, &rows->results);
    sl_buffer_free(&rows->cell_block);
}
