/* From a serialized filter to the tree that means what HBase's parseFrom() makes of it. Values that a
 * constructor would refuse are left for the tree's builder to refuse. */
#include <inttypes.h>
#include <math.h>

#include "src/doors/rpc/common.pb-c.h"
#include "src/doors/rpc/filters/reader.h"
#include "src/engine/filter/builder.h"
#include "src/engine/filter/loader.h"

enum {
    /* Each level of nesting holds its own copy of all that is inside it. */
    MOST_UNPACKED = 16 * SL_FILTER_MAX_SIZE,
    NO_OP = 6,
    PREPARED_FIXED = 0xFF,
};

/* The first failure is kept, and after it nothing more is added. */
typedef struct reader {
    sl_rpc_call *call;
    sl_status status;
    int nesting;
    size_t unpacked;
    sl_buffer text;
} reader;

#define refuse(r, code, ...) \
    ((r)->status == SL_OK ? (void)((r)->status = sl_fail(&(r)->call->error, code, __VA_ARGS__)) : (void)0)

/* Takes over `item`, and returns it; or NULL after a failure. */
static json_t *add(reader *r, json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) != 0)
        refuse(r, SL_NO_MEMORY, "out of memory");
    return r->status == SL_OK ? item : NULL;
}

static void add_text(reader *r, json_t *array, sl_bytes prefix, sl_bytes bytes)
{
    sl_buffer_clear(&r->text);
    sl_buffer_reserve(&r->text, 0);
    sl_escape(&r->text, prefix);
    sl_escape(&r->text, bytes);
    add(r, array, r->text.failed ? NULL : json_stringn_nocheck((const char *)r->text.data, r->text.size));
}

static void add_bytes(reader *r, json_t *array, ProtobufCBinaryData bytes)
{
    add_text(r, array, (sl_bytes){0}, sl_field_bytes(bytes));
}

static void add_bytes_or_null(reader *r, json_t *array, bool is_there, ProtobufCBinaryData bytes)
{
    if (is_there)
        add_bytes(r, array, bytes);
    else
        add(r, array, json_null());
}

static void add_comparator(reader *r, json_t *tree, const SlPb__Comparator *comparator)
{
    if (r->status != SL_OK)
        return;
    sl_rpc_comparator read;
    r->status = sl_rpc_read_comparator(r->call, comparator, &read);
    add_text(r, tree, sl_buffer_bytes(&read.type), read.operand);
    sl_buffer_free(&read.type);
}

static void add_comparison(reader *r, json_t *tree, uint32_t op, const SlPb__Comparator *comparator)
{
    static const char *const symbols[] = {"<", "<=", "=", "!=", ">=", ">", [NO_OP] = "NO_OP"};
    if (op >= SL_COUNT_OF(symbols)) {
        refuse(r, SL_DO_NOT_RETRY, "there is no comparison %" PRIu32, op);
        return;
    }
    add(r, tree, json_string(symbols[op]));
    if (comparator)
        add_comparator(r, tree, comparator);
    else if (op == NO_OP) /* which never asks its comparator */
        add(r, tree, json_string("null:"));
    else
        refuse(r, SL_DO_NOT_RETRY, "a filter that compares has no comparator");
}

static void read_filter(reader *r, json_t *tree, const SlPb__Filter *filter);

static void add_member(reader *r, json_t *tree, const SlPb__Filter *member)
{
    r->nesting++;
    read_filter(r, add(r, tree, json_array()), member);
    r->nesting--;
}

static void read_list(reader *r, json_t *tree, const void *message)
{
    const SlPb__ListFilter *list = message;
    if (list->joint != 1 && list->joint != 2)
        refuse(r, SL_DO_NOT_RETRY, "FilterList has no operator %" PRIu32, list->joint);
    add(r, tree, json_string(list->joint == 1 ? "AND" : "OR"));
    for (size_t i = 0; i < list->n_members && r->status == SL_OK; i++)
        add_member(r, tree, list->members[i]);
}

static void read_wrapping(reader *r, json_t *tree, const void *message)
{
    add_member(r, tree, ((const SlPb__WrappingFilter *)message)->member);
}

static void read_comparing(reader *r, json_t *tree, const void *message)
{
    const SlPb__Comparing *comparing = ((const SlPb__ComparingFilter *)message)->comparing;
    add_comparison(r, tree, comparing->op, comparing->comparator);
}

static void read_dependent(reader *r, json_t *tree, const void *message)
{
    const SlPb__DependentColumnFilter *filter = message;
    add_bytes_or_null(r, tree, filter->has_family, filter->family);
    add_bytes_or_null(r, tree, filter->has_qualifier, filter->qualifier);
    add(r, tree, json_boolean(filter->drop_column));
    if (filter->comparing->comparator)
        add_comparison(r, tree, filter->comparing->op, filter->comparing->comparator);
}

static void add_column_test(reader *r, json_t *tree, const SlPb__ColumnValueFilter *filter)
{
    add_bytes_or_null(r, tree, filter->has_family, filter->family);
    add_bytes_or_null(r, tree, filter->has_qualifier, filter->qualifier);
    add_comparison(r, tree, filter->op, filter->comparator);
}

static void read_column_value(reader *r, json_t *tree, const void *message)
{
    const SlPb__ColumnValueFilter *filter = message;
    if (!filter->has_family || !filter->has_qualifier)
        refuse(r, SL_DO_NOT_RETRY, "ColumnValueFilter needs a family and a qualifier");
    add_column_test(r, tree, filter);
}

/* If `latest_only` is not sent it is false, although Java's constructors make it true. */
static void read_single_column(reader *r, json_t *tree, const void *message)
{
    const SlPb__ColumnValueFilter *filter = message;
    add_column_test(r, tree, filter);
    add(r, tree, json_boolean(filter->drop_if_missing));
    add(r, tree, json_boolean(filter->latest_only));
}

static void read_excluding(reader *r, json_t *tree, const void *message)
{
    read_single_column(r, tree, ((const SlPb__ExcludingFilter *)message)->test);
}

static void read_prefix(reader *r, json_t *tree, const void *message)
{
    const SlPb__OptionalBytes *prefix = message;
    add_bytes_or_null(r, tree, prefix->has_value, prefix->value);
}

static void read_bytes(reader *r, json_t *tree, const void *message)
{
    add_bytes(r, tree, ((const SlPb__RequiredBytes *)message)->value);
}

static void read_qualifiers(reader *r, json_t *tree, const void *message)
{
    const SlPb__QualifiersFilter *filter = message;
    for (size_t i = 0; i < filter->n_qualifiers; i++)
        add_bytes(r, tree, filter->qualifiers[i]);
}

static void read_key_only(reader *r, json_t *tree, const void *message)
{
    add(r, tree, json_boolean(((const SlPb__KeyOnlyFilter *)message)->length_as_value));
}

static void read_page(reader *r, json_t *tree, const void *message)
{
    add(r, tree, json_integer(((const SlPb__PageFilter *)message)->rows));
}

/* JSON has only finite numbers. No draw is below NaN, nor below 0. */
static void read_random(reader *r, json_t *tree, const void *message)
{
    double chance = ((const SlPb__RandomRowFilter *)message)->chance;
    add(r, tree, json_real(isnan(chance) ? 0 : fmax(-2, fmin(chance, 2))));
}

static void read_limit(reader *r, json_t *tree, const void *message)
{
    add(r, tree, json_integer(((const SlPb__CountingFilter *)message)->limit));
}

static void read_pagination(reader *r, json_t *tree, const void *message)
{
    const SlPb__CountingFilter *filter = message;
    read_limit(r, tree, filter);
    if (filter->has_from_qualifier)
        add_bytes(r, tree, filter->from_qualifier);
    else
        add(r, tree, json_integer(filter->offset));
}

static void read_timestamps(reader *r, json_t *tree, const void *message)
{
    const SlPb__TimestampsFilter *filter = message;
    json_t *timestamps = add(r, tree, json_array());
    for (size_t i = 0; i < filter->n_timestamps; i++)
        add(r, timestamps, json_integer(filter->timestamps[i]));
    add(r, tree, json_boolean(filter->seek));
}

static void read_bounds(reader *r, json_t *tree, const void *message)
{
    const SlPb__Bounds *bounds = message;
    add_bytes_or_null(r, tree, bounds->has_low, bounds->low);
    add(r, tree, json_boolean(bounds->includes_low));
    add_bytes_or_null(r, tree, bounds->has_high, bounds->high);
    add(r, tree, json_boolean(bounds->includes_high));
}

static void read_ranges(reader *r, json_t *tree, const void *message)
{
    const SlPb__MultiRowRangeFilter *filter = message;
    for (size_t i = 0; i < filter->n_ranges; i++)
        read_bounds(r, add(r, tree, json_array()), filter->ranges[i]);
}

/* Java's client sends a mask that it has prepared: 0xFF for a fixed byte, and for a wildcard 2, or in old
 * releases 0. Other clients send the user's 0 for fixed and 1 for wildcard. HBase takes a mask for prepared
 * if it could be, so from them a mask of only 0 fixes nothing. */
static void add_mask(reader *r, json_t *pair, ProtobufCBinaryData mask, uint8_t prepared_wildcard)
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
    add_bytes(r, pair, (ProtobufCBinaryData){mask.len, digits});
}

static void read_fuzzy(reader *r, json_t *tree, const void *message)
{
    const SlPb__FuzzyRowFilter *filter = message;
    for (size_t i = 0; i < filter->n_keys; i++) {
        json_t *pair = add(r, tree, json_array());
        add_bytes(r, pair, filter->keys[i]->key);
        add_mask(r, pair, filter->keys[i]->mask, filter->is_mask_v2 ? 2 : 0);
    }
}

static const struct stock_filter {
    const char *name;
    const ProtobufCMessageDescriptor *message;
    void (*read)(reader *r, json_t *tree, const void *message); /* NULL if there are no arguments */
    const char *tree_name; /* NULL if it is the class's; empty if `read` adds it */
} stock[] = {
    {"FilterList", &sl_pb__list_filter__descriptor, read_list, ""},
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

static void read_stock(reader *r, json_t *tree, const struct stock_filter *kind, sl_bytes serialized)
{
    const void *message = sl_rpc_unpack(r->call, kind->message, serialized);
    if (!message) {
        r->status = r->call->error.status;
        sl_error_prefix(&r->call->error, "%s", kind->name);
        return;
    }
    const char *name = kind->tree_name ? kind->tree_name : kind->name;
    if (*name)
        add(r, tree, json_string(name));
    if (kind->read)
        kind->read(r, tree, message);
}

static void read_filter(reader *r, json_t *tree, const SlPb__Filter *filter)
{
    r->unpacked += filter->serialized.len;
    if (r->status == SL_OK && r->nesting > SL_FILTER_MAX_NESTING)
        r->status = sl_filter_too_deep(&r->call->error);
    if (filter->serialized.len > SL_FILTER_MAX_SIZE)
        refuse(r, SL_ILLEGAL_ARGUMENT, "the filter is larger than %d MB", SL_FILTER_MAX_SIZE >> 20);
    if (r->unpacked > MOST_UNPACKED)
        refuse(r, SL_ILLEGAL_ARGUMENT, "the filter's levels together are larger than %d MB",
               MOST_UNPACKED >> 20);
    if (r->status != SL_OK)
        return;
    for (size_t i = 0; i < SL_COUNT_OF(stock); i++) {
        if (sl_rpc_is_stock_class(filter->name, stock[i].name)) {
            read_stock(r, tree, &stock[i], sl_field_bytes(filter->serialized));
            return;
        }
    }
    add_text(r, tree, sl_text(SL_CLASS_PREFIX), sl_text(filter->name));
    add_bytes(r, tree, filter->serialized);
}

sl_status sl_rpc_read_filter(sl_rpc_call *call, const SlPb__Filter *filter, json_t **tree)
{
    reader r = {.call = call, .text = {.memory = call->arena->memory}};
    *tree = json_array();
    read_filter(&r, *tree, filter);
    sl_buffer_free(&r.text);
    if (r.status != SL_OK) {
        json_decref(*tree);
        *tree = NULL;
    }
    return r.status;
}
