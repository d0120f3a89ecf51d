/* What a block access costs in `scanlab simulate`, and in each cache policy alone. policies.py compares.
 * Usage: policies WORKLOAD TRACE. Writes each block that the simulation fetches to TRACE, and prints JSON. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "src/tools/simulate/recycler.h"
#include "src/tools/simulate/remedies.h"
#include "store/files/read_watcher.h"
#include "tests/blockcache/blocks.h"

enum {
    OFFSET_BITS = 40,
    RUNS = 3, /* as many as libCacheSim has */
};

/* libCacheSim's "oracleGeneral" format. */
typedef struct __attribute__((packed)) traced {
    uint32_t time;
    uint64_t block;
    uint32_t size;
    int64_t next_access;
} traced;

static const sl_allocator *const memory = &sl_system_allocator;
static SL_VECTOR(traced) trace;
static sl_recycler recycler;
static sl_study study;

static void require(bool holds, const char *problem)
{
    if (!holds) {
        fprintf(stderr, "policies: %s\n", problem);
        exit(1);
    }
}

static void note_fetch(const sl_watched_fetch *fetch)
{
    const sl_cached_block *block = &fetch->block->cached;
    traced access = {.block = block->key.file << OFFSET_BITS | (uint64_t)block->key.offset,
                     .size = (uint32_t)block->serialized_size};
    require(sl_vector_push(memory, &trace, access), "out of memory");
}

static void print_figures(const char *name, clock_t start, sl_cache_stats stats)
{
    printf("{\"name\":\"%s\",\"accesses\":%zu,\"seconds\":%f,\"hits\":%f}\n", name, trace.count,
           (double)(clock() - start) / CLOCKS_PER_SEC, (double)stats.hits / (double)trace.count);
}

static void free_block(sl_cached_block *block)
{
    sl_free(&recycler.memory, block);
}

static void access_block(sl_cache *cache, traced access)
{
    sl_block_key key = {access.block >> OFFSET_BITS, (int64_t)(access.block % (UINT64_C(1) << OFFSET_BITS))};
    sl_block_hold hold = sl_cache_get(cache, key, SL_KIND_DATA, false);
    if (!hold.block) {
        require((hold.block = sl_alloc(&recycler.memory, sizeof *hold.block)), "out of memory");
        *hold.block = (sl_cached_block){.key = key,
                                        .kind = SL_KIND_DATA,
                                        .heap_size = sl_jvm_block(access.size),
                                        .serialized_size = access.size,
                                        .references = 1,
                                        .destroy = free_block};
        require(sl_cache_insert(cache, hold.block, false), "out of memory");
    }
    sl_cache_release(cache, hold);
}

static void replay(const char *name, sl_policy_kind policy, bool buckets)
{
    sl_cache_config config = default_config();
    config.policy = policy;
    *(buckets ? &config.bucket.capacity : &config.lru.capacity) =
        sl_data_capacity(&study.workload.config.cache);
    sl_cache *cache = sl_cache_new(sl_recycler_init(&recycler), &config);
    require(cache, "out of memory");
    clock_t start = clock();
    for (size_t i = 0; i < trace.count; i++)
        access_block(cache, trace.items[i]);
    print_figures(name, start, sl_cache_get_stats(cache));
    sl_cache_free(cache);
    sl_recycler_destroy(&recycler);
}

/* Leaves the last run in `study`. */
static clock_t best_time_of_study(sl_bytes yaml)
{
    clock_t best = 0;
    for (int run = 0; run < RUNS; run++) {
        sl_error err;
        sl_study_free(&study);
        study = (sl_study){0};
        require(sl_workload_parse(&study.workload, yaml, &err) == SL_OK, err.message);
        clock_t start = clock();
        require(sl_study_run(&study, NULL, NULL, &err) == SL_OK, err.message);
        clock_t taken = clock() - start;
        best = run == 0 || taken < best ? taken : best;
    }
    return best;
}

int main(int argc, char **argv)
{
    static uint8_t yaml[4096];
    FILE *in = argc == 3 ? fopen(argv[1], "r") : NULL, *out = in ? fopen(argv[2], "wb") : NULL;
    require(out, "give a workload to read, and a trace to write");
    size_t size = fread(yaml, 1, sizeof yaml, in);
    fclose(in);
    clock_t simulating = best_time_of_study((sl_bytes){yaml, size});

    sl_error err;
    sl_run_outcome again;
    sl_stage_setup setup = {&study.workload, &study.layouts, .note_fetch = note_fetch};
    require(sl_simulate(setup, NULL, &again, &err) == SL_OK, err.message);
    require(again.cache.hits == study.outcome.cache.hits, "the traced run differs from the timed one");
    require(fwrite(trace.items, sizeof(traced), trace.count, out) == trace.count && fclose(out) == 0,
            "cannot write the trace");
    printf("{\"capacity\":%lld}\n", (long long)sl_data_capacity(&study.workload.config.cache));
    print_figures("simulate", clock() - simulating, again.cache);
    replay("LRU", SL_POLICY_LRU, false);
    replay("TinyLFU", SL_POLICY_TINY_LFU, false);
    replay("bucket cache", SL_POLICY_LRU, true);
    return 0;
}
