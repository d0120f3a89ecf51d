#include "tests/doors/rpc/data/client.h"
#include "tests/support/inside.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/doors/rpc/regions.h"

const char *kept_text(fixture *f, sl_buffer *text)
{
    sl_bytes bytes = sl_buffer_bytes(text);
    assert_true(sl_arena_keep(&f->client.arena, &bytes));
    sl_buffer_free(text);
    return (const char *)bytes.data;
}

const char *step(fixture *f, const char *text)
{
    sl_error err;
    sl_buffer json = {.memory = &sl_system_allocator};
    for (; *text; text++)
        sl_buffer_add_u8(&json, *text == '\'' ? '"' : (uint8_t)*text);
    char *answer;
    assert_ok(sl_step(f->server, kept_text(f, &json), &answer, &err));
    sl_buffer_add(&json, sl_text(answer));
    free(answer);
    return kept_text(f, &json);
}

void create_table(fixture *f, const char *name)
{
    char text[256];
    snprintf(
        text, sizeof text,
        "{'op':'create','table':'%s','families':[{'NAME':'f','VERSIONS':3},{'NAME':'g'}],'splits':['m']}",
        name);
    step(f, text);
}

static int set_up(void **state, const char *codec)
{
    sl_error err;
    fixture *f = *state = calloc(1, sizeof *f);
    assert_non_null(f);
    faulty_env_init(&f->env);
    assert_ok(sl_server_open_with(&f->env.env, NULL, NULL, &f->server, &err));
    assert_ok(sl_clock_freeze(f->server, SL_START_OF_TIME, &err));
    wire_door_open(&f->door, f->server);
    wire_connect(&f->client, &f->door, "ClientService", codec);
    f->block.memory = codec ? &sl_system_allocator : NULL;
    create_table(f, "t");
    return 0;
}

int with_cell_blocks(void **state)
{
    return set_up(state, WIRE_CODEC);
}

int without_cell_blocks(void **state)
{
    return set_up(state, NULL);
}

int tear_down(void **state)
{
    fixture *f = *state;
    if (f->block.memory)
        sl_buffer_free(&f->block);
    wire_disconnect(&f->client);
    wire_door_close(&f->door);
    sl_server_close(f->server);
    assert_int_equal(f->env.live_allocations, 0);
    free(f);
    return 0;
}

void *new_message(fixture *f, const ProtobufCMessageDescriptor *type)
{
    void *message = sl_arena_alloc(&f->client.arena, type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}

void *grown(fixture *f, const void *items, size_t count, size_t item_size)
{
    uint8_t *more = sl_arena_alloc(&f->client.arena, (count + 1) * item_size);
    sl_copy(more, items, count * item_size);
    return more;
}

ProtobufCBinaryData unescaped(fixture *f, const char *text)
{
    sl_buffer bytes = {.memory = &sl_system_allocator};
    sl_unescape(&bytes, sl_text(text));
    size_t size = bytes.size;
    return (ProtobufCBinaryData){size, (uint8_t *)kept_text(f, &bytes)};
}

SlPb__NameBytesPair *attribute(fixture *f, const char *name, const char *value)
{
    SlPb__NameBytesPair *pair = NEW(name_bytes_pair);
    pair->name = (char *)name;
    SET(pair, value, unescaped(f, value));
    return pair;
}

SlPb__Column *column(fixture *f, const char *family, const char *qualifier)
{
    SlPb__Column *message = NEW(column);
    message->family = unescaped(f, family);
    if (qualifier)
        ADD(message, qualifiers, unescaped(f, qualifier));
    return message;
}

SlPb__TimeRange *time_range(fixture *f, uint64_t from, uint64_t to)
{
    SlPb__TimeRange *range = NEW(time_range);
    SET(range, from, from);
    SET(range, to, to);
    return range;
}

SlPb__Filter *filter(fixture *f, const char *name, const char *serialized)
{
    sl_buffer class = {.memory = &sl_system_allocator};
    sl_buffer_printf(&class, "org.apache.hadoop.hbase.filter.%s", name);
    SlPb__Filter *message = NEW(filter);
    message->name = (char *)kept_text(f, &class);
    SET(message, serialized, unescaped(f, serialized));
    return message;
}

SlPb__RegionSpecifier *region_of(fixture *f, const char *row)
{
    SlPb__RegionSpecifier *specifier = NEW(region_specifier);
    specifier->type = 1;
    specifier->value = unescaped(f, "hbase:meta,,1");
    if (strcmp(row, "hbase:meta") == 0)
        return specifier;
    const char *comma = strchr(row, ',');
    char table[64];
    snprintf(table, sizeof table, "%.*s", comma ? (int)(comma - row) : 1, comma ? row : "t");
    sl_view view;
    assert_status(sl_view_begin(&view, f->door.endpoint.server, table, NULL), SL_OK);
    sl_bytes name =
        view.table->regions.items[sl_table_locate(view.table, sl_text(comma ? comma + 1 : row))]->name;
    sl_view_end(&view, SL_OK);
    assert_true(sl_arena_keep(&f->client.arena, &name));
    specifier->value = sl_bytes_field(name);
    return specifier;
}

SlPb__Get *new_get(fixture *f, const char *row)
{
    SlPb__Get *message = NEW(get);
    message->row = unescaped(f, row);
    return message;
}

static sl_bytes take_until(fixture *f, const char **text, const char *ends)
{
    char part[128];
    size_t size = strcspn(*text, ends);
    snprintf(part, sizeof part, "%.*s", (int)size, *text);
    *text += size;
    return sl_field_bytes(unescaped(f, part));
}

static sl_cell parse_cell(fixture *f, const char **text)
{
    sl_bytes row = take_until(f, text, "/");
    ++*text;
    sl_bytes family = take_until(f, text, ":");
    ++*text;
    sl_cell cell = sl_first_on_column(row, family, take_until(f, text, "@=#"));
    cell.timestamp = **text == '@' ? strtoll(*text + 1, (char **)text, 10) : SL_LATEST;
    cell.type = *(*text)++ == '#' ? (uint8_t)strtol(*text, (char **)text, 10) : SL_PUT;
    sl_bytes value = take_until(f, text, " ");
    cell.value = value.data;
    cell.value_size = (uint32_t)value.size;
    *text += **text == ' ';
    return cell;
}

static void add_inside(fixture *f, SlPb__Mutation *mutation, const sl_cell *cell)
{
    static const uint32_t delete_types[256] = {
        [SL_DELETE_COLUMN] = 1, [SL_DELETE_FAMILY] = 2, [SL_DELETE_FAMILY_VERSION] = 3};
    SlPb__MutationCell *message = NEW(mutation_cell);
    SET(message, qualifier, sl_bytes_field(sl_cell_qualifier(cell)));
    SET(message, value, sl_bytes_field(sl_cell_value(cell)));
    SET(message, timestamp, cell->timestamp);
    if (cell->type != SL_PUT)
        SET(message, delete_type, delete_types[cell->type]);
    SlPb__MutationFamily *family = NEW(mutation_family);
    family->family = sl_bytes_field(sl_cell_family(cell));
    ADD(family, cells, message);
    ADD(mutation, families, family);
}

SlPb__Mutation *new_mutation(fixture *f, uint32_t type, const char *cells)
{
    SlPb__Mutation *mutation = NEW(mutation);
    const char *rest = cells;
    SET(mutation, type, type);
    SET(mutation, row, sl_bytes_field(take_until(f, &rest, "/")));
    while (*rest && *cells) {
        sl_cell cell = parse_cell(f, &cells);
        if (!f->block.memory) {
            add_inside(f, mutation, &cell);
            continue;
        }
        sl_buffer_add_u32(&f->block, (uint32_t)sl_cell_size(&cell));
        sl_cell_write_key_value(&cell, sl_buffer_extend(&f->block, sl_cell_size(&cell)));
        SET(mutation, cells_in_block, mutation->cells_in_block + 1);
    }
    return mutation;
}

SlPb__Condition *if_equal(fixture *f, const char *row, const char *qualifier, const char *value)
{
    char serialized[64];
    snprintf(serialized, sizeof serialized, "\\x0A\\x%02zX\\x0A\\x%02zX%s", strlen(value) + 2, strlen(value),
             value);
    SlPb__Condition *condition = NEW(condition);
    condition->row = unescaped(f, row);
    SET(condition, family, unescaped(f, "f"));
    SET(condition, qualifier, unescaped(f, qualifier));
    SET(condition, comparison, SL_EQUAL);
    condition->comparator = NEW(comparator);
    condition->comparator->name = "org.apache.hadoop.hbase.filter.BinaryComparator";
    SET(condition->comparator, serialized, unescaped(f, serialized));
    return condition;
}

wire_reply send_call(fixture *f, const char *method, const void *request,
                     const ProtobufCMessageDescriptor *response)
{
    wire_reply reply = wire_call(&f->client, method, request, sl_buffer_bytes(&f->block), response);
    sl_buffer_clear(&f->block);
    return reply;
}

static void show_cell(sl_buffer *out, const sl_cell *cell)
{
    sl_buffer_printf(out, "%s%s/%s:%s@", out->size > 0 ? " " : "", sl_show(sl_cell_row(cell)).text,
                     sl_show(sl_cell_family(cell)).text, sl_show(sl_cell_qualifier(cell)).text);
    if (cell->timestamp == SL_START_OF_TIME)
        sl_buffer_printf(out, "now");
    else
        sl_buffer_printf(out, "%" PRId64, cell->timestamp);
    if (cell->type == SL_PUT)
        sl_buffer_printf(out, "=%s", sl_show(sl_cell_value(cell)).text);
    else
        sl_buffer_printf(out, "#%d", cell->type);
}

const char *show_result(fixture *f, const SlPb__Result *result, sl_bytes *block)
{
    if (result->has_exists)
        return result->exists ? "exists" : "absent";
    sl_buffer out = {.memory = &sl_system_allocator};
    for (int32_t i = 0; i < result->cells_in_block; i++) {
        assert_true(block->size > 4);
        sl_cell cell;
        size_t size = 4 + (size_t)sl_load_u32(block->data);
        assert_ptr_equal(sl_cell_read_key_value(&cell, block->data + 4), block->data + size);
        *block = (sl_bytes){block->data + size, block->size - size};
        show_cell(&out, &cell);
    }
    for (size_t i = 0; i < result->n_cells; i++) {
        const SlPb__Cell *message = result->cells[i];
        sl_cell cell = sl_first_on_column(sl_field_bytes(message->row), sl_field_bytes(message->family),
                                          sl_field_bytes(message->qualifier));
        cell.timestamp = message->timestamp;
        cell.type = (uint8_t)message->type;
        cell.value = message->value.data;
        cell.value_size = (uint32_t)message->value.len;
        show_cell(&out, &cell);
    }
    return kept_text(f, &out);
}

const char *get_in(fixture *f, SlPb__RegionSpecifier *region, SlPb__Get *message)
{
    SlPb__GetRequest *request = NEW(get_request);
    request->region = region;
    request->get = message;
    wire_reply reply = send_call(f, "Get", request, &sl_pb__get_response__descriptor);
    const SlPb__GetResponse *response = reply.response;
    if (!response)
        return reply.exception;
    assert_true(!f->block.memory || response->result->n_cells == 0);
    const char *cells = show_result(f, response->result, &reply.cell_block);
    assert_int_equal(reply.cell_block.size, 0);
    return cells;
}

const char *get(fixture *f, SlPb__Get *message)
{
    return get_in(f, region_of(f, (const char *)message->row.data), message);
}

const char *mutate(fixture *f, SlPb__Mutation *message, SlPb__Condition *condition)
{
    SlPb__MutateRequest *request = NEW(mutate_request);
    request->region = region_of(f, (const char *)message->row.data);
    request->mutation = message;
    request->condition = condition;
    wire_reply reply = send_call(f, "Mutate", request, &sl_pb__mutate_response__descriptor);
    const SlPb__MutateResponse *response = reply.response;
    if (!response)
        return reply.exception;
    sl_buffer out = {.memory = &sl_system_allocator};
    if (response->has_processed)
        sl_buffer_printf(&out, "%s", response->processed ? "true" : "false");
    if (response->result)
        sl_buffer_printf(&out, "{%s}", show_result(f, response->result, &reply.cell_block));
    assert_int_equal(reply.cell_block.size, 0);
    return kept_text(f, &out);
}

SlPb__ScanRequest *next_call(fixture *f, uint64_t scanner, int64_t number, int32_t results)
{
    SlPb__ScanRequest *request = NEW(scan_request);
    SET(request, scanner_id, scanner);
    SET(request, call_number, number);
    SET(request, results, results);
    SET(request, handles_partials, true);
    SET(request, handles_heartbeats, true);
    return request;
}

SlPb__ScanRequest *new_scan(fixture *f, const char *region_row, int32_t results)
{
    SlPb__ScanRequest *request = next_call(f, 0, 0, results);
    request->has_scanner_id = request->has_call_number = false;
    request->region = region_of(f, region_row);
    request->scan = NEW(scan);
    return request;
}

const char *scan(fixture *f, const SlPb__ScanRequest *request, SlPb__ScanResponse **out)
{
    wire_reply reply = send_call(f, "Scan", request, &sl_pb__scan_response__descriptor);
    SlPb__ScanResponse *response = reply.response;
    if (out)
        *out = response;
    if (!response)
        return reply.exception;
    assert_int_equal(f->block.memory ? response->n_results : response->n_cells_per_result, 0);
    assert_int_equal(response->n_partial_per_result, response->n_cells_per_result);
    sl_buffer text = {.memory = &sl_system_allocator};
    for (size_t i = 0; i < response->n_results + response->n_cells_per_result; i++) {
        SlPb__Result result = response->n_results > 0
                                  ? *response->results[i]
                                  : (SlPb__Result){.cells_in_block = (int32_t)response->cells_per_result[i],
                                                   .partial = response->partial_per_result[i]};
        sl_buffer_printf(&text, "{%s}%s", show_result(f, &result, &reply.cell_block),
                         result.partial ? "+" : "");
    }
    assert_int_equal(reply.cell_block.size, 0);
    return kept_text(f, &text);
}

const char *stored(fixture *f)
{
    SlPb__ScanRequest *request = new_scan(f, "", INT32_MAX);
    SET(request->scan, versions, INT32_MAX);
    ADD(request->scan, attributes, attribute(f, "_raw_", "\\xFF"));
    return scan(f, request, NULL);
}
