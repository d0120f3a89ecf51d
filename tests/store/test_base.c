/* What stands in for parts of a C library, because those differ between systems. */
#include "store/base/crc.h"
#include "store/base/vector.h"
#include "tests/support/support.h"

/* The check values in the catalogue of CRCs, and one from RFC 3720. */
static void checksums_are_the_standard_ones(void **state)
{
    (void)state;
    assert_int_equal(sl_crc32c(sl_text("123456789")), 0xE3069283);
    assert_int_equal(sl_crc32c((sl_bytes){(uint8_t[32]){0}, 32}), 0x8A9136AA);
    assert_int_equal(sl_crc64(0, sl_text("123456789")), 0x995DC9BBDF1939FA);
    assert_int_equal(sl_crc64(sl_crc64(0, sl_text("1234")), sl_text("56789")), 0x995DC9BBDF1939FA);
}

static int by_thousands(const void *a, const void *b)
{
    return *(const int *)a / 1000 - *(const int *)b / 1000;
}

static void equal_items_keep_their_order(void **state)
{
    (void)state;
    uint64_t seed = 1;
    int items[100];
    for (int count = 0; count <= 100; count++) {
        for (int i = 0; i < count; i++)
            items[i] = (int)random_below(&seed, 5) * 1000 + i;
        assert_true(sl_sort_stably(&sl_system_allocator, items, (size_t)count, sizeof *items, by_thousands));
        for (int i = 1; i < count; i++)
            assert_true(items[i - 1] < items[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checksums_are_the_standard_ones),
        cmocka_unit_test(equal_items_keep_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
