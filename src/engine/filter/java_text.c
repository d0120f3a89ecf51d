#include "src/engine/filter/java_text.h"

#include <errno.h>
#include <iconv.h>
#include <strings.h>
#include <unicase.h>
#include <unictype.h>
#include <unistr.h>

#define NATIVE_UTF_16 (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "UTF-16LE" : "UTF-16BE")

enum {
    REPLACEMENT = 0xFFFD,
    CAPITAL_DOTTED_I = 0x130,
    CAPITAL_SIGMA = 0x3A3,
    FINAL_SIGMA = 0x3C2,
};

bool sl_is_ascii(sl_bytes bytes)
{
    uint8_t bits = 0;
    for (size_t i = 0; i < bytes.size; i++)
        bits |= bytes.data[i];
    return bits < 0x80;
}

/* One replacement stands for the longest run that could have begun a character. Java, unlike Unicode, counts
 * an encoded surrogate as one such run. */
int32_t sl_java_character(sl_bytes bytes, size_t *at)
{
    uint8_t lead = bytes.data[(*at)++];
    if (lead < 0xC2 || lead > 0xF4)
        return lead < 0x80 ? lead : REPLACEMENT;
    int missing = 1 + (lead >= 0xE0) + (lead >= 0xF0);
    int32_t character = lead & (0x3F >> missing);
    uint8_t least = lead == 0xE0 ? 0xA0 : 0x80, greatest = lead == 0xF4 ? 0x8F : 0xBF;
    if (lead == 0xF0)
        least = 0x90;
    for (; missing > 0; missing--, least = 0x80, greatest = 0xBF) {
        if (*at == bytes.size || bytes.data[*at] < least || bytes.data[*at] > greatest)
            return REPLACEMENT;
        character = character << 6 | (bytes.data[(*at)++] & 0x3F);
    }
    return character >= 0xD800 && character <= 0xDFFF ? REPLACEMENT : character;
}

static void add_utf8(sl_buffer *out, ucs4_t character)
{
    if (sl_buffer_reserve(out, 4))
        out->size += (size_t)u8_uctomb(out->data + out->size, character, 4);
}

void sl_java_text(sl_buffer *out, sl_bytes bytes)
{
    for (size_t at = 0; at < bytes.size;)
        add_utf8(out, (ucs4_t)sl_java_character(bytes, &at));
}

/* Java's words are letters, digits and marks, and run on over one sign between letters or between digits. */
static bool word_goes_on(ucs4_t before, ucs4_t character, ucs4_t after)
{
    uint32_t inner = UC_CATEGORY_MASK_L | UC_CATEGORY_MASK_M | UC_CATEGORY_MASK_N | UC_CATEGORY_MASK_Cf;
    if (uc_is_general_category_withtable(character, inner))
        return !uc_is_property_ideographic(character) && !sl_ranges_hold(u"\x3041\x30FE", (int32_t)character);
    if (uc_is_general_category(before, UC_NUMBER) && uc_is_general_category(after, UC_NUMBER))
        return character == '.' || character == ',' || character == '\'' || character == '"';
    return (character == '.' || character == '\'' || character == '"' ||
            uc_is_general_category_withtable(character, UC_CATEGORY_MASK_Pd | UC_CATEGORY_MASK_Pc)) &&
           uc_is_general_category_withtable(before, UC_CATEGORY_MASK_L | UC_CATEGORY_MASK_M) &&
           uc_is_general_category(after, UC_LETTER);
}

static ucs4_t peek(sl_bytes bytes, size_t at)
{
    return at < bytes.size ? (ucs4_t)sl_java_character(bytes, &at) : 0;
}

static bool word_has_more_case(sl_bytes bytes, size_t at)
{
    for (ucs4_t before = CAPITAL_SIGMA, character; at < bytes.size; before = character) {
        character = (ucs4_t)sl_java_character(bytes, &at);
        if (uc_is_property_cased(character) || !word_goes_on(before, character, peek(bytes, at)))
            return uc_is_property_cased(character);
    }
    return false;
}

/* A sigma is final if it is the last letter with a case in its word, and not the first. */
void sl_java_lower_case(sl_buffer *out, sl_bytes bytes)
{
    uint8_t *ascii = sl_is_ascii(bytes) ? sl_buffer_extend(out, bytes.size) : NULL;
    for (size_t i = 0; ascii && i < bytes.size; i++)
        ascii[i] = bytes.data[i] + (bytes.data[i] >= 'A' && bytes.data[i] <= 'Z' ? 'a' - 'A' : 0);
    bool word_has_case = false;
    ucs4_t before = 0;
    for (size_t at = 0; !ascii && at < bytes.size;) {
        ucs4_t character = (ucs4_t)sl_java_character(bytes, &at);
        bool is_final = character == CAPITAL_SIGMA && word_has_case && !word_has_more_case(bytes, at);
        add_utf8(out, is_final ? FINAL_SIGMA : uc_tolower(character));
        if (character == CAPITAL_DOTTED_I)
            add_utf8(out, 0x307);
        word_has_case = uc_is_property_cased(character) ||
                        (word_has_case && word_goes_on(before, character, peek(bytes, at)));
        word_has_case &= character <= 0xFFFF || at == 4; /* Java ends a word after such, unless it is first */
        before = character;
    }
}

typedef enum encoding {
    ONE_BYTE,
    SEVERAL_BYTES,
    UTF_8,
    UTF_16_MARKED, /* big-endian, unless a byte order mark says otherwise */
    UTF_16_BIG,
    UTF_16_LITTLE,
} encoding;

/* Those in which iconv and Java agree on every character, but for the corrections. */
static const struct known_charsets {
    const char *names;
    encoding encoding;
    const uint_least16_t *corrections; /* pairs of iconv's character and Java's */
    const uint_least16_t *doubtful;    /* ranges that iconv also gives for bytes that Java reads otherwise */
} known[] = {
    {"UTF-8 UTF8", UTF_8, u"", NULL},
    {"UTF-16", UTF_16_MARKED, u"", NULL},
    {"UTF-16BE", UTF_16_BIG, u"", NULL},
    {"UTF-16LE", UTF_16_LITTLE, u"", NULL},
    {"US-ASCII ASCII latin1 ISO-8859-1 ISO-8859-2 ISO-8859-3 ISO-8859-4 ISO-8859-5 ISO-8859-6 ISO-8859-7 "
     "ISO-8859-8 ISO-8859-9 ISO-8859-13 ISO-8859-15 ISO-8859-16 KOI8-R KOI8-U windows-1250 windows-1251 "
     "windows-1252 windows-1253 windows-1254 windows-1255 windows-1256 windows-1257 windows-1258 IBM437 "
     "IBM775 "
     "IBM850 IBM852 IBM855 IBM857 IBM860 IBM861 IBM862 IBM863 IBM864 IBM865 IBM866 IBM869",
     ONE_BYTE, u"", NULL},
    {"IBM037 IBM273 IBM277 IBM280 IBM284 IBM297 IBM500", ONE_BYTE, u"\x85\n", NULL},
    {"GB2312 EUC-KR windows-31j", SEVERAL_BYTES, u"", NULL},
    {"GB18030", SEVERAL_BYTES, u"", u"\x9FB4\x9FBB\xD840\xD87F\xFE10\xFE19"},
    {"GBK", SEVERAL_BYTES, u"\x2295\x2641", u"\x20AC\x20AC"},
    {"EUC-JP", SEVERAL_BYTES, u"\x2015\x2014", NULL},
    {"Shift_JIS", SEVERAL_BYTES, u"\x2015\x2014\xA5\\\x203E~", NULL},
    {"Big5", SEVERAL_BYTES, u"\x2027\x2022\xFF5E\x223C",
     u"\xAF\xAF\x2CD\x2CD\x20AC\x20AC\x2215\x2215\x2295\x2299\x2550\x2593\x58BB\x58BB\x5AFA\x5AFA\x6052\x6052"
     u"\x7881\x7881"
     u"\x7CA7\x7CA7\x88CF\x88CF\x92B9\x92B9\xFE51\xFE51\xFE68\xFE68\xFF0F\xFF0F\xFF3C\xFF3C\xFFE0\xFFE5"},
};

struct sl_charset {
    const struct known_charsets *kind;
    iconv_t converter;
    uint16_t of_byte[256];
};

bool sl_ranges_hold(const uint_least16_t *ranges, int32_t character)
{
    for (const uint_least16_t *pair = ranges; pair && (pair == ranges || *pair); pair += 2)
        if (character >= pair[0] && character <= pair[1])
            return true;
    return false;
}

bool sl_name_is_listed(const char *name, const char *list, bool in_any_case)
{
    for (size_t size; *list; list += size + (list[size] == ' ')) {
        size = strcspn(list, " ");
        if (size == strlen(name) && (in_any_case ? strncasecmp : strncmp)(name, list, size) == 0)
            return true;
    }
    return false;
}

/* `out` has room for a unit for each byte. Returns their count, or -1 if iconv does not know a character. */
static ptrdiff_t convert(const sl_charset *charset, sl_bytes bytes, uint16_t *out)
{
    char *from = (char *)bytes.data, *to = (char *)out;
    size_t room = bytes.size * sizeof *out;
    bool is_known = iconv(charset->converter, &from, &bytes.size, &to, &room) != (size_t)-1;
    iconv(charset->converter, NULL, NULL, &to, &room); /* for a letter that is held back for its accent */
    for (uint16_t *unit = out; (char *)unit < to; unit++)
        for (const uint_least16_t *pair = charset->kind->corrections; *pair; pair += 2)
            *unit = *unit == pair[0] ? pair[1] : *unit;
    return is_known ? (to - (char *)out) / (ptrdiff_t)sizeof *out : -1;
}

sl_status sl_charset_open(sl_arena *arena, sl_bytes name, sl_charset **out, sl_error *err)
{
    sl_shown shown = sl_show(name);
    const struct known_charsets *kind = known;
    while (kind < known + SL_COUNT_OF(known) && !sl_name_is_listed(shown.text, kind->names, true))
        kind++;
    *out = NULL;
    if (kind == known + SL_COUNT_OF(known))
        return sl_fail(err, SL_UNSUPPORTED, "the charset '%s' is not supported", shown.text);
    if (kind->encoding == UTF_8)
        return SL_OK;
#ifndef __GLIBC__ /* whose tables the corrections are for; musl's take thousands of codes that Java does not \
                   */
    if (kind->encoding == SEVERAL_BYTES)
        return sl_fail(err, SL_UNSUPPORTED, "this system's iconv cannot read '%s' as Java does", shown.text);
#endif
    sl_charset *charset = sl_arena_alloc(arena, sizeof *charset);
    if (!charset)
        return sl_out_of_memory(err);
    *charset = (sl_charset){.kind = kind, .converter = iconv_open(NATIVE_UTF_16, shown.text)};
    if ((intptr_t)charset->converter == -1)
        return sl_fail(err, SL_UNSUPPORTED, "iconv cannot read '%s': %s", shown.text, strerror(errno));
    for (int byte = 0; byte < 256 && kind->encoding == ONE_BYTE; byte++)
        if (convert(charset, (sl_bytes){&(uint8_t){(uint8_t)byte}, 1}, &charset->of_byte[byte]) != 1)
            charset->of_byte[byte] = REPLACEMENT;
    *out = charset;
    return SL_OK;
}

void sl_charset_close(void *charset)
{
    if (charset)
        iconv_close(((sl_charset *)charset)->converter);
}

static ptrdiff_t decode_utf8(sl_bytes bytes, uint16_t *out)
{
    ptrdiff_t count = 0;
    for (size_t at = 0; at < bytes.size;)
        if (bytes.data[at] < 0x80)
            out[count++] = bytes.data[at++];
        else
            count += u16_uctomb(out + count, (ucs4_t)sl_java_character(bytes, &at), 2);
    return count;
}

static uint16_t unit_at(sl_bytes bytes, size_t at, bool is_little)
{
    return at + 2 <= bytes.size ? (uint16_t)(bytes.data[at + is_little] << 8 | bytes.data[at + !is_little])
                                : REPLACEMENT;
}

/* One replacement stands for a high surrogate and whatever wrongly follows it. */
static ptrdiff_t decode_utf16(sl_bytes bytes, encoding form, uint16_t *out)
{
    bool is_little = form == UTF_16_LITTLE || (form == UTF_16_MARKED && unit_at(bytes, 0, true) == 0xFEFF);
    ptrdiff_t count = 0;
    size_t at = form == UTF_16_MARKED && unit_at(bytes, 0, is_little) == 0xFEFF ? 2 : 0;
    for (; at < bytes.size; at += 2) {
        uint16_t unit = unit_at(bytes, at, is_little);
        if (sl_is_high_surrogate(unit) && sl_is_low_surrogate(unit_at(bytes, at += 2, is_little))) {
            out[count++] = unit;
            out[count++] = unit_at(bytes, at, is_little);
        } else {
            out[count++] = sl_is_high_surrogate(unit) || sl_is_low_surrogate(unit) ? REPLACEMENT : unit;
        }
    }
    return count;
}

/* Java's decoders each have their own way with bad bytes. iconv reads some of those as controls. */
static ptrdiff_t decode_several_bytes(const sl_charset *charset, sl_bytes bytes, uint16_t *out)
{
    ptrdiff_t count = bytes.size > 0 ? convert(charset, bytes, out) : 0;
    for (ptrdiff_t i = 0; i < count; i++)
        if (sl_ranges_hold(u"\x80\x9F\xE000\xF8FF", out[i]) ||
            sl_ranges_hold(charset->kind->doubtful, out[i]))
            return -1;
    return count;
}

sl_status sl_java_decode(const sl_charset *charset, sl_bytes bytes, sl_buffer *out, sl_error *err)
{
    sl_buffer_clear(out);
    if (!sl_buffer_reserve(out, bytes.size * sizeof(uint16_t)))
        return sl_out_of_memory(err);
    uint16_t *units = (uint16_t *)out->data;
    ptrdiff_t count = 0;
    if (!charset)
        count = decode_utf8(bytes, units);
    else if (charset->kind->encoding == SEVERAL_BYTES)
        count = decode_several_bytes(charset, bytes, units);
    else if (charset->kind->encoding != ONE_BYTE)
        count = decode_utf16(bytes, charset->kind->encoding, units);
    else
        for (; (size_t)count < bytes.size; count++)
            units[count] = charset->of_byte[bytes.data[count]];
    if (count < 0)
        return sl_fail(err, SL_UNSUPPORTED,
                       "bytes that are not standard text in this charset are not supported");
    out->size = (size_t)count * sizeof *units;
    return SL_OK;
}
