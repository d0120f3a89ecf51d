#include "tests/doors/thrift/client.h"
#include "src/doors/doors.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/inside.h"

enum {
    SEQUENCE = 300,
};

static bool is_compact(dialect kind)
{
    return kind == COMPACT || kind == FRAMED_COMPACT;
}

static size_t frame_header_size(dialect kind)
{
    return kind >= FRAMED_BINARY ? 4 : 0;
}

static char peek(const char **text)
{
    *text += strspn(*text, " ");
    return **text;
}

static sl_thrift_type type_at(const char *text)
{
    switch (peek(&text)) {
    case '\'':
    case ']':
    case '>':
        return SL_THRIFT_BYTES;
    case '[':
        return SL_THRIFT_LIST;
    case '<':
        return SL_THRIFT_MAP;
    case '{':
        return SL_THRIFT_STRUCT;
    case 'T':
    case 'F':
        return SL_THRIFT_BOOL;
    default:
        return text[strspn(text, "-0123456789")] == 'L' ? SL_THRIFT_I64 : SL_THRIFT_I32;
    }
}

static void encode_value(sl_thrift_writer *out, const char **text);

static void encode_fields(sl_thrift_writer *out, const char **text)
{
    sl_thrift_begin_struct(out);
    while (peek(text) != '}' && **text) {
        char *colon;
        int id = (int)strtol(*text, &colon, 10);
        assert_int_equal(*colon, ':');
        *text = colon + 1;
        if (type_at(*text) == SL_THRIFT_BOOL) {
            sl_thrift_write_number_field(out, id, SL_THRIFT_BOOL, *(*text)++ == 'T');
            continue;
        }
        sl_thrift_write_field(out, id, type_at(*text));
        encode_value(out, text);
    }
    sl_thrift_end_struct(out);
}

static void encode_bytes(sl_thrift_writer *out, const char **text)
{
    sl_buffer bytes = {.memory = &sl_system_allocator};
    size_t size = strcspn(*text, "'");
    sl_unescape(&bytes, (sl_bytes){(const uint8_t *)*text, size});
    sl_thrift_write_bytes(out, sl_buffer_bytes(&bytes));
    sl_buffer_free(&bytes);
    *text += size;
}

static void encode_list(sl_thrift_writer *out, const char **text)
{
    size_t start = out->buffer->size, count = 0;
    sl_thrift_type item = type_at(*text);
    for (; peek(text) != ']'; count++)
        encode_value(out, text);
    sl_thrift_wrap_in_list(out, start, item, count);
}

/* Of at most one pair. */
static void encode_map(sl_thrift_writer *out, const char **text)
{
    sl_thrift_write_map(out, type_at(*text), type_at(*text), peek(text) != '>');
    while (peek(text) != '>')
        encode_value(out, text);
}

static void encode_value(sl_thrift_writer *out, const char **text)
{
    sl_thrift_type type = type_at(*text);
    if (type == SL_THRIFT_I32 || type == SL_THRIFT_I64) {
        char *end;
        sl_thrift_write_number(out, type, strtoll(*text, &end, 10));
        *text = end + (type == SL_THRIFT_I64);
        return;
    }
    peek(text);
    ++*text;
    if (type == SL_THRIFT_BYTES)
        encode_bytes(out, text);
    else if (type == SL_THRIFT_LIST)
        encode_list(out, text);
    else if (type == SL_THRIFT_MAP)
        encode_map(out, text);
    else
        encode_fields(out, text);
    ++*text;
}

sl_buffer encode_call(dialect kind, const char *method, const char *fields)
{
    sl_buffer request = {.memory = &sl_system_allocator};
    sl_thrift_writer out = {.buffer = &request, .compact = is_compact(kind)};
    sl_buffer_extend(&request, frame_header_size(kind));
    sl_thrift_write_header(&out, (sl_thrift_header){sl_text(method), SL_THRIFT_CALL, SEQUENCE});
    encode_fields(&out, &fields);
    if (frame_header_size(kind) > 0)
        sl_store_u32(request.data, (uint32_t)(request.size - frame_header_size(kind)));
    return request;
}

static void show_value(sl_buffer *text, sl_thrift_reader *in, sl_thrift_type type);

static void show_fields(sl_buffer *text, sl_thrift_reader *in)
{
    int id = 0;
    sl_thrift_type type;
    for (const char *gap = ""; (type = sl_thrift_read_field(in, &id)) != SL_THRIFT_STOP; gap = " ") {
        sl_buffer_printf(text, "%s%d:", gap, id);
        show_value(text, in, type);
    }
}

static void show_items(sl_buffer *text, sl_thrift_reader *in, sl_thrift_type type)
{
    bool is_map = type == SL_THRIFT_MAP;
    sl_thrift_container container = sl_thrift_read_container(in, type);
    sl_buffer_printf(text, is_map ? "<" : "[");
    for (size_t i = 0; i < container.count * (is_map ? 2 : 1); i++) {
        sl_buffer_printf(text, "%s", i > 0 ? " " : "");
        show_value(text, in, is_map && i % 2 == 0 ? container.key : container.value);
    }
    sl_buffer_printf(text, is_map ? ">" : "]");
}

static void show_value(sl_buffer *text, sl_thrift_reader *in, sl_thrift_type type)
{
    if (type == SL_THRIFT_BYTES) {
        sl_buffer_printf(text, "'");
        sl_escape(text, sl_thrift_read_bytes(in));
        sl_buffer_printf(text, "'");
    } else if (type == SL_THRIFT_STRUCT) {
        sl_buffer_printf(text, "{");
        show_fields(text, in);
        sl_buffer_printf(text, "}");
    } else if (type == SL_THRIFT_LIST || type == SL_THRIFT_MAP) {
        show_items(text, in, type);
    } else if (type == SL_THRIFT_BOOL) {
        sl_buffer_printf(text, sl_thrift_read_number(in, type) ? "T" : "F");
    } else {
        sl_buffer_printf(text, "%" PRId64 "%s", sl_thrift_read_number(in, type),
                         type == SL_THRIFT_I64 ? "L" : "");
    }
}

const char *take_reply(client *self, dialect kind)
{
    sl_buffer *output = &self->connections[kind].output;
    sl_thrift_reader in = {.input = sl_buffer_bytes(output),
                           .at = frame_header_size(kind),
                           .limit = output->size,
                           .compact = is_compact(kind)};
    assert_true(output->size > in.at);
    if (in.at > 0)
        assert_int_equal(sl_load_u32(output->data), output->size - in.at);
    sl_thrift_header header = sl_thrift_read_header(&in);
    sl_buffer_clear(&self->text);
    sl_buffer_printf(&self->text, "%s", header.type == SL_THRIFT_REPLY ? "" : "!");
    show_fields(&self->text, &in);
    assert_null(in.fault);
    assert_int_equal(in.at, output->size);
    sl_buffer_free(output);
    return (const char *)self->text.data;
}

sl_connection *reconnect(client *self, dialect kind)
{
    sl_connection *connection = &self->connections[kind];
    free(connection->session);
    sl_buffer_free(&connection->output);
    *connection = (sl_connection){.endpoint = &self->endpoint,
                                  .door = self->door,
                                  .session = calloc(1, sl_thrift_protocol.session_size),
                                  .host = "127.0.0.1",
                                  .peer = "127.0.0.1:50312",
                                  .output = {.memory = sl_server_memory(self->server)}};
    return connection;
}

const char *call(client *self, const char *method, const char *format, ...)
{
    char fields[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fields, sizeof fields, format, arguments);
    va_end(arguments);

    dialect kind = self->calls++ % DIALECTS;
    sl_connection *connection = &self->connections[kind];
    sl_buffer request = encode_call(kind, method, fields);
    assert_int_equal(sl_thrift_protocol.serve(connection, sl_buffer_bytes(&request)), request.size);
    sl_buffer_free(&request);
    assert_false(connection->hang_up);
    if (!connection->output.failed)
        return take_reply(self, kind);
    reconnect(self, kind);
    return "closed";
}

void assert_shape(const char *reply, const char *start, const char *part, const char *end)
{
    if (!sl_bytes_start_with(sl_text(reply), sl_text(start)) || !strstr(reply, part) ||
        strcmp(reply + strlen(reply) - strlen(end), end) != 0)
        fail_msg("expected %s...%s...%s, but the reply is %s", start, part, end, reply);
}

void run_step(client *self, const char *step)
{
    sl_error err;
    assert_ok(sl_step(self->server, step, NULL, &err));
}

static int64_t wall_clock(void *context)
{
    return ((const client *)context)->wall_clock;
}

int client_open(void **state)
{
    client *self = *state = calloc(1, sizeof *self);
    sl_error err;
    faulty_env_init(&self->faulty);
    self->faulty.env.wall_clock_ms = wall_clock;
    self->wall_clock = 1000000;
    self->text.memory = &sl_system_allocator;
    self->door = calloc(1, sl_thrift_protocol.door_size);
    assert_ok(sl_server_open_with(&self->faulty.env, NULL, NULL, &self->server, &err));
    init_endpoint(&self->endpoint, self->server);
    for (dialect kind = 0; kind < DIALECTS; kind++)
        reconnect(self, kind);
    assert_reply(call(self, "createTable", "1:'t' 2:[{1:'f:'} {1:'g'}]"), "");
    return 0;
}

int client_close(void **state)
{
    client *self = *state;
    for (dialect kind = 0; kind < DIALECTS; kind++) {
        free(self->connections[kind].session);
        sl_buffer_free(&self->connections[kind].output);
    }
    sl_thrift_protocol.close_door(&self->endpoint, self->door);
    sl_server_close(self->server);
    assert_int_equal(self->faulty.live_allocations, 0);
    sl_buffer_free(&self->text);
    free(self->door);
    free(self);
    return 0;
}
