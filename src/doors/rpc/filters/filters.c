/* From a serialized filter to the description of what HBase's parseFrom() makes of it. Values that a
 * constructor would refuse are left for the plan to refuse. */
#include <inttypes.h>
#include <math.h>

#include "src/doors/rpc/filters/filters.h"
#include "src/doors/rpc/filters/stock.pb-c.h"

enum {
    /* Each level of nesting holds its own copy of all that is inside it. */
    MOST_UNPACKED = 16 * SL_FILTER_MAX_SIZE,
    NO_OP = 6,
    PREPARED_FIXED = 0xFF,
};

typedef sl_filter_description description;

/* The first failure is kept, and after it nothing more is added. */
typedef struct reader {
    sl_rpc_call *call;
    sl_status status;
    int nesting;
    size_t unpacked;
} reader;

#define refuse(r, code, ...) \
    ((r)->status == SL_OK ? (void)((r)->status = sl_fail(&(r)->call->error, code, __VA_ARGS__)) : (void)0)

static void add(reader *r, description *into, sl_filter_argument argument)
{
    if (r->status == SL_OK && !sl_filter_add(r->call->arena, into, argument))
        refuse(r, SL_NO_MEMORY, "out of memory");
}

/* NULL after a failure. */
static description *add_inner(reader *r, description *into, sl_argument_type type)
{
    description *inner = r->status == SL_OK ? sl_filter_add_inner(r->call->arena, into, type) : NULL;
    if (!inner)
        refuse(r, SL_NO_MEMORY, "out of memory");
    return inner;
}

#define add_flag(r, into, value) add(r, into, (sl_filter_argument){SL_ARGUMENT_FLAG, .flag = (value)})
#define add_integer(r, into, value) \
    add(r, into, (sl_filter_argument){SL_ARGUMENT_INTEGER, .integer = (value)})

static void add_bytes_or_null(reader *r, description *into, bool is_there, ProtobufCBinaryData bytes)
{
    add(r, into,
        is_there ? (sl_filter_argument){SL_ARGUMENT_BYTES, .bytes = sl_field_bytes(bytes)}
                 : (sl_filter_argument){.type = SL_ARGUMENT_NULL});
}

#define add_bytes(r, into, bytes) add_bytes_or_null(r, into, true, bytes)

static void add_comparison(reader *r, description *out, uint32_t op, const SlPb__Comparator *comparator)
{
    static const char *const symbols[] = {"<", "<=", "=", "!=", ">=", ">", [NO_OP] = "NO_OP"};
    sl_comparator *read = sl_rpc_alloc(r->call, 1, sizeof *read);
    if (!read)
        refuse(r, SL_NO_MEMORY, "out of memory");
    else if (op >= SL_COUNT_OF(symbols))
        refuse(r, SL_DO_NOT_RETRY, "there is no comparison %" PRIu32, op);
    else if (!comparator && op == NO_OP) /* which never asks its comparator */
        *read = (sl_comparator){.type = SL_NULL_COMPARATOR};
    else if (!comparator)
        refuse(r, SL_DO_NOT_RETRY, "a filter that compares has no comparator");
    else if (r->status == SL_OK)
        r->status = sl_rpc_read_comparator(r->call, comparator, read);
    if (r->status == SL_OK)
        add(r, out, (sl_filter_argument){SL_ARGUMENT_BYTES, .bytes = sl_text(symbols[op])});
    add(r, out, (sl_filter_argument){SL_ARGUMENT_COMPARATOR, .comparator = read});
}

static void read_filter(reader *r, description *out, const SlPb__Filter *filter);

static void add_member(reader *r, description *out, const SlPb__Filter *member)
{
    r->nesting++;
    read_filter(r, add_inner(r, out, SL_ARGUMENT_FILTER), member);
    r->nesting--;
}

static void read_list(reader *r, description *out, const void *message)
{
    const SlPb__ListFilter *list = message;
    if (list->joint != 1 && list->joint != 2)
        refuse(r, SL_DO_NOT_RETRY, "FilterList has no operator %" PRIu32, list->joint);
    out->name = sl_text(list->joint == 1 ? "AND" : "OR");
    for (size_t i = 0; i < list->n_members && r->status == SL_OK; i++)
        add_member(r, out, list->members[i]);
}

static void read_wrapping(reader *r, description *out, const void *message)
{
    add_member(r, out, ((const SlPb__WrappingFilter *)message)->member);
}

static void read_comparing(reader *r, description *out, const void *message)
{
    const SlPb__Comparing *comparing = ((const SlPb__ComparingFilter *)message)->comparing;
    add_comparison(r, out, comparing->op, comparing->comparator);
}

static void read_dependent(reader *r, description *out, const void *message)
{
    const SlPb__DependentColumnFilter *filter = message;
    add_bytes_or_null(r, out, filter->has_family, filter->family);
    add_bytes_or_null(r, out, filter->has_qualifier, filter->qualifier);
    add_flag(r, out, filter->drop_column);
    if (filter->comparing->comparator)
        add_comparison(r, out, filter->comparing->op, filter->comparing->comparator);
}

static void add_column_test(reader *r, description *out, const SlPb__ColumnValueFilter *filter)
{
    add_bytes_or_null(r, out, filter->has_family, filter->family);
    add_bytes_or_null(r, out, filter->has_qualifier, filter->qualifier);
    add_comparison(r, out, filter->op, filter->comparator);
}

static void read_column_value(reader *r, description *out, const void *message)
{
    const SlPb__ColumnValueFilter *filter = message;
    if (!filter->has_family || !filter->has_qualifier)
        refuse(r, SL_DO_NOT_RETRY, "ColumnValueFilter needs a family and a qualifier");
    add_column_test(r, out, filter);
}

/* If `latest_only` is not sent it is false, although Java's constructors make it true. */
static void read_single_column(reader *r, description *out, const void *message)
{
    const SlPb__ColumnValueFilter *filter = message;
    add_column_test(r, out, filter);
    add_flag(r, out, filter->drop_if_missing);
    add_flag(r, out, filter->latest_only);
}

static void read_excluding(reader *r, description *out, const void *message)
{
    read_single_column(r, out, ((const SlPb__ExcludingFilter *)message)->test);
}

static void read_prefix(reader *r, description *out, const void *message)
{
    const SlPb__OptionalBytes *prefix = message;
    add_bytes_or_null(r, out, prefix->has_value, prefix->value);
}

static void read_bytes(reader *r, description *out, const void *message)
{
    add_bytes(r, out, ((const SlPb__RequiredBytes *)message)->value);
}

static void read_qualifiers(reader *r, description *out, const void *message)
{
    const SlPb__QualifiersFilter *filter = message;
    for (size_t i = 0; i < filter->n_qualifiers; i++)
        add_bytes(r, out, filter->qualifiers[i]);
}

static void read_key_only(reader *r, description *out, const void *message)
{
    add_flag(r, out, ((const SlPb__KeyOnlyFilter *)message)->length_as_value);
}

static void read_page(reader *r, description *out, const void *message)
{
    add_integer(r, out, ((const SlPb__PageFilter *)message)->rows);
}

/* A recording can hold only finite numbers. A chance of NaN lets no row through, just as 0 does. */
static void read_random(reader *r, description *out, const void *message)
{
    double chance = ((const SlPb__RandomRowFilter *)message)->chance;
    add(r, out,
        (sl_filter_argument){SL_ARGUMENT_REAL, .real = isnan(chance) ? 0 : fmax(-2, fmin(chance, 2))});
}

static void read_limit(reader *r, description *out, const void *message)
{
    add_integer(r, out, ((const SlPb__CountingFilter *)message)->limit);
}

static void read_pagination(reader *r, description *out, const void *message)
{
    const SlPb__CountingFilter *filter = message;
    read_limit(r, out, filter);
    if (filter->has_from_qualifier)
        add_bytes(r, out, filter->from_qualifier);
    else
        add_integer(r, out, filter->offset);
}

static void read_timestamps(reader *r, description *out, const void *message)
{
    const SlPb__TimestampsFilter *filter = message;
    description *timestamps = add_inner(r, out, SL_ARGUMENT_LIST);
    for (size_t i = 0; i < filter->n_timestamps; i++)
        add_integer(r, timestamps, filter->timestamps[i]);
    add_flag(r, out, filter->seek);
}

static void read_bounds(reader *r, description *out, const void *message)
{
    const SlPb__Bounds *bounds = message;
    add_bytes_or_null(r, out, bounds->has_low, bounds->low);
    add_flag(r, out, bounds->includes_low);
    add_bytes_or_null(r, out, bounds->has_high, bounds->high);
    add_flag(r, out, bounds->includes_high);
}

static void read_ranges(reader *r, description *out, const void *message)
{
    const SlPb__MultiRowRangeFilter *filter = message;
    for (size_t i = 0; i < filter->n_ranges; i++)
        read_bounds(r, add_inner(r, out, SL_ARGUMENT_LIST), filter->ranges[i]);
}

/* Java's client sends a mask that it has prepared: 0xFF for a fixed byte, and for a wildcard 2, or in old
 * releases 0. Other clients send the user's 0 for fixed and 1 for wildcard. HBase takes a mask for prepared
 * if it could be, so from them a mask of only 0 fixes nothing. */
static void add_mask(reader *r, description *pair, ProtobufCBinaryData mask, uint8_t prepared_wildcard)
{
    bool is_prepared = true;
    for (size_t i = 0; i < mask.len; i++)
        is_prepared &= mask.data[i] == PREPARED_FIXED || mask.data[i] == prepared_wildcard;
    uint8_t *digits = sl_rpc_alloc(r->call, mask.len + 1, 1);
    if (!digits) {
        refuse(r, SL_NO_MEMORY, "out of memory");
        return;
    }
    for (size_t i = 0; i < mask.len; i++) {
        uint8_t byte = mask.data[i];
        digits[i] = byte == PREPARED_FIXED || (byte == 0 && !is_prepared) ? '0' : '1';
        if (byte > 1 && byte != PREPARED_FIXED && byte != prepared_wildcard)
            refuse(r, SL_UNSUPPORTED, "FuzzyRowFilter: a mask must be made of 0 and 1, but holds %d", byte);
    }
    mask.data = digits;
    add_bytes(r, pair, mask);
}

static void read_fuzzy(reader *r, description *out, const void *message)
{
    const SlPb__FuzzyRowFilter *filter = message;
    for (size_t i = 0; i < filter->n_keys; i++) {
        description *pair = add_inner(r, out, SL_ARGUMENT_LIST);
        add_bytes(r, pair, filter->keys[i]->key);
        add_mask(r, pair, filter->keys[i]->mask, filter->is_mask_v2 ? 2 : 0);
    }
}

static const struct stock_filter {
    const char *name;
    const ProtobufCMessageDescriptor *message;
    void (*read)(reader *r, description *out, const void *message); /* NULL if there are no arguments */
    const char *own_name; /* NULL if it is the class's, or `read` sets it */
} stock[] = {
    {"FilterList", &sl_pb__list_filter__descriptor, read_list, NULL},
    {"SkipFilter", &sl_pb__wrapping_filter__descriptor, read_wrapping, "SKIP"},
    {"WhileMatchFilter", &sl_pb__wrapping_filter__descriptor, read_wrapping, "WHILE"},
    {"FilterWrapper", &sl_pb__wrapping_filter__descriptor, read_wrapping, NULL},
    {"RowFilter", &sl_pb__comparing_filter__descriptor, read_comparing, NULL},
    {"FamilyFilter", &sl_pb__comparing_filter__descriptor, read_comparing, NULL},
    {"QualifierFilter", &sl_pb__comparing_filter__descriptor, read_comparing, NULL},
    {"ValueFilter", &sl_pb__comparing_filter__descriptor, read_comparing, NULL},
    {"DependentColumnFilter", &sl_pb__dependent_column_filter__descriptor, read_dependent, NULL},
    {"ColumnValueFilter", &sl_pb__column_value_filter__descriptor, read_column_value, NULL},
    {"SingleColumnValueFilter", &sl_pb__column_value_filter__descriptor, read_single_column, NULL},
    {"SingleColumnValueExcludeFilter", &sl_pb__excluding_filter__descriptor, read_excluding, NULL},
    {"PrefixFilter", &sl_pb__optional_bytes__descriptor, read_prefix, NULL},
    {"InclusiveStopFilter", &sl_pb__required_bytes__descriptor, read_bytes, NULL},
    {"ColumnPrefixFilter", &sl_pb__required_bytes__descriptor, read_bytes, NULL},
    {"MultipleColumnPrefixFilter", &sl_pb__qualifiers_filter__descriptor, read_qualifiers, NULL},
    {"FirstKeyValueMatchingQualifiersFilter", &sl_pb__qualifiers_filter__descriptor, read_qualifiers, NULL},
    {"FirstKeyOnlyFilter", &sl_pb__empty__descriptor, NULL, NULL},
    {"KeyOnlyFilter", &sl_pb__key_only_filter__descriptor, read_key_only, NULL},
    {"PageFilter", &sl_pb__page_filter__descriptor, read_page, NULL},
    {"RandomRowFilter", &sl_pb__random_row_filter__descriptor, read_random, NULL},
    {"ColumnCountGetFilter", &sl_pb__counting_filter__descriptor, read_limit, NULL},
    {"ColumnPaginationFilter", &sl_pb__counting_filter__descriptor, read_pagination, NULL},
    {"TimestampsFilter", &sl_pb__timestamps_filter__descriptor, read_timestamps, NULL},
    {"ColumnRangeFilter", &sl_pb__bounds__descriptor, read_bounds, NULL},
    {"MultiRowRangeFilter", &sl_pb__multi_row_range_filter__descriptor, read_ranges, NULL},
    {"FuzzyRowFilter", &sl_pb__fuzzy_row_filter__descriptor, read_fuzzy, NULL},
};

static void read_stock(reader *r, description *out, const struct stock_filter *kind, sl_bytes serialized)
{
    const void *message = sl_rpc_unpack(r->call, kind->message, serialized);
    if (!message) {
        r->status = r->call->error.status;
        sl_error_prefix(&r->call->error, "%s", kind->name);
        return;
    }
    out->name = sl_text(kind->own_name ? kind->own_name : kind->name);
    if (kind->read)
        kind->read(r, out, message);
}

static void read_filter(reader *r, description *out, const SlPb__Filter *filter)
{
    r->unpacked += filter->serialized.len;
    if (r->status == SL_OK && r->nesting > SL_FILTER_MAX_NESTING)
        r->status = sl_filter_too_deep(&r->call->error);
    if (r->status == SL_OK && filter->serialized.len > SL_FILTER_MAX_SIZE)
        r->status = sl_filter_too_big(&r->call->error);
    if (r->unpacked > MOST_UNPACKED)
        refuse(r, SL_ILLEGAL_ARGUMENT, "the filter's levels together are larger than %d MB",
               MOST_UNPACKED >> 20);
    if (r->status != SL_OK)
        return;
    for (size_t i = 0; i < SL_COUNT_OF(stock); i++) {
        if (sl_rpc_is_stock_class(filter->name, stock[i].name)) {
            read_stock(r, out, &stock[i], sl_field_bytes(filter->serialized));
            return;
        }
    }
    *out = (description){.form = SL_FILTER_CLASS, .name = sl_text(filter->name)};
    add_bytes(r, out, filter->serialized);
}

sl_status sl_rpc_read_filter(sl_rpc_call *call, const SlPb__Filter *filter, sl_filter_description *out)
{
    reader r = {.call = call};
    *out = (description){0};
    read_filter(&r, out, filter);
    return r.status;
}
