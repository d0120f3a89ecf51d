/* The parts of a Java pattern that match one character. Each is emitted as the inside of a PCRE2 class. */
#include <strings.h>

#include "src/engine/filter/java_reader.h"

enum {
    NO_LITERAL = -1,
    LAST_CHARACTER = 0x10FFFF,
};

#define CATEGORIES                                                                                           \
    " L Lu Ll Lt Lm Lo LC M Mn Mc Me N Nd Nl No P Pc Pd Ps Pe Pi Pf Po S Sm Sc Sk So Z Zs Zl Zp C Cc Cf Cs " \
    "Co Cn "

typedef struct property_name {
    char text[64];
} property_name;

static bool is_listed(const char *name, const char *list)
{
    size_t size = strlen(name);
    for (const char *at = list; size > 0 && (at = strstr(at, name)); at++)
        if (at > list && at[-1] == ' ' && at[size] == ' ')
            return true;
    return false;
}

static property_name read_property_name(sl_java_reader *reader)
{
    property_name name = {{0}};
    bool is_braced = sl_java_take(reader, '{');
    size_t size = 0, limit = is_braced ? sizeof name.text - 1 : 1;
    while (size < limit && (sl_java_is_letter(sl_java_peek(reader)) ||
                            sl_java_is_one_of(sl_java_peek(reader), "0123456789_=")))
        name.text[size++] = (char)sl_java_next(reader);
    if (size == 0 || (is_braced && !sl_java_take(reader, '}')))
        sl_java_fail(reader, SL_PATTERN_SYNTAX, "bad property name");
    return name;
}

/* What follows `prefix`, or NULL. */
static const char *after(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

static void emit_span(sl_java_reader *reader, int32_t low, int32_t high)
{
    if (low <= high)
        sl_buffer_printf(reader->out, "\\x{%X}", (unsigned)low);
    if (low < high)
        sl_buffer_printf(reader->out, "-\\x{%X}", (unsigned)high);
}

/* Pairs of first and last members, ascending; only the very first can be 0. NULL for another name. */
static const char *ascii_class(const char *name, bool ignore_case)
{
    static const char *const classes[][2] = {
        {"Lower", "az"},     {"Upper", "AZ"},      {"Alpha", "AZaz"},     {"Digit", "09"},
        {"Alnum", "09AZaz"}, {"XDigit", "09AFaf"}, {"Punct", "!/:@[`{~"}, {"Graph", "!~"},
        {"Print", " ~"},     {"Blank", "\t\t  "},  {"Space", "\t\r  "},   {"Cntrl", "\0\x1F\x7F\x7F"},
        {"ASCII", "\0\x7F"}, {"\\d", "09"},        {"\\s", "\t\r  "},     {"\\w", "09AZ__az"}};
    if (ignore_case && is_listed(name, " Lower Upper "))
        name = "Alpha";
    for (size_t i = 0; i < SL_COUNT_OF(classes); i++)
        if (strcmp(name, classes[i][0]) == 0)
            return classes[i][1];
    return NULL;
}

/* Spelt out, because PCRE2 10.42 can lose the non-ASCII part of \D, \S or \W beside another class. */
static void emit_ascii_class(sl_java_reader *reader, const char *pairs, bool negated)
{
    int32_t gap = 0;
    do {
        emit_span(reader, negated ? gap : pairs[0], negated ? pairs[0] - 1 : pairs[1]);
        gap = pairs[1] + 1;
        pairs += 2;
    } while (*pairs);
    if (negated)
        emit_span(reader, gap, LAST_CHARACTER);
}

/* PCRE2's name for one of Java's \p{IsName}, or NULL. */
static const char *binary_property(const char *name)
{
    static const char *const pairs[][2] = {{"Alphabetic", "Alphabetic"},
                                           {"Letter", "L"},
                                           {"Digit", "Nd"},
                                           {"Ideographic", "Ideographic"},
                                           {"White_Space", "White_Space"},
                                           {"WhiteSpace", "White_Space"},
                                           {"Punctuation", "P"},
                                           {"Control", "Cc"},
                                           {"Lowercase", "Lowercase"},
                                           {"Uppercase", "Uppercase"}};
    for (size_t i = 0; i < SL_COUNT_OF(pairs); i++)
        if (strcasecmp(name, pairs[i][0]) == 0)
            return pairs[i][1];
    return NULL;
}

static void emit_unicode_property(sl_java_reader *reader, char letter, const char *kind, const char *name)
{
    if (strcmp(name, "LC") == 0 || (reader->flags.ignore_case && is_listed(name, " Lu Ll Lt ")))
        name = "L&";
    else if (reader->flags.ignore_case && is_listed(name, " Lowercase Uppercase "))
        name = "Cased";
    sl_buffer_printf(reader->out, "\\%c{%s%s}", letter, kind, name);
}

static void translate_property(sl_java_reader *reader, char letter)
{
    property_name whole = read_property_name(reader);
    const char *name = whole.text, *is = after(name, "Is");
    const char *category = is ? is : after(name, "gc="), *script = is ? is : after(name, "sc=");
    if (!category)
        category = after(name, "general_category=") ? strchr(name, '=') + 1 : name;
    if (!script)
        script = after(name, "script=");

    const char *posix = ascii_class(name, reader->flags.ignore_case);
    if (posix)
        emit_ascii_class(reader, posix, letter == 'P');
    else if (is_listed(category, CATEGORIES))
        emit_unicode_property(reader, letter, "", category);
    else if (is && binary_property(is))
        emit_unicode_property(reader, letter, "", binary_property(is));
    else if (after(name, "In") || after(name, "java") || after(name, "bl") ||
             is_listed(category, " L1 LD all ") ||
             (is &&
              (ascii_class(is, false) || is_listed(is, " Titlecase Hex_Digit HexDigit Word Assigned "))))
        sl_java_fail(reader, SL_UNSUPPORTED, "this property is not supported");
    else if (script)
        emit_unicode_property(reader, letter, "sc:", script);
    else
        sl_java_fail(reader, SL_PATTERN_SYNTAX, "unknown property");
}

static int digit_value(int32_t character)
{
    if (sl_java_is_digit(character))
        return character - '0';
    return sl_java_is_letter(character) ? (character | ('a' - 'A')) - 'a' + 10 : INT8_MAX;
}

static int32_t read_digits(sl_java_reader *reader, int base, size_t fewest, size_t most)
{
    int32_t value = 0;
    size_t count = 0;
    for (; count < most && value <= LAST_CHARACTER && digit_value(sl_java_peek(reader)) < base; count++)
        value = value * base + digit_value(sl_java_next(reader));
    if (count < fewest || value > LAST_CHARACTER)
        sl_java_fail(reader, SL_PATTERN_SYNTAX, "bad number in an escape");
    return value;
}

static int32_t read_hexadecimal(sl_java_reader *reader)
{
    if (!sl_java_take(reader, '{'))
        return read_digits(reader, 16, 2, 2);
    int32_t value = read_digits(reader, 16, 1, SIZE_MAX);
    if (!sl_java_take(reader, '}'))
        sl_java_fail(reader, SL_PATTERN_SYNTAX, "unclosed \\x{");
    return value;
}

static int32_t read_utf16(sl_java_reader *reader)
{
    int32_t high = read_digits(reader, 16, 4, 4);
    if (high >> 10 != 0xD800 >> 10 || sl_java_ahead(reader, 0) != '\\' || sl_java_ahead(reader, 1) != 'u')
        return high;
    reader->at += 2;
    int32_t low = read_digits(reader, 16, 4, 4);
    return low >> 10 == 0xDC00 >> 10 ? 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF)) : high;
}

static int32_t read_escaped_literal(sl_java_reader *reader, int32_t letter)
{
    static const char letters[] = "aefnrt", controls[] = "\a\x1B\f\n\r\t";
    if (sl_java_is_one_of(letter, letters))
        return controls[strchr(letters, letter) - letters];
    if (letter == '0')
        return read_digits(reader, 8, 1, sl_java_peek(reader) <= '3' ? 3 : 2);
    if (letter == 'x')
        return read_hexadecimal(reader);
    if (letter == 'u')
        return read_utf16(reader);
    if (letter == 'c' && sl_java_peek(reader) != SL_JAVA_END)
        return (sl_java_next(reader) & ~SL_JAVA_QUOTED) ^ 64;
    if (letter == 'N' && sl_java_peek(reader) == '{')
        sl_java_fail(reader, SL_UNSUPPORTED, "\\N{name} is not supported");
    if (letter == SL_JAVA_END || sl_java_is_letter(letter) || sl_java_is_digit(letter))
        sl_java_fail(reader, SL_PATTERN_SYNTAX, "bad escape");
    return letter;
}

/* Returns a literal, or emits a predefined class and returns NO_LITERAL. */
static int32_t read_item(sl_java_reader *reader)
{
    int32_t character = sl_java_next(reader);
    if (character != '\\')
        return character & ~SL_JAVA_QUOTED;
    int32_t letter = sl_java_ahead(reader, 0);
    reader->at += letter != SL_JAVA_END;
    if (sl_java_is_one_of(letter, "dDsSwW"))
        emit_ascii_class(reader, ascii_class((char[]){'\\', (char)(letter | ('a' - 'A')), 0}, false),
                         letter < 'a');
    else if (sl_java_is_one_of(letter, "hHvV"))
        sl_buffer_printf(reader->out, "\\%c", letter);
    else if (letter == 'p' || letter == 'P')
        translate_property(reader, (char)letter);
    else
        return read_escaped_literal(reader, letter);
    return NO_LITERAL;
}

static void emit_other_case(sl_java_reader *reader, int32_t low, int32_t high, int32_t from_a, int32_t to_a)
{
    int32_t from_z = from_a + 'z' - 'a', shift = to_a - from_a;
    emit_span(reader, (low > from_a ? low : from_a) + shift, (high < from_z ? high : from_z) + shift);
}

/* Without (?u), Java ignores the case of ASCII letters only. */
static void emit_range(sl_java_reader *reader, int32_t low, int32_t high)
{
    emit_span(reader, low, high);
    if (reader->flags.ignore_case) {
        emit_other_case(reader, low, high, 'a', 'A');
        emit_other_case(reader, low, high, 'A', 'a');
    }
}

/* At either end of a range, Java reads \v as the vertical tab. */
static int32_t read_member(sl_java_reader *reader, bool ends_range)
{
    if (sl_java_peek(reader) != '\\' || sl_java_ahead(reader, 1) != 'v' ||
        !(ends_range || sl_java_ahead(reader, 2) == '-'))
        return read_item(reader);
    reader->at += 2;
    return '\v';
}

static void translate_member(sl_java_reader *reader)
{
    int32_t low = read_member(reader, false), high = low;
    if (low < 0)
        return;
    if (sl_java_peek(reader) == '-' && !sl_java_is_one_of(sl_java_ahead(reader, 1), "[]")) {
        reader->at++;
        high = read_member(reader, true);
        if (high < low)
            sl_java_fail(reader, SL_PATTERN_SYNTAX, "bad character range");
    }
    emit_range(reader, low, high);
}

static bool at_intersection(sl_java_reader *reader)
{
    return sl_java_peek(reader) == '&' && sl_java_ahead(reader, 1) == '&';
}

/* A ] that comes first is a literal. */
static bool has_member(sl_java_reader *reader, bool is_first)
{
    if (sl_java_peek(reader) == SL_JAVA_END)
        sl_java_fail(reader, SL_PATTERN_SYNTAX, "unclosed character class");
    return reader->status == SL_OK && (is_first || !sl_java_take(reader, ']'));
}

/* False if it meets a nested class or an intersection, which PCRE2's classes lack. */
static bool translate_flat_class(sl_java_reader *reader, bool negated)
{
    sl_java_emit(reader, negated ? "[^" : "[");
    for (bool is_first = true; has_member(reader, is_first); is_first = false) {
        if (sl_java_peek(reader) == '[' || at_intersection(reader))
            return false;
        translate_member(reader);
    }
    sl_java_emit(reader, "]");
    return true;
}

static void translate_class(sl_java_reader *reader);

/* [a[b]&&c] becomes (?:(?=(?=[a]|[b])(?=[c])).). An empty side of && counts for nothing. */
static void translate_compound_class(sl_java_reader *reader, bool negated)
{
    bool in_union = false, is_empty = true, on_right = false, opens_nested = false, is_mixed = false;
    sl_java_emit(reader, negated ? "(?:(?!" : "(?:(?=");
    for (bool is_first = true; has_member(reader, is_first); is_first = false) {
        if (at_intersection(reader)) {
            if (is_mixed) /* Java would intersect only the d of [a&&[b]d&&e] with e */
                sl_java_fail(reader, SL_UNSUPPORTED, "this && needs brackets around its left side");
            reader->at += 2;
            sl_java_emit(reader, in_union ? ")" : "");
            in_union = false;
            on_right = true;
            continue;
        }
        if (!in_union)
            opens_nested = sl_java_peek(reader) == '[';
        is_mixed |= on_right && opens_nested && sl_java_peek(reader) != '[';
        sl_java_emit(reader, in_union ? "|" : "(?=");
        in_union = true;
        is_empty = false;
        if (sl_java_take(reader, '[')) {
            translate_class(reader);
        } else {
            sl_java_emit(reader, "[");
            translate_member(reader);
            sl_java_emit(reader, "]");
        }
    }
    if (is_empty)
        sl_java_fail(reader, SL_PATTERN_SYNTAX, "empty character class");
    sl_java_emit(reader, in_union ? ")).)" : ").)");
}

static void translate_class(sl_java_reader *reader)
{
    bool negated = sl_java_ahead(reader, 0) == '^';
    reader->at += negated;
    if (++reader->nesting > SL_JAVA_MAX_NESTING)
        sl_java_fail(reader, SL_UNSUPPORTED, "classes nested more than 100 deep");
    size_t start = reader->at, emitted = reader->out->size;
    if (!translate_flat_class(reader, negated)) {
        reader->at = start;
        reader->out->size = emitted;
        translate_compound_class(reader, negated);
    }
    reader->nesting--;
}

void sl_java_translate_character(sl_java_reader *reader)
{
    bool folds_unicode = reader->flags.ignore_case && reader->flags.unicode_case;
    sl_java_emit(reader, folds_unicode ? "(?i:" : "");
    if (sl_java_take(reader, '[')) {
        translate_class(reader);
    } else {
        sl_java_emit(reader, "[");
        int32_t literal = read_item(reader);
        if (literal >= 0)
            emit_range(reader, literal, literal);
        sl_java_emit(reader, "]");
    }
    sl_java_emit(reader, folds_unicode ? ")" : "");
}
