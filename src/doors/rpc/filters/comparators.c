/* From a serialized comparator to its text in a filter tree. */
#include <inttypes.h>

#include "src/doors/rpc/common.pb-c.h"
#include "src/doors/rpc/filters/reader.h"
#include "src/engine/filter/decimal.h"
#include "src/engine/filter/loader.h"
#include "src/engine/filter/regex.h"
#include "src/engine/server/call.h"

static sl_status read_nothing(const void *message, sl_rpc_comparator *out, sl_rpc_call *call)
{
    (void)message;
    (void)out;
    (void)call;
    return SL_OK;
}

/* A null value is not sent, and arrives as an empty one. */
static sl_status read_value(const void *message, sl_rpc_comparator *out, sl_rpc_call *call)
{
    (void)call;
    out->value = out->operand = sl_field_bytes(((const SlPb__ValueComparator *)message)->operand->value);
    return SL_OK;
}

/* HBase ignores what follows the eighth byte. */
static sl_status read_long(const void *message, sl_rpc_comparator *out, sl_rpc_call *call)
{
    sl_bytes value = sl_field_bytes(((const SlPb__ValueComparator *)message)->operand->value);
    if (value.size < 8)
        return sl_fail(&call->error, SL_DO_NOT_RETRY, "a long needs 8 bytes, but found %zu", value.size);
    out->value = (sl_bytes){value.data, 8};
    sl_buffer_printf(&out->type, "%" PRId64, (int64_t)sl_load_u64(value.data));
    return SL_OK;
}

static sl_status read_decimal(const void *message, sl_rpc_comparator *out, sl_rpc_call *call)
{
    read_value(message, out, call);
    return sl_decimal_check(out->value, &call->error);
}

static sl_status read_bits(const void *message, sl_rpc_comparator *out, sl_rpc_call *call)
{
    static const char *const operators[] = {"AND", "OR", "XOR"};
    uint32_t op = ((const SlPb__ValueComparator *)message)->bit_op;
    if (op < 1 || op > SL_COUNT_OF(operators))
        return sl_fail(&call->error, SL_DO_NOT_RETRY, "there is no bitwise operator %" PRIu32, op);
    sl_buffer_printf(&out->type, "%s:", operators[op - 1]);
    return read_value(message, out, call);
}

static sl_status read_component(const void *message, sl_rpc_comparator *out, sl_rpc_call *call)
{
    (void)call;
    const SlPb__ComponentComparator *component = message;
    sl_buffer_printf(&out->type, "%" PRId32 ":", component->offset);
    out->value = out->operand = sl_field_bytes(component->operand);
    return SL_OK;
}

/* Java's client has lowered the text already. */
static sl_status read_substring(const void *message, sl_rpc_comparator *out, sl_rpc_call *call)
{
    (void)call;
    out->value = out->operand = sl_field_bytes(((const SlPb__RequiredBytes *)message)->value);
    return SL_OK;
}

/* "regexstring:" stands for Java's client as well as the server, which matters if the pattern sets flags. */
static bool is_plain_regex(const SlPb__RegexComparator *regex, sl_bytes charset)
{
    for (size_t i = 1; i < regex->pattern.len; i++)
        if (regex->pattern.data[i - 1] == '(' && regex->pattern.data[i] == '?')
            return false;
    return (regex->flags & ~SL_JAVA_CASE_INSENSITIVE) == SL_JAVA_DOTALL &&
           sl_bytes_equal(charset, sl_text("UTF-8"));
}

static sl_status read_regex(const void *message, sl_rpc_comparator *out, sl_rpc_call *call)
{
    const SlPb__RegexComparator *regex = message;
    sl_bytes engine = regex->has_engine ? sl_field_bytes(regex->engine) : sl_text("JAVA");
    sl_bytes charset = regex->charset.len > 0 ? sl_field_bytes(regex->charset) : sl_text("UTF-8");
    out->value = out->operand = sl_field_bytes(regex->pattern);
    if (sl_bytes_equal(engine, sl_text("JONI"))) /* its pattern is compiled before the charset is set */
        sl_buffer_printf(&out->type, "joni:%" PRId32 ":", regex->flags);
    else if (!sl_bytes_equal(engine, sl_text("JAVA")))
        return sl_fail(&call->error, SL_DO_NOT_RETRY, "there is no engine '%s'", sl_show(engine).text);
    else if (memchr(charset.data, ':', charset.size))
        return sl_fail(&call->error, SL_UNSUPPORTED, "the charset '%s' is not supported",
                       sl_show(charset).text);
    else if (is_plain_regex(regex, charset))
        sl_buffer_printf(&out->type, "regexstring%s:", regex->flags == SL_JAVA_DOTALL ? "" : "nocase");
    else
        sl_buffer_printf(&out->type, "regex:%" PRId32 ":%s:", regex->flags, sl_show(charset).text);
    return SL_OK;
}

static const struct stock_comparator {
    const char *name, *type;
    const ProtobufCMessageDescriptor *message;
    sl_status (*read)(const void *message, sl_rpc_comparator *out, sl_rpc_call *call);
} stock[] = {
    {"BinaryComparator", "binary:", &sl_pb__value_comparator__descriptor, read_value},
    {"BinaryPrefixComparator", "binaryprefix:", &sl_pb__value_comparator__descriptor, read_value},
    {"BinaryComponentComparator", "component:", &sl_pb__component_comparator__descriptor, read_component},
    {"BigDecimalComparator", "bigdecimal:", &sl_pb__value_comparator__descriptor, read_decimal},
    {"BitComparator", "bit:", &sl_pb__value_comparator__descriptor, read_bits},
    {"LongComparator", "long:", &sl_pb__value_comparator__descriptor, read_long},
    {"NullComparator", "null:", &sl_pb__empty__descriptor, read_nothing},
    {"RegexStringComparator", "", &sl_pb__regex_comparator__descriptor, read_regex},
    {"SubstringComparator", "substring:", &sl_pb__required_bytes__descriptor, read_substring},
};

static sl_status read_stock(sl_rpc_call *call, const struct stock_comparator *kind, sl_bytes serialized,
                            sl_rpc_comparator *out)
{
    const void *message = sl_rpc_unpack(call, kind->message, serialized);
    sl_buffer_add(&out->type, sl_text(kind->type));
    out->is_stock = true;
    sl_status status = message ? kind->read(message, out, call) : call->error.status;
    if (status != SL_OK)
        sl_error_prefix(&call->error, "%s", kind->name);
    return status == SL_OK ? sl_buffer_status(&out->type, &call->error) : status;
}

sl_status sl_rpc_read_comparator(sl_rpc_call *call, const SlPb__Comparator *comparator,
                                 sl_rpc_comparator *out)
{
    *out = (sl_rpc_comparator){.type = {.memory = call->arena->memory}};
    for (size_t i = 0; i < SL_COUNT_OF(stock); i++)
        if (sl_rpc_is_stock_class(comparator->name, stock[i].name))
            return read_stock(call, &stock[i], sl_field_bytes(comparator->serialized), out);
    if (strchr(comparator->name, ':'))
        return sl_fail(&call->error, SL_DO_NOT_RETRY, "'%s' cannot name a class",
                       sl_show(sl_text(comparator->name)).text);
    sl_buffer_printf(&out->type, SL_CLASS_PREFIX "%s:", comparator->name);
    out->operand = sl_field_bytes(comparator->serialized);
    return sl_buffer_status(&out->type, &call->error);
}

static sl_status ask_class_for_value(sl_rpc_call *call, const SlPb__Comparator *comparator, sl_bytes *value)
{
    sl_call locked;
    sl_loaded_comparator *loaded = NULL;
    sl_status status = sl_call_begin(&locked, call->site->server, &call->error);
    if (status == SL_OK)
        status =
            sl_filter_registry_load_comparator(locked.server->filters, sl_text(comparator->name),
                                               sl_field_bytes(comparator->serialized), &loaded, &call->error);
    if (status == SL_OK) {
        status = loaded->value(loaded, call->arena, value, &call->error);
        loaded->free(loaded);
    }
    return sl_call_end(&locked, status);
}

sl_status sl_rpc_read_comparator_value(sl_rpc_call *call, const SlPb__Comparator *comparator, sl_bytes *value)
{
    sl_rpc_comparator read;
    sl_status status = sl_rpc_read_comparator(call, comparator, &read);
    sl_buffer_free(&read.type);
    *value = read.value;
    return status != SL_OK || read.is_stock ? status : ask_class_for_value(call, comparator, value);
}
