/* From a serialized comparator to its description. */
#include <inttypes.h>

#include "src/doors/rpc/filters/filters.h"
#include "src/doors/rpc/filters/stock.pb-c.h"
#include "src/engine/filter/decimal.h"
#include "src/engine/filter/regex.h"

/* A null value is not sent, and arrives as an empty one. HBase ignores what follows a long's eighth byte. */
static sl_status read_value(const SlPb__ValueComparator *message, sl_comparator *out, sl_error *err)
{
    out->operand = sl_field_bytes(message->operand->value);
    if (out->type == SL_LONG_COMPARATOR) {
        if (out->operand.size < 8)
            return sl_fail(err, SL_DO_NOT_RETRY, "a long needs 8 bytes, but found %zu", out->operand.size);
        *out = (sl_comparator){.type = SL_LONG_COMPARATOR, .number = (int64_t)sl_load_u64(out->operand.data)};
    } else if (out->type == SL_BIT_AND_COMPARATOR) {
        if (message->bit_op < 1 || message->bit_op > 3)
            return sl_fail(err, SL_DO_NOT_RETRY, "there is no bitwise operator %" PRIu32, message->bit_op);
        out->type += message->bit_op - 1; /* AND, OR, XOR */
    }
    return out->type == SL_BIG_DECIMAL_COMPARATOR ? sl_decimal_check(out->operand, err) : SL_OK;
}

/* Whether `regexstring:` in the filter language would give the same comparator. Not if the pattern may set
 * flags of its own. */
static bool is_plain_regex(const SlPb__RegexComparator *regex, sl_bytes charset)
{
    for (size_t i = 1; i < regex->pattern.len; i++)
        if (regex->pattern.data[i - 1] == '(' && regex->pattern.data[i] == '?')
            return false;
    return (regex->flags & ~SL_JAVA_CASE_INSENSITIVE) == SL_JAVA_DOTALL &&
           sl_bytes_equal(charset, sl_text("UTF-8"));
}

static sl_status read_regex(const SlPb__RegexComparator *regex, sl_comparator *out, sl_error *err)
{
    sl_bytes engine = regex->has_engine ? sl_field_bytes(regex->engine) : sl_text("JAVA");
    out->number = regex->flags;
    out->name = regex->charset.len > 0 ? sl_field_bytes(regex->charset) : sl_text("UTF-8");
    out->operand = sl_field_bytes(regex->pattern);
    if (sl_bytes_equal(engine, sl_text("JONI"))) /* its pattern is compiled before the charset is set */
        out->type = SL_JONI_COMPARATOR;
    else if (!sl_bytes_equal(engine, sl_text("JAVA")))
        return sl_fail(err, SL_DO_NOT_RETRY, "there is no engine '%s'", sl_show(engine).text);
    else if (strchr(sl_show(out->name).text, ':'))
        return sl_fail(err, SL_UNSUPPORTED, "the charset '%s' is not supported", sl_show(out->name).text);
    else if (is_plain_regex(regex, out->name))
        out->type =
            regex->flags == SL_JAVA_DOTALL ? SL_REGEX_STRING_COMPARATOR : SL_REGEX_STRING_NO_CASE_COMPARATOR;
    return SL_OK;
}

static const struct stock_comparator {
    const char *name;
    sl_comparator_type type;
    const ProtobufCMessageDescriptor *message;
} stock[] = {
    {"BinaryComparator", SL_BINARY_COMPARATOR, &sl_pb__value_comparator__descriptor},
    {"BinaryPrefixComparator", SL_BINARY_PREFIX_COMPARATOR, &sl_pb__value_comparator__descriptor},
    {"BinaryComponentComparator", SL_COMPONENT_COMPARATOR, &sl_pb__component_comparator__descriptor},
    {"BigDecimalComparator", SL_BIG_DECIMAL_COMPARATOR, &sl_pb__value_comparator__descriptor},
    {"BitComparator", SL_BIT_AND_COMPARATOR, &sl_pb__value_comparator__descriptor},
    {"LongComparator", SL_LONG_COMPARATOR, &sl_pb__value_comparator__descriptor},
    {"NullComparator", SL_NULL_COMPARATOR, &sl_pb__empty__descriptor},
    {"RegexStringComparator", SL_REGEX_COMPARATOR, &sl_pb__regex_comparator__descriptor},
    {"SubstringComparator", SL_SUBSTRING_COMPARATOR, &sl_pb__required_bytes__descriptor},
};

static sl_status read_stock(const void *message, sl_comparator *out, sl_error *err)
{
    const SlPb__ComponentComparator *component = message;
    if (out->type == SL_COMPONENT_COMPARATOR)
        *out = (sl_comparator){out->type, component->offset, .operand = sl_field_bytes(component->operand)};
    else if (out->type == SL_SUBSTRING_COMPARATOR)
        out->operand = sl_field_bytes(((const SlPb__RequiredBytes *)message)->value);
    else if (out->type != SL_NULL_COMPARATOR)
        return out->type == SL_REGEX_COMPARATOR ? read_regex(message, out, err)
                                                : read_value(message, out, err);
    return SL_OK;
}

sl_status sl_rpc_read_comparator(sl_rpc_call *call, const SlPb__Comparator *comparator, sl_comparator *out)
{
    sl_bytes serialized = sl_field_bytes(comparator->serialized);
    for (size_t i = 0; i < SL_COUNT_OF(stock); i++) {
        if (!sl_rpc_is_stock_class(comparator->name, stock[i].name))
            continue;
        const void *message = sl_rpc_unpack(call, stock[i].message, serialized);
        *out = (sl_comparator){.type = stock[i].type};
        sl_status status = message ? read_stock(message, out, &call->error) : call->error.status;
        if (status != SL_OK)
            sl_error_prefix(&call->error, "%s", stock[i].name);
        return status;
    }
    *out = (sl_comparator){SL_CLASS_COMPARATOR, .name = sl_text(comparator->name), .operand = serialized};
    if (strchr(comparator->name, ':'))
        return sl_fail(&call->error, SL_DO_NOT_RETRY, "'%s' cannot name a class", sl_show(out->name).text);
    return SL_OK;
}

static sl_status ask_class_for_value(sl_rpc_call *call, const SlPb__Comparator *comparator, sl_bytes *value)
{
    sl_view view;
    sl_loaded_comparator *loaded = NULL;
    sl_status status = sl_view_begin(&view, call->endpoint->server, NULL, &call->error);
    if (status == SL_OK)
        status =
            sl_filter_registry_load_comparator(view.filters, sl_text(comparator->name),
                                               sl_field_bytes(comparator->serialized), &loaded, &call->error);
    if (status == SL_OK) {
        status = loaded->value(loaded, call->arena, value, &call->error);
        loaded->free(loaded);
    }
    return sl_view_end(&view, status);
}

sl_status sl_rpc_read_comparator_value(sl_rpc_call *call, const SlPb__Comparator *comparator, sl_bytes *value)
{
    sl_comparator read;
    sl_status status = sl_rpc_read_comparator(call, comparator, &read);
    *value = read.operand;
    if (status != SL_OK || read.type != SL_LONG_COMPARATOR)
        return status == SL_OK && read.type == SL_CLASS_COMPARATOR
                   ? ask_class_for_value(call, comparator, value)
                   : status;
    uint8_t number[8];
    sl_store_u64(number, (uint64_t)read.number);
    *value = (sl_bytes){number, sizeof number};
    return sl_arena_keep(call->arena, value) ? SL_OK : sl_out_of_memory(&call->error);
}
