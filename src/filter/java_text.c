#include "src/filter/java_text.h"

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
        sl_buffer_add(out, is_replaced ? sl_text("\xEF\xBF\xBD") : (sl_bytes){bytes.data + from, at - from});
    }
}
