#include "src/engine/filter/decimal.h"

enum {
    /* Multiplying stops at most one limb beyond the other number. */
    MOST_LIMBS = SL_DECIMAL_MAX_SIZE / 4 + 1,
    DIGITS_IN_A_LIMB = 9,
};

typedef struct decimal {
    int sign;
    int64_t scale;
    size_t count;
    uint32_t limbs[MOST_LIMBS]; /* of the magnitude, the least first; the last is not 0 */
} decimal;

sl_status sl_decimal_check(sl_bytes number, sl_error *err)
{
    if (number.size <= SL_DECIMAL_SCALE_SIZE)
        return sl_fail(err, SL_DO_NOT_RETRY, "a decimal needs at least 5 bytes, but found %zu", number.size);
    if (number.size > SL_DECIMAL_MAX_SIZE)
        return sl_fail(err, SL_UNSUPPORTED, "a decimal of more than %d bytes is not supported",
                       SL_DECIMAL_MAX_SIZE);
    return SL_OK;
}

static void read_decimal(sl_bytes bytes, decimal *out)
{
    bool is_negative = bytes.data[SL_DECIMAL_SCALE_SIZE] >= 0x80;
    size_t size = bytes.size - SL_DECIMAL_SCALE_SIZE;
    out->scale = (int32_t)sl_load_u32(bytes.data);
    out->count = (size + 3) / 4;
    memset(out->limbs, 0, out->count * sizeof *out->limbs);
    uint32_t carry = is_negative;
    for (size_t i = 0; i < size; i++, carry >>= 8) {
        carry += bytes.data[bytes.size - 1 - i] ^ (is_negative ? 0xFFU : 0);
        out->limbs[i / 4] |= (carry & 0xFF) << (i % 4 * 8);
    }
    while (out->count > 0 && out->limbs[out->count - 1] == 0)
        out->count--;
    out->sign = is_negative ? -1 : out->count > 0;
}

static void add_digits(decimal *number, int64_t digits)
{
    uint64_t factor = 1, carry = 0;
    number->scale += digits;
    while (digits-- > 0)
        factor *= 10;
    for (size_t i = 0; i < number->count; i++, carry >>= 32) {
        carry += number->limbs[i] * factor;
        number->limbs[i] = (uint32_t)carry;
    }
    if (carry > 0)
        number->limbs[number->count++] = (uint32_t)carry;
}

/* Brings `coarse` to the other's scale, unless it proves the greater on the way. Neither is zero. */
static int compare_magnitudes(decimal *coarse, const decimal *fine)
{
    while (coarse->scale < fine->scale && coarse->count <= fine->count) {
        int64_t missing = fine->scale - coarse->scale;
        add_digits(coarse, missing < DIGITS_IN_A_LIMB ? missing : DIGITS_IN_A_LIMB);
    }
    if (coarse->count != fine->count)
        return coarse->count < fine->count ? -1 : 1;
    for (size_t i = fine->count; i-- > 0;)
        if (coarse->limbs[i] != fine->limbs[i])
            return coarse->limbs[i] < fine->limbs[i] ? -1 : 1;
    return 0;
}

int sl_decimal_compare(sl_bytes a, sl_bytes b)
{
    decimal left, right;
    read_decimal(a, &left);
    read_decimal(b, &right);
    if (left.sign != right.sign || left.sign == 0)
        return left.sign - right.sign;
    return left.sign * (left.scale <= right.scale ? compare_magnitudes(&left, &right)
                                                  : -compare_magnitudes(&right, &left));
}
