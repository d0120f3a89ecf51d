#include "tests/blockcache/blocks.h"

enum {
    BLOCK = 4000,
    SLOT = 5120,
    BUCKET = 4 * SLOT,
    HOT = 1,
    COLD = 2,
};

/* Room for about 45 blocks. */
static sl_cache_config small_lru(void)
{
    sl_cache_config config = default_config();
    config.lru.capacity = 210000;
    return config;
}

/* Evicts only when an insert finds no free slot. */
static sl_cache_config buckets_of_four(int64_t bucket_count)
{
    static const int32_t sizes[] = {SLOT};
    sl_cache_config config = small_lru();
    config.bucket.capacity = bucket_count * BUCKET;
    config.bucket.sizes = sizes;
    config.bucket.size_count = 1;
    config.bucket.min_factor = config.bucket.acceptable_factor = 1;
    return config;
}

static sl_cache *new_cache(sl_cache_config config)
{
    assert_null(sl_cache_config_problem(&config));
    return sl_cache_new(&sl_system_allocator, &config);
}

static void scan(sl_cache *cache, uint64_t file, int count, bool in_memory)
{
    for (int offset = 0; offset < count; offset++) {
        sl_cached_block *block = new_block(file, offset, SL_KIND_DATA, BLOCK);
        sl_cache_release(cache, read_block(cache, block, SL_KIND_DATA, in_memory));
    }
}

static sl_block_hold get(sl_cache *cache, uint64_t file, int64_t offset)
{
    return sl_cache_get(cache, (sl_block_key){file, offset}, SL_KIND_DATA, false);
}

static bool has(sl_cache *cache, uint64_t file, int64_t offset)
{
    sl_block_hold hold = get(cache, file, offset);
    sl_cache_release(cache, hold);
    return hold.block != NULL;
}

static size_t hot_blocks_after_a_scan(sl_cache_config config, int count, int reads, bool in_memory)
{
    sl_cache *cache = new_cache(config);
    for (int i = 0; i < reads; i++)
        scan(cache, HOT, count, in_memory);
    scan(cache, COLD, 500, false);
    size_t left = sl_cache_remove_file(cache, HOT);
    sl_cache_free(cache);
    return left;
}

static void a_scan_evicts_blocks_that_were_read_once(void **state)
{
    (void)state;
    assert_int_equal(hot_blocks_after_a_scan(small_lru(), 20, 1, false), 0);
}

static void tiny_lfu_keeps_more_than_a_share_of_what_is_read_often(void **state)
{
    (void)state;
    sl_cache_config config = small_lru();
    config.block_size = 256; /* for a sketch that outlasts the scan */
    assert_true(hot_blocks_after_a_scan(config, 44, 4, false) < 40);
    config.policy = SL_POLICY_TINY_LFU;
    assert_int_equal(hot_blocks_after_a_scan(config, 44, 4, false), 44);
}

static void no_policy_outgrows_its_capacity_or_loses_count(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 30; seed++) {
        uint64_t random = seed;
        sl_cache_config config = small_lru();
        config.policy = (sl_policy_kind)(seed % 3);
        sl_cache *cache = new_cache(config);
        for (int i = 0; i < 3000; i++) {
            /* The blocks in demand come and go, which makes TinyLFU's window grow and shrink. */
            uint64_t number = random_below(&random, i / 300 % 2 ? 30 : 300) + (uint64_t)i / 20;
            size_t size = number % 97 == 0 ? 250000 : number % 11 == 0 ? 40000 : 100 + number % 7 * 900;
            sl_cache_set_time(cache, i * (int64_t)seed * 400);
            sl_cached_block *block = new_block(number % 5, (int64_t)number, SL_KIND_DATA, size);
            sl_cache_release(cache, read_block(cache, block, SL_KIND_DATA, false));
            if (random_below(&random, 200) == 0)
                sl_cache_remove_file(cache, number % 5);
            sl_cache_holding held = sl_cache_contents(cache);
            const sl_cache_share *single = &held.lru[SL_PRIORITY_SINGLE],
                                 *multi = &held.lru[SL_PRIORITY_MULTI];
            assert_in_range(single->bytes + multi->bytes, 0, config.lru.capacity);
            assert_int_equal(single->blocks + multi->blocks, sl_cache_block_count(cache));
        }
        sl_cache_free(cache);
    }
}

static void blocks_read_twice_survive_a_scan_within_their_share(void **state)
{
    (void)state;
    assert_int_equal(hot_blocks_after_a_scan(small_lru(), 20, 2, false), 20);
    assert_in_range(hot_blocks_after_a_scan(small_lru(), 40, 2, false), 20, 22);
}

static void in_memory_blocks_keep_a_quarter_unless_forced(void **state)
{
    (void)state;
    sl_cache_config config = small_lru();
    assert_in_range(hot_blocks_after_a_scan(config, 40, 1, true), 10, 11);
    config.lru.force_in_memory = true;
    assert_int_equal(hot_blocks_after_a_scan(config, 40, 1, true), 40);
}

static void in_the_bucket_cache_only_in_memory_blocks_survive_a_scan(void **state)
{
    (void)state;
    sl_cache_config config = buckets_of_four(50);
    config.bucket.min_factor = 0.85F;
    assert_int_equal(hot_blocks_after_a_scan(config, 20, 3, false), 0);
    assert_true(hot_blocks_after_a_scan(config, 20, 1, true) > 0);
}

static void only_the_combined_cache_counts_a_repeated_miss(void **state)
{
    (void)state;
    for (int combined = 0; combined < 2; combined++) {
        sl_cache *cache = new_cache(combined ? buckets_of_four(1) : small_lru());
        assert_int_equal(sl_cache_has_buckets(cache), combined);
        scan(cache, HOT, 1, false);
        assert_int_equal(sl_cache_get_stats(cache).misses, 1 + combined);
        sl_cache_free(cache);
    }
}

static void only_a_hit_in_the_bucket_cache_is_pinned(void **state)
{
    (void)state;
    sl_cache *cache = new_cache(buckets_of_four(1));
    for (sl_block_kind kind = SL_KIND_DATA; kind <= SL_KIND_OTHER; kind++) {
        assert_true(offer_block(cache, new_block(HOT, kind, kind, BLOCK), false));
        sl_block_hold hold = get(cache, HOT, kind);
        assert_non_null(hold.block);
        assert_int_equal(hold.pinned, kind == SL_KIND_DATA);
        sl_cache_release(cache, hold);
    }
    sl_cache_free(cache);
}

static void a_held_block_outlives_its_eviction(void **state)
{
    (void)state;
    sl_cache *cache = new_cache(small_lru());
    sl_block_hold hold = read_block(cache, new_block(HOT, 7, SL_KIND_DATA, BLOCK), SL_KIND_DATA, false);
    scan(cache, COLD, 100, false);
    assert_false(has(cache, HOT, 7));
    assert_int_equal(hold.block->references, 1);
    assert_null(hold.block->entry);
    sl_cache_release(cache, hold);
    sl_cache_free(cache);
}

static void a_block_is_turned_away_while_every_slot_is_pinned(void **state)
{
    (void)state;
    sl_cache *cache = new_cache(buckets_of_four(1));
    scan(cache, HOT, 4, false);
    sl_block_hold holds[4];
    for (int i = 0; i < 4; i++)
        holds[i] = get(cache, HOT, i);
    scan(cache, COLD, 1, false);
    assert_false(has(cache, COLD, 0));
    assert_int_equal(sl_cache_get_stats(cache).evicted, 0);
    assert_int_equal(sl_cache_block_count(cache), 4);

    for (int i = 0; i < 4; i++)
        sl_cache_release(cache, holds[i]);
    scan(cache, COLD, 1, false);
    assert_true(has(cache, COLD, 0));
    sl_cache_free(cache);
}

static void a_removed_block_keeps_its_slot_until_its_last_pin_goes(void **state)
{
    (void)state;
    for (int pins_left = 0; pins_left < 2; pins_left++) {
        sl_cache *cache = new_cache(buckets_of_four(1));
        scan(cache, HOT, 1, false);
        sl_block_hold first = get(cache, HOT, 0), second = get(cache, HOT, 0);
        assert_int_equal(sl_cache_remove_file(cache, HOT), 1);
        assert_false(has(cache, HOT, 0));
        sl_cache_release(cache, first);
        if (!pins_left)
            sl_cache_release(cache, second);
        scan(cache, COLD, 4, false);
        assert_int_equal(sl_cache_get_stats(cache).evicted > 0, pins_left);
        if (pins_left)
            sl_cache_release(cache, second);
        sl_cache_free(cache);
    }
}

static void a_slot_must_also_hold_thirteen_bytes_of_metadata(void **state)
{
    (void)state;
    sl_cache *cache = new_cache(buckets_of_four(1));
    assert_true(offer_block(cache, new_block(HOT, 0, SL_KIND_DATA, SLOT - 13), false));
    assert_true(offer_block(cache, new_block(HOT, 1, SL_KIND_DATA, SLOT - 12), false));
    assert_true(has(cache, HOT, 0));
    assert_false(has(cache, HOT, 1));
    assert_int_equal(sl_cache_block_count(cache), 2);
    sl_cache_free(cache);
}

static void a_fully_prefetched_file_is_not_cached_again_until_it_is_removed(void **state)
{
    (void)state;
    sl_cache *cache = new_cache(buckets_of_four(2));
    scan(cache, HOT, 2, false);
    sl_cache_prefetch_finished(cache, HOT, 2);
    scan(cache, COLD, 20, false);
    scan(cache, HOT, 1, false);
    assert_false(has(cache, HOT, 0));
    assert_int_equal(sl_cache_remove_file(cache, HOT), 0);
    scan(cache, HOT, 1, false);
    assert_true(has(cache, HOT, 0));
    sl_cache_free(cache);
}

static void a_key_keeps_the_kind_that_it_first_had(void **state)
{
    (void)state;
    sl_cache *cache = new_cache(buckets_of_four(1));
    assert_true(offer_block(cache, new_block(HOT, 0, SL_KIND_DATA, BLOCK), false));
    assert_true(offer_block(cache, new_block(HOT, 0, SL_KIND_INDEX, BLOCK), false));
    sl_block_hold hold = get(cache, HOT, 0);
    assert_int_equal(hold.block->kind, SL_KIND_DATA);
    assert_int_equal(sl_cache_block_count(cache), 1);
    sl_cache_release(cache, hold);
    sl_cache_free(cache);
}

static void count_event(void *context, const sl_cache_notice *notice)
{
    assert_int_equal(notice->key.file, COLD);
    if (notice->event == SL_CACHE_EVICTED)
        assert_true(notice->pusher->key.offset > notice->key.offset);
    ((size_t *)context)[notice->event]++;
}

static void the_listener_hears_of_every_look_up_arrival_and_departure(void **state)
{
    (void)state;
    for (int combined = 0; combined < 2; combined++) {
        sl_cache *cache = new_cache(combined ? buckets_of_four(5) : small_lru());
        size_t events[SL_CACHE_MADE + 1] = {0};
        sl_cache_listen(cache, count_event, events);
        scan(cache, COLD, 100, false);
        size_t resident = sl_cache_block_count(cache);
        assert_int_equal(sl_cache_remove_file(cache, COLD), resident);
        assert_int_equal(sl_cache_get_stats(cache).evicted, 100 - resident);
        scan(cache, COLD, 1, false);
        scan(cache, COLD, 1, false);
        sl_cache_release(cache, (sl_block_hold){.block = new_block(COLD, 0, SL_KIND_DATA, 100)});
        sl_cache_free(cache);
        assert_int_equal(events[SL_CACHE_HIT], 1);
        assert_int_equal(events[SL_CACHE_MISSED], 101);
        assert_int_equal(events[SL_CACHE_MADE], 102);
        assert_int_equal(events[SL_CACHE_INSERTED], 101);
        assert_int_equal(events[SL_CACHE_EVICTED], 100 - resident);
        assert_int_equal(events[SL_CACHE_DROPPED], resident);
    }
}

static void *add_up_sizes(void *context, void *memory, size_t size)
{
    *(size_t *)context += size;
    return sl_system_allocator.resize(NULL, memory, size);
}

static void terabytes_of_capacity_cost_kilobytes(void **state)
{
    (void)state;
    size_t allocated = 0;
    sl_allocator memory = {add_up_sizes, &allocated};
    sl_cache_config config = default_config();
    config.lru.capacity = config.bucket.capacity = (int64_t)1 << 44;
    sl_cache *cache = sl_cache_new(&memory, &config);
    scan(cache, HOT, 1, false);
    assert_true(has(cache, HOT, 0));
    assert_in_range(allocated, 1, 8192);
    sl_cache_free(cache);
}

/* Returns how many calls ran out of memory. */
static int churn(const sl_allocator *memory, sl_policy_kind policy)
{
    static const int32_t sizes[] = {1024, SLOT};
    sl_cache_config config = buckets_of_four(6);
    config.bucket.sizes = sizes;
    config.bucket.size_count = 2;
    config.policy = policy;
    config.lru.capacity =
        policy == SL_POLICY_TINY_LFU ? 150000 : config.lru.capacity; /* so that its sketch grows */
    sl_cache *cache = sl_cache_new(memory, &config);
    int failures = !cache;
    for (int i = 0; cache && i < 150; i++) {
        sl_block_kind kind = i % 3 ? SL_KIND_DATA : SL_KIND_INDEX;
        bool had_memory = offer_block(cache, new_block(i % 20, i, kind, i < 75 ? 1000 : BLOCK), false);
        assert_int_equal(has(cache, i % 20, i), had_memory);
        failures += !had_memory;
    }
    sl_cache_free(cache);
    return failures;
}

static void each_failed_allocation_is_reported_and_leaks_nothing(void **state)
{
    (void)state;
    faulty_env faulty;
    faulty_env_init(&faulty);
    for (sl_policy_kind policy = SL_POLICY_LRU; policy <= SL_POLICY_ADAPTIVE_LRU; policy++) {
        long allocation = 0;
        do {
            faulty_env_arm(&faulty, ++allocation, 0);
            int failures = churn(&faulty.env.memory, policy);
            assert_int_equal(failures, faulty.fired);
            assert_int_equal(faulty.live_allocations, 0);
        } while (faulty.fired);
        assert_true(allocation > 150);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scan_evicts_blocks_that_were_read_once),
        cmocka_unit_test(blocks_read_twice_survive_a_scan_within_their_share),
        cmocka_unit_test(tiny_lfu_keeps_more_than_a_share_of_what_is_read_often),
        cmocka_unit_test(no_policy_outgrows_its_capacity_or_loses_count),
        cmocka_unit_test(in_memory_blocks_keep_a_quarter_unless_forced),
        cmocka_unit_test(in_the_bucket_cache_only_in_memory_blocks_survive_a_scan),
        cmocka_unit_test(only_the_combined_cache_counts_a_repeated_miss),
        cmocka_unit_test(only_a_hit_in_the_bucket_cache_is_pinned),
        cmocka_unit_test(a_held_block_outlives_its_eviction),
        cmocka_unit_test(a_block_is_turned_away_while_every_slot_is_pinned),
        cmocka_unit_test(a_removed_block_keeps_its_slot_until_its_last_pin_goes),
        cmocka_unit_test(a_slot_must_also_hold_thirteen_bytes_of_metadata),
        cmocka_unit_test(a_fully_prefetched_file_is_not_cached_again_until_it_is_removed),
        cmocka_unit_test(a_key_keeps_the_kind_that_it_first_had),
        cmocka_unit_test(the_listener_hears_of_every_look_up_arrival_and_departure),
        cmocka_unit_test(terabytes_of_capacity_cost_kilobytes),
        cmocka_unit_test(each_failed_allocation_is_reported_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
