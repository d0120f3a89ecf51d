#include "src/engine/filter/java_text.h"

#include <strings.h>

#define REPLACEMENT_TEXT "\xEF\xBF\xBD"

enum {
    REPLACEMENT = 0xFFFD,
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
uint32_t sl_java_character(sl_bytes bytes, size_t *at)
{
    uint8_t lead = bytes.data[(*at)++];
    if (lead < 0xC2 || lead > 0xF4)
        return lead < 0x80 ? lead : REPLACEMENT;
    int missing = 1 + (lead >= 0xE0) + (lead >= 0xF0);
    uint32_t character = lead & (0x3FU >> missing);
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

void sl_java_text(sl_buffer *out, sl_bytes bytes)
{
    for (size_t at = 0; at < bytes.size;) {
        size_t from = at;
        bool is_replaced = sl_java_character(bytes, &at) == REPLACEMENT;
        sl_buffer_add(out,
                      is_replaced ? sl_text(REPLACEMENT_TEXT) : (sl_bytes){bytes.data + from, at - from});
    }
}

sl_status sl_charset_named(sl_bytes name, sl_charset *out, sl_error *err)
{
    static const char *const names[][2] = {[SL_UTF_8] = {"UTF-8", "UTF8"},
                                           [SL_ISO_8859_1] = {"ISO-8859-1", "latin1"},
                                           [SL_US_ASCII] = {"US-ASCII", "ASCII"}};
    for (size_t i = 0; i < 2 * SL_COUNT_OF(names); i++) {
        const char *known = names[i / 2][i % 2];
        if (strlen(known) == name.size && strncasecmp(known, (const char *)name.data, name.size) == 0) {
            *out = (sl_charset)(i / 2);
            return SL_OK;
        }
    }
    return sl_fail(err, SL_UNSUPPORTED,
                   "the charset '%s' is not supported: use UTF-8, ISO-8859-1 or US-ASCII",
                   sl_show(name).text);
}

void sl_java_text_from(sl_buffer *out, sl_charset charset, sl_bytes bytes)
{
    if (charset == SL_UTF_8) {
        sl_java_text(out, bytes);
        return;
    }
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = bytes.data[i];
        if (byte < 0x80)
            sl_buffer_add_u8(out, byte);
        else if (charset == SL_ISO_8859_1)
            sl_buffer_add(out, (sl_bytes){(uint8_t[]){0xC0 | byte >> 6, byte & 0xBF}, 2});
        else
            sl_buffer_add(out, sl_text(REPLACEMENT_TEXT));
    }
}
