#include "store/base/bytes.h"

sl_bytes sl_text(const char *text)
{
    return (sl_bytes){(const uint8_t *)text, text ? strlen(text) : 0};
}

bool(sl_bytes_equal)(sl_bytes a, sl_bytes b)
{
    return sl_equal(a.data, a.size, b.data, b.size);
}

static bool is_space(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

sl_bytes sl_bytes_trim(sl_bytes bytes)
{
    while (bytes.size > 0 && is_space(bytes.data[bytes.size - 1]))
        bytes.size--;
    while (bytes.size > 0 && is_space(bytes.data[0]))
        bytes = (sl_bytes){bytes.data + 1, bytes.size - 1};
    return bytes;
}

int sl_bytes_order(const void *a, const void *b)
{
    return sl_bytes_compare(*(const sl_bytes *)a, *(const sl_bytes *)b);
}

int sl_newest_first(const void *a, const void *b)
{
    return SL_ORDER(*(const int64_t *)b, *(const int64_t *)a);
}

enum {
    LONGEST_ESCAPE = 4,
};

static size_t escape_byte(uint8_t byte, char *out)
{
    static const char digits[] = "0123456789ABCDEF";
    if (byte >= ' ' && byte <= '~' && byte != '\\') {
        out[0] = (char)byte;
        return 1;
    }
    out[0] = '\\';
    out[1] = 'x';
    out[2] = digits[byte >> 4];
    out[3] = digits[byte & 15];
    return LONGEST_ESCAPE;
}

void sl_escape(sl_buffer *out, sl_bytes bytes)
{
    for (size_t i = 0; i < bytes.size && sl_buffer_reserve(out, LONGEST_ESCAPE); i++)
        out->size += escape_byte(bytes.data[i], (char *)out->data + out->size);
}

static int hex_value(uint8_t digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    digit |= 'a' - 'A';
    return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

void sl_unescape(sl_buffer *out, sl_bytes text)
{
    if (!sl_buffer_reserve(out, text.size))
        return;
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t *at = text.data + i;
        uint8_t byte = at[0];
        if (byte == '\\' && text.size - i >= LONGEST_ESCAPE && at[1] == 'x' && hex_value(at[2]) >= 0 &&
            hex_value(at[3]) >= 0) {
            byte = (uint8_t)(hex_value(at[2]) * 16 + hex_value(at[3]));
            i += LONGEST_ESCAPE - 1;
        }
        out->data[out->size++] = byte;
    }
}

sl_shown sl_show(sl_bytes bytes)
{
    sl_shown shown = {{0}};
    size_t used = 0, i = 0;
    while (i < bytes.size && used + LONGEST_ESCAPE + sizeof "..." <= sizeof shown.text)
        used += escape_byte(bytes.data[i++], shown.text + used);
    if (i < bytes.size)
        memcpy(shown.text + used, "...", sizeof "...");
    return shown;
}

uint64_t sl_hash(uint64_t seed, sl_bytes bytes)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = (seed * odd) ^ bytes.size;
    for (size_t at = 0; at < bytes.size;) {
        size_t step = bytes.size - at >= 8 ? 8 : 1;
        hash = (hash ^ (step == 8 ? sl_load_u64(bytes.data + at) : bytes.data[at])) * odd;
        hash ^= hash >> 32;
        at += step;
    }
    return hash;
}
