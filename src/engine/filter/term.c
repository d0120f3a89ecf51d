/* One `Name(arguments)` of the filter language. */
#include <strings.h>

#include "src/engine/filter/language.h"

typedef struct term_reader {
    sl_bytes term;
    size_t at, next; /* where this argument starts, and where to look for another */
    bool quoted;
    sl_buffer word; /* this argument, without its quotes */
    sl_arena *arena;
    bool tests_equality;
    sl_error *err;
} term_reader;

#define bad_argument(reader, ...) \
    sl_fail((reader)->err, SL_ILLEGAL_ARGUMENT, "Incorrect filter string: " __VA_ARGS__)

static bool has_doubled_quote(sl_bytes text, size_t at)
{
    return text.data[at] == '\'' && at + 1 < text.size && text.data[at + 1] == '\'';
}

size_t sl_filter_term_size(sl_bytes text)
{
    bool quoted = false;
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] == '\'')
            quoted = !quoted;
        else if (text.data[at] == ')' && !quoted)
            return at + 1;
    }
    return 0;
}

static bool is_separator(uint8_t byte)
{
    return byte == ' ' || byte == ',' || byte == ')';
}

/* SL_END after the last. HBase takes the byte after a closing quote for a separator, whatever it is. */
static sl_status read_word(term_reader *reader)
{
    sl_bytes term = reader->term;
    size_t at = reader->next;
    while (at < term.size && is_separator(term.data[at]))
        at++;
    if (at >= term.size)
        return SL_END;
    reader->at = at;
    reader->quoted = term.data[at] == '\'';
    sl_buffer_clear(&reader->word);
    if (reader->quoted) {
        for (at++; at < term.size && (term.data[at] != '\'' || has_doubled_quote(term, at)); at++) {
            sl_buffer_add_u8(&reader->word, term.data[at]);
            at += term.data[at] == '\'';
        }
        if (at == term.size)
            return sl_fail(reader->err, SL_ILLEGAL_ARGUMENT,
                           "Incorrect argument list: a quote is not closed");
        at += 2;
    } else {
        for (; !is_separator(term.data[at]); at++)
            sl_buffer_add_u8(&reader->word, term.data[at]);
    }
    reader->next = at;
    return sl_buffer_status(&reader->word, reader->err);
}

static bool word_is(const term_reader *reader, const char *text)
{
    return !reader->quoted && reader->word.size == strlen(text) &&
           strncasecmp((const char *)reader->word.data, text, reader->word.size) == 0;
}

static bool word_starts_with(const term_reader *reader, const char *text)
{
    return sl_bytes_start_with(sl_buffer_bytes(&reader->word), sl_text(text));
}

/* HBase notices an overflow only if it leaves the number negative, and reads a lone "-" as 0. */
static sl_status read_integer(term_reader *reader, uint64_t largest, sl_filter_argument *out)
{
    bool negative = word_starts_with(reader, "-"), valid = !reader->quoted;
    uint64_t size = 0;
    for (size_t i = negative; valid && i < reader->word.size; i++) {
        unsigned digit = (unsigned)reader->word.data[i] - '0';
        size = size * 10 + digit;
        valid = digit <= 9 && size <= INT64_MAX;
    }
    if (!valid || size > largest)
        return bad_argument(reader, "expected a bare integer up to %llu", (unsigned long long)largest);
    *out = (sl_filter_argument){SL_ARGUMENT_INTEGER, .integer = negative ? -(int64_t)size : (int64_t)size};
    return SL_OK;
}

static sl_status check_comparator(term_reader *reader, bool must_suit_operator)
{
    if (word_starts_with(reader, "binary:") || word_starts_with(reader, "binaryprefix:"))
        return SL_OK;
    if (!word_starts_with(reader, "substring:") && !word_starts_with(reader, "regexstring:") &&
        !word_starts_with(reader, "regexstringnocase:"))
        return bad_argument(reader,
                            "a comparator starts with binary:, binaryprefix:, substring:, regexstring: or "
                            "regexstringnocase:");
    if (must_suit_operator && !reader->tests_equality)
        return bad_argument(reader, "this comparator works only with = and !=");
    return SL_OK;
}

static sl_status check_text(term_reader *reader, char letter)
{
    if (letter == 'w')
        return SL_OK;
    if (letter == 'o') {
        reader->tests_equality = word_is(reader, "=") || word_is(reader, "!=");
        bool tests_order =
            word_is(reader, "<") || word_is(reader, "<=") || word_is(reader, ">") || word_is(reader, ">=");
        return reader->tests_equality || tests_order ? SL_OK
                                                     : bad_argument(reader, "expected one of < <= = != >= >");
    }
    if (!reader->quoted)
        return bad_argument(reader, "expected a string in single quotes");
    return letter == 'c' || letter == 'e' ? check_comparator(reader, letter == 'e') : SL_OK;
}

static sl_status convert_word(term_reader *reader, char letter, sl_filter_argument *out)
{
    if (letter == 'i' || letter == 'l')
        return read_integer(reader, letter == 'i' ? INT32_MAX : INT64_MAX, out);
    if (letter == 'b') {
        *out = (sl_filter_argument){SL_ARGUMENT_FLAG, .flag = word_is(reader, "true")};
        return out->flag || word_is(reader, "false") ? SL_OK : bad_argument(reader, "expected true or false");
    }
    sl_status status = check_text(reader, letter);
    bool is_null = letter == 'n' && reader->word.size == 0;
    *out = (sl_filter_argument){is_null ? SL_ARGUMENT_NULL : SL_ARGUMENT_BYTES,
                                .bytes = sl_buffer_bytes(&reader->word)};
    return status != SL_OK || sl_arena_keep(reader->arena, &out->bytes) ? status
                                                                        : sl_out_of_memory(reader->err);
}

static sl_status read_arguments(term_reader *reader, const char *signature, sl_filter_description *into)
{
    sl_status status;
    while ((status = read_word(reader)) == SL_OK) {
        signature += *signature == '|';
        if (*signature == '\0')
            return bad_argument(reader, "too many arguments");
        sl_filter_argument argument = {0};
        status = convert_word(reader, *signature, &argument);
        if (status != SL_OK)
            return status;
        if (!sl_filter_add(reader->arena, into, argument))
            return sl_out_of_memory(reader->err);
        signature += signature[1] != '*';
    }
    if (status != SL_END)
        return status;
    reader->at = 0;
    if (*signature != '\0' && *signature != '|' && signature[1] != '*')
        return bad_argument(reader, "too few arguments");
    return SL_OK;
}

/* HBase ignores whatever lies between the name's first space and the parenthesis. */
sl_status sl_filter_term_read(sl_filter_builder *builder, sl_bytes term, sl_filter_description *out,
                              size_t *fault, sl_error *err)
{
    *fault = 0;
    const uint8_t *open = memchr(term.data, '(', term.size);
    if (!open)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "Incorrect Filter Name: expected Name(arguments)");
    size_t open_at = (size_t)(open - term.data);
    const uint8_t *space = memchr(term.data, ' ', open_at);
    sl_bytes name = {term.data, space ? (size_t)(space - term.data) : open_at};
    const sl_filter_kind *kind = sl_filter_registry_find(builder->registry, name);
    if (!kind || !kind->syntax)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "Filter Name %s not supported", sl_show(name).text);

    out->name = sl_text(kind->name);
    sl_arena *arena = &builder->arena;
    sl_filter_description *into =
        kind->inner_signature ? sl_filter_add_inner(arena, out, SL_ARGUMENT_LIST) : out;
    term_reader reader = {
        .term = term, .next = open_at + 1, .word = {.memory = arena->memory}, .arena = arena, .err = err};
    sl_status status = into ? read_arguments(&reader, kind->syntax, into) : sl_out_of_memory(err);
    sl_buffer_free(&reader.word);
    *fault = reader.at;
    return status;
}
