/* A filter as a client asked for it. The wire, the filter language and a JSON tree all become one of these.
 * It is plain data, and only sl_filter_plan_new() says whether it makes sense. */
#ifndef SRC_ENGINE_FILTER_DESCRIPTION_H
#define SRC_ENGINE_FILTER_DESCRIPTION_H

#include "store/base/arena.h"
#include "store/base/bytes.h"

enum {
    SL_FILTER_MAX_NESTING = 100,
    SL_FILTER_MAX_SIZE = 16 * 1024 * 1024,
};

/* In text, before a Java class's name. */
#define SL_CLASS_PREFIX "class:"

typedef enum sl_comparator_type {
    SL_BINARY_COMPARATOR,
    SL_BINARY_PREFIX_COMPARATOR,
    SL_SUBSTRING_COMPARATOR,
    SL_REGEX_STRING_COMPARATOR, /* these two stand for a pattern as it is given to HBase's client */
    SL_REGEX_STRING_NO_CASE_COMPARATOR,
    SL_REGEX_COMPARATOR, /* and these two as it reaches the server, with its flags in `number` */
    SL_JONI_COMPARATOR,
    SL_BIG_DECIMAL_COMPARATOR,
    SL_LONG_COMPARATOR,      /* of `number` */
    SL_COMPONENT_COMPARATOR, /* at the offset `number` */
    SL_BIT_AND_COMPARATOR,
    SL_BIT_OR_COMPARATOR,
    SL_BIT_XOR_COMPARATOR,
    SL_NULL_COMPARATOR,
    SL_CLASS_COMPARATOR,
} sl_comparator_type;

typedef struct sl_comparator {
    sl_comparator_type type;
    int64_t number;
    sl_bytes name;    /* of a charset or a class */
    sl_bytes operand; /* bytes, a pattern, or a serialized object */
} sl_comparator;

typedef enum sl_argument_type {
    SL_ARGUMENT_NULL,
    SL_ARGUMENT_BYTES, /* which also serve for an operator's symbol, and for a comparator's text */
    SL_ARGUMENT_FLAG,
    SL_ARGUMENT_INTEGER,
    SL_ARGUMENT_REAL,
    SL_ARGUMENT_COMPARATOR,
    SL_ARGUMENT_LIST, /* the arguments of `inner`, which has no name */
    SL_ARGUMENT_FILTER,
} sl_argument_type;

typedef struct sl_filter_argument {
    sl_argument_type type;
    union {
        sl_bytes bytes; /* empty in a null */
        bool flag;
        int64_t integer;
        double real;
        sl_comparator *comparator;
        struct sl_filter_description *inner;
    };
} sl_filter_argument;

typedef enum sl_filter_form {
    SL_FILTER_NAMED,    /* one of docs/reference/filters.md, or a custom filter */
    SL_FILTER_CLASS,    /* a Java class, whose one argument is the serialized filter */
    SL_FILTER_LANGUAGE, /* `name` is a whole string in the filter language */
} sl_filter_form;

typedef struct sl_filter_description {
    sl_filter_form form;
    sl_bytes name;
    sl_filter_argument *at;
    size_t count, capacity;
    size_t offset; /* of its term, if it was parsed from the language */
} sl_filter_description;

/* Appends an argument, which may move the others. False when memory has run out. */
bool sl_filter_add(sl_arena *arena, sl_filter_description *filter, sl_filter_argument argument);

/* Appends an empty list or filter, for the caller to fill. NULL when memory has run out. */
sl_filter_description *sl_filter_add_inner(sl_arena *arena, sl_filter_description *filter,
                                           sl_argument_type type);

/* Copies all of it, with a terminator after each string. Refuses one that is too large or too deep. */
sl_status sl_filter_copy(sl_arena *arena, const sl_filter_description *filter, sl_filter_description **out,
                         sl_error *err);

/* Between a comparator and its text, such as "binary:abc". `text` has a terminator, and is borrowed. */
sl_status sl_comparator_parse(sl_bytes text, sl_comparator *out, sl_error *err);
void sl_comparator_print(const sl_comparator *comparator, sl_buffer *out);

static inline bool sl_filter_flag(const sl_filter_description *filter, size_t index, bool otherwise)
{
    return index < filter->count ? filter->at[index].flag : otherwise;
}

#define sl_filter_too_deep(err) \
    sl_fail(err, SL_ILLEGAL_ARGUMENT, "filters are nested more than %d deep", SL_FILTER_MAX_NESTING)
#define sl_filter_too_big(err) \
    sl_fail(err, SL_ILLEGAL_ARGUMENT, "the filter is larger than %d MB", SL_FILTER_MAX_SIZE >> 20)

#endif
