/* The parts of a Java pattern that match one character: literals, escapes, properties and classes. */
#include <strings.h>
#include <unicase.h>
#include <unictype.h>
#include <uniname.h>

#include "src/engine/filter/regex_nodes.h"

#define IN(category) UC_CATEGORY_MASK_##category
#define IGNORABLE u"\0\x08\x0E\x1B\x7F\x9F"

enum {
    LAST_CHARACTER = 0x10FFFF,
    NAME_SIZE = 128,
    NARROW_PROPERTIES = 17,
    UNICODE_FOLDING = SL_JAVA_CASE_INSENSITIVE | SL_JAVA_UNICODE_CASE,
    VISIBLE = IN(L) | IN(M) | IN(N) | IN(P) | IN(S) | IN(Cf) | IN(Co),
    IDENTIFIER = IN(L) | IN(Nl) | IN(Sc) | IN(Pc),
};

/* It holds the characters that any of its last three members does. */
typedef struct sl_re_property {
    const char *names;         /* as in \p{Alpha}, or the escape itself */
    const char *unicode_names; /* as in \p{IsAlpha}, in either case */
    uint32_t categories;
    const uint_least16_t *ranges;
    bool (*test)(ucs4_t character);
} property;

static bool is_mirrored(ucs4_t character)
{
    return uc_mirror_char(character, &character);
}

/* The first NARROW_PROPERTIES are those that Java knows to hold nothing above U+FFFF. */
static const property properties[] = {
    {"Lower", "", 0, u"az", NULL},
    {"Upper", "", 0, u"AZ", NULL},
    {"Alpha", "", 0, u"AZaz", NULL},
    {"Digit \\d", "", 0, u"09", NULL},
    {"Alnum", "", 0, u"09AZaz", NULL},
    {"XDigit", "", 0, u"09AFaf", NULL},
    {"Punct", "", 0, u"!/:@[`{~", NULL},
    {"Graph", "", 0, u"!~", NULL},
    {"Print", "", 0, u" ~", NULL},
    {"Blank", "", 0, u"\t\t  ", NULL},
    {"Space \\s", "", 0, u"\t\r  ", NULL},
    {"Cntrl", "", 0, u"\0\x1F\x7F\x7F", NULL},
    {"ASCII", "", 0, u"\0\x7F", NULL},
    {"L1", "", 0, u"\0\xFF", NULL},
    {"\\w", "", 0, u"09AZ__az", NULL},
    {"\\h", "", IN(Zs), u"\t\t\x180E\x180E", NULL},
    {"\\v", "", IN(Zl) | IN(Zp), u"\n\r\x85\x85", NULL},
    {"\\n", "", IN(Zl) | IN(Zp), u"\n\n\r\r\x85\x85", NULL}, /* what a dot does not match */
    {"all", "", VISIBLE | IN(C) | IN(Z), NULL, NULL},
    {"javaLowerCase", "Lowercase Lower", 0, NULL, uc_is_property_lowercase},
    {"javaUpperCase", "Uppercase Upper", 0, NULL, uc_is_property_uppercase},
    {"javaTitleCase", "Titlecase", IN(Lt), NULL, NULL},
    {"\\cased", "", 0, NULL, uc_is_property_cased},
    {"javaAlphabetic", "Alphabetic Alpha", 0, NULL, uc_is_property_alphabetic},
    {"javaIdeographic", "Ideographic", 0, NULL, uc_is_property_ideographic},
    {"javaDigit", "Digit \\d", IN(Nd), NULL, NULL},
    {"javaLetter", "Letter", IN(L), NULL, NULL},
    {"javaLetterOrDigit LD", "", IN(L) | IN(Nd), NULL, NULL},
    {"javaDefined", "Assigned", VISIBLE | IN(Z) | IN(Cc) | IN(Cs), NULL, NULL},
    {"javaISOControl", "Control Cntrl", IN(Cc), NULL, NULL},
    {"javaMirrored", "", 0, NULL, is_mirrored},
    {"javaSpaceChar", "", IN(Z), NULL, NULL},
    {"javaWhitespace", "", IN(Zl) | IN(Zp),
     u"\t\r\x1C \x1680\x1680\x2000\x2006\x2008\x200A\x205F\x205F\x3000\x3000", NULL},
    {"javaIdentifierIgnorable", "", IN(Cf), IGNORABLE, NULL},
    {"javaJavaIdentifierStart", "", IDENTIFIER, NULL, NULL},
    {"javaJavaIdentifierPart", "", IDENTIFIER | IN(Nd) | IN(Mc) | IN(Mn) | IN(Cf), IGNORABLE, NULL},
    {"javaUnicodeIdentifierStart", "", IN(L), NULL, uc_is_property_id_start},
    {"javaUnicodeIdentifierPart", "", IN(L) | IN(Cf), IGNORABLE, uc_is_property_id_continue},
    {"", "White_Space WhiteSpace Space \\s", IN(Z), u"\t\r\x85\x85", NULL},
    {"", "Punctuation Punct", IN(P), NULL, NULL},
    {"", "Hex_Digit HexDigit XDigit", IN(Nd), NULL, uc_is_property_hex_digit},
    {"", "Join_Control JoinControl", 0, u"\x200C\x200D", NULL},
    {"", "Noncharacter_Code_Point NoncharacterCodePoint", 0, NULL, uc_is_property_not_a_character},
    {"", "Alnum", IN(Nd), NULL, uc_is_property_alphabetic},
    {"", "Blank", IN(Zs), u"\t\t", NULL},
    {"", "Graph", VISIBLE, NULL, NULL},
    {"", "Print", VISIBLE | IN(Zs), NULL, NULL},
    {"", "Word \\w", IN(M) | IN(Nd) | IN(Pc), u"\x200C\x200D", uc_is_property_alphabetic}, /* stays last */
};

static bool property_has(const property *self, int32_t character)
{
    return sl_ranges_hold(self->ranges, character) ||
           (self->categories && uc_is_general_category_withtable((ucs4_t)character, self->categories)) ||
           (self->test && self->test((ucs4_t)character));
}

bool sl_re_is_word(int32_t character, int32_t flags)
{
    if (flags & SL_JAVA_UNICODE_CHARACTER_CLASS)
        return property_has(&properties[SL_COUNT_OF(properties) - 1], character);
    return character == '_' || uc_is_general_category_withtable((ucs4_t)character, IN(L) | IN(Nd));
}

static bool folds(int32_t character, int32_t flags)
{
    return (flags & SL_JAVA_CASE_INSENSITIVE) && (character < 0x80 || (flags & SL_JAVA_UNICODE_CASE));
}

int32_t sl_re_fold(int32_t character, int32_t flags)
{
    return folds(character, flags) ? (int32_t)uc_tolower(uc_toupper((ucs4_t)character)) : character;
}

static bool range_has(const sl_re_set *set, int32_t character)
{
    if (character >= set->low && character <= set->high)
        return true;
    if (!folds(character, set->flags))
        return false;
    int32_t upper = (int32_t)uc_toupper((ucs4_t)character), lower = sl_re_fold(character, set->flags);
    if (!set->is_literal)
        return (upper >= set->low && upper <= set->high) || (lower >= set->low && lower <= set->high);
    /* A lone letter without an upper case, such as U+00DF, matches only itself. */
    return lower == sl_re_fold(set->low, set->flags) &&
           (set->in_string || (int32_t)uc_toupper((ucs4_t)set->low) != lower);
}

bool sl_re_set_has(const sl_re_set *set, int32_t character)
{
    bool has = false;
    if (set->property)
        has = property_has(set->property, character);
    else if (set->script)
        has = uc_script((ucs4_t)character) == set->script;
    else if (!set->members)
        has = range_has(set, character);
    for (const sl_re_set *member = set->members; member; member = member->next)
        if (has == member->intersects)
            has = sl_re_set_has(member, character);
    return has != set->negated;
}

bool sl_re_set_is_wide(const sl_re_set *set, bool in_class)
{
    for (const sl_re_set *member = set->members; member; member = member->next)
        if (sl_re_set_is_wide(member, true))
            return true;
    if (set->members || set->in_string || set->is_dot)
        return set->negated && !set->is_dot;
    if (set->negated || set->script || set->property)
        return set->negated || !set->property || !set->property->names ||
               set->property >= properties + NARROW_PROPERTIES;
    if (set->is_block || set->high > 0xFFFF || (set->high >= 0xD800 && set->low <= 0xDFFF))
        return true;
    if (!set->is_literal)
        return set->flags & SL_JAVA_CASE_INSENSITIVE;
    return (set->flags & UNICODE_FOLDING) == UNICODE_FOLDING &&
           (int32_t)uc_toupper((ucs4_t)set->low) != sl_re_fold(set->low, set->flags) &&
           (!in_class || set->low > 0xFF || sl_re_is_one_of(set->low, "IiSsKk\xB5\xC5\xE5\xFF"));
}

/* Where case is ignored, a property that stands for one case takes in the others. */
static bool find_listed(sl_re_reader *reader, const char *name, bool is_unicode, sl_re_set *set)
{
    for (size_t i = 0; i < SL_COUNT_OF(properties) && !set->property; i++)
        if (sl_name_is_listed(name, is_unicode ? properties[i].unicode_names : properties[i].names,
                              is_unicode))
            set->property = &properties[i];
    const char *names = set->property ? set->property->names : "";
    if ((reader->flags & SL_JAVA_CASE_INSENSITIVE) &&
        (sl_name_is_listed(names, "Lower Upper", false) || strstr(names, "Case"))) {
        set->property = NULL;
        return find_listed(reader, strstr(names, "Case") ? "\\cased" : "Alpha", false, set);
    }
    return set->property != NULL;
}

static bool find_category(sl_re_reader *reader, const char *name, sl_re_set *set)
{
    if ((reader->flags & SL_JAVA_CASE_INSENSITIVE) && sl_name_is_listed(name, "Lu Ll Lt", false))
        name = "LC";
    uc_general_category_t category = uc_general_category_byname(name);
    if (category.bitmask == 0 || strcmp(name, uc_general_category_name(category)) != 0)
        return find_listed(reader, name, false, set);
    property spare, *made = sl_re_alloc(reader, &spare, sizeof *made);
    made->categories = category.bitmask;
    set->property = made == &spare ? NULL : made;
    return true;
}

static bool find_script(sl_re_reader *reader, const char *name, sl_re_set *set)
{
    static const char *const codes[][2] = {{"Latn", "Latin"},  {"Grek", "Greek"},    {"Cyrl", "Cyrillic"},
                                           {"Hani", "Han"},    {"Hira", "Hiragana"}, {"Kana", "Katakana"},
                                           {"Hang", "Hangul"}, {"Arab", "Arabic"},   {"Hebr", "Hebrew"}};
    for (size_t i = 0; i < SL_COUNT_OF(codes); i++)
        name = strcasecmp(name, codes[i][0]) == 0 ? codes[i][1] : name;
    const uc_script_t *scripts;
    size_t count;
    uc_all_scripts(&scripts, &count);
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(name, scripts[i].name) == 0)
            set->script = &scripts[i];
    if (!set->script && sl_name_is_listed(name, "Unknown Zzzz", true))
        sl_re_fail(reader, SL_UNSUPPORTED, "the script Unknown is not supported");
    return set->script != NULL;
}

/* Whether `name` is a block's, with its spaces as `space`: kept, dropped (0), or with its hyphens as _. */
static bool spells(const char *name, const char *block, char space)
{
    for (; *block; block++) {
        char wanted = (char)(*block == ' ' || (*block == '-' && space == '_') ? space : *block);
        if (wanted && strncasecmp(name++, &wanted, 1) != 0)
            return false;
    }
    return *name == '\0';
}

static bool find_block(const char *name, sl_re_set *set)
{
    static const char *const older_names[][2] = {
        {"Greek", "Greek and Coptic"},
        {"Cyrillic Supplementary", "Cyrillic Supplement"},
        {"Combining Marks for Symbols", "Combining Diacritical Marks for Symbols"}};
    const uc_block_t *blocks;
    size_t count;
    uc_all_blocks(&blocks, &count);
    for (size_t i = 0; i < count; i++) {
        const char *block = blocks[i].name, *older = block;
        for (size_t j = 0; j < SL_COUNT_OF(older_names); j++)
            older = strcmp(block, older_names[j][1]) == 0 ? older_names[j][0] : older;
        *set = (sl_re_set){.is_block = true, .low = (int32_t)blocks[i].start, .high = (int32_t)blocks[i].end};
        if (spells(name, block, ' ') || spells(name, block, 0) || spells(name, older, ' ') ||
            spells(name, older, 0) || spells(name, older, '_'))
            return true;
    }
    return false;
}

static bool find_property(sl_re_reader *reader, char *name, sl_re_set *set)
{
    char *value = strchr(name, '=');
    if (value) {
        *value++ = '\0';
        return (sl_name_is_listed(name, "sc script", true) && find_script(reader, value, set)) ||
               (sl_name_is_listed(name, "blk block", true) && find_block(value, set)) ||
               (sl_name_is_listed(name, "gc general_category", true) && find_category(reader, value, set));
    }
    if (strncmp(name, "In", 2) == 0)
        return find_block(name + 2, set);
    if (strncmp(name, "Is", 2) == 0)
        return find_listed(reader, name + 2, true, set) || find_category(reader, name + 2, set) ||
               find_script(reader, name + 2, set);
    if ((reader->flags & SL_JAVA_UNICODE_CHARACTER_CLASS) &&
        sl_name_is_listed(name, "Alpha Lower Upper Space Punct XDigit Alnum Cntrl Digit Blank Graph Print",
                          true))
        return find_listed(reader, name, true, set);
    return find_category(reader, name, set);
}

/* A name in braces, or of one letter. What no name can hold becomes a question mark. */
static void read_name(sl_re_reader *reader, char name[NAME_SIZE])
{
    bool is_braced = sl_re_take(reader, '{');
    size_t size = 0;
    sl_re_peek(reader);
    for (int32_t next; size < (is_braced ? NAME_SIZE - 1 : 1) && (next = sl_re_ahead(reader, 0)) != '}' &&
                       next != SL_RE_END;
         reader->at++)
        name[size++] = (char)(next > 0 && next < 0x80 && next != '\\' ? next : '?');
    name[size] = '\0';
    if (is_braced && !sl_re_take(reader, '}'))
        sl_re_fail(reader, SL_PATTERN_SYNTAX, "unclosed name");
}

static int32_t read_named_character(sl_re_reader *reader)
{
    char name[NAME_SIZE];
    if (sl_re_peek(reader) != '{')
        sl_re_fail(reader, SL_PATTERN_SYNTAX, "\\N without {name}");
    read_name(reader, name);
    ucs4_t character = unicode_name_character(name);
    if (character == UNINAME_INVALID) /* Java has names of its own for controls and ideographs */
        sl_re_fail(reader, SL_UNSUPPORTED, "no character has this name in Unicode");
    return (int32_t)character;
}

static int32_t read_hexadecimal(sl_re_reader *reader)
{
    if (!sl_re_take(reader, '{'))
        return sl_re_read_number(reader, 16, 2, 2, LAST_CHARACTER);
    int32_t value = sl_re_read_number(reader, 16, 1, SIZE_MAX, LAST_CHARACTER);
    if (!sl_re_take(reader, '}'))
        sl_re_fail(reader, SL_PATTERN_SYNTAX, "unclosed \\x{");
    sl_re_not_in_joni(reader);
    return value;
}

static int32_t read_utf16(sl_re_reader *reader)
{
    int32_t high = sl_re_read_number(reader, 16, 4, 4, LAST_CHARACTER);
    size_t after = reader->at;
    if (sl_is_high_surrogate(high) && sl_re_take(reader, '\\') && sl_re_take(reader, 'u')) {
        int32_t low = sl_re_read_number(reader, 16, 4, 4, LAST_CHARACTER);
        if (sl_is_low_surrogate(low))
            return sl_join_surrogates(high, low);
    }
    reader->at = after;
    return high;
}

static int32_t read_escaped_literal(sl_re_reader *reader, int32_t letter)
{
    static const char letters[] = "aefnrtv", controls[] = "\a\x1B\f\n\r\t\v";
    if (sl_re_is_one_of(letter, letters))
        return controls[strchr(letters, letter) - letters];
    if (letter == '0')
        return sl_re_read_number(reader, 8, 1, sl_re_peek(reader) <= '3' ? 3 : 2, LAST_CHARACTER);
    if (letter == 'x')
        return read_hexadecimal(reader);
    if (letter == 'u')
        return read_utf16(reader);
    if (letter == 'N')
        return read_named_character(reader);
    if (letter == 'c' && sl_re_peek(reader) >= SL_RE_QUOTED)
        sl_re_fail(reader, SL_UNSUPPORTED, "\\Q after \\c is not supported");
    if (letter == 'c' && sl_re_peek(reader) != SL_RE_END)
        return sl_re_next(reader) ^ 64;
    if (letter == SL_RE_END || sl_re_is_letter(letter) || sl_re_is_digit(letter))
        sl_re_fail(reader, SL_PATTERN_SYNTAX, "bad escape");
    return letter;
}

static sl_re_set *new_set(sl_re_reader *reader)
{
    return sl_re_alloc(reader, &reader->spare_set, sizeof(sl_re_set));
}

/* A literal or an escape. At either end of a range, Java reads \v as the vertical tab. */
static sl_re_set *read_one(sl_re_reader *reader, bool in_range)
{
    sl_re_set *set = new_set(reader);
    int32_t character = sl_re_next(reader), letter = character == '\\' ? sl_re_ahead(reader, 0) : 0;
    reader->at += character == '\\' && letter != SL_RE_END;
    if (sl_re_is_one_of(letter, "hHvVNc0"))
        sl_re_not_in_joni(reader);
    if (letter == 'p' || letter == 'P') {
        char name[NAME_SIZE];
        read_name(reader, name);
        if (!find_property(reader, name, set))
            sl_re_fail(reader, SL_PATTERN_SYNTAX, "unknown property");
        if (!sl_name_is_listed(name, "Lower Upper Alpha Digit Alnum XDigit Blank Space ASCII", false))
            sl_re_not_in_joni(reader);
        reader->regex->joni_needs_ascii = true;
    } else if (sl_re_is_one_of(letter, in_range ? "dDsSwWhHV" : "dDsSwWhHvV")) {
        const char name[] = {'\\', (char)(letter | ('a' - 'A')), '\0'};
        if (!(reader->flags & SL_JAVA_UNICODE_CHARACTER_CLASS) || !find_listed(reader, name, true, set))
            find_listed(reader, name, false, set);
        reader->regex->joni_needs_ascii = true;
    } else {
        set->low = set->high =
            character == '\\' ? read_escaped_literal(reader, letter) : character & ~SL_RE_QUOTED;
        set->flags = reader->flags;
        set->is_literal = true;
        if (set->low >= 0x80 && (character == '\\' || (reader->flags & SL_JAVA_CASE_INSENSITIVE)))
            sl_re_not_in_joni(reader); /* for which \xE9 is a byte */
        reader->regex->joni_needs_ascii |= (reader->flags & SL_JAVA_CASE_INSENSITIVE) != 0;
        return set;
    }
    set->negated = letter < 'a';
    return set;
}

static sl_re_set *read_member(sl_re_reader *reader)
{
    sl_re_set *set = read_one(reader, sl_re_ahead(reader, 2) == '-');
    if (set->is_literal && sl_re_peek(reader) == '-' && !sl_re_is_one_of(sl_re_ahead(reader, 1), "[]")) {
        reader->at++;
        const sl_re_set *last = read_one(reader, true);
        if (!last->is_literal || last->low < set->low)
            sl_re_fail(reader, SL_PATTERN_SYNTAX, "bad character range");
        set->high = last->low;
        set->is_literal = false;
    }
    return set;
}

static sl_re_set *read_class(sl_re_reader *reader, bool is_bracketed);

/* What follows &&: classes in brackets, then perhaps the rest of the enclosing class. NULL if nothing. */
static sl_re_set *read_right_side(sl_re_reader *reader)
{
    sl_re_set *side = new_set(reader), **end = &side->members;
    while (reader->status == SL_OK && !sl_re_is_one_of(sl_re_peek(reader), "]&")) {
        *end = read_class(reader, sl_re_take(reader, '['));
        end = &(*end)->next;
    }
    if (sl_re_peek(reader) == '&' && sl_re_ahead(reader, 1) != '&')
        sl_re_fail(reader, SL_UNSUPPORTED, "a lone & after && is not supported");
    return side->members ? side : NULL;
}

/* Up to the closing bracket, which it takes only if it took an opening one. */
static sl_re_set *read_class(sl_re_reader *reader, bool is_bracketed)
{
    sl_re_set *class = new_set(reader), **end = &class->members;
    class->negated = is_bracketed && sl_re_ahead(reader, 0) == '^';
    reader->at += class->negated;
    sl_re_nest(reader);
    bool is_plain = true; /* it has one member, or only characters of Latin-1 */
    while (reader->status == SL_OK && !(class->members && sl_re_peek(reader) == ']')) {
        int32_t next = sl_re_peek(reader);
        size_t start = reader->at;
        reader->at += next == '&';
        sl_re_set *member = NULL;
        if (next == SL_RE_END) {
            sl_re_fail(reader, SL_PATTERN_SYNTAX, "unclosed character class");
        } else if (next == '[') {
            reader->at++;
            sl_re_not_in_joni(reader);
            member = read_class(reader, true);
        } else if (next == '&' && sl_re_take(reader, '&')) {
            sl_re_not_in_joni(reader);
            if ((member = read_right_side(reader)))
                member->intersects = class->members != NULL;
            else if (!class->members || !is_plain) /* Java would intersect with the last member again */
                sl_re_fail(reader, class->members ? SL_UNSUPPORTED : SL_PATTERN_SYNTAX, "nothing follows &&");
        } else {
            if (reader->at > start + 1) /* which makes Java lose the & */
                sl_re_fail(reader, SL_UNSUPPORTED, "white space after & is not supported");
            reader->at = start;
            member = read_member(reader);
        }
        if (!member)
            continue;
        is_plain = !class->members ||
                   (is_plain && class->members->is_literal && class->members->low <= 0xFF &&
                    member->is_literal && member->low <= 0xFF && !(member->flags & SL_JAVA_UNICODE_CASE));
        *end = member;
        end = &member->next;
    }
    reader->at += is_bracketed;
    reader->nesting--;
    return class;
}

sl_re_set *sl_re_read_set(sl_re_reader *reader)
{
    if (sl_re_take(reader, '['))
        return read_class(reader, true);
    if (!sl_re_take(reader, '.'))
        return read_one(reader, false);
    sl_re_set *dot = new_set(reader);
    dot->negated = dot->is_dot = true;
    if (reader->flags & (SL_JAVA_DOTALL | SL_JAVA_UNIX_LINES))
        dot->low = dot->high = reader->flags & SL_JAVA_DOTALL ? -1 : '\n';
    else
        find_listed(reader, "\\n", false, dot);
    return dot;
}
