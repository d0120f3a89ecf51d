#include "src/doors/thrift/call.h"

#include <stdio.h>

#include "src/engine/cluster/cluster.h"
#include "src/engine/schema/names.h"

enum {
    MESSAGE_SIZE = 1024,
};

sl_status sl_thrift_raise(sl_thrift_call *call, sl_thrift_outcome exception, const char *message,
                          sl_error *err)
{
    call->raised = exception;
    return sl_fail(err, SL_ILLEGAL_ARGUMENT, "%s", message);
}

sl_status sl_thrift_wrap(sl_thrift_call *call, const char *wrapper, sl_status status)
{
    if (status != SL_OK)
        call->wrapper = wrapper;
    return status;
}

sl_status sl_thrift_table_name(sl_thrift_call *call, sl_bytes name, const char **out, sl_error *err)
{
    if (name.size > 0 && memchr(name.data, 0, name.size))
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "illegal table name \"%s\"", sl_show(name).text);
    if (!sl_arena_keep(&call->arena, &name))
        return sl_out_of_memory(err);
    *out = (const char *)name.data;
    return sl_check_table_name(*out, err);
}

sl_bytes sl_thrift_attribute(const sl_thrift_call *call, const char *key)
{
    const sl_bytes *pairs = call->arguments.attributes.items;
    for (size_t i = call->arguments.attributes.count; i > 0; i -= 2)
        if (sl_bytes_equal(pairs[i - 2], sl_text(key)))
            return pairs[i - 1];
    return (sl_bytes){0};
}

/* Clients decode a message as UTF-8, and one of ours may quote other bytes or be cut within a character. */
static void write_message(sl_thrift_writer *out, const char *message)
{
    char ascii[4 * MESSAGE_SIZE];
    size_t size = 0;
    for (const uint8_t *at = (const uint8_t *)message; *at && size + 5 <= sizeof ascii; at++)
        size += (size_t)snprintf(ascii + size, 5, *at < 0x80 ? "%c" : "\\x%02X", *at);
    sl_thrift_write_bytes_field(out, 1, (sl_bytes){(const uint8_t *)ascii, size});
}

static void begin_message(sl_thrift_writer *out, sl_thrift_header request, sl_thrift_message_type type)
{
    request.type = type;
    out->depth = 0;
    sl_thrift_write_header(out, request);
    sl_thrift_begin_struct(out);
}

void sl_thrift_refuse(sl_thrift_writer out, sl_thrift_header request, sl_thrift_refusal kind,
                      const char *message)
{
    begin_message(&out, request, SL_THRIFT_EXCEPTION);
    write_message(&out, message);
    sl_thrift_write_number_field(&out, 2, SL_THRIFT_I32, kind);
    sl_thrift_end_struct(&out);
}

static void write_exception(sl_thrift_writer out, sl_thrift_header request, sl_thrift_outcome exception,
                            const char *message, sl_status status)
{
    begin_message(&out, request, SL_THRIFT_REPLY);
    sl_thrift_write_field(&out, (int)exception, SL_THRIFT_STRUCT);
    sl_thrift_begin_struct(&out);
    write_message(&out, message);
    if (exception == SL_THRIFT_IO_ERROR)
        sl_thrift_write_number_field(&out, 2, SL_THRIFT_BOOL, !sl_status_is_final(status));
    sl_thrift_end_struct(&out);
    sl_thrift_end_struct(&out);
}

static bool is_illegal_argument(sl_status status)
{
    return status == SL_ILLEGAL_ARGUMENT || status == SL_NUMBER_FORMAT || status == SL_PATTERN_SYNTAX;
}

/* A message is the first line of the stack trace that the gateway sends. For an internal error the gateway
 * gives no reason at all. */
static void write_failure(const sl_thrift_call *call, sl_thrift_header request, const sl_error *err)
{
    char message[MESSAGE_SIZE];
    bool illegal = is_illegal_argument(err->status);
    if (call->raised != SL_THRIFT_RESULT) {
        write_exception(call->out, request, call->raised, err->message, err->status);
    } else if (call->wrapper) {
        snprintf(message, sizeof message, "org.apache.hadoop.hbase.client.%s: %s: %s", call->wrapper,
                 sl_status_class(err->status), err->message);
        write_exception(call->out, request, SL_THRIFT_IO_ERROR, message, SL_IO);
    } else if (illegal && !call->catches_illegal_argument) {
        snprintf(message, sizeof message, "Internal error processing %s: %s", sl_show(request.name).text,
                 err->message);
        sl_thrift_refuse(call->out, request, SL_THRIFT_INTERNAL_ERROR, message);
    } else {
        snprintf(message, sizeof message, "%s: %s", sl_status_class(err->status), err->message);
        write_exception(call->out, request, illegal ? SL_THRIFT_ILLEGAL_ARGUMENT : SL_THRIFT_IO_ERROR,
                        message, err->status);
    }
}

static void run(sl_thrift_call *call, const sl_thrift_method *method, sl_thrift_header request,
                sl_thrift_reader *in)
{
    sl_buffer *output = call->out.buffer;
    size_t start = output->size;
    sl_error err;
    sl_status status = sl_thrift_decode(in, method->fields, &call->arena, &call->arguments, &err);
    call->variant = method->variant;
    begin_message(&call->out, request, SL_THRIFT_REPLY);
    if (status == SL_OK)
        status = method->handler(call, &err);
    if (status == SL_OK) {
        sl_thrift_end_struct(&call->out);
        return;
    }
    output->size = start;
    err.status = status;
    write_failure(call, request, &err);
}

void sl_thrift_answer(sl_connection *connection, sl_thrift_header request, sl_thrift_reader *in)
{
    sl_thrift_call call = {.endpoint = connection->endpoint,
                           .host = connection->host,
                           .peer = connection->peer,
                           .scanners = connection->door,
                           .arguments = SL_THRIFT_NO_ARGUMENTS,
                           .arena = {.memory = connection->endpoint->memory},
                           .out = {.buffer = &connection->output, .compact = in->compact}};
    const sl_thrift_method *method = sl_thrift_find_method(request.name);
    if (method)
        run(&call, method, request, in);
    else
        sl_thrift_refuse(call.out, request, SL_THRIFT_UNKNOWN_METHOD,
                         sl_say("Invalid method name: '%s'", sl_show(request.name).text).text);
    sl_arena_free(&call.arena);
}
