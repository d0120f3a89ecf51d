#define _GNU_SOURCE /* NOLINT: for memmem */
#include "src/engine/filter/comparator.h"

#include <errno.h>
#include <stdlib.h>

#include "src/engine/filter/decimal.h"
#include "src/engine/filter/keys.h"
#include "src/engine/filter/loader.h"
#include "src/engine/filter/regex.h"

/* How the cell's bytes stand to the operand. HBase's comparators that only match or miss call a miss BELOW.
 */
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

struct sl_comparison {
    outcome (*compare)(const sl_comparison *self, const subject *given);
    unsigned accepted; /* outcomes */
    sl_cell_part part;
    sl_bytes operand;
    int64_t number; /* a long's value, a component's offset, a bit operator's first letter, or flags */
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

static outcome compare_binary(const sl_comparison *self, const subject *given)
{
    return outcome_of(sl_bytes_compare(given->bytes, self->operand));
}

static outcome compare_prefix(const sl_comparison *self, const subject *given)
{
    size_t size = given->bytes.size < self->operand.size ? given->bytes.size : self->operand.size;
    return outcome_of(sl_compare(given->bytes.data, size, self->operand.data, self->operand.size));
}

/* A cell's bytes are never null. */
static outcome compare_null(const sl_comparison *self, const subject *given)
{
    (void)self;
    (void)given;
    return BELOW;
}

/* The byte at an offset from the part's start, which may lie outside it. */
static uint8_t byte_at(const sl_comparison *self, const subject *given, int64_t offset)
{
    if (offset >= 0 && offset < (int64_t)given->bytes.size)
        return given->bytes.data[offset];
    const sl_cell *cell = given->cell;
    offset += self->part >= SL_PART_FAMILY ? cell->row_size + 1 : 0;
    offset += self->part >= SL_PART_QUALIFIER ? cell->family_size : 0;
    offset += self->part >= SL_PART_VALUE ? cell->qualifier_size + sizeof cell->timestamp + 1 : 0;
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
static outcome compare_long(const sl_comparison *self, const subject *given)
{
    if (given->bytes.size != 8 && !given->cell->in_byte_buffer)
        return wrong_size(given, "a long comparator needs 8 bytes");
    uint64_t bits = given->bytes.size >= 8 ? sl_load_u64(given->bytes.data) : 0;
    for (int i = 0; i < 8 && given->bytes.size < 8; i++)
        bits = bits << 8 | byte_at(self, given, i);
    return outcome_of(((int64_t)bits > self->number) - ((int64_t)bits < self->number));
}

static outcome compare_bits(const sl_comparison *self, const subject *given)
{
    if (given->bytes.size != self->operand.size)
        return BELOW;
    for (size_t i = 0; i < self->operand.size; i++) {
        int both = given->bytes.data[i] & self->operand.data[i],
            either = given->bytes.data[i] | self->operand.data[i];
        if (self->number == 'A' ? both != 0 : either != (self->number == 'X' ? both : 0))
            return EQUAL;
    }
    return BELOW;
}

/* In an array, HBase reads beyond the part; from a ByteBuffer it takes a copy, and throws at its end. */
static outcome compare_component(const sl_comparison *self, const subject *given)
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

static outcome compare_substring(const sl_comparison *self, const subject *given)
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

static outcome compare_regex(const sl_comparison *self, const subject *given)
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
static outcome compare_joni(const sl_comparison *self, const subject *given)
{
    if (given->cell->in_byte_buffer)
        return compare_regex(self, given);
    sl_error *failure = sl_filter_failure(given->filter);
    sl_error_set(failure, SL_UNSUPPORTED,
                 "use the JAVA engine: JONI is not supported for a cell on the heap, where HBase searches "
                 "the wrong bytes");
    return name_row(given, failure);
}

static outcome compare_decimal(const sl_comparison *self, const subject *given)
{
    sl_error *failure = sl_filter_failure(given->filter);
    if (given->bytes.size <= SL_DECIMAL_SCALE_SIZE)
        return wrong_size(given, "a decimal needs at least 5 bytes");
    if (sl_decimal_check(given->bytes, failure) != SL_OK)
        return name_row(given, failure);
    return outcome_of(sl_decimal_compare(given->bytes, self->operand));
}

static outcome compare_loaded(const sl_comparison *self, const subject *given)
{
    sl_error *failure = sl_filter_failure(given->filter);
    int order = 0;
    if (!failure || self->loaded->compare(self->loaded, given->bytes, given->cell->in_byte_buffer, &order,
                                          failure) != SL_OK)
        return FAILED;
    return outcome_of((order < 0) - (order > 0));
}

bool sl_comparison_is_no_op(const sl_comparison *comparison)
{
    return comparison->accepted == 0;
}

bool sl_comparison_holds(const sl_comparison *comparison, const sl_cell *cell, sl_filter *filter)
{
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

/* Takes `prefix` off the operand, if it is there. */
static bool take(sl_comparison *self, const char *prefix)
{
    size_t size = strlen(prefix);
    if (!sl_bytes_start_with(self->operand, sl_text(prefix)))
        return false;
    self->operand = (sl_bytes){self->operand.data + size, self->operand.size - size};
    return true;
}

/* Takes a decimal number that ends at a colon or at the end. Arguments have a terminator. */
static sl_status take_number(sl_comparison *self, bool before_colon, int64_t largest, sl_error *err)
{
    const char *text = (const char *)self->operand.data;
    char *end = NULL;
    errno = 0;
    self->number = strtoll(text, &end, 10);
    size_t size = (size_t)(end - text);
    bool is_whole = before_colon ? *end == ':' : size == self->operand.size;
    if (size == 0 || !is_whole || errno != 0 || *text <= ' ' || self->number > largest)
        return sl_fail(err, SL_NUMBER_FORMAT, "expected a number%s in '%s'",
                       before_colon ? " and a colon" : "", sl_show(self->operand).text);
    size += before_colon;
    self->operand = (sl_bytes){self->operand.data + size, self->operand.size - size};
    return SL_OK;
}

static sl_status take_name(sl_comparison *self, sl_bytes *name, sl_error *err)
{
    const uint8_t *colon = memchr(self->operand.data, ':', self->operand.size);
    if (!colon)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "expected a name and a colon in '%s'",
                       sl_show(self->operand).text);
    *name = (sl_bytes){self->operand.data, (size_t)(colon - self->operand.data)};
    self->operand = (sl_bytes){colon + 1, self->operand.size - name->size - 1};
    return SL_OK;
}

static sl_status read_component(sl_comparison *self, sl_error *err)
{
    self->compare = compare_component;
    return take_number(self, true, INT32_MAX, err);
}

static sl_status read_bits(sl_comparison *self, sl_error *err)
{
    self->compare = compare_bits;
    self->number = self->operand.data[0];
    if (take(self, "AND:") || take(self, "OR:") || take(self, "XOR:"))
        return SL_OK;
    return sl_fail(err, SL_ILLEGAL_ARGUMENT, "expected AND:, OR: or XOR: after bit:");
}

static sl_status read_regex(sl_comparison *self, int32_t flags, sl_filter_builder *builder, sl_error *err)
{
    self->compare = compare_regex;
    return sl_regex_compile(builder, self->operand, SL_JAVA_DOTALL | flags, SL_REGEX_VIA_CLIENT, &self->regex,
                            err);
}

static sl_status take_flags(sl_comparison *self, sl_error *err)
{
    sl_status status = take_number(self, true, INT32_MAX, err);
    if (status == SL_OK && self->number < INT32_MIN)
        return sl_fail(err, SL_NUMBER_FORMAT, "the flags must be a 32-bit integer");
    return status;
}

static sl_status read_regex_with_flags(sl_comparison *self, sl_filter_builder *builder, sl_error *err)
{
    self->compare = compare_regex;
    sl_bytes name = {0};
    sl_status status = take_flags(self, err);
    if (status == SL_OK)
        status = take_name(self, &name, err);
    if (status == SL_OK)
        status = sl_charset_open(&builder->arena, name, &self->charset, err);
    if (status == SL_OK)
        status = sl_filter_builder_adopt(builder, sl_charset_close, self->charset, err);
    if (status != SL_OK)
        return status;
    return sl_regex_compile(builder, self->operand, (int32_t)self->number, SL_REGEX_JAVA, &self->regex, err);
}

static sl_status read_joni(sl_comparison *self, sl_filter_builder *builder, sl_error *err)
{
    self->compare = compare_joni;
    sl_status status = take_flags(self, err);
    if (status != SL_OK)
        return status;
    return sl_regex_compile(builder, self->operand, (int32_t)self->number, SL_REGEX_JONI, &self->regex, err);
}

static sl_status read_class(sl_comparison *self, sl_filter_builder *builder, sl_error *err)
{
    self->compare = compare_loaded;
    sl_bytes name = {0};
    sl_status status = take_name(self, &name, err);
    if (status == SL_OK)
        status =
            sl_filter_registry_load_comparator(builder->registry, name, self->operand, &self->loaded, err);
    return status == SL_OK ? sl_filter_builder_adopt(builder, self->loaded->free, self->loaded, err) : status;
}

static sl_status read_substring(sl_comparison *self, sl_filter_builder *builder, sl_error *err)
{
    self->compare = compare_substring;
    self->lowered = &builder->scratch;
    builder->scratch.memory = builder->arena.memory;
    sl_buffer_clear(self->lowered);
    sl_java_lower_case(self->lowered, self->operand);
    self->operand = sl_buffer_bytes(self->lowered);
    return !self->lowered->failed && sl_arena_keep(&builder->arena, &self->operand) ? SL_OK
                                                                                    : sl_out_of_memory(err);
}

static sl_status read_comparator(sl_comparison *self, sl_filter_builder *builder, sl_error *err)
{
    if (take(self, "regexstring:"))
        return read_regex(self, 0, builder, err);
    if (take(self, "regexstringnocase:"))
        return read_regex(self, SL_JAVA_CASE_INSENSITIVE, builder, err);
    if (take(self, "regex:"))
        return read_regex_with_flags(self, builder, err);
    if (take(self, "joni:"))
        return read_joni(self, builder, err);
    if (take(self, SL_CLASS_PREFIX))
        return read_class(self, builder, err);
    if (take(self, "bigdecimal:")) {
        self->compare = compare_decimal;
        return sl_decimal_check(self->operand, err);
    }
    if (take(self, "substring:"))
        return read_substring(self, builder, err);
    if (take(self, "component:"))
        return read_component(self, err);
    if (take(self, "bit:"))
        return read_bits(self, err);
    if (take(self, "long:")) {
        self->compare = compare_long;
        return take_number(self, false, INT64_MAX, err);
    }
    if (take(self, "binary:"))
        self->compare = compare_binary;
    else if (take(self, "binaryprefix:"))
        self->compare = compare_prefix;
    else if (take(self, "null:"))
        self->compare = compare_null;
    else
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "'%s' does not start with a comparator's type and a colon",
                       sl_show(self->operand).text);
    return SL_OK;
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
                              sl_filter_builder *builder, const sl_comparison **out, sl_error *err)
{
    sl_comparison *self = sl_filter_builder_alloc(builder, 1, sizeof *self);
    if (!self)
        return sl_out_of_memory(err);
    *self = (sl_comparison){
        .accepted = outcomes_accepted_by(arguments[0].bytes), .part = part, .operand = arguments[1].bytes};
    if (self->accepted == 0 && !sl_bytes_equal(arguments[0].bytes, sl_text("NO_OP")))
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "'%s' is none of < <= = != >= >",
                       sl_show(arguments[0].bytes).text);
    *out = self;
    return read_comparator(self, builder, err);
}
