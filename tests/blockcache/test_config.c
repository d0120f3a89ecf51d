#include <math.h>

#include "tests/blockcache/blocks.h"

static sl_cache_config with_buckets(void)
{
    sl_cache_config config = default_config();
    config.bucket.capacity = 14 * 4 * 513 * 1024;
    return config;
}

static void assert_problem(const sl_cache_config *config, const char *part)
{
    const char *problem = sl_cache_config_problem(config);
    assert_non_null(problem);
    assert_contains(problem, part);
}

#define assert_refused(field, value, part)       \
    do {                                         \
        sl_cache_config config = with_buckets(); \
        config.field = (value);                  \
        assert_problem(&config, part);           \
    } while (0)

static void defaults_are_accepted(void **state)
{
    (void)state;
    sl_cache_config alone = default_config(), combined = with_buckets();
    assert_null(sl_cache_config_problem(&alone));
    assert_null(sl_cache_config_problem(&combined));
}

static void bad_lru_settings_are_named(void **state)
{
    (void)state;
    assert_refused(block_size, 0, "minblocksize");
    assert_refused(lru.capacity, -1, "hfile.block.cache.memory.size");
    assert_refused(lru.capacity, INT64_MAX, "hfile.block.cache.memory.size");
    assert_refused(lru.single_share, 0.3F, "must total 1.0");
    assert_refused(lru.multi_share, NAN, "must total 1.0");
    assert_refused(lru.min_factor, 0.99F, "must be less than hbase.lru.blockcache.acceptable.factor");
    assert_refused(lru.acceptable_factor, 1, "must be less than 1.0");
}

static void bad_bucket_settings_are_named(void **state)
{
    (void)state;
    assert_refused(bucket.capacity, -1, "hbase.bucketcache.size");
    assert_refused(bucket.capacity, (int64_t)INT32_MAX * 65536, "2^31");
    assert_refused(bucket.capacity, with_buckets().bucket.capacity - 1, "too small");
    assert_refused(bucket.acceptable_factor, 1.5F, "between 0.0 and 1.0");
    assert_refused(bucket.min_factor, NAN, "between 0.0 and 1.0");
    assert_refused(bucket.min_factor, 0.96F, "must not exceed");
    assert_refused(bucket.extra_free_factor, -0.1F, "extrafreefactor");
    assert_refused(bucket.memory_share, 0, "must total 1.0");
}

static void size_classes_are_positive_multiples_of_256(void **state)
{
    (void)state;
    static const int32_t bad[] = {5000, 0, -256};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        sl_cache_config config = with_buckets();
        config.bucket.sizes = &bad[i];
        config.bucket.size_count = 1;
        assert_problem(&config, "multiples of 256");
    }
}

static size_t blocks_kept_of_three(const sl_cache_config *config)
{
    assert_null(sl_cache_config_problem(config));
    sl_cache *cache = sl_cache_new(&sl_system_allocator, config);
    for (int offset = 0; offset < 3; offset++)
        assert_true(offer_block(cache, new_block(1, offset, SL_KIND_INDEX, 1000), false));
    size_t count = sl_cache_block_count(cache);
    sl_cache_free(cache);
    return count;
}

/* Java turns NaN into 0, and infinity into the largest long. */
static void wild_factors_that_hbase_accepts_act_as_in_java(void **state)
{
    (void)state;
    sl_cache_config config = with_buckets();
    config.lru.hard_limit_factor = INFINITY;
    assert_int_equal(blocks_kept_of_three(&config), 3);
    config.lru.hard_limit_factor = NAN;
    assert_int_equal(blocks_kept_of_three(&config), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_accepted),
        cmocka_unit_test(bad_lru_settings_are_named),
        cmocka_unit_test(bad_bucket_settings_are_named),
        cmocka_unit_test(size_classes_are_positive_multiples_of_256),
        cmocka_unit_test(wild_factors_that_hbase_accepts_act_as_in_java),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
