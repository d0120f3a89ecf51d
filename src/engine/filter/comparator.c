#define _GNU_SOURCE /* NOLINT: for memmem */
#include "src/engine/filter/comparator.h"

#include "src/engine/filter/decimal.h"
#include "src/engine/filter/keys.h"
#include "src/engine/filter/regex.h"

enum {
    ICONV_SIZE = 40 * 1024, /* what an open converter takes */
};

/* How a cell's bytes compare with the operand. For a comparator that only matches, a miss is BELOW. */
typedef enum outcome {
    FAILED = 0,
    BELOW = 1,
    EQUAL = 2,
    ABOVE = 4
} outcome;

typedef struct subject {
    sl_bytes bytes;
    const sl_cell *cell;
    sl_filter *filter;
} subject;

struct sl_filter_comparison {
    outcome (*compare)(const sl_filter_comparison *self, const subject *given);
    unsigned accepted; /* outcomes */
    sl_cell_part part;
    sl_bytes operand;
    int64_t number; /* a long's value, a component's offset, or which bit comparator it is */
    const sl_regex *regex;
    sl_charset *charset;
    sl_buffer *lowered; /* the bytes that a substring was last sought in */
    sl_loaded_comparator *loaded;
};

static outcome outcome_of(int order)
{
    if (order == 0)
        return EQUAL;
    return order < 0 ? BELOW : ABOVE;
}

static outcome compare_binary(const sl_filter_comparison *self, const subject *given)
{
    return outcome_of(sl_bytes_compare(given->bytes, self->operand));
}

static outcome compare_prefix(const sl_filter_comparison *self, const subject *given)
{
    size_t size = given->bytes.size < self->operand.size ? given->bytes.size : self->operand.size;
    return outcome_of(sl_compare(given->bytes.data, size, self->operand.data, self->operand.size));
}

/* A cell's bytes are never null. */
static outcome compare_null(const sl_filter_comparison *self, const subject *given)
{
    (void)self;
    (void)given;
    return BELOW;
}

/* The byte at an offset from the part's start, which may lie outside it. */
static uint8_t byte_at(const sl_filter_comparison *self, const subject *given, int64_t offset)
{
    if (offset >= 0 && offset < (int64_t)given->bytes.size)
        return given->bytes.data[offset];
    const sl_cell *cell = given->cell;
    offset += self->part >= SL_PART_FAMILY ? cell->row_size + 1 : 0;
    offset += self->part >= SL_PART_QUALIFIER ? cell->family_size : 0;
    offset += self->part >= SL_PART_VALUE ? cell->qualifier_size + (int64_t)sizeof cell->timestamp + 1 : 0;
    return sl_unchecked_byte(cell, offset);
}

/* HBase throws an unchecked exception, which reaches the client as an IOException. */
static outcome wrong_size(const subject *given, const char *needed)
{
    sl_error_set(sl_filter_failure(given->filter), SL_ILLEGAL_STATE, "%s, but found %zu in row %s", needed,
                 given->bytes.size, sl_show(sl_cell_row(given->cell)).text);
    return FAILED;
}

/* HBase checks the length only of a cell in an array: from a ByteBuffer it just takes eight bytes. */
static outcome compare_long(const sl_filter_comparison *self, const subject *given)
{
    if (given->bytes.size != 8 && !given->cell->in_byte_buffer)
        return wrong_size(given, "a long comparator needs 8 bytes");
    uint64_t bits = given->bytes.size >= 8 ? sl_load_u64(given->bytes.data) : 0;
    for (int i = 0; i < 8 && given->bytes.size < 8; i++)
        bits = bits << 8 | byte_at(self, given, i);
    return outcome_of(SL_ORDER((int64_t)bits, self->number));
}

static outcome compare_bits(const sl_filter_comparison *self, const subject *given)
{
    if (given->bytes.size != self->operand.size)
        return BELOW;
    for (size_t i = 0; i < self->operand.size; i++) {
        int both = given->bytes.data[i] & self->operand.data[i],
            either = given->bytes.data[i] | self->operand.data[i];
        if (self->number == SL_BIT_AND_COMPARATOR
                ? both != 0
                : either != (self->number == SL_BIT_XOR_COMPARATOR ? both : 0))
            return EQUAL;
    }
    return BELOW;
}

/* In an array, HBase reads beyond the part; from a ByteBuffer it takes a copy, and throws at its end. */
static outcome compare_component(const sl_filter_comparison *self, const subject *given)
{
    for (size_t i = 0; i < self->operand.size; i++) {
        int64_t offset = self->number + (int64_t)i;
        if (given->cell->in_byte_buffer && (offset < 0 || offset >= (int64_t)given->bytes.size))
            return wrong_size(given, "a component comparator needs more bytes");
        if (byte_at(self, given, offset) != self->operand.data[i])
            return outcome_of(byte_at(self, given, offset) - self->operand.data[i]);
    }
    return EQUAL;
}

static outcome compare_substring(const sl_filter_comparison *self, const subject *given)
{
    sl_buffer *text = self->lowered;
    sl_buffer_clear(text);
    sl_java_lower_case(text, given->bytes);
    if (sl_buffer_status(text, sl_filter_failure(given->filter)) != SL_OK)
        return FAILED;
    return memmem(text->data, text->size, self->operand.data, self->operand.size) ? EQUAL : BELOW;
}

static outcome name_row(const subject *given, sl_error *failure)
{
    sl_error_prefix(failure, "row %s", sl_show(sl_cell_row(given->cell)).text);
    return FAILED;
}

static outcome compare_regex(const sl_filter_comparison *self, const subject *given)
{
    sl_error *failure = sl_filter_failure(given->filter);
    bool found = false;
    if (!failure)
        return FAILED;
    if (sl_regex_find(self->regex, self->charset, given->bytes, &found, failure) == SL_OK)
        return found ? EQUAL : BELOW;
    return name_row(given, failure);
}

/* Given a cell in an array, HBase has Joni search the bytes before it. */
static outcome compare_joni(const sl_filter_comparison *self, const subject *given)
{
    if (given->cell->in_byte_buffer)
        return compare_regex(self, given);
    sl_error *failure = sl_filter_failure(given->filter);
    sl_error_set(failure, SL_UNSUPPORTED,
                 "use the JAVA engine: JONI is not supported for a cell on the heap, where HBase searches "
                 "the wrong bytes");
    return name_row(given, failure);
}

static outcome compare_decimal(const sl_filter_comparison *self, const subject *given)
{
    sl_error *failure = sl_filter_failure(given->filter);
    if (given->bytes.size <= SL_DECIMAL_SCALE_SIZE)
        return wrong_size(given, "a decimal needs at least 5 bytes");
    if (sl_decimal_check(given->bytes, failure) != SL_OK)
        return name_row(given, failure);
    return outcome_of(sl_decimal_compare(given->bytes, self->operand));
}

static outcome compare_loaded(const sl_filter_comparison *self, const subject *given)
{
    sl_error *failure = sl_filter_failure(given->filter);
    int order = 0;
    if (!failure || self->loaded->compare(self->loaded, given->bytes, given->cell->in_byte_buffer, &order,
                                          failure) != SL_OK)
        return FAILED;
    return outcome_of(SL_ORDER(0, order));
}

bool sl_comparison_is_no_op(const sl_filter_comparison *comparison)
{
    return comparison->accepted == 0;
}

bool sl_comparison_holds(sl_filter *filter, const sl_cell *cell)
{
    const sl_filter_comparison *comparison = ((sl_filter_node *)filter)->comparison;
    if (sl_comparison_is_no_op(comparison))
        return false;
    subject given = {{cell->value, cell->value_size}, cell, filter};
    if (comparison->part == SL_PART_ROW)
        given.bytes = sl_cell_row(cell);
    else if (comparison->part == SL_PART_FAMILY)
        given.bytes = sl_cell_family(cell);
    else if (comparison->part == SL_PART_QUALIFIER)
        given.bytes = sl_cell_qualifier(cell);
    return (comparison->accepted & comparison->compare(comparison, &given)) != 0;
}

static sl_status prepare_regex(sl_filter_comparison *self, const sl_comparator *given,
                               sl_filter_builder *builder, sl_error *err)
{
    if (given->type == SL_JONI_COMPARATOR)
        return sl_regex_compile(builder, given->operand, (int32_t)given->number, SL_REGEX_JONI, &self->regex,
                                err);
    if (given->type != SL_REGEX_COMPARATOR) {
        int32_t flags =
            SL_JAVA_DOTALL | (given->type == SL_REGEX_STRING_COMPARATOR ? 0 : SL_JAVA_CASE_INSENSITIVE);
        return sl_regex_compile(builder, given->operand, flags, SL_REGEX_VIA_CLIENT, &self->regex, err);
    }
    sl_status status = sl_charset_open(&builder->arena, given->name, &self->charset, err);
    if (status == SL_OK)
        status = sl_filter_builder_adopt(builder, sl_charset_close, self->charset, err);
    builder->regex_size += self->charset ? ICONV_SIZE : 0;
    return status != SL_OK ? status
                           : sl_regex_compile(builder, given->operand, (int32_t)given->number, SL_REGEX_JAVA,
                                              &self->regex, err);
}

static sl_status prepare_substring(sl_filter_comparison *self, sl_filter_builder *builder, sl_error *err)
{
    self->lowered = &builder->scratch;
    sl_buffer_clear(self->lowered);
    sl_java_lower_case(self->lowered, self->operand);
    self->operand = sl_buffer_bytes(self->lowered);
    return !self->lowered->failed && sl_arena_keep(&builder->arena, &self->operand) ? SL_OK
                                                                                    : sl_out_of_memory(err);
}

static sl_status prepare(sl_filter_comparison *self, const sl_comparator *given, sl_filter_builder *builder,
                         sl_error *err)
{
    static outcome (*const functions[])(const sl_filter_comparison *, const subject *) = {
        [SL_BINARY_COMPARATOR] = compare_binary,
        [SL_BINARY_PREFIX_COMPARATOR] = compare_prefix,
        [SL_SUBSTRING_COMPARATOR] = compare_substring,
        [SL_REGEX_STRING_COMPARATOR] = compare_regex,
        [SL_REGEX_STRING_NO_CASE_COMPARATOR] = compare_regex,
        [SL_REGEX_COMPARATOR] = compare_regex,
        [SL_JONI_COMPARATOR] = compare_joni,
        [SL_BIG_DECIMAL_COMPARATOR] = compare_decimal,
        [SL_LONG_COMPARATOR] = compare_long,
        [SL_COMPONENT_COMPARATOR] = compare_component,
        [SL_BIT_AND_COMPARATOR] = compare_bits,
        [SL_BIT_OR_COMPARATOR] = compare_bits,
        [SL_BIT_XOR_COMPARATOR] = compare_bits,
        [SL_NULL_COMPARATOR] = compare_null,
        [SL_CLASS_COMPARATOR] = compare_loaded};
    self->compare = functions[given->type];
    self->operand = given->operand;
    self->number = self->compare == compare_bits ? given->type : given->number;
    if (self->compare == compare_regex || self->compare == compare_joni)
        return prepare_regex(self, given, builder, err);
    if (given->type == SL_SUBSTRING_COMPARATOR)
        return prepare_substring(self, builder, err);
    if (given->type != SL_CLASS_COMPARATOR)
        return given->type == SL_BIG_DECIMAL_COMPARATOR ? sl_decimal_check(given->operand, err) : SL_OK;
    sl_status status = sl_filter_registry_load_comparator(builder->registry, given->name, given->operand,
                                                          &self->loaded, err);
    return status == SL_OK ? sl_filter_builder_adopt(builder, self->loaded->free, self->loaded, err) : status;
}

static unsigned outcomes_accepted_by(sl_bytes symbol)
{
    static const struct {
        const char *symbol;
        unsigned accepted;
    } operators[] = {{"<", BELOW},          {"<=", BELOW | EQUAL}, {"=", EQUAL},
                     {"!=", BELOW | ABOVE}, {">=", EQUAL | ABOVE}, {">", ABOVE}};
    for (size_t i = 0; i < SL_COUNT_OF(operators); i++)
        if (sl_bytes_equal(symbol, sl_text(operators[i].symbol)))
            return operators[i].accepted;
    return 0;
}

sl_status sl_comparison_build(const sl_filter_argument arguments[2], sl_cell_part part,
                              sl_filter_builder *builder, const sl_filter_comparison **out, sl_error *err)
{
    sl_filter_comparison *self = sl_filter_builder_alloc(builder, 1, sizeof *self);
    if (!self)
        return sl_out_of_memory(err);
    *self = (sl_filter_comparison){.accepted = outcomes_accepted_by(arguments[0].bytes), .part = part};
    if (self->accepted == 0 && !sl_bytes_equal(arguments[0].bytes, sl_text("NO_OP")))
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "'%s' is none of < <= = != >= >",
                       sl_show(arguments[0].bytes).text);
    *out = self;
    return prepare(self, arguments[1].comparator, builder, err);
}
