#include "src/engine/filter/description.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

bool sl_filter_add(sl_arena *arena, sl_filter_description *filter, sl_filter_argument argument)
{
    if (filter->count == filter->capacity) {
        sl_filter_argument *moved = sl_arena_alloc(arena, (2 * filter->count + 2) * sizeof argument);
        if (!moved)
            return false;
        filter->at = filter->count > 0 ? memcpy(moved, filter->at, filter->count * sizeof argument) : moved;
        filter->capacity = 2 * filter->count + 2;
    }
    filter->at[filter->count++] = argument;
    return true;
}

sl_filter_description *sl_filter_add_inner(sl_arena *arena, sl_filter_description *filter,
                                           sl_argument_type type)
{
    sl_filter_description *inner = sl_arena_alloc(arena, sizeof *inner);
    if (!inner || !sl_filter_add(arena, filter, (sl_filter_argument){type, .inner = inner}))
        return NULL;
    return memset(inner, 0, sizeof *inner);
}

/* A filter's size is the bytes of its strings, and one for each argument. */
typedef struct copier {
    sl_arena *arena;
    size_t size;
    sl_status status;
    sl_error *err;
} copier;

/* Of `size` bytes, which count for `weight`. NULL after a failure. */
static void *duplicate(copier *self, const void *data, size_t size, size_t weight)
{
    if (self->status == SL_OK && (self->size += weight) > SL_FILTER_MAX_SIZE)
        self->status = sl_filter_too_big(self->err);
    sl_bytes bytes = {data, size};
    if (self->status == SL_OK && !sl_arena_keep(self->arena, &bytes))
        self->status = sl_out_of_memory(self->err);
    return self->status == SL_OK ? (void *)bytes.data : NULL;
}

static void keep(copier *self, sl_bytes *bytes)
{
    bytes->data = duplicate(self, bytes->data, bytes->size, bytes->size);
}

static sl_filter_description *copy_of(copier *self, const sl_filter_description *filter, int nesting)
{
    if (self->status == SL_OK && nesting > SL_FILTER_MAX_NESTING + 1) /* the innermost may have a list */
        self->status = sl_filter_too_deep(self->err);
    sl_filter_description *copy = duplicate(self, filter, sizeof *filter, 0);
    if (!copy)
        return NULL;
    keep(self, &copy->name);
    copy->at = duplicate(self, filter->at, filter->count * sizeof *filter->at, filter->count);
    copy->capacity = copy->count;
    for (size_t i = 0; i < copy->count && self->status == SL_OK; i++) {
        sl_filter_argument *argument = &copy->at[i];
        if (argument->type == SL_ARGUMENT_LIST || argument->type == SL_ARGUMENT_FILTER) {
            argument->inner = copy_of(self, argument->inner, nesting + 1);
        } else if (argument->type == SL_ARGUMENT_BYTES) {
            keep(self, &argument->bytes);
        } else if (argument->type == SL_ARGUMENT_COMPARATOR &&
                   (argument->comparator = duplicate(self, argument->comparator, sizeof(sl_comparator), 0))) {
            keep(self, &argument->comparator->name);
            keep(self, &argument->comparator->operand);
        }
    }
    return copy;
}

sl_status sl_filter_copy(sl_arena *arena, const sl_filter_description *filter, sl_filter_description **out,
                         sl_error *err)
{
    copier self = {.arena = arena, .err = err};
    sl_filter_description *copy = copy_of(&self, filter, 0);
    *out = self.status == SL_OK ? copy : NULL;
    return self.status;
}

/* A comparator's text is its prefix, its number and its name, each with a colon, and then its operand. */
static const struct {
    const char *prefix;
    bool has_number, has_name;
} spellings[] = {
    [SL_BINARY_COMPARATOR] = {.prefix = "binary:"},
    [SL_BINARY_PREFIX_COMPARATOR] = {.prefix = "binaryprefix:"},
    [SL_SUBSTRING_COMPARATOR] = {.prefix = "substring:"},
    [SL_REGEX_STRING_COMPARATOR] = {.prefix = "regexstring:"},
    [SL_REGEX_STRING_NO_CASE_COMPARATOR] = {.prefix = "regexstringnocase:"},
    [SL_REGEX_COMPARATOR] = {.prefix = "regex:", .has_number = true, .has_name = true},
    [SL_JONI_COMPARATOR] = {.prefix = "joni:", .has_number = true},
    [SL_BIG_DECIMAL_COMPARATOR] = {.prefix = "bigdecimal:"},
    [SL_LONG_COMPARATOR] = {.prefix = "long:", .has_number = true}, /* which ends the text, with no colon */
    [SL_COMPONENT_COMPARATOR] = {.prefix = "component:", .has_number = true},
    [SL_BIT_AND_COMPARATOR] = {.prefix = "bit:AND:"},
    [SL_BIT_OR_COMPARATOR] = {.prefix = "bit:OR:"},
    [SL_BIT_XOR_COMPARATOR] = {.prefix = "bit:XOR:"},
    [SL_NULL_COMPARATOR] = {.prefix = "null:"},
    [SL_CLASS_COMPARATOR] = {.prefix = SL_CLASS_PREFIX, .has_name = true},
};

static sl_bytes without_first(sl_bytes bytes, size_t count)
{
    return (sl_bytes){bytes.data + count, bytes.size - count};
}

static sl_status take_number(sl_comparator *self, sl_error *err)
{
    const char *text = (const char *)self->operand.data;
    char *end = NULL;
    errno = 0;
    self->number = strtoll(text, &end, 10);
    size_t size = (size_t)(end - text);
    bool is_long = self->type == SL_LONG_COMPARATOR;
    bool fits = is_long ? size == self->operand.size : *end == ':' && self->number == (int32_t)self->number;
    if (size == 0 || !fits || errno != 0 || *text <= ' ')
        return sl_fail(err, SL_NUMBER_FORMAT, "expected a number%s in '%s'",
                       is_long ? "" : " of 32 bits and a colon", sl_show(self->operand).text);
    self->operand = without_first(self->operand, size + !is_long);
    return SL_OK;
}

sl_status sl_comparator_parse(sl_bytes text, sl_comparator *out, sl_error *err)
{
    size_t type = 0;
    while (!sl_bytes_start_with(text, sl_text(spellings[type].prefix)))
        if (++type == SL_COUNT_OF(spellings))
            return sl_fail(err, SL_ILLEGAL_ARGUMENT,
                           "'%s' does not start with a comparator's type and a colon", sl_show(text).text);
    *out = (sl_comparator){(sl_comparator_type)type,
                           .operand = without_first(text, strlen(spellings[type].prefix))};
    sl_status status = spellings[type].has_number ? take_number(out, err) : SL_OK;
    if (status != SL_OK || !spellings[type].has_name)
        return status;
    const uint8_t *colon = memchr(out->operand.data, ':', out->operand.size);
    if (!colon)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "expected a name and a colon in '%s'",
                       sl_show(out->operand).text);
    out->name = (sl_bytes){out->operand.data, (size_t)(colon - out->operand.data)};
    out->operand = without_first(out->operand, out->name.size + 1);
    return SL_OK;
}

void sl_comparator_print(const sl_comparator *comparator, sl_buffer *out)
{
    sl_buffer_add(out, sl_text(spellings[comparator->type].prefix));
    if (spellings[comparator->type].has_number)
        sl_buffer_printf(out, "%" PRId64 "%s", comparator->number,
                         comparator->type == SL_LONG_COMPARATOR ? "" : ":");
    if (spellings[comparator->type].has_name) {
        sl_buffer_add(out, comparator->name);
        sl_buffer_add_u8(out, ':');
    }
    sl_buffer_add(out, comparator->operand);
}
